"""One pack and its index, read piece by piece. dulwich's own classes map both files, or read them whole."""

import struct
import zlib
from binascii import hexlify, unhexlify
from typing import NamedTuple

from lookonly._core.deadline import checkpoint
from lookonly._core.errors import LookError
from lookonly._core.limits import MB, WHOLE_FILE_BYTES
from lookonly._core.wording import size_text
from lookonly._fs.files import File
from lookonly._fs.git.index import offset_number

_OFFSET_DELTA, _ID_DELTA = 6, 7
_IDS_AT = 8 + 4 * 256
_IDS_AT_ONCE = 512
_FIRST_READ = 1024


class Packed(NamedTuple):
    """An object as a pack stores it. For a delta, `base` is the offset or id of what it applies to."""

    kind: int
    size: int
    base: int | bytes | None
    data: bytes


def corrupt(file: File) -> LookError:
    return LookError(
        "bad_format", f"{file.path} is corrupt. git fsck shows the damage, and a fresh clone mends it."
    )


def require_small(size: int) -> None:
    if size > WHOLE_FILE_BYTES:
        raise LookError(
            "too_large",
            f"git holds {size_text(size)} here, and the limit for a file in a revision is "
            f"{size_text(WHOLE_FILE_BYTES)}. The working copy can be read at any size.",
        )


def inflate(file: File, offset: int, most: int, begun: bytes = b"") -> bytes:
    """Unpack a zlib stream, whose first bytes may have been read already, to its end or to `most` bytes."""
    stream = zlib.decompressobj()
    try:
        pieces = [stream.decompress(begun, most)]
        if stream.eof:
            return pieces[0]
        offset += len(begun)
        while not stream.eof and (most := most - len(pieces[-1])):
            checkpoint("unpacking a git object")
            block = file.read_at(offset, min(most + _FIRST_READ, MB))
            if not block:
                raise corrupt(file)
            offset += len(block)
            pieces.append(stream.decompress(block, most))
    except zlib.error:
        raise corrupt(file) from None
    return b"".join(pieces)


def size_after(delta: bytes) -> int:
    """Return the size of what a delta makes, which is the second number in it."""
    return _size_number(delta, _size_number(delta, 0)[1])[0]


class Pack:
    def __init__(self, index: File, file: File, id_size: int) -> None:
        self.file = file
        self._index = index
        self._id_size = id_size
        head = index.read_at(0, _IDS_AT)
        if len(head) < _IDS_AT or not head.startswith(b"\xfftOc\0\0\0\2"):
            raise corrupt(index)
        self._fan_out = (0, *struct.unpack_from(">256I", head, 8))
        self.count = self._fan_out[-1]
        self._offsets_at = _IDS_AT + (id_size + 4) * self.count
        if index.size < self._offsets_at + 4 * self.count:
            raise corrupt(index)

    def offset_of(self, id: bytes) -> int | None:
        raw = unhexlify(id)
        first, ids = self._ids_near(raw)
        at = ids.find(raw)
        if at < 0 or at % self._id_size:
            return None
        offset = int.from_bytes(self._index.read_at(self._offsets_at + 4 * (first + at // self._id_size), 4))
        if offset >> 31:
            large_at = self._offsets_at + 4 * self.count + 8 * (offset & 0x7FFFFFFF)
            offset = int.from_bytes(self._index.read_at(large_at, 8))
        return offset

    def ids_from(self, prefix: bytes) -> list[bytes]:
        """Return the ids that begin with these hex digits."""
        ids = hexlify(self._ids_near(unhexlify(prefix.ljust(8, b"0")[:8]), beyond=64)[1])
        found, width, at = [], 2 * self._id_size, -1
        while (at := ids.find(prefix, at + 1)) >= 0:
            if at % width == 0:
                found.append(ids[at : at + width])
        return found

    def read(self, offset: int, most: int | None = None) -> Packed:
        """Return the object at an offset, or with `most` only that many of its bytes."""
        head = self.file.read_at(offset, _FIRST_READ)
        base: int | bytes | None = None
        try:
            kind, size, at = head[0] >> 4 & 7, head[0] & 15, 1
            if head[0] & 0x80:
                high, at = _size_number(head, 1)
                size |= high << 4
            if kind == _OFFSET_DELTA:
                distance, at = offset_number(head, at)
                base = offset - distance
            elif kind == _ID_DELTA:
                base, at = hexlify(head[at : at + self._id_size]), at + self._id_size
        except IndexError:
            raise corrupt(self.file) from None
        if kind in (0, 5) or (isinstance(base, int) and not 0 < base < offset):
            raise corrupt(self.file)
        if most is None:
            require_small(size)
        data = inflate(self.file, offset + at, most or size + 1, head[at:])
        if most is None and len(data) != size:
            raise corrupt(self.file)
        return Packed(kind, size, base, data)

    def _ids_near(self, raw: bytes, beyond: int = 0) -> tuple[int, bytes]:
        """Return a stretch of the sorted ids in which this one would lie, and the position of its first."""
        low, high, size = self._fan_out[raw[0]], self._fan_out[raw[0] + 1], self._id_size
        while high - low > _IDS_AT_ONCE:
            middle = (low + high) // 2
            if self._index.read_at(_IDS_AT + middle * size, size) <= raw:
                low = middle
            else:
                high = middle
        return low, self._index.read_at(_IDS_AT + low * size, (min(high + beyond, self.count) - low) * size)


def _size_number(data: bytes, at: int) -> tuple[int, int]:
    number = shift = 0
    while True:
        number |= (data[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
        if not data[at - 1] & 0x80 or shift > 63:
            return number, at
