"""A workbook's parts and tables by name: sheets, the tables on them, ranges, columns and formulas."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from lookonly._core.errors import LookError
from lookonly._core.limits import DEFAULT_BUDGET
from lookonly._core.properties import cached_property
from lookonly._core.wording import counted, listed, shortened
from lookonly._formats.office.containers import require_sane_zip, unpacked_size
from lookonly._formats.spreadsheet.places import Area, Choice, Named, column_name, reference, table_name
from lookonly._formats.spreadsheet.shown import Opening, ShownSheet
from lookonly._formats.spreadsheet.table import Shape, SheetTable
from lookonly._fs import File
from lookonly._views.omissions import Omission
from lookonly._views.tables.rows import COLUMNS_IN_OUTLINE, Batch, BatchedLines, cached
from lookonly._views.tables.view import ask
from lookonly._views.view import Content, LineList, PagedView, Part, Section, View, unique_names
from lookonly._worker import in_worker

_NUMBERED = re.compile(r"(?i)(?:(.*) )?table ([1-9][0-9]{0,5})")
_SMALL_WORKBOOK = 256 << 10  # bytes, unpacked
_NO_LINES = Content(LineList([]))
_UNREAD_FORMULAS = Omission(
    "Formulas in this format are not read; their results are shown.",
    "A copy saved as XLSX would show them.",
    unread="formulas",
)


class _Contents(NamedTuple):
    """Each sheet's name and whether it is hidden, and the workbook's own tables and ranges."""

    sheets: list[tuple[str, bool]]
    named: list[Named]


class SpreadsheetView(PagedView):
    """A sheet is parsed only when it is wanted, or a part or a table that lies on it."""

    def __init__(self, file: File, kind: str, shows_formulas: bool = False) -> None:
        super().__init__(file)
        self.kind = kind
        self._shows_formulas = shows_formulas
        self._is_read_from_start = False

    def formulas(self) -> View:
        return SpreadsheetView(self.file, self.kind, shows_formulas=True)

    def facts(self) -> list[str]:
        hidden = [name for name, sheet in zip(self.names, self._sheets, strict=True) if sheet.is_hidden]
        sheets = f"{counted(len(self.names), 'sheet')}: {shortened(listed(self.names, 8), 120)}"
        return [sheets, *([f"hidden: {shortened(listed(hidden, 8), 80)}"] if hidden else [])]

    def tables(self) -> Sequence[SheetTable]:
        further = (table for sheet in self._sheets for table in self._further(sheet))
        return [*self._sheets, *further, *self._named]

    def main_table(self) -> SheetTable:
        if not self._sheets:
            raise LookError("bad_format", f"{self.file.path} has no sheets.")
        first = self._sheets[0].choose(self._sheets[0].name, Choice())
        first.others = tuple(each.name for each in self._sheets[1:])
        return first

    def listed_table(self, name: str) -> SheetTable | None:
        sheet = self._sheet_named(name)
        named = (each for each in self._named if each.name.casefold() == name.casefold())
        return sheet or next(named, None) or self.unlisted_table(name)

    def unlisted_table(self, name: str) -> SheetTable | None:
        """`Q2!A1:D20` or `Q2 table 2`. Without a sheet, they mean the first."""
        if (cells := reference(name)) and re.search("[!:]", name):
            sheet = self._sheet_named(cells[0] or None)
            return sheet and sheet.choose(name, Choice(area=cells[1]))
        if (numbered := _NUMBERED.fullmatch(name)) and (sheet := self._sheet_named(numbered[1])):
            index = int(numbered[2]) - 1
            return sheet.choose(name, Choice(index)) if index < _opening(sheet).tables else None
        return None

    def section_names(self) -> Sequence[str]:
        return unique_names(sheet.name for sheet in self._sheets)

    def select(self, part: str | None) -> range:
        # A sheet's own name may have spaces that its part does not.
        own = (name for name, sheet in zip(self.names, self._sheets, strict=True) if sheet.name == part)
        return super().select(part if part in self.names else next(own, part))

    def sections(self, part: str | None) -> Iterable[Section]:
        self._is_read_from_start = part is None
        inner = self._inner_section(part) if part else None
        return [inner] if inner else super().sections(part)

    def searched_sections(self) -> Iterable[Section]:
        self._is_read_from_start = True
        for index, name in enumerate(self.names):
            yield Section(name, partial(self.load, index))
            yield Section(self._side_part(index, "formulas"), partial(self._formulas, index))
            yield Section(self._side_part(index, "objects"), partial(self._objects, index))

    def compared(self, part: str | None) -> Iterable[Section]:
        return self.sections(part) if part else self.searched_sections()

    def part_from(self, name: str, part: str | None) -> str:
        return super().part_from(name, part) if name in self.names else name

    def load(self, index: int, area: Area | None = None) -> Content:
        sheet = self._sheets[index]
        opening = _opening(sheet, area)
        notes = ["This sheet is hidden.", *opening.notes] if sheet.is_hidden else list(opening.notes)
        if opening.objects and not area:
            notes.append(
                f'Outside the cells: {opening.objects}; see part="{self._side_part(index, "objects")}".'
            )
        omissions = opening.omissions
        with_formulas = self._shows_formulas and opening.has_formulas
        if with_formulas and not self._reads_formulas:
            omissions = [*omissions, _UNREAD_FORMULAS]
        elif self._shows_formulas and not with_formulas:
            notes.append("This sheet has no formulas.")

        def fetch(start: int, most: int) -> Batch:
            if opening.lines and start == 1 and not with_formulas:
                return opening.lines
            return sheet.run(sheet.cell_lines, area, with_formulas, start, most)

        lines = BatchedLines(fetch, lambda: opening.last_row)
        return Content(lines, notes, opening.reminder, omissions, (opening.names, ","))

    def describe(self, index: int) -> str:
        return _description(self._sheets[index])

    def outline(self, part: str | None) -> Iterable[Part]:
        if not part:
            return (each for index in self.select(None) for each in self._overview(index))
        if self._is_sheets(part):
            selected = self.select(part)
            if len(selected) > 1:
                return (each for index in selected for each in self._overview(index))
            table, name = self._sheets[selected[0]], self.names[selected[0]]
            return [*_details(table, name), *self._within(table)]
        if found := self.listed_table(part):
            return _details(found, part)
        if column := self._column(part):
            return [column[0]]
        return [Part(each.name, "read shows it") for each in self.sections(part)]

    @property
    def _reads_formulas(self) -> bool:
        return self.kind in ("XLSX", "ODS")

    @cached_property
    def _contents(self) -> _Contents:
        require_sane_zip(self.file)
        return cached((self.file.key, "sheets"), self._fetch_contents)

    def _fetch_contents(self) -> _Contents:
        if self._is_read_from_start and unpacked_size(self.file) <= _SMALL_WORKBOOK:
            # After a failure, separate trips tell whether the file or a sheet is at fault.
            with suppress(LookError):
                contents, openings = in_worker(_contents_and_first_openings, self.file)
                for sheet, opening in zip(_shown_sheets(self.file, contents), openings, strict=False):
                    _keep(sheet, opening)
                return contents
        return in_worker(_list_contents, self.file)

    @cached_property
    def _sheets(self) -> list[ShownSheet]:
        return _shown_sheets(self.file, self._contents)

    @cached_property
    def _named(self) -> list[SheetTable]:
        """The workbook's own tables and ranges. A sheet of the same name keeps it."""
        sheets = {sheet.name: sheet for sheet in self._sheets}
        named = [each for each in self._contents.named if each.sheet in sheets]
        taken = {name.casefold() for name in sheets} | {"t"}
        given = (each.name + " range" * (each.name.casefold() in taken) for each in named)
        return [
            sheets[each.sheet].choose(name, Choice(area=each.area, header=each.header))
            for name, each in zip(unique_names([*self.names, *given])[len(self.names) :], named, strict=True)
        ]

    def _sheet_named(self, name: str | None) -> ShownSheet | None:
        """None is the first sheet."""
        if name is None:
            return next(iter(self._sheets), None)
        pairs = [
            *((sheet.name, sheet) for sheet in self._sheets),
            *zip(self.names, self._sheets, strict=True),
        ]
        exact = (sheet for own, sheet in pairs if own == name)
        return next(exact, None) or next((sheet for own, sheet in pairs if own.lower() == name.lower()), None)

    def _is_sheets(self, part: str) -> bool:
        return bool(self._sheet_named(part) or self._sheet_named(part.removesuffix("..").strip()))

    def _side_part(self, index: int, what: str) -> str:
        name = f"{self.names[index]} {what}"
        while self._sheet_named(name):
            name += "#2"
        return name

    def _further(self, sheet: ShownSheet) -> list[SheetTable]:
        """Return the tables after the first; none if the sheet cannot be read, which its own line says."""
        opening = _opening_if_sound(sheet)
        further = []
        for number in range(1, opening.tables if opening else 0):
            table = sheet.choose(table_name(self.names[sheet.index], number), Choice(number))
            if self._sheet_named(table.name):
                table = sheet.choose(f"{sheet.name}!{ask(table, table.shape).outer}", table.choice)
            further.append(table)
        return further

    def _overview(self, index: int) -> Iterator[Part]:
        yield Part(self.names[index], self.describe(index))
        yield from self._within(self._sheets[index])

    def _within(self, sheet: ShownSheet) -> Iterator[Part]:
        if not (opening := _opening_if_sound(sheet)):
            return
        yield from (Part(each.name, _description(each)) for each in self._further(sheet))
        for each in self._named:
            if each.index == sheet.index:
                yield Part(each.name, f"named, on {self.names[sheet.index]} · {_description(each)}")
        if opening.has_formulas and self._reads_formulas:
            yield Part(
                self._side_part(sheet.index, "formulas"), 'formulas alone; mode="formulas" has them in place'
            )
        if opening.objects:
            yield Part(self._side_part(sheet.index, "objects"), opening.objects)
        for omission in opening.omissions:
            yield Part(None, str(omission._replace(where=self.names[sheet.index])))

    def _inner_section(self, part: str) -> Section | None:
        """Return the section for a part that is less than a sheet."""
        if self._is_sheets(part):
            return None
        for index in range(len(self.names)):
            for what, load in (("formulas", self._formulas), ("objects", self._objects)):
                if part.casefold() == self._side_part(index, what).casefold():
                    return Section(part, partial(load, index, f"This sheet has no {what}."))
        if table := self.listed_table(part):
            area = table.choice.area or ask(table, table.shape).outer
            return Section(part, partial(self.load, table.index, area))
        if column := self._column(part):
            return Section(part, partial(self.load, *column[1:]))
        return None

    def _column(self, part: str) -> tuple[Part, int, Area] | None:
        """Find `Q1.price`, or `price` on the first sheet. Returns it, its sheet's index and its cells."""
        owners = [part[: dot.start()] for dot in re.finditer(r"\.", part[:300])]
        tables = [(owner, self.listed_table(owner), part) for owner in owners]
        tables += [(first, self._sheets[0], f"{first}.{part}") for first in self.names[:1]]
        for owner, table, wanted in tables:
            if table is None:
                continue
            shape = ask(table, table.shape)
            columns = list(_columns(shape, owner))
            for fold in (str, str.casefold):
                for found, at in columns:
                    if at is not None and fold(found.name or "") == fold(wanted):
                        return found, table.index, shape.body._replace(left=at, right=at)
            if wanted is part:
                raise self.no_such_part(part, (each.name for each, _ in columns if each.name))
        return None

    def _formulas(self, index: int, *if_none: str) -> Content:
        sheet = self._sheets[index]
        opening = _opening(sheet)
        if not opening.has_formulas:
            return _NO_LINES._replace(notes=if_none)
        if not self._reads_formulas:
            return _NO_LINES._replace(omissions=[_UNREAD_FORMULAS])
        lines = BatchedLines(
            lambda start, most: sheet.run(sheet.formula_lines, start, most), lambda: opening.last_row
        )
        return Content(lines)

    def _objects(self, index: int, *if_none: str) -> Content:
        sheet = self._sheets[index]
        if not _opening(sheet).objects:
            return _NO_LINES._replace(notes=if_none)
        return Content(LineList(ask(sheet, sheet.object_lines)))


