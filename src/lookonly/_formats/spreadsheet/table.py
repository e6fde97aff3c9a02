"""A sheet as a table: its values without the title, header and empty rows."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from lookonly._core.wording import counted, listed, shortened
from lookonly._formats.spreadsheet.extras import cell_name, column_name, tally
from lookonly._fs import File
from lookonly._views.omissions import Omission
from lookonly._views.tables.rows import SAMPLED_ROWS, Batch, csv_line, take_batch
from lookonly._views.tables.table import Column, Table

if TYPE_CHECKING:
    from lookonly._formats.spreadsheet.sheet import Sheet

_MERGES_NAMED = 8
_SMALL_SHEET = 2000  # cells


class Opening(NamedTuple):
    """What `read` needs of a sheet besides its lines, and a small sheet's lines too, which saves a trip."""

    notes: list[str]
    reminder: str | None
    omissions: list[Omission]
    last_row: int
    lines: Batch | None


class SheetTable(Table):
    kind = noun = "sheet"

    def __init__(self, file: File, name: str, index: int, is_hidden: bool) -> None:
        super().__init__(file, name)
        self.is_hidden = is_hidden
        self._index = index

    def columns(self) -> Sequence[Column]:
        return [Column(name) for name in self._sheet().columns.values()]

    def rows(self, skip: int = 0) -> Iterator[Sequence[object]]:
        return islice(self._sheet().body(), skip, None)

    def omissions(self) -> Sequence[Omission]:
        sheet = self._sheet()
        if not sheet.height:
            return []
        top, has_header, _ = sheet.table
        notes = [] if has_header else [f"Row {top} looks like data, so the columns are numbered."]
        if above := _rows_above(sheet):
            title = shortened(" / ".join(above), 200)
            notes.append(f'Skipped {counted(len(above), "title row")} above row {top}: "{title}".')
        for places, noun, fault in (
            (sheet.extras.errors, "cell", "an error"),
            (sheet.extras.formulas, "formula", "no stored value"),
        ):
            if places:
                notes.append(f"NULL stands for {tally(places, noun)} with {fault}.")
        return [Omission(note) for note in notes + sheet.doubts()]

    def opening(self) -> Opening:
        sheet = self._sheet()
        extras, notes = sheet.extras, []
        if sheet.left:
            notes.append(f"Rows begin at column {column_name(sheet.left)}.")
        if extras.formulas:
            notes.append(
                f"No value is stored for {tally(extras.formulas, 'formula')}, so the formula is shown."
            )
        if extras.merges:
            notes.append(f"Merged, with the value in the first cell: {listed(extras.merges, _MERGES_NAMED)}.")
        if extras.hidden:
            notes.append(f"Hidden, and shown here all the same: {'; '.join(extras.hidden)}.")
        if not sheet.height:
            notes = [] if extras.omissions else ["It is empty."]
        top, has_header, first_row = sheet.table
        reminder = f"columns (row {top}): {shortened(csv_line(first_row), 4000)}" if has_header else None
        is_small = sheet.height * sheet.width <= _SMALL_SHEET
        lines = self.sheet_lines(1, _SMALL_SHEET + 1) if is_small else None
        return Opening(notes, reminder, extras.omissions, sheet.last, lines)

    def sheet_lines(self, start: int, most: int) -> Batch:
        """Like `lines`, but of the whole sheet, under its own row numbers."""
        return take_batch(self._sheet().lines(start), most)

    def shape(self) -> tuple[str, list[Column]]:
        """Return the size in words, and each column with the type of its values and its letter."""
        sheet = self._sheet()
        if not sheet.height:
            return " ".join(map(str, sheet.extras.omissions)) or "empty", []
        top, has_header, _ = sheet.table
        count = sheet.height - len(_rows_above(sheet)) - has_header
        corners = (top - 1, sheet.left), (sheet.last - 1, sheet.left + sheet.width - 1)
        facts = [counted(count, "row"), ":".join(map(cell_name, corners))]
        facts.append(f"header in row {top}" if has_header else "no header")
        if count > SAMPLED_ROWS:
            facts.append(f"types from the first {SAMPLED_ROWS:,} rows")
        facts += (doubt.partition(";")[0].lower() for doubt in sheet.doubts())
        sample = list(zip(*islice(sheet.body(), SAMPLED_ROWS), strict=True)) or [()] * len(sheet.columns)
        return ", ".join(facts), [
            Column(name, _type_of(values), column_name(sheet.left + at))
            for (at, name), values in zip(sheet.columns.items(), sample, strict=True)
        ]

    def _sheet(self) -> "Sheet":
        from lookonly._formats.spreadsheet.workbook import sheet_of

        return sheet_of(self.file, self._index)


def _rows_above(sheet: "Sheet") -> list[str]:
    above = []
    for number, line in sheet.lines(1):
        if number >= sheet.table[0]:
            break
        above.append(line.strip(","))
    return above


def _type_of(values: tuple[object, ...]) -> str:
    names = {
        "bool": "boolean",
        "int": "integer",
        "float": "number",
        "datetime": "timestamp",
        "timedelta": "duration",
    }
    kinds = {names.get(name, name) for name in {type(value).__name__ for value in values}} - {"NoneType"}
    if "str" in kinds:
        from lookonly._views.tables.cell_types import infer_type

        return str(infer_type(None if value is None else str(value) for value in values))
    kinds -= {narrow for narrow, wide in (("integer", "number"), ("date", "timestamp")) if wide in kinds}
    return " or ".join(sorted(kinds)) or "no values"
