"""A kernel's identity: its name and launch shape."""

import math
import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from kernelfoundry_gui.model.names.cpp import clipped, parse_cpp_name
from kernelfoundry_gui.model.names.demangle import demangle

UNNAMED = "(unnamed kernel)"
NOT_LISTED = "not listed"

_TRIPLE = r"\{\s*(\d{1,18}(?:\s*[;,]\s*\d{1,18}){0,2})\s*\}"
_SHAPE = re.compile(rf"\[SIMD(\d{{1,3}}|_ANY|\?)(?:\s*{_TRIPLE}(?:\s*{_TRIPLE})?)?\]$")
_TRANSFER = re.compile(
    r"zeCommandListAppend|clEnqueue(?!NDRange|Task)|urEnqueue(?:USM|Mem)|Mem(?:cpy|set) [A-Z(]"
    r"|(?:cu|cuda|hip)Mem(?:cpy|set)"
)
_OVER_A_LINK = re.compile(r"\b(?:[HMSP](?:2|to)[DHMSP]|D(?:2|to)[HMS])\b")
_SYNCHRONISATION = re.compile(
    r"zeCommandListAppend(?:Barrier|MemoryRangesBarrier|EventReset|SignalEvent|WaitOnEvents"
    r"|WriteGlobalTimestamp)|clEnqueue(?:Barrier|Marker)"
)


@dataclass(frozen=True)
class Shape:
    simd: int | None
    """The SIMD width. 1 means explicit SIMD, which unitrace prints as SIMD_ANY."""
    grid: tuple[int, ...] | None
    """Work-groups or work-items, as `Launches.grid_unit` says."""
    local: tuple[int, ...] | None

    @property
    def group_size(self) -> int | None:
        return math.prod(self.local) if self.local else None


@dataclass(frozen=True)
class Kernel:
    base_name: str
    """The demangled name without the shape."""
    suffix: str
    shape: Shape | None

    @cached_property
    def full_name(self) -> str:
        return self.base_name + self.suffix

    @cached_property
    def is_transfer(self) -> bool:
        """Return whether this is a copy, a fill or another command of the runtime."""
        return _TRANSFER.match(self.base_name) is not None

    @property
    def is_remainder(self) -> bool:
        """Return whether this is what a table's rows leave of its stated total. Its calls are unknown."""
        return self.base_name == NOT_LISTED

    @property
    def is_launch(self) -> bool:
        """Return whether this is a kernel proper, and no copy, fill or remainder of a table."""
        return not (self.is_transfer or self.is_remainder)

    @property
    def leaves_the_gpu(self) -> bool:
        """Return whether this is a copy whose source or target is not the GPU's own memory."""
        return self.is_transfer and _OVER_A_LINK.search(self.base_name) is not None

    @property
    def is_synchronisation(self) -> bool:
        """Return whether this is a runtime command that only orders or marks work, and does none."""
        return _SYNCHRONISATION.match(self.base_name) is not None

    @cached_property
    def short_name(self) -> str:
        """Return a name for display. Two kernels can share it, which `distinct_names` resolves."""
        return parse_cpp_name(self.base_name).label if self.is_launch else clipped(self.base_name)


@lru_cache(maxsize=65536)
def parse_kernel(printed: str) -> Kernel:
    """Read a name as unitrace prints it: `name[SIMD16 {a; b; c} {x; y; z}]`.

    The suffix, or its triples, may be absent, and `SIMD?` stands for an unknown width.
    """
    printed = printed.strip()
    match = _SHAPE.search(printed)
    base = demangle(printed[: match.start()].strip() if match else printed) or UNNAMED
    return Kernel(base, match.group(), _shape(*match.groups())) if match else Kernel(base, "", None)


@lru_cache(maxsize=4096)
def _shape(width: str, grid: str | None, local: str | None) -> Shape:
    simd = int(width) if width.isdigit() else 1 if width == "_ANY" else None
    return Shape(simd, _sizes(grid), _sizes(local))


def _sizes(triple: str | None) -> tuple[int, ...] | None:
    return tuple(int(size) for size in re.findall(r"\d+", triple)) if triple else None
