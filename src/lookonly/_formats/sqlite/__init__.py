"""SQLite databases: each table as rows of CSV, whose parts are its columns."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from lookonly._core.errors import LookError
from lookonly._core.limits import MB
from lookonly._core.properties import cached_property
from lookonly._core.wording import counted, listed, shortened
from lookonly._formats.sqlite.database import Database
from lookonly._fs import File
from lookonly._views.tables.rows import (
    COLUMNS_IN_OUTLINE,
    BatchedLines,
    csv_line,
    in_worker_by_name,
    recalled,
)
from lookonly._views.view import Content, LineList, PagedView, Part, Section, unique_names

_COUNTED_BYTES = 128 * MB  # counting a table's rows reads every page of it


class SqliteView(PagedView):
    kind = "SQLite"

    @cached_property
    def database(self) -> Database:
        return Database.of(self.file)

    def tables(self) -> list[str]:
        """Return the names that SQL knows, in the order of the sections."""
        return [name for name, _ in self._tables]

    def facts(self) -> list[str]:
        kinds = [kind for _, kind in self._tables]
        facts = [counted(kinds.count("table") + kinds.count("virtual table"), "table")]
        if "view" in kinds:
            facts.append(counted(kinds.count("view"), "view"))
        if self.database.wal:
            facts.append("with the commits in its -wal file")
        elif self.file.head[18:19] == b"\2":
            facts.append("WAL mode, no -wal content seen")
        if self.database.journal:
            facts.append("as it was before the unfinished transaction in its -journal file")
        return facts

    def section_names(self) -> Sequence[str]:
        return unique_names(self.tables())

    def sections(self, part: str | None) -> Iterable[Section]:
        found = self._find_column(part)
        if found is None:
            return super().sections(part)
        return [Section(self._column_parts(found[0])[found[1]].name, partial(self.load, *found))]

    def part_from(self, name: str, part: str | None) -> str:
        return super().part_from(name, part) if name in self.names else name

    def load(self, index: int, column: int | None = None) -> Content:
        name = self._tables[index][0]
        columns, fault = self._recall("table_columns", name)
        if fault:
            return Content(LineList([]), [f"It cannot be read: {fault}."])
        if not self._ask("table_lines", name, 0, 1, 1)[0]:
            return Content(LineList([]), [_heading(columns), "It has no rows."])
        lines = BatchedLines(
            partial(self._ask, "table_lines", name, column), partial(self._recall, "row_count", name)
        )
        return Content(lines, [_heading(columns)] if column is None else [])

    def describe(self, index: int) -> str:
        name, kind = self._tables[index]
        columns, fault = self._recall("table_columns", name)
        if fault:
            return f"{kind} · cannot be read: {fault}"
        brief = (" ".join(filter(None, column)).replace(" NOT NULL", "") for column in columns)
        return " · ".join(filter(None, (kind, self._size(index), listed(brief, COLUMNS_IN_OUTLINE))))

    def outline(self, part: str | None) -> Iterable[Part]:
        found = self._find_column(part)
        if found is not None:
            return [self._column_parts(found[0])[found[1]]]
        selected = self.select(part)
        return self._details(selected[0]) if part and len(selected) == 1 else super().outline(part)

    def _details(self, index: int) -> Iterator[Part]:
        name, kind = self._tables[index]
        yield Part(None, " · ".join(filter(None, (self.names[index], kind, self._size(index)))))
        yield from self._column_parts(index)
        for statement in self._recall("definitions", name):
            yield Part(None, " ".join(statement.split()))

    def _size(self, index: int) -> str:
        try:
            return self._rows_in_words(*self._tables[index])
        except LookError as error:
            if error.kind != "bad_format":
                raise
            return "corrupt"

    def _rows_in_words(self, name: str, kind: str) -> str:
        if kind in ("view", "virtual table"):
            return ""
        if self.file.size <= _COUNTED_BYTES or name == "sqlite_schema":
            return counted(self._recall("row_count", name), "row")
        span = self._recall("rowid_span", name)
        if span is not None and span <= 10_000:
            return counted(self._recall("row_count", name), "row")
        if span is None or span > self.file.size:
            return "rows not counted"
        return f"at most {span:,} rows, going by row ids"

    def _column_parts(self, index: int) -> list[Part]:
        columns = self._recall("table_columns", self._tables[index][0])[0]
        parts = []
        for name, (_, declared, rules) in zip(
            unique_names(each[0] for each in columns), columns, strict=True
        ):
            name = f"{self.names[index]}.{name}"
            while name in self.names:
                name += "#2"
            parts.append(Part(name, f"{declared or 'any type'} {rules}".strip()))
        return parts

    def _find_column(self, part: str | None) -> tuple[int, int] | None:
        """Return the indexes of the table and the column that `table.column` means."""
        if part is None or part in self.names or part.removesuffix("..") in self.names:
            return None
        wanted = part.casefold()
        owners = [at for at, name in enumerate(self.names) if wanted.startswith(name.casefold() + ".")]
        named = {
            each.name or "": (index, column)
            for index in owners
            for column, each in enumerate(self._column_parts(index))
        }
        found = named.get(part) or next((at for name, at in named.items() if name.casefold() == wanted), None)
        is_table = any(name.casefold() == wanted.removesuffix("..") for name in self.names)
        if owners and found is None and not is_table:
            raise self.no_such_part(part, named)
        return found

    @cached_property
    def _tables(self) -> list[tuple[str, str]]:
        tables: list[tuple[str, str]] = self._recall("list_tables")
        return tables

    def _recall(self, function: str, *arguments: object) -> Any:
        return recalled((self.database.key, function, arguments), partial(self._ask, function, *arguments))

    def _ask(self, function: str, *arguments: object) -> Any:
        try:
            answer = in_worker_by_name(__name__ + ".queries", function, self.database, *arguments)
        except LookError:
            self.database.verify()  # a database that is being written can look corrupt
            raise
        self.database.verify()
        return answer


def view(file: File) -> SqliteView:
    return SqliteView(file)


def _heading(columns: Sequence[tuple[str, str, str]]) -> str:
    return "columns: " + shortened(csv_line(column[0] for column in columns), 4000)
