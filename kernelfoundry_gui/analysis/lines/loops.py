"""A kernel's loops. Each spans the code from a backward branch's target to that branch."""

from dataclasses import dataclass

from kernelfoundry_gui.model.assembly import Assembly, BasicBlock


@dataclass(frozen=True)
class Loop:
    span: range
    """The indices of its instructions, those of inner loops included."""
    depth: int
    """1 for a loop that is in no other."""
    is_innermost: bool


def find_loops(assembly: Assembly) -> list[Loop]:
    """Return the loops by address, each before those within it. Branches back to one place make one loop."""
    blocks, stops = assembly.blocks, dict[int, int]()
    for number, block in enumerate(blocks):
        if _last_opcode(assembly, block) in (None, "call", "ret"):
            continue
        for target in block.successors:
            if target <= number and _leads_to(assembly, target, number):
                stops[blocks[target].start] = block.stop
    spans = [range(start, stop) for start, stop in sorted(stops.items())]
    loops: list[Loop] = []
    around: list[range] = []
    for span, following in zip(spans, [*spans[1:], None], strict=False):
        while around and around[-1].stop < span.stop:
            around.pop()
        around.append(span)
        loops.append(Loop(span, len(around), following is None or following.stop > span.stop))
    return loops


def _last_opcode(assembly: Assembly, block: BasicBlock) -> str | None:
    return assembly.instructions[block.stop - 1].opcode if block.stop > block.start else None


def _leads_to(assembly: Assembly, first: int, last: int) -> bool:
    """Return whether one block leads to a later one through those between. If not, the jump back is no loop."""
    seen, waiting = {first}, [first]
    while waiting and last not in seen:
        number = waiting.pop()
        block = assembly.blocks[number]
        following = (number + 1,) if _last_opcode(assembly, block) == "call" else block.successors
        new = [one for one in following if first <= one <= last and one not in seen]
        seen.update(new)
        waiting += new
    return last in seen
