"""Puts an accent that is drawn on its own, as TeX's older fonts do, onto the letter that it marks."""

import re
import unicodedata

from lookonly._formats.pdf.geometry import turned
from lookonly._formats.pdf.text.characters import GONE, Characters

_COMBINING = dict(
    zip(
        "`´ˆ˜¯˘˙¨˚˝ˇ¸˛^~ˉˊˋ",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328\u0302\u0303\u0304\u0301\u0300",
        strict=True,
    )
)
_ACCENT = re.compile(f"[{re.escape(''.join(_COMBINING))}]")
_DOTTED = {"ı": "i", "ȷ": "j"}
_NEIGHBOURS = (1, -1, 2, -2, 3, -3)
# An accent that is raised over a capital may be drawn after the rest of its line.
_FURTHER = (*_NEIGHBOURS, *range(-4, -100, -1))


def compose_accents(characters: Characters) -> None:
    text = characters.text
    changes: dict[int, str] = {}
    for found in _ACCENT.finditer(text):
        at = found.start()
        letter = _letter_under(characters, at)
        if letter is None:
            continue
        plain = changes.get(letter) or _DOTTED.get(text[letter], text[letter])
        marked = unicodedata.normalize("NFC", plain + _COMBINING[found[0]])
        if len(marked) == 1:
            changes[at], changes[letter] = GONE, marked
        elif abs(letter - at) == 1:
            changes[min(at, letter)], changes[max(at, letter)] = marked[0], marked[1]
        between = range(min(at, letter) + 1, max(at, letter))
        if len(marked) == 1 and text[between.start : between.stop].isspace():
            changes.update(dict.fromkeys(between, GONE))
    if changes:
        characters.replace(changes)


def _letter_under(characters: Characters, accent: int) -> int | None:
    text, turns = characters.text, characters.turns
    left, bottom, right, top = turned(characters.ink(accent), turns)
    across, up = (left + right) / 2, (bottom + top) / 2
    for index in (accent + step for step in (_NEIGHBOURS if text[accent].isascii() else _FURTHER)):
        if 0 <= index < len(text) and text[index].isalpha() and text[index] not in _COMBINING:
            left, bottom, right, top = characters.turned_box(index)
            margin, height = (right - left) / 10, top - bottom
            if left + margin < across < right - margin and bottom - height / 4 < up < top + height / 3:
                return index
    return None
