"""The text and tables of a third party's format. Its code runs in the main process."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import TypeVar

from lookonly._core.cache import CACHE
from lookonly._core.deadline import checkpoint
from lookonly._core.errors import LookError
from lookonly._core.wording import counted
from lookonly._fs import File
from lookonly._views.tables.header_row import column_names
from lookonly._views.tables.table import MemoryTable, Table
from lookonly._views.tables.view import TableView
from lookonly._views.view import Content, LineList, PagedView, View, unique_names
from lookonly.formats import Format

T = TypeVar("T")
_Rows = list[list[object]]
_PLAIN = (type(None), bool, int, float, str, bytes, Decimal, date, datetime, time, timedelta)


def view(file: File, plugin: Format) -> View:
    converts = getattr(type(plugin), "convert", None) is not Format.convert
    return _TextView(file, plugin) if converts else _TableView(file, plugin)


class _TableView(TableView):
    def __init__(self, file: File, plugin: Format) -> None:
        super().__init__(file, plugin.name)
        self._plugin = plugin

    def tables(self) -> Sequence[Table]:
        return _tables(self.file, self._plugin)


class _TextView(PagedView):
    def __init__(self, file: File, plugin: Format) -> None:
        super().__init__(file)
        self.kind = plugin.name
        self._plugin = plugin

    def tables(self) -> Sequence[Table]:
        return _tables(self.file, self._plugin) if isinstance(self._plugin, Format) else ()

    def section_names(self) -> Sequence[str]:
        return unique_names(name for name, _ in self._parts())

    def load(self, index: int) -> Content:
        return Content(LineList.of(self._parts()[index][1]))

    def describe(self, index: int) -> str:
        return counted(self.load(index).lines.count(), "line")

    def _parts(self) -> list[tuple[str, str]]:
        def convert() -> Iterator[tuple[str, str]]:
            yield from ((str(name), str(text)) for name, text in self._plugin.convert(self.file.stream()))

        return _parsed(self.file, self._plugin, convert, lambda part: len(part[1]))


def _tables(file: File, plugin: Format) -> list[Table]:
    def read_tables() -> Iterator[tuple[str, list[str], _Rows]]:
        for name, header, given in plugin.tables(file.stream()):
            rows = [_plain(row) for row in given]
            names = column_names(map(str, header), max(map(len, rows), default=0))
            yield str(name), names, [row + [None] * (len(names) - len(row)) for row in rows]

    found = _parsed(file, plugin, read_tables, lambda table: 80 * len(table[1]) * len(table[2]))
    names = [name for name, _, _ in found]
    return [
        MemoryTable(file, name, plugin.name, header, rows)
        for name, (_, header, rows) in zip(
            names if names == [""] else unique_names(names), found, strict=True
        )
    ]


def _plain(row: Sequence[object]) -> list[object]:
    """The worker can be sent no class of the plug-in's own."""
    checkpoint("reading rows")
    return [cell if type(cell) in _PLAIN else str(cell) for cell in row]


def _parsed(
    file: File, plugin: Format, parse: Callable[[], Iterator[T]], weigh: Callable[[T], int]
) -> list[T]:
    def make() -> list[T]:
        file.require_whole()
        try:
            return list(parse())
        except LookError:
            raise
        except Exception as error:
            raise LookError(
                "bad_format", f'{file.path} could not be read as {plugin.name} ({error!r}). Try mode="bytes".'
            ) from None

    return CACHE.get((file.key, plugin, parse.__name__), make, lambda made: sum(map(weigh, made)))
