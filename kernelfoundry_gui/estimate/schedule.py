"""What a TVM schedule declares, and how that compares with a measured launch."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from kernelfoundry_gui.model.kernel import Shape

if TYPE_CHECKING:
    from kernelfoundry_gui.model.launches import GridUnit

NO_PROOF = (
    "Passing these two checks is no proof of correctness, and neither is a matching geometry: "
    "compare the kernel's output with the reference's."
)

Extents = tuple[int | None, ...]
"""Sizes along x, y and z, with None for one that is not a constant."""


@dataclass(frozen=True)
class Problem:
    id: str
    """`axis-bound-twice` or `unbound-epilogue`."""
    message: str
    """The description, which includes the line number."""
    line: int


@dataclass(frozen=True)
class Geometry:
    """One kernel's launch."""

    function: str
    line: int
    groups: Extents
    group_size: Extents

    def __str__(self) -> str:
        noun = "group" if self.groups == (1, 1, 1) else "groups"
        return f"{_times(self.groups)} {noun} of {_times(self.group_size)}"


@dataclass(frozen=True)
class Schedule:
    source: str
    launches: tuple[Geometry, ...]
    """One for each outermost loop nest that binds a GPU axis."""
    problems: tuple[Problem, ...]
    warnings: tuple[str, ...] = ()
    caveat: str = NO_PROOF


@dataclass(frozen=True)
class GeometryMatch:
    matches: bool | None
    """None where the profile or the schedule does not say enough."""
    message: str


def compare_geometry(schedule: Schedule, shape: Shape | None, grid_unit: "GridUnit") -> GeometryMatch:
    """Check whether a kernel was launched as one of the schedule's kernels declares."""
    if not schedule.launches:
        return GeometryMatch(None, "The schedule binds no GPU axis, so it declares no launch.")
    declared = " or ".join(dict.fromkeys(map(str, schedule.launches)))
    if shape is None or not shape.grid or not shape.local:
        return GeometryMatch(None, f"The schedule declares {declared}; the profile has no launch shape.")

    grid, local = _padded(shape.grid), _padded(shape.local)
    in_groups = tuple(math.ceil(items / max(size, 1)) for items, size in zip(grid, local, strict=True))
    readings = {"groups": [grid], "items": [in_groups], "unknown": [grid]}[grid_unit]
    if grid_unit == "unknown" and all(
        size and items % size == 0 for items, size in zip(grid, local, strict=True)
    ):
        readings = list(dict.fromkeys([grid, in_groups]))
    measured = " or ".join(str(Geometry("", 0, groups, local)) for groups in readings)

    fits = [
        (launch, groups)
        for launch in schedule.launches
        for groups in readings
        if all(a in (None, b) for a, b in zip(launch.groups + launch.group_size, groups + local, strict=True))
    ]
    if not fits:
        return GeometryMatch(False, f"The schedule declares {declared}, but the kernel ran as {measured}.")
    launch, groups = min(fits, key=lambda fit: None in fit[0].groups + fit[0].group_size)
    if None in launch.groups + launch.group_size:
        return GeometryMatch(
            None, f"The kernel ran as {measured}, which fits {launch} as far as it is constant."
        )
    proviso = ""
    if len(readings) > 1:
        proviso = f", if the profile's grid counts {'work-groups' if groups == grid else 'work-items'}"
    return GeometryMatch(True, f"The kernel ran as the schedule declares, {launch}{proviso}.")


def _padded(sizes: tuple[int, ...]) -> tuple[int, ...]:
    return (*sizes, 1, 1)[:3]


def _times(extents: Extents) -> str:
    while len(extents) > 1 and extents[-1] == 1:
        extents = extents[:-1]
    return "×".join("?" if extent is None else str(extent) for extent in extents)
