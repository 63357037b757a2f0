"""VTune's gpu-hotspots report, grouped by computing task."""

import math
from collections import defaultdict

from devtools.samples.counters import launch_counters, peak_occupancy
from devtools.samples.kernels import LINE_BYTES, ModelledKernel
from devtools.samples.launches import Launch

_SHARES = {
    "XVE Threads Occupancy": "XVE_THREADS_OCCUPANCY_ALL",
    "Thread Dispatcher Active": "GPGPU_DISPATCH",
    "XVE Pipelines:ALU0 and ALU1 active": "XVE_PIPE_ALU0_AND_ALU1_ACTIVE",
    "XVE Pipelines:ALU0 and XMX active": "XVE_PIPE_ALU0_AND_ALU2_ACTIVE",
    "XVE Pipelines:Multiple pipes active": "XVE_MULTIPLE_PIPE_ACTIVE",
    "XVE Pipelines:ALU0 active": "XVE_INST_EXECUTED_ALU0_ALL_UTILIZATION",
    "XVE Pipelines:ALU1 active": "XVE_INST_EXECUTED_ALU1_ALL_UTILIZATION",
    "XVE Pipelines:XMX active": "XVE_INST_EXECUTED_ALU2_ALL_UTILIZATION",
}
_INSTRUCTIONS = {
    "ALU0 Instructions": "ALU0_ALL",
    "ALU1 Instructions": "ALU1_ALL",
    "XMX instructions": "ALU2_ALL",
    "Barrier and Sync Instructions": "BARRIER",
}
_STALLS = {
    "Instruction Fetch": "INSTFETCH",
    "Barrier": "BARRIER",
    "SBID": "SBID",
    "Dist or Acc": "ALUWR",
    "Send": "SENDWR",
    "Pipe": "PIPESTALL",
    "Control": "CONTROL",
    "Other": "OTHER",
}


def vtune_lines(gpu, launches, delimiter="\t"):
    """One row for each kernel and kind of copy, averaged over its launches."""
    by_step = defaultdict(list)
    for launch in launches:
        by_step[launch.step].append(launch)
    rows = [_row(gpu, step, calls) for step, calls in by_step.items()]
    for cells in (list(rows[0]), *(row.values() for row in rows)):
        yield delimiter.join(f'"{cell}"' if delimiter in str(cell) else str(cell) for cell in cells)


def _row(gpu, step, launches):
    calls = len(launches)
    total_ns = sum(launch.time_ns for launch in launches)
    kernel = step if isinstance(step, ModelledKernel) else None
    copied = 0 if kernel else calls * step.size
    to_device = copied if copied and step.direction == "M2D" else 0
    if kernel:
        stray = sum(launch.stray_bytes for launch in launches) // calls
        counters = launch_counters(gpu, Launch(kernel, 0, 0, total_ns // calls, stray))
        items = [groups * local for groups, local in zip(kernel.groups, kernel.local, strict=True)]
    else:
        counters = {"GPU_MEMORY_BYTE_WRITE_RATE": to_device / total_ns}
        counters["GPU_MEMORY_BYTE_READ_RATE"] = (copied - to_device) / total_ns
    task = {
        "Computing Task": step.name,
        "Work Size:Global": _size(items) if kernel else "",
        "Work Size:Local": _size(kernel.local) if kernel else "",
        "Computing Task:Total Time": f"{total_ns / 1e9:.6f}",
        "Computing Task:Average Time": f"{total_ns / calls / 1e9:.6f}",
        "Computing Task:Instance Count": calls,
        "Computing Task:SIMD Width": kernel.simd if kernel else "",
        "Computing Task:SVM Usage Type": "",
        "Computing Task:Spill Memory Size": kernel.spill_per_thread if kernel else 0,
        "Computing Task:General Register File Size": kernel.registers if kernel else 0,
        "Transfer Size": copied,
        "Transfer Size:Host-to-Device": to_device,
        "Transfer Size:Device-to-Host": copied - to_device,
    }
    counters = defaultdict(int, counters)
    peak = 100 * peak_occupancy(gpu, kernel) if kernel else 0
    return task | _engine_cells(counters, calls, peak) | _memory_cells(counters, calls, total_ns)


def _size(triple):
    return triple[0] if triple[0] == math.prod(triple) else " x ".join(map(str, triple))


def _percent(shares):
    return {f"{name}(%)": f"{share:.1f}" for name, share in shares.items()}


def _engine_cells(counters, calls, peak):
    active, stalled = counters["XVE_ACTIVE"], counters["XVE_STALL"]
    state = {
        "XVE Array:Active": active,
        "XVE Array:Stalled": stalled,
        "XVE Array:Idle": 100 - active - stalled,
        "Peak XVE Threads Occupancy": peak,
        "Peak XVE Threads Occupancy:Work Size Limit": peak,
        "Peak XVE Threads Occupancy:SLM Use Limit": 100,
        "Peak XVE Threads Occupancy:Barriers Use Limit": 100,
    }
    counts = {column: calls * counters[f"XVE_INST_EXECUTED_{kind}"] for column, kind in _INSTRUCTIONS.items()}
    stalls = {column: counters[f"XVE_STALL_{reason}"] for column, reason in _STALLS.items()}
    return {
        **_percent(state | {column: counters[name] for column, name in _SHARES.items()}),
        **{f"XVE Instructions:{column}": count for column, count in counts.items()},
        **_percent({f"XVE Stall Reasons:{column}": share for column, share in stalls.items()}),
        **_percent({"Instruction Cache Miss Ratio": _miss_pct(counters, "ICACHE")}),
    }


def _miss_pct(counters, cache):
    misses = counters[f"{cache}_MISS"]
    return 100 * misses / max(misses + counters[f"{cache}_HIT"], 1)


def _memory_cells(counters, calls, total_ns):
    def l3_shares(names):
        return _percent({f"GPU L3:{column}": counters[f"L3_{name}"] for column, name in names.items()})

    l3_rates = {
        way: counters[f"L3_{way.upper()}"] * LINE_BYTES * calls / total_ns for way in ("Read", "Write")
    }
    dram_rates = {way: counters[f"GPU_MEMORY_BYTE_{way.upper()}_RATE"] for way in ("Read", "Write")}
    return {
        **l3_shares({"Busy": "BUSY", "Stalled": "STALL", "SQ Full": "SUPERQ_FULL"}),
        **{f"GPU L3:Average Bandwidth, GB/s:{way}": f"{rate:.6f}" for way, rate in l3_rates.items()},
        **l3_shares({"Input Available": "INPUT_AVAILABLE", "Output Ready": "OUTPUT_READY"}),
        **_percent({"GPU L3:Miss Ratio": _miss_pct(counters, "L3")}),
        "TLB Misses": calls * counters["TLB_MISS"],
        **{f"GPU Memory Bandwidth, GB/sec:{way}": f"{rate:.6f}" for way, rate in dram_rates.items()},
        **_percent({f"Sampler:{name}": 0 for name in ("Busy", "Input Available", "Output Ready")}),
    }
