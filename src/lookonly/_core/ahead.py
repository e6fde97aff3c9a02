"""Starts work ahead of the loop that uses it, on every core, and keeps its order."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def cores() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_order(jobs: Iterable[T], is_done: Callable[[T], bool], most: int) -> Iterator[T]:
    """Pass on jobs, each of which starts as it is drawn. While the oldest runs, draw up to `most`."""
    waiting: deque[T] = deque()
    for job in jobs:
        waiting.append(job)
        while waiting and (len(waiting) >= most or is_done(waiting[0])):
            yield waiting.popleft()
    yield from waiting
