"""The least that a NiceGUI app with one Plotly chart can be."""

import socket

from nicegui import ui


@ui.page("/")
def page():
    ui.plotly({"data": [{"type": "scatter", "x": [1, 2, 3], "y": [1, 4, 9]}], "layout": {}})


with socket.create_server(("127.0.0.1", 0)) as probe:
    port = probe.getsockname()[1]
ui.run(host="127.0.0.1", port=port, reload=False, show=False)
