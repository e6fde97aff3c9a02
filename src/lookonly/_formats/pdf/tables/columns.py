"""Finds columns where no rule is drawn between them, from the gaps that rows have in common."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import groupby, pairwise

from lookonly._formats.pdf.tables.cells import is_figure
from lookonly._formats.pdf.text.stretches import Row, Stretch, merged

_WIDER_THAN_SPACE = 0.33  # of the text's height
_SIGNS_BEFORE = ("$", "€", "£", "¥")
_SIGNS_AFTER = ("%", ")", ")%", "*", "**", "***")


class Columns:
    """The left and right of each column's text."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.lefts: list[float] = []
        self.rights: list[float] = []
        # The fullest rows go first, so that no column is begun by a cell that spans two.
        for row in sorted(rows, key=len, reverse=True):
            taken = None
            for cell in row:
                crossed = self.crossed(cell)
                at = crossed.start
                if not crossed:
                    self.lefts.insert(at, cell.left)
                    self.rights.insert(at, cell.right)
                elif len(crossed) == 1 and at != taken:
                    if cell.left < self.lefts[at]:
                        self.lefts[at] = cell.left
                    if cell.right > self.rights[at]:
                        self.rights[at] = cell.right
                taken = at
        self._join_offset(rows)

    def __len__(self) -> int:
        return len(self.lefts)

    def crossed(self, cell: Stretch) -> range:
        """Return the columns that a cell overlaps. If there are none, the range starts at the next."""
        first, stop = bisect_right(self.rights, cell.left), bisect_right(self.lefts, cell.right)
        return range(first, stop if stop > first else first)

    def index(self, cell: Stretch) -> int:
        """Return the first column that a cell overlaps, or else the nearest."""
        at = bisect_right(self.rights, cell.left)
        if at == len(self.lefts) or (at and self.lefts[at] - cell.right > cell.left - self.rights[at - 1]):
            return at - 1
        return at

    def gutters(self) -> list[float]:
        return [(right + left) / 2 for right, left in zip(self.rights, self.lefts[1:], strict=False)]

    def split(self, row: Row, is_header: bool = False) -> Row:
        """Part figures, or headings, that stand so close that they were taken for one stretch."""
        if len(row) >= len(self.lefts):
            return row
        return [piece for cell in row for piece in self._pieces(cell, is_header)]

    def _pieces(self, cell: Stretch, is_header: bool) -> Row:
        if len(cell.words) == 1 or len(self.crossed(cell)) < 2:
            return [cell]
        words = (Stretch([word]) for word in cell.words)
        pieces = [merged(list(group)) for _, group in groupby(words, self.index)]
        if any(len(self.crossed(piece)) > 1 for piece in pieces):
            return [cell]
        has_figures = all(is_figure(piece.text) for piece in pieces[0 if is_header else 1 :])
        narrowest = min(right.left - left.right for left, right in pairwise(pieces)) / cell.height
        has_gaps = narrowest > _WIDER_THAN_SPACE and not _is_evenly_spaced(cell)
        return pieces if has_figures or has_gaps else [cell]

    def _join_offset(self, rows: Sequence[Row]) -> None:
        """Join a heading to the figures beside it, where one is set left and the others right."""
        if max(map(len, rows)) == len(self.lefts):
            return
        users: list[set[int]] = [set() for _ in self.lefts]
        for number, row in enumerate(rows):
            for cell in row:
                users[self.index(cell)].add(number)
        at = 1
        while at < len(users):
            left, right = users[at - 1], users[at]
            is_heading = left == {0} or (right == {0} and not self._is_nearer_to_next(at, users))
            is_indent = at == 1 and self.lefts[1] - self.rights[0] < rows[0][0].height
            if left.isdisjoint(right) and (is_heading or is_indent):
                left |= users.pop(at)
                del self.lefts[at], self.rights[at - 1]
            else:
                at += 1

    def _is_nearer_to_next(self, at: int, users: Sequence[set[int]]) -> bool:
        if at + 1 == len(users) or 0 in users[at + 1]:
            return False
        return self.lefts[at + 1] - self.rights[at] < self.lefts[at] - self.rights[at - 1]


def with_signs_joined(row: Row) -> Row:
    """Join a currency sign that is set at its column's edge to its figure, and so a `%`."""
    cells = row[:1]
    for cell in row[1:]:
        last = cells[-1]
        is_near = cell.left - last.right < 2 * cell.height
        if (last.text in _SIGNS_BEFORE and cell.text not in _SIGNS_BEFORE and is_figure(cell.text)) or (
            is_near and cell.text in _SIGNS_AFTER and is_figure(last.text)
        ):
            cells[-1] = merged([last, cell])
        else:
            cells.append(cell)
    return cells


def _is_evenly_spaced(cell: Stretch) -> bool:
    """In a typewriter's font every space is wide."""
    gaps = [right.left - left.right for left, right in pairwise(cell.words)]
    widths = [(word.right - word.left) / len(word.text) for word in cell.words]
    return max(gaps + widths) - min(gaps + widths) < 0.05 * cell.height
