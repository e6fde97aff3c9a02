"""XML: exact lines, whose parts are element paths such as /feed/entry[2]."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from lookonly._core.wording import listed
from lookonly._text import Text
from lookonly._views.trees.views import DataView, Shown
from lookonly._views.view import Part

if TYPE_CHECKING:
    from lookonly._views.tables.table import Table


class XmlView(DataView):
    kind = "XML"

    def show(self, part: str) -> Shown:
        from lookonly._formats.xml.parts import shown_element

        return shown_element(self.text, part)

    def outline(self, part: str | None) -> Iterable[Part]:
        from lookonly._formats.xml.shape import element_shape

        parts = element_shape(self.text, part)
        names = [] if part else [table.name for table in self.tables()]
        return [*parts, Part(None, f"tables for query: {listed(names, 10)}")] if names else parts

    def tables(self) -> Sequence["Table"]:
        from lookonly._formats.xml.shape import repeated_paths
        from lookonly._formats.xml.table import XmlTable

        paths = repeated_paths(self.text)
        last_names = Counter(path[-1] for path in paths)
        return [
            XmlTable(self.text, path[-1] if last_names[path[-1]] == 1 else "/".join(path), path, paths)
            for path in paths
        ]

    def unlisted_table(self, name: str) -> "Table | None":
        """The elements at any path from the top are a table, even if there is only one."""
        from lookonly._formats.xml.table import XmlTable

        path = tuple(name.strip("/").split("/"))
        return XmlTable(self.text, name, path, []) if len(path) > 1 else None


def recognises(text: Text) -> bool:
    """An XML declaration, which the registry has seen, is proof enough."""
    return True


def view(text: Text) -> XmlView:
    return XmlView(text)
