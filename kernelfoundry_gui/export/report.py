"""One self-contained HTML file, with live charts, that works offline."""

import base64
import hashlib
from collections.abc import Mapping
from typing import BinaryIO

from kernelfoundry_gui.export.page import floor, headline, sides
from kernelfoundry_gui.export.page.charts import captioned, columns
from kernelfoundry_gui.export.page.render import ASSETS, plotly_script, render
from kernelfoundry_gui.export.page.shown import WHOLE_RUN_ID, Focus, Shown, caption, kernel_id, show
from kernelfoundry_gui.figures.diagram import Templates
from kernelfoundry_gui.figures.launches import launch_series, launches_figure
from kernelfoundry_gui.figures.roofline import RooflineOptions
from kernelfoundry_gui.model.errors import InputError
from kernelfoundry_gui.workspace.selection import Pair, Selection, short_benchmark
from kernelfoundry_gui.workspace.workspace import Workspace

_MOST_KERNELS = 3


def write_report(
    workspace: Workspace,
    selection: Selection,
    templates: Templates,
    out: BinaryIO,
    focus: Mapping[str, Focus] | None = None,
) -> None:
    """Every benchmark, the selected one first, each with its largest kernels and those in `focus`."""
    selected = workspace.pair(selection)
    if selected.custom is None:
        raise InputError(selected.item.entry.label, selected.why_empty or "has no profile")
    pairs = workspace.pairs(selection)
    ordered = sorted(pairs, key=lambda pair: pair.benchmark != selected.benchmark)
    scripts = [path.read_text(encoding="utf-8") for path in (plotly_script(), ASSETS / "plots.js")]
    page = render(
        "report",
        title=" against ".join(side.label for side in selected.sides),
        modelled=selected.modelled,
        benchmarks=headline.benchmarks(pairs, None, clickable=False),
        parts=[
            _part(workspace, pair, pairs, templates, (focus or {}) if pair is ordered[0] else {})
            for pair in ordered
        ],
        machines=sides.machines(selected),
        style=(ASSETS / "style.css").read_text(encoding="utf-8"),
        scripts=scripts,
        script_hashes=" ".join(map(_hash, scripts)),
    )
    out.write(page.encode(errors="replace"))


def _hash(script: str) -> str:
    """The page's policy lets only these scripts run, whatever a name or a template holds."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


def _part(
    workspace: Workspace, pair: Pair, pairs: list[Pair], templates: Templates, focus: Mapping[str, Focus]
) -> dict[str, object]:
    attached = workspace.graphs.attached(pair)
    ideals = pair.ideals
    first = [show(side, focus.get(side.role, Focus())) for side in pair.profiled_sides]
    whole = [show(side, Focus(WHOLE_RUN_ID)) for side in pair.profiled_sides]
    can_overlay = len(whole) == 2 and all(one.metrics.has_counters for one in whole)
    series = {
        one.role: launch_series(one.kernel, one.launch)
        for one in first
        if one.kernel and not one.kernel.is_averaged
    }
    return {
        "title": short_benchmark(pair.benchmark) if pair.benchmark else None,
        "headline": headline.headline(pair, pairs),
        "notices": headline.notices([*pair.warnings, *attached.problems]),
        "kernels": [sides.side_title(one.side) + sides.kernel_list(one, clickable=False) for one in first],
        "views": [_view(pair, shown, templates) for shown in (first, *_further(first)) if shown],
        "overlay": columns(pair, whole, templates, RooflineOptions(), "bytes", True) if can_overlay else None,
        "differences": sides.difference_table(whole),
        "launches": [captioned(launches_figure(series, role), caption(pair, *pair.sides)) for role in series],
        "floor": floor.floor_table(pair, ideals) if ideals else None,
        "floor_roofline": floor.floor_roofline(pair, ideals["custom"].at_measured) if ideals else None,
        "schedule": floor.schedule_check(pair, attached.schedule) if attached.schedule else None,
    }


def _further(first: list[Shown]) -> list[list[Shown]]:
    """The next largest kernels of each side, in rows."""
    rest = [
        [
            show(one.side, Focus(kernel_id(k)))
            for k in one.side.analysis.counted[:_MOST_KERNELS]
            if k is not one.kernel
        ]
        for one in first
    ]
    return [
        [shown[index] for shown in rest if index < len(shown)]
        for index in range(max(map(len, rest), default=0))
    ]


def _view(pair: Pair, shown: list[Shown], templates: Templates) -> dict[str, object]:
    has_counters = any(one.metrics.has_counters for one in shown)
    return {
        "title": " beside ".join(one.metrics.name for one in shown),
        "key_figures": [sides.side_title(one.side) + sides.key_figures(one) for one in shown],
        "columns": columns(pair, shown, templates, RooflineOptions()) if has_counters else None,
        "findings": [sides.findings(one) for one in shown],
    }
