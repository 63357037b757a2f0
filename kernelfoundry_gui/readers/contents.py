"""What one file holds, before files are assembled into runs; and what a format has to provide."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from kernelfoundry_gui.model.launches import Launches
from kernelfoundry_gui.model.profile import KernelProperties

NO_GROUP = ""


@dataclass(frozen=True, eq=False)
class DeviceTable:
    launches: Launches
    device: int | None = None
    process: int = 0
    """Counts up where several processes wrote to the same file."""
    tiles: Mapping[int, Launches] = field(default_factory=dict)
    """Each sub-device alone, where `launches` combines several."""
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Contents:
    profiler: str
    tables: Sequence[DeviceTable] = ()
    timings: Sequence[Launches] = ()
    """One per process."""
    properties: Mapping[str, KernelProperties] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()


class Format(Protocol):
    """A module that reads one kind of table. Blocks are whole lines, as `text.read_blocks` gives them."""

    def sniff(self, block: bytes) -> str | None:
        """The metric group of the first table here, `NO_GROUP`, or None if there is none of this format."""

    def read(self, blocks: Iterable[bytes], origin: str) -> Contents:
        """Raises `InputError` where there is not one usable row."""
