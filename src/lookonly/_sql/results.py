"""The worker's side of a query: runs it, and keeps its rows for the pages that follow."""

import re
import time
from collections.abc import Iterator
from itertools import islice

import duckdb

from lookonly._core.cache import CACHE, weigh_lines
from lookonly._core.errors import LookError
from lookonly._core.limits import MAX_BUDGET, MB
from lookonly._sql.exchange import Window, list_tables
from lookonly._sql.faults import explained
from lookonly._sql.query import Query
from lookonly._sql.statement import Statement
from lookonly._views.tables.duckdb_rows import line_of, printed
from lookonly._views.tables.rows import csv_line
from lookonly._worker.engine import Engine

_SENT_CHARACTERS = 60_000
_KEPT_CHARACTERS = 200_000
_KEPT_FOR_EACH_SECOND = MB // 2  # the dearer a query, the more pages one run of it should serve
_MOST_KEPT = 4 * MB
_MOST_ROWS = 1 << 61


def window(path: str, sql: str, start: int) -> Window:
    """Return a few pages' worth of lines from row `start`."""
    with Engine() as engine:
        query = Query(engine)
        try:
            rows = _rows(query, Statement(engine, sql), (path, sql), start)
        except (duckdb.Error, LookError) as error:
            raise explained(query, error) from None
        except RecursionError:
            raise LookError("too_large", "sql is nested too deeply. Split it up with WITH.") from None
    lines = _take(islice(rows.lines, start - rows.first, None), _SENT_CHARACTERS)
    return rows._replace(lines=lines)


def _rows(query: Query, statement: Statement, call: tuple[str, str], start: int) -> Window:
    if statement.lists_tables:
        names = list_tables().names
        return Window("name", 1, [csv_line([name]) for name in names], len(names))
    query.resolve(statement)
    key = (query.key, "result", call)
    rows: Window | None = CACHE.take(key)
    if rows is None or not rows.first < start < rows.first + len(rows.lines):
        query.engine.use_threads(query.is_large)
        rows = query.run(statement, lambda: _execute(query, statement, start))
        rows = rows._replace(facts=tuple(query.facts()), notes=tuple(query.notes(statement)))
    CACHE.put(key, rows, weigh_lines(rows.lines))
    return rows


def _execute(query: Query, statement: Statement, start: int) -> Window:
    began = time.monotonic()
    connection = query.engine.connection
    relation = connection.sql(statement.sql)
    names, types = relation.columns, list(map(str, relation.types))
    statement = query.runnable(statement)
    repeatable, parallel = statement.repeatable(len(names), query.is_large)
    query.engine.use_threads(parallel)
    connection.execute("SELECT setseed(0)")  # so that every page of a random sample is of the same sample
    # OFFSET changes how a sort is done, and with it the order of ties.
    first = start if statement.keeps_file_order else 1
    offset = f"OFFSET {min(first - 1, _MOST_ROWS)}" if first > 1 else ""
    rows = query.engine.stream(
        f"SELECT {printed(enumerate(types), MAX_BUDGET + 1)} FROM ({repeatable or statement.sql}) {offset}"
    )
    passed = first - 1 + sum(1 for _ in islice(rows, min(start - first, _MOST_ROWS)))
    lines = _take(map(line_of, rows), _KEPT_CHARACTERS)
    lines += _take(
        map(line_of, rows), min(_KEPT_FOR_EACH_SECOND * (time.monotonic() - began - 0.1), _MOST_KEPT)
    )
    is_known = next(rows, None) is None and (bool(lines) or first == 1)
    return Window(csv_line(map(_plain_name, names)), start, lines, passed + len(lines) if is_known else None)


def _plain_name(name: str) -> str:
    """DuckDB names an expression with its keywords in quotes, as in "year"("day")."""
    return re.sub(r'"(\w+)"', r"\1", name) if "(" in name else name


def _take(lines: Iterator[str], characters: float) -> list[str]:
    taken = []
    while characters > 0 and (line := next(lines, None)) is not None:
        taken.append(line)
        characters -= len(line) + 4
    return taken
