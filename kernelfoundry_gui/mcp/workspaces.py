"""The workspaces of recent calls, each kept open until its files change."""

import gc
import os
from collections import OrderedDict
from collections.abc import Hashable
from contextlib import suppress
from pathlib import Path

from kernelfoundry_gui.readers.sources.database_url import is_database_url
from kernelfoundry_gui.support.confinement import is_in_reach, require_reach
from kernelfoundry_gui.support.errors import InputError
from kernelfoundry_gui.workspace.device_choice import load_devices
from kernelfoundry_gui.workspace.workspace import Workspace

_MOST_OPEN = 4


def checked_path(source: str) -> Path:
    """Return the path that a call names, or refuse it before anything has looked whether it exists."""
    if is_database_url(source):
        raise InputError("a database URL", "this server opens only files", "Give a SQLite file's path.")
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path.expanduser can raise)
    require_reach(path)
    if not os.path.lexists(path):
        remedy = "Check the path against the nearest that exist."
        raise InputError(source, "no such file or folder", remedy, choices=_nearest_paths(path))
    return path


def _nearest_paths(path: Path) -> list[str]:
    """Return what the nearest folder holds, since an agent may have no other way to list it."""
    for folder in filter(is_in_reach, path.parents):
        with suppress(OSError, ValueError):
            return sorted(str(one) for one in folder.iterdir() if not one.name.startswith("."))
    return []


class Workspaces:
    def __init__(self) -> None:
        self._open: OrderedDict[Hashable, tuple[Workspace, object]] = OrderedDict()

    def get(
        self,
        source: str | list[str],
        reference: str | None = None,
        device: str | None = None,
        reference_id: int | None = None,
    ) -> Workspace:
        sources = [source] if isinstance(source, str) else source
        if not sources:
            raise InputError("`source`", "is empty", "Name a file or a folder.")
        paths = [checked_path(one) for one in (*sources, *filter(None, [reference]))]
        key = tuple(sources), reference, device, reference_id
        targets, devices = [*map(os.path.realpath, paths)], load_devices(device)
        if key in self._open and self._open[key][1] != (targets, devices, _version(self._open[key][0])):
            self._drop(key)
        if key not in self._open:
            workspace = Workspace(sources, reference, device, reference_id)
            self._open[key] = workspace, (targets, devices, _version(workspace))
        self._open.move_to_end(key)
        if len(self._open) > _MOST_OPEN:
            self._drop(next(iter(self._open)))
        return self._open[key][0]

    def _drop(self, key: Hashable) -> None:
        self._open.pop(key)[0].close()
        # A profile is held in cycles, and few but large arrays would seldom set off a collection.
        gc.collect()

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1][0].close()


def _version(workspace: Workspace) -> Hashable:
    return workspace.sources.version(at_once=True)
