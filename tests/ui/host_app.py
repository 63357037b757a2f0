"""Someone else's NiceGUI app, with NiceGUI's defaults, run beside runs/kernels.sqlite3."""

import socket
from types import SimpleNamespace

from nicegui import app, ui

from kernelfoundry_gui.roofline import (
    RooflineUtils,
    render_kernel_charts_section,
    roofline_page,
    write_trace_and_create_traceviewer_button,
)
from tests.api.support import stored_row

DATABASE = "runs/kernels.sqlite3"

ui.page("/roofline/{kernel_id}")(roofline_page)


@ui.page("/own")
def own_source():
    roofline_page(1, "templates", source="other/kernel-1.json")


def sections():
    row = stored_row(DATABASE, 5)
    data, worker = row["profiler_data"], row["eval_worker_info"]
    write_trace_and_create_traceviewer_button(SimpleNamespace(**stored_row(DATABASE, 1)), 1)
    with ui.element().classes("grid grid-cols-2 gap-4 w-full items-start"):
        render_kernel_charts_section(
            "Custom kernel", data, worker, "unitrace", "Use <b>XMX</b> more.\n- tile"
        )
        render_kernel_charts_section("Reference", data, worker, "unitrace_ref")


ui.page("/sections")(sections)


@ui.page("/later", dark=True)
def later():
    holder = ui.column().classes("w-full")

    def add():
        with holder:
            sections()
            roofline_page(2)

    ui.button("Add", on_click=add)


@ui.page("/plain")
def plain():
    for row_id in (4, 5):
        write_trace_and_create_traceviewer_button(stored_row(DATABASE, row_id), row_id)
    row = stored_row(DATABASE, 5)
    charts = RooflineUtils.get_chart_options_for_kernel(
        row["profiler_data"], row["eval_worker_info"], "unitrace"
    )
    (chart,) = charts.values()
    ui.plotly(chart["roofline_options"]).classes("w-1/2")
    ui.plotly(chart["alu_bar_chart_options"]).classes("w-1/2")
    ui.html(chart["mem_figure"], sanitize=False).classes("w-1/2")
    render_kernel_charts_section("Damaged", {"unitrace": {"a.metrics.1": "no table"}}, {}, "unitrace")
    render_kernel_charts_section("Empty", {}, {}, "unitrace")


with socket.create_server(("127.0.0.1", 0)) as probe:
    port = probe.getsockname()[1]
app.on_startup(lambda: print(f"http://127.0.0.1:{port}", flush=True))
ui.run(host="127.0.0.1", port=port, show=False, reload=False, show_welcome_message=False)
