"""The table of what changed between the sides or, for one side, of where time could be won."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Literal

from kernelfoundry_gui.analysis.changes.alignment import (
    Portion,
    Twins,
    by_operator,
    calls_of,
    group_name,
    operator_calls,
    set_up_twins,
)
from kernelfoundry_gui.analysis.changes.slowdowns import Slowdown
from kernelfoundry_gui.analysis.changes.table import Change, Status, summed
from kernelfoundry_gui.analysis.changes.varying import varying
from kernelfoundry_gui.analysis.changes.winnable import winnable
from kernelfoundry_gui.analysis.geometry import describe_launch
from kernelfoundry_gui.analysis.timing.kernels import RunKernel
from kernelfoundry_gui.support.groups import grouped
from kernelfoundry_gui.support.units import DASH, count, duration, listed, percent, plural
from kernelfoundry_gui.views.kernel import NO_KERNEL_ID, kernel_id, kernels_id
from kernelfoundry_gui.views.narrowing import EVERYTHING, Narrowing
from kernelfoundry_gui.views.rows import Row
from kernelfoundry_gui.workspace.pair import ROLES, Pair, Side

ChangeOrder = Literal["change", "custom", "reference", "calls", "name"]
# A row's largest kernel stands for the whole row from this share of its time up.
_MAIN_SHARE = 0.8
_MOST_NAMED = 3
_SAME_CALLS = 1e-6


@dataclass(frozen=True, eq=False)
class ChangeRow:
    pair: Pair
    twins: Twins
    change: Change | None = None
    """None for set-up, and where there is no other side to compare with."""
    winnable_ns: float | None = None
    winnable_condition: str = ""

    def portions(self, role: str) -> Sequence[Portion]:
        return self.twins.custom if role == "custom" else self.twins.reference

    @cached_property
    def lead(self) -> RunKernel:
        return max(self.twins.custom or self.twins.reference, key=lambda part: part.time_ns).kernel

    @property
    def kernels(self) -> list[RunKernel]:
        return [part.kernel for part in (*self.twins.custom, *self.twins.reference)]

    @cached_property
    def _is_operator(self) -> bool:
        """Whether the row is named after an operator, and not after a kernel."""
        names = {kernel.operator and kernel.operator.name for kernel in self.kernels}
        functions = {kernel.kernel.base_name for kernel in self.kernels}
        return None not in names and len(names) == 1 and (bool(by_operator(self.lead)) or len(functions) > 1)

    @property
    def is_fusion(self) -> bool:
        """Whether the row sets new kernels against the gone ones whose place they took."""
        return bool(self.change and self.change.parts)

    @property
    def name(self) -> str:
        lead = self.lead
        if self.is_fusion:
            return listed(self.names_on("custom"), _MOST_NAMED, between=" + ")
        if self._is_operator and lead.operator:
            return lead.operator.name
        before = (
            self.twins.reference[0].kernel
            if len(self.twins.reference) == len(self.twins.custom) == 1
            else lead
        )
        if before.name != lead.name and not lead.kernel.is_transfer:
            return f"{before.name} → {lead.name}"
        is_one_kernel = max(len(self.twins.custom), len(self.twins.reference)) == 1 and not self.twins.places
        part = f" ({lead.part} of {lead.parts})" if is_one_kernel and lead.parts > 1 else ""
        return lead.name + part

    def names_on(self, role: str) -> list[str]:
        """Return the names of the row's operators or kernels on one side, the largest first."""
        kernels = (part.kernel for part in sorted(self.portions(role), key=lambda part: -part.time_ns))
        return list(
            dict.fromkeys(k.operator.name if k.operator and by_operator(k) else k.name for k in kernels)
        )

    def kernel_count(self, role: str) -> int:
        """Return how many kernels it has on one side. One whose shapes change as the run goes on counts once."""
        changing = varying(*(side.analysis for side in self.pair.profiled_sides))
        kernels = (part.kernel for part in self.portions(role))
        return len({(group_name(k), k.kernel.base_name) if k in changing else k for k in kernels})

    @cached_property
    def detail(self) -> str:
        """What tells it from others of its name: its shapes, its place in the loop, or its grid."""
        if self.is_fusion:
            shapes = self._shapes("custom") if by_operator(self.lead) else ""
            return f"{shapes} in place of {listed(self.names_on('reference'), _MOST_NAMED)}".strip()
        places, among = self.twins.places, self.twins.place_count
        if places and len(places) < among and not self._is_operator:
            return (
                f"{'launch' if len(places) == 1 else 'launches'} {listed(_stretches(places), 4)} of {among}"
            )
        before, after = (self._shapes(role) for role in ROLES[::-1])
        # Where only the type has changed, the shapes are said once.
        shapes, _, dtype = after.rpartition(" ")
        changed = dtype if self._is_operator and "×" in shapes == before.rpartition(" ")[0] else after
        text = f"{before} → {changed}" if before and after and before != after else after or before
        operator = self.lead.operator
        return text if self._is_operator or not operator else f"{text} in {operator.name}".strip()

    def _shapes(self, role: str) -> str:
        kernels = [part.kernel for part in self.portions(role)]
        texts = {
            k.operator.shape_text
            if (self._is_operator or self.is_fusion) and k.operator
            else describe_launch(k)
            for k in kernels
        }
        return f"{len(texts):,} shapes" if len(texts) > 1 else next(iter(texts), None) or ""

    @property
    def label(self) -> str:
        """The name, with as much detail as it takes to tell the row from the others."""
        if self.is_fusion:
            gone = self.kernel_count("reference")
            before = plural(gone, "kernel") if gone > 1 else self.names_on("reference")[0]
            shapes = f"{self._shapes('custom')}, " if by_operator(self.lead) else ""
            return f"{self.name} ({shapes}in place of {before})"
        names = self.lead.events.names
        has_namesakes = self._is_operator or self.twins.places or len(names.shapes_of(self.lead.kernel)) > 1
        return f"{self.name} ({self.detail})" if has_namesakes and self.detail else self.name

    @property
    def full_name(self) -> str:
        return self.lead.kernel.full_name

    @property
    def searched(self) -> str:
        operators = {f"{one.name} {one.shape_text}" for k in self.kernels if (one := k.operator)}
        kernels = {kernel.kernel.full_name for kernel in self.kernels}
        return " ".join([self.name, self.detail, self.status_text, *operators, *kernels])

    @property
    def status(self) -> Status | None:
        return self.change.status if self.change else None

    @property
    def status_text(self) -> str:
        fewer = self.calls("reference") - self.calls("custom") if self.is_fusion else 0
        if abs(fewer) > _SAME_CALLS:
            return "fused" if fewer > 0 else "split"
        return "set-up" if self.is_set_up else self.status or ""

    @property
    def is_set_up(self) -> bool:
        return not any(part.calls for part in (*self.twins.custom, *self.twins.reference))

    def time_ns(self, role: str) -> float | None:
        """Return the row's part of a side's run time or, for set-up, all of its time."""
        times = (part.time_ns if part.calls else part.kernel.total_ns for part in self.portions(role))
        return math.fsum(times) or None

    def calls(self, role: str) -> float:
        """Return the calls in one iteration: of the operator, if the row is one, or else of its kernels."""
        portions, side = self.portions(role), self._side(role)
        if self.is_set_up:
            return sum(part.kernel.launched for part in portions)
        if side and self._is_operator and not self.twins.places:
            return operator_calls(side.analysis, portions) or calls_of(portions)
        return calls_of(portions)

    def has_calls(self, role: str) -> bool:
        """Say whether a side's calls are known. They are not for what its table does not list."""
        return not self.lead.kernel.is_remainder and bool(self.portions(role) or self.status != "unlisted")

    @property
    def calls_text(self) -> str:
        counts = [self.calls(role) for role in ROLES if self.portions(role) and self.has_calls(role)]
        return " vs ".join(dict.fromkeys(map(count, counts))) or DASH

    @property
    def share_text(self) -> str:
        """The row's part of its side's run time, where there is no other side to compare with."""
        role = "custom" if self.twins.custom else "reference"
        side = self._side(role)
        run_ns = None if self.is_set_up or side is None else side.analysis.time_ns
        return percent(100 * (self.time_ns(role) or 0) / run_ns, 0) if run_ns else ""

    @property
    def size_ns(self) -> float:
        """What its bar shows."""
        if self.change:
            return abs(self.change.delta_ns)
        return 0 if self.is_set_up else self.winnable_ns or 0

    @property
    def promise_ns(self) -> float:
        """What ranks it: its change, or else what could be won, which may be all of its time."""
        if self.change or self.winnable_ns is not None:
            return self.size_ns
        return math.fsum(self.time_ns(role) or 0 for role in ROLES)

    def focus(self, role: str) -> str:
        """Return the id of what the charts show of this row on one side."""
        portions = self.portions(role)
        if not portions:
            return NO_KERNEL_ID
        main = max(portions, key=lambda part: part.time_ns)
        is_main = main.time_ns >= _MAIN_SHARE * sum(part.time_ns for part in portions)
        return (
            kernel_id(main.kernel)
            if is_main and not self.is_fusion
            else kernels_id([part.kernel for part in portions])
        )

    @property
    def id(self) -> str:
        return " ".join(map(self.focus, ROLES))

    def _side(self, role: str) -> Side | None:
        return next((side for side in self.pair.sides if side.role == role), None)


