"""What changed between two builds of a kernel: as a whole, in its loop, and line by line."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Literal, NamedTuple

from kernelfoundry_gui.analysis.lines.builds import is_same_code, kernel_titles, paired_lines, paired_names
from kernelfoundry_gui.analysis.lines.kernel_code import KernelCode
from kernelfoundry_gui.model.assembly import CodePlace
from kernelfoundry_gui.model.quantities import PIPES, unit_name
from kernelfoundry_gui.support.groups import grouped
from kernelfoundry_gui.support.units import plural
from kernelfoundry_gui.views.lines.code_view import CodeView, NamedKernel, kernels_with_code
from kernelfoundry_gui.workspace.pair import Pair

MOST_LINES = 12
# Comparing parses both dumps, which the first screen can afford for only so many kernels.
_MOST_READ = 12
_IN_A_SENTENCE = 2
_SHARED_BY_AN_EDIT = 0.25
_IN_THE_LOOP = " in the loop"
_WAYS = ("store", "load", "prefetch", "spill", "fill")


class Contrast(NamedTuple):
    """One thing as each side has it, such as `256 registers` and `128 registers`."""

    custom: str
    reference: str

    def __str__(self) -> str:
        count, _, noun = self.reference.partition(" ")
        is_same_noun = noun.rstrip("s") == self.custom.partition(" ")[2].rstrip("s")
        shortened = "none" if count == "no" else count if is_same_noun else self.reference
        return f"{self.custom} in place of {shortened}"


class LineChange(NamedTuple):
    custom: CodePlace | None
    reference: CodePlace | None
    label: str
    text: str
    counts: Contrast
    """The counts that differ, or all those of a line that only one side has."""


@dataclass(frozen=True)
class BuildChange:
    """A kernel in two builds. Each view that it has holds assembly."""

    custom: CodeView | None
    reference: CodeView | None
    title: str

    @cached_property
    def status(self) -> Literal["changed", "same", "new", "gone"]:
        if not (self.custom and self.reference):
            return "new" if self.custom else "gone"
        ours, theirs = self.custom.code.assembly, self.reference.code.assembly
        return "same" if ours and theirs and is_same_code(ours, theirs) else "changed"

    @cached_property
    def contrasts(self) -> dict[str, Contrast]:
        """What differs in the kernel as a whole, starting with what most often decides its speed."""
        if not (self.custom and self.reference and self.status == "changed"):
            return {}
        has_loops = bool(self.custom.code.loops and self.reference.code.loops)
        return _contrasts(*(_traits(view, has_loops) for view in (self.custom, self.reference)))

    def sentence(self, most: int | None = None) -> str:
        return f"{self.title} {self._words(most)}."

    def _words(self, most: int | None) -> str:
        if self.status != "changed":
            return "is the same" if self.status == "same" else f"is {self.status}"
        parts = grouped([*self.contrasts][:most], lambda name: name.endswith(_IN_THE_LOOP))
        whole, loop = (
            ", ".join(str(self.contrasts[name]) for name in parts.get(key, ())) for key in (False, True)
        )
        if loop:
            return f"has {whole}. A pass of its loop has {loop}" if whole else f"has a loop with {loop}"
        return f"has {whole or 'the same counts, from other instructions'}"

    @cached_property
    def lines(self) -> list[LineChange]:
        if not (self.custom and self.reference and self.status == "changed"):
            return []
        views = self.custom, self.reference
        counts = [_counts_by_line(view.code) for view in views]
        found = []
        for ours, theirs in paired_lines(self.custom.code, self.reference.code):
            own, other = (side[at] if at else {} for side, at in zip(counts, (ours, theirs), strict=True))
            if contrasts := _contrasts(own, other):
                view, place = (self.custom, ours) if ours else (self.reference, theirs)
                assert place and view.code.assembly
                label = view.place_label(place)
                if ours and theirs and theirs.line and ours.line != theirs.line:
                    label += f", was {theirs.line}"
                cells = Contrast(
                    *(", ".join(filter(None, side)) for side in zip(*contrasts.values(), strict=True))
                )
                found.append(LineChange(ours, theirs, label, view.code.assembly.quoted.get(place, ""), cells))
        return found

    @property
    def is_rewrite(self) -> bool:
        """Whether the builds share hardly a source line, so that a list of changes would repeat both listings."""
        if not (self.custom and self.reference):
            return False
        ours, theirs = (
            {text.strip() for text in view.code.assembly.quoted.values()} if view.code.assembly else set()
            for view in (self.custom, self.reference)
        )
        return len(ours & theirs) < _SHARED_BY_AN_EDIT * min(len(ours), len(theirs))

    @property
    def largest_lines(self) -> list[LineChange]:
        """The lines whose slots and accesses changed most, in the order of the source."""

        def work(view: CodeView | None, place: CodePlace | None) -> int:
            tally = view.code.by_line(view.code.everything)[place] if view and place else None
            return tally.slots.total() + tally.accesses.total() if tally else 0

        def change(line: LineChange) -> int:
            return abs(work(self.custom, line.custom) - work(self.reference, line.reference))

        kept = sorted(self.lines, key=change, reverse=True)[:MOST_LINES]
        return [line for line in self.lines if line in kept]


def _contrasts(ours: dict[str, str], theirs: dict[str, str]) -> dict[str, Contrast]:
    """Return the traits that differ. Beside a side that has others, a lacking one reads `no stores`."""

    def words(side: dict[str, str], name: str) -> str:
        return side.get(name, f"no {name.removesuffix(_IN_THE_LOOP)}") if side else ""

    names = [name for name in ours | theirs if ours.get(name) != theirs.get(name)]
    return {name: Contrast(words(ours, name), words(theirs, name)) for name in names}


def _accesses(code: KernelCode, indices: Iterable[int]) -> dict[str, str]:
    """Return the memory instructions by their way, as in `4 stores of 4 B and 1 SLM store`."""
    messages = [message for index in indices if (message := code.steps[index].message)]
    found = {}
    for way in _WAYS:
        kinds = Counter(
            (f"{one.kind} " if one.kind and not one.lane_bytes else "", one.lane_bytes or 0)
            for one in messages
            if one.way == way and one.kind != "arguments"
        )
        if kinds:
            found[plural(2, way).partition(" ")[2]] = " and ".join(
                plural(count, kind + way) + (f" of {width} B" if width else "")
                for (kind, width), count in sorted(kinds.items())
            )
    return found


def _slots(code: KernelCode, indices: Iterable[int]) -> dict[str, str]:
    slots = code.tally(indices).slots
    return {
        f"{unit_name(pipe)} slots": plural(slots[pipe], f"{unit_name(pipe)} slot")
        for pipe in PIPES
        if slots[pipe]
    }


def _counts_by_line(code: KernelCode) -> dict[CodePlace, dict[str, str]]:
    lines = grouped(code.everything, lambda index: code.steps[index].place)
    return {
        place: {"instructions": plural(len(own), "instruction")} | _accesses(code, own) | _slots(code, own)
        for place, own in lines.items()
    }


def _traits(view: CodeView, has_loops: bool) -> dict[str, str]:
    """Return a build's figures in words, by name. Where both builds loop, the work is that of the first loop."""
    code, assembly = view.code, view.code.assembly
    assert assembly
    span, where = (code.loops[0].span, _IN_THE_LOOP) if has_loops else (code.everything, "")
    work = _accesses(code, span) | _slots(code, span)
    return {
        "platform": f"{assembly.platform} code",
        "spilled": f"{assembly.spill_bytes:,} B spilled" if assembly.spill_bytes else "no spills",
        "private": f"{assembly.private_bytes:,} B private" if assembly.private_bytes else "no private memory",
        "registers": f"{assembly.registers or 'unstated'} registers",
        "simd": f"SIMD{view.found.simd}" if view.found.simd else "an unknown SIMD width",
        **{name + where: words for name, words in work.items()},
        "loops": plural(len(code.loops), "loop") if code.loops else "no loops",
        "instructions": plural(len(assembly.instructions), "instruction"),
    }


