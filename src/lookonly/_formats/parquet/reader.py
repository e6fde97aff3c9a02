"""A Parquet file through DuckDB. Runs in the worker."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from lookonly._formats.parquet.durations import durations_in
from lookonly._fs import File
from lookonly._views.omissions import Omission
from lookonly._views.tables.complaints import Complaint
from lookonly._views.tables.duckdb_rows import printed
from lookonly._views.tables.quoting import identifier
from lookonly._views.tables.rows import cached
from lookonly._views.tables.scans import Field, Reading, Scan
from lookonly._views.tables.table import Column
from lookonly._worker.engine import Engine, engine_for

_MICROSECONDS = {
    "seconds": "* 1000000",
    "milliseconds": "* 1000",
    "microseconds": "",
    "nanoseconds": "// 1000",
}


class Schema(NamedTuple):
    """`values` has an expression for each column."""

    columns: list[Column]
    values: list[str]
    omissions: list[Omission]


class Footer(NamedTuple):
    schema: Schema
    rows: int
    groups: int


def footer_of(file: File) -> Footer:
    def read() -> Footer:
        with _opened(file) as (engine, url):
            (counts,) = engine.rows(f"SELECT num_rows, num_row_groups FROM parquet_file_metadata('{url}')")
            return Footer(_schema(engine, url), *counts)

    return cached((file.key, "Parquet footer"), read)


def printed_rows(file: File, column: int | None, skip: int, most: int) -> Iterator[Sequence[object]]:
    schema = footer_of(file).schema
    types = [(at, each.declared) for at, each in enumerate(schema.columns) if column in (None, at)]
    with _opened(file) as (engine, url):
        values = f"SELECT {', '.join(schema.values)} FROM read_parquet('{url}') LIMIT {most} OFFSET {skip}"
        yield from engine.stream(f"SELECT {printed(types)} FROM ({values})")


def json_rows(file: File) -> list[str]:
    with _opened(file) as (engine, url):
        return [line for (line,) in engine.stream(f"SELECT to_json(_row) FROM read_parquet('{url}') _row")]


def _schema(engine: Engine, url: str) -> Schema:
    columns = [Column(*each) for each in engine.columns(f"read_parquet('{url}')")]
    values, omissions = [identifier(each.name) for each in columns], []
    arrow = engine.rows(f"SELECT value FROM parquet_kv_metadata('{url}') WHERE key = 'ARROW:schema'")
    for at, unit, is_nested in durations_in(arrow[0][0] or b"") if arrow else ():
        if at < len(columns) and is_nested:
            omissions.append(Omission(f"A duration inside {columns[at].name} shows as a number of {unit}."))
        elif at < len(columns) and columns[at].declared == "BIGINT":
            columns[at] = columns[at]._replace(declared="INTERVAL")
            values[at] = f"to_microseconds({values[at]} {_MICROSECONDS[unit]})"
            if unit == "nanoseconds":
                omissions.append(Omission(f"{columns[at].name} is cut from nanoseconds to microseconds."))
    return Schema(columns, values, omissions)


class ParquetScan(Scan):
    def reading(self) -> Reading:
        self.url = self.engine.register(self.table.file, self.table.label)
        self._schema = cached((self.table.key, "Parquet schema"), lambda: _schema(self.engine, self.url))
        columns, values, _ = self._schema
        fields = (Field(each.name, value, "values") for each, value in zip(columns, values, strict=True))
        return Reading("read_parquet", "union_by_name=true", tuple(fields))

    def omissions(self) -> Sequence[Omission]:
        return self._schema.omissions

    def may_have_caused(self, error: Exception) -> bool:
        return bool(Complaint.UNCLASSIFIED.within(error))


@contextmanager
def _opened(file: File) -> Iterator[tuple[Engine, str]]:
    with engine_for(file, "Parquet") as engine:
        yield engine, engine.register(file, file.path)
