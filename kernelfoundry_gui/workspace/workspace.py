"""The workspace, which turns a selection into analysed sides through caches that notice changed files."""

import time
from collections.abc import Hashable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from kernelfoundry_gui.analysis.compare.comparison import Comparison
from kernelfoundry_gui.analysis.compare.doubt import Doubt
from kernelfoundry_gui.analysis.compare.jobs import JobComparison
from kernelfoundry_gui.analysis.compare.pairing import benchmark_doubt, unit_doubt
from kernelfoundry_gui.analysis.history import SLOWEST_STAND_IN, WORTH_CHECKING, stand_ins
from kernelfoundry_gui.analysis.run import RunAnalysis, analyse_run
from kernelfoundry_gui.analysis.scopes import scope_names, scoped
from kernelfoundry_gui.analysis.timing.speedup import geometric_mean, quotient
from kernelfoundry_gui.analysis.timing.together import own_time, settle_together
from kernelfoundry_gui.hardware.devices import AnyDevice, DeviceTable, device_by_id
from kernelfoundry_gui.hardware.identify import identify
from kernelfoundry_gui.model.catalog import Catalog, Entry
from kernelfoundry_gui.model.events import Events
from kernelfoundry_gui.model.profile import EntryRuns
from kernelfoundry_gui.readers.runs.join import join
from kernelfoundry_gui.support.errors import InputError
from kernelfoundry_gui.support.options import option
from kernelfoundry_gui.support.progress import Cancelled, listening
from kernelfoundry_gui.support.settings import config_folder
from kernelfoundry_gui.workspace.cache import Cache
from kernelfoundry_gui.workspace.code import side_code
from kernelfoundry_gui.workspace.device_choice import load_devices
from kernelfoundry_gui.workspace.device_memory import DeviceMemory
from kernelfoundry_gui.workspace.graphs import Graphs
from kernelfoundry_gui.workspace.jobs import compare_jobs, has_job, with_job
from kernelfoundry_gui.workspace.matching import (
    choose_run,
    followed_unit,
    match_reference,
    recorded,
    recorded_before,
    recordings_of,
)
from kernelfoundry_gui.workspace.pair import Pair, Side, worst_loss
from kernelfoundry_gui.workspace.selection import NO_REFERENCE, OVER, PREVIOUS_RUN, Item, Selection
from kernelfoundry_gui.workspace.source_names import origins
from kernelfoundry_gui.workspace.sources import Sources

_CACHED_PROFILES = 32
_CACHED_BYTES = 1_000_000_000
_CACHED_SPEEDUPS = 20_000
_CACHED_COMPARISONS = 8
_CACHED_JOBS = 512
_LIST_LOAD_SECONDS = 0.5
_SCOPES_COMPARED = 6
_STAND_INS_TRIED = 3
_FELLOWS_SEARCHED = 200


class _Loaded:
    """A profile, with what has been worked out from it. A run is joined only once it is asked for."""

    def __init__(self, profile: EntryRuns, devices: DeviceTable) -> None:
        self.profile = profile
        self.analysis = cache(lambda events, device_id: analyse(events, devices, devices.get(device_id)))
        self.events, self.scope_names, self.scoped = cache(join), cache(scope_names), cache(scoped)


class LostReference(InputError):
    """The reference cannot be read, though the kernel that is compared with it can."""


class ListedSpeedup(NamedTuple):
    factor: float | None
    """None for an attempt that cannot be believed, and has only wall-clock times."""
    has_doubts: bool
    too_good: Doubt | None = None
    is_unchecked: bool = False
    hides_a_loss: bool = False
    """Whether it is a win that loses on a benchmark, in a scope or to `torch.compile`."""


def analyse(events: Events, devices: DeviceTable, device: AnyDevice | None) -> RunAnalysis:
    """Return the events analysed on the GPU that they ran on."""
    names, is_other_vendor = events.timeline.device_names, events.timeline.is_other_vendor
    return analyse_run(events, identify(events.run, devices, device, names, is_other_vendor=is_other_vendor))


def _weigh(loaded: _Loaded) -> int:
    runs = (*loaded.profile.runs, *loaded.profile.reference_runs)
    columns = (column for run in runs for table in run.groups for column in table.counters.values())
    # A constant column is one value repeated with a stride of zero.
    return sum(len(column) * abs(column.strides[0]) for column in columns)


