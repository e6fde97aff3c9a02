"""XLSX, XLS, XLSB and ODS workbooks: each sheet as rows of CSV, under the sheet's own row numbers."""

from lookonly._core.errors import LookError
from lookonly._formats.office.containers import OLE, ole_streams, zip_names
from lookonly._formats.registry import by_suffix
from lookonly._formats.spreadsheet.kinds import kind_of
from lookonly._formats.spreadsheet.parts import SpreadsheetView
from lookonly._fs import File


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
