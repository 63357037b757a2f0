"""Findings about how the launch fills the GPU."""

import math

from kernelfoundry_gui.analysis.costs import GROUP_CLOCKS
from kernelfoundry_gui.analysis.findings.code import LARGE_REGISTER_FILE
from kernelfoundry_gui.analysis.findings.finding import Finding, Stake, Subject, gain_from
from kernelfoundry_gui.analysis.geometry import work_groups
from kernelfoundry_gui.analysis.measure import Measure
from kernelfoundry_gui.analysis.verdict import STALLED_PCT, is_waiting
from kernelfoundry_gui.hardware.families import HPG
from kernelfoundry_gui.model.quantities import OCCUPANCY_LIMITS, PIPES
from kernelfoundry_gui.support.units import bandwidth, percent, plural, size

OCCUPANCY_PCT = 40
THREADS_PER_XVE = 2
LANES_USED_PCT = 90
EXPECTED_WAIT_SHARE = 0.75
TINY_THREADS = 2
DISPATCH_PCT = 25
_EVERY_THREAD = "if speed grew with every added thread"


def _usable_share(subject: Subject) -> float:
    """Return the share of the thread slots that the register file in use leaves. The large one takes two each."""
    return 0.5 if (subject.properties.registers or 0) >= LARGE_REGISTER_FILE else 1


def _thread_slots(subject: Subject) -> int:
    gpu = subject.metrics.gpu
    return round((gpu.xves or 0) * gpu.threads_per_xve * _usable_share(subject))


def _occupancy_limit(subject: Subject) -> tuple[str, Measure] | None:
    """Return what VTune says caps occupancy the most, and that cap, if it is a low one."""
    readings = {cause: subject.metrics.readings.get(f"limit.{cause}_pct") for cause in OCCUPANCY_LIMITS}
    low = [(r.value, cause, r.label) for cause, r in readings.items() if r and 0 < r.value < OCCUPANCY_PCT]
    if not low:
        return None
    value, cause, label = min(low)
    return cause, Measure(value, label)


def low_occupancy(subject: Subject) -> Finding | None:
    """Return a finding where few thread slots are filled, or can be, and no unit is known to be saturated."""
    metrics, occupancy, limit = subject.metrics, subject.metrics.occupancy, _occupancy_limit(subject)
    sentences = []
    if occupancy.value is not None:
        waits = ", too few to hide the stalls" if is_waiting(metrics) else ""
        sentences.append(f"Only {percent(occupancy.value, 0)} of the thread slots are filled{waits}.")
    if limit:
        cause, cap = limit
        sentences.append(f"{cause[0].upper()}{cause[1:]} limits occupancy to {percent(cap.value, 0)}.")
        occupancy = cap if occupancy.value is None else occupancy
    filled = (occupancy.value or 0) / _usable_share(subject)
    if not 0 < filled < OCCUPANCY_PCT or metrics.bound not in ("latency", None):
        return None
    properties = subject.properties
    limits = [f"{size(properties.slm_bytes)} of local memory per work-group"] if properties.slm_bytes else []
    if _usable_share(subject) < 1:
        limits.append("the large register file, which halves the threads")
    return Finding(
        "low-occupancy",
        " ".join(sentences),
        f"{occupancy.explanation} = {percent(occupancy.value)}\nThreshold: {OCCUPANCY_PCT} % of the slots "
        "that the register file leaves, with no resource known to be at its limit."
        + (f"\nThe kernel uses {' and '.join(limits)}." if limits else ""),
        "Launch more or larger work-groups, use less local memory per group, and keep the default register "
        "file unless it spills. In Triton, raise num_warps or shrink the blocks.",
        *subject.stake(1 - filled / 100, _EVERY_THREAD),
        is_symptom=True,
        action="Keep more threads in flight",
    )


