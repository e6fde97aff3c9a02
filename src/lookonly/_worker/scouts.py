"""Shares a long run of small jobs between this process and scouts on the other cores.

Threads would not do: these jobs hold the GIL. Nothing depends on a scout. While it starts, is busy or has
failed, its jobs are done here, so the results are always the same.
"""

import atexit
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, Generic, TypeVar

from lookonly._core.ahead import cores, in_order
from lookonly._core.deadline import checkpoint
from lookonly._core.errors import LookError
from lookonly._core.forks import after_fork
from lookonly._worker import plain
from lookonly._worker.process import ProcessDied
from lookonly._worker.worker import PASSES_DESCRIPTORS, Worker

A = TypeVar("A")
T = TypeVar("T")

_MOST_SCOUTS = 4  # about as many as one process can list folders for
_QUEUED = 2  # for each scout, so that it has work while we do a job of our own
_WORTH_STARTING = 0.03  # seconds of work so far
_PATIENCE = 1.0  # seconds, after which a scout's job is done here


def shared_out(work: Callable[[A], T], tasks: Iterable[A]) -> Iterator[tuple[A, T]]:
    """Yield each task with what `work` makes of it, in order.

    `work` must pickle and return plain data. A task may hold Files and Folders that have descriptors.
    """
    scouts: list[_Scout] = []

    def jobs() -> Iterator[_Job[A, T]]:
        began, may_start = time.monotonic(), True
        scouts.extend(_IDLE.borrow(may_start=False))
        for task in tasks:
            if may_start and time.monotonic() - began > _WORTH_STARTING:
                scouts.extend(_IDLE.borrow(may_start))
                may_start = False
            job = _Job(work, task)
            if not any(scout.takes(job) for scout in scouts):
                job.run()
            yield job

    try:
        for job in in_order(jobs(), _Job.is_done, (_QUEUED + 1) * (_most_scouts() + 1)):
            yield job.task, job.result()
    finally:
        _IDLE.give_back(scouts)


def stop_idle_scouts() -> None:
    _IDLE.stop()


def _most_scouts() -> int:
    return min(cores() - 1, _MOST_SCOUTS)


class _Job(Generic[A, T]):
    def __init__(self, work: Callable[[A], T], task: A) -> None:
        self.work = work
        self.task = task
        self.scout: _Scout | None = None
        """The scout that has it now."""
        self.outcome: list[T] = []

    def run(self) -> None:
        self.outcome = [self.work(self.task)]

    def is_done(self) -> bool:
        if self.scout:
            self.scout.collect()
        return self.scout is None

    def result(self) -> T:
        end = time.monotonic() + _PATIENCE
        while self.scout and time.monotonic() < end:
            checkpoint("searching")
            self.scout.collect(0.02)
        if not self.outcome:
            self.run()
        return self.outcome[0]


class _Scout:
    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._jobs: deque[_Job[Any, Any] | None] = deque()
        """Those sent and not answered. None is one whose answer nobody wants."""
        self._has_answered = False
        self._is_sound = True

    @property
    def is_sound(self) -> bool:
        return self._is_sound and self._worker.process.alive

    def takes(self, job: _Job[Any, Any]) -> bool:
        self.collect()
        if not self._is_sound or len(self._jobs) >= (_QUEUED if self._has_answered else 1):
            return False

        try:
            self._worker.send((job.work, (job.task,), {}), [])
        except ProcessDied:
            self.close()
            return False
        # Nobody waits for a first job, in which the scout starts and imports what the work needs.
        job.scout = self if self._has_answered else None
        self._jobs.append(job if job.scout else None)
        return job.scout is not None

    def collect(self, seconds: float = 0) -> None:

        try:
            while self._jobs and (frame := self._worker.process.poll(seconds)):
                failure, result = plain.loads(plain.loads(frame)[1])
                self._has_answered, seconds = True, 0
                if job := self._jobs.popleft():
                    job.scout, job.outcome = None, [] if failure else [result]
        except ProcessDied:
            self.close()

    def abandon_jobs(self) -> None:
        for job in filter(None, self._jobs):
            job.scout = None
        self._jobs = deque([None] * len(self._jobs))

    def close(self) -> None:
        self._is_sound = False
        self.abandon_jobs()
        self._jobs.clear()
        self._worker.close()


class _IdleScouts:
    """One search has them all. Another at the same time has a core of its own already."""

    def __init__(self) -> None:
        self._forget()
        after_fork(self._forget)

    def _forget(self) -> None:
        self._idle: list[_Scout] = []
        self._lent = 0
        self._lock = threading.RLock()

    def borrow(self, may_start: bool) -> list[_Scout]:
        with self._lock:
            idle, self._idle = self._idle, []
            scouts = [scout for scout in idle if scout.is_sound]
            for ended in set(idle).difference(scouts):
                ended.close()
            if may_start:
                with suppress(LookError, OSError):
                    while PASSES_DESCRIPTORS and self._lent + len(scouts) < _most_scouts():
                        scouts.append(_Scout(Worker("scout")))
            self._lent += len(scouts)
            return scouts

    def give_back(self, scouts: list[_Scout]) -> None:
        for scout in scouts:
            scout.abandon_jobs()
        with self._lock:
            self._lent -= len(scouts)
            self._idle += scouts

    def stop(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().close()


_IDLE = _IdleScouts()
atexit.register(_IDLE.stop)
