"""What the records of the two binary formats have in common."""

import struct
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lookonly._formats.spreadsheet.extras import CellStyle, Run
from lookonly._formats.spreadsheet.number_formats import number_format

ERRORS = {
    0x00: "#NULL!",
    0x07: "#DIV/0!",
    0x0F: "#VALUE!",
    0x17: "#REF!",
    0x1D: "#NAME?",
    0x24: "#NUM!",
    0x2A: "#N/A",
    0x2B: "#GETTING_DATA",
}


class Font(NamedTuple):
    is_struck: bool
    position: int

    @classmethod
    def of(cls, flags: int, script: int) -> "Font":
        return cls(bool(flags & 8), {1: 1, 2: -1}.get(script, 0))


class Styles(NamedTuple):
    """The cell styles and the shared strings that bear on a cell's meaning, by index."""

    cells: dict[int, CellStyle]
    strings: dict[int, list[Run]]


def styles_of(
    fonts: Sequence[Font],
    codes: dict[int, str],
    uses: Sequence[tuple[int, int]],
    strings: Iterable[tuple[bytes, bytes]],
) -> Styles:
    """`uses` has each style's font and format; `strings` has each string's UTF-16 and its runs."""
    struck = {index for index, font in enumerate(fonts) if font.is_struck}
    formats = {code: number_format(code, codes) for code in {code for _, code in uses}}
    styles = (CellStyle(formats[code], font in struck) for font, code in uses)
    marked = enumerate(strings if any(map(any, fonts)) else ())
    return Styles(
        {index: style for index, style in enumerate(styles) if style.matters},
        {index: _runs(text, runs, fonts) for index, (text, runs) in marked if runs},
    )


def _runs(text: bytes, records: bytes, fonts: Sequence[Font]) -> list[Run]:
    runs, end = [], len(text)
    for start, font in reversed([(0, -1), *struct.iter_unpack("<HH", records[: len(records) & ~3])]):
        piece, end = text[2 * start : end].decode("utf-16-le", "replace"), 2 * start
        if piece:
            runs.append(Run(piece, *fonts[font]) if 0 <= font < len(fonts) else Run(piece))
    return runs[::-1]


def unpacked(packed: bytes) -> float:
    """Read an RkNumber: 30 bits of an integer or of a double, which may be in hundredths."""
    bits = int.from_bytes(packed, "little", signed=True)
    number: float = bits >> 2 if bits & 2 else struct.unpack("<d", struct.pack("<4xi", bits & ~3))[0]
    return number / 100 if bits & 1 else number
