"""A slice of an array as rows: each holds a record, a lone value, or the values along the last axis."""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

from lookonly._core.errors import LookError
from lookonly._core.limits import MB
from lookonly._views.arrays.array import Array, ArrayFile
from lookonly._views.arrays.elements import short_float
from lookonly._views.arrays.slices import Slice
from lookonly._views.arrays.statistics import statistics_advice
from lookonly._views.omissions import Omission
from lookonly._views.tables.rows import Batch, csv_line, take_batch
from lookonly._views.tables.table import Column, Table

if TYPE_CHECKING:
    from lookonly._views.tables.scans import Scan
    from lookonly._worker.engine import Engine

P = ParamSpec("P")
T = TypeVar("T")

_MOST_COLUMNS = 5000
_FIRST_VALUES, _MOST_VALUES = 1024, 65_536


class ArrayTable(Table):
    """`across` is the axis that runs along a row, if one does."""

    noun = "array"

    def __init__(self, holder: ArrayFile, name: str, array: Array, chosen: Slice | None = None) -> None:
        super().__init__(holder.file, name)
        self.kind = holder.kind
        self.advice = statistics_advice(holder.file)
        self.array = array
        self.chosen = chosen or Slice.whole(array.shape)
        self._holder = holder
        kept = self.chosen.kept
        self.across = kept[-1] if len(kept) > 1 and not array.has_fields else None
        self._down = [axis for axis in kept if axis != self.across]

    @property
    def key(self) -> Hashable:
        return super().key, self.chosen

    @property
    def width(self) -> int:
        return 1 if self.across is None else len(self.chosen.ranges[self.across])

    @property
    def is_flat(self) -> bool:
        """Whether a row's number is enough to place it."""
        return len(self._down) < 2

    def narrowed(self, width: int) -> "ArrayTable":
        ranges = [each[:width] if at == self.across else each for at, each in enumerate(self.chosen.ranges)]
        return ArrayTable(self._holder, self.name, self.array, Slice(tuple(ranges), self.chosen.kept))

    def columns(self) -> Sequence[Column]:
        if self.array.has_fields:
            return self.array.columns
        sql = self.array.columns[0].declared
        if self.across is None:
            return [Column("value", sql)]
        return [Column(f"c{index}", sql) for index in self.chosen.ranges[self.across]]

    def count(self) -> int:
        return math.prod(len(self.chosen.ranges[axis]) for axis in self._down) if self.width else 0

    def omissions(self) -> Sequence[Omission]:
        return self.array.omissions

    def rows(self, skip: int = 0) -> Iterator[Sequence[Any]]:
        wanted, width = _FIRST_VALUES, self.width
        while skip < self.count():
            ranges = list(self.chosen.ranges)
            rows = max(min(wanted, 4 * MB // self.array.element_bytes) // width, 1)
            for axis, place in zip(self._down, self._places(skip), strict=True):
                ranges[axis] = ranges[axis][place : place + (rows if axis == self._down[-1] else 1)]
            values = self._holder.values(self.array, ranges)
            if self.array.has_fields:
                yield from values
            else:
                yield from (values[at : at + width] for at in range(0, len(values), width))
            skip, wanted = skip + len(values) // width, min(wanted * 4, _MOST_VALUES)

    def lines(self, column: int | None, start: int, most: int, ending: str = "") -> Batch:
        rows = enumerate(self.rows(start - 1), start)
        return take_batch(((number, self._line(number - 1, row) + ending) for number, row in rows), most)

    def scan(self, engine: "Engine") -> "Scan":
        from lookonly._views.tables.typed_scans import CastScan

        name = self.name.partition("[")[0] or "array"
        if self.array.unreadable:
            raise LookError("bad_format", f"{self.label} cannot be queried: {self.array.unreadable}.")
        if not self.is_flat or self.width > _MOST_COLUMNS:
            example = ", ".join(["0"] * (len(self.array.shape) - 2) + [":", ":8"])
            raise LookError(
                "bad_argument",
                f"{self.label} has the shape {self.chosen.shape}, and a table has two axes and up to "
                f'{_MOST_COLUMNS:,} columns. Query a slice: FROM "{name}[{example}]". {self.advice}',
            )
        return CastScan(engine, self)

    def run(self, method: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        return self._holder.run(method, *args, **kwargs)

    def _places(self, row: int) -> list[int]:
        """Return how far along each axis of the slice a row lies."""
        places = []
        for axis in reversed(self._down):
            row, place = divmod(row, len(self.chosen.ranges[axis]))
            places.append(place)
        return places[::-1]

    def _line(self, number: int, row: Sequence[Any]) -> str:
        short = [each.declared.startswith("FLOAT") for each in self.array.columns]
        if any(short):
            flags = short if self.array.has_fields else short * len(row)
            row = [short_float(cell) if flag else cell for cell, flag in zip(row, flags, strict=True)]
        if self.is_flat:
            return csv_line(row)
        places = dict(zip(self._down, self._places(number), strict=True))
        index = (
            ":" if at == self.across else each[places.get(at, 0)]
            for at, each in enumerate(self.chosen.ranges)
        )
        return f"[{','.join(map(str, index))}] {csv_line(row)}"
