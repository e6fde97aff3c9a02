"""One sheet's cells, kept so that any page of them is quick to reach. Runs in the worker."""

import pickle
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from lookonly._core.properties import cached_property
from lookonly._formats.spreadsheet.extras import MOST_COLUMNS, Extras, Place
from lookonly._views.tables.header_row import column_names, find_layout, has_second_header, is_total
from lookonly._views.tables.rows import cell_text, csv_line

Row = tuple[int, list[Any]]
"""A row's number, and its cells up to the last in use.

An empty cell is "", and what is shown in place of a value is in a tuple.
"""

_BLOCK_CELLS = 4096
_ROWS_JUDGED = 100
_LARGEST_EXACT = 2.0**53


class Sheet:
    """The rows that hold something, in pickled blocks: a fifth of what they would weigh as objects.

    Attributes:
        left: The index of the first column in use, with which every row begins.
        width: Columns from there to the last in use.
        height: How many rows hold something.
        last: The number of the last of those.
    """

    def __init__(self, grid: Iterable[list[Any]], columns: Sequence[int], extras: Extras) -> None:
        """`grid` gives those `columns` of every row from the first."""
        self.extras = extras
        shown = {**extras.errors, **extras.formulas}
        shown = {place: text for place, text in shown.items() if place[1] < MOST_COLUMNS}
        used = [*(column for _, column in shown), *columns[:1], *columns[-1:]] or [0]
        self.left, self.width = min(used), max(used) - min(used) + 1
        self.height = self.last = 0
        self._firsts: list[int] = []
        self._blocks: list[bytes] = []
        self._comments: dict[int, list[str]] = {}
        for (row, _), comment in sorted(extras.comments.items()):
            self._comments.setdefault(row + 1, []).append(comment)
        rows = self._merged(grid, columns, shown)
        while block := list(islice(rows, _BLOCK_CELLS // self.width + 16)):
            self._firsts.append(block[0][0])
            self._blocks.append(pickle.dumps(block))
            self.height, self.last = self.height + len(block), block[-1][0]

    @property
    def weight(self) -> int:
        extras = self.extras
        return sum(map(len, self._blocks)) + 250 * sum(
            map(len, (extras.errors, extras.formulas, extras.comments))
        )

    def rows(self, start: int = 1) -> Iterator[Row]:
        for block in self._blocks[max(bisect_right(self._firsts, start) - 1, 0) :]:
            yield from (row for row in pickle.loads(block) if row[0] >= start)

    def lines(self, start: int) -> Iterator[tuple[int, str]]:
        """Yield rows as CSV. Those of the table are at least as wide as its first."""
        top, _, first_row = self.table
        for number, cells in self.rows(start):
            values = list(map(shown_value, cells))
            if number >= top:
                values += [None] * (len(first_row) - len(values))
            yield number, " ".join([csv_line(values), *self._comments.get(number, ())])

    @cached_property
    def table(self) -> tuple[int, bool, list[Any]]:
        """The number of the table's first row, whether that is a header, and its cells as shown."""
        numbers: list[int] = []
        rows: list[list[object]] = []
        for number, cells in islice(self.rows(), _ROWS_JUDGED):
            if numbers and number > numbers[-1] + 1:  # one empty row stands for any gap
                numbers.append(number - 1)
                rows.append([])
            numbers.append(number)
            rows.append([None if type(cell) is tuple else value_of(cell) for cell in cells[:1000]])
        if not rows:
            return 1, False, []
        first, has_header = find_layout(rows)
        cells = next(self.rows(numbers[first]))[1]
        return numbers[first], has_header, list(map(shown_value, cells))

    @cached_property
    def columns(self) -> dict[int, str]:
        """The names of the table's columns, by index in a row, without those that are wholly empty."""
        top, has_header, first_row = self.table
        names = [("" if cell is None else cell_text(cell)) for cell in first_row] if has_header else []
        unused = {at for at in range(self.width) if at >= len(first_row) or first_row[at] is None}
        for _, cells in self.rows(top):
            if not unused:
                break
            unused.difference_update(at for at, cell in enumerate(cells) if cell != "")
        kept = [at for at in range(self.width) if at not in unused]
        return dict(zip(kept, column_names(names[at] if at < len(names) else "" for at in kept), strict=True))

    def body(self) -> Iterator[Sequence[object]]:
        """Yield the values under the header, in the order of `columns`."""
        top, has_header, _ = self.table
        for _, cells in self.rows(top + has_header):
            if cells:  # else it has only a comment
                chosen = (cells[at] if at < len(cells) else "" for at in self.columns)
                yield [None if type(cell) is tuple else value_of(cell) for cell in chosen]

    def doubts(self) -> list[str]:
        """Name the rows that are counted as data but may not be."""
        top, has_header, _ = self.table
        below = [(number, list(map(shown_value, cells))) for number, cells in islice(self.rows(top + 1), 20)]
        doubts = []
        if has_header and not self.extras.formulas and has_second_header([cells for _, cells in below]):
            doubts.append(f"Row {below[0][0]} looks like units or a second header; it was kept as data.")
        if any(is_total(list(map(shown_value, cells))) for _, cells in self.rows(self.last)):
            doubts.append(f"Row {self.last} looks like a total; it was kept as data.")
        return doubts

    def _merged(
        self, grid: Iterable[list[Any]], columns: Sequence[int], shown: dict[Place, str]
    ) -> Iterator[Row]:
        patches: dict[int, dict[int, object]] = {number: {} for number in self._comments}
        for (row, column), text in shown.items():
            patches.setdefault(row + 1, {})[column - self.left] = (text,)
        places = [column - self.left for column in columns]
        is_in_place = places == list(range(len(places)))
        for number, cells in enumerate(grid, 1):
            if number in patches or cells.count("") < len(cells):
                cells, patch = _trimmed(cells), patches.pop(number, {})
                if not is_in_place:
                    cells, patch = [], dict(zip(places, cells, strict=False)) | patch
                yield number, _patched(cells, patch)
        for number in sorted(patches):
            yield number, _patched([], patches[number])


def value_of(cell: object) -> object:
    """A sheet stores every number as a float, and calamine gives "" for nothing."""
    if type(cell) is float:
        return int(cell) if cell.is_integer() and abs(cell) <= _LARGEST_EXACT else cell
    return None if cell == "" else cell


def shown_value(cell: object) -> object:
    return cell[0] if type(cell) is tuple else value_of(cell)


def _patched(cells: list[Any], patch: dict[int, object]) -> list[Any]:
    cells += [""] * (max(patch, default=-1) + 1 - len(cells))
    for at, cell in patch.items():
        cells[at] = cell
    return cells


def _trimmed(cells: list[Any]) -> list[Any]:
    end = len(cells)
    # One stray cell can make a sheet thousands of columns wide, so go back in strides.
    for stride in (256, 1):
        while end >= stride and cells[end - stride : end].count("") == stride:
            end -= stride
    return cells[:end]
