"""A search: speed-up by trial, with the best so far and the parent links."""

from collections.abc import Mapping, Sequence
from typing import Any

from kernelfoundry_gui.analysis.history import best_so_far, lineage, parents
from kernelfoundry_gui.figures.plotly_parts import NEUTRAL, Figure, axis, figure, hover, tint
from kernelfoundry_gui.figures.theme import ALERT_COLOUR, IDEAL_COLOUR, SIDE_COLOURS
from kernelfoundry_gui.model.catalog import Entry
from kernelfoundry_gui.model.units import ratio

_Trace = dict[str, Any]


def history_figure(attempts: Sequence[Entry], gpu: Mapping[str, float | None], selected: Entry) -> Figure:
    """Draw a search. The lines follow the wall clock until `gpu` has every attempt's speed-up, by key."""
    wall = {attempt.key: attempt.wall_clock_speedup for attempt in attempts}
    loaded = len(gpu) >= len(attempts) and any(gpu.values())
    main = gpu if loaded or not any(wall.values()) else wall
    trial = {a.key: index + 1 if a.trial is None else a.trial for index, a in enumerate(attempts)}
    height = {a.key: main.get(a.key) or gpu.get(a.key) or wall[a.key] or 0 for a in attempts}

    def links(name: str, children: Sequence[Entry], **line: object) -> _Trace:
        parent_of = parents(attempts)
        keys = [
            k
            for child in children
            if child.key in parent_of
            for k in (parent_of[child.key].key, child.key, "")
        ]
        xs, ys = [trial.get(key) for key in keys], [height.get(key) for key in keys]
        return {
            "type": "scatter",
            "mode": "lines",
            "name": name,
            "x": xs,
            "y": ys,
            "line": line,
            "showlegend": False,
            "hoverinfo": "skip",
        }

    def points(
        name: str, shown: Sequence[Entry], values: Mapping[str, float | None], **marker: object
    ) -> _Trace:
        return {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "x": [trial[attempt.key] for attempt in shown],
            "y": [values[attempt.key] for attempt in shown],
            "customdata": [attempt.key for attempt in shown],
            "marker": {"size": 10, "line": {"width": 1.5}} | marker,
            "hoverinfo": "text",
            "hovertext": [_describe(attempt, gpu.get(attempt.key)) for attempt in shown],
            "cliponaxis": False,
        }

    records = best_so_far(attempts, main)
    best: _Trace = {"type": "scatter", "mode": "lines", "name": "Best so far", "hoverinfo": "skip"}
    best["line"] = {"shape": "hv", "color": IDEAL_COLOUR, "width": 2}
    best["x"] = [trial[record.key] for record in records] + [max(trial.values())] * bool(records)
    best["y"] = [main[record.key] for record in records + records[-1:]]
    good, blue = [attempt for attempt in attempts if attempt.correct is not False], SIDE_COLOURS["custom"]
    wrong = [attempt for attempt in attempts if (attempt.failure or "").startswith("wrong")]
    absent = [attempt for attempt in attempts if not height[attempt.key] and attempt not in wrong]
    traces = [
        links("Parent", attempts, color=tint(NEUTRAL, 0.55), width=1),
        links("Lineage", lineage(attempts, selected), color=blue, width=2, dash="dot"),
        best,
        points("Wall clock", [a for a in good if wall[a.key]], wall, symbol="circle-open", color=NEUTRAL),
        points("GPU time", [a for a in good if gpu.get(a.key)], gpu, color=blue, line={"width": 0}),
        points("Wrong results", wrong, height, symbol="x", color=ALERT_COLOUR, line={"width": 0}),
        points("No time", absent, height, symbol="triangle-up-open", color=NEUTRAL),
    ]
    if selected.key in trial:
        ring = points("Selected", [selected], height, symbol="circle-open", size=20, color=blue)
        traces.append(ring | {"hoverinfo": "skip", "showlegend": False})
    parity = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": 1, "y1": 1, "layer": "below"}
    return figure(
        [trace for trace in traces if trace["x"]],
        400,
        margin={"l": 54, "r": 14, "t": 10, "b": 42},
        showlegend=True,
        legend={"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", "font": {"size": 11}},
        xaxis=axis("Trial", **({"dtick": 1} if max(trial.values()) - min(trial.values()) <= 15 else {})),
        yaxis=axis("Speed-up over the reference", rangemode="tozero", ticksuffix="×"),
        shapes=[parity | {"line": {"color": SIDE_COLOURS["reference"], "width": 1.5, "dash": "dash"}}],
    )


def _describe(attempt: Entry, gpu: float | None) -> str:
    status = attempt.failure or attempt.status
    speeds = ((gpu, "GPU time"), (attempt.wall_clock_speedup, "wall clock"))
    return hover(
        attempt.label, status or "", *(f"{ratio(value)} by {kind}" for value, kind in speeds if value)
    )
