"""Scans of tables whose columns declare types of DuckDB's. Runs in the worker."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from lookonly._views.tables.quoting import identifier
from lookonly._views.tables.scans import Field, Reading, Scan, cell
from lookonly._views.tables.table import Table
from lookonly._worker.engine import Engine


class RelationScan(Scan):
    """A table that the engine already has, under the name `source`."""

    def __init__(self, engine: Engine, table: Table, source: str) -> None:
        super().__init__(engine, table)
        self._source = source

    def reading(self) -> Reading:
        fields = (Field(each.name, identifier(each.name), "values") for each in self.table.columns())
        return Reading(self._source, None, tuple(fields))


class CastScan(Scan):
    """A table through its `rows`, each cell cast to its column's type."""

    def reading(self) -> Reading:
        columns = enumerate(self.table.columns())
        fields = [Field(each.name, f"{cell(at)}::{each.declared}", "values") for at, each in columns]
        return self._serve_rows(self._rows, fields)

    def _rows(self) -> Iterator[Sequence[object]]:
        rows = self.table.rows()
        while batch := list(islice(rows, 256)):
            cells = list(chain.from_iterable(batch))
            is_plain = {int, float, bool}.issuperset(map(type, cells)) and all(map(_is_finite, cells))
            yield from batch if is_plain else (list(map(_portable, row)) for row in batch)


def _is_finite(value: object) -> bool:
    return not isinstance(value, float) or math.isfinite(value)


def _portable(value: object) -> object:
    """JSON has no bytes, infinity or NaN."""
    if isinstance(value, list):
        return list(map(_portable, value))
    if isinstance(value, bytes):
        return f"x'{value.hex()}'"
    return value if _is_finite(value) else str(value)
