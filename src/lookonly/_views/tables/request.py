"""What a query needs of one table, as plain data. A scan may act on any part of it, or on none."""

from datetime import date
from typing import NamedTuple


class Operand(NamedTuple):
    """A column by its position.

    `type` is its DuckDB type if its cells are text, numbers or ISO dates just as they are written, or "".
    It was judged from the first rows, so a scan must let through any cell that may not be of that type.
    """

    position: int
    type: str = ""

    @property
    def is_number(self) -> bool:
        return self.type.startswith(("BIGINT", "DECIMAL(18", "DOUBLE"))

    @property
    def is_moment(self) -> bool:
        return self.type.startswith(("DATE", "TIMESTAMP"))

    @property
    def places(self) -> int:
        return int(self.type.partition(",")[2].rstrip(")") or 0)


class Filter(NamedTuple):
    """A test that every row of the result passes. The query applies it again, so a scan may be lax.

    `operator` is IN, <>, <, <=, >, >=, IS NULL, IS NOT NULL or CONTAINS. A moment is given by its day alone.
    """

    column: Operand
    operator: str
    values: tuple[int | float | str | date, ...] = ()


class Total(NamedTuple):
    """count, sum, min or max of a column, or with no column the count of rows."""

    function: str
    column: Operand | None = None


class Request(NamedTuple):
    """The default asks for everything. Only `columns` and `filters` hold for a scan that is lax.

    Attributes:
        columns: The positions of the columns that are read, if not all.
        keys: If given, one row may stand for all that pass the filters and agree in these columns, provided
            that it comes with their `totals`.
        limit: How many rows that pass the filters are enough: the first, or the least in `order`.
        order: The first sort key. NULLs come last, and every row that ties with the last one is needed.
    """

    columns: tuple[int, ...] | None = None
    filters: tuple[Filter, ...] = ()
    keys: tuple[int, ...] | None = None
    totals: tuple[Total, ...] = ()
    limit: int | None = None
    order: Operand | None = None
    is_descending: bool = False
