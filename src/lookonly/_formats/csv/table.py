"""Delimited text as a table."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from lookonly._formats.csv.dialect import rows, sniff
from lookonly._text import Text
from lookonly._views.omissions import Omission
from lookonly._views.tables.table import Column, Options, Table, header_option, skip_option

if TYPE_CHECKING:
    from lookonly._views.tables.scans import Scan
    from lookonly._worker.engine import Engine


class CsvTable(Table):
    kind = "CSV"
    options = ("delim", "quote", "header", "skip")

    def __init__(self, text: Text, options: Options) -> None:
        super().__init__(text.file)
        self.dialect = sniff(
            text,
            delimiter=options.get("delim"),
            quote=options.get("quote"),
            header=header_option(options),
            skip_rows=skip_option(options),
        )
        self._encoding = text.encoding

    @property
    def key(self) -> Hashable:
        return super().key, self._encoding, self.dialect

    @property
    def text(self) -> Text:
        return Text(self.file, self._encoding)

    def columns(self) -> Sequence[Column]:
        return [Column(name) for name in self.dialect.columns]

    def rows(self, skip: int = 0) -> Iterator[Sequence[object]]:
        return islice(rows(self.text, self.dialect), skip, None)

    def omissions(self) -> Sequence[Omission]:
        return [Omission(warning) for warning in self.dialect.warnings]

    def scan(self, engine: "Engine") -> "Scan":
        from lookonly._formats.csv.scan import CsvScan

        return CsvScan(engine, self, self.text, self.dialect)

    def with_options(self, options: Options) -> Table:
        return CsvTable(self.text, options)
