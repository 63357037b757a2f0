"""What a source lists, before any profile is read."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from kernelfoundry_gui.model.code_files import EntryCode
from kernelfoundry_gui.model.profile import EntryRuns
from kernelfoundry_gui.support.groups import grouped

Order = Literal["task", "newest", "speedup"]
Failure = Literal["did not build", "crashed", "wrong shape", "wrong values", "wrong results", "timed out"]
"""How an attempt failed. `wrong results` is for a row that does not say in what way."""
_LONGEST_IN_MENU = 60
FAILURE_SENTENCES: dict[Failure, str] = {
    "did not build": "This kernel did not build",
    "crashed": "This kernel crashed",
    "wrong shape": "This kernel's output has the wrong shape",
    "wrong values": "This kernel gives wrong values",
    "wrong results": "This kernel gives wrong results",
    "timed out": "This kernel's benchmark timed out",
}
_CHECK_VALUES = "Check the indexing, the last partial tile, the barriers and the type that sums are kept in."
FAILURE_REMEDIES: dict[Failure, str] = {
    "did not build": "Fix the compiler's first error, and build it again.",
    "crashed": "Fix the error in the log. After a segmentation fault or a lost device, check each index "
    "against its buffer, and the launch against the GPU's limits.",
    "wrong shape": "Make it correct before making it fast. Give the output the reference's shape.",
    "wrong values": f"Make it correct before making it fast. {_CHECK_VALUES}",
    "wrong results": f"Make it correct before making it fast. {_CHECK_VALUES}",
    "timed out": "Check that each loop ends, that all work-items reach each barrier, and that the work is "
    "spread over the GPU.",
}

REFERENCE_NOT_OPENED = "The reference was not opened."


@dataclass(frozen=True)
class Entry:
    """One line of the kernel list: a database row, a record file, or one run's files."""

    key: str
    """Unique in its catalog and stable across restarts: a row's id, or a relative path."""
    task: str
    title: str
    """The name that tells this entry from others of its task: `#2`, or a file's or folder's name."""
    row_id: int | None = None
    job_id: int | None = None
    job_name: str | None = None
    trial: int | None = None
    uuid: str | None = None
    parent_uuid: str | None = None
    status: str | None = None
    failure: Failure | None = None
    wall_clock_speedup: float | None = None
    over_compile: float | None = None
    """The stored speed-up over `torch.compile`."""
    modelled: bool = False
    only: Literal["dumps", "stalls"] | None = None
    """Set where there is no profile, but only compiler dumps, or only stall samples."""
    graphs: tuple[Path, ...] = ()
    """Graph and schedule files that lie beside the profile."""

    @property
    def correct(self) -> bool | None:
        """Return whether the results were right. The status `compiled` means built, with wrong results."""
        return {"correct": True, "compiled": False, "error": False}.get(self.status or "")

    @property
    def label(self) -> str:
        return self.title if self.title == self.task else f"{self.task} {self.title}"

    @property
    def short_label(self) -> str:
        """The label for a menu. It is cut in the middle, since attempts of one task differ at the end."""
        label, half = self.label, _LONGEST_IN_MENU // 2
        return label if len(label) <= _LONGEST_IN_MENU else f"{label[:half]}…{label[1 - half :]}"


def with_relatives(job: Sequence[Entry], others: Iterable[Entry]) -> list[Entry]:
    """Return a job's attempts, and those that parent links join them to, in the order they were made.

    An agent makes a job for each attempt, and numbers no trials. A search's job stays by itself.
    """
    if any(entry.trial is not None for entry in job):
        return sorted(job, key=lambda entry: (entry.trial is None, entry.trial, entry.row_id or 0))
    by_uuid: dict[str, list[Entry]] = {}
    for other in others:
        if other.trial is None and other.task == job[0].task:
            for uuid in filter(None, (other.uuid, other.parent_uuid)):
                by_uuid.setdefault(uuid, []).append(other)
    family, waiting = {entry.key: entry for entry in job}, list(job)
    while waiting:
        entry = waiting.pop()
        linked = [*by_uuid.pop(entry.uuid or "", ()), *by_uuid.pop(entry.parent_uuid or "", ())]
        waiting += linked
        family |= {other.key: other for other in linked}
    return sorted(family.values(), key=lambda entry: entry.row_id or 0)


@dataclass(frozen=True)
class SourceCode:
    custom: str | None = None
    reference: str | None = None
    language: str | None = None
    reference_language: str | None = None
    log: str | None = None
    answer: str | None = None
    """The reply of the language model that wrote the attempt."""
    language_model: str | None = None


