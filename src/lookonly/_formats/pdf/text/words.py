"""Measures a page's words, on the page turned so that most of them run from left to right."""

import ctypes
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

from lookonly._formats.pdf import native
from lookonly._formats.pdf.geometry import turned, union
from lookonly._formats.pdf.text import bidi
from lookonly._formats.pdf.text.characters import GONE, Characters
from lookonly._formats.pdf.text.spelling import BREAK, is_ideographic
from lookonly._formats.pdf.text.stretches import Word

_WORD = re.compile(f"[^\\s{BREAK}]+{BREAK}?|{BREAK}")
_WORD_WITH_GAPS = re.compile(f"[^\\s{BREAK}{GONE}](?:[^\\s{BREAK}]*[^\\s{BREAK}{GONE}])?{BREAK}?|{BREAK}")
_IN_FIGURES = "0123456789,.-/$%"
_MOST_SLANT = 25

# In heights of the text.
_LEAST_SHIFT = 0.06
_WIDEST_LETTER_GAP = 0.45


class Words(NamedTuple):
    """A page's words in the order of drawing.

    Attributes:
        askew: The lines that run another way, each as one word that stands on the bottom of its bounds.
    """

    level: list[Word]
    askew: list[Word]


def measure_words(characters: Characters, has_right_to_left: bool) -> Words:
    text, page, turns = characters.text, characters.pointer, characters.turns
    origin, (to_x, to_y) = native.slots(ctypes.c_double, 2)
    box, (to_box, *_) = native.slots(ctypes.c_float, 4)
    get_origin, get_box = native.char_origin, native.char_box
    level: list[Word] = []
    askew: list[tuple[int, int]] = []
    depths: dict[float, float] = {}
    for found in (_WORD_WITH_GAPS if GONE in text else _WORD).finditer(text):
        start, stop = found.span()
        get_origin(page, start, to_x, to_y)
        get_box(page, stop - 1, to_box)
        x, base = origin.tolist()
        left, top, right, bottom = box.tolist()
        if turns:
            x, base, _, _ = turned((x, base, x, base), turns)
            left, bottom, right, top = turned((left, bottom, right, top), turns)
        spelling, count, depth, height = found[0], stop - start, base - bottom, top - bottom
        word = Word(
            spelling, start, stop, x, right, base, height if height > 1 else 1.0, text[start - 1] == " "
        )
        is_compact = -1 < left - x <= (count - 1) * height + 1
        # A word whose last letter reaches as far below its first's baseline as others of that size is level.
        is_level = height in depths and -0.01 < depth - depths[height] < 0.01
        if is_level and is_compact and (count < 3 or spelling.isalpha() or _is_figure(spelling)):
            level.append(word)
            continue
        is_upright = is_level or (0.02 * height < depth < 0.45 * height and x <= right)
        if not is_upright and _is_askew(characters, word, bottom):
            askew.append((start, stop))
        elif has_right_to_left and not (spelling.isascii() and spelling.isalnum()):
            level += _as_seen(characters, word)
        elif count > 1 and (not is_upright or not is_compact or _is_uneven(characters, word)):
            level += _pieces(_letters(characters, word))
        else:
            level.append(word)
            if not has_right_to_left and depth > 0.02 * height:
                depths[height] = depth
    if GONE in text:
        for word in level:
            word.text = word.text.replace(GONE, "")
    return Words(_left_to_right(level) if has_right_to_left else level, list(_askew_lines(characters, askew)))


def split_word(characters: Characters, word: Word, left: float, right: float) -> list[Word]:
    """Split a word into what lies before, between and after two places, leaving out empty parts."""
    letters = _letters(characters, word)
    if "".join(each.text for each in letters) != word.text:
        return [word]
    sides = groupby(letters, lambda each: left <= (each.left + each.right) / 2 <= right)
    return [_whole(list(side)) for _, side in sides]


def _is_figure(spelling: str) -> bool:
    """Tell a figure that has no room for an exponent, as it would have before a full stop."""
    return not spelling.strip(_IN_FIGURES) and spelling[-1] not in ".,"


def _is_askew(characters: Characters, word: Word, bottom: float) -> bool:
    is_vertical_writing = word.base - bottom > word.height and is_ideographic(word.text)
    return is_vertical_writing or abs(characters.slant(word.start)) > _MOST_SLANT


def _is_uneven(characters: Characters, word: Word) -> bool:
    """Tell whether a word leaves its baseline, which only one that is drawn in several runs can."""
    if native.count_runs(characters.pointer, word.start, word.stop - word.start) < 2:
        return False
    least = _LEAST_SHIFT * word.height
    return any(abs(characters.origin(at)[1] - word.base) > least for at in range(word.start + 1, word.stop))


