"""Findings that name lines. They come from a compiler dump, and the counters, if any, say whether they matter."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass

from kernelfoundry_gui.analysis.findings.finding import Finding, NamedLine
from kernelfoundry_gui.analysis.findings.memory import is_reread
from kernelfoundry_gui.analysis.lines.kernel_code import KernelCode
from kernelfoundry_gui.analysis.lines.loops import Loop
from kernelfoundry_gui.analysis.metrics import KernelMetrics
from kernelfoundry_gui.analysis.verdict import is_waiting
from kernelfoundry_gui.model.assembly import CodePlace
from kernelfoundry_gui.support.units import percent, plural

ADDRESS_PCT = 50
FEWEST_ADDRESS_SLOTS = 8
DIVISION_PCT = 25
AT_ONCE_SLOTS = 8
CAUSED_PCT = 20
LARGE_REGISTER_FILE = 256
_MANY_LOADS = 4
_MOST_NAMED = 4
_WIDENING = re.compile(r"(?:shl|mov) \S+ \S+:u?q \S+:u?d\b")
_PER_PASS = "Counts are for one pass, since the code does not tell how often a loop runs."
# Unmeasured, a finding is ranked as if it touched at most this much of the time.
STATIC_WEIGHT = 0.5


@dataclass(frozen=True)
class CodeSubject:
    code: KernelCode
    metrics: KernelMetrics | None = None

    @property
    def has_counters(self) -> bool:
        return self.metrics is not None and self.metrics.has_counters

    @property
    def is_bound_elsewhere(self) -> bool:
        """Return whether the counters show that fewer vector instructions would not help."""
        return self.metrics is not None and self.metrics.bound in ("DRAM", "L3", "ALU2")

    def named(self, indices: Iterable[int], weigh: Callable[[int], float] = lambda _: 1) -> "_Named":
        """Return the lines of these instructions: the heaviest few, in the order of the source."""
        weights: dict[CodePlace, float] = {}
        first: dict[CodePlace, int] = {}
        for index in sorted(indices):
            step = self.code.steps[index]
            weights[step.place] = weights.get(step.place, 0) + weigh(index)
            first.setdefault(step.place, step.offset)
        top = sorted(weights, key=lambda place: -weights[place])[:_MOST_NAMED]
        lines = [
            NamedLine(self.code.file_names.get(place.file or ""), place.line, first[place])
            for place in sorted(top, key=lambda place: (place.file or "", place.line or 0))
        ]
        return _Named(tuple(lines), len(weights) - len(top))

    def span(self, loop: Loop) -> str:
        return f"{self.code.steps[loop.span[0]].offset:#x} to {self.code.steps[loop.span[-1]].offset:#x}"

    def slots(self, index: int) -> int:
        return self.code.steps[index].slots


@dataclass(frozen=True)
class _Named:
    lines: tuple[NamedLine, ...]
    more: int

    def __str__(self) -> str:
        files = {line.file for line in self.lines}
        if len(files) == 1 and all(line.line for line in self.lines):
            numbers = [str(line.line) for line in self.lines] + [f"{self.more:,} more"] * bool(self.more)
            return f"{'lines' if len(numbers) > 1 else 'line'} {_joined(numbers)} of {files.pop()}"
        if not any(files):
            return f"instructions from {self.lines[0].offset:#x}"
        return _joined(
            [line.label for line in self.lines] + [plural(self.more, "more line")] * bool(self.more)
        )


def _joined(words: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), words[-1])))


def address_arithmetic(subject: CodeSubject) -> Finding | None:
    """Return a finding where the first loop, or a kernel without loops, mostly computes addresses."""
    code, metrics = subject.code, subject.metrics
    loop = code.loops[0] if code.loops else None
    # Every short kernel starts by working out its addresses. That is worth naming only where ALU1 is the bound.
    if subject.is_bound_elsewhere or not (loop or (metrics and metrics.bound == "ALU1")):
        return None
    span = loop.span if loop else code.everything
    indices = [i for i in span if i in code.idioms.address_work and code.steps[i].pipe == "ALU1"]
    slots, tally = sum(map(subject.slots, indices)), code.tally(span)
    if slots < FEWEST_ADDRESS_SLOTS or 100 * slots < ADDRESS_PCT * tally.slots.total():
        return None
    named, where = subject.named(indices, subject.slots), "loop" if loop else "kernel"
    steps = [
        "Compute several outputs per work-item, so that one load and its address serve them all."
        if loop and (metrics is None or is_reread(metrics) is not False)
        else "Let each work-item handle several neighbouring elements, with one vector load for them."
    ]
    if loop and any(_WIDENING.match(code.steps[index].text) for index in indices):
        steps.append("Step pointers through the loop, so that no index is widened to 64 bits on each pass.")
    steps.append("Block loads take one address for a whole sub-group.")
    return Finding(
        "address-arithmetic",
        f"{slots:,} of the {where}'s {tally.slots['ALU1']:,} ALU1 slots are address arithmetic, on {named}.",
        f"{f'The loop at {subject.span(loop)}' if loop else 'The kernel'} has {tally.slots.total():,} slots on all "
        f"pipes. The results of {slots:,} serve only as addresses. {_PER_PASS}\n"
        f"Threshold: {ADDRESS_PCT} % of the slots, and {FEWEST_ADDRESS_SLOTS} of them.",
        " ".join(steps),
        STATIC_WEIGHT * slots / tally.slots.total(),
        lines=named.lines,
        action="Step pointers through the loop",
    )


def integer_division(subject: CodeSubject) -> Finding | None:
    """Return a finding for a division in a loop or, in a kernel without loops, one that is much of the code."""
    code = subject.code
    if subject.is_bound_elsewhere:
        return None
    span: Iterable[int] = code.looped or code.everything
    # The compiler takes the reciprocal of a fixed divisor before the loop, and leaves the rest of the work in it.
    places = {code.steps[index].place for index in code.idioms.divisions}
    has_lines = all(place.line for place in places)
    if has_lines:
        indices = [index for index in span if code.steps[index].place in places]
    else:
        # Without lines, the rest of a division cannot be told from other work.
        indices = [index for index in span if index in code.idioms.divisions]
    total = code.tally(span).instructions
    if not indices or (has_lines and 100 * len(indices) < DIVISION_PCT * total):
        return None
    named, where = subject.named(indices), "in loops" if code.looped else "of the kernel"
    share = (
        f", which hold{'s' * (len(named.lines) == 1)} {len(indices):,} of the {total:,} instructions {where}"
    )
    return Finding(
        "integer-division",
        f"Integers are divided on {named}{share if has_lines else ''}.",
        "The GPU has no instruction for it, so each division or modulo is a long sequence around math.inv. The "
        f"compiler counts work that two lines share under one of them. {_PER_PASS}\n"
        f"Threshold: such lines hold {DIVISION_PCT} % of the instructions {where}.",
        "Take the coordinates from a grid of two or three dimensions, make the divisor a compile-time constant "
        "or a power of two, or multiply by a reciprocal that the host has worked out.",
        STATIC_WEIGHT * len(indices) / total,
        lines=named.lines,
        action="Take the division out of the loop",
    )


def accidental_double(subject: CodeSubject) -> Finding | None:
    code = subject.code
    indices = code.idioms.widened_floats
    if not indices:
        return None
    named, slots = subject.named(indices, subject.slots), sum(map(subject.slots, indices))
    return Finding(
        "accidental-double",
        f"Floats are widened to double and back, on {named}.",
        f"{plural(len(indices), 'instruction')} with a :df operand take {slots:,} of the kernel's "
        f"{code.total.slots.total():,} slots. {_PER_PASS}\nThreshold: any, apart from integer division.",
        "Unless that precision is meant, write literals with f (0.1f) and call the float form of each function. "
        "In OpenCL, -cl-single-precision-constant does the first; in Triton, cast to tl.float32.",
        STATIC_WEIGHT * slots / max(code.total.slots.total(), 1),
        lines=named.lines,
        action="Write the constants as floats",
    )


def spills_in_loop(subject: CodeSubject) -> Finding | None:
    code = subject.code
    ways = {index: message.way for index in code.looped if (message := code.steps[index].message)}
    counts = Counter(ways.values())
    indices = [index for index, way in ways.items() if way in ("spill", "fill")]
    if not (indices and code.assembly):
        return None
    named = subject.named(indices)
    return Finding(
        "spills-in-loop",
        f"Loops hold {plural(counts['spill'], 'spill')} and {plural(counts['fill'], 'fill')}, on {named}.",
        f"The kernel has {code.total.count('spill', 'fill'):,} in all, for {code.assembly.spill_bytes:,} B per "
        f"thread. {_PER_PASS}\nThreshold: any in a loop.",
        spill_advice(max(one.lanes for one in code.assembly.instructions), code.assembly.registers),
        STATIC_WEIGHT,
        lines=named.lines,
        action="Keep less alive in the loop",
    )


def spill_advice(simd: int | None, registers: int | None) -> str:
    """Return what is left to try against spills, for a kernel of this width and with this many registers."""
    narrower = " SIMD16 in place of SIMD32 halves the registers that each value takes." * (simd == 32)
    larger = (
        " Or take the large register file: grf_size<256> in SYCL, -cl-intel-256-GRF-per-thread in OpenCL, "
        "grf_mode in Triton."
    ) * ((registers or 0) < LARGE_REGISTER_FILE)
    return f"Keep less alive at once: smaller tiles, or less unrolling.{narrower}{larger}"


def load_used_at_once(subject: CodeSubject) -> Finding | None:
    """Return a finding where a loop waits for a load right after it, unless the evidence shows that to be harmless."""
    code, metrics = subject.code, subject.metrics
    if metrics and metrics.bound not in (None, "latency"):
        return None
    if metrics and metrics.stalled.value is not None and not is_waiting(metrics):
        return None
    distances = {index: slots for index, slots in code.slots_before_use.items() if slots <= AT_ONCE_SLOTS}
    samples = code.total.samples.total()
    if samples:
        indices = [index for index in distances if code.steps[index].caused]
        caused = sum(code.steps[index].caused for index in indices)
        if 100 * caused < CAUSED_PCT * samples:
            return None
        cost = f" Waiting for that takes {percent(100 * caused / samples, 0)} of the samples."
        weight, rule = caused / samples, f"and {CAUSED_PCT} % of the samples"
    else:
        indices = sorted(_exposed_loads(code, distances))
        cost = "" if metrics and is_waiting(metrics) else " What that costs was not measured."
        weight = STATIC_WEIGHT / 5
        rule = (
            f"in a loop with at most {_MANY_LOADS} loads and no prefetch. Stall sampling would show the cost"
        )
    if not indices:
        return None
    named = subject.named(indices, lambda index: code.steps[index].caused)
    return Finding(
        "load-used-at-once",
        f"What is loaded on {named} is used at once.{cost}",
        f"At most {plural(max(distances[index] for index in indices), 'slot')} of work lie between such a load and "
        f"the wait for its token.\nThreshold: {AT_ONCE_SLOTS} slots, {rule}.",
        "Only other threads can hide that wait. Put more loads in flight: unroll the loop, or load the next "
        "pass's data before using this one's. In Triton, raise num_stages.",
        weight,
        lines=named.lines,
        action="Load ahead of use",
    )


def _exposed_loads(code: KernelCode, at_once: Collection[int]) -> Iterator[int]:
    """Yield the loads that are used at once in innermost loops which have not yet done what the advice says."""
    seen: set[CodePlace] = set()
    for loop in (loop for loop in code.loops if loop.is_innermost):
        tally = code.loop_tallies[loop]
        if not tally.count("prefetch") and tally.count("load") <= _MANY_LOADS:
            # A line that a larger loop has too is here only for the passes that unrolling left over.
            yield from (i for i in loop.span if i in at_once and code.steps[i].place not in seen)
        seen.update(code.by_line(loop.span))


def xmx_fed_by_lanes(subject: CodeSubject) -> Finding | None:
    code = subject.code
    indices = code.idioms.matrix_gathers
    if not indices or (subject.metrics and subject.metrics.bound in ("ALU2", "DRAM")):
        return None
    named = subject.named(indices)
    return Finding(
        "xmx-fed-by-lanes",
        f"XMX is fed by {plural(len(indices), 'load')} with an address for each lane, on {named}.",
        f"Their results reach a dpas instruction's matrices, at most through copies. {_PER_PASS}\nThreshold: any.",
        "Load whole tiles: joint_matrix_load in SYCL, sub-group block or 2D block reads in OpenCL, and tensor "
        "descriptors or block pointers in Triton.",
        STATIC_WEIGHT,
        lines=named.lines,
        action="Feed XMX with block loads",
    )
