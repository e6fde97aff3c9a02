"""The slides of a PPTX file, each unpacked only when it is asked for. Runs in the worker."""

from collections.abc import Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element

from lookonly._core.errors import LookError
from lookonly._core.properties import cached_property
from lookonly._formats.office.charts import chart_lines, diagram_lines
from lookonly._formats.office.drawing_text import text_lines
from lookonly._formats.office.package import (
    Relationship,
    attribute,
    children,
    first,
    integer,
    relationships,
    targets,
    xml_member,
)
from lookonly._formats.slides import HIDDEN
from lookonly._formats.slides.arrangement import Box, Shape, from_template, in_reading_order, is_off_slide
from lookonly._fs import File
from lookonly._views import markup
from lookonly._views.batches import Leaf
from lookonly._views.markup import PLAIN, Block, Cell, Style

_PRESENTATION = "ppt/presentation.xml"
_SHAPES = ("sp", "pic", "grpSp", "graphicFrame", "cxnSp")
_TITLES = ("title", "ctrTitle")
_FOOTERS = ("hdr", "ftr", "dt", "sldNum")
_UNUSED = (b"<p:defaultTextStyle", b"<p:otherStyle", b"<a:custGeom")
_QUARTER_TURN = 5_400_000
_TRUE = ("1", "true")
_FALSE = ("0", "false")


class _Placeholder(NamedTuple):
    """What a shape on a slide inherits: its place, and list styles from the nearest on."""

    box: Box | None = None
    lists: tuple[Element, ...] = ()


class _Template(NamedTuple):
    """A layout or master: its placeholders by index and by type, and what it draws by itself."""

    placeholders: dict[str, _Placeholder]
    blocks: list[Block]


class Deck:
    def __init__(self, file: File) -> None:
        related, root = relationships(file, _PRESENTATION), xml_member(file, _PRESENTATION, unused=_UNUSED)
        listed = root.findall("sldIdLst/sldId")
        self._members = [related.get(attribute(each, "id"), ("", ""))[1] for each in listed]
        self._authors = {
            author.get("id", ""): author.get("name", "")
            for member in targets(related, "commentAuthors") + targets(related, "authors")
            for author in xml_member(file, member)
        }
        size = next(root.iterfind("sldSz"), root)
        self._size = integer(size.get("cx")), integer(size.get("cy"))
        self._templates: dict[str, _Template] = {}
        self.count = len(listed)

    def slide(self, file: File, index: int) -> Leaf:
        notes: list[str] = []
        try:
            slide = _Slide(file, self._members[index], self._size)
            if slide.root.tag == "absent":
                return [], ["This slide is missing from the file, which is corrupt."]
            template = self._template(slide, "slideLayout", notes)
            blocks = [
                *slide.blocks(template),
                from_template([] if slide.root.get("showMasterSp") in _FALSE else template.blocks),
                markup.speaker_notes(slide.notes()),
                slide.comments(self._authors),
            ]
        except LookError as error:
            if error.kind != "bad_format":
                raise
            return [], [error.message.replace(file.path, "The file", 1).partition(" read with ")[0]]
        return markup.spaced(blocks), [HIDDEN, *notes] if slide.root.get("show") in _FALSE else notes

    def _template(self, user: "_Slide", kind: str, notes: list[str]) -> _Template:
        """Return the layout of a slide, or the master of a layout."""
        member = next(iter(targets(user.related, kind)), "")
        if member not in self._templates:
            try:
                page = _Slide(user.file, member, self._size)
                master = self._template(page, "slideMaster", notes) if kind == "slideLayout" else _BARE
                self._templates[member] = page.as_template(master)
            except LookError as error:
                if error.kind != "bad_format":
                    raise
                notes.append(f"{member} is corrupt, so bullets and the text of the master may be missing.")
        return self._templates.get(member, _BARE)


_BARE = _Template({}, [])


