"""What calamine misses in XLSB, whose records [MS-XLSB] describes."""

import re
import struct
from collections.abc import Iterator

from lookonly._core.cache import CACHE
from lookonly._formats.office.containers import zip_member, zip_names
from lookonly._formats.office.package import Relationship, relationships, targets
from lookonly._formats.spreadsheet import objects
from lookonly._formats.spreadsheet.extras import Extras, early_date
from lookonly._formats.spreadsheet.places import Area, Place
from lookonly._formats.spreadsheet.records import ERRORS, Font, Styles, styles_of, unpacked
from lookonly._fs import File

_ROW_HEADER, _CELL_ERROR, _FORMULA_TEXT, _FORMULA_ERROR, _BUNDLED_SHEET = 0, 3, 8, 11, 156
_CELL_PACKED, _CELL_NUMBER, _FORMULA_NUMBER, _PROPERTIES = 2, 5, 9, 153
_NAME, _FONT, _FORMAT, _STYLE, _CELL_STYLES = 39, 43, 44, 47, 617
_VALIDATION, _MERGE, _MARGINS, _LINK = 64, 176, 479, 494
_CELL_STRING, _SHARED_STRING = 7, 19
_END_OF_CELLS = b"\x92\x01\0"
_WORKBOOK = "xl/workbook.bin"
# An error's record as far as its code, in any column. Most sheets have none, and are spared the walk.
_ERROR = re.compile(
    rb"(?:\x03\x09|\x0b[\x00-\xff]{1,2}).[\x00-\x3f]\0\0.{4}[\x00\x07\x0f\x17\x1d\x24\x2a\x2b]", re.DOTALL
)


def early_dates(file: File, index: int) -> dict[Place, object]:
    """Return every negative number as a date."""
    workbook = _records(zip_member(file, _WORKBOOK) or b"")
    from_1904 = any(kind == _PROPERTIES and body[0] & 1 for kind, body in workbook)
    cells = _cells(zip_member(file, _members(file)[index]) or b"")
    numbers = ((place, _number(kind, body) or 0) for place, kind, body in cells)
    return {place: early_date(days, from_1904) for place, days in numbers if days < 0}


def sheet_extras(file: File, index: int) -> Extras:
    extras, member = Extras(), _members(file)[index]
    data, related = zip_member(file, member) or b"", relationships(file, member)
    styles, strings = CACHE.get((file.key, "XLSB styles"), lambda: _styles(file))
    may_have_formulas = "xl/calcChain.bin" in zip_names(file)
    for place, kind, body in (
        _cells(data) if styles or strings or may_have_formulas or _ERROR.search(data) else ()
    ):
        if kind >= _FORMULA_TEXT:
            extras.add_unread_formula(place)
        if kind in (_CELL_ERROR, _FORMULA_ERROR):
            extras.errors[place] = ERRORS.get(body[8], "#ERROR")
        elif style := styles.get(int.from_bytes(body[4:7], "little")):
            extras.add_style(place, style, _number(kind, body))
        if kind == _CELL_STRING and (runs := strings.get(int.from_bytes(body[8:12], "little"))):
            extras.add_runs(place, runs)
    _add_tail(data[data.rfind(_END_OF_CELLS) :], related, extras)
    objects.add_related(file, related, extras)
    if targets(related, "comments"):
        extras.leave_out("comments")
    names = (body for kind, body in _records(zip_member(file, _WORKBOOK) or b"") if kind == _NAME)
    if targets(related, "table") or (index == 0 and any(body and not body[0] & 0x21 for body in names)):
        extras.leave_out("names for ranges")
    if index == 0:
        objects.add_workbook_parts(file, extras)
    return extras


