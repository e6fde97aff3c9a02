"""The extras of an OpenDocument spreadsheet, all of whose sheets lie in one member."""

import contextlib
import io
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, iterparse

from lookonly._formats.office.containers import zip_member
from lookonly._formats.office.opendocument import lines_in
from lookonly._formats.office.package import attribute
from lookonly._formats.spreadsheet.extras import MOST_COLUMNS, MOST_ROWS, Extras
from lookonly._fs import File

_SIGNS = (b'value-type="error"', b":annotation", b":visibility=")
_FORMULA_WITHOUT_VALUE = re.compile(rb"<table:table-cell(?=[^>]*:formula=)(?![^>]*:value-type=)")


def ods_extras(file: File) -> list[Extras]:
    """Return each sheet's extras, or none at all if a quick look shows that there are none."""
    data = zip_member(file, "content.xml") or b""
    if b"<!ENTITY" in data or not (
        any(sign in data for sign in _SIGNS) or _FORMULA_WITHOUT_VALUE.search(data)
    ):
        return []
    sheets = [Extras()]
    hidden: dict[str, list[int]] = {"table-row": [], "table-column": []}
    for element, span in _walk(data):
        if element.tag == "table":
            sheets[-1].hide(hidden["table-row"], hidden["table-column"])
            sheets.append(Extras())
            hidden = {tag: [] for tag in hidden}
            continue
        if attribute(element, "visibility") in ("collapse", "filter"):
            hidden[element.tag] += span
        _add_row(element, span, sheets[-1])
    return sheets


def largest_extent(file: File) -> int:
    """Return the cells from A1 to the farthest value, on the sheet where that is most; 0 if unreadable."""
    data = zip_member(file, "content.xml") or b""
    largest = width = 0
    with contextlib.suppress(ParseError, LookupError, ValueError):
        for element, rows in _walk(data) if b"<!ENTITY" not in data else ():
            if element.tag == "table":
                width = 0
            elif ends := [columns.stop for cell, columns in _cells(element) if attribute(cell, "value-type")]:
                width = max(width, ends[-1])
                largest = max(largest, width * rows.stop)
    return largest


def _walk(data: bytes) -> Iterator[tuple[Element, range]]:
    """Yield each row and column with the indexes that it stands for, and after them their table."""
    reached = {"table-row": 0, "table-column": 0}
    for _, element in iterparse(io.BytesIO(data)):
        tag = element.tag = element.tag.rpartition("}")[2]
        if tag in reached:
            noun, most = ("rows", MOST_ROWS) if tag == "table-row" else ("columns", MOST_COLUMNS)
            span = _span(element, noun, reached[tag], most)
            reached[tag] = span.stop
            yield element, span
            element.clear()
        elif tag == "table":
            yield element, range(0)
            reached = dict.fromkeys(reached, 0)


def _cells(row: Element) -> Iterator[tuple[Element, range]]:
    columns = range(0)
    for cell in row:
        columns = _span(cell, "columns", columns.stop, MOST_COLUMNS)
        yield cell, columns


def _add_row(element: Element, rows: range, extras: Extras) -> None:
    for cell, columns in _cells(element):
        types = [value for name, value in cell.items() if name.endswith("}value-type")]
        formula = attribute(cell, "formula")
        places = ((row, column) for row in rows for column in columns)
        if (formula or "error" in types) and len(rows) * len(columns) > MOST_ROWS:
            raise MemoryError  # a few bytes of repeats can stand for billions of cells
        if "error" in types:
            extras.errors.update(dict.fromkeys(places, cell.findtext("p") or "#ERROR"))
        elif formula and not types and cell.find("p") is None:
            extras.formulas.update(dict.fromkeys(places, _as_typed(formula)))
        for comment in cell.findall("annotation"):
            place = rows.start, columns.start
            extras.add_comment(place, comment.findtext("creator") or "", " ".join(lines_in(comment)))


def _span(element: Element, noun: str, first: int, most: int) -> range:
    repeats = attribute(element, f"number-{noun}-repeated")
    return range(first, min(first + (int(repeats) if repeats.isdecimal() else 1), most))


def _as_typed(formula: str) -> str:
    """Turn `of:=SUM([.A1:.A3])` into `=SUM(A1:A3)`."""
    return "=" + re.sub(
        r'("[^"]*")|\[\.?([^\]]*)\]',
        lambda found: found[1] or found[2].replace(":.", ":"),
        formula.partition("=")[2] or formula,
    )
