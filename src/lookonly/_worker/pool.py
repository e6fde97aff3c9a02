"""Lends a worker to a call.

A worker is reused, newest first, so what it keeps in its own `CACHE` serves the next page. Quick calls
share a few, and a slow call stops counting among those, so that it does not hold up the next.
"""

import atexit
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, ParamSpec, TypeVar

from lookonly._core.deadline import checkpoint
from lookonly._core.forks import after_fork
from lookonly._core.limits import WORKERS
from lookonly._worker.worker import KilledWhileIdle, Worker

P = ParamSpec("P")
T = TypeVar("T")

_MOST_QUICK = 4
_QUICK_SECONDS = 0.3  # about what it costs to start another worker
_MOST_IDLE = 2


def in_worker(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Call a function that can be pickled in a worker, under the call's time limit and the memory limit.

    A `File` anywhere in the arguments arrives as a `File`. The result must be built-in values, dates
    or decimals: a worker may have been taken over by a hostile file, so no class of ours is unpickled.
    A `LookError` comes back as itself; `blame` judges any other failure.
    """
    return in_worker_answering(lambda _question: None, function, *args, **kwargs)


def in_worker_answering(
    answer: Callable[[Any], Any], function: Callable[P, T], *args: P.args, **kwargs: P.kwargs
) -> T:
    """Like `in_worker`, and what the function passes to `ask` is answered here, by `answer`."""
    with _POOL.vacancy():
        while True:
            worker = _POOL.borrow()
            try:
                result: T = worker.call((function, args, kwargs), answer)
                return result
            except KilledWhileIdle:
                continue
            finally:
                _POOL.give_back(worker)


def ask(question: Any) -> Any:
    """In a worker, put a question of built-in values to the caller. The answer may hold Files."""
    from lookonly._worker import child

    return child.channel().request("ask", question)


@contextmanager
def room_for(workers: int) -> Iterator[None]:
    """Let one call use this many workers at once, and keep them between its trips."""
    _POOL.expect(workers)
    try:
        yield
    finally:
        _POOL.expect(-workers)


def stop_idle_workers() -> None:
    _POOL.stop()


class _Pool:
    def __init__(self) -> None:
        self.forget()
        after_fork(self.forget)

    def forget(self) -> None:
        """Start afresh: a forked copy of this process must not talk to its parent's workers."""
        self._began: dict[int, float] = {}
        """When each thread that has a turn got it."""
        self._waiting: set[int] = set()
        self._expected = 0
        self._idle: list[Worker] = []
        self._lock = threading.Condition()

    @contextmanager
    def vacancy(self) -> Iterator[None]:
        """Wait for a turn. Answering a worker may take a second one, which shares the first's turn."""
        thread = threading.get_ident()
        if thread in self._began:
            yield
            return
        self._waiting.add(thread)
        try:
            while not self._admit(thread):
                checkpoint("waiting for a free worker")
            yield
        finally:
            with self._lock:
                self._waiting.discard(thread)
                self._began.pop(thread, None)
                self._lock.notify()
            self._trim()

    def expect(self, more: int) -> None:
        with self._lock:
            self._expected += more
        self._trim()

    def _trim(self) -> None:
        self.stop(keep=max(_MOST_IDLE, self._expected) + len(self._waiting))

    def _admit(self, thread: int) -> bool:
        with self._lock:
            if self._lock.wait_for(self._has_room, 0.05):
                self._waiting.remove(thread)
                self._began[thread] = time.monotonic()
            return thread in self._began

    def _has_room(self) -> bool:
        recently = time.monotonic() - _QUICK_SECONDS
        quick = sum(began > recently for began in self._began.values())
        return quick < _MOST_QUICK + self._expected and len(self._began) < WORKERS

    def borrow(self) -> Worker:
        while worker := self._take(-1):
            if worker.process.alive:
                return worker
            worker.close()
        return Worker()

    def give_back(self, worker: Worker) -> None:
        if worker.in_step:
            self._idle.append(worker)
        else:
            worker.close()

    def stop(self, keep: int = 0) -> None:
        """End the idle workers but for the newest few."""
        while worker := self._take(0, keep):
            worker.close()

    def _take(self, index: int, keep: int = 0) -> Worker | None:
        with self._lock:
            return self._idle.pop(index) if len(self._idle) > keep else None


_POOL = _Pool()
atexit.register(_POOL.stop)
