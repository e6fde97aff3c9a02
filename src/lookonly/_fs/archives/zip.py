"""Reads ZIP files, for archives and for the document formats that are packages."""

import io
import stat
import struct
import time
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, BinaryIO

from lookonly._core.cache import CACHE
from lookonly._core.errors import LookError, encrypted
from lookonly._core.limits import WHOLE_FILE_BYTES
from lookonly._core.wording import size_text
from lookonly._fs.archives.names import ZIP_CODE_PAGES, decoded
from lookonly._fs.archives.tree import Listing, Member, damaged
from lookonly._fs.compression import UnpackedFile
from lookonly._fs.files import BLOCK, HEAD, File, SliceFile
from lookonly._fs.unpackers import METHODS, Inflater, Pieces, one_stream

if TYPE_CHECKING:
    from zipfile import ZipInfo

ENTRY = b"PK\x03\x04"
_END = b"PK\x05\x06"
_END_BYTES = 22
_BOMB_RATIO = 200
_SUFFIXES = (".zip", ".jar", ".war", ".pyz", ".pex", ".crx")
_PROGRAMS = (b"#!", b"MZ", b"\x7fELF", b"\xcf\xfa\xed\xfe")
_UNREAD_METHODS = {1: "Shrink", 6: "Implode", 96: "JPEG", 97: "WavPack", 98: "PPMd"}


def is_zip(file: File) -> bool:
    if file.head.startswith((ENTRY, _END)):
        return True
    # A launcher script or program may come before the first entry.
    if file.suffix in _SUFFIXES:
        return bool(_end_record(file))
    if file.packing or not file.head.startswith(_PROGRAMS):
        return False
    # A program that only handles ZIPs has the signature too, but does not end in the record.
    record = _end_record(file)
    return len(record) == _END_BYTES + int.from_bytes(record[20:22], "little")


def read_directory(file: File) -> tuple[list[str], "list[ZipInfo]", str | None]:
    """Return the members' paths, their entries, and the code page if it was guessed."""
    import zipfile

    try:
        with zipfile.ZipFile(file.stream()) as archive:
            infos = archive.infolist()
    except (zipfile.BadZipFile, OSError, ValueError, RuntimeError, OverflowError, struct.error) as error:
        raise damaged(file, "ZIP", error) from None
    names, codec = decoded([_name(info) for info in infos], ZIP_CODE_PAGES)
    # Only now: in Shift JIS, the second byte of a character can be that of a backslash.
    names = [name.partition("\0")[0].replace("\\", "/") for name in names]
    return names, infos, None if codec == "cp437" else codec  # which is ZIP's own default


def members(file: File) -> Listing:
    names, infos, codec = read_directory(file)
    # zipfile does not count, and one damaged length in the directory hides the entries after it.
    count = int.from_bytes(_end_record(file)[10:12], "little")
    if len(infos) < count < 0xFFFF:
        raise damaged(file, "ZIP", f"{len(infos):,} of its {count:,} entries are left")
    pairs = zip(names, infos, strict=True)
    return ((name, None if name.endswith("/") else _member(info)) for name, info in pairs), codec


def read_member(archive: File, info: "ZipInfo", most: int) -> bytes:
    """Return a member's first `most` bytes in one go. Raises as `Pieces` does."""
    offset = _data_offset(archive, info, archive.path)
    if info.compress_size < HEAD:  # most are, and a stream would fill all of its buffer
        source: BinaryIO = io.BytesIO(archive.read_at(offset, info.compress_size))
    else:
        source = SliceFile(archive, offset, info.compress_size, archive.path, info.filename, 0).stream()
    data = io.BytesIO()
    for piece in _unpack(info, source):
        data.write(piece[: most - data.tell()])
        if data.tell() >= most:
            break
    return data.getvalue()


def _end_record(file: File) -> bytes:
    """Return the end of central directory record and all that follows it, or b""."""
    reach = _END_BYTES + 0xFFFF  # the longest comment
    tail = file.read_at(max(file.size - reach, 0), reach)
    at = tail.rfind(_END, 0, len(tail) - _END_BYTES + len(_END))
    return tail[at:] if at >= 0 else b""


def _name(info: "ZipInfo") -> str | bytes:
    """Return a member's name as text if the archive says how it is encoded, else as it is stored."""
    if info.flag_bits & 0x800 or (info.orig_filename.isascii() and b"up" not in info.extra):
        return info.orig_filename
    name, extra = info.orig_filename.encode("cp437"), info.extra
    while len(extra) >= 4:
        tag, size = struct.unpack_from("<2sH", extra)
        field, extra = extra[4 : 4 + size], extra[4 + size :]
        # Info-ZIP's Unicode Path. Its checksum is that of the name, and differs after a renaming.
        if tag == b"up" and field[:5] == struct.pack("<BI", 1, zlib.crc32(name)) and field[5:]:
            return field[5:].decode("utf-8", "replace")
    return name


