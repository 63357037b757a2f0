"""The choices above the headline: reference, run, benchmark, architecture, unit and device."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from kernelfoundry_gui.hardware.devices import intel_devices, other_devices
from kernelfoundry_gui.hardware.gpu import Gpu
from kernelfoundry_gui.model.benchmarks import benchmark_labels
from kernelfoundry_gui.model.profile import Recording
from kernelfoundry_gui.support.errors import InputError
from kernelfoundry_gui.ui.context import AppContext
from kernelfoundry_gui.ui.window.state import Go, State
from kernelfoundry_gui.ui.window.view import View
from kernelfoundry_gui.ui.window.widgets import Contents, Fragment, Select, box, icon_button
from kernelfoundry_gui.views.render import render
from kernelfoundry_gui.views.words import with_failure
from kernelfoundry_gui.workspace.pair import Pair, Side
from kernelfoundry_gui.workspace.selection import NO_REFERENCE, PREVIOUS_RUN, Item, recording_label, run_label

# The option that leaves a choice to the default.
_DEFAULT = ""
_MOST_REFERENCES = 40


class Toolbar:
    def __init__(self, context: AppContext, go: Go, swap: Callable[[], None]) -> None:
        self._workspace = context.workspace

        def select(label: str, choice: str, classes: str = "", **also: None) -> Select:
            return Select(label, lambda to: go(**{choice: None if to == _DEFAULT else to}, **also), classes)

        self._title = Fragment().classes("kf-title")
        with box().style("display: contents") as self._choices:
            self._recording = select("Run", "recording", "kf-wide", unit=None)
            self._reference = select("Against", "reference", "kf-wide kf-against")
            self._reference_recording = select("Its run", "reference_recording", "kf-wide")
            self._reference_run = select("Its benchmark", "reference_run")
            self._swap = icon_button("swap_horiz", "Swap sides (S)", swap)
            self._benchmark = select("Benchmark", "benchmark")
            self._scope = select("Scope", "scope")
            self._arch = select("Architecture", "arch")
            self._unit = select("Process", "unit")
            self._device = select("Device", "device", "kf-wide", last_device=None)
            self._other_device = select(
                "Reference's device", "reference_device", "kf-wider", reference_last_device=None
            )
        self._reference_run.least = 1
        self.show(None)

    def show(self, content: tuple[View, dict[str, str]] | None) -> None:
        view, references = content or (None, {})
        pair = view.pair if view else None
        self._title.show(render("title", entry=pair.item.entry, modelled=pair.modelled) if pair else None)
        self._choices.show(pair and pair.custom)
        if view and pair and pair.custom:
            self._offer_runs(pair, pair.custom)
            self._offer_references(pair, view.state, references)
            self._offer_devices(pair, pair.custom.analysis.gpu, view.state)

    def contents(self, view: View) -> Contents:
        return {self: (view, self._references(view) if view.pair.custom else {})}

    def _references(self, view: View) -> dict[str, str]:
        """Return the references on offer: the job's attempts, then other kernels. Any other can be pinned."""
        pair, state = view.pair, view.state
        own = "the given reference" if self._workspace.reference else "its own reference"
        options = {_DEFAULT: own if state.reference or pair.reference_runs else "no reference"}
        if pair.has_previous_run or state.reference == PREVIOUS_RUN:
            options[PREVIOUS_RUN] = "its previous run" if pair.has_previous_run else "no previous run"
        options[NO_REFERENCE] = "nothing"
        others = [
            *view.attempts[-_MOST_REFERENCES:],
            *self._workspace.sources.page(limit=_MOST_REFERENCES)[0],
        ]
        with suppress(InputError):
            others.append(
                pair.reference.item if pair.reference else self._workspace.sources.item(state.reference or "")
            )
        has_several_runs = len(pair.runs) > 1 or len(pair.recordings) > 1
        options |= self._names(
            pair.item,
            (
                item
                for item in others
                if item.id == state.reference
                or (item.entry.status != "error" and (item.id != pair.item.id or has_several_runs))
            ),
        )
        if state.reference:
            options.setdefault(state.reference, "one that is not available")
        return options

    def _names(self, shown: Item, items: Iterable[Item]) -> dict[str, str]:
        listed = {item.id: item for item in items}
        origins = self._workspace.origins([shown, *listed.values()])
        return {
            key: with_failure(item.entry.short_label + origins[key], item.entry.failure)
            for key, item in listed.items()
        }

    def _offer_runs(self, pair: Pair, custom: Side) -> None:
        run = custom.run
        same_arch = tuple(other for other in pair.runs if other.arch == run.arch)
        self._recording.show(_recordings(pair.recordings, run.recording))
        self._benchmark.show((benchmark_labels(same_arch), run.benchmark))
        self._scope.show(
            ({_DEFAULT: "whole run"} | _as_options([*pair.scopes, run.scope]), run.scope or _DEFAULT)
        )
        self._arch.show((_as_options(other.arch for other in pair.runs), run.arch))
        self._unit.show((_as_options(other.unit for other in same_arch), run.unit))

    def _offer_references(self, pair: Pair, state: State, references: dict[str, str]) -> None:
        other = pair.reference.run if pair.reference else None
        self._reference.show((references, state.reference or _DEFAULT))
        recordings = () if state.reference == PREVIOUS_RUN else pair.reference_recordings
        self._reference_recording.show(_recordings(recordings, other.recording if other else None))
        is_own = state.reference == pair.item.id and len(pair.runs) > 1
        by_hand = pair.reference_index is None or state.reference_run is not None or is_own
        runs = dict(enumerate(map(run_label, pair.reference_runs))) if by_hand else {}
        self._reference_run.show((runs, pair.reference_index))
        self._swap.set_visibility(other is not None)
        self._swap.props["aria-pressed"] = str(pair.swapped).lower()

    def _offer_devices(self, pair: Pair, gpu: Gpu, state: State) -> None:
        self._device.show(
            (self._devices(gpu, state.device or state.last_device), gpu.listed and gpu.listed.id)
        )
        other = pair.reference.analysis.gpu if pair.reference else gpu
        chosen = (state.reference_device or state.reference_last_device) if pair.reference else None
        # Another item only borrows the device that was chosen here, and may have run elsewhere.
        is_borrowed = (
            pair.reference and pair.reference.item != pair.item and (state.device or state.last_device)
        )
        is_open = (
            chosen
            or is_borrowed
            or other.listed is not gpu.listed
            or other.is_other_vendor != gpu.is_other_vendor
        )
        offered = self._devices(other, chosen) if is_open else {}
        self._other_device.show((offered, other.listed and other.listed.id))

    def _devices(self, gpu: Gpu, chosen: str | None) -> dict[str, str]:
        of_vendor = (other_devices if gpu.is_other_vendor else intel_devices)(self._workspace.devices)
        devices = {device.id: device.name for device in (*gpu.candidates, *of_vendor.values())}
        return ({_DEFAULT: "Clear this choice"} if chosen else {}) | devices


def _recordings(recordings: Sequence[Recording], shown: Recording | None) -> tuple[dict[str, str], str]:
    """Return the options and the value of a menu of runs. The newest is the default, so it follows new ones."""
    options = {one.id if one.age else _DEFAULT: recording_label(one) for one in recordings}
    return options, shown.id if shown and shown.age else _DEFAULT


def _as_options(values: Iterable[str | None]) -> dict[str, str]:
    return {value: value for value in values if value}
