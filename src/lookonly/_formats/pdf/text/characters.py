"""A page's characters, and where PDFium says that each one is."""

import ctypes
import math
import re
from itertools import repeat
from typing import Any

import pypdfium2.raw as pdfium

from lookonly._formats.pdf import native
from lookonly._formats.pdf.geometry import Box, area, turned
from lookonly._formats.pdf.text.spelling import BREAK

GONE = "\0"
"""Keeps the place of a character that was taken out of a word, so that later indexes still hold."""

_UNNAMED = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\uffff]")
_FEW_SAMPLES, _MANY_SAMPLES = 7, 100


class Characters:
    """One of PDFium's text pages.

    Attributes:
        text: One character for each of PDFium's indexes.
        turns: The quarter turns anticlockwise that make most of the text run from left to right.
    """

    def __init__(self, text_page: Any) -> None:
        self.raw = text_page
        self.pointer = native.pointer(text_page)
        self.text = _text(text_page)
        self._box = (ctypes.c_float * 4)()
        self._matrix = (ctypes.c_float * 6)()
        self._origin, self._to_origin = native.slots(ctypes.c_double, 2)
        if "\xad" in self.text:
            self._settle_soft_hyphens()
        self.turns = self._main_turns(_FEW_SAMPLES) and self._main_turns(_MANY_SAMPLES)

    def box(self, index: int) -> Box:
        """As wide as the character's advance and as high as its font, on the unturned page."""
        native.char_box(self.pointer, index, self._box)
        left, top, right, bottom = self._box[:]
        return left, bottom, right, top

    def turned_box(self, index: int) -> Box:
        native.char_box(self.pointer, index, self._box)
        left, top, right, bottom = self._box[:]
        return turned((left, bottom, right, top), self.turns) if self.turns else (left, bottom, right, top)

    def ink(self, index: int) -> Box:
        """The bounds of the character's own strokes, on the unturned page."""
        left, right, bottom, top = sides = [ctypes.c_double() for _ in range(4)]
        pdfium.FPDFText_GetCharBox(self.raw, index, *sides)
        return left.value, bottom.value, right.value, top.value

    def origin(self, index: int) -> tuple[float, float]:
        """Where the character begins on its baseline, on the turned page."""
        native.char_origin(self.pointer, index, *self._to_origin)
        x, y = self._origin.tolist()
        return turned((x, y, x, y), self.turns)[:2] if self.turns else (x, y)

    def slant(self, index: int) -> float:
        """Degrees clockwise from the direction of most of the text."""
        return math.remainder(self._angle(index) - 90 * self.turns, 360)

    def owners(self) -> list[int]:
        """The address of the text object that draws each character, or None for a space of PDFium's."""
        return list(map(native.char_owner, repeat(self.pointer), range(len(self.text))))

    def replace(self, changes: dict[int, str]) -> None:
        """Put other characters at these indexes."""
        letters = list(self.text)
        for index, letter in changes.items():
            letters[index] = letter
        self.text = "".join(letters)

    def _settle_soft_hyphens(self) -> None:
        """Many fonts name their hyphen or dash as the soft one, which would not show in "25-36"."""
        boxes = {found.start(): self.box(found.start()) for found in re.finditer("\xad", self.text)}
        self.replace({at: "-" if area(box) > 1 else GONE for at, box in boxes.items()})

    def _main_turns(self, samples: int) -> int:
        indexes = range(0, len(self.text), len(self.text) // samples + 1)
        quarters = [round(self._angle(at) / 90) % 4 for at in indexes if not self.text[at].isspace()]
        return max(range(4), key=quarters.count)

    def _angle(self, index: int) -> float:
        # PDFium's own angle takes the slant of a made-up italic for a turn.
        native.char_matrix(self.pointer, index, self._matrix)
        angle = -math.degrees(math.atan2(self._matrix[1], self._matrix[0]))
        if native.font_size(self.pointer, index) < 0:
            angle += 180
        return angle if math.isfinite(angle) else 0.0


def _text(page: Any) -> str:
    count = max(pdfium.FPDFText_CountChars(page), 0)
    buffer = (ctypes.c_ushort * (2 * count + 1))()
    written = pdfium.FPDFText_GetText(page, 0, count, buffer) - 1
    text = bytes(buffer)[: 2 * max(written, 0)].decode("utf-16-le", "surrogatepass")
    if len(text) != count:
        codes = map(native.char_code, repeat(page), range(count))
        text = "".join([BREAK if code == 2 else chr(code if 0 <= code < 0x110000 else 0) for code in codes])
    return _UNNAMED.sub("\ufffd", text)
