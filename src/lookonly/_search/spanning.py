"""Matches that may run over several lines."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import chain, islice

from lookonly._core.deadline import checkpoint
from lookonly._core.limits import MB
from lookonly._search.hits import Hit
from lookonly._search.pattern import Pattern
from lookonly._views.view import Lines

LONGEST_MATCH = 1000
"""In lines. A longer match may be missed in a text of over a megabyte."""

_Line = tuple[int, str]


class Spanning:
    """Yields each line that a match touches, from `start` on.

    Args:
        fold: Turns lines into the text that is matched, and keeps their line ends.

    Attributes:
        reached: The first line that has not been searched.
    """

    def __init__(
        self, lines: Lines, start: int, pattern: Pattern, width: int, fold: Callable[[str], str] = str
    ) -> None:
        self._lines = lines
        self._pattern = pattern
        self._width = width
        self._fold = fold
        self.reached = start

    def __iter__(self) -> Iterator[Hit]:
        shown_to = self.reached - 1
        for window, own in self._windows():
            checkpoint("searching", self.reached)
            for index, offset in self._touched(window, own):
                number, line = window[index]
                if number > shown_to and (line.strip() or self._fold is str):
                    shown_to = number
                    yield Hit(number, self._excerpt(line, offset))
            self.reached = max(self.reached, window[own - 1][0] + 1)

    def _windows(self) -> Iterator[tuple[list[_Line], int]]:
        """Yield lines, and in how many of them a match may begin. The others begin the next window."""
        lines = self._lines.read(max(self.reached - LONGEST_MATCH, 1))
        ahead: list[_Line] = []
        while True:
            own, size = [], 0
            for line in chain(ahead, lines):
                own.append(line)
                size += len(line[1]) + 1
                if size > MB and len(own) >= len(ahead):
                    break
            if not own:
                return
            ahead = list(islice(lines, LONGEST_MATCH))
            yield own + ahead, len(own)

    def _touched(self, window: list[_Line], own: int) -> Iterator[tuple[int, int]]:
        """Yield the index of each line of each match, and the folded characters before the match in it."""
        text = self._fold("".join([line.replace("\n", "␊") + "\n" for _, line in window]))
        data = text.encode("utf-8", "replace")
        index = counted_to = 0
        for first, last in self._pattern.spans(data, 0, len(data), 1):
            index += data.count(b"\n", counted_to, first)
            if index >= own:
                return
            if first == 0 or data.find(b"\n", max(counted_to - 1, 0), first) >= 0 or not counted_to:
                yield index, len(data[data.rfind(b"\n", 0, first) + 1 : first].decode("utf-8", "replace"))
            counted_to = first
            for later in range(data.count(b"\n", first, max(last - 1, first))):
                yield index + later + 1, 0

    def _excerpt(self, line: str, offset: int) -> str:
        if len(line.encode("utf-8", "replace")) <= self._width:
            return line
        found = bisect_left(range(len(line)), offset, key=lambda end: len(self._fold(line[:end])))
        length = min(self._width, 400) // (1 if line.isascii() else 2)
        first = max(found - length // 4, 0)
        return f"[column {first + 1}] {line[first : first + length]}{'…' * (first + length < len(line))}"
