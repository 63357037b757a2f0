"""A side's slices: its events for as long as they count, and around them the rest of its trace."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from kernelfoundry_gui.analysis.run import RunAnalysis
from kernelfoundry_gui.model.events import Events
from kernelfoundry_gui.model.launches import NO_ID, Launches
from kernelfoundry_gui.model.timeline import Timeline, Track
from kernelfoundry_gui.support.arrays import NONE, Flags, Floats, Ints, constant
from kernelfoundry_gui.support.units import plural
from kernelfoundry_gui.workspace.pair import Pair, Side
from kernelfoundry_gui.workspace.selection import run_label

MOST_AVERAGE_SLICES = 20_000
# Later times would overflow.
_LATEST_NS = 2e18


@dataclass(frozen=True)
class TraceSide:
    label: str
    analysis: RunAnalysis


@dataclass(frozen=True, eq=False)
class Slices:
    """The trace's own slices come first, in its order. Those that were laid out follow."""

    timeline: Timeline
    event: Ints
    """Each slice's event. `NONE` for what the run's total leaves out: host calls, barriers and further tiles."""
    calls: Ints
    """How many launches each slice stands for."""
    is_rebuilt: bool = False
    """True if the starts of some slices were not recorded."""
    warnings: tuple[str, ...] = ()


def trace_side(side: Side, pair: Pair) -> TraceSide:
    """Return the side under a name that has its role, its run, its failure and whether it is modelled."""
    name = side.role.title() + ("" if side.title == side.role else f": {side.title}")
    details = [
        run_label(side.run) if len(pair.runs) > 1 or pair.scope else None,
        side.failure,
        "modelled" if side.item.entry.modelled else None,
    ]
    return TraceSide(f"{name} ({', '.join(filter(None, details))})" if any(details) else name, side.analysis)


def slices_of(analysis: RunAnalysis) -> Slices:
    """Return slices of which those with an event add up to the run's total."""
    events, times = analysis.events, analysis.time.ledger.times
    trace, warnings = events.timeline, list(events.timeline.warnings)
    event = np.full(len(trace) + 1, NONE)
    event[events.slice[events.counts]] = np.flatnonzero(events.counts)
    event = event[:-1]
    durations = np.where(
        event == NONE, trace.duration_ns, np.rint(np.append(times, 0)[event]).astype(np.int64)
    )
    starts = trace.start_ns - (trace.start_ns.min() if len(trace) else 0)
    slices = Slices(replace(trace, start_ns=starts, duration_ns=durations), event, constant(1, len(trace)))

    rest = events.counts & ~np.isin(np.arange(len(events)), event, kind="table")
    is_timed = (times > 0) & (np.cumsum(times * events.calls) < _LATEST_NS)
    if untimed := int(events.calls[rest & ~is_timed].sum()):
        warnings.append(f"The timeline leaves out {plural(untimed, 'launch')} with no usable time.")
    for table, members in _by_table(events, rest & is_timed):
        slices = _with_track(slices, events, times, table, members)
    if len(slices.timeline) > len(trace) > 0:
        warnings.append("The launches that the trace lacks are on a track of their own, not aligned with it.")
    if (slices.calls > 1).any():
        warnings.append(
            f"There are too many launches to draw each, so {slices.calls[slices.calls > 1].sum():,} of them are "
            "joined into one last slice for each kernel."
        )
    if not len(slices.timeline):
        warnings.append("There is no launch or trace event to show.")
    return replace(slices, warnings=tuple(warnings))


def _by_table(events: Events, chosen: Flags) -> Iterator[tuple[Launches | None, Ints]]:
    """Yield the chosen events table by table. Launches that left no row have no table, and come last."""
    source = np.where(events.row == NONE, len(events.tables), events.table)
    for index in np.unique(source[chosen]).tolist():
        yield [*events.tables, None][index], np.flatnonzero(chosen & (source == index))


def _with_track(
    slices: Slices, events: Events, times: Floats, table: Launches | None, members: Ints
) -> Slices:
    """Return the slices with a track for events of one table. It begins where the device's others end."""
    calls = events.calls[members]
    share = 1 if (calls == 1).all() else min(MOST_AVERAGE_SLICES / calls.sum(dtype=np.float64), 1)
    drawn = np.maximum(calls * share, 1).astype(np.int64)
    event = np.repeat(members, drawn)
    held = np.ones(len(event), np.int64)
    held[np.cumsum(drawn) - 1] += calls - drawn
    # Rounding the ends, and not each length, keeps the sum of averages exact.
    ends = np.rint(np.cumsum(times[event] * held)).astype(np.int64)
    durations = np.diff(ends, prepend=0)

    rows, starts, how = events.row[event], None, "of average length, kernel by kernel"
    if table is None:
        how = "that left no row, at their kernel's median"
    elif table.start_ns is not None:
        starts, how = table.start_ns[rows], "at their start times"
    elif table.calls is None:
        starts = _query_starts(table, rows, durations)
        how = "back to back" if starts is None else "at their query times"
    starts = ends - durations if starts is None else starts - starts.min()

    before = slices.timeline
    begin = (before.start_ns + before.duration_ns)[before.on_device].max(initial=0)
    ids = np.full(len(event), NO_ID) if table is None else table.instance_id[rows]
    timeline = replace(
        before,
        names=(*before.names, *(kernel.full_name for kernel in events.names.kernels)),
        tracks=(*before.tracks, Track("", f"launches {how}", is_device=True)),
        name_index=np.r_[before.name_index, events.name[event] + len(before.names)],
        track_index=np.r_[before.track_index, np.full(len(event), len(before.tracks))],
        start_ns=np.r_[before.start_ns, begin + starts],
        duration_ns=np.r_[before.duration_ns, durations],
        instance_id=np.r_[before.instance_id, ids],
    )
    is_rebuilt = slices.is_rebuilt or table is None or table.start_ns is None
    return Slices(timeline, np.r_[slices.event, event], np.r_[slices.calls, held], is_rebuilt)


def _query_starts(table: Launches, rows: Ints, durations: Ints) -> Ints | None:
    """Return start times by the query clock, or None if it is absent, stalls, wraps or runs too slowly."""
    found = table.find("begin_ns")
    if found is None or len(rows) < 2:
        return None
    # The column is read directly, since the doubles of `values` would round a late time.
    begins = table.counters[found[0]][rows]
    if not ((begins >= 0) & (begins < _LATEST_NS)).all():
        return None
    steps = np.diff(begins := begins.astype(np.int64))
    return begins if (steps > 0).all() and np.median(steps - durations[:-1]) >= 0 else None
