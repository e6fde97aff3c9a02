"""A file as numbered lines of text."""

import codecs
from bisect import bisect_right
from collections.abc import Iterator
from typing import Any

from lookonly._core.cache import CACHE
from lookonly._core.errors import LookError
from lookonly._core.limits import MAX_BUDGET, MB
from lookonly._core.properties import cached_property
from lookonly._fs import File
from lookonly._fs.files import BLOCK, HEAD
from lookonly._text.codec import Encoding
from lookonly._text.encoding import UTF8, detect_encoding, encoding_from, is_mostly_utf8, named_encoding
from lookonly._text.line_index import LineIndex

LONGEST_LINE = MAX_BUDGET + 1
"""A line is cut after this many characters. No reply can hold them all, so `column` reaches the rest."""

_NUMBERED_FROM_END = 64 * MB
_LOOKED_THROUGH = 4 * MB
_ASCII = bytes(range(128))
_STATEFUL = ("iso2022", "hz", "utf-7")


def open_text(file: File, encoding: str | None = None) -> "Text | None":
    """Return the file as text, or None if no encoding is given and it is binary."""
    if encoding and encoding.lower() not in ("auto", "auto-detect"):
        return Text(file, named_encoding(file, encoding))
    detected = detect_encoding(file)
    return Text(file, detected) if detected else None


