"""JSON records as a table: those of JSON Lines, or the items of an array at any pointer."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

from lookonly._core.errors import LookError
from lookonly._core.wording import counted
from lookonly._formats.json.records import record_lines
from lookonly._formats.json.scanner import Scanner
from lookonly._formats.json.values import parse_json
from lookonly._text import Text
from lookonly._text.utf8 import as_utf8
from lookonly._views.tables.rows import cached
from lookonly._views.tables.table import Column
from lookonly._views.tables.text_table import TextTable
from lookonly._views.trees.faults import warn_once

if TYPE_CHECKING:
    from lookonly._views.tables.scans import Scan
    from lookonly._worker.engine import Engine


class JsonTable(TextTable):
    """Its name is the pointer. A record that is no object is one column, `json`."""

    kind = "JSON"

    def __init__(self, text: Text, pointer: str, is_lines: bool) -> None:
        super().__init__(text, pointer)
        self.is_lines = is_lines

    def columns(self) -> Sequence[Column]:
        keys = cached((self.key, "keys"), lambda: {key: None for each in self._objects() for key in each})
        return [Column(key) for key in keys]

    def rows(self, skip: int = 0) -> Iterator[Sequence[object]]:
        keys = [column.name for column in self.columns()]
        return (list(map(each.get, keys)) for each in islice(self._objects(), skip, None))

    def scan(self, engine: "Engine") -> "Scan":
        from lookonly._formats.json.scan import JsonScan

        return JsonScan(engine, self, self.text, self.records, self.is_lines)

    def records(self, warnings: list[str]) -> Iterator[tuple[int, Any]]:
        """Yield the records by our own parser, which takes comments and passes over a few broken lines.

        Each comes with its line's number, or 0 if it is an item of an array.
        """
        if self.is_lines and not self.name:
            return self._lines(warnings)
        return ((0, item) for item in self._items(warnings))

    def _objects(self) -> Iterator[dict[str, Any]]:
        return (each if isinstance(each, dict) else {"json": each} for _, each in self.records([]))

    def _items(self, warnings: list[str]) -> Iterator[Any]:
        scanner = Scanner(as_utf8(self.text), self.text.newline)
        node, _ = scanner.find(self.name)
        yield from scanner.items(node) if node.opener == b"[" else [scanner.value(node)]
        for warning in scanner.warnings:
            warn_once(warnings, warning.rstrip("."))

    def _lines(self, warnings: list[str]) -> Iterator[tuple[int, Any]]:
        good = bad = first = 0
        fault = None
        for number, line in record_lines(self.text):
            try:
                value = parse_json(line, self.file.path, warnings, number)
                if not isinstance(value, dict) and self._is_log():
                    raise LookError("bad_format", f"line {number} of {self.file.path} is no record.")
            except LookError as error:
                bad, first, fault = bad + 1, first or number, fault or error
                warnings[:] = [each for each in warnings if not each.startswith("Left out")]
                warnings.append(f"Left out {counted(bad, 'line')} of broken JSON (first at line {first}).")
            else:
                good += 1
                yield number, value
        if fault and bad > good and not self._is_log():
            raise fault

    def _is_log(self) -> bool:
        """The stack traces in one may well have more lines than its records."""
        from lookonly._formats.json.logs import log_of

        return log_of(self.text) is not None
