"""Both sides' GPU time with their work weighted alike, for runs that recorded other batches or more of it."""

import math
from collections import defaultdict
from collections.abc import Hashable
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from kernelfoundry_gui.analysis.timing.account import RunTime
from kernelfoundry_gui.analysis.timing.splitting import WARM_UP_SLOWDOWN
from kernelfoundry_gui.model.kernel import Kernel
from kernelfoundry_gui.model.operators import Operator
from kernelfoundry_gui.model.ranges import OUTSIDE
from kernelfoundry_gui.support.arrays import (
    Flags,
    Floats,
    Ints,
    count_by,
    least_by,
    occurrences,
    renumbered,
    sum_by,
)

# Rates of calls that are this close count as one.
_SAME_RATE = 0.01
# An edit seldom changes the sizes of this many operators at once, or the grids of this many kernels.
_FEWEST_RESIZED_OPERATORS, _FEWEST_RESIZED_GRIDS = 2, 5
_SMALL_TENSOR, _NEARLY_ALL = 0.01, 0.8


class SameWork(NamedTuple):
    times_ns: tuple[float, float]
    whole_ns: float
    """Both sides' GPU time before the weighting."""
    more_calls: float = 1
    """How many times as often the custom side calls most of what both run."""


class _Numbers:
    """Numbers the work of both sides alike. A task is an operator with its shapes, or else a name and grid."""

    def __init__(self) -> None:
        self.tasks: dict[Hashable, int] = {}
        self.functions: dict[str, int] = defaultdict(count().__next__)
        self.sizes: dict[int, int] = defaultdict(count().__next__)
        self.function_of: list[int] = []
        self.sizes_of: list[list[int]] = []
        self.extent_of: list[tuple[int, ...] | int | None] = []
        """The elements of each task's arguments, or its work-items. A new layout or group size keeps them."""

    def task(self, kernel: Kernel, operator: Operator | None, served: int) -> int:
        # Without shapes, only a serving framework's mark tells a prefill's GEMM from a decode's.
        key = (operator.name, operator.shapes) if operator else (kernel.full_name, served)
        if key not in self.tasks:
            self.tasks[key] = len(self.tasks)
            self.function_of.append(self.functions[operator.name if operator else kernel.base_name])
            sizes = {size for one in operator.arguments or () for size in one.dims} if operator else {-served}
            self.sizes_of.append([self.sizes[size] for size in sizes])
            self.extent_of.append(_extent(kernel, operator))
        return self.tasks[key]


def _extent(kernel: Kernel, operator: Operator | None) -> tuple[int, ...] | int | None:
    if operator:
        return tuple(sorted(math.prod(one.dims) for one in operator.arguments or () if one.dims))
    shape = kernel.shape
    return math.prod(shape.grid) * (shape.group_size or 1) if shape and shape.grid else None


