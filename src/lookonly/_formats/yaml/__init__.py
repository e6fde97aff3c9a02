"""YAML: exact lines, whose parts are JSON Pointers. Several documents are /0, /1 and so on."""

from typing import TYPE_CHECKING

from lookonly._text import Text
from lookonly._views.trees.views import Shown, TreeView

if TYPE_CHECKING:
    from lookonly._views.trees.shape import Sample


class YamlView(TreeView):
    kind = "YAML"

    def show(self, part: str) -> Shown:
        from lookonly._formats.yaml.parts import shown_node

        return shown_node(self.text, part)

    def sample(self, pointer: str) -> "Sample":
        from lookonly._formats.yaml.parts import sampled_node

        return sampled_node(self.text, pointer)


def view(text: Text) -> YamlView:
    return YamlView(text)
