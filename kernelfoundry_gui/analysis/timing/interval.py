"""The interval of a speed-up: from its steps where those differ, and else a bootstrap of its launches.

The k-th smallest of n draws with replacement lies at a Beta(k, n + 1 - k) quantile of the sample,
so a resampled median costs one draw whatever the number of launches.
"""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
from numpy.linalg import norm

from kernelfoundry_gui.analysis.timing.account import RunTime
from kernelfoundry_gui.analysis.timing.kernels import RunKernel
from kernelfoundry_gui.analysis.timing.same_work import Work
from kernelfoundry_gui.analysis.timing.splitting import OUTLIER_FACTOR
from kernelfoundry_gui.model.ranges import OUTSIDE
from kernelfoundry_gui.support.arrays import Floats, Ints, count_by, sum_by
from kernelfoundry_gui.support.groups import grouped

CONFIDENCE = 0.95
FEWEST_LAUNCHES = 5
RESAMPLES = 2000
# The rest are many and small, so their sum is close to normal, and one draw serves for all of them.
RESAMPLED_ONE_BY_ONE = 64
_GRID_POINTS = 2000
_SEED = 20_480
# Steps differ where they scatter by more than this, and rise and fall together from this correlation on.
_STEPS_DIFFER, _TOGETHER = 0.03, 0.8


def why_no_interval(side: RunTime) -> str | None:
    main = side.counted[0]
    if main.is_averaged:
        return "only average times were recorded"
    if main.calls - main.untimed < FEWEST_LAUNCHES:
        return f"too few launches to judge the noise; it takes {FEWEST_LAUNCHES}"
    return None


def speedup_interval(custom: RunTime, reference: RunTime) -> tuple[float, float]:
    """Return the range that holds the speed-up in `CONFIDENCE` of the resamplings of both sides' launches."""
    random = np.random.default_rng(_SEED)
    return _middle(resampled_times(reference, random) / resampled_times(custom, random))


def interval_of_steps(custom: RunTime, reference: RunTime, is_same_work: bool) -> tuple[float, float] | None:
    """Return the range that other steps might have given, or None unless the steps differ.

    Student's distribution takes the place of drawing the steps again, which is too narrow for a few of them.
    """
    sides = [found for side in (custom, reference) if (found := _deviations(side, is_same_work))]
    if not (
        any(values.std() > _STEPS_DIFFER for values, _ in sides) and custom.time_ns and reference.time_ns
    ):
        return None
    ours, theirs = sides[0][0], sides[-1][0]
    if len(sides) == 2 and len(ours) == len(theirs) and ours @ theirs > _TOGETHER * norm(ours) * norm(theirs):
        sides = [(ours - theirs, min(freedom for _, freedom in sides))]
    variances = np.array([values @ values / freedom / len(values) for values, freedom in sides]) + 1e-12
    # Welch's degrees of freedom, for two sides that scatter unequally.
    freedom = variances.sum() ** 2 / (variances**2 / [freedom for _, freedom in sides]).sum()
    error = math.sqrt(variances.sum()) * np.quantile(
        np.abs(np.random.default_rng(_SEED).standard_t(freedom, 20 * RESAMPLES)), CONFIDENCE
    )
    factor = reference.time_ns / custom.time_ns
    return factor / math.exp(error), factor * math.exp(error)


def _deviations(side: RunTime, is_same_work: bool) -> tuple[Floats, int] | None:
    """Return how far each iteration is from the mean, as a share of the run time, and the degrees of freedom.

    Where both sides did the same work, it is no chance that a prefill is longer than a decode.
    Each iteration is then set against those with the same launches.
    """
    count, inside = side.iterations.count, side.iteration_of
    if inside is None:
        return None
    times = sum_by(inside[inside != OUTSIDE], count, side.event_ns[inside != OUTSIDE]) / (side.time_ns or 1)
    kinds: Ints = np.zeros(count, np.int64)
    if is_same_work and times.std() > _STEPS_DIFFER and (work := Work(side)).steps == count:
        kinds = work.kinds_of_steps()
    size = int(kinds.max()) + 1
    return (
        (times - (sum_by(kinds, size, times) / count_by(kinds, size))[kinds], count - size)
        if count > size
        else None
    )


