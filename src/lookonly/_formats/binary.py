"""Any file as a hex dump."""

from collections.abc import Iterable

from lookonly._formats.registry import by_signature
from lookonly._fs import File
from lookonly._views.hex import HexLines
from lookonly._views.view import Content, LinedView, Part

_SAMPLE_LINES = 8


class BinaryView(LinedView):
    kind = "binary"
    is_binary = True

    def __init__(self, file: File, is_asked_for: bool = False) -> None:
        """Hex is of little use to a reader who hoped for text, so that one gets a short first page."""
        super().__init__(file)
        self._sample = None if is_asked_for else _SAMPLE_LINES

    def facts(self) -> list[str]:
        return [str(by_signature(self.file.head).media_type), "hex dump, 16 bytes a line"]

    def content(self) -> Content:
        return Content(HexLines(self.file), sample=self._sample)

    def outline(self, part: str | None) -> Iterable[Part]:
        if part is not None:
            raise self.no_such_part(part, ())
        return [Part(None, "not a format with parts; read shows a hex dump")]
