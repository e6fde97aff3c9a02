"""XLSX, XLS, XLSB and ODS workbooks: each sheet as rows of CSV, under the sheet's own row numbers."""

from collections.abc import Iterable, Iterator, Sequence

from lookonly._core.errors import LookError
from lookonly._core.properties import cached_property
from lookonly._core.wording import counted, listed, shortened
from lookonly._formats.office.containers import OLE, ole_streams, require_sane_zip, zip_names
from lookonly._formats.registry import by_suffix
from lookonly._formats.spreadsheet.kinds import kind_of
from lookonly._formats.spreadsheet.table import SheetTable
from lookonly._fs import File
from lookonly._views.tables.rows import COLUMNS_IN_OUTLINE, Batch, BatchedLines, cached
from lookonly._views.tables.view import ask
from lookonly._views.view import Content, PagedView, Part, unique_names
from lookonly._worker import in_worker


class SpreadsheetView(PagedView):
    def __init__(self, file: File, kind: str) -> None:
        super().__init__(file)
        self.kind = kind

    def tables(self) -> Sequence[SheetTable]:
        return self._sheets

    def facts(self) -> list[str]:
        hidden = [name for name, sheet in zip(self.names, self._sheets, strict=True) if sheet.is_hidden]
        sheets = f"{counted(len(self.names), 'sheet')}: {shortened(listed(self.names, 8), 120)}"
        return [sheets, *([f"hidden: {shortened(listed(hidden, 8), 80)}"] if hidden else [])]

    def section_names(self) -> Sequence[str]:
        return unique_names(sheet.name for sheet in self._sheets)

    def select(self, part: str | None) -> range:
        # A sheet's own name may have spaces that its part does not.
        own = (name for name, sheet in zip(self.names, self._sheets, strict=True) if sheet.name == part)
        return super().select(part if part in self.names else next(own, part))

    def load(self, index: int) -> Content:
        sheet = self._sheets[index]
        opening = ask(sheet, sheet.opening)
        notes = ["This sheet is hidden.", *opening.notes] if sheet.is_hidden else opening.notes

        def fetch(start: int, most: int) -> Batch:
            return (
                opening.lines if opening.lines and start == 1 else sheet.run(sheet.sheet_lines, start, most)
            )

        return Content(
            BatchedLines(fetch, lambda: opening.last_row), notes, opening.reminder, opening.omissions
        )

    def describe(self, index: int) -> str:
        sheet = self._sheets[index]
        try:
            columns = ask(sheet, sheet.shape)[1]
        except LookError as error:
            if error.kind not in ("bad_format", "too_large"):
                raise
            return error.message
        brief = (f"{shortened(each.name, 60)} {each.declared.partition(' (')[0]}" for each in columns)
        return " · ".join(filter(None, (_size(sheet), listed(brief, COLUMNS_IN_OUTLINE))))

    def outline(self, part: str | None) -> Iterable[Part]:
        selected = self.select(part)
        return self._details(selected[0]) if part and len(selected) == 1 else super().outline(part)

    def _details(self, index: int) -> Iterator[Part]:
        sheet = self._sheets[index]
        yield Part(self.names[index], _size(sheet))
        for name, kind, letter in ask(sheet, sheet.shape)[1]:
            yield Part(None, f"{letter}: {name} · {kind}")

    @cached_property
    def _sheets(self) -> list[SheetTable]:
        require_sane_zip(self.file)
        found = cached((self.file.key, "sheets"), lambda: in_worker(_list_sheets, self.file))
        return [
            SheetTable(self.file, name, index, is_hidden) for index, (name, is_hidden) in enumerate(found)
        ]


def view(file: File) -> SpreadsheetView | None:
    kind = kind_of(file)
    if kind:
        return SpreadsheetView(file, kind)
    contents = ole_streams(file) if file.head.startswith(OLE) else zip_names(file)
    if by_suffix(file.name).module == "spreadsheet" and not contents:
        raise LookError(
            "bad_format",
            f"{file.path} is a truncated or corrupt {file.suffix[1:].upper()} workbook: the directory of "
            'its contents is missing. Get a new copy; mode="bytes" shows what is there.',
        )
    return None


def _size(sheet: SheetTable) -> str:
    return ("hidden · " if sheet.is_hidden else "") + ask(sheet, sheet.shape)[0]


def _list_sheets(file: File) -> list[tuple[str, bool]]:
    from lookonly._formats.spreadsheet.workbook import list_sheets

    return list_sheets(file)
