"""Keeps the text of documents compressed in memory, so that the next search need not convert them again."""

from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from lookonly._core.cache import Cache
from lookonly._core.limits import MB, TRANSCRIPT_BYTES
from lookonly._core.properties import cached_property
from lookonly._fs import File
from lookonly._fs.unpackers import zstd_module
from lookonly._search.ahead import key_of
from lookonly._search.literals import ESCAPE
from lookonly._search.pattern import Pattern
from lookonly._views.view import Content, LineList, Section, TextView, View, first_number

_LONGEST = 32 * MB  # of one file's text
_STEP = 2000  # lines

TRANSCRIPTS = Cache(TRANSCRIPT_BYTES)


class _Kept(NamedTuple):
    """A section: all but its lines, their numbers, and where they lie in the text."""

    name: str | None
    content: Content
    numbers: "range | array[int]"
    span: slice


class _Transcript(NamedTuple):
    """In `packed`, prose is followed by its form without marks, which takes next to no further room."""

    packed: bytes
    sections: list[_Kept]
    is_prose: bool


def transcribe(pattern: Pattern, enough: int | None, view: View, goes_on: Callable[[], bool]) -> None:
    """Keep a view's text, unless `enough` of its lines match that a page need not wait for the rest."""
    from lookonly._search.prose import as_read

    if isinstance(view, TextView) or view.is_binary or view.is_picture or view.key != view.file.key:
        return
    text, sections, matches = bytearray(), [], 0

    def gives_up() -> bool:
        return not goes_on() or (enough is not None and matches >= enough)

    for section in view.searched_sections():
        if gives_up():
            return
        content = section.load()
        begin, numbers, lines = len(text), array("q"), content.lines.read()
        while step := list(islice(lines, _STEP)):
            numbers.extend([number for number, _ in step])
            block = "".join([line.replace("\n", "␊") + "\n" for _, line in step]).encode("utf-8", "replace")
            text += block
            matches += len(list(islice(pattern.lines(block), enough or 0)))
            if len(text) > _LONGEST:
                TRANSCRIPTS.put(key_of(view.file), None)  # so that no later search tries again
                return
            if len(step) == _STEP and gives_up():
                return
        bare = content._replace(lines=LineList(()), grid=None)
        sections.append(_Kept(section.name, bare, _compact(numbers), slice(begin, len(text))))
        if view.is_prose:
            text += as_read(text[begin:].decode()).encode()
    view.file.verify()
    packed = zstd_module().compress(text, 3)
    weight = len(packed) + sum(
        400 + 8 * len(each.numbers) * (type(each.numbers) is array) for each in sections
    )
    TRANSCRIPTS.put(key_of(view.file), _Transcript(packed, sections, view.is_prose), weight)


def transcribed(file: File) -> "Transcribed | None":
    transcript = TRANSCRIPTS.find(key_of(file))
    return transcript and Transcribed(file, transcript)


class Transcribed(View):
    """Stands in for a file's own view in a search."""

    def __init__(self, file: File, transcript: _Transcript) -> None:
        super().__init__(file)
        self.is_markdown = transcript.is_prose
        self._sections = transcript.sections
        self._text: bytes = zstd_module().decompress(transcript.packed)

    def may_match(self, pattern: Pattern) -> bool:
        text, phrase = self._text, pattern.as_phrase if self.is_prose else None
        if pattern.is_multiline or ESCAPE in text or any(pattern.lines(text)):
            return True
        return phrase is not None and any(phrase.spans(text, 0, len(text), 1))

    def sections(self, part: str | None) -> list[Section]:
        return [Section(kept.name, partial(self._load, kept)) for kept in self._sections]

    def _load(self, kept: _Kept) -> Content:
        return kept.content._replace(lines=_Lines(kept, self._text))


class _Lines:
    def __init__(self, kept: _Kept, text: bytes) -> None:
        self._numbers = kept.numbers
        self._span = kept.span
        self._text = text

    @cached_property
    def _lines(self) -> list[str]:
        return self._text[self._span].decode().split("\n")

    def read(self, start: int = 1, column: int = 1) -> Iterator[tuple[int, str]]:
        first = bisect_left(self._numbers, first_number(self, start))
        for at in range(first, len(self._numbers)):
            yield self._numbers[at], self._lines[at][column - 1 if at == first else 0 :]

    def count(self) -> int:
        return self._numbers[-1] if self._numbers else 0


def _compact(numbers: "array[int]") -> "range | array[int]":
    is_unbroken = numbers and numbers[-1] - numbers[0] == len(numbers) - 1
    return range(numbers[0], numbers[-1] + 1) if is_unbroken else numbers
