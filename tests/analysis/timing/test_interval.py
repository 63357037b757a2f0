import numpy as np
from pytest import approx

from kernelfoundry_gui.analysis.run import analyse_run
from kernelfoundry_gui.analysis.timing.interval import RESAMPLED_ONE_BY_ONE, resampled_times
from kernelfoundry_gui.hardware.gpu import Gpu
from kernelfoundry_gui.model.launches import Launches
from kernelfoundry_gui.model.profile import Run


def test_many_kernels_spread_as_a_plain_resampling_of_each_does():
    random, kernels, calls = np.random.default_rng(1), 8 * RESAMPLED_ONE_BY_ONE, 6
    times = random.normal(10_000, 500, (kernels, calls))
    names, index = tuple(f"k{number}" for number in range(kernels)), np.tile(np.arange(kernels), calls)
    table = Launches("ComputeBasic", "query", "test", names, index, times.T.ravel(), np.arange(times.size))
    ours = resampled_times(analyse_run(Run("unitrace", (table,)), Gpu()).time, random)

    plain = sum(np.sort(random.choice(row, (2000, calls)))[:, calls // 2] for row in times)
    assert ours.std() == approx(plain.std(), rel=0.06)
    assert np.median(ours) == approx(np.sort(times)[:, calls // 2].sum())
