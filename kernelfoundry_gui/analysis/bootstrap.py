"""The bootstrap of a run's time.

The k-th smallest of n draws with replacement lies at a Beta(k, n + 1 - k) quantile of the sample,
so a resampled median costs one draw whatever the number of launches.
"""

import math
from functools import lru_cache

import numpy as np

from kernelfoundry_gui.analysis.kernels import RunKernel
from kernelfoundry_gui.analysis.run import RunAnalysis
from kernelfoundry_gui.model.launches import Floats

RESAMPLES = 2000
# The rest are many and small, so their sum is close to normal, and one draw serves for all of them.
RESAMPLED_ONE_BY_ONE = 64
_GRID_POINTS = 2000


def resampled_times(analysis: RunAnalysis, random: np.random.Generator) -> Floats:
    total = np.zeros(RESAMPLES)
    for kernel in analysis.counted[:RESAMPLED_ONE_BY_ONE]:
        times = _sorted_times(kernel)
        count, rank = len(times), len(times) // 2 + 1
        positions = (random.beta(rank, count + 1 - rank, RESAMPLES) * count).astype(np.int64)
        total += times[np.minimum(positions, count - 1)] * kernel.launched
    if rest := analysis.counted[RESAMPLED_ONE_BY_ONE:]:
        spread = math.sqrt(sum(_variance_of_median(kernel) * kernel.launched**2 for kernel in rest))
        total += random.normal(sum(kernel.total_ns for kernel in rest), spread, RESAMPLES)
    # Resampled medians lean to one side. Over many kernels that adds up, and would move the interval off its value.
    return total * ((analysis.time_ns or 0) / float(np.median(total)))


def _sorted_times(kernel: RunKernel) -> Floats:
    times = kernel.times()
    return np.sort(times[times > 0])


def _variance_of_median(kernel: RunKernel) -> float:
    times = _sorted_times(kernel)
    chances = _chances_of_being_median(len(times))
    return float(chances @ (times - chances @ times) ** 2)


@lru_cache(maxsize=64)
def _chances_of_being_median(count: int) -> Floats:
    """For each of `count` sorted launches: the Beta density, summed over its stretch."""
    rank, points = count // 2 + 1, count * math.ceil(_GRID_POINTS / count)
    grid = (np.arange(points) + 0.5) / points
    log_density = (rank - 1) * np.log(grid) + (count - rank) * np.log1p(-grid)
    weights: Floats = np.exp(log_density - log_density.max()).reshape(count, -1).sum(axis=1)
    return weights / float(weights.sum())
