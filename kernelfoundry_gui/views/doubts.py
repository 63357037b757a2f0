"""Doubts in words. Each sentence gives the other reading, and how to settle it."""

import string
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from kernelfoundry_gui.analysis.compare.doubt import Doubt, Kind, Outcome
from kernelfoundry_gui.analysis.timing.speedup import faster_or_slower
from kernelfoundry_gui.support.options import option
from kernelfoundry_gui.support.units import duration, listed, percent, plural
from kernelfoundry_gui.workspace.selection import file_time

_COLLECT_A_TRACE = "A trace (unitrace --chrome-kernel-logging) would settle it."
_LITTLE_WORK = (
    "Too good to be true: {name} moves {bytes:share} of {other_name}'s bytes and runs {slots:share} of its slots, "
    "so it may skip the work. Check its output on fresh random inputs."
)
_SENTENCES: dict[Kind, str] = {
    "same-work": "The sides' steps did different work, and on the {common:whole} that they have in common the result "
    "is {other}",
    "more-calls": "The {side} calls the same kernels {times:.3g} times as often, and on the same work the result "
    "is {other}",
    "elapsed": "By elapsed time, which sees the host and overlap, the result is {other}",
    "counts": "The iterations may be {counts:both}, and the result is then {other}",
    "recorded-counts": "The runs themselves record {counts:both} iterations, and the result is then {other}",
    "totals": "With set-up and warm-up, the result is {other}",
    "loop-outside": "{kernels:names} repeats outside a loop, and with all such work the result is {other}",
    "table": "A table cannot tell the loop's calls of {kernels:names} from set-up, so the result may be {other}. "
    + _COLLECT_A_TRACE,
    "first-steps": "The sides have {counts:both} steps, and over the first ones that both have the result is {other}. "
    "Record the same steps, or record shapes.",
    "warm-up": "Without a slow first iteration, the result is about {other}. Profile again after a warm-up.",
    "several-loops": "The {side} has {loops} separate loops of {count:iteration}, which are added up. "
    "If some are tuning or validation, profile it without them.",
    "lost-time": "The {side} may have taken longer than is counted. {gap} Profile it again to settle it.",
    "untimed": "The {side} has launches of {kernels:names} without a usable time, so its true time may differ. "
    "Profile it again to settle it.",
    "samples": "The {side}'s times are sums of samples, which fall short by up to a sample for each launch and miss "
    f"short kernels. {_COLLECT_A_TRACE}",
    "counters": "With the times taken without counters, the result is {other}. Compare two traces that were "
    "collected without counters to settle it.",
    "unseen-commands": "The {side} ran {count:command}{has_loop:per} that counters do not time, such as copies or "
    f"fills, so it may be slower than is counted. {_COLLECT_A_TRACE}",
    "unseen-copies": "The {other_side}'s copies and fills are counted, but the {side}'s profile cannot show any. "
    + _COLLECT_A_TRACE,
    "wall-clock": "By wall clock the result is {other}. That includes host work, which GPU time leaves out. "
    "Look for gaps between launches in the trace, and check the iterations.",
    "nothing-shared": "The sides ran other programs, batches or sizes, and have next to no work in common. "
    "Profile both on the same input, or accept that with --reading gpu.",
    "no-sizes": "The profiles have neither shapes nor grids, so the sides may have run other batches. "
    "Record with shapes.",
    "mixed-sizes": "The profile mixes problem sizes, so its GPU times are not this benchmark's and cannot confirm "
    "the speed-up. Profile with unitrace, or one size at a time.",
    "other-benchmarks": "Different benchmarks are compared: “{ours}” and “{theirs}”. Their problem sizes may differ: "
    "profile both sides on one.",
    "lone-benchmarks": "Only one side ran {labels:quoted}, where the result may be another. Profile both on the same "
    "benchmarks.",
    "unit-counts": "The sides ran in different numbers of processes or devices, {counts:both}, and {ours} is set "
    "against {theirs}. If one crashed, or the work is shared out differently, that is not the program's speed-up. "
    "Check that both ended normally, or choose one with --unit.",
    "other-unit": "By the order in which they started, {ours} is set against {theirs}, but its kernels are those of "
    "another process.",
    "outdated": "The newest run{is_reference:whose} left no profile that can be read. These figures "
    "are from before it, {ended_ns:date}. {failure}",
    "little-work": _LITTLE_WORK,
    "less-than-stand-in": _LITTLE_WORK + " {other_name} stands in for the reference, which was not profiled.",
    "below-floor": "Too good to be true: the {side} takes {time_ns:duration}, below the computation's floor of "
    "{floor_ns:duration}, and no warm cache explains it. Check its output, its iterations, and that the graph is "
    "this benchmark's.",
    "unchecked": "Its lead is large enough to be skipped work, and no counters show that it does the work. "
    "Check its output on fresh random inputs, or profile both sides.",
    "not-compared": "It could not be compared with {name}. {error}",
    "slower-than-rival": "Once both sides' iterations are settled together, it is {other}.",
}
_FORMATS: dict[str, Callable[[Any], str]] = {
    **{noun: lambda count, noun=noun: plural(count, noun) for noun in ("iteration", "command")},
    "flag": lambda counts: ",".join(map(str, counts)),
    "both": lambda counts: " and ".join(f"{count:,}" for count in counts),
    "names": lambda names: listed(names, 3),
    "quoted": lambda names: listed([f"“{name}”" for name in names], 3),
    "share": lambda share: percent(100 * share, 2),
    "whole": lambda share: percent(100 * share, 0),
    "per": lambda has_loop: " per iteration" if has_loop else "",
    "whose": lambda is_reference: " of the reference" if is_reference else "",
    "duration": duration,
    "date": file_time,
}


class _Wording(string.Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        return _FORMATS[format_spec](value) if format_spec in _FORMATS else format(value, format_spec)


def reading_words(reading: Outcome) -> str:
    times = " ({} against {})".format(*map(duration, reading.times_ns)) if reading.times_ns else ""
    return faster_or_slower(reading.factor) + times


class Remedy(NamedTuple):
    """The option that settles a doubt by taking its other reading."""

    name: str
    value: str = ""


def remedy_of(doubt: Doubt) -> Remedy | None:
    if doubt.kind in ("counts", "recorded-counts"):
        return Remedy("iterations", _FORMATS["flag"](dict(doubt.facts)["counts"]))
    return _REMEDIES.get(doubt.kind)


_REMEDIES: dict[Kind, Remedy] = {
    "same-work": Remedy("reading", "same-work"),
    "more-calls": Remedy("reading", "same-work"),
    "elapsed": Remedy("reading", "elapsed"),
    "totals": Remedy("totals"),
    "loop-outside": Remedy("totals"),
}


def claim_words(doubt: Doubt) -> str:
    """Return the doubt without the option that settles it. A page has a link in its place."""
    other = doubt.other and reading_words(doubt.other)
    return _Wording().format(_SENTENCES[doubt.kind], other=other, **dict(doubt.facts))


def doubt_words(doubt: Doubt) -> str:
    text = claim_words(doubt)
    if remedy := remedy_of(doubt):
        text += f"; {f'{option(remedy.name)} {remedy.value}'.strip()} settles it."
    if doubt.rival is None:
        return text
    if doubt.kind in ("little-work", "below-floor"):
        return f"{text} Here {doubt.rival} is the reference."
    return f"With {doubt.rival} as its reference: {text}"


def doubts_words(doubts: Iterable[Doubt]) -> list[str]:
    return [doubt_words(doubt) for doubt in doubts]
