"""Findings about memory."""

import math
from dataclasses import replace

from kernelfoundry_gui.analysis.costs import CONFLICT_CLOCKS
from kernelfoundry_gui.analysis.findings.finding import NOTABLE, Finding, Subject
from kernelfoundry_gui.analysis.findings.floor import EXCESS
from kernelfoundry_gui.analysis.metrics import SATURATED_PCT, KernelMetrics
from kernelfoundry_gui.hardware.devices import builtin_devices
from kernelfoundry_gui.hardware.families import HPG
from kernelfoundry_gui.hardware.gpu import Gpu
from kernelfoundry_gui.support.units import exact, percent, ratio, size

CONFLICT_PCT = 10
CONFLICT_TIME_PCT = 20
# A generous guess at how much longer threads wait for a conflict than it holds local memory.
_CONFLICT_WAITS = 4
OVERFETCH_FACTOR = 1.5
L1_HIT_PCT = 60
REREAD_FACTOR = 4
L3_BUSY_ENOUGH_PCT = 10
# With 64-bit addresses, 4 bytes per lane fill half of what a message's registers hold.
# That a SEND slot is one register was checked on Xe2 only.
_NARROW_REGISTER_SHARE = 9 / 16


def bytes_per_send(metrics: KernelMetrics) -> float | None:
    """Return the bytes that the XVEs load and store for each SEND slot, which is one register of a message."""
    l1, l3, dram, slm = (metrics.memory[level] for level in ("L1", "L3", "DRAM", "SLM"))
    sends = metrics.readings.value("SEND.slots")
    # Only L1 sees every load, and local memory's messages take slots too.
    if not (sends and l1.read.bytes) or (slm.bytes is None):
        return None
    # Stores pass L1 by. Where they are partial, L3 counts more than was stored, which errs towards wide.
    written = max(level.write.bytes or 0 for level in (l1, l3, dram))
    return (l1.read.bytes + written + slm.bytes) / sends


def narrow_bytes(gpu: Gpu) -> float:
    return _NARROW_REGISTER_SHARE * (32 if gpu.family is HPG else 64)


def is_narrow(metrics: KernelMetrics) -> bool | None:
    per_slot = bytes_per_send(metrics)
    return None if per_slot is None else per_slot <= narrow_bytes(metrics.gpu)


def is_reread(metrics: KernelMetrics) -> bool | None:
    """Return whether a cache serves several times what DRAM gives and one pass over L3 could, if that is known."""
    dram = metrics.memory["DRAM"].read.bytes
    cached = [count for level in ("L1", "L3") if (count := metrics.memory[level].read.bytes) is not None]
    if dram is None or not cached:
        return None
    return max(cached) >= REREAD_FACTOR * dram and max(cached) > dram + l3_capacity(metrics.gpu)


def _overfetch(subject: Subject) -> Finding | None:
    """Return a finding where DRAM reads more than the XVEs load, which shows an excess without a floor."""
    dram, loaded = subject.metrics.memory["DRAM"], subject.metrics.memory["L1"].read
    if not (dram.bytes and dram.read.bytes and loaded.bytes):
        return None
    # Beyond the upper factor, most loads probably pass L1 by.
    if not OVERFETCH_FACTOR <= (factor := dram.read.bytes / loaded.bytes) <= REREAD_FACTOR:
        return None
    return Finding(
        "extra-traffic",
        f"DRAM reads {ratio(factor)} the bytes that the kernel loads.",
        f"{dram.read.explanation}\n{loaded.explanation}\nThreshold: {OVERFETCH_FACTOR}× to {REREAD_FACTOR}×. Loads "
        "that pass L1 by, such as an image's, look alike.",
        "Rows that start off a boundary, or loads with gaps between them, fetch bytes that nobody uses. Start rows "
        "on 256 bytes, and let neighbouring work-items load neighbouring addresses.",
        *subject.stake_of_work(
            "DRAM", (dram.read.bytes - loaded.bytes) / dram.bytes, "with only the loaded bytes"
        ),
        action="Align the rows, and load without gaps",
    )


def extra_traffic(subject: Subject) -> Finding | None:
    """Return a finding where DRAM moves more than a known floor needs, or else more than is loaded."""
    floor, excess = subject.floor, subject.excess("DRAM")
    if "DRAM" not in subject.metrics.attained:
        return None
    if floor is None or excess is None:
        return _overfetch(subject)
    if excess <= EXCESS:
        return None
    dram = floor.counted.memory["DRAM"]
    read, written = dram.read.bytes or 0, dram.write.bytes or 0
    ways = [("read", read, floor.read_bytes), ("written", written, floor.write_bytes)]
    # Bytes that were entered by hand are not split into reads and writes.
    ways = ways if floor.write_bytes else [("moved", read + written, floor.read_bytes)]
    beyond = [
        f"{size(moved)} {way} in place of {size(needed)}"
        for way, moved, needed in ways
        if moved > EXCESS * needed
    ]
    who = f"The {floor.kernels:,} kernels together move" if floor.kernels > 1 else "It moves"
    if floor.kernels > 1 and written > EXCESS * floor.write_bytes:
        action = "Fuse the kernels"
        advice = (
            "What one kernel writes, the next reads back. Keep it in registers or local memory within one SYCL, "
            "OpenCL or Triton kernel, or let torch.compile fuse them."
        )
    elif floor.write_bytes and written - floor.write_bytes > read - floor.read_bytes:
        action = "Write each result once"
        advice = (
            "Keep partial results in registers or in a local_accessor (__local in OpenCL, an accumulator block in "
            "Triton), and store them once, in the output's own type."
        )
    else:
        action = "Read each input once"
        advice = (
            "Keep what is used again in registers or in a local_accessor (__local in OpenCL); in Triton, raise the "
            "block sizes. Merge passes over the same data, and start rows on 256 bytes."
        )
    needless, condition = 1 - 1 / excess, "with only the needed bytes"
    stake = subject.stake_of_work("DRAM", needless, condition)
    if floor.kernels > 1 and "DRAM" in floor.counted.attained:
        together = replace(subject, metrics=floor.counted).stake_of_work("DRAM", needless, condition)
        stake = stake._replace(gain=together.gain)
    return Finding(
        "extra-traffic",
        f"{who} {ratio(excess)} the DRAM bytes that the work needs: {' and '.join(beyond)}.",
        f"{dram.read.explanation}\n{dram.write.explanation}\nThreshold: {EXCESS}× the floor's bytes.",
        advice,
        *stake,
        action=action,
        is_shared=floor.kernels > 1,
    )


