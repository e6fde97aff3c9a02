"""A table on a sheet: its values without the title, header, notes and empty rows."""

from collections.abc import Hashable, Iterator, Sequence
from copy import copy
from itertools import islice
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple

from lookonly._core.errors import LookError
from lookonly._core.wording import counted, shortened
from lookonly._formats.spreadsheet.places import Area, Choice, named_rows
from lookonly._fs import File
from lookonly._views.omissions import Omission
from lookonly._views.tables.rows import SAMPLED_ROWS
from lookonly._views.tables.table import Column, Options, Table, header_option

if TYPE_CHECKING:
    from lookonly._formats.spreadsheet.region import Region
    from lookonly._formats.spreadsheet.remarks import Remarks


class Shape(NamedTuple):
    """What an outline says of a table, and where its parts are.

    Attributes:
        size: In words.
        columns: Each with its type, and the index of its column on the sheet unless it is one that we add.
        outer: The table with its title and notes.
        body: Its rows.
    """

    size: str
    columns: list[tuple[str, str, int | None]]
    outer: Area
    body: Area


class SheetTable(Table):
    """The first table of a sheet, under the sheet's name; `choose` gives any other."""

    kind = noun = "sheet"
    options = ("header", "skip")

    def __init__(self, file: File, name: str, index: int, is_hidden: bool) -> None:
        super().__init__(file, name)
        self.sheet_name = name
        self.index = index
        self.is_hidden = is_hidden
        self.choice = Choice()

    @property
    def key(self) -> Hashable:
        return super().key, self.index, self.choice

    def choose(self, name: str, choice: Choice) -> "SheetTable":
        table = copy(self)
        table.name, table.choice = name, choice
        return table

    def with_options(self, options: Options) -> "SheetTable":
        choice = self.choice
        if (header := header_option(options)) is not None:
            choice = choice._replace(header=header)
        if (skip := options.get("skip")) is not None:
            if not skip.isdecimal() or len(skip) > 9:
                raise LookError("bad_argument", f"skip is a number of rows, not {shortened(skip, 40)}.")
            choice = choice._replace(skip=int(skip))
        return self.choose(self.name, choice)

    def columns(self) -> Sequence[Column]:
        region = self._region()
        return [*map(Column, region.columns.values()), *(Column(name, "text") for name in region.added)]

    def rows(self, skip: int = 0) -> Iterator[Sequence[object]]:
        return map(itemgetter(1), islice(self._region().rows(), skip, None))

    def count(self) -> int:
        return self._region().count

    def omissions(self) -> Sequence[Omission]:
        return self._remarks().omissions

    def shape(self) -> Shape:
        region = self._region()
        layout, head = region.layout, region.layout.head
        if not region.columns:
            size = "no cells" if region.sheet.extras.omissions or region.sheet.extras.objects else "empty"
            return Shape(size, [], layout.outer, region.body)
        facts = [counted(region.count, "row"), str(layout.area)]
        facts.append(
            f"header in {named_rows(range(head.top, region.body.top))}" if head.height else "no header"
        )
        if region.count > SAMPLED_ROWS:
            facts.append(f"types from the first {SAMPLED_ROWS:,} rows")
        facts += self._remarks().in_brief()
        facts += (f"{each} may be another table" for each in layout.doubts[:2])
        sample = list(zip(*islice(self.rows(), SAMPLED_ROWS), strict=True)) or [()] * len(region.columns)
        columns: list[tuple[str, str, int | None]] = []
        for (at, name), values in zip(region.columns.items(), sample, strict=False):
            kind, bracket, note = _type_of(values).partition(" (")
            units = f" in {shortened(' or '.join(region.units[at]), 40)}" if at in region.units else ""
            columns.append((name, kind + units + bracket + note, region.body.left + at))
        columns += ((name, "text", None) for name in region.added)
        return Shape(", ".join(facts), columns, layout.outer, region.body)

    def _region(self) -> "Region":
        from lookonly._formats.spreadsheet.region import region_of
        from lookonly._formats.spreadsheet.workbook import sheet_of

        return region_of(sheet_of(self.file, self.index), self.choice)

    def _remarks(self) -> "Remarks":
        from lookonly._formats.spreadsheet.remarks import Remarks

        region = self._region()
        return region.sheet.derived(self.key, lambda: Remarks(region, self.name, self.sheet_name))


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
