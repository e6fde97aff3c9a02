"""Finds the lines of a block of UTF-8 that match, in linear time.

A literal that every match must hold is looked for first, with SIMD; RE2 judges only the lines that have it.
"""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from lookonly._core.errors import LookError
from lookonly._core.limits import MB, PATTERN_CHARACTERS
from lookonly._core.properties import cached_property
from lookonly._core.wording import shortened
from lookonly._search import syntax
from lookonly._search.literals import Literals

Span = tuple[int, int]

_LINE_END = syntax.Token("set", r"\n")
_MOST_FALSE_LEADS = 8  # in one block; after that, one pass of RE2 is cheaper than judging line by line


class Pattern:
    """A literal or a regular expression. Blocks given to it have LF, and only LF, between lines."""

    def __init__(
        self, text: str, regex: bool, ignore_case: bool, multiline: bool = False, *, spans_lines: bool = False
    ) -> None:
        """With `multiline` this still matches within lines; its `across_lines` has `spans_lines`."""
        self.text = text
        self.is_regex = regex
        self.ignores_case = ignore_case
        self.is_multiline = multiline
        self._spans_lines = spans_lines
        self._tokens = tokens = _checked_tokens(text, regex, multiline)
        uncased = ignore_case or any(map(syntax.turns_on_any_case, tokens))
        self.literals = Literals(syntax.required_literals(tokens), uncased)
        self._is_literal = not uncased and all(kind == "character" for kind, _ in tokens)
        self._minds_unicode = syntax.depends_on_unicode(tokens)
        self._has_boundary = any(kind == "boundary" for kind, _ in tokens)
        self._spacing = _Spacing()
        if not self._is_literal:
            self._ascii = self._compile(syntax.for_ascii(tokens))

    def __reduce__(self) -> tuple[Any, ...]:
        """A scout is sent the pattern with each job, and compiles it once."""
        return _recent, (self.text, self.is_regex, self.ignores_case, self.is_multiline)

    @cached_property
    def across_lines(self) -> "Pattern | None":
        """The same pattern for `spans` over many lines, if that was asked for."""
        if not self.is_multiline:
            return None
        return Pattern(self.text, self.is_regex, self.ignores_case, True, spans_lines=True)

    @cached_property
    def as_phrase(self) -> "Pattern | None":
        """For a literal, the pattern that finds it in prose across wraps and hyphenation."""
        from lookonly._search.prose import phrase_regex

        regex = None if self.is_regex else phrase_regex(self.text)
        return Pattern(regex, True, self.ignores_case, True, spans_lines=True) if regex else None

    @property
    def could_span_lines(self) -> bool:
        """Whether `multiline` might find more: a regex with something in it that a line end fits."""
        sets = (text for kind, text in self._tokens if kind == "set")
        return not self.is_multiline and any(r"\s" in each or each.startswith(("[^", r"\W")) for each in sets)

    def lines(self, block: bytes, begin: int = 0, end: int | None = None) -> Iterator[Span]:
        """Yield the bounds of each line with a match between `begin` and `end`."""
        end = len(block) if end is None else end
        leads = [-1] * len(self.literals.strings)
        patience = _MOST_FALSE_LEADS if leads else 0
        engine = None
        while begin < end:
            if patience:
                leads = [
                    known if known >= begin else self.literals.next_of(string, block, begin, end)
                    for string, known in zip(self.literals.strings, leads, strict=True)
                ]
                found = min(leads)
                if found >= end:
                    return
            else:
                engine = engine or self._finder(block)
                match = engine.search(block, begin, end)
                found = match.start() if match else end
                # An empty match after the last line end is in no line.
                if not match or (found == end and block.endswith(b"\n", 0, end)):
                    return
            first = block.rfind(b"\n", 0, found) + 1
            last = block.find(b"\n", found)
            last = len(block) if last < 0 else last
            sure = self._is_literal if patience else not self._has_boundary
            if sure or self._holds(block[first:last], max(begin - first, 0), min(end, last) - first):
                yield first, last
            elif patience:
                patience -= 1
            begin = last + 1

    def spans(self, line: bytes, begin: int, end: int, gap: int) -> Iterator[Span]:
        """Yield matches in a line that has one, each at least `gap` bytes after the start of the last."""
        if self._is_literal:
            literal = self.literals.strings[0]
            while (found := line.find(literal, begin, end)) >= 0:
                yield found, found + len(literal)
                begin = found + gap
            return
        engine = self._finder(line)
        is_widened = engine is not self._ascii and self._has_boundary
        if is_widened and (self._spans_lines or self._bounded.search(line, begin, end)):
            engine = self._bounded
        while begin <= end and (match := engine.search(line, begin, end)):
            yield match.span()
            begin = max(match.start() + gap, match.end())

    def _finder(self, data: bytes) -> Any:
        """Return an engine that misses no match in this data. It errs only about word boundaries."""
        return self._unicode if self._minds_unicode and not data.isascii() else self._ascii

    def _holds(self, line: bytes, begin: int, end: int) -> bool:
        engine = self._finder(line)
        if not engine.search(line, begin, end):
            return False
        if engine is self._ascii or not self._has_boundary:
            return True
        spaced = line.decode("utf-8", "replace").translate(self._spacing)
        return bool(self._spaced.search(f"\n{spaced}\n".encode()))

    @cached_property
    def _unicode(self) -> Any:
        return self._compile(syntax.for_unicode(self._tokens, boundaries=False))

    @cached_property
    def _bounded(self) -> Any:
        return self._compile(syntax.for_unicode(self._tokens, boundaries=True))

    @cached_property
    def _spaced(self) -> Any:
        return self._compile(syntax.for_spaced(self._tokens), across_lines=True)

    def _compile(self, spelling: str, *, across_lines: bool = False) -> Any:
        import re2

        options = re2.Options()
        options.log_errors = False
        options.never_capture = True
        options.never_nl = not (across_lines or self._spans_lines)
        options.max_mem = 32 * MB
        try:
            return re2.compile(f"(?m{'i' * self.ignores_case}){spelling}".encode(), options)
        except re2.error as error:
            cause = error.args[0].decode("utf-8", "replace") if isinstance(error.args[0], bytes) else error
            fault = shortened(str(cause).replace("(?mi)", "").replace("(?m)", ""), 200)
            if "too large" in fault:
                raise LookError(
                    "too_large", "the pattern repeats too much. Lower its {n,m} counts."
                ) from None
            raise LookError(
                "bad_argument",
                f"the pattern is not a valid regex ({fault}). Put a backslash before a character that is "
                "meant literally, or leave regex out.",
            ) from None


