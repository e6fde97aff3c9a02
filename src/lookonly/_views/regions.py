"""A rectangle of a picture or a drawn page, as the end of a `part` spells it."""

import re
from typing import NamedTuple

from lookonly._core.errors import LookError

Box = tuple[int, int, int, int]
"""Left, top, right and bottom, in pixels."""

_NUMBER = r"(-?(?:\d{1,9}(?:\.\d{0,20})?|\.\d{1,20})) ?(%|px)?"
_OPENING = r"(?i)(?P<before>.*?)(?:^|[\s,:;@/#]+)(?:(?:region|crop|bbox|box|rect|zoom)[\s=:]*)?"
_CORNERS = re.compile(_OPENING + r"[\[(]?" + r"(?:, ?| )".join([_NUMBER] * 4) + r"[\])]?")
_SIZED = re.compile(_OPENING + r"xywh=" + ", ?".join([_NUMBER] * 4))  # as in a media fragment
_GEOMETRY = re.compile(_OPENING + rf"{_NUMBER}[x×]{_NUMBER}\+{_NUMBER}\+{_NUMBER}")  # as in ImageMagick
_SIDES = re.compile(_OPENING + r"(top|bottom|)[ -]?(left|right|)(?: half| quarter)?")
_HALVES = {"top": (0, 0.5), "left": (0, 0.5), "bottom": (0.5, 1), "right": (0.5, 1), "": (0, 1)}


class Region(NamedTuple):
    """Left, top, right and bottom: in pixels or, if `is_relative`, as shares of the whole."""

    edges: tuple[float, ...]
    is_relative: bool

    def within(self, size: tuple[int, int]) -> Box:
        """Return the part of it that lies in a picture of this size."""
        edges = zip(self.edges, size * 2, strict=True)
        left, top, right, bottom = (
            min(max(round(edge * side if self.is_relative else edge), 0), side) for edge, side in edges
        )
        if left >= right or top >= bottom:
            raise LookError(
                "bad_argument",
                f"that region holds none of the {size[0]}×{size[1]} pixels. Give its left, top, right and "
                f"bottom edges, not a width and height: {top_left_of(size)} is the top left quarter.",
            )
        return left, top, right, bottom


def split_region(part: str | None) -> tuple[str | None, Region | None]:
    """Return what a part names before its region, if anything, and the region, if it has one."""
    text = " ".join((part or "").split())
    if len(text) > 200:
        return part, None
    for spelling in (_SIZED, _GEOMETRY, _CORNERS):
        if found := spelling.fullmatch(text):
            numbers, units = found.groups()[1::2], found.groups()[2::2]
            a, b, c, d = (float(each) / (100 if "%" in units else 1) for each in numbers)
            edges = {_CORNERS: (a, b, c, d), _SIZED: (a, b, a + c, b + d), _GEOMETRY: (c, d, c + a, d + b)}
            return found["before"] or None, Region(edges[spelling], "%" in units or max(a, b, c, d) <= 1)
    if (found := _SIDES.fullmatch(text.lower())) and (found[2] or found[3]):
        (top, bottom), (left, right) = _HALVES[found[2]], _HALVES[found[3]]
        return found["before"] or None, Region((left, top, right, bottom), True)
    return part, None


def top_left_of(size: tuple[int, int]) -> str:
    """Spell a region to serve as an example."""
    return f"0,0,{-(-size[0] // 2)},{-(-size[1] // 2)}"


def box_text(box: Box) -> str:
    return "left {}, top {}, right {}, bottom {}".format(*box)
