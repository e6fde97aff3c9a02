"""Cuts a text, or any other lines, into blocks of UTF-8 that a pattern can take whole."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lookonly._core.deadline import checkpoint
from lookonly._core.limits import MB
from lookonly._fs.files import BLOCK, HEAD
from lookonly._search.pattern import Pattern, with_lf
from lookonly._search.skipping import Skipper
from lookonly._text import Text
from lookonly._views.view import Lines

PIECE = 4 * MB
"""A longer line is searched in pieces of this many characters, which overlap by `OVERLAP`."""
OVERLAP = 64 * 1024

_WORTH_SKIPPING = 4 * MB
_BLOCKS_BEFORE_SKIPPING = 4  # in which a common pattern fills its page
_EDGE = 4  # bytes at a cut that are only looked at, so that `^`, `$` and `\b` do not match there


class Run(NamedTuple):
    """Whole lines with LF between them, or a piece of one very long line.

    Attributes:
        data: The text.
        numbers: The number of each line, and perhaps of more.
        column: How many characters of the first line came before `data`.
        cut: Whether the line goes on after `data`.
    """

    data: bytes
    numbers: Sequence[int]
    column: int = 0
    cut: bool = False

    @property
    def bounds(self) -> tuple[int, int]:
        """Where in `data` a match may lie."""
        return _EDGE * (self.column > 0), len(self.data) - _EDGE * self.cut


class Runs:
    """The runs of some lines from `start` on, less those in which the pattern cannot match.

    Attributes:
        reached: The first line that has not been searched, for a search that must stop.
    """

    def __init__(self, lines: Lines, start: int, pattern: Pattern) -> None:
        self._lines = lines
        self._pattern = pattern
        self.reached = start

    def __iter__(self) -> Iterator[Run]:
        text = self._lines
        if not isinstance(text, Text):
            return self._joined()
        offset = text.offset_of(self.reached)
        if offset is None:
            return iter(()) if text.seekable else self._decoded(text, text.encoding.mark, 1)
        if text.extends_ascii:
            return self._raw(text, offset)
        return self._decoded(text, offset, self.reached)

    def _raw(self, text: Text, offset: int) -> Iterator[Run]:
        """Each read ends where a block of the line index does, so that a search also builds the index."""
        file, mark = text.file, text.encoding.mark
        literals = self._pattern.literals
        can_skip = file.fd is not None and file.size > _WORTH_SKIPPING
        skipper = Skipper(file, self._pattern) if can_skip else None
        block = (offset - mark) // BLOCK
        skips_from = block + _BLOCKS_BEFORE_SKIPPING
        while True:
            if skipper and block >= skips_from:
                block, offset = self._skip(text, skipper, block, offset)
            block += 1
            wanted = mark + block * BLOCK - offset
            if wanted > 2 * BLOCK:  # a line longer than a block
                yield from self._decoded(text, offset, self.reached)
                return
            data = file.read_at(offset, wanted)
            end = len(data) if len(data) < wanted else data.rfind(b"\n") + 1
            if end and (not literals.are_ascii or literals.occur_in(data)):
                yield Run(with_lf(text.as_utf8(data[:end], offset)), _from(self.reached))
            if len(data) < wanted:
                return
            self.reached = text.index.ends_before(block, data) + 1
            offset += end
            checkpoint("searching", offset, file.known_size)

    def _skip(self, text: Text, skipper: Skipper, block: int, offset: int) -> tuple[int, int]:
        """Return the next block that may match, and where the line begins that reaches into it."""
        file, mark, literals = text.file, text.encoding.mark, self._pattern.literals
        edge, counted = mark + block * BLOCK, text.index.blocks_counted
        if edge - offset > BLOCK:
            return block, offset
        if literals.are_ascii and literals.occur_in(file.read_at(offset, edge - offset + literals.longest)):
            return block, offset
        reached, counts = skipper.skip(edge, mark + counted * BLOCK)
        if reached == edge:
            return block, offset
        text.index.extend(counted, counts)
        block = (reached - mark) // BLOCK
        self.reached = text.index.ends_before(block, b"") + 1
        return block, text.index.offset_of(self.reached) or mark

    def _decoded(self, text: Text, offset: int, number: int) -> Iterator[Run]:
        held: list[str] = []
        size = column = 0
        for chunk in text.chunks(offset):
            chunk = chunk.replace("\r", "\n") if text.newline == "\r" else chunk
            if end := chunk.rfind("\n") + 1:
                yield Run(with_lf("".join([*held, chunk[:end]]).encode()), _from(number), column)
                number += chunk.count("\n")
                self.reached = max(self.reached, number)
                held, size, column = [], 0, 0
            held.append(chunk[end:])
            size += len(chunk) - end
            if size > PIECE:
                piece = "".join(held)
                yield Run(piece.encode(), _from(number), column, cut=True)
                held, size, column = [piece[-OVERLAP:]], OVERLAP, column + size - OVERLAP
        yield Run("".join(held).encode(), _from(number), column)

    def _joined(self) -> Iterator[Run]:
        lines = self._lines.read(self.reached)
        while True:
            numbers, texts, size = [], [], 0
            for number, line in lines:
                numbers.append(number)
                texts.append(line.replace("\n", "␊"))
                size += len(line) + 1
                if size > HEAD:
                    break
            if not numbers:
                return
            yield Run("\n".join([*texts, ""]).encode("utf-8", "replace"), numbers)
            self.reached = numbers[-1] + 1
            checkpoint("searching", self.reached)


def _from(number: int) -> range:
    return range(number, number + 2 * PIECE)
