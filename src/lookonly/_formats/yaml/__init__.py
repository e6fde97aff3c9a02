"""YAML: exact lines, whose parts are JSON Pointers. Several documents are /0, /1 and so on."""

from typing import TYPE_CHECKING, Any

from lookonly._text import Text
from lookonly._views.trees.parsed import ParsedView
from lookonly._views.trees.views import Shown
from lookonly._views.view import LineList

if TYPE_CHECKING:
    from lookonly._views.trees.shape import Sample


class YamlView(ParsedView):
    kind = "YAML"

    def show(self, part: str) -> Shown:
        from lookonly._formats.json import shown_as_json
        from lookonly._views.trees.pointer import label

        written, pointer, position = self.run(YamlView._written, part)
        if position is None:
            return shown_as_json(written, self.file, pointer, "as JSON with any aliases expanded")
        line, column = position
        lines = LineList(LineList.of(written).lines, line)
        return Shown(lines, f"{label(pointer)}, from line {line}, column {column}", line)

    def sample(self, pointer: str) -> "Sample":
        from lookonly._formats.yaml.parts import sampled_node

        return sampled_node(self.text, pointer)

    def value(self) -> Any:
        return self.run(YamlView._value)[0]

    def _written(self, part: str) -> tuple[str, str, tuple[int, int] | None]:
        from lookonly._formats.yaml.parts import written_node

        return written_node(self.text, part)

    def _value(self) -> tuple[Any, list[str]]:
        from lookonly._formats.yaml.values import documents

        warnings: list[str] = []
        found = list(documents(self.text, warnings))
        if len(found) < 2:
            return found[0] if found else None, warnings
        return found, [*warnings, f"The file holds {len(found):,} documents, given as a list."]


def view(text: Text) -> YamlView:
    return YamlView(text)


def load_yaml(text: Text, warnings: list[str]) -> Any:
    """Return the one document's value, or a list of several."""
    value, remarks = YamlView(text).run(YamlView._value)
    warnings += remarks
    return value
