"""The whole window: the list beside the panel, the URL, the keys and the watch on the sources."""

import asyncio
import json
from collections.abc import Hashable, Mapping
from urllib.parse import parse_qsl

from nicegui import background_tasks, ui
from nicegui.events import GenericEventArguments

from kernelfoundry_gui.support.errors import InputError
from kernelfoundry_gui.ui.context import AppContext
from kernelfoundry_gui.ui.opening.drop import DropZone
from kernelfoundry_gui.ui.opening.open_dialog import open_dialog
from kernelfoundry_gui.ui.tabs import TAB_NAMES
from kernelfoundry_gui.ui.window.loading import in_thread
from kernelfoundry_gui.ui.window.navigation import remember_devices, with_last_devices
from kernelfoundry_gui.ui.window.panel import Panel
from kernelfoundry_gui.ui.window.sidebar import KernelList
from kernelfoundry_gui.ui.window.state import State
from kernelfoundry_gui.ui.window.theme_button import ThemeButton
from kernelfoundry_gui.ui.window.widgets import Fragment, box, flat_button, icon_button
from kernelfoundry_gui.views.render import render

_WATCH_SECONDS = 1
# A profile that loads this quickly goes into the page's HTML; a slower one loads while the browser starts.
_FIRST_LOAD_SECONDS = 0.1
_KEYS = {
    "/": "Search kernels",
    "J, K": "Next, previous kernel",
    "S": "Swap sides",
    "V": "Overlay or side by side",
    f"1 to {len(TAB_NAMES)}": "Go to the first tab, the second, and so on",
    "PageDown, PageUp": "Scroll the charts",
    "O": "Open a source",
    "E": "Export a report",
    "?": "This list",
}


class Window:
    def __init__(self, context: AppContext) -> None:
        self._context, self._sources = context, context.workspace.sources
        self._version: Hashable = None
        self._graphs_listed = context.workspace.graphs.revision
        self._lone_reference: str | None = None
        """What was opened as the reference while nothing was shown. It waits for the next profile."""
        with box("kf kf-window") as self._root:
            ui.html("Skip to the charts", tag="button").classes("kf-skip")
            with box("kf-sidebar", "nav").props('aria-label="Kernels"'):
                with box("kf-brand"):
                    ui.label("kernelfoundry-gui")
                    ThemeButton()
                    icon_button("keyboard", "Keyboard shortcuts (?)", self._show_keys)
                review = ui.link("Review", "./review").classes("kf-button kf-to-review")
                review.props["title"] = "Each task's best attempt, or a sweep's winners"
                self._list = KernelList(context, lambda **changes: self.panel.go(**changes))
                flat_button("Open…", self._open, "folder_open")
            with box("kf-main", "main").props("tabindex=-1") as self._main:
                self.panel: Panel = Panel(context, self._moved)
        DropZone(context, self._opened)
        ui.on("kf_key", self._key)
        ui.on("kf_back", self._back)
        ui.timer(_WATCH_SECONDS, self._watch, immediate=False)

    async def start(self, query: Mapping[str, str]) -> None:
        filling = background_tasks.create(self._fill(query), name="fill the window")
        await asyncio.wait([filling], timeout=_FIRST_LOAD_SECONDS)

    async def _fill(self, query: Mapping[str, str]) -> None:
        self._version = await in_thread(self._sources.version)
        listing = background_tasks.create(self._list.refresh(), name="list kernels")
        if not (query.get("item") or "id" in query):
            await listing
        await asyncio.wait([listing, await self._restore(query)])

    async def _restore(self, query: Mapping[str, str]) -> asyncio.Task[None]:
        state, problem = State.from_query(query), None
        try:
            item = state.item or await in_thread(lambda: self._default_item(query.get("id")))
        except InputError as error:
            item, problem = "", error
        workspace, asked = self._context.workspace, state
        # Going back over a choice of device takes it back for good.
        remember_devices(workspace, self.panel.state, state, self.panel.view)
        self.panel.state = state = with_last_devices(workspace, state.changed(item=item))
        self._list.mark(state)
        if state != asked:
            # The first kernel may be another one tomorrow, so the URL names it.
            self._moved(state, is_step=False)
        return self.panel.reload(problem=problem)

    def _default_item(self, row: str | None) -> str:
        workspace = self._context.workspace
        if row is not None:
            if not (row.isascii() and row.isdigit() and len(row) < 19):
                raise InputError("This link", "its id is not a row number")
            return self._sources.items_by_row(int(row))[0].id
        items = [item for item in self._list.items if item.id != workspace.reference] or self._list.items
        return next((item.id for item in items if item.entry.status != "error"), items[0].id if items else "")

    def _moved(self, state: State, is_step: bool) -> None:
        self._list.mark(state)
        method = "pushState" if is_step else "replaceState"
        self._root.client.run_javascript(f"history.{method}(null, '', './?' + {json.dumps(state.query())})")

    async def _back(self, event: GenericEventArguments) -> None:
        await self._restore(dict(parse_qsl(str(event.args).removeprefix("?"))))

    async def _open(self) -> None:
        await open_dialog(self._context, self._opened)

    async def _opened(self, source_ids: list[str], as_reference: bool = False) -> None:
        """Show the first kernel of the sources that were opened. With none, a source was closed."""
        self._version = await in_thread(self._sources.version)
        state, open_ids = self.panel.state, self._sources.labels
        if source_ids and not as_reference:
            self._list.clear_search()
        await self._list.refresh()
        if not source_ids and state.item.partition(":")[0] in open_ids:
            self.panel.go()
            return
        items, _ = await in_thread(lambda: self._sources.page(limit=1, among=source_ids or None))
        first = items[0].id if items else ""
        if as_reference and state.item:
            self.panel.go(reference=first or None)
        else:
            reference = state.reference or self._lone_reference or ""
            stays = reference != first and reference.partition(":")[0] in open_ids
            self._lone_reference = first if as_reference else None
            self.panel.move_to(State(item=first, reference=reference if stays else None))
        self._main.client.run_javascript(f"getHtmlElement({self._main.id}).scrollTo(0, 0)")

    async def _watch(self) -> None:
        if self._graphs_listed != (revision := self._context.workspace.graphs.revision):
            self._graphs_listed = revision
            await self._list.refresh()
        version = await in_thread(self._sources.version)
        if (version == self._version and not self.panel.may_recover) or self.panel.is_loading:
            return
        self._version = version
        await self._list.refresh()
        if self.panel.state.item:
            await self.panel.reload(quietly=True)
        elif self._list.items and not self.panel.has_problem:
            self.panel.go(item=self._list.items[0].id)

    async def _key(self, event: GenericEventArguments) -> None:
        key, tabs = str(event.args), {str(number): name for number, name in enumerate(self.panel.tabs, 1)}
        if key in ("j", "k"):
            await self._list.step(1 if key == "j" else -1)
        elif key in tabs:
            self.panel.go(tab=tabs[key])
        elif key == "v":
            self.panel.go(overlay=not self.panel.state.overlay)
        elif key == "o":
            await self._open()
        elif action := {"s": self.panel.swap, "e": self.panel.export, "?": self._show_keys}.get(key):
            action()

    def _show_keys(self) -> None:
        with self._root, ui.dialog(value=True) as dialog, ui.card().classes("kf kf-keys"):
            Fragment().show(render("keys", keys=_KEYS))
        dialog.props('aria-label="Keyboard shortcuts"').on("hide", dialog.delete)
