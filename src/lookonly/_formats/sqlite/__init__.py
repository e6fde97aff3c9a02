"""SQLite databases: their tables and views."""

from collections.abc import Hashable, Iterable, Sequence

from lookonly._core.errors import LookError
from lookonly._core.properties import cached_property
from lookonly._core.wording import counted, listed
from lookonly._formats.sqlite.database import Database
from lookonly._formats.sqlite.table import SqliteTable
from lookonly._fs import File
from lookonly._views.omissions import Omission
from lookonly._views.tables.quoting import literal
from lookonly._views.tables.table import Table
from lookonly._views.tables.view import TableView, ask


class SqliteView(TableView):
    @property
    def key(self) -> Hashable:
        return self._database.key

    def tables(self) -> Sequence[SqliteTable]:
        return self._tables

    def main_table(self) -> Table:
        own = [table for table in self._tables if not table.name.startswith("sqlite_")]
        if len(own) != 1:
            path, names = self.file.path, listed((table.name for table in own), 60)
            raise LookError(
                "bad_argument",
                f"{path} has {len(own)} tables, so name one: {literal(path + '/TABLE')}. "
                f"It holds {names or 'nothing'}.",
            )
        return own[0]

    def unlisted_table(self, name: str) -> Table | None:
        return SqliteTable(self._database, name.lower()) if name.lower() == "sqlite_master" else None

    def facts(self) -> list[str]:
        roles = [table.role for table in self._tables]
        facts = [counted(roles.count("table") + roles.count("virtual table"), "table")]
        if "view" in roles:
            facts.append(counted(roles.count("view"), "view"))
        if self._database.wal:
            facts.append("with the commits in its -wal file")
        elif self._database.main.read_at(18, 1) == b"\2":
            facts.append("WAL mode, no -wal content seen")
        if self._database.journal:
            facts.append("as it was before the unfinished transaction in its -journal file")
        return facts

    def omissions(self, part: str | None) -> Iterable[Omission]:
        return map(Omission, self._database.notes)

    @cached_property
    def _database(self) -> Database:
        return Database.of(self.file)

    @cached_property
    def _tables(self) -> list[SqliteTable]:
        schema = SqliteTable(self._database, "sqlite_schema")
        return [SqliteTable(self._database, *each) for each in ask(schema, schema.names_and_roles)]


def view(file: File) -> SqliteView:
    return SqliteView(file, "SQLite")