def with_lf(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n") if b"\r" in data else data


@lru_cache(1)
def _recent(text: str, regex: bool, ignore_case: bool, multiline: bool) -> Pattern:
    return Pattern(text, regex, ignore_case, multiline)


def _checked_tokens(text: str, regex: bool, multiline: bool) -> list[syntax.Token]:
    if not text:
        raise LookError("bad_argument", "the pattern is empty. Give text to look for; find lists files.")
    if len(text) > PATTERN_CHARACTERS:
        raise LookError("too_large", f"the pattern is over the limit of {PATTERN_CHARACTERS:,} characters.")
    text = text.encode("utf-8", "replace").decode()
    tokens = syntax.tokens_of(text) if regex else syntax.spellings_of(text)
    tokens = [_LINE_END if token == ("character", "\n") else token for token in tokens]
    if _LINE_END in tokens and not multiline:
        raise LookError(
            "bad_argument",
            "the pattern holds a line end, and a match lies within one line. Add multiline=true.",
        )
    return tokens


class _Spacing(dict[int, str]):
    """For `str.translate`: puts each character between two ASCII ones that are word characters if it is."""

    def __missing__(self, code: int) -> str:
        filler = "a" if unicodedata.category(chr(code)).startswith(syntax.WORD_CATEGORIES) else "-"
        spaced = self[code] = filler + chr(code) + filler
        return spaced
