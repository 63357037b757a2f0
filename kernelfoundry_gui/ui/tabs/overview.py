"""Overview: rooflines, ALU bars, memory diagrams and findings, side by side or overlaid."""

from collections.abc import Callable, Sequence

from nicegui import ui

from kernelfoundry_gui.export.documents import compare_json
from kernelfoundry_gui.model.quantities import LEVELS
from kernelfoundry_gui.ui.context import AppContext
from kernelfoundry_gui.ui.tabs.kernel_picker import KernelPicker
from kernelfoundry_gui.ui.tabs.listings import spotting
from kernelfoundry_gui.ui.tabs.operators_chart import OperatorsChart
from kernelfoundry_gui.ui.window.state import Go
from kernelfoundry_gui.ui.window.view import Update, View
from kernelfoundry_gui.ui.window.widgets import Chart, Choice, Fragment, Section, box, csv_button, text_button
from kernelfoundry_gui.views import fragments, rows
from kernelfoundry_gui.views.activity import activity_rows, activity_table
from kernelfoundry_gui.views.captions import captioned_rows, rows_of_whole_runs
from kernelfoundry_gui.views.charts import ChartColumn
from kernelfoundry_gui.views.fragments import benchmarks
from kernelfoundry_gui.views.rows import Row
from kernelfoundry_gui.workspace.pair import ROLES, Pair

_DETAILS = {"busy": "Busy pipes", "pipes": "All pipes", "types": "Data types"}
_LINK_UNITS = {"bytes": "Bytes", "rate": "GB/s", "percent": "% of peak"}
_SAVE_DIAGRAM = "(event) => kfPlots.saveDiagram(event.target.closest('.kf-diagram'), '{}')"


