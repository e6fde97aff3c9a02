"""Runs a little ahead of a loop, so that a remote folder has several requests under way at once."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from lookonly._fs.folders import Folder

T = TypeVar("T")

_AHEAD = 32


def prefetching(
    top: Folder, items: Iterable[T], entry_of: Callable[[T], Any] = lambda item: item
) -> Iterator[T]:
    """Pass on items that are about to be opened.

    Args:
        top: The folder that they lie under. Unless it is remote, nothing is done.
        items: What to pass on.
        entry_of: Gives a tuple that begins with an item's folder and name, or None to leave it alone.
    """

    def delayed() -> Iterator[T]:
        waiting: deque[T] = deque()
        for item in items:
            if entry := entry_of(item):
                folder, name, *_ = entry
                folder.prefetch(name)
            waiting.append(item)
            if len(waiting) > _AHEAD:
                yield waiting.popleft()
        yield from waiting

    return delayed() if top.is_remote else iter(items)