class Text:
    """Lines end at LF or CRLF, or at CR in a file that has no LF.

    Bytes that do not decode are an error if the caller named the encoding. Otherwise they become
    U+FFFD, and `facts` says so.

    Attributes:
        encoding: Its encoding. A large file with an ASCII head starts as UTF-8, and changes if legacy
            bytes turn up in what is read.
        strays: How many undecodable stretches have been met.
    """

    def __init__(self, file: File, encoding: Encoding) -> None:
        self.file = file
        self.encoding = encoding
        self.strays = 0
        self._total: int | None = None
        self._provisional = encoding == UTF8 and len(file.head) == HEAD and file.head.isascii()

    @property
    def facts(self) -> list[str]:
        """What a header should say. Ask after reading."""
        facts = [str(self.encoding)]
        if self.newline == "\r":
            facts.append("CR line ends")
        elif "\r\n" in self._opening:
            facts.append("CRLF")
        if self.strays:
            facts.append(f"some bytes are not {self.encoding.codec} and show as \ufffd")
        return facts

    @cached_property
    def newline(self) -> str:
        if "\n" in self._opening:
            return "\n"
        # The first page of a huge file of one line must not cost a look through all of it.
        if "\r" not in self._opening and not HEAD < (self.file.known_size or 0) <= _LOOKED_THROUGH:
            return "\n"
        return CACHE.get((self.file.key, "newline", self.encoding.codec), self._look_for_newline)

    @property
    def known_count(self) -> int | None:
        """The number of lines, if it costs little."""
        if self._total is None and self.seekable:
            size = self.file.known_size
            if (size is not None and size <= 4 * HEAD) or self.index.counted:
                return self.count()
        return self._total

    def count(self) -> int:
        """Return the number of lines, scanning the file if need be."""
        if self._total is None:
            self._total = self.index.count() if self.seekable else sum(1 for _ in self.read())
        return self._total

    def chunks(self, offset: int | None = None) -> Iterator[str]:
        """Yield the exact text in pieces, line ends kept, from the start or from a line's byte offset."""
        return (chunk for chunk, _ in self._decode(self.encoding.mark if offset is None else offset) if chunk)

    def after(self, characters: int, offset: int | None = None) -> Iterator[str]:
        """Like `chunks`, without the first `characters`."""
        for chunk in self.chunks(offset):
            if characters < len(chunk):
                yield chunk[characters:]
            characters = max(characters - len(chunk), 0)

    def whole(self) -> str:
        """Return all of the text, within the limit for a file that is parsed whole."""
        data = self.file.read_all()
        try:
            return str(memoryview(data)[self.encoding.mark :], self.encoding.codec)
        except UnicodeError:
            del data
            return "".join(self.chunks())

    def offset_of(self, number: int) -> int | None:
        """Return the byte offset of a line; None past the end, or if the encoding cannot be entered there."""
        return self.index.offset_of(number) if self.seekable else None

    def read(self, start: int = 1, column: int = 1) -> Iterator[tuple[int, str]]:
        """Yield numbers and lines, without their ends, the first from `column` on.

        A negative `start` counts from the end. In a large file whose lines have not been counted, the
        numbers yielded are then negative too.
        """
        if start < 0 and self.is_huge and not self.index.counted:
            offset, lines = self.index.offset_from_end(-start)
            return self._lines(offset, -lines if offset > self.encoding.mark else 1, column)
        if start < 0:
            start = max(self.count() + start + 1, 1)
        if start == 1:
            return self._lines(self.encoding.mark, 1, column)
        if not self.seekable:
            return self._lines(self.encoding.mark, start, column, skip=start - 1)
        found = self.index.offset_of(start)
        return iter(()) if found is None else self._lines(found, start, column)

    @property
    def is_huge(self) -> bool:
        """Whether its tail is numbered from the end until its lines have been counted."""
        return self.seekable and self.file.size > _NUMBERED_FROM_END

    @property
    def extends_ascii(self) -> bool:
        """Whether ASCII in the text is the same ASCII in the file, and lines end at its LF."""
        same = _ASCII.decode(self.encoding.codec, "replace") == _ASCII.decode()
        return same and self.seekable and self.newline == "\n"

    def as_utf8(self, lines: bytes, offset: int) -> bytes:
        """Convert whole lines that were read at `offset` of a text that extends ASCII."""
        if (self.encoding.codec == "utf-8" and not self._provisional) or lines.isascii():
            return lines
        if self._provisional:
            if is_mostly_utf8(lines):
                return lines
            self._reconsider(offset)
        return lines.decode(self.encoding.codec, "replace").encode()

    def undecodable(self, offset: int) -> LookError:
        """The error for bytes that an encoding named by the caller rejects."""
        return LookError(
            "bad_encoding",
            f"{self.file.path} is not valid {self.encoding.codec} at byte offset {offset}. "
            "Leave encoding out to have it detected.",
        )

    def _look_for_newline(self) -> str:
        has_cr = False
        for chunk in self.chunks():
            if "\n" in chunk:
                return "\n"
            has_cr = has_cr or "\r" in chunk
        return "\r" if has_cr else "\n"

    @cached_property
    def _opening(self) -> str:
        return self.file.head[self.encoding.mark :].decode(self.encoding.codec, "replace")

    @property
    def seekable(self) -> bool:
        """Whether decoding can begin at any line."""
        return not self.encoding.codec.startswith(_STATEFUL)

    @cached_property
    def index(self) -> LineIndex:
        codec = self.encoding.codec
        return LineIndex(self.file, self.encoding.mark, self.newline.encode(codec), codec)

    def _lines(self, offset: int, number: int, column: int, skip: int = 0) -> Iterator[tuple[int, str]]:
        newline = self.newline
        pieces: list[str] = []
        held = 0
        is_open = overlong = False
        chunks = self._chunks_from_column(offset, skip, column) if column > 1 or skip else self.chunks(offset)
        for chunk in chunks:
            *ended, rest = chunk.split(newline)
            if ended:
                ended[0] = "".join(pieces) + ended[0]
                if "\r" in chunk or ended[0].endswith("\r"):
                    ended = [line.removesuffix("\r") for line in ended]
                yield from enumerate(ended[overlong:], number + overlong)
                number += len(ended)
                pieces, held, overlong = [], 0, False
            is_open = bool(rest) or not ended
            if not overlong:
                pieces.append(rest)
                held += len(rest)
                if held > LONGEST_LINE:
                    yield number, "".join(pieces)[:LONGEST_LINE]
                    pieces, overlong = [], True
        if is_open and not overlong:
            yield number, "".join(pieces)

    def _chunks_from_column(self, offset: int, skip: int, column: int) -> Iterator[str]:
        """Pass over `skip` lines and then up to `column`, leaving marks so that the next page need not."""
        marks: list[tuple[int, Any]] = CACHE.get(
            (self.file.key, "columns", self.encoding, offset, skip), list
        )
        passed, resume = 0, (offset, None)
        if index := bisect_right(marks, column - 1, key=lambda mark: mark[0]):
            (passed, resume), skip = marks[index - 1], 0
        chunks = self._decode(*resume)
        for chunk, after in chunks:
            if skip:
                *ended, chunk = chunk.split(self.newline, skip)
                skip -= len(ended)
                if skip:
                    continue
            end = chunk.find(self.newline)
            if end < 0 and passed + len(chunk) < column:
                passed += len(chunk)
                if self.encoding.codec == after[2] and passed >= (marks[-1][0] if marks else 0) + MB:
                    marks.append((passed, after[:2]))
                continue
            if 0 <= end < column - 1 - passed:
                self._refuse_column(column, passed + end)
            yield chunk[column - 1 - passed :]
            yield from (chunk for chunk, _ in chunks if chunk)
            return
        if passed:
            self._refuse_column(column, passed)

    def _refuse_column(self, column: int, length: int) -> None:
        raise LookError(
            "bad_argument", f"column {column:,} is past the line's end: it has {length:,} characters."
        )

    def _decode(self, offset: int, state: Any = None) -> Iterator[tuple[str, tuple[int, Any, str]]]:
        """Yield each block's text, with the offset, decoder state and codec that resume after it."""
        opening_codec = self.encoding.codec
        decoder = codecs.getincrementaldecoder(opening_codec)()
        if state:
            decoder.setstate(state)
        blocks = self.file.blocks(offset, HEAD)
        is_proven = False
        while True:
            block = next(blocks, b"")
            before = decoder.getstate()
            try:
                chunk = decoder.decode(block, not block)
                is_proven = is_proven or not chunk.isascii()
            except UnicodeError as error:
                if block and not is_proven:
                    self._reconsider(offset - len(before[0]))
                decoder, chunk = self._recover(error, before, block, offset)
            offset += len(block)
            yield chunk, (offset, decoder.getstate(), opening_codec)
            if not block:
                return

    def _recover(
        self, error: UnicodeError, before: tuple[bytes, int], block: bytes, offset: int
    ) -> tuple[codecs.IncrementalDecoder, str]:
        if self.encoding.basis == "given":
            raise self.undecodable(offset - len(before[0]) + getattr(error, "start", 0)) from None
        decoder = codecs.getincrementaldecoder(self.encoding.codec)("replace")
        if self.seekable:
            block = before[0] + block
        else:
            decoder.setstate(before)
        chunk = decoder.decode(block, len(block) < HEAD)
        self.strays += chunk.count("\ufffd")
        decoder.errors = "strict"
        return decoder, chunk

    def _reconsider(self, at: int) -> None:
        """Judge the encoding anew, if an ASCII head is all that speaks for UTF-8."""
        if self._provisional and self.encoding == UTF8 and not is_mostly_utf8(self.file.read_at(at, BLOCK)):
            self.encoding = CACHE.get((self.file.key, "late encoding"), lambda: encoding_from(self.file, at))