class Work:
    """A side's loop, with a row for each task of each iteration from the `first` on."""

    def __init__(self, side: RunTime, numbers: _Numbers | None = None, first: int = 0) -> None:
        events, numbers = side.ledger.events, numbers or _Numbers()
        members, iterations = np.flatnonzero(side.event_calls), side.iterations.count - first
        # Without an order, every iteration is taken to be the mean one.
        step = served = np.zeros(len(members), np.int64)
        if side.iteration_of is not None and (side.iteration_of[members] != OUTSIDE).all():
            members = members[side.iteration_of[members] >= first]
            step = side.iteration_of[members] - first
            served = side.steps.served[step + first] if side.steps else served[: len(step)]
        self.steps = int(step.max(initial=0)) + 1
        self.batches = set(np.unique(served[served > 0]).tolist())

        columns = events.name[members], events.operator_index[members], served
        _, examples, kind = np.unique(renumbered(*columns), return_index=True, return_inverse=True)
        tasks = [
            numbers.task(
                events.names.kernels[name],
                events.operators[index] if events.has_shapes[index] else None,
                mark,
            )
            for name, index, mark in zip(*(column[examples].tolist() for column in columns), strict=True)
        ]
        pairs, rows = np.unique(np.array(tasks, np.int64)[kind] * self.steps + step, return_inverse=True)
        self.task, self.step = np.divmod(pairs, self.steps)
        self.function = np.array(numbers.function_of, np.int64)[self.task]
        self.time_ns = sum_by(rows, len(pairs), side.event_ns[members]) / iterations
        self.recorded_ns = sum_by(rows, len(pairs), side.ledger.times[members]) / iterations
        calls = side.event_calls * ~events.is_remainder
        self.calls = count_by(rows, len(pairs), calls[members]) / iterations

    def rates(self, groups: Ints, size: int, rows: Flags | Ints | slice = slice(None)) -> Floats:
        """Return the share of the iterations in which each group occurs. `groups` are those of the `rows`."""
        return count_by(np.unique(groups * self.steps + self.step[rows]) // self.steps, size) / self.steps

    def kinds_of_steps(self) -> Ints:
        """Return a number for each iteration, which those with the same tasks share."""
        # Sums of random numbers tell sets of tasks apart, in whatever order they ran.
        marks = np.random.default_rng(0).integers(1 << 30, size=self.task.max(initial=0) + 1)
        return renumbered(count_by(self.step, self.steps, marks[self.task]) % (1 << 30))


def same_work(custom: RunTime, reference: RunTime) -> SameWork:
    numbers = _Numbers()
    works = Work(custom, numbers), Work(reference, numbers)
    size = len(numbers.tasks)
    ours, theirs = (
        Work(time, numbers, first=1) if _starts_cold(side, other, size) else side
        for time, side, other in zip((custom, reference), works, works[::-1], strict=True)
    )
    our_ns, their_ns = float(ours.time_ns.sum()), float(theirs.time_ns.sum())
    # A count that the user set says how much work an iteration is.
    is_set = "user" in (custom.iterations.evidence, reference.iterations.evidence)
    if not is_set and (more := _more_calls(ours, theirs, size)):
        return SameWork((our_ns / max(more, 1), their_ns * min(more, 1)), our_ns + their_ns, more)
    sides = (ours, theirs), (theirs, ours)
    times = [float(side.time_ns @ _weights(side, other, numbers)) for side, other in sides]
    return SameWork((times[0], times[1]), our_ns + their_ns)


def _starts_cold(side: Work, other: Work, size: int) -> bool:
    """Say whether the first iteration is slow, and mostly work that only the other side ran again once warm."""
    first = side.step == 0
    ours, theirs = (count_by(one.task[one.step > 0], size)[side.task] > 0 for one in (side, other))
    known, unknown = first & ours, first & ~ours & theirs
    is_slow = side.recorded_ns[known].sum() > WARM_UP_SLOWDOWN * side.time_ns[known].sum()
    return bool(is_slow and 2 * side.time_ns[unknown].sum() > side.time_ns[first].sum())


def _more_calls(ours: Work, theirs: Work, size: int) -> float | None:
    """Return k where the custom side calls most of what both run k times as often, by time and by number."""
    our_calls, their_calls = (sum_by(side.task, size, side.calls) for side in (ours, theirs))
    times = sum_by(ours.task, size, ours.time_ns) + sum_by(theirs.task, size, theirs.time_ns)
    shared = (our_calls > 0) & (their_calls > 0)
    steady = shared & (ours.rates(ours.task, size) == 1) & (theirs.rates(theirs.task, size) == 1)
    if not steady.any():
        return None
    ratios = our_calls[steady] / their_calls[steady]
    usual = float(np.quantile(ratios, 0.5, weights=times[steady] + 1, method="inverted_cdf"))
    agrees = np.abs(ratios / usual - 1) <= _SAME_RATE
    is_most = 2 * times[steady][agrees].sum() > times[shared].sum() and 2 * agrees.sum() > len(agrees)
    # oneDNN calls every GEMM alike, so a new fused kernel can stand for the calls that one task has lost.
    is_fusion = agrees.sum() == 1 and ((our_calls if usual < 1 else their_calls)[~shared] > 0).any()
    return usual if is_most and not is_fusion and abs(usual - 1) > _SAME_RATE else None


def _weights(side: Work, other: Work, numbers: _Numbers) -> Floats:
    """Return the part of each row that both sides have in common.

    A task that both run counts at the smaller of its two rates. One that only this side runs is an edit, and
    stays, if every iteration has it or if the other side has iterations of the same sizes.
    """
    tasks, functions = len(numbers.tasks), len(numbers.functions)
    other_rates = other.rates(other.task, tasks)
    ours, theirs = side.rates(side.task, tasks)[side.task], other_rates[side.task]
    our_functions, their_functions = (one.rates(one.function, functions) for one in (side, other))
    weights = np.where(theirs > 0, np.minimum(theirs / ours, 1), 1)

    if _is_resized(side, other, numbers) or _has_other_tensors(side, other, numbers):
        weights[(theirs == 0) & (ours == 1)] = 0
    if (ours == 1).all():
        # A fixed batch is other work than batches that change with every iteration.
        varies = other_rates[other.task] < 1
        always_varies = other.rates(other.function[varies], functions, varies) == 1
        return np.where((theirs == 0) & always_varies[side.function], 0, weights)
    if (lone := (theirs == 0) & (ours < 1)).any():
        by_size = _weights_by_size(side, other, numbers)
        weights[lone] = np.where(np.isnan(by_size), their_functions[side.function] == 0, by_size)[lone]

    # What only some iterations run, as an optimizer, may have been replaced by the other side's own.
    only_ours = ((our_functions < 1) & (their_functions == 0))[side.function]
    only_theirs = ((their_functions < 1) & (our_functions == 0))[other.function]
    if only_ours.any():
        own = (side, only_ours), (other, only_theirs)
        our_share, their_share = (len(np.unique(one.step[rows])) / one.steps for one, rows in own)
        weights[only_ours] = min(their_share / our_share, 1)
    return weights


def _is_resized(side: Work, other: Work, numbers: _Numbers) -> bool:
    """Say whether most functions that both sides run in every iteration have other sizes, as on another batch."""
    # A server's marks state the batch, even where no shape or grid does.
    if side.batches and other.batches and side.batches.isdisjoint(other.batches):
        return True

    def extents(work: Work) -> dict[int, set[Hashable]]:
        found = defaultdict[int, set[Hashable]](set)
        for task in np.flatnonzero(work.rates(work.task, len(numbers.tasks)) == 1).tolist():
            if extent := numbers.extent_of[task]:
                found[numbers.function_of[task]].add(extent)
        return found

    ours, theirs = extents(side), extents(other)
    shared = ours.keys() & theirs.keys()
    resized = [ours[one] for one in shared if ours[one] - theirs[one] and theirs[one] - ours[one]]
    has_shapes = any(isinstance(extent, tuple) for own in resized for extent in own)
    fewest = _FEWEST_RESIZED_OPERATORS if has_shapes else _FEWEST_RESIZED_GRIDS
    return len(resized) >= fewest and 2 * len(resized) > len(shared)


def _has_other_tensors(side: Work, other: Work, numbers: _Numbers) -> bool:
    """Say whether the sides work on other tensors, as two models do. A fusion or a new kernel keeps its inputs."""

    def times(work: Work) -> dict[tuple[int, ...], float]:
        found = defaultdict[tuple[int, ...], float](float)
        for task, time_ns in enumerate(sum_by(work.task, len(numbers.tasks), work.time_ns).tolist()):
            if time_ns and isinstance(extent := numbers.extent_of[task], tuple) and extent:
                # Small tensors, such as a bias, are alike by chance.
                found[tuple(size for size in extent if size >= _SMALL_TENSOR * extent[-1])] += time_ns
        return found

    def foreign_share(work: Work, own: dict[tuple[int, ...], float], known: set[int]) -> float:
        foreign_ns = sum(time_ns for sizes, time_ns in own.items() if known and known.isdisjoint(sizes))
        return foreign_ns / (float(work.time_ns.sum()) or 1)

    ours, theirs = times(side), times(other)
    shares = foreign_share(side, ours, set(chain(*theirs))), foreign_share(other, theirs, set(chain(*ours)))
    return min(shares) > _NEARLY_ALL


def _weights_by_size(side: Work, other: Work, numbers: _Numbers) -> Floats:
    """Return how often the other side has each row's batch size or length, or NaN where none of its sizes varies."""
    lengths = np.array([len(sizes) for sizes in numbers.sizes_of])
    every_size = np.fromiter(chain.from_iterable(numbers.sizes_of), np.int64)

    def sizes_of(work: Work) -> tuple[Ints, Ints, Floats]:
        rows = np.repeat(np.arange(len(work.task)), lengths[work.task])
        sizes = every_size[(np.cumsum(lengths) - lengths)[work.task[rows]] + occurrences(rows)]
        return rows, sizes, work.rates(sizes, len(numbers.sizes), rows)

    (rows, sizes, ours), theirs = sizes_of(side), sizes_of(other)[2]
    shares = np.where(ours[sizes] < 1, np.minimum(theirs[sizes] / ours[sizes], 1), np.nan)
    return least_by(rows, len(side.task), shares)
