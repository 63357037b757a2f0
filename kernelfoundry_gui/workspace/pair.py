"""The two analysed sides that a selection leads to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from kernelfoundry_gui.analysis.changes.table import Change
from kernelfoundry_gui.analysis.compare.comparison import Comparison
from kernelfoundry_gui.analysis.compare.doubt import Doubt
from kernelfoundry_gui.analysis.compare.jobs import JobComparison
from kernelfoundry_gui.analysis.compare.pairing import outdated_doubt
from kernelfoundry_gui.analysis.compare.reasons import Reason
from kernelfoundry_gui.analysis.compare.work import (
    UNCHECKED,
    below_floor,
    has_known_work,
    too_little_work,
)
from kernelfoundry_gui.analysis.history import FAR_LEAD
from kernelfoundry_gui.analysis.ideal import Ideal
from kernelfoundry_gui.analysis.job import Job
from kernelfoundry_gui.analysis.lines.side_code import SideCode
from kernelfoundry_gui.analysis.quality import run_warnings
from kernelfoundry_gui.analysis.run import RunAnalysis
from kernelfoundry_gui.analysis.timing.speedup import (
    SMALLEST_CLEAR_DIFFERENCE,
    ReadingName,
    geometric_mean,
    quotient,
)
from kernelfoundry_gui.estimate import FormValues, Graph, Schedule
from kernelfoundry_gui.model.catalog import Failure
from kernelfoundry_gui.model.profile import Recording, Run
from kernelfoundry_gui.workspace.selection import Item, file_time

ROLES: tuple[str, ...] = ("custom", "reference")
# Without its fellow attempts in view, only a speed-up of this size is doubted for being unchecked.
_LONE_FAR_LEAD = 100


@dataclass(frozen=True)
class Computation:
    """The graph and schedule that describe a benchmark, and why any file of them could not be read."""

    graph: Graph | None = None
    schedule: Schedule | None = None
    problems: tuple[str, ...] = ()
    entered: FormValues | None = None
    """What the user typed, where the graph came from the form."""


@dataclass(frozen=True)
class Side:
    role: str
    label: str
    item: Item
    analysis: RunAnalysis
    correct: bool | None = None
    failure: Failure | None = None
    failure_reason: str | None = None
    origin: str = ""
    """What to add to the label where the other side has the same one."""
    code: SideCode = field(default_factory=SideCode, compare=False)
    job: Job | None = None
    """All of its side's ranks, where either side has several and they were read."""
    find_graph: Callable[[], Graph | None] = field(default=lambda: None, compare=False)

    @cached_property
    def graph(self) -> Graph | None:
        """The graph of its benchmark, read on first use because that is slow."""
        return self.find_graph()

    @property
    def title(self) -> str:
        """The label with what tells it from the other side, and from the profile's other recordings."""
        recording = self.run.recording
        return self.label + self.origin + (f", run of {file_time(recording.ended_ns)}" if recording else "")

    @property
    def run(self) -> Run:
        return self.analysis.run

    @cached_property
    def warnings(self) -> list[str]:
        mismatch = self.code.mismatch if self.code.undumped else None
        return [*run_warnings(self.analysis), *filter(None, [mismatch])]


