"""A sheet as `read` shows it: rows of CSV under their own numbers, formulas, and objects."""

from collections import Counter
from collections.abc import Iterator
from heapq import merge
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple

from lookonly._core.wording import counted, listed, shortened
from lookonly._formats.spreadsheet.places import Area, cell_name, column_name, table_name, tally, unit_name
from lookonly._formats.spreadsheet.table import SheetTable
from lookonly._views.omissions import Omission
from lookonly._views.tables.rows import Batch, csv_line, take_batch

if TYPE_CHECKING:
    from lookonly._formats.spreadsheet.sheet import Sheet

_NAMED = 8
_SMALL_SHEET = 2000  # cells


class Opening(NamedTuple):
    """What `read` needs of a sheet besides its lines, and a small sheet's lines too, which saves a trip.

    Attributes:
        objects: What lies outside the cells, in words.
        tables: How many are on the sheet.
        names: For each cell of a line, its header if the sheet is one table, and else its letter.
    """

    notes: list[str]
    reminder: str | None
    omissions: list[Omission]
    last_row: int
    lines: Batch | None
    has_formulas: bool
    objects: str
    tables: int
    names: list[str]


class ShownSheet(SheetTable):
    """The methods run in the worker."""

    def opening(self, area: Area | None = None) -> Opening:
        from lookonly._formats.spreadsheet.layout import sheet_layouts

        sheet = self._sheet()
        extras, layouts = sheet.extras, sheet_layouts(sheet)
        shown = (area or sheet.area).within(sheet.area)
        is_empty = next(sheet.rows(shown, commented=True), None) is None
        has_more = extras.omissions or extras.objects
        notes = (
            ["No cell is in use." if has_more else "It is empty."] if is_empty else [*_notes(sheet, shown)]
        )
        if len(layouts) > 1 and not area:
            tables = (f'"{table_name(self.name, at)}" {each.area}' for at, each in enumerate(layouts))
            notes.append(f"Tables: {listed(tables, _NAMED)}.")
        headings: list[str] = []
        for layout in layouts:
            common, head = layout.outer.within(shown), layout.head
            if head.height and common.top <= common.bottom and common.left <= common.right:
                labels = head.labels[common.left - layout.area.left : common.right - layout.area.left + 1]
                heading = f"columns (row {head.top}): {csv_line(each or None for each in labels)}"
                (notes if head.top < shown.top else headings).append(shortened(heading, 4000))
        labels_at = dict(enumerate(layouts[0].head.labels, layouts[0].area.left)) if len(layouts) == 1 else {}
        is_small = (shown.bottom - shown.top + 1) * (shown.right - shown.left + 1) <= _SMALL_SHEET
        kinds = Counter(kind for kind, _ in extras.objects)
        objects = (
            counted(count, kind, "text boxes" if kind == "text box" else None)
            for kind, count in kinds.items()
        )
        return Opening(
            notes,
            shortened("; ".join(headings[:_NAMED]), 4000) or None,
            extras.omissions,
            shown.bottom,
            self.cell_lines(area, False, 1, _SMALL_SHEET + 1) if is_small else None,
            extras.has_formulas,
            listed(objects),
            len(layouts),
            [labels_at.get(at) or column_name(at) for at in range(shown.left, shown.right + 1)],
        )

    def cell_lines(self, area: Area | None, with_formulas: bool, start: int, most: int) -> Batch:
        return take_batch(self._cell_lines(area or Area(), with_formulas, start), most)

    def formula_lines(self, start: int, most: int) -> Batch:
        """Return the formulas alone, each after its cell's name, under the numbers of their rows."""
        lines = (
            (
                number,
                " · ".join(f"{cell_name((number - 1, at))}: {' '.join(text.split())}" for at, text in row),
            )
            for number, row in self._formulas().items()
            if number >= start
        )
        return take_batch(lines, most)

    def object_lines(self) -> list[str]:
        return [line for _, lines in self._sheet().extras.objects for line in lines]

    def _cell_lines(self, area: Area, with_formulas: bool, start: int) -> Iterator[tuple[int, str]]:
        """Those of a table are at least as wide as its header."""
        from lookonly._formats.spreadsheet.layout import sheet_layouts
        from lookonly._formats.spreadsheet.sheet import patched, shown_value

        sheet = self._sheet()
        formulas = self._formulas() if with_formulas else {}
        top, bottom, area = max(start, area.top), area.bottom, area.within(sheet.area)
        tops = [
            (number, len(cells))
            for layout in sheet_layouts(sheet)
            for each in range(layout.head.top, max(layout.body.top, layout.head.top + 1))
            for number, cells in sheet.rows(area.within(Area(each, bottom=each)))
        ]
        tops.sort(reverse=True)
        width = 0
        rows = sheet.rows(area._replace(top=top), commented=True)
        if formulas:  # a row whose results are all empty is not kept
            numbers = (number for number in formulas if top <= number <= bottom)
            every = merge(rows, ((number, []) for number in numbers), key=itemgetter(0))
            rows = (next(same) for _, same in groupby(every, itemgetter(0)))
        for number, cells in rows:
            while tops and tops[-1][0] <= number:
                width = tops.pop()[1]
            remarks = sheet.comments.get(number, [])
            if number in formulas:
                own = {at - area.left: text for at, text in formulas[number] if area.left <= at <= area.right}
                cells = patched(cells, own)
            if cells or remarks:
                values = list(map(shown_value, cells))
                values += [None] * (width - len(values))
                yield number, " ".join([csv_line(values), *remarks])

    def _formulas(self) -> dict[int, list[tuple[int, str]]]:
        from lookonly._formats.spreadsheet.workbook import formulas_of

        return formulas_of(self.file, self.index)

    def _sheet(self) -> "Sheet":
        from lookonly._formats.spreadsheet.workbook import sheet_of

        return sheet_of(self.file, self.index)


def _notes(sheet: "Sheet", area: Area) -> Iterator[str]:
    extras = sheet.extras
    if area.left:
        yield f"Rows begin at column {column_name(area.left)}."
    if uncalculated := list(filter(area.holds, extras.uncalculated)):
        yield f"No value is stored for {tally(uncalculated, 'formula')}, so the formula is shown."
    if merges := [str(each) for each in sorted(extras.merges) if area.holds((each.top - 1, each.left))]:
        yield f"Merged, with the value in the first cell: {listed(merges, _NAMED)}."
    if extras.hidden:
        yield f"Hidden, and shown here all the same: {'; '.join(extras.hidden)}."
    units: dict[str, list[str]] = {}
    for column, formats in sorted(extras.units.items()):
        for each, numbers in formats.items():
            if own := [number for number in numbers if area.holds((number - 1, column))]:
                first, last = (cell_name((number - 1, column)) for number in (own[0], own[-1]))
                is_solid = own[-1] - own[0] < len(own)
                where = first if first == last else f"{'' if is_solid else 'some of '}{first}:{last}"
                units.setdefault(each.unit, []).append(where)
    if units:
        named = (f"{unit_name(unit)} in {listed(places, _NAMED)}" for unit, places in units.items())
        yield f"Number formats: {shortened('; '.join(named), 400)}."
