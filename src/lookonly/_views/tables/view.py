"""Any tables as rows of CSV, with an outline, and with their columns as parts."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from functools import partial
from typing import TypeVar

from lookonly._core.wording import counted, listed, shortened
from lookonly._fs import File
from lookonly._views.omissions import Omission
from lookonly._views.tables.rows import COLUMNS_IN_OUTLINE, Batch, BatchedLines, cached, csv_line
from lookonly._views.tables.table import Column, Table
from lookonly._views.tables.vectors import cut_vectors, long_vectors, sampled
from lookonly._views.view import Content, LineList, PagedView, Part, Section, View, unique_names

T = TypeVar("T")


class TableView(PagedView):
    """Each table is a section, and a column is the part `table.column`: just `column` in a lone table."""

    _cuts_vectors = True

    def __init__(self, file: File, kind: str, tables: Sequence[Table] = ()) -> None:
        super().__init__(file)
        self.kind = kind
        self._given = tables

    def tables(self) -> Sequence[Table]:
        return self._given

    def facts(self) -> list[str]:
        if not self._is_lone:
            return [counted(len(self.names), "table")]
        (table,) = self.tables()
        return [counted(ask(table, table.count), "row"), counted(len(columns_of(table)), "column")]

    def section_names(self) -> Sequence[str]:
        return unique_names(table.name for table in self.tables())

    def sections(self, part: str | None) -> Iterable[Section]:
        if found := self._find_column(part):
            name = None if self._is_lone else self._column_parts(found[0])[found[1]].name
            return [Section(name, partial(self.load, *found))]
        return [Section(None, partial(self.load, 0))] if self._is_lone else super().sections(part)

    def compared(self, part: str | None) -> Iterable[Section]:
        return self.document().sections(part)

    def document(self) -> View:
        whole = copy(self)
        whole._cuts_vectors = False
        return whole

    def part_from(self, name: str, part: str | None) -> str:
        return super().part_from(name, part) if name in self.names else name

    def load(self, index: int, column: int | None = None) -> Content:
        table = self.tables()[index]
        names, omissions = [each.name for each in columns_of(table)], omissions_of(table)
        if not names:
            return Content(LineList([]), [] if omissions else ["It is empty."], omissions=omissions)
        heading = "columns: " + shortened(csv_line(names if column is None else [names[column]]), 4000)
        if ask(table, table.is_empty):
            return Content(LineList([]), [heading, "It has no rows."], omissions=omissions)
        vectors = long_vectors(table, columns_of(table)) if column is None and self._cuts_vectors else []
        if vectors:
            omissions = [*omissions, cut_vectors(self._column_parts(index)[vectors[0]].name)]

        def fetch(start: int, most: int) -> Batch:
            batch = table.run(table.lines, column, start, most)
            return sampled(batch) if vectors else batch

        lines = BatchedLines(fetch, lambda: ask(table, table.count))
        notes = [heading] if column is None or self._is_lone else []
        return Content(
            lines, notes, omissions=omissions, grid=(names if column is None else [names[column]], ",")
        )

    def describe(self, index: int) -> str:
        table = self.tables()[index]
        brief = (" ".join(filter(None, column)).replace(" NOT NULL", "") for column in columns_of(table))
        return " · ".join(filter(None, (ask(table, table.summary), listed(brief, COLUMNS_IN_OUTLINE))))

    def outline(self, part: str | None) -> Iterable[Part]:
        if found := self._find_column(part):
            column = self._column_parts(found[0])[found[1]]
            return [next(self._details(0)), column] if self._is_lone else [column]
        selected = self.select(part)
        is_one = self._is_lone or (part and len(selected) == 1)
        return self._details(selected[0]) if is_one else super().outline(part)

    def omissions(self, part: str | None) -> Iterable[Omission]:
        return omissions_of(self.tables()[0]) if self._is_lone else ()

    @property
    def _is_lone(self) -> bool:
        return len(self.tables()) == 1 and not self.tables()[0].name

    def _details(self, index: int) -> Iterator[Part]:
        table = self.tables()[index]
        yield Part(
            None, " · ".join(filter(None, (table.name and self.names[index], ask(table, table.summary))))
        )
        yield from self._column_parts(index)
        yield from (Part(None, line) for line in ask(table, table.definitions))

    def _column_parts(self, index: int) -> list[Part]:
        columns = columns_of(self.tables()[index])
        parts = []
        for name, column in zip(unique_names(each.name for each in columns), columns, strict=True):
            if not self._is_lone:
                name = f"{self.names[index]}.{name}"
                while name in self.names:
                    name += "#2"
            parts.append(Part(name, f"{column.declared or 'any type'} {column.remark}".strip()))
        return parts

    def _find_column(self, part: str | None) -> tuple[int, int] | None:
        """Return the indexes of the table and the column that a part means, if it means a column."""
        if part is None or (not self._is_lone and {part, part.removesuffix("..")} & set(self.names)):
            return None
        wanted = part.casefold()
        owners = [
            at
            for at, name in enumerate(self.names)
            if self._is_lone or wanted.startswith(name.casefold() + ".")
        ]
        named = {
            each.name or "": (index, column)
            for index in owners
            for column, each in enumerate(self._column_parts(index))
        }
        found = named.get(part) or next((at for name, at in named.items() if name.casefold() == wanted), None)
        is_table = not self._is_lone and wanted.removesuffix("..") in map(str.casefold, self.names)
        if owners and found is None and not is_table:
            raise self.no_such_part(part, named)
        return found


def ask(table: Table, method: Callable[[], T]) -> T:
    """Call a table's method in the worker, and cache its small answer."""
    return cached((table.key, method.__name__), partial(table.run, method))


def columns_of(table: Table) -> Sequence[Column]:
    return ask(table, table.columns)


def omissions_of(table: Table) -> Sequence[Omission]:
    return ask(table, table.omissions)