class Workspace:
    def __init__(
        self,
        sources: Sequence[str] = (),
        reference: str | None = None,
        device: str | None = None,
        reference_id: int | None = None,
        graph: Path | None = None,
    ) -> None:
        self.devices, self.device = load_devices(device)
        self.sources = Sources()
        self._device_files = [config_folder() / "devices.toml", *([Path(device)] if device else [])]
        with ExitStack() as on_failure:
            on_failure.callback(self.sources.close)
            self.given = self.sources.open(sources) if sources else []
            """The ids of the sources given at the start, without the reference."""
            self._reference = self._reference_item(reference, reference_id)
            self.graphs = Graphs(graph)
            on_failure.pop_all()
        self.device_memory = DeviceMemory(self.sources)
        self._has_code: Cache[bool] = Cache(_CACHED_SPEEDUPS)
        self._profiles: Cache[_Loaded] = Cache(_CACHED_PROFILES, _CACHED_BYTES, _weigh)
        self._speedups: Cache[ListedSpeedup | None] = Cache(_CACHED_SPEEDUPS)
        self._stand_ins: Cache[list[Entry]] = Cache(_CACHED_PROFILES)
        self._jobs: Cache[JobComparison | None] = Cache(_CACHED_JOBS)
        # Every click makes a new pair, and comparing is slow where there are many kernels.
        self._compare = lru_cache(_CACHED_COMPARISONS)(Comparison)

    def _reference_item(self, source: str | None, row_id: int | None) -> str | None:
        if source is None and row_id is None:
            return None
        among = self.given if source is None else self.sources.open([source])
        if row_id is None:
            items, count = self.sources.page(limit=1, among=among)
        else:
            items = self.sources.items_by_row(row_id, among)
            count = len(items)
        if count != 1:
            label = self.sources.catalog(items[0].source_id).label if items else option("reference")
            cause = f"holds {count} profiles, and a reference must be one"
            remedy = f"Give one run's folder or file, or use {option('reference_id')} for a row."
            raise InputError(label, cause, remedy)
        return items[0].id

    @property
    def reference(self) -> str | None:
        """The item that was given as the reference, while its source is open."""
        is_open = self._reference and self._reference.partition(":")[0] in self.sources.labels
        return self._reference if is_open else None

    def close(self) -> None:
        self.sources.close()

    def inputs(self) -> list[Path]:
        """Return the files that are read, which no export may replace."""
        return [*self.sources.inputs(), *self._device_files, *filter(None, [self.graphs.default])]

    def has_code(self, item: Item) -> bool:
        """Return whether source code or a log was stored with the item."""

        def look() -> bool:
            code = self.sources.catalog(item.source_id).source_code(item.entry.key)
            return bool(code.custom or code.reference or code.log)

        return self._has_code.get(item.id, self._stamp(item.id), look)

    def origins(self, items: Sequence[Item]) -> dict[str, str]:
        """Return by id what to add to each item's label: its source, if another source has that label too."""
        found = origins([(item.entry.label, item.source_id) for item in items], self.sources.short_names)
        return {item.id: origin for item, origin in zip(items, found, strict=True)}

    def _stamp(self, item_id: str) -> Hashable:
        source_id, _, key = item_id.partition(":")
        return self.sources.catalog(source_id).stamp(key)

    def _load(self, item: Item) -> _Loaded:
        catalog = self.sources.catalog(item.source_id)
        return self._profiles.get(
            item.id, self._stamp(item.id), lambda: _Loaded(catalog.load(item.entry.key), self.devices)
        )

    def _analysis(
        self, loaded: _Loaded, events: Events, device_id: str | None, last_id: str | None = None
    ) -> RunAnalysis:
        def on(device: AnyDevice | None) -> RunAnalysis:
            return loaded.analysis(events, device and device.id)

        analysis = on(
            device_by_id(device_id, self.devices, "The chosen device") if device_id else self.device
        )
        chosen, _, replaced = (last_id or "").partition(OVER)
        last, default = self.devices.get(chosen), analysis.gpu.listed
        # That choice was made for whatever was at this path then, or for another of its architectures.
        if last and (default.id == replaced if default else not on(last).gpu.warnings):
            return on(last)
        return analysis

    def default_device(self, side: Side) -> AnyDevice | None:
        """Return the device that the side has while none is chosen in the window."""
        return self.device or self._named_device(side.analysis)

    def _named_device(self, analysis: RunAnalysis) -> AnyDevice | None:
        names, is_other_vendor = analysis.events.timeline.device_names, analysis.gpu.is_other_vendor
        return identify(analysis.run, self.devices, None, names, is_other_vendor=is_other_vendor).listed

    def recording_of(self, item: Item, unit: str | None) -> str | None:
        """Return the id of the item's recording that has the process which `unit` names, or else the newest's."""
        runs = recorded(self._load(item).profile.runs, None, unit)
        return runs[0].recording.id if runs and runs[0].recording else None

    def pair(self, selection: Selection, reads_all_ranks: bool = False) -> Pair:
        """Return the selected pair. Where no rank of a job is selected, it is the one that explains the job."""
        pair = self._pair(selection)
        if job := self._job(pair, selection, reads_all_ranks):
            if selection.unit is None and job.lead.unit != pair.sides[0].run.unit:
                pair = self._pair(selection.of_run(pair.sides[0].run).changed(unit=job.lead.unit))
            pair = with_job(pair, job)
        if selection.swapped and pair.reference:
            return replace(pair, swapped=True, job=pair.job and pair.job.swapped())
        return pair

    def _job(self, pair: Pair, selection: Selection, reads_all_ranks: bool) -> JobComparison | None:
        if selection.reference_run is not None or not has_job(pair, reads_all_ranks):
            return None
        # The window's selection also says how it is displayed, which changes nothing here.
        own = Selection(**{name: getattr(selection, name) for name in Selection.__struct_fields__})
        own = own.of_run(pair.sides[0].run).changed(unit=None, swapped=False)
        key = own, pair.sides[0].run.profiler
        stamps = tuple((side.item.id, self._stamp(side.item.id)) for side in pair.sides)
        return self._jobs.get(key, stamps, lambda: compare_jobs(pair, own, self._pair))

    def _pair(self, selection: Selection) -> Pair:
        item = self.sources.item(selection.item)
        loaded = self._load(item)
        profile = loaded.profile
        if not profile.runs:
            why_empty = profile.why_empty or "There is no profile."
            return Pair(item, why_empty=why_empty, log=profile.failure_log, notes=profile.warnings)
        runs = recorded(profile.runs, selection.recording)
        run = choose_run(runs, selection.changed(unit=followed_unit(profile.runs, runs, selection.unit)))
        whole, notes = loaded.events(run), profile.warnings
        part = loaded.scoped(whole, selection.scope) if selection.scope else None
        if selection.scope and not part:
            notes += (f"No GPU work was launched in “{selection.scope}”, so the whole run is shown.",)
        analysis = self._analysis(loaded, part or whole, selection.device, selection.last_device)
        pair = Pair(
            item,
            _entry_side("custom", item, profile, analysis),
            runs=runs,
            recordings=recordings_of(profile.runs),
            why_empty=None if run.is_profiled else profile.why_empty or "This benchmark was not profiled.",
            log=profile.failure_log,
            scopes=tuple(loaded.scope_names(whole)),
            notes=notes,
            reading=selection.reading,
            compare=self._compare,
            find_computation=self.graphs.attached,
        )
        try:
            pair = self._with_reference(pair, loaded, selection)
        except InputError as error:
            raise LostReference(error.source, error.cause, error.remedy) from error
        pair = self._with_code(pair, selection)
        return replace(_timed(pair, selection), stand_in=self._stand_in(pair, selection))

    def _with_code(self, pair: Pair, selection: Selection) -> Pair:
        def coded(side: Side | None, other: Side | None, chosen: str | None) -> Side | None:
            if side is None:
                return None
            is_stored = side is pair.reference and not (selection.reference or self.reference)
            role, profile = "reference" if is_stored else "custom", self._load(side.item).profile
            code = side_code(self.sources, side, profile, role, other, chosen)
            return replace(side, code=code, find_graph=lambda: pair.computation.graph)

        custom = coded(pair.custom, pair.reference, selection.dump)
        return replace(
            pair, custom=custom, reference=coded(pair.reference, pair.custom, selection.reference_dump)
        )

    def _with_reference(self, pair: Pair, loaded: _Loaded, selection: Selection) -> Pair:
        custom = pair.custom
        assert custom
        other_id = selection.reference or self.reference
        if other_id == NO_REFERENCE or (other_id == pair.item.id and not selection.reference):
            return pair
        item, notes = pair.item, list(pair.notes)
        runs = loaded.profile.reference_runs
        if other_id == PREVIOUS_RUN:
            runs = recorded_before(loaded.profile.runs, custom.run.recording)
            notes += [] if runs else ["There is no earlier run to compare with."]
        elif other_id:
            item = self.sources.item(other_id)
            loaded = self._load(item)
            runs = loaded.profile.runs
            why_empty = None if pair.item.entry.only else loaded.profile.why_empty
            notes += [f"Reference: {note}" for note in (*loaded.profile.warnings, why_empty) if note]
        recordings, runs = recordings_of(runs), recorded(runs, selection.reference_recording)
        run, note = match_reference(custom.run, pair.runs, runs)
        if selection.reference_run is not None and 0 <= selection.reference_run < len(runs):
            run, note = runs[selection.reference_run], None
        index = runs.index(run) if run else None
        events = loaded.events(run) if run else None
        if (
            events is not None
            and custom.run.scope
            and not (events := loaded.scoped(events, custom.run.scope))
        ):
            note = f"The reference launched no GPU work in “{custom.run.scope}”."
        notes += [note] if note else []
        pair = replace(
            pair,
            reference_runs=runs,
            reference_index=index,
            reference_recordings=recordings,
            notes=tuple(notes),
        )
        if run is None or events is None:
            return pair
        analysis = self._reference_analysis(custom, loaded, events, selection)
        # One --device serves both sides. Where only the reference's GPU is unknown, it was meant for that.
        is_meant = analysis.gpu.other and not (self._named_device(analysis) or selection.device)
        if is_meant and custom.analysis.gpu.warnings and (named := self._named_device(custom.analysis)):
            own = self._analysis(self._load(pair.item), custom.analysis.events, named.id)
            custom = replace(custom, analysis=own)
        if other_id:
            side = _entry_side("reference", item, loaded.profile, analysis)
        else:
            side = Side("reference", "reference", item, analysis)
        added = self.origins([pair.item, item])
        mismatches = [benchmark_doubt(custom.run, run, pair.runs, runs)]
        if selection.reference_run is None:
            mismatches.append(unit_doubt(custom.run, run, pair.runs, runs))
        return replace(
            pair,
            custom=replace(custom, origin=added[pair.item.id]),
            reference=replace(side, origin=added[item.id]),
            mismatches=tuple(filter(None, mismatches)),
        )

    def _stand_in(self, pair: Pair, selection: Selection) -> Side | None:
        """Return a fellow attempt whose work a fast one can be held to, if the reference has no profile."""
        custom, reference, item = pair.custom, pair.reference, pair.item
        if not (custom and reference and custom.run.is_profiled) or reference.run.is_profiled:
            return None
        own_ns, reference_ns = custom.run.wall_clock_ns, reference.run.wall_clock_ns or 0
        is_fast = own_ns and reference_ns >= WORTH_CHECKING * own_ns
        if not is_fast or reference.item != item or pair.scope or selection.totals:
            return None
        catalog = self.sources.catalog(item.source_id)
        job = item.source_id, item.entry.task, item.entry.job_id or item.entry.key
        for entry in self._stand_ins.get(job, catalog.version(), lambda: _stand_ins_of(catalog, item.entry)):
            if entry.key == item.entry.key:
                break
            with suppress(InputError):
                loaded = self._load(other := Item(item.source_id, entry))
                for run in loaded.profile.runs:
                    is_same = (run.benchmark, run.arch) == (pair.benchmark, custom.run.arch)
                    speedup = quotient(run.wall_clock_ns, reference_ns) or 0
                    if is_same and run.is_profiled and speedup >= SLOWEST_STAND_IN:
                        analysis = self._analysis(
                            loaded, loaded.events(run), selection.device, selection.last_device
                        )
                        return _entry_side("reference", other, loaded.profile, analysis)
        return None

    def _reference_analysis(
        self, custom: Side, loaded: _Loaded, events: Events, selection: Selection
    ) -> RunAnalysis:
        """Analyse the reference on the custom side's chosen device, unless it has another of its own."""
        if selection.reference_device or selection.reference_last_device:
            return self._analysis(loaded, events, selection.reference_device, selection.reference_last_device)
        analysis = self._analysis(loaded, events, selection.device, selection.last_device)
        named = self._named_device(analysis) if analysis.gpu.warnings else None
        if named and named is not self._named_device(custom.analysis):
            return self._analysis(loaded, events, named.id)
        # A choice that fits the custom side and not the reference was not made for the reference.
        if analysis.gpu.warnings and not custom.analysis.gpu.warnings:
            return self._analysis(loaded, events, None)
        return analysis

    def pairs(self, selection: Selection, all_units: bool = False) -> list[Pair]:
        """Return a pair per benchmark of the selected architecture and unit or, with `all_units`, per run."""
        first = self.pair(selection)
        if first.custom is None:
            return [first]
        shown = first.custom.run
        if all_units:
            runs = [run for run in first.runs if not run.is_part]
        else:
            runs = [run for run in first.runs if (run.arch, run.unit) == (shown.arch, shown.unit)]
        return [first if run is shown else self.pair(selection.of_run(run)) for run in runs]

    def scope_pairs(self, selection: Selection, shown: Pair) -> list[Pair]:
        """Return the pairs of the whole run and of its first scopes, or none where it has no scopes."""
        names = dict.fromkeys([None, *shown.scopes[:_SCOPES_COMPARED], shown.scope]) if shown.scopes else ()
        own = selection.changed(iterations=None, reference_iterations=None)
        return [shown if name == shown.scope else self.pair(own.changed(scope=name)) for name in names]

    def _hides_a_loss(self, pair: Pair, benchmarks: list[Pair]) -> bool:
        if pair.loses_to_compile or worst_loss(pair, benchmarks):
            return True
        # Each scope takes an analysis of its own, so they come last.
        scopes = self.scope_pairs(Selection(pair.item.id).of_run(pair.sides[0].run), pair)
        return worst_loss(pair, scopes) is not None

    def gpu_speedup(self, item: Item, patient: bool = False) -> ListedSpeedup | None:
        """Return the geometric mean over benchmarks. Unless `patient`, a slow read gives up with None."""
        deadline = time.monotonic() + _LIST_LOAD_SECONDS

        def give_up_if_slow(_label: str, _fraction: float) -> None:
            if not patient and time.monotonic() > deadline:
                raise Cancelled

        def compute() -> ListedSpeedup | None:
            try:
                with listening(give_up_if_slow):
                    pairs = self.pairs(Selection(item.id))
            except (InputError, Cancelled):
                return None
            too_good = next((evidence for pair in pairs for evidence in pair.too_good), None)
            pairs = [p for p in pairs if p.comparison and p.comparison.speedup.basis != "wall_clock"]
            mean = geometric_mean((pair.job or pair).speedup for pair in pairs)
            has_doubts = any(pair.doubts or (pair.job and pair.job.is_doubted) for pair in pairs)
            hides_a_loss = (mean or 0) > 1 and any(self._hides_a_loss(pair, pairs) for pair in pairs)
            listed = ListedSpeedup(mean, has_doubts, too_good, hides_a_loss=hides_a_loss)
            return listed if mean or too_good else None

        try:
            stamp = tuple((side, self._stamp(side)) for side in (item.id, self.reference) if side)
        except InputError:
            return None
        # A graph can show a speed-up to be too good to be true.
        revision = self.graphs.revision
        # With both sides loaded, computing is cheap, and replaces the None of a load that was given up.
        loaded = all(self._profiles.has(*side) for side in stamp)
        final = patient or loaded or self._speedups.has(item.id, (stamp, revision, True))
        return self._speedups.get(item.id, (stamp, revision, final), compute)


