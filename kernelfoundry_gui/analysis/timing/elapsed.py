"""How long an iteration takes on the clock, with the GPU's waits for the host, and overlapping work once."""

from dataclasses import dataclass

import numpy as np

from kernelfoundry_gui.analysis.timing.account import RunTime
from kernelfoundry_gui.support.arrays import Floats, Ints, least_by

# A pause this many times as long as any other happened once, as compiling does.
_LONE_PAUSE = 5
_FEWEST_ITERATIONS = 3


@dataclass(frozen=True)
class Elapsed:
    """Times per iteration, or of the whole run where it has no loop."""

    busy_ns: float
    idle_ns: float
    late_ns: float | None = None
    """The idle time in which the next event had not been submitted yet. None if no launch time is known."""

    @property
    def time_ns(self) -> float:
        return self.busy_ns + self.idle_ns

    @property
    def idle_share(self) -> float:
        return self.idle_ns / self.time_ns


def elapsed_of(time: RunTime) -> Elapsed | None:
    """Return the loop's time from its first start to its last end, or None where no clock shows it."""
    events, count = time.ledger.events, time.iterations.count
    if not time.time_ns:
        return None
    if (step_ns := events.tables[0].stated_step_ns) and count == events.tables[0].stated_steps:
        # A host that runs ahead ends its steps before the GPU does.
        return Elapsed(time.time_ns, max(step_ns - time.time_ns, 0))
    if events.start_ns is None or events.has_inflated_gaps or time.ledger.run.trace_is_shared:
        return None
    in_loop = time.event_calls[: events.ordered] > 0
    members = np.flatnonzero(in_loop)[np.argsort(events.start_ns[in_loop], kind="stable")]
    starts, lengths = events.start_ns[members], events.traced_ns[members]
    if not lengths.any():
        return None
    others = np.r_[events.start_ns[~in_loop], events.others_ns]
    pauses = pauses_before(starts, starts + lengths, others)
    reached = np.maximum.accumulate(starts + lengths)
    covered = reached - np.maximum(starts, np.r_[starts[0], reached[:-1]])
    # Launches take what they do in GPU time, without warm-up and lone delays, and overlap as they did.
    busy = time.event_ns[members] * (covered / np.maximum(lengths, 1))
    if len(pauses) > 2 and (count >= _FEWEST_ITERATIONS or not time.has_loop):
        second, longest = np.partition(pauses, -2)[-2:]
        if longest > _LONE_PAUSE * second:
            pauses = np.minimum(pauses, second)

    busy_ns, idle_ns = (float(part.sum(dtype=np.float64)) / count for part in (busy, pauses))
    # A host runs ahead during what is left out, which hides the GPU's later waits for it.
    hidden_ns = max(_at_hosts_pace(time, members, busy) / count - busy_ns - idle_ns, 0)
    late_ns = None
    if events.launchers and (has_launch := events.launchers.launched_ns[members] != starts).any():
        late = np.clip(events.launchers.submitted_ns[members] - (starts - pauses), 0, pauses)
        late_ns = float(late[has_launch].sum(dtype=np.float64)) / count + hidden_ns
    return Elapsed(busy_ns, idle_ns + hidden_ns, late_ns)


def _at_hosts_pace(time: RunTime, members: Ints, busy: Floats) -> float:
    """Return the least time that the host's quickest iteration allows the loop, or 0 where that is unknown."""
    events, count = time.ledger.events, time.iterations.count
    # Between a scope's occurrences, the host launches other work.
    if not events.launchers or count < _FEWEST_ITERATIONS or events.run.scope or time.iteration_of is None:
        return 0
    iteration, launched = time.iteration_of[members], events.launchers.launched_ns[members]
    if not np.array_equal(np.unique(iteration), np.arange(count)):
        return 0
    times = (launched - launched.min()).astype(np.float64)
    firsts, lasts = least_by(iteration, count, times), -least_by(iteration, count, -times)
    last_ns = max((lasts - firsts).min(), busy[iteration == count - 1].sum())
    return float((count - 1) * np.diff(firsts).min() + last_ns)


def pauses_before(starts: Ints, ends: Ints, others_ns: Ints) -> Ints:
    """Return the GPU's pause before each event, given by their starts. It has none in which other work began."""
    reached = np.r_[starts[0], np.maximum.accumulate(ends)[:-1]]
    others = np.sort(others_ns)
    is_idle = np.searchsorted(others, reached) == np.searchsorted(others, starts)
    return np.where(is_idle, np.maximum(starts - reached, 0), 0)
