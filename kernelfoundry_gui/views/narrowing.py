"""What `--top` and `--kernel` keep of a run's lists. Totals, speed-ups and checks never depend on it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from kernelfoundry_gui.analysis.timing.kernels import RunKernel
from kernelfoundry_gui.support.errors import InputError
from kernelfoundry_gui.support.options import option
from kernelfoundry_gui.support.units import plural
from kernelfoundry_gui.workspace.pair import Pair

T = TypeVar("T")


def _names(kernel: RunKernel) -> list[str]:
    operator = [kernel.operator.name] if kernel.operator else []
    return [kernel.name, kernel.display_name(), kernel.kernel.full_name, *operator]


@dataclass(frozen=True)
class Narrowing:
    top: int | None = None
    name: str | None = None
    is_exact: bool = False
    operators: frozenset[str] = frozenset()
    """The operators that launched the named kernels."""

    def __bool__(self) -> bool:
        return self.top is not None or self.name is not None

    def keeps(self, kernel: RunKernel) -> bool:
        if self.name is None:
            return True
        if self.is_exact:
            return self.name in _names(kernel)
        return any(self.name.casefold() in name.casefold() for name in _names(kernel))

    def kept(self, rows: Iterable[T], kernels_of: Callable[[T], Iterable[RunKernel]]) -> list[T]:
        """Return the first of the rows that hold a named kernel."""
        named = (row for row in rows if self.name is None or any(map(self.keeps, kernels_of(row))))
        return list(named)[: self.top]

    def keeps_operator(self, name: str) -> bool:
        return self.name is None or name in self.operators

    @property
    def flags(self) -> str:
        given = (("top", self.top), ("kernel", self.name))
        return " and ".join(option(name) for name, value in given if value)

    def left_out_words(self, counts: Mapping[str, int]) -> str:
        """Return a sentence on the lists, named in the plural, that lost rows. It is empty if none did."""
        parts = [plural(count, name.removesuffix("s")) for name, count in counts.items() if count]
        return f"Left out by {self.flags}: {', '.join(parts)}." if parts else ""


EVERYTHING = Narrowing()


def narrowed(pairs: Sequence[Pair], top: int | None, name: str | None) -> Narrowing:
    """Return the narrowing to the kernels or operators of this name, or else to those whose names hold it."""
    if not name:
        return Narrowing(top)
    analyses = [side.analysis for pair in pairs for side in pair.sides]
    kernels = [kernel for one in analyses for kernel in (*one.kernels, *one.transfers)]
    for narrowing in (Narrowing(top, name, is_exact=True), Narrowing(top, name)):
        if found := list(filter(narrowing.keeps, kernels)):
            return replace(narrowing, operators=frozenset(one.operator.name for one in found if one.operator))
    remedy = "Give one of these." if kernels else "No kernel was profiled."
    names = (kernel.operator.name if kernel.operator else kernel.name for kernel in kernels)
    raise InputError(option("kernel"), f"no kernel or operator is named {name!r}", remedy, choices=names)
