"""Operators: each one's time beside its floor, for a trace that names them."""

from nicegui import ui

from kernelfoundry_gui.ui.context import AppContext
from kernelfoundry_gui.ui.tabs.kernel_picker import picking_one
from kernelfoundry_gui.ui.window.state import Go
from kernelfoundry_gui.ui.window.view import Update, View
from kernelfoundry_gui.ui.window.widgets import PagedTable, Section, csv_button
from kernelfoundry_gui.views.operators import (
    NEEDED_NOTE,
    OperatorRow,
    has_operators,
    operator_csv_rows,
    operator_rows,
)
from kernelfoundry_gui.views.render import render


class OperatorsTab:
    def __init__(self, _context: AppContext, go: Go) -> None:
        self._rows: list[OperatorRow] = []
        with Section("Operators, by their time above the floor") as section:
            self._table = PagedTable(
                section, "Search operators", go, lambda _, key: go(**picking_one(key), tab="overview")
            )
            ui.label(NEEDED_NOTE).classes("kf-muted kf-small")
        with section.header:
            csv_button("operators", lambda: operator_csv_rows(self._rows))

    @staticmethod
    def has_content(view: View) -> bool:
        return has_operators(view.pair)

    def prepare(self, view: View) -> Update:
        rows = operator_rows(view.pair)
        update_table = self._table.prepare(
            view.state,
            rows,
            lambda row: f"{row.time.name} {row.shapes} {row.side.role}",
            lambda page: render("operators", rows=page, clickable=True),
        )

        def update() -> None:
            self._rows = rows
            update_table()

        return update
