"""A Parquet file's columns and rows, for `read` and `outline`. Runs in the worker."""

from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from lookonly._core.errors import LookError
from lookonly._core.wording import shortened
from lookonly._fs import File
from lookonly._views.tables.duckdb_rows import line_of, printed
from lookonly._views.tables.rows import Batch, take_batch
from lookonly._worker.engine import Engine

Column = tuple[str, str]
"""A name and a DuckDB type."""


def layout(file: File) -> tuple[list[Column], int, int]:
    """Return the columns, the number of rows and the number of row groups, all from the footer."""
    with _opened(file) as (engine, url):
        ((rows, groups),) = engine.rows(
            f"SELECT num_rows, num_row_groups FROM parquet_file_metadata('{url}')"
        )
        return engine.columns(f"read_parquet('{url}')"), rows, groups


def lines(file: File, columns: list[tuple[int, str]], count: int, start: int, most: int) -> Batch:
    """Return rows as CSV, numbered from 1 to `count`, given the position and type of each column wanted."""
    most = min(most, count - start + 1)
    if most < 1:
        return [], False
    with _opened(file) as (engine, url):
        values = printed(columns)
        rows = engine.stream(f"SELECT {values} FROM read_parquet('{url}') LIMIT {most} OFFSET {start - 1}")
        return take_batch(enumerate(map(line_of, rows), start), most)


@contextmanager
def _opened(file: File) -> Iterator[tuple[Engine, str]]:
    with Engine() as engine:
        try:
            yield engine, engine.shelve(file, file.path)
        except duckdb.OutOfMemoryException:
            raise MemoryError from None
        except duckdb.Error as error:
            engine.raise_read_failure()
            cause = shortened(engine.reworded(error), 300)
            raise LookError(
                "bad_format", f'{file.path} is corrupt Parquet ({cause}). mode="bytes" shows it raw.'
            ) from None
