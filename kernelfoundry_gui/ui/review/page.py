"""The Review page: every task's best, or one task in full, filled in as its profiles are read."""

import asyncio
import json
import logging
from collections.abc import Hashable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import parse_qsl

from nicegui import background_tasks, ui
from nicegui.events import GenericEventArguments

from kernelfoundry_gui.export.review import matrix_rows
from kernelfoundry_gui.support.errors import InputError
from kernelfoundry_gui.ui.context import AppContext
from kernelfoundry_gui.ui.opening.drop import DropZone
from kernelfoundry_gui.ui.opening.open_dialog import open_dialog
from kernelfoundry_gui.ui.review.state import ReviewState
from kernelfoundry_gui.ui.review.view import Details, ReviewView, ShownTasks, list_tasks
from kernelfoundry_gui.ui.window.copying import copy_button
from kernelfoundry_gui.ui.window.loading import Loading, in_thread, until_idle
from kernelfoundry_gui.ui.window.styling import add_styling
from kernelfoundry_gui.ui.window.theme_button import ThemeButton
from kernelfoundry_gui.ui.window.url import from_query, to_query
from kernelfoundry_gui.ui.window.widgets import (
    Chart,
    Choice,
    Contents,
    Fragment,
    Note,
    SearchBox,
    Section,
    Select,
    box,
    download_csv,
    flat_button,
    show_all,
)
from kernelfoundry_gui.views.fragments import notices
from kernelfoundry_gui.views.render import render
from kernelfoundry_gui.views.review.links import window_link
from kernelfoundry_gui.views.review.suite import SUITE_TITLE
from kernelfoundry_gui.workspace.selection import Selection

_WATCH_SECONDS = 1
# Rows that are ranked this quickly go into the page's HTML.
_FIRST_LOAD_SECONDS = 0.3
# The page is drawn after each spell of reading. They get longer, which bounds what is sent.
_FIRST_SPELL_SECONDS, _LONGEST_SPELL_SECONDS = 0.1, 3
_SLOW_PROFILE_SECONDS = 0.5
_NESTINGS = {"size/configuration": "size / configuration", "configuration/size": "configuration / size"}
_RETRYING = "What is shown may be out of date until the source answers again."

_log = logging.getLogger(__name__)


