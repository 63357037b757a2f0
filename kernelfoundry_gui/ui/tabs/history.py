"""History: all attempts of a job, and the selected kernel's lineage across the roofline."""

import time
from dataclasses import replace
from functools import partial

from nicegui import background_tasks, ui

from kernelfoundry_gui.analysis.history import lineage
from kernelfoundry_gui.figures.history import history_figure
from kernelfoundry_gui.figures.plotly_parts import Figure
from kernelfoundry_gui.figures.roofline import fit_axes, lineage_plot, roofline_figure
from kernelfoundry_gui.model.errors import InputError
from kernelfoundry_gui.ui.context import AppContext
from kernelfoundry_gui.ui.window.loading import in_thread
from kernelfoundry_gui.ui.window.state import Go
from kernelfoundry_gui.ui.window.view import Update, View
from kernelfoundry_gui.ui.window.widgets import Chart, Section, box, csv_button
from kernelfoundry_gui.views.charts import captioned
from kernelfoundry_gui.views.rows import Row, attempt_row
from kernelfoundry_gui.views.words import with_failure
from kernelfoundry_gui.workspace.selection import NO_REFERENCE, Item, Selection, run_label

_REDRAW_SECONDS = 0.5
_LONGEST_LINEAGE = 12


class HistoryTab:
    def __init__(self, context: AppContext, go: Go) -> None:
        self._workspace, self._go = context.workspace, go
        self._view: View | None = None
        self._attempts: list[Item] = []
        self._speedups: dict[str, float | None] = {}
        with box("kf-columns kf-cards"):
            with Section("Attempts") as section:
                self._chart = Chart("history", self._open)
                self._status = ui.label().classes("kf-muted kf-small")
            with Section("Lineage on the roofline"):
                self._lineage = Chart("lineage", self._open)
                self._lineage_notes = ui.label().classes("kf-muted kf-small")
        with section.header:
            csv_button("attempts", self._rows)

    @staticmethod
    def has_content(view: View) -> bool:
        return len(view.attempts) > 1

    def _open(self, key: object) -> None:
        if self._view:
            self._go(item=f"{self._view.pair.item.source_id}:{key}")

    def _rows(self) -> list[Row]:
        return [attempt_row(item.entry, self._speedups.get(item.entry.key)) for item in self._attempts]

    def prepare(self, view: View) -> Update:
        def update() -> None:
            known = self._speedups if self._attempts[:1] == view.attempts[:1] else {}
            keys = (attempt.entry.key for attempt in view.attempts)
            self._view, self._attempts = view, view.attempts
            self._speedups = {key: known[key] for key in keys if key in known}
            self._draw(view)
            background_tasks.create(self._load_gpu_times(view), name="history")

        return update

    def _caption(self, view: View) -> str:
        return view.pair.item.entry.label + (", modelled data" if view.pair.modelled else "")

    def _draw(self, view: View) -> None:
        entries = [attempt.entry for attempt in self._attempts]
        if self._workspace.reference:
            # The stored speed-ups are against another reference, so they do not belong on this axis.
            entries = [replace(entry, wall_clock_speedup=None) for entry in entries]
        self._chart.show(
            captioned(history_figure(entries, self._speedups, view.pair.item.entry), self._caption(view))
        )
        waiting = len(entries) - len(self._speedups)
        loading = f"Reading GPU times: {waiting:,} to go. " if waiting > 0 else ""
        self._status.set_text(
            f"{loading}Thin lines lead from parent to child; the dashed one is the reference. Click a point to open it."
        )

    async def _load_gpu_times(self, view: View) -> None:
        figure, notes = await in_thread(lambda: self._lineage_figure(view))
        if self._view is not view or self._chart.is_deleted:
            return
        self._lineage.show(figure)
        self._lineage_notes.set_text(notes)
        drawn_at = time.monotonic()
        for attempt in self._attempts:
            speedup = await in_thread(partial(self._workspace.gpu_speedup, attempt, patient=True))
            if self._view is not view or self._chart.is_deleted:
                return
            self._speedups[attempt.entry.key] = speedup.factor if speedup else None
            if time.monotonic() - drawn_at > _REDRAW_SECONDS or attempt is self._attempts[-1]:
                self._draw(view)
                drawn_at = time.monotonic()

    def _lineage_figure(self, view: View) -> tuple[Figure | None, str]:
        item, own, steps, notes = view.pair.item, view.pair.custom, [], []
        choices = Selection(
            item.id, device=view.state.device, last_device=view.state.last_device, reference=NO_REFERENCE
        )
        choices = choices.of_run(own.run) if own else choices
        line = lineage([attempt.entry for attempt in self._attempts], item.entry)
        if len(line) > _LONGEST_LINEAGE:
            notes.append(f"The last {_LONGEST_LINEAGE} of {len(line)} generations.")
        for entry in line[-_LONGEST_LINEAGE:]:
            chosen = choices.changed(item=Item(item.source_id, entry).id)
            try:
                side = self._workspace.pair(chosen).custom
            except InputError:
                side = None
            if side and side.run.is_profiled and (own is None or side.run.benchmark == own.run.benchmark):
                label = with_failure(entry.title, entry.failure)
                steps.append((entry.key, label, side.analysis.summed_metrics(view.state.rated)))
            else:
                notes.append(f"{entry.title} has no profile of this benchmark.")
        if not steps:
            return None, " ".join(notes)
        plot = lineage_plot(steps, view.state.roofline)
        figure = roofline_figure(plot, fit_axes([plot]), 400)
        clock = "rated" if view.state.rated else "measured"
        about = f"Lineage of {self._caption(view)}: whole runs{f', {run_label(own.run)}' if own else ''}, {clock} clock"
        return captioned(figure, about), " ".join([*plot.notes, *notes])
