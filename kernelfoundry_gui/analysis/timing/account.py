"""A run's total, divided into its loop and its set-up."""

import math
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from kernelfoundry_gui.analysis.timing import splitting
from kernelfoundry_gui.analysis.timing.delays import lone_delays
from kernelfoundry_gui.analysis.timing.iterations import (
    FEWEST_CALLS,
    NO_LOOP,
    Evidence,
    Iterations,
    calls_agree,
    count_from_calls,
    count_from_wall_clock,
    repeats_with,
)
from kernelfoundry_gui.analysis.timing.kernels import RunKernel, list_kernels
from kernelfoundry_gui.analysis.timing.pattern import Pattern, find_pattern, loops_of
from kernelfoundry_gui.analysis.timing.steps import Steps, find_steps
from kernelfoundry_gui.model.events import Events
from kernelfoundry_gui.model.profile import Run
from kernelfoundry_gui.model.ranges import OUTSIDE
from kernelfoundry_gui.support.arrays import NONE, Flags, Floats, Ints, count_by, sum_by

_OUTLIER = 2


@dataclass(frozen=True, eq=False)
class RunTime:
    """A run's time under one count of its iterations. Arrays have one value per kernel."""

    ledger: "Ledger"
    iterations: Iterations
    loop_calls: Ints
    kernel_ns: Floats
    """Each kernel's part of the run time."""
    setup_ns: float

    @property
    def has_loop(self) -> bool:
        return self.iterations.evidence is not None

    @cached_property
    def time_ns(self) -> float | None:
        """Return the time of one iteration, or the total if the run has no loop."""
        return math.fsum(self.kernel_ns.tolist()) or None

    @property
    def steps(self) -> Steps | None:
        """Return the marked steps, where they are the iterations."""
        steps = self.ledger.steps_of(self.iterations)
        return steps if steps is not None and len(steps) == self.iterations.count else None

    @property
    def has_whole_steps(self) -> bool:
        """Return whether each iteration is known to be a step: it is marked, or holds a model's layers."""
        pattern = self.ledger.pattern
        is_found = pattern is not None and len(pattern.passes) == self.iterations.count
        return bool(self.steps or (is_found and pattern and (pattern.is_marked or pattern.holds_layers)))

    @cached_property
    def event_calls(self) -> Ints:
        """Return how many of each event's calls belong to the loop."""
        return self.ledger.calls_in_loop(self.iterations)

    @property
    def event_ns(self) -> Floats:
        """Return the time that each event adds to the loop."""
        return self.ledger.counted_times(self.iterations) * self.event_calls

    @cached_property
    def iteration_of(self) -> Ints | None:
        """Return each event's iteration or `OUTSIDE`. It is None where the launches have no such order."""
        pattern, count = self.ledger.pattern, self.iterations.count
        if self.steps:
            return self.steps.of_event
        if pattern is None or count == 1 or pattern.passes.size % count or not self.ledger.has_order:
            return None
        found = np.full(len(self.event_calls), OUTSIDE)
        # A model's passes are in the order of their launches, and on several queues they overlap.
        members = pattern.passes if pattern.holds_layers else np.sort(pattern.passes.ravel())
        found[members.reshape(count, -1)] = np.arange(count)[:, None]
        # A copy at no fixed place goes with the launch before it.
        found = np.where(found == OUTSIDE, np.maximum.accumulate(found), found)
        return np.where(self.event_calls > 0, found, OUTSIDE)

    @cached_property
    def counted(self) -> list[RunKernel]:
        """Return the kernels, copies and fills that make up the run time, the largest first."""
        numbers = np.argsort(-self.kernel_ns, kind="stable")[: np.count_nonzero(self.kernel_ns)]
        return [self.ledger.kernels[number] for number in numbers.tolist()]

    def calls_by_name(self) -> dict[str, int]:
        """Return each kernel name's calls in the loop, whatever the shape, without copies and fills."""
        calls: dict[str, int] = {}
        for kernel in self.counted:
            if kernel.kernel.is_launch:
                name = kernel.kernel.base_name
                calls[name] = calls.get(name, 0) + int(self.loop_calls[kernel.number])
        return calls

    def weighty_set_up(self, known: Container[str] = ()) -> set[str]:
        """Return the kernels outside the loop, if they include the largest or hold most of the kernels' time.

        Those that are `known` to be set-up weigh nothing.
        """
        kernels = [kernel for kernel in self.ledger.launches if kernel.kernel.full_name not in known]
        kernels.sort(key=lambda kernel: -kernel.total_ns)
        aside = [kernel for kernel in kernels if not self.loop_calls[kernel.number]]
        is_most = 2 * sum(kernel.total_ns for kernel in aside) > sum(kernel.total_ns for kernel in kernels)
        return {kernel.kernel.base_name for kernel in aside if is_most or kernel is kernels[0]}

    def with_times(self, times_ns: Sequence[float | None]) -> float:
        """Return the run time that follows if the `counted` kernels took these times instead."""
        return math.fsum(
            self.kernel_ns[kernel.number] * (time / (kernel.time_ns or 1) if time else 1)
            for kernel, time in zip(self.counted, times_ns, strict=True)
        )


