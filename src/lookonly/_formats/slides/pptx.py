"""The slides of a PPTX file, each unpacked only when it is asked for. Runs in the worker."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from lookonly._core.errors import LookError
from lookonly._core.properties import cached_property
from lookonly._formats.office.charts import chart_lines, diagram_lines
from lookonly._formats.office.package import (
    Relationship,
    attribute,
    first,
    relationships,
    targets,
    xml_member,
)
from lookonly._formats.slides import HIDDEN
from lookonly._formats.slides.drawing_text import text_lines
from lookonly._fs import File
from lookonly._views import markup
from lookonly._views.batches import Leaf
from lookonly._views.markup import Block

_PRESENTATION = "ppt/presentation.xml"
_FURNITURE = ("sldNum", "dt", "sldImg")
_ROW_HEIGHT = 180_000  # half a centimetre: shapes whose tops are this close are read from left to right


class Deck:
    def __init__(self, file: File) -> None:
        related = relationships(file, _PRESENTATION)
        ids = [attribute(each, "id") for each in xml_member(file, _PRESENTATION).iterfind("sldIdLst/sldId")]
        self._members = [related[each].target if each in related else "" for each in ids]
        self._authors = {
            author.get("id", ""): author.get("name", "")
            for member in targets(related, "commentAuthors") + targets(related, "authors")
            for author in xml_member(file, member)
        }
        self.count = len(ids)

    def slide(self, file: File, index: int) -> Leaf:
        try:
            slide = _Slide(file, self._members[index])
            if slide.root.tag == "absent":
                return [], ["This slide is missing from the file, which is corrupt."]
            blocks = [*slide.blocks(), markup.speaker_notes(slide.notes()), slide.comments(self._authors)]
        except LookError as error:
            if error.kind != "bad_format":
                raise
            return [], [error.message.replace(file.path, "The file", 1).partition(" read with ")[0]]
        return markup.spaced(blocks), [HIDDEN] if slide.root.get("show") in ("0", "false") else []


class _Slide:
    """A slide or its page of notes."""

    def __init__(self, file: File, member: str) -> None:
        self._file = file
        self._member = member
        self.root = xml_member(file, member)

    @cached_property
    def _related(self) -> dict[str, Relationship]:
        return relationships(self._file, self._member)

    def blocks(self) -> Iterator[Block]:
        for tree in self.root.iterfind("cSld/spTree"):
            yield from self._group(tree)

    def notes(self) -> list[str]:
        pages = [_Slide(self._file, member) for member in targets(self._related, "notesSlide")]
        return [line for page in pages for block in page.blocks() for line in block]

    def comments(self, authors: dict[str, str]) -> Block:
        return [
            markup.comment(
                authors.get(each.get("authorId", ""), ""),
                each.findtext("text") or " ".join(self._text(each.find("txBody"))),
            )
            for member in targets(self._related, "comments")
            for each in xml_member(self._file, member).iter()
            if each.tag in ("cm", "reply")
        ]

    def _target(self, element: Element | None, name: str) -> str:
        return self._related.get(attribute(element, name), ("", ""))[1]

    def _group(self, group: Element) -> Iterator[Block]:
        for shape in sorted(_shapes(group), key=_reading_order):
            if shape.tag == "grpSp":
                yield from self._group(shape)
            elif shape.tag == "pic":
                yield [self._picture(shape)]
            elif shape.tag == "graphicFrame":
                yield self._frame(shape)
            elif (role := _role(shape)) in ("title", "ctrTitle"):
                yield markup.heading(2, " ".join(self._text(shape.find("txBody"))))
            elif role not in _FURNITURE:
                is_bulleted = role in ("body", "obj") and self.root.tag == "sld"
                yield self._text(shape.find("txBody"), is_bulleted)

    def _text(self, body: Element | None, is_bulleted: bool = False) -> Block:
        return [] if body is None else text_lines(body, is_bulleted, self._address)

    def _address(self, link: Element) -> str:
        kind, target = self._related.get(attribute(link, "id"), ("", ""))
        return target if kind == "hyperlink" else ""

    def _picture(self, shape: Element) -> str:
        facts = first(shape, "cNvPr")
        description = "" if facts is None else facts.get("descr") or facts.get("title") or ""
        return markup.image(description, self._target(first(shape, "blip"), "embed"))

    def _frame(self, frame: Element) -> Block:
        if (table := first(frame, "tbl")) is not None:
            rows = (row.findall("tc") for row in table.findall("tr"))
            return markup.table([self._text(cell.find("txBody")) for cell in row] for row in rows)
        if (chart := first(frame, "chart")) is not None:
            return chart_lines(xml_member(self._file, self._target(chart, "id")))
        if (diagram := first(frame, "relIds")) is not None:
            return diagram_lines(xml_member(self._file, self._target(diagram, "dm")))
        if (embedded := first(frame, "oleObj")) is not None:
            return [
                markup.image(f"embedded {embedded.get('progId', 'object')}", self._target(embedded, "id"))
            ]
        return [self._picture(frame)]


def _shapes(group: Element) -> Iterator[Element]:
    for child in group:
        if child.tag in ("sp", "pic", "grpSp", "graphicFrame"):
            yield child
        elif child.tag == "AlternateContent":
            # The first branch is the newest form, such as an equation; the last is a picture of it.
            yield from next(filter(None, (list(_shapes(branch)) for branch in child)), ())


def _role(shape: Element) -> str:
    """Return the type of placeholder that a shape fills, or ""."""
    placeholder = first(shape[0], "ph") if len(shape) else None
    return "" if placeholder is None else placeholder.get("type", "obj")


def _reading_order(shape: Element) -> tuple[int, int, int]:
    """The title; placeholders that sit where the layout puts them, as stored; the rest from the top."""
    role = _role(shape)
    if role in ("title", "ctrTitle", "ftr"):
        return (3 if role == "ftr" else 0, 0, 0)
    corner = next((first(each, "off") for each in shape if each.tag in ("spPr", "grpSpPr", "xfrm")), None)
    if corner is None:
        return (1, 0, 0)
    x, y = (corner.get(axis, "") for axis in "xy")
    return (2, _number(y) // _ROW_HEIGHT, _number(x))


def _number(text: str) -> int:
    return int(text) if text.removeprefix("-").isdecimal() else 0
