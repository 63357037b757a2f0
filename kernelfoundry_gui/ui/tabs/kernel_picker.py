"""Each side's GPU kernels by share of time, with the key figures of the one that is picked."""

from collections.abc import Iterable
from functools import partial

from kernelfoundry_gui.export.tables import summary_rows
from kernelfoundry_gui.ui.window.state import Go
from kernelfoundry_gui.ui.window.view import Update, View
from kernelfoundry_gui.ui.window.widgets import Fragment, NumberField, SearchBox, box, csv_button
from kernelfoundry_gui.views import fragments
from kernelfoundry_gui.views.captions import captioned_rows
from kernelfoundry_gui.views.rows import Row
from kernelfoundry_gui.views.summary import summarise
from kernelfoundry_gui.workspace.pair import ROLES

_SEARCH_FROM = 8
_ITERATIONS_HELP = (
    "Iterations: how many times the program ran the work. What does not repeat that often is set-up. "
    "Clear the field to detect it again."
)


class KernelPicker:
    def __init__(self, go: Go) -> None:
        self._go = go
        self._view: View | None = None
        self._heads, self._titles, self._filters, self._iterations = {}, {}, {}, {}
        with box("kf-section", "section").props('aria-label="GPU kernels by share of time"') as self.element:
            with box("kf-columns"):
                for role in ROLES:
                    with box("kf-side-head") as self._heads[role]:
                        self._titles[role] = Fragment()
                        self._filters[role] = SearchBox("Filter", partial(self._filter, role))
                        self._iterations[role] = NumberField(
                            "iterations", _ITERATIONS_HELP, partial(self._set_iterations, role)
                        )
                        csv_button(f"{role}-kernels", partial(self._rows, role))
            with box("kf-columns"):
                self._lists = {role: Fragment(partial(self._act, role)) for role in ROLES}
            with box("kf-columns kf-ruled"):
                self._figures = {role: Fragment(partial(self._act, role)) for role in ROLES}

    def captioned(self, rows: Iterable[Row]) -> Iterable[Row]:
        """Return the rows with columns that say which kernels are shown."""
        return captioned_rows(rows, self._view.pair, self._view.shown) if self._view else ()

    def _rows(self, role: str) -> list[dict[str, object]]:
        rows = summary_rows(summarise([self._view.pair])) if self._view else []
        return [row | {"clock": "measured"} for row in rows if row["side"] == role]

    def _set_iterations(self, role: str, count: int | None) -> None:
        own = self._view is not None and (role == "custom") != self._view.pair.swapped
        self._go(**{"iterations" if own else "reference_iterations": count}, totals=False)

    def _filter(self, role: str, text: str) -> None:
        self._go(**{f"{role}_filter": text})

    def _act(self, role: str, action: str, argument: str) -> None:
        if action == "page":
            self._go(**{f"{role}_page": max(int(argument), 0)})
        else:
            self._go(
                **{f"{role}_launch": None}, **({f"{role}_kernel": argument} if action == "kernel" else {})
            )

    def prepare(self, view: View) -> Update:
        shown = {one.role: one for one in view.shown}
        parts: dict[Fragment, str] = {}
        searchable = {role: len(one.side.analysis.kernels) >= _SEARCH_FROM for role, one in shown.items()}
        searches = {role: getattr(view.state, f"{role}_filter") if searchable[role] else "" for role in shown}
        for role, one in shown.items():
            parts[self._titles[role]] = fragments.side_title(one.side)
            page = getattr(view.state, f"{role}_page")
            parts[self._lists[role]] = fragments.kernel_list(one, searches[role], page)
            parts[self._figures[role]] = fragments.key_figures(one)

        def update() -> None:
            self._view = view
            self.element.set_visibility(bool(shown))
            for fragment, html in parts.items():
                fragment.show(html)
            for role in ROLES:
                for element in (self._heads[role], self._lists[role], self._figures[role]):
                    element.set_visibility(role in shown)
                if role in shown:
                    self._filters[role].set_visibility(searchable[role])
                    self._filters[role].show(searches[role])
                    self._iterations[role].show(shown[role].side.analysis.iterations)

        return update
