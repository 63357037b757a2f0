"""The roofline: what is drawn (`plot`), where its labels go (`labels`), and the figure (`drawing`)."""

from kernelfoundry_gui.figures.roofline.drawing import Axes, fit_axes, roofline_figure
from kernelfoundry_gui.figures.roofline.plot import (
    Plot,
    RooflineOptions,
    lineage_plot,
    overlay_plot,
    side_plots,
    with_ideal,
)

__all__ = [
    "Axes",
    "Plot",
    "RooflineOptions",
    "fit_axes",
    "lineage_plot",
    "overlay_plot",
    "roofline_figure",
    "side_plots",
    "with_ideal",
]
