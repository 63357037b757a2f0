"""A trace: a lazy handle, and the columns that it reads into."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from kernelfoundry_gui.model.launches import Ints

# Tells a trace that we wrote from a profiler's, so that saving one beside a profile does not change it.
EXPORTED_TRACE_START = b'{"otherData":{"generator":"kernelfoundry-gui"'


@dataclass(frozen=True)
class Track:
    process: str
    thread: str
    is_device: bool


@dataclass(frozen=True, eq=False)
class Timeline:
    """Slices as columns, in the file's order. Times are whole nanoseconds on the trace's own clock."""

    names: tuple[str, ...]
    """Distinct slice names. Those of device work match the metric files', with no `Tile #n: ` prefix."""
    tracks: tuple[Track, ...]
    name_index: Ints
    track_index: Ints
    start_ns: Ints
    duration_ns: Ints
    instance_id: Ints
    device_names: tuple[str, ...] = ()
    complete: bool = True
    """False where only the start of a long trace was read."""
    warnings: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.name_index)

    @property
    def on_device(self) -> NDArray[np.bool_]:
        return np.array([track.is_device for track in self.tracks], dtype=np.bool_)[self.track_index]


class Trace(Protocol):
    """The part of a trace that belongs to one run. Nothing is read until it is asked for."""

    def preview(self) -> Timeline:
        """Quick whatever the size: all of a short trace, the start of a long one. Never raises on damage."""

    def read(self) -> Timeline:
        """Every slice."""
