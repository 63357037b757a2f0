"""Queries on the `kernels` table, whichever of its columns exist."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, Text, cast, column, null, select, table, text

from kernelfoundry_gui.model.catalog import Entry
from kernelfoundry_gui.readers.formats.record.columns import ENTRY_COLUMNS, entry_from

KERNELS = table("kernels")
ID: ColumnElement[Any] = column("id")

StoredRow = Mapping[str, Any]


def has_id(row_id: int) -> ColumnElement[bool]:
    return column("id") == row_id


class Kernels:
    """The `kernels` table on one connection."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        with connection.execute(text("SELECT * FROM kernels LIMIT 0")) as result:
            self.columns = frozenset(result.keys())

    def __getitem__(self, name: str) -> ColumnElement[Any]:
        """Return the named column, or NULL if the table lacks it."""
        return column(name) if name in self.columns else null()

    def text(self, name: str) -> ColumnElement[str]:
        """Return the column cast to text, which keeps the driver from decoding JSON."""
        return cast(self[name], Text)

    def select(self, *columns: ColumnElement[Any]) -> Select[Any]:
        return select(*columns).select_from(KERNELS)

    def row(self, row_id: int, names: Iterable[str]) -> StoredRow | None:
        query = self.select(*(self.text(name).label(name) for name in names)).where(has_id(row_id))
        row = self.connection.execute(query).mappings().first()
        return None if row is None else dict(row)

    def ids(self, query: Select[Any]) -> list[int]:
        return [row_id for row_id in self.connection.scalars(query) if isinstance(row_id, int)]

    def entries(self, ids: Sequence[int]) -> list[Entry]:
        """Return the entries in the order of `ids`, without the rows that are gone."""
        query = self.select(*(self[name].label(name) for name in ENTRY_COLUMNS)).where(ID.in_(ids))
        rows = {row["id"]: dict(row) for row in self.connection.execute(query).mappings()}
        return [entry_from(rows[row_id], str(row_id)) for row_id in ids if row_id in rows]


def as_bytes(cell: str | bytes | None) -> bytes | None:
    return cell.encode() if isinstance(cell, str) else cell
