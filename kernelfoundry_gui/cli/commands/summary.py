"""The `summary` command."""

from collections.abc import Iterator
from typing import Annotated, Literal

from kernelfoundry_gui.analysis.verdict import bound_name
from kernelfoundry_gui.cli import options, output
from kernelfoundry_gui.cli.opening import opened
from kernelfoundry_gui.cli.terminal import Terminal
from kernelfoundry_gui.export.documents import summary_json
from kernelfoundry_gui.export.markdown import summary_markdown
from kernelfoundry_gui.export.tables import summary_rows
from kernelfoundry_gui.model.quantities import PIPES, unit_name
from kernelfoundry_gui.support.units import DASH, amount, bandwidth, count, duration, percent, size
from kernelfoundry_gui.views.answer import leading_answer
from kernelfoundry_gui.views.kernel import KernelView
from kernelfoundry_gui.views.model import text_tables
from kernelfoundry_gui.views.narrowing import narrowed
from kernelfoundry_gui.views.operators import (
    NEEDED_NOTE,
    OperatorRow,
    floor_sentence,
    has_operators,
    operator_rows,
)
from kernelfoundry_gui.views.summary import RunView, summarise
from kernelfoundry_gui.views.words import scope_words, time_words
from kernelfoundry_gui.workspace.choose import select_runs, with_scopes
from kernelfoundry_gui.workspace.pair import benchmark_sets
from kernelfoundry_gui.workspace.selection import Selection, run_label

DETAILED_SHARE = 0.1
_MOST_ROWS = 10
_HEADER = ("Kernel", "Bound", "Calls", "Time", "Share", *map(unit_name, PIPES), "DRAM")
_OPERATOR_HEADER = (
    "Operator",
    "Shapes",
    "Calls",
    "Time",
    "Floor",
    "To win",
    "FLOPs a call",
    "Bytes a call",
)
_LEGEND = (
    "A kernel's time is per launch, and loads are in percent of peak. ≥ is a lower bound (MATH not collected), "
    f"~ is against an estimated roof, {DASH} is unknown."
)


def command(
    sources: options.SourcesArgument,
    row_id: options.RowId = None,
    device: options.DeviceOption = None,
    form: Annotated[Literal["table", "json", "csv", "markdown"], options.FORMAT] = "table",
    benchmark: options.Benchmark = None,
    arch: options.Arch = None,
    unit: options.UnitOption = None,
    scope: options.Scope = None,
    iterations: options.IterationsOption = None,
    totals: options.Totals = False,
    top: options.Top = None,
    kernel: options.KernelOption = None,
) -> None:
    selection = Selection(benchmark=benchmark, arch=arch, unit=unit, scope=scope, totals=totals)
    selection = selection.counting(iterations)
    with opened(sources, device=device) as workspace:
        runs = select_runs(workspace, selection, row_id, needs_profile=True)
        runs = with_scopes(workspace, selection, runs) if form in ("table", "markdown") else runs
    narrowing = narrowed(runs.pairs, top, kernel)
    summary = summarise(runs.pairs, runs.warnings, narrowing)
    output.warn(summary.warnings)
    if form == "json":
        output.write_json(summary_json(summary))
    elif form == "csv":
        if left_out := narrowing.left_out_words(
            {"kernels": sum(run.left_out.get("kernels", 0) for run in summary.runs)}
        ):
            output.warn([left_out])
        output.write_csv(summary_rows(summary))
    elif form == "markdown":
        output.write(summary_markdown(runs, summary, narrowing))
    else:
        terminal = Terminal()
        terminal.jobs(summary.jobs)
        if len(kernels := benchmark_sets(runs.pairs)) == 1:
            terminal.answer(leading_answer(kernels[0], runs.scopes))
            terminal.line()
        has_kernels = [_print_run(terminal, run) for run in summary.runs]
        if any(has_kernels):
            terminal.line(_LEGEND, "dim")


