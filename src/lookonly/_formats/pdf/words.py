"""A page's characters, gathered into stretches of words with their places. Runs in the worker."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import Any

import pypdfium2.raw as pdfium

from lookonly._formats.pdf.layout import Stretch, arranged
from lookonly._views.markup import raised

# PDFium writes this for a hyphen that ends a line, and leaves the line's end out.
_BREAK = "\ufffe"
_WORD = re.compile(f"[^\\s{_BREAK}]+{_BREAK}?")
_BROKEN_WORD = re.compile(f"(?<!\\w)(\\w*+){_BREAK}(?:\n(?!\\| )([^\\W\\d]\\S*+)(?: |(?=\n)|$))?")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_LIGATURES = re.compile("[\ufb00-\ufb06\ufb50-\ufdff\ufe70-\ufefc]+")
_WORD_BULLET = re.compile("(?m)^[\uf0b7\uf0a7\uf0d8]")  # as the Symbol and Wingdings fonts number theirs
_UNNAMED = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\uffff]")
# TeX's older fonts draw an accent and its letter apart.
_ACCENTS = {"¨": "\u0308", "´": "\u0301", "ˆ": "\u0302", "˜": "\u0303", "ˇ": "\u030c", "˚": "\u030a"}
_LOOSE_ACCENT = re.compile("(¨)([AOUaoue])|([´ˆ˜ˇ˚])([AEIOUaeiou])(?<=\\w..)")
_FIRST_VERTICAL_SCRIPT = "\u2e80"
_PUNCTUATION = ".,;:)"
_SCRIPTS = "0123456789+-−,"
_LOWERED = str.maketrans("0123456789+-−", "₀₁₂₃₄₅₆₇₈₉₊₋₋")

# In heights of the text.
_WIDEST_SPACE = 0.7
_SAME_LINE = 0.6

_Word = tuple[int, int, float, float, float, float, float]
"""Its span in the text, its left and baseline, and the right, bottom and height of its end."""


def _unchecked(function: Any) -> Callable[..., int]:
    """The same C function without ctypes' checks of its arguments, which cost more than it does."""
    bare = type(function)(ctypes.cast(function, ctypes.c_void_p).value)
    bare.argtypes = None
    return bare  # type: ignore[no-any-return]


_get_origin = _unchecked(pdfium.FPDFText_GetCharOrigin)
_get_box = _unchecked(pdfium.FPDFText_GetLooseCharBox)


def page_lines(page: Any) -> list[str]:
    """Return the lines of one of PDFium's text pages."""
    text = _characters(page)
    if not text.isascii() and _RIGHT_TO_LEFT.search(text):
        # PDFium has put these in reading order, which their places would undo.
        lines = text.replace(_BREAK, _BREAK + "\n").splitlines()
    else:
        stretches, askew = _Gatherer(page, text).gather()
        lines = arranged(stretches) + askew.splitlines()
    return [line for line in map(str.strip, _mended("\n".join(lines)).split("\n")) if line]


def _characters(page: Any) -> str:
    """Return the text with one character for each of PDFium's indexes."""
    count = max(pdfium.FPDFText_CountChars(page), 0)
    buffer = (ctypes.c_ushort * (2 * count + 1))()
    written = pdfium.FPDFText_GetText(page, 0, count, buffer) - 1
    text = bytes(buffer)[: 2 * max(written, 0)].decode("utf-16-le", "surrogatepass")
    if len(text) != count:
        codes = (pdfium.FPDFText_GetUnicode(page, index) for index in range(count))
        text = "".join([_BREAK if code == 2 else chr(code if code < 0x110000 else 0) for code in codes])
    return _UNNAMED.sub("\ufffd", text)


def _mended(text: str) -> str:
    """Make words what a search would look for."""
    if text.isascii():
        return text
    text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    text = _WORD_BULLET.sub("•", text)
    text = _LIGATURES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    text = _LOOSE_ACCENT.sub(
        lambda found: unicodedata.normalize("NFC", found[0][1] + _ACCENTS[found[0][0]]), text
    )
    return _rejoined(text) if _BREAK in text else text


def _rejoined(text: str) -> str:
    """Put each word that is split at a line's end on one line.

    Nothing in a PDF tells the hyphen of "re-sign" from that of "re-sult". So it stays, unless the page
    also has the word without one, and a last line spells the doubtful words whole for a search to find.
    """
    folded = text.casefold()
    doubtful = []

    def rejoined(found: re.Match[str]) -> str:
        head, tail = found[1], (found[2] or "").replace(_BREAK, "-")
        if not tail:
            return head + "-"
        ending = re.split(r"\W", tail)[0]
        if head[-1:].isalpha() and head[-1].islower() == tail[0].islower():
            is_compound = _has_word(folded, f"{head}-{ending}")
            if not is_compound and _has_word(folded, head + ending):
                return f"{head}{tail}\n"
            doubtful.extend([] if is_compound else [head + ending])
        return f"{head}-{tail}\n"

    text = _BROKEN_WORD.sub(rejoined, text)
    if doubtful:
        text += f"\n[hyphenated at a line's end, so perhaps: {', '.join(dict.fromkeys(doubtful))}]"
    return text


