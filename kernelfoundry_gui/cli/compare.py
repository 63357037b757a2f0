"""The `compare` command, and its check for CI."""

from collections.abc import Iterator

from kernelfoundry_gui.cli import output
from kernelfoundry_gui.cli.page import Page
from kernelfoundry_gui.cli.progress import showing_progress
from kernelfoundry_gui.export.page.timing_words import basis_words
from kernelfoundry_gui.export.summary import (
    benchmark_sets,
    compare_json,
    compared_times,
    mean_speedup,
    sentence,
)
from kernelfoundry_gui.export.tables import escape_markdown, to_markdown
from kernelfoundry_gui.model.errors import InputError
from kernelfoundry_gui.model.units import duration, plural, ratio, significant
from kernelfoundry_gui.workspace.choose import Chosen, Request, choosing
from kernelfoundry_gui.workspace.selection import Pair, benchmark_labels, run_label

_HEADER = ("Benchmark", "Custom", "Reference", "Speed-up", "95 % interval", "Iterations", "Verdict")
_UNKNOWN = "–"
# A speed-up that equals the threshold must not fail on the last bit of a division.
_ROUNDING = 1e-9


def print_comparison(request: Request, form: str, min_speedup: float | None, strict: bool) -> bool:
    """False where the check fails."""
    with showing_progress(), choosing(request) as chosen:
        document = compare_json(chosen.pairs, chosen.warnings)
        if not any(pair.reference_runs for pair in chosen.pairs):
            notes = [note for pair in chosen.pairs for note in pair.notes]
            remedy = "Give one with --reference SOURCE, or a database row with --reference-id N."
            cause = "there is no reference profile to compare with"
            raise InputError(chosen.label, cause, " ".join([*dict.fromkeys(notes), remedy]))
        failures = (
            list(dict.fromkeys(_failures(chosen, min_speedup or 0, strict))) if min_speedup or strict else []
        )
    output.warn(document["warnings"])
    if form == "json":
        output.write_json(document)
    elif form == "markdown":
        blocks = [
            f"**{escape_markdown(_title(pairs))}**\n\n{to_markdown(_HEADER, _rows(pairs))}"
            + "".join(f"\n{escape_markdown(line)}\n" for line in _footnotes(pairs))
            for pairs in benchmark_sets(chosen.pairs)
        ]
        # A Markdown table gets pasted where stderr does not follow.
        notes = [f"- {escape_markdown(warning)}\n" for warning in document["warnings"]]
        output.write(output.inert("\n".join([*blocks, "".join(notes)]).rstrip("\n") + "\n"))
    else:
        page = Page()
        for index, pairs in enumerate(benchmark_sets(chosen.pairs)):
            if index:
                page.line()
            page.line(_title(pairs), "bold")
            # The verdicts go below, so that the table fits a terminal.
            rows = _rows(pairs)
            page.table(_HEADER[:-1], [row[:-1] for row in rows])
            page.line()
            for label, *_, verdict in rows:
                if verdict:
                    page.line(f"{label}: {verdict}" if len(rows) > 1 else verdict)
            for line in _footnotes(pairs):
                page.line(line)
    for failure in failures:
        output.tell("failed", failure)
    return not failures


def _title(pairs: list[Pair]) -> str:
    first = pairs[0]
    assert first.custom
    reference = next((pair.reference for pair in pairs if pair.reference), None)
    run, device = first.custom.run, first.custom.analysis.gpu.device
    parts = [first.custom.label + (f" against {reference.label}" if reference else "")]
    parts += [part for part in (device.name if device else run.arch, run.unit) if part]
    marks = [first.custom.failure.upper()] if first.custom.failure else []
    marks += [f"the reference: {reference.failure}"] if reference and reference.failure else []
    marks += ["modelled, not measured"] * any(pair.modelled for pair in pairs)
    return " · ".join(parts) + "".join(f" [{mark}]" for mark in marks)


def _rows(pairs: list[Pair]) -> list[list[str]]:
    labels = benchmark_labels(pairs[0].runs)
    rows = [[labels.get(pair.benchmark or "", "whole run"), *_figures(pair)] for pair in pairs]
    known = sum(bool(pair.speedup) for pair in pairs)
    if known > 1 and (mean := mean_speedup(pairs)):
        remarks = [*filter(None, [pairs[0].item.entry.failure])] + ["in doubt"] * any(p.doubts for p in pairs)
        remarks += [f"of {known} out of {plural(len(pairs), 'benchmark')}"] * (known < len(pairs))
        rows.append(["geometric mean", "", "", ratio(mean), "", "", "; ".join(remarks)])
    return rows


def _footnotes(pairs: list[Pair]) -> list[str]:
    """Return what each speed-up is based on, and its doubts. What holds for every benchmark is said once."""
    labels, notes = benchmark_labels(pairs[0].runs), {}
    for pair in pairs:
        basis = [f"Times are {basis_words(pair)}."] if pair.speedup else []
        notes[labels.get(pair.benchmark or "")] = [*basis, *(f"Doubt: {doubt}" for doubt in pair.doubts)]
    lines = (
        line if all(line in others for others in notes.values()) else f"{label}: {line}"
        for label, own in notes.items()
        for line in own
    )
    return list(dict.fromkeys(lines))


def _figures(pair: Pair) -> list[str]:
    speedup, verdict = pair.comparison.speedup if pair.comparison else None, sentence(pair)
    if speedup and speedup.by_wall_clock and speedup.basis != "wall_clock":
        verdict += f"; by wall clock {ratio(speedup.by_wall_clock)}"
    counts = [str(side.analysis.iterations) for side in pair.sides]
    return [
        *(duration(time) if time else _UNKNOWN for time in compared_times(pair)),
        ratio(pair.speedup) + "?" * bool(pair.doubts) if pair.speedup else _UNKNOWN,
        " to ".join(map(significant, speedup.interval)) if speedup and speedup.interval else _UNKNOWN,
        ", ".join(dict.fromkeys(counts)) if speedup and speedup.basis == "iteration" else _UNKNOWN,
        verdict,
    ]


def _failures(chosen: Chosen, least: float, strict: bool) -> Iterator[str]:
    yield from chosen.unchecked
    for pair in chosen.pairs:
        assert pair.custom
        where = f"{pair.custom.label} ({run_label(pair.custom.run)})"
        if pair.custom.failure:
            yield f"{pair.custom.label}: {pair.custom.failure}."
        elif pair.speedup is None:
            yield f"{where} has no speed-up to check."
        elif pair.speedup < least * (1 - _ROUNDING):
            yield f"{where}: the speed-up is {pair.speedup:.6g}, below {least:g}."
        if strict:
            yield from (f"{where} is in doubt. {doubt}" for doubt in pair.doubts)
