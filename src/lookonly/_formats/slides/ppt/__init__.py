"""The slides of a PPT file. Runs in the worker."""

import struct
from bisect import bisect_left
from itertools import pairwise
from typing import NamedTuple

from lookonly._core.errors import encrypted
from lookonly._formats.office.drawing_text import text_lines
from lookonly._formats.office.legacy import number, reading, streams_of, unreadable, whole, wide_text
from lookonly._formats.slides import HIDDEN
from lookonly._formats.slides.arrangement import Box, Shape, from_template, in_reading_order, is_off_slide
from lookonly._formats.slides.ppt.records import Kind, Record, live_offsets, options_of, record_at
from lookonly._formats.slides.ppt.text import master_bullets, text_body
from lookonly._fs import File
from lookonly._views import markup
from lookonly._views.batches import Leaf
from lookonly._views.markup import PLAIN, Block, Cell, Style

_ENCRYPTED = 0xF3D1C4DF
_SLIDES, _MASTERS, _NOTES = 0, 1, 2
_TITLES, _BODY, _SUBTITLE, _BODIES = (0, 6), 1, 5, (1, 7, 8)
_PICTURE, _WORD_ART, _DESCRIPTION, _TABLE, _FLAGS = 0x104, 0xC0, 0x381, 0x39F, 0x3BF
_IS_HIDDEN = 0x20002  # the flag, and the one that says that it is set
_MOST_CELLS = 100_000


class _Page(NamedTuple):
    """A slide, master or page of notes, with the texts that the document keeps for its placeholders."""

    record: Record
    texts: list[list[Record]]


class Deck:
    def __init__(self, file: File) -> None:
        stream, user = streams_of(file, "PPT", "PowerPoint Document", "Current User")
        if number(user, 12, 4) == _ENCRYPTED:
            raise encrypted(file.path)
        with reading(file, "PPT"):
            offsets, identity = live_offsets(stream, number(user, 16, 4))
            document = record_at(stream, offsets.get(identity, 0))
            if document.kind != Kind.DOCUMENT:
                raise unreadable(file, "PPT", "it holds no presentation")
            self._slides = _Writer(document, stream, offsets).slides()
        self.count = len(self._slides)

    def slide(self, file: File, index: int) -> Leaf:
        return self._slides[index]


