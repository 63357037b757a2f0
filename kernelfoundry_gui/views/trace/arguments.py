"""The operator and the counters that a slice carries, and the loads of the counter tracks."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from kernelfoundry_gui.analysis.pipes import launch_pipe_loads
from kernelfoundry_gui.analysis.run import RunAnalysis
from kernelfoundry_gui.hardware.gpu import Gpu
from kernelfoundry_gui.model.launches import Launches
from kernelfoundry_gui.model.operators import NO_OPERATOR, Operator
from kernelfoundry_gui.model.places import Place, path_text
from kernelfoundry_gui.model.profile import Run
from kernelfoundry_gui.model.quantities import DATA_TYPES, LEVELS, PIPES, STALL_REASONS, unit_name
from kernelfoundry_gui.support.arrays import NONE, Flags, Floats, Ints, constant, picked
from kernelfoundry_gui.views.trace.slices import Slices

# Perfetto reads a dot in a name as nesting, so none has one.
_SHOWN = {
    "clocks": "clocks",
    **{f"{name}.slots": f"{unit_name(name)} slots" for name in (*PIPES, *DATA_TYPES)},
    **{f"{level}.read": f"{level} bytes read" for level in LEVELS},
    **{f"{level}.write": f"{level} bytes written" for level in LEVELS},
    **{name: name.replace(".", " ") for name in ("L3.hits", "L3.misses", "L1.hits", "L1.accesses")},
    "SLM.conflicts": "SLM bank conflicts",
    "SLM.accesses": "SLM accesses",
    "L3.busy_pct": "L3 busy %",
    "active_pct": "active %",
    "stalled_pct": "stalled %",
    "occupancy_pct": "occupancy %",
    **{f"stall.{reason}": f"stalled on {reason} %" for reason in STALL_REASONS},
}
_DRAM_RATE = "DRAM GB/s"


class SliceArguments:
    """Looks up the operators, counters and loads of slices, which are given by their positions."""

    def __init__(self, analysis: RunAnalysis, slices: Slices) -> None:
        self._slices, self._events = slices, analysis.events
        self._groups: list[tuple[Launches, Ints, list[str]]] = []
        """Each group's table, the row of each slice, and the quantities that no earlier group has."""
        for group in analysis.groups:
            shown = {quantity for *_, earlier in self._groups for quantity in earlier}
            quantities = [name for name in _SHOWN if name not in shown and group.table.find(name)]
            self._groups.append((group.table, np.append(group.of_events, NONE)[slices.event], quantities))
        self._operators = [*map(_operator_args, self._events.operators), {}]
        self._places = [*map(_place_args, self._events.places)]

        loads = _loads(analysis.run, analysis.gpu) if self._groups else {}
        self._loads = {name if name == _DRAM_RATE else f"{name} % of peak": loads[name] for name in loads}
        self._tracks = [name for name in self._loads if name != _DRAM_RATE or "DRAM" not in loads]
        self.percent_tracks = [name for name in self._tracks if name != _DRAM_RATE]
        self._rows = self._groups[0][1] if self._tracks else constant(NONE, len(slices.event))
        self.has_load: Flags = self._rows != NONE

    def args(self, slices: Ints) -> list[dict[str, Any]]:
        event = self._slices.event[slices]
        origins = zip(
            picked(self._events.operator_index, event, NO_OPERATOR).tolist(),
            picked(self._events.place_index, event, 0).tolist(),
            strict=True,
        )
        args: list[dict[str, Any]] = [self._operators[call] | self._places[place] for call, place in origins]
        trace, calls = self._events.timeline, self._slices.calls
        in_trace = np.flatnonzero(slices < len(trace))
        differs = trace.duration_ns[slices[in_trace]] != self._slices.timeline.duration_ns[slices[in_trace]]
        for index in in_trace[differs].tolist():
            args[index]["traced ns"] = trace.duration_ns.item(slices[index])
        for index in np.flatnonzero(calls[slices] > 1).tolist():
            args[index]["launches in this slice"] = calls.item(slices[index])
        for position, (table, row_of, quantities) in enumerate(self._groups):
            known = np.flatnonzero(row_of[slices] != NONE)
            rows = row_of[slices[known]]
            columns: dict[str, Floats | None] = {"GPU time ns": table.time_ns[rows]}
            if table.calls is not None:
                columns["average of launches"] = table.calls[rows].astype(np.float64)
            if not position:
                columns |= {name: load[rows] for name, load in self._loads.items()}
            columns |= {_SHOWN[quantity]: table.values(quantity, rows) for quantity in quantities}
            other_run = f"{table.group.replace('.', ' ')} from another run"
            for index, values in zip(known.tolist(), _records(columns), strict=True):
                args[index] |= {other_run: values} if position else values
        return args

    def loads(self, slices: Ints, idle: Flags) -> list[dict[str, float]]:
        """Return the counter tracks' values. Tracks cannot have gaps, so idle or missing values are zero."""
        rows = self._rows[slices]
        columns = {name: self._loads[name][rows] for name in self._tracks}
        return _records(
            {name: np.where(idle | ~np.isfinite(load), 0, load) for name, load in columns.items()}
        )


def _operator_args(operator: Operator) -> dict[str, str]:
    return {"operator": operator.name} | ({"shapes": operator.shape_text} if operator.shape_text else {})


def _place_args(place: Place) -> dict[str, str]:
    module = {"module": path_text(place.modules)} if place.modules else {}
    return module | ({"function": str(place.function)} if place.function else {})


def _loads(run: Run, gpu: Gpu) -> dict[str, Floats]:
    """Return the known loads of the pipes and DRAM, and DRAM's rate, for each row of the first group."""
    table, loads = run.groups[0], {unit_name(pipe): launch_pipe_loads(pipe, run, gpu) for pipe in PIPES}
    read, written = table.values("DRAM.read"), table.values("DRAM.write")
    if read is not None and written is not None:
        rate, roof = table.per_ns(read + written), gpu.memory_roof("DRAM", None)
        loads |= {_DRAM_RATE: rate, "DRAM": roof.percent(rate) if roof else None}
    return {name: load for name, load in loads.items() if load is not None and np.isfinite(load).any()}


def _records(columns: Mapping[str, Floats | None]) -> list[dict[str, float]]:
    """Turn columns into one dictionary per row, without its missing values."""
    present = {name: column for name, column in columns.items() if column is not None}
    rows = zip(*map(_numbers, present.values()), strict=True)
    if all(np.isfinite(column).all() for column in present.values()):
        return [dict(zip(present, row, strict=True)) for row in rows]
    return [
        {name: cell for name, cell in zip(present, row, strict=True) if math.isfinite(cell)} for row in rows
    ]


def _numbers(column: Floats) -> list[float]:
    whole = (np.abs(column) < 2**53).all() and (column == np.rint(column)).all()
    return list((column.astype(np.int64) if whole else np.round(column, 4)).tolist())
