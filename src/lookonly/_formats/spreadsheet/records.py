"""What calamine misses in the two binary formats, whose records [MS-XLS] and [MS-XLSB] describe."""

import re
import struct
from collections.abc import Iterator

from lookonly._core.wording import counted
from lookonly._formats.office.containers import zip_member
from lookonly._formats.office.package import relationships
from lookonly._formats.spreadsheet.extras import Extras, Place, early_date, tally
from lookonly._fs import File
from lookonly._views.omissions import Omission

_ERRORS = {
    0x00: "#NULL!",
    0x07: "#DIV/0!",
    0x0F: "#VALUE!",
    0x17: "#REF!",
    0x1D: "#NAME?",
    0x24: "#NUM!",
    0x2A: "#N/A",
    0x2B: "#GETTING_DATA",
}
_BEGINNING, _END, _PASSWORD, _SHEET = 0x809, 0x0A, 0x2F, 0x85
_FORMULA, _NOTE, _BOOLEAN_OR_ERROR = 0x06, 0x1C, 0x205
_DATE_MODE, _NUMBER, _PACKED, _PACKED_RUN = 0x22, 0x203, 0x27E, 0xBD
_ROW_HEADER, _CELL_ERROR, _FORMULA_ERROR, _BUNDLED_SHEET = 0, 3, 11, 156
_CELL_PACKED, _CELL_NUMBER, _FORMULA_NUMBER, _PROPERTIES = 2, 5, 9, 153
_XLSB_WORKBOOK = "xl/workbook.bin"
# An error's record as far as its code, in any column. Most sheets have none, and are spared the walk.
_XLSB_ERROR = re.compile(
    rb"(?:\x03\x09|\x0b[\x00-\xff]{1,2}).[\x00-\x3f]\0\0.{4}[\x00\x07\x0f\x17\x1d\x24\x2a\x2b]", re.DOTALL
)


def xls_is_encrypted(file: File) -> bool:
    try:
        return any(kind == _PASSWORD for kind, _ in _xls_records(_xls_stream(file), 0))
    except (OSError, ValueError):
        return False


def xls_extras(file: File) -> list[Extras]:
    data = _xls_stream(file)
    return [_xls_sheet(data, offset) for offset in _xls_offsets(data)]


def xls_early_dates(file: File, index: int) -> dict[Place, object]:
    """Return every negative number as a date."""
    data = _xls_stream(file)
    from_1904 = any(kind == _DATE_MODE and body[:1] == b"\1" for kind, body in _xls_records(data, 0))
    numbers = _xls_numbers(data, _xls_offsets(data)[index])
    return {place: early_date(days, from_1904) for place, days in numbers if days < 0}


def xlsb_early_dates(file: File, index: int) -> dict[Place, object]:
    """Return every negative number as a date."""
    workbook = _xlsb_records(zip_member(file, _XLSB_WORKBOOK) or b"")
    from_1904 = any(kind == _PROPERTIES and body[0] & 1 for kind, body in workbook)
    dates = {}
    for place, kind, value in _xlsb_cells(zip_member(file, _xlsb_members(file)[index]) or b""):
        if kind in (_CELL_PACKED, _CELL_NUMBER, _FORMULA_NUMBER):
            days = _unpacked(value[:4]) if kind == _CELL_PACKED else struct.unpack_from("<d", value)[0]
            if days < 0:
                dates[place] = early_date(days, from_1904)
    return dates


def xlsb_extras(file: File, index: int) -> Extras:
    extras, member = Extras(), _xlsb_members(file)[index]
    data = zip_member(file, member) or b""
    for place, kind, value in _xlsb_cells(data) if _XLSB_ERROR.search(data) else ():
        if kind in (_CELL_ERROR, _FORMULA_ERROR):
            extras.errors[place] = _ERRORS.get(value[0], "#ERROR")
    if any(each.kind == "comments" for each in relationships(file, member).values()):
        what = "Comments on cells are left out; a copy saved as XLSX would show them."
        extras.omissions.append(Omission(what, unread="comments"))
    return extras


