"""What a sheet holds that calamine leaves out or gives as an empty cell."""

import datetime
from collections.abc import Iterable

from lookonly._core.wording import counted, listed
from lookonly._views.markup import one_line
from lookonly._views.omissions import Omission

Place = tuple[int, int]
"""A row and a column, both from 0."""

MOST_ROWS, MOST_COLUMNS = 1 << 20, 1 << 14
_NAMED = 8


class Extras:
    """Gathered by a scan of the sheet's own records.

    Attributes:
        errors: Such as `#DIV/0!`.
        formulas: Those that have no stored value, with their `=`.
        comments: Each with its author.
        merges: Ranges such as `A1:C1`.
        hidden: Rows and columns, in words.
        notes: Anything else that a reader should know.
    """

    def __init__(self) -> None:
        self.errors: dict[Place, str] = {}
        self.formulas: dict[Place, str] = {}
        self.comments: dict[Place, str] = {}
        self.merges: list[str] = []
        self.hidden: list[str] = []
        self.omissions: list[Omission] = []

    def add_comment(self, place: Place, author: str, text: str) -> None:
        by = f" by {one_line(author)}" if author.strip() else ""
        self.comments[place] = f"[comment on {cell_name(place)}{by}: {one_line(text)}]"

    def hide(self, rows: Iterable[int], columns: Iterable[int]) -> None:
        for noun, indexes, name in (
            ("row", rows, lambda row: str(row + 1)),
            ("column", columns, column_name),
        ):
            runs: list[list[int]] = []
            for index in sorted(set(indexes)):
                if runs and runs[-1][1] == index - 1:
                    runs[-1][1] = index
                else:
                    runs.append([index, index])
            spans = ["-".join(map(name, sorted(set(run)))) for run in runs]
            if spans:
                self.hidden.append(f"{noun}{'s' * (runs[0][0] != runs[-1][1])} {listed(spans, _NAMED)}")


def early_date(days: float, from_1904: bool) -> object:
    """Return what a negative number means in a cell that is formatted as a date or a time."""
    epoch = datetime.datetime(1904, 1, 1) if from_1904 else datetime.datetime(1899, 12, 30)
    try:
        span = datetime.timedelta(seconds=round(days * 86_400))
        return span if days > -1 else epoch + span if span.seconds else (epoch + span).date()
    except OverflowError:
        return days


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
