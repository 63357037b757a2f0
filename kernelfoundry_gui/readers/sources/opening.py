"""Opens the sources that the user named as catalogs."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from kernelfoundry_gui.model.catalog import Catalog
from kernelfoundry_gui.model.errors import InputError
from kernelfoundry_gui.readers.files import printable
from kernelfoundry_gui.readers.formats.unsupported import UNITRACE_COMMAND
from kernelfoundry_gui.readers.sources.database_url import is_database_url
from kernelfoundry_gui.readers.sources.file_catalog import FileCatalog
from kernelfoundry_gui.readers.sources.scans import Scan, scan_loose, scan_record, scan_tree
from kernelfoundry_gui.readers.sources.walk import Walker


def open_sources(sources: Sequence[str]) -> list[Catalog]:
    """Open a catalog for each folder, zip, record and database, and one for all loose files, as one run."""
    walker = Walker()
    catalogs: list[Catalog] = []
    loose: list[Path] = []
    loose_at = 0
    with ExitStack() as on_failure:
        for source in _distinct(sources):
            path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path.expanduser can raise)
            kind = "database" if is_database_url(source) else _kind(path, walker)
            opened: list[Catalog] = []
            if kind == "database":
                opened = [_open_database(source if is_database_url(source) else str(path))]
            elif kind == "record":
                opened = [FileCatalog(printable(path), partial(scan_record, path), walker)]
            elif kind in ("folder", "zip"):
                opened = _open_tree(path)
            else:
                loose_at = loose_at if loose else len(catalogs)
                loose.append(path)
            catalogs += opened
            for catalog in opened:
                on_failure.callback(catalog.close)
        if loose:
            _add_loose(loose, walker, catalogs, loose_at)
        on_failure.pop_all()
    return catalogs


def _distinct(sources: Sequence[str]) -> list[str]:
    """Drop repeated sources, since a file that is named twice would count as two processes."""
    distinct: dict[str, str] = {}
    for source in map(str, sources):
        if not source.strip():
            raise InputError("''", "the path is empty", "Name a file, a folder or a database.")
        distinct.setdefault(
            source if "\0" in source or is_database_url(source) else os.path.realpath(source), source
        )
    return list(distinct.values())


def _kind(path: Path, walker: Walker) -> str:
    return "folder" if os.path.isdir(path) else walker.file(path, to_end=True).kind  # noqa: PTH112


def _open_database(source: str) -> Catalog:
    from kernelfoundry_gui.readers.sources.database import DatabaseCatalog

    return DatabaseCatalog(source)


def _open_tree(path: Path) -> list[Catalog]:
    catalog = FileCatalog(printable(path), partial(scan_tree, path))
    databases, problems = [], []
    for found in catalog.scan.files:
        if found.kind == "database":
            try:
                databases.append(_open_database(str(found.file.path)))
            except InputError as error:
                problems.append(error)
    catalog.passed_over = problems
    if catalog.count():
        return [catalog, *databases]
    if databases:
        return databases
    empty = [found.problem for found in catalog.scan.files if found.problem and not found.file.size]
    raise next(iter([*catalog.scan.warnings(), *problems]), None) or _no_profile(
        catalog.label, catalog.scan, empty
    )


def _no_profile(label: str, scan: Scan, empty: Sequence[InputError]) -> InputError:
    if empty and (len(empty) == len(scan.files) or any("metrics" in problem.source for problem in empty)):
        return next((problem for problem in empty if "metrics" in problem.source), empty[0])
    return InputError(
        label,
        "holds no unitrace output, VTune report, KernelFoundry record or database",
        f"Collect a profile with: {UNITRACE_COMMAND}",
    )


def _add_loose(paths: Sequence[Path], walker: Walker, catalogs: list[Catalog], at: int) -> None:
    label = printable(paths[0]) + (f" and {len(paths) - 1} more" if len(paths) > 1 else "")
    catalog = FileCatalog(label, partial(scan_loose, paths), walker)
    if catalog.count():
        catalogs.insert(at, catalog)
    elif host := next((other for other in catalogs if isinstance(other, FileCatalog)), None):
        host.passed_over = (*host.passed_over, *catalog.scan.warnings())
    elif catalog.scan.warnings() or not catalogs:
        raise next(iter(catalog.scan.warnings()), None) or next(
            f.problem for f in catalog.scan.files if f.problem
        )
