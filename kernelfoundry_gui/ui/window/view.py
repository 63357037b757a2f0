"""The page that a state leads to, and the protocol by which a tab shows it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from kernelfoundry_gui.ui.context import AppContext
from kernelfoundry_gui.ui.window.state import Go, State
from kernelfoundry_gui.ui.window.widgets import Contents
from kernelfoundry_gui.views.page import Page
from kernelfoundry_gui.workspace.selection import NO_REFERENCE, PREVIOUS_RUN, Item
from kernelfoundry_gui.workspace.workspace import LostReference, Workspace


@dataclass(frozen=True, kw_only=True)
class View(Page):
    state: State
    attempts: list[Item]
    """The entry's history, itself included."""
    has_code: bool
    files: tuple[Path, ...]


class Tab(Protocol):
    def __init__(self, context: AppContext, go: Go) -> None: ...

    @staticmethod
    def has_content(view: View) -> bool:
        """Return whether the tab has anything to show. It is hidden otherwise."""

    def prepare(self, view: View) -> Contents:
        """Do the slow work in a worker thread, and return what each widget is to show."""


def load_view(workspace: Workspace, state: State) -> View:
    """Return the state's page. Call it in a worker thread, since it may read gigabytes."""
    try:
        pair, benchmarks = workspace.pair(state), workspace.pairs(state)
    except LostReference as error:
        alone = (state.with_sides_swapped() if state.swapped else state).changed(reference=NO_REFERENCE)
        view = load_view(workspace, alone)
        notes = (f"The reference cannot be read, so this kernel is shown alone. {error}", *view.pair.notes)
        return replace(view, pair=replace(view.pair, notes=notes), state=state.changed(item=view.state.item))
    # An old link may name a folder by the key that it had before its second side appeared.
    is_pinned = pair.reference and state.reference not in (None, PREVIOUS_RUN)
    reference = pair.reference.item.id if pair.reference and is_pinned else state.reference
    state, item = state.changed(item=pair.item.id, reference=reference), pair.item
    focus = (state.with_sides_swapped() if state.swapped and not pair.swapped else state).focus
    return View(
        pair,
        benchmarks,
        focus,
        state.rated,
        state.overlay and state.tab == "overview",
        state.roofline,
        state.links,
        workspace.scope_pairs(state, pair),
        state=state,
        attempts=workspace.sources.job(item, state.all_jobs),
        has_code=any(workspace.has_code(one) for one in {item, *(side.item for side in pair.sides)}),
        files=workspace.sources.catalog(item.source_id).files(item.entry.key),
    )