def _xls_stream(file: File) -> bytes:
    import olefile

    with olefile.OleFileIO(file.stream()) as container:
        return bytes(container.openstream("Workbook" if container.exists("Workbook") else "Book").read())


def _xls_offsets(data: bytes) -> list[int]:
    return [int.from_bytes(body[:4], "little") for kind, body in _xls_records(data, 0) if kind == _SHEET]


def _xls_numbers(data: bytes, offset: int) -> Iterator[tuple[Place, float]]:
    for kind, body in _xls_records(data, offset):
        if kind in (_NUMBER, _FORMULA):  # a result that is no number reads as NaN
            yield struct.unpack_from("<HH", body), struct.unpack_from("<d", body, 6)[0]
        elif kind in (_PACKED, _PACKED_RUN):
            row, first = struct.unpack_from("<HH", body)
            for column, at in enumerate(range(6, len(body) - 3, 6), first):
                yield (row, column), _unpacked(body[at : at + 4])


def _unpacked(packed: bytes) -> float:
    """Read an RkNumber: 30 bits of an integer or of a double, which may be in hundredths."""
    bits = int.from_bytes(packed, "little", signed=True)
    number: float = bits >> 2 if bits & 2 else struct.unpack("<d", struct.pack("<4xi", bits & ~3))[0]
    return number / 100 if bits & 1 else number


def _xls_sheet(data: bytes, offset: int) -> Extras:
    extras = Extras()
    empty = []
    comments = 0
    for kind, body in _xls_records(data, offset):
        if kind == _BOOLEAN_OR_ERROR and body[7:8] == b"\1":
            extras.errors[struct.unpack_from("<HH", body)] = _ERRORS.get(body[6], "#ERROR")
        elif kind == _FORMULA and body[12:14] == b"\xff\xff":  # a result that is no number
            if body[6] == 2:
                extras.errors[struct.unpack_from("<HH", body)] = _ERRORS.get(body[8], "#ERROR")
            elif body[6] == 3:
                empty.append(struct.unpack_from("<HH", body))
        comments += kind == _NOTE
    if empty:
        what = f"An empty result, or none yet, is stored for {tally(empty, 'formula')}."
        extras.omissions.append(Omission(what))
    if comments:
        what = f"Left out: {counted(comments, 'comment')}, which a copy saved as XLSX would show."
        extras.omissions.append(Omission(what, unread="comments"))
    return extras


def _xls_records(data: bytes, offset: int) -> Iterator[tuple[int, bytes]]:
    """Yield the records of the part that begins at `offset`, less those of any chart within it."""
    depth = 0
    while offset + 4 <= len(data):
        kind, size = struct.unpack_from("<HH", data, offset)
        offset += 4 + size
        depth += (kind == _BEGINNING) - (kind == _END)
        if depth < 1:
            return
        if depth == 1:
            yield kind, data[offset - size : offset]


def _xlsb_members(file: File) -> list[str]:
    """Return the member that holds each sheet."""
    related = relationships(file, _XLSB_WORKBOOK)
    members = []
    for kind, body in _xlsb_records(zip_member(file, _XLSB_WORKBOOK) or b""):
        if kind == _BUNDLED_SHEET:
            length = int.from_bytes(body[8:12], "little")
            pointer = related.get(body[12 : 12 + 2 * length].decode("utf-16-le", "replace"))
            members.append(pointer.target if pointer else "")
    return members


def _xlsb_cells(data: bytes) -> Iterator[tuple[Place, int, bytes]]:
    """Yield each cell's place, the kind of its record, and the bytes from its value on."""
    row = 0
    for kind, body in _xlsb_records(data):
        if kind == _ROW_HEADER:
            row = int.from_bytes(body[:4], "little")
        elif kind <= _FORMULA_ERROR and len(body) > 8:
            yield (row, int.from_bytes(body[:4], "little")), kind, body[8:]


def _xlsb_records(data: bytes) -> Iterator[tuple[int, bytes]]:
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
