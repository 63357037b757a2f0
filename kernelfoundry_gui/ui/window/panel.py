"""One kernel beside its reference: toolbar, headline and tabs, and the loading behind them."""

import asyncio
import logging
import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from nicegui import background_tasks, ui

from kernelfoundry_gui.export.markdown import compare_markdown
from kernelfoundry_gui.export.report import write_report
from kernelfoundry_gui.support.errors import AccessError, InputError
from kernelfoundry_gui.support.progress import Cancelled
from kernelfoundry_gui.ui.context import AppContext
from kernelfoundry_gui.ui.server.downloads import download
from kernelfoundry_gui.ui.tabs import TAB_NAMES, TABS
from kernelfoundry_gui.ui.window.copying import copy_button
from kernelfoundry_gui.ui.window.details import DetailsFold
from kernelfoundry_gui.ui.window.links import following
from kernelfoundry_gui.ui.window.loading import Loading
from kernelfoundry_gui.ui.window.navigation import remember_devices, with_last_devices
from kernelfoundry_gui.ui.window.state import TYPED_CHOICES, State
from kernelfoundry_gui.ui.window.styling import add_styling
from kernelfoundry_gui.ui.window.toolbar import Toolbar
from kernelfoundry_gui.ui.window.trace_viewer import trace_buttons
from kernelfoundry_gui.ui.window.view import Tab, View, load_view
from kernelfoundry_gui.ui.window.widgets import (
    Choice,
    Contents,
    Fragment,
    box,
    flat_button,
    links,
    show_all,
    text_button,
)
from kernelfoundry_gui.views.comparison import losing_scopes
from kernelfoundry_gui.views.fragments import notices
from kernelfoundry_gui.views.operators import needs_roofs
from kernelfoundry_gui.views.render import render
from kernelfoundry_gui.views.summary import pair_warnings
from kernelfoundry_gui.views.trace.slices import TraceSide, trace_side
from kernelfoundry_gui.workspace.pair import Pair

_PROGRESS_SECONDS = 0.3
_EXPORT_HELP = "Save a report: one HTML file that works offline"
_RETRYING = "This is the last version that could be read; reading is tried again when the source changes."

_log = logging.getLogger(__name__)