def small_grid(subject: Subject) -> Finding | None:
    gpu, shape = subject.metrics.gpu, subject.kernel.kernel.shape
    groups = work_groups(subject.kernel)
    if not (groups and shape and shape.simd and shape.group_size and gpu.xves and gpu.family):
        return None
    cores = gpu.xves // gpu.family.xves_per_core
    threads = groups * math.ceil(shape.group_size / shape.simd)
    room = _thread_slots(subject)
    too_few = groups < cores or threads < THREADS_PER_XVE * gpu.xves * _usable_share(subject)
    if not too_few or subject.metrics.bound not in ("latency", None):
        return None
    return Finding(
        "small-grid",
        f"{plural(groups, 'work-group')} with {plural(threads, 'thread')} in all cannot fill "
        f"{cores} Xe-cores with room for {room:,}.",
        f"{subject.kernel.kernel.suffix}: {groups:,} × ⌈{shape.group_size} / {shape.simd}⌉ threads.\n"
        f"Threshold: fewer groups than Xe-cores, or under {THREADS_PER_XVE} threads per XVE (half that with "
        "the large register file).",
        "Split the work further: less per work-item, a split reduction (split-K), or several small problems "
        "in one launch.",
        *subject.stake(1 - min(threads / room, groups / cores), _EVERY_THREAD),
        action="Split the work further",
    )


def tiny_groups(subject: Subject) -> Finding | None:
    """Return a finding where work-groups of a thread or two come about as fast as they can be dispatched."""
    metrics, shape, groups = subject.metrics, subject.kernel.kernel.shape, work_groups(subject.kernel)
    if not (groups and shape and shape.group_size and metrics.bound and metrics.time_ns and metrics.roof_ghz):
        return None
    simd = shape.simd or subject.properties.simd or 16
    threads = math.ceil(shape.group_size / simd)
    clocks = metrics.time_ns * metrics.roof_ghz
    share = GROUP_CLOCKS * groups / clocks
    if threads > TINY_THREADS or groups <= _thread_slots(subject) or 100 * share < DISPATCH_PCT:
        return None
    return Finding(
        "tiny-groups",
        f"{groups:,} work-groups of {plural(threads, 'thread')} start, one every {clocks / groups:.2g} clocks, so "
        f"dispatch could take {percent(100 * min(share, 1), 0)} of the time.",
        f"{subject.kernel.kernel.suffix}: {groups:,} groups in {clocks:,.0f} clocks, at an estimated one clock each.\n"
        f"Threshold: at most {TINY_THREADS} threads a group, and {DISPATCH_PCT} % of the time.",
        "Launch only groups that have work, and give each more: a larger local range in SYCL and OpenCL, larger "
        "blocks and num_warps in Triton, or a fixed grid that loops over the work.",
        # Larger groups would also fill the lanes that these leave empty.
        *subject.stake(max(share, 1 - shape.group_size / (threads * simd))),
        action="Launch fewer, larger work-groups",
    )


def partial_simd(subject: Subject) -> Finding | None:
    shape = subject.kernel.kernel.shape
    if not (shape and shape.simd and shape.group_size):
        return None
    lanes = math.ceil(shape.group_size / shape.simd) * shape.simd
    used = 100 * shape.group_size / lanes
    if used >= LANES_USED_PCT:
        return None
    # Only Xe-HPG has sub-groups of 8.
    narrowest = 8 if subject.metrics.gpu.family is HPG else 16
    widths = [
        w for w in (16, 8) if narrowest <= w < shape.simd and math.ceil(shape.group_size / w) * w < lanes
    ]
    narrower = (
        f", or ask for sub-groups of {widths[0]} with [[sycl::reqd_sub_group_size]] (intel_reqd_sub_group_size "
        "in OpenCL)"
        if widths
        else ""
    )
    idle, condition = 1 - used / 100, "with every lane in use"
    # Idle lanes take a vector pipe's slots all the same, so they cost even at its roof.
    is_vector = subject.metrics.bound in ("ALU0", "ALU1")
    stake = Stake(idle, True, gain_from(idle), condition) if is_vector else subject.stake(idle, condition)
    return Finding(
        "partial-simd",
        f"Work-groups of {shape.group_size} use {percent(used, 0)} of their SIMD{shape.simd} lanes.",
        f"{shape.group_size} work-items in {lanes} lanes.\nThreshold: {LANES_USED_PCT} % of the lanes.",
        f"Make the work-group size a multiple of {shape.simd}{narrower}.",
        *stake,
        action="Fit the work-group size to the SIMD width",
    )


