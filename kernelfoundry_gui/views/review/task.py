"""One task's row: its best attempt, whether that can be believed, and how the other attempts ended."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from kernelfoundry_gui.analysis.compare.work import UNCHECKED
from kernelfoundry_gui.analysis.history import WHY_UNCHECKED
from kernelfoundry_gui.analysis.review.ranking import Ranking
from kernelfoundry_gui.analysis.review.results import Benchmark, BenchmarkResult, Contender
from kernelfoundry_gui.analysis.review.suite import ModelFacts, Obstacle
from kernelfoundry_gui.analysis.timing.speedup import SMALLEST_CLEAR_DIFFERENCE, Basis, faster_or_slower
from kernelfoundry_gui.model.benchmarks import short_benchmark
from kernelfoundry_gui.support.groups import grouped, numbered
from kernelfoundry_gui.support.units import duration, listed, ratio
from kernelfoundry_gui.views.doubts import doubt_words, doubts_words
from kernelfoundry_gui.views.review.links import window_link
from kernelfoundry_gui.workspace.review.progress import MOST_READ, TaskReview
from kernelfoundry_gui.workspace.source_names import origins

OUTCOMES = ("correct", "wrong", "crashed", "timed out", "did not build")
BASIS_WORDS: dict[Basis, str] = {
    "iteration": "GPU time per iteration",
    "total": "total GPU time",
    "wall_clock": "wall clock",
}
_OBSTACLES: dict[Obstacle, str] = {
    "no operators": "the reference has no operators",
    "unknown GPU": "a side's GPU is unknown",
    "no floors": "no operator has a floor",
    "other work": "next to no calls in common",
}
_MOST_NAMED = 3
_OTHER_PROGRAM = (
    "Its largest kernel is like no other run's. If they are different programs, the ranking means nothing."
)


class Remark(NamedTuple):
    kind: Literal["too good", "doubt", "loss", "note"]
    text: str
    link: str | None = None
    general: str | None = None
    """The text without its subject, where it can be said of other tasks in the same words."""


class WorstCase(NamedTuple):
    """The benchmark or named range in which the best attempt has its lowest speed-up."""

    name: str
    speedup: float
    link: str


class _Doubted(NamedTuple):
    one: Contender
    benchmark: Benchmark
    words: str


class Winner(NamedTuple):
    benchmark: Benchmark
    one: Contender
    time_ns: float
    tied_with: list[Contender]
    """Those that are within noise of it, the fastest first."""

    @property
    def doubts(self) -> list[str]:
        return doubts_words(self.one.results[self.benchmark].doubts)


def outcome_of(one: Contender) -> str | None:
    """Return which of `OUTCOMES` an attempt counts under, or None if it has not been evaluated."""
    failure = one.entry.failure
    if failure:
        return "wrong" if failure.startswith("wrong") else failure
    return "correct" if one.entry.correct else None


def speedup_tone(speedup: float | None) -> str:
    if speedup is None or abs(speedup - 1) <= SMALLEST_CLEAR_DIFFERENCE:
        return "even"
    return "good" if speedup > 1 else "bad"


def column_names(ranking: Ranking) -> dict[Benchmark, str]:
    """Name the benchmarks, and after them the sizes of a sweep on which no run could be read.

    All get their full names if any short ones would clash.
    """
    unreadable = (size for one in ranking.contenders for size in one.unreadable)
    names = {benchmark: short_benchmark(benchmark) for benchmark in (*ranking.benchmarks, *unreadable)}
    is_clear = len(set(names.values())) == len(names)
    return names if is_clear else {benchmark: benchmark or name for benchmark, name in names.items()}


@dataclass(frozen=True, eq=False)
class TaskView:
    review: TaskReview
    origin: str = ""
    """What to add to the name where another source has a task of that name."""
    device: str | None = None

    @property
    def ranking(self) -> Ranking:
        return self.review.ranking

    @property
    def name(self) -> str:
        return self.review.task.name + (f" on {self.review.arch}" if self.review.arch else "") + self.origin

    @property
    def best(self) -> Contender | None:
        return self.ranking.best if self.review.is_settled else None

    @property
    def leaders(self) -> list[Contender]:
        """The best attempt and each benchmark's winner, each once."""
        return list(dict.fromkeys(filter(None, [self.best, *(winner.one for winner in self.winners)])))

    @property
    def modelled(self) -> bool:
        return any(one.entry.modelled for one in self.ranking.contenders)

    @cached_property
    def names(self) -> dict[Benchmark, str]:
        return column_names(self.ranking)

    def item(self, one: Contender) -> str:
        return f"{self.review.task.source_id}:{one.entry.key}"

    def link(self, one: Contender, benchmark: Benchmark = None, **choices: str | None) -> str:
        """Return the link to an attempt, on this benchmark if it has it."""
        result = one.results.get(benchmark)
        arch = self.review.arch
        if result is None:
            return window_link(self.item(one), arch=arch, device=self.device, **choices)
        return window_link(result.item, benchmark=result.benchmark, arch=arch, device=self.device, **choices)

    def link_against(self, one: Contender, other: Contender) -> str:
        """Return the link to an attempt with another as its reference, on the first benchmark that both have."""
        shared = next((name for name in one.results if name in other.results), None)
        reference = other.results[shared].item if shared in other.results else self.item(other)
        return self.link(one, shared, reference=reference)

    @cached_property
    def by_outcome(self) -> dict[str | None, list[Contender]]:
        groups: dict[str | None, list[Contender]] = {outcome: [] for outcome in (*OUTCOMES, None)}
        for one in self.ranking.contenders:
            groups[outcome_of(one)].append(one)
        return groups

    @property
    def has_outcomes(self) -> bool:
        """Whether the attempts were tested. A profiler's files do not say so."""
        return len(self.by_outcome[None]) < len(self.ranking.contenders)

    @cached_property
    def suspicious(self) -> list[Contender]:
        return [one for one in self.ranking.contenders if one.has_passed and one.too_good]

    @cached_property
    def unchecked(self) -> list[Contender]:
        return [one for one in self.ranking.contenders if one.unchecked]

    @property
    def speedup(self) -> float | None:
        return self.ranking.speedup(self.best) if self.best else None

    @property
    def time_ns(self) -> float | None:
        """The geometric mean of the best attempt's times."""
        return self.ranking.mean_time_ns(self.best) if self.best else None

    @property
    def basis_words(self) -> str:
        return BASIS_WORDS[self.ranking.basis]

    @property
    def worst(self) -> tuple[Benchmark, float] | None:
        return self.ranking.worst(self.best) if self.best else None

    @cached_property
    def worst_case(self) -> WorstCase | None:
        if (best := self.best) is None:
            return None
        cases = [
            WorstCase(loss.scope, loss.speedup, self.link(best, name, scope=loss.scope))
            for name, result in best.results.items()
            for loss in result.losses
            if loss.reference is None
        ]
        if self.worst and len(best.results) > 1:
            name, speedup = self.worst
            cases.append(WorstCase(self.names[name], speedup, self.link(best, name)))
        return min(cases, key=lambda case: case.speedup, default=None)

    @property
    def tone(self) -> str:
        """How the speed-up is coloured. It is no win where a part of it, or `torch.compile`, says otherwise."""
        if self.doubts:
            return "doubted"
        tone, worst, best = speedup_tone(self.speedup), self.worst_case, self.best
        others = [worst.speedup if worst else None, best.entry.over_compile if best else None]
        return "even" if tone == "good" and "bad" in map(speedup_tone, others) else tone

    @cached_property
    def main(self) -> tuple[Benchmark, BenchmarkResult] | None:
        """The best attempt's longest profiled benchmark, which its bound and its floor are given for."""
        profiled = [found for found in self.best.results.items() if found[1].facts] if self.best else []
        return max(profiled, key=lambda found: found[1].gpu.time_ns if found[1].gpu else 0, default=None)

    @property
    def model(self) -> ModelFacts | None:
        return self.main[1].model if self.main and self.review.task.is_lone else None

    @property
    def worst_operator(self) -> tuple[str, float] | None:
        return next(iter(self.model.savings.items()), None) if self.model and self.model.savings else None

    @property
    def why_no_worst_operator(self) -> str:
        if not self.speedup:
            return "no reference"
        if self.model is None:
            return "not compared"
        if self.model.savings is None:
            return f"not compared: {_OBSTACLES[self.model.obstacle]}"
        new_ns = self.model.unpaired_ns
        return f"none, but {duration(new_ns)} has no twin" if new_ns else "none"

    @property
    def bound(self) -> str | None:
        facts = self.main[1].facts if self.main else None
        if facts is None:
            return "no profile" if self.best else None
        return facts.bound_badge or facts.bound_words

    @property
    def bounds_differ(self) -> bool:
        """Whether the best attempt has another bound on another benchmark."""
        results = self.best.results.values() if self.best else ()
        return len({result.facts.bound for result in results if result.facts}) > 1

    @property
    def above_floor(self) -> float | None:
        return self.main[1].facts.above_floor if self.main and self.main[1].facts else None

    @cached_property
    def winners(self) -> list[Winner]:
        by_benchmark = self.ranking.by_benchmark if self.review.is_settled else {}
        return [
            Winner(name, times[0][0], times[0][1].time_ns, self.ranking.tied_with_winner[name])
            for name, times in by_benchmark.items()
            if times
        ]

    @cached_property
    def tied_with(self) -> list[Contender]:
        """The attempts that the best is within noise of, the fastest first."""
        ranking, best = self.ranking, self.best
        return [one for one in ranking.order[1:] if best and ranking.is_clear(best, one) is False]

    @cached_property
    def doubts(self) -> list[str]:
        """The doubts about the best attempt. One that holds for only some benchmarks names the first."""
        if (best := self.best) is None:
            return []
        found: dict[str, list[Benchmark]] = {}
        for name, result in best.results.items():
            for doubt in doubts_words(result.doubts):
                found.setdefault(doubt, []).append(name)
        doubts = [
            doubt if len(names) == len(best.results) else f"On “{self.names[names[0]]}”: {doubt}"
            for doubt, names in found.items()
        ]
        return [*self._doubts_of_the_ranking(best), *doubts]

    def _doubts_of_the_ranking(self, best: Contender) -> list[str]:
        doubts = [_OTHER_PROGRAM] if self._may_be_another_program(best) else []
        is_said = any(UNCHECKED in result.doubts for result in best.results.values())
        return [*doubts, doubt_words(UNCHECKED)] if self.ranking.is_all_unchecked and not is_said else doubts

    def _may_be_another_program(self, best: Contender) -> bool:
        """Return whether only a shared folder says that the best run did the same work as the others."""
        if not self.ranking.is_sweep or self.review.task.has_sizes:
            return False
        others = [one for one in self.ranking.order if one is not best]
        return bool(others) and not any(_kernel_stems(best) & _kernel_stems(one) for one in others)

    @property
    def why_no_best(self) -> str:
        if not self.review.is_settled:
            return "reading…"
        if self.review.task.is_lone and not any(one.results for one in self.ranking.contenders):
            return "unreadable"
        if self.suspicious or self.unchecked:
            return "none that can be believed"
        if any(one.has_passed for one in self.ranking.contenders):
            return "none has a time"
        return "none is correct" if self.has_outcomes else "none is known to be correct"

    @cached_property
    def remarks(self) -> list[Remark]:
        """What the reader should know before trusting the row, the gravest first."""
        left_out = [*self._on_the_too_good(), *self._on_the_unchecked(), *self._on_the_unreadable()]
        untested = [one for one in self.by_outcome[None] if not one.has_passed]
        text = f"Not ranked, since no status says whether they are correct: {titles(untested)}."
        notes = [Remark("note", text, self.link(untested[0]))] if untested else []
        if (best := self.best) is None:
            return [*left_out, *notes]
        doubts = [
            Remark("doubt", f"{best.entry.title}: {doubt}", self.link(best), doubt)
            for doubt in self._doubts_of_the_ranking(best)
        ]
        return [
            *left_out,
            *doubts,
            *self._on_the_doubted(best),
            *self._on_the_best(best),
            *self._on_the_ranking(),
            *notes,
        ]

    def _on_the_too_good(self) -> Iterator[Remark]:
        for first, *others in grouped(self.suspicious, lambda one: one.too_good[0].kind).values():
            name = next(name for name, result in first.results.items() if result.too_good)
            text = f"{self._run_title(first, name)} is not ranked. {doubt_words(first.too_good[0])}"
            likewise = f" Likewise {titles(others)}." if others else ""
            yield Remark("too good", text + likewise, self.link(first, name))

    def _on_the_unreadable(self) -> Iterator[Remark]:
        runs = [self._run_title(one, size) for one in self.ranking.contenders for size in one.unreadable]
        if runs and not self.review.task.is_lone:
            yield Remark("doubt", f"Unreadable, and not ranked: {listed(runs)}.")

    def _on_the_doubted(self, best: Contender) -> Iterator[Remark]:
        """Say each kind of doubt once, for the best and for every benchmark's winner that has it."""
        runs = [(best, name) for name in best.results]
        runs += [(winner.one, winner.benchmark) for winner in self.winners if winner.one is not best]
        kinds: dict[str, list[_Doubted]] = {}
        for one, name in runs:
            doubts = dict.fromkeys(one.results[name].doubts)
            for kind, doubt in zip(numbered((each.kind for each in doubts), " {}"), doubts, strict=True):
                kinds.setdefault(kind, []).append(_Doubted(one, name, doubt_words(doubt)))
        for alike in kinds.values():
            one, name, words = alike[0]
            text = f"{self._subjects([run for run in alike if run.words == words])}: {words}"
            if other_figures := [run for run in alike if run.words != words]:
                text += f" Likewise {self._subjects(other_figures)}."
            # Only the best's doubts may leave the task's row, where a question mark stays for them.
            is_general = all(run.one is best and run.words == words for run in alike)
            yield Remark("doubt", text, self.link(one, name), words if is_general else None)

    def _subjects(self, runs: Sequence[_Doubted]) -> str:
        """Name the attempts, each with its benchmarks unless these are all that it has."""
        subjects = []
        for one, own in grouped(runs, lambda run: run.one).items():
            names = listed([f"“{self.names[run.benchmark]}”" for run in own], _MOST_NAMED)
            subjects.append(one.entry.title + ("" if len(own) == len(one.results) else f" on {names}"))
        return listed(subjects, _MOST_NAMED)

    def _on_the_unchecked(self) -> Iterator[Remark]:
        def title(one: Contender) -> str:
            if self.ranking.is_sweep:
                return self._run_title(one, one.unchecked[0])
            speedup = self.ranking.speedup(one) or self.ranking.speedup(one, "wall_clock")
            return f"{one.entry.title} at {ratio(speedup)}" if speedup else one.entry.title

        if found := self.unchecked:
            named = listed(list(map(title, found[:_MOST_NAMED])), _MOST_NAMED, len(found))
            link = self.link(found[0], found[0].unchecked[0])
            yield Remark("doubt", f"Unchecked, and not ranked: {named}. {WHY_UNCHECKED}", link)

    def _run_title(self, one: Contender, name: Benchmark) -> str:
        """Return the attempt's title, with the size if that is one run of a sweep."""
        return one.entry.title + (f" on “{self.names[name]}”" if self.ranking.is_sweep and name else "")

    def _on_the_best(self, best: Contender) -> Iterator[Remark]:
        title, worst = best.entry.title, self.worst
        if worst and speedup_tone(worst[1]) == "bad" and len(best.results) > 1:
            text = f"On “{self.names[worst[0]]}”, {title} is {faster_or_slower(worst[1])} than the reference."
            yield Remark("loss", text, self.link(best, worst[0]))
        for name, result in best.results.items():
            where = f" of “{self.names[name]}”" if len(best.results) > 1 else ""
            for loss in result.losses:
                text = f"In “{loss.scope}”{where}, {title} is {faster_or_slower(loss.speedup)} than {loss.against}."
                yield Remark("loss", text, self.link(best, name, scope=loss.scope, reference=loss.reference))
        if others := self.tied_with:
            text = f"{title} is within noise of {titles(others)}."
            yield Remark("note", text, self.link_against(best, others[0]))
        if self.ranking.kind == "gpu":
            by_wall = replace(self.ranking, only_wall_clock=True)
            gain = by_wall.gain(by_wall.best, best) if by_wall.best else None
            if by_wall.best and gain and by_wall.is_clear(by_wall.best, best) is not False:
                text = f"By wall clock, {by_wall.best.entry.title} is {ratio(gain)} faster than {title}."
                yield Remark("note", text, self.link_against(by_wall.best, best))

    def _on_the_ranking(self) -> Iterator[Remark]:
        ranking = self.ranking
        if unranked := [one for one in ranking.unranked if one.is_read and not one.unreadable]:
            lacking = [
                f"“{self.names[name]}”"
                for name in ranking.ranked_benchmarks
                if any(one.time(name, ranking.kind) is None for one in unranked)
            ]
            what = f"a time for {listed(lacking, _MOST_NAMED, between=' or ')}" if lacking else "a speed-up"
            what = "a time" if lacking and len(self.names) == 1 else what
            yield Remark(
                "note", f"Not ranked, for lack of {what}: {titles(unranked)}.", self.link(unranked[0])
            )
        left_out = [name for name in ranking.benchmarks if name not in ranking.ranked_benchmarks]
        if names := [f"“{self.names[name]}”" for name in left_out if ranking.by_benchmark[name]]:
            yield Remark(
                "note", f"The overall ranking leaves out {listed(names, _MOST_NAMED)}, which too few ran."
            )
        if ranking.references_differ:
            text = "The attempts' references took different times, so each is ranked by its speed-up over its own."
            yield Remark("note", text, general=text)
        if ranking.only_wall_clock:
            text = f"With over {MOST_READ} timed attempts, only the leaders' profiles are checked."
            yield Remark("note", text, general=text)
        facts = (result.facts for one in ranking.believable for result in one.results.values())
        if len(devices := sorted({one.device for one in facts if one and one.device})) > 1:
            yield Remark("doubt", f"The attempts ran on different devices: {listed(devices)}.")

    @property
    def warnings(self) -> list[str]:
        return [problem for one in self.ranking.contenders for problem in one.problems]

    @property
    def speedup_text(self) -> str:
        """The best attempt's speed-up or, without a reference, its time."""
        if self.speedup:
            return ratio(self.speedup) + "?" * bool(self.doubts)
        return duration(self.time_ns) + "?" * bool(self.doubts) if self.time_ns else ""

    @property
    def curve(self) -> list[tuple[float, float]]:
        """The corners of the best so far, as shares of the attempts made and of the final speed."""
        ranking = self.ranking
        if self.best is None or ranking.is_sweep or len(ranking.contenders) < 2:
            return []
        places = {one: index for index, one in enumerate(ranking.contenders)}
        return [
            (places[one] / (len(places) - 1), ranking.costs[self.best] / ranking.costs[one])
            for one in ranking.records
        ]