def _stretches(places: Sequence[int]) -> list[str]:
    """Return places that count from 0 as numbers that count from 1, with neighbours joined into ranges."""
    runs = (
        [place + 1 for _, place in run] for _, run in groupby(enumerate(places), lambda at: at[1] - at[0])
    )
    return [f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]


def change_rows(pair: Pair) -> list[ChangeRow]:
    """Return the rows of the run time: the largest change first or, without changes, the most to win."""
    if pair.changes:
        return [ChangeRow(pair, change.twins, change) for change in pair.joined_changes]
    return [row for side in pair.profiled_sides for row in winnable_rows(pair, side)]


def winnable_rows(pair: Pair, side: Side) -> list[ChangeRow]:
    changing = varying(side.analysis)

    def series(row: ChangeRow) -> object:
        lead = row.portions(side.role)[0].kernel
        return lead.operator.name if lead.operator and lead in changing else row

    rows = (
        ChangeRow(pair, _alone(side, own), None, winnable_ns, condition)
        for own, winnable_ns, condition in winnable(side.analysis, side.graph)
    )
    return sorted(map(joined, grouped(rows, series).values()), key=lambda row: -row.promise_ns)


def joined(rows: Sequence[ChangeRow]) -> ChangeRow:
    """Return the rows' sum as one row. What could be won is that of the rows for which it is known."""
    if len(rows) == 1:
        return rows[0]
    change = summed([row.change or Change(row.twins) for row in rows])
    known = [row.winnable_ns for row in rows if row.winnable_ns is not None]
    conditions = {row.winnable_condition for row in rows if row.winnable_ns}
    return ChangeRow(
        rows[0].pair,
        change.twins,
        rows[0].change and change,
        math.fsum(known) if known else None,
        conditions.pop() if len(conditions) == 1 else "",
    )


