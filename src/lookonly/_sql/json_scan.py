"""JSON and JSON Lines for SQL. Runs in the worker.

DuckDB finds the keys and the nested types. Where its choice could lose something (a long number as a
double, a string as a date), the column is read as text and typed like a CSV column. What DuckDB will not
parse, such as comments or a log's cut last line, goes through our own parser first.
"""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from lookonly._core.errors import LookError
from lookonly._core.limits import MB
from lookonly._core.wording import counted, listed
from lookonly._formats.json.kinds import json_kind
from lookonly._formats.json.records import record_lines
from lookonly._formats.json.scanner import Scanner
from lookonly._formats.json.values import parse_json
from lookonly._fs import File
from lookonly._sql.json_types import LONG_INTEGER, double_places, may_hold_long_integer, retyped
from lookonly._sql.scans import Column, Holds, Reading
from lookonly._sql.source import identifier, literal
from lookonly._sql.text_scan import TextScan
from lookonly._text.utf8 import Stretch, as_utf8
from lookonly._views.trees.faults import warn_once
from lookonly._views.trees.rendering import json_text
from lookonly._worker.engine import Stream

_SURVEYED_BYTES = 256 * MB
_SAMPLED_RECORDS = 100_000
# Formats that no string has, since DuckDB would settle 01-02-2024 by a silent guess.
_DETECTION = "dateformat='\x01%Y', timestampformat='\x01%Y', field_appearance_threshold=0"
_HOLDS: dict[str, Holds] = {
    **dict.fromkeys(("BIGINT", "UBIGINT", "HUGEINT", "DOUBLE", "JSON"), "numbers"),
    **dict.fromkeys(("VARCHAR", "UUID", "DATE", "TIME", "TIMESTAMP"), "strings"),
}


