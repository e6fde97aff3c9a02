"""One side of a comparison: all that `read` shows of a file or a part, in memory."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from lookonly._core.deadline import checkpoint
from lookonly._core.errors import LookError
from lookonly._core.limits import MB
from lookonly._core.wording import listed, size_text
from lookonly._text import Text
from lookonly._views.omissions import Omission
from lookonly._views.view import Content, LinedView, LineList, Section, View

Line = tuple[str | None, str]
"""A label and a text. With no label it is a note."""

_MOST_BYTES = 64 * MB
_MOST_NAMED = 100_000  # lines, past which parsing a file for its names would take seconds
_FEW_NAMED, _SHORT_FILE = 20, 3000  # lines
_MOST_LINES = 2_000_000


class Comparison(NamedTuple):
    """What changed in one file: in a few words, which are none if nothing did, and in full.

    If `lines` end with a sample, `rest` goes on from it. The diff of a folder leaves that out.
    """

    summary: str
    lines: Iterable[Line] = ()
    rest: Iterable[Line] = ()


class Run(NamedTuple):
    """A section's lines, which begin at index `start` of their side."""

    name: str | None
    content: Content
    start: int
    stop: int


class Side:
    """The lines of all sections in one list, so that text may move from one page to the next."""

    def __init__(self, view: View | None, sections: Iterable[Section] = ()) -> None:
        self.view = view
        self.lines: list[str] = []
        self.numbers: list[int] = []
        self.runs: list[Run] = []
        self._size = 0
        for section in sections:
            start, content = len(self.lines), section.load()
            self._take(content)
            self.runs.append(Run(section.name, content, start, len(self.lines)))

    @property
    def omissions(self) -> list[Omission]:
        return [
            each._replace(where=each.where or run.name or "")
            for run in self.runs
            for each in run.content.omissions
        ]

    def drop_marks(self) -> None:
        """Take out headings' marks, bold and escapes, which two formats of one text seldom agree on."""
        self.lines = [re.sub(r"^#+ |\*\*|\\(?=[^\w\s|])", "", line) for line in self.lines]

    def section_at(self, index: int) -> str | None:
        return self.runs[bisect_right(self.runs, index, key=lambda run: run.start) - 1].name

    def names_at(self, indexes: Iterable[int]) -> list[str]:
        """Name the innermost parts that hold these lines: symbols, headings, pages or cells."""
        if not isinstance(self.view, LinedView):
            return [*dict.fromkeys(filter(None, map(self.section_at, indexes)))]
        numbers = [self.numbers[at] for at in indexes if self.lines[at].strip()]
        # A view may name a line without parsing its whole file, which for a small change is most of the work.
        if len(numbers) <= _FEW_NAMED and len(self.lines) <= _SHORT_FILE:
            names = [*takewhile(bool, map(self.view.enclosing, numbers))]
            if len(names) == len(numbers):
                return [*dict.fromkeys(filter(None, names))]
        try:
            parts = self.view.parts() if numbers and len(self.lines) <= _MOST_NAMED else ()
        except LookError:
            return []
        near = [part for part in parts if part.name and part.first <= numbers[-1] and numbers[0] <= part.last]
        innermost = {
            number: part.name or ""
            for part in near
            for number in numbers[bisect_right(numbers, part.first - 1) : bisect_right(numbers, part.last)]
        }
        return [*dict.fromkeys(innermost[number] for number in sorted(innermost))]

    def _take(self, content: Content) -> None:
        if isinstance(text := content.lines, Text):
            # Whole, since `read` cuts a very long line and would hide a change near its end.
            if text.file.read_at(_MOST_BYTES, 1) or (whole := text.whole()).count(text.newline) > _MOST_LINES:
                raise self._too_large()
            self.lines += (lines := _split(whole, text.newline))
            self.numbers += range(1, len(lines) + 1)
            return
        numbered = content.lines.read(content.lines.first if isinstance(content.lines, LineList) else 1)
        while batch := list(islice(numbered, 4096)):
            checkpoint("reading", len(self.lines))
            numbers, texts = zip(*batch, strict=True)
            self.numbers += numbers
            self.lines += texts
            self._size += sum(map(len, texts))
            if self._size > _MOST_BYTES or len(self.lines) > _MOST_LINES:
                raise self._too_large()

    def _too_large(self) -> LookError:
        return LookError(
            "too_large",
            f"{self.view.file.path if self.view else 'it'} is past the limit of {size_text(_MOST_BYTES)} or "
            f"{_MOST_LINES:,} lines for a comparison. Give a part, or compare tables by query with EXCEPT.",
        )


def _split(text: str, newline: str) -> list[str]:
    return text.replace("\r\n", "\n").removesuffix(newline).split(newline) if text else []


def has_text(view: View) -> bool:
    return not (view.is_binary or view.is_picture)


def line_range(part: str | None) -> tuple[int, int] | None:
    """Read a part such as `10-20` or `15` as the start and stop of a slice of lines."""
    found = re.fullmatch(r"(\d{1,12})(?:[-,](\d{1,12}))?", part or "")
    if found is None:
        return None
    first, last = int(found[1]), int(found[2] or found[1])
    if not 0 < first <= last:
        raise LookError("bad_argument", f"{part} is no range of lines. Write one as 10-20.")
    return first - 1, last


def hunk_heading(names: Sequence[str]) -> Line:
    return None, f"@@ {listed(dict.fromkeys(names), 4)}".rstrip()