def _opening(sheet: ShownSheet, area: Area | None = None) -> Opening:
    return cached((sheet.key, "opening", area), lambda: sheet.run(sheet.opening, area))


def _keep(sheet: ShownSheet, opening: Opening) -> None:
    cached((sheet.key, "opening", None), lambda: opening)


def _opening_if_sound(sheet: ShownSheet) -> Opening | None:
    try:
        return _opening(sheet)
    except LookError as error:
        if error.kind not in ("bad_format", "too_large"):
            raise
        return None


def _description(table: SheetTable) -> str:
    try:
        shape = ask(table, table.shape)
    except LookError as error:
        if error.kind not in ("bad_format", "too_large"):
            raise
        return error.message
    brief = (f"{shortened(name, 60)} {kind.partition(' (')[0]}" for name, kind, _ in shape.columns)
    return " · ".join(
        filter(None, ("hidden" * table.is_hidden, shape.size, listed(brief, COLUMNS_IN_OUTLINE)))
    )


def _details(table: SheetTable, name: str) -> Iterator[Part]:
    shape = ask(table, table.shape)
    yield Part(name, ("hidden · " if table.is_hidden else "") + shape.size)
    yield from (part for part, _ in _columns(shape, name))


def _columns(shape: Shape, owner: str) -> Iterator[tuple[Part, int | None]]:
    parts = unique_names(name for name, _, _ in shape.columns)
    for part, (name, kind, at) in zip(parts, shape.columns, strict=True):
        if at is None:
            yield Part(None, f"{name} · {kind}, in query only"), at
        else:
            yield Part(f"{owner}.{part}", f"column {column_name(at)} · {kind}"), at


def _shown_sheets(file: File, contents: _Contents) -> list[ShownSheet]:
    return [
        ShownSheet(file, name, index, is_hidden) for index, (name, is_hidden) in enumerate(contents.sheets)
    ]


def _contents_and_first_openings(file: File) -> tuple[_Contents, list[Opening]]:
    """Open the sheets that one reply may show, which saves a trip for each."""
    contents, openings, characters = _list_contents(file), [], 0
    for sheet in _shown_sheets(file, contents):
        openings.append(opening := sheet.opening())
        if not opening.lines:
            break
        characters += sum(len(line) for _, line in opening.lines[0])
        if characters > DEFAULT_BUDGET:
            break
    return contents, openings


def _list_contents(file: File) -> _Contents:
    from lookonly._formats.spreadsheet.workbook import list_names, list_sheets

    return _Contents(list_sheets(file), list_names(file))
