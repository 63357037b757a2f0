"""The `compare` command."""

from kernelfoundry_gui.cli import output
from kernelfoundry_gui.cli.checks import Checks, failed_checks
from kernelfoundry_gui.cli.terminal import Terminal
from kernelfoundry_gui.export.documents import compare_json
from kernelfoundry_gui.export.markdown import compare_markdown
from kernelfoundry_gui.views import comparison
from kernelfoundry_gui.views.speedup import view_speedup
from kernelfoundry_gui.workspace.choose import SelectedRuns
from kernelfoundry_gui.workspace.pair import Pair, benchmark_sets


def print_comparison(runs: SelectedRuns, form: str, checks: Checks) -> bool:
    """Print the speed-ups, and return whether they pass the checks that were asked for."""
    runs.require_reference("Give one with --reference SOURCE, or a database row with --reference-id N.")
    document = compare_json(runs.pairs, [*runs.warnings, *comparison.losing_scopes(runs.scopes)])
    failures = dict.fromkeys(failed_checks(runs, checks))
    output.warn(document["warnings"])
    if form == "json":
        output.write_json(document)
    elif form == "markdown":
        output.write(compare_markdown(runs.pairs, document["warnings"]))
    else:
        terminal = Terminal()
        for index, pairs in enumerate(benchmark_sets(runs.pairs)):
            if index:
                terminal.line()
            _print_kernel(terminal, pairs)
    for failure in failures:
        output.tell("failed", failure)
    return not failures


def _print_kernel(terminal: Terminal, pairs: list[Pair]) -> None:
    terminal.line(comparison.comparison_title(pairs), "bold")
    # The verdicts go below, so that the table fits a terminal.
    rows = [*(comparison.speedup_row(view_speedup(pair)) for pair in pairs), *comparison.mean_rows(pairs)]
    terminal.table(comparison.SPEEDUPS_HEADER[:-1], [row[:-1] for row in rows])
    terminal.line()
    for label, *_, verdict in rows:
        if verdict:
            terminal.line(f"{label}: {verdict}" if len(rows) > 1 else verdict)
    for line in (*comparison.basis_lines(pairs), *comparison.doubt_lines(pairs)):
        terminal.line(line)
    for pair in pairs:
        if changes := comparison.largest_changes(pair):
            terminal.line()
            terminal.line(comparison.changes_title(pair, pairs), "bold")
            terminal.table(comparison.CHANGES_HEADER, changes, text_columns=(0, 1))
