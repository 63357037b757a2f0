"""One self-contained HTML file, with live charts, that works offline."""

import base64
import hashlib
from dataclasses import replace
from itertools import zip_longest
from typing import BinaryIO

from kernelfoundry_gui.figures.diagram import Templates
from kernelfoundry_gui.figures.launches import launches_figure
from kernelfoundry_gui.views import fragments
from kernelfoundry_gui.views.captions import caption
from kernelfoundry_gui.views.charts import captioned
from kernelfoundry_gui.views.kernel import KernelView
from kernelfoundry_gui.views.page import Page
from kernelfoundry_gui.views.render import ASSETS, plotly_script, render
from kernelfoundry_gui.workspace.selection import short_benchmark

_MOST_KERNELS = 3


def write_report(first: Page, templates: Templates, out: BinaryIO) -> None:
    """Write this page and then those of the entry's other benchmarks, each with its largest kernels."""
    pair, pairs = first.pair, first.benchmarks
    others = [replace(first, pair=other, focus={}) for other in pairs if other.benchmark != pair.benchmark]
    scripts = [path.read_text(encoding="utf-8") for path in (plotly_script(), ASSETS / "plots.js")]
    page = render(
        "report",
        title=" against ".join(side.title for side in pair.sides),
        modelled=pair.modelled,
        benchmarks=fragments.benchmarks(pairs, None, clickable=False),
        parts=[_part(page, templates) for page in (first, *others)],
        machines=fragments.machines(pair),
        style=(ASSETS / "style.css").read_text(encoding="utf-8"),
        scripts=scripts,
        script_hashes=" ".join(map(_hash, scripts)),
    )
    out.write(page.encode(errors="replace"))


def _hash(script: str) -> str:
    """Return a script's hash for the page's policy, so that no script in a name or template can run."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


def _part(page: Page, templates: Templates) -> dict[str, object]:
    pair, first, series = page.pair, page.shown, page.launch_series()
    whole = [KernelView(side, None, rated=page.rated) for side in pair.profiled_sides]
    can_overlay = len(whole) == 2 and all(one.metrics.has_counters for one in whole)
    # The next largest kernels of each side, in rows.
    rest = [
        [
            KernelView(one.side, k, rated=page.rated)
            for k in one.side.analysis.counted[:_MOST_KERNELS]
            if k is not one.kernel
        ]
        for one in first
    ]
    rows = [first, *([one for one in row if one] for row in zip_longest(*rest))]
    return {
        "page": page,
        "title": short_benchmark(pair.benchmark) if pair.benchmark else None,
        "kernels": [
            fragments.side_title(one.side) + fragments.kernel_list(one, clickable=False) for one in first
        ],
        "views": [_view(page, shown, templates) for shown in rows if shown],
        "overlay": replace(page, links="bytes", overlay=True).columns(whole, templates)
        if can_overlay
        else None,
        "differences": fragments.difference_table(page.compared),
        "launches": [
            captioned(launches_figure(series, one.role), caption(pair, [one]))
            for one in first
            if one.role in series
        ],
    }


def _view(page: Page, shown: list[KernelView], templates: Templates) -> dict[str, object]:
    return {
        "title": " beside ".join(one.metrics.name for one in shown),
        "key_figures": [fragments.side_title(one.side) + fragments.key_figures(one) for one in shown],
        "columns": page.columns(shown, templates),
        "findings": [fragments.findings(one) for one in shown],
    }
