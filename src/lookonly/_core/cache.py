"""The process's one cache: in memory, capped in size, least recently used out first."""

import threading
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

from lookonly._core.limits import MB

T = TypeVar("T")

_ENTRY_BYTES = 2048  # what a key and a small value weigh, which also caps the number of entries


class Cache:
    """Keys must change with what they describe: start them with a `File.key`."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._held = 0
        self._entries: dict[Hashable, tuple[Any, int]] = {}
        self._lock = threading.RLock()

    def get(self, key: Hashable, make: Callable[[], T], weigh: Callable[[T], int] = lambda _: 0) -> T:
        """Return the value under `key`, making it first if need be. `weigh` gives its rough bytes."""
        with self._lock:
            entry = self._entries.pop(key, None)
            if entry is not None:
                self._entries[key] = entry
                kept: T = entry[0]
                return kept
        value = make()
        self.put(key, value, weigh(value))
        return value

    def put(self, key: Hashable, value: object, weight: int = 0) -> None:
        """Keep `value`. One that outweighs the whole cache stays alone, so its next page is quick."""
        with self._lock:
            self.take(key)
            weight = min(weight, self._capacity * 7 // 8) + _ENTRY_BYTES
            while self._entries and self._held + weight > self._capacity:
                self.take(next(iter(self._entries)))
            self._entries[key] = (value, weight)
            self._held += weight

    def take(self, key: Hashable) -> Any:
        """Remove and return the value under `key`, or None: for values that one thread may use at a time."""
        with self._lock:
            value, weight = self._entries.pop(key, (None, 0))
            self._held -= weight
            return value


def weigh_lines(lines: Sequence[str]) -> int:
    """Roughly the bytes that lines hold in the cache."""
    return sum(map(len, lines)) + 60 * len(lines)


CACHE = Cache(48 * MB)
