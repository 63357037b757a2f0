"""One kernel against its reference over its benchmarks, as the text that `compare` and a summary lay out."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from kernelfoundry_gui.analysis.findings import Finding, code_findings
from kernelfoundry_gui.model.names.cpp import clipped
from kernelfoundry_gui.support.units import DASH, duration, plural, ratio, signed_duration
from kernelfoundry_gui.views.changes import change_rows
from kernelfoundry_gui.views.doubts import doubts_words
from kernelfoundry_gui.views.kernel import KernelFinding, KernelView, said_once
from kernelfoundry_gui.views.lines.code_view import kernel_title, kernels_with_code
from kernelfoundry_gui.views.narrowing import EVERYTHING, Narrowing
from kernelfoundry_gui.views.operators import floor_sentence
from kernelfoundry_gui.views.reasons import lead_words, leading, no_reason, reason_views
from kernelfoundry_gui.views.speedup import SpeedupView
from kernelfoundry_gui.views.targets import gpu_names, why_across
from kernelfoundry_gui.views.why import why, why_reasons
from kernelfoundry_gui.views.words import scope_words
from kernelfoundry_gui.workspace.pair import ROLES, Pair, Side, mean_speedup, worst_loss

SPEEDUPS_HEADER = ("Benchmark", "Custom", "Reference", "Speed-up", "95 % interval", "Iterations", "Verdict")
CHANGES_HEADER = ("Kernel", "Status", "Calls", "Custom", "Reference", "Change")
MOST_CHANGES = 10
_MOST_DUMPS = 6
_MOST_REASONS = 2


class PlacedFinding(NamedTuple):
    place: str
    """Its kernel, and its benchmark if there are several."""
    finding: Finding


def comparison_title(pairs: Sequence[Pair], name_length: int = 10_000, is_short: bool = False) -> str:
    """Return the sides' names, their GPU and their marks. A short title has no reference and no GPU."""
    shown = next((pair for pair in pairs if pair.right), pairs[0])
    custom, reference = shown.sides[0], shown.right
    names = [clipped(side.label, name_length) + clipped(side.origin, name_length) for side in shown.sides]
    parts = [" against ".join(names[: 1 if is_short else 2])]
    gpus = " against ".join(names) if all(names := gpu_names(shown)) else custom.analysis.gpu.name
    machine = (not is_short and gpus) or custom.run.arch
    parts += [clipped(part, name_length) for part in (machine, custom.run.unit) if part]
    marks = [custom.failure.upper()] if custom.failure else []
    marks += ["TOO GOOD TO BE TRUE"] * any(pair.too_good and not pair.swapped for pair in pairs)
    marks += [f"the reference: {reference.failure}"] if reference and reference.failure else []
    marks += ["modelled, not measured"] * any(pair.modelled for pair in pairs)
    return " · ".join(parts) + "".join(f" [{mark}]" for mark in marks)


def speedup_row(view: SpeedupView) -> list[str]:
    pair, wall_clock = view.pair, view.basis != "wall_clock" and view.by_wall_clock
    counts = dict.fromkeys(str(side.analysis.iterations) for side in pair.sides)
    return [
        view.benchmark,
        *(duration(time) if time else DASH for time in view.times_ns),
        ratio(pair.speedup) + "?" * bool(pair.doubts) if pair.speedup else DASH,
        view.interval_text or DASH,
        ", ".join(counts) if view.basis == "iteration" else DASH,
        view.sentence + (f"; by wall clock {ratio(wall_clock)}" if wall_clock else ""),
    ]


def mean_rows(pairs: Sequence[Pair]) -> list[list[str]]:
    """Return the row of the geometric mean, or no row unless several benchmarks have a speed-up."""
    known = sum(bool(pair.speedup) for pair in pairs)
    if known < 2 or not (mean := mean_speedup(pairs)):
        return []
    remarks = [*filter(None, [pairs[0].item.entry.failure])] + ["in doubt"] * any(p.doubts for p in pairs)
    remarks += [f"of {known} out of {plural(len(pairs), 'benchmark')}"] * (known < len(pairs))
    return [["geometric mean", "", "", ratio(mean), "", "", "; ".join(remarks)]]


def basis_lines(pairs: Sequence[Pair]) -> list[str]:
    """Return what each speed-up is based on, and its largest change."""
    lines = {}
    for view in map(SpeedupView, pairs):
        own = [f"Times are {view.basis_words}."] if view.pair.speedup else []
        own += filter(None, [view.beside])
        own += filter(None, [_why_line(view.pair)])
        lines[view.benchmark] = [*own, *filter(None, [scope_words(view.pair)])]
    return _by_benchmark(lines)


def _why_line(pair: Pair) -> str | None:
    """Return the Why line, unless the verdict has said as much, and the reasons that neither has given."""
    if across := why_across(pair):
        return across
    has_several = len(pair.joined_changes) > 1
    lead = (why(pair) if has_several else None) or no_reason(pair)
    said = (why_reasons(pair) if has_several else []) or pair.reasons
    said = said if not has_several or lead_words(said) in (lead or "") else []
    rest = [one for one in pair.reasons if one not in leading(said) and one.variant != "fused"]
    further = [one.message for one in reason_views(pair, rest[:_MOST_REASONS])]
    return " ".join(filter(None, [lead, *further])) or None


