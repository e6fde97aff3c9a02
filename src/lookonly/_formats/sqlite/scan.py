"""A SQLite table for SQL, with as much of the work as is safe left to SQLite. Runs in the worker."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from lookonly._core.errors import LookError
from lookonly._formats.sqlite.selection import Selection
from lookonly._views.tables.request import Request, Total
from lookonly._views.tables.scans import Reading, Scan, cell, field_of, is_blob, portable_rows
from lookonly._worker.engine import Engine

if TYPE_CHECKING:
    from lookonly._formats.sqlite.table import SqliteTable


class _Declined(set[Request]):
    """The requests whose totals SQLite turned out unable to give."""


class SqliteScan(Scan):
    table: "SqliteTable"
    is_parallel = False

    def __init__(self, engine: Engine, table: "SqliteTable") -> None:
        super().__init__(engine, table)
        self._request = Request()
        self._declined = self._learned(_Declined)
        self._is_totalled = False

    def take(self, request: Request) -> bool:
        before, self._request = self._request, request
        return before != request

    def is_stale(self) -> bool:
        return self._is_totalled and self._request in self._declined

    def reading(self) -> Reading:
        request, columns = self._request, self.table.columns()
        self._is_totalled = request.keys is not None and request not in self._declined
        if not self._is_totalled:
            request = request._replace(keys=None, totals=())
        selection = Selection(self.table, request)
        rows = partial(self._groups, selection) if self._is_totalled else selection.rows
        blobs = [is_blob(columns[at].declared) for at in selection.sent] + [False] * len(request.totals)
        places = {position: at for at, position in enumerate(selection.sent)}
        fields = (field_of(each, places.get(at, len(blobs)), True) for at, each in enumerate(columns))
        totals = (_typed(each, cell(at)) for at, each in enumerate(request.totals, len(selection.sent)))
        return self._serve_rows(lambda: portable_rows(rows(), blobs), fields)._replace(totals=tuple(totals))

    def _groups(self, selection: Selection) -> Iterator[Sequence[object]]:
        try:
            for *row, has_stray in selection.groups():
                if has_stray:
                    break
                yield row
            else:
                return
        except MemoryError:  # SQLite sorts in memory
            pass
        except LookError as error:
            if "integer overflow" not in error.message:
                raise
        self._declined.add(selection.request)


def _typed(total: Total, text: str) -> str:
    column = total.column
    if column is None or total.function == "count":
        return f"{text}::BIGINT"
    if total.function == "sum" and column.places:  # it comes as a count of hundredths or the like
        return f"{text}::DECIMAL(38,0) * {10**-column.places:.{column.places}f}"
    return f"{text}::{column.type}"