class JsonScan(TextScan):
    def reading(self) -> Reading:
        if not any(map(str.strip, self.text.chunks())):
            return Reading("read_json", "", ())
        is_ours = self.learned.get("loose")
        content = Stream(self._lines) if is_ours else self._part() if self.source.part else self.as_utf8()
        self.url = self.engine.shelve(content, self.source.label)
        options = f"format='{'newline_delimited' if is_ours else 'auto'}', {self._row_limit}"
        detecting = f"{options}, {_DETECTION}, sample_size={_SAMPLED_RECORDS if self._is_sampled else -1}"
        if self.learned.get("many keys"):
            detecting += ", map_inference_threshold=-1"
        if "keys" not in self.learned:
            self.learned["keys"] = self.engine.columns(f"read_json('{self.url}', {detecting})")
        keys: list[tuple[str, str]] = self.learned["keys"]
        if self._took_records_for_maps(keys):
            self.learned["many keys"] = True
            del self.learned["keys"]
            return self.reading()
        if [name for name, _ in keys] == ["json"] or _has_renamed_keys(keys):
            if "rounded" not in self.learned:
                self.learned["rounded"] = _may_round(keys, content)
            columns = [Column(name, identifier(name), "values") for name, _ in keys]
            return Reading("read_json", detecting, tuple(columns))
        if "long" not in self.learned:
            nested = [(name, kind) for name, kind in keys if kind not in _HOLDS]
            self.learned["long"] = self._long_places(nested, options) if _may_round(nested, content) else {}
        columns = [Column(name, identifier(name), _HOLDS.get(kind, "values")) for name, kind in keys]
        return Reading("read_json", _typed(options, keys, self.learned["long"].__contains__), tuple(columns))

    def notes(self) -> list[str]:
        sampled = [f"The keys are those of the first {_SAMPLED_RECORDS:,} records."] * self._is_sampled
        notes = [*self.learned.get("warnings", ()), *self.learned.get("skipped", ()), *sampled]
        if long := dict.fromkeys(self.learned.get("long", {}).values()):
            notes.append(f"{listed(long)}: a field with integers too long for a double is text.")
        if rounded := self.learned.get("rounded"):
            notes.append(f"{listed(rounded)}: integers of over 15 digits may be rounded; read shows them.")
        return notes + self._arrays()

    def recover(self, message: str) -> bool:
        if "maximum_object_size" in message:
            return self._allow_longer_rows(message)
        if "transform" in message and self._is_sampled:
            self.learned["surveyed"] = True
        elif not self.learned.get("loose"):
            self.learned["loose"] = True
        else:
            return False
        for each in ("keys", "long", "rounded"):
            self.learned.pop(each, None)
        return True

    @property
    def _is_sampled(self) -> bool:
        return self.size > _SURVEYED_BYTES and not self.learned.get("surveyed")

    def _took_records_for_maps(self, keys: list[tuple[str, str]]) -> bool:
        is_map = len(keys) == 1 and keys[0][0] == "json" and keys[0][1].startswith("MAP(")
        return is_map and not self.learned.get("many keys") and not self._opens_one_object()

    def _long_places(self, keys: list[tuple[str, str]], options: str) -> dict[str, str]:
        """Find where nested values hold integers that a double would round. Returns each place's column."""
        places = {place: name for name, kind in keys for place in double_places(kind, identifier(name))}
        tests = ", ".join(f"bool_or(regexp_matches({each}::VARCHAR, '{LONG_INTEGER}'))" for each in places)
        source = f"read_json('{self.url}', {_typed(options, keys, lambda _: True)})"
        (hits,) = self.engine.rows(f"SELECT {tests or 'NULL'} FROM {source}")
        return {place: name for (place, name), hit in zip(places.items(), hits, strict=False) if hit}

    def _arrays(self) -> list[str]:
        """Point to the records of a document such as {"items": [...]}, which as a table is one row."""
        keys = self.learned.get("keys", ())
        arrays = [name for name, kind in keys if kind.startswith("STRUCT(") and kind.endswith(")[]")]
        if not arrays or self.source.part or not self._opens_one_object():
            return []
        table = literal(f"{self.source.file.path}/{arrays[0]}")
        return [f"This file is one object, so one row. An array in it is a table too: FROM {table}."]

    def _opens_one_object(self) -> bool:
        return (
            bool(re.match(r"\s*(?:(?:```|//).*\s+)*\{", next(self.text.chunks(), "")))
            and not self._is_lines()
        )

    def _is_lines(self) -> bool:
        claimed = "jsonl" if self.source.file.suffix in (".jsonl", ".ndjson") else "json"
        return json_kind(self.text, claimed) == "jsonl"

    def _part(self) -> Stream:
        scanner = Scanner(as_utf8(self.text), self.text.newline)
        node, _ = scanner.find(self.source.part)
        return Stream(Stretch(scanner.file, node.start, scanner.end_of(node)).blocks)

    def _lines(self) -> Iterator[bytes]:
        warnings = self.learned["warnings"] = list[str]()
        values = (
            self._records(warnings) if not self.source.part and self._is_lines() else self._items(warnings)
        )
        while batch := [json_text(value) + "\n" for value in islice(values, 256)]:
            yield re.sub(rb"\\ud[89a-f][0-9a-f]{2}", _mended, "".join(batch).encode())

    def _items(self, warnings: list[str]) -> Iterator[object]:
        scanner = Scanner(as_utf8(self.text), self.text.newline)
        node, _ = scanner.find(self.source.part)
        yield from scanner.items(node) if node.opener == b"[" else [scanner.value(node)]
        for warning in scanner.warnings:
            warn_once(warnings, warning.rstrip("."))

    def _records(self, warnings: list[str]) -> Iterator[object]:
        good = bad = first = 0
        fault = None
        for number, line in record_lines(self.text):
            try:
                value = parse_json(line, self.source.file.path, warnings, number)
            except LookError as error:
                bad, first, fault = bad + 1, first or number, fault or error
                self.learned["skipped"] = [
                    f"Left out {counted(bad, 'line')} of broken JSON (first at line {first})."
                ]
            else:
                good += 1
                yield value
        if fault and bad > good:
            raise fault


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
