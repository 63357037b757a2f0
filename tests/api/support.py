import json
import sqlite3
from contextlib import closing

from plotly.graph_objects import Figure


def stored_row(database, row_id):
    """With its JSON columns decoded, as an ORM gives them."""
    with closing(sqlite3.connect(database)) as connection:
        connection.row_factory = sqlite3.Row
        row = dict(connection.execute("select * from kernels where id = ?", (row_id,)).fetchone())
    is_json = ("profiler_data", "eval_worker_info", "runtime_stats")
    return {
        name: json.loads(cell) if cell and name.startswith(is_json) else cell for name, cell in row.items()
    }


def points(figure):
    """(x, y) by name, memory level and side. Plotly checks the figure on the way."""
    traces = [trace for trace in Figure(figure).data if trace.meta["kind"] == "point"]
    return {
        (trace.name, trace.meta["level"], trace.meta["role"]): (trace.x[0], trace.y[0]) for trace in traces
    }


def roofs(figure):
    traces = [trace for trace in Figure(figure).data if trace.meta["kind"] == "roof"]
    return {name: trace.meta["value"] for trace in traces for name in trace.meta["names"]}


def bars(figure, role="custom"):
    """Each pipe's segments added up."""
    totals = {}
    for trace in Figure(figure).data:
        if trace.meta["role"] == role:
            totals[trace.meta["pipe"]] = totals.get(trace.meta["pipe"], 0) + trace.x[0]
    return totals
