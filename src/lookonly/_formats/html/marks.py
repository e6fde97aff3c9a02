"""Spells out what a page says by its looks alone: struck, raised, lowered and hidden text, and list numbers.

Rules of CSS are followed in their order, whatever their specificity.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby

from lookonly._formats.html.tree import Document, Element, Text
from lookonly._views.numerals import numeral

_COMMENT = re.compile(r"(?s)/\*.*?(?:\*/|$)")
_BRACE = re.compile(r"([{}])")
_PROPERTY = re.compile(
    r"(?<![\w-])(text-decoration|vertical-align|display|visibility|list-style)(?:-line|-type)?\s*:\s*([^;]*)"
)
_SHEET = re.compile(r"(?i)<style\b[^<>]*>\s*(?:<!--)?([^<]*)")
_NAME = re.compile(r"^[^(\[]*?[.#]([\w-]++)(?!\\)")
_MOST_RULES = 500
_BLOCKS = "p, div, li, td, th, dt, dd, pre, blockquote, section, caption, h1, h2, h3, h4, h5, h6"
_NUMERALS = {
    **dict.fromkeys(("a", "lower-alpha", "lower-latin"), "lowerLetter"),
    **dict.fromkeys(("A", "upper-alpha", "upper-latin"), "upperLetter"),
    **dict.fromkeys(("i", "lower-roman"), "lowerRoman"),
    **dict.fromkeys(("I", "upper-roman"), "upperRoman"),
    **dict.fromkeys(("cjk-ideographic", "simp-chinese-informal", "trad-chinese-informal"), "chineseCounting"),
    "japanese-informal": "japaneseCounting",
    "decimal-leading-zero": "decimalZero",
    "lower-greek": "greekLower",
    "hebrew": "hebrew1",
    "arabic-indic": "arabicIndic",
    "persian": "persian",
    "katakana": "aiueoFullWidth",
    "katakana-iroha": "irohaFullWidth",
    "none": "none",
}

Rule = tuple[str, dict[str, str]]
"""A selector, and those of its declarations that bear on meaning."""


def rules_of(css: str) -> Iterator[Rule]:
    pieces = _BRACE.split(_COMMENT.sub("", css))
    depth = 0
    for index in range(1, len(pieces), 2):
        depth = max(depth + (1 if pieces[index] == "{" else -1), 0)
        selector = pieces[index - 1].rpartition(";")[2].strip()
        if pieces[index] == "{" and not selector.startswith("@"):
            declared = _declared(pieces[index + 1])
            if depth > 1:  # under a condition: what any screen shows is not hidden
                declared = {"display": "block"} if declared.get("display", "none") != "none" else {}
            if declared:
                yield selector, declared


def write_marks(page: Document, html: str, linked: Iterable[Rule] = ()) -> None:
    """Rewrite a page by the styles in its source, and by the rules of the sheets that it links to."""
    rules = [*linked, *(rule for sheet in _SHEET.findall(html) for rule in rules_of(sheet))]
    # Most rules are for classes that the page does not have, and each costs a search of it.
    names = _classes_and_ids(page) if rules else set()
    sheets = [
        rule for rule in rules if any(names.issuperset(_NAME.findall(each)) for each in rule[0].split(","))
    ]
    looks: dict[Element, dict[str, str]] = {
        each: {"display": "none"} for each in page.select("body [hidden]")
    }
    for selector, declared in sheets[:_MOST_RULES]:
        with suppress(Exception):  # each parser has its own errors for a selector that it does not know
            for element in page.select(selector):
                looks.setdefault(element, {}).update(declared)
    for element in page.select("[style]"):
        looks.setdefault(element, {}).update(_declared(element.attr("style") or ""))

    for element in page.select("s, del, strike"):  # the converter would leave some as HTML
        looks.setdefault(element, {})["text-decoration"] = "line-through"
        element.tag = "span"

    for items in page.select("ol"):
        _number(items, looks.get(items, {}).get("list-style", "").split())
    for element, look in looks.items():
        if element.tag in ("html", "head", "title", "body"):
            continue
        side = look.get("vertical-align")
        if (
            side in ("super", "sub")
            and element.tag in ("span", "a", "small")
            and element.select_one("sup, sub") is None
        ):
            element.wrap_children(Element("sup" if side == "super" else "sub"))
        if "line-through" in look.get("text-decoration", ""):
            enclose_text(element, "~~", "~~")
        if look.get("display") == "none" or look.get("visibility") == "hidden":
            enclose_text(element, "[hidden: ", "]")


def _classes_and_ids(page: Document) -> set[str]:
    values = [each.attr(name) or "" for name in ("class", "id") for each in page.select(f"[{name}]")]
    return set(" ".join(values).split())


def _declared(declarations: str) -> dict[str, str]:
    return {name: value.partition("!")[0].strip() for name, value in _PROPERTY.findall(declarations.lower())}


def enclose_text(element: Element, before: str, after: str) -> None:
    """Put marks around an element's text. They cannot span blocks, so each block gets its own."""
    texts = [each for each in element.descendants if isinstance(each, Text) and each.text.strip()]
    for block, group in groupby(texts, _block_of) if len(texts) > 1 else [(None, iter(texts))]:
        stretch = list(group)
        if not stretch or stretch[0].text.lstrip().startswith(before):
            continue
        if block is not None and block.tag == "pre":  # marks would be taken for code
            block.insert_before(Element("p", None, [Text(f"{before}the code below{after}")]))
            continue
        words = [each.text for each in stretch]
        words[0] = re.sub(r"(?=\S)", before, words[0], count=1)
        words[-1] = words[-1].rstrip() + after + words[-1][len(words[-1].rstrip()) :]
        for index in {0, len(stretch) - 1}:
            stretch[index].replace_with(Text(words[index]))


def _block_of(text: Text) -> Element | None:
    return text.parent.closest(_BLOCKS) if isinstance(text.parent, Element) else None


def _number(items: Element, styles: list[str]) -> None:
    """Markdown counts up in digits only, so other labels are written into items with bullets."""
    name = next(
        (_NUMERALS[each] for each in (*styles, items.attr("type") or "") if each in _NUMERALS), "decimal"
    )
    step = -1 if "reversed" in items.attrs else 1
    if name == "decimal" and step == 1:
        return
    entries = [each for each in items if isinstance(each, Element) and each.tag == "li"]
    number = _integer(items.attr("start"), 1 if step == 1 else len(entries))
    items.tag = "ul"
    for entry in entries if name != "none" else ():
        number = _integer(entry.attr("value"), number)
        opening = next((each for each in entry if not isinstance(each, Text) or each.text.strip()), None)
        holder = opening if isinstance(opening, Element) and opening.tag in ("p", "div") else entry
        holder.insert(0, Text(f"{numeral(number, name)}. "))
        number += step


def _integer(text: str | None, default: int) -> int:
    found = re.match(r"\s*-?\d{1,9}", text or "")
    return int(found[0]) if found else default
