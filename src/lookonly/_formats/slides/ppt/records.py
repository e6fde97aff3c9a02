"""The records of a PPT file, as [MS-PPT] and [MS-ODRAW] describe them."""

import struct
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from lookonly._formats.office.legacy import number, whole, wide_text


class Kind(IntEnum):
    DOCUMENT = 1000
    DOCUMENT_FACTS = 1001
    SLIDE_FACTS = 1007
    SLIDE_ENTRY = 1011
    SHOW_SETTINGS = 1017
    OBJECT_REFERENCE = 3009
    PLACEHOLDER = 3011
    TEXT_REFERENCE = 3998
    TEXT_HEADER = 3999
    WIDE_TEXT = 4000
    TEXT_STYLE = 4001
    MASTER_STYLE = 4003
    NARROW_TEXT = 4008
    NUMBERING = 4012
    NUMBERING_HEADER = 4015
    FONT = 4023
    STRING = 4026
    LINK_FACTS = 4051
    LINK = 4055
    MARGINS = 4057
    MARGIN_FACTS = 4058
    LINKED_RANGE = 4063
    SLIDE_LIST = 4080
    ACTION = 4083
    USER_EDIT = 4085
    EXTENSION = 5003
    COMMENT = 12000
    DRAWING = 0xF002
    GROUP = 0xF003
    SHAPE = 0xF004
    SHAPE_OPTIONS = 0xF00B
    TEXT_BOX = 0xF00D
    CHILD_ANCHOR = 0xF00F
    ANCHOR = 0xF010
    MORE_SHAPE_OPTIONS = 0xF122


class Record(NamedTuple):
    kind: int = 0
    instance: int = 0
    data: bytes = b""
    is_container: bool = False

    def children(self, kind: Kind | None = None) -> list["Record"]:
        found, at = [], 0
        while self.is_container and at + 8 <= len(self.data):
            record = record_at(self.data, at)
            at += 8 + len(record.data)
            if kind in (None, record.kind):
                found.append(record)
        return found

    def find(self, *kinds: Kind) -> Iterator["Record"]:
        """Yield the records of these kinds, at any depth."""
        for child in self.children():
            yield from [child] if child.kind in kinds else child.find(*kinds)

    def first(self, kind: Kind) -> "Record":
        return next(self.find(kind), Record())

    def strings(self) -> dict[int, str]:
        return {each.instance: whole(wide_text(each.data)) for each in self.children(Kind.STRING)}


def record_at(data: bytes, offset: int) -> Record:
    head, kind, size = struct.unpack_from("<HHI", data, offset)
    is_container = head & 0xF == 0xF or kind in (Kind.EXTENSION, Kind.TEXT_BOX)
    return Record(kind, head >> 4, data[offset + 8 : offset + 8 + size], is_container)


def live_offsets(stream: bytes, last_edit: int) -> tuple[dict[int, int], int]:
    """Return where each object is by its id, and the document's id. A save may append to older versions."""
    offsets: dict[int, int] = {}
    edit = record_at(stream, last_edit).data
    document = number(edit, 16, 4)
    while True:
        directory, at = record_at(stream, number(edit, 12, 4)).data, 0
        while at + 4 <= len(directory):
            count, first = divmod(number(directory, at, 4), 1 << 20)
            for index, offset in enumerate(struct.unpack_from(f"<{count}I", directory, at + 4)):
                offsets.setdefault(first + index, offset)
            at += 4 + 4 * count
        if not 0 < number(edit, 8, 4) < last_edit:
            return offsets, document
        last_edit = number(edit, 8, 4)
        edit = record_at(stream, last_edit).data


def options_of(shape: Record) -> dict[int, int | bytes]:
    """Return a shape's properties. One that is more than a number has its bytes after the table."""
    options: dict[int, int | bytes] = {}
    for table in shape.children(Kind.SHAPE_OPTIONS) + shape.children(Kind.MORE_SHAPE_OPTIONS):
        at = 6 * min(table.instance, len(table.data) // 6)
        for code, value in struct.iter_unpack("<HI", table.data[:at]):
            options[code & 0x3FFF] = table.data[at : at + value] if code & 0x8000 else value
            at += value if code & 0x8000 else 0
    return options
