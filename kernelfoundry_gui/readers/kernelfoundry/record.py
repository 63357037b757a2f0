"""A record's JSON columns to a profile."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from msgspec import Raw

from kernelfoundry_gui.model.errors import InputError
from kernelfoundry_gui.model.profile import Profile, Run
from kernelfoundry_gui.readers.kernelfoundry.columns import as_status, as_text, why_not_built
from kernelfoundry_gui.readers.kernelfoundry.lazy_json import BadJson, members, value
from kernelfoundry_gui.readers.kernelfoundry.profiler_data import (
    ByArch,
    Side,
    by_architecture,
    read_side,
    references_in,
)
from kernelfoundry_gui.readers.kernelfoundry.timelines import Detail
from kernelfoundry_gui.readers.kernelfoundry.wall_clock import with_wall_clock

CUSTOM, REFERENCE = "profiler_data", "profiler_data_reference"
DETAIL_OF = {CUSTOM: "profiler_data_detail", REFERENCE: "profiler_data_detail_reference"}
JSON_COLUMNS = (CUSTOM, REFERENCE, "eval_worker_info", "runtime_stats")
TEXT_COLUMNS = ("status", "gpu_arch", "eval_log")

_NCU = "This kernel was profiled with NVIDIA's Nsight Compute: ncu data is not read, only unitrace's and VTune's."
_NOT_PROFILED = "No profiler data was stored for this kernel."


@dataclass(eq=False)
class Record:
    origin: str
    json: Mapping[str, bytes | Raw | None]
    """`JSON_COLUMNS`, undecoded."""
    text: Mapping[str, object]
    """`TEXT_COLUMNS`."""
    details: Mapping[str, Detail]
    """For `CUSTOM` and `REFERENCE`, where a timeline may be stored."""
    warnings: list[str] = field(default_factory=list)

    def profile(self, borrow: Callable[[], Side | None] = lambda: None) -> Profile:
        """`borrow` gives the reference of another record, and is called only if this one has none."""
        custom = self._side(lambda: self._custom_data, self.origin, self.details.get(CUSTOM))
        if custom.problems and not custom.runs:
            raise custom.problems[0]
        reference = self.reference()
        problems = [*custom.problems, *reference.problems]
        if not reference.runs and (borrowed := borrow()):
            reference = borrowed
            problems += borrowed.problems
        stats = self.small_column("runtime_stats")
        return Profile(
            runs=with_wall_clock(custom.runs, stats, "mean"),
            reference_runs=with_wall_clock(reference.runs, stats, "ref_speed"),
            why_empty=None if custom.runs else self._why_empty(custom),
            warnings=(*map(str, problems), *dict.fromkeys(self.warnings)),
        )

    def reference(self) -> Side:
        origin, detail = f"{self.origin}, reference", self.details.get(REFERENCE)
        side = self._side(lambda: by_architecture(members(self.json.get(REFERENCE))), origin, detail)
        if side.runs or side.problems:
            return side
        return self._side(lambda: references_in(self._custom_data), origin, detail)

    def small_column(self, name: str) -> dict[str, Any]:
        try:
            return {key: value(raw) for key, raw in members(self.json.get(name)).items()}
        except BadJson as error:
            self.warnings.append(f"{self.origin}: {name} {error}, and is left out.")
            return {}

    @cached_property
    def _custom_data(self) -> ByArch:
        return by_architecture(members(self.json.get(CUSTOM)))

    def _side(self, data: Callable[[], ByArch], origin: str, detail: Detail | None) -> Side:
        try:
            side = read_side(data(), origin, detail)
        except BadJson as error:
            return Side(problems=[InputError(origin, f"the profiler data {error}")])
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

    def _why_empty(self, custom: Side) -> str:
        if as_status(self.text.get("status")) == "error":
            return why_not_built(self.text.get("eval_log"))
        return _NCU if custom.has_ncu else _NOT_PROFILED


def _flat(info: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    flat: dict[str, str] = {}
    for key, item in info.items():
        if isinstance(item, dict) and not prefix:
            flat |= _flat(item, f"{key}.")
        elif item is not None:
            flat[prefix + key] = ", ".join(map(str, item)) if isinstance(item, list) else str(item)
    return flat
