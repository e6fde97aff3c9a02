"""Arrow data for DuckDB. Runs in the worker."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import TYPE_CHECKING, Any

import pyarrow

from lookonly._views.tables.duckdb_rows import printed
from lookonly._views.tables.header_row import column_names
from lookonly._views.tables.quoting import identifier
from lookonly._views.tables.rows import cached
from lookonly._views.tables.scans import Field, Reading, Scan
from lookonly._views.tables.table import Column
from lookonly._worker.engine import Engine, engine_for

if TYPE_CHECKING:
    from lookonly._views.tables.arrow import ArrowTable

_PRINTED_AT_ONCE = 1024
_serials = count()


class ArrowSource:
    """A table's pieces in types that DuckDB has, as a stream that it can start any number of times.

    Attributes:
        failures: What went wrong in reading, which DuckDB reports only as text.
    """

    def __init__(self, table: "ArrowTable") -> None:
        self.failures: list[Exception] = []
        self._table = table
        stored = cached((table.key, "Arrow schema"), table.schema)
        self._names = column_names(stored.names)
        # DuckDB would rename columns that differ only in case.
        self._schema = pyarrow.schema((f"c{at}", _supported(each.type)) for at, each in enumerate(stored))

    @property
    def columns(self) -> list[Column]:
        def describe() -> list[Column]:
            with engine_for(self._table.file, self._table.kind) as engine:
                types = engine.columns(self.register(engine))
            return [Column(name, kind) for name, (_, kind) in zip(self._names, types, strict=True)]

        return cached((self._table.key, "Arrow columns"), describe) if self._names else []

    def register(self, engine: Engine) -> str:
        engine.connection.register(name := f"\x01arrow {next(_serials)}", self)
        return identifier(name)

    def printed_rows(self, first: int, skip: int, column: int | None) -> Iterator[Sequence[object]]:
        cells = printed((at, each.declared) for at, each in enumerate(self.columns) if column in (None, at))
        with engine_for(self._table.file, self._table.kind) as engine:
            for piece in self._pieces(first):
                for at in range(skip, len(piece), _PRINTED_AT_ONCE):
                    engine.connection.register("piece", _Piece(piece.slice(at, _PRINTED_AT_ONCE)))
                    yield from engine.rows(f"SELECT {cells} FROM piece")
                skip = 0

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return pyarrow.RecordBatchReader.from_batches(self._schema, self._pieces(0)).__arrow_c_stream__()

    def _pieces(self, first: int) -> Iterator[Any]:
        try:
            for piece in self._table.pieces(first):
                piece.validate(full=True)  # DuckDB trusts every offset
                pairs = zip(piece.columns, self._schema.types, strict=True)
                columns = [each if each.type == kind else each.cast(kind) for each, kind in pairs]
                yield pyarrow.RecordBatch.from_arrays(columns, schema=self._schema)
        except Exception as error:
            self.failures.append(error)
            raise


class _Piece:
    """Given one of pyarrow's own objects, DuckDB imports much more of it, and pandas too."""

    def __init__(self, batch: Any) -> None:
        self.__arrow_c_stream__ = batch.__arrow_c_stream__


def _supported(kind: Any) -> Any:
    types = pyarrow.types
    if types.is_float16(kind):
        return pyarrow.float32()
    if types.is_decimal256(kind):
        return pyarrow.string()
    if types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind):
        inner = _supported(kind.value_type)
        return kind if inner == kind.value_type else pyarrow.large_list(inner)
    return kind


class ArrowScan(Scan):
    def __init__(self, engine: Engine, table: "ArrowTable") -> None:
        super().__init__(engine, table)
        self._source = ArrowSource(table)

    def reading(self) -> Reading:
        fields = (Field(each.name, f"c{at}", "values") for at, each in enumerate(self._source.columns))
        return Reading(self._source.register(self.engine), None, tuple(fields))

    def may_have_caused(self, error: Exception) -> bool:
        return bool(self._source.failures)

    def recover(self, error: Exception) -> bool:
        raise self._source.failures[0]
