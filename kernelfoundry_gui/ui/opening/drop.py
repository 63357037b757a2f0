"""Opening what is dropped on the window. drop.js walks the folders and sends the files."""

from collections.abc import Awaitable, Callable

from nicegui import run, ui
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from kernelfoundry_gui.support.errors import InputError
from kernelfoundry_gui.ui.context import AppContext
from kernelfoundry_gui.ui.opening import uploads
from kernelfoundry_gui.ui.opening.scanning import scan
from kernelfoundry_gui.ui.server.routes import TabKeys, public_url


class DropZone(ui.element, component="drop.js"):
    """Opens whatever is dropped on the page, and passes the new sources' ids to `on_opened`. Add only one."""

    def __init__(self, context: AppContext, on_opened: Callable[[list[str]], Awaitable[None]]) -> None:
        super().__init__()
        self._sources, self._on_opened = context.workspace.sources, on_opened
        self._upload: tuple[str, uploads.Upload] | None = None
        self._keeps_drops, self._is_cancelled = not context.confined, False
        self.props.update(
            url=public_url(f"/drop/{_zones.add(self)}"),
            limits={
                "bytes": uploads.MOST_BYTES,
                "files": uploads.MOST_FILES,
                "text": str(uploads.too_large()),
            },
        )
        self.on("sent", self._open)
        self.on("failed", lambda event: self._fail(str(event.args)))
        self.on("cancelled", self._cancel)

    async def receive(self, request: Request) -> Response:
        """Save one file of a drop. A tab sends one drop at a time, so any earlier one is discarded."""
        drop_id, size = request.path_params["drop"], int(request.headers.get("content-length", 0))
        if self._upload is None or self._upload[0] != drop_id:
            self.discard()
            self._upload = drop_id, uploads.Upload()
        name, modified_ms = (request.query_params.get(key, "") for key in ("name", "modified"))
        try:
            await self._upload[1].add(name, size, request.stream(), modified_ms)
        except InputError:
            self.discard()
            raise
        except ClientDisconnect:
            self.discard()
        return Response(status_code=204)

    def discard(self) -> None:
        if self._upload:
            self._upload[1].discard()
        self._upload = None

    def _cancel(self) -> None:
        self._is_cancelled = True
        self.discard()

    def _fail(self, message: str) -> None:
        self.discard()
        ui.notify(message, type="negative", multi_line=True, close_button=True, timeout=15_000)

    async def _open(self) -> None:
        if self._upload is None:
            self.run_method("finish")
            return
        # Once they are open, the files belong to the workspace and outlive this tab.
        (_, upload), self._upload = self._upload, None
        self._is_cancelled, ids = False, []
        try:
            ids = await scan(
                lambda: upload.open(self._sources, self._keeps_drops),
                lambda: self._is_cancelled or self.is_deleted,
                lambda count: self.props.update(count=count),
            )
        except InputError as error:
            self._fail(str(error))
        finally:
            self.props["count"] = ""
            self.run_method("finish")
        if ids:
            await self._on_opened(ids)
        else:
            await run.io_bound(upload.discard)


_zones: TabKeys[DropZone] = TabKeys(4, DropZone.discard)
_zones.route("/drop/{key}/{drop}", DropZone.receive, "PUT")
