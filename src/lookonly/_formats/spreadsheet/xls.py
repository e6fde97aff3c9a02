"""What calamine misses in XLS, whose records [MS-XLS] describes."""

import io
import re
import struct
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate

from lookonly._core.cache import CACHE
from lookonly._formats.spreadsheet.extras import Extras, early_date
from lookonly._formats.spreadsheet.places import Area, Place, tally
from lookonly._formats.spreadsheet.records import ERRORS, Font, Styles, styles_of, unpacked
from lookonly._fs import File
from lookonly._views.omissions import Omission

_BEGINNING, _END, _PASSWORD, _SHEET = 0x809, 0x0A, 0x2F, 0x85
_FORMULA, _BOOLEAN_OR_ERROR, _STRING, _LINK = 0x06, 0x205, 0xFD, 0x1B8
_DATE_MODE, _NUMBER, _PACKED, _PACKED_RUN = 0x22, 0x203, 0x27E, 0xBD
_FONT, _FORMAT, _STYLE, _NAME, _VALIDATION = 0x31, 0x41E, 0xE0, 0x18, 0x1BE
_NOTE, _OBJECT, _COMMENT_OBJECT = 0x1C, 0x5D, b"\x19\0"
_STRINGS, _CONTINUATION = 0xFC, 0x3C
_MARGINS = {0x14: "header", 0x15: "footer"}
_NUMBERS = (_NUMBER, _FORMULA, _PACKED, _PACKED_RUN)
_EXCEL_97 = b"\0\6"  # earlier versions write their strings otherwise
_URL = re.compile(
    re.escape(bytes.fromhex("e0c9ea79f9bace118c8200aa004ba90b")) + rb"....((?:[^\0].|.[^\0])+)", re.DOTALL
)


def is_encrypted(file: File) -> bool:
    try:
        return any(kind == _PASSWORD for kind, _ in _records(_stream(file), 0))
    except (OSError, ValueError):
        return False


def early_dates(file: File, index: int) -> dict[Place, object]:
    """Return every negative number as a date."""
    data = _stream(file)
    from_1904 = any(kind == _DATE_MODE and body[:1] == b"\1" for kind, body in _records(data, 0))
    records = _records(data, _offsets(data)[index])
    numbers = (each for kind, body in records if kind in _NUMBERS for each in _numbers(kind, body))
    return {place: early_date(days, from_1904) for place, _, days in numbers if days < 0}


def sheet_extras(file: File, index: int) -> Extras:
    data = CACHE.get((file.key, "XLS stream"), lambda: _stream(file), len)
    extras, empty = Extras(), []
    offsets, (styles, strings), has_names = CACHE.get((file.key, "XLS book"), lambda: _book(data))
    for kind, body in _records(data, offsets[index]) if index < len(offsets) else ():
        if styles and kind in _NUMBERS:
            for place, style, number in _numbers(kind, body):
                if style in styles:
                    extras.add_style(place, styles[style], number if number == number else None)
        if kind in (_PACKED, _NUMBER, _PACKED_RUN):
            continue
        if kind == _STRING:
            if styles and (found := styles.get(int.from_bytes(body[4:6], "little"))):
                extras.add_style(struct.unpack_from("<HH", body), found, None)
            if strings and (runs := strings.get(int.from_bytes(body[6:10], "little"))):
                extras.add_runs(struct.unpack_from("<HH", body), runs)
        elif kind == _BOOLEAN_OR_ERROR and body[7:8] == b"\1":
            extras.errors[struct.unpack_from("<HH", body)] = ERRORS.get(body[6], "#ERROR")
        elif kind == _FORMULA:
            extras.add_unread_formula(struct.unpack_from("<HH", body))
            if body[12:14] == b"\xff\xff" and body[6] == 2:  # a result that is no number
                extras.errors[struct.unpack_from("<HH", body)] = ERRORS.get(body[8], "#ERROR")
            elif body[12:14] == b"\xff\xff" and body[6] == 3:
                empty.append(struct.unpack_from("<HH", body))
        elif kind in _MARGINS and data[4:6] == _EXCEL_97:
            extras.add_margin(_MARGINS[kind], _string(body))
        else:
            _add_other(kind, body, extras)
    if empty:
        what = f"An empty result, or none yet, is stored for {tally(empty, 'formula')}."
        extras.omissions.append(Omission(what))
    if has_names and index == 0:
        extras.leave_out("names for ranges")
    return extras


