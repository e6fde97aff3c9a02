"""The extras of an XLSX sheet.

Patterns pick out the few cells that matter: an XML parser would cost several times what calamine does.
"""

import re
from collections.abc import Iterator
from html import unescape
from typing import NamedTuple

from lookonly._core.properties import cached_property
from lookonly._formats.office.containers import zip_member
from lookonly._formats.office.package import attribute, relationships, targets, xml_member
from lookonly._formats.spreadsheet.extras import (
    MOST_COLUMNS,
    Extras,
    Place,
    column_index,
    column_name,
    early_date,
)
from lookonly._fs import File
from lookonly._views.omissions import Omission

_CELL_NAME = re.compile(r"([A-Za-z]{1,3})([0-9]{1,7})")
# Text in quotes is matched only so that it is passed over.
_REFERENCE = re.compile(
    r""""[^"]*"|'[^']*'|(?<![\w.$])(?:(\$?)([A-Z]{1,3})(\$?)([0-9]{1,7})|(\$?[A-Z]{1,3}:\$?[A-Z]{1,3}))(?![\w(!])"""
)
_XLSXWRITER = ("124519", "1")  # its calcId and fullCalcOnLoad; it stores 0 for every formula


class Book(NamedTuple):
    """What the workbook says of its sheets.

    Attributes:
        members: The member that holds each.
        stores_zeros: Whether a formula's stored 0 is only a placeholder.
        from_1904: Whether dates count days from 1904, as on old Macs.
    """

    members: list[str]
    stores_zeros: bool
    from_1904: bool


def book_of(file: File) -> Book:
    member = next(iter(targets(relationships(file, ""), "officeDocument")), "xl/workbook.xml")
    workbook, related = xml_member(file, member), relationships(file, member)
    stores_zeros = any(
        (each.get("calcId"), each.get("fullCalcOnLoad")) == _XLSXWRITER for each in workbook.iter("calcPr")
    )
    pointers = (related.get(attribute(sheet, "id")) for sheet in workbook.iter("sheet"))
    from_1904 = any(each.get("date1904") in ("1", "true") for each in workbook.iter("workbookPr"))
    return Book([pointer.target if pointer else "" for pointer in pointers], stores_zeros, from_1904)


def early_dates(file: File, book: Book, index: int) -> dict[Place, object]:
    """Return every negative number as a date."""
    sheet = _SheetXml(zip_member(file, book.members[index]) or b"")
    return {place: early_date(days, book.from_1904) for place, days in sheet.negatives()}


def sheet_extras(file: File, book: Book, index: int, xml: bytes) -> Extras:
    extras, member, sheet = Extras(), book.members[index], _SheetXml(xml)
    extras.errors.update(sheet.errors())
    extras.formulas.update(sheet.uncalculated(book.stores_zeros))
    if b"hidden=" in sheet.data:
        extras.hide(sheet.hidden_rows(), sheet.hidden_columns())
    related = relationships(file, member)
    for comments in targets(related, "comments"):
        _add_comments(file, comments, extras)
    for drawing in targets(related, "drawing"):
        if b"Anchor" not in (zip_member(file, drawing, 65_536) or b""):
            continue  # some programs give every sheet an empty one
        what = f'Charts, pictures and text boxes are left out; see path="{file.path}/{drawing}".'
        extras.omissions.append(Omission(what))
    return extras


