"""One benchmark's page, put together once for the window and the report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from markupsafe import Markup

from kernelfoundry_gui.analysis.timing.interval import CONFIDENCE
from kernelfoundry_gui.estimate import Estimate, compare_geometry
from kernelfoundry_gui.figures.diagram import LinkUnit, Templates
from kernelfoundry_gui.figures.launches import LaunchSeries, launch_series
from kernelfoundry_gui.figures.plotly_parts import Figure
from kernelfoundry_gui.figures.roofline import RooflineOptions
from kernelfoundry_gui.views.charts import ChartColumn, columns, floor_roofline
from kernelfoundry_gui.views.fragments import notices
from kernelfoundry_gui.views.kernel import Focus, KernelView, focused
from kernelfoundry_gui.views.render import render
from kernelfoundry_gui.views.speedup import unprofiled_words, view_speedup
from kernelfoundry_gui.views.words import failure_words
from kernelfoundry_gui.workspace.pair import Pair

# Within this factor of its floor, a run has little left to win.
_NEAR_FLOOR = 1.5


@dataclass(frozen=True)
class Page:
    pair: Pair
    benchmarks: Sequence[Pair]
    """The pairs of all the entry's benchmarks, this one's included."""
    focus: Mapping[str, Focus]
    """The kernel and launch that each side shows, by role."""
    rated: bool = False
    overlay: bool = False
    roofline: RooflineOptions = field(default_factory=RooflineOptions)
    links: LinkUnit = "rate"

    @cached_property
    def _picked(self) -> list[KernelView]:
        return [
            focused(side, self.focus.get(side.role, Focus()), self.rated) for side in self.pair.profiled_sides
        ]

    @cached_property
    def compared(self) -> list[KernelView]:
        """The views to compare. Until a kernel is picked, a run of several kernels is taken whole."""
        return [
            KernelView(view.side, None, rated=self.rated)
            if self.focus.get(view.role, Focus()) == Focus() and len(view.side.analysis.time.counted) > 1
            else view
            for view in self._picked
        ]

    @property
    def shown(self) -> list[KernelView]:
        return self.compared if self.overlay and len(self._picked) == 2 else self._picked

    def columns(self, views: Sequence[KernelView], templates: Templates) -> list[ChartColumn]:
        """Return the charts of these views as the page displays them. Times alone have none."""
        if not any(view.metrics.has_counters for view in views):
            return []
        ideal = self.pair.ideals.get("custom")
        return columns(self.pair, views, templates, self.roofline, self.links, self.overlay, ideal)

    def headline(self) -> Markup:
        pair, speedup = self.pair, view_speedup(self.pair)
        ideal = pair.ideals.get("custom")
        failures = [failure_words(side) for side in pair.sides if side.failure]
        return render(
            "headline",
            pair=pair,
            speedup=speedup,
            main=focused(pair.left, Focus()) if pair.left and pair.left in pair.profiled_sides else None,
            confidence=f"{100 * CONFIDENCE:g} %",
            alarms=[*failures, speedup.hidden_loss(self.benchmarks)],
            is_near_floor=bool(ideal and 1 <= (ideal.above_floor or 0) <= _NEAR_FLOOR),
            no_charts=pair.why_empty or unprofiled_words(pair),
        )

    def notices(self) -> Markup:
        return notices([*self.pair.warnings, *self.pair.computation.problems])

    def launch_series(self) -> dict[str, LaunchSeries]:
        """Return the single launches of each role's kernel, where they were recorded."""
        views = (view for view in self.shown if view.kernel and not view.kernel.is_averaged)
        return {view.role: launch_series(view.kernel, view.launch) for view in views if view.kernel}

    @property
    def floor(self) -> Estimate | None:
        return self.pair.ideals["custom"].at_measured if self.pair.ideals else None

    def floor_table(self) -> Markup:
        return render("floor", pair=self.pair, ideals=self.pair.ideals) if self.floor else Markup()

    def floor_roofline(self) -> Figure | None:
        return floor_roofline(self.pair, self.floor) if self.floor else None

    def schedule_check(self) -> Markup:
        schedule, side = self.pair.computation.schedule, self.pair.custom
        if schedule is None:
            return Markup()
        kernel = side and side.analysis.main_kernel
        match = kernel and compare_geometry(schedule, kernel.kernel.shape, kernel.table.grid_unit)
        return render("schedule", schedule=schedule, match=match)
