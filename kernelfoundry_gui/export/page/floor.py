"""The fragments that set a measurement beside its computation's floor."""

from collections.abc import Mapping

from markupsafe import Markup

from kernelfoundry_gui.analysis.ideal import Ideal
from kernelfoundry_gui.analysis.metrics import KernelMetrics
from kernelfoundry_gui.estimate import Estimate, Schedule, compare_geometry
from kernelfoundry_gui.export.page.charts import captioned
from kernelfoundry_gui.export.page.render import render
from kernelfoundry_gui.export.page.shown import caption
from kernelfoundry_gui.figures.plotly_parts import Figure
from kernelfoundry_gui.figures.roofline import (
    RooflineOptions,
    fit_axes,
    overlay_plot,
    roofline_figure,
    side_plots,
    with_ideal,
)
from kernelfoundry_gui.workspace.selection import Pair


def floor_table(pair: Pair, by_role: Mapping[str, Ideal]) -> Markup:
    return render("floor", pair=pair, ideals=by_role, own=by_role["custom"])


def floor_roofline(pair: Pair, floor: Estimate) -> Figure:
    """Both whole runs and the ideal point, in FLOP/s."""
    metrics: dict[str, KernelMetrics] = {
        side.role: side.analysis.summed_metrics() for side in pair.profiled_sides
    }
    plots = list(side_plots(metrics, RooflineOptions("ops", levels=("DRAM",))).values())
    plot = with_ideal(overlay_plot(*plots) if len(plots) == 2 else plots[0], metrics["custom"], floor)
    return captioned(roofline_figure(plot, fit_axes([plot]), 380), caption(pair, *pair.sides))


def graph_totals(estimate: Estimate) -> Markup:
    return render("graph", estimate=estimate)


def schedule_check(pair: Pair, schedule: Schedule) -> Markup:
    kernel = pair.own.analysis.main_kernel if pair.own else None
    match = kernel and compare_geometry(schedule, kernel.kernel.shape, kernel.table.grid_unit)
    return render("schedule", schedule=schedule, match=match)
