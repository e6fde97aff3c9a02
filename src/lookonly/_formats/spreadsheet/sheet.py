"""One sheet's cells, kept so that any page of them is quick to reach. Runs in the worker."""

import pickle
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from operator import itemgetter
from typing import Any, TypeVar

from lookonly._formats.spreadsheet.extras import Extras
from lookonly._formats.spreadsheet.places import MOST_COLUMNS, Area, Place, cell_name
from lookonly._views import markup
from lookonly._views.tables.rows import cell_text

T = TypeVar("T")
Row = tuple[int, list[Any]]
"""A row's number, and its cells up to the last in use.

An empty cell is "". One that is shown as more than its value is a tuple of what is shown and the value.
"""

_BLOCK_CELLS = 4096
_LARGEST_EXACT = 2.0**53
_MOST_DERIVED = 256


class Sheet:
    """The rows that hold something, in pickled blocks: a fifth of what they would weigh as objects.

    Attributes:
        area: The rectangle in use. Every row begins at its left edge.
        comments: By the number of their row.
        links: The addresses that say more than their cell's text.
    """

    def __init__(self, grid: Iterable[list[Any]], columns: Sequence[int], extras: Extras) -> None:
        """`grid` gives those `columns` of every row from the first."""
        self.extras = extras
        self.links: dict[Place, str] = {}
        self.comments: dict[int, list[str]] = {}
        for (row, _), comment in sorted(extras.comments.items()):
            self.comments.setdefault(row + 1, []).append(comment)
        shown = {**extras.errors, **extras.uncalculated}
        shown = {place: text for place, text in shown.items() if place[1] < MOST_COLUMNS}
        used = [*(column for _, column in shown), *columns[:1], *columns[-1:]] or [0]
        self._left = min(used)
        self._numbers = array("I")
        self._firsts: list[int] = []
        self._blocks: list[bytes] = []
        self._unpacked: tuple[int, list[Row]] = (-1, [])
        self._derived: dict[Hashable, Any] = {}
        rows, last = self._marked(self._merged(grid, columns, shown)), 0
        while block := list(islice(rows, _BLOCK_CELLS // (max(used) - min(used) + 1) + 16)):
            self._firsts.append(block[0][0])
            self._blocks.append(pickle.dumps(block))
            self._numbers.extend([number for number, cells in block if cells])
            last = block[-1][0]
        self.area = Area(self._firsts[0] if last else 1, min(used), last, max(used))

    @property
    def weight(self) -> int:
        return sum(map(len, self._blocks)) + 4 * len(self._numbers) + self.extras.weight

    def derived(self, key: Hashable, make: Callable[[], T]) -> T:
        """Cache something that refers to the sheet, and so must not outlive it."""
        if key not in self._derived:
            if len(self._derived) > _MOST_DERIVED:
                self._derived.clear()
            self._derived[key] = make()
        kept: T = self._derived[key]
        return kept

    def rows(self, area: Area, words: Sequence[bytes] = (), commented: bool = False) -> Iterator[Row]:
        """Yield the rows that hold something in an area, from its left edge. They must not be changed.

        With `words`, in lower case, blocks that hold none of them are passed over.
        """
        start, stop = max(area.left - self._left, 0), max(area.right - self._left + 1, 0)
        is_cropped = self._is_cropped(area)
        first = max(bisect_right(self._firsts, area.top) - 1, 0)
        for index in range(first, bisect_right(self._firsts, area.bottom)):
            if words and not any(map(self._blocks[index].lower().__contains__, words)):
                continue
            if self._unpacked[0] != index:
                self._unpacked = index, pickle.loads(self._blocks[index])
            block = self._unpacked[1]
            begin = bisect_left(block, area.top, key=itemgetter(0))
            for number, cells in block[begin : bisect_right(block, area.bottom, key=itemgetter(0))]:
                if is_cropped:
                    cells = _trimmed(cells[start:stop])
                if cells or (commented and not is_cropped):
                    yield number, cells

    def numbers(self, area: Area) -> Sequence[int]:
        """Return the numbers of the rows that hold something in an area."""
        if self._is_cropped(area):
            return [number for number, _ in self.rows(area)]
        return self._numbers[bisect_left(self._numbers, area.top) : bisect_right(self._numbers, area.bottom)]

    def used_columns(self, area: Area, known: Iterable[int] = ()) -> list[int]:
        """Return the indexes in a row of the columns that hold something in an area, or are `known` to."""
        width = area.right - area.left + 1
        unused = set(range(width)).difference(known)
        for _, cells in self.rows(area):
            if not unused:
                break
            looked = unused if len(unused) < len(cells) else range(len(cells))
            unused.difference_update([at for at in looked if at < len(cells) and cells[at] != ""])
        return [at for at in range(width) if at not in unused]

    def _is_cropped(self, area: Area) -> bool:
        return area.left > self._left or area.right < self.area.right

    def _merged(
        self, grid: Iterable[list[Any]], columns: Sequence[int], shown: dict[Place, str]
    ) -> Iterator[Row]:
        patches: dict[int, dict[int, object]] = {number: {} for number in self.comments}
        for (row, column), text in shown.items():
            patches.setdefault(row + 1, {})[column - self._left] = (text, None)
        places = [column - self._left for column in columns]
        is_in_place = places == list(range(len(places)))
        for number, cells in enumerate(grid, 1):
            if is_in_place and cells and cells[-1] != "" and number not in patches:
                yield number, cells
            elif number in patches or cells.count("") < len(cells):
                cells, patch = _trimmed(cells), patches.pop(number, {})
                if not is_in_place:
                    cells, patch = [], dict(zip(places, cells, strict=False)) | patch
                yield number, patched(cells, patch)
        for number in sorted(patches):
            yield number, patched([], patches[number])

    def _marked(self, rows: Iterator[Row]) -> Iterator[Row]:
        """Add what calamine drops: marks, links, and the units in a column that has several."""
        extras = self.extras
        units = {
            (number - 1, column): each
            for column, formats in extras.units.items()
            if len({each.unit for each in formats} - {"%"}) > 1
            for each, numbers in formats.items()
            if each.unit != "%"
            for number in numbers
        }
        marked: dict[int, list[int]] = {}
        for row, column in {*extras.values, *extras.struck, *extras.links, *units}:
            marked.setdefault(row + 1, []).append(column - self._left)
        addresses = {address: place for place, address in reversed(extras.links.items())}
        for number, cells in rows:
            for at in marked.get(number, ()):
                if 0 <= at < len(cells) and cells[at] != "" and type(cells[at]) is not tuple:
                    place = number - 1, at + self._left
                    value = value_of(extras.values.get(place, cells[at]))
                    text = units[place].with_unit(cell_text(value)) if place in units else cell_text(value)
                    if place in extras.struck:
                        text = markup.emphasised([("~~", text)])
                        value = text if isinstance(value, str) else value
                    if address := extras.links.get(place):
                        addresses.pop(address, None)
                        if (linked := markup.link(text, address)) != text:
                            text, self.links[place] = linked, address
                    cells[at] = value if text == cell_text(value) else (text, value)
            yield number, cells
        for address, place in addresses.items():  # on empty cells
            extras.add_object("link", cell_name(place), address)


def value_of(cell: Any) -> object:
    """A sheet stores every number as a float, and calamine gives "" for nothing."""
    if type(cell) is float:
        return int(cell) if cell.is_integer() and abs(cell) <= _LARGEST_EXACT else cell
    return None if cell == "" else cell[1] if type(cell) is tuple else cell


def shown_value(cell: object) -> object:
    return cell[0] if type(cell) is tuple else value_of(cell)


def patched(cells: list[Any], patch: Mapping[int, object]) -> list[Any]:
    cells = cells + [""] * (max(patch, default=-1) + 1 - len(cells))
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
