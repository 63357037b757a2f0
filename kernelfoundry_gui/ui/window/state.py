"""Everything that one browser tab has chosen. The URL holds it, so reload, back and bookmarks work."""

from collections.abc import Callable, Mapping
from typing import Any, Literal

from kernelfoundry_gui.figures.roofline.plot import RooflineOptions
from kernelfoundry_gui.ui.window.url import from_query, to_query
from kernelfoundry_gui.views.changes import ChangeOrder
from kernelfoundry_gui.views.kernel import Focus
from kernelfoundry_gui.views.lines.spot import Spot
from kernelfoundry_gui.views.outline import Grouping
from kernelfoundry_gui.workspace.pair import ROLES
from kernelfoundry_gui.workspace.selection import PREVIOUS_RUN, Index, Selection

_SIDE_CHOICES = ("kernel", "launch", "spot")
_OF_CUSTOM, _OF_REFERENCE = (tuple(f"{role}_{name}" for name in _SIDE_CHOICES) for role in ROLES)
_WHICH_REFERENCE = ("reference_recording", "reference_device", "reference_last_device", "reference_dump")
_SPOTS = ("custom_spot", "reference_spot")
_OF_RUN = ("reference_run", "iterations", "reference_iterations", "custom_launch", "reference_launch", "page")
# When a choice changes, those that were made within it go back to their defaults.
_MADE_WITHIN = {
    "item": (
        *_OF_RUN,
        *_OF_CUSTOM,
        *_OF_REFERENCE,
        "unit",
        "scope",
        "recording",
        "device",
        "last_device",
        "totals",
        "reading",
        "dump",
        "opened",
    ),
    "reference": (*_OF_CUSTOM, *_OF_REFERENCE, *_WHICH_REFERENCE, "reference_run", "reference_iterations"),
    "recording": (*_OF_RUN, *_SPOTS, "dump"),
    "reference_recording": (
        "reference_run",
        "reference_iterations",
        "reference_launch",
        "reference_dump",
        *_SPOTS,
    ),
    "reference_run": ("reference_iterations", "reference_launch"),
    "benchmark": _OF_RUN,
    "arch": (*_OF_RUN, "device"),
    "unit": _OF_RUN,
    "scope": (*_OF_RUN, *_OF_CUSTOM, *_OF_REFERENCE),
    "device": ("last_device",),
    "reference_device": ("reference_last_device",),
    "custom_kernel": ("custom_launch", "custom_spot"),
    "dump": _SPOTS,
    "reference_dump": _SPOTS,
    "reference_kernel": ("reference_launch", "reference_spot"),
    "order": ("page",),
    "group": ("opened", "page"),
    "search": ("page",),
    "tab": ("search", "page"),
}
TYPED_CHOICES = {"search"}


Go = Callable[..., None]
"""Takes changes to the state as keywords, and shows the result."""


class State(Selection, frozen=True, omit_defaults=True):
    """A selection, and how it is displayed. A kernel or launch is of the side with that role."""

    tab: str = "overview"
    custom_kernel: str | None = None
    reference_kernel: str | None = None
    custom_launch: Index | None = None
    reference_launch: Index | None = None
    custom_spot: str | None = None
    """What is picked in the side's listing, as a `Spot` writes it."""
    reference_spot: str | None = None
    order: ChangeOrder = "change"
    group: Grouping = "category"
    opened: str = ""
    """The branches of the table's tree that were clicked, as an `Outline` writes them."""
    search: str = ""
    """What is searched for in the tab's table."""
    page: Index = 0
    all_jobs: bool = False
    """Whether the history is the whole task's."""
    onto: str = ""
    """The ids of the GPUs that a model is projected onto, joined by spaces."""
    overlay: bool = False
    rated: bool = False
    rate: Literal["slots", "ops"] | None = None
    detail: Literal["busy", "pipes", "types"] = "busy"
    levels: str = ""
    """Memory levels, joined by dots. Empty leaves the choice to the data."""
    links: Literal["bytes", "rate", "percent"] = "rate"

    @staticmethod
    def from_query(query: Mapping[str, str]) -> "State":
        return from_query(State, query)

    def query(self) -> str:
        return to_query(self)

    def after(self, **changes: Any) -> "State":
        """Return the state after the user's changes, without the choices that those have made void."""
        new = {name for name, value in changes.items() if value != getattr(self, name)}
        void = [choice for name in new for choice in _MADE_WITHIN.get(name, ())]
        # A pinned reference stays, so that many kernels can be compared with one.
        if "item" in new and self.reference in (None, PREVIOUS_RUN, self.item, changes["item"]):
            void += ["reference", *_WHICH_REFERENCE]
        state = self.with_sides_swapped() if self.swapped and new & {"item", "reference"} else self
        return state.changed(**{name: getattr(State(), name) for name in void} | changes)

    def with_sides_swapped(self) -> "State":
        """Return the state with the sides in each other's place. Each keeps the kernel that it shows."""
        names = dict(zip(_OF_CUSTOM + _OF_REFERENCE, _OF_REFERENCE + _OF_CUSTOM, strict=True))
        return self.changed(swapped=not self.swapped, **{to: getattr(self, of) for to, of in names.items()})

    @property
    def focus(self) -> dict[str, Focus]:
        custom = Focus(self.custom_kernel, self.custom_launch)
        return {"custom": custom, "reference": Focus(self.reference_kernel, self.reference_launch)}

    @property
    def spots(self) -> dict[str, Spot]:
        return {"custom": Spot.parse(self.custom_spot), "reference": Spot.parse(self.reference_spot)}

    @property
    def roofline(self) -> RooflineOptions:
        levels = tuple(filter(None, self.levels.split(".")))
        return RooflineOptions(self.rate, self.detail == "types", self.detail != "busy", levels)
