"""Clock and load of every launch at once, for timelines."""

import numpy as np

from kernelfoundry_gui.hardware.gpu import Gpu
from kernelfoundry_gui.model.launches import Floats, Ints, Launches
from kernelfoundry_gui.model.profile import Run
from kernelfoundry_gui.model.quantities import PIPES


def launch_ghz(table: Launches, rows: Ints | slice = slice(None)) -> Floats | None:
    clocks = table.values("clocks", rows)
    return None if clocks is None else _divide(clocks, table.time_ns[rows])


def launch_loads(run: Run, gpu: Gpu) -> dict[str, Floats]:
    """Per row of the first group: pipes and DRAM in percent of peak, and `DRAM GB/s`, where known."""
    if not run.groups:
        return {}
    table = run.groups[0]
    ghz = launch_ghz(table)
    loads = {}
    for pipe in PIPES:
        slots, active = table.values(f"{pipe}.slots"), table.values(f"{pipe}.active_pct")
        roof_per_ghz = gpu.pipe_roof(pipe, 1.0)
        clock = ghz if ghz is not None else gpu.rated_ghz
        if active is not None and (slots is None or ghz is None):
            loads[pipe] = active
        elif slots is not None and roof_per_ghz and clock is not None:
            if pipe == "ALU1" and gpu.family and not gpu.family.alu1_total_has_math:
                slots = slots + _math_slots(run)
            loads[pipe] = 100 * _divide(slots, table.time_ns * clock * roof_per_ghz.per_ns)
    read, written = table.values("DRAM.read"), table.values("DRAM.write")
    if read is not None and written is not None:
        loads["DRAM GB/s"] = _divide(read + written, table.time_ns)
        if roof := gpu.memory_roof("DRAM", None):
            loads["DRAM"] = 100 * loads["DRAM GB/s"] / roof.per_ns
    return loads


def _math_slots(run: Run) -> Floats:
    """Per row of the first group. From another group's run, each kernel's mean stands in."""
    first = run.groups[0]
    for table in run.groups:
        slots = table.values("MATH.slots")
        if slots is None:
            continue
        slots = np.nan_to_num(slots)
        if table is first:
            return slots
        calls = np.bincount(table.name_index, minlength=len(table.names))
        sums = np.bincount(table.name_index, slots, len(table.names))
        means = dict(zip(table.names, sums / np.maximum(calls, 1), strict=True))
        return np.array([means.get(name, 0.0) for name in first.names])[first.name_index]
    return np.zeros(len(first))


def _divide(values: Floats, by: Floats) -> Floats:
    quotient = np.full(len(values), np.nan)
    np.divide(values, by, out=quotient, where=by > 0)
    return quotient
