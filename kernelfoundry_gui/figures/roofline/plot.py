"""What a roofline shows, as plain values."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from kernelfoundry_gui.analysis.metrics import KernelMetrics
from kernelfoundry_gui.estimate import Estimate
from kernelfoundry_gui.figures.roofline.series import RateUnit, Series, pipe_series, type_name
from kernelfoundry_gui.hardware.gpu import Roof
from kernelfoundry_gui.model.quantities import LEVELS, PIPES, unit_name
from kernelfoundry_gui.support.units import bandwidth, percent, ratio, size

BUSY_PCT = 2
DRAM_IDLE_PCT = 5
# Without a roof to go by, DRAM is idle where a cache moves this many times its bytes.
_IDLE_BYTES_FACTOR = 20
_CARRIES_SHARE = 0.25
# An XMX slot does many times a vector slot's work, so a few of them already are what the kernel is for.
_XMX_WEIGHT = 4


@dataclass(frozen=True)
class RooflineOptions:
    unit: RateUnit | None = None
    """None leaves the choice to the data."""
    by_type: bool = False
    all_pipes: bool = False
    levels: tuple[str, ...] = ()
    """The memory levels to draw. If empty, the traffic decides."""


@dataclass(frozen=True)
class Point:
    role: str
    """`custom`, `reference` or `ideal`."""
    name: str
    pipe: str
    level: str
    intensity: float
    per_ns: float
    roof_pct: float | None
    explanation: str
    key: str = ""
    """What a click on it opens."""
    width: float = 13
    """The pixels that its marker takes, which labels keep clear of."""


@dataclass(frozen=True)
class Ceiling:
    name: str
    roof: Roof
    is_memory: bool
    role: str = ""
    """Set where the sides of one plot have different roofs."""


@dataclass(frozen=True)
class Plot:
    unit: RateUnit
    points: tuple[Point, ...] = ()
    ceilings: tuple[Ceiling, ...] = ()
    arrows: tuple[tuple[Point, Point], ...] = ()
    notes: tuple[str, ...] = ()
    levels: tuple[str, ...] = ("DRAM",)


def side_plots(sides: Mapping[str, KernelMetrics], options: RooflineOptions) -> dict[str, Plot]:
    """Return a plot for each role. All show the same pipes and levels, so that they compare at a glance."""
    unit = options.unit or _natural_unit(sides.values())
    pipes = [p for p in PIPES if options.all_pipes or any(p in _busy_pipes(m, unit) for m in sides.values())]
    levels = [level for level in LEVELS if level in options.levels] or [
        level for level in LEVELS if any(level in _default_levels(metrics) for metrics in sides.values())
    ]
    return {
        role: _plot(role, metrics, pipes, levels, unit, options.by_type) for role, metrics in sides.items()
    }


def _natural_unit(sides: Collection[KernelMetrics]) -> RateUnit:
    """Return operations where floating-point or XMX work is a side's load, and all sides can be drawn so."""

    def drawable(metrics: KernelMetrics, unit: RateUnit) -> bool:
        return any(pipe_series(metrics, pipe, unit, False) for pipe in PIPES)

    hides_a_side = any(drawable(metrics, "slots") and not drawable(metrics, "ops") for metrics in sides)
    return "ops" if any(map(_is_mostly_arithmetic, sides)) and not hides_a_side else "slots"


def _is_mostly_arithmetic(metrics: KernelMetrics) -> bool:
    slots = {pipe: load.slots_per_ns or 0 for pipe, load in metrics.pipes.items()}
    # On Xe2, FP64 shares the integer pipe.
    doubles = sum(part.slots_per_ns or 0 for part in metrics.pipes["ALU1"].types.values() if part.ops_per_ns)
    return max(slots["ALU0"], _XMX_WEIGHT * slots["ALU2"], doubles) > slots["ALU1"] - doubles


def _busy_pipes(metrics: KernelMetrics, unit: RateUnit) -> list[str]:
    drawable = [pipe for pipe in PIPES if pipe_series(metrics, pipe, unit, False)]
    busy = [pipe for pipe in drawable if metrics.loads.get(pipe, BUSY_PCT) >= BUSY_PCT]
    return busy or sorted(drawable, key=lambda pipe: metrics.loads[pipe])[-1:] or ["ALU0"]