def task_views(
    reviews: Sequence[TaskReview], names: dict[str, str], device: str | None = None
) -> list[TaskView]:
    """Return a view of each review. `names` holds each source's short name, by its id."""
    found = origins([(review.task.name, review.task.source_id) for review in reviews], names)
    return [TaskView(review, origin, device) for review, origin in zip(reviews, found, strict=True)]


def split_remarks(views: Sequence[TaskView]) -> tuple[list[Remark], dict[TaskView, list[Remark]]]:
    """Return the remarks that several tasks share, each said once, and those that are left to each task."""
    said = [(view, remark) for view in views for remark in view.remarks if remark.general]
    shared = {}
    for text, alike in grouped(said, lambda found: found[1].general).items():
        if len(names := list(dict.fromkeys(view.name for view, _ in alike))) > 1:
            shared[text] = alike[0][1]._replace(text=f"{listed(names, _MOST_NAMED)}: {text}")
    own = {view: [remark for remark in view.remarks if remark.general not in shared] for view in views}
    return list(shared.values()), own


def _kernel_stems(one: Contender) -> set[str]:
    """Return the names of the largest kernels, without the template arguments and numbers that tuning changes."""
    return {re.split(r"[<(\d]", result.facts.kernel)[0] for result in one.results.values() if result.facts}


def titles(contenders: Sequence[Contender]) -> str:
    return listed([one.entry.title for one in contenders[:_MOST_NAMED]], _MOST_NAMED, len(contenders))
