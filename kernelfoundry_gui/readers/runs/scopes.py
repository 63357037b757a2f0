"""The named ranges of a trace that a run can be cut to, and the run within one of them."""

from dataclasses import replace

import numpy as np

from kernelfoundry_gui.model.profile import Run
from kernelfoundry_gui.model.ranges import OUTSIDE, Occurrences, launch_times_ns, marked_steps, named_ranges
from kernelfoundry_gui.model.timeline import Timeline
from kernelfoundry_gui.model.trace_match import launch_rows
from kernelfoundry_gui.readers.runs.trace_parts import cut_by, launches_among, unplaced_launches

MOST_SCOPES = 30
# torch.compile names this range after a hash of the graph, which the other side does not share.
_COMPILED = "## Call CompiledFxGraph"
_BY_START = (
    "The trace does not say when its kernels were launched, so the scope holds those that started within "
    "the range. Wait for the GPU before the range begins and before it ends."
)


def scope_names(timeline: Timeline) -> list[str]:
    """Return the named ranges that launched the most GPU work, in the order of their first starts."""
    device = np.flatnonzero(timeline.on_device)
    device = device[np.argsort(launch_times_ns(timeline)[device], kind="stable")]
    launched, time_before = launch_times_ns(timeline)[device], np.r_[0, timeline.duration_ns[device].cumsum()]

    def gpu_ns(found: Occurrences) -> int:
        ends = np.minimum(found.ends, np.r_[found.begins[1:], found.ends[-1]])
        before, after = time_before[np.searchsorted(launched, [found.begins, ends])]
        return int((after - before).sum())

    own = {name: found for name, found in named_ranges(timeline).items() if not name.startswith(_COMPILED)}
    times = {name: time for name, found in own.items() if (time := gpu_ns(found))}
    largest = set(sorted(times, key=lambda name: -times[name])[:MOST_SCOPES])
    return [name for name in times if name in largest]


def scoped(run: Run, name: str) -> Run | None:
    """Return the run with only the work that was launched within the range, or None if there is none.

    What covers the whole run and cannot be cut is left out: averaged tables and the stored wall clock.
    """
    if run.trace is None or run.trace_is_shared:
        return None
    timeline = run.trace.read()
    found = named_ranges(timeline).get(name)
    if found is None:
        return None
    inside = (found.around(launch_times_ns(timeline)) != OUTSIDE) & timeline.on_device
    if not inside.any():
        return None

    groups, warnings = [], [*run.warnings, *[_BY_START] * (timeline.launchers is None)]
    for position, group in enumerate(run.groups):
        if group.calls is not None:
            warnings.append(
                f"{group.origin} has only averages over the whole run, so the scope leaves it out."
            )
            continue
        rows = launch_rows(timeline, group, same_process=position == 0 and not run.is_timed_apart)
        warnings += unplaced_launches(group, rows, "scope")
        if len(part := launches_among(inside, timeline, group, rows)):
            groups.append(part)
    return replace(
        run,
        scope=name,
        groups=tuple(groups),
        trace=cut_by(run.trace, lambda whole: _launched_within(whole, name)),
        timing=None,
        wall_clock_ns=None,
        is_all_loop=False,
        warnings=tuple(warnings),
    )


def _launched_within(timeline: Timeline, name: str) -> Timeline:
    found = named_ranges(timeline).get(name)
    if found is None:
        return timeline.take(np.zeros(0, np.int64))
    on_device = timeline.on_device
    times = np.where(on_device, launch_times_ns(timeline), timeline.start_ns)
    kept = found.around(times) != OUTSIDE
    # A step begins before the ranges within it, and still tells how often they occur in it.
    steps = marked_steps(timeline)
    holding = steps.around(times[kept & on_device])
    kept[steps.rows[holding[holding != OUTSIDE]]] = True
    return timeline.take(np.flatnonzero(kept))
