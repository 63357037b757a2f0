"""A finding, and the subject that each rule examines."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from kernelfoundry_gui.analysis.costs import ALL_PRIVATE_BYTES, ALL_SPILL_BYTES
from kernelfoundry_gui.analysis.findings.floor import Floor
from kernelfoundry_gui.analysis.lines.side_code import FoundCode
from kernelfoundry_gui.analysis.metrics import ATTAINED_SHARE, KernelMetrics
from kernelfoundry_gui.analysis.run import RunAnalysis
from kernelfoundry_gui.analysis.timing.kernels import RunKernel
from kernelfoundry_gui.model.profile import KernelProperties
from kernelfoundry_gui.model.quantities import unit_name
from kernelfoundry_gui.support.units import ratio

# A cause that can explain less of the time than this is noise.
NOTABLE = 0.1
# A limit that is less busy than this says nothing of how fast the kernel could be.
_FAR_LIMIT = 0.1
_LARGEST_GAIN = 100


class NamedLine(NamedTuple):
    """A source line that a finding is about, with the byte offset of an instruction that shows it."""

    file: str | None
    line: int | None
    offset: int

    @property
    def label(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file or f"the code at {self.offset:#x}"


@dataclass(frozen=True)
class Finding:
    id: str
    message: str
    evidence: str
    """The counters, their values and the threshold."""
    advice: str
    weight: float
    """Roughly the share of the kernel's time that it can explain, from 0 to 1. Only orders findings."""
    explains_bound: bool = False
    gain: float | None = None
    """How much faster the kernel could be. Of a kernel's findings, only the leading one keeps it."""
    gain_reason: str = ""
    """The gain's condition, such as `without the integer work`."""
    is_symptom: bool = False
    casts_doubt: bool = False
    """The other findings and the bound may be wrong because of this."""
    lines: tuple[NamedLine, ...] = ()
    action: str = ""
    """The advice in a few words, without a full stop, for the headline's Next line."""
    time_ns: float | None = None
    """For a finding about a model, the part of the run time that it is about."""
    saving_ns: float | None = None
    """How much of that its remedy could save. No two findings count the same time."""
    where: tuple[str, ...] = ()
    """The modules and functions that hold most of that time, or without stacks the operators."""
    is_ceiling: bool = False
    """The gain comes from a floor of needed work, so that no change can pass it."""
    is_shared: bool = False
    """It is about several kernels together, each of which has it."""
    quoted: str = ""
    """The name from the profile that the advice holds, if it holds one."""

    @property
    def gain_words(self) -> str:
        """The gain with its condition, such as `at most 1.13x faster at its floor`. Empty without one."""
        most = "at most " if self.is_ceiling else ""
        return f"{most}{ratio(self.gain)} faster {self.gain_reason}".strip() if self.gain else ""


class Stake(NamedTuple):
    """What a cause stands for, in the order of `Finding`'s fields."""

    weight: float
    explains_bound: bool
    gain: float | None
    gain_reason: str


@dataclass(frozen=True)
class Subject:
    analysis: RunAnalysis
    kernel: RunKernel
    metrics: KernelMetrics
    """The kernel's metrics, with roofs at the measured clock."""
    code: FoundCode | None = None
    floor: Floor | None = None

    @cached_property
    def properties(self) -> KernelProperties:
        return self.analysis.properties(self.kernel)

    @property
    def spill_share(self) -> float:
        return (self.properties.spill_bytes or 0) / ALL_SPILL_BYTES

    @property
    def private_share(self) -> float:
        return (self.properties.private_bytes or 0) / ALL_PRIVATE_BYTES

    @property
    def nearest(self) -> str | None:
        """The pipe or DRAM that is nearest to its attainable rate."""
        attained = self.metrics.attained
        return max(attained, key=lambda unit: attained[unit], default=None)

    @property
    def slack(self) -> float:
        """The share of the time that the nearest limit does not account for."""
        return max(1 - max(self.metrics.attained.values(), default=0), 0)

    def is_attained(self, unit: str) -> bool:
        return self.metrics.attained.get(unit, 0) >= ATTAINED_SHARE

    def excess(self, unit: str) -> float | None:
        return self.floor.excess(unit) if self.floor else None

    def headroom(self) -> tuple[float | None, str]:
        """Return the speed-up that brings the nearest limit to its attainable rate, and that condition."""
        if self.nearest is None or self.is_attained(self.nearest) or self.slack > 1 - _FAR_LIMIT:
            return None, ""
        rate = "attainable rate" if self.metrics.attainable(self.nearest) else "roof"
        return gain_from(self.slack), f"if {unit_name(self.nearest)} ran at its {rate}"

    def stake(self, share: float, condition: str = "") -> Stake:
        """Return the stake of a cause of waiting that could take this share of the time, if no limit did."""
        is_judged = self.metrics.bound is not None
        if share >= self.slack:
            return Stake(self.slack, is_judged, *self.headroom())
        condition = condition or "without this cause, as an estimate"
        return Stake(share, is_judged, gain_from(share), condition)

    def stake_of_work(self, unit: str, part: float, condition: str) -> Stake:
        """Return the stake of needless work, which is this part of what a pipe or DRAM does."""
        attained = self.metrics.attained
        rest = max((attained | {unit: attained[unit] * (1 - part)}).values())
        return Stake(max(min(attained[unit], 1) - rest, 0), True, gain_from(1 - rest), condition)

    @property
    def is_unsaturated(self) -> bool:
        """Return whether the counters show that no pipe, nor DRAM or L3, is saturated."""
        return self.metrics.bound == "latency"


def gain_from(share: float) -> float | None:
    """Return the speed-up from saving this share of the time, unless that is none or nearly all of it."""
    return 1 / (1 - share) if 0 < share <= 1 - 1 / _LARGEST_GAIN else None
