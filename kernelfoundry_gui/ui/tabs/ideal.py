"""Floor: the least time and bytes that the computation needs, beside what was measured."""

from kernelfoundry_gui.figures.graph import graph_figure
from kernelfoundry_gui.ui.context import AppContext
from kernelfoundry_gui.ui.tabs.graph_form import GraphForm
from kernelfoundry_gui.ui.window.state import Go
from kernelfoundry_gui.ui.window.view import View
from kernelfoundry_gui.ui.window.widgets import Chart, Contents, Fragment, PagedTable, Section, Select, links
from kernelfoundry_gui.views.charts import captioned
from kernelfoundry_gui.views.projection import PROJECTION_TITLE, projection_of
from kernelfoundry_gui.views.render import render
from kernelfoundry_gui.views.rows import op_rows


class IdealTab:
    def __init__(self, context: AppContext, go: Go) -> None:
        self._devices = context.workspace.devices
        self._add = Select("Add a GPU", lambda onto: go(onto=onto), "kf-wide")
        self._projection = Section(PROJECTION_TITLE, links(go), self._add, csv="projection")
        self._measured = Section("Measured against the floor").classes("kf-stacks-when-narrow")
        with self._measured.columns():
            self._table, self._roofline = Fragment(), Chart("ideal-roofline")
        self._form = GraphForm(context.workspace.graphs, go)
        self._schedule = Section("Schedule", links(go))
        with Section("Graph").classes("kf-stacks-when-narrow") as self._graph_section:
            self._totals, self._picture = Fragment(), Chart("graph")
        self._ops = PagedTable("Ops", "Search ops", "ops", go)

    @staticmethod
    def has_content(view: View) -> bool:
        return bool(view.shown)

    def prepare(self, view: View) -> Contents:
        estimate, picture = view.floor, None
        if estimate and len(estimate.ops) > 1:
            picture = captioned(graph_figure(estimate), estimate.graph.source)
        contents = self._ops.contents(
            view.state,
            estimate.ops if estimate else (),
            lambda op: f"{op.name} {op.kind}",
            lambda page: render("ops", ops=page),
        )
        projection = projection_of(view.pair, view.state.onto.split(), self._devices)
        onto = [device.id for device in projection.devices] if projection else []
        others = (one for one in self._devices.values() if one.id not in onto)
        contents |= {
            self._add: ({" ".join([*onto, one.id]): one.name for one in others}, None),
            self._projection: projection and projection.html(),
            self._projection.csv: projection.csv_rows if projection else tuple,
            self._form: (view, bool(projection)),
            self._table: view.floor_table(),
            self._roofline: view.floor_roofline(),
            self._schedule: view.schedule_check(),
            self._totals: estimate and render("graph", estimate=estimate),
            self._picture: picture,
            self._ops.csv: lambda: op_rows(estimate) if estimate else (),
        }
        return contents | dict.fromkeys((self._measured, self._graph_section, self._ops), estimate)
