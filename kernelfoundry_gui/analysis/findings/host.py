"""Findings about a GPU that waits for the host. A run gets at most one of the two."""

import numpy as np

from kernelfoundry_gui.analysis.findings.finding import Finding, Subject
from kernelfoundry_gui.analysis.run import RunAnalysis
from kernelfoundry_gui.support.units import duration, percent

IDLE_PCT = 30
FEWEST_LAUNCHES_FOR_GAPS = 5


def host_bound(analysis: RunAnalysis) -> Finding | None:
    """Return a finding where the GPU idles through much of the loop, unless its work was launched in time."""
    events, elapsed = analysis.events, analysis.elapsed
    if (
        elapsed is None
        or 100 * elapsed.idle_share < IDLE_PCT
        or events.calls.sum() < FEWEST_LAUNCHES_FOR_GAPS
    ):
        return None
    # A trace that no framework wrote gets the advice for kernel authors, where that applies.
    if events.launchers is None and (
        analysis.time.iterations.evidence != "steps" or _gaps_between_launches(analysis)
    ):
        return None
    if elapsed.late_ns is not None and 2 * elapsed.late_ns < elapsed.idle_ns:
        return None
    cause = (
        "There are no launch times to confirm the cause."
        if elapsed.late_ns is None
        else f"For {percent(100 * elapsed.late_ns / elapsed.idle_ns, 0)} of the idle time, the host had not yet "
        "launched the next kernel or copy."
    )
    fewer = "larger batches" if analysis.replays_a_graph else "torch.compile, graph capture, larger batches"
    return Finding(
        "host-bound",
        f"The GPU idles {percent(100 * elapsed.idle_share, 0)} of the time, "
        f"{'probably ' if elapsed.late_ns is None else ''}waiting for the host.",
        f"Busy {duration(elapsed.busy_ns)} of {duration(elapsed.time_ns)}"
        f"{' per iteration' if analysis.time.has_loop else ''}. {cause} Profiling "
        f"itself slows the host, the more so with shapes and stacks.\nThreshold: {IDLE_PCT} %.",
        f"Time it without the profiler first. Then launch less often ({fewer}), remove what waits for the GPU "
        "(.item(), .cpu(), synchronize), and load data ahead. This shortens elapsed time only.",
        elapsed.idle_share,
        gain=elapsed.time_ns / elapsed.busy_ns,
        gain_reason="if the GPU never idled",
        action="Launch less often, and wait less for the GPU",
    )


def launch_gaps(subject: Subject) -> Finding | None:
    """Return a finding where the GPU idles between launches. Only the run's main kernel reports it."""
    analysis = subject.analysis
    if subject.kernel is not analysis.main_kernel or host_bound(analysis):
        return None
    return _gaps_between_launches(analysis)


def states_idle_share(analysis: RunAnalysis) -> bool:
    return bool(host_bound(analysis) or _gaps_between_launches(analysis))


def _gaps_between_launches(analysis: RunAnalysis) -> Finding | None:
    events = analysis.events.in_trace or analysis.events
    if events.start_ns is None or events.ordered < FEWEST_LAUNCHES_FOR_GAPS:
        return None
    rows = np.argsort(events.start_ns, kind="stable")
    starts, lengths = events.start_ns[rows], events.traced_ns[rows]
    gaps = np.maximum(starts[1:] - np.maximum.accumulate(starts + lengths)[:-1], 0)
    # The median, so that one pause for set-up or compilation does not count.
    gap, busy = float(np.median(gaps)), float(lengths.mean())
    idle = 100 * gap / (gap + busy) if busy > 0 else 0
    if idle < IDLE_PCT:
        return None
    # Counters widen the gaps only in a trace that was taken with them.
    has_counters = bool(analysis.run.groups) and not analysis.run.is_timed_apart
    caveat = " Collecting counters widens gaps." if has_counters else ""
    graph = "" if analysis.replays_a_graph else "record a SYCL graph, "
    first = "Confirm it on a trace without counters. Then wait" if has_counters else "Wait"
    return Finding(
        "launch-gaps",
        f"The GPU idles {percent(idle, 0)} of the time between launches.",
        f"Median gap {duration(gap)}, mean slice {duration(busy)}, over {len(rows):,} slices of the trace."
        f"{caveat}\nThreshold: {IDLE_PCT} %.",
        f"{first} less (no queue.wait() or synchronize between "
        f"kernels), use an in-order queue, {graph}or fuse. This shortens elapsed time only.",
        idle / 100,
        action="Wait less between launches",
    )
