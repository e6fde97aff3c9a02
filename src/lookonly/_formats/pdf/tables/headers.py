"""Reads the header of a table without a grid: headings that wrap, and those that span several columns."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lookonly._formats.pdf.drawing.rules import between
from lookonly._formats.pdf.geometry import Rule
from lookonly._formats.pdf.tables.cells import Cell, is_figure
from lookonly._formats.pdf.tables.columns import Columns
from lookonly._formats.pdf.tables.records import is_staggered
from lookonly._formats.pdf.text.stretches import Row, Stretch, Word

_MOST_LINES = 8
_YEAR = re.compile(r"(?:19|20)\d\d(?:[-–/]\d{2,4})?\W*|\(\d{1,2}\)")


class _Heading(NamedTuple):
    columns: range
    stretches: list[Stretch]
    level: int
    is_underlined: bool


def header_lines(rows: Sequence[Row], rules: Sequence[Rule], columns: Columns) -> int:
    """Count the lines of the header: down to a rule across the table, or else to the first row of figures."""
    left, right = columns.lefts[0], columns.rights[-1]
    across = [rule for rule in rules if rule.start < left + 10 and right - 10 < rule.stop]
    first_figures = next((at for at in range(len(rows)) if _is_data(rows, at, left)), len(rows))
    if not first_figures:
        return 0  # It goes on from the page before.
    ruled = [
        at
        for at in range(1, min(_MOST_LINES, len(rows) - 1, first_figures + 1) + 1)
        if between(across, rows[at][0].middle, rows[at - 1][0].base) and max(map(len, rows[:at])) > 1
    ]
    if ruled:
        # A first rule may lie under headings that span the columns, and over those that name them.
        return next((at for at in ruled if 2 * max(map(len, rows[:at])) > len(columns)), ruled[0])
    if first_figures == len(rows) or first_figures > _MOST_LINES:
        count = next(at for at, row in enumerate(rows) if len(row) > 1) + 1
        while count < len(rows) - 1 and _carries_on(rows[count - 1], rows[count], rows[0]):
            count += 1
        return count
    count = first_figures
    while count > 1 and _opens_row_below(*rows[count - 2 : count + 1]):
        count -= 1
    while count > 1 and len(rows[count - 1]) == 1 and _is_in_stub(rows[count - 1], rows[first_figures]):
        count -= 1  # The label of a first section.
    # Rows with no figures may still be data, and then they begin as the row of figures does.
    labelled = [at for at in range(count) if len(rows[at]) > 1 and _is_in_stub(rows[at], rows[first_figures])]
    return next((at for at in labelled[1:] if not _is_wrapped(rows, at, first_figures)), count)


def header_cells(rows: Sequence[Row], columns: Columns, rules: Sequence[Rule]) -> tuple[list[Cell], int]:
    """Return the header's cells and the number of rows that they take."""
    headings: list[_Heading] = []
    for number, row in enumerate(rows):
        floor = rows[number + 1][0].middle if number + 1 < len(rows) else row[0].base
        for stretch in row:
            span, is_underlined = _span(stretch, row, columns, between(rules, floor, stretch.base))
            over = [
                each for each in headings if each.columns.start < span.stop and span.start < each.columns.stop
            ]
            last = over[-1] if over else None
            if (
                last
                and not last.is_underlined
                and (last.columns == span or (is_underlined and len(over) == 1))
            ):
                headings[headings.index(last)] = _Heading(
                    span, [*last.stretches, stretch], last.level, is_underlined
                )
            else:
                level = max((each.level + 1 for each in over), default=0)
                headings.append(_Heading(span, [stretch], level, is_underlined))
    height = max((each.level + 1 for each in headings), default=0)
    cells = []
    for each in headings:
        is_lowest = not any(
            other.level > each.level and other.columns.start in each.columns for other in headings
        )
        cells.append(
            Cell(range(each.level, height if is_lowest else each.level + 1), each.columns, each.stretches)
        )
    return cells, height


def _opens_row_below(above: Row, row: Row, below: Row) -> bool:
    """Tell the first line of a tall cell that is centred in the first row of data."""
    is_nearer = row[0].base - below[0].base < 0.85 * (above[0].base - row[0].base)
    return is_staggered(row[0], below[0]) or (is_nearer and 2 * len(row) < len(above))


