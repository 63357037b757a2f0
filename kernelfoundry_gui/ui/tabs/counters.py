"""Counters: the raw values of the launches that are shown, searched and paged on the server."""

from kernelfoundry_gui.ui.context import AppContext
from kernelfoundry_gui.ui.tabs.kernel_picker import KernelPicker
from kernelfoundry_gui.ui.window.state import Go
from kernelfoundry_gui.ui.window.view import Update, View
from kernelfoundry_gui.ui.window.widgets import PagedTable, Section, csv_button
from kernelfoundry_gui.views.render import render
from kernelfoundry_gui.views.rows import counter_rows


class CountersTab:
    def __init__(self, _context: AppContext, go: Go) -> None:
        self._rows: list[dict[str, object]] = []
        self._picker = KernelPicker(go)
        with Section("Raw counters") as section:
            self._table = PagedTable(section, "Search counters", go)
        with section.header:
            csv_button("counters", lambda: self._picker.captioned(self._rows))

    @staticmethod
    def has_content(view: View) -> bool:
        return any(side.run.groups for side in view.pair.profiled_sides)

    def prepare(self, view: View) -> Update:
        update_picker, rows = self._picker.prepare(view), counter_rows(view.shown)
        update_table = self._table.prepare(
            view.state,
            rows,
            lambda row: f"{row['counter']} {row['group']}",
            lambda page: render("counters", rows=page, shown=view.shown, any_rows=bool(rows)),
        )

        def update() -> None:
            self._rows = rows
            update_picker()
            update_table()

        return update