def _has_word(folded: str, word: str) -> bool:
    pieces = folded.split(word.casefold())
    return any(not before[-1:].isalpha() and not after[:1].isalpha() for before, after in pairwise(pieces))


class _Gatherer:
    """Measures each word, on a page turned so that most of its text runs from left to right."""

    def __init__(self, page: Any, text: str) -> None:
        self._page = page
        self._text = text
        self._spans = [word.span() for word in _WORD.finditer(text)]
        samples = self._spans[:: len(self._spans) // 9 + 1]
        turns = Counter(round(self._angle(start) / (math.pi / 2)) % 4 for start, _ in samples)
        self._turns = max(turns, key=turns.__getitem__, default=0)

    def gather(self) -> tuple[list[Stretch], str]:
        """Return the stretches in the order of drawing, and the text that runs another way."""
        stretches: list[Stretch] = []
        askew: list[str] = []
        last = None
        after, was_askew = 0, False
        for start, stop, left, base, right, bottom, height in self._measured(self._spans):
            text = self._text[start:stop]
            between, after = self._text[after:start], stop
            rise = abs(bottom - base)
            if was_askew or rise > 0.7 * height or right < left:
                was_askew = rise > 2 * height or self._is_turned(start)
                if was_askew:
                    askew += (between, text)
                    continue
            if not text.isalpha() and text.rstrip(_PUNCTUATION)[-1:] in _SCRIPTS and not self._turns:
                text = self._with_script(text, start, base, height)
            if last is not None:
                size, gap = min(height, last.height), left - last.right
                if abs(base - last.base) < _SAME_LINE * last.height and -size < gap < _WIDEST_SPACE * size:
                    last.add(text, right, base, height, is_touching="\n" in between and gap < 0.1 * size)
                    continue
            stretches.append(last := Stretch(text, left, right, base, height))
        return stretches, "".join(askew)

    def _measured(self, spans: Iterable[tuple[int, int]], may_split: bool = True) -> Iterator[_Word]:
        x, y, box = ctypes.c_double(), ctypes.c_double(), (ctypes.c_float * 4)()
        to_x, to_y = ctypes.byref(x), ctypes.byref(y)
        page, turns = self._page, range(self._turns)
        for start, stop in spans:
            _get_origin(page, start, to_x, to_y)
            _get_box(page, stop - 1, box)
            across, up = x.value, y.value
            left, top, right, bottom = box[:]
            for _ in turns:
                across, up, left, top, right, bottom = -up, across, -top, right, -bottom, left
            height = max(top - bottom, 1.0)
            if up - bottom > 0.9 * height and may_split and self._is_stacked(start, stop):
                yield from self._measured(self._unstacked(start, stop), may_split=False)
            else:
                yield start, stop, across, up, right, bottom, height

    def _is_stacked(self, start: int, stop: int) -> bool:
        """PDFium takes a column of single figures for vertical writing, and runs them together."""
        return max(self._text[start:stop]) < _FIRST_VERTICAL_SCRIPT and not self._is_turned(start)

    def _unstacked(self, start: int, stop: int) -> Iterator[tuple[int, int]]:
        letters = self._measured(((at, at + 1) for at in range(start, stop)), may_split=False)
        for (_, _, _, above, *_), (at, _, _, below, _, _, height) in pairwise(letters):
            if abs(above - below) > _SAME_LINE * height:
                yield start, at
                start = at
        yield start, stop

    def _with_script(self, text: str, start: int, base: float, height: float) -> str:
        """Raise or lower the digits that end a word off its baseline, so that 10² cannot be read as 102."""
        stop = at = len(text.rstrip(_PUNCTUATION))
        x, y = ctypes.c_double(), ctypes.c_double()
        shift = 0.0
        while at > 1 and text[at - 1] in _SCRIPTS:
            _get_origin(self._page, start + at - 1, ctypes.byref(x), ctypes.byref(y))
            if abs(y.value - base) < 0.15 * height or shift * (y.value - base) < 0:
                break
            at, shift = at - 1, y.value - base
        script = raised(text[at:stop]) if shift > 0 else text[at:stop].translate(_LOWERED)
        return text[:at] + script + text[stop:] if shift and text[at - 1] != "(" else text

    def _is_turned(self, index: int) -> bool:
        return abs(math.remainder(self._angle(index) - self._turns * math.pi / 2, math.tau)) > 0.5

    def _angle(self, index: int) -> float:
        """Clockwise, in radians."""
        angle: float = pdfium.FPDFText_GetCharAngle(self._page, index)
        return angle if math.isfinite(angle) else 0.0
