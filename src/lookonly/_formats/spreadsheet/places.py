"""Cells and rectangles of cells, and their names."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lookonly._core.wording import counted, listed

Place = tuple[int, int]
"""A row and a column, both from 0."""

MOST_ROWS, MOST_COLUMNS = 1 << 20, 1 << 14
_CORNER = re.compile(r"\$?([A-Za-z]{1,3})?\$?([1-9][0-9]{0,6})?")
_RUNS_NAMED = 8


class Area(NamedTuple):
    """A rectangle with its edges included: rows by their numbers, from 1, and columns from 0."""

    top: int = 1
    left: int = 0
    bottom: int = MOST_ROWS
    right: int = MOST_COLUMNS - 1

    def __str__(self) -> str:
        return f"{column_name(self.left)}{self.top}:{column_name(self.right)}{self.bottom}"

    def within(self, other: "Area") -> "Area":
        top, left = max(self.top, other.top), max(self.left, other.left)
        return Area(top, left, min(self.bottom, other.bottom), min(self.right, other.right))

    def holds(self, place: Place) -> bool:
        return self.top <= place[0] + 1 <= self.bottom and self.left <= place[1] <= self.right


class Named(NamedTuple):
    """A table or a range that the workbook names. `header` is None where it does not say."""

    name: str
    sheet: str
    area: Area
    header: bool | None = None


class Choice(NamedTuple):
    """Which cells of a sheet make a table, and what overrules our reading of them.

    Attributes:
        number: Its index among the tables that are found there, unless `area` is given.
        skip: Rows to pass over, from the top of the sheet, the area or a later table.
    """

    number: int = 0
    area: Area | None = None
    header: bool | None = None
    skip: int | None = None


def area_of(text: str) -> Area | None:
    """Read `A1:D20`, `$B$2`, `A:C`, `3:9` or `A5:C`."""
    first, colon, last = text.strip().partition(":")
    start, end = _CORNER.fullmatch(first), _CORNER.fullmatch(last if colon else first)
    if not (start and end and start.lastindex and end.lastindex) or not (colon or all(start.groups())):
        return None
    top, bottom = sorted((int(start[2] or 1), int(end[2] or MOST_ROWS)))
    left, right = sorted((column_index(start[1] or "A"), column_index(end[1] or "XFD")))
    return Area(top, left, bottom, right) if right < MOST_COLUMNS else None


def reference(text: str) -> tuple[str, Area] | None:
    """Read `Q2!A1:D20` or `'Q1 sales'!A1:D20`. The sheet is "" if it is not given."""
    sheet, _, cells = text.rpartition("!")
    if len(sheet) > 1 and sheet[0] == sheet[-1] == "'":
        sheet = sheet[1:-1].replace("''", "'")
    area = area_of(cells)
    return (sheet, area) if area else None


def column_name(column: int) -> str:
    name = ""
    while column >= 0:
        name = chr(ord("A") + column % 26) + name
        column = column // 26 - 1
    return name


def column_index(name: str) -> int:
    index = 0
    for letter in name.upper():
        index = index * 26 + ord(letter) - ord("A") + 1
    return index - 1


def cell_name(place: Place) -> str:
    return f"{column_name(place[1])}{place[0] + 1}"


def tally(places: Iterable[Place], noun: str) -> str:
    """Write "3 formulas (first at B2)"."""
    places = list(places)
    return f"{counted(len(places), noun)} ({'first ' * (len(places) > 1)}at {cell_name(min(places))})"


def runs_of(numbers: Iterable[int]) -> list[tuple[int, int]]:
    """Return the first and last of each run of consecutive numbers, which must come in order."""
    runs: list[tuple[int, int]] = []
    for number in numbers:
        if runs and runs[-1][1] == number - 1:
            runs[-1] = runs[-1][0], number
        else:
            runs.append((number, number))
    return runs


def named_rows(numbers: Sequence[int]) -> str:
    """Write "row 4" or "rows 4-6, 9"."""
    spans = (str(first) if first == last else f"{first}-{last}" for first, last in runs_of(numbers))
    return f"row{'s' * (len(numbers) > 1)} {listed(spans, _RUNS_NAMED)}"


def table_name(sheet: str, index: int) -> str:
    return f"{sheet} table {index + 1}"


def unit_name(unit: str) -> str:
    return "% (0.15 is 15%)" if unit == "%" else unit
