"""A table or view of a SQLite database."""

from bisect import bisect_right, insort
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count, islice
from typing import TYPE_CHECKING, Any, NamedTuple

from lookonly._core.cache import CACHE
from lookonly._core.errors import LookError
from lookonly._core.limits import MB
from lookonly._core.wording import counted
from lookonly._formats.sqlite.database import Database
from lookonly._views.omissions import Omission
from lookonly._views.tables.quoting import identifier
from lookonly._views.tables.rows import Batch, cached, csv_line, take_batch
from lookonly._views.tables.table import Column, Table

if TYPE_CHECKING:
    from apsw import Connection

    from lookonly._views.tables.scans import Scan
    from lookonly._worker.engine import Engine

_ROLES = {"table": "table", "virtual": "virtual table", "view": "view", "shadow": "internal table"}
_ROWID_NAMES = ("rowid", "_rowid_", "oid")
_SEARCH_FUNCTIONS = (
    *(("match", 2), ("bm25", -1), ("highlight", -1), ("snippet", -1)),
    *(("offsets", 1), ("matchinfo", 1), ("matchinfo", 2)),
)
_MOST_MARKS = 1000
_COUNTED_BYTES = 128 * MB  # counting a table's rows reads every page of it


class _Unreadable(LookError):
    """SQLite refuses one table, as when it needs an extension of its owner's."""

    def __init__(self, table: Table, cause: str) -> None:
        subject = f"{table.name} of {table.file.path}"
        super().__init__(
            "bad_format", f"{subject} cannot be read ({cause}). outline with that part shows its SQL."
        )
        self.cause = cause


class Traits(NamedTuple):
    """What decides how a table may be asked for its rows.

    Attributes:
        is_stored: Whether it is an ordinary table, whose cells have their columns' affinity.
        rowid: A name for the id that orders its rows, if it has one and columns have not taken all.
        key: The column that is that id, and so holds nothing but integers.
        collations: Each column's, or "" where that is not known.
    """

    is_stored: bool
    is_utf8: bool
    rowid: str | None
    key: str | None
    collations: list[str]


class SqliteTable(Table):
    """`role` is "table", "virtual table", "view" or "internal table"."""

    kind = "SQLite"

    def __init__(self, database: Database, name: str, role: str = "internal table") -> None:
        super().__init__(database.main, name)
        self.role = role
        self._database = database

    @property
    def key(self) -> Hashable:
        return self._database.key, self.file.path, self.name

    def names_and_roles(self) -> list[tuple[str, str]]:
        """List the database: tables in the order of their making, then views, then SQLite's own."""
        with self._connected() as connection:
            made = connection.execute(
                "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view')"
            ).fetchall()
            types = dict(connection.execute("SELECT name, type FROM pragma_table_list WHERE schema = 'main'"))
        found = [
            (name, _ROLES["shadow" if name.startswith("sqlite_") else types.get(name, "table")])
            for name in [*(str(row[0]) for row in made), "sqlite_schema"]
        ]
        order = list(_ROLES.values())
        return sorted(found, key=lambda table: order.index(table[1]))

    def columns(self) -> Sequence[Column]:
        return self._layout()[0]

    def omissions(self) -> Sequence[Omission]:
        if fault := self._layout()[1]:
            return [Omission(f"It cannot be read: {fault}.", unread="tables that cannot be read")]
        return [Omission(note) for note in self._database.notes]

    def rows(self, skip: int = 0) -> Iterator[Sequence[object]]:
        return (row[1:] for row in self._rows_with_ids(None, skip))

    def count(self) -> int:
        with self._connected() as connection:
            return int(connection.execute(f"SELECT count(*) FROM {identifier(self.name)}").get)

    def traits(self) -> Traits:
        def read() -> Traits:
            with self._connected() as connection:
                return _traits(connection, self.name)

        return cached((self.key, "traits"), read)

    def select(
        self, cells: Sequence[str], clauses: str, values: Mapping[str, Any]
    ) -> Iterator[tuple[Any, ...]]:
        """Yield these expressions, given the clauses that follow FROM and the values of their parameters."""
        source, given = f"FROM {identifier(self.name)} {clauses}", 0
        with self._connected() as connection:
            try:
                for row in connection.execute(f"SELECT {', '.join(cells)} {source}", values):
                    given += 1
                    yield row
            except UnicodeDecodeError:
                # SQLite stores any bytes as text. They are decoded one by one only once such a value is met.
                codec = connection.pragma("encoding")
                connection.create_scalar_function("decoded", lambda *blobs: _decoded(codec, *blobs), 1)
                safe = (
                    f"iif(typeof({each}) = 'text', decoded(CAST({each} AS BLOB)), {each})" for each in cells
                )
                yield from islice(
                    connection.execute(f"SELECT {', '.join(safe)} {source}", values), given, None
                )

    def summary(self) -> str:
        fault = self._layout()[1]
        try:
            size = f"cannot be read: {fault}" if fault else self._size()
        except LookError as error:
            if error.kind != "bad_format":
                raise
            size = "corrupt"
        return " · ".join(filter(None, (self.role, size)))

    def definitions(self) -> Sequence[str]:
        """Return the statements that made the table, its indexes and its triggers."""
        with self._connected() as connection:
            query = "SELECT CAST(sql AS BLOB) FROM sqlite_schema WHERE tbl_name = ? AND sql NOT NULL"
            codec = connection.pragma("encoding")
            statements = connection.execute(query, (self.name,))
            return [" ".join(sql.decode(codec, "replace").split()) for (sql,) in statements]

    def lines(self, column: int | None, start: int, most: int) -> Batch:
        # An OFFSET walks over every row before it, so each batch leaves the row id where it ended.
        marks: list[tuple[int, int]] = CACHE.get((self.key, "row ids"), list, lambda _: 64_000)
        at = bisect_right(marks, start, key=lambda mark: mark[0])
        number, from_id = marks[at - 1] if at else (1, None)
        last_id = None
        cells = slice(1, None) if column is None else slice(column + 1, column + 2)

        def lines() -> Iterator[str]:
            nonlocal last_id
            for row in self._rows_with_ids(from_id, start - number):
                last_id = row[0]
                yield csv_line(row[cells])

        batch = take_batch(zip(count(start), lines()), most)
        if last_id is not None and len(marks) < _MOST_MARKS:
            insort(marks, (batch[0][-1][0], last_id))
        return batch

    def scan(self, engine: "Engine") -> "Scan":
        from lookonly._formats.sqlite.scan import SqliteScan

        if fault := self._layout()[1]:
            raise _Unreadable(self, fault)
        return SqliteScan(engine, self)

    def verify(self) -> None:
        self._database.verify()

    @contextmanager
    def _connected(self) -> Iterator["Connection"]:
        import apsw

        from lookonly._formats.sqlite.connection import connected

        try:
            with connected(self._database) as connection:
                # An untrusted view may call only what is marked harmless. Full-text tables overload these.
                for name, arity in _SEARCH_FUNCTIONS:
                    connection.create_scalar_function(name, _misplaced, arity, flags=apsw.SQLITE_INNOCUOUS)
                yield connection
        except apsw.SQLError as error:
            raise _Unreadable(self, str(error)) from None

    def _layout(self) -> tuple[list[Column], str]:
        """Return the columns; or none, and why the table cannot be read."""

        def read() -> tuple[list[Column], str]:
            try:
                with self._connected() as connection:
                    return _described_columns(connection, self.name), ""
            except _Unreadable as error:
                return [], error.cause

        return cached((self.key, "layout"), read)

    def _size(self) -> str:
        if self.role in ("view", "virtual table"):
            return ""
        span = 0 if self.file.size <= _COUNTED_BYTES or self.name == "sqlite_schema" else self._rowid_span()
        if span is not None and span <= 10_000:
            return counted(self.count(), "row")
        if span is None or span > self.file.size:
            return "rows not counted"
        return f"at most {span:,} rows, going by row ids"

    def _rowid_span(self) -> int | None:
        """Return the most rows that the row ids leave room for, which costs two look-ups."""
        rowid = self.traits().rowid
        if rowid is None:
            return None
        with self._connected() as connection:
            ends = (f"(SELECT {end}({rowid}) FROM {identifier(self.name)})" for end in ("min", "max"))
            low, high = connection.execute(f"SELECT {', '.join(ends)}").get
            return 0 if low is None else int(high - low + 1)

    def _rows_with_ids(self, from_id: int | None, skip: int) -> Iterator[tuple[Any, ...]]:
        """Yield each row's id, or None if it has none, followed by its values."""
        rowid = self.traits().rowid
        where = "" if from_id is None else f"WHERE {rowid} >= {from_id}"
        order = f"ORDER BY {rowid}" if rowid else ""
        cells = [rowid or "NULL", *(identifier(column.name) for column in self.columns())]
        return self.select(cells, f"{where} {order} LIMIT -1 OFFSET :skip", {"skip": skip})


