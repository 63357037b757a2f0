"""The `compare` command."""

import math
from collections.abc import Mapping, Sequence
from typing import Annotated, Literal

import typer

from kernelfoundry_gui.analysis.timing.speedup import ReadingName
from kernelfoundry_gui.cli import options, output
from kernelfoundry_gui.cli.opening import opened
from kernelfoundry_gui.cli.terminal import Terminal
from kernelfoundry_gui.export.documents import compare_json
from kernelfoundry_gui.export.markdown import compare_markdown
from kernelfoundry_gui.support.errors import CHECK_FAILED
from kernelfoundry_gui.views import comparison
from kernelfoundry_gui.views.answer import leading_answer
from kernelfoundry_gui.views.checks import checked_runs, failures_of
from kernelfoundry_gui.views.job import detailed_sets, job_views, other_ranks_hint
from kernelfoundry_gui.views.model import text_tables
from kernelfoundry_gui.views.narrowing import Narrowing, narrowed
from kernelfoundry_gui.views.outline import groupings
from kernelfoundry_gui.views.speedup import SpeedupView
from kernelfoundry_gui.views.summary import pair_warnings
from kernelfoundry_gui.views.targets import (
    TARGETS_HEADER,
    TARGETS_TITLE,
    target_rows,
    targets_note,
    text_rows,
)
from kernelfoundry_gui.workspace.pair import Pair
from kernelfoundry_gui.workspace.selection import Selection


def _positive(value: float | None) -> float | None:
    if value is not None and not 0 < value < math.inf:
        raise typer.BadParameter("it must be a number above 0.")
    return value


def _percentage(value: float | None) -> float | None:
    if value is not None and not 0 <= value < math.inf:
        raise typer.BadParameter("it must be a number from 0 up.")
    return value


def command(
    sources: options.SourcesArgument,
    row_id: options.RowId = None,
    reference: options.Reference = None,
    reference_id: options.ReferenceId = None,
    device: options.DeviceOption = None,
    form: Annotated[Literal["table", "json", "markdown"], options.FORMAT] = "table",
    min_speedup: Annotated[
        float | None,
        typer.Option(metavar="X", callback=_positive, help="Exit 1 below X, or for an incorrect kernel."),
    ] = None,
    max_slowdown: Annotated[
        float | None,
        typer.Option(
            metavar="PERCENT",
            callback=_percentage,
            help="Exit 1 if a kernel with 1 % of the run is this much slower.",
        ),
    ] = None,
    reading: Annotated[
        ReadingName | None,
        typer.Option(help="What the speed-up compares. It settles the doubts that the other two raise."),
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit 1 on any doubt, or with no speed-up.")
    ] = False,
    benchmark: options.Benchmark = None,
    arch: options.Arch = None,
    unit: options.UnitOption = None,
    scope: options.Scope = None,
    iterations: options.IterationsOption = None,
    totals: options.Totals = False,
    top: options.Top = None,
    kernel: options.KernelOption = None,
) -> None:
    selection = Selection(
        benchmark=benchmark, arch=arch, unit=unit, scope=scope, totals=totals, reading=reading
    )
    selection = selection.counting(iterations)
    with opened(sources, reference, device, reference_id) as workspace:
        runs, checks = checked_runs(workspace, selection, row_id, min_speedup, max_slowdown, strict)
    narrowing = narrowed(runs.pairs, top, kernel)
    notes = [*runs.warnings, *comparison.losing_scopes(runs.scopes)]
    failures = failures_of(checks)
    for failure in failures:
        output.tell("failed", failure)
    output.warn(warnings := pair_warnings(runs.pairs, notes))
    if form == "json":
        output.write_json(compare_json(runs.pairs, notes, checks, narrowing))
    elif form == "markdown":
        output.write(compare_markdown(runs.pairs, warnings, failures=failures, narrowing=narrowing))
    else:
        terminal = Terminal()
        terminal.jobs(job_views(runs.pairs), other_ranks_hint(runs.pairs))
        for index, pairs in enumerate(detailed_sets(runs.pairs)):
            if index:
                terminal.line()
            _print_kernel(terminal, pairs, runs.scopes, narrowing)
    if failures:
        raise typer.Exit(CHECK_FAILED)


def _print_kernel(
    terminal: Terminal, pairs: list[Pair], scopes: Mapping[Pair, Sequence[Pair]], narrowing: Narrowing
) -> None:
    most = narrowing.top or comparison.MOST_CHANGES
    terminal.answer(answer := leading_answer(pairs, scopes))
    for line in comparison.doubt_lines(pairs):
        terminal.line(line, "yellow")
    terminal.line()
    terminal.line(comparison.comparison_title(pairs), "bold")
    rows = [*(comparison.speedup_row(SpeedupView(pair)) for pair in pairs), *comparison.mean_rows(pairs)]
    terminal.table(comparison.SPEEDUPS_HEADER[:-1], [row[:-1] for row in rows])
    for line in comparison.method_lines(pairs):
        terminal.line(line, "dim")
    if targets := target_rows(answer.pair, most, narrowing=narrowing):
        terminal.line()
        terminal.line(TARGETS_TITLE, "bold")
        terminal.table(TARGETS_HEADER, text_rows(targets), text_columns=(0, 5))
        terminal.line(targets_note(targets), "dim")
    for table in text_tables(answer.pair, ["category"] if narrowing else ["category", "module"]):
        terminal.line()
        terminal.table(*table)
    if changes := comparison.largest_changes(answer.pair, most, narrowing):
        terminal.line()
        terminal.line(comparison.changes_title(answer.pair, pairs), "bold")
        terminal.table(comparison.CHANGES_HEADER, changes, text_columns=(0, 1))
    if narrowing and "module" in groupings(answer.pair):
        terminal.line(f"Left out by {narrowing.flags}: the table of modules.", "dim")
