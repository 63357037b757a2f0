"""Findings about the way in which a kernel asks for memory."""

from kernelfoundry_gui.analysis.costs import ATOMIC_CLOCKS
from kernelfoundry_gui.analysis.findings.finding import NOTABLE, Finding, Subject
from kernelfoundry_gui.analysis.findings.memory import bytes_per_send, is_narrow, l3_capacity, narrow_bytes
from kernelfoundry_gui.analysis.geometry import work_groups
from kernelfoundry_gui.analysis.metrics import KernelMetrics
from kernelfoundry_gui.analysis.readings import Readings
from kernelfoundry_gui.support.units import exact, percent, ratio, size

PARTIAL_FACTOR = 3
PARTIAL_WITH_READ_BACK = 1.5
PARTIAL_BEYOND_L3 = 1.5
PARTIAL_STALLED_PCT = 20
WRITES_MATTER_PCT = 2
HELD_PCT = 40
ACCESS_MATTERS_PCT = 20
PIPE_OVER_MEMORY = 1.25
ATOMIC_TIME_PCT = 25
ATOMIC_ACCESS_PCT = 5
# With at most one atomic for this many work-items, they are probably combined already.
_ITEMS_PER_COMBINED = 4
# Vectors saved 29 % of the time in the public case. Narrow stores that cost more are partial writes.
_NARROW_SHARE = 0.4
_LINE_BYTES = 64
_COMPRESSOR_BYTES = 256
_VECTORS = "sycl::vec in SYCL, {opencl} in OpenCL, and in Triton contiguous blocks with tl.multiple_of"


def _uncompressed_writes(readings: Readings, dram_bytes: float) -> float:
    """Return DRAM's writes as they left L3. Xe2 compresses data such as zeros on the way."""
    taken, given = readings.value("compressor.input"), readings.value("compressor.output")
    return dram_bytes + (max(taken - given, 0) * _COMPRESSOR_BYTES if taken and given else 0)


def partial_writes(subject: Subject) -> Finding | None:
    """Return a finding where L3 takes several writes for each line that it passes on to DRAM."""
    metrics = subject.metrics
    l3, dram, stalled = metrics.memory["L3"], metrics.memory["DRAM"], metrics.l3_stalled.value
    if not (l3.write.bytes and dram.write.bytes and dram.bytes):
        return None
    # An output that stays in L3, as a reduction's does, says nothing of how it was written.
    if (dram.write.utilization_pct or 0) < WRITES_MATTER_PCT:
        return None
    # Atomics, spills and private arrays write the same lines again and again.
    rewrites = (metrics.readings.value("atomics") or 0) * _LINE_BYTES
    if subject.spill_share >= NOTABLE or subject.private_share >= NOTABLE:
        return None
    taken, passed = l3.write.bytes - rewrites, _uncompressed_writes(metrics.readings, dram.write.bytes)
    overflows = taken >= PARTIAL_BEYOND_L3 * (passed + l3_capacity(metrics.gpu))
    is_stalled = (stalled or 0) >= PARTIAL_STALLED_PCT
    # What DRAM reads beyond all that L3 is asked for is the output read back, unless it is slight.
    unasked = 0 if l3.read.bytes is None else min((dram.read.bytes or 0) - l3.read.bytes, dram.write.bytes)
    is_read_back = (
        unasked >= max(dram.write.bytes / 2, NOTABLE * dram.bytes)
        and taken >= PARTIAL_WITH_READ_BACK * passed
    )
    if not (is_read_back or (taken >= PARTIAL_FACTOR * passed and (overflows or is_stalled))):
        return None
    # A partly written line may be read first, so that even DRAM at its roof has bytes to lose. Unless L3
    # stalls, as many bytes as were written are taken to be the input.
    spare_reads = max((dram.read.bytes or 0) - (0 if is_stalled else dram.write.bytes), 0)
    could_read_back = unasked if is_read_back else min(spare_reads, dram.write.bytes)
    weight = min(subject.slack + could_read_back / dram.bytes * metrics.attained["DRAM"], 1)
    stake = (
        subject.stake_of_work(
            "DRAM", unasked / dram.bytes, "without reading the output back, at attainable rates"
        )
        if is_read_back
        else subject.stake(1)
    )
    return Finding(
        "partial-writes",
        f"Stores fill only part of a cache line: L3 takes {ratio(taken / passed)} the writes that reach DRAM."
        + (f" It stalls {percent(stalled, 0)} of the time." if is_stalled else ""),
        f"{l3.write.explanation}\n{dram.write.explanation}\nThreshold: {PARTIAL_FACTOR}×, with more written than "
        f"L3 could keep, or L3 stalled {PARTIAL_STALLED_PCT} % of the time; {PARTIAL_WITH_READ_BACK}× where DRAM "
        "reads the output back. Storing the same output several times looks alike.",
        "Each part costs a whole write, and can make L3 read the line from DRAM first. Store 16 bytes per "
        f"work-item at once, neighbours side by side: {_VECTORS.format(opencl='vstore4')}. Start rows on 64 bytes.",
        *stake._replace(weight=weight),
        action="Store 16 bytes per work-item at once",
    )


