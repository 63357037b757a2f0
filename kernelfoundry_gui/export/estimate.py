"""An estimate, or a schedule's check, as JSON. Both have every key, with null where it does not apply."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from kernelfoundry_gui.estimate import Estimate, Schedule
from kernelfoundry_gui.export.json_text import SCHEMA
from kernelfoundry_gui.views.projection import CAVEAT, ProjectionView, figures

_FIGURES = (
    *("device", "ghz", "matrix_flops", "vector_flops", "integer_ops", "transcendentals", "conversions"),
    *("compulsory_bytes", "unfused_bytes", "floor_ns", "bound", "unfused_ns"),
    *("energy_joules", "unfused_energy_joules", "peak_live_bytes"),
    *("critical_path_ns", "depth", "parallelism", "width", "partial"),
)
_ENGINES = ("ALU0", "ALU1", "ALU2", "DRAM")


def projection_json(view: ProjectionView, warnings: Sequence[str]) -> dict[str, Any]:
    """The first device's figures also stand at the top."""
    devices = [
        {
            "device": one.gpu.device.id if one.gpu.device else None,
            **figures(one.whole),
            "categories": [{"name": name, **figures(part)} for name, part in one.categories.items()],
        }
        for one in view.projections
    ]
    return {
        "schema": SCHEMA,
        "warnings": [*warnings, *view.warnings],
        "source": view.side.label,
        "format": "trace",
        "recorded_on": view.side.analysis.gpu.name,
        **devices[0],
        "devices": devices,
        "remarks": view.remarks,
        "caveat": CAVEAT,
    }


def estimate_json(result: Estimate | Schedule, warnings: Sequence[str] = ()) -> dict[str, Any]:
    estimate = result if isinstance(result, Estimate) else None
    schedule = result if isinstance(result, Schedule) else None
    return {
        "schema": SCHEMA,
        "warnings": [*result.warnings, *warnings],
        "source": result.graph.source if isinstance(result, Estimate) else result.source,
        "format": estimate.graph.format if estimate else "TVMScript",
        **{name: getattr(estimate, name) if estimate else None for name in _FIGURES},
        "engine_ns": {engine: estimate.engine_ns.get(engine) if estimate else None for engine in _ENGINES},
        "critical_path": list(estimate.critical_path) if estimate else [],
        "not_costed": list(estimate.not_costed) if estimate else [],
        "op_counts": dict(estimate.op_counts) if estimate else {},
        "by_kind": [asdict(total) for total in estimate.by_kind] if estimate else [],
        "by_dtype": [asdict(total) for total in estimate.by_dtype] if estimate else [],
        "ops": [op._asdict() for op in estimate.ops] if estimate else [],
        "launches": [asdict(launch) for launch in schedule.launches] if schedule else [],
        "problems": [asdict(problem) for problem in schedule.problems] if schedule else [],
        "caveat": schedule.caveat if schedule else None,
    }
