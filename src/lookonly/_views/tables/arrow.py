"""Tables whose readers give Arrow data, which DuckDB then prints and queries as it does Parquet."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from lookonly._core.wording import listed
from lookonly._views.omissions import Omission
from lookonly._views.tables.duckdb_rows import line_of
from lookonly._views.tables.rows import Batch, cached, take_batch
from lookonly._views.tables.table import Column, Table

if TYPE_CHECKING:
    from lookonly._views.tables.scans import Scan
    from lookonly._worker.engine import Engine


class ArrowTable(Table):
    """A format defines `schema`, `lengths` and `pieces`."""

    def schema(self) -> Any:
        """Return its `pyarrow.Schema`."""
        raise NotImplementedError

    def lengths(self) -> list[int]:
        """Return how many rows each piece has."""
        raise NotImplementedError

    def pieces(self, first: int) -> Iterator[Any]:
        """Yield a `pyarrow.RecordBatch` for each piece, from the one at this index."""
        raise NotImplementedError

    def columns(self) -> Sequence[Column]:
        from lookonly._views.tables.arrow_scan import ArrowSource

        return ArrowSource(self).columns

    def omissions(self) -> Sequence[Omission]:
        pairs = zip(cached((self.key, "Arrow schema"), self.schema).types, self.columns(), strict=True)
        cut = [each.name for kind, each in pairs if "[ns" in str(kind) and "_NS" not in each.declared]
        return [Omission(f"Nanoseconds are cut to microseconds in: {listed(cut)}.")] if cut else []

    def count(self) -> int:
        return self._starts()[-1]

    def is_empty(self) -> bool:
        return not self.count()

    def rows(self, skip: int = 0) -> Iterator[Sequence[object]]:
        return self._printed(None, skip)

    def lines(self, column: int | None, start: int, most: int) -> Batch:
        return take_batch(enumerate(map(line_of, self._printed(column, start - 1)), start), most)

    def scan(self, engine: "Engine") -> "Scan":
        from lookonly._views.tables.arrow_scan import ArrowScan

        return ArrowScan(engine, self)

    def _starts(self) -> list[int]:
        return cached((self.key, "starts of pieces"), lambda: [0, *accumulate(self.lengths())])

    def _printed(self, column: int | None, skip: int) -> Iterator[Sequence[object]]:
        from lookonly._views.tables.arrow_scan import ArrowSource

        if skip >= self.count():
            return iter(())
        first = bisect_right(self._starts(), skip) - 1
        return ArrowSource(self).printed_rows(first, skip - self._starts()[first], column)
