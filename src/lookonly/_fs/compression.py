"""Compressed data as a File, unpacked in memory a window at a time."""

import sys
import threading
from collections import deque
from collections.abc import Callable, Hashable
from typing import Any, BinaryIO

from lookonly._core.cache import CACHE
from lookonly._core.deadline import checkpoint, current_call, grace
from lookonly._core.errors import LookError
from lookonly._core.forks import after_fork
from lookonly._core.limits import ARCHIVE_DEPTH, MB
from lookonly._fs.files import BLOCK, File, SliceFile, suffix_of
from lookonly._fs.unpackers import METHODS, Pieces, TrailingBytes

WINDOW = 8 * MB
"""How far back a reader can go without starting over."""
_MOST_CURSORS = 4  # for one call: enough for compressed data in the deepest archive
COMPRESSED = tuple(signature for method in METHODS.values() for signature in method.signatures)
"""How compressed data may begin."""
_PLAIN_SUFFIX = {".gz": "", ".bz2": "", ".xz": "", ".zst": "", ".zstd": "", ".svgz": ".svg"}
_PLAIN_SUFFIX |= dict.fromkeys((".tgz", ".tbz", ".tbz2", ".txz", ".tzst"), ".tar")


class Truncated(LookError):
    """Compressed data breaks off after `size` unpacked bytes, with no sign of damage in those."""

    def __init__(self, message: str, size: int, layers: int) -> None:
        super().__init__("bad_format", message)
        self.size = size
        self.layers = layers

    def __reduce__(self) -> tuple[Any, ...]:
        return LookError, (self.kind, self.message)


def compression_of(head: bytes) -> str | None:
    """Name the compression that these first bytes announce."""
    if not head.startswith(COMPRESSED):
        return None
    if head.startswith(b"BZh") and head[4:10] not in (b"1AY&SY", b"\x17rE8P\x90"):
        return None
    return next(name for name, method in METHODS.items() if head.startswith(method.signatures))


def decompressed(file: File) -> File:
    """Return what is inside a compressed file, or the file itself."""
    while method := compression_of(file.head):
        if len(file.packing) >= ARCHIVE_DEPTH:
            raise LookError("too_large", f"{file.path} is compressed more than {ARCHIVE_DEPTH} times over.")
        file = _unpacked(file, method)
    return file


def readable_part(file: File, error: Truncated) -> File:
    """Return what can be unpacked of the file that raised `error`."""
    while len(file.packing) < error.layers and (method := compression_of(file.head)):
        file = _unpacked(file, method)
    part = SliceFile(file, 0, error.size, file.path, file.name, file.mtime)
    part.packing = file.packing
    return part


def _unpacked(file: File, method: str) -> File:
    suffix = suffix_of(file.name)
    name = file.name[: -len(suffix)] + _PLAIN_SUFFIX[suffix] if suffix in _PLAIN_SUFFIX else file.name
    inside = UnpackedFile(file, METHODS[method].unpack, method, file.path, name, file.mtime, None)
    inside.packing = (*file.packing, method)
    return inside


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
        self.pieces: Pieces | None = None
        self.blocks: deque[bytes] = deque()
        self.start = self.end = 0
        self.ended = self.text_follows = False
        self.fault: Exception | None = None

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
        self._empty()
        after_fork(self._empty)

    def _empty(self) -> None:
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


class _Ending:
    """What is learnt by reading to the end."""

    def __init__(self, size: int | None = None) -> None:
        self.size = size
        self.text_follows = False


class UnpackedFile(File):
    """Reading on costs only what is new, across calls too; going back past the window starts over."""

    def __init__(
        self,
        packed: File,
        unpack: Callable[[BinaryIO], Pieces],
        method: str,
        path: str,
        name: str,
        mtime: float,
        size: int | None,
    ) -> None:
        key = (packed.key, method)
        self._ending: _Ending = CACHE.get((key, "ending"), _Ending) if size is None else _Ending(size)
        super().__init__(path, name, key, mtime, self._ending.size)
        self._packed = packed
        self._unpack = unpack
        self._method = method

    @property
    def size(self) -> int:
        if self.known_size is None:
            self._read(sys.maxsize, 0)
        return super().size

    @property
    def remarks(self) -> tuple[str, ...]:
        return (f"text after the {self._method} data is left out",) if self._ending.text_follows else ()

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
                if cursor.fault:
                    raise self._explained(cursor.fault, cursor.end)
                checkpoint(f"unpacking {self._method}", cursor.start, self.known_size)
                sound = False
                self._advance(cursor, offset)
                sound = True
            self._ending.text_follows |= cursor.text_follows
            if cursor.ended and cursor.end < offset + count:
                self.known_size = self._ending.size = cursor.end
            return cursor.held(offset, count)
        finally:
            cursor.source.lent = None
            if sound and cursor.end - cursor.start <= 2 * WINDOW:
                _CURSORS.put(cursor)

    def _advance(self, cursor: _Cursor, wanted: int) -> None:
        """Unpack about a block. A fault is kept for the reader that asks for more than came before it."""
        pieces, goal = [], cursor.end + BLOCK
        try:
            cursor.pieces = cursor.pieces or self._unpack(cursor.source.stream())
            with grace():
                while cursor.end < goal:
                    pieces.append(next(cursor.pieces))
                    cursor.end += len(pieces[-1])
        except StopIteration as end:
            cursor.ended, cursor.text_follows = True, bool(end.value)
        except Truncated as error:  # of the data around this, so its size is not ours
            raise LookError(error.kind, error.message) from None
        except (LookError, MemoryError, ImportError):
            raise
        except Exception as error:  # each decompressor has exception classes of its own
            cursor.fault = error.with_traceback(None)
            if not isinstance(error, EOFError):  # what came just before it may be wrong
                pieces, cursor.end = [], goal - BLOCK
        cursor.blocks.append(b"".join(pieces))
        while cursor.blocks and cursor.start + len(cursor.blocks[0]) <= min(cursor.end - WINDOW, wanted):
            cursor.start += len(cursor.blocks.popleft())

    def _explained(self, error: Exception, size: int) -> LookError:
        fault = "truncated" if isinstance(error, EOFError) else f"corrupt ({error})"
        if isinstance(error, TrailingBytes):
            fault = "followed by damaged or foreign bytes"
        sound = f" Its first {size:,} unpacked bytes can be read." if size else ""
        message = f"the {self._method} data of {self.path} is {fault}.{sound} Get a whole copy of the file."
        if isinstance(error, EOFError):
            return Truncated(message, size, len(self.packing))
        return LookError("bad_format", message)
