"""JSON Lines: exact lines. To a pointer the file is an array of its records, from /0."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from lookonly._formats.json.kinds import json_kind
from lookonly._text import Text
from lookonly._views.trees.views import Shown, TreeView

if TYPE_CHECKING:
    from lookonly._views.trees.shape import Sample


class JsonLinesView(TreeView):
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


def recognises(text: Text) -> bool:
    return json_kind(text) == "jsonl"


def view(text: Text) -> TreeView:
    if json_kind(text, "jsonl") == "json":
        from lookonly._formats.json import JsonView

        return JsonView(text)
    return JsonLinesView(text)
