"""A table as something that SQL can read FROM, with its columns as yet untyped. Runs in the worker."""

import base64
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Literal, NamedTuple, TypeVar

import msgspec

from lookonly._core.cache import CACHE
from lookonly._core.limits import MB
from lookonly._core.properties import cached_property
from lookonly._fs import File
from lookonly._fs.files import SliceFile
from lookonly._text import Text
from lookonly._views.omissions import Omission
from lookonly._views.tables.complaints import Complaint
from lookonly._views.tables.request import Request
from lookonly._views.tables.rows import cell_text
from lookonly._views.tables.table import Column, Table
from lookonly._worker.engine import Engine, Stream

T = TypeVar("T")

SAMPLE_ROWS = 1000
_BATCH_BYTES = MB
_LARGE = 100 * MB
_LONGEST_ROW_BYTES = 256 * MB

Holds = Literal["cells", "numbers", "strings", "values"]
"""Text that may spell any type; numbers that we printed; text that its file calls text; or typed values."""


class Field(NamedTuple):
    name: str
    expression: str
    holds: Holds


class Reading(NamedTuple):
    """The pieces of `SELECT fields FROM reader([url], options) WHERE condition`.

    `steps` are select lists that the reader's rows pass through first, in turn. `totals` has an expression
    for each total of the request, if the scan gives them. With no `options`, `reader` is a table's name.
    """

    reader: str
    options: str | None
    fields: tuple[Field, ...]
    condition: str = "true"
    steps: tuple[str, ...] = ()
    totals: tuple[str, ...] = ()


@dataclass
class _Needs:
    """What a file has turned out to need of any reader."""

    row_bytes: int = 16 * MB
    recoding: bool = False


class Scan:
    """One table, for one query.

    Attributes:
        url: Its name in the engine's file system, set by `reading`.
        head_url: A name that gives its first rows at less cost, if there is one.
        delimiter: What divides its cells, if anything: a semicolon speaks for a decimal comma.
        is_asked: Whether the query asks for a column, for one that `*` alone should not show.
    """

    url = head_url = delimiter = ""
    is_parallel = True
    """Whether more threads would read it faster."""

    def __init__(self, engine: Engine, table: Table) -> None:
        self.engine = engine
        self.table = table
        self.is_asked: Callable[[str], bool] = lambda _: False
        self._needs = self._learned(_Needs)

    @cached_property
    def size(self) -> int:
        """The file's bytes. Compressed data is not read through to count them: past 2 MB, it is large."""
        file = self.table.file
        return _LARGE if self.table.packing and file.read_at(2 * MB, 1) else file.size

    def reading(self) -> Reading:
        raise NotImplementedError

    def first_rows(self, count: int) -> Sequence[Sequence[str | None]] | None:
        """Return the text of the fields that `reading` begins with, if that is quicker than to ask DuckDB."""
        return None

    def take(self, request: Request) -> bool:
        """Hear what the query needs, and return whether `reading` has changed for it."""
        return False

    def facts(self) -> list[str]:
        return [self.table.kind, *self.table.packing]

    def omissions(self) -> Sequence[Omission]:
        """Return what was left out or guessed. Asked after the query has run."""
        return self.table.omissions()

    def may_have_caused(self, error: Exception) -> bool:
        """Whether an error of DuckDB's that names no file could be about this one."""
        return False

    def recover(self, error: Exception) -> bool:
        """Given DuckDB's error about this file, change to a slower way, if any is left."""
        if not Complaint.LONG_OBJECT.within(error) or self._needs.row_bytes >= _LONGEST_ROW_BYTES:
            return False
        self._needs.row_bytes *= 4
        return True

    def is_stale(self) -> bool:
        """Whether rows have been met that the last `reading` would misread."""
        return False

    def _learned(self, record: type[T]) -> T:
        """Return what reading has found out about the table, in a record that is kept for later calls."""
        return CACHE.get((self.table.key, record.__module__, record.__name__), record)

    def _serve_rows(self, rows: Callable[[], Iterator[Sequence[object]]], fields: Iterable[Field]) -> Reading:
        """Serve rows made in Python, each as a JSON array. `cell` gives an expression for one value."""
        stream = Stream(lambda: _json_lines(rows()))
        self.url = self.engine.register(stream, self.table.label)
        self.head_url = self.engine.register(Stream(lambda: _head(stream)), self.table.label)
        options = "format='newline_delimited', records=false, columns={cells: 'VARCHAR[]'}"
        return Reading("read_json", f"{options}, {self._row_limit}", tuple(fields))

    @property
    def _row_limit(self) -> str:
        # DuckDB sets aside twice this for each thread, so it is raised only as far as a file needs.
        return f"maximum_object_size={self._needs.row_bytes}"


