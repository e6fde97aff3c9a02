"""Groups the lines of a table into its rows, where no rule says which lines are one wrapped row."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, zip_longest

from lookonly._formats.pdf.tables.cells import is_figure
from lookonly._formats.pdf.text.spelling import BREAK
from lookonly._formats.pdf.text.stretches import Stretch

_UNFINISHED = re.compile(rf"(?:\w[-,/{BREAK}]|&|\b(?:and|or|of|the|for|in|to|by|with))$")

# In heights of the text.
_OVERLAPPING = 0.8
_WIDEST_LEADING = 1.6
_BLANK_LINE = 1.75


class Line:
    """One line of a table: what it has in each column."""

    __slots__ = ("base", "cells", "figures", "height")

    def __init__(self, placed: Sequence[tuple[int, Stretch]]) -> None:
        self.cells: dict[int, list[Stretch]] = {}
        for column, stretch in placed:
            self.cells.setdefault(column, []).append(stretch)
        self.figures = {column for column, stretch in placed if is_figure(stretch.text)}
        self.base, self.height = placed[0][1].base, placed[0][1].height


Record = list[Line]


def contents(record: Record) -> dict[int, list[Stretch]]:
    """Return what a row has in each column."""
    cells: dict[int, list[Stretch]] = {}
    for line in record:
        for column, stretches in line.cells.items():
            cells.setdefault(column, []).extend(stretches)
    return cells


def rows_in_band(band: Sequence[Line], is_first: bool = False, is_body: bool = False) -> list[Record]:
    """Return the rows between two rules. That is one, unless the rules only group rows, or frame them all."""
    if is_body or _holds_several(band, 3 if is_first else 2):
        return records(band)
    if is_first or len(band) < 3:
        return [list(band)]
    leading = min(upper.base - lower.base for upper, lower in pairwise(band))
    blocks = [[band[0]]]
    for upper, lower in pairwise(band):
        is_apart = upper.base - lower.base > max(_BLANK_LINE * lower.height, 1.3 * leading)
        if is_apart and not _runs_on(lower, min(lower.cells)):
            blocks.append([])
        blocks[-1].append(lower)
    stub = min(min(line.cells) for line in band)
    labelled = [len(cells) > 1 and stub in cells for cells in map(contents, blocks)]
    if sum(labelled) < 2:
        return [list(band)]
    found: list[Record] = []
    for block, is_labelled in zip(blocks, labelled, strict=True):
        if is_labelled or not found:
            found.append([])
        found[-1] += block
    return found


def _holds_several(band: Sequence[Line], least: int) -> bool:
    """Tell whether the lines between two rules are several rows, each with a label and figures of its own."""
    columns: Counter[int] = Counter()
    first = min(min(line.cells) for line in band)
    for line in band:
        label = min(line.cells)
        has_label = label == first if label in line.figures else not line.cells[label][0].text[:1].islower()
        if has_label:
            columns.update(at for at in line.figures - {label} if not line.cells[at][0].text.startswith("("))
    return max(columns.values(), default=0) >= least


def records(lines: Sequence[Line]) -> list[Record]:
    """Start a row at each line that does not carry on the cells above it."""
    wrapping = _Wrapping(lines)
    found: list[Record] = []
    for line, following in zip_longest(lines, lines[1:]):
        if found and wrapping.continues(found[-1], line) and not _opens_next(found[-1], line, following):
            found[-1].append(line)
        else:
            found.append([line])
    return found


def is_staggered(upper: Line | Stretch, lower: Line | Stretch) -> bool:
    """Tell lines that overlap, as those of cells of different heights do when each is centred in its row."""
    return upper.base - lower.base < _OVERLAPPING * lower.height


def _opens_next(record: Record, line: Line, following: Line | None) -> bool:
    if following is None or not is_staggered(line, following) or is_staggered(record[-1], line):
        return False
    return any(following.cells.keys() & each.cells.keys() for each in record)


class _Wrapping:
    def __init__(self, lines: Sequence[Line]) -> None:
        self._lines = lines
        self._rights: dict[int, float] = {}
        self._stub = min(min(line.cells) for line in lines)
        fullest = max(len(line.cells) for line in lines)
        gaps = [upper.base - lower.base for upper, lower in pairwise(lines) if len(lower.cells) == fullest]
        self._row_gap = sorted(gaps)[len(gaps) // 2] if gaps else 0.0

    def continues(self, record: Record, line: Line) -> bool:
        gap = record[-1].base - line.base
        if gap > _WIDEST_LEADING * line.height or any(line.figures & each.figures for each in record):
            return False
        if is_staggered(record[-1], line) and line.cells.keys().isdisjoint(record[-1].cells):
            return True
        above = {column: cell for each in record for column, cell in each.cells.items()}
        is_tight = gap < 0.88 * self._row_gap
        if not line.cells.keys() <= above.keys():
            # A tall cell may begin above the rest of its row.
            is_start = len(above) == 1 and above.keys() <= line.cells.keys()
            return is_start and self._wraps(record, above, line, next(iter(above)), is_tight)
        if self._stub not in line.cells:
            return is_tight or all(self._is_full(above, line, at) or _runs_on(line, at) for at in line.cells)
        if (
            len(line.cells) == 1 < len(above)
            and _runs_on(line, self._stub)
            and not _runs_on(record[0], self._stub)
        ):
            return True
        others = line.cells.keys() - {self._stub}
        may_wrap = is_tight or all(_runs_on(line, at) or self._is_full(above, line, at) for at in others)
        return may_wrap and self._wraps(record, above, line, self._stub, is_tight)

    def _wraps(
        self, record: Record, above: dict[int, list[Stretch]], line: Line, at: int, is_tight: bool
    ) -> bool:
        if at not in above or above[at][-1].text.endswith(":"):
            return False
        if _UNFINISHED.search(above[at][-1].text[-6:]):
            return True
        is_mid_sentence = _runs_on(line, at) and not _runs_on(record[0], at)
        return (is_mid_sentence or is_tight) and self._is_full(above, line, at)

    def _is_full(self, above: dict[int, list[Stretch]], line: Line, column: int) -> bool:
        """Tell whether the cell above had no room for this line's first word."""
        if column not in self._rights:
            cells = (
                each.cells[column] for each in self._lines if column in each.cells and len(each.cells) > 1
            )
            self._rights[column] = max((cell[-1].right for cell in cells), default=0.0)
        upper, word = above[column][-1], line.cells[column][0].words[0]
        needed = upper.right + word.right - word.left + 2 * word.height
        return len(upper.words) > 1 and column not in line.figures and needed > self._rights[column]


def _runs_on(line: Line, column: int) -> bool:
    text = line.cells[column][0].text if column in line.cells else ""
    return text[:1].islower() or text.startswith("(")
