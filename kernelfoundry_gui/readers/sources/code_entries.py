"""Which entry each compiler dump and file of stall samples belongs to.

A file belongs to the entries of the nearest folder above it that has any. The rest are entries of their own.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from kernelfoundry_gui.model.catalog import Entry
from kernelfoundry_gui.readers.sources.detect import DetectedFile
from kernelfoundry_gui.readers.sources.entries import SIDES, EntryFiles, every_file
from kernelfoundry_gui.readers.sources.walk import Folder

_Tree = dict[PurePosixPath, DetectedFile]


def _walk(folder: Folder, path: PurePosixPath) -> Iterator[tuple[PurePosixPath, DetectedFile]]:
    yield from ((path / name, found) for name, found in folder.files.items())
    for name, child in folder.folders.items():
        yield from _walk(child, path / name)


def with_code(root: Folder, items: Sequence[EntryFiles]) -> list[EntryFiles]:
    """Return the items with the dumps, samples and source files near them, and items for those near none."""
    sources = tuple(found for found in every_file(root) if found.is_source)
    if not any(found.is_code for found in every_file(root)):
        return [replace(item, sources=sources) for item in items] if sources else list(items)
    tree = dict(_walk(root, PurePosixPath()))
    code = {path: found for path, found in tree.items() if found.is_code}
    keys = [PurePosixPath(item.entry.key) for item in items]
    homes = [key.parent if key in tree else key for key in keys]
    taken = set(homes)
    alone = _homes_of_their_own(
        {path: found for path, found in code.items() if taken.isdisjoint(path.parents)}
    )
    held: dict[PurePosixPath, list[tuple[str | None, DetectedFile]]] = defaultdict(list)
    for path, found in code.items():
        nearest = (next((one for one in path.parents if one in among), None) for among in (taken, alone))
        if (home := next(filter(None, nearest), None)) is not None:
            inner = (part.lower() for part in path.parent.relative_to(home).parts)
            held[home].append((next((part for part in inner if part in SIDES), None), found))
    own = [code_item(str(home), str(home) if home.name else root.name, held[home]) for home in sorted(alone)]
    shared = {home for home, count in Counter(homes).items() if count > 1}
    return [
        holding(item, held[home], sources, home in shared) if home in held else replace(item, sources=sources)
        for item, home in zip([*items, *own], [*homes, *sorted(alone)], strict=True)
    ]


def holding(
    item: EntryFiles,
    code: Sequence[tuple[str | None, DetectedFile]],
    sources: tuple[DetectedFile, ...],
    is_shared: bool = False,
) -> EntryFiles:
    entry = replace(item.entry, modelled=item.entry.modelled or any(found.modelled for _, found in code))
    return replace(item, entry=entry, code=tuple(code), shares_code=is_shared, sources=sources)


def code_item(key: str, name: str, code: Sequence[tuple[str | None, DetectedFile]]) -> EntryFiles:
    has_dumps = any(found.kind == "assembly" for _, found in code)
    entry = Entry(key, name, name, only="dumps" if has_dumps else "stalls")
    return EntryFiles(entry, code=tuple(code))


def _homes_of_their_own(code: _Tree) -> set[PurePosixPath]:
    """Return the folders that are entries: each with listings, each pair of sides, and samples without either."""
    listings = {path.parent for path, found in code.items() if found.kind == "assembly"}
    samples = {path.parent for path, found in code.items() if found.kind == "stalls"}
    sides: dict[PurePosixPath, set[str]] = defaultdict(set)
    for folder in listings | samples:
        for step in (folder, *folder.parents):
            sides[step.parent].add(step.name.lower())
    pairs = {folder for folder, names in sides.items() if names >= set(SIDES)}
    homes = pairs | {folder for folder in listings if pairs.isdisjoint(folder.parents)}
    for folder in sorted(samples):
        steps = (folder, *folder.parents)
        if not homes.isdisjoint(steps):
            continue
        # Samples join the one folder of dumps that is nearest, and the entry moves up to hold both.
        below = ((step, [home for home in homes if step in home.parents]) for step in steps)
        above, near = next(((step, near) for step, near in below if near), (folder, []))
        homes = homes - set(near) | {above} if len(near) == 1 and near[0] in listings else homes | {folder}
    return homes
