"""The speed-up of one run over another, on one basis for both."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from kernelfoundry_gui.analysis.timing.account import RunTime
from kernelfoundry_gui.analysis.timing.elapsed import elapsed_of
from kernelfoundry_gui.analysis.timing.interval import interval_of_steps, speedup_interval, why_no_interval
from kernelfoundry_gui.analysis.timing.same_work import SameWork, same_work
from kernelfoundry_gui.support.units import ratio

ReadingName = Literal["gpu", "elapsed", "same-work"]
Basis = Literal["iteration", "total", "wall_clock"]
# Launches of one run cannot show the drift between runs, so the whole interval must lie beyond this.
SMALLEST_CLEAR_DIFFERENCE = 0.01
# An interval that is unclear, and wider than this ratio, does not show that the sides are alike either.
_WIDE = 1.2
# Warm-up and hiccups seldom make it this wide. Other batches do.
_LOOSE = 2


@dataclass(frozen=True, eq=False)
class Speedup:
    custom: RunTime
    reference: RunTime
    reading: ReadingName = "gpu"

    @property
    def sides(self) -> dict[str, RunTime]:
        return {"custom side": self.custom, "reference": self.reference}

    @cached_property
    def basis(self) -> Basis | None:
        """Return the kind of time that is compared, or None if the sides have no kind in common."""
        sides = self.sides.values()
        if self.by_wall_clock and not all(map(_is_usable, sides)):
            return "wall_clock"
        if not all(side.time_ns for side in sides):
            return None
        return "iteration" if any(side.has_loop for side in sides) else "total"

    @property
    def times_ns(self) -> tuple[float | None, float | None]:
        """Return the custom side's time and the reference's, of the kind that `basis` and `reading` name."""
        if self.reading != "gpu":
            times = (
                self.elapsed_ns if self.reading == "elapsed" else self.same_work and self.same_work.times_ns
            )
            return times or (None, None)
        if self.basis == "wall_clock":
            return self.custom.ledger.run.wall_clock_ns, self.reference.ledger.run.wall_clock_ns
        return self.custom.time_ns, self.reference.time_ns

    @cached_property
    def elapsed_ns(self) -> tuple[float, float] | None:
        if self.basis != "iteration" or not (self.custom.has_loop and self.reference.has_loop):
            return None
        ours, theirs = map(elapsed_of, self.sides.values())
        return (ours.time_ns, theirs.time_ns) if ours and theirs else None

    @cached_property
    def same_work(self) -> SameWork | None:
        return same_work(self.custom, self.reference) if self.basis in ("iteration", "total") else None

    @property
    def common_share(self) -> float:
        """Return the share of both sides' GPU time that counts as the same work."""
        return sum(self.same_work.times_ns) / self.same_work.whole_ns if self.same_work else 0

    @property
    def factor(self) -> float | None:
        return quotient(*self.times_ns)

    @property
    def by_wall_clock(self) -> float | None:
        return quotient(self.custom.ledger.run.wall_clock_ns, self.reference.ledger.run.wall_clock_ns)

    @property
    def _is_gpu_time(self) -> bool:
        """Return whether the same work is all the work, so that this reading is as uncertain as GPU time."""
        return self.reading == "same-work" and math.isclose(self.common_share, 1)

    @property
    def why_no_interval(self) -> str | None:
        if self.basis == "wall_clock":
            return "its single times are not stored"
        if self.reading == "elapsed" and self._interval_of_steps:
            return None
        if self.reading != "gpu" and not self._is_gpu_time:
            return "noise is judged for GPU time only" if self.factor else None
        if not self.basis or self._interval_of_steps:
            return None
        return why_no_interval(self.custom) or why_no_interval(self.reference)

    @cached_property
    def interval(self) -> tuple[float, float] | None:
        if not self.factor or self.why_no_interval:
            return None
        return self._interval_of_steps or speedup_interval(self.custom, self.reference)

    @cached_property
    def _interval_of_steps(self) -> tuple[float, float] | None:
        """Return the interval from the steps' GPU times. Other steps would move elapsed time as much at most."""
        by_gpu = quotient(self.custom.time_ns, self.reference.time_ns)
        if not (self.same_work and self.factor and by_gpu):
            return None
        is_same_work = (
            abs((quotient(*self.same_work.times_ns) or 0) / by_gpu - 1) <= SMALLEST_CLEAR_DIFFERENCE
        )
        found = interval_of_steps(self.custom, self.reference, is_same_work)
        return found and (found[0] * self.factor / by_gpu, found[1] * self.factor / by_gpu)

    @property
    def is_loose(self) -> bool:
        """Return whether the steps differ so much that others might have given quite another speed-up."""
        found = self._interval_of_steps
        return found is not None and found[1] > _LOOSE * found[0]

    @property
    def cannot_tell(self) -> bool:
        """Return whether the interval holds both a notable win and no win at all, or the same for a loss."""
        return (
            self.significant is False
            and self.interval is not None
            and self.interval[1] > _WIDE * self.interval[0]
        )

    @property
    def significant(self) -> bool | None:
        if self.interval is None:
            return None
        low, high = self.interval
        return max(low, 1 / high) > 1 + SMALLEST_CLEAR_DIFFERENCE


def _is_usable(side: RunTime) -> bool:
    """Say whether the profile gives the time of one iteration of one benchmark."""
    return bool(side.time_ns) and not side.ledger.run.mixes_sizes


def quotient(custom_ns: float | None, reference_ns: float | None) -> float | None:
    """Return the speed-up that two times give, or None where either is missing."""
    return reference_ns / custom_ns if custom_ns and reference_ns else None


def faster_or_slower(factor: float) -> str:
    if round(factor, 2) == 1:
        return "the same speed"
    return f"{ratio(factor)} faster" if factor > 1 else f"{ratio(1 / factor)} slower"


def geometric_mean(values: Iterable[float | None]) -> float | None:
    known = [math.log(value) for value in values if value]
    return math.exp(math.fsum(known) / len(known)) if known else None
