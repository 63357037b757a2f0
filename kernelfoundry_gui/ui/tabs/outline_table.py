"""The table that Changes and Operators share: a model's rows as a tree, or any rows as a list."""

from collections.abc import Callable, Sequence

from kernelfoundry_gui.ui.window.state import Go
from kernelfoundry_gui.ui.window.view import View
from kernelfoundry_gui.ui.window.widgets import Choice, Contents, Note, PagedTable
from kernelfoundry_gui.views.changes import ChangeRow
from kernelfoundry_gui.views.model import stacks_hint
from kernelfoundry_gui.views.outline import Line, Outline, Rank, groupings

_GROUPINGS = {"category": "By category", "module": "By module", "none": "List"}


class OutlineTable(PagedTable):
    def __init__(self, title: str, search_label: str, csv_name: str, go: Go) -> None:
        super().__init__(title, search_label, csv_name, go)
        self._grouping = Choice("Grouping", _GROUPINGS, lambda group: go(group=group, search=""))
        self._grouping.move(self.header, 1)
        with self:
            self._hint = Note()

    def outlined(
        self, view: View, rows: Sequence[ChangeRow], rank: Rank, table: Callable[[Sequence[Line]], str]
    ) -> Contents:
        """What is searched for is listed, whatever the grouping."""
        state, offered = view.state, groupings(view.pair)
        grouping = "none" if state.search else state.group if state.group in offered else offered[0]
        lines = Outline(rows, grouping, state.opened, rank).lines()
        contents: Contents = (
            self.contents(state, lines, lambda line: line.row.searched, table)
            if grouping == "none"
            else {self._search: "", self._table: table(lines)}
        )
        pressed = {one: one == grouping for one in offered} if len(offered) > 1 else None
        return contents | {self._grouping: pressed, self._hint: stacks_hint(view.pair)}
