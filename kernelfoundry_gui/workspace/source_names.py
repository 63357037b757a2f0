"""Short names that tell the open sources apart."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import PurePath

from kernelfoundry_gui.support.groups import numbered


def short_names(paths: Mapping[str, str]) -> dict[str, str]:
    """Return the shortest ending of each path or URL that no other has. Equal ones are numbered."""
    steps = {key: _steps(path) for key, path in paths.items()}
    endings = Counter(parts[start:] for parts in set(steps.values()) for start in range(len(parts)))
    names = []
    for parts in steps.values():
        unique = (parts[start:] for start in reversed(range(len(parts))) if endings[parts[start:]] == 1)
        names.append(PurePath(*next(unique, parts)).as_posix())
    return dict(zip(steps, numbered(names, " ({})"), strict=True))


def origins(labels: Sequence[tuple[str, str]], names: Mapping[str, str]) -> list[str]:
    """Return what to add to each (label, source id): the source's name, if another source has that label too."""
    sources = Counter(label for label, _ in set(labels))
    return [f" in {names.get(source_id, '?')}" if sources[label] > 1 else "" for label, source_id in labels]


def _steps(path: str) -> tuple[str, ...]:
    if "://" not in path:
        return PurePath(path).parts
    place, mark, parameters = path.partition("://")[2].partition("?")
    server, _, database = place.partition("/")
    return tuple(filter(None, (server + mark + parameters, database))) or (path,)
