"""Source: lines beside their assembly, both sides' stored code, the diff against the parent, and the log."""

from kernelfoundry_gui.analysis.history import parents
from kernelfoundry_gui.ui.context import AppContext
from kernelfoundry_gui.ui.tabs.listings import CodePanes
from kernelfoundry_gui.ui.window.state import Go
from kernelfoundry_gui.ui.window.view import Update, View
from kernelfoundry_gui.ui.window.widgets import Fragment
from kernelfoundry_gui.views.code import code_block, diff_block
from kernelfoundry_gui.views.render import render


class SourceTab:
    def __init__(self, context: AppContext, go: Go) -> None:
        self._sources = context.workspace.sources
        self._listings = CodePanes(go)
        self._content = Fragment()

    @staticmethod
    def has_content(view: View) -> bool:
        return view.has_code or any(side.code for side in view.pair.sides)

    def prepare(self, view: View) -> Update:
        update_listings, html = self._listings.prepare(view), self._stored(view) if view.has_code else ""

        def update() -> None:
            update_listings()
            self._content.set_visibility(bool(html))
            self._content.show(html)

        return update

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
