"""JSON, also with comments: exact lines, whose parts are JSON Pointers."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from lookonly._core.properties import cached_property
from lookonly._formats.json.kinds import json_kind
from lookonly._text import Text
from lookonly._views.trees.views import Shown, TreeView

if TYPE_CHECKING:
    from lookonly._formats.json.scanner import Scanner
    from lookonly._views.trees.shape import Sample


class JsonView(TreeView):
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

    def members(self, pointer: str) -> Iterable[tuple[Any, Any]]:
        from lookonly._formats.json.parts import sampled_members

        return sampled_members(self._scanner, pointer)

    @cached_property
    def _scanner(self) -> "Scanner":
        from lookonly._formats.json.scanner import Scanner
        from lookonly._text.utf8 import as_utf8

        return Scanner(as_utf8(self.text), self.text.newline)


def recognises(text: Text) -> bool:
    return json_kind(text) is not None


def view(text: Text) -> TreeView:
    if json_kind(text, "json") == "jsonl":
        from lookonly._formats.json.lines import JsonLinesView

        return JsonLinesView(text)
    return JsonView(text)
