"""Lazy handles on the part of a trace that belongs to one benchmark or one device."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from kernelfoundry_gui.model.timeline import Timeline, Trace

Span = tuple[int, int | None]
"""From a nanosecond up to, but not including, another. None leaves the end open."""


@dataclass(frozen=True, eq=False)
class CutTrace:
    """The slices of a trace that start within one benchmark."""

    whole: Trace
    spans: Sequence[Span]
    start: Timeline | None = None
    """The preview, where the whole had to be read anyway: its own may end before these spans begin."""

    def preview(self) -> Timeline:
        return self._cut(self.whole.preview()) if self.start is None else self.start

    def read(self) -> Timeline:
        return self.start if self.start is not None and self.start.complete else self._cut(self.whole.read())

    def mentions(self, text: bytes) -> bool:
        return self.whole.mentions(text)

    def _cut(self, timeline: Timeline) -> Timeline:
        return timeline.take(np.flatnonzero(within(timeline, self.spans)))


@dataclass(frozen=True, eq=False)
class DeviceTrace:
    """A trace without the slices of other devices."""

    whole: Trace
    device: int

    def preview(self) -> Timeline:
        return self._cut(self.whole.preview())

    def read(self) -> Timeline:
        return self._cut(self.whole.read())

    def mentions(self, text: bytes) -> bool:
        return self.whole.mentions(text)

    def _cut(self, timeline: Timeline) -> Timeline:
        kept = [
            not track.is_device or track.device_number in (None, self.device) for track in timeline.tracks
        ]
        part = timeline.take(np.flatnonzero(np.array(kept, dtype=np.bool_)[timeline.track_index]))
        processes = " ".join(track.process for track in part.device_tracks())
        return replace(part, device_names=tuple(n for n in part.device_names if f"[{n}]" in processes))


def within(timeline: Timeline, spans: Sequence[Span]) -> NDArray[np.bool_]:
    never = np.iinfo(np.int64).max
    begins = np.sort([begin for begin, _ in spans])
    ends = np.sort([never if end is None else end for _, end in spans])
    begun = np.searchsorted(begins, timeline.start_ns, side="right")
    return begun > np.searchsorted(ends, timeline.start_ns, side="right")