def _stand_ins_of(catalog: Catalog, entry: Entry) -> list[Entry]:
    """Return the stand-ins to try, from the attempt's job or, where it is alone in that, from its task."""
    fellows = catalog.job(entry.key)
    if len(fellows) == 1:
        keys = catalog.keys_by_task().get(entry.task, [])[:_FELLOWS_SEARCHED]
        fellows = [result.entry for result in catalog.results(keys)]
    return stand_ins(fellows)[:_STAND_INS_TRIED]


def _entry_side(role: str, item: Item, profile: EntryRuns, analysis: RunAnalysis) -> Side:
    entry = item.entry
    return Side(role, entry.label, item, analysis, entry.correct, entry.failure, profile.failure_reason)


def scope_times(pair: Pair, selection: Selection) -> list[Pair]:
    """Return a whole run's first scopes, for their speed-ups alone. They need no open source."""
    own, found = selection.changed(iterations=None, reference_iterations=None), []
    for name in pair.scopes[:_SCOPES_COMPARED] if pair.speedup and not pair.scope else ():
        sides = [
            replace(side, analysis=analyse_run(events, side.analysis.gpu))
            for side in pair.sides
            if (events := scoped(side.analysis.events, name))
        ]
        if len(sides) == 2:
            found.append(_timed(Pair(pair.item, sides[0], sides[1], reading=pair.reading), own))
    return found


def _timed(pair: Pair, selection: Selection) -> Pair:
    """Return the pair with both sides' iterations settled together, or as the user chose them."""
    counts = selection.iterations, selection.reference_iterations
    # The other readings are of a loop's iterations.
    totals = selection.totals and selection.reading in (None, "gpu")
    times = [
        own_time(side.analysis.time.ledger, count, totals)
        for side, count in zip(pair.sides, counts, strict=False)
    ]
    if len(times) == 2 and not totals:
        times = list(settle_together(*times))
    sides = [
        replace(side, analysis=side.analysis.with_time(time))
        for side, time in zip(pair.sides, times, strict=True)
    ]
    return replace(pair, custom=sides[0], reference=sides[1] if pair.reference else None)
