"""What a state leads to, and what a tab does with it."""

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
        """Do the slow part, in a worker thread. The result changes the page, on the event loop."""


def load_view(workspace: Workspace, state: State) -> View:
    """Return the state's page. Call it in a worker thread, since it may read gigabytes."""
    # Before reading, so that a change during the read shows up as a new stamp.
    stamp, overlay = workspace.stamp(state), state.overlay and state.tab == "overview"
    pair, benchmarks = workspace.pair(state), workspace.pairs(state)
    return View(pair, benchmarks, state.focus, state.rated, overlay, state=state, stamp=stamp)