def _print_run(terminal: Terminal, view: RunView) -> bool:
    """Return whether it has a table of kernels."""
    side, pair, analysis, run = view.side, view.pair, view.side.analysis, view.side.run
    title = side.label if side.role == "custom" else f"Reference of {pair.item.entry.label}"
    where = run_label(run) if run.benchmark or run.unit or run.scope else None
    device = analysis.gpu.name or "unknown device"
    terminal.line(" · ".join(part for part in (title, where, device, run.profiler) if part), "bold")
    marks = [side.failure.upper()] if side.failure else []
    marks += ["modelled, not measured"] if pair.modelled else []
    terminal.line(
        f"Run time {duration(analysis.time_ns)} {time_words(analysis.time)}"
        + (f"; {duration(analysis.time.ledger.total_ns)} in all" if analysis.time.has_loop else "")
        + "".join(f" [{mark}]" for mark in marks),
        "red" if side.failure else "",
    )
    if (activity := analysis.activity) and not activity.has_inflated_gaps:
        times = {"busy": activity.busy_ns, "idle": activity.idle_ns, "transfers": activity.copy_ns}
        times["collectives"] = activity.collective_ns
        terminal.line("In all: " + ", ".join(f"{name} {duration(ns)}" for name, ns in times.items() if ns))
    if side.role == "custom" and (scopes := scope_words(pair)):
        terminal.line(scopes)
    for finding in view.findings:
        terminal.finding(finding)
    if left_out := view.narrowing.left_out_words(view.left_out):
        terminal.line(left_out, "dim")
    terminal.line()
    most, kept = view.narrowing.top or _MOST_ROWS, set(map(id, view.operators))
    for table in text_tables(pair.only(side), ["category"] if view.narrowing else ["category", "module"]):
        terminal.table(*table)
        terminal.line()
    if has_operators(pair) and (
        operators := [
            row
            for row in operator_rows(pair)
            if row.side.role == side.role
            and (not view.narrowing or any(id(one) in kept for one in row.times))
        ]
    ):
        _print_operators(terminal, operators, most)
        # Kernel names add nothing where operators with shapes hold all of the time.
        if not (run.groups or view.narrowing.name) and all(
            one.operator and one.operator.arguments is not None for one in view.operators
        ):
            return False
    kernels = [*view.kernels, *view.transfers]
    if view.narrowing and not kernels:
        return False
    largest = sorted(kernels, key=lambda one: -(one.share or 0))[:most]
    terminal.table(_HEADER, map(_row, largest), text_columns=(0, 1))
    _print_rest(terminal, len(kernels) - most)
    terminal.line()
    detailed = set[str]()
    for one in () if analysis.gpu.is_other_vendor else kernels:
        # Without counters, a kernel's other launch shapes would only repeat the first.
        if one.metrics.name in detailed and not (one.metrics.has_counters or view.narrowing.name):
            continue
        if one.kernel is analysis.main_kernel or (
            ((one.share or 0) >= DETAILED_SHARE or (view.narrowing.name and one in largest))
            and one.kernel
            and one.kernel.kernel.is_launch
        ):
            detailed.add(one.metrics.name)
            _print_details(terminal, one)
    return True


def _print_rest(terminal: Terminal, more: int) -> None:
    if more > 0:
        terminal.line(f"And {more:,} more, which --format json has.", "dim")


def _row(view: KernelView) -> list[str]:
    assert view.kernel
    metrics, known = view.metrics, view.metrics.loads
    loads = [
        ("≥" if name in PIPES and metrics.pipes[name].is_lower_bound else "") + percent(known[name])
        if name in known
        else DASH
        for name in (*PIPES, "DRAM")
    ]
    time = duration(metrics.time_ns)
    return [
        view.kernel.display_name(),
        bound_name(metrics) or DASH,
        view.calls_text,
        time,
        view.share_text,
        *loads,
    ]


def _print_details(terminal: Terminal, view: KernelView) -> None:
    terminal.line(view.metrics.name + (f" ({view.shape})" if view.shape else ""), "bold")
    if view.metrics.bound:
        terminal.line(f"Bound {view.bound}", indent=2)
    for label, text in _figures(view):
        terminal.line(f"{label:<6}{text}", indent=2)
    for finding, *_ in view.findings:
        terminal.finding(finding)
    terminal.line()


def _print_operators(terminal: Terminal, rows: list[OperatorRow], most: int) -> None:
    if sentence := floor_sentence(rows[0].side):
        terminal.line(sentence)
    terminal.table(_OPERATOR_HEADER, map(_operator_row, rows[:most]), text_columns=(0, 1))
    _print_rest(terminal, len(rows) - most)
    terminal.line(f"Calls and times are those of the run time. {NEEDED_NOTE}", "dim")
    terminal.line()


def _operator_row(row: OperatorRow) -> list[str]:
    flops, moved, floor_ns = row.at_least("flops"), row.at_least("bytes"), row.at_least("floor_ns")
    sign = "≥ " if row.a_call("flops") is None else ""
    own = [count(row.run_calls), duration(row.run_ns)] if row.run_ns else [DASH, "set-up"]
    floor = [
        DASH if floor_ns is None else sign + duration(floor_ns * row.run_calls),
        DASH if row.saving_ns is None else duration(row.saving_ns),
    ]
    needed = ["not costed", DASH] if flops is None else [sign + amount(flops), sign + size(moved)]
    return [row.name, row.shapes, *own, *floor, *needed]


def _figures(view: KernelView) -> Iterator[tuple[str, str]]:
    metrics = view.metrics
    if not metrics.has_counters:
        yield "Load", metrics.pipes["ALU0"].utilization.explanation
        return
    state = [view.clock.text] if view.clock.value else []
    state += [f"{fact.name.lower()} {fact.text}" for fact in view.thread_states if fact.value is not None]
    if state:
        yield "XVEs", ", ".join(state)
    if rates := [f"{fact.name} {fact.text}" for fact in view.rates]:
        yield "Rate", "up to " + ", ".join(rates)
    missing: dict[str, list[str]] = {}
    for name, pipe in metrics.pipes.items():
        if pipe.slots is None and pipe.utilization.value is None:
            missing.setdefault(pipe.utilization.explanation, []).append(unit_name(name))
    for name, level in metrics.memory.items():
        if level.bytes is None:
            missing.setdefault(level.utilization.explanation, []).append(name)
        elif level.bytes:
            text = f"{size(level.read.bytes)} read, {size(level.write.bytes)} written"
            text += f", {bandwidth(level.gb_per_s)}" if level.gb_per_s is not None else ""
            if level.roof and level.utilization.value is not None:
                text += f", {'~' if level.roof.estimate else ''}{percent(level.utilization.value)}"
            if name == "SLM" and metrics.slm_conflict.value is not None:
                text += f", bank conflicts {percent(metrics.slm_conflict.value)}"
            yield name, text
    for explanation, names in missing.items():
        yield f"{', '.join(names)} ", explanation
