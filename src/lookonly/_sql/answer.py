"""The caller's side of a query: lends the worker the files that it names, and pages the rows."""

import re
from collections.abc import Iterator

from lookonly._core.errors import LookError
from lookonly._core.limits import PATTERN_CHARACTERS
from lookonly._core.paging import CUT, Pager, Row, note
from lookonly._core.reply import Reply
from lookonly._core.wording import counted
from lookonly._fs import Sandbox
from lookonly._sql.catalog import Catalog
from lookonly._sql.exchange import Listing, Opening, Window
from lookonly._sql.one_table import OneTable
from lookonly._worker import in_worker_answering

_LONGEST_SQL_REPEATED = 200


def answer(sandbox: Sandbox, pager: Pager, path: str, sql: str, start: int) -> Reply:
    with Catalog(sandbox, path) as catalog:
        return answer_from(catalog, pager, sql, start)


def answer_from(catalog: Catalog | OneTable, pager: Pager, sql: str, start: int) -> Reply:
    if len(sql) > PATTERN_CHARACTERS:
        raise LookError("too_large", f"sql is longer than the limit of {PATTERN_CHARACTERS:,} characters.")
    if "\0" in sql or sql.encode("utf-8", "replace").decode() != sql:
        raise LookError("bad_argument", "sql holds a NUL or half of a surrogate pair. Write it with chr().")
    result = _Result(catalog, sql, start)
    page = pager.page(result.title, result.rows(), noun="rows")
    if page.rpartition("\n")[0].endswith(CUT):
        page = pager.page(result.title, result.rows(_in_pieces(sql, pager)), noun="rows")
    return page


def _in_pieces(sql: str, pager: Pager) -> str:
    """Say how to see a row that is longer than a page."""
    bare, most = sql.strip("; \t\r\n"), min(pager.excerpt_bytes // 3, 1000)
    is_repeatable = len(bare) < min(most // 2, _LONGEST_SQL_REPEATED) and not re.search(r"--|;|[\r\n]", bare)
    pieces = f"unnest(regexp_extract_all(to_json(_r), '.{{1,{most}}}'))"
    return f"Long rows whole, in pieces: SELECT {pieces} FROM ({bare if is_repeatable else 'YOUR SQL'}) _r"


class _Result:
    """The rows from `start` on, fetched as the pager draws them."""

    def __init__(self, catalog: Catalog | OneTable, sql: str, start: int) -> None:
        self._catalog = catalog
        self._sql = sql
        self._start = start
        self._first = self._window = self._fetch(start)

    def title(self) -> str:
        total = self._window.total
        size = [] if total is None else [counted(total, "row") + " in the result"]
        return " · ".join([*(self._window.facts or [self._catalog.path]), *size])

    def rows(self, *advice: str) -> Iterator[Row]:
        number, window = self._start, self._first
        if number > 1 and not window.lines:
            size = "" if window.total is None else f" ({counted(window.total, 'row')})"
            raise LookError("bad_argument", f"start is {number:,}, past the end of the result{size}.")
        for text in (
            *self._catalog.remarks(),
            *window.notes,
            f"columns: {window.columns}",
            *advice,
        ):
            yield note(text, number)
        while True:
            for line in window.lines:
                yield Row(number, line, number)
                number += 1
            if not window.lines or number - 1 == window.total:
                return
            window = self._window = self._fetch(number)

    def _fetch(self, start: int) -> Window:
        return in_worker_answering(self._reply, _window, self._catalog.path, self._sql, start)

    def _reply(self, question: Opening | None) -> object:
        if question is None:
            return Listing(self._catalog.names(), self._catalog.is_folder)
        tables = self._catalog.tables(*question)
        for table in tables:
            self._catalog.callback(table.verify)
        return tables


def _window(path: str, sql: str, start: int) -> Window:
    """Only the worker loads DuckDB."""
    from lookonly._sql.results import window

    return window(path, sql, start)
