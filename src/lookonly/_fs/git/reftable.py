"""Refs and their logs in git's reftable format. dulwich's reader guesses where blocks end, and skips logs."""

import zlib
from collections.abc import Iterator
from typing import NamedTuple

from lookonly._core.cache import CACHE
from lookonly._core.deadline import checkpoint
from lookonly._fs.files import File, FileChanged
from lookonly._fs.folders import Folder
from lookonly._fs.git.index import offset_number
from lookonly._fs.git.layout import decoded, reach, small_file
from lookonly._fs.git.packs import corrupt

REFS, LOGS = b"r", b"g"


class Record(NamedTuple):
    """A ref's value as a loose ref's file would hold it, or a log entry's new id and its message."""

    value: bytes
    message: bytes = b""


def read_tables(folder: Folder, kind: bytes) -> dict[bytes, Record]:
    """Merge the stack of tables. A log entry's key is its ref, NUL, and a number that is least if newest."""
    merged: dict[bytes, Record | None] = {}
    for name in decoded(small_file(folder, "reftable/tables.list")).split():
        file = reach(folder, f"reftable/{name}")
        if not isinstance(file, File):
            raise FileChanged(folder.path_of("reftable"))  # git has just compacted the stack
        merged |= _table(file, kind)
    return {key: record for key, record in merged.items() if record}


def _table(file: File, kind: bytes) -> dict[bytes, Record | None]:
    try:
        return CACHE.get(
            (file.key, kind), lambda: dict(_records(file.read_all(), kind)), lambda t: 300 * len(t)
        )
    except (IndexError, ValueError, OverflowError, zlib.error):
        raise corrupt(file) from None


def _records(data: bytes, kind: bytes) -> Iterator[tuple[bytes, Record | None]]:
    if not data.startswith((b"REFT\1", b"REFT\2")):
        raise ValueError
    header = 24 if data[4] == 1 else 28
    id_size = 32 if data[24:header] == b"s256" else 20
    # The first block begins with the file's header, and the footer repeats that with 44 more bytes.
    start, at = 0, header
    while at < len(data) - header - 44:
        checkpoint("reading refs")
        found, size = data[at : at + 1], int.from_bytes(data[at + 1 : at + 4]) - (at + 4 - start)
        if size <= 0:
            raise ValueError
        if found != LOGS:
            block, at = data[at + 4 : at + 4 + size], at + 4 + size
        elif kind == LOGS:
            stream, packed = zlib.decompressobj(), data[at + 4 : at + 1028 + 2 * size]
            block = stream.decompress(packed, size + 1)
            at += 4 + len(packed) - len(stream.unused_data)
        else:
            return
        if found == kind:
            yield from _block_records(block, kind, id_size)
        while not data[at]:  # padding
            at += 1
        start = at


def _block_records(block: bytes, kind: bytes, id_size: int) -> Iterator[tuple[bytes, Record | None]]:
    at, key = 0, b""

    def number() -> int:
        nonlocal at
        value, at = offset_number(block, at)
        return value

    def take(count: int) -> bytes:
        nonlocal at
        at += count
        return block[at - count : at]

    while at < len(block) - 2 - 3 * int.from_bytes(block[-2:]):
        shared, (added, form) = number(), divmod(number(), 8)
        key = key[:shared] + take(added)
        if kind == REFS:
            number()  # when it was updated
        if form == 0:
            yield key, None
        elif kind == LOGS:
            id = take(2 * id_size)[id_size:]
            take(number()), take(number()), number(), take(2)  # name, address, time and zone
            yield key, Record(id.hex().encode(), take(number()))
        elif form == 3:
            yield key, Record(b"ref: " + take(number()))
        else:
            yield key, Record(take(form * id_size)[:id_size].hex().encode())
