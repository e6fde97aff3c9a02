"""DuckDB databases: their tables and views, attached to an engine that can reach no other file."""

from collections.abc import Hashable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from lookonly._core.errors import LookError
from lookonly._core.properties import cached_property
from lookonly._core.wording import counted
from lookonly._fs import File
from lookonly._views.omissions import Omission
from lookonly._views.tables.duckdb_rows import line_of, printed
from lookonly._views.tables.quoting import identifier
from lookonly._views.tables.rows import Batch, cached, take_batch
from lookonly._views.tables.table import Column, Table
from lookonly._views.tables.view import TableView

if TYPE_CHECKING:
    from lookonly._views.tables.scans import Scan
    from lookonly._worker.engine import Engine


class Relation(NamedTuple):
    """A table or a view. `fault` says why a view cannot be read, as when it names another file."""

    schema: str
    name: str
    view_sql: str | None
    columns: list[Column]
    fault: str = ""


class DuckDbTable(Table):
    kind = "DuckDB"

    def __init__(self, file: File, wal: File | None, relation: Relation) -> None:
        super().__init__(file, f"{relation.schema}.{relation.name}".removeprefix("main."))
        self._wal = wal
        self._relation = relation

    @property
    def key(self) -> Hashable:
        return super().key, self._wal and self._wal.key

    def columns(self) -> Sequence[Column]:
        return self._relation.columns

    def rows(self, skip: int = 0) -> Iterator[Sequence[object]]:
        return (list(map(_escaped, row)) for row in self._printed(None, skip, 2**61))

    def lines(self, column: int | None, start: int, most: int) -> Batch:
        return take_batch(enumerate(map(line_of, self._printed(column, start - 1, most)), start), most)

    def count(self) -> int:
        from lookonly._worker.engine import engine_for

        with engine_for(self.file, self.kind) as engine:
            return int(engine.rows(f"SELECT count(*) FROM {self._attached(engine)}")[0][0])

    def is_empty(self) -> bool:
        return not list(self._printed(0, 0, 1))

    def summary(self) -> str:
        if self._relation.view_sql:
            return " · ".join(filter(None, ("view", self._relation.fault)))
        return counted(self.count(), "row")

    def definitions(self) -> Sequence[str]:
        return [self._relation.view_sql] if self._relation.view_sql else []

    def omissions(self) -> Sequence[Omission]:
        fault = self._relation.fault
        return [Omission(f"This view {fault}.", unread="a view that cannot be read")] if fault else []

    def scan(self, engine: "Engine") -> "Scan":
        from lookonly._views.tables.typed_scans import CastScan, RelationScan

        if self._relation.fault:
            raise LookError("bad_format", f"the view {self.label} {self._relation.fault}.")
        if self._relation.view_sql:
            # In the query's engine, a name inside the view could mean one of the query's own tables.
            return CastScan(engine, self)
        source = _qualified(engine.attach(self.file, self._wal), self._relation.schema, self._relation.name)
        return RelationScan(engine, self, source)

    def verify(self) -> None:
        if self._wal:
            self._wal.verify()

    def _attached(self, engine: "Engine") -> str:
        return _qualified(_use(engine, self.file, self._wal), self._relation.schema, self._relation.name)

    def _printed(self, column: int | None, skip: int, most: int) -> Iterator[Sequence[object]]:
        from lookonly._worker.engine import engine_for

        cells = printed((at, each.declared) for at, each in enumerate(self.columns()) if column in (None, at))
        with engine_for(self.file, self.kind) as engine:
            source = self._attached(engine)
            yield from engine.stream(f"SELECT {cells} FROM {source} LIMIT {most} OFFSET {min(skip, 2**61)}")


def _use(engine: "Engine", file: File, wal: File | None) -> str:
    """Make a database the default, as it is for the program that made its views."""
    engine.connection.execute(f"USE {(database := engine.attach(file, wal))}")
    return database


def _escaped(cell: object) -> object:
    """Spell bytes as DuckDB casts them from text."""
    return "".join(f"\\x{byte:02x}" for byte in cell) if isinstance(cell, bytes) else cell


def _qualified(database: str, schema: str, name: str) -> str:
    return ".".join(map(identifier, (database, schema, name)))


def _relations(file: File, wal: File | None) -> list[Relation]:
    from lookonly._worker.engine import EngineError, engine_for

    found = []
    with engine_for(file, "DuckDB") as engine:
        database = _use(engine, file, wal)
        here = f"WHERE database_name = '{database}'"
        for schema, name, sql in engine.rows(
            f"SELECT schema_name, table_name, NULL FROM duckdb_tables() {here} UNION ALL "
            f"SELECT schema_name, view_name, sql FROM duckdb_views() {here} ORDER BY 1, 2"
        ):
            try:
                columns = [Column(*each) for each in engine.columns(_qualified(database, schema, name))]
                found.append(Relation(schema, name, sql, columns))
            except EngineError as error:
                if sql is None:
                    raise
                fault = f"cannot be read here, where no other file is opened ({engine.reworded(error)[:200]})"
                found.append(Relation(schema, name, sql, [], fault))
    return found


class DuckDbView(TableView):
    @property
    def key(self) -> Hashable:
        return self.file.key, self._wal and self._wal.key

    def tables(self) -> Sequence[Table]:
        return self._tables

    def facts(self) -> list[str]:
        return [*super().facts(), *(["with the commits in its .wal file"] if self._wal else [])]

    @cached_property
    def _wal(self) -> File | None:
        wal = self.file.sibling(self.file.name + ".wal")
        return wal if wal and wal.size else None

    @cached_property
    def _tables(self) -> list[Table]:
        from lookonly._worker import in_worker

        relations = cached((self.key, "relations"), lambda: in_worker(_relations, self.file, self._wal))
        return [DuckDbTable(self.file, self._wal, each) for each in relations]


def view(file: File) -> DuckDbView | None:
    return DuckDbView(file, "DuckDB") if b"\0" in file.head[12:20] else None
