"""Looks inside the two containers that Office files come in, ZIP and OLE, to tell which kind a file is.

Every such format asks in turn, so the answers are cached, and a damaged container simply holds nothing.
"""

import struct
from collections.abc import Iterator
from typing import TYPE_CHECKING

from lookonly._core.cache import CACHE
from lookonly._core.deadline import checkpoint
from lookonly._core.errors import LookError
from lookonly._core.limits import WHOLE_FILE_BYTES
from lookonly._core.wording import size_text
from lookonly._fs import File
from lookonly._fs.archives.zip import ENTRY, read_directory, read_member

if TYPE_CHECKING:
    from zipfile import ZipInfo

ZIP = ENTRY
OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

# From the Compound File Binary format, [MS-CFB].
_ENTRY_BYTES = 128
_HEADER_TABLE_SECTORS = 109
_LAST_SECTOR = 0xFFFFFFFA
_MOST_DIRECTORY_BYTES = 8 << 20


def zip_names(file: File) -> frozenset[str]:
    """Return the paths of a ZIP's members; none if the file is no ZIP, or its directory is damaged."""
    return _zip_directory(file)[0]


def zip_mimetype(file: File) -> str:
    """Return what the `mimetype` member of an OpenDocument or EPUB file says, or ""."""
    try:
        data = CACHE.get((file.key, "ZIP mimetype"), lambda: zip_member(file, "mimetype", 200))
        return (data or b"").decode("ascii", "replace").strip()
    except LookError as error:
        if error.kind != "bad_format":
            raise
        return ""


def zip_member(file: File, name: str, most: int = WHOLE_FILE_BYTES) -> bytes | None:
    """Return the first `most` bytes of a member, or None if there is no such member."""
    info = _zip_directory(file)[1].get(name)
    if info is None:
        return None
    try:
        return read_member(file, info, most)
    except (LookError, MemoryError, ImportError):
        raise
    except Exception as error:  # each decompressor has exception classes of its own
        raise LookError(
            "bad_format", f"{file.path} is corrupt: its {name} cannot be unpacked ({error}). Get a new copy."
        ) from None


def unpacked_size(file: File) -> int:
    """Return the size of a ZIP's members together, or the size of any other file."""
    return sum(info.file_size for info in _zip_directory(file)[1].values()) or file.size


def require_sane_zip(file: File) -> None:
    """Refuse a file that is past the limit for one that is parsed whole, as it is or once unpacked."""
    file.require_whole()
    unpacked = unpacked_size(file)
    if unpacked > WHOLE_FILE_BYTES:
        raise LookError(
            "too_large",
            f"{file.path} would unpack from {size_text(file.size)} to {size_text(unpacked)}, over the limit "
            f'of {size_text(WHOLE_FILE_BYTES)}. Its members can be listed: find with path="{file.path}/".',
        )


def ole_streams(file: File) -> frozenset[str]:
    """Return the names at the top of an OLE file, such as `Workbook`; none if it is no OLE file.

    Those of embedded objects are left out, so a Word file that holds a spreadsheet is not taken for one.
    """
    if not file.head.startswith(OLE) or len(file.head) < 512:
        return frozenset()
    return CACHE.get((file.key, "OLE names"), lambda: frozenset(_top_names(_ole_directory(file))))


def ole_is_truncated(file: File) -> bool:
    """Whether an OLE file's table links to a sector past its end, which parsers pass over in silence."""
    if not ole_streams(file):
        return False
    size = 1 << file.head[30]
    listed = struct.unpack_from(f"<{_HEADER_TABLE_SECTORS}I", file.head, 76)[
        : int.from_bytes(file.head[44:48], "little")
    ]
    table = b"".join(file.read_at((sector + 1) * size, size) for sector in listed if sector <= _LAST_SECTOR)
    links = struct.unpack_from(f"<{len(table) // 4}I", table)
    return (
        max((link for link in (*listed, *links) if link <= _LAST_SECTOR), default=0) + 1
    ) * size >= file.size


def _zip_directory(file: File) -> "tuple[frozenset[str], dict[str, ZipInfo]]":
    def read() -> "tuple[frozenset[str], dict[str, ZipInfo]]":
        try:
            names, infos, _ = read_directory(file)
        except LookError as error:
            if error.kind != "bad_format":
                raise
            names, infos = [], []
        return frozenset(names), dict(zip(names, infos, strict=True))

    if not file.head.startswith(ZIP):
        return frozenset(), {}
    return CACHE.get((file.key, "ZIP directory"), read, lambda made: len(made[0]) * 600)


def _ole_directory(file: File) -> bytes:
    """Follow the directory's chain of sectors, as far as it is sound."""
    (shift,) = struct.unpack_from("<H", file.head, 30)
    if shift not in (9, 12):
        return b""
    size, links = 1 << shift, 1 << (shift - 2)

    def number_at(sector: int, index: int) -> int:
        data = file.read_at((sector + 1) * size + 4 * index, 4) if sector <= _LAST_SECTOR else b""
        return int.from_bytes(data, "little") if len(data) == 4 else _LAST_SECTOR + 1

    def table_sector(index: int) -> int:
        if index < _HEADER_TABLE_SECTORS:
            return int.from_bytes(file.head[76 + 4 * index : 80 + 4 * index], "little")
        hops, index = divmod(index - _HEADER_TABLE_SECTORS, links - 1)
        sector = int.from_bytes(file.head[68:72], "little")
        for _ in range(hops):
            checkpoint("reading")
            sector = number_at(sector, links - 1)
        return number_at(sector, index)

    sectors: dict[int, bytes] = {}
    sector = int.from_bytes(file.head[48:52], "little")
    while sector <= _LAST_SECTOR and sector not in sectors and len(sectors) * size < _MOST_DIRECTORY_BYTES:
        sectors[sector] = file.read_at((sector + 1) * size, size)
        if len(sectors[sector]) < size:
            break
        sector = number_at(table_sector(sector // links), sector % links)
    return b"".join(sectors.values())


def _top_names(directory: bytes) -> Iterator[str]:
    """Walk the tree of siblings that hangs from the root entry."""
    count = len(directory) // _ENTRY_BYTES
    waiting = list(struct.unpack_from("<I", directory, 76)) if count else []
    seen = {0}
    while waiting:
        index = waiting.pop()
        if index < count and index not in seen:
            seen.add(index)
            at = index * _ENTRY_BYTES
            yield directory[at : at + 64].decode("utf-16-le", "replace").partition("\0")[0]
            waiting += struct.unpack_from("<II", directory, at + 68)
