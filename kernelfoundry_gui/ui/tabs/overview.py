"""Overview: rooflines, ALU bars, memory diagrams and findings, side by side or overlaid."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from nicegui import ui

from kernelfoundry_gui.export.documents import compare_json
from kernelfoundry_gui.model.quantities import LEVELS
from kernelfoundry_gui.ui.context import AppContext
from kernelfoundry_gui.ui.tabs.kernel_picker import KernelFigures, KernelPicker
from kernelfoundry_gui.ui.window.links import picking_one
from kernelfoundry_gui.ui.window.state import Go
from kernelfoundry_gui.ui.window.view import View
from kernelfoundry_gui.ui.window.widgets import (
    Chart,
    Choice,
    Contents,
    CsvButton,
    Fragment,
    Note,
    Section,
    box,
    chart_menu,
    links,
    text_button,
)
from kernelfoundry_gui.views import fragments, rows
from kernelfoundry_gui.views.activity import activity_rows, activity_table
from kernelfoundry_gui.views.captions import captioned_rows, rows_of_whole_runs
from kernelfoundry_gui.views.charts import ChartColumn
from kernelfoundry_gui.views.model import category_bars
from kernelfoundry_gui.views.operators import NEEDED_NOTE, operators_roofline
from kernelfoundry_gui.views.targets import TARGETS_TITLE, targets_json, targets_table
from kernelfoundry_gui.workspace.pair import ROLES, Pair

_LAYOUTS = {False: "Side by side", True: "Overlay"}
_DETAILS = {"busy": "Busy pipes", "pipes": "All pipes", "types": "Data types"}
_LINK_UNITS = {"bytes": "Bytes", "rate": "GB/s", "percent": "% of peak"}
_SAVE_DIAGRAM = "(event) => kfPlots.saveDiagram(event.target.closest('.kf-diagram'), '{}')"


class OverviewTab:
    def __init__(self, context: AppContext, go: Go) -> None:
        self._templates, self._go = context.templates, go
        operators = Chart("operators", lambda key: go(**picking_one(str(key))))
        self._targets = Section(TARGETS_TITLE, links(go), csv="targets")
        with box("kf-model") as self._model:
            self._categories = Section("Time by category", links(go))
            self._operators = Section("Operators on the roofline, sized by time", operators)
        with self._operators, box(tag="details"):
            ui.html("How to read it", tag="summary")
            self._operators_note = Note()
        self._build_charts(go)
        self._figures = KernelFigures(go)
        self._build_diagrams(go)
        self._findings_section = Section("Findings")
        with self._findings_section.columns():
            self._findings = [links(go) for _ in ROLES]
        self._targets_on_one_gpu = Section(TARGETS_TITLE, links(go))
        self._scopes = Section("Scopes", links(go))
        self._activity = Section("Busy and idle", links(go), csv="steps")
        self._differences = Section("Differences", links(go), csv="differences")
        self._benchmarks = Section("Benchmarks", links(go), csv="benchmarks")
        self._machines = Section("Machine and profiler", links(go))

    @staticmethod
    def has_content(view: View) -> bool:
        return view.pair.custom is not None and not view.pair.item.entry.only

    def _build_charts(self, go: Go) -> None:
        with box("kf-section kf-charts", "section").props(
            'aria-label="Roofline and XVE pipes"'
        ) as self._charts:
            self._picker = KernelPicker(go)
            with chart_menu("Chart options"):
                self._overlay = Choice("Layout (V)", _LAYOUTS, lambda on: go(overlay=on))
                self._detail = Choice("Points", _DETAILS, lambda detail: go(detail=detail))
                self._levels = Choice("Memory levels", {level: level for level in LEVELS}, self._toggle_level)
                self._rate = Choice("Unit", {"slots": "slots/s", "ops": "FLOP/s"}, lambda rate: go(rate=rate))
                self._rated = Choice(
                    "Clock", {False: "Measured clock", True: "Rated"}, lambda on: go(rated=on)
                )
                self._roofline_csv = CsvButton("roofline", "Roofline as CSV")
                self._pipes_csv = CsvButton("pipes", "Pipes as CSV")
            with box("kf-columns"):
                self._columns = [_Charts(role) for role in ROLES]

    def _build_diagrams(self, go: Go) -> None:
        self._memory = Section("Memory")
        with self._memory.header, chart_menu("Diagram options"):
            self._link_unit = Choice("Links show", _LINK_UNITS, lambda unit: go(links=unit))
        with self._memory.columns():
            self._diagrams = [_Diagram(role) for role in ROLES]

    def _toggle_level(self, level: str) -> None:
        chosen = set(self._levels.pressed) ^ {level}
        self._go(levels=".".join(name for name in LEVELS if name in chosen))

    def prepare(self, view: View) -> Contents:
        pair, shown, compared = view.pair, view.shown, view.compared
        operators, notes = operators_roofline(pair, shown)
        contents = self._picker.contents(view) | self._figures.contents(view) | self._chart_contents(view)
        contents.update(zip_longest(self._findings, map(fragments.findings, shown)))
        categories = category_bars(pair, view.changes)
        return contents | {
            self._targets: targets_table(pair),
            self._targets.csv: lambda: rows_of_whole_runs(targets_json(pair), pair),
            self._targets_on_one_gpu: targets_table(pair, across=False),
            self._model: categories or operators,
            self._categories: categories,
            self._operators: operators,
            self._operators_note: " ".join([NEEDED_NOTE, *notes]),
            self._findings_section: shown,
            self._scopes: view.scopes_table(),
            self._activity: activity_table(pair),
            self._activity.csv: lambda: rows_of_whole_runs(activity_rows(pair), pair),
            self._differences: fragments.difference_table(compared, view.reasons),
            self._differences.csv: lambda: captioned_rows(rows.difference_rows(compared), pair, compared),
            self._benchmarks: fragments.benchmarks(view.benchmarks, pair.benchmark),
            self._benchmarks.csv: lambda: _benchmark_rows(view.benchmarks),
            self._machines: fragments.machines(pair),
        }

    def _chart_contents(self, view: View) -> Contents:
        pair, shown, state = view.pair, view.shown, view.state
        columns = view.columns(shown, self._templates)
        plots = {column.side: column.plot for column in columns}
        has_two_clocks = any(one.metrics.clock.value and one.metrics.gpu.rated_ghz for one in shown)
        contents: Contents = {
            self._overlay: [state.overlay] if len(shown) == 2 else None,
            self._detail: [state.detail],
            self._levels: [level for plot in plots.values() for level in plot.levels],
            self._rate: [plot.unit for plot in plots.values()],
            self._rated: [state.rated] if has_two_clocks else None,
            self._link_unit: [state.links],
            self._roofline_csv: lambda: captioned_rows(rows.roofline_rows(plots), pair, shown),
            self._pipes_csv: lambda: captioned_rows(rows.bar_rows(shown), pair, shown),
        }
        contents.update(zip_longest(self._columns, columns))
        contents.update(zip_longest(self._diagrams, columns))
        return contents | {self._charts: columns, self._memory: columns}


class _Charts:
    def __init__(self, role: str) -> None:
        with box() as self._cell:
            self._roofline, self._bars, self._notes = Chart(f"{role}-roofline"), Chart(f"{role}-bars"), Note()

    def show(self, column: ChartColumn | None) -> None:
        self._cell.show(column)
        self._roofline.show(column.roofline if column else None)
        self._bars.show(column.bars if column else None)
        self._notes.show(" ".join(column.plot.notes) if column else None)


class _Diagram:
    def __init__(self, role: str) -> None:
        with box(f"kf-diagram kf-{role}") as self._cell:
            self._svg = Fragment()
            with box("kf-downloads"):
                for kind in ("svg", "png"):
                    button = text_button(kind.upper(), f"Download the {role} diagram as {kind.upper()}")
                    button.on("click", js_handler=_SAVE_DIAGRAM.format(kind))

    def show(self, column: ChartColumn | None) -> None:
        self._cell.show(column)
        self._svg.show(column.diagram if column else None)
        if column and self._cell.props.get("data-caption") != column.caption:
            self._cell.props["data-caption"] = column.caption


def _benchmark_rows(pairs: Sequence[Pair]) -> Iterator[rows.Row]:
    for row in compare_json(pairs)["comparisons"]:
        yield {
            key: " ".join(value) if key == "doubts" else value
            for key, value in row.items()
            if key not in ("changes", "targets")
        }
