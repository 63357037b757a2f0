"""One side's kernel, launch or whole run: its figures, findings and warnings, with their wording."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

from kernelfoundry_gui.analysis.findings import Diagnosis, Finding, diagnose, run_findings, run_gain
from kernelfoundry_gui.analysis.findings.floor import NEARLY_ALL
from kernelfoundry_gui.analysis.findings.model import saving_of
from kernelfoundry_gui.analysis.geometry import describe_launch
from kernelfoundry_gui.analysis.ideal import one_iteration
from kernelfoundry_gui.analysis.metrics import KernelMetrics
from kernelfoundry_gui.analysis.operators import OperatorTime, operator_of
from kernelfoundry_gui.analysis.quality import kernel_notes, kernel_warnings
from kernelfoundry_gui.analysis.timing.kernels import RunKernel
from kernelfoundry_gui.analysis.verdict import describe_bound
from kernelfoundry_gui.model.quantities import unit_name
from kernelfoundry_gui.support import units
from kernelfoundry_gui.support.groups import grouped
from kernelfoundry_gui.support.text import name_id
from kernelfoundry_gui.views.words import time_words
from kernelfoundry_gui.workspace.pair import Side

WHOLE_RUN_ID = "all"
NO_KERNEL_ID = "none"
_JOINED_BY = "_"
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
    kernel: RunKernel | None
    """None for a finding about the whole run."""
    share: float | None
    is_done: bool = False

    @property
    def run_gain(self) -> float | None:
        return None if self.finding.is_shared else run_gain(self.finding, self.share)


def said_once(found: Iterable[KernelFinding]) -> list[KernelFinding]:
    """Return the findings, with each repeat moved into the evidence of the first."""
    return [_with_its_repeats(*same) for same in grouped(found, _what_it_says).values()]


def _what_it_says(found: KernelFinding) -> object:
    """Return what is the same for a kernel's launch shapes, and for the kernels that exceed one floor."""
    finding = found.finding
    if finding.is_shared:
        return finding.message
    return found.kernel and found.kernel.kernel.base_name, finding.id, finding.action


def _with_its_repeats(first: KernelFinding, *repeats: KernelFinding) -> KernelFinding:
    others = (one for one in repeats if one.finding.message != first.finding.message)
    lines = [f"Likewise {one.kernel.display_name()}: {one.finding.message}" for one in others if one.kernel]
    evidence = "\n".join([first.finding.evidence, *lines])
    return first._replace(finding=replace(first.finding, evidence=evidence))


