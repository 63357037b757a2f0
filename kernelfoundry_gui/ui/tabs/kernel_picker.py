"""Each side's kernel: the menus that pick it above its charts, and its key figures beside the largest changes."""

from collections.abc import Callable
from functools import partial

from kernelfoundry_gui.export.tables import summary_rows
from kernelfoundry_gui.ui.window.links import picking, picking_one
from kernelfoundry_gui.ui.window.state import Go
from kernelfoundry_gui.ui.window.view import View
from kernelfoundry_gui.ui.window.widgets import Contents, CsvButton, Fragment, Select, box
from kernelfoundry_gui.views import fragments
from kernelfoundry_gui.views.kernel import NO_KERNEL_ID
from kernelfoundry_gui.views.rows import Row
from kernelfoundry_gui.views.summary import summarise
from kernelfoundry_gui.workspace.pair import ROLES, Pair

_TOP_ROWS = 6


def _act_on_side(go: Go, role: str, action: str, argument: str) -> None:
    go(**({f"{role}_launch": None} if action == "median" else picking(argument)))


class KernelPicker:
    def __init__(self, go: Go) -> None:
        self._go = go
        with box("kf-columns kf-pickers").props('aria-label="Kernels"'):
            self._sides = {role: _SidePicker(role, go, partial(self._pick, role)) for role in ROLES}

    def _pick(self, role: str, kernel: str) -> None:
        """Show a kernel with its twin, or fill an empty side with it and leave the other as it is."""
        shown = {name: side.shown for name, side in self._sides.items()}
        if shown[role] == NO_KERNEL_ID:
            self._go(**picking(" ".join((shown | {role: kernel}).values())))
        else:
            self._go(**picking_one(f"{role} {kernel}"))

    def contents(self, view: View) -> Contents:
        return {picker: view.kernel_menu(role) for role, picker in self._sides.items()}


class _SidePicker:
    def __init__(self, role: str, go: Go, pick: Callable[[str], None]) -> None:
        self.shown = NO_KERNEL_ID
        with box("kf-picker-side") as self._box:
            self._title = Fragment()
            self._menu = Select(None, pick, "kf-kernel-menu")
            self._menu.least = 1
            self._menu.props["aria-label"] = f"The {role} side's kernel"
            self._marks = Fragment(partial(_act_on_side, go, role))

    def show(self, menu: fragments.KernelMenu | None) -> None:
        self._box.show(menu)
        self.shown = menu.chosen if menu else NO_KERNEL_ID
        if menu:
            self._title.show(menu.title)
            self._menu.show((menu.options, menu.chosen))
            self._menu.props.update(dict.fromkeys(("hide-dropdown-icon", "readonly"), len(menu.options) < 2))
            self._marks.show(menu.marks)


class KernelFigures:
    def __init__(self, go: Go) -> None:
        def act(action: str, argument: str) -> None:
            go(**({"tab": argument} if action == "tab" else picking(argument)))

        self._cells, self._figures, self._csv = {}, {}, {}
        with box("kf-section", "section").props('aria-label="Key figures"') as self._section:
            self._table = Fragment(act)
            with box("kf-columns kf-ruled"):
                for role in ROLES:
                    with box("kf-figures") as self._cells[role]:
                        self._figures[role] = Fragment(partial(_act_on_side, go, role))
                        self._csv[role] = CsvButton(f"{role}-kernels")

    def contents(self, view: View) -> Contents:
        roles = [side.role for side in view.pair.profiled_sides]
        contents: Contents = {
            self._section: roles,
            self._table: view.top_changes(_TOP_ROWS) if roles else None,
        }
        for role in ROLES:
            contents[self._cells[role]] = role in roles
            contents[self._figures[role]] = view.key_figures(role) if role in roles else None
            contents[self._csv[role]] = partial(_kernel_rows, view.pair, role)
        return contents


def _kernel_rows(pair: Pair, role: str) -> list[Row]:
    return [row | {"clock": "measured"} for row in summary_rows(summarise([pair])) if row["side"] == role]