def _middle(values: Floats) -> tuple[float, float]:
    low, high = np.quantile(values, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return float(low), float(high)


def time_noise(side: RunTime) -> float | None:
    """Return half the width of one side's interval, as a share of its time, or None where it has none."""
    if not side.counted or why_no_interval(side):
        return None
    low, high = _middle(resampled_times(side, np.random.default_rng(_SEED)))
    return math.log(high / low) / 2


def resampled_times(side: RunTime, random: np.random.Generator) -> Floats:
    """Return run times as they might have come out, from each kernel's launches drawn again."""
    time_ns, count = side.time_ns or 0, side.iterations.count
    if count == 1:
        # A total is a sum of launches, not of medians.
        spread = math.sqrt(sum(len(times) * times.var() for times in map(_sorted_times, side.counted)))
        return time_ns * np.exp(random.normal(0, spread / time_ns, RESAMPLES))

    total, calls = np.zeros(RESAMPLES), side.loop_calls / count
    for kernel in side.counted[:RESAMPLED_ONE_BY_ONE]:
        [([times], _)] = _steady_times([kernel], side)
        size, rank = len(times), len(times) // 2 + 1
        positions = (random.beta(rank, size + 1 - rank, RESAMPLES) * size).astype(np.int64)
        total += times[np.minimum(positions, size - 1)] * calls[kernel.number]
    if rest := side.counted[RESAMPLED_ONE_BY_ONE:]:
        spread = math.sqrt(
            sum(
                _variances_of_medians(rows) @ calls[numbers] ** 2
                for rows, numbers in _steady_times(rest, side)
            )
        )
        total += random.normal(sum(side.kernel_ns[kernel.number] for kernel in rest), spread, RESAMPLES)
    # Resampled medians lean to one side. Over many kernels that adds up, and would move the interval off its value.
    return total * (time_ns / float(np.median(total)))


def _sorted_times(kernel: RunKernel) -> Floats:
    times = kernel.times()
    return np.sort(times[times > 0])


def _steady_times(kernels: Sequence[RunKernel], side: RunTime) -> Iterator[tuple[Floats, Ints]]:
    """Yield a row of sorted times for each kernel, and their numbers. Those with as many times come together.

    A slow first iteration is left out, since it is warm-up and not noise.
    """
    for launches, alike in grouped(kernels, lambda kernel: len(kernel.members)).items():
        times = side.ledger.events.time_ns[np.array([kernel.members for kernel in alike])]
        usual = np.array([[kernel.time_ns or 0] for kernel in alike])
        in_first = np.arange(launches) < launches // side.iterations.count
        is_steady = (times > 0) & ~(in_first & (times > OUTLIER_FACTOR * usual))
        times, sizes = np.sort(np.where(is_steady, times, np.inf)), is_steady.sum(axis=1)
        numbers = np.array([kernel.number for kernel in alike])
        for size in sorted(set(sizes.tolist())):
            yield times[sizes == size, :size], numbers[sizes == size]


def _variances_of_medians(rows: Floats) -> Floats:
    chances = _chances_of_being_median(rows.shape[1])
    variances: Floats = (rows - (rows @ chances)[:, None]) ** 2 @ chances
    return variances


@lru_cache(maxsize=64)
def _chances_of_being_median(count: int) -> Floats:
    """Return, for each of `count` sorted launches, the Beta density summed over its stretch."""
    rank, points = count // 2 + 1, count * math.ceil(_GRID_POINTS / count)
    grid = (np.arange(points) + 0.5) / points
    log_density = (rank - 1) * np.log(grid) + (count - rank) * np.log1p(-grid)
    weights: Floats = np.exp(log_density - log_density.max()).reshape(count, -1).sum(axis=1)
    return weights / float(weights.sum())
