"""The structures that hold the text of a DOC file and its formatting, as [MS-DOC] describes them."""

import codecs
import re
import struct
from bisect import bisect_right
from collections.abc import Iterator
from enum import IntEnum
from itertools import accumulate, pairwise
from typing import NamedTuple

from lookonly._core.errors import encrypted
from lookonly._formats.office.legacy import number, streams_of, unreadable, whole, wide_text
from lookonly._fs import File

Properties = dict[int, bytes]
"""The operand of each property modifier (sprm)."""

PARAGRAPH_STYLE = 0x4600
TABLE_DEFINITION = 0xD608
VERTICAL_MERGE = 0xD62B
_IN_DATA_STREAM = (0x6646, 0x646B)
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, 0, 3)
_PAGE = 512
_FIRST_WORD_97 = 0xC0
_NARROW = "".join(bytes([code]).decode("cp1252", "ignore") or chr(code) for code in range(256))
# A piece of a fast-saved file can name one modifier by a short number.
_SHORT_MODIFIERS = {0x0C: 0x260A, 0x18: 0x2416, 0x19: 0x2417, 0x41: 0x0800, 0x42: 0x0801, 0x55: 0x0835}
_SHORT_MODIFIERS |= {0x56: 0x0836, 0x57: 0x0837, 0x5C: 0x083C, 0x68: 0x2A48, 0x73: 0x2A53, 0x78: 0x2640}


class Table(IntEnum):
    """The structures of the table stream, by their place in the file's header."""

    STYLES = 1
    FOOTNOTE_REFERENCES = 2
    FOOTNOTES = 3
    COMMENT_REFERENCES = 4
    COMMENTS = 5
    SECTIONS = 6
    MARGINS = 11
    CHARACTER_PAGES = 12
    PARAGRAPH_PAGES = 13
    FONTS = 15
    PIECES = 33
    COMMENT_AUTHORS = 36
    SHAPES = 40
    MARGIN_SHAPES = 41
    ENDNOTE_REFERENCES = 46
    ENDNOTES = 47
    EDITORS = 51
    BOXES = 56
    MARGIN_BOXES = 58
    LISTS = 73
    LIST_USES = 74


class _Piece(NamedTuple):
    """Characters from `start` to `end`, stored at `offset` in `width` bytes each."""

    start: int
    end: int
    offset: int
    width: int
    modifiers: bytes


