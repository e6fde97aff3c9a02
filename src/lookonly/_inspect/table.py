"""The columns that a probe has handed over, as a table for SQL."""

import array
import base64
import hashlib
import json
import sys
from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from lookonly._fs.files import MemoryFile
from lookonly._views.omissions import Omission
from lookonly._views.tables.table import Column, Table

if TYPE_CHECKING:
    from lookonly._views.tables.scans import Scan
    from lookonly._worker.engine import Engine

UNSENT = "a column that was not sent"
"""Appears in the error of a query that reads one."""


class Form(NamedTuple):
    """A column's type, the type that it travels as, and the SQL that turns the second into the first."""

    type: str
    carrier: str = "VARCHAR"
    conversion: str = "{}"


TEXT = Form("VARCHAR")
_FORMS = {
    "boolean": Form("BOOLEAN", "BOOLEAN"),
    "integer": Form("BIGINT", "BIGINT"),
    "wide integer": Form("HUGEINT"),
    "float": Form("FLOAT", "DOUBLE"),
    "double": Form("DOUBLE", "DOUBLE"),
    "text": TEXT,
    "hex": Form("BLOB", conversion="unhex({})"),
    "json": Form("JSON"),
    "date": Form("DATE"),
    "timestamp": Form("TIMESTAMP"),
    "zoned timestamp": Form("TIMESTAMPTZ"),
    "microseconds": Form("TIMESTAMP", "BIGINT", "make_timestamp({})"),
    "UTC microseconds": Form("TIMESTAMPTZ", "BIGINT", "make_timestamp({})"),
    "nanoseconds": Form("TIMESTAMP_NS", "BIGINT", "make_timestamp_ns({})"),
    "duration": Form("INTERVAL", "BIGINT", "to_microseconds({})"),
}


def common_form(names: Collection[str]) -> Form | None:
    """Return the form that holds cells of all these forms; None if only text does."""
    scales = [int(name.split()[1]) for name in names if name.startswith("decimal")]
    others = {name for name in names if not name.startswith("decimal")}
    if scales and others <= {"integer"}:
        return Form(f"DECIMAL(38, {max(scales)})")
    if len(names) <= 1:
        return _FORMS[next(iter(names), "text")]
    if others <= {"integer", "wide integer", "double"}:
        return Form("DOUBLE") if "double" in others or scales else _FORMS["wide integer"]
    return _FORMS["timestamp"] if set(names) == {"date", "timestamp"} else None


def chunk_line(count: int, columns: Iterable[tuple[int, list[str], Any]]) -> bytes:
    """Write some rows as one line of JSON, given the index, forms and values of each column."""
    members = [b'"c%d":%b' % (at, _json_array(forms, values)) for at, forms, values in columns]
    return b"{%b}\n" % b",".join([b'"rows":%d' % count, *members])


def _json_array(forms: list[str], values: list[Any] | str) -> bytes:
    if isinstance(values, str):
        doubles = array.array("d", base64.b64decode(values))
        if sys.byteorder == "big":
            doubles.byteswap()
        return msgspec.json.encode(doubles.tolist())  # which writes NaN as null
    if "wide integer" in forms:  # a JSON reader would round them
        values = [str(value) if type(value) is int else value for value in values]
    if {"float", "double"}.isdisjoint(forms):  # msgspec would write infinity as null
        try:
            return msgspec.json.encode(values)
        except UnicodeEncodeError:  # half of a surrogate pair
            pass
    return json.dumps(values, ensure_ascii=False, separators=(",", ":")).encode("utf-8", "replace")


class LiveTable(Table):
    """Its file is made of `chunk_line`s, and only SQL reads it.

    Attributes:
        forms: Each column's name and form.
        sent: The indexes of the columns that the file holds.
    """

    def __init__(
        self,
        path: str,
        kind: str,
        forms: Sequence[tuple[str, Form]],
        sent: Collection[int],
        lines: bytes,
        notes: Sequence[str],
    ) -> None:
        key = hashlib.sha256(lines).digest(), tuple(forms), tuple(notes), kind
        super().__init__(MemoryFile(lines, path, "t", key))
        self.kind = kind
        self.forms = forms
        self.sent = frozenset(sent)
        self._notes = notes

    def columns(self) -> Sequence[Column]:
        return [Column(name, form.type) for name, form in self.forms]

    def omissions(self) -> Sequence[Omission]:
        return [Omission(note) for note in self._notes]

    def scan(self, engine: "Engine") -> "Scan":
        from lookonly._inspect.table_scan import LiveScan

        return LiveScan(engine, self)
