"""The overview's charts, for sides that stand beside each other or are overlaid."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from kernelfoundry_gui.analysis.ideal import floor_under_roofs, one_iteration
from kernelfoundry_gui.estimate import Estimate, Graph
from kernelfoundry_gui.figures.bars import alu_bars, bar_scale
from kernelfoundry_gui.figures.diagram import LinkUnit, Templates, difference_diagram, memory_diagram
from kernelfoundry_gui.figures.launches import LaunchSeries, launches_figure
from kernelfoundry_gui.figures.plotly_parts import Figure, plain
from kernelfoundry_gui.figures.roofline.drawing import fit_axes, roofline_figure
from kernelfoundry_gui.figures.roofline.plot import (
    Plot,
    RooflineOptions,
    overlay_plot,
    side_plots,
    with_ideal,
)
from kernelfoundry_gui.figures.theme import SIDE_COLOURS
from kernelfoundry_gui.views.captions import caption
from kernelfoundry_gui.views.kernel import KernelView
from kernelfoundry_gui.workspace.pair import Pair

_ROOFLINE_HEIGHT, _WIDE_ROOFLINE_HEIGHT = 300, 340


@dataclass(frozen=True)
class ChartColumn:
    side: str
    """A role, or `both`."""
    caption: str
    plot: Plot
    roofline: Figure
    bars: Figure
    diagram: str


def captioned(figure: Figure, text: str) -> Figure:
    return figure | {"layout": figure["layout"] | {"meta": {"caption": plain(text)}}}


def columns(
    pair: Pair,
    shown: Sequence[KernelView],
    templates: Templates,
    options: RooflineOptions,
    unit: LinkUnit = "rate",
    overlay: bool = False,
    graph: Graph | None = None,
) -> list[ChartColumn]:
    """Return a column of charts per side, with shared axes and scales, or one for both if overlaid."""
    metrics = {one.role: one.metrics for one in shown}
    # The floor is the whole computation's, and says nothing of one kernel among several.
    floors = {one.role: floor_under_roofs(one.metrics, graph) for one in shown if graph and one.is_nearly_all}
    floors |= {"both": floors[shown[0].role]} if len(floors) == 2 else {}
    plots, scale = side_plots(metrics, options), bar_scale(metrics.values())
    if overlay and len(shown) == 2:
        plots = {"both": overlay_plot(*plots.values())}
    plots = {side: with_ideal(plot, floors.get(side), _times_ns(shown)) for side, plot in plots.items()}
    axes, is_wide, made = fit_axes(plots.values()), len(plots) == 1, []
    for side, plot in plots.items():
        views = [one for one in shown if side in (one.role, "both")]
        if side == "both":
            diagram = difference_diagram(views[0].metrics, views[1].metrics, unit)
        else:
            diagram = memory_diagram(metrics[side], templates, unit, SIDE_COLOURS[side])
        text, has_floor = caption(pair, views), any(point.role == "ideal" for point in plot.points)
        roofline = roofline_figure(
            plot, axes, _WIDE_ROOFLINE_HEIGHT if is_wide else _ROOFLINE_HEIGHT, is_wide
        )
        roofline = captioned(roofline, caption(pair, views, floors[side] if has_floor else None))
        bars = captioned(alu_bars({one.role: one.metrics for one in views}, scale), text)
        made.append(ChartColumn(side, text, plot, roofline, bars, diagram))
    return made


def _times_ns(views: Sequence[KernelView]) -> dict[str, float | None]:
    return {view.role: one_iteration(view.side.analysis).time_ns for view in views}


def launches_chart(pair: Pair, shown: KernelView, series: Mapping[str, LaunchSeries]) -> Figure:
    return captioned(launches_figure(series, shown.role), caption(pair, [shown]))


def floor_roofline(pair: Pair, floor: Estimate) -> Figure:
    """Return both whole runs and the floor's star on one roofline, in FLOP/s."""
    views = [KernelView(side, None) for side in pair.profiled_sides]
    metrics = {view.role: view.metrics for view in views}
    plots = list(side_plots(metrics, RooflineOptions("ops", levels=("DRAM",))).values())
    plot = with_ideal(overlay_plot(*plots) if len(plots) == 2 else plots[0], floor, _times_ns(views))
    return captioned(
        roofline_figure(plot, fit_axes([plot]), _WIDE_ROOFLINE_HEIGHT), caption(pair, views, floor)
    )
