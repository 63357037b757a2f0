"""The choices above the headline: reference, benchmark, architecture, unit and device."""

from collections.abc import Callable, Iterable

from nicegui import ui

from kernelfoundry_gui.hardware.gpu import Gpu
from kernelfoundry_gui.ui.context import AppContext
from kernelfoundry_gui.ui.window.state import FRESH_REFERENCE, FRESH_RUN, Go
from kernelfoundry_gui.ui.window.view import Update, View
from kernelfoundry_gui.ui.window.widgets import Fragment, Select, icon_button
from kernelfoundry_gui.views.render import render
from kernelfoundry_gui.views.words import with_failure
from kernelfoundry_gui.workspace.selection import NO_REFERENCE, benchmark_labels, run_label
from kernelfoundry_gui.workspace.settings import remember_device

_STORED = ""
_MOST_REFERENCES = 40


class Toolbar:
    def __init__(self, context: AppContext, go: Go, swap: Callable[[], None]) -> None:
        self._workspace, self._go = context.workspace, go
        self._view: View | None = None
        self._title = Fragment().classes("kf-title")
        self._reference = Select(
            "Against", lambda item: go(reference=item or None, **FRESH_REFERENCE), "kf-wide kf-against"
        )
        self._reference_run = Select("Its benchmark", lambda index: go(reference_run=index))
        self._swap = icon_button("swap_horiz", "Swap sides (S)", swap)
        self._benchmark = Select("Benchmark", lambda label: go(benchmark=label, **FRESH_RUN))
        self._arch = Select("Architecture", lambda arch: go(arch=arch, device=None, **FRESH_RUN))
        self._unit = Select("Process or tile", lambda unit: go(unit=unit, **FRESH_RUN))
        self._device = Select("Device", self.choose_device, "kf-wide")
        self._other_device = Select(
            "Reference's device", lambda device: go(reference_device=device), "kf-wide"
        )
        self.hide()

    def hide(self, title: str = "") -> None:
        self._title.show(render("title", title=title, modelled=False))
        choices = (self._benchmark, self._arch, self._unit, self._device, self._other_device)
        for element in (self._reference, self._reference_run, self._swap, *choices):
            element.set_visibility(False)

    def choose_device(self, device_id: str) -> None:
        if self._view is None or device_id not in self._workspace.devices:
            return
        item_id = self._view.pair.item.id
        self._workspace.device_choices[item_id] = device_id
        remember_device(item_id, device_id)
        self._go(device=device_id)

    def _references(self, view: View) -> dict[str, str]:
        """Return the references on offer: the job's attempts, then other kernels. Any other can be pinned."""
        sources, item = self._workspace.sources, view.pair.item
        others = [*sources.job(item)[-_MOST_REFERENCES:], *sources.page(limit=_MOST_REFERENCES)[0]]
        others += [view.pair.reference.item] if view.pair.reference else []
        stored = "the given reference" if self._workspace.reference else "its own reference"
        listed = {
            other.id: with_failure(other.entry.label, other.entry.failure)
            for other in others
            if other.entry.status != "error" and (other.id != item.id or len(view.pair.runs) > 1)
        }
        return {_STORED: stored, NO_REFERENCE: "nothing"} | listed

    def prepare(self, view: View) -> Update:
        pair, state = view.pair, view.state
        references = self._references(view) if pair.custom else {}
        if references and not (state.reference or pair.reference_runs):
            references[_STORED] = "no stored reference"

        def update() -> None:
            self._view = view
            if pair.custom is None:
                self.hide(pair.item.entry.label)
            self._title.show(render("title", title=pair.item.entry.label, modelled=pair.modelled))
            if pair.custom is None:
                return
            run, gpu = pair.custom.run, pair.custom.analysis.gpu
            self._reference.offer(references, state.reference or _STORED)
            by_hand = (
                pair.reference is None or state.reference_run is not None or state.reference == pair.item.id
            )
            runs = dict(enumerate(map(run_label, pair.reference_runs))) if by_hand else {}
            self._reference_run.offer(
                runs, pair.reference_runs.index(pair.reference.run) if pair.reference else None, 1
            )
            self._swap.set_visibility(pair.reference is not None)
            same_arch = tuple(other for other in pair.runs if other.arch == run.arch)
            self._benchmark.offer(benchmark_labels(same_arch), run.benchmark)
            self._arch.offer(_as_options(other.arch for other in pair.runs), run.arch)
            self._unit.offer(_as_options(other.unit for other in same_arch), run.unit)
            self._device.offer(self._devices(gpu), gpu.device and gpu.device.id)
            other = pair.reference.analysis.gpu if pair.reference else gpu
            differs = other.device is not gpu.device or state.reference_device is not None
            self._other_device.offer(
                self._devices(other) if differs else {}, other.device and other.device.id
            )

        return update

    def _devices(self, gpu: Gpu) -> dict[str, str]:
        return {device.id: device.name for device in (*gpu.candidates, *self._workspace.devices.values())}


def _as_options(values: Iterable[str | None]) -> dict[str, str]:
    return {value: value for value in values if value}


def export_button(on_click: Callable[[], None]) -> None:
    button = ui.button("Export", icon="ios_share", color=None, on_click=on_click).classes(
        "kf-button kf-export"
    )
    button.props("flat no-caps dense").props["title"] = "Save a report: one HTML file that works offline"
