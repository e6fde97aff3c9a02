"""Converts a DOC file, by way of WordprocessingML."""

import re
from collections.abc import Iterator
from functools import cache
from xml.etree.ElementTree import Element

from lookonly._formats.document.doc.binary import Binary, Properties, Table, counted_texts
from lookonly._formats.document.doc.formatting import Formatting, form_settings, paragraph_node, row_shape
from lookonly._formats.document.word.building import Flow, node, text_node
from lookonly._formats.document.word.story import Document, Story
from lookonly._formats.office.asides import Asides
from lookonly._formats.office.legacy import number, reading, whole
from lookonly._fs import File
from lookonly._views.markup import Block

_PARAGRAPH = re.compile("[^\r\x07]*+[\r\x07]|[^\r\x07]+")
_PIECE = re.compile("[^\0-\x08\x0a-\x1e]+|.", re.DOTALL)
_SIGNS = dict.fromkeys("\n\v\f\x0e", "br") | {"\x1e": "noBreakHyphen"}
_FIELD_CHARACTERS = {"\x13": "begin", "\x14": "separate", "\x15": "end"}
_IN_TABLE, _ENDS_ROW, _TABLE_DEPTH, _ENDS_INNER_CELL, _ENDS_INNER_ROW = 0x2416, 0x2417, 0x6649, 0x244B, 0x244C
_SYMBOL, _DATA_OFFSET, _IS_DATA = 0x6A09, 0x6A03, 0x0806
_NOTES = (
    ("footnote", Table.FOOTNOTE_REFERENCES, 2, Table.FOOTNOTES),
    ("endnote", Table.ENDNOTE_REFERENCES, 2, Table.ENDNOTES),
    ("comment", Table.COMMENT_REFERENCES, 30, Table.COMMENTS),
)
_SEPARATORS = 6  # the first stories of the margins are the rules above the notes


def body(file: File, asides: Asides) -> list[Block]:
    with reading(file, "DOC"):
        binary = Binary(file)
        translator = _Translator(binary)
        styles, numbering = translator.formatting.styles(), translator.formatting.numbering()
        notes = list(translator.notes())
        root = translator.story(binary.stories[None])
        margins = [translator.story(span) for span, _ in translator.divided(Table.MARGINS)[_SEPARATORS:]]
        # The boxes of a group of shapes have no anchor of their own.
        root.extend(translator.unanchored(Table.BOXES))
        margins += translator.unanchored(Table.MARGIN_BOXES)
    document = Document(styles, lambda: numbering, asides)
    document.add_notes(notes, Story(document))
    blocks = Story(document).body(root)
    asides.margins += [Story(document).lines(margin) for margin in margins]
    document.add_uncited()
    return blocks


