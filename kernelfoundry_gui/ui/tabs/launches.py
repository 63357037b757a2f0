"""Launches: every launch's time and clock, and both distributions."""

from functools import partial

from nicegui import ui

from kernelfoundry_gui.figures.launches import LaunchSeries, distribution_figure, launches_figure
from kernelfoundry_gui.ui.context import AppContext
from kernelfoundry_gui.ui.tabs.kernel_picker import KernelPicker
from kernelfoundry_gui.ui.window.state import Go
from kernelfoundry_gui.ui.window.view import Update, View
from kernelfoundry_gui.ui.window.widgets import Chart, NumberField, Section, box, csv_button
from kernelfoundry_gui.views.captions import caption
from kernelfoundry_gui.views.charts import captioned
from kernelfoundry_gui.views.kernel import KernelView
from kernelfoundry_gui.views.rows import launch_rows
from kernelfoundry_gui.workspace.pair import ROLES


class LaunchesTab:
    def __init__(self, _context: AppContext, go: Go) -> None:
        self._go = go
        self._shown: list[KernelView] = []
        self._picker = KernelPicker(go)
        self._section = Section("Time and clock of each launch")
        with self._section.header:
            csv_button("launches", lambda: self._picker.captioned(launch_rows(self._shown)))
        self._cells, self._charts, self._numbers, self._notes = {}, {}, {}, {}
        with self._section.columns():
            for role in ROLES:
                with box() as self._cells[role]:
                    self._charts[role] = Chart(f"{role}-launches", partial(self._inspect, role))
                    with box("kf-side-head"):
                        self._notes[role] = ui.label().classes("kf-muted kf-small")
                        choose = partial(self._inspect_number, role)
                        self._numbers[role] = NumberField(
                            "is shown", f"Launch to inspect on the {role} side", choose
                        )
        with Section("Distribution") as self._distribution_section:
            self._distribution = Chart("distribution")

    @staticmethod
    def has_content(view: View) -> bool:
        return any(
            not kernel.is_averaged for side in view.pair.profiled_sides for kernel in side.analysis.kernels
        )

    def _inspect(self, role: str, launch: object) -> None:
        self._go(**{f"{role}_launch": launch if isinstance(launch, int) and launch >= 0 else None})

    def _inspect_number(self, role: str, number: int | None) -> None:
        self._inspect(role, number and number - 1)

    def prepare(self, view: View) -> Update:
        update_picker, shown = self._picker.prepare(view), {one.role: one for one in view.shown}
        series = view.launch_series()
        figures = {
            role: captioned(launches_figure(series, role), caption(view.pair, [shown[role]]))
            for role in series
        }
        both = captioned(distribution_figure(series), caption(view.pair, view.shown)) if series else None

        def update() -> None:
            self._shown = view.shown
            update_picker()
            for role in ROLES:
                self._cells[role].set_visibility(role in shown)
                self._charts[role].show(figures.get(role))
                self._numbers[role].show(series[role].inspected + 1 if role in series else None)
                self._notes[role].set_text(_note(shown[role], series.get(role)) if role in shown else "")
            self._distribution_section.set_visibility(both is not None)
            self._distribution.show(both)

        return update


def _note(shown: KernelView, series: LaunchSeries | None) -> str:
    if series is None:
        return (
            "This profile has only averages, no single launches."
            if shown.kernel
            else "Pick one kernel above."
        )
    thinned = f" Of {len(series.times_ns):,} launches, each stretch's fastest and slowest are drawn."
    return "Click a launch to inspect it in every tab." + (thinned if series.is_thinned else "")
