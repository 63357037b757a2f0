"""One side's kernel, launch or whole run: its figures, findings and warnings, with their wording."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

from kernelfoundry_gui.analysis.findings import Finding, kernel_findings, run_gain
from kernelfoundry_gui.analysis.geometry import describe_launch
from kernelfoundry_gui.analysis.metrics import KernelMetrics
from kernelfoundry_gui.analysis.quality import kernel_notes, kernel_warnings
from kernelfoundry_gui.analysis.timing.kernels import RunKernel
from kernelfoundry_gui.analysis.verdict import describe_bound
from kernelfoundry_gui.model import units
from kernelfoundry_gui.views.words import time_words
from kernelfoundry_gui.workspace.pair import Side

WHOLE_RUN_ID = "all"
_KERNELS_WITH_FINDINGS = 6


class Focus(NamedTuple):
    kernel: str | None = None
    """A `KernelView.id`. None, or an id that the run lacks, means its main kernel."""
    launch: int | None = None


class Fact(NamedTuple):
    name: str
    value: float | None
    format: Callable[..., str]
    explanation: str = ""

    @property
    def text(self) -> str:
        return self.format(self.value)


class KernelFinding(NamedTuple):
    finding: Finding
    kernel: RunKernel
    share: float | None

    @property
    def run_gain(self) -> float | None:
        return run_gain(self.finding, self.share)


@dataclass(frozen=True)
class KernelView:
    """A kernel, launch or whole run. Figures are worked out on first use, so a list of these is cheap."""

    side: Side
    kernel: RunKernel | None
    """None for the whole run."""
    launch: int | None = None
    rated: bool = False

    @property
    def role(self) -> str:
        return self.side.role

    @property
    def id(self) -> str:
        """A name that is short enough for a URL, and the same when the profile is collected again."""
        if self.kernel is None:
            return WHOLE_RUN_ID
        checksum = zlib.crc32(self.kernel.kernel.full_name.encode(errors="replace"))
        return f"{checksum:08x}" + f".{self.kernel.part}" * (self.kernel.part > 1)

    @cached_property
    def metrics(self) -> KernelMetrics:
        if self.kernel is None:
            return self.side.analysis.summed_metrics(self.rated)
        return self.side.analysis.metrics(self.kernel, self.launch, self.rated)

    @property
    def _measured(self) -> KernelMetrics:
        return KernelView(self.side, self.kernel, self.launch).metrics if self.rated else self.metrics

    @property
    def share(self) -> float | None:
        return self.side.analysis.share(self.kernel) if self.kernel else None

    @property
    def share_text(self) -> str:
        if self.share:
            return units.percent(100 * self.share, 0)
        is_set_up = self.kernel and not (
            self.kernel.is_stand_in or self.side.analysis.is_counted(self.kernel)
        )
        return "set-up" if is_set_up else units.DASH

    @property
    def calls_text(self) -> str:
        calls, launched = (self.kernel.calls, self.kernel.launched) if self.kernel else (0, 0)
        return f"{calls:,}" + f" of {launched:,}" * (launched > calls)

    @property
    def shape(self) -> str | None:
        return describe_launch(self.kernel) if self.kernel else None

    @property
    def bound(self) -> str:
        return describe_bound(self.metrics, self.kernel)

    @cached_property
    def findings(self) -> list[KernelFinding]:
        """The kernel's findings. A whole run gets its largest kernels' causes, ranked by effect on it."""
        analysis, kernel = self.side.analysis, self.kernel
        if kernel:
            found = kernel_findings(analysis, kernel, self._measured)
            return [KernelFinding(finding, kernel, self.share) for finding in found]
        views = (KernelView(self.side, kernel) for kernel in analysis.counted[:_KERNELS_WITH_FINDINGS])
        causes = [one for view in views for one in view.findings if not one.finding.is_symptom]
        return sorted(
            causes, key=lambda one: (not one.finding.explains_bound, -one.finding.weight * (one.share or 0))
        )

    @cached_property
    def warnings(self) -> list[str]:
        return kernel_warnings(self.kernel, self._measured) if self.kernel else []

    @property
    def notes(self) -> list[str]:
        return kernel_notes(self.kernel, self._measured) if self.kernel else []

    @property
    def details(self) -> list[str]:
        """The launch shape, and what the compiler made of the kernel."""
        if self.kernel is None:
            return []
        made = self.side.analysis.properties(self.kernel)
        details = (
            self.shape,
            made.registers and f"{made.registers} registers",
            made.slm_bytes and f"{units.size(made.slm_bytes)} SLM",
            made.spill_bytes and f"{units.size(made.spill_bytes)} spilled",
        )
        return [detail for detail in details if isinstance(detail, str)]

    @property
    def time(self) -> Fact:
        ns, kernel = self.metrics.time_ns, self.kernel
        if kernel is None:
            return Fact("GPU time", ns, units.duration, f"GPU time {time_words(self.side.analysis.time)}")
        which = "the median" if self.launch is None else f"number {self.launch + 1}"
        among = f"{units.plural(kernel.calls, 'launch')} in {kernel.timed_by.group}"
        origin = f"{round(ns or 0):,} ns: {'the mean' if kernel.is_averaged else which} of {among}"
        return Fact("GPU time", ns, units.duration, origin if ns else "No usable time")

    @property
    def clock(self) -> Fact:
        return Fact("Clock", self.metrics.clock.value, units.megahertz, self.metrics.clock.explanation)

    @property
    def thread_states(self) -> list[Fact]:
        shares = {
            "Occupancy": self.metrics.occupancy,
            "Active": self.metrics.active,
            "Stalled": self.metrics.stalled,
        }
        return [Fact(name, share.value, units.percent, share.explanation) for name, share in shares.items()]

    @property
    def rates(self) -> Iterator[Fact]:
        """Operations per second for each data type that the kernel uses."""
        for name, per_ns in self.metrics.ops_per_ns.items():
            if per_ns:
                text = partial(units.amount, unit="op/s" if "INT" in name else "FLOP/s")
                yield Fact(name, per_ns * 1e9, text, "Slots × operations per slot / time: an upper bound.")


def focused(side: Side, focus: Focus, rated: bool = False) -> KernelView:
    """Return the view that `focus` names. If the run lacks it, use the main kernel or median launch."""
    analysis = side.analysis
    kernels = (*analysis.kernels, *analysis.transfers, None) if focus.kernel else ()
    kernel = next((k for k in kernels if KernelView(side, k).id == focus.kernel), analysis.main_kernel)
    exists = kernel and focus.launch is not None and not kernel.is_averaged and focus.launch < kernel.calls
    return KernelView(side, kernel, focus.launch if exists else None, rated)