def cell(index: int) -> str:
    return f"cells[{index + 1}]"


class TextScan(Scan):
    """A table that is text in some encoding, where DuckDB reads only UTF-8."""

    def __init__(self, engine: Engine, table: Table, text: Text) -> None:
        super().__init__(engine, table)
        self.text = text

    def facts(self) -> list[str]:
        strays = ["some bytes show as \ufffd"] if self.text.strays else []
        return [*super().facts(), str(self.text.encoding), *strays]

    def as_utf8(self, offset: int = 0) -> File | Stream:
        """Return the text from a character offset: the file's own bytes where they will do."""
        file, encoding = self.table.file, self.text.encoding
        if encoding.codec != "utf-8" or self.table.packing or self._needs.recoding:
            return Stream(lambda: (chunk.encode("utf-8", "replace") for chunk in self.text.after(offset)))
        skipped = file.read_at(encoding.mark, 4 * offset).decode("utf-8", "surrogateescape")[:offset]
        start = encoding.mark + len(skipped.encode("utf-8", "surrogateescape"))
        return SliceFile(file, start, file.size - start, file.path, file.name, file.mtime)

    def _recode(self, error: Exception) -> bool:
        """Take to decoding the file ourselves, if DuckDB met bytes that are not UTF-8."""
        if self._needs.recoding or not Complaint.NOT_UTF8.within(error):
            return False
        self._needs.recoding = True
        return True


class RowScan(Scan):
    """Any table, through its `rows`."""

    def reading(self) -> Reading:
        numeric = self._numeric_columns()
        fields = (field_of(each, at, at in numeric) for at, each in enumerate(self.table.columns()))
        return self._serve_rows(self._rows, fields)

    def _numeric_columns(self) -> set[int]:
        """Return the columns whose decimal points are of our own printing, and so not in doubt."""
        head = islice(self.table.rows(), SAMPLE_ROWS)
        return {at for row in head for at, value in enumerate(row) if isinstance(value, float)}

    def _rows(self) -> Iterator[Sequence[object]]:
        return portable_rows(self.table.rows(), [is_blob(each.declared) for each in self.table.columns()])


def field_of(column: Column, index: int, is_numeric: bool) -> Field:
    """Return the field for a cell of `portable_rows`."""
    if is_blob(column.declared):
        return Field(column.name, f"from_base64({cell(index)})", "values")
    is_text = any(word in column.declared.upper() for word in ("CHAR", "CLOB", "TEXT"))
    return Field(column.name, cell(index), "strings" if is_text else "numbers" if is_numeric else "cells")


def portable_rows(rows: Iterator[Sequence[object]], blobs: Sequence[bool]) -> Iterator[Sequence[object]]:
    has_blobs = any(blobs)
    while batch := list(islice(rows, 16 if has_blobs else 256)):
        cells = list(chain.from_iterable(batch))
        is_plain = {str, int, float, type(None)}.issuperset(map(type, cells))
        if has_blobs or not is_plain or math.inf in cells or -math.inf in cells:
            batch = [list(map(_portable, row, blobs)) for row in batch]
        yield from batch


def is_blob(declared: str) -> bool:
    return "BLOB" in declared.upper() or "BINARY" in declared.upper()


def _portable(value: object, as_blob: bool) -> object:
    """Return a value that JSON carries without loss."""
    if value is None:
        return None
    if as_blob:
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
