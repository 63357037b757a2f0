"""The classes of KernelFoundry's `hardware_info` module, under the same names."""

from dataclasses import dataclass
from typing import Any

from kernelfoundry_gui.model.quantities import column_key

__all__ = ["HardwareInfo", "HardwareRoofs"]


@dataclass(frozen=True)
class HardwareRoofs:
    """Peak rates by unitrace counter: GB/s for bytes, Gslot/s for instructions. None is unknown."""

    GPU_MEMORY_BYTE_READ: float | None = None
    GPU_MEMORY_BYTE_WRITE: float | None = None
    SLM_BYTE_READ: float | None = None
    SLM_BYTE_WRITE: float | None = None
    XVE_INST_EXECUTED_ALU0_ALL: float | None = None
    XVE_INST_EXECUTED_ALU1_ALL: float | None = None
    XVE_INST_EXECUTED_ALU2_ALL: float | None = None
    XVE_INST_EXECUTED_FP16: float | None = None
    XVE_INST_EXECUTED_FP32: float | None = None
    XVE_INST_EXECUTED_FP64: float | None = None
    XVE_INST_EXECUTED_INT16: float | None = None
    XVE_INST_EXECUTED_INT32: float | None = None
    XVE_INST_EXECUTED_INT64: float | None = None
    XVE_INST_EXECUTED_MATH: float | None = None
    XVE_INST_EXECUTED_XMX_BF16: float | None = None
    XVE_INST_EXECUTED_XMX_FP16: float | None = None
    XVE_INST_EXECUTED_XMX_INT2: float | None = None
    XVE_INST_EXECUTED_XMX_INT4: float | None = None
    XVE_INST_EXECUTED_XMX_INT8: float | None = None
    OPS_PER_INST_FP16: float | None = None
    OPS_PER_INST_FP32: float | None = None
    OPS_PER_INST_FP64: float | None = None

    def get(self, key: str) -> float | None:
        """Return the roof of a column, named with or without its unit, or None if it has none."""
        roof: float | None = vars(self).get(column_key(key))
        return roof

    def __getitem__(self, key: str) -> float | None:
        return self.get(key)

    def __contains__(self, key: str) -> bool:
        return self.get(key) is not None


@dataclass(frozen=True)
class HardwareInfo:
    """A GPU's name and specifications, with its roofs."""

    hardware_id: str
    specs_dict: dict[str, Any]
    roofs: HardwareRoofs
