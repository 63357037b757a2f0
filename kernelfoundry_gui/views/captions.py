"""What a chart or table shows, in words that go with it when it is saved from the page."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from kernelfoundry_gui.estimate import Estimate
from kernelfoundry_gui.support.text import drawable
from kernelfoundry_gui.support.units import megahertz
from kernelfoundry_gui.views.kernel import KernelView
from kernelfoundry_gui.views.rows import Row
from kernelfoundry_gui.views.words import with_failure
from kernelfoundry_gui.workspace.pair import Pair, Side
from kernelfoundry_gui.workspace.selection import run_label


def caption(pair: Pair, views: Sequence[KernelView], floor: Estimate | None = None) -> str:
    """Return the profile, kernel, launch and clock of each view, the benchmark, and the floor's computation."""
    sides = " against ".join(
        f"{_profile(view.side)}: {view.metrics.name}"
        f" ({', '.join(filter(None, (_launch(view), _clock(view))))})"
        for view in views
    )
    run = views[0].side.run
    parts = [sides, run_label(run) if run.benchmark or run.scope or len(pair.runs) > 1 else ""]
    parts += [f"floor of {floor.graph.source}" if floor else "", "modelled data" if pair.modelled else ""]
    return drawable("; ".join(filter(None, parts)))


def captioned_rows(rows: Iterable[Row], pair: Pair, views: Sequence[KernelView]) -> Iterator[Row]:
    """Add the caption's facts to each row, as columns. A row that is of no one side gets both sides'."""
    return _with_facts(rows, {view.role: _facts(view) for view in views}, pair.modelled)


def rows_of_whole_runs(rows: Iterable[Row], pair: Pair) -> Iterator[Row]:
    """Add to each row the profile and benchmark that it is of."""
    facts = {side.role: _run_facts(side) for side in pair.profiled_sides}
    return _with_facts(rows, facts, pair.modelled)


def _with_facts(rows: Iterable[Row], facts: Mapping[str, Row], modelled: bool) -> Iterator[Row]:
    both = {f"{role}_{name}": value for role, own in facts.items() for name, value in own.items()}
    for row in rows:
        added = {**facts.get(str(row.get("side")), both), **({"modelled": True} if modelled else {})}
        yield {**row, **{name: value for name, value in added.items() if name not in row}}


def _profile(side: Side) -> str:
    """Return the side's title. A stored reference is named after the item that holds it."""
    is_stored = side.label != side.item.entry.label
    return with_failure(f"{side.title} of {side.item.entry.label}" if is_stored else side.title, side.failure)


def _run_facts(side: Side) -> Row:
    return {"profile": _profile(side), "benchmark": run_label(side.run)}


def _facts(view: KernelView) -> Row:
    return {
        **_run_facts(view.side),
        "kernel": view.metrics.name,
        "launch": _launch(view),
        "clock": _clock(view),
    }


def _launch(view: KernelView) -> str:
    if view.kernel is None:
        return "per iteration" if view.side.analysis.time.has_loop else "in total"
    if view.launch is not None:
        return f"launch {view.launch + 1}"
    return "mean of its launches" if view.kernel.is_averaged else "median launch"


def _clock(view: KernelView) -> str | None:
    measured, used = view.metrics.clock.value, view.metrics.roof_ghz
    if not (used and view.metrics.has_counters):
        return None
    is_rated = not measured or (view.rated and view.metrics.gpu.rated_ghz)
    return f"{'rated' if is_rated else 'measured'} clock {megahertz(used)}"
