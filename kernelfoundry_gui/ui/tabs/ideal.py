"""Ideal: the least time and bytes that the computation needs, beside what was measured."""

from nicegui import ui

from kernelfoundry_gui.estimate import FormValues, Graph, Schedule
from kernelfoundry_gui.figures.graph import graph_figure
from kernelfoundry_gui.ui.context import AppContext
from kernelfoundry_gui.ui.tabs.graph_form import GraphForm
from kernelfoundry_gui.ui.window.state import Go
from kernelfoundry_gui.ui.window.view import Update, View
from kernelfoundry_gui.ui.window.widgets import Chart, Fragment, PagedTable, Section, csv_button, text_button
from kernelfoundry_gui.views.charts import captioned
from kernelfoundry_gui.views.render import render
from kernelfoundry_gui.views.rows import Row, op_rows

_INVITATION = (
    "Counters show how busy the GPU is, not whether the work was needed. "
    "Describe this benchmark's computation to see the least time and bytes that it could take."
)


class IdealTab:
    def __init__(self, context: AppContext, go: Go) -> None:
        self._graphs, self._go = context.workspace.graphs, go
        self._view: View | None = None
        with Section("Computation") as computation:
            self._source = ui.label()
            self._form = GraphForm(self._attach)
        with computation.header:
            self._detach = text_button("Remove", "Remove what was attached here", lambda: self._attach(None))
        self._measured = Section("Measured against needed").classes("kf-stacks-when-narrow")
        with self._measured.columns():
            self._table, self._roofline = Fragment(), Chart("ideal-roofline")
        with Section("Schedule") as self._schedule_section:
            self._schedule = Fragment()
        with Section("Graph").classes("kf-stacks-when-narrow") as self._graph_section:
            self._totals, self._picture = Fragment(), Chart("graph")
        with Section("Ops") as self._ops_section:
            self._op_table = PagedTable(self._ops_section, "Search ops", go)
        with self._ops_section.header:
            csv_button("ops", self._op_rows)

    @staticmethod
    def has_content(view: View) -> bool:
        return bool(view.shown)

    def _op_rows(self) -> list[Row]:
        floor = self._view.floor if self._view else None
        return op_rows(floor) if floor else []

    def _attach(self, found: Graph | Schedule | None, entered: FormValues | None = None) -> None:
        if self._view:
            self._graphs.attach(self._view.pair, found, entered)
            self._go()

    def prepare(self, view: View) -> Update:
        pair, schedule, estimate = view.pair, view.pair.computation.schedule, view.floor
        parts = {
            self._table: view.floor_table(),
            self._totals: render("graph", estimate=estimate) if estimate else "",
            self._schedule: view.schedule_check(),
        }
        roofline = view.floor_roofline()
        picture = None
        if estimate and len(estimate.ops) > 1:
            picture = captioned(graph_figure(estimate), estimate.graph.source)
        update_ops = self._op_table.prepare(
            view.state,
            estimate.ops if estimate else (),
            lambda op: f"{op.name} {op.kind}",
            lambda page: render("ops", ops=page),
        )

        def update() -> None:
            self._view = view
            self._form.show((pair.item.id, pair.benchmark), pair.computation.entered)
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
            update_ops()

        return update
