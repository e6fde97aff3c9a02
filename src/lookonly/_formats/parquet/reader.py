"""A Parquet file through DuckDB. Runs in the worker."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import duckdb

from lookonly._core.errors import LookError
from lookonly._core.wording import shortened
from lookonly._fs import File
from lookonly._views.tables.complaints import Complaint
from lookonly._views.tables.duckdb_rows import printed
from lookonly._views.tables.quoting import identifier
from lookonly._views.tables.rows import cached
from lookonly._views.tables.scans import Field, Reading, Scan
from lookonly._views.tables.table import Column
from lookonly._worker.engine import Engine


class Footer(NamedTuple):
    columns: list[Column]
    rows: int
    groups: int


def footer_of(file: File) -> Footer:
    def read() -> Footer:
        with _opened(file) as (engine, url):
            (counts,) = engine.rows(f"SELECT num_rows, num_row_groups FROM parquet_file_metadata('{url}')")
            return Footer([Column(*each) for each in engine.columns(f"read_parquet('{url}')")], *counts)

    return cached((file.key, "Parquet footer"), read)


def printed_rows(file: File, column: int | None, skip: int, most: int) -> Iterator[Sequence[object]]:
    types = [(at, each.declared) for at, each in enumerate(footer_of(file).columns) if column in (None, at)]
    with _opened(file) as (engine, url):
        yield from engine.stream(
            f"SELECT {printed(types)} FROM read_parquet('{url}') LIMIT {most} OFFSET {skip}"
        )


class ParquetScan(Scan):
    def reading(self) -> Reading:
        self.url = self.engine.register(self.table.file, self.table.label)
        source = f"read_parquet('{self.url}')"
        columns = cached((self.table.key, "Parquet columns"), lambda: self.engine.columns(source))
        fields = (Field(name, identifier(name), "values") for name, _ in columns)
        return Reading("read_parquet", "union_by_name=true", tuple(fields))

    def may_have_caused(self, error: Exception) -> bool:
        return bool(Complaint.UNCLASSIFIED.within(error))


@contextmanager
def _opened(file: File) -> Iterator[tuple[Engine, str]]:
    with Engine() as engine:
        try:
            yield engine, engine.register(file, file.path)
        except GeneratorExit:
            return  # a reader that stops early is no failure, so the engine can be used again
        except duckdb.OutOfMemoryException:
            raise MemoryError from None
        except duckdb.Error as error:
            engine.raise_read_failure()
            cause = shortened(engine.reworded(error), 300)
            raise LookError(
                "bad_format", f'{file.path} is corrupt Parquet ({cause}). mode="bytes" shows it raw.'
            ) from None
