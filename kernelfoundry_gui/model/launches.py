"""Launches as columns of a table."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from kernelfoundry_gui.model.quantities import DISTURBANCES, SPELLINGS, Spelling, column_key
from kernelfoundry_gui.support.arrays import Floats, Ints, constant, taken

Column = NDArray[Any]

Mode = Literal["query", "sampling", "vtune", "timing", "timeline"]
GridUnit = Literal["groups", "items", "unknown"]

NO_ID = -1


@dataclass(frozen=True, eq=False)
class Launches:
    """One metric group's launches on one device, in the order they ran.

    Samples and sub-devices are already combined: a row is one launch, except where `calls` is set.
    """

    group: str
    mode: Mode
    origin: str
    """The file or record that the table came from, for messages."""
    names: tuple[str, ...]
    """Distinct kernel names as printed, shape included. Some may have no row."""
    name_index: Ints
    time_ns: Floats
    """Per launch, the time that the counters cover, by which rates divide. NaN where unknown."""
    instance_id: Ints
    """unitrace's GlobalInstanceId, or `NO_ID`."""
    counters: Mapping[str, Column] = field(default_factory=dict)
    """Raw columns by their label in the file, in any numeric type. NaN is missing."""
    calls: Ints | None = None
    """Launches per row, set where a row averages all launches of a name, as in VTune and timing tables."""
    discarded: Mapping[str, int] = field(default_factory=dict)
    """Launches that ran but whose rows were unusable, by name. They still count towards iterations."""
    tiles: int = 1
    """How many sub-devices each row combines."""
    grid_unit: GridUnit = "groups"
    launch_ns: Floats | None = None
    """The launch's whole time, where the counters cover only a part of it."""
    stated_steps: int | None = None
    """The steps that a timing table says it covers."""
    stated_step_ns: float | None = None
    """The host's time for one of those steps."""
    start_ns: Ints | None = None
    """When each launch began on the device, where a trace or a device timeline says so."""

    def __len__(self) -> int:
        return len(self.name_index)

    @property
    def is_approximate(self) -> bool:
        """Return whether the times are sums of samples, which fall short of a launch's true time."""
        return self.mode == "sampling" and self.launch_ns is None

    def launch_times(self) -> Floats:
        """Return each row's time, with NaN where it has none. No launch takes zero time."""
        times = self.time_ns if self.launch_ns is None else self.launch_ns
        return np.where(times > 0, times, np.nan)

    def calls_of(self, rows: Ints) -> Ints:
        return constant(1, len(rows)) if self.calls is None else self.calls[rows]

    @cached_property
    def quantities(self) -> Mapping[str, tuple[str, Spelling]]:
        """For each quantity that was collected, the label of its column and how to read it."""
        return _quantities_in(tuple(self.counters))

    def find(self, quantity: str) -> tuple[str, Spelling] | None:
        """Return the label of the column that holds `quantity`, and how to read it."""
        return self.quantities.get(quantity)

    def value_at(self, label: str, spelling: Spelling, row: int) -> float:
        """Return one launch's number as `values` would, without the cost of arrays."""
        value = float(self.counters[label].item(row)) * spelling.factor
        if spelling.form == "per_ns":
            return value * self.time_ns.item(row)
        if spelling.form == "total" and self.calls is not None:
            return value / max(self.calls.item(row), 1)
        return value

    def values(self, quantity: str, rows: Ints | slice = slice(None)) -> Floats | None:
        """Return `quantity` per launch for `rows`, or None if it was not collected."""
        found = self.find(quantity)
        if found is None:
            return None
        label, spelling = found
        values: Floats = self.counters[label][rows].astype(np.float64) * spelling.factor
        if spelling.form == "per_ns":
            return values * self.time_ns[rows]
        if spelling.form == "total" and self.calls is not None:
            return values / np.maximum(self.calls[rows], 1)
        return values

    def per_ns(self, counts: Floats, rows: Ints | slice = slice(None)) -> Floats:
        """Return each row's count over its time, or NaN where it has no time."""
        return counts / np.where(self.time_ns[rows] > 0, self.time_ns[rows], np.nan)

    def ghz(self, rows: Ints | slice = slice(None)) -> Floats | None:
        clocks = self.values("clocks", rows)
        return None if clocks is None else self.per_ns(clocks, rows)

    def disturbed(self) -> NDArray[np.bool_]:
        """Return, per row, whether flags mark its time or counters as incomplete or holding other work."""
        flagged = np.zeros(len(self), np.bool_)
        for quantity in DISTURBANCES:
            if (flags := self.values(quantity)) is not None:
                flagged |= np.nan_to_num(flags) != 0
        return flagged

    def take(self, rows: Ints) -> "Launches":
        return taken(self, rows, counters={label: column[rows] for label, column in self.counters.items()})


@lru_cache(maxsize=64)
def _quantities_in(labels: tuple[str, ...]) -> dict[str, tuple[str, Spelling]]:
    by_key = {column_key(label): label for label in reversed(labels)}
    found: dict[str, tuple[str, Spelling]] = {}
    for quantity, spellings in SPELLINGS.items():
        for spelling in spellings:
            if label := by_key.get(column_key(spelling.column)):
                found.setdefault(quantity, (label, spelling))
    return found
