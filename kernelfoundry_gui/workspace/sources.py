"""The open sources as one list of kernels."""

import hashlib
import os
import threading
import time
from collections.abc import Hashable, Sequence
from pathlib import Path

from kernelfoundry_gui.model.bundled import SAMPLES
from kernelfoundry_gui.model.catalog import Catalog, Order
from kernelfoundry_gui.model.errors import InputError
from kernelfoundry_gui.readers import open_sources
from kernelfoundry_gui.workspace.selection import Item

DEFAULT_DATABASE = Path("runs") / "kernels.sqlite3"
# Every tab polls; the sources are asked only this often.
_POLL_SECONDS = 0.5


def default_sources() -> list[str]:
    return [str(DEFAULT_DATABASE if DEFAULT_DATABASE.is_file() else SAMPLES)]


def _identity(catalog: Catalog) -> str:
    if "://" in catalog.label:
        return catalog.label
    # The label of several loose files names only the first.
    paths = [catalog.label] if os.path.lexists(catalog.label) else [*map(str, catalog.inputs())]
    return "\n".join(sorted(map(os.path.abspath, paths))) or catalog.label


class Sources:
    def __init__(self) -> None:
        self._catalogs: dict[str, Catalog] = {}
        self._problems: dict[str, str] = {}
        self._polling = threading.Lock()
        self._polled_at = 0.0
        self._version: Hashable = None

    def open(self, sources: Sequence[str]) -> list[str]:
        """Open the sources and return their ids, which stay the same across restarts so bookmarks work."""
        return self.add(open_sources(sources))

    def add(self, catalogs: Sequence[Catalog]) -> list[str]:
        ids = []
        for catalog in catalogs:
            source_id = hashlib.sha256(_identity(catalog).encode(errors="replace")).hexdigest()[:6]
            if replaced := self._catalogs.get(source_id):
                replaced.close()
            # A new dict each time, so that other threads can iterate over the old one.
            self._catalogs = {**self._catalogs, source_id: catalog}
            ids.append(source_id)
        self._polled_at = 0
        return ids

    def close(self, source_id: str | None = None) -> None:
        closing = {key: catalog for key, catalog in self._catalogs.items() if source_id in (None, key)}
        self._catalogs = {key: catalog for key, catalog in self._catalogs.items() if key not in closing}
        self._polled_at = 0
        for catalog in closing.values():
            catalog.close()

    @property
    def labels(self) -> dict[str, str]:
        return {source_id: catalog.label for source_id, catalog in self._catalogs.items()}

    def catalog(self, source_id: str) -> Catalog:
        if source_id not in self._catalogs:
            raise InputError("This link", "its source is not open", "Open the source, or pick a kernel.")
        return self._catalogs[source_id]

    def inputs(self) -> list[Path]:
        return [path for catalog in self._catalogs.values() for path in catalog.inputs()]

    def warnings(self) -> list[str]:
        listed = [warning for catalog in self._catalogs.values() for warning in catalog.warnings()]
        return [*(problem for key, problem in self._problems.items() if key in self._catalogs), *listed]

    def version(self) -> Hashable:
        """Return a value that changes when any source changes, or stops or starts answering."""
        if time.monotonic() - self._polled_at < _POLL_SECONDS or not self._polling.acquire(blocking=False):
            return self._version
        try:
            versions, problems = [], {}
            for source_id, catalog in self._catalogs.items():
                try:
                    versions.append((source_id, catalog.version()))
                except InputError as error:
                    problems[source_id] = str(error)
            self._problems = problems
            self._version, self._polled_at = (tuple(versions), tuple(problems)), time.monotonic()
            return self._version
        finally:
            self._polling.release()

    def item(self, item_id: str) -> Item:
        source_id, _, key = item_id.partition(":")
        return Item(source_id, self.catalog(source_id).entry(key))

    def location(self, item: Item) -> Path:
        """Return an entry's path, which is the same whether it was opened itself or found in a folder."""
        source = Path(_identity(self.catalog(item.source_id)))
        is_the_file = source.name == item.entry.key and not os.path.isdir(source)  # noqa: PTH112
        return source if is_the_file else source / item.entry.key

    def items_by_row(self, row_id: int, among: Sequence[str] | None = None) -> list[Item]:
        """Return each source's row with this id, or raise `InputError` if none has one."""
        catalogs = self._catalogs if among is None else {key: self.catalog(key) for key in among}
        items = [
            Item(key, entry) for key, catalog in catalogs.items() if (entry := catalog.entry_by_id(row_id))
        ]
        if not items:
            labels = ", ".join(catalog.label for catalog in catalogs.values()) or "No source"
            raise InputError(
                labels, f"no kernel has the id {row_id}", "The window's list shows each row's id."
            )
        return items

    def job(self, item: Item) -> list[Item]:
        return [Item(item.source_id, entry) for entry in self.catalog(item.source_id).job(item.entry.key)]

    def page(
        self,
        search: str = "",
        order: Order = "task",
        offset: int = 0,
        limit: int = 50,
        among: Sequence[str] | None = None,
    ) -> tuple[list[Item], int]:
        """Return a page of the list, source after source, and the number of matches in all.

        A source that does not answer is left out and named in `warnings`.
        """
        items: list[Item] = []
        total = 0
        for source_id, catalog in self._catalogs.items():
            if among is not None and source_id not in among:
                continue
            try:
                count = catalog.count(search)
                if len(items) < limit and offset < total + count:
                    entries = catalog.entries(search, order, max(offset - total, 0), limit - len(items))
                    items += [Item(source_id, entry) for entry in entries]
            except InputError as error:
                self._problems = {**self._problems, source_id: str(error)}
            else:
                total += count
        return items, total
