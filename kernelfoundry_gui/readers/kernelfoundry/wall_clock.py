"""KernelFoundry's own benchmark times, from the three shapes of `runtime_stats`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from kernelfoundry_gui.hardware.platforms import PLATFORMS
from kernelfoundry_gui.model.profile import Run
from kernelfoundry_gui.readers.kernelfoundry.columns import as_positive

_NS_PER_MS = 1e6
_LONGEST_MS = 1e12
# Holds a made-up time, to rank the kernel last.
_TIMED_OUT = "timed_out_test"
_UNLABELLED = (None, "default")


def with_wall_clock(runs: Sequence[Run], stats: Mapping[str, Any], statistic: str) -> tuple[Run, ...]:
    """Fill in the times that are missing. `mean` is the record's own time, `ref_speed` its reference's."""
    timed = []
    for run in runs:
        ms = as_positive(_stats_of(run, runs, stats).get(statistic)) if run.wall_clock_ns is None else None
        timed.append(replace(run, wall_clock_ns=ms * _NS_PER_MS) if ms and ms < _LONGEST_MS else run)
    return tuple(timed)


def _stats_of(run: Run, runs: Sequence[Run], stats: Mapping[str, Any]) -> Mapping[str, Any]:
    """Empty unless it is certain that the figures are those of this run's benchmark and GPU."""
    one_arch = len({other.arch for other in runs}) == 1
    if run.arch is not None and isinstance(stats.get(run.arch), dict):
        stats = stats[run.arch]
    elif not one_arch:
        return {}
    elif run.arch is None and len(stats) == 1 and _by_benchmark(only := next(iter(stats.values()))):
        stats = only
    if "mean" in stats:
        return stats if len({other.benchmark for other in runs if other.arch == run.arch}) == 1 else {}
    found = stats.get(run.benchmark or "")
    if found is None and run.benchmark in _UNLABELLED and len(stats) == 1:
        [(label, only)] = stats.items()
        found = None if label == _TIMED_OUT or (run.arch and label in PLATFORMS) else only
    return found if isinstance(found, dict) else {}


def _by_benchmark(stats: object) -> bool:
    return isinstance(stats, dict) and "mean" not in stats
