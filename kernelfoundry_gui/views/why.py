"""The one sentence that says why the sides differ."""

import math

from kernelfoundry_gui.analysis.changes.table import largest
from kernelfoundry_gui.analysis.compare.reasons import Reason, reasons_of
from kernelfoundry_gui.model.names.cpp import clipped
from kernelfoundry_gui.support.units import count, duration, percent
from kernelfoundry_gui.views.categories import why_by_category
from kernelfoundry_gui.views.changes import ChangeRow
from kernelfoundry_gui.views.job import waiting_words
from kernelfoundry_gui.views.reasons import lead_words
from kernelfoundry_gui.views.targets import why_across
from kernelfoundry_gui.workspace.pair import ROLES, Pair

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_NAME_LENGTH = 60
# A row with less than this share of the difference is not the reason for it.
_MAIN_SHARE = 0.25
_NEARLY_ALL = 0.95


def why_row(pair: Pair) -> ChangeRow | None:
    """Return the largest clear change that points the way of the speed-up, or any way if the runs are even."""
    if not (pair.comparison and pair.speedup) or pair.reading not in (None, "gpu"):
        return None
    if pair.comparison.gpu.cannot_tell or why_across(pair) or why_by_category(pair):
        return None
    is_even = pair.comparison.gpu.significant is False
    way = 0 if is_even else _difference_ns(pair)
    found = largest([change for change in pair.joined_changes if change.delta_ns * way >= 0])
    if found is None or (is_even and len(pair.joined_changes) == 1 and not found.parts):
        return None
    return ChangeRow(pair, found.twins, found)


def why_reasons(pair: Pair) -> list[Reason]:
    """Return the reasons of the Why line's row. That a fusion has fewer launches goes without saying."""
    row = why_row(pair)
    if not (row and row.change and pair.comparison and pair.comparison.can_have_reasons):
        return []
    found = reasons_of(row.change, pair.comparison.custom, pair.comparison.reference)
    return [one for one in found if one.variant != "fused"]


def why(pair: Pair) -> str | None:
    """Return why the sides' times differ, or None where there is only the speed-up to repeat."""
    if pair.reading == "elapsed":
        return _why_elapsed(pair)
    if overall := why_across(pair) or why_by_category(pair):
        return overall
    row = why_row(pair)
    if row is None or row.change is None or pair.comparison is None:
        return f"The run {lead_words(pair.reasons)}." if pair.reasons else None
    change = row.change
    label = row.label if len(row.label) <= _NAME_LENGTH else clipped(row.name, _NAME_LENGTH)
    if waiting := waiting_words(pair, change):
        return f"{label} {waiting}."
    amount, is_slower = duration(abs(change.delta_ns)), change.delta_ns > 0
    effect, takes = (
        f"{'adds' if is_slower else 'saves'} {amount}",
        f"takes {amount} {'more' if is_slower else 'less'}",
    )
    is_all = len(pair.joined_changes) == 1
    share = change.delta_ns / (_difference_ns(pair) or change.delta_ns)
    after, before = map(row.kernel_count, ROLES)
    cause = why_reasons(pair)
    calls, calls_before = map(row.calls, ROLES)

    if change.parts and max(before, after) > 1:
        others = len(row.names_on("custom")) - 1
        became = _name(row) + (f" and {_number(others)} more" if others else "")
        became = _number(after) if is_all and after != before else became
        subject = f"{_number(before).capitalize()} {'kernel' if before == 1 else 'kernels'} became {became}"
        plain = f"{subject}, which {effect}"
        reasoned = f"{subject}, which {lead_words(cause, after)}" if cause else None
    elif change.status in ("new", "gone"):
        plain, reasoned = f"{label} is {change.status}, which {effect}", None
    elif calls_before and change.follows_from(calls / calls_before):
        often = f"{label} has {count(calls)} {'call' if calls == 1 else 'calls'}"
        plain, reasoned = f"{often} in place of {count(calls_before)}, and {takes}", None
    elif is_all:
        return f"{_name(row)} {lead_words(cause)}." if cause else None
    else:
        plain = f"{label} {takes}"
        reasoned = f"{plain}: it {lead_words(cause)}" if cause else None

    if pair.comparison.gpu.significant is False:
        return f"{plain}, {_why_even(share)}."
    if share < _MAIN_SHARE:
        if shared := [one for one in pair.reasons if one.change is None and one.variant != "fused"]:
            return f"Many changes add up: the run {lead_words(shared)}."
        return f"Many changes add up. The largest: {plain}."
    if reasoned or is_all or share > _NEARLY_ALL:
        return f"{reasoned or plain}."
    return f"{plain}: {percent(100 * share, 0)} of the difference."


def _why_elapsed(pair: Pair) -> str | None:
    """Name the part of the elapsed time, idle or busy, in which the sides differ more."""
    times = [side.analysis.elapsed for side in pair.profiled_sides]
    if len(times) < 2 or not (pair.speedup and pair.comparison and pair.comparison.gpu.elapsed_ns):
        return None
    parts = {
        "idle": [one.idle_ns for one in times if one],
        "busy": [one.busy_ns for one in times if one],
    }
    state, (ours, theirs) = max(parts.items(), key=lambda part: abs(part[1][0] - part[1][1]))
    return f"The GPU is {state} for {duration(ours)}, against {duration(theirs)} in the reference."


def _name(row: ChangeRow) -> str:
    return clipped(row.names_on("custom")[0], _NAME_LENGTH)


def _difference_ns(pair: Pair) -> float:
    return math.fsum(change.delta_ns for change in pair.changes)


def _why_even(share: float) -> str:
    is_offset = not 0 < share < 2
    return "but other changes offset that" if is_offset else "too little to move the whole run clearly"


def _number(value: int) -> str:
    return _NUMBERS[value] if value < len(_NUMBERS) else f"{value:,}"