_STALL_ADVICE = {
    "memory wait": ("Threads wait for loads", "Issue loads earlier: unroll or prefetch"),
    "send": ("Memory messages queue up", "Use vector or block loads in place of gathers"),
    "dependency": ("Instructions wait for the one before", "Use several independent accumulators"),
    "barrier": ("Threads wait at barriers", "Use sub-group operations, double buffering or smaller groups"),
    "pipe": ("Threads compete for one pipe", "Reduce the busiest pipe's work"),
    "control": ("Branches stall threads", "Unroll short loops, and turn small branches into selects"),
    "instruction fetch": ("The code overflows the instruction cache", "Unroll and inline less"),
}


def _stall_advice(subject: Subject, reason: str | None) -> tuple[str, str]:
    """Return the advice, and its few words."""
    dram = subject.metrics.memory["DRAM"]
    if reason == "memory wait" and dram.gb_per_s and dram.roof is None:
        return (
            f"Threads wait for loads, while DRAM moves {bandwidth(dram.gb_per_s)}. Choose the device to see "
            "whether that is its roof, since then only fewer bytes help."
        ), "Choose the device"
    if reason in _STALL_ADVICE:
        return "{}. {}.".format(*_STALL_ADVICE[reason]), _STALL_ADVICE[reason][1]
    return _how_to_find_out(subject), "Find what the threads wait for"


def _how_to_find_out(subject: Subject) -> str:
    metrics = subject.metrics
    if subject.code and subject.code.sampled_in:
        return "Stalls are a symptom. The stall samples show what threads wait for, line by line."
    if metrics.stall_reasons:
        return "Stalls are a symptom, and none of the reasons that were counted explains them."
    groups = metrics.gpu.groups_for("stalls")
    opened = {table.group for table in subject.analysis.run.groups}
    if subject.kernel.table.mode == "vtune":
        how = "export the report again with its stall reasons' columns, or sample stalls with unitrace"
    elif groups and groups[0] not in opened:
        how = f"collect the {groups[0]} group"
    else:
        how = "collect VTune's gpu-hotspots"
    return f"Stalls are a symptom. To see what threads wait for, {how}."


def stalls(subject: Subject) -> Finding | None:
    metrics, stalled = subject.metrics, subject.metrics.stalled
    if stalled.value is None or not is_waiting(metrics) or metrics.bound in PIPES:
        return None
    reasons = sorted(
        ((share, name) for name, share in metrics.stall_reasons.items() if share >= 1), reverse=True
    )
    reason = reasons[0][1] if reasons else None
    is_for_memory = reason in (None, "memory wait", "send")
    # Near DRAM's attainable rate, threads are bound to wait for it.
    if is_for_memory and metrics.attained.get("DRAM", 0) >= EXPECTED_WAIT_SHARE:
        return None
    advice, action = _stall_advice(subject, reason)
    listed = ", ".join(f"{name} {percent(share, 0)}" for share, name in reasons[:3])
    lead = "Reasons overlap and do not add up" if len(reasons) > 1 else "The reason"
    return Finding(
        "stalls",
        f"XVEs are stalled {percent(stalled.value, 0)} of the time."
        + (f" {lead}: {listed}." if listed else ""),
        f"{stalled.explanation} = {percent(stalled.value)}\nThreshold: {STALLED_PCT} %."
        + (" Each reason is a share of all the time." if listed else ""),
        advice,
        min(stalled.value / 100, subject.slack),
        # The nearest limit's advice answers only waits for the memory that feeds DRAM's or XMX's work.
        subject.is_unsaturated and not (is_for_memory and subject.nearest in ("DRAM", "ALU2")),
        is_symptom=True,
        action=action,
    )
