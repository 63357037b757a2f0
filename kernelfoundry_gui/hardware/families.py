"""The rules that differ between GPU families."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Family:
    id: str
    name: str
    xves_per_core: int
    xmx_slots_per_clock: float
    alu1_total_has_math: bool
    fp64_pipe: str
    ops_per_slot: Mapping[str, float]
    """These assume full-width multiply-adds, so operations derived from slots are an upper bound."""
    ops_source: str
    groups: Mapping[str, str]
    """The metric groups that collect each need: `basic`, `types`, `caches`, `conflicts`, `stalls`."""

    def slots_per_clock(self, pipe: str) -> float:
        return self.xmx_slots_per_clock if pipe == "ALU2" else 1.0

    def pipe_of(self, data_type: str) -> str:
        if data_type.startswith("XMX"):
            return "ALU2"
        if data_type == "FP64":
            return self.fp64_pipe
        return "ALU0" if data_type.startswith("FP") else "ALU1"


def _ops(fp32: float, xmx_fp16: float, **others: float) -> dict[str, float]:
    xmx = {"XMX_FP16": xmx_fp16, "XMX_BF16": xmx_fp16, "XMX_INT8": 2 * xmx_fp16, "XMX_INT4": 4 * xmx_fp16}
    return {"FP16": 2 * fp32, "FP32": fp32, **others, **xmx}


XE2 = Family(
    id="xe2",
    name="Xe2",
    xves_per_core=8,
    xmx_slots_per_clock=0.5,
    alu1_total_has_math=False,
    fp64_pipe="ALU1",
    ops_per_slot=_ops(32, 512, FP64=2),
    ops_source="FP32 computed from a real capture; FP16 and FP64 secondary; XMX inferred from peak rates",
    groups={
        "basic": "ComputeBasic",
        "types": "VectorEngineProfile",
        "caches": "MemoryProfile",
        "conflicts": "MemoryProfile",
        "stalls": "VectorEngineStalls",
    },
)
PVC = Family(
    id="pvc",
    name="Xe-HPC",
    xves_per_core=8,
    xmx_slots_per_clock=1,
    alu1_total_has_math=True,
    fp64_pipe="ALU0",
    ops_per_slot=_ops(32, 512, FP64=32),
    ops_source="intel/pti-gpu roofline scripts; XMX FP16 and BF16 checked on real captures",
    groups={"basic": "ComputeBasic", "types": "VectorEngine138", "caches": "L1ProfileReads L1ProfileWrites"},
)
HPG = Family(
    id="hpg",
    name="Xe-HPG",
    xves_per_core=16,
    xmx_slots_per_clock=1,
    alu1_total_has_math=True,
    fp64_pipe="ALU0",
    ops_per_slot=_ops(16, 128),
    ops_source="inferred from lane counts and peak rates",
    groups={"basic": "ComputeOverview", "types": "Ext1005", "caches": "L1ProfileReads L1ProfileWrites"},
)
