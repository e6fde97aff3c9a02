"""Text of no known format. Whether it is a table, or a log, is found out only for a tool that asks."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from lookonly._core.properties import cached_property
from lookonly._views.view import Part, TextView

if TYPE_CHECKING:
    from lookonly._views.tables.table import Table


class PlainView(TextView):
    def tables(self) -> Sequence["Table"]:
        return [self._table]

    def outline(self, part: str | None) -> Iterable[Part]:
        from lookonly._formats import json, log

        if part is not None:
            return super().outline(part)
        if isinstance(table := self._table, log.LogTable):
            self.kind = " · ".join([table.kind, *table.grammar.facts])
            columns = ", ".join(column.name for column in table.columns())
            lines = log.summary(self.text, table.entries, table.keeps_paths)
            return [Part(None, str(each)) for each in (*lines, f"columns: {columns}", *table.omissions())]
        is_lines = json.has_record_lines(self.text)
        return (is_lines and json.JsonLinesView(self.text).log_outline()) or super().outline(part)

    @cached_property
    def _table(self) -> "Table":
        from lookonly._formats import csv, json, log
        from lookonly._formats.delimited import is_table

        text = self.text
        if self.file.head.startswith(b"```json") or json.has_record_lines(text):
            return json.view(text).tables()[0]
        # An empty file has no columns, so that a log that was just rotated adds none to a glob.
        if not self.file.head:
            return csv.view(text).tables()[0]
        grammar = log.grammar_of(text)
        is_sure = grammar is not None and grammar.is_levelled and grammar.is_first
        if not is_sure and is_table(delimited := csv.view(text), rivals_log=grammar is not None):
            return delimited.tables()[0]
        return log.LogTable(text, grammar) if grammar else log.LineTable(text)
