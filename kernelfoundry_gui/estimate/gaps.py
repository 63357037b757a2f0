"""What the costing could not settle, and the warnings that say so."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from kernelfoundry_gui.model.units import plural


@dataclass
class Gaps:
    unknown_kinds: Counter[str] = field(default_factory=Counter)
    open_loops: list[str] = field(default_factory=list)
    uneven_branches: list[str] = field(default_factory=list)

    @property
    def partial(self) -> bool:
        return bool(self.unknown_kinds or self.open_loops)

    def warnings(self) -> Iterator[str]:
        if self.unknown_kinds:
            kinds = _some([f"{kind} ({plural(count, 'use')})" for kind, count in self.unknown_kinds.items()])
            yield (
                f"Not costed, for want of a rule: {kinds}. The totals leave out the work of such ops; "
                "their operands count as read whole."
            )
        if self.open_loops:
            yield (
                f"The trips of {_some(self.open_loops)} do not follow from a constant start, step and limit. "
                "One trip is counted, so the totals are partial."
            )
        if self.uneven_branches:
            yield (
                f"The branches of {_some(self.uneven_branches)} differ. The totals take the dearest, and the "
                "floor takes only what all of them need."
            )


def _some(names: Sequence[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
