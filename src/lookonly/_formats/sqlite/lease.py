"""A SQLite reader's locks, given up before a writer runs out of patience.

The bytes and their order are those of sqlite.org/lockingv3.html and sqlite.org/walformat.html.
"""

import threading
import time

from lookonly._core.deadline import Deadline, checkpoint, current_call
from lookonly._fs import File, locks

LOCK_PAGE = 1 << 30
_PENDING = (LOCK_PAGE, 1)
_SHARED = (LOCK_PAGE + 2, 510)
# In the -shm file. The first reader's slot stops a checkpoint, and the second a restart of the WAL.
_CHECKPOINT = (121, 1)
_READERS = (123, 2)

_DELAY_SECONDS = 0.5  # how long a writer waits for us
_WATCH_SECONDS = 0.02
_LONGEST_SECONDS = 60.0  # outside a call, which has a limit of its own


def is_being_written(main: File) -> bool:
    """Whether a writer holds the lock under which it changes the database file itself."""
    return main.fd is not None and locks.has_writer(main.fd, *_SHARED)


class Lease:
    """While it is held, the database file does not change and its WAL only grows."""

    def __init__(self, wait_seconds: float) -> None:
        self._wait_seconds = wait_seconds
        self._held: list[tuple[int, tuple[int, int], tuple[int, int]]] = []
        self._index: File | None = None
        self._mutex = threading.RLock()
        self._ended = threading.Event()

    @property
    def is_held(self) -> bool:
        return bool(self._held)

    def lock_database(self, main: File) -> bool:
        if not self._take(main, _SHARED, _PENDING):
            return False
        threading.Thread(
            target=self._watch, args=(current_call(),), name="lookonly-lease", daemon=True
        ).start()
        return True

    def lock_wal(self, index: File) -> bool:
        """Take the locks in a `-shm` file, which the lease will close."""
        self._index = index
        return self._take(index, _READERS, _CHECKPOINT)

    def end(self) -> None:
        with self._mutex:
            self._ended.set()
            while self._held:
                fd, span, _ = self._held.pop()
                locks.unlock(fd, *span)

    def close(self) -> None:
        self.end()
        if self._index:
            self._index.close()

    def _take(self, file: File, span: tuple[int, int], queue: tuple[int, int]) -> bool:
        """Lock `span`, but never ahead of a writer that holds `queue`: readers in relay would starve it."""
        until = time.monotonic() + self._wait_seconds
        while file.fd is not None and time.monotonic() < until:
            with self._mutex:
                if self._ended.is_set():
                    break
                try:
                    if not locks.has_writer(file.fd, *queue) and locks.share(file.fd, *span):
                        self._held.append((file.fd, span, queue))
                        return True
                except OSError:
                    break
            checkpoint("waiting for the database's writer")
            time.sleep(0.001)
        return False

    def _watch(self, call: Deadline | None) -> None:
        began = unopposed = time.monotonic()
        while not self._ended.wait(_WATCH_SECONDS):
            with self._mutex:
                now = time.monotonic()
                if not any(locks.has_writer(fd, *queue) for fd, _, queue in self._held):
                    unopposed = now
            is_over = call.is_over if call else now - began > _LONGEST_SECONDS
            if is_over or now - unopposed > _DELAY_SECONDS:
                self.end()
