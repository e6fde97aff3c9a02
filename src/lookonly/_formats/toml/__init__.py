"""TOML: exact lines, whose parts are JSON Pointers."""

from typing import TYPE_CHECKING

from lookonly._core.cache import CACHE
from lookonly._text import Text
from lookonly._views.trees.views import Shown, TreeView

if TYPE_CHECKING:
    from lookonly._views.trees.shape import Sample


class TomlView(TreeView):
    kind = "TOML"

    def show(self, part: str) -> Shown:
        from lookonly._formats.json.parts import shown_as_json

        # A table has no one stretch of text: its keys can lie all over the file.
        sample = self.sample(part)
        return shown_as_json(sample.value, self.file, sample.pointer, "as JSON")

    def sample(self, pointer: str) -> "Sample":
        from lookonly._formats.toml.values import load_toml
        from lookonly._views.trees.pointer import follow, member
        from lookonly._views.trees.shape import Sample

        key = (self.file.key, "TOML", self.text.encoding)
        value = CACHE.get(key, lambda: load_toml(self.text), lambda _: 10 * self.file.size)
        return Sample(*follow(value, pointer, member, self.file.path))


def view(text: Text) -> TomlView:
    return TomlView(text)
