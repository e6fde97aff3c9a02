"""Delimited text as a table."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from lookonly._formats.csv.delimiters import BY_FORMAT
from lookonly._formats.csv.dialect import rows, sniff
from lookonly._formats.registry import by_suffix
from lookonly._text import Text
from lookonly._views.omissions import Omission
from lookonly._views.tables.quoting import literal
from lookonly._views.tables.table import Column, Options, Table, flag_option, header_option, skip_option
from lookonly._views.tables.text_table import TextTable

if TYPE_CHECKING:
    from lookonly._views.tables.scans import Scan
    from lookonly._worker.engine import Engine


class CsvTable(TextTable):
    kind = "CSV"
    options = ("delim", "quote", "escape", "header", "skip")

    def __init__(self, text: Text, options: Options) -> None:
        super().__init__(text)
        kept = (*self.options, "encoding", "auto_detect")
        self._options = {name: options[name] for name in kept if name in options}
        if flag_option(options, "auto_detect") is False:
            delimiter = BY_FORMAT.get(by_suffix(text.file.name).name, ",")
            options = {"delim": delimiter, "quote": '"', "escape": "", "skip": "0", **options}
        self.dialect = sniff(
            text,
            delimiter=options.get("delim"),
            quote=options.get("quote"),
            header=header_option(options),
            skip_rows=skip_option(options),
            escape=options.get("escape"),
        )

    @property
    def key(self) -> Hashable:
        return super().key, self.dialect

    def columns(self) -> Sequence[Column]:
        return [Column(name) for name in self.dialect.columns]

    def rows(self, skip: int = 0) -> Iterator[Sequence[object]]:
        return islice(rows(self.text, self.dialect), skip, None)

    def omissions(self) -> Sequence[Omission]:
        doubts = list(self.dialect.doubts)
        if self.dialect.columns and not self.dialect.header and "header" not in self._options:
            doubts.append(("The first row looks like data, so it was not taken as a header.", "header=true"))
        return [Omission(what, option and self._overruling(option)) for what, option in doubts]

    def scan(self, engine: "Engine") -> "Scan":
        from lookonly._formats.csv.scan import CsvScan

        return CsvScan(engine, self, self.text, self.dialect)

    def with_options(self, options: Options) -> Table:
        return CsvTable(self.text, options)

    def _overruling(self, option: str) -> str:
        others = [
            f"{name}={literal(value)}" for name, value in self._options.items() if not option.startswith(name)
        ]
        return f"Otherwise query FROM read_csv({', '.join([literal(self.file.path), *others, option])})."
