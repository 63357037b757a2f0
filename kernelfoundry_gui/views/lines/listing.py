"""The rows of one loop, or of a whole kernel: source lines beside a page of instructions."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from kernelfoundry_gui.analysis.lines.kernel_code import CodeStep, Tally
from kernelfoundry_gui.analysis.lines.loops import Loop
from kernelfoundry_gui.model.assembly import CodePlace
from kernelfoundry_gui.views.lines.code_view import CodeView
from kernelfoundry_gui.views.lines.spot import UNPICKED, WHOLE_KERNEL, Spot

INSTRUCTIONS_PER_PAGE = 250
MOST_LINES = 400
# Lines without instructions are shown where this few lie between two that have some.
_LONGEST_GAP = 6
_LONGEST_TEXT = 400


class LineRow(NamedTuple):
    place: CodePlace
    text: str
    tally: Tally | None
    """None for a line that has no instructions here."""


@dataclass(frozen=True)
class CodeListing:
    view: CodeView
    spot: Spot = UNPICKED
    page_size: int = INSTRUCTIONS_PER_PAGE

    @cached_property
    def picked(self) -> int | None:
        """The index of the instruction that the spot names, if there is one at its offset."""
        steps, offset = self.view.code.steps, self.spot.offset
        index = bisect_left(steps, offset, key=lambda step: step.offset) if offset is not None else len(steps)
        return index if index < len(steps) and steps[index].offset == offset else None

    @property
    def picked_place(self) -> CodePlace | None:
        return None if self.picked is None else self.view.code.steps[self.picked].place

    def loop_id(self, loop: Loop | None) -> str:
        return f"{self.view.offsets(loop)[0]:x}" if loop else WHOLE_KERNEL

    @cached_property
    def loop(self) -> Loop | None:
        """The loop that is shown, or None for the whole kernel. It always holds the picked instruction."""
        loops = [one for one in self.view.code.loops if self.picked is None or self.picked in one.span]
        if self.spot.loop == WHOLE_KERNEL:
            return None
        return next((one for one in loops if self.loop_id(one) == self.spot.loop), next(iter(loops), None))

    @property
    def span(self) -> range:
        return self.loop.span if self.loop else self.view.code.everything

    @property
    def tally(self) -> Tally:
        return self.view.code.loop_tallies[self.loop] if self.loop else self.view.code.total

    @cached_property
    def lines(self) -> Mapping[CodePlace, Tally]:
        return self.view.code.by_line(self.span)

    @cached_property
    def _first_offsets(self) -> dict[CodePlace, int]:
        steps = self.view.code.steps
        return {steps[index].place: steps[index].offset for index in reversed(self.span)}

    def line_id(self, place: CodePlace) -> str:
        """Return what a line's row and its instructions' rows have in common."""
        return f"{self._first_offsets[place]:x}"

    def at(self, **changes: int | bool | None) -> Spot:
        """Return the spot with these changes, in the loop that is shown."""
        return self.spot._replace(loop=self.loop_id(self.loop), page=None)._replace(**changes)  # type: ignore[arg-type]

    def at_line(self, place: CodePlace) -> Spot:
        is_picked = self.spot.is_line and place == self.picked_place
        return self.at(offset=None if is_picked else self._first_offsets[place], is_line=True)

    def in_loop(self, loop: Loop | None) -> Spot:
        return Spot(self.spot.kernel, self.loop_id(loop))

    @cached_property
    def _kept(self) -> list[CodePlace]:
        """The lines that get a row: the picked one and the heaviest, in the order of the source."""

        def weight(place: CodePlace) -> tuple[bool, float, int]:
            tally = self.lines[place]
            return place == self.picked_place, tally.samples.total() + tally.caused, tally.instructions

        kept = set(sorted(self.lines, key=weight, reverse=True)[:MOST_LINES])
        return [place for place in self.lines if place in kept]

    @property
    def lines_left_out(self) -> int:
        return len(self.lines) - len(self._kept)

    @cached_property
    def _texts(self) -> dict[str, list[str] | None]:
        files = {place.file for place in self.lines if place.file and place.line}
        return {file: self.view.side.code.text_of(self.view.found, file) for file in files}

    def text(self, place: CodePlace) -> str:
        lines, assembly = self._texts.get(place.file or ""), self.view.code.assembly
        if lines and place.line and place.line <= len(lines):
            text = lines[place.line - 1].expandtabs(4).rstrip()[:_LONGEST_TEXT]
            # A long line must not wrap straight after its indentation.
            return text.lstrip().rjust(len(text), "\N{NO-BREAK SPACE}")
        return assembly.quoted.get(place, "")[:_LONGEST_TEXT] if assembly else ""

    def rows(self) -> Iterator[LineRow]:
        before = CodePlace()
        for place in self._kept:
            if place.line and before.line and place.file == before.file and self._texts[place.file or ""]:
                gap = [
                    CodePlace(place.file, line)
                    for line in range(before.line + 1, place.line)[: _LONGEST_GAP + 1]
                ]
                if len(gap) <= _LONGEST_GAP and not self.lines_left_out:
                    yield from (LineRow(one, self.text(one), None) for one in gap)
            yield LineRow(place, self.text(place), self.lines[place])
            before = place

    @cached_property
    def indices(self) -> range | list[int]:
        """The instructions to page through. A picked line that is spread over several pages gets its own."""
        steps = self.view.code.steps
        own = [index for index in self.span if self.spot.is_line and steps[index].place == self.picked_place]
        pages = {(index - self.span.start) // self.page_size for index in own}
        return own if len(pages) > 1 else self.span

    @cached_property
    def page(self) -> int:
        if self.spot.page is None:
            return 0 if self.picked is None else self.indices.index(self.picked) // self.page_size
        return min(self.spot.page, (len(self.indices) - 1) // self.page_size)

    @property
    def start(self) -> int:
        return self.page * self.page_size

    @cached_property
    def steps(self) -> list[CodeStep]:
        return [
            self.view.code.steps[index] for index in self.indices[self.start : self.start + self.page_size]
        ]

    def is_picked(self, step: CodeStep) -> bool:
        return step.place == self.picked_place if self.spot.is_line else step.offset == self.spot.offset

    def causes(self, step: CodeStep) -> list[CodeStep]:
        return [self.view.code.steps[index] for index in step.causes]
