"""The table of a run's events: a row for each launch, copy or fill. Everything that counts time reads it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from kernelfoundry_gui.model.kernel import Kernel, parse_kernel
from kernelfoundry_gui.model.launches import Launches
from kernelfoundry_gui.model.matching import matching_rows
from kernelfoundry_gui.model.names.distinct import distinct_names
from kernelfoundry_gui.model.operators import NO_OPERATOR, Operator
from kernelfoundry_gui.model.places import NOWHERE, Place
from kernelfoundry_gui.model.profile import Run
from kernelfoundry_gui.model.timeline import Launchers, Timeline
from kernelfoundry_gui.support.arrays import NONE, Flags, Floats, Ints, constant, count_by
from kernelfoundry_gui.support.groups import grouped


def kernels_in(table: Launches) -> list[Kernel]:
    """Return the kernels, copies and fills that have rows. Barriers and events are no work."""
    kernels = (parse_kernel(table.names[i]) for i in np.flatnonzero(np.bincount(table.name_index)).tolist())
    return [kernel for kernel in kernels if not kernel.is_synchronisation]


class KernelNames:
    """Numbers the kernel names of several tables alike, although some tables print no launch shape."""

    def __init__(self, kernels: Iterable[Kernel]) -> None:
        self.kernels = list({kernel.full_name: kernel for kernel in kernels}.values())
        self._numbers = {kernel.full_name: number for number, kernel in enumerate(self.kernels)}
        self._shapes = grouped(range(len(self.kernels)), lambda number: self.kernels[number].base_name)

    def extended(self, kernels: Iterable[Kernel]) -> "KernelNames":
        return KernelNames([*self.kernels, *kernels])

    @cached_property
    def short_names(self) -> dict[str, str]:
        """Return a distinct short name for each function."""
        return distinct_names(Kernel(name, "", None) for name in self._shapes)

    @cached_property
    def functions(self) -> Ints:
        """Return a number for each name, which those that differ only in the launch shape share."""
        return np.unique([kernel.base_name for kernel in self.kernels], return_inverse=True)[1]

    def shapes_of(self, kernel: Kernel) -> list[int]:
        """Return the numbers of all names that differ from this kernel's in the launch shape at most."""
        return self._shapes.get(kernel.base_name, [])

    def shaped(self, kernel: Kernel) -> Kernel:
        """Return the kernel with its name's launch shape, if it has none and there is just one here."""
        shapes = [] if kernel.suffix else self.shapes_of(kernel)
        return self.kernels[shapes[0]] if len(shapes) == 1 else kernel

    def matches(self, kernel: Kernel) -> list[int]:
        """Return the numbers that this name may stand for. A name without a shape stands for every shape."""
        if kernel.full_name in self._numbers:
            return [self._numbers[kernel.full_name]]
        return [n for n in self.shapes_of(kernel) if not (kernel.suffix and self.kernels[n].suffix)]

    def of_rows(self, table: Launches) -> Ints:
        """Return each row's number, or `NONE` where its name is unknown or could be several."""
        found = [self.matches(parse_kernel(name)) for name in table.names]
        numbers = np.array([one[0] if len(one) == 1 else NONE for one in found], np.int64)
        return numbers[table.name_index]


