"""XML: exact lines, whose parts are element paths such as /feed/entry[2]."""

from collections.abc import Iterable

from lookonly._text import Text
from lookonly._views.trees.views import DataView, Shown
from lookonly._views.view import Part


class XmlView(DataView):
    kind = "XML"

    def show(self, part: str) -> Shown:
        from lookonly._formats.xml.parts import shown_element

        return shown_element(self.text, part)

    def outline(self, part: str | None) -> Iterable[Part]:
        from lookonly._formats.xml.shape import element_shape

        return element_shape(self.text, part)


def recognises(text: Text) -> bool:
    """An XML declaration, which the registry has seen, is proof enough."""
    return True


def view(text: Text) -> XmlView:
    return XmlView(text)