def narrow_access(subject: Subject) -> Finding | None:
    """Return a finding where each lane moves a single element, and memory is what the kernel is nearest to."""
    metrics = subject.metrics
    per_slot, sends, roof = (
        bytes_per_send(metrics),
        metrics.readings.get("SEND.slots"),
        metrics.memory["DRAM"].roof,
    )
    if not (per_slot and sends and sends.per_ns and is_narrow(metrics)):
        return None
    # With a warm cache the bytes do not reach DRAM, but they are as many.
    asked_pct = roof.percent(per_slot * sends.per_ns) if roof else 0
    send_pct = metrics.send_pct.value or 0
    memory_pct = max(metrics.loads.get("DRAM", 0), send_pct, ACCESS_MATTERS_PCT)
    is_compute = any(load > PIPE_OVER_MEMORY * memory_pct for load in metrics.loads.values())
    if is_compute or max(asked_pct, send_pct) < ACCESS_MATTERS_PCT:
        return None
    return Finding(
        "narrow-access",
        f"Loads and stores are narrow: {per_slot:.0f} bytes for each SEND slot, as with one element per lane.",
        f"{size(per_slot * sends.value)} loaded and stored / {sends.label} = {exact(round(sends.value))}\n"
        f"Threshold: {narrow_bytes(metrics.gpu):.0f} B. Vectors of 16 bytes per lane give about twice that or more.",
        "Threads wait on many small messages. Let each work-item move 16 bytes of neighbouring elements at "
        f"once: {_VECTORS.format(opencl='vload4 and vstore4')}.",
        *subject.stake(max(_NARROW_SHARE, send_pct / 100)),
        action="Move 16 bytes per work-item at once",
    )


def load_unit_held(subject: Subject) -> Finding | None:
    metrics, held = subject.metrics, subject.metrics.readings.get("held_pct")
    # Requests also back up behind DRAM, for at most as long as that is busy.
    if held is None or held.value < max(HELD_PCT, metrics.loads.get("DRAM", 0)):
        return None
    return Finding(
        "load-unit-held",
        f"The load unit holds requests back {percent(held.value, 0)} of the time, as gathers make it do.",
        f"{held.label} = {percent(held.value)}\nThreshold: {HELD_PCT} %, and above DRAM's load.",
        "A message whose lanes touch many cache lines is served a line at a time. Let neighbouring work-items "
        "touch neighbouring addresses. Copy a small gathered table to a local_accessor (__local in OpenCL); in "
        "Triton, load it once as a block and broadcast it.",
        *subject.stake(held.value / 100),
        action="Gather from local memory, or make the addresses contiguous",
    )


def _l3_accesses(metrics: KernelMetrics) -> float:
    return (metrics.memory["L3"].bytes or 0) / _LINE_BYTES


def _atomics_advice(subject: Subject, count: float) -> tuple[str, str]:
    shape, groups = subject.kernel.kernel.shape, work_groups(subject.kernel)
    items = shape.group_size if shape else None
    if groups and items and groups <= count <= groups * items / _ITEMS_PER_COMBINED:
        return (
            "Add once per group, from fewer groups",
            f"There are {count / groups:,.0f} for each work-group of {items:,}. Combine those on one address "
            "within the group. If that is done, launch fewer groups that loop over the work, or sum partial "
            "results in a second kernel.",
        )
    return (
        "Combine in local memory, then add once per group",
        "Atomics on one address run in turn. Combine within the work-group first, then add once per group: "
        "reduce_over_group or local atomics in SYCL, work_group_reduce_add or __local counters in OpenCL, and "
        "tl.sum before tl.atomic_add in Triton.",
    )


def atomics(subject: Subject) -> Finding | None:
    """Return a finding where atomics could fill the time if they queued. No counter says whether they do."""
    metrics, readings = subject.metrics, subject.metrics.readings
    count = readings.get("atomics")
    # The XVEs' own count does not tell local memory's atomics, which are the cure, from global ones.
    if count is None and subject.properties.slm_bytes in (0, None) and not metrics.memory["SLM"].bytes:
        count = readings.get("atomic_messages")
    if not (count and count.value and count.clocks):
        return None
    share = ATOMIC_CLOCKS * count.value / count.clocks
    if 100 * share < ATOMIC_TIME_PCT or 100 * count.value < ATOMIC_ACCESS_PCT * _l3_accesses(metrics):
        return None
    action, advice = _atomics_advice(subject, count.value)
    return Finding(
        "atomics",
        f"The kernel does {round(count.value):,} atomics, enough to take {percent(100 * min(share, 1), 0)} of its "
        "time if they meet on a few addresses.",
        f"{count.label} = {exact(round(count.value))} in {exact(round(count.clocks))} clocks, at an estimated "
        f"{ATOMIC_CLOCKS} clocks each.\nThreshold: {ATOMIC_TIME_PCT} % of the time, and {ATOMIC_ACCESS_PCT} % of "
        "L3's reads and writes.",
        advice,
        *subject.stake(share, "without the atomics, if they do meet"),
        action=action,
    )
