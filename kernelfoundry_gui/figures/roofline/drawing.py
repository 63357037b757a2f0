"""A roofline plot as a Plotly figure."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from kernelfoundry_gui.figures.plotly_parts import (
    NEUTRAL,
    Figure,
    annotation,
    axis,
    figure,
    hover,
    plain,
    scatter,
    tint,
)
from kernelfoundry_gui.figures.roofline.labels import LINE_HEIGHT, Footprint, Placer, around, text_width
from kernelfoundry_gui.figures.roofline.plot import Ceiling, Plot, Point
from kernelfoundry_gui.figures.theme import IDEAL_COLOUR, SIDE_COLOURS
from kernelfoundry_gui.support.units import amount, percent, significant

_Part = dict[str, Any]

_MARGIN = {"l": 58, "r": 10, "t": 8, "b": 42}
_COLOURS = {**SIDE_COLOURS, "ideal": IDEAL_COLOUR, "": NEUTRAL}
_SYMBOLS = {"ALU0": "circle", "ALU1": "square", "ALU2": "diamond", "": "star"}
# Unequal, so that points in the same place all show.
_SIZES = {"ALU0": 13, "ALU1": 8, "ALU2": 12, "": 14}
_LINE_SAMPLES = 24


@dataclass(frozen=True)
class Axes:
    """Ranges in powers of ten."""

    x: tuple[float, float]
    y: tuple[float, float]

    def x_share(self, x: float) -> float:
        return (math.log10(x) - self.x[0]) / (self.x[1] - self.x[0])

    def y_share(self, y: float) -> float:
        return (math.log10(y) - self.y[0]) / (self.y[1] - self.y[0])


def fit_axes(plots: Iterable[Plot]) -> Axes:
    """Return axes with room for every point and ridge of all `plots`, and for their labels."""
    xs: list[float] = []
    ys: list[float] = []
    for plot in plots:
        flat = [ceiling.roof.per_ns for ceiling in plot.ceilings if not ceiling.is_memory]
        slopes = [ceiling.roof.per_ns for ceiling in plot.ceilings if ceiling.is_memory]
        xs += [point.intensity for point in plot.points] + [top / slope for top in flat for slope in slopes]
        ys += [point.per_ns for point in plot.points] + flat
    left, right = math.log10(min(xs, default=1)), math.log10(max(xs, default=1))
    low, high = math.log10(min(ys, default=100)), math.log10(max(ys, default=100))
    width, height = max(right - left, 1.2), max(high - low, 1)
    return Axes(
        (min(left, right - width) - min(0.22 * width, 0.8), right + min(0.42 * width, 1)),
        (high - 1.3 * height, high + 0.19 * height),
    )


def roofline_figure(
    plot: Plot, axes: Axes, height: int = 330, wide: bool = False, unlabelled: Iterable[Point] = ()
) -> Figure:
    """Draw the plot. Set `wide` if it gets at least 700 px of width, which leaves more room for labels.

    Labels also keep clear of the `unlabelled` points, which the caller draws.
    """
    inner = height - _MARGIN["t"] - _MARGIN["b"]
    placer, lines = Placer(inner, wide), _lines(plot, axes)
    for point in (*plot.points, *unlabelled):
        x_share, y = axes.x_share(point.intensity), inner * axes.y_share(point.per_ns)
        placer.reserve(Footprint(x_share, 0, y, point.width, point.width))
    _keep_clear(lines, axes, inner, placer)
    labels: list[_Part | None] = []
    shapes: list[_Part | None] = []
    crowded_out = []
    for rank, line in enumerate(sorted(lines, key=lambda line: line.is_slope)):
        where = line, axes, inner, placer
        if label := _slope_label(*where) if line.is_slope else _flat_label(*where, is_highest=rank == 0):
            (shapes if line.is_slope else labels).append(label)
        else:
            crowded_out.append(f"Also drawn: {line.label}")
    arrows = (_Line([], "", (a.intensity, a.per_ns), (b.intensity, b.per_ns)) for a, b in plot.arrows)
    _keep_clear(arrows, axes, inner, placer)
    labels += [_corner_label(text, inner, placer) for text in crowded_out]
    # The first places lie under the roof, so the floor, which is above its points, chooses last.
    in_turn = sorted(plot.points, key=lambda point: point.role != "ideal")
    labels += [_point_label(point, plot, axes, inner, placer) for point in reversed(in_turn)]
    noun = "slots" if plot.unit == "slots" else "FLOPs"
    return figure(
        [
            *filter(None, map(_attainable_band, lines)),
            *map(_line_trace, lines),
            *(_point_trace(point, plot) for point in plot.points),
        ],
        height,
        margin=_MARGIN,
        xaxis=_log_axis(f"Intensity ({noun} per byte)", axes.x),
        yaxis=_log_axis("Gslot/s" if plot.unit == "slots" else "GFLOP/s", axes.y),
        annotations=[*(_arrow(*ends, axes) for ends in plot.arrows), *filter(None, labels)],
        shapes=shapes,
    )


def _log_axis(title: str, span: tuple[float, float]) -> _Part:
    decades = span[1] - span[0]
    steps = (1, 2, 5) if decades < 2.6 else (1, 3) if decades < 4.2 else (1,)
    # Beyond the range too, for when the reader zooms out.
    powers = range(math.floor(span[0]) - 2, math.ceil(span[1]) + 2, math.ceil(decades / 8))
    ticks = [step * 10.0**power for power in powers for step in steps]
    texts = [amount(tick, digits=1).replace(" ", "") if tick >= 1000 else f"{tick:g}" for tick in ticks]
    return axis(title, type="log", range=list(span), tickvals=ticks, ticktext=texts, tickangle=0)


@dataclass(frozen=True)
class _Line:
    """A line on the chart. Roofs of the same height share one line."""

    ceilings: list[Ceiling]
    label: str
    start: tuple[float, float]
    end: tuple[float, float]

    @property
    def is_slope(self) -> bool:
        return self.ceilings[0].is_memory

    def at(self, share: float) -> tuple[float, float]:
        (x0, y0), (x1, y1) = self.start, self.end
        return x0 * (x1 / x0) ** share, y0 * (y1 / y0) ** share

    def samples(self, count: int) -> Iterator[tuple[float, float]]:
        return (self.at(step / count) for step in range(count + 1))


def _lines(plot: Plot, axes: Axes) -> list[_Line]:
    (left, right), (bottom, top) = ((10**low, 10**high) for low, high in (axes.x, axes.y))
    same: dict[tuple[object, ...], list[Ceiling]] = {}
    for ceiling in plot.ceilings:
        same.setdefault((ceiling.is_memory, ceiling.role, f"{ceiling.roof.per_ns:.4g}"), []).append(ceiling)
    highest = max((c.roof.per_ns for c in plot.ceilings if not c.is_memory), default=top)
    steepest = max((c.roof.per_ns for c in plot.ceilings if c.is_memory), default=math.inf)
    lines = []
    for ceilings in same.values():
        first = ceilings[0]
        value = first.roof.per_ns
        names = ("ref. " if first.role else "") + ", ".join(ceiling.name for ceiling in ceilings)
        if first.is_memory:
            start, end = max(left, bottom / value), min(right, highest / value)
            rate = f"{significant(value)} GB/s"
            label = f"{names} ≈ {rate} (est.)" if first.roof.estimate else f"{names} {rate}"
            lines.append(_Line(ceilings, label, (start, start * value), (end, end * value)))
        else:
            rate = f"{significant(value)} Gslot/s" if plot.unit == "slots" else amount(value * 1e9, "FLOP/s")
            lines.append(
                _Line(ceilings, f"{names} {rate}", (max(left, value / steepest), value), (right, value))
            )
    return sorted(lines, key=lambda line: -line.ceilings[0].roof.per_ns)


def _keep_clear(lines: Iterable[_Line], axes: Axes, height: float, placer: Placer) -> None:
    for x, y in (place for line in lines for place in line.samples(40)):
        placer.reserve(Footprint(axes.x_share(x), 0, height * axes.y_share(y), 1, 1))


def _line_trace(line: _Line) -> _Part:
    first = line.ceilings[0]
    xs, ys = (
        [float(f"{value:.6g}") for value in values]
        for values in zip(*line.samples(_LINE_SAMPLES), strict=True)
    )
    source = f"{'An estimate' if first.roof.estimate else 'Source'}: {first.roof.source}"
    meta = {"kind": "roof", "names": [ceiling.name for ceiling in line.ceilings], "value": first.roof.per_ns}
    style = {"color": _COLOURS[first.role], "width": 1.6, "dash": "dash" if first.roof.estimate else "solid"}
    text = hover(line.label, first.roof.formula, source, str(first.roof.attainable or ""))
    return scatter("lines", xs, ys, text, name=plain(line.label), meta=meta, line=style)


def _attainable_band(line: _Line) -> _Part | None:
    """Shade what lies between a roof and its attainable rate. The roof's own hover text explains it."""
    first = line.ceilings[0]
    if first.roof.attainable is None:
        return None
    share, (x0, y0), (x1, y1) = first.roof.attainable.share, line.start, line.end
    # A slope's band ends level with the ridge, so that it runs on under the flat roof.
    inner_end = (x1 / share, y1) if line.is_slope else (x1, y1 * share)
    xs, ys = zip(line.start, line.end, inner_end, (x0, y0 * share), strict=True)
    meta = {"kind": "attainable", "value": first.roof.per_ns * share}
    style = {"fill": "toself", "fillcolor": tint(_COLOURS[first.role], 0.25)}
    return scatter("none", xs, ys, name=plain(f"{first.name}, attainable"), meta=meta, **style)


