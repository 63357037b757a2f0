"""What a state leads to. Built in a worker thread, since it may read gigabytes."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Protocol

from kernelfoundry_gui.analysis.ideal import Ideal
from kernelfoundry_gui.export.page.shown import Shown, like_for_like, show
from kernelfoundry_gui.ui.state import State
from kernelfoundry_gui.workspace.graphs import Attached
from kernelfoundry_gui.workspace.selection import Pair
from kernelfoundry_gui.workspace.workspace import Workspace

Update = Callable[[], None]


@dataclass(frozen=True)
class View:
    state: State
    stamp: Hashable
    pair: Pair
    shown: list[Shown]
    compared: list[Shown]
    """What the overlay and the table of differences set against each other."""
    attached: Attached
    ideals: dict[str, Ideal]
    benchmarks: list[Pair]


class Tab(Protocol):
    def prepare(self, view: View) -> Update:
        """Do the slow part, in a worker thread. The result changes the page, on the event loop."""


def load_view(workspace: Workspace, state: State) -> View:
    # Before reading, so that a change during the read shows up as a new stamp.
    stamp = workspace.stamp(state.selection)
    pair = workspace.pair(state.selection)
    attached = workspace.graphs.attached(pair)
    shown, compared = [], []
    for side in pair.profiled_sides:
        focus = state.focus(side.role)
        shown.append(show(side, focus, state.rated))
        fair = like_for_like(focus, side)
        compared.append(shown[-1] if fair == focus else show(side, fair, state.rated))
    if state.overlay and state.tab == "overview" and len(shown) == 2:
        shown = compared
    return View(state, stamp, pair, shown, compared, attached, pair.ideals, workspace.pairs(state.selection))
