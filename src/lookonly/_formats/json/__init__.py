"""JSON, also with comments, and JSON Lines: exact lines, whose parts are JSON Pointers."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from lookonly._core.properties import cached_property
from lookonly._formats.json.kinds import has_record_lines, json_kind
from lookonly._formats.registry import by_suffix
from lookonly._fs import File
from lookonly._text import Text
from lookonly._views.trees.views import Shown, TreeView
from lookonly._views.view import Part

if TYPE_CHECKING:
    from lookonly._formats.json.scanner import Scanner
    from lookonly._views.tables.table import Table
    from lookonly._views.trees.shape import Sample

__all__ = ["JsonLinesView", "has_record_lines", "recognises", "shown_as_json", "view"]


class _TabularView(TreeView):
    """The file is a table, and so is the value at any pointer."""

    def tables(self) -> Sequence["Table"]:
        return [self.unlisted_table("")]

    def unlisted_table(self, name: str) -> "Table":
        from lookonly._formats.json.table import JsonTable

        return JsonTable(self.text, name, is_lines=isinstance(self, JsonLinesView))


class JsonView(_TabularView):
    kind = "JSON"

    def show(self, part: str) -> Shown:
        from lookonly._formats.json.parts import shown_value

        return shown_value(self._scanner, part)

    def sample(self, pointer: str) -> "Sample":
        from lookonly._formats.json.parts import SAMPLED_BYTES, sampled_value
        from lookonly._formats.json.values import load_json
        from lookonly._views.trees.shape import Sample

        if not pointer and not self.file.read_at(SAMPLED_BYTES, 1):
            return Sample(load_json(self.text, []), "")
        return sampled_value(self._scanner, pointer)

    def value(self) -> Any:
        from lookonly._formats.json.values import load_json

        return load_json(self.text, [])

    def members(self, pointer: str) -> Iterable[tuple[Any, Any]]:
        from lookonly._formats.json.parts import sampled_members

        return sampled_members(self._scanner, pointer)

    @cached_property
    def _scanner(self) -> "Scanner":
        from lookonly._formats.json.scanner import Scanner
        from lookonly._text.utf8 import as_utf8

        return Scanner(as_utf8(self.text), self.text.newline)


class JsonLinesView(_TabularView):
    """To a pointer the file is an array of its records, from /0."""

    kind = "JSONL"

    def show(self, part: str) -> Shown:
        from lookonly._formats.json.record_parts import shown_record

        return shown_record(self.text, part)

    def sample(self, pointer: str) -> "Sample":
        from lookonly._formats.json.record_parts import sampled_file, sampled_record

        return sampled_record(self.text, pointer) if pointer else sampled_file(self.text)

    def members(self, pointer: str) -> Iterable[tuple[Any, Any]]:
        from lookonly._formats.json.record_parts import members_at

        return members_at(self.text, pointer)

    def value(self) -> Any:
        from lookonly._formats.json.values import parse_json

        return [
            parse_json(line, self.file.path, []) for line in self.text.whole().split("\n") if line.strip()
        ]

    def outline(self, part: str | None) -> Iterable[Part]:
        return super().outline(part) if part else [*super().outline(None), *self.log_outline()]

    def log_outline(self) -> list[Part]:
        """Return the time span, levels and patterns, if the records are a log."""
        from lookonly._formats.json.logs import log_summary

        return [Part(None, line) for line in log_summary(self.text)]


def shown_as_json(written: str, file: File, pointer: str, remark: str) -> Shown:
    """Show the JSON made of another format's value, which has no text of its own."""
    from lookonly._formats.json.parts import shown_as_json

    return shown_as_json(written, file, pointer, remark)


def recognises(text: Text) -> bool:
    return json_kind(text) is not None


def view(text: Text) -> TreeView:
    is_lines = json_kind(text, by_suffix(text.file.name).read_mode or "json") == "jsonl"
    return JsonLinesView(text) if is_lines else JsonView(text)
