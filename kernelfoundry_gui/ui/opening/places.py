"""What the open dialog may list and open. It knows nothing of NiceGUI."""

import os
import string
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from urllib.parse import quote

from kernelfoundry_gui.readers.files import printable
from kernelfoundry_gui.readers.sources.database_url import ServerAddress, is_database_url, parse_address
from kernelfoundry_gui.readers.sources.opening import label_of
from kernelfoundry_gui.support.dropped import drop_folder
from kernelfoundry_gui.support.errors import InputError
from kernelfoundry_gui.support.settings import load_settings, remember_source
from kernelfoundry_gui.support.text import natural_order
from kernelfoundry_gui.support.units import size
from kernelfoundry_gui.workspace.drop_store import read_manifest
from kernelfoundry_gui.workspace.workspace import Workspace

MOST_LISTED = 1000
_CONFINED = "Other machines can reach this server, so it opens only what it was started with."


@dataclass(frozen=True)
class ListedPath:
    name: str
    path: str
    is_folder: bool = True
    size: str = ""


@dataclass(frozen=True)
class Listing:
    folder: str
    """Empty at the top, which lists the given sources when confined, or else the drives."""
    trail: list[ListedPath] = field(default_factory=list)
    """The folders from the top down to this one."""
    places: list[ListedPath] = field(default_factory=list)
    unlisted: int = 0


@cache
def given_paths(workspace: Workspace) -> dict[Path, Path]:
    """Map the files and folders that are open at the first call to their real paths."""
    paths: list[Path] = []
    for source_id, label in (workspace.sources.labels | workspace.sources.waiting_folders).items():
        paths += [Path(label)] if os.path.isdir(label) else workspace.sources.catalog(source_id).inputs()  # noqa: PTH112
    given = {_absolute(str(path)) for path in paths}
    return {path: _real(path) for path in sorted(given) if given.isdisjoint(path.parents)}


def remember_opened(sources: Sequence[str], open_labels: Collection[str]) -> None:
    for source in reversed(sources):
        if is_database_url(source):
            remember_source(without_password(source))
        else:
            # Several loose files are one run, which only their folder can name.
            alone = len(sources) == 1 or source in open_labels or str(Path(source)) in open_labels
            remember_source(str(_absolute(source) if alone else _absolute(source).parent))


class Browser:
    """Lists and opens paths. Every method may touch a slow disk, so call them in a worker thread."""

    def __init__(self, workspace: Workspace, confined: bool) -> None:
        self._sources = workspace.sources
        self._roots = given_paths(workspace) if confined else None

    def recent(self) -> list[str]:
        """Return the recent sources, without the drops that are no longer kept."""
        sources = load_settings().recent if self._roots is None else ()
        return [
            source for source in sources if not (files := drop_folder(Path(source))) or read_manifest(files)
        ]

    def first_listing(self) -> Listing:
        """List the folder of the last opened source or else the working one; if confined, the given paths."""
        if self._roots is None:
            paths = [Path(source) for source in self.recent() if not is_database_url(source)]
            beside = [str(path.parent) for path in paths if not drop_folder(path)]
            for folder in (*beside[:1], ".", "~"):
                with suppress(InputError, FileNotFoundError):
                    return self.listing(folder)
        return self.listing("")

    def listing(self, folder: str) -> Listing:
        if not folder:
            return Listing("", places=[_place(path, printable(path)) for path in self._top()])
        path = self._permitted(folder)
        try:
            names = [child.name for child in path.iterdir() if not child.name.startswith(".")]
        except OSError as error:
            raise InputError(printable(path), f"cannot be listed ({error.strerror})") from error
        places = [_place(path / name, printable(name)) for name in names if self._is_inside(path / name)]
        places.sort(key=lambda place: (not place.is_folder, natural_order(place.name)))
        above = [step for step in (*reversed(path.parents), path) if self._is_inside(step)]
        trail = [ListedPath(printable(step.name or step), printable(step)) for step in above]
        return Listing(printable(path), trail, places[:MOST_LISTED], max(len(places) - MOST_LISTED, 0))

    def typed(self, text: str, folder: str) -> str:
        """Turn typed text into a source, without the quotes that Windows' "Copy as path" adds."""
        text = text.strip()
        if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
            text = text[1:-1]
        return text if is_database_url(text) else str(Path(folder, os.path.expanduser(text)))  # noqa: PTH111

    def is_folder(self, source: str) -> bool:
        return not is_database_url(source) and os.path.isdir(self._permitted(source))  # noqa: PTH112

    def open(self, sources: Sequence[str]) -> list[str]:
        """Open the sources, if they are permitted, and return their ids."""
        if self._roots is not None and any(map(is_database_url, sources)):
            raise InputError("Database URLs", "are not opened here", _CONFINED)
        sources = [source if is_database_url(source) else str(self._permitted(source)) for source in sources]
        ids = self._sources.open(sources, join_folders=True)
        if self._roots is None:
            labels = [label for key, label in self._sources.labels.items() if key in ids]
            remember_opened(sources, [*labels, *self._sources.waiting_folders.values()])
        return ids

    def _top(self) -> list[Path]:
        if self._roots is not None:
            return list(self._roots)
        if os.name != "nt":
            return [Path("/")]
        return [Path(f"{letter}:/") for letter in string.ascii_uppercase if os.path.isdir(f"{letter}:/")]  # noqa: PTH112

    def _permitted(self, source: str) -> Path:
        if "\0" in source:
            raise InputError("The path", "holds a NUL character")
        path = _absolute(source)
        if not self._is_inside(path):
            raise InputError(printable(path), "lies outside the given sources", _CONFINED)
        return path

    def _is_inside(self, path: Path) -> bool:
        return self._roots is None or any(map(_real(path).is_relative_to, self._roots.values()))


def describe_recent(source: str) -> dict[str, str]:
    """Return a recent source with the name and the detail to show. A drop never shows its copy's path."""
    path = Path(source)
    if (files := drop_folder(path)) and (manifest := read_manifest(files)):
        dropped_at = time.strftime("%Y-%m-%d %H:%M", time.localtime(manifest.dropped_at))
        return {"source": source, "name": label_of([path]), "detail": f"Dropped {dropped_at}"}
    return {"source": source, "name": path.name or source, "detail": source}


def without_password(source: str) -> str:
    """Return a source as it may be stored: an absolute path, or a URL that a password file can complete."""
    address = parse_address(source)
    if not isinstance(address, ServerAddress):
        return str(_absolute(str(address)))
    user = f"{quote(address.options['user'], safe='')}@" if "user" in address.options else ""
    url = address.label.replace("://", f"://{user}", 1)
    mode = address.options.get("sslmode")
    return f"{url}{'&' if '?' in url else '?'}sslmode={quote(mode, safe='')}" if mode else url


def _absolute(path: str) -> Path:
    """Make a path absolute without following its links, so that it still reads as the user knows it."""
    return Path(os.path.abspath(os.path.expanduser(path)))  # noqa: PTH100, PTH111


def _real(path: Path) -> Path:
    """Follow a path's links. Unlike `Path.resolve`, this does not raise on a loop of links."""
    return Path(os.path.realpath(path))


def _place(path: Path, name: str) -> ListedPath:
    try:
        is_folder = path.is_dir()
        return ListedPath(name, printable(path), is_folder, "" if is_folder else size(path.stat().st_size))
    except OSError:
        return ListedPath(name, printable(path), is_folder=False)
