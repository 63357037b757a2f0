"""Summaries and comparisons as plain values: the JSON that the commands print."""

from collections.abc import Sequence
from typing import Any

from kernelfoundry_gui.analysis.findings import kernel_findings, run_gain
from kernelfoundry_gui.analysis.quality import kernel_warnings
from kernelfoundry_gui.analysis.timing.kernels import RunKernel
from kernelfoundry_gui.analysis.timing.speedup import geometric_mean
from kernelfoundry_gui.export.page.timing_words import failure_words, unprofiled_words
from kernelfoundry_gui.hardware.gpu import Gpu
from kernelfoundry_gui.model.profile import Run
from kernelfoundry_gui.workspace.selection import MODELLED_WARNING, Pair, Side, run_label

SCHEMA = 1

Json = dict[str, Any]


def summary_json(pairs: Sequence[Pair], warnings: Sequence[str] = ()) -> Json:
    runs, found = [], [*warnings, *pair_warnings(pairs)]
    for side, pair in distinct_sides(pairs):
        run = _run(side, pair)
        runs.append(run)
        where = _where(pair, pairs) + (f"{side.role.title()}: " if pair.reference else "")
        for kernel, figures in zip(side.analysis.kernels, run["kernels"], strict=True):
            found += [f"{where}{kernel.display_name()}: {text}" for text in figures["warnings"]]
        if side.analysis.gpu.device is None and side.run.groups:
            found.append(_ask_for_device(side.analysis.gpu))
    return {"schema": SCHEMA, "warnings": list(dict.fromkeys(found)), "runs": runs}


def compare_json(pairs: Sequence[Pair], warnings: Sequence[str] = ()) -> Json:
    sets = benchmark_sets(pairs)
    return {
        "schema": SCHEMA,
        "warnings": list(dict.fromkeys([*warnings, *pair_warnings(pairs)])),
        "comparisons": [_comparison(pair) for benchmarks in sets for pair in benchmarks],
        # A mean over different kernels or GPUs would mean nothing.
        "geometric_mean": mean_speedup(sets[0]) if len(sets) == 1 else None,
    }


def distinct_sides(pairs: Sequence[Pair]) -> list[tuple[Side, Pair]]:
    """Entry by entry: its own runs, then its reference's, each once."""
    by_item: dict[str, dict[tuple[str, Run], tuple[Side, Pair]]] = {pair.item.id: {} for pair in pairs}
    for role in ("custom", "reference"):
        for pair in pairs:
            if (side := pair.custom if role == "custom" else pair.reference) in pair.profiled_sides and side:
                by_item[pair.item.id].setdefault((role, side.run), (side, pair))
    return [side for sides in by_item.values() for side in sides.values()]


def benchmark_sets(pairs: Sequence[Pair]) -> list[list[Pair]]:
    """The pairs that differ only in their benchmark, together."""
    sets: dict[tuple[str | None, ...], list[Pair]] = {}
    for pair in pairs:
        if pair.own:
            sets.setdefault((pair.item.id, pair.own.run.arch, pair.own.run.unit), []).append(pair)
    return list(sets.values())


def mean_speedup(pairs: Sequence[Pair]) -> float | None:
    return geometric_mean(pair.speedup for pair in pairs)


def pair_warnings(pairs: Sequence[Pair]) -> list[str]:
    warnings = [MODELLED_WARNING] if any(pair.modelled for pair in pairs) else []
    for pair in pairs:
        if pair.why_empty:
            warnings.append(f"{pair.item.entry.label}: {pair.why_empty}")
        warnings += [f"{side.label}: {failure_words(side)}" for side in pair.sides if side.failure]
        warnings += filter(None, [unprofiled_words(pair)])
        warnings += [_where(pair, pairs) + warning for warning in pair.warnings]
    return list(dict.fromkeys(warnings))


def _where(pair: Pair, pairs: Sequence[Pair]) -> str:
    parts = [pair.item.entry.label] if pairs[0].item != pairs[-1].item else []
    if pair.custom and len(pair.runs) > 1:
        parts.append(run_label(pair.custom.run))
    return f"[{', '.join(parts)}] " if parts else ""


def _ask_for_device(gpu: Gpu) -> str:
    if gpu.unlisted:
        return f"{gpu.unlisted} Some roofs are unknown. Describe it in a file and pass --device FILE.toml."
    ids = [device.id for device in gpu.candidates]
    options = f"one of {', '.join(ids)}" if 0 < len(ids) <= 6 else "an id from `kernelfoundry-gui devices`"
    return f"The profile does not say which GPU it ran on, so some roofs are unknown. Pass --device with {options}."


def _run(side: Side, pair: Pair) -> Json:
    analysis, gpu = side.analysis, side.analysis.gpu
    return {
        "side": side.role,
        "label": side.label,
        "id": pair.item.entry.row_id,
        "benchmark": side.run.benchmark,
        "arch": side.run.arch,
        "unit": side.run.unit,
        "device": gpu.device.id if gpu.device else None,
        "xves": gpu.xves,
        "profiler": side.run.profiler,
        "modelled": side.item.entry.modelled,
        "correct": side.correct,
        "failure": side.failure,
        "iterations": analysis.iterations,
        "iterations_from": analysis.time.iterations.evidence,
        "time_ns": analysis.time_ns,
        "total_ns": analysis.time.ledger.total_ns,
        "setup_ns": analysis.time.setup_ns if analysis.time.ledger.total_ns else None,
        "kernels": [_kernel(side, kernel) for kernel in analysis.kernels],
        "transfers": [_timing(side, kernel) | _accounting(side, kernel) for kernel in analysis.transfers],
    }


