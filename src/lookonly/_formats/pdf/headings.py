"""Chooses a document's headings, and their levels, from the lines that stand out on each page."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from lookonly._formats.pdf.parts import Mark

Style = tuple[float, bool]
"""A font's size in points, and whether it is bold."""

PageType = tuple[dict[Style, int], list[tuple[int, str, Style, int]]]
"""The count of characters in each style, and each candidate: line, text, style and tagged level."""
NO_TYPE: PageType = ({}, [])

_LARGER = 1.12
_DEEPEST = 6
_CAPTION = re.compile(r"(?i)(?:tab(?:le|\.)|fig(?:ure|\.)|exhibit|chart) ?[A-Z]{0,2}[-.]?\d")
_NUMBER = re.compile(r"\d{1,2}((?:\.\d{1,2})*)\.? ")


class _Candidate(NamedTuple):
    page: int
    line: int
    text: str
    style: Style
    tagged_level: int


def headings_of(pages: Sequence[PageType]) -> list[Mark]:
    """Go by the tags if several headings have them, or else by type that stands out from the body's."""
    candidates = [_Candidate(number, *each) for number, (_, lines) in enumerate(pages, 1) for each in lines]
    candidates = [each for each in candidates if each.text and not _CAPTION.match(each.text)]
    tagged = [each for each in candidates if each.tagged_level]
    if len(tagged) > 1:
        # Writers tag a document's title as a paragraph.
        largest = max(each.style[0] for each in tagged)
        found = [
            each for each in candidates if each.tagged_level or (each < tagged[0] and each.style[0] > largest)
        ]
        return [_mark(each, each.tagged_level or 1) for each in found]
    amounts: Counter[Style] = Counter()
    for styles, _ in pages:
        amounts.update(styles)
    body = max(amounts, key=amounts.__getitem__, default=(0.0, False))
    found = [each for each in candidates if each.tagged_level or _stands_out(each, body)]
    found = _without_running_heads(found, len(pages))
    ranks = sorted({_rank(each) for each in found})
    return [_mark(each, min(ranks.index(_rank(each)) + 1, _DEEPEST)) for each in found]


def _stands_out(candidate: _Candidate, body: Style) -> bool:
    (size, is_bold), text = candidate.style, candidate.text
    if text.endswith((",", ";")) or 2 * sum(map(str.isalpha, text)) < max(len(text), 4):
        return False
    if size >= _LARGER * body[0]:
        return not text[0].islower() or len(text) < 30
    is_title = text[0].isalnum() and not text[0].islower() and not text.endswith(".")
    return is_title and is_bold and not body[1] and size >= (0.85 if _NUMBER.match(text) else 0.95) * body[0]


def _without_running_heads(found: list[_Candidate], page_count: int) -> list[_Candidate]:
    """Keep only the first of a title that opens page after page."""
    openings = Counter(each.text for each in found if each.line <= 2)
    repeated = {text for text, count in openings.items() if count >= min(3, max(page_count, 2))}
    seen = set()
    kept = []
    for each in found:
        if each.text not in repeated or each.text not in seen:
            kept.append(each)
        seen.add(each.text)
    return kept


def _rank(candidate: _Candidate) -> tuple[int, int, bool]:
    """Larger goes before smaller, 2 before 2.1 before no number, and bold before plain."""
    (size, is_bold), number = candidate.style, _NUMBER.match(candidate.text)
    return -round(size), number[1].count(".") if number else _DEEPEST, not is_bold


def _mark(candidate: _Candidate, level: int) -> Mark:
    return Mark(level, candidate.text, candidate.page, candidate.line, candidate.line == 1)
