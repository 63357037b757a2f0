"""The doubts that arise where another reading of the same two runs disagrees with their GPU time."""

import math
from collections.abc import Iterator

from kernelfoundry_gui.analysis.compare import counts, steps
from kernelfoundry_gui.analysis.compare.doubt import Doubt, Outcome, doubt, reading
from kernelfoundry_gui.analysis.compare.measurement import times_without_counters
from kernelfoundry_gui.analysis.timing.speedup import Speedup

_EVEN, _NOTABLE = 0.02, 0.05
# The host's pace varies far more between runs than the GPU's.
_OTHER_PACE = 0.15
# A guess must matter by this much, since most runs allow several.
_FAR = 0.25
# How far from 1 a reading must be to point anywhere. Totals hold single launches, so they are noisier.
_CLEAR, _CLEAR_TOTALS = 0.01, 0.03
# Less common work than this share says nothing of the rest.
_SLIVER = 0.01


def reading_doubts(speedup: Speedup, factor: float) -> Iterator[Doubt]:
    """Yield the doubts of the readings that a user can make the headline."""
    if (work := speedup.same_work) and (speedup.common_share < _SLIVER or not all(work.times_ns)):
        yield doubt("nothing-shared")
    elif work and differs(factor, other := reading(*work.times_ns)):
        if (more := work.more_calls) == 1:
            yield doubt("same-work", other, common=speedup.common_share)
        else:
            yield doubt(
                "more-calls",
                other,
                side="custom side" if more > 1 else "reference",
                times=max(more, 1 / more),
            )
    # Most kernel benchmarks idle between launches, so it is no doubt that elapsed time merely differs.
    if speedup.elapsed_ns and differs(1, other := reading(*speedup.elapsed_ns), _OTHER_PACE):
        is_even = abs(math.log(factor)) < _EVEN or (speedup.significant is False and not speedup.cannot_tell)
        if is_even or math.log(other.factor) * math.log(factor) < 0:
            yield doubt("elapsed", other)


def further_doubts(speedup: Speedup, factor: float) -> Iterator[Doubt]:
    """Yield each guess that would change the result by much, and each other measure that reverses it."""
    for one in (*counts.other_counts(speedup), *counts.other_splits(speedup)):
        if one.other and (differs(factor, one.other, _FAR) or contradicts(factor, one.other)):
            yield one
    for one in steps.without_warm_up(speedup):
        if one.other and (differs(factor, one.other) or contradicts(factor, one.other)):
            yield one
    for one in (*counts.recorded_counts(speedup), *steps.first_steps(speedup)):
        if one.other and differs(factor, one.other):
            yield one
    for one in counts.suggested_counts(speedup):
        if one.other and differs(factor, one.other, _CLEAR_TOTALS):
            yield one
    if (totals := counts.totals(speedup)) and contradicts(factor, totals, _CLEAR_TOTALS):
        yield doubt("totals", totals)
    yield from counts.loops_outside(speedup, is_even=abs(math.log(factor)) < _EVEN)
    stored = [side.ledger.run.wall_clock_ns for side in speedup.sides.values()]
    if all(stored) and contradicts(factor, reading(*stored)):
        yield doubt("wall-clock", reading(*stored))
    if (times := times_without_counters(speedup)) and contradicts(factor, reading(*times)):
        yield doubt("counters", reading(*times))


def differs(factor: float, other: Outcome, by: float = _NOTABLE) -> bool:
    return abs(math.log(other.factor / factor)) > math.log1p(by)


def contradicts(factor: float, other: Outcome, clear: float = _CLEAR) -> bool:
    """Say whether `other` points the other way, or differs notably where `factor` is even."""
    ours, theirs = math.log(factor), math.log(other.factor)
    if abs(ours) < _EVEN and differs(factor, other):
        return True
    return ours * theirs < 0 and abs(theirs) > clear and abs(ours) > _CLEAR / 2


def reversed_by_counts(speedup: Speedup) -> Outcome | None:
    """Return the totals where differing guessed counts are all that keeps them from pointing the other way."""
    ours, theirs = (side.iterations for side in speedup.sides.values())
    totals = reading(*(side.ledger.total_ns for side in speedup.sides.values()))
    is_guessed = ours.count != theirs.count and ours.is_guess and theirs.is_guess
    return (
        totals
        if is_guessed and speedup.factor and contradicts(speedup.factor, totals, _CLEAR_TOTALS)
        else None
    )
