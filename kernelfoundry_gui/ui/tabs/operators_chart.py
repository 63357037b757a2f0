"""The overview's roofline of all operators."""

from nicegui import ui

from kernelfoundry_gui.ui.tabs.kernel_picker import picking_one
from kernelfoundry_gui.ui.window.state import Go
from kernelfoundry_gui.ui.window.view import Update, View
from kernelfoundry_gui.ui.window.widgets import Chart, Section
from kernelfoundry_gui.views.operators import NEEDED_NOTE, operators_roofline


class OperatorsChart:
    def __init__(self, go: Go) -> None:
        with Section("Operators on the roofline, sized by time") as self._section:
            self._chart = Chart("operators", lambda key: go(**picking_one(str(key))))
            self._notes = ui.label().classes("kf-muted kf-small")

    def prepare(self, view: View) -> Update:
        figure, notes = operators_roofline(view.pair, view.shown)

        def update() -> None:
            self._section.set_visibility(figure is not None)
            self._chart.show(figure)
            self._notes.set_text(" ".join([NEEDED_NOTE, *notes]))

        return update
