"""Where values live: which bytes must cross DRAM, and how many are held at once."""

import itertools
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field

from kernelfoundry_gui.estimate.program import Tensor


@dataclass(slots=True, eq=False)
class Buffer:
    """Storage that views and in-place results share. Times count ops in program order."""

    bytes: int
    born: int
    dies: int
    external: bool = False
    """An argument or a large constant: in DRAM before the graph starts."""
    writer: int | None = None
    """The last node that mutated it."""
    mutated_bytes: int = 0
    replaced_bytes: int = 0
    """The bytes that were overwritten without being read, which later reads need not fetch."""


@dataclass(frozen=True, slots=True)
class Part:
    """The bytes of an external buffer that must be read to compute a value in full."""

    buffer: Buffer
    place: int
    """Equal for parts that are known to be the same bytes."""
    bytes: int

    def narrowed(self, share: float, window: Hashable, repeat: int = 1) -> "Part":
        return Part(self.buffer, hash((self.place, window)), round(self.bytes * min(share * repeat, 1)))


@dataclass(slots=True, eq=False)
class Value:
    tensor: Tensor
    buffer: Buffer | None
    stored_bytes: int
    """What a consumer reads: less than the tensor where it is a broadcast."""
    exact_dtype: str
    after: tuple[int, ...] = ()
    part: Part | None = None
    updated_bytes: int = 0
    """How much differs from the external buffer that it shares."""


@dataclass
class Reads:
    """The parts of external buffers that were read. Different places are taken not to overlap."""

    places: dict[Buffer, dict[int, int]] = field(default_factory=dict)

    def add(self, part: Part | None) -> None:
        if part is not None:
            places = self.places.setdefault(part.buffer, {})
            places[part.place] = max(places.get(part.place, 0), part.bytes - part.buffer.replaced_bytes)

    def add_least(self, branches: Sequence["Reads"]) -> None:
        """Add the bytes that are read whichever branch runs."""
        for buffer, places in branches[0].places.items():
            least = min(branch.bytes_of(buffer) for branch in branches)
            self.add(Part(buffer, hash(frozenset(places)) if len(places) > 1 else next(iter(places)), least))

    def bytes_of(self, buffer: Buffer) -> int:
        return min(sum(self.places.get(buffer, {}).values()), buffer.bytes)

    def total(self) -> int:
        return sum(map(self.bytes_of, self.places))


def peak_live_bytes(buffers: Iterable[Buffer], end: int) -> int:
    """Return the most bytes live at once. External buffers are the caller's, and live throughout."""
    change = [0] * (end + 2)
    for buffer in buffers:
        change[0 if buffer.external else buffer.born] += buffer.bytes
        change[end + 1 if buffer.external else buffer.dies + 1] -= buffer.bytes
    return max(itertools.accumulate(change))