def method_lines(pairs: Sequence[Pair]) -> list[str]:
    """Return what each speed-up is based on, and what else there is to compare."""
    lines = {}
    for view in map(SpeedupView, pairs):
        own = [f"Times are {view.basis_words}."] if view.pair.speedup else []
        own += [f"No interval: {view.why_no_interval}."] if view.pair.speedup and view.why_no_interval else []
        own += (
            [f"By wall clock: {ratio(view.by_wall_clock)}."]
            if view.by_wall_clock and view.basis != "wall_clock"
            else []
        )
        lines[view.benchmark] = [*own, *filter(None, [scope_words(view.pair)])]
    return _by_benchmark(lines)


def doubt_lines(pairs: Sequence[Pair]) -> list[str]:
    return _by_benchmark(
        {SpeedupView(p).benchmark: [f"Doubt: {doubt}" for doubt in doubts_words(p.doubts)] for p in pairs}
    )


def losing_scopes(scopes: Mapping[Pair, Sequence[Pair]]) -> Iterator[str]:
    """Yield a sentence for each run whose speed-up hides that one of its named ranges is slower."""
    for pair, ranges in scopes.items():
        if worst := worst_loss(pair, ranges):
            yield f"In “{worst.scope}”, {pair.sides[0].label} is {SpeedupView(worst).sentence}."


def floor_lines(pairs: Sequence[Pair]) -> list[str]:
    """Return how far each benchmark is from the least time that its computation needs, where that is known."""
    lines = {}
    for pair in pairs:
        ideal, left = pair.ideals.get("custom"), pair.left
        if ideal and ideal.verdict:
            text: str | None = (
                f"{ideal.verdict} of {duration(ideal.at_measured.floor_ns)}. {ideal.remark or ''}"
            )
        else:
            text = floor_sentence(left) if left and left in pair.profiled_sides else None
        lines[SpeedupView(pair).benchmark] = [f"Floor: {text.strip()}"] if text else []
    return _by_benchmark(lines)


def _by_benchmark(lines: dict[str, list[str]]) -> list[str]:
    """Return the lines, each after its benchmark. What holds for every benchmark is said once."""
    shared = set.intersection(*map(set, lines.values())) if lines else set()
    named = (line if line in shared else f"{label}: {line}" for label, own in lines.items() for line in own)
    return list(dict.fromkeys(named))


def changes_title(pair: Pair, pairs: Sequence[Pair]) -> str:
    title = "Changes" if pair.reading in (None, "gpu") else "Changes of GPU time"
    return f"{title} in {SpeedupView(pair).benchmark}" if len(pairs) > 1 else title


def largest_changes(
    pair: Pair, most: int = MOST_CHANGES, narrowing: Narrowing = EVERYTHING
) -> list[list[str]]:
    """Return the largest changes and the sum of the rest, or no rows for a run of one kernel."""
    if len(pair.changes) < 2:
        return []
    every = dict(zip(change_rows(pair), pair.joined_changes, strict=True))
    shown = {row: every[row] for row in narrowing.kept(every, lambda row: row.kernels)[:most]}
    rows = [
        [
            *(row.label, row.status_text, row.calls_text),
            *(duration(time) if (time := row.time_ns(role)) else DASH for role in ROLES),
            signed_duration(change.delta_ns),
        ]
        for row, change in shown.items()
    ]
    if rest := [change for row, change in every.items() if row not in shown]:
        before, after = sum(one.reference_ns for one in rest), sum(one.custom_ns for one in rest)
        times = duration(after), duration(before), signed_duration(after - before)
        rows.append([f"{len(rest):,} more", "", "", *times])
    return rows


def placed_findings(pairs: Sequence[Pair], narrowing: Narrowing = EVERYTHING) -> list[PlacedFinding]:
    """Return the causes found on the left side, each kind once for a kernel, in the order of the benchmarks."""
    found: dict[tuple[str, ...], PlacedFinding] = {}
    for pair in pairs:
        for name, finding in _findings_of(pair, narrowing):
            place = ", ".join(filter(None, [name, SpeedupView(pair).benchmark if len(pairs) > 1 else ""]))
            found.setdefault((finding.id, finding.action, name), PlacedFinding(place, finding))
    return list(found.values())


def side_findings(side: Side, narrowing: Narrowing) -> list[KernelFinding]:
    """Return all that was found in the named kernels, or else the causes in the run and its largest kernels."""
    if narrowing.name is None:
        return KernelView(side, None).findings_with_the_runs
    analysis = side.analysis
    largest = sorted(analysis.kernels, key=lambda kernel: -(analysis.share(kernel) or 0))
    kernels = narrowing.kept(largest, lambda kernel: [kernel])
    return said_once(one for kernel in kernels for one in KernelView(side, kernel).findings)


def _findings_of(pair: Pair, narrowing: Narrowing) -> Iterator[tuple[str, Finding]]:
    """Yield the left side's findings with their kernels' names. Without a profile, its first dumps give them."""
    if (side := pair.left) is None:
        return
    if side in pair.profiled_sides:
        for one in side_findings(side, narrowing):
            run = "" if one.finding.where else "the whole run"
            yield one.kernel.display_name(with_shape=False) if one.kernel else run, one.finding
        return
    for named in kernels_with_code(side)[:_MOST_DUMPS]:
        for finding in code_findings(side.code.of(named.kernel)):
            yield kernel_title(side, named.kernel.base_name), finding
