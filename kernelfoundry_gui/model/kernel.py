"""A kernel's identity: its name and launch shape."""

import math
import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from kernelfoundry_gui.model.demangle import demangle

UNNAMED = "(unnamed kernel)"

_TRIPLE = r"\{\s*(\d{1,18}(?:\s*[;,]\s*\d{1,18}){0,2})\s*\}"
_SHAPE = re.compile(rf"\[SIMD(\d{{1,3}}|_ANY|\?)(?:\s*{_TRIPLE}(?:\s*{_TRIPLE})?)?\]$")
_TRANSFER = re.compile(
    r"zeCommandListAppend|clEnqueue(?!NDRange|Task)|urEnqueue(?:USM|Mem)|Mem(?:cpy|set) [A-Z(]"
)
_SYNCHRONISATION = re.compile(
    r"zeCommandListAppend(?:Barrier|MemoryRangesBarrier|EventReset|SignalEvent|WaitOnEvents"
    r"|WriteGlobalTimestamp)|clEnqueue(?:Barrier|Marker)"
)
_BRACKETS = {"(": ")", "<": ">", "{": "}", "[": "]"}
_LONGEST_LABEL = 72


@dataclass(frozen=True)
class Shape:
    simd: int | None
    """1 is explicit SIMD, which unitrace prints as SIMD_ANY."""
    grid: tuple[int, ...] | None
    """Work-groups or work-items, as `Launches.grid_unit` says."""
    local: tuple[int, ...] | None

    @property
    def group_size(self) -> int | None:
        return math.prod(self.local) if self.local else None


@dataclass(frozen=True)
class Kernel:
    base_name: str
    """Demangled, without the shape."""
    suffix: str
    shape: Shape | None

    @property
    def full_name(self) -> str:
        return self.base_name + self.suffix

    @property
    def is_transfer(self) -> bool:
        """A copy, fill or other runtime command: shown, but not counted in the run time."""
        return _TRANSFER.match(self.base_name) is not None

    @property
    def is_synchronisation(self) -> bool:
        """Return whether this is a runtime command that only orders or marks work, and does none."""
        return _SYNCHRONISATION.match(self.base_name) is not None

    @cached_property
    def short_name(self) -> str:
        """For display only: two kernels can share it."""
        name = self.base_name if self.is_transfer else _shorten(self.base_name)
        return name if len(name) <= _LONGEST_LABEL else name[: _LONGEST_LABEL - 1] + "…"


@lru_cache(maxsize=65536)
def parse_kernel(printed: str) -> Kernel:
    """Read a name as unitrace prints it: `name[SIMD16 {a; b; c} {x; y; z}]`.

    The suffix, or its triples, may be absent, and `SIMD?` stands for an unknown width.
    """
    printed = printed.strip()
    match = _SHAPE.search(printed)
    base = demangle(printed[: match.start()].strip() if match else printed) or UNNAMED
    if not match:
        return Kernel(base, "", None)
    width, grid, local = match.groups()
    simd = int(width) if width.isdigit() else 1 if width == "_ANY" else None
    return Kernel(base, match.group(), Shape(simd, _sizes(grid), _sizes(local)))


def _sizes(triple: str | None) -> tuple[int, ...] | None:
    return tuple(int(size) for size in re.findall(r"\d+", triple)) if triple else None


def _shorten(name: str) -> str:
    """The innermost named scope, with its template arguments stripped of namespaces."""
    scopes = _scopes(name.replace("(anonymous namespace)::", "").removeprefix("void "))
    named = [scope for scope in scopes if scope and not scope.startswith(("{", "'", "operator()", "$_"))]
    if not named:
        return name
    short = re.sub(r"\b\w+::|\((?:unsigned )?(?:int|long|bool)\)", "", named[-1])
    if short.endswith((")", ") const")):
        short = _without_parameters(short)
    later_lambda = re.search(r"#([2-9]|\d\d+)\}$", name)
    return short + (f" #{later_lambda.group(1)}" if later_lambda else "")


def _scopes(name: str) -> list[str]:
    scopes, depth, start = [], 0, 0
    for token in re.finditer(r"::|[()<>{}\[\]]", name):
        if token.group() in _BRACKETS:
            depth += 1
        elif token.group() != "::":
            depth = max(depth - 1, 0)
        elif depth == 0:
            scopes.append(name[start : token.start()])
            start = token.end()
    return [*scopes, name[start:]]


def _without_parameters(function: str) -> str:
    depth = 0
    for index in range(function.rindex(")"), 0, -1):
        depth += (function[index] == ")") - (function[index] == "(")
        if depth == 0:
            return function[:index]
    return function
