"""Arranges a page's text into lines, so that columns of prose stay apart and rows of a table together.

Distances are in heights of the text, and `base` grows towards the top of the page.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from lookonly._views.markup import raised

_SAME_LINE = 0.5
_PROSE_WIDTH = 10
_PROSE_LINES = 5
_MOST_IN_COLUMN = 400
_WIDEST_JUSTIFIED_SPACE = 2
_TABLE_ROW_GAP = 3.2
_TABLE_ROWS = 3
_MOST_LONE_ROWS = 8  # the later lines of a cell, between two full rows
_MARKER = re.compile(r"[^\w\s]|\(?(?:\d{1,2}|[a-zA-Z]|[ivx]{1,4})[.)]|\[\w{1,8}\]")


class Stretch:
    """Words on one baseline, with no wide gap between them."""

    __slots__ = ("base", "height", "left", "right", "text")

    def __init__(self, text: str, left: float, right: float, base: float, height: float) -> None:
        self.text = text
        self.left = left
        self.right = right
        self.base = base
        self.height = height

    def add(self, text: str, right: float, base: float, height: float, is_touching: bool) -> None:
        """Take in the words that follow on the same line."""
        if is_touching and base - self.base > 0.2 * height and height < self.height:
            text = raised(text) if text.lstrip("-−").isdigit() else "^" + text
        self.text += text if is_touching else " " + text
        self.right = right
        # So far it may have been measured by a footnote's small, raised number.
        if self.height < height < 2 * self.height and base <= self.base:
            self.base, self.height = base, height


Row = list[Stretch]


def arranged(stretches: Sequence[Stretch]) -> list[str]:
    return [line for region in _regions(stretches) for line in _lines(_rows(region))]


def _regions(stretches: Sequence[Stretch]) -> list[list[Stretch]]:
    """Split the page where drawing goes back up to begin another column of prose.

    It also goes back up for the next cell of a table or the values of a form, and those stay together.
    """
    regions: list[list[Stretch]] = []
    highest = lowest = 0.0
    for descent in _descents(stretches):
        top = descent[0]
        is_aside = len(regions) > 1 and top.base > highest + top.height
        if not regions or is_aside or _begins_column(descent, regions[-1], lowest):
            regions.append([])
            highest = lowest = top.base
        regions[-1] += descent
        lowest = min(lowest, *(each.base for each in descent))
    return regions


def _begins_column(descent: list[Stretch], region: list[Stretch], lowest: float) -> bool:
    top = descent[0]
    if top.base - lowest < (_PROSE_LINES - 1) * top.height:
        return False
    passed = (each for each in region[-_MOST_IN_COLUMN:] if each.base < top.base + top.height)
    return _is_prose([each for each in descent if each.base >= lowest]) or _is_prose(
        [each for each in passed if each.right < top.left or top.right < each.left]
    )


def _descents(stretches: Sequence[Stretch]) -> list[list[Stretch]]:
    descents: list[list[Stretch]] = []
    for each in stretches:
        if descents and each.base < descents[-1][-1].base + each.height:
            descents[-1].append(each)
        else:
            descents.append([each])
    return descents


def _is_prose(stretches: Sequence[Stretch]) -> bool:
    following = sum(
        above.right - above.left > _PROSE_WIDTH * above.height
        and abs(above.left - below.left) < 3 * above.height
        and 0 < above.base - below.base < 2.5 * above.height
        for above, below in pairwise(stretches)
    )
    return following >= _PROSE_LINES


def _rows(region: list[Stretch]) -> list[Row]:
    rows: list[Row] = []
    for each in sorted(region, key=lambda each: -each.base):
        if rows and _is_level(rows[-1][0], each):
            rows[-1].append(each)
        else:
            rows.append([each])
    return [_joined(row) if len(row) > 1 else row for row in rows]


def _is_level(upper: Stretch, lower: Stretch) -> bool:
    is_script = min(len(upper.text), len(lower.text)) <= 3 and 0.5 < upper.height / lower.height < 2
    return upper.base - lower.base < _SAME_LINE * (max if is_script else min)(upper.height, lower.height)


def _joined(row: Row) -> Row:
    """Order a row, joining near neighbours, and a list's marker to its item."""
    first, *rest = sorted(row, key=lambda each: each.left)
    cells = [first]
    for each in rest:
        last = cells[-1]
        gap = (each.left - last.right) / min(each.height, last.height)
        if gap < 0.5 or (len(row) == 2 and gap < 3 and _MARKER.fullmatch(last.text)):
            is_touching = abs(gap) < 0.1 and each.height < last.height
            last.add(each.text, max(last.right, each.right), each.base, each.height, is_touching)
        else:
            cells.append(each)
    return cells


def _lines(rows: Sequence[Row]) -> Iterator[str]:
    at = 0
    while at < len(rows):
        stop = _table_end(rows, at) if len(rows[at]) > 1 else at + 1
        yield from _table(rows[at:stop]) or map(_plain, rows[at:stop])
        at = stop


