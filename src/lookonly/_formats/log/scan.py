"""Lines and log entries for SQL. Runs in the worker.

Python only marks where entries end. DuckDB splits the blocks and works out each column, on all its threads
and only if the query uses that column. A query of a large log that needs nothing but the first line of each
entry is spared even that: DuckDB reads the file itself, until something in it calls for Python.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import msgspec

from lookonly._core.limits import MB
from lookonly._core.wording import counted
from lookonly._formats.log import layouts
from lookonly._formats.log.blocks import Block
from lookonly._formats.log.first_lines import ALONE, FirstLines
from lookonly._formats.log.grammar import ESCAPE, Layout
from lookonly._formats.log.layouts import capturing, groups_of
from lookonly._formats.log.patterns import pattern_sql
from lookonly._formats.log.recognition import Grammar
from lookonly._formats.log.stamps import GROUPS
from lookonly._fs import File
from lookonly._text import Text
from lookonly._views.tables.quoting import literal
from lookonly._views.tables.scans import Field, Reading, TextScan
from lookonly._views.tables.table import Table
from lookonly._worker.engine import Engine, Stream

_HEAD_BLOCKS = 16
_LARGE = 4 * MB
_WHOLE_ENTRY = ("line", "message", "pattern")
_NEEDS_WHOLE_ENTRIES = "needs whole entries: "
_EACH_LINE = (
    "auto_detect=false, strict_mode=true, header=false, columns={text: 'VARCHAR'}, delim=chr(1), quote='', "
    f"escape='', buffer_size={4 * MB}"
)
_SPLIT = (
    "line, string_split(text, chr(10)) AS lines",
    "line + generate_subscripts(lines, 1) - 1 AS line, unnest(lines) AS text",
)


@dataclass
class _Findings:
    """`joined` counts the lines that continue an entry, once the whole text has been read."""

    joined: int | None = None


class LineScan(TextScan):
    def __init__(
        self, engine: Engine, table: Table, text: Text, blocks: Callable[[Text], Iterator[Block]]
    ) -> None:
        super().__init__(engine, table, text)
        self._blocks = blocks
        self._found = self._learned(_Findings)

    def reading(self) -> Reading:
        stream = Stream(self._encoded)
        self.url = self.engine.register(stream, self.table.label)
        self.head_url = self.engine.register(Stream(lambda: islice(stream, _HEAD_BLOCKS)), self.table.label)
        options = (
            f"format='newline_delimited', columns={{line: 'BIGINT', text: 'VARCHAR'}}, {self._row_limit}"
        )
        fields = (Field("line", "line", "values"), Field("text", "text", "values"))
        return Reading("read_json", options, fields, steps=_SPLIT)

    def _encoded(self) -> Iterator[bytes]:
        joined, encoder = 0, msgspec.json.Encoder()
        for block in self._blocks(self.text):
            joined += block.joined
            yield encoder.encode_lines([{"line": block.line, "text": block.text}])
        self._found.joined = joined


class LogScan(LineScan):
    def __init__(
        self,
        engine: Engine,
        table: Table,
        text: Text,
        blocks: Callable[[Text], Iterator[Block]],
        grammar: Grammar,
    ) -> None:
        super().__init__(engine, table, text, blocks)
        self._grammar = grammar
        self._layouts = {f"head_{at}": layout for at, layout in enumerate(grammar.layouts)}
        self._first_lines: FirstLines | None = None
        self._needs_blocks = self.size < _LARGE or text.newline != "\n"

    def reading(self) -> Reading:
        content = None if self._needs_blocks or any(map(self.is_asked, _WHOLE_ENTRY)) else self.as_utf8()
        starts = (layout.start for layout in self._grammar.layouts)
        self._first_lines = FirstLines(content, starts) if isinstance(content, File) else None
        if self._first_lines and not self._first_lines.is_irregular:
            return self._first_line_reading(self._first_lines)
        self._first_lines = None
        heads = ", ".join(f"{head_sql(each, 'text')} AS {name}" for name, each in self._layouts.items())
        message = self._by_layout(lambda _, layout: _message(layout), "text")
        message = f"replace(rtrim({message}, chr(13) || ' '), chr(13), chr(10))"
        steps = (*_SPLIT, f"*, {heads}", f"*, {message} AS message")
        return super().reading()._replace(fields=self._fields(), condition="text <> ''", steps=steps)

    def may_have_caused(self, error: Exception) -> bool:
        return self._first_lines is not None and _NEEDS_WHOLE_ENTRIES in str(error)

    def recover(self, error: Exception) -> bool:
        if self._first_lines is None:
            return super().recover(error)
        self._needs_blocks = True
        return True

    def is_stale(self) -> bool:
        is_stale = self._first_lines is not None and self._first_lines.is_irregular
        self._needs_blocks |= is_stale
        return is_stale

    def _first_line_reading(self, content: FirstLines) -> Reading:
        self.url, self.head_url = self.engine.register(content, self.table.label), ""
        # Through unnest, the optimiser cannot copy each match into the condition and so make it twice.
        heads = (f"unnest([{head_sql(each, 'text')}]) AS {name}" for name, each in self._layouts.items())
        # For a query that reaches these without naming them, as `*` does.
        failing = f"CAST({literal(_NEEDS_WHOLE_ENTRIES)} || text AS BIGINT)"
        steps = (f"text, {', '.join(heads)}", f"*, {failing} AS line, {failing}::VARCHAR AS message")
        tests = [*(f"{head}.time <> ''" for head in self._layouts), f"text = chr({ord(ALONE)})"]
        return Reading("read_csv", _EACH_LINE, self._fields(), " OR ".join(tests), steps)

    def _fields(self) -> tuple[Field, ...]:
        values = {
            "line": "line",
            "time": f"({self._by_layout(_time)})::TIMESTAMP",
            "level": self._by_layout(lambda head, layout: level_sql(layout, head, "text")),
            "message": "message",
            "pattern": pattern_sql("message", self._grammar.layouts[0].name == layouts.ACCESS),
        }
        fields = [Field(name, value, "values") for name, value in values.items()]
        return (*fields, *(self._field(column.name) for column in self.table.columns()[len(fields) :]))

    def facts(self) -> list[str]:
        joined, rule = self._found.joined, "(a stack trace, say) joined to the entry above"
        lines = "any continuation line" if joined is None else counted(joined, "continuation line")
        return [*super().facts(), *self._grammar.facts, *([] if joined == 0 else [f"{lines} {rule}"])]

    def _by_layout(self, value: Callable[[str, Layout], str], otherwise: str = "NULL") -> str:
        cases = (f"WHEN {head}.time <> '' THEN {value(head, each)}" for head, each in self._layouts.items())
        return f"CASE {' '.join(cases)} ELSE {otherwise} END"

    def _field(self, name: str) -> Field:
        def value(_: str, layout: Layout) -> str:
            regex = layout.fields.get(name)
            return f"nullif({_value(layout, regex, 'field')}, '')" if regex else "NULL"

        expression = self._by_layout(value)
        if any(name in layout.keys for layout in self._layouts.values()):
            return Field(name, expression, "cells")
        is_number = name in layouts.NUMBERS
        return Field(name, f"try_cast({expression} AS BIGINT)" if is_number else expression, "values")


def head_sql(layout: Layout, text: str) -> str:
    """Return a struct of the groups that give the time and level. `time` is empty if it is no such entry."""
    names = [name for name in groups_of(layout.head) if name in (*GROUPS, "level")]
    if layout.stamp:
        return _groups(layout.head, names, text)
    return _groups(f"(?P<time>{layout.head})", ["time", *names], text)


def level_sql(layout: Layout, head: str, text: str) -> str:
    found = [f"{head}.level"] if "level" in groups_of(layout.head) else []
    # A match with no groups is many times quicker, and in some logs no entry has a level.
    has_level = f"regexp_matches({text}, {_anchored('|'.join(layout.levels))})"
    others = _first_filled(_extracted(regex, "level", text) for regex in layout.levels)
    found.append(f"CASE WHEN {has_level} THEN {others} END")
    if layout.name == layouts.ACCESS:
        cases = (f"WHEN '{digit}' THEN '{level}'" for digit, level in layouts.STATUS_LEVELS.items())
        found[0] = f"CASE {found[0]} {' '.join(cases)} ELSE {found[0]} END"
    return f"upper({_first_filled(found)})"


def _groups(regex: str, names: list[str], text: str) -> str:
    return f"regexp_extract({text}, {_anchored(regex, *names)}, {names})"


def _time(head: str, layout: Layout) -> str:
    return layout.stamp.sql(head) if layout.stamp else "NULL"


def _message(layout: Layout) -> str:
    def value(regex: str) -> str:
        if "message" not in groups_of(regex):
            return f"regexp_replace(text, {_anchored(regex)}, '')"
        below = "CASE WHEN contains(text, chr(13)) THEN substr(text, strpos(text, chr(13))) ELSE '' END"
        return f"{_value(layout, regex, 'message')} || {below}"

    *tried, last = layout.messages
    cases = " ".join(f"WHEN regexp_matches(text, {_anchored(regex)}) THEN {value(regex)}" for regex in tried)
    return f"CASE {cases} ELSE {value(last)} END"


def _value(layout: Layout, regex: str, name: str) -> str:
    value = _extracted(regex, name, "text")
    if layout.name != layouts.LOGFMT:
        return value
    unquoted = f"regexp_replace(v[2:-2], {literal(ESCAPE)}, '\\1', 'g')"
    return f"""list_transform([{value}], lambda v: CASE WHEN v ^@ '"' THEN {unquoted} ELSE v END)[1]"""


def _extracted(regex: str, name: str, text: str) -> str:
    return f"regexp_extract({text}, {_anchored(regex, name)}, 1)"


def _first_filled(values: Iterable[str]) -> str:
    return "coalesce(" + ", ".join(f"nullif({value}, '')" for value in values) + ")"


def _anchored(regex: str, *names: str) -> str:
    return literal(f"^(?:{capturing(regex, *names)})")
