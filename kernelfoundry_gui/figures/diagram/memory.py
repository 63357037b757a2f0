"""One kernel's memory diagram."""

import math

from kernelfoundry_gui.analysis.metrics import KernelMetrics
from kernelfoundry_gui.analysis.verdict import bound_badge, bound_name, explain_bound
from kernelfoundry_gui.figures.diagram.figures import WAYS, LinkUnit, kernel_figures
from kernelfoundry_gui.figures.diagram.looks import COMMON, link_looks, text_looks
from kernelfoundry_gui.figures.diagram.templates import Templates
from kernelfoundry_gui.model.quantities import PIPES


def memory_diagram(metrics: KernelMetrics, templates: Templates, unit: LinkUnit, colour: str) -> str:
    values: dict[str, object] = {**_counters(metrics), **COMMON, "colour": colour, **_bound(metrics)}
    figures = kernel_figures(metrics, unit)
    for name, figure in figures.items():
        values |= text_looks(name, figure.text, figure.title, figure.value is not None)
        values |= {f"{name}.value": figure.value, f"{name}.fill": figure.fill}
    for level, traffic in metrics.memory.items():
        for way, flow in zip(WAYS, (traffic.read, traffic.write), strict=True):
            # The root keeps a light load apart from none.
            weight = math.sqrt((flow.utilization_pct or 0) / 100)
            values |= link_looks(f"{level}.{way}", weight, colour if flow.bytes else None, flow.bytes is None)
    values["estimated"] = any(figure.is_estimate for figure in figures.values())
    pipe_pct = {name: pipe.utilization.value for name, pipe in metrics.pipes.items()}
    return templates.for_family(metrics.gpu.family).fill(values, pipe_pct)


def _bound(metrics: KernelMetrics) -> dict[str, object]:
    """Return the placeholders that word the bound and say which box to mark."""
    bound = metrics.bound
    return {
        "bound": bound_name(metrics),
        "bound.badge": bound_badge(metrics),
        "bound.title": explain_bound(metrics),
        "XVE.bound": bound in (*PIPES, "latency"),
        **{f"{name}.bound": bound == name for name in (*PIPES, "L3", "DRAM")},
    }


def _counters(metrics: KernelMetrics) -> dict[str, float | None]:
    """Return the raw counters by column. A summed run has only those that the analysis adds up."""
    if metrics.counters:
        return dict(metrics.counters)
    counters: dict[str, float | None] = {}
    for group in metrics.readings.groups:
        for reading in group.values():
            if reading.spelling.form == "value":
                counters.setdefault(reading.column, reading.value / reading.spelling.factor)
    dram = metrics.memory["DRAM"]
    return counters | {
        "GPU_MEMORY_BYTE_READ_RATE[GBpS]": dram.read.gb_per_s,
        "GPU_MEMORY_BYTE_WRITE_RATE[GBpS]": dram.write.gb_per_s,
    }
