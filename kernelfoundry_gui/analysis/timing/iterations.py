"""How many iterations a run has, from a table's calls or from KernelFoundry's stored time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from kernelfoundry_gui.support.arrays import Flags, Floats, Ints

Evidence = Literal["user", "steps", "wall_clock", "pattern", "calls"]
FEWEST_CALLS = 5
# KernelFoundry profiles this many iterations of a benchmark.
_SEGMENT_ITERATIONS = range(5, 21)
# The host can add this much to an iteration, so a shorter wait says nothing of the launches in it.
_ORDINARY_HOST_NS = 40_000
_FILLS_WALL_CLOCK = (0.75, 1.1)
_LITTLE = 0.1


@dataclass(frozen=True)
class Iterations:
    count: int
    evidence: Evidence | None
    is_totals: bool = False
    """True if the user asked for totals, whatever loop there is."""
    with_ends: bool = False
    """What only the first or last pass runs is no set-up, since the other side's loop runs it too."""

    @property
    def is_guess(self) -> bool:
        return self.evidence in ("pattern", "calls")


NO_LOOP = Iterations(1, None)
TOTALS = Iterations(1, None, is_totals=True)


def repeats_with(calls: Ints, is_transfer: Flags, count: int) -> Flags:
    """Say which rows of a table belong to a loop of `count` iterations, a few set-up calls aside."""
    extra = calls % count
    # Uploads come in any number, so a copy must fit more closely than a kernel.
    is_close = np.where(is_transfer, 20 * extra <= count, 10 * extra <= calls)
    return (calls >= count) & is_close


def calls_agree(calls: Ints, times_ns: Floats, unlisted_ns: float, count: int) -> bool:
    """Say whether little of the kernels' time is unlisted, or repeats out of step with `count` iterations."""
    is_stray = (calls % count >= FEWEST_CALLS) & ~repeats_with(calls, np.zeros(len(calls), np.bool_), count)
    return bool(times_ns[is_stray].sum() + unlisted_ns <= _LITTLE * (times_ns.sum() + unlisted_ns))


def busiest_count(calls: Ints, is_transfer: Flags, fewest: int = FEWEST_CALLS) -> int | None:
    """Return the largest count of which most kernel launches' rows are whole multiples."""
    launches = calls if is_transfer.all() else calls[~is_transfer]
    for count in np.unique(launches[launches >= fewest])[::-1].tolist():
        if 2 * launches[launches % count == 0].sum() > launches.sum():
            return int(count)
    return None


def count_from_calls(calls: Ints, is_transfer: Flags, fewest: int = FEWEST_CALLS) -> int | None:
    """Return the iterations that a table's calls suggest, or None.

    A count that all repeated rows fit comes first. Otherwise the busiest rows may be layers within a step,
    so their count is lowered to one that most other rows repeat with. A few set-up rows would fit by chance.
    """
    repeated = calls[calls >= fewest]
    if len(repeated) and 10 * repeated.min() >= repeated.max():
        for common in (math.gcd(*repeated.tolist()), int(repeated.min())):
            if common >= fewest and (repeated % common <= 1).all():
                return common
    count = busiest_count(calls, is_transfer, fewest)
    if count is None:
        return None
    others = (calls % count > 0) & (calls >= fewest)

    def gain(lower: int) -> int:
        exact = others & (calls % lower == 0)
        if lower >= count or (count % lower and count >= 1.25 * lower):
            return 0
        most = 3 * exact.sum() >= 2 * others.sum() or 3 * calls[exact].sum() >= 2 * calls[others].sum()
        return int(exact.sum()) if most else 0

    best = max(np.unique(calls[others])[::-1].tolist(), key=gain, default=count)
    return int(best) if gain(best) else count


def count_from_wall_clock(
    likeliest: int, repeats: int, loop_ns: float, wall_ns: float, is_segment: bool
) -> int:
    """Return the divisor of `repeats` whose GPU time per iteration best explains the stored time."""
    low, high = (share * wall_ns for share in _FILLS_WALL_CLOCK)
    allowed = _divisors(repeats)
    if is_segment:
        allowed = [count for count in allowed if count >= _SEGMENT_ITERATIONS.start] or allowed
        usual = [count for count in allowed if count in _SEGMENT_ITERATIONS and likeliest % count == 0]
        if usual and loop_ns / usual[-1] <= high:
            likeliest = usual[-1]
    if wall_ns - _ORDINARY_HOST_NS <= loop_ns / likeliest <= high:
        return likeliest
    fitting = [count for count in allowed if low <= loop_ns / count <= high]
    # Counters can push the GPU's time above the stored one, but a count that needs no such excuse comes first.
    return min(
        fitting, key=lambda n: (loop_ns / n > 1.02 * wall_ns, abs(loop_ns / n - wall_ns)), default=likeliest
    )


def _divisors(number: int) -> Sequence[int]:
    small = [divisor for divisor in range(1, math.isqrt(number) + 1) if number % divisor == 0]
    return sorted({*small, *(number // divisor for divisor in small)})
