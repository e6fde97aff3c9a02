"""Text as a table: a log's entries, or the lines of any other text."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from lookonly._core.wording import listed
from lookonly._formats import csv
from lookonly._formats.log import layouts
from lookonly._formats.log.blocks import Block, entry_blocks, line_blocks
from lookonly._formats.log.grammar import COLUMNS, MOST_MATCHED, Entry, Reader, entry_of
from lookonly._formats.log.patterns import pattern_of
from lookonly._formats.log.recognition import Grammar
from lookonly._text import Text
from lookonly._views.omissions import Omission
from lookonly._views.tables.table import Column, Options, Table
from lookonly._views.tables.text_table import TextTable

if TYPE_CHECKING:
    from lookonly._views.tables.scans import Scan
    from lookonly._worker.engine import Engine


class LineTable(TextTable):
    kind = "text, a row for each line"
    options = ("delim", "quote", "header", "skip")

    def columns(self) -> Sequence[Column]:
        return [Column("line"), Column("text")]

    def blocks(self, text: Text) -> Iterator[Block]:
        return line_blocks(text)

    def rows(self, skip: int = 0) -> Iterator[Sequence[object]]:
        return islice(self._numbered(self.text), skip, None)

    def scan(self, engine: "Engine") -> "Scan":
        from lookonly._formats.log.scan import LineScan

        return LineScan(engine, self, self.text, self.blocks)

    def with_options(self, options: Options) -> Table:
        """Any option of `read_csv` asks for the text to be read as CSV."""
        is_csv = options.keys() - {"encoding"}
        return csv.view(self.text).tables()[0].with_options(options) if is_csv else self

    def _numbered(self, text: Text) -> Iterator[tuple[int, str]]:
        return (line for block in self.blocks(text) for line in enumerate(block.text.split("\n"), block.line))


class LogTable(LineTable):
    def __init__(self, text: Text, grammar: Grammar) -> None:
        super().__init__(text)
        self.grammar = grammar
        name = grammar.layouts[0].name
        self.kind = name if "log" in name else f"{name} log".lstrip()
        self.keeps_paths = name == layouts.ACCESS

    def columns(self) -> Sequence[Column]:
        own = (name for layout in self.grammar.layouts for name in layout.fields)
        return [Column(name) for name in dict.fromkeys([*COLUMNS, *own])]

    def blocks(self, text: Text) -> Iterator[Block]:
        return entry_blocks(text, (layout.start for layout in self.grammar.layouts))

    def entries(self, text: Text) -> Iterator[Entry]:
        """Yield the entries of this log's text, or of a stretch of it, with long messages cut."""
        return (entry for entry, _, _ in self._read(text, MOST_MATCHED))

    def rows(self, skip: int = 0) -> Iterator[Sequence[object]]:
        own = [column.name for column in self.columns()[len(COLUMNS) :]]
        for entry, reader, written in islice(self._read(self.text), skip, None):
            fields = (reader and reader.field(name, written) for name in own)
            yield *entry, pattern_of(entry.message or "", self.keeps_paths), *fields

    def omissions(self) -> Sequence[Omission]:
        grammar, notes = self.grammar, list(self.grammar.assumptions)
        names = [layout.name for layout in grammar.layouts]
        if layouts.ACCESS in names:
            notes.append("level is from the status: ERROR for 5xx, WARN for 4xx, else INFO.")
        elif not grammar.is_levelled:
            notes.append("Most entries have no level; filter by message.")
        elif set(grammar.levels) - {"DEBUG", "INFO", "ERROR"}:
            notes.append(f"Levels are spelled as in the log, such as {listed(grammar.levels)}.")
        if any(layout.has_other_keys for layout in grammar.layouts):
            notes.append("A rare key may have no column; text has each whole line.")
        return list(map(Omission, notes))

    def scan(self, engine: "Engine") -> "Scan":
        from lookonly._formats.log.scan import LogScan

        return LogScan(engine, self, self.text, self.blocks, self.grammar)

    def _read(self, text: Text, most: int | None = None) -> Iterator[tuple[Entry, Reader | None, str]]:
        readers = list(map(Reader, self.grammar.layouts))
        return ((*entry_of(readers, line, each[:most]), each) for line, each in self._numbered(text) if each)
