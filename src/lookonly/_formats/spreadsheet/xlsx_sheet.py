"""Picks cells out of a sheet's XML with patterns: a parser would cost several times what calamine does."""

import re
from collections.abc import Iterable, Iterator
from html import unescape
from xml.etree.ElementTree import Element, ParseError, fromstring

from lookonly._core.properties import cached_property
from lookonly._formats.spreadsheet.formulas import SUMMARY, moved
from lookonly._formats.spreadsheet.places import MOST_COLUMNS, Place, column_index

CELL_NAME = re.compile(r"([A-Za-z]{1,3})([0-9]{1,7})")
_FORMULA = rb"<~f\b([^<>]*?)(?:/>|>([^<]*)</~f>)"
_ANY_FORMULA = rb"(?:\s*<~f\b[^<]*(?:</~f>)?)?"
_MOST_IN_A_PATTERN = 100


class SheetXml:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self._root = re.search(rb"<(\w+:)?(?:work|chart|dialog|macro)sheet\b[^>]*>", data[:8192])
        self._prefix = (self._root and self._root[1]) or b""
        self._rows_before = (0, 0)

    @cached_property
    def has_formulas(self) -> bool:
        return next(self._find(rb"<~f[\s>]"), None) is not None

    def tail(self) -> Element:
        """Parse what follows the cells, its tags without their namespaces."""
        start = self.data.rfind(self._prefix + b"sheetData")
        if not self._root:
            return Element("absent")
        start = self.data.find(b">", start) + 1 if start > 0 else self._root.end()
        merges = rb"(?s)<~mergeCells\b.*</~mergeCells>".replace(b"~", self._prefix)
        try:
            root = fromstring(self._root[0] + re.sub(merges, b"", self.data[start:]))
        except (ParseError, LookupError, ValueError):
            return Element("absent")  # calamine reports the damage
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
        return root

    def errors(self) -> Iterator[tuple[Place, str]]:
        for quoted in (b'"e"', b"'e'"):
            if quoted in self.data:
                for found in self._find(b"t=" + quoted + rb"[^<>]*>" + _ANY_FORMULA + rb"\s*<~v>([^<]+)<"):
                    yield self._place(found.start()), text_of(found[1])

    def uncalculated(self, stores_zeros: bool) -> Iterator[tuple[Place, str]]:
        value = rb"(?:<~v\s*/>|<~v>" + b"0?" * stores_zeros + rb"</~v>)"
        for found in self._find(_FORMULA + rb"\s*(" + value + rb")?\s*</~c>"):
            is_empty_text = found[3] and _attribute(self._opening(b"c", found.start())[1], b"t") == "str"
            if not is_empty_text:
                yield self._formula(found)

    def formulas(self) -> Iterator[tuple[Place, str]]:
        end = self.data.rfind(self._prefix + b"sheetData")
        return (self._formula(found) for found in self._find(_FORMULA) if found.start() < end)

    def summing_rows(self) -> Iterator[int]:
        """Yield the number of each row with a formula that sums up its own column."""
        for found in self._find(rb"<~f\b[^<>]*>" + SUMMARY.encode() + b"<"):
            row, column = self._place(found.start())
            if column_index(found["column"].decode()) == column:
                yield row + 1

    def formula_links(self) -> Iterator[tuple[Place, str]]:
        for found in self._find(rb'HYPERLINK\((?:"|&quot;)((?:(?!&quot;)[^"<])+)(?:"|&quot;)[,)][^<]*</~f>'):
            yield self._place(found.start()), text_of(found[1])

    def styled(self, styles: Iterable[int]) -> Iterator[tuple[Place, int, float | None]]:
        """Yield the cells with a value and one of these styles: place, style, and the value if a number."""
        ids = b"|".join(b"%d" % each for each in styles)
        style = rb""" s=["'](""" + ids + rb""")["']"""
        if b"0" in ids.split(b"|"):  # the style of a cell that names none
            style = rb"(?:" + style + rb"|(?![^<>]* s=))"
        opening = rb"""<~c\b(?: r=["']([A-Z]{1,3})([0-9]{1,7})["'])?+( t=["']\w+["'])?+"""
        columns: dict[bytes, int] = {}
        for found in self._find(opening + style + rb"([^<>/]*)>" + _ANY_FORMULA + rb"\s*<~(?:v>([^<]+)|is>)"):
            letters, digits, before, index, after, value = found.groups(b"")
            if letters and letters not in columns:
                columns[letters] = column_index(letters.decode())
            place = (int(digits) - 1, columns[letters]) if letters else self._place(found.end())
            is_number = not (before or after) or _attribute(before + after, b"t") in ("", "n")
            try:
                yield place, int(index or 0), float(value) if is_number else None
            except ValueError:
                yield place, int(index or 0), None

    def shared_strings(self, indexes: Iterable[int]) -> Iterator[tuple[Place, int]]:
        wanted = {b"%d" % index for index in indexes}
        ids = b"|".join(wanted) if len(wanted) < _MOST_IN_A_PATTERN else b"[0-9]+"
        for found in self._find(rb"""t=["']s["'][^<>]*>\s*<~v>(""" + ids + b")<"):
            if found[1] in wanted:
                yield self._place(found.start()), int(found[1])

    def inline_strings(self) -> Iterator[tuple[Place, bytes]]:
        """Yield the XML of each string that is written in its cell and has runs."""
        for found in self._find(rb"(?s)<~is>\s*(<~r>.*?)</~is>"):
            yield self._place(found.start()), found[1]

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

    def _formula(self, found: re.Match[bytes]) -> tuple[Place, str]:
        place = self._place(found.start())
        if found[2]:
            return place, "=" + text_of(found[2])
        # A formula that was filled down or across is stored once, in its first cell.
        origin, formula = self._origins.get(_attribute(found[1], b"si"), (place, "(formula)"))
        return place, "=" + moved(formula, place[0] - origin[0], place[1] - origin[1])

    @cached_property
    def _origins(self) -> dict[str, tuple[Place, str]]:
        return {
            _attribute(found[1], b"si"): (self._place(found.start()), text_of(found[2]))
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
        if named := CELL_NAME.fullmatch(_attribute(tag, b"r")):
            return place_of(named)
        # A cell need not name itself: then it follows the one before.
        column = -1
        for cell in re.findall(
            b"<" + self._prefix + rb"c\b[^>]*", self.data[self._opening(b"row", start)[0] : offset]
        ):
            named = CELL_NAME.fullmatch(_attribute(cell, b"r"))
            column = column_index(named[1]) if named else column + 1
        return self._row(start), max(column, 0)

    def _row(self, offset: int) -> int:
        start, tag = self._opening(b"row", offset)
        if (number := _attribute(tag, b"r")).isdecimal():
            return max(int(number) - 1, 0)
        since, rows = self._rows_before if self._rows_before[0] <= start else (0, 0)
        self._rows_before = start, rows + self.data.count(b"<" + self._prefix + b"row", since, start)
        return self._rows_before[1]


def place_of(named: re.Match[str]) -> Place:
    return max(int(named[2]) - 1, 0), column_index(named[1])


def _attribute(tag: bytes, name: bytes) -> str:
    found = re.search(rb"\s" + name + rb"""=["']([^"']{0,40})["']""", tag)
    return found[1].decode("ascii", "replace") if found else ""


def text_of(data: bytes) -> str:
    return unescape(data.decode("utf-8", "replace"))
