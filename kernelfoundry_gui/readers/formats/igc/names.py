"""What the names of IGC's files tell."""

import re
from pathlib import PurePath

_PROGRAM = re.compile(r"(?:OCL|VC)_asm[0-9a-f]{16}")
_SIMD = re.compile(r"_simd(8|16|32)_")
_INTERMEDIATE_SUFFIXES = (".ll", ".spv", ".dat", ".dbg", ".elf", ".isaasm", ".visaasm", ".isa", ".txt")


def program_of(path: PurePath) -> PurePath:
    """Return the stem that the files of one build share. A file that was renamed has only its own."""
    found = _PROGRAM.match(path.name)
    return path.with_name(found[0] if found else path.stem)


def simd_of(path: PurePath) -> int | None:
    found = _SIMD.search(path.name)
    return int(found[1]) if found else None


def is_intermediate(path: PurePath) -> bool:
    """Return whether this is one of the compiler's other stages, which are many and large, and never read."""
    return path.suffix in _INTERMEDIATE_SUFFIXES and _PROGRAM.match(path.name) is not None
