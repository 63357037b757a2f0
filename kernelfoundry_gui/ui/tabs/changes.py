"""Changes: every kernel beside its twin, sorted, searched and paged on the server."""

from functools import partial

from kernelfoundry_gui.ui.context import AppContext
from kernelfoundry_gui.ui.tabs.outline_table import OutlineTable
from kernelfoundry_gui.ui.window.state import Go
from kernelfoundry_gui.ui.window.view import View
from kernelfoundry_gui.ui.window.widgets import Contents
from kernelfoundry_gui.views.captions import rows_of_whole_runs
from kernelfoundry_gui.views.changes import change_csv_rows, set_up_rows
from kernelfoundry_gui.views.outline import RANKS


class ChangesTab:
    def __init__(self, _context: AppContext, go: Go) -> None:
        self._table = OutlineTable("Changes", "Search kernels of the run", "changes", go)

    @staticmethod
    def has_content(view: View) -> bool:
        sides = [side.analysis for side in view.pair.profiled_sides]
        return any(len(side.kernels) + len(side.transfers) > 1 for side in sides)

    def prepare(self, view: View) -> Contents:
        pair, order = view.pair, view.state.order
        rows = [*view.changes, *set_up_rows(pair)]
        contents = self._table.outlined(view, rows, RANKS[order], partial(view.changes_table, order=order))
        contents[self._table.title] = "Changes" if pair.changes else "Where time could be won"
        contents[self._table.csv] = lambda: rows_of_whole_runs(change_csv_rows(pair), pair)
        return contents
