"""Skips the blocks of a large file that hold no match.

For literals, blocks pass through one buffer. A new one for each can double the cost, as the allocator hands
its pages back to the system. Mapping the file is no faster, and twice as slow if it is cached in small pages.
"""

from collections.abc import Iterator
from functools import partial

from lookonly._core.limits import MB
from lookonly._core.simd import count, count_and_spoil
from lookonly._fs import File
from lookonly._fs.files import BLOCK, fill
from lookonly._search.literals import ESCAPE
from lookonly._search.pattern import Pattern, with_lf

_STRETCH = 16 * MB  # for one job
_WORTH_SHARING = 4 * _STRETCH
_LOOK_BACK = 8192  # for the start of the line that reaches into a block
_LONGEST_SKIP = 128 * MB  # between two looks at the clock


class Skipper:
    """Looks through the blocks ahead of a search, on every core."""

    def __init__(self, file: File, pattern: Pattern) -> None:
        self._file = file
        self._pattern = pattern
        self._end = file.size - BLOCK - pattern.literals.longest
        self._surveys: Iterator[tuple[range, list[int | None]]] = iter(())
        self._offsets, self._counts = range(0), list[int | None]()

    def skip(self, offset: int, counted_to: int) -> tuple[int, list[int]]:
        """Pass blocks from `offset` on while they cannot hold a match, but never the last block.

        Returns:
            Where the first block not passed begins, and the line ends in those passed from `counted_to` on.
        """
        counts = []
        end = min(offset + _LONGEST_SKIP, self._end)
        while offset < end and (ends := self._count_at(offset, counted_to)) is not None:
            if offset >= counted_to:
                counts.append(ends)
            offset += BLOCK
        return offset, counts

    def _count_at(self, offset: int, counted_to: int) -> int | None:
        if not self._offsets or not self._offsets.start <= offset <= self._offsets.stop + _STRETCH:
            self._surveys, self._offsets = self._surveys_from(offset, counted_to), range(0)
        while offset not in self._offsets:
            self._offsets, self._counts = next(self._surveys)
        return self._counts[self._offsets.index(offset)]

    def _surveys_from(self, offset: int, counted_to: int) -> Iterator[tuple[range, list[int | None]]]:
        survey = _by_literals if self._pattern.literals.are_ascii else _by_lines
        work = partial(survey, self._file, self._pattern, counted_to)
        blocks, step = range(offset, self._end, BLOCK), _STRETCH // BLOCK
        stretches = (blocks[at : at + step] for at in range(0, len(blocks), step))
        if self._end - offset < _WORTH_SHARING:
            return ((stretch, work(stretch)) for stretch in stretches)
        from lookonly._worker.scouts import shared_out

        return shared_out(work, stretches)


def _by_literals(file: File, pattern: Pattern, counted_to: int, offsets: range) -> list[int | None]:
    """Return the line ends in each block, counted from `counted_to` on, or None if a literal begins in it."""
    literals = pattern.literals
    buffer = memoryview(bytearray(BLOCK + literals.longest))
    counts: list[int | None] = []
    for offset in offsets:
        if not fill(buffer, file, offset) or literals.occur_in(buffer):
            counts.append(None)
        else:
            counts.append(count_and_spoil(buffer[:BLOCK], b"\n") if offset >= counted_to else 0)
    return counts


def _by_lines(file: File, pattern: Pattern, _counted_to: int, offsets: range) -> list[int | None]:
    """The same for a pattern with no literal: None if a line that ends in the block may match."""
    counts: list[int | None] = []
    for offset in offsets:
        before = min(offset, _LOOK_BACK)
        data = file.read_at(offset - before, before + BLOCK)
        first = data.rfind(b"\n", 0, before) + 1
        lines = with_lf(data[first : data.rfind(b"\n") + 1])
        is_clear = first and lines.isascii() and ESCAPE not in lines and not any(pattern.lines(lines))
        counts.append(count(memoryview(data)[before:], b"\n") if is_clear else None)
    return counts
