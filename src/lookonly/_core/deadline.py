"""The time limit, cancellation and progress of the call under way.

They travel in a context variable, so any loop at any depth can call `checkpoint`.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from lookonly._core.errors import LookError

Progress = Callable[[float, float | None, str], None]
"""Hears of a long call: work done, work in all if known, and what the work is."""

_REPORT_SECONDS = 0.5
_GRACE_SECONDS = 1.0


class Timeout(BaseException):
    """The call must stop. Like a cancelled task's error, it passes through handlers of ordinary failures.

    Where the call began, it becomes `error`.
    """

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.error = LookError("timeout", message)


class Deadline:
    """While entered, makes `checkpoint` raise once the time is up or `cancel` was called."""

    def __init__(self, seconds: float, progress: Progress | None = None) -> None:
        self.seconds = seconds
        self.cancelled = False
        self.is_over = False
        self._progress = progress
        self._end = 0.0

    def __enter__(self) -> "Deadline":
        now = time.monotonic()
        self._end = now + self.seconds
        self._next_report = now + _REPORT_SECONDS
        self._token = _current.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        self.is_over = True
        _current.reset(self._token)

    def cancel(self) -> None:
        """Stop the call at its next checkpoint. Safe from any thread."""
        self.cancelled = True


_current: ContextVar[Deadline | None] = ContextVar("lookonly_deadline", default=None)


def checkpoint(doing: str = "working", done: float = 0, total: float | None = None) -> None:
    """Raise `Timeout` if the call must stop; else report progress, twice a second at most."""
    deadline = _current.get()
    if deadline is None:
        return
    if deadline.cancelled:
        raise Timeout("the call was cancelled.")
    now = time.monotonic()
    if now > deadline._end:
        raise Timeout(
            f"still {doing} at the limit of {deadline.seconds:g} s for one call. "
            "Ask for less at once, or have the operator raise --timeout."
        )
    if deadline._progress and now >= deadline._next_report:
        deadline._next_report = now + _REPORT_SECONDS
        deadline._progress(done, total, doing.partition(" (")[0])  # advice in brackets is for a timeout


@contextmanager
def grace() -> Iterator[None]:
    """Let a short step run a little past the limit, if stopping in it would lose the work before it."""
    deadline = _current.get() or Deadline(0)
    deadline._end += _GRACE_SECONDS
    try:
        yield
    finally:
        deadline._end -= _GRACE_SECONDS


@contextmanager
def at_most(seconds: float) -> Iterator[None]:
    """Bring the limit forward, for work that is optional or must leave time for a reply."""
    deadline = _current.get() or Deadline(0)
    cut = max(seconds_left() - seconds, 0) if deadline._end < float("inf") else 0
    deadline._end -= cut
    try:
        yield
    finally:
        deadline._end += cut


def current_call() -> Deadline | None:
    return _current.get()


def seconds_left() -> float:
    """Time until the call's limit; infinite outside a call."""
    deadline = _current.get()
    return float("inf") if deadline is None else deadline._end - time.monotonic()
