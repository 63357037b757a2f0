"""Counters: the raw values of the launches that are shown, searched and paged on the server."""

from kernelfoundry_gui.ui.context import AppContext
from kernelfoundry_gui.ui.tabs.kernel_picker import KernelPicker
from kernelfoundry_gui.ui.window.state import Go
from kernelfoundry_gui.ui.window.view import View
from kernelfoundry_gui.ui.window.widgets import Contents, PagedTable
from kernelfoundry_gui.views.captions import captioned_rows
from kernelfoundry_gui.views.render import render
from kernelfoundry_gui.views.rows import counter_rows


class CountersTab:
    def __init__(self, _context: AppContext, go: Go) -> None:
        self._picker = KernelPicker(go)
        self._table = PagedTable("Raw counters", "Search counters", "counters", go)

    @staticmethod
    def has_content(view: View) -> bool:
        return any(side.run.groups for side in view.pair.profiled_sides)

    def prepare(self, view: View) -> Contents:
        rows = counter_rows(view.shown)
        contents = self._table.contents(
            view.state,
            rows,
            lambda row: f"{row['counter']} {row['group']}",
            lambda page: render("counters", rows=page, shown=view.shown, any_rows=bool(rows)),
        )
        contents[self._table.csv] = lambda: captioned_rows(rows, view.pair, view.shown)
        return self._picker.contents(view) | contents
