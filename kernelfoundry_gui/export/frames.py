"""A profile's tables as DataFrames, each with the columns that say which run a row is of."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kernelfoundry_gui.export.lines import lines_json
from kernelfoundry_gui.export.tables import summary_rows
from kernelfoundry_gui.model.places import path_text
from kernelfoundry_gui.support.arrays import Ints
from kernelfoundry_gui.support.errors import InputError
from kernelfoundry_gui.views.changes import changes_json
from kernelfoundry_gui.views.lines.selected import select_code
from kernelfoundry_gui.views.operators import has_operators, operator_csv_rows, operator_rows
from kernelfoundry_gui.views.summary import summarise
from kernelfoundry_gui.workspace.choose import SelectedRuns
from kernelfoundry_gui.workspace.pair import Pair, Side, distinct_sides


def frame_of(runs: SelectedRuns, name: str) -> pd.DataFrame:
    """Return the named table of all the runs. Where it would be empty, raise with what it takes."""
    if name == "kernels":
        return pd.DataFrame(summary_rows(summarise(runs.pairs, runs.warnings)))
    if name not in _FRAMES:
        raise InputError("`table`", f"{name!r} is no table", f"Give one of kernels, {', '.join(_FRAMES)}.")
    make, needs = _FRAMES[name]
    if parts := [part for part in make(runs) if len(part)]:
        return pd.concat(parts, ignore_index=True)
    raise InputError(runs.label, f"has no table of {name}", f"That takes {needs}.")


def _of_run(side: Side, pair: Pair, table: Any) -> pd.DataFrame:
    frame, run = pd.DataFrame(table), side.run
    about = {"label": pair.item.entry.label, "side": side.role, "benchmark": run.benchmark, "arch": run.arch}
    about_run = pd.DataFrame(about | {"unit": run.unit, "modelled": pair.modelled}, index=frame.index)
    return about_run.join(frame.drop(columns=about_run.columns, errors="ignore"))


def _operators(runs: SelectedRuns) -> Iterator[pd.DataFrame]:
    for side, pair in distinct_sides([pair for pair in runs.pairs if has_operators(pair)]):
        rows = [row for row in operator_rows(pair) if row.side.role == side.role]
        yield _of_run(side, pair, operator_csv_rows(rows))


def _changes(runs: SelectedRuns) -> Iterator[pd.DataFrame]:
    for pair in (pair for pair in runs.pairs if pair.changes):
        yield _of_run(pair.sides[0], pair, changes_json(pair)).drop(columns="side")


def _events(runs: SelectedRuns) -> Iterator[pd.DataFrame]:
    for side, pair in distinct_sides(runs.pairs):
        events, time = side.analysis.events, side.analysis.time
        kernels, places = events.names.kernels, events.places
        operators = [one.name for one in events.operators]
        columns = {
            "name": _picked((one.short_name for one in kernels), events.name),
            "full_name": _picked((one.full_name for one in kernels), events.name),
            # Only the ordered events, which come first, have starts.
            "start_ns": pd.Series(events.start_ns, dtype="Int64").reindex(range(len(events))),
            "time_ns": events.time_ns,
            "calls": events.calls,
            "loop_calls": time.event_calls,
            # An event without an operator has the index -1.
            "operator": _picked([*operators, None], events.operator_index),
            "module": _picked((one.modules and path_text(one.modules) for one in places), events.place_index),
            "function": _picked((one.function and str(one.function) for one in places), events.place_index),
        }
        yield _of_run(side, pair, columns)[events.counts]


def _picked(values: Iterable[object], index: Ints) -> NDArray[Any]:
    return np.array([value or None for value in values], object).take(index)


def _counters(runs: SelectedRuns) -> Iterator[pd.DataFrame]:
    for side, pair in distinct_sides(runs.pairs):
        for group in side.run.groups:
            launches = {
                "group": group.group,
                "full_name": _picked(group.names, group.name_index),
                "time_ns": group.time_ns,
                "calls": group.calls_of(np.arange(len(group))),
            }
            # Counters are stored as narrow integers, in which a user's arithmetic would overflow.
            counters = {label: column.astype(np.float64) for label, column in group.counters.items()}
            yield _of_run(side, pair, launches | counters)


def _lines(runs: SelectedRuns) -> Iterator[pd.DataFrame]:
    views, _, _ = select_code(runs.pairs, runs.label)
    about = ["label", "side", "modelled", "name"]
    for kernel in lines_json(views, [], [])["kernels"]:
        yield pd.json_normalize(
            [{key: kernel[key] for key in about} | line for line in kernel["lines"]], sep="_"
        )


_FRAMES: dict[str, tuple[Callable[[SelectedRuns], Iterator[pd.DataFrame]], str]] = {
    "operators": (_operators, "a PyTorch trace"),
    "changes": (_changes, "a profiled reference"),
    "events": (_events, "a profile"),
    "counters": (_counters, "metrics from unitrace or VTune"),
    "lines": (_lines, "compiler dumps or stall samples"),
}
