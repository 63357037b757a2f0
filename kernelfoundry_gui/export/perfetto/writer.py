"""Both sides as one trace in Chrome's JSON, which Perfetto opens."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, BinaryIO

import msgspec
import numpy as np

from kernelfoundry_gui.export.perfetto.lanes import assign_lanes, running_launch
from kernelfoundry_gui.export.privacy import base_names, without_host
from kernelfoundry_gui.model.kernel import parse_kernel
from kernelfoundry_gui.model.launches import NO_ID
from kernelfoundry_gui.model.timeline import EXPORTED_TRACE_START, Timeline
from kernelfoundry_gui.readers.files import printable
from kernelfoundry_gui.support.arrays import NONE, Ints
from kernelfoundry_gui.support.progress import report_progress
from kernelfoundry_gui.views.trace.arguments import SliceArguments
from kernelfoundry_gui.views.trace.slices import Slices, TraceSide, slices_of

FORMAT_VERSION = 1
_BATCH_EVENTS = 2000
# The host's slices, the device's that the total leaves out, and those that it counts.
_CATEGORIES = "cpu_op", "gpu_other", "gpu_op"


class _Slice(msgspec.Struct, tag_field="ph", tag="X", gc=False):
    pid: int
    tid: int
    name: str
    cat: str
    ts: msgspec.Raw
    dur: msgspec.Raw
    args: dict[str, Any]


_Event = dict[str, Any] | _Slice


@dataclass(frozen=True)
class TraceStats:
    slices: int
    warnings: tuple[str, ...] = ()


def write_trace(sides: Sequence[TraceSide], out: BinaryIO) -> TraceStats:
    """Write each side as a process that starts at zero. It streams, holding one side's columns at a time."""
    written, warnings, separator = 0, [], b"\n"
    # Perfetto takes a thread with its process's number for the main one, so none shares a number.
    thread_ids = count(len(sides) + 1)
    out.write(b'%b,"version":%d},"traceEvents":[' % (EXPORTED_TRACE_START, FORMAT_VERSION))
    for pid, side in enumerate(sides, start=1):
        slices = slices_of(side.analysis)
        for events in _process(side, slices, pid, thread_ids):
            out.write(separator + msgspec.json.Encoder().encode_lines(events)[:-1].replace(b"\n", b",\n"))
            separator = b",\n"
        written += len(slices.timeline)
        warnings += [f"{side.label}: {warning}" for warning in slices.warnings]
    out.write(b'\n],"displayTimeUnit":"ns"}\n')
    return TraceStats(written, tuple(warnings))


def _process(side: TraceSide, slices: Slices, pid: int, thread_ids: Iterator[int]) -> Iterator[list[_Event]]:
    label = f"{side.label} (rebuilt from launches)" if slices.is_rebuilt else side.label
    yield [{"ph": "M", "name": "process_name", "pid": pid, "args": {"name": printable(base_names(label))}}]
    timeline = slices.timeline
    if not len(timeline):
        return
    start = timeline.start_ns
    # A slice comes before those nested in it.
    order = np.lexsort((-timeline.duration_ns, start))
    tids, threads = _threads(timeline, order, thread_ids)
    yield [
        {"ph": "M", "name": "thread_name", "pid": pid, "tid": tid, "args": {"name": base_names(name)}}
        for tid, name in threads.items()
    ]

    counters = SliceArguments(side.analysis, slices)
    names = [base_names(parse_kernel(name).full_name) for name in timeline.names]
    category = timeline.on_device.astype(np.int8) + (slices.event != NONE)
    for done in range(0, len(order), _BATCH_EVENTS):
        report_progress(f"the trace of {side.label}", done / len(order))
        rows = order[done : done + _BATCH_EVENTS]
        columns = (timeline.name_index, category, tids, start, timeline.duration_ns, timeline.instance_id)
        yield [
            _Slice(
                pid,
                tid,
                names[name],
                _CATEGORIES[kind],
                _microseconds(begin),
                _microseconds(duration),
                args if instance == NO_ID else {"id": instance, **args},
            )
            for name, kind, tid, begin, duration, instance, args in zip(
                *(column[rows].tolist() for column in columns),
                counters.args(rows),
                strict=True,
            )
        ]
    yield from _load_tracks(counters, order, start, timeline.duration_ns, pid)


def _threads(timeline: Timeline, order: Ints, thread_ids: Iterator[int]) -> tuple[Ints, dict[int, str]]:
    """Return each slice's thread id and the threads' names: one per lane of a track, the device's first."""
    tids = np.zeros(len(timeline), np.int64)
    threads: dict[int, str] = {}
    by_track = order[np.argsort(timeline.track_index[order], kind="stable")]
    used, firsts = np.unique(timeline.track_index[by_track], return_index=True)
    tracks = [timeline.tracks[index] for index in used]
    parts = zip(tracks, np.split(by_track, firsts[1:]), strict=True)
    for track, rows in sorted(parts, key=lambda part: not part[0].is_device):
        lanes = assign_lanes(timeline.start_ns[rows], timeline.duration_ns[rows], nest=not track.is_device)
        lane_ids = [next(thread_ids) for _ in range(lanes.max() + 1)]
        tids[rows] = np.array(lane_ids)[lanes]
        name = f"{'GPU' if track.is_device else 'Host'}: {track.thread}"
        if len({other.process for other in tracks if other.is_device == track.is_device}) > 1:
            name += f", {without_host(track.process)}"
        threads |= {tid: f"{name}, lane {lane + 1}" if lane else name for lane, tid in enumerate(lane_ids)}
    return tids, threads


def _load_tracks(
    counters: SliceArguments, order: Ints, start: Ints, duration: Ints, pid: int
) -> Iterator[list[_Event]]:
    measured = order[counters.has_load[order] & (duration[order] > 0)]
    times, running = running_launch(start[measured], duration[measured])
    for done in range(0, len(times), _BATCH_EVENTS):
        part = running[done : done + _BATCH_EVENTS]
        loads = counters.loads(measured[part], idle=part < 0)
        yield [
            {"ph": "C", "pid": pid, "name": "Load", "ts": _microseconds(time), "args": load}
            for time, load in zip(times[done : done + _BATCH_EVENTS].tolist(), loads, strict=True)
        ]
    if len(times) and (tracks := counters.percent_tracks):
        # Perfetto scales each track to its own highest value, and JSON cannot ask for anything else.
        # A last sample of 100 that lasts no time gives them all one scale.
        end = _microseconds(int(times[-1]))
        yield [
            {"ph": "C", "pid": pid, "name": "Load", "ts": end, "args": dict.fromkeys(tracks, v)}
            for v in (100, 0)
        ]


def _microseconds(ns: int) -> msgspec.Raw:
    return msgspec.Raw(b"%d.%03d" % divmod(ns, 1000))
