"""What every graph reader produces: ops over numbered tensors, each naming its cost rule."""

import re
from functools import cache

import msgspec

DEEPEST_NESTING = 64
"""The limit on nested calls, loops and branches. Only nesting recurses; the ops of a block never do."""
LARGEST_COUNT = 2**62
"""The limit on elements or repetitions. Anything larger is a mistake."""
MOST_OPS = 1_000_000
TOO_DEEP = f"calls and regions are nested more than {DEEPEST_NESTING} deep"


class Unusable(Exception):
    """The cause and remedy for a graph that cannot be costed. The reader adds the file's name."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy


@cache
def bits(dtype: str) -> int:
    """Return the width of a type such as `f16`, `bf16`, `f8e5m2`, `i4`, `u8` or `c64`. `bool` takes 8."""
    width = re.search(r"\d+", dtype)
    return int(width.group()) if width else 8


def is_integer(dtype: str) -> bool:
    return dtype == "bool" or dtype[0] in "iu"


def real_parts(dtype: str) -> tuple[int, str]:
    """Return how many real numbers make up one element, and their type: `c64` is two of `f32`."""
    return (2, f"f{bits(dtype) // 2}") if dtype[0] == "c" else (1, dtype)


class Tensor(msgspec.Struct, frozen=True, array_like=True):
    shape: tuple[int, ...]
    dtype: str
    elements: int
    bytes: int

    @staticmethod
    def of(shape: tuple[int, ...], dtype: str) -> "Tensor":
        elements = 1
        for size in shape:
            elements *= size
            if size < 0 or elements > LARGEST_COUNT:
                raise Unusable(f"a tensor has the impossible shape {list(shape[:8])}")
        return Tensor(shape, dtype, elements, -(-elements * bits(dtype) // 8))

    def __str__(self) -> str:
        return f"{self.dtype}{list(self.shape)}"


class Op(msgspec.Struct, array_like=True, gc=False):
    name: str
    kind: str
    """The kind of op as the file spells it, without the dialect."""
    rule: str
    """A key of `rules.RULES`, or `call`, `fusion`, `loop`, `branch` or `unknown`."""
    inputs: list[int]
    outputs: list[int]
    extent: int | None = None
    """The one number that the rule needs beside the tensors, such as a window's size or a loop's trips."""
    bodies: tuple[int, ...] = ()
    """Indices into `Program.blocks`."""
    dtype: str | None = None
    """The type to compute in, where the graph asks for one."""
    window: str | None = None
    """Where a slice lies, if that is constant: the same window is read only once."""
    share: float = 1.0
    """How much of the first operand a strided window can reach."""
    mutates: bool = False
    """The first operand is overwritten, whether or not the graph returns it."""


class Block(msgspec.Struct, array_like=True):
    """A function or a region. A region can use the values around it."""

    inputs: list[int]
    ops: list[Op]
    outputs: list[int]


class Program(msgspec.Struct):
    tensors: list[Tensor]
    """The tensors, indexed by value number."""
    blocks: list[Block]
    main: int
    warnings: list[str] = []


def check_size(program: Program) -> None:
    """Refuse what inlining could not finish, before any time goes into it."""
    _inlined_size(program, program.main, {}, ())


def _inlined_size(
    program: Program, block: int, known: dict[int, tuple[int, int]], around: tuple[int, ...]
) -> tuple[int, int]:
    """Return a block's number of ops once calls are inlined, and its depth of nesting."""
    if block in around:
        raise Unusable("a function calls itself, so the graph has no fixed size")
    if len(around) + known.get(block, (0, 0))[1] > DEEPEST_NESTING:
        raise Unusable(TOO_DEEP)
    if block not in known:
        ops = program.blocks[block].ops
        inner = [_inlined_size(program, body, known, (*around, block)) for op in ops for body in op.bodies]
        known[block] = len(ops) + sum(n for n, _ in inner), max((depth + 1 for _, depth in inner), default=0)
        if known[block][0] > MOST_OPS:
            raise Unusable(f"has over {MOST_OPS:,} ops once calls are inlined", "Export a part of the model.")
    return known[block]
