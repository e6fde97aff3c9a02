"""XLSX, XLS, XLSB and ODS workbooks: each sheet as rows of CSV, under the sheet's own row numbers."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from lookonly._core.errors import LookError
from lookonly._core.properties import cached_property
from lookonly._core.wording import counted, listed, shortened
from lookonly._formats.office.containers import OLE, ole_streams, require_sane_zip, zip_mimetype, zip_names
from lookonly._fs import File
from lookonly._views.tables.rows import COLUMNS_IN_OUTLINE, Batch, BatchedLines, in_worker_by_name, recalled
from lookonly._views.view import Content, PagedView, Part, unique_names

_SUFFIXES = (".xlsx", ".xlsm", ".xltx", ".xltm", ".xlsb", ".xls", ".xlt", ".ods", ".ots")
_WORKBOOK = __name__ + ".workbook"


class SpreadsheetView(PagedView):
    def __init__(self, file: File, kind: str) -> None:
        super().__init__(file)
        self.kind = kind

    def tables(self) -> list[str]:
        """Return the sheets' own names, in the order of the sections."""
        return [name for name, _ in self._sheets]

    def facts(self) -> list[str]:
        hidden = [name for name, (_, how) in zip(self.names, self._sheets, strict=True) if how]
        sheets = f"{counted(len(self.names), 'sheet')}: {shortened(listed(self.names, 8), 120)}"
        return [sheets, *([f"hidden: {shortened(listed(hidden, 8), 80)}"] if hidden else [])]

    def section_names(self) -> Sequence[str]:
        return unique_names(self.tables())

    def select(self, part: str | None) -> range:
        # A sheet's own name may have spaces that its part does not.
        if part is not None and part not in self.names and part in self.tables():
            part = self.names[self.tables().index(part)]
        return super().select(part)

    def load(self, index: int) -> Content:
        notes, reminder, last, opening = self._recall("sheet_notes", index)
        if how := self._sheets[index][1]:
            notes = [f"This sheet is {how}.", *notes]

        def fetch(start: int, most: int) -> Batch:
            batch: Batch | None = opening if start == 1 else None
            return batch or in_worker_by_name(_WORKBOOK, "sheet_lines", self.file, index, start, most)

        return Content(BatchedLines(fetch, lambda: last), notes, reminder)

    def describe(self, index: int) -> str:
        try:
            size, columns = self._recall("sheet_shape", index)
        except LookError as error:
            if error.kind not in ("bad_format", "too_large"):
                raise
            return error.message
        brief = (f"{shortened(name, 60)} {kind.partition(' (')[0]}" for _, name, kind in columns)
        return " · ".join(filter(None, (self._sheets[index][1], size, listed(brief, COLUMNS_IN_OUTLINE))))

    def outline(self, part: str | None) -> Iterable[Part]:
        selected = self.select(part)
        return self._details(selected[0]) if part and len(selected) == 1 else super().outline(part)

    def _details(self, index: int) -> Iterator[Part]:
        size, columns = self._recall("sheet_shape", index)
        yield Part(self.names[index], " · ".join(filter(None, (self._sheets[index][1], size))))
        for letter, name, kind in columns:
            yield Part(None, f"{letter}: {name} · {kind}")

    @cached_property
    def _sheets(self) -> list[tuple[str, str]]:
        require_sane_zip(self.file)
        sheets: list[tuple[str, str]] = self._recall("list_sheets")
        return sheets

    def _recall(self, function: str, *arguments: object) -> Any:
        ask = partial(in_worker_by_name, _WORKBOOK, function, self.file, *arguments)
        return recalled((self.file.key, function, arguments), ask)


def view(file: File) -> SpreadsheetView | None:
    kind = kind_of(file)
    if kind:
        return SpreadsheetView(file, kind)
    if file.suffix in _SUFFIXES and not (ole_streams(file) if file.head.startswith(OLE) else zip_names(file)):
        raise LookError(
            "bad_format",
            f"{file.path} is a truncated or corrupt {file.suffix[1:].upper()} workbook: the directory of "
            'its contents is missing. Get a new copy; mode="bytes" shows what is there.',
        )
    return None


def kind_of(file: File) -> str | None:
    if file.head.startswith(OLE):
        return "XLS" if {name.lower() for name in ole_streams(file)} & {"workbook", "book"} else None
    names = zip_names(file)
    if "xl/workbook.xml" in names:
        return "XLSX"
    if "xl/workbook.bin" in names:
        return "XLSB"
    return "ODS" if zip_mimetype(file).startswith("application/vnd.oasis.opendocument.spreadsheet") else None
