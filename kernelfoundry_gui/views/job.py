"""A job of several ranks as every format leads with it: its time, its straggler and a row for each rank."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from markupsafe import Markup

from kernelfoundry_gui.analysis.changes.table import Change, largest
from kernelfoundry_gui.analysis.compare.jobs import JobComparison
from kernelfoundry_gui.analysis.findings.straggler import straggler
from kernelfoundry_gui.analysis.job import Job, Rank
from kernelfoundry_gui.support.options import option
from kernelfoundry_gui.support.units import DASH, duration, listed, plural
from kernelfoundry_gui.views.render import render
from kernelfoundry_gui.views.speedup import SpeedupView
from kernelfoundry_gui.workspace.jobs import leading_pairs, whole_jobs
from kernelfoundry_gui.workspace.pair import Pair, Side, benchmark_sets
from kernelfoundry_gui.workspace.selection import run_label

MOST_RANKS = 8


@dataclass(frozen=True)
class JobView:
    pair: Pair
    """The pair of the rank that is shown with the job."""
    job: JobComparison

    @property
    def title(self) -> str:
        """Such as `The job of 4 ranks`."""
        sides = [job for job in (self.job.custom, self.job.reference) if job]
        counts = [plural(count, "rank") for count in dict.fromkeys(len(job.ranks) for job in sides)]
        return f"The job of {' against '.join(counts)}"

    @property
    def figures(self) -> str:
        """Its verdict and times, or its time alone."""
        job = self.job
        if job.reference is None:
            has_loop = self.pair.sides[0].analysis.time.has_loop
            return duration(job.custom.time_ns) + (" per iteration" if has_loop else " in total")
        verdict = f"{job.verdict} {SpeedupView(self.pair).measure}" + (", in doubt" if job.is_doubted else "")
        return f"{verdict}, {duration(job.custom.time_ns)} against {duration(job.reference.time_ns)}"

    @property
    def sentence(self) -> str:
        pair = self.pair
        part = f", in {SpeedupView(pair).benchmark}" if pair.benchmark or pair.scope else ""
        return f"{self.title}{part}: {self.figures}."

    @property
    def stragglers(self) -> list[str]:
        """A sentence for each side that has a straggler. Without one, it names the rank that gives the time."""
        ours, theirs = _straggler_words(self.job.custom), _straggler_words(self.job.reference)
        slowest = self.job.custom.slowest
        said = (
            [ours or f"Its time is that of the slowest, {slowest.name}."]
            if len(self.job.custom.ranks) > 1
            else []
        )
        return [*said, *([f"In the reference, {theirs[0].lower()}{theirs[1:]}"] if theirs else [])]

    @property
    def above_a_rank(self) -> list[str]:
        """What to say above one rank's page, without the verdict or the straggler's finding that it has too."""
        job = self.job.custom
        shown = job.by_unit[self.pair.sides[0].run.unit]
        is_late = shown in job.stragglers
        name, others = (
            (f"the straggler, {shown.name}", self.stragglers[1:])
            if is_late
            else (shown.name, self.stragglers)
        )
        if has_its_jobs_verdict(self.pair):
            return [f"{self.title} has the same result as {name}, below.", *others]
        return [self.sentence, *others, *([f"Below is {name}."] if len(job.ranks) > 1 else [])]

    def table(self) -> tuple[list[str], list[list[str]]]:
        """Return the header, and a row for each rank or, of many, for the stragglers and the slowest."""
        job = self.job.custom
        kept = sorted(job.ranks, key=lambda rank: (rank not in job.stragglers, -rank.time_ns))[:MOST_RANKS]
        cells = [self._cells(rank) for rank in job.ranks if rank in kept]
        if more := len(job.ranks) - len(kept):
            cells.append({"Rank": f"{more:,} more"})
        return list(cells[0]), [[row.get(name, "") for name in cells[0]] for row in cells]

    def _cells(self, rank: Rank) -> dict[str, str]:
        times: dict[str, float | None] = {"Time": rank.time_ns}
        if reference := self.job.reference:
            times["Reference"] = next(
                (one.time_ns for one in reference.ranks if one.number == rank.number), None
            )
        times |= {"Own work": rank.own_ns, "Collectives": rank.collective_ns, "Waiting": rank.waiting_ns}
        name = rank.name + (" (straggler)" if rank in self.job.custom.stragglers else "")
        return {"Rank": name} | {heading: duration(ns) if ns else DASH for heading, ns in times.items()}


def has_its_jobs_verdict(pair: Pair) -> bool:
    """Return whether a rank's headline would read as its job's does."""
    job = pair.job
    if job is None or job.is_doubted != bool(pair.doubts):
        return False
    if job.reference:
        return pair.comparison is not None and pair.comparison.verdict == job.verdict
    return duration(job.custom.time_ns) == duration(SpeedupView(pair).times_ns[0])


def job_views(pairs: Sequence[Pair]) -> list[JobView]:
    return [JobView(pair, pair.job) for pair in leading_pairs(pairs) if pair.job]


def job_name(pair: Pair) -> str:
    """Return what a check calls the pair's job, which is the same for all its ranks."""
    side = pair.sides[0]
    return f"{side.label} ({run_label(replace(side.run, unit='the job'))})"