def _timing(side: Side, kernel: RunKernel) -> Json:
    analysis = side.analysis
    return {
        "name": kernel.name,
        "full_name": kernel.kernel.full_name,
        "calls": kernel.calls,
        "launched": kernel.launched,
        "time_ns": kernel.time_ns,
        "counted": analysis.is_counted(kernel),
    }


def _accounting(side: Side, kernel: RunKernel) -> Json:
    return {
        "display_name": kernel.display_name(),
        "loop_calls": int(side.analysis.time.loop_calls[kernel.number]),
        "total_ns": kernel.total_ns or None,
    }


def _kernel(side: Side, kernel: RunKernel) -> Json:
    metrics, share = side.analysis.metrics(kernel), side.analysis.share(kernel)
    return _timing(side, kernel) | {
        "time_without_counters_ns": kernel.other_time.time_ns if kernel.other_time else None,
        "bound": metrics.bound,
        "clock_mhz": metrics.clock.value * 1000 if metrics.clock.value else None,
        "occupancy_pct": metrics.occupancy.value,
        "pipes": {
            name: {
                "slots": pipe.slots,
                "utilization_pct": pipe.utilization.value,
                "lower_bound": pipe.is_lower_bound,
            }
            for name, pipe in metrics.pipes.items()
        },
        "memory": {
            name: {
                "read_bytes": level.read.bytes,
                "write_bytes": level.write.bytes,
                "gb_per_s": level.gb_per_s,
                "utilization_pct": level.utilization.value,
                "roof_estimated": level.roof.estimate if level.roof else None,
            }
            for name, level in metrics.memory.items()
        },
        "slm_conflict_pct": metrics.slm_conflict.value,
        "ops_per_s": {name: rate * 1e9 for name, rate in metrics.ops_per_ns.items()},
        "findings": [
            {
                "id": finding.id,
                "message": finding.message,
                "evidence": finding.evidence,
                "advice": finding.advice,
                "max_kernel_gain": finding.gain,
                "gain_condition": finding.gain_reason if finding.gain else None,
                "max_run_gain": run_gain(finding, share),
            }
            for finding in kernel_findings(side.analysis, kernel, metrics)
        ],
        "warnings": kernel_warnings(kernel, metrics),
        **_accounting(side, kernel),
    }


def _comparison(pair: Pair) -> Json:
    assert pair.custom
    speedup, reference = pair.comparison.speedup if pair.comparison else None, pair.reference
    times, interval = compared_times(pair), speedup.interval if speedup else None
    counts = [
        side.analysis.time.iterations if side and side.run.is_profiled else None
        for side in (pair.custom, reference)
    ]
    return {
        "label": pair.custom.label,
        "id": pair.item.entry.row_id,
        "benchmark": pair.benchmark,
        "arch": pair.custom.run.arch,
        "unit": pair.custom.run.unit,
        "custom_time_ns": times[0],
        "reference_time_ns": times[1],
        "custom_iterations": counts[0] and counts[0].count,
        "reference_iterations": counts[1] and counts[1].count,
        "speedup": pair.speedup,
        "speedup_low": interval[0] if interval else None,
        "speedup_high": interval[1] if interval else None,
        "significant": speedup.significant if speedup else None,
        "correct": pair.custom.correct,
        "modelled": pair.modelled,
        "wall_clock_speedup": speedup.by_wall_clock if speedup else None,
        "verdict": sentence(pair),
        "basis": speedup.basis if speedup else None,
        "doubts": pair.doubts,
        "failure": pair.custom.failure,
        "custom_iterations_from": counts[0] and counts[0].evidence,
        "reference_iterations_from": counts[1] and counts[1].evidence,
    }


def compared_times(pair: Pair) -> tuple[float | None, float | None]:
    """Return the custom side's time and the reference's, on the basis of their speed-up if they have one."""
    if pair.comparison:
        return pair.comparison.speedup.times_ns
    ours, theirs = (
        (side.analysis.time_ns if side.run.is_profiled else side.run.wall_clock_ns) if side else None
        for side in (pair.custom, pair.reference)
    )
    return ours, theirs


def sentence(pair: Pair) -> str:
    """Return the verdict and its reason in one line."""
    marks = [
        side.failure if side.role == "custom" else f"the reference: {side.failure}"
        for side in pair.sides
        if side.failure
    ]
    if pair.comparison is None:
        return "; ".join([*marks, "no speed-up" if pair.reference else "no reference"])
    speedup = pair.comparison.speedup
    text = pair.comparison.verdict + " by wall clock" * (speedup.basis == "wall_clock")
    text += ", in doubt" * bool(pair.doubts) + (f": {pair.explanation}" if pair.explanation else "")
    if speedup.why_no_interval:
        text += f" ({speedup.why_no_interval})"
    return "; ".join([*marks, text])
