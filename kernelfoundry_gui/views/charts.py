"""The overview's charts, for sides that stand beside each other or are overlaid."""

from collections.abc import Sequence
from dataclasses import dataclass

from kernelfoundry_gui.analysis.ideal import Ideal
from kernelfoundry_gui.estimate import Estimate
from kernelfoundry_gui.figures.bars import alu_bars, bar_scale
from kernelfoundry_gui.figures.diagram import LinkUnit, Templates, difference_diagram, memory_diagram
from kernelfoundry_gui.figures.plotly_parts import Figure, plain
from kernelfoundry_gui.figures.roofline import (
    Plot,
    RooflineOptions,
    fit_axes,
    overlay_plot,
    roofline_figure,
    side_plots,
    with_ideal,
)
from kernelfoundry_gui.figures.theme import SIDE_COLOURS
from kernelfoundry_gui.views.captions import caption
from kernelfoundry_gui.views.kernel import KernelView
from kernelfoundry_gui.workspace.pair import Pair

_WIDE_ROOFLINE_HEIGHT = 380


@dataclass(frozen=True)
class ChartColumn:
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
    ideal: Ideal | None = None,
) -> list[ChartColumn]:
    """Return a column of charts per side, with shared axes and scales, or one for both if overlaid."""
    metrics = {one.role: one.metrics for one in shown}
    floor = None
    if ideal:
        at_rated = shown[0].metrics.roof_ghz == ideal.at_rated.ghz
        floor = ideal.at_rated if at_rated else ideal.at_measured
    plots, scale = side_plots(metrics, options), bar_scale(metrics.values())
    if overlay and len(shown) == 2:
        plot = with_ideal(overlay_plot(*plots.values()), floor)
        text = caption(pair, shown)
        roofline = roofline_figure(plot, fit_axes([plot]), _WIDE_ROOFLINE_HEIGHT, wide=True)
        diagram = difference_diagram(shown[0].metrics, shown[1].metrics, unit)
        roofline = captioned(roofline, caption(pair, shown, _drawn(floor, plot)))
        return [ChartColumn(text, plot, roofline, captioned(alu_bars(metrics, scale), text), diagram)]
    plots = {role: with_ideal(plot, floor) for role, plot in plots.items()}
    axes, made = fit_axes(plots.values()), []
    for one in shown:
        text, plot = caption(pair, [one]), plots[one.role]
        roofline = (
            roofline_figure(plot, axes)
            if len(shown) > 1
            else roofline_figure(plot, axes, _WIDE_ROOFLINE_HEIGHT, wide=True)
        )
        bars = alu_bars({one.role: one.metrics}, scale)
        diagram = memory_diagram(one.metrics, templates, unit, SIDE_COLOURS[one.role])
        roofline = captioned(roofline, caption(pair, [one], _drawn(floor, plot)))
        made.append(ChartColumn(text, plot, roofline, captioned(bars, text), diagram))
    return made


def _drawn(floor: Estimate | None, plot: Plot) -> Estimate | None:
    return floor if any(point.role == "ideal" for point in plot.points) else None


def floor_roofline(pair: Pair, floor: Estimate) -> Figure:
    """Return both whole runs and the ideal point on one roofline, in FLOP/s."""
    views = [KernelView(side, None) for side in pair.profiled_sides]
    metrics = {view.role: view.metrics for view in views}
    plots = list(side_plots(metrics, RooflineOptions("ops", levels=("DRAM",))).values())
    plot = with_ideal(overlay_plot(*plots) if len(plots) == 2 else plots[0], floor)
    return captioned(
        roofline_figure(plot, fit_axes([plot]), _WIDE_ROOFLINE_HEIGHT), caption(pair, views, floor)
    )
