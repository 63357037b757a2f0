"""The list of kernels: searched, sorted and paged on the server."""

import asyncio
from collections.abc import Callable
from functools import partial
from itertools import groupby
from typing import Any

from nicegui import background_tasks

from kernelfoundry_gui.model.catalog import Order
from kernelfoundry_gui.ui.window.loading import in_thread, when_idle
from kernelfoundry_gui.ui.window.state import State
from kernelfoundry_gui.ui.window.widgets import Choice, Fragment, search_box
from kernelfoundry_gui.views.fragments import notices
from kernelfoundry_gui.views.render import render
from kernelfoundry_gui.workspace.selection import Item
from kernelfoundry_gui.workspace.workspace import ListedSpeedup, Workspace

PAGE_SIZE = 30
_ORDERS = {"task": "Task", "newest": "Newest", "speedup": "Speed-up"}
# The list's speed-ups wait this long, so that the selected kernel's charts load first.
_SPEEDUPS_AFTER_SECONDS = 0.8
_SPEEDUPS_AT_ONCE = 5


class KernelList:
    def __init__(self, workspace: Workspace, pick: Callable[[str], None], pin: Callable[[str], None]) -> None:
        self._workspace, self._pick, self._pin = workspace, pick, pin
        self._search, self._page, self._total = "", 0, 0
        self._order: Order = "task"
        self._state = State()
        self.items: list[Item] = []
        self._speedups: dict[str, ListedSpeedup | None] = {}
        self._generation = 0
        self.search = search_box("Search kernels", lambda text: self._change(_search=text, _page=0))
        self._orders = Choice("Sort by", _ORDERS, lambda order: self._change(_order=order, _page=0))
        self._list = Fragment(self._act).classes("kf-list")
        self._warnings = Fragment().classes("kf-list-warnings")

    def _change(self, **changes: Any) -> None:
        vars(self).update(changes)
        background_tasks.create(self.refresh(), name="list kernels")

    def _act(self, action: str, argument: str) -> None:
        if action == "page":
            self._change(_page=max(int(argument), 0))
        else:
            (self._pin if action == "pin" else self._pick)(argument)

    def mark(self, state: State) -> None:
        self._state = state
        self._draw()

    async def step(self, by: int) -> None:
        """Pick the next or the previous kernel, turning the page where needed."""
        ids = [item.id for item in self.items]
        index = ids.index(self._state.item) + by if self._state.item in ids else 0
        if not 0 <= self._page * PAGE_SIZE + index < self._total:
            return
        if not 0 <= index < len(ids):
            self._page += by
            await self.refresh()
            index = 0 if by > 0 else -1
        if self.items:
            self._pick(self.items[index].id)

    async def refresh(self) -> None:
        self._generation = generation = self._generation + 1
        sources, query = (
            self._workspace.sources,
            (self._search, self._order, self._page * PAGE_SIZE, PAGE_SIZE),
        )
        (items, total), warnings = await in_thread(lambda: (sources.page(*query), sources.warnings()))
        if generation != self._generation or self._list.is_deleted:
            return
        if not items and self._page:
            self._change(_page=0)
            return
        self.items, self._total = items, total
        self._speedups = {item.id: self._speedups[item.id] for item in items if item.id in self._speedups}
        self._warnings.show(notices(warnings))
        self._orders.press(self._order)
        self._draw()
        background_tasks.create(self._fill_speedups(generation), name="GPU speed-ups")

    async def _fill_speedups(self, generation: int) -> None:
        await self._list.client.connected()
        await asyncio.sleep(_SPEEDUPS_AFTER_SECONDS)
        for count, item in enumerate(items := self.items, 1):
            if generation != self._generation or self._list.is_deleted:
                return
            self._speedups[item.id] = await when_idle(partial(self._workspace.gpu_speedup, item))
            if count % _SPEEDUPS_AT_ONCE == 0 or count == len(items):
                self._draw()

    def _draw(self) -> None:
        def job(item: Item) -> tuple[object, ...]:
            return item.source_id, item.entry.task, item.entry.job_id

        if not self._list.is_deleted:
            self._list.show(
                render(
                    "kernel_list",
                    groups=[list(items) for _, items in groupby(self.items, job)],
                    grouped=self._order == "task",
                    state=self._state,
                    speedups=self._speedups,
                    page=self._page,
                    start=self._page * PAGE_SIZE,
                    count=len(self.items),
                    total=self._total,
                )
            )
