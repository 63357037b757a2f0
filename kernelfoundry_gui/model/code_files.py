"""The compiler dumps, stall samples and source files of one side. None is read until it is asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import NamedTuple, Protocol

from kernelfoundry_gui.model.assembly import Assembly, CodePlace
from kernelfoundry_gui.model.stall_samples import StallTables


class Inlined(NamedTuple):
    """Bytes of code that were inlined at a call."""

    start: int
    stop: int
    call: CodePlace


class Shipped(NamedTuple):
    """What a program's binary, or its description, says of the version of a kernel that the compiler kept."""

    code_bytes: int | None = None
    simd: int | None = None
    registers: int | None = None
    spill_bytes: int | None = None


class CodeFile(Protocol):
    """A file that is equal to another while both stand for the same, unchanged content."""

    def __hash__(self) -> int: ...

    @property
    def name(self) -> str:
        """The name that messages use."""

    @property
    def location(self) -> PurePath: ...

    @property
    def written_ns(self) -> int: ...

    @property
    def run_folder(self) -> PurePath | None:
        """The folder of the run of `collect` that wrote it."""


class Dump(CodeFile, Protocol):
    """One listing of one kernel. Reading raises `InputError`."""

    @property
    def kernel(self) -> str:
        """The demangled name."""

    @property
    def platform(self) -> str: ...

    @property
    def simd(self) -> int | None: ...

    @property
    def program(self) -> str:
        """What its recompiles have in common, and other builds do not."""

    def read(self) -> Assembly: ...

    def shipped(self) -> Shipped | None: ...

    def inlined(self) -> Sequence[Inlined]:
        """Return the inlined calls, each before those within it. Without a binary there are none."""

    def program_text(self) -> str | None:
        """Return the copy of an OpenCL program's source that the compiler wrote beside the listing."""


class StallFile(CodeFile, Protocol):
    def read(self) -> StallTables: ...


class SourceFile(CodeFile, Protocol):
    def read(self) -> str: ...


@dataclass(frozen=True)
class CodeFiles:
    dumps: tuple[Dump, ...] = ()
    stalls: tuple[StallFile, ...] = ()
    sources: tuple[SourceFile, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.dumps or self.stalls)

    def __add__(self, other: "CodeFiles") -> "CodeFiles":
        return CodeFiles(self.dumps + other.dumps, self.stalls + other.stalls, self.sources + other.sources)


@dataclass(frozen=True)
class EntryCode:
    by_role: Mapping[str | None, CodeFiles]
    """Under None are the files that lie in neither a `custom` nor a `reference` folder."""
    is_shared: bool = False
    """True if the files lie beside several entries, and may be of any of them."""

    def of(self, role: str | None) -> CodeFiles:
        return self.by_role.get(role, CodeFiles())
