"""Which GPU a run used: from its names, its columns and its counters. Never a guess."""

import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from kernelfoundry_gui.hardware.devices import Device, DeviceTable
from kernelfoundry_gui.hardware.gpu import Gpu
from kernelfoundry_gui.hardware.platforms import PLATFORMS, Platform
from kernelfoundry_gui.model.launches import Launches
from kernelfoundry_gui.model.profile import Run

# Below this the driver's percentage has too few digits to give a count.
_LEAST_USABLE_PCT = 0.05
_XVE_COUNT_TOLERANCE = 0.01
_LAUNCHES_TO_ASK = 25
_MODEL = re.compile(r"\b(?:[AB]\d{2,3}[A-Z]?|(?:Max|Flex) \d{3,4}\w?)\b")


def identify(run: Run, table: DeviceTable, chosen: Device | None, trace_names: Sequence[str] = ()) -> Gpu:
    tiles = max((group.tiles for group in run.groups), default=1)
    platforms = _platforms_from_columns(run.groups)
    recovered = recover_xve_count(run.groups)
    per_tile = recovered // tiles if recovered else None
    candidates, evidence = _candidates(run, table, trace_names, platforms, per_tile)
    identified = candidates[0] if len(candidates) == 1 and evidence else None
    device = chosen or identified
    if device is None:
        families = {platform.family for platform in platforms or [c.chip for c in candidates]}
        family = families.pop() if len(families) == 1 else None
        return Gpu(None, family, recovered, recovered is not None, tiles, candidates=tuple(candidates))

    warnings = []
    if platforms and device.chip.family not in {platform.family for platform in platforms}:
        warnings.append(
            f"The counters are those of an {platforms[0].family.name} GPU, but {device.name} is "
            f"{device.chip.family.name}: the device may be wrong."
        )
    elif per_tile and not _can_have(device, per_tile):
        warnings.append(
            f"The counters show {per_tile} XVEs, but {device.name} has {device.xves}: the device may be "
            "wrong. The count from the counters is used."
        )
    elif identified and evidence != "the counters" and _contradicts(device, identified):
        warnings.append(
            f"By {evidence} this is {identified.name}, not {device.name}: the device may be wrong."
        )
    elif device.chip not in (chips := {candidate.chip for candidate in candidates}):
        warnings.append(
            f"The profile is of {' or '.join(sorted(chip.id for chip in chips))}, but {device.name} is "
            f"{device.platform}: the device may be wrong."
        )
    return Gpu(
        device,
        device.chip.family,
        recovered or device.xves * tiles,
        recovered is not None,
        tiles,
        identified_by="your choice" if chosen else evidence,
        warnings=tuple(warnings),
    )


def recover_xve_count(groups: Iterable[Launches]) -> int | None:
    """slots / (clocks x the driver's own utilisation), from the longest, busiest launches."""
    for group in groups:
        clocks = group.values("clocks")
        for pipe in ("ALU0", "ALU1"):
            slots, share = group.values(f"{pipe}.slots"), group.values(f"{pipe}.driver_pct")
            if clocks is None or slots is None or share is None:
                continue
            usable = np.flatnonzero((share >= _LEAST_USABLE_PCT) & (clocks > 0) & (slots > 0))
            if len(usable) > _LAUNCHES_TO_ASK:
                usable = usable[np.argpartition(slots[usable], -_LAUNCHES_TO_ASK)[-_LAUNCHES_TO_ASK:]]
            if not len(usable):
                continue
            count = float(np.median(slots[usable] / (clocks[usable] * share[usable] / 100)))
            # Every family has a multiple of eight.
            whole = round(count / 8) * 8 if count < 1e6 else 0
            if whole and abs(count - whole) <= _XVE_COUNT_TOLERANCE * whole:
                return whole
    return None


def _platforms_from_columns(groups: Sequence[Launches]) -> list[Platform]:
    def has(marker: str) -> bool:
        return any(group.find(f"marker.{marker}") for group in groups)

    if has("pvc"):
        ids = ["pvc"]
    elif not has("xe2"):
        ids = ["dg2", "mtl", "arl"] if has("hpg") else []
    elif has("discrete"):
        ids = ["bmg"]
    elif has("ptl"):
        ids = ["ptl"]
    elif has("memory_group"):
        ids = ["lnl"]
    else:
        ids = ["lnl", "ptl"] if has("compute_or_memory_group") else ["bmg", "lnl", "ptl"]
    return [PLATFORMS[platform_id] for platform_id in ids]


def _candidates(
    run: Run, table: DeviceTable, trace_names: Sequence[str], platforms: list[Platform], xves: int | None
) -> tuple[list[Device], str]:
    """The devices that fit, and the strongest evidence that singled them out."""
    devices, evidence = list(table.values()), ""

    def narrow(fits: Callable[[Device], bool], reason: str = "") -> bool:
        nonlocal devices, evidence
        fitting = [device for device in devices if fits(device)]
        if fitting:
            devices, evidence = fitting, evidence or reason
        return bool(fitting)

    worker_name = f"{run.worker.get('gpu_name', '')} {run.worker.get('device_id', '')}"
    # The trace comes first: it names the GPU that ran, where worker info may name another in the machine.
    names = (" ".join(trace_names), "the trace"), (worker_name, "the worker info")
    for text, reason in names:
        narrow(lambda d, text=text: _mentions(text, (*d.reported_as, *d.pci_ids)), reason)  # type: ignore[misc]
    narrow(lambda d: _mentions(worker_name, d.chip.code_names))
    narrow(lambda d: d.chip in platforms)
    narrow(lambda d: d.platform == run.arch)
    if all(device.chip.integrated for device in devices) or _is_integrated_name(trace_names, worker_name):
        narrow(lambda d: _mentions(run.worker.get("cpu_info", ""), d.cpus), "the worker info")
    # A model that we do not know can have the XVE count of one that we do.
    names_unknown_model = not evidence and any(_MODEL.search(text) for text, _ in names)
    if xves and platforms:
        narrow(lambda d: _can_have(d, xves), "" if names_unknown_model else "the counters")
    return devices, evidence


def _contradicts(chosen: Device, identified: Device) -> bool:
    """A user's variant of a device has no reported name of its own."""
    return chosen.id != identified.id and (bool(chosen.reported_as) or chosen.xves != identified.xves)


def _mentions(text: str, words: Iterable[str]) -> bool:
    text = re.sub(r"\b0x", "", text)
    return any(re.search(rf"(?<![0-9a-z]){re.escape(word)}(?![0-9a-z])", text, re.I) for word in words)


def _is_integrated_name(trace_names: Sequence[str], worker_name: str) -> bool:
    return any("Arc(TM) Graphics" in name for name in (*trace_names, worker_name))


def _can_have(device: Device, xves: int) -> bool:
    return xves / device.chip.family.xves_per_core in (device.xe_cores, *device.other_xe_cores)
