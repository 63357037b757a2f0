"""The app's routes."""

from nicegui import app, ui
from starlette.requests import Request
from starlette.responses import RedirectResponse

from kernelfoundry_gui.ui.context import AppContext
from kernelfoundry_gui.ui.review.page import ReviewPage
from kernelfoundry_gui.ui.window.window import Window

# Listing a large database for the first time can take a while.
_RESPONSE_SECONDS = 120


def register_pages(context: AppContext) -> None:
    # `roofline_page` shows these sources unless it is given one.
    app.state.kernelfoundry_context = context

    @ui.page("/", title="kernelfoundry-gui", response_timeout=_RESPONSE_SECONDS)
    async def window(request: Request) -> None:
        await Window(context).start(request.query_params)

    @ui.page("/review", title="Review · kernelfoundry-gui", response_timeout=_RESPONSE_SECONDS)
    async def review(request: Request) -> None:
        await ReviewPage(context).start(request.query_params)

    @ui.page("/roofline/{kernel_id}")
    def roofline(kernel_id: int) -> RedirectResponse:
        return RedirectResponse(f"/?id={kernel_id}")