class ReviewPage:
    def __init__(self, context: AppContext) -> None:
        add_styling()
        self._context, self._reviewer = context, context.reviewer
        self._state = ReviewState()
        self._view: ReviewView | None = None
        self._version: Hashable = None
        self._loading: asyncio.Task[None] | None = None
        self._drawn = asyncio.Event()
        self._reading: Loading[Any] | None = None
        self._may_recover = False
        with box("kf kf-review") as self._root:
            self._build_header()
            with box("kf-stack kf-body", "main"):
                self._notices = Fragment()
                self._build_sections()
        DropZone(context, self._opened)
        ui.on("kf_back", self._back)
        ui.timer(_WATCH_SECONDS, self._watch, immediate=False)
        self._root.client.on_delete(self._cancel)

    def _build_header(self) -> None:
        with box("kf-toolbar kf-review-top", "header"):
            self._title = self._links().classes("kf-title")
            self._search = SearchBox("Search tasks", lambda text: self._go(search=text))
            self._status = Note("Reading profiles…").classes("kf-review-status", remove="kf-small")
            with box("kf-actions"):
                copy_button(lambda: self._view.summary() if self._view else None)
                flat_button("CSV", self._save_tasks).props["aria-label"] = "Download review as CSV"
                flat_button("Open…", lambda: open_dialog(self._context, self._opened))
                ui.link("All kernels", "./").classes("kf-button kf-link")
                ThemeButton()

    def _build_sections(self) -> None:
        self._targets = Section(SUITE_TITLE, self._links())
        self._targets.set_visibility(False)
        with box("kf-section", "section") as self._tasks_section:
            self._tasks = self._links().classes("kf-scrolls")
        with box("kf-runs") as self._runs:
            self._nesting = Choice("How the folders are nested", _NESTINGS, lambda to: self._go(nesting=to))
            self._device = Select("Device", lambda device: self._go(device=device or None), "kf-wide")
            self._matrix = Section("Runs", self._links("rows"), self._nesting, self._device, csv="runs")
            self._steps = Section("How it got there", Fragment()).classes("kf-lineage")
            with Section("Roofline") as self._roofline_section:
                self._roofline, self._roofline_notes = Chart("column-roofline", self._open_link), Note()
        self._parameters = Section("By template parameters", Fragment())
        self._failures = Section("Common failures", self._links())
        for element in (self._search, self._tasks_section, self._runs, self._parameters, self._failures):
            element.set_visibility(False)

    def _cancel(self) -> None:
        if self._loading and self._reading:
            self._loading.cancel()
            self._reading.cancel()

    def _save_tasks(self) -> None:
        if self._view and self._view.listing.found:
            download_csv("review", self._view.csv_rows)

    async def start(self, query: Mapping[str, str]) -> None:
        self._state = from_query(ReviewState, query)
        self._reload()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._drawn.wait(), _FIRST_LOAD_SECONDS)

    def _go(self, **changes: Any) -> None:
        state = self._state.after(**changes)
        if state != self._state:
            self._state, method = state, "replaceState" if "search" in changes else "pushState"
            url = json.dumps(f"./review?{to_query(state)}")
            self._root.client.run_javascript(f"history.{method}(null, '', {url})")
            self._reload()

    def _back(self, event: GenericEventArguments) -> None:
        self._state = from_query(ReviewState, dict(parse_qsl(str(event.args)[1:], keep_blank_values=True)))
        self._reload()

    def _links(self, pager: str = "page") -> Fragment:
        """Add a fragment whose buttons hold their changes to the state. `pager` is the choice that it pages."""
        return Fragment(
            lambda act, arg: self._go(**({pager: int(arg)} if act == "page" else json.loads(arg)))
        )

    def _open_link(self, link: object) -> None:
        if str(link).startswith("./?"):
            ui.navigate.to(str(link))

    async def _opened(self, source_ids: list[str], as_reference: bool = False) -> None:
        """Show the new sources' tasks, or go to the window for a single profile."""
        sources = self._context.workspace.sources
        items, count = await in_thread(lambda: sources.page(limit=1, among=source_ids))
        best = self._view.task.best if self._view and self._view.task else None
        if items and as_reference and best and self._view and self._view.task:
            self._root.client.open(self._view.task.link(best, reference=items[0].id))
        elif count == 1:
            self._root.client.open(window_link(items[0].id))
        else:
            self._go(**({"task": None, "failed": None, "search": ""} if source_ids else {}))
            self._reload()

    async def _watch(self) -> None:
        version = await in_thread(self._context.workspace.sources.version)
        if (version != self._version or self._may_recover) and self._loading and self._loading.done():
            self._reload()

    def _reload(self) -> None:
        if self._loading:
            self._loading.cancel()
        self._loading = background_tasks.create(self._load(), name="review")

    async def _load(self) -> None:
        try:
            await self._read_and_draw()
            self._may_recover = bool(self._view and self._view.listing.errors)
        except InputError as error:
            self._fail(f"{error} {_RETRYING}", may_recover=True)
        except Exception as error:  # noqa: BLE001 - the page outlives a fault of ours
            _log.exception("Could not review")
            self._fail(f"This could not be reviewed, through a fault of ours ({type(error).__name__}).")

    def _fail(self, message: str, may_recover: bool = False) -> None:
        self._may_recover = may_recover
        self._notices.show(notices([message], "error"))
        self._drawn.set()

    async def _read_and_draw(self) -> None:
        state, reviewer, seconds = self._state, self._reviewer, _FIRST_SPELL_SECONDS
        devices = self._context.workspace.devices
        choices, wanted = Selection(device=state.device if state.device in devices else None), list[str]()

        def look() -> ShownTasks:
            self._version = self._context.workspace.sources.version()
            return list_tasks(reviewer, state)

        def prepare(listing: ShownTasks) -> tuple[ReviewView, Contents]:
            view = ReviewView(reviewer, state, listing, choices)
            return view, self._contents(view)

        view: ReviewView | None = None
        while not self._root.is_deleted:
            self._reading = listed = Loading(look)
            listing = await listed.result
            to_read = view.to_read if view and view.listing.found == listing.found else listing.shown
            self._reading = reading = Loading(
                partial(reviewer.advance, to_read, seconds, choices, wanted, listing.off_page)
            )
            # One profile can take a minute, and what is known by then is shown meanwhile.
            await asyncio.wait([reading.result], timeout=seconds + _SLOW_PROFILE_SECONDS)
            view, contents = await in_thread(partial(prepare, listing))
            self._draw(view, contents)
            self._drawn.set()
            self._draw_details(view, await in_thread(view.details))
            await reading.result
            if view.is_complete:
                return
            wanted, seconds = view.wanted, min(2 * seconds, _LONGEST_SPELL_SECONDS)
            await until_idle()

    def _contents(self, view: ReviewView) -> Contents:
        task, state, matrix = view.task, view.state, view.matrix_html()
        title = render(
            "review_title",
            name=view.listing.shown[0].name if view.listing.is_one else None,
            has_others=len(view.listing.every) > 1,
            failed=state.failed,
            modelled=view.views and all(one.modelled for one in view.views),
        )
        return {
            self._title: title,
            self._notices: notices(view.warnings),
            self._status: view.status,
            self._search: state.search,
            self._tasks_section: view.listing.is_one or not state.failed,
            self._targets: view.targets_html(),
            self._tasks: view.tasks_html(),
            self._runs: matrix or (task and task.best and not state.failed),
            self._matrix: matrix,
            self._matrix.csv: lambda: matrix_rows(task) if task else (),
            self._nesting: [state.nesting] if task and task.review.task.has_sizes else None,
            self._failures.header: not state.failed,
            self._failures: view.failures_html(),
        }

    def _draw(self, view: ReviewView, contents: Contents) -> None:
        shown = self._view
        if shown is None or (shown.state.task, shown.state.arch) != (view.state.task, view.state.arch):
            self._show_details(Details())
        self._view = view
        show_all(contents)
        self._search.set_visibility(not view.listing.is_one and len(view.listing.every) > 1)
        devices = {device.id: device.name for device in self._context.workspace.devices.values()}
        offered = ({"": "Clear this choice"} if view.state.device else {}) | devices
        self._device.show((offered if view.asks_for_device else {}, view.state.device))

    def _draw_details(self, view: ReviewView, details: Details) -> None:
        # While a new attempt is being checked, the last best's details stay.
        if view.task is None or view.task.review.is_settled:
            self._show_details(details)
        # This lets a script tell when the page has caught up with its URL and its sources.
        self._root.props["data-shows"] = to_query(view.state) if view.is_complete else "…"

    def _show_details(self, details: Details) -> None:
        self._roofline_section.set_visibility(bool(details.roofline or details.roofline_notes))
        self._roofline.show(details.roofline)
        self._roofline_notes.set_text(details.roofline_notes)
        self._steps.show(details.steps)
        self._parameters.show(details.parameters)
