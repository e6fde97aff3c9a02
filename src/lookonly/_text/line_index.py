"""Finds where a line begins without decoding the lines before it."""

import threading
from bisect import bisect_left
from collections.abc import Callable

from lookonly._core.cache import CACHE
from lookonly._core.deadline import checkpoint
from lookonly._fs import File
from lookonly._fs.files import BLOCK, HEAD


class _Counts:
    """How many line ends come before each block, as far as the file has been scanned."""

    def __init__(self) -> None:
        self.before = [0]
        self.complete = False
        self.lock = threading.Lock()


class LineIndex:
    """A sparse index: one number for each 256 KB, built only as far as it is needed, and cached.

    Args:
        file: The file.
        begin: Where its text begins, past any byte-order mark.
        newline: The line end as it is encoded: one byte, or one aligned unit of UTF-16 or UTF-32.
        codec: The encoding, which matters only when `newline` is wider than a byte.
    """

    def __init__(self, file: File, begin: int, newline: bytes, codec: str) -> None:
        self._file = file
        self._begin = begin
        self._newline = newline
        self._codec = codec
        # A search of many small files must not crowd everything else out of the cache.
        is_small = file.known_size is not None and file.known_size < BLOCK
        key = (file.key, "lines", begin, newline)
        self._counts = _Counts() if is_small else CACHE.get(key, _Counts, self._weight)

    @property
    def counted(self) -> bool:
        return self._counts.complete

    @property
    def blocks_counted(self) -> int:
        return len(self._counts.before) - 1

    def count(self) -> int:
        """Return the number of lines, scanning the rest of the file if need be."""
        self._scan_until(None)
        return self._counts.before[-1] + self.ends_open()

    def offset_of(self, number: int) -> int | None:
        """Return where line `number` begins, or None if fewer line ends come before the end."""
        if number == 1:
            return self._begin
        self._scan_until(number - 1)
        before = self._counts.before
        block = bisect_left(before, number - 1) - 1
        if block + 1 == len(before):
            return None
        offset = self._begin + block * BLOCK
        return offset + self._after(self._file.read_at(offset, BLOCK), number - 1 - before[block])

    def ends_before(self, block: int, data: bytes) -> int:
        """Return how many line ends come before a block, given data that holds those of the one before."""
        if block > self.blocks_counted:
            self.extend(block - 1, [count_byte(data, self._newline)])
        return self._counts.before[block]

    def extend(self, block: int, counts: list[int]) -> None:
        """Take the line ends of whole blocks from this one on, which were counted on the way past them."""
        before = self._counts.before
        with self._counts.lock:
            for count in counts[self.blocks_counted - block :]:
                before.append(before[-1] + count)

    def offset_from_end(self, lines: int) -> tuple[int, int]:
        """Return where the last `lines` lines begin, and how many there are: fewer in a short file."""
        wanted = lines + 1 - self.ends_open()
        end = self._file.size
        end -= (end - self._begin) % len(self._newline)
        found, size = 0, HEAD
        while end > self._begin:
            checkpoint("counting lines from the end", found, lines)
            offset = max(self._begin, end - size)
            block = self._file.read_at(offset, end - offset)
            here = self._counter(end < self._file.size - BLOCK)(block)
            if found + here >= wanted:
                return offset + self._after(block, found + here - wanted + 1), lines
            found, end, size = found + here, offset, BLOCK
        return self._begin, found + self.ends_open()

    def _weight(self, _: _Counts) -> int:
        return 40 * (self._file.known_size or 0) // BLOCK

    def ends_open(self) -> bool:
        """Whether the last line has no line end."""
        size, unit = self._file.size, len(self._newline)
        return size > self._begin and self._file.read_at(max(size - unit, 0), unit) != self._newline

    def _scan_until(self, ends: int | None) -> None:
        counts = self._counts
        while not counts.complete and (ends is None or counts.before[-1] < ends):
            # Taking turns by the block lets each caller mind its own deadline, and keeps what it scanned.
            with counts.lock:
                offset = self._begin + (len(counts.before) - 1) * BLOCK
                checkpoint(
                    "counting lines (the same call again goes on from here)", offset, self._file.known_size
                )
                if block := self._file.read_at(offset, BLOCK):
                    counts.before.append(counts.before[-1] + self._counter(offset >= BLOCK)(block))
                counts.complete = counts.complete or len(block) < BLOCK

    def _counter(self, many_blocks: bool) -> Callable[[bytes], int]:
        newline = self._newline
        if len(newline) > 1:
            character = newline.decode(self._codec)
            return lambda block: block.decode(self._codec, "replace").count(character)
        if not many_blocks:
            return lambda block: block.count(newline)
        return lambda block: count_byte(block, newline)

    def _after(self, block: bytes, ends: int) -> int:
        """Return the offset just past the block's line end number `ends`."""
        unit = len(self._newline)
        if unit == 1:
            return len(block) - len(block.split(self._newline, ends)[-1])
        position = -1
        while ends and (position := block.find(self._newline, position + 1)) >= 0:
            ends -= position % unit == 0
        return position + unit


def count_byte(block: bytes | memoryview, byte: bytes) -> int:
    """Like `bytes.count`, with SIMD."""
    from lookonly._core.simd import count

    return count(block, byte)