def l3_saturated(subject: Subject) -> Finding | None:
    stalled = subject.metrics.l3_stalled
    if subject.metrics.bound != "L3" or stalled.value is None:
        return None
    return Finding(
        "l3-saturated",
        f"L3 stalls {percent(stalled.value, 0)} of the time, while DRAM and the pipes have room.",
        f"{stalled.explanation} = {percent(stalled.value)}\nThreshold: {SATURATED_PCT} %.",
        "Send fewer, fuller requests: let neighbouring work-items touch neighbouring addresses, write whole "
        "64-byte lines, and keep reused tiles in local memory.",
        *subject.stake(stalled.value / 100),
        is_symptom=True,
        action="Send fewer, fuller requests",
    )


def slm_bank_conflicts(subject: Subject) -> Finding | None:
    conflicts, gpu = subject.metrics.slm_conflict, subject.metrics.gpu
    count, held = subject.metrics.readings.get("SLM.conflicts"), None
    if count and count.clocks and gpu.xves and gpu.family:
        held = CONFLICT_CLOCKS * count.value / (count.clocks * gpu.xves / gpu.family.xves_per_core)
    if (conflicts.value or 0) >= CONFLICT_PCT:
        # A kernel that hardly uses local memory loses little, however badly it does so.
        share = min(
            (conflicts.value or 0) / 100, math.inf if held is None else max(_CONFLICT_WAITS * held, NOTABLE)
        )
        amount = f"{conflicts.value:.0f} bank conflicts for every 100 accesses"
        evidence = f"{conflicts.explanation}\nThreshold: {CONFLICT_PCT} %."
    elif conflicts.value is None and count and held and 100 * held >= CONFLICT_TIME_PCT:
        # The default group counts conflicts, but not accesses.
        share, amount = held, f"enough bank conflicts to take {percent(100 * min(held, 1), 0)} of the time"
        evidence = (
            f"{count.label} = {exact(round(count.value))}, each at an estimated clock of one Xe-core.\n"
            f"Threshold: {CONFLICT_TIME_PCT} % of the time."
        )
    else:
        return None
    return Finding(
        "slm-bank-conflicts",
        f"Local memory has {amount}.",
        evidence,
        "Lanes of a sub-group hit the same bank. Pad each row of the local array by one element, or swizzle "
        "the column with the row; for reductions, use reduce_over_group or sub-group shuffles instead.",
        *subject.stake(share),
        action="Pad the local array",
    )


def l3_capacity(gpu: Gpu) -> float:
    """Return the size of L3 or, if it is unknown, the largest L3 in the GPU's family."""
    if gpu.l3_bytes:
        return gpu.l3_bytes
    relatives = [device for device in builtin_devices().values() if gpu.family in (None, device.chip.family)]
    return max(device.l3_mb or 0 for device in relatives) * 2**20 * gpu.tiles


def poor_cache_reuse(subject: Subject) -> Finding | None:
    """Return a finding where data is read from L3 repeatedly. Streaming also misses L1, but is no fault."""
    metrics = subject.metrics
    l3, dram, hits = metrics.memory["L3"], metrics.memory["DRAM"], metrics.l1_hit
    if l3.read.bytes is None or dram.read.bytes is None or hits.value is None:
        return None
    # One pass over data that the previous launch left in L3 reads nothing twice.
    one_pass = dram.read.bytes + l3_capacity(metrics.gpu)
    rereads = l3.read.bytes >= REREAD_FACTOR * dram.read.bytes and l3.read.bytes > one_pass
    busy = metrics.l3_busy.value
    matters = metrics.bound not in ("ALU2", "DRAM") and (busy is None or busy >= L3_BUSY_ENOUGH_PCT)
    if not (rereads and matters) or hits.value >= L1_HIT_PCT:
        return None
    factor = l3.read.bytes / dram.read.bytes if dram.read.bytes else None
    beside = f"{ratio(factor)} what comes from DRAM" if factor and factor < 1000 else "almost none from DRAM"
    return Finding(
        "poor-cache-reuse",
        f"L1 hits only {percent(hits.value, 0)}, so {size(l3.read.bytes)} is read from L3, {beside}.",
        f"{hits.explanation}\n{l3.read.explanation}\n{dram.read.explanation}\nThreshold: L1 hits under "
        f"{L1_HIT_PCT} %, and L3 reads {REREAD_FACTOR}× DRAM's and above the {size(one_pass)} that one pass "
        "could read.",
        "Tile the loops so that a work-group reuses what it loads: stage tiles in a local_accessor (__local "
        "in OpenCL) and compute several outputs per work-item. In Triton, raise the block sizes.",
        *subject.stake(max((100 - hits.value) / 200, (metrics.l3_stalled.value or 0) / 100)),
        action="Tile the loops",
    )
