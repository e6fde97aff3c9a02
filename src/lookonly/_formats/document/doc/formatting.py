"""Translates the properties, styles and lists of a DOC file into WordprocessingML."""

import struct
from collections.abc import Iterator
from itertools import islice
from xml.etree.ElementTree import Element

from lookonly._formats.document.doc.binary import (
    PARAGRAPH_STYLE,
    TABLE_DEFINITION,
    VERTICAL_MERGE,
    Binary,
    Properties,
    Table,
    counted_texts,
)
from lookonly._formats.document.word.building import form_node, level_node, node
from lookonly._formats.document.word.styles import OPPOSITE
from lookonly._formats.office.legacy import number, wide_text

_TOGGLES = {0x0835: "b", 0x0836: "i", 0x0837: "strike", 0x2A53: "dstrike", 0x083C: "vanish"}
_SWITCHES = {0: "0", 1: "1", 0x81: OPPOSITE}
_CHANGES = {0x0800: ("del", 0x4863), 0x0801: ("ins", 0x4804)}
_POSITIONS = {1: "superscript", 2: "subscript"}
_CHARACTER_STYLE, _POSITION, _OFFSET, _FONT = 0x4A30, 0x2A48, 0x4845, 0x4A4F
_OUTLINE_LEVEL, _LIST, _LIST_LEVEL, _DROP_CAP = 0x2640, 0x460B, 0x260A, 0x442C
_BUILT_IN = {level: f"heading {level}" for level in range(1, 10)} | {62: "title"}
_NO_STYLE = 0xFFF


class Formatting:
    def __init__(self, binary: Binary) -> None:
        self._binary = binary
        self.fonts = dict(enumerate(_fonts(binary.table(Table.FONTS))))
        self._editors = dict(enumerate(text for text, _ in counted_texts(binary.table(Table.EDITORS), 6)))

    def run(self, properties: Properties) -> Element:
        found = Element("rPr")
        for code, operand in properties.items():
            setting = number(operand)
            if code in _TOGGLES and setting in _SWITCHES:
                found.append(node(_TOGGLES[code], val=_SWITCHES[setting]))
            elif code in _CHANGES and setting & 1:
                tag, author = _CHANGES[code]
                editor = number(properties.get(author) or properties.get(0x4804, b""))
                found.append(node(tag, author=self._editors.get(editor, "")))
            elif code == _CHARACTER_STYLE:
                found.append(node("rStyle", val=setting))
            elif code == _POSITION:
                found.append(node("vertAlign", val=_POSITIONS.get(setting, "baseline")))
            elif code == _OFFSET:
                found.append(node("position", val=number(operand, signed=True)))
            elif code == _FONT:
                found.append(node("rFonts", ascii=self.fonts.get(setting, "")))
        return found

    def styles(self) -> Element:
        data, root = self._binary.table(Table.STYLES), Element("styles")
        at = 2 + number(data)
        for index in range(number(data, 2)):
            style = data[at + 2 : at + 2 + number(data, at)]
            at += 2 + len(style) + len(style) % 2
            name, offset = next(counted_texts(style, number(data, 4), gap=2), ("", 0))
            kind, base = number(style, 2) & 0xF, number(style, 2) >> 4
            if kind not in (1, 2):  # neither a paragraph's nor a run's
                continue
            name = _BUILT_IN.get(number(style) & 0xFFF, name)
            element = node("style", node("name", val=name), node("basedOn", val=base), styleId=index)
            if kind == 1:
                size = number(style, offset)
                element.append(paragraph_node(self._binary.properties(style[offset + 4 : offset + 2 + size])))
                offset += 2 + size + size % 2
            element.append(
                self.run(self._binary.properties(style[offset + 2 : offset + 2 + number(style, offset)]))
            )
            root.append(element)
        return root

    def numbering(self) -> Element:
        root = Element("numbering")
        data = self._binary.table(Table.LISTS, is_bounded=False)  # its stated size leaves out the levels
        at = 2 + 28 * number(data)
        for record in struct.iter_unpack("<I4x9HBx", data[2:at]):
            identity, *styles, flags = record
            root.append(definition := node("abstractNum", abstractNumId=identity))
            for depth in range(1 if flags & 1 else 9):
                level, at = self._level(data, at, depth)
                level.extend(
                    [node("pStyle", val=styles[depth])] if styles[depth] not in (0, _NO_STYLE) else []
                )
                definition.append(level)
        data = self._binary.table(Table.LIST_USES)
        at = 4 + 16 * number(data, 0, 4)
        for index, (identity, count) in enumerate(struct.iter_unpack("<I8xB3x", data[4:at]), 1):
            root.append(use := node("num", node("abstractNumId", val=identity), numId=index))
            at += 4
            for _ in range(count):
                start, flags, at = number(data, at, 4), number(data, at + 4), at + 8
                use.append(override := node("lvlOverride", ilvl=flags & 0xF))
                if flags & 0x20:
                    start = number(data, at, 4)
                    level, at = self._level(data, at, flags & 0xF)
                    override.append(level)
                if flags & 0x10:
                    override.append(node("startOverride", val=start))
        return root

    def _level(self, data: bytes, at: int, depth: int) -> tuple[Element, int]:
        start, form, flags, run_size, paragraph_size, restart = struct.unpack_from("<iBB18xBBBx", data, at)
        at += 28 + paragraph_size + run_size
        settings = [self.run(self._binary.properties(data[at - run_size : at])), node("isLgl", val=flags & 4)]
        if flags & 8:
            settings.append(node("lvlRestart", val=restart))
        pattern, at = next(counted_texts(data, at), ("", at))
        return level_node(depth, start, form, pattern, *settings), at


