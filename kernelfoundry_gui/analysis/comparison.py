"""The speed-up of one run over another, and how far to trust it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from kernelfoundry_gui.analysis.bootstrap import resampled_times
from kernelfoundry_gui.analysis.run import RunAnalysis
from kernelfoundry_gui.model.units import duration, megahertz, ratio

FEWEST_LAUNCHES = 5
CONFIDENCE = 0.95
# Launches of one run cannot show the drift between runs, so the whole interval must lie beyond this.
SMALLEST_CLEAR_DIFFERENCE = 0.01
CLOCKS_DIFFER = 0.05
_SEED = 20_480


@dataclass(frozen=True)
class Comparison:
    speedup: float | None
    interval: tuple[float, float] | None
    why_no_interval: str | None
    wall_clock_speedup: float | None
    warnings: tuple[str, ...]

    @property
    def significant(self) -> bool | None:
        if self.interval is None or self.speedup is None:
            return None
        low, high = self.interval
        return max(low, 1 / high) > 1 + SMALLEST_CLEAR_DIFFERENCE

    @property
    def verdict(self) -> str:
        if self.speedup is None:
            return "no speed-up can be given"
        if self.significant is False:
            return "no clear difference"
        if round(self.speedup, 2) == 1:
            return "the same speed"
        return f"{ratio(self.speedup)} faster" if self.speedup > 1 else f"{ratio(1 / self.speedup)} slower"


def speedup(custom: RunAnalysis, reference: RunAnalysis) -> float | None:
    return reference.time_ns / custom.time_ns if custom.time_ns and reference.time_ns else None


def compare(custom: RunAnalysis, reference: RunAnalysis) -> Comparison:
    factor, interval = speedup(custom, reference), None
    why_not = _why_no_interval(custom) or _why_no_interval(reference)
    if factor and not why_not:
        random = np.random.default_rng(_SEED)
        ratios = resampled_times(reference, random) / resampled_times(custom, random)
        low, high = np.quantile(ratios, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
        interval = float(low), float(high)
    ours, theirs = custom.run.wall_clock_ns, reference.run.wall_clock_ns
    wall_clock = theirs / ours if ours and theirs else None
    return Comparison(factor, interval, why_not, wall_clock, tuple(_warnings(custom, reference)))


def geometric_mean(values: Iterable[float | None]) -> float | None:
    known = [math.log(value) for value in values if value]
    return math.exp(math.fsum(known) / len(known)) if known else None


def _why_no_interval(analysis: RunAnalysis) -> str | None:
    if any(kernel.is_averaged and analysis.share(kernel) for kernel in analysis.counted[:1]):
        return "only average times were recorded"
    if any(kernel.calls - kernel.untimed < FEWEST_LAUNCHES for kernel in analysis.counted[:1]):
        return f"too few launches to judge the noise; it takes {FEWEST_LAUNCHES}"
    return None


def _warnings(custom: RunAnalysis, reference: RunAnalysis) -> list[str]:
    warnings = []
    ours, theirs = custom.gpu, reference.gpu
    if ours.device and theirs.device and ours.device.id != theirs.device.id:
        warnings.append(f"The sides ran on different GPUs: {ours.device.name} and {theirs.device.name}.")
    elif ours.xves and theirs.xves and ours.xves != theirs.xves:
        warnings.append(f"The sides ran on different GPUs, with {ours.xves} and {theirs.xves} XVEs.")
    elif custom.run.arch and reference.run.arch and custom.run.arch != reference.run.arch:
        warnings.append(f"The sides ran on different GPUs: {custom.run.arch} and {reference.run.arch}.")
    methods = [_method(side) for side in (custom, reference)]
    if all(methods) and methods[0] != methods[1]:
        warnings.append(f"The sides were timed differently: {methods[0]} against {methods[1]}.")
    ghz = [
        side.metrics(side.counted[0]).clock.value if side.counted else None for side in (custom, reference)
    ]
    # A side that is faster at the lower clock owes nothing to it.
    saved_ns = (reference.time_ns or 0) - (custom.time_ns or 0)
    if ghz[0] and ghz[1] and abs(ghz[0] / ghz[1] - 1) > CLOCKS_DIFFER and saved_ns * (ghz[0] - ghz[1]) >= 0:
        warnings.append(
            f"The clocks differ: {megahertz(ghz[0])} against {megahertz(ghz[1])}. "
            "Part of the speed-up may come from that."
        )
    if any(kernel.other_time for side in (custom, reference) for kernel in side.counted):
        ours_ns, theirs_ns = _time_without_counters(custom), _time_without_counters(reference)
        if ours_ns and theirs_ns:
            warnings.append(
                "Collecting counters changed some kernels' times. With the times taken without counters, "
                f"the speed-up is {ratio(theirs_ns / ours_ns)} ({duration(ours_ns)} against {duration(theirs_ns)})."
            )
    return warnings


def _method(analysis: RunAnalysis) -> str | None:
    if not analysis.counted:
        return None
    mode, profiler = analysis.counted[0].source.table.mode, analysis.run.profiler
    return {"vtune": "VTune", "timing": "a timing table", "timeline": "a trace"}.get(
        mode, f"{profiler} {mode}"
    )


def _time_without_counters(analysis: RunAnalysis) -> float:
    times = (k.other_time.time_ns * k.launched if k.other_time else k.total_ns for k in analysis.counted)
    return math.fsum(times) / analysis.iterations
