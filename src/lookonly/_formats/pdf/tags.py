"""Reads a page's tags, in which some writers say which text is a heading or a cell of a table."""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from lookonly._formats.pdf import native
from lookonly._formats.pdf.text.stretches import Word

_HEADINGS = {"Title": 1, "H": 1, **{f"H{level}": level for level in range(1, 7)}}
_ROW_GROUPS = ("THead", "TBody", "TFoot")
_DEEPEST = 40
_WIDEST_SPAN = 100


class TaggedCell(NamedTuple):
    content_ids: list[int]
    rows: int
    columns: int


class Tags:
    """The tags of one page. A tag holds its text by the ids of marked content."""

    def __init__(self, page: Any, text_page: Any) -> None:
        self._page = page
        self._text_page = text_page

    def content_id(self, word: Word) -> int:
        owner = native.char_owner(self._text_page, word.start)
        return int(native.content_id(native.Handle(owner)))

    def heading_levels(self) -> dict[int, int]:
        """Return the level of each content id that is in a heading."""
        with self._elements(_HEADINGS.__contains__) as headings:
            return {each: _HEADINGS[_kind(tag)] for tag in headings for each in _content_ids(tag)}

    def tables(self) -> list[list[list[TaggedCell]]]:
        with self._elements("Table".__eq__) as tables:
            return [[list(map(_cell, _children(row))) for row in _rows(table)] for table in tables]

    @contextmanager
    def _elements(self, is_wanted: Callable[[str], bool]) -> Iterator[Iterator[Any]]:
        tree = pdfium.FPDF_StructTree_GetForPage(self._page)
        try:
            count = pdfium.FPDF_StructTree_CountChildren(tree)
            tops = (pdfium.FPDF_StructTree_GetChildAtIndex(tree, at) for at in range(count))
            yield _outermost(tops, is_wanted, 0)
        finally:
            pdfium.FPDF_StructTree_Close(tree)


def _outermost(tags: Iterator[Any], is_wanted: Callable[[str], bool], depth: int) -> Iterator[Any]:
    for tag in filter(None, tags if depth < _DEEPEST else ()):
        if is_wanted(_kind(tag)):
            yield tag
        else:
            yield from _outermost(_children(tag), is_wanted, depth + 1)


def _children(tag: Any) -> Iterator[Any]:
    """A child that has no content on this page, such as an empty cell, is a null pointer."""
    count = pdfium.FPDF_StructElement_CountChildren(tag)
    return (pdfium.FPDF_StructElement_GetChildAtIndex(tag, at) for at in range(count))


def _kind(tag: Any) -> str:
    return native.wide_text(pdfium.FPDF_StructElement_GetType, tag)


def _rows(table: Any) -> Iterator[Any]:
    for child in filter(None, _children(table)):
        kind = _kind(child)
        if kind in _ROW_GROUPS:
            yield from filter(None, _children(child))
        elif kind == "TR":
            yield child


def _cell(tag: Any) -> TaggedCell:
    if not tag:
        return TaggedCell([], 1, 1)
    return TaggedCell(list(_content_ids(tag)), _span(tag, b"RowSpan"), _span(tag, b"ColSpan"))


def _content_ids(tag: Any, depth: int = 0) -> Iterator[int]:
    for at, child in enumerate(_children(tag) if depth < _DEEPEST else ()):
        if child:
            yield from _content_ids(child, depth + 1)
        elif (content_id := pdfium.FPDF_StructElement_GetChildMarkedContentID(tag, at)) >= 0:
            yield content_id


def _span(tag: Any, name: bytes) -> int:
    number = ctypes.c_float()
    for at in range(pdfium.FPDF_StructElement_GetAttributeCount(tag)):
        attributes = pdfium.FPDF_StructElement_GetAttributeAtIndex(tag, at)
        value = pdfium.FPDF_StructElement_Attr_GetValue(attributes, name)
        if value and pdfium.FPDF_StructElement_Attr_GetNumberValue(value, number):
            return int(min(max(number.value, 1), _WIDEST_SPAN))
    return 1
