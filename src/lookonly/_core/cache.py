"""A cache: in memory, capped in size, least recently used out first."""

import threading
import time
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

from lookonly._core.forks import after_fork
from lookonly._core.limits import MB

T = TypeVar("T")

_ENTRY_BYTES = 2048  # what a key and a small value weigh, which also caps the number of entries
LINGER_SECONDS = 20.0
"""How long a value that outweighs the whole cache waits for its next use."""


class Cache:
    """Keys must change with what they describe: start them with a `File.key`."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._empty()
        after_fork(self._empty)

    def _empty(self) -> None:
        """In a forked copy, the values too may be locked or half changed."""
        self._held = 0
        self._entries: dict[Hashable, tuple[Any, int]] = {}
        self._lock = threading.RLock()
        self._outsized: dict[Hashable, float] = {}
        """When each value that outweighs the cache was last used."""

    @property
    def is_overfull(self) -> bool:
        return bool(self._outsized)

    def __contains__(self, key: Hashable) -> bool:
        return key in self._entries

    def find(self, key: Hashable) -> Any:
        """Return the value under `key`, or None."""
        with self._lock:
            entry = self._entries.pop(key, None)
            if entry is None:
                return None
            self._entries[key] = entry
            if key in self._outsized:
                self._outsized[key] = time.monotonic()
            return entry[0]

    def get(self, key: Hashable, make: Callable[[], T], weigh: Callable[[T], int] = lambda _: 0) -> T:
        """Return the value under `key`, making it first if need be. `weigh` gives its rough bytes."""
        with self._lock:
            if key in self._entries:
                kept: T = self.find(key)
                return kept
        value = make()
        self.put(key, value, weigh(value))
        return value

    def put(self, key: Hashable, value: object, weight: int = 0) -> None:
        """Keep `value`. One that outweighs the whole cache stays alone and briefly, for its next page."""
        with self._lock:
            self.take(key)
            if weight > self._capacity:
                self._outsized[key] = time.monotonic()
                threading.Thread(target=self._expire, args=(key,), daemon=True).start()
            weight = min(weight, self._capacity * 7 // 8) + _ENTRY_BYTES
            while self._entries and self._held + weight > self._capacity:
                self.take(next(iter(self._entries)))
            self._entries[key] = (value, weight)
            self._held += weight

    def take(self, key: Hashable) -> Any:
        """Remove and return the value under `key`, or None: for values that one thread may use at a time."""
        with self._lock:
            value, weight = self._entries.pop(key, (None, 0))
            self._outsized.pop(key, None)
            self._held -= weight
            return value

    def _expire(self, key: Hashable) -> None:
        while (used := self._outsized.get(key)) is not None:
            if (left := used + LINGER_SECONDS - time.monotonic()) > 0:
                time.sleep(left)
            else:
                self.take(key)


def weigh_lines(lines: Sequence[str]) -> int:
    """Roughly the bytes that lines hold in the cache."""
    return sum(map(len, lines)) + 60 * len(lines)


CACHE = Cache(48 * MB)
