"""Text and tables for people. Nothing is cut off, and nothing is read as markup."""

import io
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import Literal

from rich.cells import cell_len
from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from kernelfoundry_gui.analysis.findings import Finding
from kernelfoundry_gui.cli.output import write
from kernelfoundry_gui.support.text import inert
from kernelfoundry_gui.support.units import DASH
from kernelfoundry_gui.views.answer import Answer
from kernelfoundry_gui.views.job import JobView, has_its_jobs_verdict
from kernelfoundry_gui.views.words import winnable_words

_UNLIMITED = 1_000_000
_NARROWEST_TEXT = 20
_COLUMN_GAP = 2


class Terminal:
    """On a terminal, prose and text columns wrap. In a pipe or file, each line stays one line."""

    def __init__(self) -> None:
        terminal = self._console = Console()
        is_plain = terminal.color_system is None or terminal.legacy_windows or terminal.no_color
        self._colours: Literal["standard"] | None = None if is_plain else "standard"
        self._width = terminal.width if sys.stdout.isatty() else _UNLIMITED

    def line(self, text: str = "", style: str = "", indent: int = 0) -> None:
        if self._width == _UNLIMITED or not text:
            write(" " * indent + _one_line(text) + "\n")
        else:
            self._show(Padding(Text(_one_line(text), style), (0, 0, 0, indent), expand=False), self._width)

    def answer(self, answer: Answer) -> None:
        """Print the three lines that the window leads with, but not a verdict that the job's line gave."""
        if answer.losses or not has_its_jobs_verdict(answer.pair):
            self.line(answer.how_much, "bold")
        if answer.why_line:
            self.line(f"Why: {answer.why_line}")
        if answer.next_step:
            self.line(f"Next: {answer.next_step}")

    def jobs(self, views: Sequence[JobView], hint: str | None = None) -> None:
        """Print the lines with which a command leads, where there are several ranks."""
        for view in views:
            self.line(f"{view.pair.sides[0].label} · {view.sentence}", "bold")
            for sentence in view.stragglers:
                self.line(sentence)
            self.table(*view.table())
            if hint and view is views[-1]:
                self.line(hint, "dim")
            self.line()

    def finding(self, finding: Finding) -> None:
        self.line(f"{finding.id}: {finding.message}{winnable_words(finding)}", "yellow", indent=2)
        self.line(finding.advice, indent=4)
        for place in finding.where:
            self.line(place, "dim", indent=4)

    def table(
        self, header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: Collection[int] = (0,)
    ) -> None:
        """Print a table without its empty columns.

        Those other than `text_columns` hold figures: they align right and never wrap.
        """
        # Rich's own table takes seconds for a few thousand rows.
        cells = [list(header), *([_one_line(cell) for cell in row] for row in rows)]
        kept = [
            i for i, (_, *column) in enumerate(zip(*cells, strict=True)) if not i or set(column) - {DASH, ""}
        ]
        cells = [[row[index] for index in kept] for row in cells]
        text_columns = [place for place, index in enumerate(kept) if index in text_columns]
        widths = _fitted(
            [max(map(cell_len, column)) for column in zip(*cells, strict=True)], text_columns, self._width
        )
        head, *body = ("\n".join(self._row_lines(row, widths, text_columns)) for row in cells)
        rule = "─" * (sum(widths) + _COLUMN_GAP * (len(widths) - 1))
        self._show(Text(head, "bold"), _UNLIMITED)
        write("\n".join([rule, *body]) + "\n")

    def _row_lines(
        self, row: Sequence[str], widths: Sequence[int], text_columns: Collection[int]
    ) -> Iterator[str]:
        wrapped = [
            [cell] if cell_len(cell) <= width else self._wrapped(cell, width)
            for cell, width in zip(row, widths, strict=True)
        ]
        for parts in zip_longest(*wrapped, fillvalue=""):
            padded = []
            for index, (part, width) in enumerate(zip(parts, widths, strict=True)):
                space = " " * (width - cell_len(part))
                padded.append(part + space if index in text_columns else space + part)
            yield (" " * _COLUMN_GAP).join(padded).rstrip(" ")

    def _wrapped(self, cell: str, width: int) -> list[str]:
        return [line.plain.rstrip(" ") for line in Text(cell).wrap(self._console, width, overflow="fold")]

    def _show(self, content: Padding | Text, width: int) -> None:
        # Rich renders into a buffer, since it would end the program on a closed pipe.
        rendered = io.StringIO()
        Console(file=rendered, width=width, height=1, color_system=self._colours, legacy_windows=False).print(
            content
        )
        write("".join(line.rstrip(" ") + "\n" for line in rendered.getvalue().splitlines()))


def _fitted(widths: list[int], text_columns: Collection[int], most: int) -> list[int]:
    """Narrow the widest text columns until the table fits, or until they would be too narrow to read."""
    room = most - _COLUMN_GAP * (len(widths) - 1)
    for limit in range(min(max(widths), most), _NARROWEST_TEXT, -1):
        if sum(narrowed := _capped(widths, text_columns, limit)) <= room:
            return narrowed
    return _capped(widths, text_columns, _NARROWEST_TEXT)


def _capped(widths: list[int], text_columns: Collection[int], limit: int) -> list[int]:
    return [min(width, limit) if index in text_columns else width for index, width in enumerate(widths)]


def _one_line(text: str) -> str:
    return inert(" ".join(text.replace("\t", " ").splitlines()))
