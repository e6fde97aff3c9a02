"""Words with their places, and the stretches and rows that they make.

Distances are in heights of the text, and `base` grows towards the top of the page.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from operator import attrgetter

from lookonly._formats.pdf.geometry import Box
from lookonly._views import markup

_WIDEST_SPACE = 0.7
_NEXT_WORD_SHIFT = 0.6
_SAME_LINE = 0.5
_TOUCHING = 0.11
_RAISED = 0.17
_LOWERED = 0.07
_ALSO_ORDINALS = ("a", "e", "o")  # which `markup.raised` leaves plain, though after a word they mark notes

LIST_MARKER = re.compile(r"[^\w\s]|o|\(?(?:\d{1,2}|[a-zA-Z]|[ivx]{1,4})[.)]|\[\w{1,8}\]")


class Word:
    """Characters on one baseline with no space between, which are at `start:stop` in the page's text.

    Attributes:
        is_spaced: Whether the page has a space before it. If not, its place tells whether one is meant.
        is_cut: Whether a clip or a leader ends it, so that what follows is in another cell.
    """

    __slots__ = ("base", "height", "is_cut", "is_spaced", "left", "right", "start", "stop", "text")

    def __init__(
        self,
        text: str,
        start: int,
        stop: int,
        left: float,
        right: float,
        base: float,
        height: float,
        is_spaced: bool,
    ) -> None:
        self.text = text
        self.start = start
        self.stop = stop
        self.left = left
        self.right = right
        self.base = base
        self.height = height
        self.is_spaced = is_spaced
        self.is_cut = False


class Stretch:
    """Words on one line, with no wide gap between them."""

    __slots__ = ("_text", "base", "height", "left", "right", "words")

    def __init__(self, words: list[Word]) -> None:
        self.words = words
        first, last = words[0], words[-1]
        main = first if first.base == last.base else _main_word(words)
        self.left, self.right, self.base, self.height = first.left, last.right, main.base, main.height
        self._text = ""

    @property
    def text(self) -> str:
        self._text = self._text or _spelled(self.words, self.base, self.height)
        return self._text

    @property
    def middle(self) -> float:
        """The height of the middle of its small letters."""
        return self.base + self.height / 4

    @property
    def box(self) -> Box:
        return self.left, self.base - self.height / 5, self.right, self.base + self.height * 0.7


Row = list[Stretch]


def stretches_of(words: Iterable[Word]) -> list[Stretch]:
    """Gather words that follow each other both in the order of drawing and on the page."""
    groups: list[list[Word]] = []
    group: list[Word] = []
    last = None
    for word in words:
        if last is not None and not last.is_cut:
            small = word.height if word.height < last.height else last.height
            is_near = -small < word.left - last.right < _WIDEST_SPACE * small
            if is_near and (word.base == last.base or _is_next_on_line(last, word)):
                group.append(last := word)
                continue
        groups.append(group := [last := word])
    return list(map(Stretch, groups))


def rows_of(stretches: Iterable[Stretch]) -> list[Row]:
    """Return the lines from the top down, each from left to right with its near neighbours joined."""
    return [_joined(row) if len(row) > 1 else row for row in levels_of(stretches)]


def levels_of(stretches: Iterable[Stretch]) -> list[Row]:
    """Group stretches by their line, from the top down."""
    rows: list[Row] = []
    for each in sorted(stretches, key=attrgetter("base"), reverse=True):
        if rows and (rows[-1][-1].base == each.base or _is_level(rows[-1][0], each)):
            rows[-1].append(each)
        else:
            rows.append([each])
    return rows


def merged(stretches: Sequence[Stretch]) -> Stretch:
    if len(stretches) == 1:
        return stretches[0]
    words = [word for each in stretches for word in each.words]
    # Some writers draw a line's subscripts after all of its text. Two texts on top of each other stay whole.
    ordered = sorted(words, key=attrgetter("left"))
    if ordered != words and all(one.right - other.left < one.height / 2 for one, other in pairwise(ordered)):
        words = ordered
    whole = Stretch(words)
    whole.right = max(each.right for each in stretches)
    return whole


def _main_word(words: Sequence[Word]) -> Word:
    """Return a word that stands on the line itself, and is neither a script nor one outsize sign."""
    weights: dict[float, float] = {}
    for word in words:
        weights[word.base] = weights.get(word.base, 0) + len(word.text) * word.height**4
    base = max(weights, key=weights.__getitem__)
    return next(word for word in words if word.base == base)


def _is_next_on_line(last: Word, word: Word) -> bool:
    small, large = sorted((word.height, last.height))
    return abs(word.base - last.base) < _NEXT_WORD_SHIFT * (large if large < 2 * small else small)


def _is_level(upper: Stretch, lower: Stretch) -> bool:
    drop = upper.base - lower.base
    if drop < _SAME_LINE * min(upper.height, lower.height):
        return True
    if drop > _SAME_LINE * max(upper.height, lower.height):
        return False
    return min(len(upper.text), len(lower.text)) <= 3 and 0.5 < upper.height / lower.height < 2


def _joined(row: Row) -> Row:
    row.sort(key=attrgetter("left"))
    cells = row[:1]
    for each in row[1:]:
        last = cells[-1]
        gap = each.left - last.right
        if gap < 0.5 * each.height and gap < 0.5 * last.height and not last.words[-1].is_cut:
            cells[-1] = merged([last, each])
        else:
            cells.append(each)
    return cells


def _spelled(words: Sequence[Word], base: float, height: float) -> str:
    """Join words, with marks on those that are raised or lowered."""
    first = words[0]
    if len(words) == 1:
        return first.text
    plain = [word.text for word in words if word.base == base and (word.is_spaced or word is first)]
    text = " ".join(plain) if len(plain) == len(words) else "".join(_marked_runs(words, base, height))
    return text.replace("~~ ~~", " ").replace("~~~~", "") if "~~" in text else text


def _marked_runs(words: Sequence[Word], base: float, height: float) -> Iterable[str]:
    runs: list[tuple[int, list[str]]] = []
    right = None
    for word in words:
        gap = (
            0.0 if right is None else (word.left - right) / (word.height if word.height < height else height)
        )
        is_touching = gap < _TOUCHING and not (word.is_spaced and gap > 0.02 and word.base >= base)
        position = 0 if word.base == base else _position(word, base, height, is_touching)
        if not runs or runs[-1][0] != position:
            runs.append((position, []))
        runs[-1][1].append(word.text if is_touching else " " + word.text)
        right = word.right
    before = ""
    for position, pieces in runs:
        text = "".join(pieces)
        if position > 0 and text.strip() in _ALSO_ORDINALS and not before[-1:].isdigit():
            yield text.replace(text.strip(), f"^({text.strip()})")
        else:
            yield markup.raised(text) if position > 0 else markup.lowered(text) if position < 0 else text
        before = text


def _position(word: Word, base: float, height: float, is_touching: bool) -> int:
    """Return 1 for a superscript, -1 for a subscript, and 0 for a word that is merely out of line."""
    shift = (word.base - base) / height
    is_script = word.height < (0.95 if is_touching else 0.85) * height or (is_touching and abs(shift) > 0.25)
    return 0 if not is_script else 1 if shift > _RAISED else -1 if shift < -_LOWERED else 0