def _add_other(kind: int, body: bytes, extras: Extras) -> None:
    if kind == _LINK and (url := _URL.search(body)):
        top, bottom, left, right = struct.unpack_from("<4H", body)
        if top <= bottom and left <= right:
            extras.add_link(Area(top + 1, left, bottom + 1, right), url[1].decode("utf-16-le", "replace"))
    elif kind == _LINK:
        extras.leave_out("links to files and cells")
    elif kind == _NOTE:
        extras.leave_out("comments")
    elif kind == _VALIDATION:
        extras.leave_out("validation prompts")
    elif kind == _OBJECT and body[4:6] != _COMMENT_OBJECT:
        extras.leave_out("charts, pictures and text boxes")


def _book(data: bytes) -> tuple[list[int], Styles, bool]:
    """Return the sheets' offsets, the styles, and whether any range has a name."""
    fonts: list[Font] = []
    strings: list[bytes] = []
    codes, uses, has_names, latest = {}, [], False, 0
    for kind, body in _records(data, 0):
        latest = latest if kind == _CONTINUATION else kind
        if latest == _STRINGS:
            strings.append(body[8:] if kind == _STRINGS else body)
        elif kind == _FONT and len(body) > 8:
            # Nothing refers to a font 4, so the fifth is number 5.
            fonts += [Font.of(body[2], body[8])] * (2 if len(fonts) == 4 else 1)
        elif kind == _FORMAT:
            code = _string(body[2:]) if data[4:6] == _EXCEL_97 else body[3:].decode("latin-1")
            codes[int.from_bytes(body[:2], "little")] = code
        elif kind == _STYLE and len(body) > 3:
            uses.append(struct.unpack_from("<HH", body))
        has_names |= kind == _NAME and len(body) > 0 and not body[0] & 0x21  # hidden, or built in
    return _offsets(data), styles_of(fonts, codes, uses, _shared_strings(strings)), has_names


def _shared_strings(records: list[bytes]) -> Iterator[tuple[bytes, bytes]]:
    """Yield each string as UTF-16, and its runs."""
    stream, ends = io.BytesIO(b"".join(records)), list(accumulate(map(len, records)))
    while len(opening := stream.read(3)) == 3:
        length, flags = struct.unpack("<HB", opening)
        runs = int.from_bytes(stream.read(2 if flags & 8 else 0), "little")
        phonetics = int.from_bytes(stream.read(4 if flags & 4 else 0), "little")
        text = b""
        while len(text) < 2 * length and stream.tell() < ends[-1]:
            end = ends[bisect_left(ends, stream.tell())]
            if stream.tell() == end:  # each further record says again how wide its characters are
                end, flags = ends[bisect_right(ends, end)], stream.read(1)[0]
            piece = stream.read(
                min((2 * length - len(text)) // (1 if flags & 1 else 2) or 1, end - stream.tell())
            )
            text += piece if flags & 1 else piece.decode("latin-1").encode("utf-16-le")
        yield text, stream.read(4 * runs)
        stream.seek(phonetics, io.SEEK_CUR)


def _string(body: bytes) -> str:
    """Read an XLUnicodeString: a length, a flag for two bytes a character, and the characters."""
    return body[3:].decode("utf-16-le" if body[2:3] == b"\1" else "latin-1", "replace")


def _numbers(kind: int, body: bytes) -> Iterator[tuple[Place, int, float]]:
    """Yield the place, style and value of each number in a record. A result that is no number is NaN."""
    if kind in (_NUMBER, _FORMULA):
        row, column, style, number = struct.unpack_from("<HHHd", body)
        yield (row, column), style, number
    else:
        row, first = struct.unpack_from("<HH", body)
        for column, at in enumerate(range(6, len(body) - 3, 6), first):
            yield (row, column), body[at - 2] | body[at - 1] << 8, unpacked(body[at : at + 4])


def _stream(file: File) -> bytes:
    import olefile

    with olefile.OleFileIO(file.stream()) as container:
        return bytes(container.openstream("Workbook" if container.exists("Workbook") else "Book").read())


def _offsets(data: bytes) -> list[int]:
    return [int.from_bytes(body[:4], "little") for kind, body in _records(data, 0) if kind == _SHEET]


def _records(data: bytes, offset: int) -> Iterator[tuple[int, bytes]]:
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
