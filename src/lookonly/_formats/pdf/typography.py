"""Finds the lines of a page that may be headings, by their tags and their type."""

import ctypes
import math
import re
from collections import Counter
from itertools import groupby
from typing import NamedTuple

import pypdfium2.raw as pdfium

from lookonly._formats.pdf.content import PageContent
from lookonly._formats.pdf.headings import PageType, Style
from lookonly._formats.pdf.text.stretches import Row, Word

_BOLD = re.compile(rb"(?i)bold|black|heavy|demi|-medi|^(?:\w{6}\+)?(?:cm(?:ss)?bx|sf[bs]x)|[-,.]bd?\b")
_FORCE_BOLD = 1 << 18
_MOST_LINES = 3
_LONGEST = 160


class _Line(NamedTuple):
    number: int
    row: Row
    style: Style | None
    tagged_level: int


def page_type(content: PageContent) -> PageType:
    levels = content.tags.heading_levels() if content.tags else {}
    amounts: Counter[Style] = Counter()
    lines = []
    for index, row in content.rows.items():
        words = [word for each in row for word in each.words if word.base == each.base]
        if len(words) > 1 and not any(map(str.isalpha, words[0].text)):
            del words[0]  # A heading's number may have a font of its own.
        first, last = (_style(content, word) for word in (words[0], words[-1]))
        amounts[last] += len(content.lines[index])
        level = levels.get(content.tags.content_id(words[-1]), 0) if content.tags and levels else 0
        is_one_piece = len(row) == 1 or (len(row) == 2 and len(row[0].text) < 12 and len(row[1].text) > 4)
        lines.append(
            _Line(index + 1, row, last if level or (first == last and is_one_piece) else None, level)
        )
    found = []
    for block in _blocks(lines):
        text = " ".join(" ".join(content.lines[line.number - 1] for line in block).split())
        number, _, style, level = block[0]
        is_short = len(block) <= _MOST_LINES and len(text) <= _LONGEST
        if style and (level or (is_short and not content.unseen.has_ocr_layer)):
            found.append((number, text, style, level))
    return dict(amounts), found


def _blocks(lines: list[_Line]) -> list[list[_Line]]:
    """Gather the lines that follow each other closely in one style."""
    blocks: list[list[_Line]] = []
    for _, alike in groupby(lines, lambda line: (line.style, line.tagged_level)):
        above = None
        for line in alike:
            if above is None or not 0 < above.base - line.row[0].base < 1.6 * above.height:
                blocks.append([])
            blocks[-1].append(line)
            above = line.row[0]
    return blocks


def _style(content: PageContent, word: Word) -> Style:
    page, matrix = content.characters.raw, pdfium.FS_MATRIX()
    pdfium.FPDFText_GetMatrix(page, word.start, matrix)
    size = abs(pdfium.FPDFText_GetFontSize(page, word.start)) * math.hypot(matrix.c, matrix.d)
    name, flags = ctypes.create_string_buffer(128), ctypes.c_int()
    pdfium.FPDFText_GetFontInfo(page, word.start, name, len(name), flags)
    is_bold = bool(_BOLD.search(name.value) or flags.value & _FORCE_BOLD)
    return round(2 * size) / 2 if math.isfinite(size) else 0.0, is_bold