@dataclass(frozen=True, eq=False)
class Events:
    """Columns with one value per event. Where a profiler keeps only averages, an event has several calls."""

    run: Run
    timeline: Timeline
    """The run's trace, for the host's ranges and the events' queues. It is empty where there is none."""
    names: KernelNames
    tables: Sequence[Launches]
    """The tables that the events come from. The first holds the ordered ones."""
    name: Ints
    time_ns: Floats
    """The time per call, or NaN where it is unknown."""
    calls: Ints
    table: Ints
    row: Ints
    """The row in the event's own table, or `NONE` for launches that left no usable row."""
    counter_row: Ints
    """The row in the first metric group, or `NONE`."""
    slice: Ints
    """The slice of the timeline, or `NONE`."""
    ordered: int
    """How many events at the start are single launches in the order of their submission."""
    stand_ins: frozenset[int] = frozenset()
    """Names that a later group's run launched in place of another shape. They are shown but never counted."""
    clocks: Sequence[Launches] = ()
    """The run's tables of times without counters, which also hold its copies and fills."""
    is_timed_apart: bool = False
    """True if every time comes from a pass without counters."""
    in_trace: "Events | None" = None
    """The events of the run's own trace. They are fewer than these where it lacks launches that a table has."""
    others_ns: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    """For a scope, the starts of the run's other events."""

    @classmethod
    def of_table(cls, run: Run, timeline: Timeline, table: Launches) -> "Events":
        """Return one table's rows as events. The first metric group lends a shape to names that lack one."""
        first = run.groups[0] if run.groups else table
        names = KernelNames(kernels_in(first))
        names = names if table is first else KernelNames(map(names.shaped, kernels_in(table)))
        numbers = names.of_rows(table)
        rows = np.flatnonzero(numbers != NONE)
        none = constant(NONE, len(rows))
        return cls(
            *(run, timeline, names, [table]),
            name=numbers[rows],
            time_ns=table.launch_times()[rows],
            calls=table.calls_of(rows),
            table=constant(0, len(rows)),
            row=rows,
            counter_row=rows if run.groups and table is first else none,
            slice=none,
            ordered=len(rows) if table.calls is None else 0,
        )

    def __len__(self) -> int:
        return len(self.name)

    def extended(self, table: int, name: Ints, row: Ints, time: Floats, calls: Ints | list[int]) -> "Events":
        """Return these events and more, which have no order and no counters in the first metric group."""
        none = np.full(len(name), NONE)
        more = {"name": name, "time_ns": time, "calls": calls, "table": np.full(len(name), table), "row": row}
        more |= {"counter_row": none, "slice": none}
        return replace(self, **{column: np.r_[getattr(self, column), more[column]] for column in more})

    def rows_in(self, other: Launches) -> Ints:
        """Return each event's row in another of the run's tables, or `NONE`."""
        if self.run.groups and other is self.run.groups[0]:
            return self.counter_row
        rows = np.full(len(self), NONE)
        for index, table in enumerate(self.tables):
            own = (self.table == index) & (self.row != NONE)
            rows[own] = matching_rows(table, other)[self.row[own]]
        return rows

    @property
    def is_traced(self) -> bool:
        """Return whether the ordered events are the timeline's, and so on the clock of its host ranges."""
        return self.tables[0].mode == "timeline" and self.ordered > 0

    @property
    def has_inflated_gaps(self) -> bool:
        """Return whether the starts were taken with metric queries, which pause the GPU around every launch."""
        return not self.is_timed_apart and any(group.mode == "query" for group in self.run.groups)

    @cached_property
    def start_ns(self) -> Ints | None:
        """Return the start of each ordered event, if its table has starts."""
        starts = self.tables[0].start_ns
        return None if starts is None else starts[self.row[: self.ordered]]

    @cached_property
    def traced_ns(self) -> Ints:
        """Return each ordered event's time on the clock of its start. Counters may give another."""
        times: Ints = self.tables[0].time_ns[self.row[: self.ordered]].astype(np.int64)
        return times

    @cached_property
    def launchers(self) -> Launchers | None:
        """Return what launched each ordered event, if the trace says."""
        launchers = self.timeline.launchers if self.is_traced else None
        return launchers and launchers.take(self.slice[: self.ordered])

    @cached_property
    def launched_ns(self) -> Ints | None:
        """Return when each ordered event was launched, or its start where the trace does not say."""
        return self.launchers.launched_ns if self.launchers else self.start_ns

    @cached_property
    def is_transfer(self) -> Flags:
        return np.array([kernel.is_transfer for kernel in self.names.kernels], np.bool_)[self.name]

    @cached_property
    def is_remainder(self) -> Flags:
        return np.array([kernel.is_remainder for kernel in self.names.kernels], np.bool_)[self.name]

    @property
    def operators(self) -> tuple[Operator, ...]:
        return self.launchers.operators if self.launchers else ()

    @cached_property
    def operator_index(self) -> Ints:
        """Return each event's index among the launchers' operators, or `NO_OPERATOR`."""
        return self._padded(self.launchers.operator_index if self.launchers else None, NO_OPERATOR)

    def _padded(self, of_ordered: Ints | None, filler: int) -> Ints:
        """Return a value for each event, given those of the ordered ones if they have any."""
        rest = constant(filler, len(self))
        return rest if of_ordered is None else np.concatenate([of_ordered, rest[self.ordered :]])

    @property
    def places(self) -> tuple[Place, ...]:
        """Return the places in the program that launched something. The first is `NOWHERE`."""
        return self.launchers.stacks.places if self.launchers and self.launchers.stacks else (NOWHERE,)

    @cached_property
    def place_index(self) -> Ints:
        stacks = self.launchers.stacks if self.launchers else None
        return self._padded(stacks.place_index if stacks else None, 0)

    @cached_property
    def has_shapes(self) -> Flags:
        """Return whether each operator has shapes. A last entry answers for `NO_OPERATOR`."""
        return np.array([*(one.arguments is not None for one in self.operators), False])

    @cached_property
    def counts(self) -> Flags:
        """Return whether each event belongs in the run's total."""
        return ~np.isin(self.name, list(self.stand_ins))

    @cached_property
    def calls_by_name(self) -> Ints:
        """Return each name's calls. What a table does not list has none that are known."""
        return count_by(self.name, len(self.names.kernels), self.calls * self.counts * ~self.is_remainder)
