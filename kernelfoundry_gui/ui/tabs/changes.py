"""Changes: every kernel beside its twin, sorted, searched and paged on the server."""

from kernelfoundry_gui.ui.context import AppContext
from kernelfoundry_gui.ui.tabs.kernel_picker import picking
from kernelfoundry_gui.ui.window.state import Go
from kernelfoundry_gui.ui.window.view import Update, View
from kernelfoundry_gui.ui.window.widgets import PagedTable, Section, csv_button
from kernelfoundry_gui.views.captions import rows_of_whole_runs
from kernelfoundry_gui.views.changes import change_csv_rows, in_order, set_up_rows
from kernelfoundry_gui.views.rows import Row


class ChangesTab:
    def __init__(self, _context: AppContext, go: Go) -> None:
        self._go = go
        self._view: View | None = None
        with Section("Changes") as self._section:
            self._table = PagedTable(self._section, "Search kernels of the run", go, self._act)
        with self._section.header:
            csv_button("changes", self._rows)

    @staticmethod
    def has_content(view: View) -> bool:
        sides = [side.analysis for side in view.pair.profiled_sides]
        return any(len(side.kernels) + len(side.transfers) > 1 for side in sides)

    def _act(self, action: str, argument: str) -> None:
        self._go(**({"order": argument} if action == "order" else picking(argument) | {"tab": "overview"}))

    def _rows(self) -> list[Row]:
        view = self._view
        return list(rows_of_whole_runs(change_csv_rows(view.changes), view.pair)) if view else []

    def prepare(self, view: View) -> Update:
        order = view.state.order
        rows = in_order([*view.changes, *set_up_rows(view.pair)], order)
        update_table = self._table.prepare(
            view.state, rows, lambda row: row.searched, lambda page: view.changes_table(page, order=order)
        )

        def update() -> None:
            self._view = view
            self._section.title.set_content("Changes" if view.pair.changes else "Where time could be won")
            update_table()

        return update
