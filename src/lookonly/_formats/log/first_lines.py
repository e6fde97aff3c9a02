"""A log's own bytes, for DuckDB to pick out the lines that open an entry. Runs in the worker."""

import re
from collections.abc import Iterable

from lookonly._formats.log.blocks import LONGEST_ENTRY
from lookonly._formats.log.layouts import capturing
from lookonly._fs import File

ALONE = "\x02"
"""Stands for a line above the first entry."""
_STRETCH = LONGEST_ENTRY // 4


class FirstLines(File):
    """The UTF-8 of a log, watched as it is read.

    Attributes:
        is_irregular: Whether it has something that only `entry_blocks` reads rightly.
    """

    def __init__(self, file: File, starts: Iterable[str]) -> None:
        self._file = file
        self._opens = re.compile(f"(?m)^(?:{'|'.join(map(capturing, starts))})".encode())
        head = file.read_at(0, _STRETCH)
        first = self._opens.search(head)
        self._skipped = first.start() if first else 0
        ends = re.findall(rb"\r?\n", head[: self._skipped])
        self._banner = b"".join(ALONE.encode() + end for end in ends)
        self.is_irregular = not first or b"\x1b" in head or ALONE.encode() in head
        size = len(self._banner) + file.size - self._skipped
        super().__init__(file.path, file.name, file.key, file.mtime, size)

    def read_at(self, offset: int, count: int) -> bytes:
        banner = self._banner[offset : offset + count]
        data = self._file.read_at(max(offset - len(self._banner), 0) + self._skipped, count - len(banner))
        has_lone_cr = b"\r" in data and data.count(b"\r", 0, -1) > data.count(b"\r\n")
        stretches = range(0, len(data) - _STRETCH, _STRETCH)
        has_gap = not all(self._opens.search(data, at, at + _STRETCH) for at in stretches)
        if has_lone_cr or has_gap or b"\x1b" in data or ALONE.encode() in data:
            self.is_irregular = True
        return banner + data if banner else data