class Panel:
    def __init__(self, context: AppContext, on_change: Callable[[State, bool], None] | None = None) -> None:
        """`on_change` gets each new state, and whether it is a step that Back should undo."""
        add_styling()
        self.context, self.state, self._on_change = context, State(), on_change
        self.view: View | None = None
        self._job: Loading[tuple[View, Contents]] | None = None
        self._tabs: dict[str, tuple[ui.element, Tab]] = {}
        self.has_problem = self.may_recover = False
        with box("kf kf-panel") as self.element:
            with box("kf-top", "header"):
                with box("kf-toolbar"):
                    self._toolbar = Toolbar(context, self.go, self.swap)
                    with box("kf-actions") as self._actions:
                        self._trace = trace_buttons(self._trace_sides, self._file_name)
                        copy_button(self._summary)
                        flat_button("Export", self.export, "ios_share", _EXPORT_HELP).classes("kf-export")
                with box("kf-progress") as self._progress:
                    self._progress_text = ui.label()
                    self._progress_bar = ui.linear_progress(show_value=False).props(
                        "rounded instant-feedback"
                    )
                    text_button("Cancel", "Cancel loading", self.cancel)
                self._error = Fragment(lambda *_: self.reload())
                with box("kf-answer"):
                    self._headline = Fragment(self._follow_link)
                    self._details = DetailsFold(self.go)
                self._device_question = links(self.go)
                self._retrying = Fragment()
            self._tab_bar = Choice("Views", TAB_NAMES, lambda tab: self.go(tab=tab)).classes("kf-tabs")
            self._body = box("kf-body")
        self._progress.set_visibility(False)
        self._actions.set_visibility(False)
        self.element.client.on_delete(self.cancel)

    def go(self, **changes: Any) -> None:
        """Apply the changes to the state and show it. With no changes, the same state is redrawn."""
        state = self.state.after(**changes)
        if changes.keys() & {"device", "reference_device"}:
            remember_devices(self.context.workspace, self.state, state, self.view)
        self.move_to(state, is_step=not changes.keys() <= TYPED_CHOICES)

    def move_to(self, state: State, is_step: bool = True) -> None:
        """Show the state. A newly picked profile brings its last device along."""
        self._set_state(with_last_devices(self.context.workspace, state), is_step)
        self.reload()

    def _set_state(self, state: State, is_step: bool) -> None:
        if state != self.state:
            self.state = state
            if self._on_change:
                self._on_change(state, is_step)

    def swap(self) -> None:
        if self.view and self.view.pair.right:
            self.move_to(self.state.with_sides_swapped())

    def _follow_link(self, action: str, argument: str) -> None:
        if action == "swap":
            self.swap()
        else:
            self.go(**following(action, argument))

    @property
    def tabs(self) -> list[str]:
        """The names of the tabs that have something to show."""
        return _filled_tabs(self.view) if self.view else []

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

    def _tab(self, name: str) -> Tab:
        if name not in self._tabs:
            with self._body, box(f"kf-tab kf-tab-{name}") as holder:
                self._tabs[name] = holder, TABS[name](self.context, self.go)
            holder.set_visibility(False)
        return self._tabs[name][1]

    def _prepare(self, state: State, tab_name: str, tab: Tab) -> tuple[View, Contents]:
        view = load_view(self.context.workspace, state)
        if _tab_to_show(view) not in (tab_name, None):
            return view, {}
        top: Contents = {
            self._headline: view.headline(),
            self._device_question: _device_question(view.pair),
            self._retrying: None,
            self._error: None,
            **self._toolbar.contents(view),
            **self._details.contents(view),
        }
        return view, top | tab.prepare(view) if _tab_to_show(view) else top

    async def _load(self, quietly: bool, problem: InputError | None, tab_name: str | None = None) -> None:
        state = self.state
        tab_name = tab_name or (state.tab if state.tab in TABS else State().tab)
        if self.element.is_deleted:
            return
        if not state.item:
            self.cancel()
            self._job = None
            self._show_failure(str(problem or ""))
            return
        tab, previous = self._tab(tab_name), self._job
        # A load of the same profile goes on, since the new job needs it too.
        if previous and previous.subject != (state.item, state.reference):
            previous.cancel()
        self._job = job = Loading(
            lambda: self._prepare(state, tab_name, tab), (state.item, state.reference), previous
        )
        while not (await asyncio.wait([job.result], timeout=_PROGRESS_SECONDS))[0] and self._job is job:
            self._show_progress(job, quietly)
        if self._job is not job or self.state != state or self.element.is_deleted:
            return
        if not job.result.exception() and not job.result.result()[1]:
            # The tab that was asked for is empty here. The state keeps it, for the next kernel that fills it.
            await self._load(quietly, problem, _tab_to_show(job.result.result()[0]))
            return
        self._job = None
        self._progress.set_visibility(False)
        self.element.classes(remove="kf-stale")
        with self.element:
            self._finish(job, quietly)

    def _show_progress(self, job: Loading[Any], quietly: bool) -> None:
        self._progress.set_visibility(True)
        label, fraction = job.progress
        self._progress_text.set_text(label or "Loading")
        self._progress_bar.set_value(fraction)
        if not quietly:
            self.element.classes("kf-stale")

    def _finish(self, job: Loading[tuple[View, Contents]], quietly: bool) -> None:
        self.may_recover = False
        try:
            self.view, contents = job.result.result()
        except Cancelled:
            self._show_failure("Loading was cancelled.")
        except InputError as error:
            self.may_recover = isinstance(error, AccessError)
            # A file that is still there may be only half written.
            if quietly and self.view and (self.may_recover or any(map(os.path.exists, self.view.files))):
                self._retrying.show(notices([f"{error} {_RETRYING}"]))
            else:
                self._show_failure(str(error))
        except Exception as error:  # noqa: BLE001 - the window outlives a fault of ours
            _log.exception("Could not show %s", self.state.item)
            self._show_failure(
                f"This kernel could not be shown, through a fault of ours ({type(error).__name__})."
            )
        else:
            self._set_state(self.view.state, is_step=False)
            show_all(contents)
            self._show_tab(_tab_to_show(self.view))

    def _show_tab(self, name: str | None) -> None:
        self._actions.set_visibility(bool(self.view and self.view.pair.left))
        self._trace.set_enabled(bool(self.view and self.view.pair.profiled_sides))
        # This lets a script tell when the page has caught up with its URL.
        self.element.props["data-shows"] = self.state.query()
        self._tab_bar.options["changes"] = "Changes" if self.view and self.view.pair.changes else "Kernels"
        self._tab_bar.show({tab: tab == name for tab in self.tabs} if name else None)
        for tab_name, (holder, _) in self._tabs.items():
            holder.set_visibility(tab_name == name)

    def _show_failure(self, message: str) -> None:
        """Show the message and clear the last kernel, which would pass for the one that was asked for."""
        self.view = None
        top = self._toolbar, self._headline, self._device_question, self._retrying, self._details
        show_all(dict.fromkeys(top))
        self._error.show(render("failure", message=message))
        self._show_tab(None)

    def _trace_sides(self) -> list[TraceSide]:
        return (
            [trace_side(side, self.view.pair) for side in self.view.pair.profiled_sides] if self.view else []
        )

    def _file_name(self) -> str:
        return self.view.pair.item.entry.label.replace("#", "").replace(" ", "-") if self.view else "kernel"

    def _summary(self) -> str | None:
        if not (self.view and self.view.pair.left):
            return None
        pair, benchmarks = self.view.pair, self.view.benchmarks
        losses = losing_scopes({pair: self.view.scopes} if pair.scope is None else {})
        return compare_markdown(benchmarks, [*losses, *pair_warnings(benchmarks)])

    def export(self) -> None:
        if not (self.view and self.view.pair.left):
            return
        page, templates = replace(self.view, overlay=False), self.context.templates
        download(f"{self._file_name()}.html", lambda out: write_report(page, templates, out))


def _filled_tabs(view: View) -> list[str]:
    return [name for name, tab in TABS.items() if tab.has_content(view)]


def _tab_to_show(view: View) -> str | None:
    filled = _filled_tabs(view)
    return view.state.tab if view.state.tab in filled else next(iter(filled), None)


def _device_question(pair: Pair) -> str:
    """Ask for the custom side's GPU, which an Intel reference borrows, and then for another vendor's reference."""
    if pair.custom and needs_roofs(pair.custom):
        return render("ask_device", gpu=pair.custom.analysis.gpu, is_reference=False)
    if pair.reference and pair.reference.analysis.gpu.is_other_vendor and needs_roofs(pair.reference):
        return render("ask_device", gpu=pair.reference.analysis.gpu, is_reference=True)
    return ""
