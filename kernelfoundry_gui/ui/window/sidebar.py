"""The list of kernels: searched, sorted and paged on the server."""

import asyncio
from functools import partial
from itertools import groupby

from nicegui import background_tasks

from kernelfoundry_gui.model.catalog import Order
from kernelfoundry_gui.ui.context import AppContext
from kernelfoundry_gui.ui.window.loading import in_thread, when_idle
from kernelfoundry_gui.ui.window.state import Go, State
from kernelfoundry_gui.ui.window.widgets import Choice, Fragment, SearchBox
from kernelfoundry_gui.views.fragments import notices
from kernelfoundry_gui.views.render import render
from kernelfoundry_gui.workspace.selection import Item
from kernelfoundry_gui.workspace.workspace import ListedSpeedup

PAGE_SIZE = 30
_ORDERS = {"task": "Task", "newest": "Newest", "speedup": "Speed-up"}
# The list's speed-ups wait this long, so that the selected kernel's charts load first.
_SPEEDUPS_AFTER_SECONDS = 0.8
_SPEEDUPS_AT_ONCE = 5


class KernelList:
    def __init__(self, context: AppContext, go: Go) -> None:
        self._reviewer, self._go = context.reviewer, go
        self._sources = context.workspace.sources
        self._samples = context.workspace.given if context.showing_samples else []
        self._search, self._page, self._total = "", 0, 0
        self._order: Order = "task"
        self._state = State()
        self._follows = True
        """Whether the page is the selection's. It is not once the user has turned to another."""
        self.items: list[Item] = []
        self._speedups: dict[str, ListedSpeedup | None] = {}
        self._generation = 0
        self._search_box = SearchBox("Search kernels", self._set_search)
        self._orders = Choice("Sort by", _ORDERS, self._set_order)
        self._list = Fragment(self._act).classes("kf-list")
        self._warnings = Fragment().classes("kf-list-warnings")

    def _set_search(self, text: str) -> None:
        self._search = text
        self._turn_to(0, follows=not text)

    def _set_order(self, order: Order) -> None:
        # Whoever sorts by speed-up or age wants to see the top.
        self._order = order
        self._turn_to(0, follows=order == "task")

    def _turn_to(self, page: int, follows: bool) -> None:
        self._page, self._follows = page, follows
        background_tasks.create(self.refresh(), name="list kernels")

    def _act(self, action: str, argument: str) -> None:
        if action == "page":
            self._turn_to(max(int(argument), 0), follows=False)
        elif action == "pin":
            self._go(reference=None if self._state.reference == argument else argument)
        else:
            self._go(item=argument)

    def clear_search(self) -> None:
        self._search = ""
        self._search_box.show("")

    def mark(self, state: State) -> None:
        """Mark the state's kernel and reference, and turn to the kernel's page if it is a new one."""
        is_new, self._state = state.item != self._state.item, state
        self._follows |= is_new
        if is_new and state.item and all(item.id != state.item for item in self.items):
            self._turn_to(self._page, follows=True)
        self._draw()

    async def step(self, by: int) -> None:
        """Pick the next or the previous kernel, on whichever page it is."""
        ids, current = [item.id for item in self.items], self._state.item
        if current in ids and 0 <= ids.index(current) + by < len(ids):
            self._go(item=ids[ids.index(current) + by])
            return

        def neighbour() -> list[Item]:
            position = self._sources.position(current, self._search, self._order)
            wanted = self._page * PAGE_SIZE if position is None else position + by
            return self._sources.page(self._search, self._order, wanted, 1)[0] if wanted >= 0 else []

        for item in await in_thread(neighbour):
            self._go(item=item.id)

    def _read_page(self) -> tuple[int, list[Item], int]:
        def read(page: int) -> tuple[int, list[Item], int]:
            return page, *self._sources.page(self._search, self._order, page * PAGE_SIZE, PAGE_SIZE)

        page, items, total = read(self._page)
        current = self._state.item if self._follows else ""
        is_elsewhere = current and total > len(items) and all(item.id != current for item in items)
        position = self._sources.position(current, self._search, self._order) if is_elsewhere else None
        if position is not None:
            return read(position // PAGE_SIZE)
        return (page, items, total) if items or not page else read(0)

    async def refresh(self) -> None:
        self._generation = generation = self._generation + 1
        found, warnings = await in_thread(lambda: (self._read_page(), self._sources.warnings()))
        if generation != self._generation or self._list.is_deleted:
            return
        self._page, self.items, self._total = found
        self._speedups = {item.id: self._speedups.get(item.id) for item in self.items}
        self._warnings.show(notices(warnings))
        self._orders.show([self._order])
        self._draw()
        background_tasks.create(self._fill_speedups(generation), name="GPU speed-ups")

    async def _fill_speedups(self, generation: int) -> None:
        await self._list.client.connected()
        await asyncio.sleep(_SPEEDUPS_AFTER_SECONDS)
        for count, item in enumerate(items := self.items, 1):
            if generation != self._generation or self._list.is_deleted:
                return
            self._speedups[item.id] = await when_idle(partial(self._reviewer.listed_speedup, item))
            if count % _SPEEDUPS_AT_ONCE == 0 or count == len(items):
                self._draw()

    def _draw(self) -> None:
        if self._list.is_deleted:
            return
        names = self._sources.short_names
        sources = [
            {
                "name": names.get(source_id) if len(names) > 1 else None,
                "path": self._sources.labels.get(source_id, ""),
                "is_samples": source_id in self._samples,
                "groups": [list(job) for _, job in groupby(items, lambda i: (i.entry.task, i.entry.job_id))],
            }
            for source_id, items in groupby(self.items, lambda item: item.source_id)
        ]
        self._list.show(
            render(
                "kernel_list",
                sources=sources,
                grouped=self._order == "task",
                state=self._state,
                speedups=self._speedups,
                page=self._page,
                start=self._page * PAGE_SIZE,
                count=len(self.items),
                total=self._total,
            )
        )
