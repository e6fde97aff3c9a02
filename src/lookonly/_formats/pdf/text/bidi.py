"""Right-to-left text. Words and lines are laid out as they are seen, and put in reading order last."""

import re
import unicodedata
from functools import cache

_LETTERS = "\u0590-\u065f\u066d-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
RIGHT_TO_LEFT = re.compile(f"[{_LETTERS}]")
ONLY_LETTERS = re.compile("[\u05d0-\u05ea\u0620-\u064a\u0671-\u06d3]+")
"""A word without vowel marks, digits or punctuation."""

_LATIN = f"[^\\W\\d_{_LETTERS}]"
_NUMBER = r"[$€£#]?\d+(?:[.,:/٫٬-]\d+)*[%‰°]?"
_LEFT_TO_RIGHT = re.compile(_LATIN)
# What keeps its own order inside right-to-left text: our marks, a Latin phrase, and a number.
_FORWARD = re.compile(
    rf"[\^_]\([^()]*\)|(?:{_NUMBER})?{_LATIN}(?:[^{_LETTERS}\t]*[^\W_{_LETTERS}])?[+#]*|{_NUMBER}"
)
_BACKWARD = re.compile(f"[{_LETTERS}](?:(?:(?!{_LATIN})[^\t])*[{_LETTERS}])?")
_OPENING, _CLOSING = "([{«", ")]}»"
_BRACKET = re.compile(r"[()\[\]{}«»]")


def is_right_to_left(text: str) -> bool:
    return len(RIGHT_TO_LEFT.findall(text)) > len(_LEFT_TO_RIGHT.findall(text))


def reading_order(seen: str, is_page_right_to_left: bool) -> str:
    """Reorder a line whose characters are given from left to right."""
    if not RIGHT_TO_LEFT.search(seen):
        return seen
    if is_page_right_to_left or is_right_to_left(seen):
        return _reversed(seen)
    return _BACKWARD.sub(lambda found: _reversed(found[0]), seen)


def glyph_as_seen(letters: str) -> str:
    """Return the letters of one glyph, which may be a ligature, last first.

    PDFium reverses right-to-left text letter by letter, and so a ligature's letters too, unless it spelled
    them out itself from one of Unicode's presentation forms.
    """
    if len(letters) == 1:
        return letters
    is_in_order = letters in _ligatures() and letters[::-1] not in _ligatures()
    has_marks_last = unicodedata.combining(letters[-1]) and not unicodedata.combining(letters[0])
    return letters[::-1] if is_in_order or has_marks_last else letters


@cache
def _ligatures() -> frozenset[str]:
    codes = (*range(0xFB4F, 0xFDFC), *range(0xFEF5, 0xFEFD))
    return frozenset(unicodedata.normalize("NFKC", chr(code)) for code in codes)


def _reversed(seen: str) -> str:
    text = _FORWARD.sub(lambda found: found[0][::-1], seen)[::-1]
    return _BRACKET.sub(_facing_its_text, text)


def _facing_its_text(found: re.Match[str]) -> str:
    """Writers differ on whether a mirrored bracket is stored as it is meant or as it is drawn."""
    before, after = found.string[: found.start()][-1:], found.string[found.end() :][:1]
    kind = (_OPENING + _CLOSING).index(found[0]) % len(_OPENING)
    if not before.strip() and after.strip():
        return _OPENING[kind]
    return _CLOSING[kind] if before.strip() and not after.isalnum() else found[0]
