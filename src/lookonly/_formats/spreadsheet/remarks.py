"""Says how a table on a sheet was read, and the SQL that reads it otherwise. Runs in the worker."""

from collections.abc import Iterator, Sequence

from lookonly._core.properties import cached_property
from lookonly._core.wording import counted, listed, shortened
from lookonly._formats.spreadsheet import odd_rows
from lookonly._formats.spreadsheet.headers import contrast, sample
from lookonly._formats.spreadsheet.layout import Layout, sheet_layouts
from lookonly._formats.spreadsheet.places import Area, named_rows, table_name, tally, unit_name
from lookonly._formats.spreadsheet.region import Region
from lookonly._formats.spreadsheet.sheet import Sheet, shown_value
from lookonly._views.omissions import Omission
from lookonly._views.tables.header_row import filled
from lookonly._views.tables.quoting import identifier, literal

_NAMED = 6


class Remarks:
    """On the table that SQL calls `name`, which lies on the sheet called `sheet_name`."""

    def __init__(self, region: Region, name: str, sheet_name: str) -> None:
        self._region = region
        self._layout = region.layout
        self._name = name
        self._sheet_name = sheet_name

    @cached_property
    def omissions(self) -> list[Omission]:
        if not self._region.columns:
            return []
        return [
            *self._title(),
            *self._nulls(),
            *self._kept(),
            *self._others(),
            *self._header(),
            *self._cells(),
        ]

    @cached_property
    def odd(self) -> list[tuple[str, Sequence[int]]]:
        """The rows that were kept as data but may not be: a clause on each kind, and their numbers."""
        region = self._region
        totals, repeats = odd_rows.total_rows(region), odd_rows.header_rows(region)
        kinds = (
            (totals, "looks like a total", "look like totals"),
            (repeats, "repeats the header", "repeat the header"),
            (odd_rows.unit_rows(region), "looks like units or a second header", ""),
            (odd_rows.struck_rows(region), "has cells struck out", "have cells struck out"),
        )
        return [
            (f"{named_rows(rows)} {many if rows[1:] else one}", rows) for rows, one, many in kinds if rows
        ]

    def in_brief(self) -> Iterator[str]:
        """For an outline, so that the first query can leave such rows out."""
        for clause, numbers in self.odd:
            condition = odd_rows.condition_without(self._region, numbers)
            yield f"{clause} (for the rest: WHERE {condition})" if condition else clause

    def _kept(self) -> Iterator[Omission]:
        for clause, numbers in self.odd:
            they = "they were" if numbers[1:] else "it was"
            yield Omission(f"R{clause[1:]}; {they} kept as data.", self._without(numbers))

    def _without(self, numbers: Sequence[int]) -> str:
        region, them = self._region, "them" if numbers[1:] else "it"
        if condition := odd_rows.condition_without(region, numbers):
            return f"To leave {them} out: WHERE {condition}"
        above = self._range(self._layout.area._replace(bottom=numbers[0] - 1))
        if len(region.sheet.numbers(region.body._replace(top=numbers[0]))) == len(numbers):
            return f"To leave {them} out: FROM {above}"
        rest = self._range_reader(region.body._replace(top=numbers[0] + 1), "header=false")
        return f"No column tells {them} apart. To go around row {numbers[0]}: FROM {above} and FROM {rest}"

    def _title(self) -> Iterator[Omission]:
        area, head, outer, _ = self._layout
        if not head.height and self._region.choice.header is None:
            what = f"Row {head.top} looks like data, so the columns are numbered."
            yield Omission(what, f"If not: FROM {self._reader('header=true')}")
        skipped = []
        for noun, side, rows in (
            ("title row", f"above row {area.top}", outer._replace(bottom=area.top - 1)),
            ("note row", f"below row {area.bottom}", outer._replace(top=area.bottom + 1)),
        ):
            lines = [
                ",".join(map(str, map(shown_value, cells))).strip(",")
                for _, cells in self._region.sheet.rows(rows)
            ]
            if lines:
                skipped.append(f'{counted(len(lines), noun)} {side}: "{shortened(" / ".join(lines), 160)}"')
        if skipped:
            call = f"For every row: FROM {self._range_reader(outer, 'header=false')}"
            yield Omission(f"Skipped {', and '.join(skipped)}.", call)

    def _nulls(self) -> Iterator[Omission]:
        extras = self._region.sheet.extras
        for places, noun, fault in (
            (extras.errors, "cell", "an error"),
            (extras.uncalculated, "formula", "no stored value"),
        ):
            if own := list(filter(self._region.body.holds, places)):
                yield Omission(f"NULL stands for {tally(own, noun)} with {fault}.")

    def _others(self) -> Iterator[Omission]:
        sheet, area = self._region.sheet, self._layout.area
        if siblings := self._region.siblings:
            others = listed((self._sibling(sheet, each) for each in siblings), _NAMED)
            everything = self._range(
                sheet.area._replace(top=min(area.top, *(each.area.top for each in siblings)))
            )
            what = f"This is only the table at {area}. The sheet also holds {others}."
            yield Omission(what, f"To read them as one: FROM {everything}")
        if doubts := self._layout.doubts:
            first = doubts[0]
            is_beside = first.left > area.left
            rest = area._replace(right=first.left - 1) if is_beside else area._replace(bottom=first.top - 1)
            what = f"{listed(map(str, doubts), 3)} may be another table; it was kept in this one."
            yield Omission(
                what, f"To read them apart: FROM {self._range(rest)} and FROM {self._range(first)}"
            )

    def _sibling(self, sheet: Sheet, layout: Layout) -> str:
        areas = [each.area for each in sheet_layouts(sheet)]
        if layout.area not in areas:
            return self._range(layout.area)
        return f"{identifier(table_name(self._sheet_name, areas.index(layout.area)))} ({layout.area})"

    def _header(self) -> Iterator[Omission]:
        region, head = self._region, self._layout.head
        if head.height > 1:
            rows = named_rows(range(head.top, head.top + head.height))
            single = self._range_reader(self._layout.area, "header=true")
            yield Omission(f"The column names join {rows}.", f"For row {head.top} alone: FROM {single}")
        elif head.height and region.choice.header is None and (region.choice.area or region.choice.skip):
            first, *below = (row for _, row in sample(region.sheet, self._layout.area))
            if not contrast(first, below)[0]:
                call = f"If it is data: FROM {self._reader('header=false')}"
                yield Omission(f"Row {head.top} was taken for the header.", call)

    def _cells(self) -> Iterator[Omission]:
        region = self._region
        labels, amounts = (
            listed(
                dict.fromkeys(
                    identifier(region.columns[each.at]) for each in fills if each.at in region.columns
                ),
                _NAMED,
            )
            for fills in region.merged
        )
        merges = [labels and f"Merged labels fill down in {labels}."]
        merges.append(amounts and f"A number merged over several rows is in the first alone, in {amounts}.")
        if any(merges):
            yield Omission(" ".join(filter(None, merges)))
        elif name := self._label_column():
            call = f"last_value({name} IGNORE NULLS) OVER (ROWS UNBOUNDED PRECEDING)"
            what = f"{name} is empty in rows that may belong to the label above; they are NULL."
            yield Omission(what, f"To fill it down: {call}")
        if hidden := region.sheet.extras.hidden:
            yield Omission(f"Hidden on the sheet, and not left out: {'; '.join(hidden)}.")
        yield from (each for each in region.sheet.extras.omissions if not each.unread)
        if region.units:
            columns: dict[str, list[str]] = {}
            for at, units in region.units.items():
                text = ("a mix of " if len(units) > 1 else "") + listed(map(unit_name, units), _NAMED)
                columns.setdefault(text, []).append(identifier(region.columns[at]))
            named = (f"{units} in {listed(names, _NAMED)}" for units, names in columns.items())
            yield Omission(f"Number formats: {shortened('; '.join(named), 400)}.")
        if region.added:
            names = listed(map(identifier, region.added), _NAMED)
            yield Omission(f"Added for what the values do not show: {names}.")

    def _label_column(self) -> str | None:
        """Name the first column if it seems to give each label once, as a pivot table does."""
        at, name = next(iter(self._region.columns.items()))
        rows = [row for _, row in sample(self._region.sheet, self._region.body) if filled(row) > 1]
        labels = [row[at] for row in rows if row[at] is not None]
        is_sparse = len(rows) > 3 and 3 * len(labels) <= 2 * len(rows) and len(set(labels)) == len(labels)
        return identifier(name) if is_sparse and isinstance(rows[0][at], str) else None

    def _range(self, area: Area) -> str:
        return identifier(f"{self._sheet_name}!{area}")

    def _range_reader(self, area: Area, option: str) -> str:
        return f"read_xlsx({literal(f'{self._sheet_name}!{area}')}, {option})"

    def _reader(self, option: str) -> str:
        skip = self._region.choice.skip
        return f"read_xlsx({literal(self._name)}, {'' if skip is None else f'skip={skip}, '}{option})"
