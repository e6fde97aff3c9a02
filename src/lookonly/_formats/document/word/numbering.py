"""Counts the items of Word's lists."""

import re
from typing import NamedTuple
from xml.etree.ElementTree import Element

from lookonly._formats.document.word.styles import Paragraph, is_on, value
from lookonly._formats.office.package import attribute, children, integer
from lookonly._views.markup import one_line
from lookonly._views.numerals import format_like, numeral
from lookonly._views.symbol_fonts import as_drawn

_TICKS = frozenset("☐☑☒✓✔✗✘")


class _Level(NamedTuple):
    """One level of a list.

    Attributes:
        pattern: The label, with `%1` for the count of the first level.
        restarts_after: An item of a level above this depth restarts the count.
        is_legal: Whether every count in the label is in digits.
    """

    start: int = 0
    format: str = "bullet"
    pattern: str = "-"
    restarts_after: int = 9
    is_legal: bool = False
    style: str = ""


class _List(NamedTuple):
    """A `num`. Those of one abstract definition share `counts`, and each of `restarts` is used once."""

    levels: dict[int, _Level]
    counts: dict[int, int]
    restarts: dict[int, int]


class Numbering:
    def __init__(self, root: Element) -> None:
        self._nums = {attribute(each, "numId"): each for each in root.iterfind("num")}
        self._abstracts = {attribute(each, "abstractNumId"): each for each in root.iterfind("abstractNum")}
        self._styled = {value(each, "styleLink"): each for each in self._abstracts.values()}
        self._counts: dict[Element | None, dict[int, int]] = {}
        self._lists: dict[str, _List] = {}

    def label(self, paragraph: Paragraph, is_counted: bool = True) -> tuple[str, int]:
        """Return the label of the next item, or "" if it has none, and its depth."""
        if paragraph.list_id == "0" or paragraph.list_id not in self._nums:
            return "", 0
        if paragraph.list_id not in self._lists:
            self._lists[paragraph.list_id] = self._list(self._nums[paragraph.list_id])
        levels, counts, restarts = self._lists[paragraph.list_id]
        if not is_counted:
            counts, restarts = dict(counts), dict(restarts)
        linked = (at for at, each in levels.items() if each.style and each.style == paragraph.list_style)
        depth = next(linked, paragraph.depth or 0)
        level = levels.get(depth, _Level())

        for at, other in levels.items():
            if at < depth and at not in counts:
                counts[at] = restarts.pop(at, other.start)
            elif at > depth and depth < other.restarts_after:
                counts.pop(at, None)
        counts[depth] = restarts.pop(depth, counts.get(depth, level.start - 1) + 1)

        def count(reference: re.Match[str]) -> str:
            at = int(reference[1]) - 1
            name = levels.get(at, level).format
            if level.is_legal and name != "decimalZero":
                name = "decimal"
            return numeral(counts[at], name) if at <= depth and at in counts and name != "bullet" else ""

        return one_line(re.sub("%([1-9])", count, level.pattern)), depth

    def _list(self, num: Element) -> _List:
        abstract = self._abstracts.get(value(num, "abstractNumId"))
        if link := value(abstract, "numStyleLink"):
            abstract = self._styled.get(link, abstract)
        defined = [] if abstract is None else abstract.findall("lvl")
        levels = {integer(attribute(each, "ilvl")): _level(each) for each in defined}
        restarts = {}
        for override in num.iterfind("lvlOverride"):
            depth = integer(attribute(override, "ilvl"))
            if (own := override.find("lvl")) is not None:
                levels[depth] = _level(own)
            if start := value(override, "startOverride"):
                restarts[depth] = integer(start)
                levels[depth] = levels.get(depth, _Level())._replace(start=restarts[depth])
        return _List(levels, self._counts.setdefault(abstract, {}), restarts)


def _level(level: Element) -> _Level:
    form = next(children(level, "numFmt"), None)
    name = attribute(form, "val") or "decimal"
    pattern = value(level, "lvlText")[:200]
    if name == "bullet":
        sign = as_drawn(pattern, attribute(level.find("rPr/rFonts"), "ascii"))
        pattern = f"- {sign}" if sign in _TICKS else "-"
    return _Level(
        integer(value(level, "start")),
        format_like(attribute(form, "format")) if name == "custom" else name,
        pattern,
        integer(value(level, "lvlRestart"), 9),
        is_on(level.find("isLgl")),
        value(level, "pStyle"),
    )
