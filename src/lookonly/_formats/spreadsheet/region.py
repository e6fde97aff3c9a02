"""A table on a sheet as columns and values. Runs in the worker."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lookonly._core.properties import cached_property
from lookonly._formats.spreadsheet.headers import is_year, sample
from lookonly._formats.spreadsheet.layout import Layout, sheet_layouts, stacked, whole
from lookonly._formats.spreadsheet.places import Area, Choice
from lookonly._formats.spreadsheet.sheet import Sheet, value_of
from lookonly._views.tables.header_row import column_names


class Fill(NamedTuple):
    """A value that is merged over several rows. `at` is its index in a row."""

    top: int
    bottom: int
    at: int
    value: object


class Region:
    """The cells that a `Choice` means.

    Attributes:
        columns: The names of the columns that are not wholly empty, by index in a row.
        siblings: The other tables that were found with it.
    """

    def __init__(self, sheet: Sheet, choice: Choice) -> None:
        self.sheet = sheet
        self.choice = choice
        self.layout, self.siblings = _chosen(sheet, choice)
        self.body = self.layout.body
        labels = self.layout.head.labels
        known = [at for at, label in enumerate(labels) if label.strip()]
        known += (each.at for each in self.merged[0])
        kept = sheet.used_columns(self.body, known)
        names = column_names(labels[at] if at < len(labels) else "" for at in kept)
        self.columns = dict(zip(kept, names, strict=True))

    @cached_property
    def count(self) -> int:
        return len(self.sheet.numbers(self.body))

    @cached_property
    def units(self) -> dict[int, dict[str, list[int]]]:
        """By column, the numbers of the rows that have each unit."""
        units: dict[int, dict[str, list[int]]] = {}
        for at in self.columns:
            for each, numbers in self.sheet.extras.units.get(self.body.left + at, {}).items():
                if own := numbers[
                    bisect_left(numbers, self.body.top) : bisect_right(numbers, self.body.bottom)
                ]:
                    units.setdefault(at, {}).setdefault(each.unit, []).extend(own)
        return units

    @cached_property
    def added(self) -> dict[str, dict[int, str]]:
        """Columns for what a value cannot hold, its link or one of several units: text by row number."""
        added: dict[str, dict[int, str]] = {}
        for at, units in self.units.items():
            if len(units.keys() - {"%"}) > 1:
                by_row = {number: unit for unit, numbers in units.items() for number in numbers}
                added[f"{self.columns[at]} unit"] = by_row
        for (row, column), address in sorted(self.sheet.links.items()):
            if self.body.holds((row, column)):
                added.setdefault(f"{self.columns[column - self.body.left]} link", {})[row + 1] = address
        names = column_names([*self.columns.values(), *added])[len(self.columns) :]
        return dict(zip(names, added.values(), strict=True))

    @cached_property
    def merged(self) -> tuple[list[Fill], list[Fill]]:
        """The labels that are merged down, and the amounts, which a sum must count only once."""
        labels: list[Fill] = []
        amounts: list[Fill] = []
        for merge in sorted(self.sheet.extras.merges):
            at = merge.left - self.body.left
            # A range may begin below the cell that holds the label.
            top = max(merge.top + 1, self.body.top)
            is_heading = self.layout.head.height and merge.top <= self.layout.head.top
            if is_heading or top > merge.bottom or not self.body.holds((top - 1, merge.left)):
                continue
            for _, (value, *_) in sample(self.sheet, Area(merge.top, merge.left, merge.top, merge.left), 1):
                is_amount = type(value) in (int, float) and merge.left > self.sheet.area.left
                fill = Fill(top, merge.bottom, at, value)
                (amounts if is_amount and not is_year(value) else labels).append(fill)
        return labels, amounts

    def rows(self) -> Iterator[tuple[int, list[object]]]:
        """Yield the number and the values of each row under the header: `columns`, then `added`."""
        kept, added = list(self.columns), list(self.added.values())
        width = kept[-1] + 1 if kept else 0
        waiting = self.merged[0][::-1]
        fills: list[Fill] = []
        for number, cells in self.sheet.rows(self.body):
            if len(kept) < width:
                values = [value_of(cells[at]) if at < len(cells) else None for at in kept]
            else:
                values = list(map(value_of, cells)) + [None] * (width - len(cells))
            while waiting and waiting[-1].top <= number:
                fills.append(waiting.pop())
            if fills:
                fills = [each for each in fills if each.bottom >= number]
                for each in fills:
                    if values[at := bisect_left(kept, each.at)] is None:
                        values[at] = each.value
            if added:
                values += [column.get(number) for column in added]
            yield number, values


def region_of(sheet: Sheet, choice: Choice) -> Region:
    return sheet.derived(choice, lambda: Region(sheet, choice))


def _chosen(sheet: Sheet, choice: Choice) -> tuple[Layout, Sequence[Layout]]:
    if choice.area:
        area = choice.area._replace(top=choice.area.top + (choice.skip or 0)).within(sheet.area)
        return whole(sheet, area, False, choice.header), ()
    found = sheet_layouts(sheet)
    layout = found[choice.number]
    if choice.header is not None or choice.skip is not None:
        area = layout.area if choice.number else sheet.area
        if choice.skip is not None:
            area = area._replace(top=(area.top if choice.number else 1) + choice.skip)
        titles = choice.skip is None and not choice.number
        if choice.header is False or choice.number:
            return whole(sheet, area, titles, choice.header), ()
        area = area._replace(left=layout.area.left, right=layout.area.right)
        layout, *below = stacked(sheet, area, titles, choice.header)
        return layout, [*below, *(each for each in found if each.area.left > area.right)]
    return layout, [each for each in found if each is not layout]
