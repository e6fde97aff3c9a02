"""TOML: exact lines, whose parts are JSON Pointers."""

import re
from typing import TYPE_CHECKING, Any

from lookonly._core.cache import CACHE
from lookonly._core.errors import too_large_to_outline
from lookonly._core.limits import DATA_DEPTH, OUTLINED_BYTES
from lookonly._text import Text
from lookonly._views.trees.parsed import ParsedView
from lookonly._views.trees.views import Shown

if TYPE_CHECKING:
    from lookonly._views.trees.shape import Sample


class TomlView(ParsedView):
    kind = "TOML"

    def show(self, part: str) -> Shown:
        from lookonly._formats.json import shown_as_json

        # A table has no one stretch of text: its keys can lie all over the file.
        written, pointer = self.run(TomlView._as_json, part)
        return shown_as_json(written, self.file, pointer, "as JSON")

    def sample(self, pointer: str) -> "Sample":
        from lookonly._views.trees.pointer import follow, member
        from lookonly._views.trees.shape import Sample

        if self.file.read_at(OUTLINED_BYTES, 1):
            raise too_large_to_outline(self.file.path)
        key = (self.file.key, "TOML", self.text.encoding)
        value = CACHE.get(key, self._value, lambda _: 10 * self.file.size)
        return Sample(*follow(value, pointer, member, self.file.path))

    def value(self) -> Any:
        return self.run(TomlView._value)

    def is_light(self) -> bool:
        # The time for a dotted key grows with the square of its length.
        long_key = rf"(?m)^(?:[^.\n]*+\.){{{DATA_DEPTH}}}"
        return super().is_light() and not re.search(long_key, self.file.read_all().decode("latin-1"))

    def _as_json(self, part: str) -> tuple[str, str]:
        from lookonly._views.trees.rendering import json_text

        sample = self.sample(part)
        return json_text(sample.value), sample.pointer

    def _value(self) -> dict[str, Any]:
        from lookonly._formats.toml.values import parse_toml

        return parse_toml(self.text)


def view(text: Text) -> TomlView:
    return TomlView(text)
