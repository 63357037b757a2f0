"""Stretches of a file that hold nothing but rows as unitrace writes them, parsed ahead on other threads.

Nearly all of a large file is such a stretch, so no Python runs for any one of its lines.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from kernelfoundry_gui.model.launches import Column
from kernelfoundry_gui.readers.formats.cells.delimited import Header
from kernelfoundry_gui.readers.formats.unitrace import columns

_BLOCKS = 8
_QUOTE, _LINE_FEED, _EXPONENT = b'"\nE'


@dataclass(frozen=True, eq=False)
class Stretch:
    header: Header
    spellings: list[bytes]
    """The distinct names, in their quotes."""
    name_index: Column
    breaks: Column
    """Whether a blank line precedes each row, and then whether one follows the last."""
    table: Any
    """The pyarrow table of the cells."""


def parsed_ahead(
    blocks: Iterable[bytes], header_now: Callable[[], Header | None], pool: Executor
) -> Iterator[tuple[list[bytes], Stretch | None]]:
    """Yield the blocks in order, a few at a time, with their rows if they are a stretch.

    Each is parsed on the guess that the table of `header_now` goes on, which the caller must check.
    """
    remaining = iter(blocks)
    pending: deque[tuple[list[bytes], Future[Stretch | None] | None]] = deque()
    while True:
        header = header_now()
        if taken := list(islice(remaining, _BLOCKS if header else 1)):
            is_long = sum(map(len, taken)) >= columns.ARROW_FROM_BYTES
            pending.append((taken, pool.submit(_parse, taken, header) if header and is_long else None))
        while len(pending) > (columns.WORKERS if header and taken else 0):
            done, parsing = pending.popleft()
            yield done, parsing.result() if parsing else None
        if not taken:
            return


def _parse(blocks: list[bytes], header: Header) -> Stretch | None:
    text = b"".join(blocks)
    characters = np.frombuffer(text, np.uint8)
    ends = np.flatnonzero(characters == _LINE_FEED)
    starts = np.r_[0, ends[:-1] + 1]
    if text[-1] != _LINE_FEED or not len(rows := np.flatnonzero(starts < ends)):
        return None
    # Every row starts with a name in quotes, and there is no other quote.
    if (characters[starts[rows]] != _QUOTE).any() or np.count_nonzero(characters == _QUOTE) != 2 * len(rows):
        return None
    table = columns.parse_in_arrow(text, header, has_names=True)
    if table is None or len(table) != len(rows):
        return None
    spelled = table.column(0).chunk(0)
    name_index = np.frombuffer(spelled.indices.buffers()[1], np.int32, len(rows))
    spellings = [b'"%b"' % name for name in spelled.dictionary.to_pylist()]
    # A capital E outside the names is a spreadsheet's, which may have rounded the number.
    in_names = np.array([spelling.count(_EXPONENT) for spelling in spellings])[name_index].sum()
    if _EXPONENT in text and np.count_nonzero(characters == _EXPONENT) != in_names:
        return None
    return Stretch(header, spellings, name_index, np.diff(rows, prepend=-1, append=len(ends)) > 1, table)
