"""The modelled GPUs. Stated apart from the product's device table, so that each checks the other."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from devtools.samples import columns


@dataclass(frozen=True, eq=False)
class ModelledGpu:
    name: str
    """As Level Zero reports it."""
    lspci_name: str
    arch: str
    xe_cores: int
    mhz: int
    dram_gb_per_s: float
    xmx_slots_per_clock: float
    alu0_types: tuple[str, ...]
    alu1_types: tuple[str, ...]
    alu1_total_has_math: bool
    groups: Mapping[str, tuple[str, ...]]
    query_end: tuple[str, ...]

    @property
    def xves(self):
        return 8 * self.xe_cores

    @property
    def thread_slots(self):
        return 8 * self.xves


B580 = ModelledGpu(
    name="Intel(R) Arc(TM) B580 Graphics",
    lspci_name="Intel Corporation Battlemage G21 [Arc B580]",
    arch="bmg",
    xe_cores=20,
    mhz=2850,
    dram_gb_per_s=456,
    xmx_slots_per_clock=0.5,
    alu0_types=("FP16", "FP32"),
    alu1_types=("INT16", "INT32", "INT64", "FP64", "MATH"),
    alu1_total_has_math=False,
    groups=columns.BMG_GROUPS,
    query_end=columns.BMG_QUERY_END,
)
B60 = replace(
    B580,
    name="Intel(R) Arc(TM) Pro B60 Graphics",
    lspci_name="Intel Corporation Battlemage G21 [Arc Pro B60]",
    mhz=2400,
)
MAX_1550 = ModelledGpu(
    name="Intel(R) Data Center GPU Max 1550",
    lspci_name="Intel Corporation Ponte Vecchio XT (2 Tile) [Data Center GPU Max 1550]",
    arch="pvc",
    xe_cores=64,
    mhz=1600,
    dram_gb_per_s=1638.4,
    xmx_slots_per_clock=1,
    alu0_types=("FP16", "FP32", "FP64"),
    alu1_types=("INT16", "INT32", "INT64", "MATH"),
    alu1_total_has_math=True,
    groups=columns.PVC_GROUPS,
    query_end=columns.PVC_QUERY_END,
)
