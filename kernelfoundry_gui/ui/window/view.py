"""The page that is loaded for a state, and the protocol of the tabs that show it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Protocol

from kernelfoundry_gui.ui.window.state import State
from kernelfoundry_gui.views.page import Page
from kernelfoundry_gui.workspace.workspace import Workspace

Update = Callable[[], None]


@dataclass(frozen=True, kw_only=True)
class View(Page):
    state: State
    stamp: Hashable


class Tab(Protocol):
    def prepare(self, view: View) -> Update:
        """Do the slow work in a worker thread, and return the page update to run on the event loop."""


def load_view(workspace: Workspace, state: State) -> View:
    """Return the state's page. Call it in a worker thread, since it may read gigabytes."""
    # The stamp is taken before reading, so that a change during the read shows up as a new stamp.
    stamp, overlay = workspace.stamp(state), state.overlay and state.tab == "overview"
    pair, benchmarks = workspace.pair(state), workspace.pairs(state)
    return View(pair, benchmarks, state.focus, state.rated, overlay, state=state, stamp=stamp)
