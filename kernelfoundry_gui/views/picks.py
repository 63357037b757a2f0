"""Which kernel each side shows. A kernel brings its twin along."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from kernelfoundry_gui.analysis.timing.kernels import RunKernel
from kernelfoundry_gui.views.changes import ChangeRow, change_rows, set_up_rows
from kernelfoundry_gui.views.kernel import NO_KERNEL_ID, WHOLE_RUN_ID, Focus, KernelView, focused, kernels_id
from kernelfoundry_gui.workspace.pair import ROLES, Pair

_LONE = {"custom": "new", "reference": "gone"}


def _other(role: str) -> str:
    return ROLES[role == ROLES[0]]


@dataclass(frozen=True)
class Picks:
    pair: Pair
    focus: Mapping[str, Focus]
    rated: bool = False

    @cached_property
    def views(self) -> list[KernelView]:
        """A view for each side, but for one that has no twin of what the other shows."""
        sides = {side.role: side for side in self.pair.profiled_sides}
        focus = {role: self.focus.get(role, Focus()) for role in sides}
        lead = next((role for role in sides if focus[role].kernel not in (None, NO_KERNEL_ID)), None)
        if lead is None:
            focus = {role: one._replace(kernel=None) for role, one in focus.items()}
        role = lead or next(iter(sides), "")
        if self.pair.changes and focus[_other(role)].kernel is None:
            ids = self._with_twin(focused(sides[role], focus[role]), is_picked=lead is not None)
            focus = {role: one._replace(kernel=ids[role]) for role, one in focus.items()}
        views = [
            focused(sides[role], one, self.rated) for role, one in focus.items() if one.kernel != NO_KERNEL_ID
        ]
        return self._over_one_span(views)

    def _with_twin(self, view: KernelView, is_picked: bool) -> dict[str, str]:
        """Return the ids of the view and its twin, by role. Until a kernel is picked, a fusion is shown whole."""
        row = None if view.is_whole_run else self.row_of(view)
        twin = row.focus(_other(view.role)) if row else NO_KERNEL_ID
        if view.is_whole_run or (twin == NO_KERNEL_ID and not is_picked and view.metrics.has_counters):
            return dict.fromkeys(ROLES, WHOLE_RUN_ID)
        if not (row and row.is_fusion):
            return {view.role: view.id, _other(view.role): twin}
        # One of several kernels that were fused did only a part of the other side's work.
        if is_picked and len(view.kernels) < len(row.portions(view.role)):
            return {view.role: view.id, _other(view.role): NO_KERNEL_ID}
        return {role: row.focus(role) for role in ROLES}

    def _over_one_span(self, views: list[KernelView]) -> list[KernelView]:
        """Return the views per iteration, where a launch of each would not be the same span of work."""
        if any(view.kernel is None for view in views) or (
            len(set(map(_calls, views))) > 1 and all(view.kernel in self._lone[view.role] for view in views)
        ):
            return [_per_iteration(view) for view in views]
        return views

    def row_of(self, view: KernelView) -> ChangeRow | None:
        """Return the row that holds the most of the view's time."""
        own = set(view.kernels)
        rows = change_rows(self.pair) if self.pair.changes else []
        if not any(map(view.side.analysis.is_counted, own)):
            rows = set_up_rows(self.pair)
        held = {row: [p.time_ns for p in row.portions(view.role) if p.kernel in own] for row in rows}
        return max((row for row in held if held[row]), key=lambda row: sum(held[row]), default=None)

    @cached_property
    def compared(self) -> list[KernelView]:
        """The views to set against each other. Until a kernel is picked, runs of several are taken whole."""
        views = self.views
        if all(self.focus.get(view.role, Focus()) == Focus() for view in views):
            views = [
                KernelView(view.side, None, rated=self.rated)
                if len(view.side.analysis.time.counted) > max(len(view.kernels), 1)
                else view
                for view in views
            ]
        return self._over_one_span(views)

    @cached_property
    def _shown(self) -> dict[str, set[RunKernel]]:
        return {view.role: set(view.kernels) for view in self.views}

    def holds(self, row: ChangeRow) -> bool:
        """Return whether the row is what is shown, or a part of it."""
        roles = [role for role in ROLES if row.portions(role)]
        return all(any(p.kernel in self._shown.get(role, ()) for p in row.portions(role)) for role in roles)

    @cached_property
    def _lone(self) -> dict[str, set[RunKernel]]:
        """Each side's kernels that the other side does not run, those of a fusion included."""
        rows = [ChangeRow(self.pair, change.twins, change) for change in self.pair.changes]
        return {
            role: {part.kernel for row in rows if row.status == status for part in row.portions(role)}
            for role, status in _LONE.items()
        }

    @cached_property
    def _may_add(self) -> set[str]:
        """The roles whose kernels can be summed, because what the other side shows has no twin."""
        return {_other(role) for role, shown in self._shown.items() if shown and shown <= self._lone[role]}

    def toggled(self, row: ChangeRow) -> str | None:
        """Return the ids that add a row to the sum that a kernel without a twin is set against, or take it out."""
        role = next((role for role in self._may_add if row.status == _LONE[role]), None)
        if role is None:
            return None
        shown = self._shown.get(role, set()) & self._lone[role]
        own = {part.kernel for part in row.portions(role)}
        kept = shown - own if self.holds(row) else shown | own
        # The last kernel of the side that was picked stays.
        ids = {view.role: view.id for view in self.views}
        ids[role] = kernels_id(sorted(kept, key=lambda kernel: kernel.number))
        return " ".join(ids[role] for role in ROLES) if kept else None


def _calls(view: KernelView) -> float:
    """Return how often an iteration launches the view's kernel, or 0 for set-up and for a sum."""
    time = view.side.analysis.time
    return int(time.loop_calls[view.kernel.number]) / time.iterations.count if view.kernel else 0


def _per_iteration(view: KernelView) -> KernelView:
    if view.kernel is None or _calls(view) in (0, 1):
        return view
    return replace(view, kernel=None, launch=None, summed=(view.kernel,))
