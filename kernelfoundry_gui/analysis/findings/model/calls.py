"""The operator calls of a run's loop in the order in which they were made, and findings about some of them."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from kernelfoundry_gui.analysis.findings.finding import Finding
from kernelfoundry_gui.analysis.run import RunAnalysis
from kernelfoundry_gui.analysis.timing.activity import is_collective
from kernelfoundry_gui.model.operators import NO_OPERATOR, Operator
from kernelfoundry_gui.support.arrays import NONE, Flags, Floats, Ints, count_by, renumbered, sum_by
from kernelfoundry_gui.support.units import duration, percent, plural

LEAST_PCT = 1
_MOST_PLACES = 3
_NO_OPERATOR = Operator("")


class Removal(NamedTuple):
    """The part of an operator's run time that a finding would do away with, and what that saves."""

    time_ns: float
    saving_ns: float
    how: str


class Calls:
    """Columns with one value per call, thread by thread. A launch without an operator is a call of its own."""

    def __init__(self, analysis: RunAnalysis) -> None:
        events, time, launchers = analysis.events, analysis.time, analysis.events.launchers
        assert launchers
        self.analysis = analysis
        self.operators = [*launchers.operators, _NO_OPERATOR]
        """The last entry answers for `NO_OPERATOR`."""
        rows = np.flatnonzero(time.event_calls[: events.ordered])
        rows = rows[np.lexsort((launchers.launched_ns[rows], launchers.thread[rows]))]
        is_first = (np.diff(launchers.call[rows], prepend=NONE) != 0) | (
            launchers.operator_index[rows] == NO_OPERATOR
        )
        call, firsts = np.cumsum(is_first) - 1, rows[is_first]
        self.launchers = launchers.take(firsts)
        self.operator_index, self.place_index = self.launchers.operator_index, events.place_index[firsts]
        steps = time.ledger.steps
        evenly = np.arange(len(firsts)) * analysis.iterations // max(len(firsts), 1)
        self.iteration: Ints = steps.of_event[firsts] if steps else evenly
        self.time_ns = sum_by(call, len(firsts), time.event_ns[rows])
        self.launches = count_by(call, len(firsts))
        longest = np.lexsort((time.event_ns[rows], call))[np.cumsum(self.launches) - 1]
        self.kernel: Ints = time.ledger.labels[rows[longest]]
        """The number of the call's longest kernel."""
        leaves = np.array([kernel.leaves_the_gpu for kernel in events.names.kernels])[events.name]
        self.is_free: Flags = count_by(call, len(firsts), (leaves | is_collective(events))[rows]) == 0
        """No finding has claimed it. Nor can one claim a collective, or a copy to or from the host."""
        self.removals: dict[Operator, list[Removal]] = {}

    def operator(self, call: int) -> Operator:
        return self.operators[self.operator_index.item(call)]

    def having(self, test: Callable[[Operator], bool]) -> Flags:
        """Say which calls are free, and have an operator that passes the test."""
        return np.array([*map(test, self.operators)], np.bool_)[self.operator_index] & self.is_free

    def spelled(self, letters: Mapping[str, str]) -> str:
        """Return a letter for each free call, or else a space, so that a chain is a regular expression."""
        names = (one.name.removeprefix("aten::").removesuffix("_") for one in self.operators)
        codes = np.array([ord(letters.get(name, " ")) for name in names])[self.operator_index]
        return np.where(self.is_free, codes, ord(" ")).astype(np.uint8).tobytes().decode()

    def in_one_function(self, first: Ints, last: Ints) -> Flags:
        """Say whether the function that made each last call was already running at the first, on its thread."""
        launchers = self.launchers
        is_within = launchers.thread[first] == launchers.thread[last]
        if launchers.stacks:
            is_within &= launchers.stacks.called_ns[last] <= launchers.launched_ns[first]
        return np.asarray(is_within)

    def share_pct(self, time_ns: float) -> float:
        """Return a sum of the calls' times as a share of the loop's."""
        return 100 * time_ns / self.analysis.iterations / (self.analysis.time_ns or 1)

    def counted(self, count: float, noun: str) -> str:
        """Return a count over the loop in words, as that of one iteration."""
        each = count / self.analysis.iterations
        if not each.is_integer():
            return f"{plural(round(count), noun)} in {self.analysis.iterations:,} iterations"
        return plural(round(each), noun) + (" an iteration" if self.analysis.time.has_loop else "")

    def outer_name(self, call: int) -> str:
        """Return the name of the operator that the program itself called."""
        index = self.launchers.outer_index.item(call)
        return "" if index == NO_OPERATOR else self.launchers.outer_operators[index].name

    @cached_property
    def is_training(self) -> bool:
        return any(name.startswith("autograd::engine") for name in self.analysis.events.timeline.names)

    def claim(
        self,
        rows: Ints,
        id: str,
        subject: str,
        *,
        saving_ns: float | Floats | None,
        evidence: str,
        action: str,
        advice: str,
        placed_at: Ints | None = None,
        removed_by: str = "",
        quoted: str = "",
    ) -> Iterator[Finding]:
        """Yield a finding about these calls, if they take enough time.

        `saving_ns` is over the whole loop, or else each call's own with NaN where it is unknown.
        `subject` begins its message. `placed_at` has, for each call, the one whose place it is listed under.
        `removed_by` is `fused` or `removed` where the remedy leaves none of the calls.
        """
        time_ns, iterations = float(self.time_ns[rows].sum()), self.analysis.iterations
        if (share := self.share_pct(time_ns)) < LEAST_PCT:
            return
        self.is_free[rows] = False
        if isinstance(saving_ns, float):
            saving_ns = self.time_ns[rows] * saving_ns / time_ns
        if removed_by and saving_ns is not None:
            self._remove(rows, np.asarray(saving_ns), removed_by)
        places, names = self._places(rows, rows if placed_at is None else placed_at)
        name, most_ns = names.most_common(1)[0]
        mostly = "" if len(names) == 1 else "mostly " if 2 * most_ns > time_ns else "above all "
        yield Finding(
            id,
            f"{subject} {duration(time_ns / iterations)} ({percent(share, 0)})"
            + (f", {mostly}in {name}." if name else "."),
            evidence,
            advice,
            share / 100,
            action=action,
            time_ns=time_ns / iterations,
            saving_ns=None if saving_ns is None else float(np.nansum(saving_ns)) / iterations,
            where=tuple(text for text, _ in places.most_common(_MOST_PLACES) if text),
            quoted=quoted,
        )

    def _remove(self, rows: Ints, savings: Floats, how: str) -> None:
        rows, savings = rows[~np.isnan(savings)], savings[~np.isnan(savings)]
        indices, alike = np.unique(self.operator_index[rows], return_inverse=True)
        sums = (np.bincount(alike, ns) / self.analysis.iterations for ns in (self.time_ns[rows], savings))
        for index, time_ns, saving_ns in zip(indices, *sums, strict=True):
            removal = Removal(float(time_ns), float(saving_ns), how)
            self.removals.setdefault(self.operators[index], []).append(removal)

    def _places(self, rows: Ints, placed_at: Ints) -> tuple[Counter[str], Counter[str]]:
        """Return the time by each place's text, and by its short name. Without stacks, operators stand in."""
        place_index = self.place_index[placed_at]
        alike = renumbered(place_index, np.where(place_index == 0, self.operator_index[placed_at], NONE))
        examples = placed_at[np.unique(alike, return_index=True)[1]].tolist()
        times, names = Counter[str](), Counter[str]()
        for call, time_ns in zip(examples, np.bincount(alike, self.time_ns[rows]).tolist(), strict=True):
            place = self.analysis.events.places[self.place_index.item(call)]
            operator = f"{self.outer_name(call)} {self.operator(call).shape_text}".strip()
            times[str(place) or operator] += time_ns
            names[place.name] += time_ns
        return times, names