def _member(info: "ZipInfo") -> Member:
    mtime = time.mktime((*info.date_time, 0, 0, -1))
    opener = None if stat.S_ISLNK(info.external_attr >> 16) else partial(_open, info, mtime)
    return Member(info.file_size, info.header_offset, opener)


def _open(info: "ZipInfo", mtime: float, archive: File, path: str, name: str) -> File:
    try:
        offset = _data_offset(archive, info, path)
    except ValueError as error:
        raise damaged(archive, "ZIP", f"{error}, for {name}") from None
    if info.file_size > WHOLE_FILE_BYTES and info.file_size > _BOMB_RATIO * info.compress_size:
        raise LookError(
            "too_large",
            f"{path} would unpack from {size_text(info.compress_size)} to {size_text(info.file_size)}, "
            f"as a zip bomb does. The limit for such a member is {size_text(WHOLE_FILE_BYTES)}.",
        )
    if info.compress_type == 0:
        size = min(info.compress_size, info.file_size) or info.file_size
        return _StoredFile(info.CRC, archive, offset, size, path, name, mtime)
    packed = SliceFile(archive, offset, info.compress_size, path, name, mtime)
    return UnpackedFile(packed, partial(_unpack, info), "ZIP", path, name, mtime, info.file_size)


def _data_offset(archive: File, info: "ZipInfo", path: str) -> int:
    """Return where a member's data begins, if it can be unpacked."""
    if info.flag_bits & 1:
        raise encrypted(path)
    if info.compress_type not in _UNPACKERS:
        method = _UNREAD_METHODS.get(info.compress_type, f"method {info.compress_type}")
        raise LookError(
            "bad_format", f"{path} is packed with {method}, which is not read. Ask for a plain ZIP of it."
        )
    header = archive.read_at(info.header_offset, 30) if 0 <= info.header_offset < archive.size else b""
    if len(header) < 30 or not header.startswith(ENTRY):
        raise ValueError("no entry where it should be")
    if info.CRC and not info.file_size:
        raise ValueError("a checksum but no size")
    return info.header_offset + 30 + int(sum(struct.unpack("<HH", header[26:])))


class _StoredFile(SliceFile):
    """Can be read anywhere at no cost, and is checked when it has been read from start to end."""

    def __init__(
        self, crc: int, whole: File, offset: int, size: int, path: str, name: str, mtime: float
    ) -> None:
        super().__init__(whole, offset, size, path, name, mtime)
        self._crc = crc
        # How far it has been read, and the checksum so far. The pages of a large one are separate calls.
        self._progress = [(0, 0)] if size <= HEAD else CACHE.get((self.key, "CRC"), lambda: [(0, 0)])

    def read_at(self, offset: int, count: int) -> bytes:
        data = super().read_at(offset, count)
        done, crc = self._progress[0]
        if offset <= done < (end := offset + len(data)):
            crc = zlib.crc32(memoryview(data)[done - offset :], crc)
            if end == self.size and crc != self._crc:
                raise damaged(self._whole, "ZIP", f"a wrong checksum for {self.name}")
            self._progress[0] = end, crc
        return data


def _unpack(info: "ZipInfo", source: BinaryIO) -> Pieces:
    """Yield a member's data, the last piece only if the checksum holds: no reader asks for more after it."""
    left, crc, last = info.file_size, 0, b""
    for piece in _UNPACKERS[info.compress_type](source) if left else ():
        crc = zlib.crc32(piece := piece[:left], crc)
        if not (left := left - len(piece)):
            last = piece
            break
        yield piece
    if crc != info.CRC:
        raise ValueError("a wrong checksum")
    yield last


def _deflate64(source: BinaryIO) -> Iterator[bytes]:
    from lookonly._fs.archives.deflate64 import inflate64

    return inflate64(source)


def _lzma(source: BinaryIO) -> Iterator[bytes]:
    import lzma

    # After four bytes of ZIP's own come the properties, as in a .lzma file, but not its size.
    return one_stream(lzma.LZMADecompressor(lzma.FORMAT_ALONE), source, source.read(9)[4:] + b"\xff" * 8)


_UNPACKERS: dict[int, Callable[[BinaryIO], Iterator[bytes]]] = {
    0: lambda source: iter(partial(source.read, BLOCK), b""),
    8: lambda source: one_stream(Inflater(-zlib.MAX_WBITS), source),
    9: _deflate64,
    12: METHODS["bzip2"].unpack,
    14: _lzma,
    20: METHODS["zstd"].unpack,
    93: METHODS["zstd"].unpack,
    95: METHODS["xz"].unpack,
}
