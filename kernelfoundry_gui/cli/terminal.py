"""Text and tables for people. Nothing is cut off, and nothing is read as markup."""

import io
import sys
from collections.abc import Collection, Iterable, Sequence
from typing import Literal

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from kernelfoundry_gui.cli.output import inert, write

_UNLIMITED = 1_000_000
_NARROWEST_TEXT = 20
_COLUMN_GAP = 2


class Terminal:
    """On a terminal, prose and text columns wrap. In a pipe or file, each line stays one line."""

    def __init__(self) -> None:
        terminal = Console()
        is_plain = terminal.color_system is None or terminal.legacy_windows or terminal.no_color
        self._colours: Literal["standard"] | None = None if is_plain else "standard"
        self._width = terminal.width if sys.stdout.isatty() else _UNLIMITED

    def line(self, text: str = "", style: str = "", indent: int = 0) -> None:
        if self._width == _UNLIMITED or not text:
            write(" " * indent + _one_line(text) + "\n")
        else:
            self._show(Padding(Text(_one_line(text), style), (0, 0, 0, indent), expand=False), self._width)

    def table(
        self, header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: Collection[int] = (0,)
    ) -> None:
        """Print a table. Columns other than `text_columns` hold figures: they align right and never wrap."""
        cells = [[_one_line(cell) for cell in row] for row in rows]
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
        least = 0
        for index, column in enumerate(zip(header, *cells, strict=True)):
            is_text, widest = index in text_columns, max(map(cell_len, column))
            wraps = is_text and widest > _NARROWEST_TEXT
            least += (_NARROWEST_TEXT if wraps else widest) + _COLUMN_GAP
            table.add_column(
                Text(column[0]), justify="left" if is_text else "right", no_wrap=not wraps, overflow="fold"
            )
        for row in cells:
            table.add_row(*map(Text, row))
        self._show(table, max(self._width, least))

    def _show(self, content: Padding | Table, width: int) -> None:
        # Rich renders into a buffer, since it would end the program on a closed pipe.
        rendered = io.StringIO()
        Console(file=rendered, width=width, height=1, color_system=self._colours, legacy_windows=False).print(
            content
        )
        write("".join(line.rstrip(" ") + "\n" for line in rendered.getvalue().splitlines()))


def _one_line(text: str) -> str:
    return inert(" ".join(text.replace("\t", " ").splitlines()))
