"""What the user picked, and the two sides that it leads to."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from kernelfoundry_gui.analysis.comparison import Comparison
from kernelfoundry_gui.analysis.differences import explain
from kernelfoundry_gui.analysis.ideal import Ideal, ideal
from kernelfoundry_gui.analysis.quality import run_warnings
from kernelfoundry_gui.analysis.run import RunAnalysis
from kernelfoundry_gui.estimate import Graph
from kernelfoundry_gui.model.catalog import Entry, Failure
from kernelfoundry_gui.model.profile import Run
from kernelfoundry_gui.model.units import duration

Role = Literal["custom", "reference"]

NO_REFERENCE = "none"
MODELLED_WARNING = "These figures are modelled, not measured on a GPU."


@dataclass(frozen=True)
class Item:
    """An entry of one of the open sources."""

    source_id: str
    entry: Entry

    @property
    def id(self) -> str:
        return f"{self.source_id}:{self.entry.key}"


@dataclass(frozen=True)
class Selection:
    """None leaves a choice to the defaults."""

    item: str
    benchmark: str | None = None
    arch: str | None = None
    unit: str | None = None
    device: str | None = None
    iterations: int | None = None
    reference: str | None = None
    """Another item's id, or `NO_REFERENCE`."""
    reference_run: int | None = None
    reference_device: str | None = None
    reference_iterations: int | None = None
    totals: bool = False
    """Compare all of each side's time, whatever loops it has."""
    swapped: bool = False


@dataclass(frozen=True)
class Side:
    role: Role
    label: str
    item: Item
    analysis: RunAnalysis
    correct: bool | None
    failure: Failure | None = None
    failure_reason: str | None = None

    @property
    def run(self) -> Run:
        return self.analysis.run

    @cached_property
    def warnings(self) -> list[str]:
        return run_warnings(self.analysis)


@dataclass(frozen=True)
class Pair:
    """One benchmark's two sides. After a swap, `custom` is the side shown on the left."""

    item: Item
    custom: Side | None = None
    reference: Side | None = None
    runs: tuple[Run, ...] = ()
    """All of the item's runs, to choose from."""
    reference_runs: tuple[Run, ...] = ()
    why_empty: str | None = None
    notes: tuple[str, ...] = ()
    swapped: bool = False
    benchmark_doubt: str | None = None
    """Set where the sides did not run the same benchmarks."""
    compare: Callable[[RunAnalysis, RunAnalysis], Comparison] = Comparison
    find_graph: Callable[["Pair"], Graph | None] = lambda _: None
    """Gives the computation's graph. Reading one is slow, so it waits until a floor is asked for."""

    @property
    def sides(self) -> list[Side]:
        return [side for side in (self.custom, self.reference) if side]

    @property
    def profiled_sides(self) -> list[Side]:
        """The sides that have charts. A reference is not shown without the kernel that it is there for."""
        return [side for side in self.sides if side.run.is_profiled and self.own and self.own.run.is_profiled]

    @property
    def own(self) -> Side | None:
        """The side of the selected item, wherever it is shown."""
        return self.reference if self.swapped else self.custom

    @property
    def other(self) -> Side | None:
        return self.custom if self.swapped else self.reference

    @property
    def benchmark(self) -> str | None:
        return self.own.run.benchmark if self.own else None

    @property
    def modelled(self) -> bool:
        return self.item.entry.modelled or any(side.item.entry.modelled for side in self.sides)

    @cached_property
    def comparison(self) -> Comparison | None:
        """None where a side is missing or timed out: what ran before the timeout says nothing of its speed."""
        if not (self.custom and self.reference) or any(side.failure == "timed out" for side in self.sides):
            return None
        return self.compare(self.custom.analysis, self.reference.analysis)

    @property
    def speedup(self) -> float | None:
        return self.comparison.speedup.factor if self.comparison else None

    @cached_property
    def ideals(self) -> dict[str, Ideal]:
        """Each side against the floor of the computation, by role. Empty without a graph."""
        has_charts = self.custom in self.profiled_sides
        graph = self.find_graph(self) if has_charts else None
        return {side.role: ideal(side.analysis, graph) for side in self.profiled_sides} if graph else {}

    @cached_property
    def doubts(self) -> list[str]:
        if self.comparison is None or self.speedup is None:
            return []
        impossible = [
            f"Too good to be true: the {'custom side' if role == 'custom' else role} takes "
            f"{duration(found.time_ns)}, below the computation's floor of {duration(found.at_measured.floor_ns)}, "
            "and no warm cache explains it. Check its output, its iterations, and that the graph is this benchmark's."
            for role, found in self.ideals.items()
            if found.is_impossible
        ]
        return [*filter(None, [self.benchmark_doubt]), *self.comparison.doubts, *impossible]

    @cached_property
    def explanation(self) -> str | None:
        if not (self.comparison and self.custom and self.reference):
            return None
        sums = self.custom.analysis.summed_metrics(), self.reference.analysis.summed_metrics()
        return explain(self.comparison, *sums)

    @property
    def warnings(self) -> list[str]:
        warnings = [*self.notes, *(self.comparison.warnings if self.comparison else ())]
        for side in self.sides:
            prefix = f"{side.role.title()}: " if len(self.sides) > 1 else ""
            warnings += [prefix + warning for warning in side.warnings]
        return warnings


def short_benchmark(label: str | None) -> str:
    """`small` for `test_task.py::test_bench[small]`."""
    if label is None:
        return "whole run"
    parameters = re.fullmatch(r"[^\[]*::[^\[]*\[(.+)\]", label)
    return parameters.group(1) if parameters else label.rpartition("::")[2] or label


def benchmark_labels(runs: tuple[Run, ...]) -> dict[str, str]:
    """Short labels by full label, or the full ones where the short ones would clash."""
    labels = {run.benchmark: short_benchmark(run.benchmark) for run in runs if run.benchmark}
    return labels if len(set(labels.values())) == len(labels) else {label: label for label in labels}


def run_label(run: Run) -> str:
    return ", ".join(part for part in (short_benchmark(run.benchmark), run.arch, run.unit) if part)
