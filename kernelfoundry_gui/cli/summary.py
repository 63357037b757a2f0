"""The `summary` command."""

from collections.abc import Iterator

from kernelfoundry_gui.analysis.findings import kernel_findings
from kernelfoundry_gui.analysis.geometry import describe_launch
from kernelfoundry_gui.analysis.metrics import KernelMetrics
from kernelfoundry_gui.analysis.run import RunAnalysis
from kernelfoundry_gui.analysis.timing.kernels import RunKernel
from kernelfoundry_gui.analysis.verdict import bound_name, describe_bound
from kernelfoundry_gui.cli import output
from kernelfoundry_gui.cli.page import Page
from kernelfoundry_gui.cli.progress import showing_progress
from kernelfoundry_gui.export.page.timing_words import time_words
from kernelfoundry_gui.export.summary import distinct_sides, summary_json
from kernelfoundry_gui.export.tables import summary_rows, to_csv
from kernelfoundry_gui.model.quantities import PIPES
from kernelfoundry_gui.model.units import amount, bandwidth, duration, megahertz, percent, ratio, size
from kernelfoundry_gui.workspace.choose import Request, choosing
from kernelfoundry_gui.workspace.selection import Pair, Side, run_label

DETAILED_SHARE = 0.1
_UNKNOWN = "–"
_HEADER = ("Kernel", "Bound", "Calls", "Time", "Share", *PIPES, "DRAM")
_LEGEND = (
    "Times are per launch and loads in percent of peak. ≥ is a lower bound (MATH not collected), "
    f"~ is against an estimated roof, {_UNKNOWN} is unknown."
)


def print_summary(request: Request, form: str) -> None:
    with showing_progress(), choosing(request, needs_profile=True) as chosen:
        summary = summary_json(chosen.pairs, chosen.warnings)
    output.warn(summary["warnings"])
    if form == "json":
        output.write_json(summary)
    elif form == "csv":
        output.write(output.inert(to_csv(summary_rows(summary))))
    else:
        page = Page()
        for side, pair in distinct_sides(chosen.pairs):
            _print_run(page, side, pair)
        page.line(_LEGEND, "dim")


def _print_run(page: Page, side: Side, pair: Pair) -> None:
    analysis, run = side.analysis, side.run
    title = side.label if side.role == "custom" else f"Reference of {pair.item.entry.label}"
    where = run_label(run) if run.benchmark or run.unit else None
    device = analysis.gpu.device.name if analysis.gpu.device else "unknown device"
    page.line(" · ".join(part for part in (title, where, device, run.profiler) if part), "bold")
    marks = [side.failure.upper()] if side.failure else []
    marks += ["modelled, not measured"] * pair.modelled
    page.line(
        f"Run time {duration(analysis.time_ns)} {time_words(analysis.time)}"
        + f"; {duration(analysis.time.ledger.total_ns)} in all" * analysis.time.has_loop
        + "".join(f" [{mark}]" for mark in marks),
        "red" if side.failure else "",
    )
    page.line()
    kernels = [(kernel, analysis.metrics(kernel)) for kernel in (*analysis.kernels, *analysis.transfers)]
    page.table(_HEADER, [_row(analysis, *kernel) for kernel in kernels], text_columns=(0, 1))
    page.line()
    for kernel, metrics in kernels:
        is_large = (analysis.share(kernel) or 0) >= DETAILED_SHARE and not kernel.kernel.is_transfer
        if kernel is analysis.main_kernel or is_large:
            _print_details(page, analysis, kernel, metrics)


def _row(analysis: RunAnalysis, kernel: RunKernel, metrics: KernelMetrics) -> list[str]:
    share = analysis.share(kernel)
    aside = _UNKNOWN if kernel.is_stand_in or analysis.is_counted(kernel) else "set-up"
    loads = [
        "≥" * (name in PIPES and metrics.pipes[name].is_lower_bound) + percent(metrics.loads[name])
        if name in metrics.loads
        else _UNKNOWN
        for name in (*PIPES, "DRAM")
    ]
    return [
        kernel.display_name(),
        bound_name(metrics) or _UNKNOWN,
        f"{kernel.calls:,}" + (f" of {kernel.launched:,}" if kernel.launched > kernel.calls else ""),
        duration(kernel.time_ns),
        percent(100 * share, 0) if share else aside,
        *loads,
    ]


def _print_details(page: Page, analysis: RunAnalysis, kernel: RunKernel, metrics: KernelMetrics) -> None:
    launch = describe_launch(kernel)
    page.line(metrics.name + (f" ({launch})" if launch else ""), "bold")
    if metrics.bound:
        page.line(f"Bound {describe_bound(metrics, kernel)}", indent=2)
    for label, text in _figures(metrics):
        page.line(f"{label:<6}{text}", indent=2)
    for finding in kernel_findings(analysis, kernel, metrics):
        gain = f" Gain: at most {ratio(finding.gain)} ({finding.gain_reason})." if finding.gain else ""
        page.line(f"{finding.id}: {finding.message}{gain}", "yellow", indent=2)
        page.line(finding.advice, indent=4)
    page.line()


def _figures(metrics: KernelMetrics) -> Iterator[tuple[str, str]]:
    if not metrics.has_counters:
        yield "Load", metrics.pipes["ALU0"].utilization.explanation
        return
    state = [megahertz(metrics.clock.value)] if metrics.clock.value else []
    shares = {"occupancy": metrics.occupancy, "active": metrics.active, "stalled": metrics.stalled}
    state += [f"{name} {percent(share.value)}" for name, share in shares.items() if share.value is not None]
    if state:
        yield "XVEs", ", ".join(state)
    rates = [
        f"{name} {amount(rate * 1e9, 'op/s' if 'INT' in name else 'FLOP/s')}"
        for name, rate in metrics.ops_per_ns.items()
        if rate
    ]
    if rates:
        yield "Rate", "up to " + ", ".join(rates)
    missing: dict[str, list[str]] = {}
    for name, pipe in metrics.pipes.items():
        if pipe.slots is None and pipe.utilization.value is None:
            missing.setdefault(pipe.utilization.explanation, []).append(name)
    for name, level in metrics.memory.items():
        if level.bytes is None:
            missing.setdefault(level.utilization.explanation, []).append(name)
        elif level.bytes:
            text = f"{size(level.read.bytes)} read, {size(level.write.bytes)} written"
            text += f", {bandwidth(level.gb_per_s)}" if level.gb_per_s is not None else ""
            if level.roof and level.utilization.value is not None:
                text += f", {'~' * level.roof.estimate}{percent(level.utilization.value)}"
            if name == "SLM" and metrics.slm_conflict.value is not None:
                text += f", bank conflicts {percent(metrics.slm_conflict.value)}"
            yield name, text
    for explanation, names in missing.items():
        yield f"{', '.join(names)} ", explanation
