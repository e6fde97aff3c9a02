"""Delimited text for SQL. Runs in the worker.

Our own reader is the one that `readFile` uses, and takes ragged rows and stray quotes. DuckDB's is many
times faster, so a large file goes to it, told the dialect and made strict, until it finds fault.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from lookonly._core import simd as _simd
from lookonly._core.limits import MB
from lookonly._formats.csv.dialect import delimiter_name
from lookonly._formats.csv.rows import Dialect, numbered_rows
from lookonly._fs import File
from lookonly._text import Text
from lookonly._views.omissions import Omission
from lookonly._views.tables.complaints import Complaint
from lookonly._views.tables.header_row import column_names, is_total
from lookonly._views.tables.quoting import literal
from lookonly._views.tables.scans import Field, Reading, TextScan, cell
from lookonly._views.tables.table import Table
from lookonly._worker.engine import Engine

_LARGE = MB
_BUFFER = 16 * MB


@dataclass
class _Findings:
    width: int = 0
    is_irregular: bool = False
    has_short_rows: bool = False
    has_empty_rows: bool = False
    warnings: list[str] = field(default_factory=list)
    ragged: dict[Literal["short", "long"], str] = field(default_factory=dict)


class CsvScan(TextScan):
    def __init__(self, engine: Engine, table: Table, text: Text, dialect: Dialect) -> None:
        super().__init__(engine, table, text)
        self.delimiter = dialect.delimiter
        self._dialect = dialect
        self._watched: _Watched | None = None
        self._found = self._learned(_Findings)
        self._width = self._found.width = max(self._found.width, len(dialect.columns))

    def reading(self) -> Reading:
        self._width, self._watched = self._found.width, None
        if self._is_fast:
            return self._fast_reading()
        names = column_names(self._dialect.columns, self._width)
        fields = (Field(name, f"nullif({cell(at)}, '')", "cells") for at, name in enumerate(names))
        return self._serve_rows(self._rows, fields)

    def facts(self) -> list[str]:
        header = [] if self._dialect.header else ["no header row"]
        return [*super().facts(), f"{delimiter_name(self._dialect.delimiter)}-separated", *header]

    def omissions(self) -> Sequence[Omission]:
        found = [*self._found.warnings, *self._found.ragged.values()]
        return [*super().omissions(), *map(Omission, found)]

    def recover(self, error: Exception) -> bool:
        if not self._is_fast:
            return super().recover(error)
        widths = Complaint.CELL_COUNT.within(error)
        if widths and int(widths[2]) < int(widths[1]) and not self._found.has_short_rows:
            self._found.has_short_rows = self._found.has_empty_rows = True
            self._found.ragged["short"] = "Rows with too few cells end in NULLs."
        elif not self._recode(error):
            self._found.is_irregular = True
        return True

    def is_stale(self) -> bool:
        if self._watched and self._watched.saw_empty_row:
            self._found.has_empty_rows = True
            return True
        return self._found.width > self._width

    @property
    def _is_fast(self) -> bool:
        dialect = self._dialect
        is_plain = not (dialect.padded or dialect.commented or dialect.escape or self._found.is_irregular)
        return is_plain and dialect.delimiter != " " and self._width > 0 and self.size > _LARGE

    def _fast_reading(self) -> Reading:
        dialect, content = self._dialect, self.as_utf8(self._dialect.offset)
        cells = [f"c{at}" for at in range(self._width)]
        condition = (
            f"CASE WHEN c0 >= '!' THEN true ELSE regexp_matches(concat({', '.join(cells)}), '\\S') END"
        )
        # That test for empty rows makes DuckDB keep every column, so it waits until such a row is seen.
        if isinstance(content, File) and self._width > 1 and not self._found.has_empty_rows:
            content = self._watched = _Watched(content, dialect.delimiter, self._width)
            condition = "true"
        if isinstance(content, File):
            self._examine_end(content)
        self.url = self.engine.register(content, self.table.label)
        types, quote = ", ".join(f"{each}: 'VARCHAR'" for each in cells), literal(dialect.quote)
        options = (
            f"auto_detect=false, strict_mode=true, header={dialect.header}, columns={{{types}}}, "
            f"delim={literal(dialect.delimiter)}, quote={quote}, escape={quote}, buffer_size={_BUFFER}, "
            f"null_padding={self._found.has_short_rows}"
        )
        fields = (Field(name, each, "cells") for name, each in zip(dialect.columns, cells, strict=True))
        return Reading("read_csv", options, tuple(fields), condition)

    def _examine_end(self, content: File) -> None:
        tail = content.read_at(max(content.size - 4096, 0), 4096).decode("utf-8", "replace")
        last = tail.rstrip().rpartition("\n")[2].split(self._dialect.delimiter)
        if is_total([each.strip('"') for each in last]):
            self._found.warnings = ["The last row looks like a total; it was kept as data."]

    def _rows(self) -> Iterator[list[str]]:
        width = len(self._dialect.columns)
        warnings = self._found.warnings = list[str]()
        for number, row in numbered_rows(self.text, self._dialect, warnings):
            if len(row) != width:
                self._note_ragged(number, row, width)
            yield row

    def _note_ragged(self, number: int, row: list[str], width: int) -> None:
        while len(row) > width and not row[-1].strip():
            row.pop()
        found = self._found
        if len(row) < width:
            sentence = f"Rows with too few cells (first at line {number}) end in NULLs."
            found.ragged.setdefault("short", sentence)
        elif len(row) > width:
            found.width = max(found.width, len(row))
            sentence = f"Rows with more cells than the header (first at line {number}) keep them as column_N."
            found.ragged.setdefault("long", sentence)


class _Watched(File):
    """Notices, in the bytes that are read, a line that may be a row of empty cells."""

    def __init__(self, file: File, delimiter: str, width: int) -> None:
        super().__init__(file.path, file.name, file.key, file.mtime, file.size)
        self.saw_empty_row = False
        self._file = file
        starts = (delimiter * (width - 1), f'""{delimiter}""', f" {delimiter}")
        self._signs = [f"\n{start}".encode() for start in starts]

    def read_at(self, offset: int, count: int) -> bytes:
        data = self._file.read_at(offset, count)
        reach = max(map(len, self._signs))
        seam = self._file.read_at(max(offset - reach, 0), 2 * reach)
        if any(sign in seam or _simd.find(data, sign) >= 0 for sign in self._signs):
            self.saw_empty_row = True
        return data