def _add_tail(data: bytes, related: dict[str, Relationship], extras: Extras) -> None:
    for kind, body in _records(data):
        if kind in (_MERGE, _LINK) and len(body) >= 16:
            top, bottom, left, right = struct.unpack_from("<4I", body)
            if top > bottom or left > right:
                continue
            area = Area(top + 1, left, bottom + 1, right)
            if kind == _MERGE:
                extras.merges.append(area)
            else:
                pointer, location, *_ = *_strings(body[16:]), "", ""
                target = related[pointer].target if pointer in related else ""
                extras.add_link(area, target + (location and f"#{location}"))
        elif kind == _MARGINS:
            for at, code in enumerate(_strings(body[2:])):
                extras.add_margin("footer" if at % 2 else "header", code)
        elif kind == _VALIDATION:
            extras.leave_out("validation prompts")


def _styles(file: File) -> Styles:
    fonts, codes = [], {}
    uses: list[tuple[int, int]] = []
    for kind, body in _records(zip_member(file, "xl/styles.bin") or b""):
        if kind == _FONT and len(body) > 7:
            fonts.append(Font.of(body[2], body[6]))
        elif kind == _FORMAT:
            codes[int.from_bytes(body[:2], "little")] = next(_strings(body[2:]), "")
        elif kind == _CELL_STYLES:
            uses = []  # those so far were the named styles
        elif kind == _STYLE and len(body) > 5:
            code, font = struct.unpack_from("<2xHH", body)
            uses.append((font, code))
    return styles_of(fonts, codes, uses, _shared_strings(file))


def _shared_strings(file: File) -> Iterator[tuple[bytes, bytes]]:
    for kind, body in _records(zip_member(file, "xl/sharedStrings.bin") or b""):
        if kind == _SHARED_STRING:
            end = 5 + 2 * int.from_bytes(body[1:5], "little")
            runs = int.from_bytes(body[end : end + 4], "little") if body and body[0] & 1 else 0
            yield body[5:end], body[end + 4 : end + 4 + 4 * runs]


def _strings(data: bytes) -> Iterator[str]:
    """Yield strings that each follow their length, which is -1 for none."""
    offset = 0
    while offset + 4 <= len(data):
        size = 2 * max(int.from_bytes(data[offset : offset + 4], "little", signed=True), 0)
        offset += 4 + size
        yield data[offset - size : offset].decode("utf-16-le", "replace")


def _number(kind: int, body: bytes) -> float | None:
    if kind in (_CELL_NUMBER, _FORMULA_NUMBER):
        return float(struct.unpack_from("<d", body, 8)[0])
    return float(unpacked(body[8:12])) if kind == _CELL_PACKED else None


def _members(file: File) -> list[str]:
    """Return the member that holds each sheet."""
    related = relationships(file, _WORKBOOK)
    members = []
    for kind, body in _records(zip_member(file, _WORKBOOK) or b""):
        if kind == _BUNDLED_SHEET:
            length = int.from_bytes(body[8:12], "little")
            pointer = related.get(body[12 : 12 + 2 * length].decode("utf-16-le", "replace"))
            members.append(pointer.target if pointer else "")
    return members


def _cells(data: bytes) -> Iterator[tuple[Place, int, bytes]]:
    """Yield each cell's place, and the kind and the bytes of its record."""
    row = 0
    for kind, body in _records(data):
        if kind == _ROW_HEADER:
            row = int.from_bytes(body[:4], "little")
        elif kind <= _FORMULA_ERROR and len(body) > 8:
            yield (row, int.from_bytes(body[:4], "little")), kind, body


def _records(data: bytes) -> Iterator[tuple[int, bytes]]:
    offset = 0
    while offset < len(data):
        kind, offset = _short_integer(data, offset)
        size, offset = _short_integer(data, offset)
        yield kind, data[offset : offset + size]
        offset += size


def _short_integer(data: bytes, offset: int) -> tuple[int, int]:
    """Read seven bits a byte, low ones first. Returns the value and the offset after it."""
    value = 0
    for index, byte in enumerate(data[offset : offset + 4]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, offset + index + 1
    return value, offset + 4
