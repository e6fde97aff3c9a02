"""Translates the text of a PPT shape into DrawingML."""

import re
import struct
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import pairwise
from xml.etree.ElementTree import Element, SubElement

from lookonly._formats.office.legacy import number, whole, wide_text
from lookonly._formats.slides.ppt.records import Kind, Record

_Values = dict[int, int]
"""The values of a set of properties, by the bits of the mask that announces them. The mask is under 0."""

_BULLET_FLAGS, _TABS, _FONT_FLAGS, _FONT, _POSITION = 0xF, 0x100000, 0xFFFF, 0x10000, 0x80000
_IS_NUMBERED, _SCHEME, _STRUCK = 0x2000000, 0x1000000, 0x100
# The bits and the size of each property, in the order in which they are stored.
_PARAGRAPH = {_BULLET_FLAGS: 2, 0x80: 2, 0x10: 2, 0x40: 2, 0x20: 4, 0x800: 2, 0x1000: 2, 0x2000: 2, 0x4000: 2}
_PARAGRAPH |= {0x100: 2, 0x400: 2, 0x8000: 2, _TABS: 2, 0x10000: 2, 0xE0000: 2, 0x200000: 2}
_CHARACTER = {
    _FONT_FLAGS: 2,
    _FONT: 2,
    0x200000: 2,
    0x400000: 2,
    0x800000: 2,
    0x20000: 2,
    0x40000: 4,
    _POSITION: 2,
}
_NUMBERING = {0x800000: 2, _IS_NUMBERED: 2, _SCHEME: 4}, {0x100000: 4}, {1: 2, 2: 2, 4: 2, 0x40: 2, 0x20: 4}
_SCHEME_NAMES = (
    "alphaLcPeriod alphaUcPeriod arabicParenR arabicPeriod romanLcParenBoth romanLcParenR romanLcPeriod "
    "romanUcPeriod alphaLcParenBoth alphaLcParenR alphaUcParenBoth alphaUcParenR arabicParenBoth "
    "arabicPlain romanUcParenBoth romanUcParenR ea1ChsPlain ea1ChsPeriod circleNumDbPlain "
    "circleNumWdWhitePlain circleNumWdBlackPlain ea1ChtPlain ea1ChtPeriod arabic1Minus arabic2Minus "
    "hebrew2Minus ea1JpnKorPlain ea1JpnKorPeriod arabicDbPlain arabicDbPeriod thaiAlphaPeriod "
    "thaiAlphaParenR thaiAlphaParenBoth thaiNumPeriod thaiNumParenR thaiNumParenBoth hindiAlphaPeriod "
    "hindiNumPeriod ea1JpnChsDbPeriod hindiNumParenR hindiAlpha1Period"
)
_SCHEMES = dict(enumerate(_SCHEME_NAMES.split()))
_FIRST_DERIVED_TYPE = 5


def master_bullets(style: Record) -> dict[int, bool]:
    """Return whether a master's style gives a bullet to each level that it speaks of."""
    bullets, at = {}, 2
    for level in range(min(number(style.data), 5)):
        values, at = _values(style.data, at + 2 * (style.instance >= _FIRST_DERIVED_TYPE), _PARAGRAPH)
        _, at = _values(style.data, at, _CHARACTER)
        if values[0] & 1:
            bullets[level] = bool(values[_BULLET_FLAGS] & 1)
        elif level - 1 in bullets:
            bullets[level] = bullets[level - 1]
    return bullets


def text_body(
    records: Sequence[Record], bullets: Mapping[int, bool], fonts: Mapping[int, str], links: Mapping[int, str]
) -> Element:
    """Translate the records that follow a text's header. `bullets` are those of its master."""
    data = {record.kind: record.data for record in records}
    text = wide_text(data.get(Kind.WIDE_TEXT, b"")) or data.get(Kind.NARROW_TEXT, b"").decode("latin-1")
    style = data.get(Kind.TEXT_STYLE, b"")
    paragraph_ends, paragraphs, at = _stretches(style, 0, len(text), _PARAGRAPH)
    run_ends, runs, _ = _stretches(style, at, len(text), _CHARACTER)
    numbering = _numbering(data.get(Kind.NUMBERING, b""))
    linked = [
        (
            range(*struct.unpack_from("<II", span.data)),
            links.get(number(action.first(Kind.ACTION).data, 4, 4), ""),
        )
        for action, span in pairwise(records)
        if span.kind == Kind.LINKED_RANGE
    ]
    cuts = sorted({*run_ends, *(edge for span, _ in linked for edge in (span.start, span.stop))})

    body = Element("txBody")
    for line in re.finditer("[^\r]+", text):
        start, end = line.span()
        own = paragraphs[bisect_right(paragraph_ends, start)]
        level = own.get(-1, 0)
        paragraph = SubElement(body, "p")
        if own.get(_BULLET_FLAGS, 0) & 1 if own[0] & 1 else bullets.get(level):
            counted = numbering.get(runs[bisect_right(run_ends, start)].get(_FONT_FLAGS, 0) >> 10 & 0xF, {})
            first, scheme = divmod(counted.get(_SCHEME, 0x10003), 0x10000)
            bullet = "buAutoNum" if counted.get(_IS_NUMBERED) else "buChar"
            settings = SubElement(paragraph, "pPr", lvl=str(level))
            SubElement(settings, bullet, type=_SCHEMES.get(scheme, "arabicPeriod"), startAt=str(first))
        for begin, stop in pairwise(
            [start, *cuts[bisect_right(cuts, start) : bisect_right(cuts, end - 1)], end]
        ):
            values = runs[bisect_right(run_ends, begin)]
            run = SubElement(paragraph, "r")
            look = SubElement(run, "rPr", baseline=str(values.get(_POSITION, 0)))
            if values[0] & values.get(_FONT_FLAGS, 0) & _STRUCK:
                look.set("strike", "sngStrike")
            SubElement(look, "latin", typeface=fonts.get(values.get(_FONT, -1), ""))
            look.extend([Element("hlinkClick", address=address) for span, address in linked if begin in span])
            SubElement(run, "t").text = whole(text[begin:stop].replace("\x0b", "\n"))
    return body


def _stretches(
    data: bytes, at: int, length: int, layout: dict[int, int]
) -> tuple[list[int], list[_Values], int]:
    """Return where stretches of a text end, the values of each and of the rest, and the offset after them."""
    ends: list[int] = []
    found = []
    while (end := ends[-1] if ends else 0) <= length and at + 8 <= len(data):
        ends.append(end + number(data, at, 4))
        level = number(data, at + 4)  # only a paragraph has one, which is kept under -1
        values, at = _values(data, at + (6 if layout is _PARAGRAPH else 4), layout)
        found.append(values | {-1: level})
    return ends, [*found, {0: 0}], at


def _values(data: bytes, at: int, layout: dict[int, int]) -> tuple[_Values, int]:
    values, at = {0: number(data, at, 4)}, at + 4
    for bits, size in layout.items():
        if values[0] & bits:
            values[bits] = number(data, at, size, signed=bits == _POSITION)
            at += size + (4 * values[bits] if bits == _TABS and layout is _PARAGRAPH else 0)
    return values, at


def _numbering(data: bytes) -> dict[int, _Values]:
    found: dict[int, _Values] = {}
    at = 0
    while at < len(data):
        found[len(found)], at = _values(data, at, _NUMBERING[0])
        for layout in _NUMBERING[1:]:
            _, at = _values(data, at, layout)
    return found