def _letters(characters: Characters, word: Word) -> list[Word]:
    letters = []
    for index, letter in enumerate(characters.text[word.start : word.stop], word.start):
        if letter != GONE:
            x, base = characters.origin(index)
            _, bottom, right, top = characters.turned_box(index)
            height = top - bottom if top - bottom > 1 else 1.0
            letters.append(Word(letter, index, index + 1, x, right, base, height, False))
    letters[0].is_spaced = word.is_spaced
    return letters


def _pieces(letters: Sequence[Word]) -> list[Word]:
    """Split where the baseline shifts or a gap opens. PDFium runs scripts and columns of figures together."""
    groups = [[letters[0]]]
    for letter in letters[1:]:
        last = groups[-1][-1]
        is_apart = abs(letter.base - last.base) > _LEAST_SHIFT * last.height
        is_apart = is_apart or letter.left - last.right > _WIDEST_LETTER_GAP * last.height
        if is_apart and not unicodedata.combining(letter.text[0]):
            groups.append([])
        groups[-1].append(letter)
    return list(map(_whole, groups))


def _whole(letters: Sequence[Word]) -> Word:
    first = letters[0]
    if len(letters) == 1:
        return first
    text, right = "".join([each.text for each in letters]), max([each.right for each in letters])
    return Word(
        text, first.start, letters[-1].stop, first.left, right, first.base, first.height, first.is_spaced
    )


def _as_seen(characters: Characters, word: Word) -> list[Word]:
    """Order a word's letters from left to right, each vowel mark just before the letter that bears it."""
    if bidi.ONLY_LETTERS.fullmatch(word.text):
        boxes = list(map(characters.turned_box, range(word.start, word.stop)))
        if all(0 < one[0] - other[0] < word.height for one, other in pairwise(boxes)):
            word.text, word.left, word.right = word.text[::-1], boxes[-1][0], boxes[0][2]
            return [word]
    letters = _letters(characters, word)
    glyphs = [_whole(list(same)) for _, same in groupby(letters, attrgetter("left", "right"))]
    for glyph in glyphs:
        glyph.is_spaced = False
        if bidi.RIGHT_TO_LEFT.search(glyph.text):
            glyph.text = bidi.glyph_as_seen(glyph.text)
    bearers = [glyph for glyph in glyphs if not all(map(unicodedata.combining, glyph.text))] or glyphs
    for mark in (glyph for glyph in glyphs if glyph not in bearers):
        left, _, right, _ = turned(characters.ink(mark.start), characters.turns)
        bearer = min(
            bearers, key=lambda each: max(each.left - (left + right) / 2, (left + right) / 2 - each.right)
        )
        is_backward = bidi.RIGHT_TO_LEFT.search(bearer.text)
        bearer.text = mark.text + bearer.text if is_backward else bearer.text + mark.text
    return _pieces(sorted(bearers, key=lambda each: each.left + each.right))


def _left_to_right(words: Sequence[Word]) -> list[Word]:
    """Order each line's words by place. Spaces were given in reading order, so only gaps can tell now."""
    lines: list[list[Word]] = []
    for word in words:
        word.is_spaced = False
        if not lines or abs(word.base - lines[-1][0].base) > word.height / 2:
            lines.append([])
        lines[-1].append(word)
    return [word for line in lines for word in sorted(line, key=attrgetter("left"))]


def _askew_lines(characters: Characters, spans: Sequence[tuple[int, int]]) -> Iterator[Word]:
    lines: list[Word] = []
    for start, stop in spans:
        ends = [characters.turned_box(index) for index in (start, stop - 1)]
        left, bottom, right, top = union(ends)
        size = max(ends[0][2] - ends[0][0], ends[0][3] - ends[0][1], 1.0)
        word = Word(
            characters.text[start:stop].replace(GONE, ""),
            start,
            stop,
            left,
            right,
            bottom,
            top - bottom,
            True,
        )
        if lines and _continues(characters, lines[-1], start, size):
            last = lines.pop()
            left, bottom, right, top = union(
                [(left, bottom, right, top), (last.left, last.base, last.right, last.base + last.height)]
            )
            word = Word(f"{last.text} {word.text}", last.start, stop, left, right, bottom, top - bottom, True)
        lines.append(word)
    # PDFium lists columns of vertical writing from the left, and they are read from the right.
    for (is_vertical, _), run in groupby(
        lines, lambda line: (_is_vertical(characters, line), (line.base + line.height) // 12)
    ):
        found = list(run)
        yield from sorted(found, key=attrgetter("left"), reverse=True) if is_vertical else found


def _is_vertical(characters: Characters, line: Word) -> bool:
    return abs(characters.slant(line.start)) <= _MOST_SLANT


def _continues(characters: Characters, line: Word, start: int, size: float) -> bool:
    (x, y), (next_x, next_y) = characters.origin(line.stop - 1), characters.origin(start)
    is_adjacent = not characters.text[line.stop : start].strip()
    return (
        is_adjacent
        and abs(next_x - x) + abs(next_y - y) < 2 * size
        and "\n" not in characters.text[line.stop : start]
    )
