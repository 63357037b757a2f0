"""Two analysed runs side by side: the speed-up, its doubts, and the ways in which the runs are not alike."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from kernelfoundry_gui.analysis.changes.table import Change, changes
from kernelfoundry_gui.analysis.run import RunAnalysis
from kernelfoundry_gui.analysis.timing.doubts import (
    reversed_by_counts,
    times_without_counters,
    timing_doubts,
    unseen_commands,
)
from kernelfoundry_gui.analysis.timing.speedup import Speedup, faster_or_slower
from kernelfoundry_gui.model.units import duration, megahertz, percent, ratio

CLOCKS_DIFFER = 0.05
_ALMOST_NO_WORK = 0.01
_METHODS = {"vtune": "VTune", "timing": "a timing table", "timeline": "a trace"}


@dataclass(frozen=True, eq=False)
class Comparison:
    custom: RunAnalysis
    reference: RunAnalysis

    @cached_property
    def speedup(self) -> Speedup:
        return Speedup(self.custom.time, self.reference.time)

    @property
    def verdict(self) -> str:
        if self.speedup.factor is None:
            return "no speed-up can be given"
        if self.speedup.significant is False:
            return "no clear difference"
        return faster_or_slower(self.speedup.factor)

    @cached_property
    def changes(self) -> list[Change]:
        """The differences that add up to the speed-up's. The wall clock's cannot be split by kernel."""
        return changes(self.custom, self.reference) if self.speedup.basis in ("iteration", "total") else []

    @cached_property
    def doubts(self) -> list[str]:
        return [*timing_doubts(self.speedup), *self._too_little_work()]

    @cached_property
    def warnings(self) -> list[str]:
        return [
            *self._different_gpus(),
            *(self._unlike_times() if self.speedup.basis != "wall_clock" else ()),
        ]

    def _too_little_work(self) -> Iterator[str]:
        # A whole run against one iteration is in doubt already, and says nothing of the work.
        if (
            self.speedup.basis in (None, "wall_clock")
            or self.custom.time.has_loop != self.reference.time.has_loop
        ):
            return
        works = {"custom side": _work(self.custom), "reference": _work(self.reference)}
        sides = list(works.items())
        for (name, ours), (other_name, theirs) in (sides, sides[::-1]):
            shares = [ours[kind] / theirs[kind] for kind in ours.keys() & theirs.keys() if theirs[kind]]
            if len(shares) == 2 and max(shares) < _ALMOST_NO_WORK:
                bytes_pct, slots_pct = (percent(100 * ours[kind] / theirs[kind], 2) for kind in ours)
                yield (
                    f"Too good to be true: the {name} moves {bytes_pct} of the {other_name}'s bytes and runs "
                    f"{slots_pct} of its slots, so it may skip the work. Check its output on fresh random inputs."
                )

    def _different_gpus(self) -> Iterator[str]:
        ours, theirs = self.custom.gpu, self.reference.gpu
        archs = self.custom.run.arch, self.reference.run.arch
        if ours.name and theirs.name and ours.name != theirs.name:
            yield f"The sides ran on different GPUs: {ours.name} and {theirs.name}."
        elif ours.xves and theirs.xves and ours.xves != theirs.xves:
            yield f"The sides ran on different GPUs, with {ours.xves} and {theirs.xves} XVEs."
        elif all(archs) and archs[0] != archs[1]:
            yield f"The sides ran on different GPUs: {archs[0]} and {archs[1]}."

    def _unlike_times(self) -> Iterator[str]:
        sides = (self.custom, self.reference)
        methods = [_method(side) for side in sides]
        if all(methods) and methods[0] != methods[1]:
            yield f"The sides were timed differently: {methods[0]} against {methods[1]}."

        ghz = [side.metrics(side.counted[0]).clock.value if side.counted else None for side in sides]
        higher = ghz[0] / ghz[1] - 1 if ghz[0] and ghz[1] else 0
        # A side that is faster at the lower clock owes nothing to it.
        if (
            ghz[0]
            and ghz[1]
            and abs(higher) > CLOCKS_DIFFER
            and ((self.speedup.factor or 1) - 1) * higher >= 0
        ):
            yield (
                f"The clocks differ: {megahertz(ghz[0])} against {megahertz(ghz[1])}. "
                "Part of the speed-up may come from that."
            )

        if times := times_without_counters(self.speedup):
            yield (
                "Collecting counters changed some kernels' times. With the times taken without counters, "
                f"the speed-up is {ratio(times[1] / times[0])} ({duration(times[0])} against {duration(times[1])})."
            )
        if not self.doubts and (warning := reversed_by_counts(self.speedup)):
            yield warning
        if all(unseen_commands(side.time) for side in sides):
            yield "Both sides ran commands that counters do not time, such as copies. A trace would include them."


def _work(side: RunAnalysis) -> dict[str, float]:
    """Return the run's bytes and slots, each where it is known. Bytes are those of the busiest level."""
    whole = side.summed_metrics()
    moved = [whole.memory[level].bytes for level in ("DRAM", "L3")]
    slots = [pipe.slots for pipe in whole.pipes.values() if pipe.slots is not None]
    known = {"bytes": max((count for count in moved if count is not None), default=None)}
    known["slots"] = sum(slots) if slots else None
    return {kind: count for kind, count in known.items() if count is not None}


def _method(side: RunAnalysis) -> str | None:
    if not side.counted:
        return None
    mode = side.counted[0].timed_by.mode
    return _METHODS.get(mode, f"{side.run.profiler} {mode}")
