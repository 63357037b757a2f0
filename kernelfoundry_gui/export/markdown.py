"""Summaries in Markdown, short enough for a coding agent or a pull request.

A summary is written with less and less detail until it fits. It always counts what it leaves out.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from kernelfoundry_gui.export.privacy import base_names
from kernelfoundry_gui.export.review import FAILURES_HEADER, failures_table, tasks_table, winners_table
from kernelfoundry_gui.export.tables import escape_markdown, to_markdown
from kernelfoundry_gui.model.names.cpp import clipped
from kernelfoundry_gui.support.options import option
from kernelfoundry_gui.support.text import inert
from kernelfoundry_gui.support.units import DASH, duration, listed, plural, ratio
from kernelfoundry_gui.views import comparison
from kernelfoundry_gui.views.answer import leading_answer
from kernelfoundry_gui.views.comparison import PlacedFinding
from kernelfoundry_gui.views.job import detailed_sets, job_views
from kernelfoundry_gui.views.model import text_tables
from kernelfoundry_gui.views.narrowing import EVERYTHING, Narrowing
from kernelfoundry_gui.views.review.failures import FailureRow
from kernelfoundry_gui.views.review.suite import SUITE_HEADER, SUITE_TITLE, Suite
from kernelfoundry_gui.views.review.task import TaskView, split_remarks
from kernelfoundry_gui.views.speedup import SpeedupView
from kernelfoundry_gui.views.summary import RunView, Summary
from kernelfoundry_gui.views.targets import (
    TARGETS_HEADER,
    TARGETS_TITLE,
    target_rows,
    targets_note,
    text_rows,
)
from kernelfoundry_gui.views.words import winnable_words
from kernelfoundry_gui.workspace.choose import SelectedRuns
from kernelfoundry_gui.workspace.pair import Pair, mean_speedup
from kernelfoundry_gui.workspace.selection import run_label

MOST_BYTES = 3990
_MOST_KERNELS_IN_FULL = 4
_MOST_FAILURES = 3
_MOST_SOURCE_LINES = 3


class _Detail(NamedTuple):
    benchmarks: int
    tables: int
    """How many benchmarks get a table of changes."""
    changes: int
    findings: int
    lines: int
    """How many doubts, warnings and other sentences of each kind."""
    name_length: int
    text_length: int


_DETAILS = (
    _Detail(16, 4, comparison.MOST_CHANGES, 6, 8, 100, 600),
    _Detail(12, 2, 8, 4, 4, 80, 500),
    _Detail(8, 1, 6, 3, 3, 70, 400),
    _Detail(4, 1, 4, 2, 2, 60, 300),
    _Detail(2, 1, 3, 1, 1, 50, 240),
    # These are for text whose every character takes several bytes.
    _Detail(1, 1, 2, 1, 1, 24, 80),
    _Detail(1, 0, 0, 0, 1, 16, 40),
)
_LEAST_FOR_SEVERAL = 4


def _plain(text: str) -> str:
    return inert(" ".join(base_names(text).split()))


def _text(text: str, length: int | None = None) -> str:
    return escape_markdown(clipped(_plain(text), length or len(text) * 6 + 1))


def _table(header: Sequence[str], rows: Sequence[Sequence[str]], first: int, others: int) -> str:
    """Return a table whose cells are cut to these lengths."""
    cells = (
        [clipped(_plain(cell), others if place else first) for place, cell in enumerate(row)] for row in rows
    )
    return to_markdown(header, cells).rstrip("\n")


def _some(lines: Sequence[str], noun: str, most: int, length: int | None) -> list[str]:
    more = [f"And {plural(len(lines) - most, f'more {noun}')}."] if len(lines) > most else []
    return [*(_text(line, length) for line in lines[:most]), *more]


def _bullets(lines: Sequence[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def _joined(blocks: Sequence[str]) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"


def _fits(text: str, most_bytes: int) -> bool:
    return len(text.encode()) <= most_bytes


class _Kernel:
    """One kernel's comparison, worked out once for every level of detail."""

    def __init__(self, pairs: Sequence[Pair], narrowing: Narrowing) -> None:
        self._narrowing = narrowing
        self.pairs, self.is_doubted = pairs, any(pair.doubts for pair in pairs)
        # What is left out must not be what speaks against the kernel.
        self._worst_first = sorted(pairs, key=lambda pair: pair.speedup or 0)

    @cached_property
    def _findings(self) -> list[PlacedFinding]:
        return comparison.placed_findings(self._worst_first[: _DETAILS[0].tables], self._narrowing)

    def blocks(self, detail: _Detail) -> Iterator[str]:
        pairs, kept, length = self.pairs, self._worst_first[: detail.benchmarks], detail.text_length
        shown = [pair for pair in pairs if any(pair is other for other in kept)]
        rows = [comparison.speedup_row(SpeedupView(pair)) for pair in shown]
        if len(shown) < len(pairs):
            rows.append(
                [f"{len(pairs) - len(shown):,} more", "", "", "", "", "", "none has a lower speed-up"]
            )
        yield f"**{_text(comparison.comparison_title(pairs, detail.name_length))}**"
        yield _table(
            comparison.SPEEDUPS_HEADER, rows + comparison.mean_rows(pairs), detail.name_length, length
        )
        yield from _some(comparison.doubt_lines(self._worst_first), "doubt", detail.lines, length)
        yield from _some(comparison.basis_lines(self._worst_first), "note", 2 * detail.lines, length)
        for pair in [pair for pair in self._worst_first if len(pair.changes) > 1][: detail.tables]:
            if targets := target_rows(pair, detail.changes, narrowing=self._narrowing):
                yield TARGETS_TITLE
                yield _table(TARGETS_HEADER, text_rows(targets), detail.name_length, length)
                yield _text(targets_note(targets), length)
                # Across GPUs, plain differences of time mostly repeat the hardware's.
                continue
            yield _text(comparison.changes_title(pair, pairs), length)
            for header, rows, _ in text_tables(pair, ["category"]) if detail.changes > 2 else ():
                yield _table([header[0], *header[2:]], [[row[0], *row[2:]] for row in rows], length, length)
            rows = comparison.largest_changes(pair, detail.changes, self._narrowing)
            yield _table(comparison.CHANGES_HEADER, rows, detail.name_length, length)
        yield from _findings(self._findings, detail, self._narrowing)
        yield from _some(comparison.floor_lines(self._worst_first), "floor", detail.lines, length)

    def row(self) -> list[str]:
        mean, worst = mean_speedup(self.pairs), self._worst_first[0]
        return [
            comparison.comparison_title(self.pairs, _DETAILS[-3].name_length, is_short=True),
            ratio(mean) + (", in doubt" if self.is_doubted else "") if mean else DASH,
            ratio(worst.speedup) if worst.speedup else DASH,
        ]


