"""JSON and JSON Lines for SQL. Runs in the worker.

DuckDB finds the keys and the nested types. Where its choice could lose something (a long number as a
double, a string as a date), the column is read as text and typed like a CSV column. What DuckDB will not
parse, such as comments or a log's cut last line, goes through our own parser first.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from lookonly._core.limits import MB
from lookonly._core.wording import listed
from lookonly._formats.json.nested_types import LONG_INTEGER, double_places, may_hold_long_integer, retyped
from lookonly._formats.json.records import record_lines
from lookonly._formats.json.scanner import Scanner
from lookonly._fs import File
from lookonly._text import Text
from lookonly._text.utf8 import Stretch, as_utf8
from lookonly._views.omissions import Omission
from lookonly._views.tables.complaints import Complaint
from lookonly._views.tables.quoting import identifier, literal
from lookonly._views.tables.scans import Field, Holds, Reading, TextScan
from lookonly._views.tables.table import Table
from lookonly._views.trees.rendering import json_text
from lookonly._worker.engine import Engine, Stream

_SURVEYED_BYTES = 256 * MB
_SAMPLED_RECORDS = 100_000
_LOG_COLUMNS = ("line", "time", "level", "message", "pattern")  # repeated so as not to import `log`
_LINE_KEY = "\x01line"
# Formats that no string has, since DuckDB would settle 01-02-2024 by a silent guess.
_DETECTION = "dateformat='\x01%Y', timestampformat='\x01%Y', field_appearance_threshold=0"
_HOLDS: dict[str, Holds] = {
    **dict.fromkeys(("BIGINT", "UBIGINT", "HUGEINT", "DOUBLE", "JSON"), "numbers"),
    **dict.fromkeys(("VARCHAR", "UUID", "DATE", "TIME", "TIMESTAMP"), "strings"),
}


@dataclass
class _Findings:
    """`keys` have DuckDB's types; `long` and `rounded` name what holds long integers."""

    needs_our_parser: bool = False
    needs_every_record: bool = False
    has_many_keys: bool = False
    keys: list[tuple[str, str]] | None = None
    long: dict[str, str] | None = None
    rounded: list[str] | None = None
    warnings: list[str] = field(default_factory=list)


