"""Delimited text for SQL. Runs in the worker.

Our own reader is the one that `readFile` uses, and takes ragged rows and stray quotes. DuckDB's is many
times faster, so the rows of a large file go to it, told the dialect and made strict, until it finds fault
or a `Watch` sees something that the two would read differently.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

from lookonly._core.limits import MB
from lookonly._formats.csv.dialect import delimiter_name
from lookonly._formats.csv.rows import Dialect, numbered_rows, rows
from lookonly._formats.csv.watch import Sightings, Watch, WatchedFile
from lookonly._fs import File
from lookonly._text import Text
from lookonly._views.omissions import Omission
from lookonly._views.tables.cell_types import quoted
from lookonly._views.tables.complaints import Complaint
from lookonly._views.tables.header_row import column_names
from lookonly._views.tables.quoting import literal
from lookonly._views.tables.scans import Field, Reading, TextScan, cell
from lookonly._views.tables.table import Table
from lookonly._worker.engine import Engine, Stream

_LARGE = MB
_WIDE = 500
_BUFFER = 16 * MB
_NOT_BLANK = r"[^\s\x0b\x1c-\x1f\x{85}\pZ]"


@dataclass
class _Findings:
    width: int = 0
    is_irregular: bool = False
    has_short_rows: bool = False
    seen: Sightings = field(default_factory=Sightings)
    warnings: list[str] = field(default_factory=list)
    ragged: dict[Literal["short", "long"], str] = field(default_factory=dict)


class CsvScan(TextScan):
    def __init__(self, engine: Engine, table: Table, text: Text, dialect: Dialect) -> None:
        super().__init__(engine, table, text)
        self.delimiter = dialect.delimiter
        self._dialect = dialect
        self._found = self._learned(_Findings)
        self._found.width = max(self._found.width, len(dialect.columns))
        self._read_as = self._way

    def reading(self) -> Reading:
        self._read_as = self._way
        if self._is_fast:
            return self._fast_reading()
        names = column_names(self._dialect.columns, self._found.width)
        fields = (Field(name, cell(at), "cells") for at, name in enumerate(names))
        return self._serve_rows(self._rows, fields)

    def first_rows(self, count: int) -> Sequence[Sequence[str | None]] | None:
        dialect, warnings = self._dialect, list[str]()
        head = list(islice(rows(self.text, dialect, warnings), count))
        # Anything irregular is left for `reading` to meet, which may have to change for it.
        if warnings or any(len(row) != self._found.width for row in head):
            return None
        return [[each or None for each in row] for row in head]

    def facts(self) -> list[str]:
        dialect = self._dialect
        split = f"{delimiter_name(dialect.delimiter)}-separated" if self._found.width > 1 else "1 column"
        start = [f"header on line {dialect.skip + 1:,}"] if dialect.skip else []
        return [*super().facts(), split, *(start if dialect.header else ["no header row"])]

    def omissions(self) -> Sequence[Omission]:
        found, seen = self._found, self._found.seen
        if not self._is_fast:
            return [*super().omissions(), *map(Omission, [*found.warnings, *found.ragged.values()])]
        sentences = {
            f"What looks like a total was kept as data, such as {quoted(seen.totals)}.": seen.totals,
            "Any empty rows were skipped.": seen.empty_lines,
            "Rows with too few cells end in NULLs.": found.has_short_rows,
        }
        return [*super().omissions(), *(Omission(text) for text, applies in sentences.items() if applies)]

    def recover(self, error: Exception) -> bool:
        if not self._read_as[0]:
            return super().recover(error)
        widths = Complaint.CELL_COUNT.within(error)
        if widths and int(widths[2]) < int(widths[1]) and not self._found.has_short_rows:
            self._found.has_short_rows = True
        elif not self._recode(error):
            self._found.is_irregular = True
        return True

    def is_stale(self) -> bool:
        return self._way != self._read_as

    @property
    def _way(self) -> tuple[bool, bool, int]:
        return self._is_fast, self._is_fast and self._tests_rows, self._found.width

    @property
    def _is_fast(self) -> bool:
        dialect, found = self._dialect, self._found
        is_odd = dialect.padded or dialect.commented or dialect.escape or dialect.body is None
        is_odd = is_odd or self.text.newline != "\n"
        is_plain = not (is_odd or found.is_irregular or found.seen.is_disputed)
        is_large = found.width > _WIDE or (found.width > 0 and self.size > _LARGE)
        return is_plain and dialect.delimiter != " " and is_large

    @property
    def _tests_rows(self) -> bool:
        """The test for empty rows makes DuckDB keep every column, so it waits until such a row is seen."""
        return self._found.seen.empty_rows or self._found.width == 1

    def _fast_reading(self) -> Reading:
        # DuckDB is not shown the header: skipping one with a stray quote, it can skip every row too.
        dialect, content = self._dialect, self.as_utf8(self._dialect.body or 0)
        watch = Watch(dialect.syntax, self._found.seen)
        watched = (
            WatchedFile(content, watch)
            if isinstance(content, File)
            else Stream(lambda: watch.stream(content))
        )
        self.url = self.engine.register(watched, self.table.label)
        cells = [f"c{at}" for at in range(self._found.width)]
        is_filled = f"regexp_matches(concat({', '.join(cells)}), '{_NOT_BLANK}')"
        condition = f"CASE WHEN c0 >= '!' AND c0 < '~' THEN true ELSE {is_filled} END"
        types, quote = ", ".join(f"{each}: 'VARCHAR'" for each in cells), literal(dialect.quote)
        options = (
            f"auto_detect=false, strict_mode=true, header=false, columns={{{types}}}, "
            f"delim={literal(dialect.delimiter)}, quote={quote}, escape={quote}, buffer_size={_BUFFER}, "
            f"null_padding={self._found.has_short_rows}"
        )
        fields = (Field(name, each, "cells") for name, each in zip(dialect.columns, cells, strict=True))
        return Reading("read_csv", options, tuple(fields), condition if self._tests_rows else "true")

    def _rows(self) -> Iterator[Sequence[str | None]]:
        width = len(self._dialect.columns)
        warnings = self._found.warnings = list[str]()
        for number, row in numbered_rows(self.text, self._dialect, warnings):
            if len(row) != width:
                self._note_ragged(number, row, width)
            yield [each or None for each in row] if "" in row else row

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