class _Writer:
    def __init__(self, document: Record, stream: bytes, offsets: dict[int, int]) -> None:
        facts = document.first(Kind.DOCUMENT_FACTS).data
        self._size = number(facts, 0, 4), number(facts, 4, 4)
        self._fonts = {
            each.instance: wide_text(each.data[:64]).partition("\0")[0] for each in document.find(Kind.FONT)
        }
        self._links = {
            number(each.first(Kind.LINK_FACTS).data, 0, 4): each.strings().get(1, "")
            for each in document.find(Kind.LINK)
        }
        self._margins = [
            each for each in document.children(Kind.MARGINS) if each.instance == 3
        ]  # not the notes'
        numbered = pairwise(document.find(Kind.NUMBERING_HEADER, Kind.NUMBERING))
        numbering = {
            (number(head.data, 0, 4), head.instance): each
            for head, each in numbered
            if each.kind == Kind.NUMBERING
        }
        self._pages: dict[int, dict[int, _Page]] = {_SLIDES: {}, _MASTERS: {}, _NOTES: {}}
        for listing in document.children(Kind.SLIDE_LIST):
            page, identity = _Page(Record(), []), 0
            for record in listing.children():
                if record.kind == Kind.SLIDE_ENTRY:
                    offset, identity = offsets.get(number(record.data, 0, 4)), number(record.data, 12, 4)
                    page = _Page(Record() if offset is None else record_at(stream, offset), [])
                    self._pages.setdefault(listing.instance, {})[identity] = page
                elif record.kind == Kind.TEXT_HEADER:
                    page.texts.append([record, numbering.get((identity, len(page.texts)), Record())])
                elif page.texts:
                    page.texts[-1].append(record)
        self._templates: dict[int, tuple[dict[int, dict[int, bool]], Block]] = {}
        self._bullets: dict[int, dict[int, bool]] = {}

    def slides(self) -> list[Leaf]:
        return [self._slide(page) for page in self._pages[_SLIDES].values()]

    def _slide(self, page: _Page) -> Leaf:
        facts = page.record.first(Kind.SLIDE_FACTS).data
        if not facts:
            return [], ["This slide is missing from the file, which is corrupt."]
        self._bullets, drawn = self._template(number(facts, 12, 4))
        notes = self._pages[_NOTES].get(number(facts, 16, 4))
        blocks = self._blocks(page)
        margins = map(_margin_lines, page.record.children(Kind.MARGINS) or self._margins)
        blocks += [
            [line for lines in margins for line in lines if [line] not in blocks],
            drawn if number(facts, 20) & 1 else [],
            markup.speaker_notes(
                [line for block in self._blocks(notes, size=(0, 0)) for line in block] if notes else []
            ),
            [
                markup.comment(*(each.strings().get(part, "") for part in (0, 1)))
                for each in page.record.find(Kind.COMMENT)
            ],
        ]
        is_hidden = number(page.record.first(Kind.SHOW_SETTINGS).data, 10) & 4
        return markup.spaced(blocks), [HIDDEN] if is_hidden else []

    def _template(self, identity: int) -> tuple[dict[int, dict[int, bool]], Block]:
        """Return the bullets of a master by the type of text, and the text that it draws by itself."""
        if identity not in self._templates:
            master = self._pages[_MASTERS].get(identity, _Page(Record(), []))
            bullets = {
                each.instance: master_bullets(each) for each in master.record.children(Kind.MASTER_STYLE)
            }
            for kind in _BODIES:
                bullets[kind] = bullets.get(_BODY, {}) | bullets.get(kind, {})
            self._templates[identity] = bullets, from_template(self._blocks(master, is_master=True))
        return self._templates[identity]

    def _blocks(
        self, page: _Page, size: tuple[int, int] | None = None, is_master: bool = False
    ) -> list[Block]:
        unplaced = dict(enumerate(page.texts))
        groups = page.record.first(Kind.DRAWING).children(Kind.GROUP)
        shapes = [
            self._shape(each, unplaced, PLAIN, size or self._size)
            for group in groups
            for each in group.children()
            if not (is_master and each.kind == Kind.SHAPE and _is_prompt(each))
        ]
        return in_reading_order(
            shapes + [self._text(each, None, PLAIN) for each in unplaced.values() if not is_master]
        )

    def _shape(
        self, record: Record, texts: dict[int, list[Record]], style: Style, size: tuple[int, int]
    ) -> Shape:
        members = record.children() if record.kind == Kind.GROUP else []
        own = members[0] if members else record  # the first shape of a group describes the group
        options, box = options_of(own), _box(own)
        flags = options.get(_FLAGS, 0)
        if (isinstance(flags, int) and flags & _IS_HIDDEN == _IS_HIDDEN) or is_off_slide(box, *size):
            style = Style(hidden=True)
        if members:
            inner = [self._shape(each, texts, style, (0, 0)) for each in members[1:]]
            return Shape([_table(inner)] if options.get(_TABLE) else in_reading_order(inner), box)
        records = own.first(Kind.TEXT_BOX).children()
        if records and records[0].kind == Kind.TEXT_REFERENCE:
            records = texts.pop(number(records[0].data, 0, 4), [])
        description, art = (
            whole(wide_text(text)).rstrip("\0") if isinstance(text := options.get(code), bytes) else ""
            for code in (_DESCRIPTION, _WORD_ART)
        )
        shape = self._text([*records, *own.find(Kind.NUMBERING)], box, style)
        if own.first(Kind.OBJECT_REFERENCE).kind:
            shape.blocks.append([markup.embedded("object")])
        elif options.get(_PICTURE):
            shape.blocks.append([markup.image(description)])
        shape.blocks.append(markup.paragraph(markup.styled([(style, art)])))
        return shape

    def _text(self, records: list[Record], box: Box | None, style: Style) -> Shape:
        kind = number(records[0].data, 0, 4) if records else -1
        body = text_body(records, self._bullets.get(kind, {}), self._fonts, self._links)
        if "".join(body.itertext()).strip() == "*":  # stands for the slide's number, the date or the footer
            return Shape([], box)
        lines = text_lines(body, (), lambda link: link.get("address", ""), style)
        return (
            Shape([markup.heading(2, " ".join(lines))], box, "title")
            if kind in _TITLES
            else Shape([lines], box)
        )


def _is_prompt(shape: Record) -> bool:
    """Whether a shape of a master only shows how a slide's own text will look."""
    header = shape.first(Kind.TEXT_HEADER)
    is_typed = bool(header.kind) and number(header.data) in (*_TITLES, *_BODIES, _SUBTITLE)
    return is_typed or bool(shape.first(Kind.PLACEHOLDER).kind)


def _margin_lines(margins: Record) -> Block:
    flags, texts = number(margins.first(Kind.MARGIN_FACTS).data, 2), margins.strings()
    shown = [texts.get(part, "") for part, bits in ((0, 0x5), (2, 0x20)) if flags & bits == bits]
    return markup.paragraph("\n".join(shown))


def _box(shape: Record) -> Box | None:
    for anchor in shape.children():
        if anchor.kind in (Kind.ANCHOR, Kind.CHILD_ANCHOR) and len(anchor.data) in (8, 16):
            left, top, right, bottom = struct.unpack("<4h" if len(anchor.data) == 8 else "<4i", anchor.data)
            if len(anchor.data) == 8:
                left, top = top, left
            return left, top, right - left, bottom - top
    return None


def _table(shapes: list[Shape]) -> Block:
    """A table is a group of boxes, one a cell, and of the lines between them."""
    cells = [(box, shape.blocks) for shape in shapes if (box := shape.box) and box[2] > 1 and box[3] > 1]
    lefts, tops = (sorted({box[axis] for box, _ in cells}) for axis in (0, 1))
    if len(lefts) * len(tops) > _MOST_CELLS:
        return markup.spaced(in_reading_order(shapes))
    grid = [[Cell([]) for _ in lefts] for _ in tops]
    for (left, top, width, height), blocks in cells:
        row, column = tops.index(top), lefts.index(left)
        for below in range(row, bisect_left(tops, top + height - 1)):
            for beside in range(column, bisect_left(lefts, left + width - 1)):
                grid[below][beside] = Cell(grid[below][beside].lines, "left" if beside > column else "above")
        grid[row][column] = Cell([line for block in blocks for line in block])
    return markup.merged_table(grid)
