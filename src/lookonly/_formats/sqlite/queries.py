"""The tables of a SQLite database and their rows. Runs in the worker."""

from bisect import bisect_right, insort
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count
from typing import Any

import apsw

from lookonly._core.cache import CACHE
from lookonly._core.errors import LookError
from lookonly._formats.sqlite.connection import connected
from lookonly._formats.sqlite.database import Database
from lookonly._views.tables.rows import Batch, TypedRows, csv_line, take_batch

Column = tuple[str, str, str]
"""A name, a declared type, and constraints in brief."""

_KINDS = {"table": "table", "virtual": "virtual table", "view": "view", "shadow": "internal table"}
_ROWID_NAMES = ("rowid", "_rowid_", "oid")
_MOST_MARKS = 1000


def list_tables(database: Database) -> list[tuple[str, str]]:
    """Return names and kinds: tables in the order of their making, then views, then SQLite's own."""
    with connected(database) as connection:
        made = connection.execute("SELECT name FROM sqlite_schema WHERE type IN ('table', 'view')").fetchall()
        kinds = dict(connection.execute("SELECT name, type FROM pragma_table_list WHERE schema = 'main'"))
    found = [
        (name, _KINDS["shadow" if name.startswith("sqlite_") else kinds.get(name, "table")])
        for name in [*(str(row[0]) for row in made), "sqlite_schema"]
    ]
    order = list(_KINDS.values())
    return sorted(found, key=lambda table: order.index(table[1]))


def table_columns(database: Database, name: str) -> tuple[list[Column], str]:
    """Return the columns; or none, and why the table cannot be read."""
    with connected(database) as connection:
        try:
            return _described_columns(connection, name), ""
        except apsw.SQLError as error:
            return [], str(error)


def definitions(database: Database, name: str) -> list[str]:
    """Return the statements that made a table, its indexes and its triggers."""
    with connected(database) as connection:
        query = "SELECT CAST(sql AS BLOB) FROM sqlite_schema WHERE tbl_name = ? AND sql NOT NULL"
        codec = connection.pragma("encoding")
        return [sql.decode(codec, "replace") for (sql,) in connection.execute(query, (name,))]


def row_count(database: Database, name: str) -> int:
    with connected(database) as connection:
        return int(connection.execute(f"SELECT count(*) FROM {_quoted(name)}").get)


def rowid_span(database: Database, name: str) -> int | None:
    """Return the most rows that the table's row ids leave room for, which costs two look-ups."""
    with connected(database) as connection:
        rowid = _rowid(connection, name)
        if rowid is None:
            return None
        ends = (f"(SELECT {end}({rowid}) FROM {_quoted(name)})" for end in ("min", "max"))
        low, high = connection.execute(f"SELECT {', '.join(ends)}").get
        return 0 if low is None else int(high - low + 1)


def table_lines(database: Database, name: str, column: int | None, start: int, most: int) -> Batch:
    """Return rows as CSV, numbered from 1 in the table's own order; with `column`, that column alone."""
    # An OFFSET walks over every row before it, so each batch leaves the row id where it ended.
    marks: list[tuple[int, int]] = CACHE.get((database.key, "row ids", name), list, lambda _: 64_000)
    at = bisect_right(marks, start, key=lambda mark: mark[0])
    number, from_id = marks[at - 1] if at else (1, None)
    last_id = None
    cells = slice(1, None) if column is None else slice(column + 1, column + 2)

    def lines(rows: Iterator[tuple[Any, ...]]) -> Iterator[str]:
        nonlocal last_id
        for row in rows:
            last_id = row[0]
            yield csv_line(row[cells])

    with connected(database) as connection:
        rows = _scan(connection, database, name, from_id, start - number)
        batch = take_batch(zip(count(start), lines(rows)), most)
    if last_id is not None and len(marks) < _MOST_MARKS:
        insort(marks, (batch[0][-1][0], last_id))
    return batch


def table_rows(database: Database, name: str) -> TypedRows:
    """Stream a table's values."""
    described, fault = table_columns(database, name)
    if fault:
        raise _unreadable(database, name, fault)

    def rows() -> Iterator[Sequence[object]]:
        with connected(database) as connection:
            for row in _scan(connection, database, name):
                yield row[1:]

    return TypedRows([each[0] for each in described], [each[1] for each in described], rows(), [])


def _scan(
    connection: apsw.Connection,
    database: Database,
    name: str,
    from_id: int | None = None,
    skip: int = 0,
) -> Iterator[tuple[Any, ...]]:
    """Yield each row's id, or None if it has none, followed by its values."""
    try:
        rowid = _rowid(connection, name)
        plain = [_quoted(each) for each in _names(connection, name)]
        where = "" if from_id is None else f"WHERE {rowid} >= {from_id}"
        source = f"FROM {_quoted(name)} {where} {f'ORDER BY {rowid}' if rowid else ''} LIMIT -1 OFFSET ?"
        try:
            for row in connection.execute(f"SELECT {', '.join([rowid or 'NULL', *plain])} {source}", (skip,)):
                skip += 1
                yield row
        except UnicodeDecodeError:
            # SQLite stores any bytes as text. The slow way round is taken only once such a value is met.
            codec = connection.pragma("encoding")
            connection.create_scalar_function("mended", partial(_decoded, codec), 1)
            mended = [f"iif(typeof({each}) = 'text', mended(CAST({each} AS BLOB)), {each})" for each in plain]
            yield from connection.execute(f"SELECT {', '.join([rowid or 'NULL', *mended])} {source}", (skip,))
    except apsw.SQLError as error:
        raise _unreadable(database, name, str(error)) from None


def _decoded(codec: str, *blobs: Any) -> str:
    return str(blobs[0], codec, "replace")


def _unreadable(database: Database, name: str, cause: str) -> LookError:
    return LookError(
        "bad_format",
        f"{name} of {database.main.path} cannot be read ({cause}). outline with that part shows its SQL.",
    )


def _names(connection: apsw.Connection, name: str) -> list[str]:
    query = "SELECT name FROM pragma_table_xinfo(?) WHERE hidden != 1"
    return [column for (column,) in connection.execute(query, (name,))]


def _described_columns(connection: apsw.Connection, name: str) -> list[Column]:
    query = 'SELECT "from", "table", "to" FROM pragma_foreign_key_list(?)'
    references = {
        column.lower(): f"→ {table}.{target}" if target else f"→ {table}"
        for column, table, target in connection.execute(query, (name,))
    }
    columns = []
    query = 'SELECT name, type, pk, "notnull", hidden FROM pragma_table_xinfo(?) WHERE hidden != 1'
    for column, declared, is_key, is_required, is_generated in connection.execute(query, (name,)):
        rules = (
            "PRIMARY KEY" if is_key else "NOT NULL" if is_required else "",
            "GENERATED" if is_generated else "",
            references.get(column.lower(), ""),
        )
        columns.append((column, declared, " ".join(filter(None, rules))))
    return columns


def _rowid(connection: apsw.Connection, name: str) -> str | None:
    """Return a name for the id that orders an ordinary table's rows, unless columns have taken all."""
    query = "SELECT 1 FROM pragma_table_list(?) WHERE type IN ('table', 'shadow') AND NOT wr"
    if not connection.execute(query, (name,)).fetchall():
        return None
    taken = {column.lower() for column in _names(connection, name)}
    return next((alias for alias in _ROWID_NAMES if alias not in taken), None)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
