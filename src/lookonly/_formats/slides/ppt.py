"""The slides of a PPT file. Runs in the worker."""

from lookonly._formats.office.legacy import Node, blocks_of, lines_of, sections_of
from lookonly._formats.slides import HIDDEN
from lookonly._fs import File
from lookonly._views import markup
from lookonly._views.batches import Leaf


class Deck:
    def __init__(self, file: File) -> None:
        self._slides = [_slide(section) for section in sections_of(file, "ppt")]
        self.count = len(self._slides)

    def slide(self, file: File, index: int) -> Leaf:
        return self._slides[index]


def _slide(section: Node) -> Leaf:
    nodes = [node | {"level": 2} if node.get("type") == "heading" else node for node in section["elements"]]
    blocks = [*blocks_of(nodes), markup.speaker_notes(lines_of(section.get("speaker_notes")))]
    return markup.spaced(blocks), [HIDDEN] if section.get("hidden") else []
