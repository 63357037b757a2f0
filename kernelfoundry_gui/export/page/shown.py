"""The kernel, launch or whole run that one side shows."""

import zlib
from dataclasses import dataclass

from kernelfoundry_gui.analysis.findings import Finding, kernel_findings
from kernelfoundry_gui.analysis.metrics import KernelMetrics
from kernelfoundry_gui.analysis.quality import kernel_notes, kernel_warnings
from kernelfoundry_gui.analysis.timing.kernels import RunKernel
from kernelfoundry_gui.workspace.selection import Pair, Side, run_label

WHOLE_RUN_ID = "all"
_KERNELS_WITH_FINDINGS = 6


@dataclass(frozen=True)
class Focus:
    kernel: str | None = None
    """A `kernel_id`, or `WHOLE_RUN_ID`. None, or an id that the run lacks, means its main kernel."""
    launch: int | None = None


@dataclass(frozen=True)
class KernelFinding:
    finding: Finding
    kernel: RunKernel
    share: float | None


@dataclass(frozen=True)
class Shown:
    side: Side
    kernel: RunKernel | None
    """None for the whole run."""
    launch: int | None
    metrics: KernelMetrics
    findings: list[KernelFinding]
    warnings: list[str]
    notes: list[str]

    @property
    def role(self) -> str:
        return self.side.role


def kernel_id(kernel: RunKernel) -> str:
    """Short enough for a URL, and the same when the profile is collected again."""
    return f"{zlib.crc32(kernel.kernel.full_name.encode(errors='replace')):08x}" + f".{kernel.part}" * (
        kernel.part > 1
    )


def show(side: Side, focus: Focus, rated: bool = False) -> Shown:
    analysis = side.analysis
    named = (
        k for k in (*analysis.kernels, *analysis.transfers) if focus.kernel and kernel_id(k) == focus.kernel
    )
    kernel = None if focus.kernel == WHOLE_RUN_ID else next(named, analysis.main_kernel)
    if kernel is None:
        return Shown(side, None, None, analysis.summed_metrics(rated), _run_findings(side), [], [])
    exists = focus.launch is not None and not kernel.is_averaged and 0 <= focus.launch < kernel.calls
    launch = focus.launch if exists else None
    measured = analysis.metrics(kernel, launch)
    return Shown(
        side,
        kernel,
        launch,
        analysis.metrics(kernel, launch, rated=True) if rated else measured,
        _findings(side, kernel, measured),
        kernel_warnings(kernel, measured),
        kernel_notes(kernel, measured),
    )


def like_for_like(focus: Focus, side: Side) -> Focus:
    """Unless a kernel was picked, a run of several is compared whole: one fused kernel replaces them all."""
    return Focus(WHOLE_RUN_ID) if focus == Focus() and len(side.analysis.time.counted) > 1 else focus


def _findings(side: Side, kernel: RunKernel, metrics: KernelMetrics) -> list[KernelFinding]:
    share = side.analysis.share(kernel)
    return [
        KernelFinding(finding, kernel, share) for finding in kernel_findings(side.analysis, kernel, metrics)
    ]


def _run_findings(side: Side) -> list[KernelFinding]:
    """The largest kernels' causes, by their effect on the run's time."""
    kernels = side.analysis.counted[:_KERNELS_WITH_FINDINGS]
    found = [one for kernel in kernels for one in _findings(side, kernel, side.analysis.metrics(kernel))]
    causes = [one for one in found if not one.finding.is_symptom]
    return sorted(
        causes, key=lambda one: (not one.finding.explains_bound, -one.finding.weight * (one.share or 0))
    )


def caption(pair: Pair, *sides: Side) -> str:
    """Goes with a figure that leaves the page, so that it still says what it is."""
    names = (f"{side.label}" + (f" ({side.failure})" if side.failure else "") for side in sides)
    run = f", {run_label(sides[0].run)}" if len(pair.runs) > 1 else ""
    return " against ".join(names) + run + (", modelled data" if pair.modelled else "")
