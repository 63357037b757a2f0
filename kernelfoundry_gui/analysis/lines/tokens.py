"""Scoreboard tokens: which instruction a wait is for."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cache

from kernelfoundry_gui.analysis.lines.loops import Loop
from kernelfoundry_gui.model.assembly import Assembly
from kernelfoundry_gui.support.groups import grouped


class Scoreboard:
    def __init__(self, assembly: Assembly, loops: Sequence[Loop]) -> None:
        self._assembly, self._loops = assembly, loops
        self._starts = [block.start for block in assembly.blocks]
        self._before: list[list[int]] = [[] for _ in assembly.blocks]
        for number, block in enumerate(assembly.blocks):
            for successor in block.successors:
                self._before[successor].append(number)
        instructions = assembly.instructions
        self._setters = grouped(range(len(instructions)), lambda index: instructions[index].sets_token)
        self._setters_before = cache(self._search_before)

    def awaited_by(self, index: int) -> list[int]:
        """Return the indices of the instructions that this one waits for: each token's last setter on every path.

        A setter before the waiter's loop is met once, and one inside it on every pass, so those inside win.
        """
        block = bisect_right(self._starts, index) - 1
        found: set[int] = set()
        for token in self._assembly.instructions[index].awaited_tokens:
            near = self._last_setter(token, self._starts[block], index)
            found.update(self._setters_before(block, token) if near is None else [near])
        for loop in reversed(self._loops) if len(found) > 1 else ():
            if index in loop.span and (inside := [one for one in found if one in loop.span]):
                return sorted(inside)
        return sorted(found)

    def _last_setter(self, token: int, start: int, stop: int) -> int | None:
        setters = self._setters.get(token, [])
        at = bisect_left(setters, stop) - 1
        return setters[at] if at >= 0 and setters[at] >= start else None

    def _search_before(self, first: int, token: int) -> list[int]:
        found, seen, waiting = [], set(self._before[first]), list(self._before[first])
        while waiting:
            number = waiting.pop()
            block = self._assembly.blocks[number]
            if (setter := self._last_setter(token, block.start, block.stop)) is not None:
                found.append(setter)
            else:
                waiting += [one for one in self._before[number] if one not in seen]
                seen.update(self._before[number])
        return found
