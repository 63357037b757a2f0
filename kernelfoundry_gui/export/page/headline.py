"""The headline: is it faster, what limits it, and what to try."""

from collections.abc import Sequence

from markupsafe import Markup

from kernelfoundry_gui.analysis.comparison import CONFIDENCE
from kernelfoundry_gui.analysis.ideal import Ideal
from kernelfoundry_gui.analysis.verdict import BOUND_RULE, describe_bound
from kernelfoundry_gui.export.page.render import render
from kernelfoundry_gui.export.page.shown import Focus, show
from kernelfoundry_gui.export.summary import mean_speedup
from kernelfoundry_gui.workspace.selection import Pair, benchmark_labels


def _tone(pair: Pair) -> str:
    comparison = pair.comparison
    if any(side.correct is False for side in pair.sides):
        return "void"
    if comparison is None or comparison.speedup is None or comparison.significant is False:
        return "even"
    return "good" if comparison.speedup > 1 else "bad"


def headline(pair: Pair, ideal: Ideal | None = None) -> Markup:
    main = show(pair.custom, Focus()) if pair.custom else None
    return render(
        "headline",
        pair=pair,
        main=main,
        tone=_tone(pair),
        bound=describe_bound(main.metrics, main.kernel) if main else None,
        bound_rule=BOUND_RULE,
        confidence=f"{100 * CONFIDENCE:g} %",
        ideal=ideal,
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
    )