class _Translator:
    def __init__(self, binary: Binary) -> None:
        self._binary = binary
        self.formatting = Formatting(binary)
        self._properties = cache(binary.properties)
        self._run_node = cache(lambda modifiers: self.formatting.run(self._properties(modifiers)))
        self._paragraph_node = cache(lambda modifiers: paragraph_node(self._properties(modifiers)))
        self._references: dict[int, Element] = {}
        self._anchors: dict[int, tuple[Table, int]] = {}
        self._boxes: dict[tuple[Table, int], list[range]] = {}
        for shapes, owner, boxes in (
            (Table.SHAPES, None, Table.BOXES),
            (Table.MARGIN_SHAPES, Table.MARGINS, Table.MARGIN_BOXES),
        ):
            for span, record in binary.plex(shapes, 26):
                self._anchors[binary.stories[owner].start + span.start] = boxes, number(record, 0, 4)
            for span, record in self.divided(boxes, 22)[:-1]:
                if not number(record, 8):  # else it was deleted, and waits to be used again
                    self._boxes.setdefault((boxes, number(record, 14, 4)), []).append(span)

    def divided(self, which: Table, size: int = 0) -> list[tuple[range, bytes]]:
        """Return the range of the text of each note, margin or box, with its record."""
        story = self._binary.stories[which]
        return [(story[span.start : span.stop], record) for span, record in self._binary.plex(which, size)]

    def notes(self) -> Iterator[Element]:
        authors = dict(
            enumerate(text for text, _ in counted_texts(self._binary.table(Table.COMMENT_AUTHORS)))
        )
        for tag, references, size, texts in _NOTES:
            for (place, record), (span, _) in zip(
                self._binary.plex(references, size), self.divided(texts), strict=False
            ):
                self._references[place.start] = node(f"{tag}Reference", id=place.start)
                yield node(tag, self.story(span), id=place.start, author=authors.get(number(record, 20), ""))

    def unanchored(self, which: Table) -> list[Element]:
        return [
            self.story(span)
            for key in list(self._boxes)
            if key[0] == which
            for span in self._boxes.pop(key, ())
        ]

    def story(self, span: range) -> Element:
        flow = Flow()
        fields: list[Element] = []
        for found in _PARAGRAPH.finditer(self._binary.text, span.start, span.stop):
            modifiers = self._binary.paragraph(found.end() - 1)
            properties = self._properties(modifiers)
            depth = number(properties.get(_TABLE_DEPTH) or properties.get(_IN_TABLE, b""))
            if _is_set(properties, _ENDS_INNER_ROW if depth > 1 else _ENDS_ROW):
                flow.end_row(depth, *row_shape(properties))
                continue
            runs = list(self._binary.runs(*found.span()))
            settings = node("pPr", *self._paragraph_node(modifiers), self._run_node(runs[-1][2]))
            if found.end() in self._binary.section_ends:
                settings.append(Element("sectPr"))
            paragraph = node("p", settings, *(self._run(*run, fields) for run in runs))
            flow.add(paragraph, depth, found[0][-1] == "\x07" or _is_set(properties, _ENDS_INNER_CELL))
        return flow.finished()

    def _run(self, start: int, end: int, modifiers: bytes, fields: list[Element]) -> Element:
        """`fields` holds the first character of each field that is open."""
        properties, settings = self._properties(modifiers), self._run_node(modifiers)
        run = node("r", settings)
        if start in self._references and self._binary.text[start] >= " ":  # a mark such as *, and no number
            run.append(self._references[start])
        for found in _PIECE.finditer(self._binary.text, start, end):
            text = found[0]
            if text[0] >= "\x1f" or text[0] == "\t":
                if symbol := properties.get(_SYMBOL):
                    font = self.formatting.fonts.get(number(symbol), "")
                    run.extend([node("sym", font=font, char=f"{number(symbol, 2):X}")] * len(text))
                else:
                    run.append(text_node(whole(text)))
            elif text in _SIGNS:
                run.append(Element(_SIGNS[text]))
            elif text in _FIELD_CHARACTERS:
                run.append(character := node("fldChar", fldCharType=_FIELD_CHARACTERS[text]))
                fields[:] = (
                    [*fields, character] if text == "\x13" else fields[:-1] if text == "\x15" else fields
                )
            elif found.start() in self._references:
                run.append(self._references[found.start()])
            elif text == "\x01" and not _is_set(properties, _IS_DATA):
                run.append(node("drawing", Element("blip")))
            elif text == "\x01" and fields:
                fields[-1].append(
                    form_settings(self._binary.data, number(properties.get(_DATA_OFFSET, b""), 0, 4))
                )
            elif found.start() in self._anchors:
                boxes = self._boxes.pop(self._anchors[found.start()], [])
                drawn = [node("txbxContent", self.story(box)) for box in boxes] or [
                    node("blip", title="drawing")
                ]
                run.append(node("drawing", *drawn))
        for change in settings:
            if change.tag in ("ins", "del"):
                (outer := Element(change.tag, change.attrib)).append(run)
                run = outer
        return run


def _is_set(properties: Properties, code: int) -> bool:
    return bool(number(properties.get(code, b"")) & 1)
