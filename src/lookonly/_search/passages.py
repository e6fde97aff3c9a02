"""A file as passages and the terms in them, kept in memory for as long as the file stays the same."""

import re
import zlib
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lookonly._core.cache import Cache
from lookonly._core.deadline import checkpoint
from lookonly._core.limits import MB, RANKED_BYTES, RANKED_FILE_CHARACTERS
from lookonly._search.coverage import Coverage
from lookonly._search.prose import as_read
from lookonly._search.words import terms_of
from lookonly._views.view import View

_SHORTEST, _USUAL, _LONGEST = 300, 1200, 3600  # characters
_MOST_LINES = 12
# These are rare in answers, so they would weigh much and tell nothing.
_QUESTION_WORDS = r"\b(?:[Ww]h(?:at|en|ere|ich|om?|ose|y)|[Hh]ow|[Dd](?:id|oes|o))\b"
_PASSAGE_BITS, _COUNT_BITS = 22, 6
_TERM_SHIFT = _PASSAGE_BITS + _COUNT_BITS

INDEXES = Cache(RANKED_BYTES)


class Passage(NamedTuple):
    """Lines `first` to `last` of a section. With `columns`, that slice of one long line."""

    section: int
    first: int
    last: int
    columns: tuple[int, int] | None = None


class Index:
    """One file's passages.

    Attributes:
        lengths: The number of terms in each passage.
        coverage: What of the file is not in them.
    """

    def __init__(self, view: View) -> None:
        self.path = view.file.path
        self.passages: list[Passage] = []
        self.lengths = array("L")
        self.coverage = Coverage()
        # Each is a term's hash, a passage and a count in one number: a tenth of what dicts would take.
        postings: list[int] = []
        for number, (passage, text) in enumerate(self._passages_of(view)):
            checkpoint("indexing", number)
            terms = terms_of(as_read(text) if view.is_prose else text)
            postings += [
                _hash(term) | number << _COUNT_BITS | min(count, (1 << _COUNT_BITS) - 1)
                for term, count in terms.items()
            ]
            self.passages.append(passage)
            self.lengths.append(terms.total())
        self._postings = array("Q", sorted(postings))

    @property
    def weight(self) -> int:
        return 8 * len(self._postings) + 150 * len(self.passages)

    def counts(self, hashed: int) -> list[tuple[int, int]]:
        """Return the passages that hold a term, each with how often."""
        postings = self._postings
        first = bisect_left(postings, hashed)
        if first == len(postings) or postings[first] >> _TERM_SHIFT != hashed >> _TERM_SHIFT:
            return []
        found = postings[first : bisect_left(postings, hashed + (1 << _TERM_SHIFT), first)]
        return [divmod(posting - hashed, 1 << _COUNT_BITS) for posting in found]

    def _passages_of(self, view: View) -> Iterator[tuple[Passage, str]]:
        if self.coverage.passes_over(view, True):
            return
        size = 0
        for index, section in enumerate(view.searched_sections()):
            for passage, text in _passages(index, self.coverage.load(view, section).lines.read()):
                size += len(text) + 10
                if size > RANKED_FILE_CHARACTERS:
                    reason = (
                        f"past the first {RANKED_FILE_CHARACTERS // MB} MB (an exact search has no limit)"
                    )
                    self.coverage.add("partly searched", reason, self.path)
                    return
                yield passage, text


def hashes_of(question: str) -> list[int]:
    return sorted(map(_hash, terms_of(re.sub(_QUESTION_WORDS, "", question)) or terms_of(question)))


def _hash(term: str) -> int:
    return zlib.crc32(term.encode("utf-8", "replace")) << _TERM_SHIFT


def _passages(section: int, lines: Iterable[tuple[int, str]]) -> Iterator[tuple[Passage, str]]:
    """Gather lines into paragraphs of about the usual length. A heading begins a new one."""
    held: list[str] = []
    first = last = size = 0
    for number, line in lines:
        is_blank, is_long = not line.strip(), len(line) > _LONGEST
        is_break = (is_blank and size >= _SHORTEST) or (line.startswith("#") and size >= _SHORTEST // 3)
        is_full = len(held) == _MOST_LINES or (size >= _SHORTEST and size + len(line) > _USUAL)
        if held and (is_break or is_full or is_long):
            yield Passage(section, first, last), "\n".join(held)
            held, size = [], 0
        if is_long:
            yield from _slices(section, number, line)
        elif not is_blank:
            first, last, size = first if held else number, number, size + len(line)
            held.append(line)
    if held:
        yield Passage(section, first, last), "\n".join(held)


def _slices(section: int, number: int, line: str) -> Iterator[tuple[Passage, str]]:
    begin = 0
    while begin < len(line):
        end = line.find(" ", begin + _USUAL, begin + _USUAL + 100) + 1 or begin + _USUAL
        yield Passage(section, number, number, (begin, end)), line[begin:end]
        begin = end
