"""Findings say why a kernel takes its time and what to try. Each comes from a function in `RULES`."""

from collections.abc import Callable

from kernelfoundry_gui.analysis.findings import host, measurement, memory, pipes, threads
from kernelfoundry_gui.analysis.findings.finding import Finding, Subject
from kernelfoundry_gui.analysis.metrics import KernelMetrics
from kernelfoundry_gui.analysis.run import RunAnalysis
from kernelfoundry_gui.analysis.timing.kernels import RunKernel

__all__ = ["Finding", "kernel_findings", "run_findings", "run_gain"]

RULES: tuple[Callable[[Subject], Finding | None], ...] = (
    measurement.above_roof,
    measurement.too_short,
    measurement.throttled_clock,
    host.launch_gaps,
    memory.dram_saturated,
    memory.l3_saturated,
    memory.slm_bank_conflicts,
    memory.poor_cache_reuse,
    pipes.integer_heavy,
    pipes.fp64_slow,
    pipes.pipe_saturated,
    pipes.pipes_share_load,
    pipes.xmx_unused,
    threads.small_grid,
    threads.low_occupancy,
    threads.partial_simd,
    threads.register_spills,
    threads.stalls,
)
RUN_RULES: tuple[Callable[[RunAnalysis], Finding | None], ...] = (host.host_bound,)


def kernel_findings(analysis: RunAnalysis, kernel: RunKernel, metrics: KernelMetrics) -> list[Finding]:
    """Return a kernel's findings: doubts, what explains the bound, the rest by effect, then symptoms."""
    if kernel.kernel.is_transfer:
        return []
    subject = Subject(analysis, kernel, metrics)
    found = [finding for rule in RULES if (finding := rule(subject))]
    return sorted(found, key=lambda f: (not f.casts_doubt, not f.explains_bound, f.is_symptom, -f.weight))


def run_findings(analysis: RunAnalysis) -> list[Finding]:
    """Return the findings about the run as a whole. Their gains are the run's, in wall-clock time."""
    return [finding for rule in RUN_RULES if (finding := rule(analysis))]


def run_gain(finding: Finding, share: float | None) -> float | None:
    """Return the most that the whole run gains, by Amdahl's law, if the kernel takes `share` of it."""
    if finding.gain is None or share is None:
        return None
    return 1 / (1 - share + share / finding.gain)