def set_up_rows(pair: Pair) -> list[ChangeRow]:
    """Return a row for each kernel and copy that is in no run time, beside its twin if it has one."""
    sides = {side.role: side.analysis for side in pair.profiled_sides}
    rows = (ChangeRow(pair, twins) for twins in set_up_twins(*map(sides.get, ROLES)))
    return sorted(rows, key=lambda row: -max(row.time_ns(role) or 0 for role in ROLES))


def _alone(side: Side, portions: Sequence[Portion]) -> Twins:
    return Twins(portions, ()) if side.role == "custom" else Twins((), portions)


def slowdown_words(pair: Pair, slowdown: Slowdown) -> str:
    """Return what got slower and by how much."""
    change = slowdown.change
    row = ChangeRow(pair, change.twins, change)
    name, calls = row.label, f" (calls: {row.calls_text})" * (" vs " in row.calls_text)
    if slowdown.kind == "unlisted":
        further = ", with the listed kernels' further calls," * slowdown.has_further_calls
        name, calls = f"what the tables do not both list{further}", ""
        if not change.twins.reference:
            return f"{name} adds {duration(change.custom_ns)}"
    if slowdown.kind == "unmatched":
        new = plural(len(change.twins.custom), "copy" if change.is_transfer else "kernel")
        if not change.twins.reference:
            return f"what is new ({new}, with nothing gone) adds {duration(change.custom_ns)}"
        name, calls = f"what is new ({new}, against {len(change.twins.reference)} gone)", ""
    slower = percent(100 * change.delta_ns / change.reference_ns, 0)
    return f"{name} is {slower} slower: {duration(change.custom_ns)} against {duration(change.reference_ns)}{calls}"


def changes_json(pair: Pair, narrowing: Narrowing = EVERYTHING) -> list[dict[str, object]]:
    """Return every change as data. A fusion is its new and gone kernels, so that a script can find each."""
    rows = (ChangeRow(pair, change.twins, change) for change in pair.changes)
    return [*map(_change_json, narrowing.kept(rows, lambda row: row.kernels))]


def _change_json(row: ChangeRow) -> dict[str, object]:
    assert row.change
    return {
        "name": row.label,
        "status": row.change.status,
        "custom_ns": row.change.custom_ns,
        "reference_ns": row.change.reference_ns,
        "delta_ns": row.change.delta_ns,
        **{
            f"{role}_calls": _whole_if_possible(row.calls(role)) if row.has_calls(role) else None
            for role in ROLES
        },
    }


def _whole_if_possible(calls: float) -> float:
    return round(calls) if math.isclose(calls, round(calls)) else calls


def change_csv_rows(pair: Pair) -> Iterator[Row]:
    yield from changes_json(pair)
    for row in [] if pair.changes else change_rows(pair):
        role = "custom" if row.twins.custom else "reference"
        own = {"calls": row.calls(role), "time_ns": row.time_ns(role), "could_win_ns": row.winnable_ns}
        yield {"side": role, "name": row.label, **own}
