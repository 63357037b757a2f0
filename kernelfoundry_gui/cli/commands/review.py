"""The `review` command."""

from collections.abc import Sequence
from typing import Annotated, Literal

import typer

from kernelfoundry_gui.cli import options, output
from kernelfoundry_gui.cli.opening import opened
from kernelfoundry_gui.cli.terminal import Terminal
from kernelfoundry_gui.export.markdown import review_markdown
from kernelfoundry_gui.export.review import (
    FAILURES_HEADER,
    failures_table,
    review_json,
    review_rows,
    review_warnings,
    tasks_table,
    winners_table,
)
from kernelfoundry_gui.views.review.failures import failure_rows
from kernelfoundry_gui.views.review.suite import SUITE_HEADER, SUITE_TITLE, Suite
from kernelfoundry_gui.views.review.task import TaskView, split_remarks
from kernelfoundry_gui.views.review.whole import reviewed, winners_code
from kernelfoundry_gui.workspace.review.tasks import DEFAULT_NESTING, Nesting

_FIGURES = (
    "Speed-up",
    "Time (geometric mean)",
    "Over torch.compile",
    "Time",
    "Efficiency",
    "Reference's",
    "Would save",
)


def command(
    sources: options.SourcesArgument,
    device: options.DeviceOption = None,
    form: Annotated[Literal["table", "json", "csv", "markdown"], options.FORMAT] = "table",
    nesting: Annotated[Nesting, typer.Option(help="How a sweep's folders are nested.")] = DEFAULT_NESTING,
) -> None:
    with opened(sources, device=device) as workspace:
        views = reviewed(workspace, nesting)
        warnings = review_warnings(views, workspace.sources.warnings())
        code = winners_code(workspace, views) if form == "json" else {}
    output.warn(warnings)
    if form == "json":
        output.write_json(review_json(views, warnings, code))
    elif form == "csv":
        output.write_csv(review_rows(views))
    elif form == "markdown":
        output.write(review_markdown(views, failure_rows(views), warnings, suite=Suite(views)))
    else:
        _print_tables(views)


def _print_tables(views: Sequence[TaskView]) -> None:
    terminal = Terminal()

    def table(header: Sequence[str], rows: list[list[str]]) -> None:
        terminal.table(header, rows, [index for index, name in enumerate(header) if name not in _FIGURES])

    table(*tasks_table(views))
    shared, remarks = split_remarks(views)
    for remark in shared:
        terminal.line()
        terminal.line(remark.text)
    for view in views:
        header, winners = winners_table(view)
        if remarks[view] or winners:
            terminal.line()
            terminal.line(view.name, "bold")
        for remark in remarks[view]:
            terminal.line(remark.text)
        if winners:
            table(header, winners)
    suite = Suite(views)
    if suite.sentence:
        terminal.line()
        terminal.line(SUITE_TITLE, "bold")
        terminal.line(suite.sentence)
    if suite.targets:
        table(SUITE_HEADER, suite.rows())
    if failures := failures_table(failure_rows(views)):
        terminal.line()
        terminal.line("Common failures", "bold")
        terminal.table(FAILURES_HEADER, failures, text_columns=(1, 2, 3))
