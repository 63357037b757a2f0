"""Everything that one browser tab has chosen. The URL holds it, so reload, back and bookmarks work."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Protocol
from urllib.parse import urlencode

import msgspec

from kernelfoundry_gui.export.page.shown import Focus
from kernelfoundry_gui.figures.roofline import RooflineOptions
from kernelfoundry_gui.workspace.selection import Selection

_Count = Annotated[int, msgspec.Meta(ge=1, le=10**12)]
_Index = Annotated[int, msgspec.Meta(ge=0, le=10**12)]

# What belongs to one profile, and so does not carry over to the next.
FRESH_PROFILE: dict[str, Any] = (
    dict.fromkeys(("device", "iterations", "reference_run", "reference_device", "reference_iterations"))
    | dict.fromkeys(("custom_launch", "reference_launch"))
    | {"totals": False}
)


class Go(Protocol):
    """Change some of the state, and show the result."""

    def __call__(self, **changes: Any) -> None: ...


class State(msgspec.Struct, frozen=True, omit_defaults=True):
    item: str | None = None
    benchmark: str | None = None
    arch: str | None = None
    unit: str | None = None
    device: str | None = None
    iterations: _Count | None = None
    reference: str | None = None
    reference_run: _Index | None = None
    reference_device: str | None = None
    reference_iterations: _Count | None = None
    totals: bool = False
    swapped: bool = False

    tab: Literal["overview", "launches", "counters", "ideal", "source", "history"] = "overview"
    custom_kernel: str | None = None
    reference_kernel: str | None = None
    custom_launch: _Index | None = None
    reference_launch: _Index | None = None
    overlay: bool = False
    rated: bool = False
    rate: Literal["slots", "ops"] = "slots"
    detail: Literal["busy", "pipes", "types"] = "busy"
    levels: str = ""
    """Memory levels, joined by dots. Empty leaves the choice to the data."""
    links: Literal["bytes", "rate", "percent"] = "rate"

    @staticmethod
    def from_query(query: Mapping[str, str]) -> "State":
        """A value that makes no sense falls back on its default."""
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

    def changed(self, **changes: Any) -> "State":
        return msgspec.structs.replace(self, **changes)

    def picking(self, item_id: str) -> dict[str, Any]:
        """The changes that show another kernel. A chosen reference stays, to compare many with one."""
        return {
            "item": item_id,
            "reference": None if self.reference == item_id else self.reference,
        } | FRESH_PROFILE

    def on_basis(self, totals: bool) -> dict[str, Any]:
        """Return the changes that compare totals, or iterations again as they were found."""
        return {"totals": totals, "iterations": None, "reference_iterations": None}

    def swapped_sides(self) -> dict[str, Any]:
        """The changes that swap the sides; each keeps the kernel that it shows."""
        return {
            "swapped": not self.swapped,
            "custom_kernel": self.reference_kernel,
            "reference_kernel": self.custom_kernel,
            "custom_launch": self.reference_launch,
            "reference_launch": self.custom_launch,
        }

    @property
    def selection(self) -> Selection:
        return Selection(**{name: getattr(self, name) for name in Selection.__dataclass_fields__})

    def focus(self, role: str) -> Focus:
        return Focus(getattr(self, f"{role}_kernel"), getattr(self, f"{role}_launch"))

    @property
    def roofline(self) -> RooflineOptions:
        levels = tuple(filter(None, self.levels.split(".")))
        return RooflineOptions(self.rate, self.detail == "types", self.detail != "busy", levels)
