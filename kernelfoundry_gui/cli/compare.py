"""The `compare` command."""

from collections.abc import Iterator

from kernelfoundry_gui.cli import output
from kernelfoundry_gui.cli.checks import Checks, failed_checks
from kernelfoundry_gui.cli.terminal import Terminal
from kernelfoundry_gui.export.documents import compare_json
from kernelfoundry_gui.export.tables import escape_markdown, to_markdown
from kernelfoundry_gui.model.units import DASH, duration, plural, ratio, signed_duration
from kernelfoundry_gui.views.changes import change_rows, largest_change
from kernelfoundry_gui.views.speedup import SpeedupView, view_speedup
from kernelfoundry_gui.views.words import scope_words
from kernelfoundry_gui.workspace.choose import SelectedRuns
from kernelfoundry_gui.workspace.pair import Pair, benchmark_sets, mean_speedup

_HEADER = ("Benchmark", "Custom", "Reference", "Speed-up", "95 % interval", "Iterations", "Verdict")
_CHANGES_HEADER = ("Kernel", "Status", "Calls", "Reference", "Custom", "Change", "Share")
_MOST_CHANGES = 12


def print_comparison(runs: SelectedRuns, form: str, checks: Checks) -> bool:
    """Print the speed-ups, and return whether they pass the checks that were asked for."""
    runs.require_reference("Give one with --reference SOURCE, or a database row with --reference-id N.")
    document = compare_json(runs.pairs, runs.warnings)
    failures = dict.fromkeys(failed_checks(runs, checks))
    output.warn(document["warnings"])
    if form == "json":
        output.write_json(document)
    elif form == "markdown":
        blocks = [
            f"**{escape_markdown(_title(pairs))}**\n\n{to_markdown(_HEADER, _rows(pairs))}"
            + "".join(f"\n{escape_markdown(line)}\n" for line in _footnotes(pairs))
            + "".join(
                f"\n{escape_markdown(title)}\n\n{to_markdown(_CHANGES_HEADER, rows)}"
                for title, rows in _changes(pairs)
            )
            for pairs in benchmark_sets(runs.pairs)
        ]
        # A Markdown table gets pasted where stderr does not follow.
        notes = [f"- {escape_markdown(warning)}\n" for warning in document["warnings"]]
        output.write(output.inert("\n".join([*blocks, "".join(notes)]).rstrip("\n") + "\n"))
    else:
        terminal = Terminal()
        for index, pairs in enumerate(benchmark_sets(runs.pairs)):
            if index:
                terminal.line()
            terminal.line(_title(pairs), "bold")
            # The verdicts go below, so that the table fits a terminal.
            rows = _rows(pairs)
            terminal.table(_HEADER[:-1], [row[:-1] for row in rows])
            terminal.line()
            for label, *_, verdict in rows:
                if verdict:
                    terminal.line(f"{label}: {verdict}" if len(rows) > 1 else verdict)
            for line in _footnotes(pairs):
                terminal.line(line)
            for title, rows in _changes(pairs):
                terminal.line()
                terminal.line(title, "bold")
                terminal.table(_CHANGES_HEADER, rows, text_columns=(0, 1))
    for failure in failures:
        output.tell("failed", failure)
    return not failures


def _title(pairs: list[Pair]) -> str:
    custom, reference = pairs[0].sides[0], next((pair.reference for pair in pairs if pair.reference), None)
    run, device = custom.run, custom.analysis.gpu.device
    parts = [custom.label + (f" against {reference.label}" if reference else "")]
    parts += [part for part in (device.name if device else run.arch, run.unit) if part]
    marks = [custom.failure.upper()] if custom.failure else []
    marks += [f"the reference: {reference.failure}"] if reference and reference.failure else []
    marks += ["modelled, not measured"] * any(pair.modelled for pair in pairs)
    return " · ".join(parts) + "".join(f" [{mark}]" for mark in marks)


def _rows(pairs: list[Pair]) -> list[list[str]]:
    rows = [_row(view_speedup(pair)) for pair in pairs]
    known = sum(bool(pair.speedup) for pair in pairs)
    if known > 1 and (mean := mean_speedup(pairs)):
        remarks = [*filter(None, [pairs[0].item.entry.failure])] + ["in doubt"] * any(p.doubts for p in pairs)
        remarks += [f"of {known} out of {plural(len(pairs), 'benchmark')}"] * (known < len(pairs))
        rows.append(["geometric mean", "", "", ratio(mean), "", "", "; ".join(remarks)])
    return rows


def _footnotes(pairs: list[Pair]) -> list[str]:
    """Return what each speed-up is based on, and its doubts. What holds for every benchmark is said once."""
    notes = {}
    for view in map(view_speedup, pairs):
        basis = [f"Times are {view.basis_words}."] if view.pair.speedup else []
        basis += [f"{row.label} {row.effect}."] if (row := largest_change(view.pair)) else []
        basis += filter(None, [scope_words(view.pair)])
        notes[view.benchmark] = [*basis, *(f"Doubt: {doubt}" for doubt in view.pair.doubts)]
    lines = (
        line if all(line in others for others in notes.values()) else f"{label}: {line}"
        for label, own in notes.items()
        for line in own
    )
    return list(dict.fromkeys(lines))


def _row(view: SpeedupView) -> list[str]:
    pair, wall_clock = view.pair, view.basis != "wall_clock" and view.by_wall_clock
    counts = dict.fromkeys(str(side.analysis.iterations) for side in pair.sides)
    return [
        view.benchmark,
        *(duration(time) if time else DASH for time in view.times_ns),
        ratio(pair.speedup) + "?" * bool(pair.doubts) if pair.speedup else DASH,
        view.interval_text or DASH,
        ", ".join(counts) if view.basis == "iteration" else DASH,
        view.sentence + (f"; by wall clock {ratio(wall_clock)}" if wall_clock else ""),
    ]


def _changes(pairs: list[Pair]) -> Iterator[tuple[str, list[list[str]]]]:
    """Yield a title and the largest changes for each benchmark that has several kernels. The rest are summed."""
    for pair in (pair for pair in pairs if len(pair.changes) > 1):
        rows = [
            [
                *(row.label, row.status or "", row.calls_text),
                *(
                    duration(time) if (time := row.time_ns(role)) else DASH
                    for role in ("reference", "custom")
                ),
                *(signed_duration(change.delta_ns), row.share_text),
            ]
            for row, change in zip(change_rows(pair)[:_MOST_CHANGES], pair.changes, strict=False)
        ]
        if rest := pair.changes[_MOST_CHANGES:]:
            before, after = sum(one.reference_ns for one in rest), sum(one.custom_ns for one in rest)
            rows.append(
                [
                    f"{len(rest):,} more",
                    "",
                    "",
                    duration(before),
                    duration(after),
                    signed_duration(after - before),
                    "",
                ]
            )
        yield "Changes" + f" in {view_speedup(pair).benchmark}" * (len(pairs) > 1), rows
