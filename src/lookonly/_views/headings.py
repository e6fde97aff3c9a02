"""Headings as parts, for every format that has them."""

from collections.abc import Sequence
from typing import NamedTuple

from lookonly._core.cache import CACHE
from lookonly._core.limits import MB
from lookonly._views.view import Part, TextView, unique_names


class Heading(NamedTuple):
    line: int
    level: int
    title: str


class HeadedView(TextView):
    """Exact lines, whose parts are headings: found once, and kept for the next call."""

    def headings(self) -> Sequence[Heading]:
        raise NotImplementedError

    def synopsis(self) -> list[str]:
        titles = [] if self.file.read_at(MB, 1) else self.parts()[:1]
        return [*(f'"{title.name}"' for title in titles), *super().synopsis()]

    def parts(self) -> Sequence[Part]:
        key = (self.file.key, self.kind, "headings", self.text.encoding)
        return CACHE.get(key, lambda: parts_under(self.headings(), self.text.count()), weigh_parts)


def parts_under(headings: Sequence[Heading], last_line: int) -> list[Part]:
    """Make a part of each heading, running to the next heading of its level or above."""
    ends = [last_line] * len(headings)
    unended: list[int] = []
    for index, heading in enumerate(headings):
        while unended and headings[unended[-1]].level >= heading.level:
            ended = unended.pop()
            ends[ended] = max(heading.line - 1, headings[ended].line)
        unended.append(index)
    names = unique_names(heading.title for heading in headings)
    return [
        Part(name, f"h{heading.level} · {line_range(heading.line, end)}", heading.line, end)
        for name, heading, end in zip(names, headings, ends, strict=True)
    ]


def line_range(first: int, last: int) -> str:
    return f"line {first}" if first == last else f"lines {first}-{last}"


def weigh_parts(parts: Sequence[Part]) -> int:
    """Roughly the bytes that parts hold in the cache."""
    return sum(250 + len(part.name or "") + len(part.description) for part in parts)
