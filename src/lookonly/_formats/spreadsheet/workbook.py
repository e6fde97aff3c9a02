"""Opens a workbook with calamine and loads its sheets. Runs in the worker."""

import datetime
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, BinaryIO

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from lookonly._core.cache import CACHE
from lookonly._core.errors import LookError, encrypted
from lookonly._core.wording import shortened
from lookonly._formats.office.containers import zip_member, zip_names
from lookonly._formats.office.opendocument import require_unencrypted
from lookonly._formats.office.package import xml_member
from lookonly._formats.spreadsheet import ods, xls, xlsb, xlsx
from lookonly._formats.spreadsheet.extras import Extras
from lookonly._formats.spreadsheet.kinds import kind_of
from lookonly._formats.spreadsheet.narrowing import narrowed
from lookonly._formats.spreadsheet.places import Area, Named, Place
from lookonly._formats.spreadsheet.sheet import Sheet
from lookonly._fs import File
from lookonly._views.omissions import Omission

_MOST_CELLS = 100_000_000  # calamine's own limit on a sheet's rows times its columns


def list_sheets(file: File) -> list[tuple[str, bool]]:
    """Return each sheet's name, and whether it is hidden."""
    sheets = _workbook(file).sheets_metadata
    return [(each.name, each.visible != SheetVisibleEnum.Visible) for each in sheets]


def list_names(file: File) -> list[Named]:
    kind = kind_of(file)
    return _book(file).named if kind == "XLSX" else ods.named_ranges(file) if kind == "ODS" else []


def _workbook(file: File) -> CalamineWorkbook:
    def load() -> CalamineWorkbook:
        try:
            return CalamineWorkbook.from_filelike(file.stream())
        except (CalamineError, OSError):
            raise _unopened(file) from None

    # It holds the file and its strings; for XLS and ODS, every cell too.
    return CACHE.get(
        (file.key, "workbook"), load, lambda _: file.size * (4 if kind_of(file) != "ODS" else 30)
    )


def sheet_of(file: File, index: int) -> Sheet:
    return CACHE.get((file.key, "sheet", index), lambda: _load(file, index), lambda sheet: sheet.weight)


def formulas_of(file: File, index: int) -> dict[int, list[tuple[int, str]]]:
    """Return each formula with its column, by the number of its row."""

    def load() -> dict[int, list[tuple[int, str]]]:
        is_xlsx = kind_of(file) == "XLSX"
        found = (
            xlsx.all_formulas(file, _book(file), index) if is_xlsx else sheet_of(file, index).extras.formulas
        )
        rows: dict[int, list[tuple[int, str]]] = {}
        for (row, column), formula in sorted(found.items()):
            rows.setdefault(row + 1, []).append((column, formula))
        return rows

    return CACHE.get((file.key, "formulas", index), load, lambda rows: 200 * sum(map(len, rows.values())))


def _load(file: File, index: int) -> Sheet:
    workbook = _workbook(file)
    about = workbook.sheets_metadata[index]
    if about.typ in (SheetTypeEnum.ChartSheet, SheetTypeEnum.Vba):
        extras = _examine_xlsx(file, index)[0] if kind_of(file) == "XLSX" else Extras()
        noun = "macro" if about.typ == SheetTypeEnum.Vba else "chart"
        unread = "" if extras.objects else f"{noun}s"
        extras.omissions.append(Omission(f"It is a {noun}.", unread=unread))
        return Sheet((), range(0), extras)
    moved = None
    try:
        if kind_of(file) == "XLSX":
            extras, moved = _examine_xlsx(file, index)
        else:
            extras = _extras(file, index)
        cells = (CalamineWorkbook.from_filelike(moved[0]) if moved else workbook).get_sheet_by_index(index)
    except (CalamineError, OSError) as error:
        raise _unloaded(file, about.name, str(error)) from None
    if merges := cells.merged_cell_ranges:
        extras.merges = [Area(top + 1, left, bottom + 1, right) for (top, left), (bottom, right) in merges]
    if cells.start is None or cells.end is None:
        return Sheet((), range(0), extras)
    columns = (moved[1] if moved else range(cells.end[1] + 1))[cells.start[1] : cells.end[1] + 1]
    return Sheet(_with_early_dates(file, index, cells.iter_rows(), columns), columns, extras)


def _examine_xlsx(file: File, index: int) -> tuple[Extras, tuple[BinaryIO, list[int]] | None]:
    book = _book(file)
    xml = zip_member(file, book.members[index]) or b""
    return xlsx.sheet_extras(file, book, index, xml), narrowed(file, book.members, index, xml)


def _with_early_dates(
    file: File, index: int, grid: Iterable[list[Any]], columns: Sequence[int]
) -> Iterator[list[Any]]:
    """Restore dates before the epoch, such as 1850, which calamine gives as a bare time of day."""
    dates = None
    for row, cells in enumerate(grid):
        if datetime.time in map(type, cells):
            dates = _early_dates(file, index) if dates is None else dates
            for at, cell in enumerate(cells):
                if type(cell) is datetime.time:
                    cells[at] = dates.get((row, columns[at]), cell)
        yield cells


def _early_dates(file: File, index: int) -> dict[Place, object]:
    kind = kind_of(file)
    if kind == "XLSX":
        return xlsx.early_dates(file, _book(file), index)
    if kind == "ODS":
        return {}  # its dates are text
    return (xls.early_dates if kind == "XLS" else xlsb.early_dates)(file, index)


def _extras(file: File, index: int) -> Extras:
    kind = kind_of(file)
    if kind == "XLSB":
        return xlsb.sheet_extras(file, index)
    return xls.sheet_extras(file, index) if kind == "XLS" else ods.sheet_extras(file, index)


def _book(file: File) -> xlsx.Book:
    return CACHE.get((file.key, "XLSX book"), lambda: xlsx.book_of(file), lambda book: 500 * len(book.runs))


def _unopened(file: File) -> LookError:
    """Find the cause: given a stream, calamine says only that it cannot detect the format."""
    kind = kind_of(file)
    _refuse_entities(file)
    if kind == "XLS" and xls.is_encrypted(file):
        return encrypted(file.path)
    if kind == "ODS":
        require_unencrypted(file)
        if ods.largest_extent(file) > _MOST_CELLS:
            return _too_many_cells(f"a sheet of {file.path}")
    return LookError(
        "bad_format",
        f'{file.path} is a truncated or corrupt {kind} workbook. Get a new copy; mode="bytes" shows it raw.',
    )


def _unloaded(file: File, sheet: str, cause: str) -> LookError:
    _refuse_entities(file)
    subject = f'sheet "{sheet}" of {file.path}'
    if "limit" in cause.lower():
        return _too_many_cells(subject)
    return LookError(
        "bad_format",
        f"{subject} is truncated or corrupt ({shortened(cause, 200)}). Other sheets may still read, by part.",
    )


def _refuse_entities(file: File) -> None:
    for name in sorted(zip_names(file)):
        if name.endswith(".xml") and b"<!ENTITY" in (zip_member(file, name, 65_536) or b""):
            xml_member(file, name)  # raises, naming the member


def _too_many_cells(subject: str) -> LookError:
    return LookError(
        "too_large",
        f"{subject} spans more than the limit of {_MOST_CELLS:,} cells. A stray cell far from the rest can "
        "cause this; ask for a copy without it.",
    )