def paragraph_node(properties: Properties) -> Element:
    found = node("pPr", node("pStyle", val=number(properties.get(PARAGRAPH_STYLE, b""))))
    if _OUTLINE_LEVEL in properties:
        found.append(node("outlineLvl", val=number(properties[_OUTLINE_LEVEL])))
    settings = ((_LIST, "numId"), (_LIST_LEVEL, "ilvl"))
    listing = [
        node(tag, val=abs(number(properties[code], signed=True)))
        for code, tag in settings
        if code in properties
    ]
    if listing:
        found.append(node("numPr", *listing))
    if number(properties.get(_DROP_CAP, b"")) & 7:
        found.append(node("framePr", dropCap="drop"))
    return found


def row_shape(properties: Properties) -> tuple[list[int], list[bool]]:
    """Return the edges of a row's cells, and which of them are covered by the cells above."""
    data = properties.get(TABLE_DEFINITION, b"")
    count = number(data, 0, 1)
    edges = [number(data, 1 + 2 * index, signed=True) for index in range(count + 1)]
    merges = {index: number(data, 3 + 2 * count + 20 * index) >> 5 & 3 for index in range(count)}
    changed = properties.get(VERTICAL_MERGE, b"")
    merges |= zip(changed[::2], changed[1::2], strict=False)
    return edges, [merges.get(index) == 1 for index in range(max(merges, default=-1) + 1)]


def form_settings(stream: bytes, offset: int) -> Element:
    """Return the state of the form field whose data is at this offset."""
    data = stream[offset + 68 : offset + number(stream, offset, 4)]
    kind, result = number(data, 4) & 3, number(data, 4) >> 2 & 31
    _, at = next(counted_texts(data, 10, gap=2), ("", 0))
    skipped = list(islice(counted_texts(data, at + 2, gap=2), 5))  # its format, help and macros
    entries = [text for text, _ in counted_texts(data, skipped[-1][1] + 6)] if kind == 2 and skipped else []
    return form_node(kind, result, number(data, at), entries)


def _fonts(data: bytes) -> Iterator[str]:
    at = 4
    while at < len(data):
        yield wide_text(data[at + 40 : at + 1 + data[at]]).partition("\0")[0]
        at += 1 + data[at]
