"""Any file as a hex dump."""

from collections.abc import Iterable

from lookonly._formats.registry import by_signature
from lookonly._views.hex import HexLines
from lookonly._views.view import Content, LinedView, Part


class BinaryView(LinedView):
    kind = "binary"
    is_binary = True

    def facts(self) -> list[str]:
        return [str(by_signature(self.file.head).media_type), "hex dump, 16 bytes a line"]

    def content(self) -> Content:
        return Content(HexLines(self.file))

    def outline(self, part: str | None) -> Iterable[Part]:
        if part is not None:
            raise self.no_such_part(part, ())
        return [Part(None, "not a format with parts; read shows a hex dump")]