def job_html(pair: Pair) -> Markup:
    """Return the lines that stand above a rank's headline."""
    return render("job", view=JobView(pair, pair.job)) if pair.job else Markup()


def detailed_sets(pairs: Sequence[Pair]) -> list[list[Pair]]:
    """Return the `benchmark_sets` worth a table: of a job, its lead rank's and those with other kinds of doubt."""
    leads = {pair.job: pair for pair in leading_pairs(pairs)}

    def adds_something(pair: Pair) -> bool:
        lead = leads.get(pair.job, pair) if pair.job else pair
        return lead is pair or bool({one.kind for one in pair.doubts} - {one.kind for one in lead.doubts})

    return [own for own in benchmark_sets(pairs) if any(map(adds_something, own))]


def other_ranks_hint(pairs: Sequence[Pair]) -> str | None:
    has_others = any(len(job.custom.ranks) > 1 for job in whole_jobs(pairs))
    return f"For another rank's changes, give {option('unit')} 'rank N'." if has_others else None


def waited_ns(pair: Pair, change: Change) -> float:
    """Return the part of a change that is only more or less waiting for other ranks."""
    if len(pair.sides) < 2:
        return 0
    waits = []
    for side, portions in zip(pair.sides, (change.twins.custom, change.twins.reference), strict=True):
        rank = side.job.by_unit.get(side.run.unit) if side.job else None
        if rank is None or not all(part.kernel.number in rank.collectives for part in portions):
            return 0
        waits.append(min(rank.waiting_ns, sum(part.time_ns for part in portions)))
    low, high = sorted((0.0, change.delta_ns))
    return min(max(waits[0] - waits[1], low), high)


def waiting_words(pair: Pair, change: Change) -> str | None:
    """Return what follows a collective's name, where most of its change is waiting."""
    waited = waited_ns(pair, change)
    if not waited or 2 * abs(waited) < abs(change.delta_ns) or not pair.job:
        return None
    job = pair.job.custom if waited > 0 else pair.job.reference
    names = listed([rank.name for rank in job.stragglers], 3) if job and job.stragglers else "other ranks"
    return f"waits {duration(abs(waited))} {'longer' if waited > 0 else 'less'} for {names}"


def step_while_waiting(pair: Pair) -> str | None:
    """Return what to do next about a rank that waits for others, since no change to it would speed the job up."""
    job = pair.job.custom if pair.job else None
    if job is None or job.by_unit[pair.sides[0].run.unit] in job.stragglers:
        return None
    if job.stragglers:
        return f"Look at {job.stragglers[0].name}, which the other ranks wait for."
    worst = largest(pair.changes)
    is_waiting = worst and worst.delta_ns > 0 and waiting_words(pair, worst)
    return "Look at what delays the ranks: they wait for each other in turns." if is_waiting else None


def job_json(view: JobView) -> dict[str, object]:
    job, pair = view.job, view.pair
    run = pair.sides[0].run
    return {
        "label": pair.sides[0].label,
        "benchmark": run.benchmark,
        "arch": run.arch,
        "scope": pair.scope,
        "speedup": job.speedup,
        "significant": job.significant,
        "in_doubt": job.is_doubted,
        "verdict": " ".join([view.sentence, *view.stragglers]),
        "custom": _side_json(job.custom),
        "reference": job.reference and _side_json(job.reference),
    }


def job_columns(side: Side) -> dict[str, object]:
    """Return what a row of CSV says of its run's job."""
    job = side.job
    names = ", ".join(rank.name for rank in job.stragglers) if job else ""
    return {"job_time_ns": job.time_ns, "job_stragglers": names or None} if job else {}


def _side_json(job: Job) -> dict[str, object]:
    times = ("time_ns", "own_ns", "collective_ns", "waiting_ns")
    return {
        "time_ns": job.time_ns,
        "slowest": job.slowest.unit,
        "stragglers": [rank.unit for rank in job.stragglers],
        "ranks": [{"unit": rank.unit} | {name: getattr(rank, name) for name in times} for rank in job.ranks],
    }


def _straggler_words(job: Job | None) -> str | None:
    finding = straggler(job, job.stragglers[0]) if job and job.stragglers else None
    return finding.message if finding else None
