"""Events to a timeline's columns."""

import re
from array import array
from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal

import numpy as np

from kernelfoundry_gui.model.launches import NO_ID, Ints
from kernelfoundry_gui.model.timeline import Timeline, Track
from kernelfoundry_gui.model.units import plural
from kernelfoundry_gui.readers.trace.events import Event

# A start and a duration below this still add up within 64 bits, in nanoseconds.
_LATEST_US = Decimal(4 * 10**15)
_NS_PER_US = Decimal(1000)
_TILE = re.compile(r"Tile #(\d+): ")
_DEVICE_NAME = re.compile(r"DEVICE<[^>]*>\s*\[(.+)\]")

_Id = int | float | str | None


def nanoseconds(microseconds: Decimal | None) -> int | None:
    if microseconds is None or not microseconds.is_finite() or microseconds.copy_abs() >= _LATEST_US:
        return None
    return round(microseconds * _NS_PER_US)


def take(timeline: Timeline, rows: Ints) -> Timeline:
    return replace(
        timeline,
        name_index=timeline.name_index[rows],
        track_index=timeline.track_index[rows],
        start_ns=timeline.start_ns[rows],
        duration_ns=timeline.duration_ns[rows],
        instance_id=timeline.instance_id[rows],
    )


def empty_timeline(*warnings: str, complete: bool = True) -> Timeline:
    none = np.zeros(0, np.int64)
    return Timeline((), (), none, none, none, none, none, complete=complete, warnings=warnings)


class TimelineBuilder:
    def __init__(self) -> None:
        self._names: dict[str, int] = {}
        self._printed: dict[str | None, tuple[int, str | None]] = {}
        self._tracks: dict[tuple[_Id, _Id, bool, str | None], int] = {}
        self._process_names: dict[str, str] = {}
        self._thread_names: dict[tuple[str, str], str] = {}
        self._begun: dict[tuple[_Id, _Id], list[Event]] = {}
        self._columns = tuple(array("q") for _ in range(5))
        self._untimed = 0

    def add(self, events: Iterable[Event]) -> None:
        for event in events:
            if event.ph == "X":
                self._add_slice(event, nanoseconds(event.ts), nanoseconds(event.dur))
            elif event.ph == "M":
                self._add_metadata(event)
            elif event.ph == "B":
                self._begun.setdefault((event.pid, event.tid), []).append(event)
            elif event.ph == "E" and (begun := self._begun.get((event.pid, event.tid))):
                first = begun.pop()
                start, end = nanoseconds(first.ts), nanoseconds(event.ts)
                self._add_slice(first, start, None if start is None or end is None else end - start)

    def build(self, origin: str, problems: list[str], *, complete: bool) -> Timeline:
        untimed = self._untimed + complete * sum(map(len, self._begun.values()))
        if untimed:
            problems = [*problems, f"has {plural(untimed, 'event')} without a usable time, left out"]
        name, track, start, duration, instance = (np.frombuffer(c, np.int64) for c in self._columns)
        return Timeline(
            names=tuple(self._names),
            tracks=tuple(self._track(*key) for key in self._tracks),
            name_index=name,
            track_index=track,
            start_ns=start,
            duration_ns=duration,
            instance_id=instance,
            device_names=self._device_names(),
            complete=complete,
            warnings=tuple(f"{origin}: the trace {problem}." for problem in problems),
        )

    def _add_slice(self, event: Event, start: int | None, duration: int | None) -> None:
        if start is None or duration is None or duration < 0:
            self._untimed += 1
            return
        name, tile = self._printed.get(event.name) or self._add_name(event.name)
        key = (event.pid, event.tid, event.cat == "gpu_op", tile)
        names, tracks, starts, durations, instances = self._columns
        names.append(name)
        tracks.append(self._tracks.setdefault(key, len(self._tracks)))
        starts.append(start)
        durations.append(duration)
        try:
            instances.append(int(event.args.id) if event.args else NO_ID)
        except (TypeError, ValueError, OverflowError):
            instances.append(NO_ID)

    def _add_name(self, printed: str | None) -> tuple[int, str | None]:
        name = (printed or "").strip()
        tile = _TILE.match(name)
        index = self._names.setdefault(name[tile.end() :] if tile else name, len(self._names))
        self._printed[printed] = index, tile[1] if tile else None
        return self._printed[printed]

    def _add_metadata(self, event: Event) -> None:
        if event.args is None or not isinstance(event.args.name, str):
            return
        if event.name == "process_name":
            self._process_names[str(event.pid)] = event.args.name
        elif event.name == "thread_name":
            self._thread_names[str(event.pid), str(event.tid)] = event.args.name

    def _track(self, pid: _Id, tid: _Id, is_device: bool, tile: str | None) -> Track:
        thread = self._thread_names.get((str(pid), str(tid)), f"thread {tid}")
        process = self._process_names.get(str(pid), f"process {pid}")
        return Track(process, thread if tile is None else f"{thread}, tile {tile}", is_device)

    def _device_names(self) -> tuple[str, ...]:
        """Those that ran something, if that is known: a machine can have an idle GPU too."""
        found = {pid: _DEVICE_NAME.search(text) for pid, text in self._process_names.items()}
        named = {pid: match[1] for pid, match in found.items() if match}
        busy = {str(pid) for pid, _, is_device, _ in self._tracks if is_device}
        return tuple(dict.fromkeys([name for pid, name in named.items() if pid in busy] or named.values()))
