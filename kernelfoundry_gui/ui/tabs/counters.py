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
        with Section("Raw counters") as self._section:
            self._table: PagedTable[dict[str, object]] = PagedTable(self._section, "Search counters")
        with self._section.header:
            csv_button("counters", lambda: self._rows, self._picker.is_modelled)

    def prepare(self, view: View) -> Update:
        update_picker, rows = self._picker.prepare(view), counter_rows(view.shown)

        def update() -> None:
            self._rows = rows
            update_picker()
            self._section.set_visibility(bool(view.shown))
            self._table.show_rows(
                rows,
                lambda row: f"{row['counter']} {row['group']}",
                lambda page: render("counters", rows=page, shown=view.shown, any_rows=bool(rows)),
            )

        return update