class JsonScan(TextScan):
    def __init__(
        self,
        engine: Engine,
        table: Table,
        text: Text,
        records: Callable[[list[str]], Iterator[tuple[int, object]]],
        is_lines: bool,
    ) -> None:
        super().__init__(engine, table, text)
        self._records = records
        self._is_lines = is_lines
        self._found = self._learned(_Findings)
        self._assumptions: Sequence[str] = ()

    def reading(self) -> Reading:
        if not any(map(str.strip, self.text.chunks())):
            return Reading("read_json", "", ())
        found, is_ours = self._found, self._found.needs_our_parser
        content = Stream(self._lines) if is_ours else self._part() if self.table.name else self.as_utf8()
        self.url = self.engine.register(content, self.table.label)
        options = f"format='{'newline_delimited' if is_ours else 'auto'}', {self._row_limit}"
        detecting = f"{options}, {_DETECTION}, sample_size={_SAMPLED_RECORDS if self._is_sampled else -1}"
        if found.has_many_keys:
            detecting += ", map_inference_threshold=-1"
        keys = found.keys = found.keys or self.engine.columns(f"read_json('{self.url}', {detecting})")
        if self._took_records_for_maps(keys):
            found.has_many_keys, found.keys = True, None
            return self.reading()
        if [name for name, _ in keys] == ["json"] or _has_renamed_keys(keys):
            if found.rounded is None:
                found.rounded = _may_round(keys, content)
            fields = [Field(name, identifier(name), "values") for name, _ in keys]
            return Reading("read_json", detecting, tuple(fields))
        if found.long is None:
            nested = [(name, kind) for name, kind in keys if kind not in _HOLDS]
            found.long = self._long_places(nested, options) if _may_round(nested, content) else {}
        fields = [Field(name, identifier(name), _HOLDS.get(kind, "values")) for name, kind in keys]
        added = self._log_columns(keys)
        if "line" in added:
            self.url = self.engine.register(Stream(self._numbered_lines), self.table.label)
            options, keys = f"format='newline_delimited', {self._row_limit}", [*keys, (_LINE_KEY, "BIGINT")]
        fields += (Field(name, expression, "values") for name, expression in added.items())
        return Reading("read_json", _typed(options, keys, found.long.__contains__), tuple(fields))

    def omissions(self) -> Sequence[Omission]:
        notes = [*self._found.warnings, *self._assumptions]
        if self._is_sampled:
            notes.append(f"The keys are those of the first {_SAMPLED_RECORDS:,} records.")
        if long := dict.fromkeys((self._found.long or {}).values()):
            notes.append(f"{listed(long)}: a field with integers too long for a double is text.")
        if rounded := self._found.rounded:
            notes.append(f"{listed(rounded)}: integers of over 15 digits may be rounded; read shows them.")
        return [*map(Omission, notes), *self._arrays()]

    def may_have_caused(self, error: Exception) -> bool:
        return bool(Complaint.LONG_OBJECT.within(error))

    def recover(self, error: Exception) -> bool:
        found = self._found
        if Complaint.LONG_OBJECT.within(error):
            return super().recover(error)
        if Complaint.UNEXPECTED_VALUE.within(error) and self._is_sampled:
            found.needs_every_record = True
        elif not found.needs_our_parser:
            found.needs_our_parser = True
        else:
            return False
        found.keys = found.long = found.rounded = None
        return True

    @property
    def _is_sampled(self) -> bool:
        return self.size > _SURVEYED_BYTES and not self._found.needs_every_record

    def _log_columns(self, keys: list[tuple[str, str]]) -> dict[str, str]:
        """Return SQL for each column of a log that the query asks for and that no key has the name of."""
        taken = {name.lower() for name, _ in keys}
        wanted = [name for name in _LOG_COLUMNS if name not in taken and self.is_asked(name)]
        if not wanted or not self._is_lines or self.table.name:
            return {}
        from lookonly._formats.json.logs import log_of

        if (log := log_of(self.text)) is None:
            return {}
        self._assumptions = log.assumptions if "time" in wanted else ()
        expressions = {"line": f"{identifier(_LINE_KEY)}::BIGINT", **log.expressions()}
        return {name: expressions[name] for name in wanted}

    def _took_records_for_maps(self, keys: list[tuple[str, str]]) -> bool:
        is_map = len(keys) == 1 and keys[0][0] == "json" and keys[0][1].startswith("MAP(")
        return is_map and not self._found.has_many_keys and not self._opens_one_object()

    def _long_places(self, keys: list[tuple[str, str]], options: str) -> dict[str, str]:
        """Find where nested values hold integers that a double would round. Returns each place's column."""
        places = {place: name for name, kind in keys for place in double_places(kind, identifier(name))}
        tests = ", ".join(f"bool_or(regexp_matches({each}::VARCHAR, '{LONG_INTEGER}'))" for each in places)
        source = f"read_json('{self.url}', {_typed(options, keys, lambda _: True)})"
        (hits,) = self.engine.rows(f"SELECT {tests or 'NULL'} FROM {source}")
        return {place: name for (place, name), hit in zip(places.items(), hits, strict=False) if hit}

    def _arrays(self) -> list[Omission]:
        """Point to the records of a document such as {"items": [...]}, which as a table is one row."""
        keys = self._found.keys or []
        arrays = [name for name, kind in keys if kind.startswith("STRUCT(") and kind.endswith(")[]")]
        if not arrays or self.table.name or not self._opens_one_object():
            return []
        table = literal(f"{self.table.file.path}/{arrays[0]}")
        return [
            Omission("This file is one object, so one row.", f"An array in it is a table too: FROM {table}.")
        ]

    def _opens_one_object(self) -> bool:
        return (
            bool(re.match(r"\s*(?:(?:```|//).*\s+)*\{", next(self.text.chunks(), ""))) and not self._is_lines
        )

    def _part(self) -> Stream:
        scanner = Scanner(as_utf8(self.text), self.text.newline)
        node, _ = scanner.find(self.table.name)
        return Stream(Stretch(scanner.file, node.start, scanner.end_of(node)).blocks)

    def _lines(self) -> Iterator[bytes]:
        return _encoded(line for _, line in self._rewritten())

    def _numbered_lines(self) -> Iterator[bytes]:
        """Give each record one more key, for its line's number."""
        lines = self._rewritten() if self._found.needs_our_parser else record_lines(self.text)
        key = json_text(_LINE_KEY)
        members = ((number, line.strip().removeprefix("{")) for number, line in lines)
        return _encoded(f"{{{key}:{number}{'' if rest == '}' else ','}{rest}" for number, rest in members)

    def _rewritten(self) -> Iterator[tuple[int, str]]:
        self._found.warnings = []
        return ((number, json_text(value)) for number, value in self._records(self._found.warnings))


def _encoded(lines: Iterator[str]) -> Iterator[bytes]:
    while batch := list(islice(lines, 256)):
        yield re.sub(rb"\\ud[89a-f][0-9a-f]{2}", _mended, ("\n".join(batch) + "\n").encode())


def _typed(options: str, keys: list[tuple[str, str]], is_text: Callable[[str], bool]) -> str:
    """Add the types to read keys as to the reader's options. Plain values are text, to be typed by us."""
    types = (
        (name, "VARCHAR" if kind in _HOLDS else retyped(kind, identifier(name), is_text))
        for name, kind in keys
    )
    columns = ", ".join(f"{literal(name)}: {literal(kind)}" for name, kind in types)
    return f"{options}, records=true, columns={{{columns}}}"


def _may_round(keys: list[tuple[str, str]], content: File | Stream) -> list[str]:
    """Return the keys that hold doubles, if the file seems to have an integer too long for one."""
    names = [name for name, kind in keys if "DOUBLE" in kind]
    blocks = content.blocks() if isinstance(content, File) else content
    return names if names and may_hold_long_integer(blocks) else []


def _mended(escape: re.Match[bytes]) -> bytes:
    """Replace the escape of a lone surrogate, which DuckDB refuses, unless its backslash is escaped."""
    before = escape.string[max(escape.start() - 64, 0) : escape.start()]
    return escape[0] if (len(before) - len(before.rstrip(b"\\"))) % 2 else b"\\ufffd"


def _has_renamed_keys(keys: list[tuple[str, str]]) -> bool:
    """Whether DuckDB renamed one of two keys that differ in case. Only its own detection finds those."""
    words = set(re.findall(r"\w+", " ".join(name + " " + kind for name, kind in keys)))
    folded = {word.lower() for word in words}
    stems = (re.fullmatch(r"(.+)_[0-9]+", word) for word in words)
    return any(stem and stem[1].lower() in folded and stem[1] not in words for stem in stems)
