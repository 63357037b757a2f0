"""Source: lines beside their assembly, both sides' stored code, the diff against the parent, and the log."""

from itertools import zip_longest

from kernelfoundry_gui.analysis.history import parents
from kernelfoundry_gui.ui.context import AppContext
from kernelfoundry_gui.ui.window.links import spotting
from kernelfoundry_gui.ui.window.state import Go
from kernelfoundry_gui.ui.window.view import View
from kernelfoundry_gui.ui.window.widgets import Contents, Fragment, box
from kernelfoundry_gui.views.code import code_block, diff_block
from kernelfoundry_gui.views.lines import panes
from kernelfoundry_gui.views.render import render
from kernelfoundry_gui.workspace.pair import ROLES, Pair


class SourceTab:
    def __init__(self, context: AppContext, go: Go) -> None:
        self._sources, self._go, self._is_swapped = context.workspace.sources, go, False
        with box("kf-section kf-stacks-when-narrow", "section") as self._section, box("kf-columns"):
            self._summaries = [Fragment(self._act) for _ in ROLES]
        self._section.props["aria-label"] = "Compiled code"
        self._changes = Fragment()
        self._listings = [Fragment(self._act) for _ in ROLES]
        self._content = Fragment()

    @staticmethod
    def has_content(view: View) -> bool:
        return view.has_code or any(side.code for side in view.pair.sides)

    def _act(self, action: str, argument: str) -> None:
        if action == "dump":
            role, _, dump = argument.partition(" ")
            self._go(**{"dump" if (role == "custom") != self._is_swapped else "reference_dump": dump or None})
        else:
            self._go(**spotting(argument))

    def show(self, pair: Pair) -> None:
        self._is_swapped = pair.swapped

    def prepare(self, view: View) -> Contents:
        sides = panes.panes(view.pair, view.shown, view.state.spots)
        contents: Contents = {self: view.pair, self._section: sides}
        contents.update(zip_longest(self._summaries, map(panes.summary, sides)))
        contents[self._changes] = panes.changes(view.pair, sides)
        contents.update(zip_longest(self._listings, map(panes.listing, sides)))
        contents[self._content] = self._stored(view) if view.has_code else None
        return contents

    def _stored(self, view: View) -> str:
        item, other = view.pair.item, view.pair.reference
        catalog = self._sources.catalog(item.source_id)
        code = catalog.source_code(item.entry.key)
        listings = [(item.entry.label, item.entry.failure, code_block(code.custom, code.language))]
        if other and (other.item != item or view.state.reference):
            theirs = self._sources.catalog(other.item.source_id).source_code(other.item.entry.key)
            listings.append((other.title, other.failure, code_block(theirs.custom, theirs.language)))
        else:
            listings.append(("", None, code_block(code.reference, code.reference_language or "python")))
        parent = parents([attempt.entry for attempt in view.attempts]).get(item.entry.key)
        return render(
            "source",
            listings=listings[::-1] if view.pair.swapped else listings,
            parent=parent,
            diff=diff_block(catalog.source_code(parent.key).custom, code.custom) if parent else None,
            log=code_block(code.log, None),
        )
