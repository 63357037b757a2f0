"""Operators: each one's time beside its floor, for a trace that names them."""

from kernelfoundry_gui.ui.context import AppContext
from kernelfoundry_gui.ui.tabs.outline_table import OutlineTable
from kernelfoundry_gui.ui.window.state import Go
from kernelfoundry_gui.ui.window.view import View
from kernelfoundry_gui.ui.window.widgets import Contents, Note
from kernelfoundry_gui.views.captions import rows_of_whole_runs
from kernelfoundry_gui.views.operators import (
    NEEDED_NOTE,
    by_gap,
    has_operators,
    operator_csv_rows,
    operator_rows,
    operator_twins,
)


class OperatorsTab:
    def __init__(self, _context: AppContext, go: Go) -> None:
        self._table = OutlineTable("Time to win", "Search operators", "operators", go)
        with self._table:
            Note(NEEDED_NOTE)

    @staticmethod
    def has_content(view: View) -> bool:
        return has_operators(view.pair)

    def prepare(self, view: View) -> Contents:
        pair = view.pair
        contents = self._table.outlined(view, operator_twins(pair), by_gap, view.operators_table)
        contents[self._table.csv] = lambda: rows_of_whole_runs(operator_csv_rows(operator_rows(pair)), pair)
        return contents