@dataclass(frozen=True, eq=False)
class Ledger:
    """All of a run's measured time, before its iterations are settled."""

    events: Events
    pattern: Pattern | None
    labels: Ints
    """Each event's kernel number."""
    kernels: Sequence[RunKernel]
    gaps: tuple[str, ...]
    """Sentences on time that was lost to damage."""
    steps: Steps | None = None
    """The marked steps, where each event can be given to one. There is then no pattern."""
    delays: Floats | None = None
    """Its peers' time for each lone slow launch within the steps, and NaN for the other events."""
    _run_times: dict[Iterations, RunTime] = field(default_factory=dict)

    @property
    def run(self) -> Run:
        return self.events.run

    @cached_property
    def total_ns(self) -> float | None:
        return math.fsum(kernel.total_ns for kernel in self.kernels if not kernel.is_stand_in) or None

    @cached_property
    def launches(self) -> list[RunKernel]:
        """Return the kernels that count, without copies, fills and what a table does not list."""
        return [kernel for kernel in self.kernels if kernel.kernel.is_launch and not kernel.is_stand_in]

    @property
    def has_only_calls(self) -> bool:
        """Return whether this is a table in which nothing but the calls can tell of a loop."""
        is_told = self.events.tables[0].stated_steps or self.run.wall_clock_ns or self.run.is_all_loop
        return not (self.events.ordered or is_told)

    def allows(self, count: int, set_up: Container[str] = ()) -> bool:
        """Say whether a table's calls, but for known `set_up`, agree on this count. Better evidence allows any."""
        if not self.has_only_calls:
            return True
        kernels = [kernel for kernel in self.launches if kernel.kernel.full_name not in set_up]
        calls = np.array([kernel.launched for kernel in kernels], np.int64)
        times = np.array([kernel.total_ns for kernel in kernels], np.float64)
        return calls_agree(calls, times, float(self.times[self.events.is_remainder].sum()), count)

    @cached_property
    def suggested(self) -> Iterations:
        """Return the count that a table's calls agree on, however much it leaves as set-up."""
        return self.suggested_beside(())

    def suggested_beside(self, set_up: Container[str]) -> Iterations:
        guess = self._guess(is_clear=True)[0] if self.has_only_calls else NO_LOOP
        return guess if self.allows(guess.count, set_up) else NO_LOOP

    @cached_property
    def call_table(self) -> tuple[Ints, Flags]:
        """Return each name's calls, and whether the name is a copy or fill."""
        is_transfer = np.array([kernel.is_transfer for kernel in self.events.names.kernels], np.bool_)
        calls = self.events.calls_by_name
        return calls[calls > 0], is_transfer[calls > 0]

    @cached_property
    def tuning(self) -> frozenset[str]:
        """Return the kernels that make the first step set-up, unless the other side runs them too."""
        return self.steps.tuning(self.events) if self.steps else frozenset()

    @property
    def has_order(self) -> bool:
        """Return whether all launches are there in order, so that finding no pattern means there is none."""
        return self.events.ordered > 0 and not (self.events.row == NONE).any()

    @cached_property
    def iterations(self) -> Iterations:
        """Return the count of iterations that this run's own evidence gives."""
        if self.has_only_calls:
            return NO_LOOP if self.run_time(self.suggested).weighty_set_up() else self.suggested
        guess, repeats = self._guess(is_clear=True)
        if guess == NO_LOOP and self.run.scope is not None:
            return self.one_pass
        if self.run.is_all_loop and guess.evidence != "steps":
            # With no set-up, any count that divides every kernel's calls will do.
            common = math.gcd(*self.call_table[0].tolist())
            if common > 1 and (self.pattern is None or self.pattern.members.size < self.events.ordered):
                guess, repeats = Iterations(common, "pattern" if self.has_order else "calls"), common
            elif guess == NO_LOOP:
                guess, repeats = self._guess(is_clear=False)
        wall_ns = self.run.wall_clock_ns
        if not wall_ns or guess.evidence == "steps" or self.run.mixes_sizes:
            return guess
        if guess == NO_LOOP:
            guess, repeats = self._guess(is_clear=False)
        if guess == NO_LOOP:
            return guess
        loop_ns = (self.run_time(guess).time_ns or 0) * guess.count
        count = count_from_wall_clock(guess.count, repeats, loop_ns, wall_ns, self.run.is_all_loop)
        return Iterations(count, "wall_clock")

    @property
    def one_pass(self) -> Iterations:
        """Return the count that takes all of the run as one: a scope's only occurrence, or else no loop."""
        return NO_LOOP if self.run.scope is None else Iterations(1, "steps")

    @property
    def faint_iterations(self) -> Iterations:
        """Return the count that a few repeats suggest. The other side's loop must confirm it."""
        guess = self._guess(is_clear=False)[0]
        return guess if self.allows(guess.count) else NO_LOOP

    def _guess(self, is_clear: bool) -> tuple[Iterations, int]:
        """Return the iterations that the launches suggest, and the most that they allow."""
        if self.steps is not None:
            return Iterations(len(self.steps) - bool(self.tuning), "steps"), len(self.steps)
        if stated := self.events.tables[0].stated_steps:
            return Iterations(stated, "steps"), stated
        pattern, count = self.pattern, None
        if pattern is not None and (pattern.is_clear or not is_clear or not self.has_order):
            evidence: Evidence = "steps" if pattern.is_marked else "pattern"
            if self.has_order:
                return Iterations(len(pattern.passes), evidence), pattern.repeats
            # Rows are missing, so the pattern tells what a pass holds, and the calls how many there were.
            names, per_pass = np.unique(self.events.name[pattern.passes[0]], return_counts=True)
            count = int((self.events.calls_by_name[names] // per_pass).min())
            if (count_from_calls(*self.call_table) or count) % count == 0:
                return Iterations(count, evidence), count
        if not self.has_order:
            calls, is_transfer = self.call_table
            # Had its rows kept their order, a few whole passes with no other kernel would have made a pattern.
            is_whole = math.gcd(*calls[~is_transfer].tolist()) > 1 and any(
                t.calls is None for t in self.run.groups
            )
            count = count_from_calls(calls, is_transfer, FEWEST_CALLS if is_clear and not is_whole else 2)
        return (Iterations(count, "calls"), count) if count else (NO_LOOP, 1)

    def run_time(self, iterations: Iterations) -> RunTime:
        """Return the run's time for these iterations. The same count always gives the same object."""
        if iterations not in self._run_times:
            self._run_times.setdefault(iterations, self._divided(iterations))
        return self._run_times[iterations]

    @cached_property
    def _medians(self) -> Floats:
        return np.array([kernel.time_ns or 0 for kernel in self.kernels], np.float64)

    @cached_property
    def times(self) -> Floats:
        """Return each event's time, or its kernel's median where it has none."""
        return np.where(np.isnan(self.events.time_ns), self._medians[self.labels], self.events.time_ns)

    @cached_property
    def warm_times(self) -> Floats:
        """Return each event's time, with its peers' in place of a first step's warm-up and a lone delay."""
        if self.steps is None or self.delays is None:
            return self.times
        medians = self._medians[self.labels]
        is_slow = (self.times > splitting.WARM_UP_SLOWDOWN * medians) & (medians > 0)
        times = np.where(is_slow & self.steps.warm_up(self.labels, self.events), medians, self.times)
        return np.where(np.isnan(self.delays), times, self.delays)

    def steps_of(self, iterations: Iterations) -> Steps | None:
        """Return the steps if they make up this loop. A count that the user set divides them anew."""
        if self.steps is None or iterations.evidence not in ("steps", "user"):
            return None
        if self.tuning and iterations.count == len(self.steps) - 1:
            return self.steps.without_first
        return self.steps if iterations.evidence == "user" or iterations.count == len(self.steps) else None

    def _divided(self, iterations: Iterations) -> RunTime:
        events, size, in_loop = self.events, len(self.kernels), self.calls_in_loop(iterations)
        kernel_ns = sum_by(self.labels, size, self.counted_times(iterations) * in_loop) / iterations.count
        setup_ns = float(self.times @ (events.calls * events.counts - in_loop))
        if self.steps_of(iterations):
            setup_ns += float((self.times - self.warm_times) @ in_loop)
        return RunTime(self, iterations, count_by(self.labels, size, in_loop), kernel_ns, setup_ns)

    def counted_times(self, iterations: Iterations) -> Floats:
        """Return the time that each event counts for: its own in steps or a single pass, else the usual one."""
        if self.steps_of(iterations) is not None:
            return self.warm_times
        return self.times if iterations.count == 1 else self._usual_times

    @cached_property
    def _usual_times(self) -> Floats:
        """Return each event's kernel's median or, in a model's passes, its mean without warm-up and outliers.

        A model's launches vary with their batch and with other ranks, so a few have no telling median.
        """
        medians = self._medians[self.labels]
        if self.pattern is None or not self.pattern.holds_layers:
            return medians
        steady = self.pattern.passes[1:].ravel()
        steady = steady[self.times[steady] <= _OUTLIER * medians[steady]]
        calls = count_by(self.labels[steady], len(self.kernels))
        means = sum_by(self.labels[steady], len(self.kernels), self.times[steady]) / np.maximum(calls, 1)
        return np.where(calls[self.labels] > 0, means[self.labels], medians)

    def calls_in_loop(self, iterations: Iterations) -> Ints:
        """Return how many of each event's calls belong to a loop of these iterations."""
        events, pattern, count = self.events, self.pattern, iterations.count
        if (steps := self.steps_of(iterations)) is not None:
            return events.calls * events.counts * steps.holds
        # A table that states its steps was recorded during them alone.
        is_stated = count == events.tables[0].stated_steps
        if count == 1 or self.run.is_all_loop or is_stated:
            return events.calls * events.counts
        calls, is_transfer = events.calls_by_name[events.name], events.is_transfer
        by_calls = self._whole_passes(events.name, count) * repeats_with(calls, is_transfer, count)
        if iterations.evidence == "user":
            by_calls = np.where(is_transfer, by_calls, events.calls * events.counts * (calls >= count))
        if not self.has_order:
            return np.where(events.is_remainder, events.calls, by_calls)
        members = pattern.members if pattern is not None and count <= pattern.repeats else None
        if iterations.evidence == "user" and (pattern is None or pattern.repeats % count):
            # The count may be that of another loop than the longest, such as the one after the tuning.
            loops = loops_of(count, events)
            members = loops[0] if len(loops) == 1 else members
        if members is not None:
            if iterations.with_ends and pattern and pattern.at_ends is not None:
                members = np.r_[members, pattern.at_ends]
            in_order = np.isin(np.arange(len(events)), members).astype(np.int64)
        else:
            # A kernel's shape can change from one iteration to the next, as a sequence grows.
            functions = events.names.functions[events.name]
            calls = count_by(functions, len(events.names.kernels), events.calls * events.counts)[functions]
            # Launches that depend on the data come in any number, and none of them is set-up.
            is_irregular = (calls > count) & ~repeats_with(calls, is_transfer, count)
            kept = np.where(is_irregular, events.calls * events.counts, self._whole_passes(functions, count))
            in_order = np.where(is_transfer, by_calls, kept)
        return np.where(np.arange(len(events)) < events.ordered, in_order, by_calls)

    def _whole_passes(self, groups: Ints, count: int) -> Ints:
        """Return each event's calls after dropping each group's earliest, down to a multiple of `count`."""
        calls = self.events.calls * self.events.counts
        order = np.argsort(groups, kind="stable")
        before = np.zeros(len(calls), np.int64)
        before[order] = np.cumsum(calls[order]) - calls[order]
        before -= before[order[np.searchsorted(groups[order], groups)]]
        spare = count_by(groups, int(groups.max(initial=0)) + 1, calls)[groups] % count
        kept: Ints = calls - np.clip(spare - before, 0, calls)
        return kept


def ledger_of(events: Events) -> Ledger:
    """Return the run's events, grouped into kernels, with the pattern that they follow."""
    run = events.run
    counters = run.groups[0] if run.groups else None
    labels = splitting.by_work(events, counters)
    # A benchmark's own range is its whole loop, not one pass of it.
    marks = events.timeline if events.is_traced and not run.is_all_loop else None
    steps = find_steps(events) if marks is not None else None
    pattern = find_pattern(events, labels, marks) if steps is None else None
    in_loop, delays = np.zeros(len(events), np.bool_), None
    if pattern is not None:
        labels = splitting.by_place(labels, events, pattern)
        in_loop[pattern.members] = True
    if steps is not None:
        delays = lone_delays(steps, labels, events)
        in_loop = steps.holds & ~steps.warm_up(labels, events) & np.isnan(delays)
        labels = splitting.by_time_in_steps(labels, events, in_loop)
    else:
        first_pass = pattern.passes[0] if pattern is not None else np.zeros(0, np.int64)
        labels = splitting.by_time(labels, events, first_pass)
    labels = splitting.with_lost_launches(labels, events)
    # A damaged trace matters only where times or copies come from it.
    is_traced = any(table.mode == "timeline" for table in events.clocks[:1] or events.tables)
    gaps = (*run.gaps, *(events.timeline.gaps if is_traced else ()))
    return Ledger(
        events, pattern, labels, list_kernels(events, labels, in_loop, counters), gaps, steps, delays
    )