def _findings(found: Sequence[PlacedFinding], detail: _Detail, narrowing: Narrowing) -> list[str]:
    lines = [_finding(one, detail) for one in found[: min(detail.findings, narrowing.top or detail.findings)]]
    if more := len(found) - len(lines):
        lines.append(f"And {plural(more, 'more finding')}.")
    title = f"Findings, only in {_text(narrowing.name, detail.name_length)}" if narrowing.name else "Findings"
    if not found:
        return [f"{title}: none."] if narrowing.name else []
    return [title, _bullets(lines)]


def _finding(placed: PlacedFinding, detail: _Detail) -> str:
    finding = placed.finding
    message, advice = (_text(text, detail.text_length) for text in (finding.message, finding.advice))
    places = [*(line.label for line in finding.lines), *finding.where[:1]]
    lines = listed([_text(place, detail.text_length) for place in places], _MOST_SOURCE_LINES)
    subject = _text(placed.place, detail.name_length)
    return f"{', at '.join(filter(None, [subject, lines]))}: {message}{winnable_words(finding)} {advice}"


def compare_markdown(
    pairs: Sequence[Pair],
    warnings: Sequence[str],
    most_bytes: int = MOST_BYTES,
    failures: Sequence[str] = (),
    narrowing: Narrowing = EVERYTHING,
) -> str:
    """Return failed checks, the verdict, doubts, largest changes, findings and floor. Many kernels get a line each."""
    if failures:
        lead = _joined(
            ["**Failed**", _bullets(_some(failures, "failure", _MOST_FAILURES, _DETAILS[0].text_length))]
        )
        rest = compare_markdown(pairs, warnings, most_bytes - len(lead.encode()) - 1, narrowing=narrowing)
        return f"{lead}\n{rest}"
    jobs = _jobs(pairs, most_bytes // 3)
    return jobs + _kernels_markdown(pairs, warnings, most_bytes - len(jobs.encode()), narrowing)


def _jobs(pairs: Sequence[Pair], most_bytes: int) -> str:
    """Return the jobs, with a table of ranks where that fits. The slowest come first."""
    views = sorted(job_views(pairs), key=lambda view: view.job.speedup or 0)
    heads = [f"**{_text(view.sentence, 200)}** {_text(' '.join(view.stragglers), 400)}" for view in views]
    tables = [_table(*view.table(), 40, 40) for view in views]
    tries = [[block for both in zip(heads, tables, strict=True) for block in both], heads]
    tries += [[*heads[:count], f"And {plural(len(heads) - count, 'more job')}."] for count in (2, 1)]
    texts = (_joined(blocks) + "\n" for blocks in tries if views)
    return next((text for text in texts if _fits(text, most_bytes)), "")


def _kernels_markdown(
    pairs: Sequence[Pair], warnings: Sequence[str], most_bytes: int, narrowing: Narrowing
) -> str:
    kernels = [_Kernel(own, narrowing) for own in detailed_sets(pairs)]
    details = _DETAILS if len(kernels) < 2 else _DETAILS[:_LEAST_FOR_SEVERAL]
    for detail in details if len(kernels) <= _MOST_KERNELS_IN_FULL else ():
        # A summary gets pasted where stderr does not follow.
        notes = _bullets(_some(warnings, "warning", detail.lines, detail.text_length))
        text = _joined([*(block for kernel in kernels for block in kernel.blocks(detail)), notes])
        if _fits(text, most_bytes):
            return text
    return _line_each(kernels, warnings, most_bytes)


def _line_each(kernels: Sequence[_Kernel], warnings: Sequence[str], most_bytes: int) -> str:
    """Return a row for each kernel: those in doubt, and then from the slowest up, for as long as they fit."""
    in_order = sorted(kernels, key=lambda kernel: (not kernel.is_doubted, mean_speedup(kernel.pairs) or 0))
    rows = [kernel.row() for kernel in in_order]
    notes = _bullets(_some(warnings, "warning", 2, _DETAILS[-3].text_length // 2))
    for count in range(len(rows), -1, -1):
        more = f"And {plural(len(rows) - count, 'more kernel')}. " if count < len(rows) else ""
        table = _table(("Kernel", "Speed-up", "Worst benchmark"), rows[:count], 200, 200)
        text = _joined([table, f"{more}For one kernel's details, give {option('id')} or its file.", notes])
        if _fits(text, most_bytes):
            break
    return text


def summary_markdown(runs: SelectedRuns, summary: Summary, narrowing: Narrowing) -> str:
    """Return the three lines, the findings with their places, and the largest kernels. Many runs get a row each."""
    jobs, sets = _jobs(runs.pairs, MOST_BYTES // 3), detailed_sets(runs.pairs)
    answer = leading_answer(sets[0], runs.scopes) if len(sets) == 1 else None
    lead = next((run for run in summary.runs if answer and run.side is answer.pair.left), None)
    benchmarks = sorted(sets[0], key=lambda pair: pair is not answer.pair) if answer else []
    found = comparison.placed_findings(benchmarks[: _DETAILS[0].tables], narrowing)
    for detail in _DETAILS:
        blocks, length = [], detail.text_length
        if answer:
            title = comparison.comparison_title([answer.pair], detail.name_length)
            lines = {"Why": answer.why_line, "Next": answer.next_step}
            blocks += [f"**{_text(answer.how_much, length)}** · {_text(title)}"]
            blocks += [f"{name}: {_text(line, length)}" for name, line in lines.items() if line]
            blocks += _some(comparison.doubt_lines(benchmarks), "doubt", detail.lines, length)
        blocks += _findings(found, detail, narrowing)
        blocks += _kernel_blocks(lead, detail) if lead else []
        blocks += _run_blocks(
            [run for run in summary.runs if run is not lead], detail, has_details=bool(answer)
        )
        text = jobs + _joined([*blocks, _bullets(_some(summary.warnings, "warning", detail.lines, length))])
        if _fits(text, MOST_BYTES):
            break
    return text


def _kernel_blocks(run: RunView, detail: _Detail) -> list[str]:
    views = sorted([*run.kernels, *run.transfers], key=lambda one: -(one.share or 0))
    rows = [
        [kernel.display_name(), one.calls_text, duration(kernel.time_ns), one.share_text, one.bound]
        for one in views[: detail.changes][: run.narrowing.top]
        for kernel in one.kernels
    ]
    more = len(views) - len(rows) + run.left_out.get("kernels", 0) + run.left_out.get("transfers", 0)
    header = ("Kernel", "Calls", "A call", "Share", "Bound")
    table = _table(header, rows, detail.name_length, detail.name_length) if rows else ""
    return [table, f"And {plural(more, 'more kernel')}. {option('kernel')} shows one." if more else ""]


def _run_row(view: RunView) -> list[str]:
    side, run = view.side, view.side.run
    where = f" · {run_label(run)}" if run.benchmark or run.unit else ""
    failure = f", {side.failure}" if side.failure else ""
    return [view.pair.item.entry.label + where, side.role, duration(side.analysis.time_ns) + failure]


def _run_blocks(runs: Sequence[RunView], detail: _Detail, has_details: bool) -> list[str]:
    rows = [*map(_run_row, runs[: detail.benchmarks * (1 if has_details else 3)])]
    if not rows:
        return []
    more = f"And {plural(len(runs) - len(rows), 'more run')}. " if len(runs) > len(rows) else ""
    hint = "" if has_details else f"For one kernel's details, give {option('id')} or its file."
    return [_table(("Run", "Side", "GPU time"), rows, detail.name_length, 40), (more + hint).strip()]


def review_markdown(
    views: Sequence[TaskView],
    failed: Sequence[FailureRow],
    warnings: Sequence[str],
    detail: _Detail | None = None,
    suite: Suite | None = None,
) -> str:
    """Return a row for each task, its remarks and winners, and the commonest failures."""
    most, length = (detail.lines, detail.text_length) if detail else (len(warnings) + 100, 1000)
    shared, remarks = split_remarks(views)
    blocks = [_table(*tasks_table(views), length, length)]
    blocks.append(_bullets(_some([remark.text for remark in shared], "remark", most, length)))
    for view in views:
        header, winners = winners_table(view)
        if remarks[view] or winners:
            blocks.append(f"**{_text(view.name, length)}**")
            blocks.append(_bullets(_some([remark.text for remark in remarks[view]], "remark", most, length)))
        if winners:
            count = detail.benchmarks if detail else len(winners)
            blocks.append(_table(header, winners[:count], length, length))
            blocks.append(
                f"And {plural(len(winners) - count, 'more benchmark')}." if len(winners) > count else ""
            )
    if suite and suite.sentence:
        blocks += [f"**{SUITE_TITLE}**", _text(suite.sentence, 1000)]
        blocks.append(_table(SUITE_HEADER, suite.rows(), length, length) if suite.targets else "")
    if failures := failures_table(failed)[:most]:
        blocks += ["**Common failures**", _table(FAILURES_HEADER, failures, length, length)]
    return _joined([*blocks, _bullets(_some(warnings, "warning", most, length))])


def review_summary(
    views: Sequence[TaskView],
    failed: Sequence[FailureRow],
    warnings: Sequence[str],
    most_bytes: int = MOST_BYTES,
    suite: Suite | None = None,
) -> str:
    """Return as much of `review_markdown` as fits."""
    tries = [(detail, len(views)) for detail in _DETAILS[:-2]]
    tries += [(_DETAILS[-3], count) for count in range(len(views) - 1, 0, -1)]
    for detail, count in [*tries, (_DETAILS[-1], 1)]:
        more = f"\nAnd {plural(len(views) - count, 'more task')}.\n" if count < len(views) else ""
        text = review_markdown(views[:count], failed, warnings, detail, suite) + more
        if _fits(text, most_bytes):
            break
    return text
