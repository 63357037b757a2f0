"""What one file holds, before files are assembled into runs; and what a format has to provide."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from kernelfoundry_gui.model.errors import InputError
from kernelfoundry_gui.model.launches import Launches
from kernelfoundry_gui.model.profile import KernelProperties

NO_GROUP = ""


class UnreadableTimes(InputError):
    """A file that may hold measured time, none of which can be read."""

    group: str | None = None
    """The metric group of its first table, `NO_GROUP` for a timing table, or None where that is unknown."""

    @classmethod
    def of(cls, error: InputError, group: str | None = None) -> "UnreadableTimes":
        """Return an error with the same message, marked as one that may have cost time."""
        marked = cls(error.source, error.cause, error.remedy)
        marked.group = group
        return marked


@dataclass(frozen=True, eq=False)
class DeviceTable:
    launches: Launches
    device: int | None = None
    process: int = 0
    """Counts up where several processes wrote to the same file."""
    tiles: Mapping[int, Launches] = field(default_factory=dict)
    """Each sub-device alone, where `launches` combines several."""
    warnings: tuple[str, ...] = ()
    gaps: tuple[str, ...] = ()
    """The warnings that mean that this table lacks measured time."""


@dataclass(frozen=True, eq=False)
class Contents:
    profiler: str
    tables: Sequence[DeviceTable] = ()
    timings: Sequence[Launches] = ()
    """One per process."""
    properties: Mapping[str, KernelProperties] = field(default_factory=dict)
    timing_gaps: Sequence[tuple[str, ...]] = field(default=(), kw_only=True)
    """For each of `timings`, the warnings that mean that it lacks measured time."""
    warnings: tuple[str, ...] = ()
    gaps: tuple[str, ...] = ()
    """Those of the warnings that are about measured time lost to damage."""


class Format(Protocol):
    """A module that reads one kind of table. Blocks are whole lines, as `text.read_blocks` gives them."""

    def sniff(self, block: bytes) -> str | None:
        """The metric group of the first table here, `NO_GROUP`, or None if there is none of this format."""

    def read(self, blocks: Iterable[bytes], origin: str) -> Contents:
        """Raises `InputError` where there is not one usable row."""
