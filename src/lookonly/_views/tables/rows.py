"""What sheets, database tables and other sources of rows share: rows as lines of CSV."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from datetime import timedelta
from typing import TypeVar

from lookonly._core.cache import CACHE
from lookonly._core.wording import size_text
from lookonly._views.view import first_number

T = TypeVar("T")
Batch = tuple[list[tuple[int, str]], bool]
"""Numbered lines, and whether more may follow."""

SAMPLED_ROWS = 2_000
"""How many rows an outline judges types by."""

COLUMNS_IN_OUTLINE = 30
"""How many of a table's columns its line in an outline names."""

_FIRST_BATCH = 256
_LARGEST_BATCH = 16_384
_BATCH_CHARACTERS = 2_000_000
_BLOB_BYTES_SHOWN = 16
_BREAKS = str.maketrans({"\n": "␊", "\r": "␍"})


def csv_line(cells: Iterable[object]) -> str:
    """Write a row on one line. None is an empty cell, "" is `""`, and a line break is `␊` inside quotes."""
    return ",".join([_quoted(cell) if isinstance(cell, str) else _plain(cell) for cell in cells])


def cell_text(cell: object) -> str:
    """Write a value as people expect it: whole numbers whole, dates in ISO form, a blob in brief."""
    if cell is None:
        return ""
    if isinstance(cell, bool):
        return "true" if cell else "false"
    if isinstance(cell, bytes):
        if len(cell) <= _BLOB_BYTES_SHOWN:
            return f"x'{cell.hex()}'"
        return f"<blob {size_text(len(cell))}: {cell[:8].hex()}…>"
    if isinstance(cell, timedelta):
        hours, rest = divmod(abs(cell), timedelta(hours=1))
        return f"{'-' * (cell.days < 0)}{hours}{str(rest)[1:]}"
    return str(cell)


def take_batch(lines: Iterable[tuple[int, str]], count: int) -> Batch:
    """Take `count` lines, or fewer if they are long."""
    taken = []
    size = 0
    for line in lines:
        taken.append(line)
        size += len(line[1])
        if len(taken) == count or size > _BATCH_CHARACTERS:
            return taken, True
    return taken, False


class BatchedLines:
    """Lines fetched a batch at a time: a small one for a page, larger ones as a search reads on.

    Args:
        fetch: Given a line number and a count, returns up to that many lines from that number on.
            Numbers may have gaps.
        count: Returns the last line's number. Asked only for a negative `start` or one past the end.
    """

    def __init__(self, fetch: Callable[[int, int], Batch], count: Callable[[], int]) -> None:
        self._fetch = fetch
        self.count = count

    def read(self, start: int = 1, column: int = 1) -> Iterator[tuple[int, str]]:
        start = first_number(self, start)
        size, more = _FIRST_BATCH, True
        while more:
            lines: Sequence[tuple[int, str]]
            lines, more = self._fetch(start, size)
            if not lines:
                return
            yield lines[0][0], lines[0][1][column - 1 :]
            yield from lines[1:]
            start, column, size = lines[-1][0] + 1, 1, min(size * 4, _LARGEST_BATCH)


def cached(key: Hashable, make: Callable[[], T]) -> T:
    """Cache a small answer, such as a table's columns."""
    return CACHE.get(key, make, lambda made: 4 * len(str(made)))


def _plain(cell: object) -> str:
    if cell is None:
        return ""
    return str(cell) if type(cell) in (int, float) else _quoted(cell_text(cell))


def _quoted(text: str) -> str:
    if "\n" in text or "\r" in text:
        return '"' + text.replace('"', '""').translate(_BREAKS) + '"'
    if not text or "," in text or '"' in text:
        return '"' + text.replace('"', '""') + '"'
    return text
