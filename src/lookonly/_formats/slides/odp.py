"""The slides of an ODP file. Runs in the worker."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from lookonly._core.errors import LookError
from lookonly._formats.office.opendocument import (
    comment_of,
    lines_in,
    object_lines,
    require_unencrypted,
    rows_of,
)
from lookonly._formats.office.package import attribute, first, xml_member
from lookonly._formats.slides import HIDDEN
from lookonly._fs import File
from lookonly._views import markup
from lookonly._views.batches import Leaf
from lookonly._views.markup import Block

_FURNITURE = ("page-number", "date-time")


class Deck:
    """All slides are in one member, so they are converted together."""

    def __init__(self, file: File) -> None:
        require_unencrypted(file)
        content = xml_member(file, "content.xml")
        if first(content, "presentation") is None:
            raise LookError("bad_format", f"{file.path} is a corrupt ODP file: it holds no presentation.")
        hiding = {
            attribute(style, "name")
            for style in content.iter("style")
            if attribute(style.find("drawing-page-properties"), "visibility") == "hidden"
        }
        self._slides = [
            (_lines(file, page), [HIDDEN] if attribute(page, "style-name") in hiding else [])
            for page in content.iter("page")
        ]
        self.count = len(self._slides)

    def slide(self, file: File, index: int) -> Leaf:
        return self._slides[index]


def _lines(file: File, page: Element) -> list[str]:
    blocks = sorted(_shapes(file, page), key=lambda block: not (block and block[0].startswith("## ")))
    notes = [line for each in page.iterfind("notes") for block in _shapes(file, each) for line in block]
    return markup.spaced([*blocks, markup.speaker_notes(notes)])


def _shapes(file: File, group: Element) -> Iterator[Block]:
    for shape in group:
        role = attribute(shape, "class")
        if shape.tag in ("g", "a"):
            yield from _shapes(file, shape)
        elif shape.tag == "annotation":
            yield [comment_of(shape)]
        elif role == "title":
            yield markup.heading(2, " ".join(line.removeprefix("- ") for line in lines_in(shape)))
        elif shape.tag != "notes" and role not in _FURNITURE:
            yield _shape(file, shape)


def _shape(file: File, shape: Element) -> Block:
    """A frame may hold a picture of its table or object too, for programs that cannot draw them."""
    if (table := shape.find("table")) is not None:
        return markup.table(rows_of(table))
    if lines := object_lines(file, attribute(shape.find("object"), "href")):
        return lines
    if (picture := shape.find("image")) is not None:
        description = shape.findtext("desc") or shape.findtext("title") or ""
        return [markup.image(description, attribute(picture, "href").removeprefix("./")), *lines_in(shape)]
    return list(lines_in(shape))