def _misplaced(*_: Any) -> None:
    import apsw

    raise apsw.SQLError("a full-text function is used outside a full-text query")


def _decoded(codec: str, *blobs: Any) -> str:
    return str(blobs[0], codec, "replace")


def _described_columns(connection: "Connection", name: str) -> list[Column]:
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
        declared = "" if declared == "BLOB" and column in _untyped_columns(connection, name) else declared
        columns.append(Column(column, declared, " ".join(filter(None, rules))))
    return columns


def _untyped_columns(connection: "Connection", name: str) -> set[str]:
    """The pragma calls such a column of a view a BLOB; a statement's description does not."""
    untyped: set[str] = set()

    def describe(cursor: Any, *_: object) -> bool:
        untyped.update(column for column, declared in cursor.get_description() if not declared)
        return True

    cursor = connection.cursor()
    cursor.exec_trace = describe
    cursor.execute(f"SELECT * FROM {identifier(name)} LIMIT 0").fetchall()
    return untyped


def _traits(connection: "Connection", name: str) -> Traits:
    query = "SELECT wr FROM pragma_table_list(?) WHERE type IN ('table', 'shadow')"
    stored = connection.execute(query, (name,)).fetchall()
    is_utf8 = connection.pragma("encoding") == "UTF-8"
    query = "SELECT name, pk FROM pragma_table_xinfo(?) WHERE hidden != 1"
    columns = connection.execute(query, (name,)).fetchall()
    if stored:
        collations = [connection.column_metadata("main", name, str(each))[1].upper() for each, _ in columns]
    else:
        has_others = connection.execute("SELECT 1 FROM sqlite_schema WHERE sql LIKE '%collate%'").fetchall()
        collations = ["" if has_others else "BINARY"] * len(columns)
    if stored != [(0,)]:
        return Traits(bool(stored), is_utf8, None, None, collations)
    taken = {str(column).lower() for column, _ in columns}
    rowid = next((alias for alias in _ROWID_NAMES if alias not in taken), None)
    # Any primary key but the row id has an index.
    has_index = connection.execute(
        "SELECT 1 FROM pragma_index_list(?) WHERE origin = 'pk'", (name,)
    ).fetchall()
    key = None if has_index else next((str(column) for column, is_key in columns if is_key), None)
    return Traits(True, is_utf8, rowid, key, collations)
