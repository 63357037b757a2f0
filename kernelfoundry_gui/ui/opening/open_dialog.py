"""The dialog that opens and closes sources. open_dialog.js draws it and handles the keyboard."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import asdict
from pathlib import Path

from msgspec import convert
from nicegui import run, ui

from kernelfoundry_gui.readers.sources.database_url import is_database_url
from kernelfoundry_gui.support.errors import InputError
from kernelfoundry_gui.ui.context import AppContext
from kernelfoundry_gui.ui.opening.places import Browser, Listing, describe_recent
from kernelfoundry_gui.ui.opening.scanning import scan
from kernelfoundry_gui.ui.server import native

OnOpened = Callable[[list[str], bool], Awaitable[None]]
"""Takes the ids of the sources, and whether they were opened as the reference."""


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
            confined=context.confined,
            native=native.is_active(),
            busy=False,
            error="",
        )
        self.on("browse", lambda event: self._browse(str(event.args)))
        self.on("pick", lambda event: self._open(*convert(event.args, tuple[list[str], bool])))
        self.on("typed", lambda event: self._typed(*convert(event.args, tuple[str, bool, bool])))
        self.on("choose", lambda event: self._choose(*convert(event.args, tuple[bool, bool])))
        self.on("shut", lambda event: self._close(str(event.args)))
        self.on("dismiss", dialog.close)

    async def load(self) -> None:
        self.props["recent"] = await run.io_bound(lambda: [*map(describe_recent, self._browser.recent())])
        self._show_sources()
        self._show(await run.io_bound(self._browser.first_listing))

    def _show(self, listing: Listing) -> None:
        self._folder = listing.folder
        self.props["listing"] = asdict(listing)

    def _show_sources(self) -> None:
        names, labels = self._sources.short_names, self._sources.waiting_folders | self._sources.labels
        self.props["sources"] = [
            {"id": key, "name": names.get(key) or Path(label).name or label, "label": label}
            for key, label in labels.items()
        ]

    @asynccontextmanager
    async def _working(self) -> AsyncIterator[None]:
        self.props.update(busy=True, error="")
        try:
            yield
        except InputError as error:
            self.props["error"] = str(error)
        finally:
            if not self.is_deleted:
                self.props.update(busy=False, count="")

    async def _browse(self, folder: str) -> None:
        async with self._working():
            self._show(await run.io_bound(self._browser.listing, folder))

    async def _typed(self, text: str, browse: bool, as_reference: bool) -> None:
        source = self._browser.typed(text, self._folder)
        async with self._working():
            if browse and not is_database_url(source) and await run.io_bound(self._browser.is_folder, source):
                await self._browse(source)
            else:
                await self._open([source], as_reference)

    async def _choose(self, folder: bool, as_reference: bool) -> None:
        if chosen := await run.io_bound(native.choose_sources, self._folder, folder):
            await self._open(chosen, as_reference)

    async def _open(self, sources: list[str], as_reference: bool) -> None:
        content, ids = self.client.content, []
        async with self._working():
            ids = await scan(
                lambda: self._browser.open(sources),
                lambda: self.is_deleted or not self._dialog.value,
                lambda count: self.props.update(count=count),
            )
        if ids:
            if not self.is_deleted:
                self._dialog.close()
            with content:
                await self._on_opened(ids, as_reference)

    async def _close(self, source_id: str) -> None:
        content = self.client.content
        await run.io_bound(self._sources.close, source_id)
        self._show_sources()
        with content:
            await self._on_opened([], False)
