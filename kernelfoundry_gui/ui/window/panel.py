"""One kernel beside its reference: toolbar, headline and tabs, and the loading behind them."""

import asyncio
import logging
from collections.abc import Callable
from typing import Any

from nicegui import background_tasks, ui

from kernelfoundry_gui.export.perfetto.sides import trace_side
from kernelfoundry_gui.export.perfetto.writer import TraceSide
from kernelfoundry_gui.export.report import write_report
from kernelfoundry_gui.model.errors import InputError
from kernelfoundry_gui.model.progress import Cancelled
from kernelfoundry_gui.ui.context import AppContext
from kernelfoundry_gui.ui.server.downloads import download
from kernelfoundry_gui.ui.tabs import TAB_NAMES, TABS
from kernelfoundry_gui.ui.window.loading import Job, in_thread
from kernelfoundry_gui.ui.window.state import State
from kernelfoundry_gui.ui.window.styling import add_styling
from kernelfoundry_gui.ui.window.toolbar import Toolbar, export_button
from kernelfoundry_gui.ui.window.trace_viewer import trace_buttons
from kernelfoundry_gui.ui.window.view import Tab, Update, View, load_view
from kernelfoundry_gui.ui.window.widgets import Choice, Fragment, box, text_button
from kernelfoundry_gui.views.fragments import notices
from kernelfoundry_gui.views.page import Page
from kernelfoundry_gui.views.render import render

_PROGRESS_SECONDS = 0.3
_RETRYING = "This is the last version that could be read; reading is tried again when the source changes."

_log = logging.getLogger(__name__)


