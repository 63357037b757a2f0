"""Many operators on one roofline, as bubbles whose area is their time."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from kernelfoundry_gui.figures.plotly_parts import Figure, hover, tint
from kernelfoundry_gui.figures.roofline.drawing import fit_axes, roofline_figure
from kernelfoundry_gui.figures.roofline.plot import Ceiling, Plot, Point
from kernelfoundry_gui.figures.theme import SIDE_COLOURS
from kernelfoundry_gui.model.units import amount

_HEIGHT = 360
_SMALLEST, _LARGEST = 5, 34
_MOST_LABELS = 5
# The axes fit the operators that hold this share of the time. Tiny ones would stretch them over many decades.
_SHARE_IN_VIEW = 0.995
_SYMBOLS = {"custom": "circle", "reference": "square"}


class Bubble(NamedTuple):
    role: str
    name: str
    explanation: str
    intensity: float
    per_ns: float
    time_ns: float
    key: str
    """What a click on it selects."""
    is_picked: bool


def operators_figure(bubbles: Sequence[Bubble], ceilings: Sequence[Ceiling]) -> Figure:
    """Draw the bubbles under the roofs. The picked ones get a ring, and they and the largest a label."""
    ranked = sorted(bubbles, key=lambda bubble: -bubble.time_ns)
    picked = [bubble for bubble in ranked if bubble.is_picked][:_MOST_LABELS]
    own = [bubble for bubble in ranked if bubble.role == bubbles[0].role and not bubble.is_picked]
    # Labels are placed from the last point to the first, so the picked ones come last.
    labelled = [*own[: _MOST_LABELS - len(picked)][::-1], *picked]
    axes = fit_axes([Plot("ops", tuple(map(_point, (*_holding_most(ranked), *labelled))), tuple(ceilings))])
    figure = roofline_figure(
        Plot("ops", tuple(map(_point, labelled)), tuple(ceilings)), axes, _HEIGHT, wide=True
    )
    roofs = [trace for trace in figure["data"] if trace["meta"]["kind"] == "roof"]
    largest = ranked[0].time_ns
    sides = [_trace(role, [b for b in ranked if b.role == role], largest) for role in ("reference", "custom")]
    rings = _trace("picked", picked, largest) | {"hoverinfo": "skip"}
    figure["layout"]["xaxis"]["title"]["text"] = "Needed FLOPs per needed byte"
    return figure | {"data": [*roofs, *(trace for trace in (*sides, rings) if trace["x"])]}


def _holding_most(ranked: Sequence[Bubble]) -> list[Bubble]:
    left, kept = _SHARE_IN_VIEW * sum(bubble.time_ns for bubble in ranked), []
    for bubble in ranked:
        if left > 0:
            kept.append(bubble)
        left -= bubble.time_ns
    return kept


def _point(bubble: Bubble) -> Point:
    name = bubble.name.removeprefix("aten::").lstrip("_")
    short = name if len(name) <= 26 else f"{name[:25]}…"
    return Point(bubble.role, short, "ALU0", "DRAM", bubble.intensity, bubble.per_ns, None, "")


def _trace(name: str, bubbles: Sequence[Bubble], largest_ns: float) -> dict[str, Any]:
    colours = [SIDE_COLOURS[bubble.role] for bubble in bubbles]
    sizes = [max(_LARGEST * math.sqrt(bubble.time_ns / largest_ns), _SMALLEST) for bubble in bubbles]
    if name == "picked":
        marker: dict[str, object] = {
            "symbol": "circle-open",
            "size": [1.3 * size + 9 for size in sizes],
            "color": colours,
        }
        marker["line"] = {"width": 2.5}
    else:
        # A square as wide as a circle would look larger.
        sizes = [round(size * (0.886 if name == "reference" else 1), 1) for size in sizes]
        marker = {"symbol": _SYMBOLS[name], "size": sizes, "color": tint(SIDE_COLOURS[name], 0.35)}
        marker["line"] = {"color": SIDE_COLOURS[name], "width": 1}
    return {
        "type": "scatter",
        "mode": "markers",
        "name": name,
        "meta": {"kind": "operators", "role": name},
        "x": [float(f"{bubble.intensity:.5g}") for bubble in bubbles],
        "y": [float(f"{bubble.per_ns:.5g}") for bubble in bubbles],
        "customdata": [bubble.key for bubble in bubbles],
        "marker": marker | {"opacity": 1},
        "hoverinfo": "text",
        "hovertext": [
            hover(f"{b.name}, {b.role}: {amount(b.per_ns * 1e9, 'FLOP/s')}", b.explanation) for b in bubbles
        ],
    }
