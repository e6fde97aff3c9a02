"""Compressed data as a File, unpacked in memory a window at a time."""

import io
import sys
import threading
from collections import deque
from collections.abc import Callable, Hashable
from typing import IO, Any, BinaryIO

from lookonly._core.cache import CACHE
from lookonly._core.deadline import checkpoint, current_call, grace
from lookonly._core.errors import LookError
from lookonly._core.limits import ARCHIVE_DEPTH, MB
from lookonly._fs.files import BLOCK, File, suffix_of

Unpacker = Callable[[BinaryIO], IO[bytes] | io.BufferedIOBase]

WINDOW = 8 * MB
"""How far back a reader can go without starting over."""
_MOST_CURSORS = 4  # for one call: enough for compressed data in the deepest archive
_SIGNATURES = {b"\x1f\x8b\x08": "gzip", b"\xfd7zXZ\x00": "xz", b"\x28\xb5\x2f\xfd": "zstd"}
COMPRESSED = (*_SIGNATURES, b"BZh")
"""How compressed data may begin."""
_PLAIN_SUFFIX = {".gz": "", ".bz2": "", ".xz": "", ".zst": "", ".zstd": "", ".svgz": ".svg"}
_PLAIN_SUFFIX |= dict.fromkeys((".tgz", ".tbz", ".tbz2", ".txz", ".tzst"), ".tar")


def compression_of(head: bytes) -> str | None:
    """Name the compression that these first bytes announce."""
    if head.startswith(b"BZh") and head[4:10] in (b"1AY&SY", b"\x17rE8P\x90"):
        return "bzip2"
    return next((method for magic, method in _SIGNATURES.items() if head.startswith(magic)), None)


def decompressed(file: File) -> File:
    """Return what is inside a compressed file, or the file itself."""
    while method := compression_of(file.head):
        if len(file.packing) >= ARCHIVE_DEPTH:
            raise LookError("too_large", f"{file.path} is compressed more than {ARCHIVE_DEPTH} times over.")
        suffix = suffix_of(file.name)
        name = file.name[: -len(suffix)] + _PLAIN_SUFFIX[suffix] if suffix in _PLAIN_SUFFIX else file.name
        packing = (*file.packing, method)
        file = UnpackedFile(file, _unpacker(method), method, file.path, name, file.mtime, None)
        file.packing = packing
    return file


def _unpacker(method: str) -> Unpacker:
    if method == "gzip":
        import gzip

        return lambda stream: gzip.GzipFile(fileobj=stream, mode="rb")
    if method == "bzip2":
        import bz2

        return bz2.BZ2File
    if method == "xz":
        import lzma

        return lzma.LZMAFile
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd.ZstdFile


class _Source(File):
    """The packed bytes under a cursor. A cursor outlives its call, so each call lends it a fresh File."""

    lent: File | None = None

    def read_at(self, offset: int, count: int) -> bytes:
        assert self.lent is not None
        return self.lent.read_at(offset, count)


class _Cursor:
    """A decompressor part-way through, and the last bytes that it gave."""

    def __init__(self, key: Hashable) -> None:
        self.key = key
        self.call = current_call()
        self.source = _Source("", "", None, 0.0, None)
        self.reader: Any = None
        self.blocks: deque[bytes] = deque()
        self.start = self.end = 0
        self.ended = False

    def held(self, offset: int, count: int) -> bytes:
        pieces, at = [], self.start
        for block in self.blocks:
            if at < offset + count and offset < at + len(block):
                pieces.append(block[max(offset - at, 0) : offset + count - at])
            at += len(block)
        return b"".join(pieces)


class _Cursors:
    """Cursors between two reads. A call keeps its own, or calls at once would send each other back."""

    def __init__(self) -> None:
        self._resting: list[_Cursor] = []
        self._lock = threading.Lock()

    def take(self, key: Hashable, offset: int) -> _Cursor:
        """Return the cursor that has the least way to go to `offset`."""
        with self._lock:
            fitting = [cursor for cursor in self._free() if cursor.key == key and cursor.start <= offset]
            if not fitting:
                return _Cursor(key)
            cursor = max(fitting, key=lambda cursor: cursor.end)
            self._resting.remove(cursor)
        cursor.call = current_call()
        return cursor

    def put(self, cursor: _Cursor) -> None:
        with self._lock:
            for oldest in self._free()[: 1 - _MOST_CURSORS]:
                self._resting.remove(oldest)
            self._resting.append(cursor)

    def _free(self) -> list[_Cursor]:
        ours = (None, current_call())
        return [each for each in self._resting if each.call in ours or (each.call and each.call.is_over)]


_CURSORS = _Cursors()


class UnpackedFile(File):
    """Reading on costs only what is new, across calls too; going back past the window starts over."""

    def __init__(
        self,
        packed: File,
        unpack: Unpacker,
        method: str,
        path: str,
        name: str,
        mtime: float,
        size: int | None,
    ) -> None:
        key = (packed.key, method)
        self._sizes: list[int] = CACHE.get((key, "size"), list) if size is None else [size]
        super().__init__(path, name, key, mtime, self._sizes[0] if self._sizes else None)
        self._packed = packed
        self._unpack = unpack
        self._method = method

    @property
    def size(self) -> int:
        if self.known_size is None:
            self._read(sys.maxsize, 0)
        return super().size

    def read_at(self, offset: int, count: int) -> bytes:
        if self.known_size is not None and offset >= self.known_size:
            return b""
        return self._read(offset, count)

    def verify(self) -> None:
        self._packed.verify()

    def _read(self, offset: int, count: int) -> bytes:
        cursor = _CURSORS.take(self.key, offset)
        cursor.source.lent = self._packed
        cursor.source.known_size = self._packed.known_size
        sound = True
        try:
            while not cursor.ended and cursor.end < offset + count:
                checkpoint(f"unpacking {self._method}", cursor.start, self.known_size)
                sound = False
                self._advance(cursor, offset)
                sound = True
            if cursor.ended:
                self.known_size = cursor.end
                self._sizes[:] = [self.known_size]
            return cursor.held(offset, count)
        finally:
            cursor.source.lent = None
            if sound and cursor.end - cursor.start <= 2 * WINDOW:
                _CURSORS.put(cursor)

    def _advance(self, cursor: _Cursor, wanted: int) -> None:
        try:
            if cursor.reader is None:
                cursor.reader = self._unpack(cursor.source.stream())
            with grace():
                data = cursor.reader.read(BLOCK)
        except (LookError, MemoryError):
            raise
        except Exception as error:  # each decompressor has exception classes of its own
            fault = "truncated" if isinstance(error, EOFError) else f"corrupt ({error})"
            sound = f" Its first {cursor.end:,} unpacked bytes can be read." if cursor.end else ""
            raise LookError(
                "bad_format",
                f"the {self._method} data of {self.path} is {fault}.{sound} Get a whole copy of the file.",
            ) from None
        cursor.ended = not data
        cursor.blocks.append(data)
        cursor.end += len(data)
        while cursor.start + BLOCK <= min(cursor.end - WINDOW, wanted):
            cursor.start += len(cursor.blocks.popleft())
