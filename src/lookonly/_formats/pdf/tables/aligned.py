"""Tables with no grid, which show only in how their text lines up."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from lookonly._formats.pdf.drawing.rules import between
from lookonly._formats.pdf.geometry import Box, Rule
from lookonly._formats.pdf.tables.cells import Cell, Table, is_figure
from lookonly._formats.pdf.tables.columns import Columns, with_signs_joined
from lookonly._formats.pdf.tables.headers import header_cells, header_lines
from lookonly._formats.pdf.tables.lookalikes import columns_of
from lookonly._formats.pdf.tables.records import Line, Record, contents, is_staggered, records, rows_in_band
from lookonly._formats.pdf.text.stretches import Row

_ROW_GAP = 3.2
_PADDED_ROW_GAP = 4.8
_MOST_LONE_ROWS = 8  # the later lines of a cell, between two full rows
_CAPTION = re.compile(
    r"(?i)(?:tab(?:le|\.)|fig(?:ure|\.)|exhibit|chart) ?[A-Z]?[-.]?\d|(?:sources?|notes?) ?:"
)


def with_tables(rows: list[Row], rules: Sequence[Rule], shapes: Sequence[Box]) -> Iterator[Row | Table]:
    """Yield the rows in order, with a table in the place of those that make one."""
    done = at = 0
    while at < len(rows):
        if len(rows[at]) == 1:
            at += 1
            continue
        start, stop = _extent(rows, at, rules)
        at = max(stop, at + 1)
        if stop - start < 2:
            continue
        body = [with_signs_joined(row) for row in rows[start:stop] if not _is_dashes(row)]
        columns = columns_of(body, shapes)
        if columns is None:
            continue
        first = start
        while first > done and _is_heading(rows[first - 1], rows[first], columns):
            first -= 1
        while at < len(rows) and _is_last_line(rows[at], rows[at - 1], columns):
            at += 1
        typed = [
            Rule(row[0].middle, row[0].left, row[-1].right) for row in rows[start:stop] if _is_dashes(row)
        ]
        yield from rows[done:first]
        yield _table(
            [*rows[first:start], *body, *rows[stop:at]], columns, sorted([*rules, *typed]) if typed else rules
        )
        done = at
    yield from rows[done:]


def _extent(rows: Sequence[Row], start: int, rules: Sequence[Rule]) -> tuple[int, int]:
    """Return the first and the stop of the rows from `start` that may be one table."""
    widest, stop = rows[start], start + 1
    if _CAPTION.match(widest[0].text):
        return start, stop
    for at in range(start + 1, len(rows)):
        row, above = rows[at], rows[at - 1][0]
        gap = (above.base - row[0].base) / above.height
        if gap > _PADDED_ROW_GAP or at - stop > _MOST_LONE_ROWS:
            break
        if gap > _ROW_GAP and not _is_padded(row, widest, between(rules, row[0].base, above.base)):
            break
        if _is_dashes(row):
            continue
        if _CAPTION.match(row[0].text) or (_is_running_text(row, widest) and not _is_label(rows, at, widest)):
            break
        if len(row) > 1:
            widest, stop = max(widest, row, key=len), at + 1
    while len(rows[start]) == 1 or _is_running_text(rows[start], widest):
        start += 1
    return start, stop


def _is_padded(row: Row, widest: Row, rules: Sequence[Rule]) -> bool:
    """Tell a row that stands far from the last but in its columns, with at most one rule between."""
    parting = [rule for rule in rules if rule.start < widest[0].right and widest[-1].left < rule.stop]
    is_aligned = all(
        any(abs(each.left - other.left) < 1 or abs(each.right - other.right) < 1 for other in widest)
        for each in row
    )
    return is_aligned and (len(parting) == 1 or (not parting and len(row) == len(widest) > 2))


def _is_dashes(row: Row) -> bool:
    """Tell a rule that is typed, as in a report for a line printer."""
    return not row[0].text.strip("-=_ ") and all(
        len(each.text) > 3 and not each.text.strip("-=_ ") for each in row
    )


def _is_running_text(row: Row, widest: Row) -> bool:
    if len(row) > 2 or len(row) >= len(widest):
        return False
    text = row[-1]
    crossed = [each for each in widest if each.left < text.right and text.left < each.right]
    return len(crossed) > 1 and (crossed[0] is widest[0] or len(text.words) > 7)


def _is_label(rows: Sequence[Row], at: int, widest: Row) -> bool:
    """Tell the long label of a section, after which the table goes on in the same columns."""
    row, after = rows[at], rows[at + 1] if at + 1 < len(rows) else []
    if len(row) > 1 or len(after) < max(len(widest), 3) or row[0].text.endswith("."):
        return False
    is_aligned = all(
        one.left < other.right and other.left < one.right for one, other in zip(after, widest, strict=False)
    )
    return is_aligned and is_figure(after[-1].text)


def _is_heading(row: Row, below: Row, columns: Columns) -> bool:
    """Tell a line of the header that has one heading only."""
    text = row[0]
    if len(row) > 1 or text.base - below[0].base > 2 * text.height or _CAPTION.match(text.text):
        return False
    if is_staggered(text, below[0]) and len(columns.crossed(text)) == 1:
        return True
    is_alike = abs(text.height - below[0].height) < 0.2 * text.height and len(text.words) < 8
    return (
        is_alike
        and columns.rights[0] < text.left
        and text.right < columns.rights[-1] + 2 * text.height
        and (len(columns.crossed(text)) == 1 or below[0].left > columns.rights[0] or len(columns) > 3)
    )


def _is_last_line(row: Row, above: Row, columns: Columns) -> bool:
    """Tell the end of a cell that wraps in the last row."""
    text = row[0]
    if len(row) > 1 or above[0].base - text.base > 1.4 * text.height or len(columns.crossed(text)) != 1:
        return False
    is_under = any(abs(each.left - text.left) < 1.5 * text.height and len(each.words) > 1 for each in above)
    return is_staggered(above[0], text) or (is_under and (text.text[:1].islower() or columns.index(text) > 0))


def _table(rows: list[Row], columns: Columns, rules: Sequence[Rule]) -> Table:
    left, right = columns.lefts[0], columns.rights[-1]
    rules = [
        rule
        for rule in between(rules, rows[-1][0].base, rows[0][0].base)
        if left < rule.stop and rule.start < right
    ]
    count = header_lines(rows, rules, columns)
    if count > 1 and len(body := [row for row in rows[count:] if len(row) > 1]) > 1:
        columns = Columns([max(rows[:count][::-1], key=len), *body])
    cells, height = header_cells([columns.split(row, is_header=True) for row in rows[:count]], columns, rules)
    lines = [Line([(columns.index(each), each) for each in columns.split(row)]) for row in rows[count:]]
    across = [rule for rule in rules if rule.stop - rule.start > 0.7 * (right - left)]
    for number, record in enumerate(_records(lines, across), height):
        row = range(number, number + 1)
        cells += [Cell(row, range(at, at + 1), stretches) for at, stretches in contents(record).items()]
    return Table(cells, len(columns), height)


def _records(lines: Sequence[Line], rules: Sequence[Rule]) -> Iterator[Record]:
    """Where most rows have a rule or a stripe between them, what lies between two is one row."""
    bands = [[line] for line in lines[:1]]
    for upper, lower in pairwise(lines):
        if between(rules, lower.base + lower.height / 4, upper.base):
            bands.append([])
        bands[-1].append(lower)
    guessed = [records(band) if len(band) > 1 else [band] for band in bands]
    is_ruled = len(bands) > 2 and 2 * len(bands) > sum(map(len, guessed))
    for band, guess in zip(bands, guessed, strict=True):
        yield from rows_in_band(band) if is_ruled and len(guess) > 1 else guess
