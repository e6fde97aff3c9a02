"""Puts recognised pieces of text in reading order: row by row, but prose column by column."""

from itertools import groupby, pairwise
from typing import NamedTuple

_PROSE_CHARACTERS = 20  # in a line of the narrowest column


class Piece(NamedTuple):
    """A line of text, or a table's cell, and where it lies in pixels."""

    left: int
    top: int
    right: int
    bottom: int
    text: str
    confidence: float

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


def lines_of(pieces: list[Piece]) -> list[str]:
    gutter = gutter_of(pieces)
    if gutter is None:
        return [_line(row) for row in _rows(pieces)]
    lines = []
    for is_across, run in groupby(_rows(pieces), lambda row: any(crosses(each, gutter) for each in row)):
        rows = list(run)
        left = [each for row in rows for each in row if each.left + each.right < 2 * gutter]
        right = [each for row in rows for each in row if each.left + each.right >= 2 * gutter]
        if not is_across and _is_prose(left) and _is_prose(right):
            lines += lines_of(left) + lines_of(right)
        else:
            lines += map(_line, rows)
    return lines


def _rows(pieces: list[Piece]) -> list[list[Piece]]:
    rows: list[list[Piece]] = []
    for piece in sorted(pieces, key=lambda each: each.middle):
        if rows and piece.middle - rows[-1][0].middle < min(piece.height, rows[-1][0].height) / 2:
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return [sorted(row) for row in rows]


def _line(row: list[Piece]) -> str:
    """Two spaces stand for a wide gap."""
    rest = (("  " if b.left - a.right > b.height else " ") + b.text for a, b in pairwise(row))
    return row[0].text + "".join(rest)


def gutter_of(pieces: list[Piece]) -> int | None:
    """Return where most long lines begin that have another wholly to their left."""
    long = [each for each in pieces if len(each.text) >= _PROSE_CHARACTERS]
    first_end = min((each.right - each.height for each in long), default=0)
    later = [each for each in long if each.left > first_end]
    best = max(later, key=lambda a: sum(abs(a.left - b.left) < a.height / 2 for b in later), default=None)
    return best and best.left


def crosses(piece: Piece, gutter: int) -> bool:
    return piece.left + piece.height < gutter < piece.right - piece.height


def _is_prose(pieces: list[Piece]) -> bool:
    """Whether most pieces are long and alike in width, as wrapped lines are and a table's cells are not."""
    widest = max((each.width for each in pieces), default=0)
    full = sum(len(each.text) >= _PROSE_CHARACTERS and each.width > 0.8 * widest for each in pieces)
    return full >= 3 and 2 * full > len(pieces)