def _default_levels(metrics: KernelMetrics) -> list[str]:
    dram = metrics.memory["DRAM"]
    caches = {level: metrics.memory[level].gb_per_s or 0 for level in LEVELS[1:]}
    most, load = max(caches.values()), dram.utilization.value
    idle = most > _IDLE_BYTES_FACTOR * (dram.gb_per_s or 0) if load is None else load < DRAM_IDLE_PCT
    if not idle or most <= 2 * (dram.gb_per_s or 0):
        return ["DRAM"]
    return ["DRAM", next(level for level, rate in caches.items() if rate >= _CARRIES_SHARE * most)]


def _plot(
    role: str, metrics: KernelMetrics, pipes: list[str], levels: list[str], unit: RateUnit, by_type: bool
) -> Plot:
    series = [one for pipe in pipes for one in pipe_series(metrics, pipe, unit, by_type)]
    points = [point for one in series for level in levels if (point := _point(role, metrics, one, level))]
    roofs = {one.roof_name: one.roof for one in series} or _idle_roofs(metrics, unit)
    ceilings = [Ceiling(name, roof, False) for name, roof in roofs.items() if roof]
    ceilings += [Ceiling(level, roof, True) for level in levels if (roof := metrics.memory[level].roof)]
    notes = tuple(_notes(metrics, series, levels, unit, by_type))
    return Plot(unit, tuple(points), tuple(ceilings), (), notes, tuple(levels))


def chosen_plot(metrics: KernelMetrics, chosen: Sequence[tuple[Series, str]]) -> Plot:
    """Plot exactly the chosen series, each against its own memory level."""
    points = [point for series, level in chosen if (point := _point("custom", metrics, series, level))]
    levels = tuple(dict.fromkeys(point.level for point in points))
    roofs = {series.roof_name: series.roof for series, _ in chosen}
    ceilings = [Ceiling(name, roof, False) for name, roof in roofs.items() if roof]
    ceilings += [Ceiling(level, roof, True) for level in levels if (roof := metrics.memory[level].roof)]
    return Plot("slots", tuple(points), tuple(ceilings), levels=levels)


def _idle_roofs(metrics: KernelMetrics, unit: RateUnit) -> dict[str, Roof | None]:
    if unit == "ops":
        return {"FP32": metrics.gpu.ops_roof("FP32", metrics.roof_ghz)}
    return {pipe: metrics.pipes[pipe].roof for pipe in ("ALU0", "ALU1")}


def _point(role: str, metrics: KernelMetrics, series: Series, level: str) -> Point | None:
    traffic = metrics.memory[level]
    if not traffic.gb_per_s:
        return None
    share = 100 * series.per_ns / series.roof.per_ns if series.roof else None
    how = f"{series.explanation}\n{level}: {size(traffic.bytes)} at {bandwidth(traffic.gb_per_s)}"
    return Point(
        role, series.name, series.pipe, level, series.per_ns / traffic.gb_per_s, series.per_ns, share, how
    )


def _notes(
    metrics: KernelMetrics, series: list[Series], levels: list[str], unit: RateUnit, by_type: bool
) -> list[str]:
    """Return notes that say why something that a reader would look for is not drawn."""
    dram, alu1 = metrics.memory["DRAM"], metrics.pipes["ALU1"]
    if not any(pipe.slots_per_ns for pipe in metrics.pipes.values()):
        if metrics.pipes["ALU0"].slots_per_ns is None:
            unknown = metrics.pipes["ALU0"].utilization
            return [
                f"No point to draw. {'Slot counts were not collected.' if unknown.value else unknown.explanation}"
            ]
        share = f", {percent(dram.utilization.value)} of the DRAM roof" if dram.utilization.value else ""
        moved = (
            f": it only moves {size(dram.bytes)} at {bandwidth(dram.gb_per_s)}{share}" if dram.bytes else ""
        )
        return [f"No ALU work, so there is no point to draw{moved}."]
    notes = []
    if unit == "ops" and alu1.slots_per_ns and (not series or (alu1.utilization.value or 0) >= 20):
        busy = f" ({percent(alu1.utilization.value, 0)} busy)" if alu1.utilization.value else ""
        notes.append(
            f"Integer and MATH work on ALU1{busy} has no FLOPs. For it, choose slots/s in the chart's menu."
        )
    for level in levels:
        traffic = metrics.memory[level]
        if traffic.gb_per_s is None:
            notes.append(f"{level}: {traffic.utilization.explanation}")
        elif traffic.gb_per_s == 0:
            notes.append(f"No {level} traffic, so it has no points.")
    if by_type and not any(pipe.types for pipe in metrics.pipes.values()):
        groups = " or ".join(metrics.gpu.groups_for("types")) or "per-type"
        notes.append(f"Data types were not collected: profile with unitrace's {groups} group.")
    if not metrics.gpu.has_roofs:
        notes.append("Choose the device to draw its roofs.")
    return notes


