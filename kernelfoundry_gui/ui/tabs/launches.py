"""Launches: every launch's time and clock, and both distributions."""

from functools import partial

from kernelfoundry_gui.figures.launches import LaunchSeries, distribution_figure
from kernelfoundry_gui.ui.context import AppContext
from kernelfoundry_gui.ui.tabs.kernel_picker import KernelFigures, KernelPicker
from kernelfoundry_gui.ui.window.state import Go
from kernelfoundry_gui.ui.window.view import View
from kernelfoundry_gui.ui.window.widgets import Chart, Contents, Note, NumberField, Section, box
from kernelfoundry_gui.views.captions import caption, captioned_rows
from kernelfoundry_gui.views.charts import captioned, launches_chart
from kernelfoundry_gui.views.kernel import KernelView
from kernelfoundry_gui.views.rows import launch_rows
from kernelfoundry_gui.workspace.pair import ROLES


class LaunchesTab:
    def __init__(self, _context: AppContext, go: Go) -> None:
        self._go = go
        self._picker = KernelPicker(go)
        hint = Note("Click a launch to inspect it in every tab.")
        self._section = Section("Time and clock of each launch", None, hint, csv="launches")
        self._cells, self._charts, self._numbers, self._notes = {}, {}, {}, {}
        with self._section.columns():
            for role in ROLES:
                with box() as self._cells[role]:
                    self._charts[role] = Chart(f"{role}-launches", partial(self._inspect, role))
                    with box("kf-side-head"):
                        self._notes[role] = Note()
                        choose = partial(self._inspect_number, role)
                        self._numbers[role] = NumberField(
                            "is shown", f"Launch to inspect on the {role} side", choose
                        )
        self._figures = KernelFigures(go)
        self._distribution = Section("Distribution", Chart("distribution"))

    @staticmethod
    def has_content(view: View) -> bool:
        return any(
            not kernel.is_averaged for side in view.pair.profiled_sides for kernel in side.analysis.kernels
        )

    def _inspect(self, role: str, launch: object) -> None:
        self._go(**{f"{role}_launch": launch if isinstance(launch, int) and launch >= 0 else None})

    def _inspect_number(self, role: str, number: int | None) -> None:
        self._inspect(role, number and number - 1)

    def prepare(self, view: View) -> Contents:
        series, shown = view.launch_series(), {one.role: one for one in view.shown}
        contents = self._picker.contents(view) | self._figures.contents(view)
        contents[self._section.csv] = lambda: captioned_rows(launch_rows(view.shown), view.pair, view.shown)
        for role in ROLES:
            one, own = shown.get(role), series.get(role)
            contents[self._cells[role]] = one
            contents[self._charts[role]] = own and launches_chart(view.pair, shown[role], series)
            contents[self._numbers[role]] = own and own.inspected + 1
            contents[self._notes[role]] = one and _note(one, own)
        both = captioned(distribution_figure(series), caption(view.pair, view.shown)) if series else None
        return contents | {self._distribution: both}


def _note(shown: KernelView, series: LaunchSeries | None) -> str:
    if series is None:
        return (
            "This profile has only averages, no single launches."
            if shown.kernel
            else "Pick one kernel above."
        )
    thinned = f"Of {len(series.times_ns):,} launches, each stretch's fastest and slowest are drawn."
    return thinned if series.is_thinned else ""