class StoredTime(NamedTuple):
    """One benchmark's wall-clock time per iteration, beside the reference's."""

    arch: str | None
    benchmark: str | None
    time_ns: float
    reference_ns: float | None = None
    standard_error: float | None = None
    """The standard error of the time, as a share of it."""


class StoredResult(NamedTuple):
    """What can be known of an attempt without reading its profile."""

    entry: Entry
    """It may lack its job, which a database stores behind the profiles."""
    times: tuple[StoredTime, ...] = ()
    archs: tuple[str, ...] = ()
    """The architectures that the attempt was meant to run on, where its times do not say."""
    revision: Hashable = None
    """A value that changes when the attempt is written again."""


class ParameterResult(NamedTuple):
    """How a templated kernel did with one tuple of parameters."""

    parameters: str
    failure: Failure | None
    times: tuple[StoredTime, ...]


class Catalog(Protocol):
    """An open source. Safe to call from several threads; bad input raises `InputError`.

    The defaults are those of a source in memory, which never changes.
    """

    label: str
    """The source's name as it is shown to the user, never with a password."""

    def warnings(self) -> tuple[str, ...]:
        """Return sentences on what was skipped while listing, and why."""
        return ()

    def inputs(self) -> tuple[Path, ...]:
        """Return the files that are read, which no export may replace."""
        return ()

    def version(self) -> Hashable:
        """Look at the source again and return a value that changes with its content. Polling is cheap."""
        return None

    def stamp(self, key: str) -> Hashable:
        """Return a value that changes whenever the result of `load(key)` may have changed."""
        return None

    def count(self, search: str = "") -> int: ...

    def entries(
        self, search: str = "", order: Order = "task", offset: int = 0, limit: int = 50
    ) -> list[Entry]:
        """Return a page of the entries whose task, job, title, status or failure hold every word of `search`.

        `task` orders by task, job and trial; `speedup` by wall-clock speed-up, unknown and incorrect last.
        """

    def position(self, key: str, search: str = "", order: Order = "task") -> int | None:
        """Return the entry's index among `entries`, or None if the search hides it."""
        keys = [entry.key for entry in self.entries(search, order, 0, self.count(search))]
        return keys.index(key) if key in keys else None

    def files(self, key: str) -> tuple[Path, ...]:
        """Return the files that hold the entry's custom side. A database's row has none."""
        return ()

    def entry(self, key: str) -> Entry: ...

    def entry_by_id(self, row_id: int) -> Entry | None: ...

    def job(self, key: str) -> list[Entry]:
        """Return the entry's history: every attempt of its job by trial, or else its relatives."""
        return [self.entry(key)]

    def keys_by_task(self) -> dict[str, list[str]]:
        """Return the keys of each task's entries, in the order they were made."""
        tasks = {entry.key: entry.task for entry in self.entries(limit=self.count()) if not entry.only}
        return grouped(tasks, tasks.__getitem__)

    def run_folders(self) -> dict[str, bool]:
        """Return the keys of the entries that are a profiler's files, each with whether it has a reference."""
        return {}

    def lost_runs(self) -> dict[str, str]:
        """Return the folders that are no entry, because their profiler's files are unreadable, each with why."""
        return {}

    def results(self, keys: Sequence[str]) -> list[StoredResult]:
        """Return what is known of these entries without their profiles. Those that are gone are left out."""
        return [StoredResult(self.entry(key), revision=self.stamp(key)) for key in keys]

    def profile_marks(self, keys: Sequence[str]) -> dict[str, Hashable]:
        """Return values that change when a profile reaches an entry, where its result's `revision` would not."""
        return {}

    def logs(self, keys: Sequence[str]) -> dict[str, str | None]:
        """Return each entry's build and test log."""
        return {key: self.source_code(key).log for key in keys}

    def parameter_results(self, key: str) -> list[ParameterResult]:
        """Return a templated kernel's result for each tuple of parameters."""
        return []

    def load(self, key: str) -> EntryRuns: ...

    def source_code(self, key: str) -> SourceCode:
        return SourceCode()

    def code(self, key: str) -> EntryCode:
        """Return the compiler dumps, stall samples and source files that lie with the entry."""
        return EntryCode({})

    def code_entries(self) -> list[Entry]:
        """Return the entries that have no profile, but only such files."""
        return []

    def close(self) -> None:
        return None