def overlay_plot(custom: Plot, reference: Plot) -> Plot:
    """Join two plots, with an arrow from each of the reference's points to the custom kernel's.

    Only the outermost level has arrows: the others' would run parallel and say little more.
    """
    levels = {point.level for point in custom.points} & {point.level for point in reference.points}
    outermost = next((level for level in LEVELS if level in levels), None)
    arrows = tuple(
        (start, end)
        for start in reference.points
        for end in custom.points
        if start.name == end.name and start.level == end.level == outermost
    )
    ceilings = list(custom.ceilings)
    for ceiling in reference.ceilings:
        twin = next((other for other in custom.ceilings if other.name == ceiling.name), None)
        if twin is None or abs(twin.roof.per_ns / ceiling.roof.per_ns - 1) > 0.01:
            ceilings.append(replace(ceiling, role="reference" if twin else ""))
    notes = [f"Reference: {note}" for note in reference.notes if note not in custom.notes]
    return Plot(
        custom.unit,
        reference.points + custom.points,
        tuple(ceilings),
        arrows,
        (*custom.notes, *notes),
        custom.levels,
    )


def with_ideal(plot: Plot, floor: Estimate | None, times_ns: Mapping[str, float | None]) -> Plot:
    """Add the computation's floor to a plot in operations. `times_ns` has each role's time for all of it.

    Points count executed FLOPs, which can be many times the needed ones. Where DRAM sets the floor they would
    fit in its time too, so the star carries them, and lies under a point only if the floor is beaten.
    """
    if plot.unit != "ops" or floor is None or not (floor.intensity and floor.floor_gflops and floor.floor_ns):
        return plot
    # Overlaid sides share the custom side's star.
    own = [one for one in plot.points if one.role == "custom"] or plot.points
    at_the_floor = [
        one.per_ns * min((times_ns[one.role] or 0) / floor.floor_ns, 100 / one.roof_pct)
        for one in own
        if one.roof_pct and floor.bound == "DRAM"
    ]
    per_ns = max([floor.floor_gflops, *at_the_floor])
    how = f"The whole computation's {floor.floor_flops:,} FLOPs over its {floor.compulsory_bytes:,} compulsory bytes"
    if (factor := per_ns / floor.floor_gflops) > 1:
        how += (
            f"\nDrawn with {ratio(factor)} those FLOPs, since the run executes more and they fit in this time"
        )
    point = Point("ideal", "Floor", "", "DRAM", floor.intensity * factor, per_ns, None, how)
    ceilings = list(plot.ceilings)
    # A reference that leaves XMX idle has no roof that high.
    below = all(c.is_memory or c.roof.per_ns < 0.99 * point.per_ns for c in ceilings)
    if below and (highest := floor.highest_roof):
        ceilings.append(Ceiling(type_name(highest[0]), highest[1], False))
    return replace(plot, points=(*plot.points, point), ceilings=tuple(ceilings))


def lineage_plot(steps: Sequence[tuple[str, str, KernelMetrics]], options: RooflineOptions) -> Plot:
    """Plot a path through (key, label, metrics), oldest first, on the pipe that the last step uses most."""
    last = steps[-1][2]
    unit = options.unit or _natural_unit([metrics for _, _, metrics in steps])
    drawable = [pipe for pipe in PIPES if pipe_series(last, pipe, unit, False)] or ["ALU0"]
    pipe = max(drawable, key=lambda name: last.loads.get(name, 0))
    plots = [
        (key, label, _plot("custom", metrics, [pipe], ["DRAM"], unit, False)) for key, label, metrics in steps
    ]
    points = [replace(plot.points[0], name=label, key=key) for key, label, plot in plots if plot.points]
    notes = [
        f"{label} has no {unit_name(pipe)} work or no DRAM traffic."
        for _, label, plot in plots
        if not plot.points
    ]
    arrows = tuple(pairwise(points))
    return Plot(
        unit, tuple(points), plots[-1][2].ceilings, arrows, (f"{unit_name(pipe)} against DRAM.", *notes)
    )
