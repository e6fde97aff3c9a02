"""Finds where a table begins on a sheet, and joins a header of several rows. Runs in the worker."""

from collections.abc import Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from lookonly._formats.spreadsheet.places import Area
from lookonly._formats.spreadsheet.sheet import Sheet, shown_value, value_of
from lookonly._views.tables.header_row import Cells, filled, find_layout, is_blank, kind_of
from lookonly._views.tables.rows import cell_text

ROWS_COMPARED = 20
_ROWS_JUDGED = 100
_COLUMNS_JUDGED = 1000
_MOST_HEADER_ROWS = 4


class Head(NamedTuple):
    """The number of a table's first row, how many rows its header has, and a label for each column."""

    top: int
    height: int = 0
    labels: tuple[str, ...] = ()


def find_head(sheet: Sheet, area: Area, titles: bool = True, header: bool | None = None) -> Head:
    """With `titles`, rows above the header are passed over. `header` says that it has one row, or none."""
    numbers: list[int] = []
    rows: list[Cells] = []
    for number, values in sample(sheet, area, _ROWS_JUDGED):
        if numbers and number > numbers[-1] + 1:  # one empty row stands for any gap
            numbers.append(number - 1)
            rows.append([])
        numbers.append(number)
        rows.append(values)
    if not rows:
        return Head(area.top)
    first, has_header = find_layout(rows, titles)
    if header is None:
        merges = [each for each in sheet.extras.merges if numbers[0] <= each.top <= numbers[-1]]
        for at in range(len(rows) if titles else first + 1):
            if at > first and filled(rows[at - 1]) > 1:
                break
            levels = _levels(rows[at:], numbers[at], area.left, merges)
            if len(levels) > 1 and at + len(levels) > first:
                return Head(numbers[at], len(levels), _joined(levels))
    if not (has_header if header is None else header):
        return Head(numbers[first])
    _, cells = next(sheet.rows(area._replace(top=numbers[first])))
    # A link's address is no part of a name, but an error is all that its cell has.
    labels = (shown_value(cell) if value_of(cell) is None else value_of(cell) for cell in cells)
    return Head(numbers[first], 1, tuple(map(cell_text, labels)))


def sample(sheet: Sheet, area: Area, most: int = ROWS_COMPARED) -> list[tuple[int, Cells]]:
    """Return the first rows of an area, as numbers and values."""
    rows = islice(sheet.rows(area), most)
    return [(number, list(map(value_of, cells[:_COLUMNS_JUDGED]))) for number, cells in rows]


def kind(cell: object) -> str:
    """As `kind_of`, but a dash or any other bare sign stands for a missing value."""
    return "absent" if isinstance(cell, str) and not any(map(str.isalnum, cell)) else kind_of(cell)


def column_kinds(rows: Sequence[Cells]) -> dict[int, str]:
    """Return what most of each column's cells are: "number", "moment" or "text"."""
    kinds: dict[int, list[str]] = {}
    for row in rows:
        for at, cell in enumerate(row):
            if cell is not None and (each := kind(cell)) != "absent":
                kinds.setdefault(at, []).append(each)
    return {at: max(("number", "moment", "text"), key=found.count) for at, found in kinds.items()}


def contrast(row: Cells, below: Sequence[Cells]) -> tuple[int, int]:
    """Count the columns of numbers or dates in which `row` has a label, and those where it has one more."""
    years = [cell for cell in row if is_year(cell)]
    names_years = len(years) > 1 and all(
        0 < abs(int(str(later)) - int(str(earlier))) <= 10 for earlier, later in pairwise(years)
    )
    unlike = alike = 0
    for at, usual in column_kinds(below).items():
        if usual != "text" and at < len(row) and kind(row[at]) != "absent":
            is_label = kind(row[at]) != usual or (
                names_years
                and is_year(row[at])
                and not all(is_year(other[at]) for other in below if at < len(other))
            )
            unlike, alike = unlike + is_label, alike + (not is_label)
    return unlike, alike


def is_year(cell: object) -> bool:
    text = str(cell).strip()
    return len(text) == 4 and text.isdecimal() and 1900 <= int(text) <= 2100


def _levels(rows: Sequence[Cells], top: int, left: int, merges: Sequence[Area]) -> list[Cells]:
    """Return the rows of a header that begins here, each label spread over the columns that it heads."""
    levels: list[Cells] = []
    for at in range(min(_MOST_HEADER_ROWS - 1, len(rows) - 2)):
        upper, lower = rows[at], rows[at + 1]
        own = [each for each in merges if each.top <= top + at == each.bottom and each.left >= left]
        spans = [range(each.left - left, each.right - left + 1) for each in own if each.right > each.left]
        groups = _merged_groups(rows[: at + 1], lower, spans) or _repeated_groups(upper, lower)
        if not groups:
            break
        below = [row for row in rows[at + 2 : at + 2 + ROWS_COMPARED] if row]
        unlike, alike = contrast(lower, below)
        # Over columns of text, the sign of a second row is that it is empty under the other labels.
        others = [each for each, cell in enumerate(upper) if not is_blank(cell) and each not in groups]
        is_inset = bool(others) and all(is_blank(_cell(lower, each)) for each in others)
        if alike or not (unlike or is_inset or _repeated_groups(upper, lower)):
            break
        width = max(len(upper), max(groups) + 1)
        levels.append([groups.get(each, _cell(upper, each)) for each in range(width)])
    return [*levels, rows[len(levels)]]


def _merged_groups(above: Sequence[Cells], lower: Cells, spans: Sequence[range]) -> dict[int, object]:
    """Return the merged label that is over each column."""
    upper = above[-1]
    spans = [each for each in spans if not is_blank(_cell(upper, each.start))]
    spans = [each for each in spans if filled(lower[each.start : each.stop]) > 1]
    if not spans:
        return {}
    first = next(at for at, cell in enumerate(lower) if not is_blank(cell))
    has_stub = any(not is_blank(cell) for row in above for cell in row[: spans[0].start])
    if len(spans) == 1 and spans[0].start <= first and not (has_stub or spans[0].start):
        # From the first column, a lone merge is a title, unless labels beside it reach down.
        beside = [at for at in range(spans[0].stop, len(upper)) if not is_blank(upper[at])]
        if not beside or not all(is_blank(_cell(lower, at)) for at in beside):
            return {}
    return {at: upper[span.start] for span in spans for at in span}


def _repeated_groups(upper: Cells, lower: Cells) -> dict[int, object]:
    """Likewise without merges, where the lower labels repeat and each repeat has one label over it."""
    labels = {at: cell for at, cell in enumerate(lower) if not is_blank(cell)}
    order = list(labels.values())
    if len(set(order)) == len(order) or not 1 < filled(upper) <= len(order):
        return {}
    opening = next(label for label in order if order.count(label) > 1)
    starts = [at for at, label in labels.items() if label == opening]
    groups: dict[int, object] = {}
    for start, stop in pairwise([*starts, starts[-1] + starts[1] - starts[0]]):
        over = [cell for cell in upper[start:stop] if not is_blank(cell)]
        columns = [at for at in range(start, stop) if at in labels]
        if len(over) != 1 or len(columns) < 2:
            return {}
        groups |= dict.fromkeys(columns, over[0])
    return groups


def _joined(levels: Sequence[Cells]) -> tuple[str, ...]:
    columns = ([cell_text(_cell(row, at)) for row in levels] for at in range(max(map(len, levels))))
    return tuple(" ".join(" ".join(dict.fromkeys(labels)).split()) for labels in columns)


def _cell(row: Cells, at: int) -> object:
    return row[at] if at < len(row) else None
