"""Chip generations: their family, and what is known of their caches."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from kernelfoundry_gui.hardware.families import HPG, PVC, XE2, Family

USUAL_THREADS_PER_XVE = 8


@dataclass(frozen=True)
class CacheRate:
    bytes_per_clock: float
    """The rate of one Xe-core."""
    source: str
    estimate: bool = True


@dataclass(frozen=True, eq=False)
class Platform:
    id: str
    """The platform's name in KernelFoundry's `gpu_arch`."""
    family: Family
    code_names: tuple[str, ...]
    caches: Mapping[str, CacheRate]
    integrated: bool = False
    has_xmx: bool = True
    groups: Mapping[str, str] = field(default_factory=dict)
    """Metric groups that differ from the family's."""
    threads_per_xve: int = USUAL_THREADS_PER_XVE


_MTL_RATES = {"L3": 64, "L1": 128, "SLM": 128}
_MTL = {
    level: CacheRate(rate, "maximum formulas in intel/metrics-discovery", estimate=False)
    for level, rate in _MTL_RATES.items()
}
_LIKE_MTL = {
    level: CacheRate(rate, "no published figure; Meteor Lake's rate per Xe-core is assumed")
    for level, rate in _MTL_RATES.items()
}
_BMG = _LIKE_MTL | {"L1": CacheRate(512, "nominal width; Chips and Cheese measured about half of it")}
_LIKE_BMG = _LIKE_MTL | {"L1": CacheRate(512, "no published figure; Battlemage's nominal width is assumed")}
_PVC = _LIKE_MTL | {
    "L1": CacheRate(512, "nominal width, unconfirmed"),
    "L3": CacheRate(64, "no published width; intel/pti-gpu's roofline uses a lower, empirical 2,043 GB/s"),
}
_MTL_GROUPS = {"caches": "LoadStoreCacheProfile SLMProfile"}

PLATFORMS = {
    platform.id: platform
    for platform in (
        Platform("bmg", XE2, ("Battlemage",), _BMG),
        Platform("lnl", XE2, ("Lunar Lake", "200V"), _LIKE_BMG, integrated=True),
        Platform("ptl", XE2, ("Panther Lake",), _LIKE_BMG, integrated=True, threads_per_xve=10),
        Platform("dg2", HPG, ("DG2", "ATS-M", "Alchemist"), _LIKE_MTL),
        Platform("mtl", HPG, ("Meteor Lake",), _MTL, integrated=True, has_xmx=False, groups=_MTL_GROUPS),
        Platform("arl", HPG, ("Arrow Lake",), _LIKE_MTL, integrated=True, groups=_MTL_GROUPS),
        Platform("pvc", PVC, ("Ponte Vecchio",), _PVC),
    )
}