def _plain(row: Row) -> str:
    line = row[0].text
    for last, each in pairwise(row):
        line += (" " if each.left - last.right < _WIDEST_JUSTIFIED_SPACE * each.height else "\t") + each.text
    return line


def _table_end(rows: Sequence[Row], start: int) -> int:
    """Return the index after the last row that lines up with those from `start`."""
    widest, stop = rows[start], start + 1
    for at in range(start + 1, len(rows)):
        row, above = rows[at], rows[at - 1][0]
        if above.base - row[0].base > _TABLE_ROW_GAP * above.height or at - stop > _MOST_LONE_ROWS:
            break
        if len(row) == 1 and _crossings(row[0], widest) > 1:
            break
        if len(row) > 1:
            widest, stop = max(widest, row, key=len), at + 1
    return stop


def _crossings(cell: Stretch, row: Row) -> int:
    return sum(each.left < cell.right and cell.left < each.right for each in row)


def _table(rows: Sequence[Row]) -> list[str]:
    """Return the rows as a grid, in which an empty cell shows; nothing if they do not make one."""
    full = sum(len(row) > 1 for row in rows)
    if full < 2 or (full < _TABLE_ROWS and max(map(len, rows)) < 3):
        return []
    if _is_justified_prose(rows):
        return []
    columns = _columns(rows)
    if sum(map(len, rows)) < len(rows) * len(columns) / 4 or not _lines_up(rows):
        return []
    lines = []
    for row in rows:
        cells = [""] * len(columns)
        for index, group in groupby(row, lambda cell: _column_of(cell, columns)):
            cells[index] = " ".join(filter(None, (cells[index], *(cell.text for cell in group))))
        lines.append("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")
    return lines


def _is_justified_prose(rows: Sequence[Row]) -> bool:
    """TeX widens the space after a sentence, and in a few lines such gaps may line up by chance."""
    gaps = ((each.left - last.right) / each.height for row in rows for last, each in pairwise(row))
    spaces = [cell.text.count(" ") for row in rows for cell in row]
    return max(gaps) < _WIDEST_JUSTIFIED_SPACE and sum(spaces) > 1.5 * len(spaces)


def _lines_up(rows: Sequence[Row]) -> bool:
    """Tell a table from justified prose or a formula, whose gaps fall anywhere."""
    cells = [_edges(cell) for row in rows for cell in row[1:]]
    edges = Counter(edge for row in rows for cell in row for edge in _edges(cell))
    aligned = sum(
        any(sum(edges[side, at + by] for by in (-1, 0, 1)) > 1 for side, at in cell) for cell in cells
    )
    return aligned > len(cells) * 0.6


def _edges(cell: Stretch) -> list[tuple[str, int]]:
    """Where a cell may be aligned, to the point. The right end of a line of prose proves nothing."""
    edges = [("left", round(cell.left)), ("centre", round((cell.left + cell.right) / 2))]
    return [*edges, ("right", round(cell.right))] if cell.text.count(" ") < 2 else edges


def _columns(rows: Sequence[Row]) -> list[tuple[float, float]]:
    """Return the left and right of each column. The fullest rows go first, so none is begun by a span."""
    columns: list[tuple[float, float]] = []
    for row in sorted(rows, key=len, reverse=True):
        taken = None
        for cell in row:
            crossed = _crossed(cell, columns)
            if not crossed:
                columns.insert(crossed.start, (cell.left, cell.right))
            elif len(crossed) == 1 and crossed.start != taken:
                left, right = columns[crossed.start]
                columns[crossed.start] = min(left, cell.left), max(right, cell.right)
            taken = crossed.start
    return _without_splits(columns, rows)


def _without_splits(columns: list[tuple[float, float]], rows: Sequence[Row]) -> list[tuple[float, float]]:
    """Join a heading to the figures beside it, where one is set to the left and the others to the right."""
    users: list[set[int]] = [set() for _ in columns]
    for number, row in enumerate(rows):
        for cell in row:
            users[_column_of(cell, columns)].add(number)
    kept = columns[:1]
    for index in range(1, len(columns)):
        is_heading_alone = users[index - 1] == {0} and 0 not in users[index]
        if is_heading_alone:
            kept[-1] = kept[-1][0], columns[index][1]
        else:
            kept.append(columns[index])
    return kept


def _crossed(cell: Stretch, columns: Sequence[tuple[float, float]]) -> range:
    first = bisect_right(columns, cell.left, key=lambda column: column[1])
    return range(first, max(first, bisect_right(columns, cell.right, key=lambda column: column[0])))


def _column_of(cell: Stretch, columns: Sequence[tuple[float, float]]) -> int:
    return min(_crossed(cell, columns).start, len(columns) - 1)
