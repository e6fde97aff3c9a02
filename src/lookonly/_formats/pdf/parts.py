"""What a PDF holds, and its bookmarks or headings as parts."""

import re
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import NamedTuple

from lookonly._views.view import Part, unique_names

_RESUMED = re.compile(r"(.*) \(from page (\d{1,9})\)", re.DOTALL)


class Summary(NamedTuple):
    sections: int
    is_cut_short: bool
    is_xfa_form: bool
    attachments: int


class Mark(NamedTuple):
    """Where a part begins. A bookmark's line is not known, and is given as 0."""

    level: int
    title: str
    page: int
    line: int
    is_at_top: bool


class Catalogue(NamedTuple):
    """`about` gives the title and author, and `attached` the names of attached files."""

    about: str
    bookmarks: list[Mark]
    attached: list[str]


class Place(NamedTuple):
    """Both count from 1. Line 0 stands for the whole page."""

    page: int
    line: int = 0


class Chapter(NamedTuple):
    """A bookmark or heading, and all that is under it."""

    name: str
    level: int
    first: Place
    last: Place

    @property
    def part(self) -> Part:
        first, last = self.first.page, self.last.page
        pages = f"pages {first}-{last}" if last > first else f"page {first}"
        return Part(self.name, f"h{self.level} · {pages}", first, last)

    def lines_on(self, page: int, count: int) -> tuple[int, int]:
        """Return the first and last of its lines on a page that has `count`."""
        first = self.first.line if page == self.first.page else 0
        last = self.last.line if page == self.last.page else 0
        return first or 1, last or count

    def resumed_at(self, page_name: str) -> str:
        """Return the part that goes on from one of its pages, and still ends at its last line."""
        is_first = self.first.line and page_name == f"page {self.first.page}"
        return self.name if is_first else f"{self.name} (from {page_name})"


def chapters_of(marks: Sequence[Mark], last_page: int) -> list[Chapter]:
    """Make each mark run to where the next of its level or above begins."""
    ends = [Place(last_page)] * len(marks)
    unended: list[int] = []
    for index, (level, _, page, line, is_at_top) in enumerate(marks):
        while unended and marks[unended[-1]].level >= level:
            ends[unended.pop()] = Place(page - 1) if is_at_top else Place(page, max(line - 1, 0))
        unended.append(index)
    names = unique_names(map(_unlike_a_page, marks))
    return [
        Chapter(name, level, Place(page, line), end if end.page >= page else Place(page))
        for name, (level, _, page, line, _), end in zip(names, marks, ends, strict=True)
    ]


def chapter_named(part: str, chapters: Sequence[Chapter], last_page: int) -> Chapter | None:
    """Return a chapter, or all from it on (`NAME..`), or the rest of it that a footer asks for."""
    if found := _exactly(part, chapters):
        return found
    if found := _exactly(part.removesuffix(".."), chapters):
        return found._replace(last=Place(last_page))
    if (resumed := _RESUMED.fullmatch(part)) and (found := _exactly(resumed[1], chapters)):
        page = int(resumed[2])
        return found._replace(first=Place(page)) if found.first.page < page <= found.last.page else None
    return None


def nested_in(outer: Chapter, chapters: Sequence[Chapter]) -> list[Chapter]:
    """Return a chapter and those nested in it, or nothing if none is."""
    if outer not in chapters:
        return []
    inner = list(takewhile(lambda each: each.level > outer.level, chapters[chapters.index(outer) + 1 :]))
    return [outer, *inner] if inner else []


def between_titles(
    bookmark: Chapter, chapters: Sequence[Chapter], lines_of: Callable[[int], Sequence[str]]
) -> Chapter:
    """Narrow a bookmark to the lines from its title to the next one's, where their pages show them."""
    if bookmark not in chapters:
        return bookmark
    first, last = bookmark.first, bookmark.last
    first = first._replace(line=_line_of(bookmark.name, lines_of(first.page)))
    later = (each for each in chapters[chapters.index(bookmark) + 1 :] if each.level <= bookmark.level)
    if (following := next(later, None)) and following.first.page == last.page:
        line = _line_of(following.name, lines_of(last.page))
        if line and Place(last.page, line) > max(first, Place(first.page, 1)):
            last = Place(last.page, line - 1) if line > 1 else Place(last.page - 1)
    return bookmark._replace(first=first, last=last)


def _line_of(title: str, lines: Sequence[str]) -> int:
    """Return the number of the only line that is this title, numbering and marks aside, or 0."""
    wanted, *words = (re.sub(r"[\W\d_]", "", each).casefold() for each in (title, *lines))
    return words.index(wanted) + 1 if wanted and words.count(wanted) == 1 else 0


def _exactly(name: str, chapters: Sequence[Chapter]) -> Chapter | None:
    found = [each for each in chapters if each.name == name]
    found = found or [each for each in chapters if each.name.casefold() == name.casefold()]
    return found[0] if found else None


def _unlike_a_page(mark: Mark) -> str:
    """A bookmark called "2024" or "Page 3" need not lead to the page of that number."""
    is_like = re.fullmatch(r"(?i)\s*(?:pages?\s*)?\d+(?:\s*(?:-|\.\.)\s*\d*)?\s*", mark.title)
    return f"{mark.title} ({'heading' if mark.line else 'bookmark'})" if is_like else mark.title
