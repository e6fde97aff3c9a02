"""Parquet files: rows as CSV, whose parts are the columns."""

from collections.abc import Iterable, Iterator
from functools import partial

from lookonly._core.errors import LookError
from lookonly._core.properties import cached_property
from lookonly._core.wording import counted, shortened
from lookonly._fs import File
from lookonly._views.tables.rows import BatchedLines, csv_line, in_worker_by_name, recalled
from lookonly._views.view import Content, Part, Section, View, unique_names

_ROWS = __name__ + ".rows"
_Layout = tuple[list[tuple[str, str]], int, int]


class ParquetView(View):
    kind = "Parquet"

    def facts(self) -> list[str]:
        columns, rows, _ = self._layout
        return [counted(rows, "row"), counted(len(columns), "column")]

    def sections(self, part: str | None) -> Iterable[Section]:
        return [Section(None, partial(self._content, self._select(part)))]

    def outline(self, part: str | None) -> Iterator[Part]:
        columns, rows, groups = self._layout
        chosen = self._select(part)
        yield Part(None, f"{counted(rows, 'row')} in {counted(groups, 'row group')}")
        yield from (Part(self._names[index], columns[index][1]) for index in chosen)

    @cached_property
    def _layout(self) -> _Layout:
        ask = partial(in_worker_by_name, _ROWS, "layout", self.file)
        layout: _Layout = recalled((self.file.key, "Parquet layout"), ask)
        return layout

    @cached_property
    def _names(self) -> list[str]:
        return unique_names(name for name, _ in self._layout[0])

    def _select(self, part: str | None) -> list[int]:
        if part is None:
            return list(range(len(self._names)))
        for fold in (str, str.casefold):
            if found := [index for index, name in enumerate(self._names) if fold(name) == fold(part)]:
                return found[:1]
        raise self.no_such_part(part, self._names)

    def _content(self, chosen: list[int]) -> Content:
        columns, rows, _ = self._layout
        wanted = [(index, columns[index][1]) for index in chosen]
        fetch = partial(in_worker_by_name, _ROWS, "lines", self.file, wanted, rows)
        heading = "columns: " + shortened(csv_line(columns[index][0] for index in chosen), 4000)
        return Content(BatchedLines(fetch, lambda: rows), [heading] + ["It has no rows."] * (rows == 0))


def view(file: File) -> ParquetView | None:
    if b"\0" not in file.head and file.suffix not in (".parquet", ".pq"):
        return None  # text that begins with PAR1 or PARENT
    ending = file.read_at(max(file.size - 4, 0), 4)
    if ending == b"PARE":
        raise LookError("bad_format", f"{file.path} is encrypted Parquet. Ask for a copy without encryption.")
    if ending != b"PAR1" or file.size < 12:
        raise LookError(
            "bad_format",
            f"{file.path} is truncated Parquet: it lacks the footer that describes its rows. It may still "
            'be being written; mode="bytes" shows what is there.',
        )
    return ParquetView(file)