class Panel:
    def __init__(
        self, context: AppContext, state: State, on_change: Callable[[State], None] | None = None
    ) -> None:
        add_styling()
        self.context, self.state, self._on_change = context, state, on_change
        self.view: View | None = None
        self._job: Job[tuple[View, list[Update]]] | None = None
        self._tabs: dict[str, tuple[ui.element, Tab]] = {}
        self._failed = self.has_problem = False
        with box("kf kf-panel") as self.element:
            with box("kf-top", "header"):
                with box("kf-toolbar"):
                    self._toolbar = Toolbar(context, self.go, self.swap)
                    with box("kf-actions") as self._actions:
                        self._trace = trace_buttons(self._trace_sides, self._file_name)
                        export_button(self.export)
                with box("kf-progress") as self._progress:
                    self._progress_text = ui.label()
                    self._progress_bar = ui.linear_progress(show_value=False).props(
                        "rounded instant-feedback"
                    )
                    text_button("Cancel", "Cancel loading", self.cancel)
                self._error = Fragment(lambda *_: self.reload())
                self._headline = Fragment(lambda _, basis: self.go(**self.state.on_basis(basis == "totals")))
                self._device_question = Fragment(lambda _, device: self._toolbar.choose_device(device))
                self._notices = Fragment()
            self._tab_bar = Choice("Views", TAB_NAMES, lambda tab: self.go(tab=tab)).classes("kf-tabs")
            self._body = box("kf-body")
        self._progress.set_visibility(False)
        self._actions.set_visibility(False)
        self.element.client.on_delete(self.cancel)

    def go(self, **changes: Any) -> None:
        """Apply the changes to the state and show it. With no changes, the same state is redrawn."""
        self.move_to(self.state.changed(**changes))

    def move_to(self, state: State) -> None:
        if state != self.state:
            self.state = state
            if self._on_change:
                self._on_change(state)
        self.reload()

    def swap(self) -> None:
        if self.view and self.view.pair.right:
            self.go(**self.state.swapped_sides())

    def reload(self, quietly: bool = False, problem: InputError | None = None) -> asyncio.Task[None]:
        """Load and show the state in the background. `problem` says why it has no item, if it has none."""
        self.has_problem = problem is not None
        return background_tasks.create(self._load(quietly, problem), name="load a kernel")

    @property
    def is_loading(self) -> bool:
        return self._job is not None

    def cancel(self) -> None:
        if self._job:
            self._job.cancel()

    async def reload_if_changed(self) -> None:
        def stamp() -> object:
            try:
                return self.context.workspace.stamp(self.state)
            except InputError:
                return None

        # History shows other rows, which have stamps of their own.
        stale = self._failed or self.state.tab == "history"
        if stale or (self.view and await in_thread(stamp) != self.view.stamp):
            await self.reload(quietly=True)

    def _tab(self, name: str) -> Tab:
        if name not in self._tabs:
            with self._body, box(f"kf-tab kf-tab-{name}") as holder:
                self._tabs[name] = holder, TABS[name](self.context, self.go)
            holder.set_visibility(False)
        return self._tabs[name][1]

    def _prepare(self, state: State, tab: Tab) -> tuple[View, list[Update]]:
        view = load_view(self.context.workspace, state)
        pair = view.pair
        gpu = pair.custom.analysis.gpu if pair.custom and pair.custom.run.groups else None
        parts = {
            self._headline: view.headline(),
            self._device_question: render("ask_device", gpu=gpu) if gpu and not gpu.device else "",
            self._notices: view.notices(),
        }

        def update() -> None:
            for fragment, html in parts.items():
                fragment.show(html)

        return view, [self._toolbar.prepare(view), update, tab.prepare(view)]

    async def _load(self, quietly: bool, problem: InputError | None) -> None:
        state = self.state if self.state.tab in TABS else self.state.changed(tab=State().tab)
        if self.element.is_deleted:
            return
        if not state.item:
            self.cancel()
            self._job = None
            self._show_failure(str(problem or ""))
            return
        tab, previous = self._tab(state.tab), self._job
        # A load of the same profile goes on, since the new job needs it too.
        if previous and previous.subject != (state.item, state.reference):
            previous.cancel()
        self._job = job = Job(lambda: self._prepare(state, tab), (state.item, state.reference), previous)
        while not (await asyncio.wait([job.result], timeout=_PROGRESS_SECONDS))[0] and self._job is job:
            self._show_progress(job, quietly)
        if self._job is not job or self.element.is_deleted:
            return
        self._job = None
        self._progress.set_visibility(False)
        self.element.classes(remove="kf-stale")
        with self.element:
            self._finish(job, quietly)

    def _show_progress(self, job: Job[Any], quietly: bool) -> None:
        self._progress.set_visibility(True)
        label, fraction = job.progress
        self._progress_text.set_text(label or "Loading")
        self._progress_bar.set_value(fraction)
        if not quietly:
            self.element.classes("kf-stale")

    def _finish(self, job: Job[tuple[View, list[Update]]], quietly: bool) -> None:
        try:
            self.view, updates = job.result.result()
        except Cancelled:
            self._show_failure("Loading was cancelled.")
        except InputError as error:
            self._failed = True
            if quietly and self.view:
                self._notices.show(notices([f"{error} {_RETRYING}"]))
            else:
                self._show_failure(str(error))
        except Exception as error:  # noqa: BLE001 - the window outlives a fault of ours
            _log.exception("Could not show %s", self.state.item)
            self._show_failure(
                f"This kernel could not be shown, through a fault of ours ({type(error).__name__})."
            )
        else:
            self._failed = False
            self._error.show("")
            for update in updates:
                update()
            self._show_tab(self.view.state.tab)

    def _show_tab(self, name: str | None) -> None:
        self._actions.set_visibility(bool(self.view and self.view.pair.left))
        self._trace.set_enabled(bool(self.view and self.view.pair.profiled_sides))
        self._tab_bar.set_visibility(name is not None)
        self._tab_bar.press(name)
        for tab_name, (holder, _) in self._tabs.items():
            holder.set_visibility(tab_name == name)

    def _show_failure(self, message: str) -> None:
        """Show the message and clear the last kernel, which would pass for the one that was asked for."""
        self.view = None
        self._toolbar.hide()
        for fragment in (self._headline, self._device_question, self._notices):
            fragment.show("")
        self._error.show(render("failure", message=message))
        self._show_tab(None)

    def _trace_sides(self) -> list[TraceSide]:
        return (
            [trace_side(side, self.view.pair) for side in self.view.pair.profiled_sides] if self.view else []
        )

    def _file_name(self) -> str:
        return self.view.pair.item.entry.label.replace("#", "").replace(" ", "-") if self.view else "kernel"

    def export(self) -> None:
        if not (self.view and self.view.pair.left):
            return
        page, templates = Page(self.view.pair, self.view.benchmarks, self.view.focus), self.context.templates
        download(f"{self._file_name()}.html", lambda out: write_report(page, templates, out), "text/html")
