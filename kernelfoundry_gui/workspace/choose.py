"""From the sources and options of a command to the runs that it covers."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from kernelfoundry_gui.model.errors import InputError
from kernelfoundry_gui.model.profile import Run
from kernelfoundry_gui.model.units import listed
from kernelfoundry_gui.workspace.matching import is_benchmark
from kernelfoundry_gui.workspace.selection import (
    NO_REFERENCE,
    Item,
    Pair,
    Selection,
    benchmark_labels,
)
from kernelfoundry_gui.workspace.settings import config_folder
from kernelfoundry_gui.workspace.workspace import Workspace, selecting

MOST_ENTRIES = 200


@dataclass(frozen=True)
class Request:
    sources: Sequence[str]
    row_id: int | None = None
    reference: str | None = None
    reference_id: int | None = None
    device: str | None = None
    benchmark: str | None = None
    arch: str | None = None
    unit: str | None = None
    iterations: str | None = None
    totals: bool = False


@dataclass
class Chosen:
    workspace: Workspace
    request: Request
    pairs: list[Pair] = field(default_factory=list)
    selections: list[Selection] = field(default_factory=list)
    """One for each pair."""
    left_out: list[str] = field(default_factory=list)
    """Entries with nothing to show, and why."""

    @property
    def label(self) -> str:
        labels = self.workspace.sources.labels
        return ", ".join(labels[source_id] for source_id in self.workspace.given)

    @property
    def warnings(self) -> list[str]:
        return [*self.workspace.sources.warnings(), *self.left_out]

    @property
    def unchecked(self) -> list[str]:
        """Among a search's records, a file that was passed over may have been one more kernel."""
        is_search = self.request.row_id is None and any(pair.item.entry.status for pair in self.pairs)
        return self.warnings if is_search else self.left_out

    @property
    def inputs(self) -> list[Path]:
        """What no output may replace."""
        device_file = [Path(self.request.device)] if self.request.device else []
        graphs = [graph for pair in self.pairs for graph in pair.item.entry.graphs]
        return [*self.workspace.sources.inputs(), *graphs, *device_file, config_folder() / "devices.toml"]


@contextmanager
def choosing(request: Request, only_one: bool = False, needs_profile: bool = False) -> Iterator[Chosen]:
    iterations = _iterations(request.iterations)
    if request.totals and request.iterations:
        raise InputError("--totals", "it leaves no use for --iterations", "Give only one of the two.")
    workspace = Workspace(request.sources, request.reference, request.device, request.reference_id)
    with closing(workspace):
        chosen = Chosen(workspace, request)
        items = _items(chosen, only_one)
        seen: list[Run] = []
        for item in items:
            selection = Selection(
                item.id,
                iterations=iterations[0],
                reference=workspace.reference,
                reference_iterations=iterations[1],
                totals=request.totals,
            )
            try:
                seen += _add_runs(chosen, selection, needs_profile)
            except InputError as error:
                if len(items) == 1:
                    raise
                chosen.left_out.append(str(error))
        if not chosen.pairs:
            raise _nothing_chosen(chosen, seen)
        yield chosen


def _iterations(text: str | None) -> tuple[int | None, int | None]:
    if text is None:
        return None, None
    counts = re.fullmatch(r"([1-9]\d{0,11})(?:,\s*([1-9]\d{0,11}))?", text.strip())
    if counts is None:
        remedy = "Give one for both sides, or the custom side's and the reference's, as in 10,20."
        raise InputError("--iterations", f"{text!r} is not a count of 1 or more", remedy)
    return int(counts[1]), int(counts[2] or counts[1])


def _items(chosen: Chosen, only_one: bool) -> list[Item]:
    workspace, row_id = chosen.workspace, chosen.request.row_id
    if row_id is not None:
        items = workspace.sources.items_by_row(row_id, workspace.given)
        count = len(items)
    else:
        items, count = workspace.sources.page(limit=MOST_ENTRIES, among=workspace.given)
        # A reference that lies among the sources is not compared with itself.
        if count > 1 and workspace.reference:
            reference = workspace.sources.location(workspace.sources.item(workspace.reference))
            others = [item for item in items if workspace.sources.location(item) != reference]
            items, count = others, count - len(items) + len(others)
    if not items:
        raise InputError(chosen.label, " ".join(["holds no kernels.", *chosen.warnings]))
    if count > (1 if only_one else MOST_ENTRIES):
        has_ids = row_id is None and any(item.entry.row_id is not None for item in items)
        how = "Choose one with --id, or name its file or folder" if has_ids else "Name one file or folder"
        names = listed([item.entry.label for item in items], count=count)
        limit = "this command takes one" if only_one else f"at most {MOST_ENTRIES} are read at once"
        raise InputError(chosen.label, f"holds {count:,} kernels, and {limit}", f"{how}: {names}.")
    return items


def _add_runs(chosen: Chosen, selection: Selection, needs_profile: bool) -> Sequence[Run]:
    """Adds the entry's runs that the options ask for, and returns all that it has."""
    workspace, request = chosen.workspace, chosen.request
    alone = workspace.pair(Selection(selection.item, reference=NO_REFERENCE))
    if alone.why_empty and not any(run.is_profiled or not needs_profile for run in alone.runs):
        raise InputError(alone.item.entry.label, " ".join([alone.why_empty, *alone.notes]))
    for run in alone.runs:
        if (
            (request.benchmark is None or is_benchmark(run, request.benchmark))
            and request.arch in (None, run.arch)
            and (
                not run.is_part if request.unit is None else request.unit.lower() == (run.unit or "").lower()
            )
        ):
            pair = workspace.pair(selecting(selection, run))
            chosen.pairs.append(pair)
            chosen.selections.append(selecting(selection, run))
    return alone.runs


def _nothing_chosen(chosen: Chosen, runs: Sequence[Run]) -> InputError:
    if not runs:
        return InputError(chosen.label, "\n".join(["no kernel has a profile to show:", *chosen.left_out]))
    request = chosen.request
    options = {
        "--benchmark": (request.benchmark, list(benchmark_labels(tuple(runs)).values())),
        "--arch": (request.arch, list(dict.fromkeys(run.arch for run in runs if run.arch))),
        "--unit": (request.unit, list(dict.fromkeys(run.unit for run in runs if run.unit))),
    }
    given = {name: option for name, option in options.items() if option[0] is not None}
    asked = " ".join(f"{name} {value!r}" for name, (value, _) in given.items())
    offers = [
        f"{name} takes {listed([repr(value) for value in known])}."
        if known
        else f"Leave out {name}: the profile names none."
        for name, (_, known) in given.items()
    ]
    return InputError(chosen.label, f"no run matches {asked}", " ".join(offers))
