"""The reviewer, which reads tasks a little at a time, and remembers them for every tab."""

import math
import time
from collections.abc import Collection, Hashable, Sequence

from kernelfoundry_gui.analysis.metrics import KernelMetrics
from kernelfoundry_gui.analysis.review.results import BenchmarkResult
from kernelfoundry_gui.model.errors import AccessError, InputError
from kernelfoundry_gui.model.progress import report_progress
from kernelfoundry_gui.workspace.cache import Cache
from kernelfoundry_gui.workspace.review.memory import TaskMemory
from kernelfoundry_gui.workspace.review.progress import TaskProgress, TaskReview, task_progress
from kernelfoundry_gui.workspace.review.tasks import DEFAULT_NESTING, Nesting, Task, tasks_of
from kernelfoundry_gui.workspace.selection import NO_REFERENCE, Selection
from kernelfoundry_gui.workspace.workspace import Workspace

_REMEMBERED_TASKS = 128
_REMEMBERED_RUNS = 256
_DEFAULTS = Selection()


class Reviewer:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._tasks: Cache[list[Task]] = Cache(_REMEMBERED_TASKS)
        self._memories: Cache[TaskMemory] = Cache(_REMEMBERED_TASKS)
        self._progress: Cache[TaskProgress] = Cache(_REMEMBERED_TASKS)
        self._metrics: Cache[KernelMetrics | None] = Cache(_REMEMBERED_RUNS)

    def tasks(self, source_id: str, nesting: Nesting = DEFAULT_NESTING) -> list[Task]:
        catalog = self.workspace.sources.catalog(source_id)
        version = id(catalog), catalog.version()
        return self._tasks.get((source_id, nesting), version, lambda: tasks_of(source_id, catalog, nesting))

    def advance(
        self,
        tasks: Sequence[Task],
        seconds: float,
        choices: Selection = _DEFAULTS,
        also: Collection[str] = (),
    ) -> list[TaskProgress | None]:
        """Read for about this long, first what names each task's best. A task that was not reached is None.

        `choices` gives the reference and the device. `also` names attempts to read however large a task is.
        """
        source_ids = {task.source_id for task in tasks}
        versions = {
            source_id: self.workspace.sources.catalog(source_id).version() for source_id in source_ids
        }
        memories = [self._memory(task, choices) for task in tasks]

        def look(index: int) -> TaskProgress:
            return self._look(memories[index], tasks[index], versions[tasks[index].source_id], also)

        found = [look(index) if memory.is_listed else None for index, memory in enumerate(memories)]
        # The clock starts only now, so that a search which writes all the time cannot keep us from reading.
        deadline = time.monotonic() + seconds
        for only_urgent in (True, False):
            for index, task in enumerate(tasks):
                progress = found[index] = found[index] or look(index)
                while chores := progress.urgent if only_urgent else progress.chores:
                    for count, chore in enumerate(chores):
                        report_progress(task.name, count / len(chores))
                        chore()
                        if time.monotonic() > deadline:
                            break
                    progress = found[index] = look(index)
                    if time.monotonic() > deadline:
                        return found
                if time.monotonic() > deadline:
                    return found
        return found

    def finished(self, task: Task, choices: Selection = _DEFAULTS) -> list[TaskReview]:
        """Return the task's reviews, once all that they need has been read."""
        [progress] = self.advance([task], math.inf, choices)
        return progress.reviews if progress else []

    def metrics(self, result: BenchmarkResult, device: str | None = None) -> KernelMetrics | None:
        """Return the summed counters of the run behind a result, or None if it has none."""

        def read() -> KernelMetrics | None:
            selection = Selection(
                result.item, result.benchmark, result.arch, device=device, reference=NO_REFERENCE
            )
            try:
                side = self.workspace.pair(selection).custom
            except AccessError:
                raise
            except InputError:
                return None
            is_usable = side and side.run.benchmark == result.benchmark and not side.run.mixes_sizes
            metrics = side.analysis.summed_metrics() if side and is_usable and side.run.is_profiled else None
            return metrics if metrics and metrics.has_counters else None

        return self._metrics.get((result.item, result.benchmark, result.arch, device), result, read)

    def _memory(self, task: Task, choices: Selection) -> TaskMemory:
        workspace, catalog = self.workspace, self.workspace.sources.catalog(task.source_id)
        source_id, _, key = (choices.reference or workspace.reference or "").partition(":")
        version = (
            id(catalog),
            workspace.graphs.revision,
            key and workspace.sources.catalog(source_id).stamp(key),
        )
        return self._memories.get(
            (task.id, task.job, choices),
            version,
            lambda: TaskMemory(workspace, catalog, task.source_id, choices, has_own_reference=not key),
        )

    def _look(self, memory: TaskMemory, task: Task, version: Hashable, also: Collection[str]) -> TaskProgress:
        with memory.lock:
            memory.refresh(task, version)
            state = memory, memory.changes, tuple(also), tuple(task.places.values())
            key = task.id, task.job, memory.choices
            return self._progress.get(key, state, lambda: task_progress(memory, task, also))
