"""The three lines that answer: how much, why, and what to try next. The window and the terminal share them."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from kernelfoundry_gui.analysis.differences import SAME
from kernelfoundry_gui.analysis.timing.speedup import faster_or_slower
from kernelfoundry_gui.analysis.verdict import explain_bound
from kernelfoundry_gui.model.catalog import FAILURE_REMEDIES
from kernelfoundry_gui.support.units import duration, percent, ratio
from kernelfoundry_gui.views.categories import largest_categories
from kernelfoundry_gui.views.changes import winnable_rows
from kernelfoundry_gui.views.job import step_while_waiting
from kernelfoundry_gui.views.kernel import Focus, KernelFinding, KernelView, focused
from kernelfoundry_gui.views.lines.changes import leading_change
from kernelfoundry_gui.views.reasons import SAME_FIGURE, lead_words, no_reason
from kernelfoundry_gui.views.speedup import SpeedupView, unprofiled_words
from kernelfoundry_gui.views.targets import gpu_names, next_across
from kernelfoundry_gui.views.why import why, why_reasons, why_row
from kernelfoundry_gui.views.words import failure_words
from kernelfoundry_gui.workspace.pair import Pair, worst_loss

# Within this factor of its floor, a run has little left to win.
_AT_THE_FLOOR = 1.25
_NO_TIMES = (
    "There is no profile, so there are no times. Open one as well, and its kernels are matched by name."
)
_LARGE_SHARE, _WORTH_A_STEP = 0.1, 0.01
_AT_A_ROOF = ("dram-saturated", "pipe-saturated")


class Loss(NamedTuple):
    """What speaks against a verdict, such as `twice as slow in` and `decode`."""

    words: str
    name: str
    choice: str | None = None
    """The choice that shows it, with `value`."""
    value: str | None = None


class Answer:
    def __init__(self, pair: Pair, benchmarks: Sequence[Pair] = (), scopes: Sequence[Pair] = ()) -> None:
        self.pair, self.speedup = pair, SpeedupView(pair)
        self._benchmarks, self._scopes = benchmarks, scopes if pair.scope is None else ()
        self.is_timed_out = any(side.failure == "timed out" for side in pair.sides)

    @cached_property
    def main(self) -> KernelView | None:
        left = self.pair.left
        return focused(left, Focus()) if left and left in self.pair.profiled_sides else None

    @property
    def has_times(self) -> bool:
        return self.pair.left is not None and not self.pair.left.item.entry.only

    @property
    def verdict(self) -> str:
        pair = self.pair
        if pair.left is None:
            return capitalized(pair.item.entry.failure or "nothing to show")
        if only := pair.left.item.entry.only:
            return "Stall samples" if only == "stalls" else "Two builds" if pair.right else "Compiled code"
        if pair.comparison:
            return capitalized(pair.comparison.verdict)
        if self.is_timed_out:
            return "Timed out" if pair.left.failure == "timed out" else "The reference timed out"
        return duration(self.speedup.times_ns[0])

    @property
    def measure(self) -> str:
        """What the verdict is of, such as `in GPU time`."""
        left = self.pair.left
        if self.pair.speedup:
            return self.speedup.measure
        if left is None or not self.has_times or self.is_timed_out or self.pair.comparison:
            return ""
        if not left.run.is_profiled:
            return "by wall clock"
        return "of GPU time per iteration" if left.analysis.time.has_loop else "of GPU time in all"

    @cached_property
    def losses(self) -> list[Loss]:
        """What the verdict would hide: the worst scope and benchmark, elapsed time and `torch.compile`."""
        losses = []
        if worst := worst_loss(self.pair, self._scopes):
            losses.append(
                Loss(f"{faster_or_slower(worst.speedup or 1)} in", worst.scope or "", "scope", worst.scope)
            )
        if worst := worst_loss(self.pair, self._benchmarks):
            name = SpeedupView(worst).benchmark
            losses.append(
                Loss(f"{faster_or_slower(worst.speedup or 1)} on", name, "benchmark", worst.benchmark)
            )
        for one in self.pair.doubts:
            if one.kind == "elapsed" and one.other and one.other.factor < 1:
                losses.append(
                    Loss(f"{faster_or_slower(one.other.factor)} in", "elapsed time", "reading", "elapsed")
                )
        if self.pair.loses_to_compile and (over := self.pair.over_compile):
            losses.append(Loss(f"{faster_or_slower(over)} than", "torch.compile by wall clock"))
        return losses

    @property
    def tone(self) -> str:
        return "doubted" if self.losses and self.speedup.tone == "good" else self.speedup.tone

    @property
    def gpu_names(self) -> list[str]:
        return gpu_names(self.pair)

    @property
    def how_much(self) -> str:
        """The first line as plain text."""
        text = f"{self.verdict} {self.measure}".strip() + (
            f" in {self.pair.scope}" if self.pair.scope else ""
        )
        if len(self._benchmarks) > 1:
            text += f" on {self.speedup.benchmark}" + (", its weakest benchmark" if self.pair.speedup else "")
        if self.pair.speedup:
            sides = zip(map(duration, self.speedup.times_ns), self.gpu_names, strict=True)
            text += f" ({' against '.join(f'{time} on {gpu}' if gpu else time for time, gpu in sides)})"
        text += "".join(f", but {loss.words} {loss.name}" for loss in self.losses)
        failure = self.pair.left.failure if self.pair.left and not self.is_timed_out else None
        return ", ".join(
            filter(None, [text, failure and f"but {failure}", "in doubt" if self.pair.doubts else None])
        )

    @cached_property
    def why(self) -> str | None:
        pair, main = self.pair, self.main
        if not self.has_times:
            return pair.why_empty if pair.left is None else leading_change(pair)[1] or _NO_TIMES
        if failures := [failure_words(side) for side in pair.sides if side.failure]:
            return " ".join(failures)
        if pair.comparison:
            return why(pair) or pair.why_empty or unprofiled_words(pair) or no_reason(pair)
        if main is None or main.kernel is None:
            return pair.why_empty
        if self._finding:
            return self._words(self._finding)
        if by_category := largest_categories(pair):
            return by_category
        if main.is_nearly_all and (bound := explain_bound(main.metrics)):
            return bound
        return f"{main.kernel.name} takes {percent(100 * (main.share or 0), 0)} of the time."

    @property
    def why_line(self) -> str:
        """The second line as plain text, with the reading that stands beside the verdict."""
        return " ".join(filter(None, [self.why, self.speedup.beside]))

    @cached_property
    def next_step(self) -> str | None:
        pair, main, found = self.pair, self.main, self._finding
        if failure := pair.left.failure if pair.left else pair.item.entry.failure:
            return FAILURE_REMEDIES[failure]
        if not self.has_times:
            return None
        if pair.too_good and not pair.swapped:
            return "Check that it does the work."
        if scopes := [loss.name for loss in self.losses if loss.choice == "scope"]:
            return f"Look at {scopes[0]} alone, to see why it is slower."
        if main is None:
            return None
        if waiting := step_while_waiting(pair):
            return waiting
        if across := next_across(pair):
            idle = (one for one in main.findings_with_the_runs if one.finding.id == "host-bound")
            return " ".join([across, *map(self._words, idle)])
        if self.is_at_the_floor:
            return f"Little is left to win: it is {ratio(pair.ideals['custom'].above_floor or 1)} above its floor."
        if found:
            return self._step(self._unfinished(found))
        if (row := why_row(pair)) and row.change and row.change.delta_ns > 0 and len(pair.joined_changes) > 1:
            return "Start with that change."
        rows = winnable_rows(pair, main.side)
        least_ns = _WORTH_A_STEP * (main.side.analysis.time_ns or 0)
        if best := next((row for row in rows if (row.winnable_ns or 0) > least_ns), None):
            most = "The most to win" if best is rows[0] else "Of what can be judged, the most to win"
            return f"{most} is in {best.label}: {duration(best.winnable_ns)} {best.winnable_condition}."
        if main.metrics.has_counters:
            return "Nothing stands out in the counters that were collected."
        if main.side.analysis.events.timeline.is_other_vendor:
            return None
        return "Collect counters, with kernelfoundry-gui collect, to see what limits it."

    def _unfinished(self, found: KernelFinding) -> KernelFinding:
        """Return the finding or, where its kernel is done, the first of another large kernel that is not."""
        if not (found.is_done and self.main):
            return found
        others = KernelView(self.main.side, None).findings
        return next((one for one in others if not one.is_done and (one.share or 0) >= _LARGE_SHARE), found)

    def _step(self, found: KernelFinding) -> str:
        """Return what to do and what that could win, and then the finding unless the Why line has it."""
        finding, action = found.finding, found.finding.action or _first_sentence(found.finding.advice)[:-1]
        if finding.id in _AT_A_ROOF and self._reference_gets_nearer_the_roof:
            action = "Get as near the roof as the reference does"
        elif found.is_done and self._loses_on_the_same_gpu:
            action = "It is at its roof, so do as little work as the reference does"
        elif finding.gain and found.kernel and not found.is_done:
            subject = "it" if (found.share or 0) > 1 - _LARGE_SHARE else "that kernel"
            action += f": {'they' if finding.is_shared else subject} could be {finding.gain_words}"
        elif finding.saving_ns and finding.saving_ns != finding.time_ns:
            action += f", which could save {duration(finding.saving_ns)}"
        is_stated = found == self._finding and self._why_states(found)
        return f"{action}." if is_stated else f"{action}. {self._words(found)}"

    @property
    def _loses_on_the_same_gpu(self) -> bool:
        sides = self.pair.profiled_sides
        return (self.pair.speedup or 1) * SAME < 1 and len({side.analysis.gpu.name for side in sides}) == 1

    @property
    def _reference_gets_nearer_the_roof(self) -> bool:
        """Whether the reference wins by running the same unit faster, so that less work is not the only way."""
        right = self.pair.right
        if not (self.main and right in self.pair.profiled_sides and right and (self.pair.speedup or 1) < 1):
            return False
        ours, theirs = self.main.metrics, focused(right, Focus()).metrics
        return ours.bound == theirs.bound and (theirs.bound_pct or 0) > SAME * (ours.bound_pct or math.inf)

    def _why_states(self, found: KernelFinding) -> bool:
        """Return whether the Why line already gives the finding's figure."""
        pair, row = self.pair, why_row(self.pair)
        if not pair.comparison:
            return True
        if not (row and row.change and [part.kernel for part in row.portions("custom")] == [found.kernel]):
            return False
        said = (one for one in why_reasons(pair) if one.custom and lead_words([one]) in (self.why or ""))
        return any(SAME_FIGURE.get(one.id) == found.finding.id for one in said)

    @property
    def is_at_the_floor(self) -> bool:
        """Whether little is left to win, and nothing else calls for attention first."""
        ideal, found = self.pair.ideals.get("custom"), self._finding
        is_urgent = self.losses or (found and (found.finding.casts_doubt or found.kernel is None))
        return ideal is not None and 1 <= (ideal.above_floor or 0) <= _AT_THE_FLOOR and not is_urgent

    @cached_property
    def _finding(self) -> KernelFinding | None:
        return next(iter(self.main.findings_with_the_runs), None) if self.main else None

    def _words(self, found: KernelFinding) -> str:
        """Return a finding's first sentence, after its kernel's name if the run has several."""
        assert self.main
        finding, kernel, *_ = found
        sentence = _first_sentence(finding.message)
        is_named = len(self.main.side.analysis.counted) > 1 and not finding.is_shared
        return f"{kernel.name}: {sentence}" if kernel and is_named else sentence


def leading_answer(pairs: Sequence[Pair], scopes: Mapping[Pair, Sequence[Pair]]) -> Answer:
    """Return the answer for one kernel's weakest benchmark, or else its first."""
    pair = min(pairs, key=lambda one: one.speedup or math.inf)
    return Answer(pair, pairs, scopes.get(pair, ()))


def _first_sentence(text: str) -> str:
    return text.partition(". ")[0].rstrip(".") + "."


def capitalized(text: str) -> str:
    return text[0].upper() + text[1:]
