"""Avro's container files, a block at a time."""

import json
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, BinaryIO

from lookonly._fs import File
from lookonly._views.arrays.array import damaged
from lookonly._views.tables.arrow import ArrowTable
from lookonly._views.tables.rows import cached
from lookonly._views.tables.table import Column
from lookonly._views.tables.view import TableView

_SYNC_BYTES = 16
_ROWS_AT_ONCE = 2000
_PLAIN = {
    "null": "string",
    "boolean": "bool",
    "int": "int32",
    "long": "int64",
    "float": "float32",
    "double": "float64",
    "bytes": "binary",
    "fixed": "binary",
    "string": "string",
    "enum": "string",
}
_UNITS = {"millis": "ms", "micros": "us", "nanos": "ns"}


class AvroTable(ArrowTable):
    """A column that no one type can hold, such as a union or a tree, is text: JSON unless it is a string."""

    kind = "Avro"

    def schema(self) -> Any:
        import pyarrow

        return pyarrow.schema((field["name"], kind or pyarrow.string()) for field, kind in self._fields())

    def columns(self) -> Sequence[Column]:
        docs = (" ".join(str(field.get("doc") or "").split()) for field, _ in self._fields())
        return [each._replace(remark=doc) for each, doc in zip(super().columns(), docs, strict=True)]

    def lengths(self) -> list[int]:
        return [rows for _, rows in self._runs()]

    def pieces(self, first: int) -> Iterator[Any]:
        import pyarrow

        fields, schema, runs = self._fields(), self.schema(), self._runs()[first:]
        reader, stream = self._open()
        is_record = _is_record(reader.writer_schema)
        stream.seek(runs[0][0] if runs else 0)
        for _, rows in runs:
            records = [each if is_record else {"value": each} for each in islice(reader, rows)]
            columns = [
                [each[field["name"]] if kind else _as_text(each[field["name"]]) for each in records]
                for field, kind in fields
            ]
            yield pyarrow.record_batch(columns, schema=schema)

    def _open(self) -> tuple[Any, BinaryIO]:
        import fastavro

        stream = self.file.stream()
        return fastavro.reader(stream), stream

    def _fields(self) -> list[tuple[Any, Any]]:
        """Return each field, and its type in Arrow or None."""
        schema, named = self._open()[0].writer_schema, dict[str, Any]()
        fields = schema["fields"] if _is_record(schema) else [{"name": "value", "type": schema}]
        return [(field, _arrow_type(field["type"], named)) for field in fields]

    def _runs(self) -> list[tuple[int, int]]:
        return cached((self.key, "runs of blocks"), self._find_runs)

    def _find_runs(self) -> list[tuple[int, int]]:
        """Return the offset and the rows of each run of blocks, from their headers alone."""
        offset = self._open()[1].tell()
        sync = self.file.read_at(offset - _SYNC_BYTES, _SYNC_BYTES)
        runs: list[tuple[int, int]] = []
        while header := self.file.read_at(offset, 20):
            rows, used = self._long(header, 0)
            size, used = self._long(header, used)
            if self.file.read_at(offset + used + size, _SYNC_BYTES) != sync:
                raise damaged(self.file, "Avro", f"the block at byte {offset:,} does not end where it says")
            start, before = runs.pop() if runs and runs[-1][1] < _ROWS_AT_ONCE else (offset, 0)
            runs.append((start, before + rows))
            offset += used + size + _SYNC_BYTES
        return runs

    def _long(self, data: bytes, at: int) -> tuple[int, int]:
        """Read a count in Avro's zigzag code, and return it with the offset after it."""
        value = 0
        for index, byte in enumerate(data[at : at + 8]):
            value |= (byte & 127) << 7 * index
            if byte < 128 and not value & 1:
                return value >> 1, at + index + 1
        raise damaged(self.file, "Avro", "a block has no valid length")


def _is_record(schema: Any) -> bool:
    return isinstance(schema, dict) and schema["type"] == "record"


def _arrow_type(schema: Any, named: dict[str, Any]) -> Any:
    import pyarrow

    if isinstance(schema, list):
        kinds = [_arrow_type(each, named) for each in schema if each != "null"]
        return kinds[0] if len(kinds) == 1 else None
    if isinstance(schema, str):
        return pyarrow.type_for_alias(_PLAIN[schema]) if schema in _PLAIN else named.get(schema)
    logical, _, unit = str(schema.get("logicalType", "")).rpartition("-")
    match schema["type"], logical or unit:
        case "record", _:
            fields = [(each["name"], _arrow_type(each["type"], named)) for each in schema["fields"]]
            kind = pyarrow.struct(fields) if fields and all(each for _, each in fields) else None
        case "array", _:
            kind = (inner := _arrow_type(schema["items"], named)) and pyarrow.list_(inner)
        case "map", _:
            kind = (inner := _arrow_type(schema["values"], named)) and pyarrow.map_(pyarrow.string(), inner)
        case "int", "date":
            kind = pyarrow.date32()
        case "int" | "long", "time" if unit in ("millis", "micros"):
            kind = pyarrow.time64("us")
        case "long", "timestamp" | "local-timestamp" if unit in _UNITS:
            kind = pyarrow.timestamp(_UNITS[unit], "UTC" if logical == "timestamp" else None)
        case "bytes" | "fixed", "decimal":
            precision = schema.get("precision") or 0
            kind = pyarrow.decimal128(precision, schema.get("scale", 0)) if 0 < precision <= 38 else None
        case "string", "uuid":
            kind = None
        case plain, _:
            kind = _arrow_type(plain, named)
    named[str(schema.get("name"))] = kind
    return kind


def _as_text(value: object) -> str | None:
    if isinstance(value, dict | list | bool):
        return json.dumps(value, ensure_ascii=False, default=str)
    return None if value is None else str(value)


def view(file: File) -> TableView:
    return TableView(file, "Avro", [AvroTable(file)])
