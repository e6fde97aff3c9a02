"""A source as something that SQL can read FROM, with its columns as yet untyped. Runs in the worker."""

import base64
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, Literal, NamedTuple

import msgspec

from lookonly._core.cache import CACHE
from lookonly._core.limits import MB
from lookonly._core.properties import cached_property
from lookonly._core.wording import listed
from lookonly._sql.source import Source, identifier
from lookonly._views.tables.rows import TypedRows, cell_text
from lookonly._worker.engine import Engine, Stream

SAMPLE_ROWS = 1000
_BATCH_BYTES = MB
_LARGE = 100 * MB
_ROW_BYTES = 16 * MB
_LONGEST_ROW_BYTES = 256 * MB

Holds = Literal["cells", "numbers", "strings", "values"]
"""Text that may spell any type; numbers that we printed; text that its file calls text; or typed values."""


class Column(NamedTuple):
    name: str
    expression: str
    holds: Holds


class Reading(NamedTuple):
    """The pieces of `SELECT columns FROM reader([url], options) WHERE condition`."""

    reader: str
    options: str
    columns: tuple[Column, ...]
    condition: str = "true"


class Scan:
    """One source.

    Attributes:
        learned: What reading has found out about the file, kept for later calls.
        url: Its name on the engine's shelf, set by `reading`.
        head_url: A name that gives its first rows at less cost, if there is one.
    """

    url = head_url = ""

    def __init__(self, engine: Engine, source: Source) -> None:
        self.engine = engine
        self.source = source
        self.learned: dict[str, Any] = CACHE.get((source.key, "learned"), dict)

    @cached_property
    def size(self) -> int:
        """The file's bytes. Compressed data is not read through to count them: past 2 MB, it is large."""
        file = self.source.file
        return _LARGE if self.source.packing and file.read_at(2 * MB, 1) else file.size

    def reading(self) -> Reading:
        raise NotImplementedError

    def facts(self) -> list[str]:
        return [self.source.kind, *self.source.packing]

    def notes(self) -> list[str]:
        return []

    def recover(self, message: str) -> bool:
        """Given DuckDB's complaint about this file, change to a slower way, if any is left."""
        return False

    def outgrown(self) -> bool:
        """Whether rows have been met that the last `reading` would misread."""
        return False

    def _shelve_rows(
        self, rows: Callable[[], Iterator[Sequence[object]]], columns: Iterable[Column]
    ) -> Reading:
        """Serve rows made in Python, each as a JSON array. `cell` gives an expression for one value."""
        stream = Stream(lambda: _json_lines(rows()))
        self.url = self.engine.shelve(stream, self.source.label)
        self.head_url = self.engine.shelve(Stream(lambda: _head(stream)), self.source.label)
        options = "format='newline_delimited', records=false, columns={cells: 'VARCHAR[]'}"
        return Reading("read_json", f"{options}, {self._row_limit}", tuple(columns))

    @property
    def _row_limit(self) -> str:
        # DuckDB sets aside twice this for each thread, so it is raised only as far as a file needs.
        return f"maximum_object_size={self.learned.get('row bytes', _ROW_BYTES)}"

    def _allow_longer_rows(self, message: str) -> bool:
        size = self.learned.get("row bytes", _ROW_BYTES)
        if "maximum_object_size" not in message or size >= _LONGEST_ROW_BYTES:
            return False
        self.learned["row bytes"] = size * 4
        return True


def cell(index: int) -> str:
    return f"cells[{index + 1}]"


class ParquetScan(Scan):
    def reading(self) -> Reading:
        self.url = self.engine.shelve(self.source.file, self.source.label)
        if "names" not in self.learned:
            self.learned["names"] = [name for name, _ in self.engine.columns(f"read_parquet('{self.url}')")]
        columns = (Column(name, identifier(name), "values") for name in self.learned["names"])
        return Reading("read_parquet", "union_by_name=true", tuple(columns))


class RowScan(Scan):
    """A sheet or a SQLite table."""

    def __init__(self, engine: Engine, source: Source) -> None:
        super().__init__(engine, source)
        self._table = self._open()
        head = islice(self._table.rows, SAMPLE_ROWS if source.kind == "sheet" else 0)
        self._fractions = {at for row in head for at, value in enumerate(row) if isinstance(value, float)}

    def reading(self) -> Reading:
        columns = []
        for index, (name, declared) in enumerate(zip(self._table.columns, self._table.declared, strict=True)):
            if _is_blob(declared):
                columns.append(Column(name, f"from_base64({cell(index)})", "values"))
            elif any(word in declared.upper() for word in ("CHAR", "CLOB", "TEXT")):
                columns.append(Column(name, cell(index), "strings"))
            else:
                is_number = self.source.kind == "SQLite" or index in self._fractions
                columns.append(Column(name, cell(index), "numbers" if is_number else "cells"))
        return self._shelve_rows(self._rows, columns)

    def notes(self) -> list[str]:
        others = listed(map(identifier, self.source.others), 8)
        return [f"This is the first sheet. The others go by their names: {others}."] * bool(
            others
        ) + self._table.notes

    def recover(self, message: str) -> bool:
        return self._allow_longer_rows(message)

    def _open(self) -> TypedRows:
        if self.source.database:
            from lookonly._formats.sqlite.queries import table_rows

            return table_rows(self.source.database, self.source.part)
        from lookonly._formats.spreadsheet.workbook import sheet_rows

        return sheet_rows(self.source.file, self.source.position)

    def _rows(self) -> Iterator[Sequence[object]]:
        self._table = self._open()
        blobs = [_is_blob(declared) for declared in self._table.declared]
        has_blobs = any(blobs)
        while batch := list(islice(self._table.rows, 16 if has_blobs else 256)):
            cells = list(chain.from_iterable(batch))
            is_plain = {str, int, float, type(None)}.issuperset(map(type, cells))
            if has_blobs or not is_plain or math.inf in cells or -math.inf in cells:
                batch = [list(map(_portable, row, blobs)) for row in batch]
            yield from batch


def _is_blob(declared: str) -> bool:
    return "BLOB" in declared.upper() or "BINARY" in declared.upper()


def _portable(value: object, is_blob: bool) -> object:
    """Return a value that JSON carries without loss."""
    if value is None:
        return None
    if is_blob:
        return base64.b64encode(value if isinstance(value, bytes) else str(value).encode()).decode()
    return f"x'{value.hex()}'" if isinstance(value, bytes) else cell_text(value)


def _json_lines(rows: Iterator[Sequence[object]]) -> Iterator[bytes]:
    encoder, count = msgspec.json.Encoder(), 16
    while batch := list(islice(rows, count)):
        data = encoder.encode_lines(batch)
        yield data
        count = min(count * 4, SAMPLE_ROWS) if len(data) < _BATCH_BYTES else max(count // 2, 1)


def _head(stream: Stream) -> Iterator[bytes]:
    rows = 0
    for piece in stream:
        yield piece
        rows += piece.count(b"\n")
        if rows > SAMPLE_ROWS:
            return
