"""The differences between twins, which add up to that between the two run times."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from kernelfoundry_gui.analysis.changes.alignment import Aligner, Portion, Twins
from kernelfoundry_gui.analysis.run import RunAnalysis
from kernelfoundry_gui.analysis.timing.interval import FEWEST_LAUNCHES

Status = Literal["changed", "same", "new", "gone"]

# Launches of one run cannot show the drift between runs, so a smaller difference is always noise.
_DRIFT = 0.02
# The same, for a kernel with too few launches to show its own noise.
_UNJUDGED = 0.05
# Many rows are judged at once, so each needs more than the usual two standard errors.
_STANDARD_ERRORS = 3
# The standard error of a median of normal noise, over its median deviation, times the root of the count.
_ERROR_OF_MEDIAN = 1.48 * 1.25
_NOTABLE_SHARE = 0.01


@dataclass(frozen=True, eq=False)
class Change:
    twins: Twins

    @cached_property
    def custom_ns(self) -> float:
        return math.fsum(part.time_ns for part in self.twins.custom)

    @cached_property
    def reference_ns(self) -> float:
        return math.fsum(part.time_ns for part in self.twins.reference)

    @property
    def delta_ns(self) -> float:
        return self.custom_ns - self.reference_ns

    @cached_property
    def noise_ns(self) -> float:
        """The largest difference that chance would explain."""
        scatter = math.hypot(*map(_scatter_ns, (*self.twins.custom, *self.twins.reference)))
        return max(scatter, _DRIFT * max(self.custom_ns, self.reference_ns))

    @property
    def status(self) -> Status:
        if not (self.twins.custom and self.twins.reference):
            return "new" if self.twins.custom else "gone"
        return "changed" if abs(self.delta_ns) > self.noise_ns else "same"

    @property
    def is_transfer(self) -> bool:
        return all(part.kernel.kernel.is_transfer for part in (*self.twins.custom, *self.twins.reference))


def _scatter_ns(part: Portion) -> float:
    times = part.kernel.times()
    times = times[times > 0]
    if part.kernel.is_averaged or len(times) < FEWEST_LAUNCHES or not part.kernel.time_ns:
        return _UNJUDGED * part.time_ns / math.sqrt(2)
    middle = len(times) // 2
    deviation = float(np.partition(np.abs(times / part.kernel.time_ns - 1), middle)[middle])
    # A few launches often understate their own scatter.
    deviation *= 1 + FEWEST_LAUNCHES / len(times)
    return _STANDARD_ERRORS * _ERROR_OF_MEDIAN * deviation / math.sqrt(len(times)) * part.time_ns


def changes(custom: RunAnalysis, reference: RunAnalysis) -> list[Change]:
    """Return a change for everything in either run time, the largest difference first."""
    found = map(Change, Aligner(custom, reference).twins())
    return sorted(found, key=lambda change: (-abs(change.delta_ns), -change.custom_ns))


def slowdowns(found: Sequence[Change], percent: float) -> Iterator[Change]:
    """Yield what holds 1 % of the custom run and is clearly more than `percent` slower.

    A new kernel has no twin, so all new kernels are set against all that are gone, and new copies likewise.
    """
    candidates = [change for change in found if change.twins.custom and change.twins.reference]
    for is_transfer in (False, True):
        lone = [c for c in found if c.status in ("new", "gone") and c.is_transfer == is_transfer]
        new, gone = [p for c in lone for p in c.twins.custom], [p for c in lone for p in c.twins.reference]
        candidates += [Change(Twins(new, gone))] if new and gone else []
    least_ns = _NOTABLE_SHARE * math.fsum(change.custom_ns for change in found)
    for change in candidates:
        if (
            change.custom_ns >= least_ns
            and change.delta_ns - change.noise_ns > percent / 100 * change.reference_ns
        ):
            yield change
