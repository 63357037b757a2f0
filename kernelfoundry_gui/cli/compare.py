"""The `compare` command, and its check for CI."""

from collections.abc import Iterator

from kernelfoundry_gui.cli import output
from kernelfoundry_gui.cli.terminal import Terminal
from kernelfoundry_gui.export.documents import compare_json
from kernelfoundry_gui.export.tables import escape_markdown, to_markdown
from kernelfoundry_gui.model.units import DASH, duration, plural, ratio
from kernelfoundry_gui.views.speedup import SpeedupView, view_speedup
from kernelfoundry_gui.workspace.choose import SelectedRuns
from kernelfoundry_gui.workspace.pair import Pair, benchmark_sets, mean_speedup
from kernelfoundry_gui.workspace.selection import run_label

_HEADER = ("Benchmark", "Custom", "Reference", "Speed-up", "95 % interval", "Iterations", "Verdict")
# A speed-up that equals the threshold must not fail on the last bit of a division.
_ROUNDING = 1e-9


def print_comparison(runs: SelectedRuns, form: str, min_speedup: float | None, strict: bool) -> bool:
    """Print the speed-ups, and return whether they pass the checks that were asked for."""
    runs.require_reference("Give one with --reference SOURCE, or a database row with --reference-id N.")
    document = compare_json(runs.pairs, runs.warnings)
    failures = dict.fromkeys(_failures(runs, min_speedup or 0, strict) if min_speedup or strict else ())
    output.warn(document["warnings"])
    if form == "json":
        output.write_json(document)
    elif form == "markdown":
        blocks = [
            f"**{escape_markdown(_title(pairs))}**\n\n{to_markdown(_HEADER, _rows(pairs))}"
            + "".join(f"\n{escape_markdown(line)}\n" for line in _footnotes(pairs))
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


def _failures(runs: SelectedRuns, least: float, strict: bool) -> Iterator[str]:
    yield from runs.unchecked
    for pair in runs.pairs:
        assert pair.custom
        where = f"{pair.custom.label} ({run_label(pair.custom.run)})"
        if pair.custom.failure:
            yield f"{pair.custom.label}: {pair.custom.failure}."
        elif pair.speedup is None:
            yield f"{where} has no speed-up to check."
        elif pair.speedup < least * (1 - _ROUNDING):
            yield f"{where}: the speed-up is {pair.speedup:.6g}, below {least:g}."
        # A check must not pass on the run before the one that it was meant for.
        yield from (f"{where} is in doubt. {doubt}" for doubt in (pair.doubts if strict else pair.outdated))
