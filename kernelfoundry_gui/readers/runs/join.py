"""Joins a run's counters, trace and timing table into its events. This is done once for a run."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kernelfoundry_gui.model.events import Events, kernels_in
from kernelfoundry_gui.model.kernel import Kernel, parse_kernel
from kernelfoundry_gui.model.launches import NO_ID, Launches
from kernelfoundry_gui.model.matching import matching_rows
from kernelfoundry_gui.model.profile import Run
from kernelfoundry_gui.model.timeline import Timeline, empty_timeline
from kernelfoundry_gui.support.arrays import NONE, Ints, at, count_by
from kernelfoundry_gui.support.errors import InputError


def join(run: Run) -> Events:
    """Return the run's events. The most complete source leads, and the others add what it missed."""
    timeline, first = _timeline_of(run), run.groups[0] if run.groups else None
    traced, slices = traced_launches(timeline)
    in_trace = None
    if _is_own(timeline, run):
        in_trace = _with_counters(Events.of_table(run, timeline, traced))
        in_trace = replace(in_trace, slice=slices[in_trace.row])
    clocks = [table for table in (run.timing, traced if in_trace is not None else None) if table is not None]
    is_timed_apart = run.is_timed_apart and bool(clocks)

    # A timing table is written last, so it is whole where a trace was damaged.
    events = None if timeline.gaps and run.timing is not None else in_trace
    if events is None and run.timing is not None and run.timing.start_ns is not None:
        events = _with_counters(Events.of_table(run, timeline, run.timing))
    if events is not None and not (is_timed_apart or _holds_the_rows(events, first)):
        events = None
    if events is None and run.timing is not None and (is_timed_apart or (first and first.is_approximate)):
        events = Events.of_table(run, timeline, run.timing)
        events = events if is_timed_apart or _knows_the_kernels(events, run.groups[0]) else None
    is_complete = events is not None
    if events is None:
        events = _with_lost_launches(
            Events.of_table(run, timeline, next(iter([*run.groups, *clocks]), traced))
        )
    for group in run.groups[0 if is_timed_apart else 1 :]:
        events = _with_later_group(events, group, may_count=not is_complete)
    if not is_complete and first is not None and clocks:
        events = _with_what_counters_miss(events, clocks[0])
    if len(traced) and events.tables[0] is not traced:
        events = replace(events, slice=np.append(slices, NONE)[events.rows_in(traced)])
    return replace(events, clocks=clocks, is_timed_apart=is_timed_apart, in_trace=in_trace)


def traced_launches(timeline: Timeline) -> tuple[Launches, Ints]:
    """Return the device's slices as launches, and each one's slice. Tiles give a launch their longest time."""
    slices = np.flatnonzero(timeline.on_device)
    ids, names, starts = (
        column[slices] for column in (timeline.instance_id, timeline.name_index, timeline.start_ns)
    )
    if len(ids) and (ids != NO_ID).all():
        # Ids follow submission, so their order repeats even where engines and queues overlap.
        order = np.lexsort((starts, names, ids))
        slices, ids, names, starts = slices[order], ids[order], names[order], starts[order]
        ends = starts + timeline.duration_ns[slices]
        same_id = np.diff(ids) == 0
        is_tile = same_id & (np.diff(names) == 0) & (starts[1:] < ends[:-1])
        firsts = np.flatnonzero(np.r_[True, ~is_tile])
        durations, slices = np.maximum.reduceat(timeline.duration_ns[slices], firsts), slices[firsts]
        follows_ids = not (same_id & ~is_tile).any()
    else:
        durations, follows_ids = timeline.duration_ns[slices], False
    if not follows_ids:
        order = np.argsort(timeline.start_ns[slices], kind="stable")
        durations, slices = durations[order], slices[order]
    launches = Launches(
        group="the trace",
        mode="timeline",
        origin="the trace",
        names=timeline.names,
        name_index=timeline.name_index[slices],
        time_ns=durations.astype(np.float64),
        instance_id=timeline.instance_id[slices],
        grid_unit="unknown",
        start_ns=timeline.start_ns[slices],
    )
    return launches, slices


def _timeline_of(run: Run) -> Timeline:
    """Return the whole trace, since only that has the copies in order. Tables make up for an unreadable one."""
    try:
        return run.trace.read() if run.trace else empty_timeline()
    except InputError as error:
        if not run.groups and run.timing is None:
            raise
        return empty_timeline(str(error))