def _carries_on(above: Row, row: Row, first: Row) -> bool:
    is_close = above[0].base - row[0].base < 1.5 * row[0].height and not first[0].text[:1].islower()
    return is_staggered(above[0], row[0]) or (
        is_close and len(row) < max(len(above), len(first)) and all(_is_mid_sentence(each) for each in row)
    )


def _is_mid_sentence(stretch: Stretch) -> bool:
    return stretch.text[:1].islower() or stretch.text.startswith("(")


def _is_data(rows: Sequence[Row], at: int, left: float) -> bool:
    """Tell a row that has a label, or stands half a line under one, and figures that are not years."""
    row = rows[at]
    label = rows[at - 1] if at and is_figure(row[0].text) and is_staggered(rows[at - 1][0], row[0]) else row
    figures = [each.text for each in row[1:] if is_figure(each.text)]
    return (
        not all(map(_YEAR.fullmatch, figures)) and min(row[0].left, label[0].left) < left + 6 * row[0].height
    )


def _is_in_stub(row: Row, data: Row) -> bool:
    return row[0].left < data[0].right


def _is_wrapped(rows: Sequence[Row], at: int, data: int) -> bool:
    gap, usual = rows[at - 1][0].base - rows[at][0].base, rows[data - 1][0].base - rows[data][0].base
    return gap < 0.9 * usual or any(map(_is_mid_sentence, rows[at][:2]))


def _span(heading: Stretch, row: Row, columns: Columns, under: Sequence[Rule]) -> tuple[range, bool]:
    """Return the columns that a heading is over, and whether a rule under it told so."""
    centres = [(left + right) / 2 for left, right in zip(columns.lefts, columns.rights, strict=True)]
    for _, start, stop in under:
        sharing = [each for each in row if start < _centre(each) < stop]
        covered = [at for at, centre in enumerate(centres) if start < centre < stop]
        if heading in sharing and len(sharing) < len(covered) < len(columns):
            own = [
                at
                for at in covered
                if heading is min(sharing, key=lambda each: abs(_centre(each) - centres[at]))
            ]
            if own:
                return range(own[0], own[-1] + 1), True
    crossed = columns.crossed(heading)
    if len(crossed) == 1:
        return crossed, False
    if 2 * len(row) <= len(columns) + 1:
        if share := _equal_share(heading, row, columns):
            return share, False
        if crossed:
            return crossed, False
        if 1 < crossed.start < len(columns):
            return range(crossed.start - 1, crossed.start + 1), False
    nearest = min(range(len(centres)), key=lambda at: abs(centres[at] - _centre(heading)))
    return range(nearest, nearest + 1), False


def _equal_share(heading: Stretch, row: Row, columns: Columns) -> range | None:
    """Return a heading's share of the columns after the first, if it is centred over an equal one."""
    headings = [each for each in row if each.left > columns.rights[0]]
    if heading not in headings:
        return None
    size, left_over = divmod(len(columns) - 1, len(headings))
    if left_over or size < 2:
        return None
    first = 1 + size * headings.index(heading)
    left, right = columns.lefts[first], columns.rights[first + size - 1]
    return (
        range(first, first + size)
        if abs((left + right) / 2 - _centre(heading)) < (right - left) / 8
        else None
    )


def _centre(stretch: Stretch) -> float:
    return (stretch.left + stretch.right) / 2


def turned_headings(askew: Sequence[Word], words: Sequence[Word]) -> list[Word]:
    """Return the turned lines that stand side by side on top of columns, sized to join their row."""
    short = [
        word for word in askew[:200] if len(word.text) < 60 and word.right - word.left < 1.5 * word.height
    ]
    headings = []
    for base in sorted({3 * round(word.base / 3) for word in short}):
        row = [word for word in short if abs(word.base - base) < 4 and word not in headings]
        below = [word for word in words if 0 < base - word.base < 3 * word.height] if len(row) > 1 else []
        over = [
            word
            for word in row
            if any(abs(each.left + each.right - 2 * word.left) < 5 * each.height for each in below)
        ]
        if len(over) > max(1, len(row) / 2):
            headings += row
    for word in headings:
        size = min(word.right - word.left, 12)
        word.right, word.height = word.left + size, max(size, 1)
    return headings
