"""The dialog that opens and closes sources. open_dialog.js draws it and handles the keyboard."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import asdict
from pathlib import Path

from nicegui import run, ui

from kernelfoundry_gui.model.errors import InputError
from kernelfoundry_gui.model.progress import Cancelled, listening
from kernelfoundry_gui.model.units import size
from kernelfoundry_gui.readers.sources.database_url import is_database_url
from kernelfoundry_gui.ui.context import AppContext
from kernelfoundry_gui.ui.opening.places import Browser, Listing
from kernelfoundry_gui.ui.server import native

OnOpened = Callable[[list[str]], Awaitable[None]]


async def open_dialog(context: AppContext, on_opened: OnOpened) -> None:
    """Show the dialog. `on_opened` gets the ids of new sources, or an empty list after one was closed."""
    # The dialog goes in the page's root, so that it outlives a redraw of whatever opened it.
    with ui.context.client.content:
        if any(isinstance(element, _Picker) for element in ui.context.client.elements.values()):
            return
        with ui.element().style("display: contents") as holder, ui.dialog() as dialog:
            picker = _Picker(context, on_opened, dialog)
    dialog.props('aria-label="Open profiles" transition-duration=120')

    def remove() -> None:
        dialog.delete()
        holder.delete()

    dialog.on("hide", remove)
    await picker.load()
    dialog.open()


class _Picker(ui.element, component="open_dialog.js"):
    """The dialog's content. Typed text may hold a password, so it is sent on submit and is never a prop."""

    def __init__(self, context: AppContext, on_opened: OnOpened, dialog: ui.dialog) -> None:
        super().__init__()
        self._sources, self._on_opened, self._dialog = context.workspace.sources, on_opened, dialog
        self._browser = Browser(context.workspace, context.confined)
        self._folder = ""
        self.props.update(
            css=Path(__file__).with_suffix(".css").read_text(encoding="utf-8"),
            confined=context.confined,
            native=native.is_active(),
            busy=False,
            error="",
        )
        self.on("browse", lambda event: self._browse(str(event.args)))
        self.on("pick", lambda event: self._open([str(path) for path in event.args["paths"]]))
        self.on("typed", lambda event: self._typed(str(event.args["text"]), bool(event.args["browse"])))
        self.on("choose", lambda event: self._choose(folder=event.args == "folder"))
        self.on("shut", lambda event: self._close(str(event.args)))
        self.on("dismiss", dialog.close)

    async def load(self) -> None:
        self.props["recent"] = await run.io_bound(self._browser.recent)
        self._show_sources()
        self._show(await run.io_bound(self._browser.first_listing))

    def _show(self, listing: Listing) -> None:
        self._folder = listing.folder
        shown = asdict(listing)
        for place in shown["places"]:
            place["size"] = "" if place["size"] is None else size(place["size"])
        self.props["listing"] = shown

    def _show_sources(self) -> None:
        self.props["sources"] = [{"id": key, "label": label} for key, label in self._sources.labels.items()]

    @asynccontextmanager
    async def _working(self) -> AsyncIterator[None]:
        self.props.update(busy=True, error="")
        try:
            yield
        except InputError as error:
            self.props["error"] = str(error)
        except Cancelled:
            pass
        finally:
            if not self.is_deleted:
                self.props["busy"] = False

    async def _browse(self, folder: str) -> None:
        async with self._working():
            self._show(await run.io_bound(self._browser.listing, folder))

    async def _typed(self, text: str, browse: bool) -> None:
        source = self._browser.typed(text, self._folder)
        async with self._working():
            if browse and not is_database_url(source) and await run.io_bound(self._browser.is_folder, source):
                await self._browse(source)
            else:
                await self._open([source])

    async def _choose(self, folder: bool) -> None:
        if chosen := await run.io_bound(native.choose_sources, self._folder, folder):
            await self._open(chosen)

    async def _open(self, sources: list[str]) -> None:
        def stop_if_dismissed(_label: str, _fraction: float) -> None:
            if not self._dialog.value:
                raise Cancelled

        def open_sources() -> list[str]:
            with listening(stop_if_dismissed):
                return self._browser.open(sources)

        content, ids = self.client.content, []
        async with self._working():
            ids = await run.io_bound(open_sources)
        if ids:
            if not self.is_deleted:
                self._dialog.close()
            with content:
                await self._on_opened(ids)

    async def _close(self, source_id: str) -> None:
        content = self.client.content
        await run.io_bound(self._sources.close, source_id)
        self._show_sources()
        with content:
            await self._on_opened([])