@dataclass(frozen=True)
class Pair:
    """One benchmark's two sides. `custom` is always the selected item's, also after a swap."""

    item: Item
    custom: Side | None = None
    reference: Side | None = None
    runs: tuple[Run, ...] = ()
    """The item's runs, to choose from."""
    reference_runs: tuple[Run, ...] = ()
    reference_index: int | None = None
    """Which of `reference_runs` the reference is, or is a scope of."""
    scopes: tuple[str, ...] = ()
    """The named ranges that the custom run can be cut to."""
    recordings: tuple[Recording, ...] = ()
    """Each go of profiling in the item's folder, the newest first. `runs` are of one of them."""
    reference_recordings: tuple[Recording, ...] = ()
    why_empty: str | None = None
    log: tuple[str, ...] = ()
    """The lines of the item's log that tell why it failed."""
    notes: tuple[str, ...] = ()
    swapped: bool = False
    mismatches: tuple[Doubt, ...] = ()
    """Doubts where the sides did not run the same benchmarks, or in the same processes."""
    stand_in: Side | None = None
    """An attempt of about the reference's speed, whose counters stand for those that the reference lacks."""
    job: JobComparison | None = None
    """The left side's job against the right's."""
    reading: ReadingName | None = None
    compare: Callable[[RunAnalysis, RunAnalysis, ReadingName | None], Comparison] = Comparison
    find_computation: Callable[["Pair"], Computation] = lambda _: Computation()

    @cached_property
    def sides(self) -> list[Side]:
        """The sides as they are shown, from the left. After a swap, each has the other's place and role."""
        sides = [side for side in (self.custom, self.reference) if side]
        if not self.swapped:
            return sides
        return [replace(side, role=role) for side, role in zip(sides, ROLES[::-1], strict=False)][::-1]

    @property
    def left(self) -> Side | None:
        return self.sides[0] if self.sides else None

    @property
    def right(self) -> Side | None:
        return self.sides[1] if len(self.sides) > 1 else None

    @property
    def profiled_sides(self) -> list[Side]:
        """The sides that have charts. There are none if the custom side was not profiled."""
        return [
            side
            for side in self.sides
            if side.run.is_profiled and self.custom and self.custom.run.is_profiled
        ]

    def only(self, side: Side) -> "Pair":
        """Return one of the sides with nothing to compare it with."""
        return Pair(self.item, replace(side, role="custom"))

    @property
    def benchmark(self) -> str | None:
        return self.custom.run.benchmark if self.custom else None

    @property
    def scope(self) -> str | None:
        return self.custom.run.scope if self.custom else None

    @property
    def has_previous_run(self) -> bool:
        return bool(self.custom and self.custom.run.recording in self.recordings[:-1])

    @property
    def outdated(self) -> list[Doubt]:
        sides = [side for side in (self.custom, self.reference) if side]
        return [found for side in sides if (found := outdated_doubt(side.run, side is not self.custom))]

    @property
    def modelled(self) -> bool:
        return self.item.entry.modelled or any(side.item.entry.modelled for side in self.sides)

    @cached_property
    def comparison(self) -> Comparison | None:
        """The left side against the right. None where one is missing, timed out or has only code."""
        if len(self.sides) < 2 or any(
            side.failure == "timed out" or side.item.entry.only for side in self.sides
        ):
            return None
        return self.compare(self.sides[0].analysis, self.sides[1].analysis, self.reading)

    @cached_property
    def computation(self) -> Computation:
        """The benchmark's graph and schedule, read on first use because that is slow."""
        return self.find_computation(self)

    @property
    def speedup(self) -> float | None:
        return self.comparison.speedup.factor if self.comparison else None

    @property
    def over_compile(self) -> float | None:
        """The stored speed-up over `torch.compile`, which is by wall clock and over all benchmarks.

        It is None after a swap, and where it is a mean over several architectures.
        """
        is_of_left = not (self.swapped and self.reference) and len({run.arch for run in self.runs}) < 2
        return self.item.entry.over_compile if is_of_left else None

    @property
    def loses_to_compile(self) -> bool:
        """Whether it beats its reference, but not `torch.compile`."""
        return round(self.over_compile or 1, 2) < 1 < (self.speedup or 0)

    @property
    def changes(self) -> list[Change]:
        return self.comparison.changes if self.comparison else []

    @property
    def joined_changes(self) -> list[Change]:
        return self.comparison.joined_changes if self.comparison else []

    @cached_property
    def ideals(self) -> dict[str, Ideal]:
        """Each side against the floor of the computation, by role. Empty without a graph."""
        graph = self.computation.graph if self.left in self.profiled_sides else None
        return {side.role: Ideal(side.analysis, graph) for side in self.profiled_sides} if graph else {}

    @cached_property
    def doubts(self) -> list[Doubt]:
        if self.comparison is None or self.speedup is None:
            return []
        beyond = [*self._below_floor.values(), *filter(None, [self._less_than_stand_in])]
        is_far_ahead = self.comparison.speedup.basis == "wall_clock" and self.speedup >= _LONE_FAR_LEAD
        if is_far_ahead and not (beyond or self.swapped or self.is_work_checked):
            beyond.append(UNCHECKED)
        return [*self.outdated, *self.mismatches, *self.comparison.doubts, *beyond]

    @cached_property
    def too_good(self) -> list[Doubt]:
        """The evidence that the selected item is too good to be true. Where it has a speed-up, each is a doubt."""
        role = ROLES[self.swapped and self.reference is not None]
        against = self.comparison.too_good if self.comparison else {}
        return [*filter(None, [against.get(role), self._below_floor.get(role), self._less_than_stand_in])]

    @property
    def is_work_checked(self) -> bool:
        """Whether the selected item's work was held to something that can itself be believed."""
        sides = [side for side in (self.custom, self.stand_in or self.reference) if side]
        has_counters = len(sides) == 2 and all(has_known_work(side.analysis) for side in sides)
        if self.stand_in and self.reference:
            lead = quotient(self.stand_in.run.wall_clock_ns, self.reference.run.wall_clock_ns)
            has_counters = has_counters and (lead or 0) < FAR_LEAD
        return has_counters or bool(self.ideals)

    @cached_property
    def _less_than_stand_in(self) -> Doubt | None:
        if not (self.custom and self.stand_in):
            return None
        names = self.custom.item.entry.title, self.stand_in.item.entry.title
        return too_little_work(self.custom.analysis, self.stand_in.analysis, *names, "less-than-stand-in")

    @cached_property
    def _below_floor(self) -> dict[str, Doubt]:
        return {role: below_floor(found, role) for role, found in self.ideals.items() if found.is_impossible}

    @property
    def reasons(self) -> list[Reason]:
        return self.comparison.reasons if self.comparison else []

    @property
    def warnings(self) -> list[str]:
        warnings = [*self.notes, *(self.comparison.warnings if self.comparison else ())]
        for side in self.sides:
            prefix = f"{side.role.title()}: " if len(self.sides) > 1 else ""
            warnings += [prefix + warning for warning in side.warnings]
        return warnings