def _is_own(timeline: Timeline, run: Run) -> bool:
    """Say whether the trace's times are this run's, or else the only times that there are."""
    devices = timeline.count_devices()
    has_other_times = bool(run.groups) or run.timing is not None
    return devices > 0 and (not has_other_times or (devices == 1 and not run.trace_is_shared))


def _with_counters(events: Events) -> Events:
    """Return single launches with their rows in the first metric group, and with its times where it has any."""
    run = events.run
    if not run.groups or (first := run.groups[0]).calls is not None:
        return events
    rows = matching_rows(events.tables[0], first)[events.row]
    if run.is_timed_apart:
        # A launch's turn says which row is its own only where both passes launched that kernel as often.
        counted = count_by(events.names.of_rows(first) + 1, len(events.names.kernels) + 1)[1:]
        rows = np.where((counted == events.calls_by_name)[events.name], rows, NONE)
    elif not first.is_approximate:
        times = at(first.launch_times(), rows)
        events = replace(events, time_ns=np.where(np.isnan(times), events.time_ns, times))
    return replace(events, counter_row=rows)


def _holds_the_rows(events: Events, first: Launches | None) -> bool:
    """Say whether the events lack none of the launches that the first metric group has."""
    if first is None or first.calls is not None:
        return first is None
    matched = len(np.unique(events.counter_row[events.counter_row != NONE]))
    # Samples can include a child process's launches, so the trace need only hold most of them.
    return 2 * matched > len(first) if first.is_approximate else matched == len(first)


def _knows_the_kernels(events: Events, sampled: Launches) -> bool:
    return all(events.names.matches(kernel) for kernel in kernels_in(sampled) if not kernel.is_transfer)


def _with_rows(events: Events, table: Launches, kernels: Sequence[Kernel]) -> Events:
    """Return the events with the rows of `kernels`, which are new names, from another table."""
    if not kernels:
        return events
    names = events.names.extended(kernels)
    numbers = names.of_rows(table)
    rows = np.flatnonzero(numbers >= len(events.names.kernels))
    events = replace(events, names=names, tables=[*events.tables, table])
    calls, times = table.calls_of(rows), table.launch_times()[rows]
    return events.extended(len(events.tables) - 1, numbers[rows], rows, times, calls)


def _with_lost_launches(events: Events) -> Events:
    """Return the events with the launches that ran but left no usable row."""
    lost: Counter[Kernel] = Counter()
    for name, count in events.tables[0].discarded.items():
        lost[parse_kernel(name)] += count
    if not lost:
        return events
    events = replace(events, names=events.names.extended(lost))
    names = np.array([events.names.matches(kernel)[0] for kernel in lost])
    return events.extended(0, names, np.full(len(lost), NONE), np.full(len(lost), np.nan), [*lost.values()])


def _with_later_group(events: Events, group: Launches, may_count: bool) -> Events:
    """Return the events with the kernels that only a later metric group's run launched."""
    names, own = events.names, kernels_in(group)
    new = [kernel for kernel in own if not names.matches(kernel)]
    in_both = {kernel.base_name for kernel in own if names.matches(kernel)}
    # An autotuner can launch a kernel in another shape each time that the program runs.
    stand_ins = [
        kernel
        for kernel in new
        if not may_count or (names.shapes_of(kernel) and kernel.base_name not in in_both)
    ]
    events = _with_rows(events, group, new)
    numbers = {events.names.matches(kernel)[0] for kernel in stand_ins}
    return replace(events, stand_ins=events.stand_ins | numbers)


def _with_what_counters_miss(events: Events, clock: Launches) -> Events:
    """Return the events with the copies, fills and kernels that only the timing table or trace has."""
    names, timed = events.names, kernels_in(clock)
    matched = {number for kernel in timed for number in names.matches(kernel)}
    # Unless every name was recognised, an unmatched one may be the same kernel spelled differently.
    names_agree = all(
        number in matched or number in events.stand_ins or kernel.is_transfer
        for number, kernel in enumerate(names.kernels)
    )
    new = [
        kernel
        for kernel in timed
        if not names.matches(kernel) and (not names.shapes_of(kernel) if kernel.is_transfer else names_agree)
    ]
    return _with_rows(events, clock, new)