def _point_trace(point: Point, plot: Plot) -> _Part:
    colour, noun = _COLOURS[point.role], "slot" if plot.unit == "slots" else "FLOP"
    rate = amount(point.per_ns * 1e9, f"{noun}/s", 4)
    share = f", {percent(point.roof_pct, 2)} of its roof" if point.roof_pct is not None else ""
    intensity = f"{significant(point.intensity)} {noun}s per {point.level} byte"
    text = hover(f"{point.name}, {point.role}: {rate}{share}", intensity, point.explanation)
    return scatter("markers", [point.intensity], [point.per_ns], text) | {
        "name": plain(point.name),
        "meta": {"kind": "point", "role": point.role, "level": point.level},
        "customdata": [point.key],
        "marker": {
            "symbol": _SYMBOLS[point.pipe],
            "size": _SIZES[point.pipe],
            "color": tint(colour, 0.7 if point.level == "DRAM" else 0.1),
            "line": {"color": colour, "width": 1.5},
        },
    }


def _slope_label(line: _Line, axes: Axes, height: float, placer: Placer) -> _Part | None:
    """Label a sloping roof. An invisible line carries the text, as Plotly turns a label with its line."""
    half = int(text_width(line.label) / 2)
    rise = height * (axes.x[1] - axes.x[0]) / (axes.y[1] - axes.y[0])
    for side, middle in (
        (side, middle) for side in (1, -1) for middle in (0.55, 0.4, 0.7, 0.3, 0.2, 0.62, 0.8)
    ):
        x, y = line.at(middle)
        boxes = []
        for width in placer.widths:
            cos, sin = width / math.hypot(width, rise), rise / math.hypot(width, rise)
            for along in range(-half + 4, half, 10):
                shift_x, shift_y = along * cos - side * 11 * sin, along * sin + side * 11 * cos
                boxes.append(
                    Footprint(axes.x_share(x), shift_x, height * axes.y_share(y) + shift_y, 9, 9, width)
                )
        if all(map(placer.is_free, boxes)):
            for box in boxes:
                placer.reserve(box)
            # Blank lines move the text off the roof at any angle, which Plotly's anchors do not.
            text = "<br>".join([plain(line.label), " ", " "][::side])
            label = {
                "text": text,
                "textposition": "middle",
                "yanchor": "middle",
                "font": {"size": 11},
                "padding": 0,
            }
            (x0, y0), (x1, y1) = line.at(middle - 0.1), line.at(middle + 0.1)
            return {
                "type": "line",
                "line": {"width": 0},
                "label": label,
                "x0": x0,
                "y0": y0,
                "x1": x1,
                "y1": y1,
            }
    return None


