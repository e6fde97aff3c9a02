"""PowerPoint and OpenDocument presentations, as Markdown by slide."""

from importlib import import_module
from typing import NamedTuple, Protocol

from lookonly._core.cache import CACHE
from lookonly._core.wording import shortened
from lookonly._formats.office.containers import (
    ole_is_truncated,
    ole_streams,
    require_sane_zip,
    zip_mimetype,
    zip_names,
)
from lookonly._fs import File
from lookonly._views.batches import BatchedView, Leaf
from lookonly._views.embedded import embedded_files, pictures
from lookonly._views.view import Content

HIDDEN = "hidden in the slide show"


class Deck(Protocol):
    """What the module of each kind makes of a file. It stays in the worker's cache, without the file."""

    count: int

    def slide(self, file: File, index: int) -> Leaf: ...


def _deck(file: File) -> Deck:
    def load() -> Deck:
        deck: Deck = import_module(f"{__name__}.{(_kind(file) or '').lower()}").Deck(file)
        return deck

    return CACHE.get((file.key, "deck"), load, lambda _: file.size)


class Summary(NamedTuple):
    sections: int


def _summary(file: File) -> Summary:
    return Summary(_deck(file).count)


def _slide(file: File, index: int) -> Leaf:
    return _deck(file).slide(file, index)


class SlidesView(BatchedView[Summary]):
    noun = "slide"
    convert = staticmethod(_slide)
    summarise = staticmethod(_summary)

    def __init__(self, file: File, kind: str) -> None:
        super().__init__(file)
        self.kind = kind
        self._told_of_images = False

    def facts(self) -> list[str]:
        return super().facts() + ["truncated, so slides may be missing"] * ole_is_truncated(self.file)

    def fetch_summary(self) -> Summary:
        require_sane_zip(self.file)
        return super().fetch_summary()

    def load(self, index: int) -> Content:
        content = super().load(index)
        lines = self.leaf(index)[0]
        if not lines:
            return content._replace(notes=[*content.notes, "no text"])
        advice = [] if self._told_of_images else pictures(self.file.path, lines)
        self._told_of_images |= bool(advice)
        return content._replace(
            omissions=[*content.omissions, *embedded_files(self.file.path, lines), *advice]
        )

    def describe(self, index: int) -> str:
        lines, notes = self.leaf(index)
        is_titled = bool(lines) and lines[0].startswith("## ")
        title = shortened(lines[0][3:], 100) if is_titled else super().describe(index)
        return title + " (hidden)" * (HIDDEN in notes)


def view(file: File) -> SlidesView | None:
    kind = _kind(file)
    return SlidesView(file, kind) if kind else None


def _kind(file: File) -> str | None:
    if "PowerPoint Document" in ole_streams(file):
        return "PPT"
    if {"ppt/presentation.xml", "[Content_Types].xml"} <= zip_names(file):
        return "PPTX"
    return "ODP" if zip_mimetype(file).startswith("application/vnd.oasis.opendocument.presentation") else None
