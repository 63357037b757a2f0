"""KernelFoundry's `gui.roofline` module, under the same names. docs/api.md lists the differences."""

from collections import OrderedDict
from pathlib import Path
from typing import Annotated, Any, ClassVar

import pandas as pd
from fastapi import Depends
from nicegui import ui

from kernelfoundry_gui.compat import chart_options, frames
from kernelfoundry_gui.compat.records import HeldRecord, profiler_row, row_columns
from kernelfoundry_gui.figures import diagram
from kernelfoundry_gui.figures.roofline.series import type_name
from kernelfoundry_gui.hardware_info import HardwareRoofs
from kernelfoundry_gui.model.kernel import parse_kernel
from kernelfoundry_gui.model.quantities import PIPES
from kernelfoundry_gui.ui import embed

__all__ = [
    "RooflineUtils",
    "fill_figure_template",
    "format_bytes",
    "render_kernel_charts_section",
    "roofline_page",
    "write_trace_and_create_traceviewer_button",
]

_MEMORY = {
    name: (f"{prefix}_BYTE_READ[bytes]", f"{prefix}_BYTE_WRITE[bytes]")
    for name, prefix in (("GMEM", "GPU_MEMORY"), ("SLM", "SLM"))
}
_TYPES = (
    *("FP16", "FP32", "FP64", "INT16", "INT32", "INT64", "MATH"),
    *("XMX_BF16", "XMX_FP16", "XMX_INT2", "XMX_INT4", "XMX_INT8"),
)
_COMPUTE = {
    f"XVE_INST_EXECUTED_{name}[events]": type_name(name).replace("MATH", "EMATH") for name in _TYPES
} | {f"XVE_INST_EXECUTED_{pipe}_ALL[events]": pipe for pipe in PIPES}
# Where `roofline_page` is itself registered as a page, a visitor's URL must not choose the files to read.
_NOT_FROM_THE_URL = Depends(lambda: None)


def format_bytes(value: Any) -> str:
    """Format bytes in steps of 1024: 1536 is `1.50 KB`. Anything but a number is returned as text."""
    try:
        return diagram.format_bytes(float(value))
    except (TypeError, ValueError):
        return str(value)


def fill_figure_template(template_str: str, series: list["pd.Series[Any]"]) -> str:
    """Fill a template from all rows in `series`. Where several have a column, the last one counts."""
    return chart_options.filled_template(template_str, series)


class RooflineUtils:
    """Tables and chart options. The options are Plotly figure dicts."""

    MIN_VALUE = 0.001
    DISPLAY_NAME: ClassVar[dict[str, str]] = {
        column: name for name, pair in _MEMORY.items() for column in pair
    } | _COMPUTE
    MEM_PAIRS: ClassVar[list[tuple[str, str]]] = list(_MEMORY.values())
    COMPUTE_METRICS: ClassVar[list[str]] = list(_COMPUTE)

    @staticmethod
    def shorten_fn_name(fn_name: str) -> str:
        """Return the name demangled and without namespaces, keeping any launch shape."""
        kernel = parse_kernel(fn_name)
        return fn_name and kernel.short_name + kernel.suffix

    @staticmethod
    def read_metrics(profiler_data: dict[str, Any]) -> frames.Frames:
        """Return DataFrames of ComputeBasic, MemoryProfile and VectorEngineProfile, each None if absent."""
        return frames.metric_frames(profiler_data)

    @staticmethod
    def vtune_counters_to_dataframe(vtune_raw_data: dict[str, Any]) -> pd.DataFrame | None:
        """Return one row per kernel, summed over its launches, under unitrace's column names."""
        return frames.vtune_frame(vtune_raw_data)

    @staticmethod
    def get_median_row_for_each_kernel(
        df: pd.DataFrame, column: str = "GpuTime[ns]"
    ) -> list["pd.Series[Any]"]:
        """Return each kernel's median row by `column`. Of two middle rows, the upper is taken."""
        return frames.median_rows(df, column)

    @staticmethod
    def compute_plot_range(
        mem_bandwidths: list[float],
        compute_limits: list[float],
        measured_arithmic_intensities: list[float],
        measured_compute: list[float],
    ) -> tuple[tuple[float, float], tuple[float, float]]:
        """Return the x and y ranges, between powers of ten, that hold every measurement and ridge."""
        given = (mem_bandwidths, compute_limits, measured_arithmic_intensities, measured_compute)
        return chart_options.plot_range(
            *(chart_options.on_log_axis(one, RooflineUtils.MIN_VALUE) for one in given)
        )

    @staticmethod
    def get_chart_options(
        title: str,
        data: "pd.Series[Any]",
        mem_compute_pairs: list[tuple[tuple[str, str], str]],
        roofs: HardwareRoofs,
    ) -> dict[str, Any]:
        """Return a roofline with one point for each ((read column, write column), slot column)."""
        return chart_options.roofline_options(title, data, mem_compute_pairs, roofs)

    @staticmethod
    def get_alu_breakdown_chart_options(metrics: "pd.Series[Any]", roofs: HardwareRoofs) -> dict[str, Any]:
        """Return a bar chart of each pipe in percent of its roof, stacked by data type."""
        return chart_options.bar_options(metrics, roofs)

    @staticmethod
    def get_vtune_alu_bar_chart_options(metrics: "pd.Series[Any]", roofs: HardwareRoofs) -> dict[str, Any]:
        """Return a bar chart of each pipe in percent of its roof, for a `vtune_counters_to_dataframe` row."""
        return chart_options.bar_options(metrics, roofs)

    @staticmethod
    def get_chart_options_for_kernel(
        profiler_data: dict[str, Any],
        worker_info: dict[str, Any],
        profiler_key: str,
        shorten_fn_signatures: bool = True,
        figure_templates: dict[str, str] | None = None,
    ) -> OrderedDict[str, dict[str, Any]]:
        """Return `roofline_options`, `mem_figure` and `alu_bar_chart_options` by kernel, longest first."""
        record = HeldRecord(profiler_row(profiler_data, worker_info, profiler_key), profiler_key)
        templates = diagram.Templates.from_texts(figure_templates or {})
        return chart_options.kernel_options(record, shorten_fn_signatures, templates)


def render_kernel_charts_section(
    label: str,
    profiler_data: dict[str, Any],
    worker_info: dict[str, Any],
    profiler_key: str,
    profiler_feedback: str | None = None,
    figure_templates: dict[str, str] | None = None,
) -> None:
    """Add one side's kernels, charts and findings to the current NiceGUI page."""
    record = HeldRecord(profiler_row(profiler_data, worker_info, profiler_key), label)
    embed.show_section(record, label, profiler_feedback, figure_templates or {})


def write_trace_and_create_traceviewer_button(kernel: Any, kernel_id: int | str) -> ui.button:
    """Add a button that opens a database row's trace in Perfetto. The trace is written on each click."""
    return embed.trace_button(HeldRecord(row_columns(kernel), f"kernel {kernel_id}"), f"kernel-{kernel_id}")


def roofline_page(
    kernel_id: int = 0,
    template_dir: Annotated[Path | None, _NOT_FROM_THE_URL] = None,
    source: Annotated[str | Path | None, _NOT_FROM_THE_URL] = None,
) -> None:
    """Add a database row, beside its reference, to the current NiceGUI page."""
    embed.show_row(kernel_id, source, template_dir)