def has_build(view: CodeView | None) -> bool:
    """Return whether a view holds the one dump that is taken for its kernel."""
    found = view.found if view else None
    return bool(found and found.code and found.code.assembly and not (found.question or found.is_refused))


def counterparts(pair: Pair) -> dict[str, str]:
    """Return the right side's kernel for each of the left side's that has one. No dump is parsed for this."""
    if not (pair.left and pair.right and pair.left.code and pair.right.code):
        return {}
    twins = {}
    for change in pair.joined_changes if pair.comparison else ():
        ours, theirs = (
            {part.kernel.kernel.base_name for part in parts}
            for parts in (change.twins.custom, change.twins.reference)
        )
        if len(ours) == len(theirs) == 1:
            twins[ours.pop()] = theirs.pop()
    ours_named, theirs_named = ([*_by_name(kernels_with_code(side))] for side in (pair.left, pair.right))
    return paired_names(ours_named, theirs_named, twins)


def _by_name(kernels: Sequence[NamedKernel]) -> dict[str, NamedKernel]:
    return {name: own[0] for name, own in grouped(kernels, lambda one: one.kernel.base_name).items()}


def build_changes(pair: Pair) -> Iterator[BuildChange]:
    """Yield each kernel's change. One whose dump is undecided, unreadable or lacking on a side is left out."""
    if not (
        pair.left
        and pair.right
        and all(side.code.own.dumps or side.code.offered.dumps for side in pair.sides)
    ):
        return
    sides = pair.left, pair.right
    ours, theirs = (_by_name(kernels_with_code(side)) for side in sides)
    paired, titles = counterparts(pair), kernel_titles([*ours, *theirs])
    taken = set(paired.values())
    kernels = [(named, theirs.get(paired.get(name, ""))) for name, named in ours.items()]
    for both in (*kernels, *((None, named) for name, named in theirs.items() if name not in taken)):
        views = [
            CodeView(side, found, named.launched) if named and (found := side.code.of(named.kernel)) else None
            for side, named in zip(sides, both, strict=True)
        ]
        name = next(named.kernel.base_name for named in both if named)
        # A kernel that a side launches without a dump is neither new nor gone.
        if all(
            has_build(view) if view else name not in side.code.undumped
            for side, view in zip(sides, views, strict=True)
        ):
            yield BuildChange(views[0], views[1], titles[name])


def leading_change(pair: Pair) -> tuple[BuildChange | None, str | None]:
    """Return the first kernel that changed, and the sentence that sums up two builds."""
    changes, rest = list(islice(build_changes(pair), _MOST_READ + 1)), ""
    if len(changes) > _MOST_READ:
        changes.pop()
        rest = f" Only the first {_MOST_READ} kernels are compared here: the lines command compares all."
    different = sorted(
        (one for one in changes if one.status != "same"), key=lambda one: one.status != "changed"
    )
    if not different:
        same = f"{changes[0].title} is" if len(changes) == 1 else f"{len(changes)} kernels are"
        return None, f"{same} the same in both builds.{rest}" if changes else None
    first, more = different[0], len(different) - 1
    others = f" {plural(more, 'more kernel')} {'differs' if more == 1 else 'differ'}." if more else ""
    return first, first.sentence(_IN_A_SENTENCE) + others + rest
