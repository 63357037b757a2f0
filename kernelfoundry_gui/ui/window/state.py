"""Everything that one browser tab has chosen. The URL holds it, so reload, back and bookmarks work."""

from collections.abc import Mapping
from typing import Any, Literal, Protocol
from urllib.parse import urlencode

import msgspec

from kernelfoundry_gui.figures.roofline import RooflineOptions
from kernelfoundry_gui.views.kernel import Focus
from kernelfoundry_gui.workspace.selection import Index, Selection

# What belongs to one reference, run or profile, and so does not carry over to the next.
FRESH_REFERENCE = dict.fromkeys(
    ("reference_run", "reference_device", "reference_iterations", "reference_launch")
)
FRESH_RUN = dict.fromkeys(
    ("reference_run", "iterations", "reference_iterations", "custom_launch", "reference_launch")
)
FRESH_PROFILE: dict[str, Any] = FRESH_REFERENCE | FRESH_RUN | {"device": None, "totals": False}


class Go(Protocol):
    """Change some of the state, and show the result."""

    def __call__(self, **changes: Any) -> None: ...


class State(Selection, frozen=True, omit_defaults=True):
    """A selection, and how it is displayed."""

    tab: str = "overview"
    custom_kernel: str | None = None
    reference_kernel: str | None = None
    custom_launch: Index | None = None
    reference_launch: Index | None = None
    overlay: bool = False
    rated: bool = False
    rate: Literal["slots", "ops"] = "slots"
    detail: Literal["busy", "pipes", "types"] = "busy"
    levels: str = ""
    """Memory levels, joined by dots. Empty leaves the choice to the data."""
    links: Literal["bytes", "rate", "percent"] = "rate"

    @staticmethod
    def from_query(query: Mapping[str, str]) -> "State":
        """Read a state from URL parameters. An invalid value falls back on its default."""
        usable = {}
        for name in set(query) & set(State.__struct_fields__):
            try:
                usable[name] = getattr(msgspec.convert({name: query[name]}, State, strict=False), name)
            except msgspec.ValidationError:
                continue
        return State(**usable)

    def query(self) -> str:
        values = {name: int(v) if isinstance(v, bool) else v for name, v in msgspec.to_builtins(self).items()}
        return urlencode(values, safe=":/", errors="replace")

    def picking(self, item_id: str) -> dict[str, Any]:
        """Return the changes that show another kernel. A chosen reference stays, to compare many with one."""
        return {
            "item": item_id,
            "reference": None if self.reference == item_id else self.reference,
        } | FRESH_PROFILE

    def on_basis(self, totals: bool) -> dict[str, Any]:
        """Return the changes that switch between comparing totals and the detected iterations."""
        return {"totals": totals, "iterations": None, "reference_iterations": None}

    def swapped_sides(self) -> dict[str, Any]:
        """Return the changes that swap the sides. Each side keeps the kernel that it shows."""
        return {
            "swapped": not self.swapped,
            "custom_kernel": self.reference_kernel,
            "reference_kernel": self.custom_kernel,
            "custom_launch": self.reference_launch,
            "reference_launch": self.custom_launch,
        }

    @property
    def focus(self) -> dict[str, Focus]:
        custom = Focus(self.custom_kernel, self.custom_launch)
        return {"custom": custom, "reference": Focus(self.reference_kernel, self.reference_launch)}

    @property
    def roofline(self) -> RooflineOptions:
        levels = tuple(filter(None, self.levels.split(".")))
        return RooflineOptions(self.rate, self.detail == "types", self.detail != "busy", levels)
