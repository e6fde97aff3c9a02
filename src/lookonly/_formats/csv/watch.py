"""Looks through the bytes on their way to DuckDB's reader for what it would pass over in silence."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import re2

from lookonly._core import simd
from lookonly._formats.csv.syntax import Syntax, split_lines
from lookonly._fs import File
from lookonly._views.tables.header_row import TOTAL_LABEL, TOTAL_STEMS, TOTAL_WORD, total_label

_SEAM = 64 * 1024  # longer than a row of blank cells
_MOST_TOTALS = 3
_MOST_TRIES = 200
_LONE_CR = re2.compile(rb"\r[^\n]")
_SPACE = r"\t\x0b\x0c\x1c-\x1f\x{85}\pZ"  # what `str.strip` strips, line ends apart


@dataclass
class Sightings:
    """What has been seen in a file so far.

    Attributes:
        is_disputed: A quote or a lone CR that DuckDB and our own reader would not agree about.
        empty_rows: A row of blank cells, which DuckDB would count.
        empty_lines: A line with nothing in it, which DuckDB skips.
        totals: The labels of the first rows that look like totals.
    """

    is_disputed: bool = False
    empty_rows: bool = False
    empty_lines: bool = False
    totals: list[str] = field(default_factory=list)


class Watch:
    def __init__(self, syntax: Syntax, seen: Sightings) -> None:
        self._syntax = syntax
        self._seen = seen
        self._quote = syntax.quote.encode()
        delimiter, quote = (rf"\x{{{ord(each):x}}}" if each else "" for each in syntax[:2])
        blank = f"[{delimiter}{quote}{_SPACE}]"
        self._empty_line = re2.compile(rf"\n{blank}*\r?\n".encode())
        self._empty_row = re2.compile(rf"\n{blank}+\r?\n".encode())
        edge = rf"[{delimiter}\r\n]"
        # DuckDB takes a quote after a space for an opening one, and goes on with a cell after `" `.
        opening = f"{edge} +{quote}(?:[^{quote}]|{quote}(?:{edge}|{quote}| ))"
        closing = f"{quote} +(?:{edge}|{quote})"
        self._odd_quote = re2.compile(f"{opening}|{closing}".encode()) if quote else None
        padding = f"[ {quote}]*"
        # The bare word comes first, since thousands of names may hold it and use up the tries.
        self._totals = [
            re2.compile(f"{edge}{padding}(?i:{label}):?{padding}{edge}".encode())
            for label in (TOTAL_WORD, TOTAL_LABEL)
        ]

    def examine(self, data: bytes) -> None:
        seen = self._seen
        if not seen.empty_rows and (seen.empty_lines or self._empty_line.search(data)):
            seen.empty_lines = True
            seen.empty_rows = bool(self._empty_row.search(data))
        if (
            self._odd_quote
            and self._quote in data
            and _has_any(data, (b" " + self._quote, self._quote + b" "))
        ):
            seen.is_disputed = seen.is_disputed or bool(self._odd_quote.search(data))
        if b"\r" in data and _LONE_CR.search(data):
            seen.is_disputed = True
        if len(seen.totals) < _MOST_TOTALS and _has_any(data, _stems(data.isascii())):
            labels = (label for pattern in self._totals for label in self._labels(pattern, data) if label)
            seen.totals = list(dict.fromkeys([*seen.totals, *labels]))

    def _labels(self, pattern: Any, data: bytes) -> Iterator[str]:
        for match in islice(pattern.finditer(data), _MOST_TRIES):
            start, end = data.rfind(b"\n", 0, match.start() + 1) + 1, data.find(b"\n", match.end() - 1)
            if start and end > 0:
                lines = split_lines(data[start:end].decode("utf-8", "replace"))
                yield total_label(next(self._syntax.reader(lines, strict=False), []))

    def stream(self, pieces: Iterable[bytes]) -> Iterator[bytes]:
        before = b"\n"
        for piece in pieces:
            self.examine(data := before + piece)
            before = data[max(data.rfind(b"\n"), len(data) - _SEAM, 0) :]
            yield piece
        if before != b"\n":
            self.examine(before + b"\n")


class WatchedFile(File):
    def __init__(self, file: File, watch: Watch) -> None:
        super().__init__(file.path, file.name, file.key, file.mtime, file.size)
        self._file = file
        self._watch = watch
        self._examined: set[tuple[int, int]] = set()

    def read_at(self, offset: int, count: int) -> bytes:
        data = self._file.read_at(offset, count)
        if data and (offset, count) not in self._examined:
            self._examined.add((offset, count))
            self._watch.examine(data)
            self._examine_around(offset)
            if offset + len(data) >= self.size:
                self._examine_around(self.size)
        return data

    def _examine_around(self, offset: int) -> None:
        start = max(offset - _SEAM, 0)
        data = (b"" if start else b"\n") + self._file.read_at(start, 2 * _SEAM)
        self._watch.examine(data.removesuffix(b"\n") + b"\n" if offset == self.size else data)


def _stems(is_ascii: bool) -> list[bytes]:
    stems = [each for each in TOTAL_STEMS if each.isascii() or not is_ascii]
    return list({case(each).encode() for each in stems for case in (str, str.upper)})


def _has_any(data: bytes, strings: Iterable[bytes]) -> bool:
    return any(simd.find(data, each) >= 0 for each in strings)
