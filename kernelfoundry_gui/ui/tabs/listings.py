"""Each side's source beside its assembly, under a summary of both."""

from kernelfoundry_gui.ui.window.state import Go
from kernelfoundry_gui.ui.window.view import Update, View
from kernelfoundry_gui.ui.window.widgets import Fragment, box
from kernelfoundry_gui.views.lines import panes
from kernelfoundry_gui.workspace.pair import ROLES


def spotting(argument: str) -> dict[str, str]:
    """Return the change that shows a spot, given a role and the spot's text."""
    role, _, spot = argument.partition(" ")
    return {f"{role}_spot": spot} if role in ROLES else {}


class CodePanes:
    def __init__(self, go: Go) -> None:
        self._go, self._is_swapped = go, False
        with box("kf-section kf-stacks-when-narrow", "section") as self._section, box("kf-columns"):
            self._summaries = [Fragment(self._act) for _ in ROLES]
        self._section.props["aria-label"] = "Compiled code"
        self._listings = [Fragment(self._act) for _ in ROLES]

    def _act(self, action: str, argument: str) -> None:
        if action == "dump":
            role, _, dump = argument.partition(" ")
            self._go(**{"dump" if (role == "custom") != self._is_swapped else "reference_dump": dump})
        else:
            self._go(**spotting(argument))

    def prepare(self, view: View) -> Update:
        sides = panes.panes(view.pair, view.shown, view.state.spots)
        parts = dict(zip(self._summaries, map(panes.summary, sides), strict=False))
        parts |= dict(zip(self._listings, map(panes.listing, sides), strict=False))

        def update() -> None:
            self._is_swapped = view.pair.swapped
            self._section.set_visibility(bool(sides))
            for fragment in (*self._summaries, *self._listings):
                fragment.set_visibility(bool(parts.get(fragment)))
                fragment.show(parts.get(fragment, ""))

        return update
