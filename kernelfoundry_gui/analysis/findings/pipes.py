"""Findings about the XVE pipes."""

from kernelfoundry_gui.analysis.findings.finding import Finding, Stake, Subject
from kernelfoundry_gui.analysis.findings.memory import is_reread
from kernelfoundry_gui.analysis.metrics import SATURATED_PCT
from kernelfoundry_gui.analysis.verdict import is_waiting
from kernelfoundry_gui.support.units import percent

INTEGER_PCT = 40
INTEGER_OVER_FLOAT = 2
# Cutting instructions pays once a pipe's time reaches this share of memory's.
PIPE_OVER_DRAM = 0.8
FP64_PCT = 10
VECTOR_BUSY_PCT = 2
XMX_IDLE_PCT = 0.01


def _integer_pct(subject: Subject) -> float | None:
    """Return ALU1's utilisation less its known MATH and FP64 work."""
    alu1 = subject.metrics.pipes["ALU1"]
    if alu1.utilization.value is None:
        return None
    return alu1.utilization.value - (alu1.type_pct("MATH") or 0) - (alu1.type_pct("FP64") or 0)


def _pipe_stake(subject: Subject, pipe: str, load_pct: float, condition: str) -> Stake:
    """Return the stake of work that takes this much of a pipe. It can explain its own time, up to the next limit."""
    stake = subject.stake_of_work(pipe, load_pct / subject.metrics.loads[pipe], condition)
    return stake._replace(weight=min(load_pct / 100, stake.weight + subject.slack))


def _integer_advice(subject: Subject) -> str:
    """Return the advice where no line is known to be at fault. One that is brings its own."""
    found = subject.code
    if found and found.code and found.code.assembly and not found.is_refused:
        return (
            "In the dump, neither addresses nor divisions are most of the work. The source lines with the most "
            "ALU1 slots are the ones to simplify."
        )
    first = (
        "Compute several outputs per work-item: the same data is loaded again and again, and this removes loads "
        "and their address arithmetic together. Then"
        if is_reread(subject.metrics)
        else "Unless the algorithm is integer by nature, this is address arithmetic. Let each work-item handle "
        "several neighbouring elements, and"
    )
    # An integer division goes through a reciprocal, so it would show as MATH.
    alu1, division = subject.metrics.pipes["ALU1"], ""
    if alu1.type_pct("MATH") or (alu1.is_lower_bound and not is_reread(subject.metrics)):
        division = " If an index takes a division or modulo by a run-time value, multiply and shift instead."
    return (
        f"{first} load blocks: sycl::vec, intel_sub_group_block_read in OpenCL, or tensor descriptors in Triton."
        f"{division}{'' if found else ' A compiler dump would name the lines.'}"
    )


def integer_heavy(subject: Subject) -> Finding | None:
    loads, integer = subject.metrics.loads, _integer_pct(subject)
    if integer is None or "ALU0" not in loads:
        return None
    floating = max(loads["ALU0"], loads.get("ALU2", 0), loads["ALU1"] - integer)
    if integer < max(INTEGER_PCT, INTEGER_OVER_FLOAT * floating, PIPE_OVER_DRAM * loads.get("DRAM", 0)):
        return None
    alu1 = subject.metrics.pipes["ALU1"]
    caveat = "" if alu1.types else " Data types were not collected, so all of ALU1 is taken as integer work."
    return Finding(
        "integer-heavy",
        f"Integer work fills {percent(integer, 0)} of ALU1; floating point reaches {percent(floating)}.",
        f"{alu1.utilization.explanation}\nThreshold: {INTEGER_PCT} %, and {INTEGER_OVER_FLOAT}× any "
        f"floating-point pipe.{caveat}",
        _integer_advice(subject),
        *_pipe_stake(subject, "ALU1", integer, "without the integer work"),
        action="Compute several outputs per work-item",
    )


def fp64_slow(subject: Subject) -> Finding | None:
    metrics, family = subject.metrics, subject.metrics.gpu.family
    if family is None or family.ops_per_slot.get("FP64") == family.ops_per_slot["FP32"]:
        return None
    pipe = metrics.pipes[family.fp64_pipe]
    fp64 = pipe.type_pct("FP64")
    if fp64 is None or fp64 < FP64_PCT:
        return None
    return Finding(
        "fp64-slow",
        f"FP64 takes {percent(fp64, 0)} of {family.fp64_pipe}, and {family.name} runs it far slower than FP32.",
        f"{pipe.types['FP64'].explanation}\nThreshold: {FP64_PCT} % of the pipe's peak.",
        "Look for unintended doubles: literals without f, and exp or sqrt from <cmath> in place of sycl::. "
        "In OpenCL, -cl-single-precision-constant does the first; in Triton, cast to tl.float32.",
        *_pipe_stake(subject, family.fp64_pipe, fp64, "without the FP64 work"),
        action="Use single precision where you can",
    )


def xmx_unused(subject: Subject) -> Finding | None:
    metrics, loads = subject.metrics, subject.metrics.loads
    if metrics.bound not in ("ALU0", "ALU1") or not {"ALU0", "ALU2"} <= loads.keys():
        return None
    vector = loads["ALU0"] - (metrics.pipes["ALU0"].type_pct("FP64") or 0)
    if loads["ALU2"] > XMX_IDLE_PCT or vector < max(VECTOR_BUSY_PCT, loads.get("DRAM", 0)):
        return None
    return Finding(
        "xmx-unused",
        "The kernel is compute bound on the vector pipes while the matrix engines are idle.",
        f"XMX {percent(loads['ALU2'])}, ALU0 {percent(loads['ALU0'])}, bound by {metrics.bound}.\n"
        f"Threshold: XMX under {XMX_IDLE_PCT} %, and FP16 or FP32 work above {VECTOR_BUSY_PCT} % and DRAM's load.",
        "If the work is a matrix product or convolution, move it to XMX in fp16, bf16 or int8: joint_matrix "
        "in SYCL, intel_sub_group_*_matrix_mad in OpenCL, tl.dot in Triton, or call oneDNN.",
        max(loads["ALU0"], loads.get("ALU1", 0)) / 100,
        action="Move any matrix product to XMX",
    )


def pipes_share_load(subject: Subject) -> Finding | None:
    """Return a finding where the XVEs mostly execute, with their work spread over both vector pipes."""
    metrics, active = subject.metrics, subject.metrics.active
    if not subject.is_unsaturated or is_waiting(metrics) or active.value is None:
        return None
    alu0, alu1 = metrics.loads["ALU0"], metrics.loads["ALU1"]
    if min(active.value, alu0 + alu1) < SATURATED_PCT:
        return None
    return Finding(
        "pipes-share-load",
        f"XVEs are active {percent(active.value, 0)} of the time, with ALU0 and ALU1 at "
        f"{percent(alu0 + alu1, 0)} together.",
        f"{active.explanation} = {percent(active.value)}; ALU0 {percent(alu0)} + ALU1 {percent(alu1)}.\n"
        f"Threshold: {SATURATED_PCT} % for both, with no unit saturated on its own.",
        "The time goes into executing instructions, so run fewer: simplify indexing, hoist common terms out "
        "of loops, and handle several elements per instruction with vector types.",
        subject.slack / 2,
        True,
        action="Run fewer instructions",
    )