class OverviewTab:
    def __init__(self, context: AppContext, go: Go) -> None:
        self._context, self._go = context, go
        self._view: View | None = None
        self._columns: list[ChartColumn] = []
        self._pairs: Sequence[Pair] = ()
        self._picker = KernelPicker(go)
        self._operators = OperatorsChart(go)
        self._build_roofline()
        self._build_pipes_and_memory()
        self._build_tables()

    @staticmethod
    def has_content(view: View) -> bool:
        return view.pair.custom is not None and not view.pair.item.entry.only

    def _build_roofline(self) -> None:
        go, self._roofline = self._go, Section("Roofline")
        with self._roofline.header:
            self._choices = {
                "overlay": Choice(
                    "Layout (V)", {False: "Side by side", True: "Overlay"}, lambda on: go(overlay=on)
                ),
                "detail": Choice("Points", _DETAILS, lambda detail: go(detail=detail)),
            }
            self._levels = Choice("Memory levels", {level: level for level in LEVELS}, self._toggle_level)
            self._choices |= {
                "rate": Choice("Unit", {"slots": "slots/s", "ops": "FLOP/s"}, lambda rate: go(rate=rate)),
                "rated": Choice("Clock", {False: "Measured clock", True: "Rated"}, lambda on: go(rated=on)),
            }
            csv_button("roofline", lambda: self._picker.captioned(self._roofline_rows()))
        self._roofline_cells, self._rooflines, self._notes = [], [], []
        with self._roofline.columns():
            for role in ROLES:
                with box() as cell:
                    self._rooflines.append(Chart(f"{role}-roofline"))
                    self._notes.append(ui.label().classes("kf-muted kf-small"))
                self._roofline_cells.append(cell)

    def _build_pipes_and_memory(self) -> None:
        self._pipes, self._memory = Section("XVE pipes, percent of peak"), Section("Memory")
        with self._pipes.header:
            csv_button(
                "pipes", lambda: self._picker.captioned(rows.bar_rows(self._view.shown if self._view else []))
            )
        with self._pipes.columns():
            self._bars = [Chart(f"{role}-bars") for role in ROLES]
        with self._memory.header:
            self._choices["links"] = Choice("Links show", _LINK_UNITS, lambda unit: self._go(links=unit))
        self._diagram_cells, self._diagrams = [], []
        with self._memory.columns():
            for role in ROLES:
                with box(f"kf-diagram kf-{role}") as cell:
                    self._diagrams.append(Fragment())
                    with box("kf-downloads"):
                        for kind in ("svg", "png"):
                            button = text_button(
                                kind.upper(), f"Download the {role} diagram as {kind.upper()}"
                            )
                            button.on("click", js_handler=_SAVE_DIAGRAM.format(kind))
                self._diagram_cells.append(cell)

    def _build_tables(self) -> None:
        self._findings_section = Section("Findings")
        with self._findings_section.columns():
            self._findings = [Fragment(self._show_line) for _ in ROLES]
        self._tables: dict[str, tuple[Section, Fragment]] = {}
        downloads: dict[str, tuple[str, Callable[[], list[Row]]]] = {
            "Busy and idle": ("steps", self._activity_rows),
            "Differences": ("differences", self._difference_rows),
            "Benchmarks": ("benchmarks", self._benchmark_rows),
        }
        for title in ("Scopes", "Busy and idle", "Differences", "Benchmarks", "Machine and profiler"):
            with Section(title) as section:
                self._tables[title] = section, Fragment(self._open_row)
            if title in downloads:
                with section.header:
                    csv_button(*downloads[title])

    def _show_line(self, _action: str, argument: str) -> None:
        self._go(**spotting(argument), tab="source")

    def _open_row(self, kind: str, name: str) -> None:
        self._go(**{"scope" if kind == "scope" else "benchmark": name or None})

    def _activity_rows(self) -> list[Row]:
        return list(rows_of_whole_runs(activity_rows(self._view.pair), self._view.pair)) if self._view else []

    def _roofline_rows(self) -> list[Row]:
        names = (
            ROLES if len(self._columns) == 2 or not (self._view and len(self._view.shown) == 2) else ("both",)
        )
        return list(
            rows.roofline_rows({name: one.plot for name, one in zip(names, self._columns, strict=False)})
        )

    def _difference_rows(self) -> list[Row]:
        view = self._view
        return (
            list(captioned_rows(rows.difference_rows(view.compared), view.pair, view.compared))
            if view
            else []
        )

    def _benchmark_rows(self) -> list[Row]:
        return [
            {
                key: " ".join(value) if key == "doubts" else value
                for key, value in row.items()
                if key != "changes"
            }
            for row in compare_json(self._pairs)["comparisons"]
        ]

    def _drawn_levels(self) -> list[str]:
        return [level for level in LEVELS if any(level in column.plot.levels for column in self._columns)]

    def _toggle_level(self, level: str) -> None:
        chosen = set(self._drawn_levels()) ^ {level}
        self._go(levels=".".join(name for name in LEVELS if name in chosen))

    def prepare(self, view: View) -> Update:
        pair, shown = view.pair, view.shown
        update_picker, made = self._picker.prepare(view), view.columns(shown, self._context.templates)
        update_operators, pairs = self._operators.prepare(view), view.benchmarks
        findings = [fragments.findings(one) for one in shown]
        tables = {
            "Scopes": view.scopes_table(),
            "Busy and idle": activity_table(pair),
            "Differences": fragments.difference_table(view.compared),
            "Benchmarks": benchmarks(pairs, pair.benchmark),
            "Machine and profiler": fragments.machines(pair) if pair.custom else "",
        }

        def update() -> None:
            self._view, self._columns, self._pairs = view, made, pairs
            update_picker()
            update_operators()
            self._show_charts(view)
            self._findings_section.set_visibility(bool(shown))
            for index, fragment in enumerate(self._findings):
                fragment.show(findings[index] if index < len(findings) else "")
            for title, (section, fragment) in self._tables.items():
                section.set_visibility(bool(tables[title]))
                fragment.show(tables[title])

        return update

    def _show_charts(self, view: View) -> None:
        for section in (self._roofline, self._pipes, self._memory):
            section.set_visibility(bool(self._columns))
        for name, choice in self._choices.items():
            choice.press(getattr(view.state, name))
        self._choices["rate"].press(*(column.plot.unit for column in self._columns))
        self._choices["overlay"].set_visibility(len(view.shown) == 2)
        self._choices["rated"].set_visibility(
            any(one.metrics.clock.value and one.metrics.gpu.rated_ghz for one in view.shown)
        )
        self._levels.press(*self._drawn_levels())
        for index in range(len(ROLES)):
            column = self._columns[index] if index < len(self._columns) else None
            self._roofline_cells[index].set_visibility(column is not None)
            self._diagram_cells[index].set_visibility(column is not None)
            self._rooflines[index].show(column.roofline if column else None)
            self._bars[index].show(column.bars if column else None)
            self._notes[index].set_text(" ".join(column.plot.notes) if column else "")
            self._diagrams[index].show(column.diagram if column else "")
            if column and self._diagram_cells[index].props.get("data-caption") != column.caption:
                self._diagram_cells[index].props["data-caption"] = column.caption
