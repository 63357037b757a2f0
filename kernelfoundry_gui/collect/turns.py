"""Makes two runs of `collect` take turns on a GPU, since each would spoil the other's times and counters."""

import fcntl
import socket
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from kernelfoundry_gui.workspace.drop_store import store_folder


@contextmanager
def taking_turn(addresses: Iterable[str], on_waiting: Callable[[], None]) -> Iterator[None]:
    """Hold the GPUs at these bus addresses. The system lets go of them however this process ends."""
    folder = store_folder().parent / "locks"
    with ExitStack() as held:
        # A home folder without locks, or one that is read-only, must not stop the collection.
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            # Everyone takes them in the same order, so no two wait for each other.
            for address in sorted(set(addresses)):
                # The machines of a cluster share the folder.
                lock = held.enter_context((folder / f"{socket.gethostname()}-{address}").open("ab"))
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    on_waiting()
                    fcntl.flock(lock, fcntl.LOCK_EX)
        yield
