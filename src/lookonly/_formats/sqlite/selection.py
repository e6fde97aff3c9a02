"""A query's request of a table, in SQLite's dialect. Runs in the worker.

Any cell can hold any kind of value, and we may read a stray one, such as '1,000' among integers, in a way
that SQLite would not. So filters let strays through, and totals report them. Text is compared as DuckDB
compares it, by its bytes, whatever the column's collation.
"""

import contextlib
import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import TYPE_CHECKING, Any, NamedTuple

from lookonly._views.tables.quoting import identifier
from lookonly._views.tables.request import Filter, Operand, Request, Total
from lookonly._views.tables.rows import cached

if TYPE_CHECKING:
    from lookonly._formats.sqlite.table import SqliteTable

_ZONES = timedelta(2)  # two moments may each be written in a zone a day from UTC


class _Test(NamedTuple):
    """Strays apart, `sql` keeps the rows that a filter keeps; and with `is_exact`, no others."""

    column: Operand
    sql: str
    is_exact: bool


class Selection:
    """`sent` has the positions of the columns that its rows begin with."""

    def __init__(self, table: "SqliteTable", request: Request) -> None:
        self.request = request
        self._table = table
        self._columns = table.columns()
        self._traits = table.traits()
        self._values: dict[str, Any] = {}
        self._tests = [self._test(each) for each in request.filters]
        lax = [test.column.position for test in self._tests if not test.is_exact]
        self._limit = None if lax else request.limit
        self._keys = list(dict.fromkeys([*(request.keys or ()), *lax]))
        wanted: Sequence[int]
        if request.keys is None:
            wanted = range(len(self._columns)) if request.columns is None else request.columns
        else:  # every row of a group passes the exact tests, so the cells of any one can stand for the rest
            wanted = (*self._keys, *(test.column.position for test in self._tests))
        self.sent = [at for at in dict.fromkeys(wanted) if at < len(self._columns)]

    def rows(self) -> Iterator[Sequence[object]]:
        tests, left = self._tests, self._limit
        if left is not None and self.request.order:
            tests, left = [*tests, *self._threshold(self.request.order, left)], None
        if left is None:  # or the planner would scan the table to save a sort
            tests = [test._replace(sql=f"likelihood({test.sql}, 0.01)") for test in tests if test.sql]
        cells = [self._name(at) for at in self.sent] or ["NULL"]
        order = f"ORDER BY {self._traits.rowid}" if self._traits.rowid else ""
        clauses = f"WHERE {self._condition(tests)} {order}"
        if left is None:
            yield from self._table.select(cells, clauses, self._values)
            return
        strays = self._any_stray(tests)
        for *row, is_stray in self._table.select([*cells, strays], clauses, self._values):
            yield row
            left -= not is_stray
            if left <= 0:
                return

    def groups(self) -> Iterator[Sequence[object]]:
        """Yield the cells, the totals, and whether a stray has spoilt them."""
        totals = self.request.totals
        misfits = [self._misfit(each.column) for each in totals if each.column]
        doubts = " OR ".join(dict.fromkeys(filter(None, [*misfits, *self._strays(self._tests)])))
        keys = list(map(self._binary, self._keys))
        # SQLite groups 1 with 1.0, and only a column with no affinity can hold both.
        keys += [f"typeof({self._name(at)})" for at in self._keys if not self._has_affinity(at)]
        clauses = f"WHERE {self._condition(self._tests)}" if self._tests else ""
        clauses += f" GROUP BY {', '.join(keys)}" if keys else ""
        cells = [*map(self._name, self.sent), *map(self._total, totals)]
        if not doubts:  # SQLite has quick ways only for a count, min or max that stands alone
            return ((*row, False) for row in self._table.select(cells, clauses, self._values))
        return self._table.select([*cells, f"count(*) FILTER (WHERE {doubts})"], clauses, self._values)

    def _name(self, position: int) -> str:
        return identifier(self._columns[position].name)

    def _binary(self, position: int) -> str:
        """COLLATE is left out where it can be, as it keeps SQLite from using an index for an OR."""
        is_binary = self._traits.collations[position] == "BINARY"
        return self._name(position) if is_binary else f"{self._name(position)} COLLATE BINARY"

    def _has_affinity(self, position: int) -> bool:
        return self._traits.is_stored and not re.search("(?i)^$|^ANY$|BLOB", self._columns[position].declared)

    def _bound(self, value: object) -> str:
        self._values[name := f"v{len(self._values)}"] = value
        return f":{name}"

    def _test(self, wanted: Filter) -> _Test:
        column, operator, values = wanted
        name = self._name(column.position)
        cell, nothing = name if column.is_number else self._binary(column.position), _Test(column, "", False)
        if not values:
            return _Test(column, f"{name} {operator}", not column.is_moment)
        if days := [each for each in values if isinstance(each, date)]:
            bounds = [f"{cell} >= '{min(days) - _ZONES}'"] if operator in ("IN", ">", ">=") else []
            bounds += [f"{cell} < '{max(days) + _ZONES}~'"] if operator in ("IN", "<", "<=") else []
            return _Test(column, " AND ".join(bounds), False)
        texts = [each for each in values if isinstance(each, str)]
        if any("\ufffd" in each for each in texts):  # it also stands for bytes that are not text
            return nothing
        if operator == "CONTAINS":
            return _Test(column, f"instr({name}, {self._bound(values[0])})", False)
        # A column with a numeric affinity turns such a text into a number before it compares.
        declared = self._columns[column.position].declared
        is_text = self._traits.is_stored and re.match("(?i)(?!.*INT).*(CHAR|CLOB|TEXT)", declared)
        is_exact = bool(is_text) or not any(re.fullmatch(r"[-+\d.eE\s]*\d[.\s]*", each) for each in texts)
        if operator == "IN":
            if texts and self._traits.collations[column.position] == "NOCASE":  # for the sake of its index
                cell, is_exact = name, False
            return _Test(column, f"{cell} IN ({', '.join(map(self._bound, values))})", is_exact)
        is_ordered_alike = not texts or operator == "<>" or (self._traits.is_utf8 and texts[0].isascii())
        if is_exact and is_ordered_alike:
            return _Test(column, f"{cell} {operator} {self._bound(values[0])}", True)
        return nothing

    def _condition(self, tests: Sequence[_Test]) -> str:
        """Each column's tests stay together, as a range, and the strays are a range of the same index."""
        by_column: dict[Operand, list[str]] = {}
        for test in tests:
            if test.sql:
                by_column.setdefault(test.column, []).append(test.sql)
        conditions = []
        for column, sqls in by_column.items():
            strays = self._stray_tests(column)
            if column.is_moment and len(by_column) == 1 and self._is_free_of_strays(column):
                strays = []
            rare = [f"likelihood({each}, 0.000001)" for each in strays]
            conditions.append(f"({' OR '.join([' AND '.join(sqls), *rare])})")
        return " AND ".join(conditions) or "1"

    def _stray_tests(self, column: Operand) -> list[str]:
        """In SQLite's order numbers come first, then text, then blobs."""
        name = self._name(column.position)
        if self._columns[column.position].name == self._traits.key:
            return []
        if column.is_moment:
            return [f"{name} NOT GLOB '[0-9]???-??-??*'", f"{name} >= x''"]
        return [f"{name} >= ''"] if column.is_number else [f"{name} < ''", f"{name} >= x''"]

    def _strays(self, tests: Sequence[_Test]) -> list[str]:
        return [each for test in tests if test.is_exact for each in self._stray_tests(test.column)]

    def _any_stray(self, tests: Sequence[_Test]) -> str:
        return f"({' OR '.join(self._strays(tests)) or 0})"

    def _is_free_of_strays(self, column: Operand) -> bool:
        """No index finds the dates that are spelled another way, so they are looked for once."""
        clauses = f"WHERE {' OR '.join(self._stray_tests(column))} LIMIT 1"
        key = (self._table.key, "strays", column)
        return cached(key, lambda: not list(self._table.select(["1"], clauses, {})))

    def _threshold(self, column: Operand, count: int) -> list[_Test]:
        """Return a test that keeps the first `count` rows in the order of a column, and their ties."""
        name, is_descending = self._name(column.position), self.request.is_descending
        tests = [*self._tests, _Test(column, f"{name} IS NOT NULL", True)]
        sure = " AND ".join([*(test.sql for test in tests), f"NOT {self._any_stray(tests)}"])
        order = f"{self._binary(column.position)} {'DESC' if is_descending else 'ASC'}"
        clauses = f"WHERE {sure} ORDER BY {order} LIMIT 1 OFFSET {max(count - 1, 0)}"
        for (value,) in list(self._table.select([name], clauses, self._values)):
            with contextlib.suppress(ValueError, OverflowError):
                last = date.fromisoformat(value[:10]) if column.is_moment else value
                return [self._test(Filter(column, ">=" if is_descending else "<=", (last,)))]
        return []

    def _total(self, total: Total) -> str:
        if total.column is None:
            return "count(*)"
        name = self._name(total.column.position)
        if total.function == "sum" and total.column.places:
            return f"sum(CAST(round({name} * {10**total.column.places}) AS INTEGER))"
        return f"{total.function}({name})"

    def _misfit(self, column: Operand) -> str:
        """Return a test for a cell that would change the column's type. A plus sign drops the affinity."""
        name, scale = self._name(column.position), 10**column.places
        if not column.is_number or self._columns[column.position].name == self._traits.key:
            return ""
        if column.type == "BIGINT":
            return f"typeof({name}) NOT IN ('integer', 'null')"
        if column.type == "DOUBLE":
            return f"+{name} NOT BETWEEN -1e14 AND 1e14"
        # Under 15 digits, a double that equals k/100 is printed as k/100.
        return f"+{name} NOT BETWEEN -1e11 AND 1e11 OR round({name} * {scale}) / {scale} <> {name}"