@dataclass(frozen=True)
class KernelView:
    """A kernel, launch or whole run. Figures are worked out on first use, so a list of these is cheap."""

    side: Side
    kernel: RunKernel | None
    """None for the whole run, and for a sum of some of its kernels."""
    launch: int | None = None
    rated: bool = False
    summed: tuple[RunKernel, ...] = ()

    @property
    def role(self) -> str:
        return self.side.role

    @property
    def id(self) -> str:
        return WHOLE_RUN_ID if self.is_whole_run else kernels_id(self.kernels)

    @property
    def is_whole_run(self) -> bool:
        return not self.kernels

    @property
    def kernels(self) -> tuple[RunKernel, ...]:
        """The one kernel, or those that are summed. Empty for the whole run."""
        return (self.kernel,) if self.kernel else self.summed

    @property
    def operator(self) -> OperatorTime | None:
        """The operator that launched all of its kernels, if there is one."""
        operators = {operator_of(self.side.analysis, kernel) for kernel in self.kernels}
        return operators.pop() if len(operators) == 1 else None

    @cached_property
    def metrics(self) -> KernelMetrics:
        if self.summed:
            span = "an iteration" if self.side.analysis.time.has_loop else "the run"
            one = f"{self.summed[0].display_name(with_shape=False)}, all launches of {span}"
            name = f"{len(self.summed):,} kernels, summed" if len(self.summed) > 1 else one
            return self.side.analysis.metrics_of_sum(self.summed, name, self.rated)
        if self.kernel is None:
            return self.side.analysis.summed_metrics(self.rated)
        return self.side.analysis.metrics(self.kernel, self.launch, self.rated)

    @property
    def measured(self) -> KernelMetrics:
        return replace(self, rated=False).metrics if self.rated else self.metrics

    @property
    def share(self) -> float | None:
        return self.side.analysis.share(self.kernel) if self.kernel else None

    @property
    def is_nearly_all(self) -> bool:
        """Whether its kernels take nearly all of the run time."""
        shares = map(one_iteration(self.side.analysis).share, self.kernels)
        return self.is_whole_run or sum(filter(None, shares)) >= NEARLY_ALL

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
        if self.kernel and self.kernel.kernel.is_remainder:
            return units.DASH
        calls, launched = (self.kernel.calls, self.kernel.launched) if self.kernel else (0, 0)
        return f"{calls:,} of {launched:,}" if launched > calls else f"{calls:,}"

    @property
    def shape(self) -> str | None:
        return describe_launch(self.kernel) if self.kernel else None

    @property
    def bound(self) -> str:
        operator = self.operator
        if (
            operator
            and not self.metrics.has_counters
            and (how := saving_of(self.side.analysis, operator).how)
        ):
            return f"could be {how}"
        if operator and operator.floor_ns and operator.call_ns and not self.metrics.has_counters:
            factor, limit = (
                operator.call_ns / operator.floor_ns,
                unit_name(operator.estimates[0][0].bound or ""),
            )
            return f"{units.ratio(factor)} its {limit} floor"
        return describe_bound(self.metrics, self.kernel)

    @property
    def operator_facts(self) -> list[Fact]:
        """One call of its operator: what it needs, and the rates that this gives."""
        one = self.operator
        if one is None or one.flops is None or one.bytes is None or not one.call_ns:
            return []
        needed = "Needed by the operator's shapes, not counted"
        arithmetic = [
            Fact("Needed FLOPs", one.flops, partial(units.amount, unit="FLOP"), needed),
            Fact("Rate", one.flops / one.call_ns * 1e9, partial(units.amount, unit="FLOP/s"), needed),
        ]
        floor = [Fact("Floor", one.floor_ns, units.duration, "At the rated clock, with a cold cache")]
        return [
            Fact(
                "A call",
                one.call_ns,
                units.duration,
                "The GPU time of one call of the operator, all its kernels",
            ),
            *floor * (one.floor_ns is not None),
            *arithmetic * (one.flops > 0),
            Fact("Needed bytes", one.bytes, units.size, needed),
            Fact("Bandwidth", one.bytes / one.call_ns, units.bandwidth, needed),
        ]

    @cached_property
    def diagnosis(self) -> Diagnosis:
        side, kernel = self.side, self.kernel
        if kernel is None:
            return Diagnosis([])
        return diagnose(side.analysis, kernel, self.measured, side.code.of(kernel.kernel), side.graph)

    @cached_property
    def findings(self) -> list[KernelFinding]:
        """The kernel's findings. A whole run gets its largest kernels' causes, ranked by effect on it."""
        analysis, is_done = self.side.analysis, bool(self.diagnosis.is_done)
        if self.kernel:
            return [KernelFinding(one, self.kernel, self.share, is_done) for one in self.diagnosis.findings]
        views = (
            KernelView(self.side, one) for one in (self.summed or analysis.counted)[:_KERNELS_WITH_FINDINGS]
        )
        found = [one for view in views for one in view.findings]
        found.sort(key=lambda one: (not one.finding.explains_bound, -one.finding.weight * (one.share or 0)))
        return said_once(one for one in found if one.finding.explains_bound or not one.finding.is_symptom)

    @property
    def findings_with_the_runs(self) -> list[KernelFinding]:
        return [
            *(KernelFinding(finding, None, 1) for finding in run_findings(self.side.analysis, self.side.job)),
            *self.findings,
        ]

    @cached_property
    def warnings(self) -> list[str]:
        return kernel_warnings(self.kernel, self.measured) if self.kernel else []

    @property
    def notes(self) -> list[str]:
        return kernel_notes(self.kernel, self.measured) if self.kernel else []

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


def kernel_id(kernel: RunKernel) -> str:
    """Return a name that is short enough for a URL, and the same when the profile is collected again."""
    return name_id(kernel.kernel.full_name) + (f".{kernel.part}" if kernel.part > 1 else "")


def kernels_id(kernels: Sequence[RunKernel]) -> str:
    return _JOINED_BY.join(map(kernel_id, kernels))


def focused(side: Side, focus: Focus, rated: bool = False) -> KernelView:
    """Return the view that `focus` names. If the run lacks it, use the main kernel or median launch."""
    analysis, ids = side.analysis, set(focus.kernel.split(_JOINED_BY) if focus.kernel else ())
    wanted = ids - {WHOLE_RUN_ID}
    named = [k for k in (*analysis.kernels, *analysis.transfers) if kernel_id(k) in wanted] if wanted else []
    summed = tuple(filter(set(named).__contains__, analysis.time.counted)) if len(named) > 1 else ()
    if summed or WHOLE_RUN_ID in ids:
        return KernelView(side, None, rated=rated, summed=summed)
    kernel = next(iter(named), analysis.main_kernel)
    exists = kernel and focus.launch is not None and not kernel.is_averaged and focus.launch < kernel.calls
    return KernelView(side, kernel, focus.launch if exists else None, rated)
