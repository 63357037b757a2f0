"""Turns a record's JSON columns into runs."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from msgspec import Raw

from kernelfoundry_gui.model.profile import EntryRuns, Run
from kernelfoundry_gui.readers.formats.record.columns import as_text, failure_from, log_from
from kernelfoundry_gui.readers.formats.record.failures import failure_log, failure_reason, failure_sentence
from kernelfoundry_gui.readers.formats.record.lazy_json import BadJson, members, value
from kernelfoundry_gui.readers.formats.record.profiler_data import (
    ByArch,
    StoredRuns,
    by_architecture,
    read_side,
    references_in,
)
from kernelfoundry_gui.readers.formats.record.timelines import Detail
from kernelfoundry_gui.readers.formats.record.wall_clock import with_wall_clock
from kernelfoundry_gui.support.errors import InputError

CUSTOM, REFERENCE = "profiler_data", "profiler_data_reference"
DETAIL_OF = {CUSTOM: "profiler_data_detail", REFERENCE: "profiler_data_detail_reference"}
JSON_COLUMNS = (CUSTOM, REFERENCE, "eval_worker_info", "runtime_stats")
TEXT_COLUMNS = ("status", "score", "runtime", "gpu_arch", "eval_log")

_NCU = "This kernel was profiled with NVIDIA's Nsight Compute: ncu data is not read, only unitrace's and VTune's."
_NOT_PROFILED = "No profiler data was stored for this kernel."


@dataclass(eq=False)
class Record:
    origin: str
    json: Mapping[str, bytes | Raw | None]
    """The values of `JSON_COLUMNS`, undecoded."""
    text: Mapping[str, object]
    """The values of `TEXT_COLUMNS`."""
    details: Mapping[str, Detail]
    """For `CUSTOM` and `REFERENCE`, the function that fetches the column that may hold a timeline."""
    warnings: list[str] = field(default_factory=list)

    def profile(self, lent: Iterable[StoredRuns] = ()) -> EntryRuns:
        """Return both sides' runs. With no profiled reference, it takes the first usable one of `lent`."""
        custom = self._side(lambda: self._custom_data, self.origin, self.details.get(CUSTOM))
        if custom.problems and not custom.runs:
            raise custom.problems[0]
        runs, own = self._timed(custom.runs, "mean"), self.reference()
        reference = _first_with_runs(lent) if runs and not own.runs else own
        problems = dict.fromkeys([*custom.problems, *own.problems, *reference.problems])
        failure, log = failure_from(self.text), log_from(self.text)
        why_empty = failure_sentence(failure, log) if failure else _NCU if custom.has_ncu else _NOT_PROFILED
        return EntryRuns(
            runs=runs,
            reference_runs=self._timed(reference.runs, "ref_speed"),
            why_empty=None if custom.runs else why_empty,
            failure_reason=failure and failure_reason(failure, log),
            failure_log=failure_log(failure, log) if failure else (),
            warnings=(*map(str, problems), *dict.fromkeys(self.warnings)),
        )

    def reference(self) -> StoredRuns:
        """Return the reference's profiled runs, with their stored times."""
        origin, detail = f"{self.origin}, reference", self.details.get(REFERENCE)
        side = self._side(lambda: by_architecture(members(self.json.get(REFERENCE))), origin, detail)
        if not (side.runs or side.problems):
            side = self._side(lambda: references_in(self._custom_data), origin, detail)
        return replace(side, runs=[run for run in self._timed(side.runs, "ref_speed") if run.is_profiled])

    def _timed(self, runs: list[Run], statistic: str) -> tuple[Run, ...]:
        timed = with_wall_clock(runs, self.small_column("runtime_stats"), statistic)
        return tuple(
            run if run.is_profiled else self._located(run, self.small_column("eval_worker_info"))
            for run in timed
        )

    def small_column(self, name: str) -> dict[str, Any]:
        try:
            return {key: value(raw) for key, raw in members(self.json.get(name)).items()}
        except BadJson as error:
            self.warnings.append(f"{self.origin}: {name} {error}, and is left out.")
            return {}

    @cached_property
    def _custom_data(self) -> ByArch:
        return by_architecture(members(self.json.get(CUSTOM)))

    def _side(self, data: Callable[[], ByArch], origin: str, detail: Detail | None) -> StoredRuns:
        try:
            side = read_side(data(), origin, detail)
        except BadJson as error:
            return StoredRuns(problems=[InputError(origin, f"the profiler data {error}")])
        workers = self.small_column("eval_worker_info") if side.runs else {}
        side.runs = [self._located(run, workers) for run in side.runs]
        return side

    def _located(self, run: Run, workers: dict[str, Any]) -> Run:
        listed = (as_text(self.text.get("gpu_arch")) or "").strip()
        arch = run.arch or (listed if listed and "," not in listed else None)
        if all(isinstance(info, dict) for info in workers.values()):
            only = next(iter(workers)) if len(workers) == 1 and run.arch is None else ""
            workers = workers.get(arch or "") or workers.get(only, {})
        return replace(run, arch=arch, worker=_flat(workers))


def _first_with_runs(references: Iterable[StoredRuns]) -> StoredRuns:
    """Return the first reference that has runs, or else the first problem met. No later one is read."""
    problems: list[InputError] = []
    for reference in references:
        if reference.runs:
            return reference
        problems += reference.problems
    return StoredRuns(problems=problems[:1])


def _flat(info: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    flat: dict[str, str] = {}
    for key, item in info.items():
        if isinstance(item, dict) and not prefix:
            flat |= _flat(item, f"{key}.")
        elif item is not None:
            flat[prefix + key] = ", ".join(map(str, item)) if isinstance(item, list) else str(item)
    return flat
