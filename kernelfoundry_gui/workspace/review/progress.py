"""A task's ranking from what has been read so far, and what to read next."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from kernelfoundry_gui.analysis.review.ranking import Ranking
from kernelfoundry_gui.analysis.review.results import Contender
from kernelfoundry_gui.analysis.review.unchecked import with_unchecked
from kernelfoundry_gui.workspace.review.contenders import search_contenders, sweep_contenders
from kernelfoundry_gui.workspace.review.memory import TaskMemory
from kernelfoundry_gui.workspace.review.reading import KnownAttempt
from kernelfoundry_gui.workspace.review.rivals import Duel, Findings, lead_duels, work_duels
from kernelfoundry_gui.workspace.review.tasks import Task

MOST_READ = 200
"""A task with more timed attempts is ranked by wall clock, and only its leaders' profiles are read."""
_LEADERS = 3
_LOGS_AT_ONCE = 200

Chore = Callable[[], None]


@dataclass(frozen=True, eq=False)
class TaskReview:
    task: Task
    arch: str | None
    """Set where the task ran on several architectures, each of which has a review of its own."""
    ranking: Ranking
    reasons: Mapping[str, str | None]
    """Why each failed attempt failed, by key, as far as the logs have been read."""
    is_settled: bool
    """Whether the best and the winners have been checked, so that they can be named."""


@dataclass(frozen=True, eq=False)
class TaskProgress:
    reviews: list[TaskReview]
    urgent: list[Chore]
    """What it takes to name the best."""
    logs: list[Chore]
    """What it takes to say why attempts failed."""
    rest: list[Chore]

    @property
    def chores(self) -> list[Chore]:
        return [*self.urgent, *self.logs, *self.rest]


def task_progress(memory: TaskMemory, task: Task) -> TaskProgress:
    attempts = list(memory.attempts.values())
    unread = {key: one for key, one in memory.attempts.items() if not one.is_read}
    # A job's history shows every attempt's GPU time.
    reads_all = task.job is not None or sum(bool(one.stored.times) for one in attempts) <= MOST_READ
    untimed = [key for key, one in unread.items() if not one.stored.times]
    rankings, duels = _rankings(memory, task, attempts, reads_all, is_final=not unread)
    reviews, urgent = [], dict.fromkeys(untimed)
    for arch, ranking in rankings.items():
        leaders = [one.entry.key for one in _leaders(ranking) if one.entry.key in unread]
        urgent |= dict.fromkeys(leaders)
        shown_arch = (arch or "unknown") if len(rankings) > 1 else None
        is_settled = not (leaders or untimed or duels)
        reviews.append(TaskReview(task, shown_arch, ranking, dict(memory.reasons), is_settled))
    records = [one.entry.key for ranking in rankings.values() for one in ranking.records]
    rest = dict.fromkeys([*records, *(unread if reads_all else ())])
    failed = [
        one for key, one in memory.attempts.items() if one.stored.entry.failure and key not in memory.reasons
    ]
    batches = (failed[start : start + _LOGS_AT_ONCE] for start in range(0, len(failed), _LOGS_AT_ONCE))
    return TaskProgress(
        reviews,
        [*(partial(memory.read, unread[key]) for key in urgent), *(partial(memory.settle, d) for d in duels)],
        [partial(memory.read_logs, batch) for batch in batches],
        [partial(memory.read, unread[key]) for key in rest if key in unread and key not in urgent],
    )


def _rankings(
    memory: TaskMemory, task: Task, attempts: list[KnownAttempt], reads_all: bool, is_final: bool
) -> tuple[dict[str | None, Ranking], list[Duel]]:
    """Return the rankings with what the direct comparisons found, and the comparisons yet to be made."""

    def rank() -> dict[str | None, Ranking]:
        if task.places or task.lost:
            return {None: Ranking(with_unchecked(sweep_contenders(attempts, task)), is_sweep=True)}
        by_arch = search_contenders(attempts, memory.has_own_reference)
        return {
            arch: Ranking(with_unchecked(some), only_wall_clock=not reads_all)
            for arch, some in by_arch.items()
        }

    rankings = rank()
    for find in (work_duels, lead_duels) if is_final else ():
        duels = [duel for ranking in rankings.values() for duel in find(ranking)]
        if due := [duel for duel in duels if duel not in memory.findings]:
            return rankings, due
        if findings := {duel: memory.findings[duel] for duel in duels if any(memory.findings[duel])}:
            attempts = [_with_findings(attempt, findings) for attempt in attempts]
            rankings = rank()
    return rankings, []


def _leaders(ranking: Ranking) -> list[Contender]:
    winners = [one for times in ranking.by_benchmark.values() for one, _ in times[:1]]
    return [*ranking.order[:_LEADERS], *winners]


def _with_findings(attempt: KnownAttempt, findings: Mapping[Duel, Findings]) -> KnownAttempt:
    results = attempt.results
    for duel, found in findings.items():
        results = tuple(found.added_to(one) if duel.is_of(one) else one for one in results)
    return attempt._replace(results=results)
