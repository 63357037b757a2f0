"""Stall sampling: where a kernel's threads were found, and what they were doing."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from kernelfoundry_gui.model.assembly import CodePlace

ACTIVE = "active"
TOKEN_WAIT = "memory wait"
"""Waiting on a scoreboard token, which loads, stores and XMX instructions set."""


class ListedInstruction(NamedTuple):
    """An instruction as unitrace's newest layout prints it beside its samples."""

    text: str
    place: CodePlace
    producers: tuple[int, ...] = ()
    """The offsets of the instructions whose results it reads."""


@dataclass(frozen=True, eq=False)
class KernelSamples:
    """One kernel's samples on one device, summed over its launches and threads. They are counts, and not time."""

    name: str
    counts: dict[int, dict[str, int]] = field(default_factory=dict)
    """The samples of each reason, by the byte offset of the instruction."""
    listing: dict[int, ListedInstruction] = field(default_factory=dict)
    repeated: set[int] = field(default_factory=set)
    """Offsets that have several rows, as happens where two kernels share a name."""

    @cached_property
    def total(self) -> int:
        return sum(sum(counts.values()) for counts in self.counts.values())


@dataclass(frozen=True, eq=False)
class StallTables:
    kernels: Mapping[str, list[KernelSamples]]
    warnings: tuple[str, ...] = ()
