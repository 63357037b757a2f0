"""The top of the table of changes, with the key figures of the kernels that are picked in it."""

from collections.abc import Iterable
from functools import partial

from markupsafe import Markup

from kernelfoundry_gui.export.tables import summary_rows
from kernelfoundry_gui.ui.window.state import Go
from kernelfoundry_gui.ui.window.view import Update, View
from kernelfoundry_gui.ui.window.widgets import Fragment, NumberField, box, csv_button
from kernelfoundry_gui.views import fragments
from kernelfoundry_gui.views.captions import captioned_rows
from kernelfoundry_gui.views.rows import Row
from kernelfoundry_gui.views.summary import summarise
from kernelfoundry_gui.workspace.pair import ROLES

_TOP_ROWS = 4
_ITERATIONS_HELP = (
    "Iterations: how many times the program ran the work. What does not repeat that often is set-up. "
    "Clear the field to detect it again."
)


class KernelPicker:
    def __init__(self, go: Go) -> None:
        self._go = go
        self._view: View | None = None
        self._heads, self._titles, self._iterations = {}, {}, {}
        with box("kf-section", "section").props('aria-label="Kernels"') as self.element:
            with box("kf-columns"):
                for role in ROLES:
                    with box("kf-side-head") as self._heads[role]:
                        self._titles[role] = Fragment()
                        self._iterations[role] = NumberField(
                            "iterations", _ITERATIONS_HELP, partial(self._set_iterations, role)
                        )
                        csv_button(f"{role}-kernels", partial(self._rows, role))
            self._table = Fragment(self._act)
            with box("kf-columns kf-ruled"):
                self._figures = {role: Fragment(partial(self._act_on_side, role)) for role in ROLES}

    def captioned(self, rows: Iterable[Row]) -> Iterable[Row]:
        """Return the rows with columns that say which kernels are shown."""
        return captioned_rows(rows, self._view.pair, self._view.shown) if self._view else ()

    def _rows(self, role: str) -> list[dict[str, object]]:
        rows = summary_rows(summarise([self._view.pair])) if self._view else []
        return [row | {"clock": "measured"} for row in rows if row["side"] == role]

    def _set_iterations(self, role: str, count: int | None) -> None:
        own = self._view is not None and (role == "custom") != self._view.pair.swapped
        self._go(**{"iterations" if own else "reference_iterations": count}, totals=False)

    def _act(self, action: str, argument: str) -> None:
        self._go(**({"tab": argument} if action == "tab" else picking(argument)))

    def _act_on_side(self, role: str, action: str, argument: str) -> None:
        self._go(**({f"{role}_launch": None} if action == "median" else picking(argument)))

    def prepare(self, view: View) -> Update:
        sides = {side.role: side for side in view.pair.profiled_sides}
        parts = {self._table: view.top_changes(_TOP_ROWS) if sides else Markup()}
        for role, side in sides.items():
            parts[self._titles[role]] = fragments.side_title(side)
            parts[self._figures[role]] = view.key_figures(role)

        def update() -> None:
            self._view = view
            self.element.set_visibility(bool(sides))
            for fragment, html in parts.items():
                fragment.show(html)
            for role in ROLES:
                for element in (self._heads[role], self._figures[role]):
                    element.set_visibility(role in sides)
                if role in sides:
                    self._iterations[role].show(sides[role].analysis.iterations)

        return update


def picking(ids: str) -> dict[str, str | None]:
    """Return the changes that show a row's kernels, given both sides' ids."""
    kernels = dict(zip(("custom_kernel", "reference_kernel"), ids.split(), strict=False))
    return {**kernels, "custom_launch": None, "reference_launch": None}


def picking_one(key: str) -> dict[str, str | None]:
    """Return the changes that show one side's kernel, given its role and id. The other side shows its twin."""
    own, _, kernel = key.partition(" ")
    return {f"{role}_kernel": kernel if role == own else None for role in ROLES}