class _Slide:
    """A slide, its page of notes, a layout or a master."""

    def __init__(self, file: File, member: str, size: tuple[int, int] = (0, 0)) -> None:
        self.file = file
        self._member = member
        self._size = size
        self.root = xml_member(file, member, unused=_UNUSED)
        self._shapes = [
            each for tree in self.root.iterfind("cSld/spTree") for each in children(tree, *_SHAPES)
        ]

    @cached_property
    def related(self) -> dict[str, Relationship]:
        return relationships(self.file, self._member)

    def blocks(self, template: _Template) -> list[Block]:
        return in_reading_order([self._shape(each, template, PLAIN, self._size) for each in self._shapes])

    def as_template(self, master: _Template) -> _Template:
        placeholders = {}
        own = []
        for shape in self._shapes:
            if (mark := _mark(shape)) is None:
                own.append(self._shape(shape, master, PLAIN, self._size))
                continue
            kind = _kind(mark)
            outer = master.placeholders.get(kind, _Placeholder())
            lists = (
                *shape.findall("txBody/lstStyle"),
                *self.root.findall(f"txStyles/{kind}Style"),
                *outer.lists,
            )
            placeholders[mark.get("idx", "0")] = _Placeholder(_box(shape) or outer.box, lists)
            placeholders.setdefault(kind, placeholders[mark.get("idx", "0")])
        inherited = [] if self.root.get("showMasterSp") in _FALSE else master.blocks
        return _Template(master.placeholders | placeholders, in_reading_order(own) + inherited)

    def notes(self) -> list[str]:
        pages = [_Slide(self.file, member) for member in targets(self.related, "notesSlide")]
        return [line for page in pages for block in page.blocks(_BARE) for line in block]

    def comments(self, authors: dict[str, str]) -> Block:
        return [
            markup.comment(
                authors.get(each.get("authorId", ""), ""), each.findtext("text") or " ".join(self._text(each))
            )
            for member in targets(self.related, "comments")
            for each in xml_member(self.file, member).iter()
            if each.tag in ("cm", "reply")
        ]

    def _shape(self, shape: Element, template: _Template, style: Style, size: tuple[int, int]) -> Shape:
        mark, facts = _mark(shape), first(shape, "cNvPr")
        kind, inherited = "", _Placeholder()
        if mark is not None:
            kind = _kind(mark)
            inherited = template.placeholders.get(kind, inherited)
            inherited = template.placeholders.get(mark.get("idx", ""), inherited)
        box = _box(shape) or inherited.box
        if (facts is not None and facts.get("hidden") in _TRUE) or is_off_slide(box, *size):
            style = Style(hidden=True)

        if shape.tag == "grpSp":  # its shapes have coordinates of its own
            inner = [self._shape(each, template, style, (0, 0)) for each in children(shape, *_SHAPES)]
            return Shape(in_reading_order(inner), box)
        if shape.tag == "pic":
            return Shape([[self._picture(shape)]], box)
        if shape.tag == "graphicFrame":
            lines = self._frame(shape, style)
            return Shape([[markup.hidden("the next shape")] if style.hidden else [], lines], box)
        if kind == "title":
            return Shape([markup.heading(2, " ".join(self._text(shape, (), style)))], box, "title")
        if kind in ("sldNum", "dt") and not any(
            (each.text or "").strip() for each in shape.iterfind(".//r/t")
        ):
            return Shape([])  # only the slide's number, or the date when it is shown
        lines = self._text(shape, inherited.lists, style)
        if shape.find("spPr/blipFill") is not None:
            lines.append(self._picture(shape))
        return Shape([lines], box, "footer" if kind in _FOOTERS else "")

    def _target(self, element: Element | None, name: str) -> str:
        return self.related.get(attribute(element, name), ("", ""))[1]

    def _text(self, shape: Element, lists: Sequence[Element] = (), style: Style = PLAIN) -> Block:
        return [
            line for body in shape.findall("txBody") for line in text_lines(body, lists, self._address, style)
        ]

    def _address(self, link: Element) -> str:
        kind, target = self.related.get(attribute(link, "id"), ("", ""))
        return target if kind == "hyperlink" else ""

    def _picture(self, shape: Element) -> str:
        for kind in ("video", "audio"):
            if (media := first(shape, f"{kind}File")) is not None:
                return markup.embedded(kind, self._target(media, "link"))
        facts, picture = first(shape, "cNvPr"), first(shape, "blip")
        description = "" if facts is None else facts.get("descr") or facts.get("title") or ""
        return markup.image(description, self._target(picture, "embed") or self._target(picture, "link"))

    def _frame(self, frame: Element, style: Style) -> Block:
        if (table := first(frame, "tbl")) is not None:
            rows = (row.findall("tc") for row in table.findall("tr"))
            cells = ([Cell(self._text(cell, (), style), _merged(cell)) for cell in row] for row in rows)
            return markup.merged_table(cells)
        if (chart := first(frame, "chart")) is not None:
            return chart_lines(self.file, self._target(chart, "id"))
        if (diagram := first(frame, "relIds")) is not None:
            return diagram_lines(xml_member(self.file, self._target(diagram, "dm")))
        if (embedded := first(frame, "oleObj")) is not None:
            return [markup.embedded(embedded.get("progId", ""), self._target(embedded, "id"))]
        return [self._picture(frame)]


def _mark(shape: Element) -> Element | None:
    """Return what marks a shape as a placeholder."""
    return first(shape[0], "ph") if len(shape) else None


def _kind(mark: Element) -> str:
    """Return the type of the master's placeholder that a placeholder inherits from."""
    kind = mark.get("type", "")
    return "title" if kind in _TITLES else kind if kind in _FOOTERS else "body"


def _merged(cell: Element) -> str:
    return "left" if cell.get("hMerge") in _TRUE else "above" if cell.get("vMerge") in _TRUE else ""


def _box(shape: Element) -> Box | None:
    for place in (*shape.findall("xfrm"), *shape.findall("*/xfrm")):
        if (corner := place.find("off")) is not None and (size := place.find("ext")) is not None:
            left, top, width, height = map(
                integer, (corner.get("x"), corner.get("y"), size.get("cx"), size.get("cy"))
            )
            if round(integer(place.get("rot")) / _QUARTER_TURN) % 2:
                return left + (width - height) / 2, top + (height - width) / 2, height, width
            return left, top, width, height
    return None
