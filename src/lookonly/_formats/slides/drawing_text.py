"""The paragraphs and equations of a PPTX shape."""

from collections.abc import Callable, Iterator
from itertools import groupby
from operator import itemgetter
from xml.etree.ElementTree import Element

from lookonly._formats.office.package import attribute, first
from lookonly._views import markup
from lookonly._views.markup import Block
from lookonly._views.symbol_fonts import as_drawn

# The parts of an equation, in the linear form that Office itself takes as input.
_MATH = {"num": "({})/", "den": "({})", "sup": "^({})", "sub": "_({})", "lim": "_({})", "deg": "[{}]"}


def text_lines(body: Element, is_bulleted: bool, address: Callable[[Element], str]) -> Block:
    """Return a line or list item for each paragraph. `is_bulleted` is what the layout would have."""
    lines: Block = []
    numbers: dict[int, int] = {}
    for paragraph in body.findall("p"):
        text = markup.paragraph(_linked(_runs(paragraph, address)))
        if not text:
            continue
        style = paragraph.find("pPr")
        settings = {} if style is None else {each.tag: each for each in style}
        depth = 0 if style is None else min(_count(style.get("lvl", ""), 0), 8)
        numbers = {level: number for level, number in numbers.items() if level <= depth}
        if "buAutoNum" in settings:
            numbers[depth] = numbers.get(depth, _count(settings["buAutoNum"].get("startAt", ""), 1) - 1) + 1
            lines += markup.item(f"{numbers[depth]}.", text, depth)
            continue
        numbers.pop(depth, None)
        has_bullet = (
            "buChar" in settings or "buBlip" in settings or (is_bulleted and "buNone" not in settings)
        )
        lines += markup.item("-", text, depth) if has_bullet else text
    return lines


def _runs(paragraph: Element, address: Callable[[Element], str]) -> Iterator[tuple[str, str, str]]:
    """Yield the address that each run links to, its mark of emphasis and its text."""
    for run in paragraph:
        if run.tag == "br":
            yield "", "", "\n"
        elif run.tag == "m":
            yield "", "", f"${_equation(run)}$"
        elif run.tag in ("r", "fld"):
            text, style = run.findtext("t") or "", run.find("rPr")
            if style is None:
                yield "", "", text
                continue
            if any(font.get("typeface") == "Symbol" for font in style.iter("latin")):
                text = as_drawn(text, "Symbol")
            link = style.find("hlinkClick")
            is_struck = style.get("strike", "noStrike") != "noStrike"
            is_raised = style.get("baseline", "0")[:1] not in "0-"
            yield (
                "" if link is None else address(link),
                "~~" * is_struck,
                markup.raised(text) if is_raised else text,
            )


def _linked(runs: Iterator[tuple[str, str, str]]) -> str:
    return "".join(
        markup.link(markup.emphasised(run[1:] for run in group), address)
        for address, group in groupby(runs, itemgetter(0))
    )


def _equation(element: Element) -> str:
    if element.tag == "t":
        return element.text or ""
    pieces = [_equation(child) for child in element if not child.tag.endswith("Pr")]
    text = "".join(pieces)
    match element.tag:
        case "d":
            opening, closing = (attribute(element.find(f"dPr/{end}Chr"), "val") for end in ("beg", "end"))
            return f"{opening or '('}{', '.join(pieces)}{closing or ')'}"
        case "nary":
            return (attribute(first(element, "chr"), "val") or "∫") + text
        case "rad":
            return f"√{''.join(pieces[:-1])}({''.join(pieces[-1:])})"
        case "mr" | "eqArr":
            return ", ".join(pieces) + "; "
    return _MATH.get(element.tag, "{}").format(text) if text else ""


def _count(text: str, default: int) -> int:
    return int(text) if text.isdecimal() else default
