"""Looking files or tables up by a fact, such as a rank, that some of them do not state."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Generic, TypeVar

T = TypeVar("T")


class Index(Generic[T]):
    """Items by a key, which is None where unknown. Every answer keeps the items' order."""

    def __init__(self, items: Iterable[T], key: Callable[[T], Hashable]) -> None:
        self._items = list(items)
        self._places: dict[Hashable, list[int]] = {}
        for at, item in enumerate(self._items):
            self._places.setdefault(key(item), []).append(at)

    def known_as(self, key: Hashable) -> list[T]:
        """Return the items with this key. Two unknown keys are not the same."""
        return [] if key is None else [self._items[at] for at in self._places.get(key, ())]

    def compatible_with(self, key: Hashable) -> list[T]:
        """Return the items of which nothing says that their key is another."""
        if key is None:
            return self._items
        return [self._items[at] for at in sorted((*self._places.get(key, ()), *self._places.get(None, ())))]

    def groups(self) -> Iterator[tuple[Hashable, list[T]]]:
        """Yield each known key with its items."""
        return ((key, self.known_as(key)) for key in self._places if key is not None)
