"""Which graph and schedule belong to a benchmark."""

from collections.abc import Hashable
from contextlib import suppress
from pathlib import Path

from kernelfoundry_gui.estimate import Graph, Schedule, read_graph
from kernelfoundry_gui.model.catalog import Entry
from kernelfoundry_gui.model.errors import InputError
from kernelfoundry_gui.workspace.cache import Cache
from kernelfoundry_gui.workspace.pair import Computation, Pair
from kernelfoundry_gui.workspace.selection import short_benchmark

_CACHED_GRAPHS = 16


class Graphs:
    def __init__(self, default: Path | None) -> None:
        """`default` describes every benchmark to which the user attaches nothing else."""
        self.default = default
        self._chosen: dict[tuple[object, ...], dict[type, Graph | Schedule]] = {}
        self._files: Cache[Graph | Schedule | InputError] = Cache(_CACHED_GRAPHS)
        if default:
            self.read(default)

    def read(self, path: Path) -> Graph | Schedule:
        def attempt() -> Graph | Schedule | InputError:
            try:
                return read_graph(path)
            except InputError as error:
                # The error is cached, or every click would parse a broken file again.
                return error

        try:
            version = _version(path)
        except OSError as error:
            raise InputError(path, error.strerror or "cannot be read") from error
        result = self._files.get(path, version, attempt)
        if isinstance(result, InputError):
            raise InputError(result.source, result.cause, result.remedy)
        return result

    def stamp(self, entry: Entry) -> Hashable:
        """Return a value that changes when any file that `attached` may read changes."""
        versions = []
        for path in filter(None, (self.default, *entry.graphs)):
            with suppress(OSError):
                versions.append((path, _version(path)))
        return tuple(versions)

    def attach(self, pair: Pair, found: Graph | Schedule | None) -> None:
        """Attach a graph or schedule to this benchmark in all the job's attempts. None removes both."""
        if found is None:
            self._chosen.pop(_problem_of(pair), None)
        else:
            self._chosen.setdefault(_problem_of(pair), {})[type(found)] = found

    def was_attached(self, pair: Pair) -> bool:
        return _problem_of(pair) in self._chosen

    def attached(self, pair: Pair) -> Computation:
        """Return what the user attached, else what `--graph` gave, else the files beside the profile."""
        found: list[Graph | Schedule] = list(self._chosen.get(_problem_of(pair), {}).values())
        problems = []
        for path in [*([self.default] if self.default else []), *_beside(pair)]:
            try:
                found.append(self.read(path))
            except InputError as error:
                problems.append(str(error))
        return Computation(
            next((graph for graph in found if isinstance(graph, Graph)), None),
            next((schedule for schedule in found if isinstance(schedule, Schedule)), None),
            tuple(problems),
        )


def _version(path: Path) -> Hashable:
    status = path.stat()
    return status.st_mtime_ns, status.st_size


def _problem_of(pair: Pair) -> tuple[object, ...]:
    entry = pair.item.entry
    return (
        pair.item.source_id,
        entry.task,
        entry.key if entry.job_id is None else entry.job_id,
        pair.benchmark,
    )


def _beside(pair: Pair) -> list[Path]:
    """Return the graphs beside the profile. Each has one size, so among benchmarks its name must match."""
    paths, label = pair.item.entry.graphs, short_benchmark(pair.benchmark)
    named = [path for path in paths if path.stem == label or path.stem.endswith((f"-{label}", f"_{label}"))]
    if named or len({run.benchmark for run in pair.runs}) > 1:
        return named
    schedules = [path for path in paths if path.suffix == ".tvmscript"]
    graphs = [path for path in paths if path not in schedules]
    return [kind[0] for kind in (graphs, schedules) if len(kind) == 1]
