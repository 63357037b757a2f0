"""The open sources as one list of kernels."""

import hashlib
import os
import threading
import time
from collections.abc import Hashable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from kernelfoundry_gui.model.catalog import Catalog, Order
from kernelfoundry_gui.readers.sources.opening import OpenedSource, open_with_paths
from kernelfoundry_gui.support.bundled import SAMPLES
from kernelfoundry_gui.support.dropped import drop_folder
from kernelfoundry_gui.support.errors import InputError
from kernelfoundry_gui.workspace import drop_store
from kernelfoundry_gui.workspace.selection import Item
from kernelfoundry_gui.workspace.source_names import short_names

DEFAULT_DATABASE = Path("runs") / "kernels.sqlite3"
# Every tab polls; the sources are asked only this often.
_POLL_SECONDS = 0.5
# While nothing changes, asking them may take this share of a core. So a huge folder is asked less often.
_POLLING_SHARE = 0.025


def default_sources() -> list[str]:
    return [str(DEFAULT_DATABASE if DEFAULT_DATABASE.is_file() else SAMPLES)]


def _identity(paths: Sequence[Path], label: str = "") -> str:
    return "\n".join(sorted(map(os.path.abspath, paths))) or label


def _source_id(paths: Sequence[Path], label: str = "") -> str:
    return hashlib.sha256(_identity(paths, label).encode(errors="replace")).hexdigest()[:6]


def _full_name(source: OpenedSource) -> str:
    """Return the label, made absolute where it is a path of the user's."""
    is_own_path = source.paths and not drop_folder(source.paths[0])
    return os.path.abspath(source.catalog.label) if is_own_path else source.catalog.label  # noqa: PTH100


