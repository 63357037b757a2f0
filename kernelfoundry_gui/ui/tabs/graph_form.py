"""Attaching a computation to a benchmark: a graph file, a preset, or FLOPs and bytes."""

from collections.abc import Mapping
from pathlib import PurePosixPath

from nicegui import ui
from nicegui.events import UploadEventArguments

from kernelfoundry_gui.estimate import FORM_DTYPES, PRESETS, FormValues, Graph, Schedule, read_graph
from kernelfoundry_gui.support.errors import InputError
from kernelfoundry_gui.support.scratch import scratch_path
from kernelfoundry_gui.ui.server.downloads import file_name
from kernelfoundry_gui.ui.window.loading import in_thread
from kernelfoundry_gui.ui.window.state import Go
from kernelfoundry_gui.ui.window.view import View
from kernelfoundry_gui.ui.window.widgets import Fragment, Section, Select, box, flat_button, text_button
from kernelfoundry_gui.views.categories import shows_a_model
from kernelfoundry_gui.views.fragments import notices
from kernelfoundry_gui.workspace.graphs import Graphs
from kernelfoundry_gui.workspace.pair import Pair

_MANUAL = "FLOPs and bytes"
_LARGEST_UPLOAD = 4 * 2**30
_INVITATION = (
    "Counters show how busy the GPU is, not whether the work was needed. "
    "Describe this benchmark's computation to see the least time and bytes that it could take."
)


class GraphForm:
    def __init__(self, graphs: Graphs, go: Go) -> None:
        self._graphs, self._go = graphs, go
        self._pair: Pair | None = None
        self._shown: object = None
        self._sizes: dict[str, ui.number] = {}
        self._sizes_kind = ""
        self._detach = text_button("Remove", "Remove what was attached here", lambda: self._attach(None))
        with Section("Computation", None, self._detach) as self._section:
            self._invitation, form, self._problem = ui.label(_INVITATION), box("kf-form"), Fragment()
        with form:
            upload = ui.upload(on_upload=self._read, auto_upload=True, max_file_size=_LARGEST_UPLOAD)
            upload.on("rejected", lambda: self._refuse("The file is over 4 GiB."))
            # Hidden by style, since NiceGUI refuses uploads to an element that it knows to be hidden.
            upload.on("finish", upload.reset).style("display: none")
            formats = "StableHLO text, a torch.export .pt2, or TVMScript"
            choose = flat_button("Graph or schedule file…", None, "account_tree", formats)
            choose.on("click", js_handler=f"() => getHtmlElement({upload.id}).querySelector('input').click()")
        with form, box().style("display: contents") as self._presets:
            ui.label("or").classes("kf-muted")
            self._kind = Select("Computation", self._choose_kind, "kf-wide")
            self._fields = box().style("display: contents")
            self._dtype = Select("Type", lambda _: None)
            self._matrix = ui.checkbox("Matrix product").props("dense")
            ui.button("Use", on_click=self._use).props("unelevated no-caps dense").classes("kf-use")
        self._typed: dict[str, Mapping[str, float | None]] = {}
        """What was typed for each kind, so that a look at another kind loses nothing."""

    def show(self, content: tuple[View, bool]) -> None:
        """Show what was entered for this benchmark. What is being typed stays while neither changes."""
        view, is_projected = content
        self._pair, is_model = view.pair, shows_a_model(view.pair)
        # A model is no single GEMM, and one whose operators are costed needs no graph either.
        self._section.set_visibility(bool(view.floor) or not (is_model and is_projected))
        self._presets.set_visibility(not is_model)
        self._invitation.set_visibility(view.floor is None)
        self._detach.set_visibility(self._graphs.was_attached(view.pair))
        subject = view.pair.item.id, view.pair.benchmark, view.pair.scope
        entered = view.pair.computation.entered
        if self._shown == (subject, entered):
            return
        self._shown, self._typed, self._sizes_kind = (subject, entered), {}, ""
        kind = entered.kind if entered else next(iter(PRESETS))
        if entered:
            self._typed[kind] = entered.sizes
        self._kind.show(({name: name for name in (*PRESETS, _MANUAL)}, kind))
        self._dtype.show(({entered.dtype: entered.dtype} if entered else {}, entered and entered.dtype))
        self._matrix.set_value(bool(entered and entered.matrix))
        self._problem.show("")
        self._choose_kind(kind)

    def _attach(self, found: Graph | Schedule | None, entered: FormValues | None = None) -> None:
        self._problem.show("")
        if self._pair:
            self._graphs.attach(self._pair, found, entered)
            self._go()

    def _refuse(self, message: str) -> None:
        self._problem.show(notices([message], "error"))

    def _typed_sizes(self) -> dict[str, float | None]:
        return {name: field.value for name, field in self._sizes.items()}

    def _choose_kind(self, kind: str) -> None:
        self._typed[self._sizes_kind], self._sizes_kind = self._typed_sizes(), kind
        preset = PRESETS.get(kind)
        sizes = self._typed.get(kind) or (preset.sizes if preset else {"FLOPs": None, "bytes": None})
        with self._fields.clear():
            self._sizes = {name: ui.number(name, value=value) for name, value in sizes.items()}
        for field in self._sizes.values():
            field.props("dense outlined stack-label").classes("kf-select kf-number")
        dtypes = preset.dtypes if preset else FORM_DTYPES
        chosen = self._dtype.value if self._dtype.value in dtypes else dtypes[0]
        self._dtype.show(({dtype: dtype for dtype in dtypes}, chosen))
        self._matrix.set_visibility(preset is None)

    def _use(self) -> None:
        entered = FormValues(
            self._kind.value, self._typed_sizes(), self._dtype.value, bool(self._matrix.value)
        )
        try:
            self._attach(entered.graph(), entered)
        except InputError as error:
            self._refuse(str(error))

    async def _read(self, event: UploadEventArguments) -> None:
        folder = scratch_path()
        folder.mkdir()
        path = folder / file_name(PurePosixPath(event.file.name).name)
        try:
            await event.file.save(path)
            self._attach(await in_thread(lambda: read_graph(path)))
        except InputError as error:
            self._refuse(str(InputError(path.name, error.cause, error.remedy)))
        finally:
            path.unlink(missing_ok=True)
            folder.rmdir()
