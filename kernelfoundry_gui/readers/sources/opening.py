"""Opens the sources that the user named as catalogs."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from kernelfoundry_gui.model.catalog import Catalog
from kernelfoundry_gui.readers.files import shown_name
from kernelfoundry_gui.readers.formats.unsupported import UNITRACE_COMMAND
from kernelfoundry_gui.readers.runs.contents import NotARun
from kernelfoundry_gui.readers.sources.database_url import is_database_url, parse_address
from kernelfoundry_gui.readers.sources.detect import ARCHIVES
from kernelfoundry_gui.readers.sources.file_catalog import FileCatalog
from kernelfoundry_gui.readers.sources.folder_databases import FolderDatabases, open_database
from kernelfoundry_gui.readers.sources.scans import Scan, scan_loose, scan_record, scan_siblings, scan_tree
from kernelfoundry_gui.readers.sources.walk import GRAPH_SUFFIXES, Walker
from kernelfoundry_gui.support.dropped import drop_folder
from kernelfoundry_gui.support.errors import InputError
from kernelfoundry_gui.support.progress import report_files


@dataclass
class OpenedSource:
    catalog: Catalog
    paths: tuple[Path, ...] = ()
    """Where it lies, which a dropped file's label does not say. A server has no path."""
    databases: FolderDatabases | None = None
    is_listed: bool = True
    """False for a folder that so far holds only databases, which are sources of their own."""
    resources: ExitStack = field(default_factory=ExitStack)
    """What its holder releases when the source is closed."""


def open_with_paths(sources: Sequence[str], join_folders: bool = False) -> list[OpenedSource]:
    """Open a catalog for each folder, archive, record and database, and one for all loose files, as one run.

    With `join_folders`, sibling folders that are the sides or parts of a run are one.
    """
    walker = Walker()
    opened: list[OpenedSource] = []
    loose: list[Path] = []
    loose_at = 0
    sources = [part for source in _distinct(sources) for part in _contents_if_drop(source)]
    if join_folders and (joined := _open_as_one_run([Path(source) for source in sources])):
        return [joined]
    try:
        for source in sources:
            path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path.expanduser can raise)
            if is_database_url(source):
                address = parse_address(source)
                opened.append(
                    OpenedSource(open_database(source), (address,) if isinstance(address, Path) else ())
                )
            elif os.path.isdir(path) or (kind := walker.file(path, to_end=True).kind) in ARCHIVES:  # noqa: PTH112
                opened += _open_tree(path)
            elif kind == "database":
                opened.append(OpenedSource(open_database(str(path)), (path,)))
            elif kind == "record":
                catalog = FileCatalog(shown_name(path), partial(scan_record, path), walker)
                opened.append(OpenedSource(catalog, (path,)))
            else:
                loose_at = loose_at if loose else len(opened)
                loose.append(path)
        if loose:
            _add_loose(loose, walker, opened, loose_at)
        # The last chance to cancel.
        report_files(0)
    except BaseException:
        for each in opened:
            each.catalog.close()
        raise
    return opened


def label_of(paths: Sequence[Path]) -> str:
    """Return the name of one or more paths. The folder of a drop is named after what was dropped."""
    if len(paths) == 1:
        paths = _dropped(paths[0]) or paths
    return shown_name(paths[0]) + (f" and {len(paths) - 1} more" if len(paths) > 1 else "")


def _dropped(path: Path) -> list[Path]:
    """Return what was dropped, if this is the folder of a drop."""
    return sorted(path.glob("*")) if drop_folder(path) == path else []


def _contents_if_drop(source: str) -> list[str]:
    """Return a drop's files as if they had been named. Folders stay together, as in their parent."""
    paths = _dropped(Path(source))
    stay_together = len(paths) > 1 and any(map(os.path.isdir, paths))
    return [source] if stay_together or not paths else [*map(str, paths)]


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


def _open_as_one_run(paths: Sequence[Path]) -> OpenedSource | None:
    if len(paths) < 2 or len({path.parent for path in paths}) > 1 or not any(map(os.path.isdir, paths)):
        return None
    catalog = FileCatalog(label_of(paths), partial(scan_siblings, paths))
    in_run = [found.file.path for item in catalog.scan.items if item.entry.key == "." for found in item.files]
    naming_gpu = [found.file.path for found in catalog.scan.files if found.worker]
    has_database = any(found.kind == "database" for found in catalog.scan.files)
    used = {step for path in (*in_run, *naming_gpu) for step in (path, *path.parents)}
    is_one_run = in_run and not has_database and used >= {*paths} - {*catalog.entry(".").graphs}
    return OpenedSource(catalog, tuple(paths)) if is_one_run else None


def _open_tree(path: Path) -> list[OpenedSource]:
    catalog = FileCatalog(label_of([path]), partial(scan_tree, path))
    databases = FolderDatabases(catalog)
    inside = [OpenedSource(database, (place,)) for place, database in databases.open_new().items()]
    if catalog.count() or inside:
        return [OpenedSource(catalog, (path,), databases, is_listed=catalog.count() > 0), *inside]
    empty = [found.problem for found in catalog.scan.files if found.problem and not found.file.size]
    problems = [*catalog.scan.warnings(), *catalog.passed_over, *_foreign_listings(catalog.scan)]
    problems += [problem for problem in empty if "metrics" in problem.source]
    problems += empty if len(empty) == len(catalog.scan.files) else []
    problems += [found.problem for found in catalog.scan.files if isinstance(found.problem, NotARun)]
    raise next(iter(problems), _no_profile(catalog.label))


def _foreign_listings(scan: Scan) -> list[InputError]:
    return [found.problem for found in scan.files if found.problem and found.file.name.endswith(".asm")]


def _no_profile(label: str) -> InputError:
    return InputError(
        label,
        "holds no unitrace output, VTune report, KernelFoundry record or database",
        f"Collect a profile with: {UNITRACE_COMMAND}",
    )


def _add_loose(paths: Sequence[Path], walker: Walker, opened: list[OpenedSource], at: int) -> None:
    catalog = FileCatalog(label_of(paths), partial(scan_loose, paths), walker)
    catalogs = [source.catalog for source in opened if source.is_listed]
    if catalog.count():
        own = [path for path in catalog.inputs() if path in paths or path.suffix.lower() in GRAPH_SUFFIXES]
        opened.insert(at, OpenedSource(catalog, tuple(own if len(paths) > 1 else paths)))
    elif host := next((other for other in catalogs if isinstance(other, FileCatalog)), None):
        host.passed_over = (*host.passed_over, *catalog.scan.warnings(), *_foreign_listings(catalog.scan))
        host.given_sources = [found for found in catalog.scan.files if found.is_source]
    elif catalog.scan.warnings() or not catalogs:
        problems = [*catalog.scan.warnings(), *(f.problem for f in catalog.scan.files if f.problem)]
        # A file may be sound and still no profile, as a run's manifest is.
        raise next(iter(problems), _no_profile(catalog.label))
