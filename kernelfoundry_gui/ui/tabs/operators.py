"""Operators: each one's time beside its floor, for a trace that names them."""

from nicegui import ui

from kernelfoundry_gui.ui.context import AppContext
from kernelfoundry_gui.ui.tabs.kernel_picker import picking_one
from kernelfoundry_gui.ui.window.state import Go
from kernelfoundry_gui.ui.window.view import Update, View
from kernelfoundry_gui.ui.window.widgets import PagedTable, Section, csv_button
from kernelfoundry_gui.views.captions import rows_of_whole_runs
from kernelfoundry_gui.views.operators import (
    NEEDED_NOTE,
    has_operators,
    operator_csv_rows,
    operator_rows,
)
from kernelfoundry_gui.views.render import render
from kernelfoundry_gui.views.rows import Row


class OperatorsTab:
    def __init__(self, _context: AppContext, go: Go) -> None:
        self._view: View | None = None
        with Section("Operators, by their time above the floor") as section:
            self._table = PagedTable(
                section, "Search operators", go, lambda _, key: go(**picking_one(key), tab="overview")
            )
            ui.label(NEEDED_NOTE).classes("kf-muted kf-small")
        with section.header:
            csv_button("operators", self._rows)

    @staticmethod
    def has_content(view: View) -> bool:
        return has_operators(view.pair)

    def _rows(self) -> list[Row]:
        pair = self._view and self._view.pair
        return list(rows_of_whole_runs(operator_csv_rows(operator_rows(pair)), pair)) if pair else []

    def prepare(self, view: View) -> Update:
        rows = operator_rows(view.pair)
        update_table = self._table.prepare(
            view.state,
            rows,
            lambda row: f"{row.time.name} {row.shapes} {row.side.role}",
            lambda page: render("operators", rows=page, clickable=True),
        )

        def update() -> None:
            self._view = view
            update_table()

        return update
