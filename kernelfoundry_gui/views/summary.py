"""Every run that a command covers, and what to know before trusting its figures."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from kernelfoundry_gui.analysis.categories import category_times
from kernelfoundry_gui.analysis.efficiency import efficiency_of
from kernelfoundry_gui.analysis.findings import Finding, run_findings
from kernelfoundry_gui.analysis.modules import module_times
from kernelfoundry_gui.analysis.operators import operator_times
from kernelfoundry_gui.support.options import option
from kernelfoundry_gui.support.units import listed
from kernelfoundry_gui.views.doubts import doubts_words
from kernelfoundry_gui.views.job import JobView, job_views
from kernelfoundry_gui.views.kernel import KernelView
from kernelfoundry_gui.views.narrowing import EVERYTHING, Narrowing
from kernelfoundry_gui.views.operators import needs_roofs
from kernelfoundry_gui.views.speedup import unprofiled_words
from kernelfoundry_gui.views.words import MODELLED_WARNING, failure_words
from kernelfoundry_gui.workspace.pair import Pair, Side, distinct_sides
from kernelfoundry_gui.workspace.selection import file_time, run_label


class RunView:
    def __init__(self, side: Side, pair: Pair, narrowing: Narrowing = EVERYTHING) -> None:
        self.side, self.pair = side, pair
        self.kernels = [KernelView(side, kernel) for kernel in side.analysis.kernels]
        self.transfers = [KernelView(side, kernel) for kernel in side.analysis.transfers]
        self.categories = category_times(side.analysis)
        self.operators = operator_times(side.analysis)
        self.efficiency = efficiency_of(side.analysis)
        self.modules = module_times(side.analysis)
        self.steps = side.analysis.activity.steps if side.analysis.activity else ()
        self.narrowing = narrowing
        self.left_out = self._narrow() if narrowing else {}
        """How many rows each list has lost."""

    @cached_property
    def findings(self) -> Sequence[Finding]:
        """The findings about the whole run. They are slow to find, and no warning needs them."""
        return run_findings(self.side.analysis, self.side.job)

    def _narrow(self) -> dict[str, int]:
        before = self._lengths()
        self.kernels, self.transfers = self._largest(self.kernels), self._largest(self.transfers)
        self.operators = self.narrowing.kept(self.operators, lambda one: one.kernels)
        self.modules, self.steps = {}, ()
        return {name: before[name] - length for name, length in self._lengths().items()}

    def _lengths(self) -> dict[str, int]:
        return {
            name: len(getattr(self, name))
            for name in ("kernels", "transfers", "operators", "modules", "steps")
        }

    def _largest(self, views: list[KernelView]) -> list[KernelView]:
        # By their part of the run time, so that a long set-up takes no place from the loop.
        return self.narrowing.kept(sorted(views, key=lambda one: -(one.share or 0)), lambda one: one.kernels)


class Summary(NamedTuple):
    runs: list[RunView]
    warnings: list[str]
    jobs: list[JobView]


def summarise(
    pairs: Sequence[Pair], source_warnings: Sequence[str] = (), narrowing: Narrowing = EVERYTHING
) -> Summary:
    runs, warnings = [], pair_warnings(pairs, source_warnings)
    for side, pair in distinct_sides(pairs):
        runs.append(run := RunView(side, pair, narrowing))
        where = _where(pair, pairs) + (f"{side.role.title()}: " if pair.reference else "")
        for view in run.kernels:
            warnings += [
                f"{where}{kernel.display_name()}: {text}" for kernel in view.kernels for text in view.warnings
            ]
        if needs_roofs(side):
            warnings.append(ask_for_device(side))
    return Summary(runs, list(dict.fromkeys(warnings)), job_views(pairs))


def pair_warnings(pairs: Sequence[Pair], source_warnings: Sequence[str] = ()) -> list[str]:
    """Return the sources' warnings and then the pairs', each once, with the run that it is about."""
    warnings = [MODELLED_WARNING] if any(pair.modelled for pair in pairs) else []
    runs = Counter(pair.item.id for pair in pairs)
    noted = Counter((pair.item.id, note) for pair in pairs for note in set(pair.notes))
    for pair in pairs:
        if pair.why_empty and not pair.item.entry.only:
            warnings.append(f"{pair.item.entry.label}: {pair.why_empty}")
        warnings += [f"{side.label}: {failure_words(side)}" for side in pair.sides if side.failure]
        warnings += filter(
            None, [*doubts_words(pair.outdated), unprofiled_words(pair), *_about_recordings(pair)]
        )
        # Without both sides' roofs, nothing tells the hardware from the kernels.
        if any(side.analysis.gpu.is_other_vendor for side in pair.sides):
            warnings += [ask_for_device(side) for side in pair.sides if needs_roofs(side)]
        for warning in pair.warnings:
            is_of_all_runs = noted[pair.item.id, warning] == runs[pair.item.id] > 1
            warnings.append(_where(pair, pairs, names_run=not is_of_all_runs) + warning)
    # A run's warning may quote a source's, and says what follows from it.
    told = "\n".join(warnings)
    return list(dict.fromkeys([*(text for text in source_warnings if text not in told), *warnings]))


def _about_recordings(pair: Pair) -> Iterator[str]:
    for side, recordings in ((pair.custom, pair.recordings), (pair.reference, pair.reference_recordings)):
        if side and side.run.recording and len(recordings) > 1:
            which = "an earlier one" if side.run.recording.age else "the newest"
            others = [f"'{one.name}'" for one in recordings if one != side.run.recording]
            names = listed(others, 3, between=" or ")
            choice = f" For another, give {option('unit')} {names}." if side is pair.custom else ""
            used = f"{which} is used ({file_time(side.run.recording.ended_ns)})"
            yield f"{side.label} was profiled {len(recordings):,} times, and {used}.{choice}"


def _where(pair: Pair, pairs: Sequence[Pair], names_run: bool = True) -> str:
    parts = [pair.item.entry.label] if pairs[0].item != pairs[-1].item else []
    if names_run and pair.custom and len(pair.runs) > 1:
        parts.append(run_label(pair.custom.run))
    return f"[{', '.join(parts)}] " if parts else ""


def ask_for_device(side: Side) -> str:
    gpu = side.analysis.gpu
    # An Intel reference borrows the custom side's GPU, so one question serves both.
    subject = "reference" if side.role == "reference" and gpu.is_other_vendor else "profile"
    flag, ids = option("device"), [device.id for device in gpu.candidates]
    if gpu.unlisted:
        return f"{gpu.unlisted} Some roofs are unknown. Describe it in a file and pass {flag} FILE.toml."
    options = f"one of {', '.join(ids)}" if 0 < len(ids) <= 6 else "an id from `kernelfoundry-gui devices`"
    return f"The {subject} does not say which GPU it ran on, so some roofs are unknown. Pass {flag} with {options}."
