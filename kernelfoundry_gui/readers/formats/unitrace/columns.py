"""Parses rows of plain numbers into compact columns.

A row here is what follows the name: a comma before each cell, then any trailing commas and line feeds.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np

from kernelfoundry_gui.model.launches import Column
from kernelfoundry_gui.readers.formats.cells.delimited import Header
from kernelfoundry_gui.readers.formats.unitrace.headers import unit_of
from kernelfoundry_gui.readers.limits import LARGEST_COUNTER

# Below this, Python is done before pyarrow has been imported or set up.
ARROW_FROM_BYTES = 200_000
WORKERS = 2
# pyarrow is fastest on as much text as stays in a core's cache.
_CACHED_BYTES = 1 << 20
_SHORT_COLUMN = 256
_EXACT_IN_FLOAT = 2**53
_NUMBER_BYTES = b"0123456789.,+-eE \n"
_NARROW_TYPES = tuple((np.iinfo(kind).max, kind) for kind in (np.uint8, np.uint16, np.uint32))


def parse_in_python(text: bytes, width: int, trailing: int) -> list[Column] | None:
    """Return the columns, or None unless every row has `width` cells that are numbers or empty."""
    rows = [line.split(b",") for line in text.splitlines() if line]
    if (
        not rows
        or text.translate(None, _NUMBER_BYTES)
        or any(
            len(row) != 1 + width + trailing or (row[0] + b"".join(row[1 + width :])).strip() for row in rows
        )
    ):
        return None
    cells = list(chain.from_iterable(row[1 : 1 + width] for row in rows))
    if not all(map(bytes.strip, cells)):
        cells = [cell.strip() or b"nan" for cell in cells]
    try:
        values = np.fromiter(map(float, cells), np.float64, len(cells)).reshape(len(rows), width).T.copy()
    except ValueError:
        return None
    values[np.abs(values) >= LARGEST_COUNTER] = np.nan
    whole, exact = (values == np.floor(values)).all(axis=1), (np.abs(values) < _EXACT_IN_FLOAT).all(axis=1)
    # Each number is kept once, so the columns of a short table can stay views.
    is_integer = whole & exact
    integers, floats = iter(values[is_integer].astype(np.int64)), iter(values[~is_integer])
    columns: list[Column] = [next(integers if is_whole else floats) for is_whole in is_integer.tolist()]
    for at in np.flatnonzero(whole & ~exact):
        digits = [row[1 + at].strip() for row in rows]
        if all(cell.isdigit() and len(cell) < 20 and int(cell) < 2**63 for cell in digits):
            columns[at] = np.array([int(cell) for cell in digits], dtype=np.int64)
    return columns if len(rows) < _SHORT_COLUMN else [compact(column) for column in columns]


def parse_in_arrow(text: bytes, header: Header, has_names: bool = False) -> Any:
    """Parse without the interpreter lock. Return a pyarrow table, or None if a row is not plain numbers.

    With `has_names`, each row still starts with its name in quotes, and those make the first column.
    """
    import pyarrow as pa
    from pyarrow import csv

    fractional, trailing = _fractional(header.value_labels), header.trailing
    first_row = text[: text.find(b"\n", text.find(b","))].rpartition(b'"')[2]
    first = [cell.strip() for cell in first_row.split(b",")[1 : 1 + len(fractional)]]
    if len(first) != len(fractional):
        return None
    names = [str(at) for at in range(1 + len(fractional) + trailing)]
    lead = pa.dictionary(pa.int32(), pa.binary()) if has_names else pa.null()
    # pyarrow's own pool keeps what it frees, which NumPy then cannot use.
    pool = pa.system_memory_pool()
    digits = [
        len(cell) if cell.isdigit() and not is_fraction else 0
        for cell, is_fraction in zip(first, fractional, strict=True)
    ]
    # The narrower the guess from the first row, the faster. In the last, only long integers stay exact.
    for fewest_digits, is_narrow in ((1, True), (1, False), (16, False)):
        types = [
            "float64" if count < fewest_digits else "uint32" if is_narrow and count < 4 else "int64"
            for count in digits
        ]
        try:
            return csv.read_csv(
                pa.BufferReader(text),
                csv.ReadOptions(column_names=names, use_threads=False, block_size=_CACHED_BYTES),
                csv.ParseOptions(quote_char='"' if has_names else False),
                csv.ConvertOptions(
                    column_types=dict(zip(names, [lead, *types, *[pa.null()] * trailing], strict=True)),
                    null_values=[] if is_narrow and has_names and not trailing else ["", " "],
                ),
                memory_pool=pool,
            ).combine_chunks(pool)
        except pa.ArrowInvalid:
            continue
    return None


@lru_cache(maxsize=16)
def _fractional(labels: tuple[str, ...]) -> list[bool]:
    return [unit_of(label) in ("%", "gbps") for label in labels]


def from_arrow(table: Any, width: int) -> list[Column]:
    # Through the buffers, since pyarrow's own conversion imports pandas.
    columns = []
    for chunked in table.columns[1 : 1 + width]:
        [array] = chunked.chunks
        present, data = array.buffers()
        values: Column = np.frombuffer(data, str(array.type), len(array))
        if array.null_count:
            bits = np.unpackbits(np.frombuffer(present, np.uint8), count=len(array), bitorder="little")
            values = np.where(bits, values, np.nan)
        columns.append(compact(values))
    return columns


def compact(values: Column) -> Column:
    """Return the same numbers in the least memory, without keeping a larger array alive."""
    if len(values) < _SHORT_COLUMN or is_constant(values):
        return values if values.base is None or is_constant(values) else values.copy()
    low, high = values.min(), values.max()
    if values.dtype.kind == "f" and not -LARGEST_COUNTER < low <= high < LARGEST_COUNTER:
        return np.where(np.abs(values) < LARGEST_COUNTER, values, np.nan)
    if low == high:
        return np.broadcast_to(low, len(values))
    if values.dtype.kind != "f" and low >= 0:
        for largest, kind in _NARROW_TYPES:
            if high <= largest:
                return values.astype(kind)
    return values.copy()


def is_constant(values: Column) -> bool:
    """Return whether the column is stored as one repeated value."""
    return values.strides == (0,)


def memory_of(values: Column) -> int:
    return 0 if is_constant(values) else values.nbytes


def concatenate(chunks: Sequence[Column]) -> Column:
    if len(chunks) == 1:
        return chunks[0]
    # A short chunk, as a file's first is, holds even a constant in full.
    value = max(chunks, key=len)[0]
    if all(chunk[0] == value if is_constant(chunk) else (chunk == value).all() for chunk in chunks):
        return np.broadcast_to(value, sum(map(len, chunks)))
    joined = np.concatenate(chunks)
    return compact(joined) if joined.dtype == np.int64 else joined


def take(values: Column, rows: Column) -> Column:
    taken: Column = (
        np.broadcast_to(values[0], len(rows)) if is_constant(values) and len(rows) else values[rows]
    )
    return taken
