"""The headline: is it faster, what limits it, and what to try."""

from collections.abc import Sequence

from markupsafe import Markup

from kernelfoundry_gui.analysis.timing.interval import CONFIDENCE
from kernelfoundry_gui.analysis.timing.iterations import NO_LOOP
from kernelfoundry_gui.analysis.timing.speedup import faster_or_slower
from kernelfoundry_gui.analysis.verdict import BOUND_RULE, describe_bound
from kernelfoundry_gui.export.page.render import render
from kernelfoundry_gui.export.page.shown import Focus, show
from kernelfoundry_gui.export.page.timing_words import basis_words, failure_words, unprofiled_words
from kernelfoundry_gui.export.summary import compared_times, mean_speedup
from kernelfoundry_gui.model.units import ratio
from kernelfoundry_gui.workspace.selection import Pair, benchmark_labels


def _tone(pair: Pair) -> str:
    comparison = pair.comparison
    if any(side.failure for side in pair.sides):
        return "void"
    if comparison is None or pair.speedup is None or comparison.speedup.significant is False:
        return "even"
    return "doubted" if pair.doubts else "good" if pair.speedup > 1 else "bad"


def _other_basis(pair: Pair) -> tuple[str, str] | None:
    """Return the argument and the text of the link that switches between iterations and totals."""
    times = [side.analysis.time for side in pair.profiled_sides]
    if pair.comparison and pair.comparison.speedup.basis == "wall_clock":
        return None
    if any(time.has_loop for time in times):
        return "totals", "Show totals"
    return (
        ("iterations", "Show per iteration") if any(t.ledger.iterations != NO_LOOP for t in times) else None
    )


def _contrary(pair: Pair, benchmarks: Sequence[Pair]) -> str | None:
    """Return a sentence on the benchmark that is slowest, where a win here would hide that it loses."""
    losses = [p for p in benchmarks if _tone(p) in ("bad", "doubted") and (p.speedup or 1) < 1]
    if not losses or (pair.speedup or 0) <= 1:
        return None
    worst = min(losses, key=lambda other: other.speedup or 1)
    label = benchmark_labels(pair.runs).get(worst.benchmark or "")
    return (
        f"On “{label}” it is {faster_or_slower(worst.speedup or 1)}. "
        f"The geometric mean over the benchmarks is {ratio(mean_speedup(benchmarks) or 1)}."
    )


def headline(pair: Pair, benchmarks: Sequence[Pair] = ()) -> Markup:
    main = show(pair.custom, Focus()) if pair.custom and pair.custom in pair.profiled_sides else None
    return render(
        "headline",
        pair=pair,
        main=main,
        tone=_tone(pair),
        bound=describe_bound(main.metrics, main.kernel) if main else None,
        bound_rule=BOUND_RULE,
        confidence=f"{100 * CONFIDENCE:g} %",
        ideal=pair.ideals.get("custom"),
        times=compared_times(pair),
        basis=basis_words(pair),
        other_basis=_other_basis(pair),
        failures=[failure_words(side) for side in pair.sides if side.failure],
        contrary=_contrary(pair, benchmarks),
        unprofiled=unprofiled_words(pair),
    )


def notices(warnings: Sequence[str], kind: str = "warning") -> Markup:
    return render("notices", warnings=warnings, kind=kind) if warnings else Markup()


def benchmarks(pairs: Sequence[Pair], current: str | None, clickable: bool = True) -> Markup:
    if len(pairs) < 2:
        return Markup()
    return render(
        "benchmarks",
        pairs=pairs,
        labels=benchmark_labels(pairs[0].runs),
        current=current,
        clickable=clickable,
        mean=mean_speedup(pairs),
        compared_times=compared_times,
    )