class Sources:
    def __init__(self) -> None:
        # Each change makes a new dict, so that other threads can iterate over the old one.
        self._held: dict[str, OpenedSource] = {}
        self._changing = threading.RLock()
        self._closed: set[str] = set()
        self._problems: dict[str, str] = {}
        self._unanswered: dict[str, str] = {}
        self._retries = 0
        self._polling = threading.Lock()
        self._poll_from = 0.0
        self._version: Hashable = None

    def open(self, sources: Sequence[str], join_folders: bool = False) -> list[str]:
        """Open the sources and return their ids, which stay the same across restarts so bookmarks work.

        With `join_folders`, sibling folders that are the sides or the parts of one run are one source.
        """
        with ExitStack() as drops:
            for source in sources:
                drops.enter_context(drop_store.hold(Path(source)))
            return self.add(open_with_paths(sources, join_folders))

    def add(self, sources: Sequence[OpenedSource]) -> list[str]:
        ids = []
        with self._changing:
            for source in sources:
                source_id = _source_id(source.paths, source.catalog.label)
                if source.paths:
                    source.resources.enter_context(drop_store.hold(source.paths[0]))
                source.resources.callback(source.catalog.close)
                if replaced := self._held.get(source_id):
                    replaced.resources.close()
                self._held = {**self._held, source_id: source}
                self._closed.discard(source_id)
                ids += [source_id] if source.is_listed else []
        self._poll_from = 0
        return ids

    def close(self, source_id: str | None = None) -> None:
        """Close one source, or all. A database that is closed stays so, though its folder is open."""
        with self._changing:
            closing = set(self._held) if source_id is None else {source_id}
            self._closed |= closing
            self._remove(closing)

    def _remove(self, source_ids: set[str]) -> None:
        before = self._held
        self._held = {key: source for key, source in before.items() if key not in source_ids}
        self._poll_from = 0
        for source_id in source_ids & set(before):
            before[source_id].resources.close()

    @property
    def _listed(self) -> dict[str, OpenedSource]:
        return {key: source for key, source in self._held.items() if source.is_listed}

    @property
    def _catalogs(self) -> dict[str, Catalog]:
        return {source_id: source.catalog for source_id, source in self._listed.items()}

    @property
    def labels(self) -> dict[str, str]:
        return {source_id: catalog.label for source_id, catalog in self._catalogs.items()}

    @property
    def waiting_folders(self) -> dict[str, str]:
        """Return the labels of the open folders that so far hold only databases, by source id."""
        return {key: source.catalog.label for key, source in self._held.items() if not source.is_listed}

    @property
    def short_names(self) -> dict[str, str]:
        """Return the shortest ending of each source's path that tells it from the others, by source id."""
        return short_names({source_id: _full_name(source) for source_id, source in self._listed.items()})

    def _source(self, source_id: str) -> OpenedSource:
        if source := self._held.get(source_id):
            return source
        raise InputError("This link", "its source is not open", "Open the source, or pick a kernel.")

    def catalog(self, source_id: str) -> Catalog:
        return self._source(source_id).catalog

    def inputs(self) -> list[Path]:
        return [path for catalog in self._catalogs.values() for path in catalog.inputs()]

    def warnings(self) -> list[str]:
        listed = [warning for catalog in self._catalogs.values() for warning in catalog.warnings()]
        problems = self._unanswered | self._problems
        return [*(problem for key, problem in problems.items() if key in self._held), *listed]

    def version(self, at_once: bool = False) -> Hashable:
        """Return a value that changes when any source changes, and keeps changing while one fails to list.

        It also follows the open folders: their new databases are opened, and their deleted ones closed.
        """
        is_due = at_once or time.monotonic() >= self._poll_from
        if not (is_due and self._polling.acquire(blocking=at_once)):
            return self._version
        try:
            versions, problems, began = {}, {}, time.thread_time()
            for source_id, source in self._held.items():
                try:
                    versions[source_id] = source.catalog.version()
                    self._follow(source_id, source)
                except InputError as error:
                    problems[source_id] = str(error)
            self._problems = problems
            self._retries += any(source_id in self._held for source_id in self._unanswered)
            listed = tuple((source_id, versions.get(source_id)) for source_id in self._listed)
            version = listed, tuple(problems), self._retries
            pause = (time.thread_time() - began) / _POLLING_SHARE if version == self._version else 0
            self._version, self._poll_from = version, time.monotonic() + max(pause, _POLL_SECONDS)
            return self._version
        finally:
            self._polling.release()

    def _follow(self, folder_id: str, folder: OpenedSource) -> None:
        def is_new(path: Path) -> bool:
            source_id = _source_id([path])
            return source_id not in self._held and source_id not in self._closed

        if folder.databases is None:
            return
        # Opening may wait for a database's lock, so ours is taken only afterwards.
        opened = folder.databases.open_new(is_new)
        with self._changing:
            is_open = self._held.get(folder_id) is folder
            for path, catalog in opened.items():
                if is_open and is_new(path):
                    self.add([OpenedSource(catalog, (path,))])
                else:
                    catalog.close()
            self._remove({_source_id([path]) for path in folder.databases.take_deleted()})
            if is_open and not folder.is_listed and folder.catalog.count():
                folder.is_listed = True

    def item(self, item_id: str) -> Item:
        source_id, _, key = item_id.partition(":")
        return Item(source_id, self.catalog(source_id).entry(key))

    def code_items(self) -> list[Item]:
        """Return the entries that are only compiler dumps or stall samples."""
        return [
            Item(key, entry) for key, catalog in self._catalogs.items() for entry in catalog.code_entries()
        ]

    def location(self, item: Item) -> Path:
        """Return an entry's path, which is the same whether it was opened itself or found in a folder."""
        opened = self._source(item.source_id)
        source = Path(_identity(opened.paths, opened.catalog.label))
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
            listed, count = self.page(among=among)
            ids = [str(item.entry.row_id) for item in listed if item.entry.row_id is not None]
            remedy = "Give one of these." if ids else "Only KernelFoundry's records have ids."
            count = count if len(ids) == len(listed) else len(ids)
            raise InputError(labels, f"no kernel has the id {row_id}", remedy, choices=ids, count=count)
        return items

    def job(self, item: Item, all_jobs: bool = False) -> list[Item]:
        """Return the attempts of the item's job or, with `all_jobs`, of its whole task."""
        catalog, key = self.catalog(item.source_id), item.entry.key
        if all_jobs:
            folders = catalog.run_folders()
            keys = [one for one in catalog.keys_by_task().get(item.entry.task, ()) if one not in folders]
            if key in keys:
                return [Item(item.source_id, result.entry) for result in catalog.results(keys)]
        return [Item(item.source_id, entry) for entry in catalog.job(key)]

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
                self._note_answer(source_id, error)
            else:
                self._note_answer(source_id, None)
                total += count
        return items, total

    def position(self, item_id: str, search: str = "", order: Order = "task") -> int | None:
        """Return the item's index in the order of `page`, or None if it is hidden by the search or gone."""
        own_id, _, key = item_id.partition(":")
        before = 0
        for source_id, catalog in self._catalogs.items():
            with suppress(InputError):
                if source_id != own_id:
                    before += catalog.count(search)
                elif (index := catalog.position(key, search, order)) is not None:
                    return before + index
            if source_id == own_id:
                break
        return None

    def _note_answer(self, source_id: str, error: InputError | None) -> None:
        with self._changing:
            others = {key: problem for key, problem in self._unanswered.items() if key != source_id}
            self._unanswered = others | ({source_id: str(error)} if error else {})
            # So that the tab that failed asks again, even if another tab gets its answer first.
            self._retries += error is not None