def _flat_label(line: _Line, axes: Axes, height: float, placer: Placer, is_highest: bool) -> _Part | None:
    width, y = text_width(line.label), height * axes.y_share(line.end[1])
    shifts = range(0, placer.widths[0] // 3, 20)
    # The highest roof's label cannot be taken for another's, so it may rise over the points that touch it.
    sides = (8, -8, 15, 22, 29) if is_highest else (8, -8, 15)
    box = placer.place(
        Footprint(1, -width / 2 - 1 - s, y + side, width, LINE_HEIGHT) for side in sides for s in shifts
    )
    if box is None:
        return None
    place = {"xref": "paper", "x": 1, "xanchor": "right", "xshift": box.shift_x + width / 2}
    return annotation(plain(line.label), y=math.log10(line.end[1]), yshift=box.y - y) | place


def _corner_label(text: str, height: float, placer: Placer) -> _Part | None:
    """Label a roof that has no room along it at the top left, where nothing else is ever drawn."""
    width, rows = text_width(text), range(LINE_HEIGHT // 2, int(height) // 2, LINE_HEIGHT)
    box = placer.place(Footprint(0, width / 2 + 6, height - row, width, LINE_HEIGHT) for row in rows)
    place = {"xref": "paper", "yref": "paper", "x": 0, "xshift": 6, "xanchor": "left", "yanchor": "middle"}
    return annotation(plain(text), y=box.y / height, borderpad=0) | place if box else None


def _point_label(point: Point, plot: Plot, axes: Axes, height: float, placer: Placer) -> _Part | None:
    text = point.name.removesuffix(" (XMX)") + ("" if point.level == "DRAM" else f" · {point.level}")
    if point.role == "reference" and any(other.role == "custom" for other in plot.points):
        text += " ref."
    y = height * axes.y_share(point.per_ns)
    box = placer.place(around(axes.x_share(point.intensity), y, text, point.width / 2))
    if box is None:
        return None
    label = {"text": plain(text), "font": {"size": 11}, "borderpad": 0}
    label |= {"x": math.log10(point.intensity), "y": math.log10(point.per_ns)}
    if box.shift_x and box.y != y:
        leader = {"arrowhead": 0, "arrowwidth": 0.8, "arrowcolor": NEUTRAL, "standoff": 6}
        edge = box.shift_x - math.copysign(box.width / 2, box.shift_x)
        return label | leader | {"ax": edge, "ay": y - box.y, "xanchor": "left" if edge > 0 else "right"}
    anchor = "center" if not box.shift_x else "left" if box.shift_x > 0 else "right"
    shift = math.copysign(point.width / 2 + 2.5, box.shift_x) if box.shift_x else 0
    return label | {"showarrow": False, "xanchor": anchor, "xshift": shift, "yshift": box.y - y}


def _arrow(start: Point, end: Point, axes: Axes) -> _Part:
    x0, y0, x1, y1 = map(math.log10, (start.intensity, start.per_ns, end.intensity, end.per_ns))
    apart = math.hypot((x1 - x0) / (axes.x[1] - axes.x[0]), (y1 - y0) / (axes.y[1] - axes.y[0])) > 0.05
    style = {
        "arrowhead": 2,
        "arrowwidth": 1.3,
        "arrowcolor": tint(_COLOURS[end.role], 0.7),
        "standoff": 7,
        "startstandoff": 7,
    }
    return {
        "text": "",
        "visible": apart,
        "x": x1,
        "y": y1,
        "ax": x0,
        "ay": y0,
        "axref": "x",
        "ayref": "y",
    } | style
