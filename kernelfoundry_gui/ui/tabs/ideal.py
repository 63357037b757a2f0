"""Ideal: the least time and bytes that the computation needs, beside what was measured."""

from nicegui import ui

from kernelfoundry_gui.estimate import Graph, OpCost, Schedule
from kernelfoundry_gui.figures.graph import graph_figure
from kernelfoundry_gui.ui.context import AppContext
from kernelfoundry_gui.ui.tabs.graph_form import GraphForm
from kernelfoundry_gui.ui.window.state import Go
from kernelfoundry_gui.ui.window.view import Update, View
from kernelfoundry_gui.ui.window.widgets import Chart, Fragment, PagedTable, Section, csv_button, text_button
from kernelfoundry_gui.views.render import render

_INVITATION = (
    "Counters show how busy the GPU is, not whether the work was needed. "
    "Describe this benchmark's computation to see the least time and bytes that it could take."
)


class IdealTab:
    def __init__(self, context: AppContext, go: Go) -> None:
        self._graphs, self._go = context.workspace.graphs, go
        self._view: View | None = None
        self._ops: tuple[OpCost, ...] = ()
        with Section("Computation") as self._computation:
            self._source = ui.label()
            GraphForm(self._attach)
        with self._computation.header:
            self._detach = text_button("Remove", "Remove what was attached here", lambda: self._attach(None))
        self._measured = Section("Measured against needed")
        with self._measured.columns():
            self._table, self._roofline = Fragment(), Chart("ideal-roofline")
        with Section("Schedule") as self._schedule_section:
            self._schedule = Fragment()
        with Section("Graph") as self._graph_section:
            self._totals, self._picture = Fragment(), Chart("graph")
        with Section("Ops") as self._ops_section:
            self._op_table: PagedTable[OpCost] = PagedTable(self._ops_section, "Search ops")
        with self._ops_section.header:
            csv_button("ops", lambda: (op._asdict() for op in self._ops), lambda: False)

    def _attach(self, found: Graph | Schedule | None) -> None:
        if self._view:
            self._graphs.attach(self._view.pair, found)
            self._go()

    def prepare(self, view: View) -> Update:
        pair, schedule, estimate = view.pair, view.pair.computation.schedule, view.floor
        parts = {
            self._table: view.floor_table(),
            self._totals: render("graph", estimate=estimate) if estimate else "",
            self._schedule: view.schedule_check(),
        }
        roofline = view.floor_roofline()
        picture = graph_figure(estimate) if estimate and len(estimate.ops) > 1 else None

        def update() -> None:
            self._view, self._ops = view, estimate.ops if estimate else ()
            self._computation.set_visibility(bool(view.shown))
            self._source.set_text(
                f"{estimate.graph.source} ({estimate.graph.format})" if estimate else _INVITATION
            )
            self._detach.set_visibility(self._graphs.was_attached(pair))
            for fragment, html in parts.items():
                fragment.show(html)
            self._roofline.show(roofline)
            self._picture.show(picture)
            self._schedule_section.set_visibility(schedule is not None)
            for section in (self._measured, self._graph_section, self._ops_section):
                section.set_visibility(estimate is not None)
            self._op_table.show_rows(
                self._ops, lambda op: f"{op.name} {op.kind}", lambda page: render("ops", ops=page)
            )

        return update
