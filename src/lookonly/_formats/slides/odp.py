"""The slides of an ODP file. Runs in the worker."""

import re
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from lookonly._core.errors import LookError
from lookonly._formats.office.asides import Asides
from lookonly._formats.office.opendocument import Writer, require_unencrypted
from lookonly._formats.office.package import attribute, first, xml_member
from lookonly._formats.slides import HIDDEN
from lookonly._formats.slides.arrangement import (
    Box,
    Shape,
    around,
    from_template,
    in_reading_order,
    is_off_slide,
)
from lookonly._fs import File
from lookonly._views import markup
from lookonly._views.batches import Leaf
from lookonly._views.markup import Block, Style

_POINTS = {"cm": 72 / 2.54, "mm": 7.2 / 2.54, "in": 72, "pt": 1, "pc": 12, "px": 0.75}
_LENGTH = re.compile(r"(-?\d*\.?\d+)(cm|mm|in|pt|pc|px)")
_MARGINS = ("header", "footer", "date-time")


class Deck:
    """All slides are in one member, so they are converted together."""

    def __init__(self, file: File) -> None:
        require_unencrypted(file)
        asides = Asides()
        content, common = xml_member(file, "content.xml"), xml_member(file, "styles.xml", asides.damage)
        if first(content, "presentation") is None:
            raise LookError("bad_format", f"{file.path} is a corrupt ODP file: it holds no presentation.")
        writer, master_writer = (Writer(file, root, common, asides) for root in (content, common))
        layouts = {
            attribute(each, "name"): each.find("page-layout-properties")
            for each in common.iter("page-layout")
        }
        masters = {attribute(each, "name"): each for each in common.iter("master-page")}
        margins = {
            attribute(each, "name"): each.text or ""
            for kind in _MARGINS
            for each in content.iter(f"{kind}-decl")
        }
        self._slides: list[Leaf] = []
        for page in content.iter("page"):
            settings = writer.styles.settings("drawing-page", attribute(page, "style-name"))
            master = masters.get(attribute(page, "master-page-name"), Element("absent"))
            layout = layouts.get(attribute(master, "page-layout-name"))
            size = _length(attribute(layout, "page-width")), _length(attribute(layout, "page-height"))
            drawn = [each for each in master if not attribute(each, "class")]
            if settings.get("background-objects-visible") == "false":
                drawn = []
            blocks = [
                *_blocks(writer, page, size),
                *(
                    markup.paragraph(margins.get(attribute(page, f"use-{kind}-name"), ""))
                    for kind in _MARGINS
                    if settings.get(f"display-{kind}") != "false"
                ),
                from_template(_blocks(master_writer, drawn)),
                markup.speaker_notes(
                    [line for each in _blocks(writer, page.iterfind("notes/*")) for line in each]
                ),
                writer.lines(page.findall("annotation")),
            ]
            notes = [HIDDEN] if settings.get("visibility") == "hidden" else []
            self._slides.append((markup.spaced(blocks), notes + asides.damage))
            asides.damage.clear()
        self.count = len(self._slides)

    def slide(self, file: File, index: int) -> Leaf:
        return self._slides[index]


def _blocks(writer: Writer, group: Iterable[Element], size: tuple[float, float] = (0, 0)) -> list[Block]:
    return in_reading_order(list(_shapes(writer, group, size)))


def _shapes(writer: Writer, group: Iterable[Element], size: tuple[float, float]) -> Iterator[Shape]:
    for shape in group:
        role, box = attribute(shape, "class"), _box(shape)
        style = Style(hidden=attribute(shape, "display") in ("none", "printer") or is_off_slide(box, *size))
        if shape.tag in ("g", "a"):
            inner = list(_shapes(writer, shape, size))
            yield Shape(in_reading_order(inner), around(inner))
        elif role == "title":
            title = " ".join(line.removeprefix("- ") for line in writer.lines(shape, style))
            yield Shape([markup.heading(2, title.replace("**", ""))], box, "title")
        elif shape.tag not in ("notes", "annotation") and role != "page-number":
            blocks = writer.blocks([shape], style)
            is_text = shape.find("table") is None and shape.find("object") is None
            blocks = [[line for block in blocks for line in block]] if is_text else blocks
            yield Shape(blocks, box, "footer" if role in _MARGINS else "")


def _box(shape: Element) -> Box | None:
    corner = [attribute(shape, "x"), attribute(shape, "y")]
    if moved := re.search(r"translate ?\((\S+) (\S+)\)", attribute(shape, "transform")):
        corner = [moved[1], moved[2]]
    left, top, width, height = map(_length, (*corner, attribute(shape, "width"), attribute(shape, "height")))
    return (left, top, width, height) if all(corner) else None


def _length(text: str) -> float:
    found = _LENGTH.fullmatch(text)
    return float(found[1]) * _POINTS[found[2]] if found else 0
