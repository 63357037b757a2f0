"""Summaries and comparisons as plain values: the JSON that the commands print."""

from collections.abc import Sequence
from typing import Any

from kernelfoundry_gui.analysis.comparison import geometric_mean
from kernelfoundry_gui.analysis.findings import kernel_findings, run_gain
from kernelfoundry_gui.analysis.kernels import RunKernel
from kernelfoundry_gui.analysis.quality import kernel_warnings
from kernelfoundry_gui.hardware.gpu import Gpu
from kernelfoundry_gui.model.profile import Run
from kernelfoundry_gui.workspace.selection import INCORRECT_WARNING, MODELLED_WARNING, Pair, Side, run_label

SCHEMA = 1

Json = dict[str, Any]


def summary_json(pairs: Sequence[Pair], warnings: Sequence[str] = ()) -> Json:
    runs, found = [], [*warnings, *pair_warnings(pairs)]
    for side, pair in distinct_sides(pairs):
        run = _run(side, pair)
        runs.append(run)
        where = _where(pair, pairs) + (f"{side.role.title()}: " if pair.reference else "")
        for kernel, figures in zip(side.analysis.kernels, run["kernels"], strict=True):
            found += [f"{where}{side.analysis.display_name(kernel)}: {text}" for text in figures["warnings"]]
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
            if side := pair.custom if role == "custom" else pair.reference:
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
    return geometric_mean(pair.comparison.speedup for pair in pairs if pair.comparison)


def pair_warnings(pairs: Sequence[Pair]) -> list[str]:
    warnings = [MODELLED_WARNING] if any(pair.modelled for pair in pairs) else []
    for pair in pairs:
        if pair.why_empty:
            warnings.append(f"{pair.item.entry.label}: {pair.why_empty}")
        warnings += [f"{side.label}: {INCORRECT_WARNING}" for side in pair.sides if side.correct is False]
        warnings += [_where(pair, pairs) + warning for warning in pair.warnings]
    return list(dict.fromkeys(warnings))


def _where(pair: Pair, pairs: Sequence[Pair]) -> str:
    parts = [pair.item.entry.label] if pairs[0].item != pairs[-1].item else []
    if pair.custom and len(pair.runs) > 1:
        parts.append(run_label(pair.custom.run))
    return f"[{', '.join(parts)}] " if parts else ""


def _ask_for_device(gpu: Gpu) -> str:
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
        "iterations": analysis.iterations,
        "time_ns": analysis.time_ns,
        "kernels": [_kernel(side, kernel) for kernel in analysis.kernels],
        "transfers": [_timing(kernel) for kernel in analysis.transfers],
    }


def _timing(kernel: RunKernel) -> Json:
    names = {"name": kernel.kernel.short_name, "full_name": kernel.kernel.full_name}
    return names | {"calls": kernel.calls, "launched": kernel.launched, "time_ns": kernel.time_ns}


def _kernel(side: Side, kernel: RunKernel) -> Json:
    metrics, share = side.analysis.metrics(kernel), side.analysis.share(kernel)
    return _timing(kernel) | {
        "counted": side.analysis.is_counted(kernel),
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
    }


def _comparison(pair: Pair) -> Json:
    assert pair.custom
    comparison, reference = pair.comparison, pair.reference
    return {
        "label": pair.custom.label,
        "id": pair.item.entry.row_id,
        "benchmark": pair.benchmark,
        "arch": pair.custom.run.arch,
        "unit": pair.custom.run.unit,
        "custom_time_ns": pair.custom.analysis.time_ns,
        "reference_time_ns": reference.analysis.time_ns if reference else None,
        "custom_iterations": pair.custom.analysis.iterations,
        "reference_iterations": reference.analysis.iterations if reference else None,
        "speedup": comparison.speedup if comparison else None,
        "speedup_low": comparison.interval[0] if comparison and comparison.interval else None,
        "speedup_high": comparison.interval[1] if comparison and comparison.interval else None,
        "significant": comparison.significant if comparison else None,
        "correct": pair.custom.correct,
        "modelled": pair.modelled,
        "wall_clock_speedup": comparison.wall_clock_speedup if comparison else None,
        "verdict": sentence(pair),
    }


def sentence(pair: Pair) -> str:
    """The verdict and its reason in one line."""
    if pair.comparison is None:
        return "no reference"
    text = pair.comparison.verdict + (f": {pair.explanation}" if pair.explanation else "")
    if pair.comparison.why_no_interval:
        text += f" ({pair.comparison.why_no_interval})"
    marks = {"custom": "wrong results", "reference": "the reference gives wrong results"}
    return "; ".join([*(marks[side.role] for side in pair.sides if side.correct is False), text])