class _SheetXml:
    def __init__(self, data: bytes) -> None:
        self.data = data
        root = re.search(rb"<(\w+:)?worksheet", data[:4096])
        self._prefix = (root and root[1]) or b""
        self._rows_before = (0, 0)

    def errors(self) -> Iterator[tuple[Place, str]]:
        for found in self._find(rb"""t=["']e["'][^<>]*>(?:\s*<~f\b[^<]*(?:</~f>)?)?\s*<~v>([^<]+)<"""):
            yield self._place(found.start()), _text(found[1])

    def uncalculated(self, stores_zeros: bool) -> Iterator[tuple[Place, str]]:
        value = rb"(?:<~v\s*/>|<~v>" + b"0?" * stores_zeros + rb"</~v>)"
        for found in self._find(rb"<~f\b([^<>]*?)(?:/>|>([^<]*)</~f>)\s*(" + value + rb")?\s*</~c>"):
            is_empty_text = found[3] and _attribute(self._opening(b"c", found.start())[1], b"t") == "str"
            if not is_empty_text:
                place = self._place(found.start())
                yield place, "=" + (_text(found[2]) if found[2] else self._shared(found[1], place))

    def negatives(self) -> Iterator[tuple[Place, float]]:
        for found in self._find(rb"<~v>(-[0-9]+(?:\.[0-9]*)?(?:[eE][-+]?[0-9]+)?)<"):
            yield self._place(found.start()), float(found[1])

    def hidden_rows(self) -> Iterator[int]:
        for found in self._find(rb"""<~row\b[^<>]*\bhidden=["'](?:1|true)"""):
            yield self._row(found.end())

    def hidden_columns(self) -> Iterator[int]:
        for found in self._find(rb"""<~col\b[^<>]*\bhidden=["'](?:1|true)[^<>]*"""):
            first, last = (_attribute(found[0], name) for name in (b"min", b"max"))
            if first.isdecimal() and last.isdecimal():
                yield from range(max(int(first) - 1, 0), min(int(last), MOST_COLUMNS))

    def _shared(self, attributes: bytes, place: Place) -> str:
        """A formula that was filled down or across is stored once, in its first cell."""
        origin, formula = self._origins.get(_attribute(attributes, b"si"), (place, "(formula)"))
        return _moved(formula, place[0] - origin[0], place[1] - origin[1])

    @cached_property
    def _origins(self) -> dict[str, tuple[Place, str]]:
        return {
            _attribute(found[1], b"si"): (self._place(found.start()), _text(found[2]))
            for found in self._find(rb"<~f\b([^<>]*\bsi=[^<>]*)(?<!/)>([^<]+)<")
        }

    def _find(self, pattern: bytes) -> Iterator[re.Match[bytes]]:
        """Search, with `~` standing for the prefix that some writers put on every tag."""
        return re.finditer(pattern.replace(b"~", self._prefix), self.data)

    def _opening(self, tag: bytes, offset: int) -> tuple[int, bytes]:
        """Return the offset and text of the last tag of this name to open before `offset`."""
        start = max(self.data.rfind(b"<" + self._prefix + tag, 0, offset), 0)
        return start, self.data[start : self.data.find(b">", start) + 1]

    def _place(self, offset: int) -> Place:
        start, tag = self._opening(b"c", offset)
        if named := _CELL_NAME.fullmatch(_attribute(tag, b"r")):
            return _place_of(named)
        # A cell need not name itself: then it follows the one before.
        column = -1
        for cell in re.findall(
            b"<" + self._prefix + rb"c\b[^>]*", self.data[self._opening(b"row", start)[0] : offset]
        ):
            named = _CELL_NAME.fullmatch(_attribute(cell, b"r"))
            column = column_index(named[1]) if named else column + 1
        return self._row(start), max(column, 0)

    def _row(self, offset: int) -> int:
        start, tag = self._opening(b"row", offset)
        if (number := _attribute(tag, b"r")).isdecimal():
            return max(int(number) - 1, 0)
        since, rows = self._rows_before if self._rows_before[0] <= start else (0, 0)
        self._rows_before = start, rows + self.data.count(b"<" + self._prefix + b"row", since, start)
        return self._rows_before[1]


def _add_comments(file: File, member: str, extras: Extras) -> None:
    root = xml_member(file, member)
    authors = {str(index): author.text or "" for index, author in enumerate(root.iter("author"))}
    for comment in root.iter("comment"):
        if named := _CELL_NAME.match(comment.get("ref", "")):
            author = authors.get(comment.get("authorId", ""), "")
            text = "".join(run.text or "" for run in comment.iter("t")).removeprefix(author + ":")
            if author.startswith("tc="):  # a thread, copied for older versions under a long apology
                author, text = "", text.partition("\nComment:")[2] or text
            extras.add_comment(_place_of(named), author, text)


def _moved(formula: str, rows: int, columns: int) -> str:
    def move_column(found: re.Match[str]) -> str:
        return found[0] if found[1] else column_name(column_index(found[0]) + columns)

    def move(found: re.Match[str]) -> str:
        if found[5]:
            return re.sub(r"(\$?)[A-Z]+", move_column, found[5])
        if not found[2]:
            return found[0]
        column = column_name(column_index(found[2]) + (0 if found[1] else columns))
        return f"{found[1]}{column}{found[3]}{int(found[4]) + (0 if found[3] else rows)}"

    return _REFERENCE.sub(move, formula)


def _place_of(named: re.Match[str]) -> Place:
    return max(int(named[2]) - 1, 0), column_index(named[1])


def _attribute(tag: bytes, name: bytes) -> str:
    found = re.search(rb"\s" + name + rb"""=["']([^"']{0,40})["']""", tag)
    return found[1].decode("ascii", "replace") if found else ""


def _text(data: bytes) -> str:
    return unescape(data.decode("utf-8", "replace"))
