"""KernelFoundry's own benchmark times, from the three shapes of `runtime_stats`."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from kernelfoundry_gui.hardware.platforms import PLATFORMS
from kernelfoundry_gui.model.catalog import StoredTime
from kernelfoundry_gui.model.profile import Run
from kernelfoundry_gui.readers.formats.record.columns import TIMED_OUT_MS, as_positive

_NS_PER_MS = 1e6
# This benchmark holds a made-up time in place of those that timed out.
_TIMED_OUT = "timed_out_test"
_UNLABELLED = (None, "default")

Stats = Mapping[str, Any]
_Benchmarks = dict[str | None, Stats]


def with_wall_clock(runs: Sequence[Run], stats: Stats, statistic: str) -> list[Run]:
    """Return the runs with their stored times, and a run for each benchmark that was timed but not profiled.

    `statistic` is `mean` for the record's own time, and `ref_speed` for its reference's.
    """
    stored = _by_architecture(stats, {run.arch for run in runs})
    timed = []
    for arch in dict.fromkeys([*(run.arch for run in runs), *stored]):
        times = {label: _nanoseconds(figures, statistic) for label, figures in stored.get(arch, {}).items()}
        timed += _timed([run for run in runs if run.arch == arch], times, arch)
    return timed


def stored_times(stats: Stats) -> tuple[StoredTime, ...]:
    """Return the time of each benchmark that has one, with the reference's."""
    return tuple(
        StoredTime(arch, label, time_ns, _nanoseconds(figures, "ref_speed"), _standard_error(figures))
        for arch, benchmarks in _by_architecture(stats, set()).items()
        for label, figures in benchmarks.items()
        if (time_ns := _nanoseconds(figures, "mean"))
    )


def _standard_error(figures: Stats) -> float | None:
    mean, deviation, trials = (as_positive(figures.get(name)) for name in ("mean", "std", "num_trials"))
    return deviation / mean / math.sqrt(trials) if mean and deviation and trials and trials > 1 else None


def _timed(runs: list[Run], times: Mapping[str | None, float | None], arch: str | None) -> list[Run]:
    """Give one architecture's runs their times, wherever it is certain which benchmark a run is."""
    labels = {run.benchmark for run in runs}
    if len(labels) == len(times) == 1 and (None in times or labels <= set(_UNLABELLED)):
        [only] = times.values()
        return [replace(run, wall_clock_ns=run.wall_clock_ns or only) for run in runs]
    if labels == {None} and times:
        # The profiler saw the whole program, so each benchmark can only be given all of it.
        runs = [_mixed(run, label, len(times)) for label in times for run in runs]
        labels = set(times)
    runs = [replace(run, wall_clock_ns=run.wall_clock_ns or times.get(run.benchmark)) for run in runs]
    if not labels <= set(times):
        return runs
    unprofiled = {label: ns for label, ns in times.items() if ns and label not in labels}
    return runs + [
        Run(None, benchmark=label, arch=arch, wall_clock_ns=ns) for label, ns in unprofiled.items()
    ]


def _mixed(run: Run, label: str | None, count: int) -> Run:
    """Return the whole program's run under one benchmark's name, marked as holding the others too."""
    warning = f"The profile holds the launches of all {count} benchmarks, so its figures mix problem sizes."
    # KernelFoundry adds up same-named rows' times but not their calls, which only looks like damage.
    others = [other for other in run.warnings if other not in run.gaps]
    return replace(run, benchmark=label, mixes_sizes=True, warnings=(warning, *others), gaps=())


def _by_architecture(stats: Stats, profiled: set[str | None]) -> dict[str | None, _Benchmarks]:
    """Return the figures by architecture and benchmark. Older rows leave out one level, or both."""
    levels = {
        key: inner
        for key, inner in stats.items()
        if isinstance(inner, dict) and (key in profiled or key in PLATFORMS or _holds_benchmarks(inner))
    }
    if not levels:
        return {next(iter(profiled), None): _by_benchmark(stats)} if len(profiled) <= 1 else {}
    if profiled == {None}:
        return {None: _by_benchmark(*levels.values())} if len(levels) == 1 else {}
    return {arch: _by_benchmark(inner) for arch, inner in levels.items()}


def _holds_benchmarks(stats: Stats) -> bool:
    return "mean" not in stats and any(isinstance(inner, dict) for inner in stats.values())


def _by_benchmark(stats: Stats) -> _Benchmarks:
    if "mean" in stats:
        return {None: stats}
    return {label: inner for label, inner in stats.items() if isinstance(inner, dict) and label != _TIMED_OUT}


def _nanoseconds(figures: Stats, statistic: str) -> float | None:
    ms = as_positive(figures.get(statistic))
    return ms * _NS_PER_MS if ms and ms < TIMED_OUT_MS else None