class Binary:
    """An open DOC file.

    Attributes:
        text: Every story, one after another.
        stories: The range in `text` of the body, and of what each table of notes, margins or boxes divides.
    """

    def __init__(self, file: File) -> None:
        self._main, *tables, self.data = streams_of(file, "DOC", "WordDocument", "0Table", "1Table", "Data")
        flags = number(self._main, 10)
        if flags & 0x100:
            raise encrypted(file.path)
        self._tables = tables[bool(flags & 0x200)]
        if number(self._main, 2) < _FIRST_WORD_97 or not self.table(Table.PIECES):
            raise unreadable(file, "DOC", "it has no table of its text")
        owners = (
            None,
            Table.FOOTNOTES,
            Table.MARGINS,
            0,
            Table.COMMENTS,
            Table.ENDNOTES,
            Table.BOXES,
            Table.MARGIN_BOXES,
        )
        ends = accumulate(struct.unpack_from("<8I", self._main, 76), initial=0)
        self.stories = {owner: range(*span) for owner, span in zip(owners, pairwise(ends), strict=True)}
        self._pieces = list(self._read_pieces())
        self._starts = [piece.start for piece in self._pieces]
        if sum(piece.end - piece.start for piece in self._pieces) > len(self._main):
            raise unreadable(file, "DOC", "its text is cut short")
        self.text = "".join(map(self._text, self._pieces))
        # A section ends with the character of a page break, but ends its paragraph too.
        self.section_ends = {span.stop for span, _ in self.plex(Table.SECTIONS, 12)}
        self.text = re.sub("\f", lambda found: "\r" if found.end() in self.section_ends else "\f", self.text)
        self._characters = self._formatting(Table.CHARACTER_PAGES)
        self._paragraphs = self._formatting(Table.PARAGRAPH_PAGES)

    def table(self, which: Table, is_bounded: bool = True) -> bytes:
        offset, size = struct.unpack_from("<II", self._main, 154 + 8 * which)
        return self._tables[offset : offset + size if is_bounded or not size else None]

    def plex(self, which: Table, size: int) -> list[tuple[range, bytes]]:
        """Return a table that gives each range of characters a record of `size` bytes."""
        return _plex(self.table(which), size)

    def runs(self, start: int, end: int) -> Iterator[tuple[int, int, bytes]]:
        """Divide characters into ranges that have the same modifiers."""
        ends, modifiers = self._characters
        while start < end:
            piece, offset = self._place(start)
            index = bisect_right(ends, offset)
            stop = start - (offset - ends[index]) // piece.width if index < len(ends) else end
            stop = max(min(stop, end, piece.end), start + 1)
            yield start, stop, modifiers[index] + piece.modifiers
            start = stop

    def paragraph(self, mark: int) -> bytes:
        """Return the modifiers of the paragraph that ends with this character."""
        piece, offset = self._place(mark)
        ends, modifiers = self._paragraphs
        return modifiers[bisect_right(ends, offset)] + piece.modifiers

    def properties(self, modifiers: bytes, depth: int = 0) -> Properties:
        found: Properties = {}
        at = 0
        while at + 2 < len(modifiers):
            code = number(modifiers, at)
            size, at = _OPERAND_SIZES[code >> 13], at + 2
            if code == TABLE_DEFINITION:
                size, at = max(number(modifiers, at) - 1, 0), at + 2
            elif not size:
                size, at = modifiers[at], at + 1
            operand, at = modifiers[at : at + size], at + size
            if code in _IN_DATA_STREAM and depth < 2:
                offset = number(operand, 0, 4)
                found |= self.properties(
                    self.data[offset + 2 : offset + 2 + number(self.data, offset)], depth + 1
                )
            else:
                found[code] = found.get(code, b"") + operand if code == VERTICAL_MERGE else operand
        return found

    def _place(self, position: int) -> tuple[_Piece, int]:
        piece = self._pieces[bisect_right(self._starts, position) - 1]
        return piece, piece.offset + (position - piece.start) * piece.width

    def _read_pieces(self) -> Iterator[_Piece]:
        data, at = self.table(Table.PIECES), 0
        shared = []
        while data[at] == 1:
            shared.append(data[at + 3 : at + 3 + number(data, at + 1)])
            at += 3 + len(shared[-1])
        for span, record in _plex(data[at + 5 : at + 5 + number(data, at + 1, 4)], 8):
            offset, change = struct.unpack("<2xIH", record)
            short = _SHORT_MODIFIERS.get(change >> 1 & 0x7F)
            modifiers = (
                shared[change >> 1]
                if change & 1
                else struct.pack("<HB", short, change >> 8)
                if short
                else b""
            )
            place = ((offset & 0x3FFFFFFF) // 2, 1) if offset & 1 << 30 else (offset, 2)
            if span:
                yield _Piece(span.start, span.stop, *place, modifiers)

    def _text(self, piece: _Piece) -> str:
        count = piece.end - piece.start
        data = self._main[piece.offset : piece.offset + count * piece.width]
        text = wide_text(data) if piece.width == 2 else codecs.charmap_decode(data, "strict", _NARROW)[0]
        return text.ljust(count, "\0")

    def _formatting(self, which: Table) -> tuple[list[int], list[bytes]]:
        """Return where stretches of the main stream end, and the modifiers of each and of the rest."""
        found = []
        for index in {number(record, 0, 4) & 0x3FFFFF for _, record in self.plex(which, 4)}:
            page = self._main[index * _PAGE : (index + 1) * _PAGE].ljust(_PAGE, b"\0")
            count, is_paragraph = page[-1], which == Table.PARAGRAPH_PAGES
            for entry, end in enumerate(struct.unpack_from(f"<{count}I", page, 4)):
                at = 2 * page[4 * (count + 1) + entry * (13 if is_paragraph else 1)]
                if not at:
                    found.append((end, b""))
                elif is_paragraph:
                    at, size = (at + 1, 2 * page[at] - 1) if page[at] else (at + 2, 2 * page[at + 1])
                    found.append((end, struct.pack("<H", PARAGRAPH_STYLE) + page[at : at + size]))
                else:
                    found.append((end, page[at + 1 : at + 1 + page[at]]))
        found.sort(key=lambda stretch: stretch[0])
        return [end for end, _ in found], [*(modifiers for _, modifiers in found), b""]


def counted_texts(data: bytes, at: int = 0, gap: int = 0) -> Iterator[tuple[str, int]]:
    """Yield texts that each follow their length, with the offset after each."""
    while at + 2 <= len(data):
        end = at + 2 + 2 * number(data, at)
        yield whole(wide_text(data[at + 2 : end])), end + gap
        at = end + gap


def _plex(data: bytes, size: int) -> list[tuple[range, bytes]]:
    count = (len(data) - 4) // (4 + size)
    if count <= 0:
        return []
    positions, base = struct.unpack_from(f"<{count + 1}I", data), 4 * (count + 1)
    return [
        (range(*span), data[base + index * size : base + (index + 1) * size])
        for index, span in enumerate(pairwise(positions))
    ]
