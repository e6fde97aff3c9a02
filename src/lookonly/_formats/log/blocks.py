"""A text in blocks of whole entries, which DuckDB can split without looking at what a line holds."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lookonly._core import simd
from lookonly._core.errors import LookError
from lookonly._core.limits import MB, WHOLE_FILE_BYTES
from lookonly._core.wording import size_text
from lookonly._formats.log.layouts import capturing
from lookonly._text import Text

LONGEST_ENTRY = MB
_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")


class Block(NamedTuple):
    """Lines with LF between them.

    In a log, an entry's lines are joined by CR where its first line was, and empty lines keep the places
    of the others. So an entry's position still gives its line number.

    Attributes:
        line: The number of its first line.
        joined: How many of its lines continue an entry.
    """

    line: int
    text: str
    joined: int = 0


def line_blocks(text: Text) -> Iterator[Block]:
    number = 1
    for lines in _whole_lines(text):
        yield Block(number, lines)
        number += lines.count("\n") + 1


def entry_blocks(text: Text, starts: Iterable[str]) -> Iterator[Block]:
    """Join to each line that matches one of `starts` the lines below it that match none.

    A line with no entry above it stands alone, and so do those that follow `LONGEST_ENTRY` of one.
    """
    start = "|".join(capturing(each) for each in starts)
    opens = re.compile(f"(?m)^(?:{start})", re.ASCII)
    continuation = re.compile(rf"\n(?!{start})[^\n]*+(?:\n(?!{start})[^\n]*+)*+", re.ASCII)
    number, joined = 1, 0

    def join(lines: re.Match[str]) -> str:
        nonlocal joined
        count = lines[0].count("\n")
        joined += count
        return lines[0].replace("\n", "\r") + "\n" * count

    for lines in _whole_entries(map(without_colours, _whole_lines(text)), opens):
        first, joined = opens.search(lines), 0
        at = first.start() if first else len(lines)
        # An empty line would pass for the place of a joined one.
        alone = re.sub(r"(?m)^$(?!\Z)" if first else "(?m)^$", "\r", lines[:at])
        yield Block(number, alone + continuation.sub(join, lines[at:]), joined)
        number += simd.count(lines.encode("utf-8", "replace"), b"\n") + 1


def without_colours(lines: str) -> str:
    return _COLOUR.sub("", lines) if "\x1b" in lines else lines


def _whole_lines(text: Text) -> Iterator[str]:
    held: list[str] = []
    size = 0
    for chunk in text.chunks():
        ended, newline, rest = (chunk if text.newline == "\n" else chunk.replace("\r", "\n")).rpartition("\n")
        if newline:
            lines = "".join([*held, ended])
            yield lines.replace("\r\n", "\n").removesuffix("\r") if "\r" in lines else lines
            held, size = [], 0
        held.append(rest)
        size += len(rest)
        if size > WHOLE_FILE_BYTES:
            limit = size_text(WHOLE_FILE_BYTES)
            raise LookError("too_large", f"{text.file.path} has a line over the limit of {limit}. Use read.")
    if size:
        yield "".join(held)


def _whole_entries(blocks: Iterator[str], opens: re.Pattern[str]) -> Iterator[str]:
    """Give each block the lines at the top of the next that continue its last entry."""
    held, added = next(blocks, None), 0
    if held is None:
        return
    for lines in blocks:
        first = opens.search(lines)
        if first:
            yield held + "\n" + lines[: first.start() - 1] if first.start() else held
            held, added = lines[first.start() :], 0
        elif added < LONGEST_ENTRY:
            held, added = held + "\n" + lines, added + len(lines) + 1
        else:
            yield held
            held = lines
    yield held
