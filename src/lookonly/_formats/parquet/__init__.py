"""Parquet files: one table, which DuckDB reads."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from lookonly._core.errors import LookError
from lookonly._core.wording import counted
from lookonly._formats.registry import by_suffix
from lookonly._fs import File
from lookonly._views.omissions import Omission
from lookonly._views.tables.duckdb_rows import line_of
from lookonly._views.tables.rows import Batch, take_batch
from lookonly._views.tables.table import Column, Table
from lookonly._views.tables.view import TableView

if TYPE_CHECKING:
    from lookonly._formats.parquet.reader import Footer
    from lookonly._views.tables.scans import Scan
    from lookonly._worker.engine import Engine


class ParquetTable(Table):
    kind = "Parquet"

    def columns(self) -> Sequence[Column]:
        return self._footer().schema.columns

    def omissions(self) -> Sequence[Omission]:
        return self._footer().schema.omissions

    def rows(self, skip: int = 0) -> Iterator[Sequence[object]]:
        return self._select(None, skip, self.count())

    def count(self) -> int:
        return self._footer().rows

    def is_empty(self) -> bool:
        return not self.count()

    def summary(self) -> str:
        return f"{counted(self.count(), 'row')} in {counted(self._footer().groups, 'row group')}"

    def lines(self, column: int | None, start: int, most: int) -> Batch:
        most = min(most, self.count() - start + 1)
        return take_batch(enumerate(map(line_of, self._select(column, start - 1, most)), start), most)

    def scan(self, engine: "Engine") -> "Scan":
        from lookonly._formats.parquet.reader import ParquetScan

        return ParquetScan(engine, self)

    def _footer(self) -> "Footer":
        from lookonly._formats.parquet.reader import footer_of

        return footer_of(self.file)

    def _select(self, column: int | None, skip: int, most: int) -> Iterator[Sequence[object]]:
        from lookonly._formats.parquet.reader import printed_rows

        return printed_rows(self.file, column, skip, most) if most > 0 else iter(())


def view(file: File) -> TableView | None:
    if b"\0" not in file.head and by_suffix(file.name).module != "parquet":
        return None  # text that begins with PAR1 or PARENT
    ending = file.read_at(max(file.size - 4, 0), 4)
    if ending == b"PARE":
        raise LookError("bad_format", f"{file.path} is encrypted Parquet. Ask for a copy without encryption.")
    if ending != b"PAR1" or file.size < 12:
        raise LookError(
            "bad_format",
            f"{file.path} is truncated Parquet: it lacks the footer that describes its rows. It may still "
            'be being written; mode="bytes" shows what is there.',
        )
    return TableView(file, "Parquet", [ParquetTable(file)])
