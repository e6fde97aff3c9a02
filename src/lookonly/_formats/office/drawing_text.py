"""The paragraphs of a DrawingML shape: on a slide, in a chart or in a diagram."""

import re
from collections.abc import Callable, Iterator, Sequence
from xml.etree.ElementTree import Element

from lookonly._formats.office.equations import latex_of
from lookonly._formats.office.package import children, integer
from lookonly._views import markup
from lookonly._views.markup import PLAIN, Block, Run, Style
from lookonly._views.numerals import numeral
from lookonly._views.symbol_fonts import as_drawn

_BULLETS = ("buNone", "buAutoNum", "buChar", "buBlip")
_SCHEME = re.compile(r"(.*?)(ParenBoth|ParenR|Period|Plain|Minus|)")
_PUNCTUATION = {"ParenBoth": "({})", "ParenR": "{})", "Period": "{}.", "Minus": "{}-"}
_NUMERALS = {
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
    "arabicDb": "decimalFullWidth",
    "arabic1": "arabicAlpha",
    "arabic2": "arabicAbjad",
    "hebrew2": "hebrew2",
    "thaiAlpha": "thaiLetters",
    "thaiNum": "thaiNumbers",
    "hindiAlpha": "hindiVowels",
    "hindiAlpha1": "hindiConsonants",
    "hindiNum": "hindiNumbers",
    **dict.fromkeys(("circleNumDb", "circleNumWdBlack", "circleNumWdWhite"), "decimalEnclosedCircle"),
    **dict.fromkeys(("ea1Chs", "ea1Cht"), "chineseCounting"),
    **dict.fromkeys(("ea1JpnKor", "ea1JpnChsDb"), "ideographDigital"),
}

Address = Callable[[Element], str]
"""Finds where a link leads."""

_Properties = tuple[dict[str, str], dict[str, Element]]
"""A run's attributes, and its settings that are elements, by tag."""

_UNSET: _Properties = {}, {}


def text_lines(
    body: Element, inherited: Sequence[Element] = (), address: Address | None = None, base: Style = PLAIN
) -> Block:
    """Return a line or list item for each paragraph.

    `inherited` is the list styles of the layout and the master, nearest first.
    """
    lists = [*body.findall("lstStyle"), *inherited]
    lines: Block = []
    counts: dict[int, tuple[dict[str, str], int]] = {}
    by_depth: dict[int, tuple[list[Element], _Properties]] = {}
    for paragraph in body.findall("p"):
        own = paragraph.findall("pPr")
        depth = min(max(integer(own[0].get("lvl")), 0), 8) if own else 0
        if depth not in by_depth:
            levels = [level for each in lists for level in each.findall(f"lvl{depth + 1}pPr")]
            by_depth[depth] = levels, _merged([each for level in levels for each in level.findall("defRPr")])
        levels, defaults = by_depth[depth]
        text = markup.paragraph(markup.styled(list(runs_of(paragraph, defaults, address, base))))
        if not text:
            continue
        bullet = next((each for level in own + levels for each in level if each.tag in _BULLETS), None)
        scheme, count = counts.get(depth, ({}, 0))
        counts = {level: each for level, each in counts.items() if level < depth}
        if bullet is None or bullet.tag == "buNone":
            lines += text
        elif bullet.tag == "buAutoNum":
            wanted = {"startAt": "1"} | bullet.attrib
            count = count + 1 if scheme == wanted else integer(wanted["startAt"], 1)
            counts[depth] = wanted, count
            lines += markup.item(_label(wanted.get("type", "arabicPeriod"), count), text, depth)
        else:
            lines += markup.item("-", text, depth)
    return lines


def runs_of(
    paragraph: Element, defaults: _Properties = _UNSET, address: Address | None = None, base: Style = PLAIN
) -> Iterator[Run]:
    for run in children(paragraph, "r", "fld", "br", "m"):
        if run.tag == "br":
            yield base, "\n"
        elif run.tag == "m":
            yield base, f"${latex_of(run)}$"
        else:
            text = run.findtext("t") or ""
            settings, parts = _merged(run.findall("rPr"), defaults)
            for tag, is_whole in (("latin", True), ("sym", False)):
                if tag in parts:
                    text = as_drawn(text, parts[tag].get("typeface", ""), is_whole)
            offset = integer(settings.get("baseline", "0").rstrip("%"))
            yield (
                Style(
                    hidden=base.hidden or ("noFill" in parts and not _is_outlined(parts.get("ln"))),
                    address=address(parts["hlinkClick"]) if address and "hlinkClick" in parts else "",
                    struck=settings.get("strike", "noStrike") != "noStrike",
                    position=(offset > 0) - (offset < 0),
                ),
                text,
            )


def _merged(layers: Sequence[Element], inherited: _Properties = _UNSET) -> _Properties:
    """Lay these properties, nearest first, over those that are inherited."""
    settings, parts = inherited
    for layer in reversed(layers):
        settings, parts = settings | layer.attrib, parts | {part.tag: part for part in layer}
    return settings, parts


def _is_outlined(line: Element | None) -> bool:
    return line is not None and line.find("noFill") is None


def _label(scheme: str, count: int) -> str:
    found = _SCHEME.fullmatch(scheme)
    name, punctuation = found.groups() if found else ("", "Period")
    return _PUNCTUATION.get(punctuation, "{}").format(numeral(count, _NUMERALS.get(name, "decimal")))