def distinct_sides(pairs: Sequence[Pair]) -> list[tuple[Side, Pair]]:
    """Return each profiled run once, entry by entry: its own runs, then its reference's."""
    by_item: dict[str, dict[tuple[str, Run], tuple[Side, Pair]]] = {pair.item.id: {} for pair in pairs}
    sides = [(side, pair) for pair in pairs for side in pair.profiled_sides]
    for side, pair in sorted(sides, key=lambda found: found[0].role):
        by_item[pair.item.id].setdefault((side.role, side.run), (side, pair))
    return [side for sides in by_item.values() for side in sides.values()]


def benchmark_sets(pairs: Sequence[Pair]) -> list[list[Pair]]:
    """Return the pairs in groups whose members differ only in their benchmark."""
    sets: dict[tuple[str | None, ...], list[Pair]] = {}
    for pair in pairs:
        if pair.custom:
            sets.setdefault((pair.item.id, pair.custom.run.arch, pair.custom.run.unit), []).append(pair)
    return list(sets.values())


def worst_loss(pair: Pair, others: Sequence[Pair]) -> Pair | None:
    """Return the slowest of the other pairs, where this one is not clearly slower and so would hide it."""

    def loses(one: Pair) -> bool:
        is_slower = (one.speedup or 1) * (1 + SMALLEST_CLEAR_DIFFERENCE) < 1
        return bool(one.comparison and is_slower and one.comparison.speedup.significant is not False)

    losses = [one for one in others if loses(one) and not any(side.failure for side in one.sides)]
    return (
        min(losses, key=lambda one: one.speedup or 1, default=None)
        if pair.speedup and not loses(pair)
        else None
    )


def mean_speedup(pairs: Sequence[Pair]) -> float | None:
    return geometric_mean(pair.speedup for pair in pairs)
