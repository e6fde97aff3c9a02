"""Open files: bytes at any offset, wherever they are kept."""

import contextlib
import io
import os
import sys
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from typing import Any, BinaryIO, Protocol, Self

from lookonly._core.deadline import checkpoint
from lookonly._core.errors import LookError
from lookonly._core.limits import MB, WHOLE_FILE_BYTES
from lookonly._core.properties import cached_property
from lookonly._core.wording import size_text
from lookonly._fs.descriptors import release

BLOCK = 256 * 1024
HEAD = 64 * 1024


class File:
    """Confined, read-only bytes. Readers share no position, so one File serves many streams.

    Attributes:
        path: How replies show the file, and how tools accept it. Never opened by name.
        name: The last part of the path as it was asked for, for its extension.
        key: Equal only for the same content; start cache keys with it.
        mtime: When it last changed, in seconds since the epoch.
        known_size: The size if it costs nothing to know; None for compressed data not yet read through.
        packing: What it was unpacked from on the way here, such as "gzip".
        fd: The descriptor, if this is a whole file on disk. Read it with `os.pread` only.
        sibling: Opens another file of the same folder by name. Gives None if there is none, and raises
            if it cannot be read.
    """

    packing: tuple[str, ...] = ()
    fd: int | None = None
    sibling: "Callable[[str], File | None]" = staticmethod(lambda _name: None)

    def __init__(self, path: str, name: str, key: Hashable, mtime: float, size: int | None) -> None:
        self.path = path
        self.name = name
        self.key = key
        self.mtime = mtime
        self.known_size = size

    def read_at(self, offset: int, count: int) -> bytes:
        """Return `count` bytes from `offset`; fewer only at the end of the file."""
        raise NotImplementedError

    @property
    def size(self) -> int:
        """The size in bytes. For compressed data this reads to the end, once."""
        assert self.known_size is not None
        return self.known_size

    @property
    def remarks(self) -> tuple[str, ...]:
        """What a header should say of how it was unpacked. Ask after reading."""
        return ()

    @property
    def suffix(self) -> str:
        """The extension in lower case, with its dot."""
        return suffix_of(self.name)

    @cached_property
    def head(self) -> bytes:
        """The first 64 KB."""
        return self.read_at(0, HEAD)

    def blocks(self, offset: int = 0, size: int = BLOCK) -> Iterator[bytes]:
        """Yield the bytes from `offset` on, minding the call's time limit."""
        while block := self.read_at(offset, size):
            yield block
            offset += len(block)
            checkpoint("reading", offset, self.known_size)

    def stream(self) -> BinaryIO:
        """Return a new seekable stream at the start of the file."""
        return io.BufferedReader(_Reader(self), HEAD)

    def require_whole(self) -> None:
        """Refuse a file that is too large to be parsed whole."""
        if self.known_size is None:
            too_large = bool(self.read_at(WHOLE_FILE_BYTES, 1))
        else:
            too_large = self.known_size > WHOLE_FILE_BYTES
        if too_large:
            raise LookError(
                "too_large",
                f"{self.path} must be parsed whole for this, and is over the limit of "
                f'{size_text(WHOLE_FILE_BYTES)}. read with mode="text" or "bytes" takes any size.',
            )

    def read_all(self) -> bytes:
        """Return everything, within the limit for a file that is parsed whole."""
        self.require_whole()
        return self.read_at(0, self.size)

    def verify(self) -> None:
        """Raise `FileChanged` if what was read so far may be a mix of two versions."""

    def close(self) -> None:
        """Release the descriptor now rather than at collection."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        try:
            # A parse error in a file that was being rewritten says nothing about the file.
            if error is None or isinstance(error, LookError):
                self.verify()
        finally:
            self.close()


class FileChanged(LookError):
    """The file was rewritten or truncated while it was read."""

    def __init__(self, path: str) -> None:
        super().__init__("unavailable", f"{path} changed while it was being read. Try again.")

    def __reduce__(self) -> tuple[Any, ...]:
        return LookError, (self.kind, self.message)


class Snapshot(Protocol):
    """One state of a file, held by a format that knows how the file's writers work."""

    def verify(self) -> None: ...

    def release(self, file: File) -> None:
        """Hear that a file is about to be closed."""


class DiskFile(File):
    """A regular file, as long as it was when opened, so a log that grows meanwhile reads consistently.

    It is read and never mapped: a mapped file that shrinks kills the process.

    Attributes:
        snapshot: If set, it decides whether a change matters.
    """

    snapshot: Snapshot | None = None

    def __init__(self, fd: int, status: os.stat_result, path: str, name: str) -> None:
        self.fd = fd
        self._version = _version(status)
        super().__init__(path, name, (self._version, _unsettled(status)), status.st_mtime, status.st_size)

    @property
    def identity(self) -> tuple[int, ...]:
        """Equal for the same file, whatever it holds."""
        return self._version[:2]

    def refresh(self) -> None:
        """Take the file as it is now, as if it had just been opened."""
        assert self.fd is not None
        self.__dict__.pop("head", None)
        DiskFile.__init__(self, self.fd, os.fstat(self.fd), self.path, self.name)

    def has_changed(self) -> bool:
        """Whether it was written to since it was opened, if only at its end."""
        return self.fd is not None and _version(os.fstat(self.fd))[:4] != self._version[:4]

    def read_at(self, offset: int, count: int) -> bytes:
        count = min(count, self.size - offset)
        if count <= 0:
            return b""
        if self.fd is None:
            raise ValueError(f"{self.path} is closed")
        try:
            data = pread(self.fd, count, offset)
            while len(data) < count and (more := pread(self.fd, count - len(data), offset + len(data))):
                data += more
        except OSError as error:
            raise LookError("unavailable", f"{self.path} could not be read: {error.strerror}.") from None
        if len(data) < count:
            raise FileChanged(self.path)
        return data

    def verify(self) -> None:
        if self.snapshot is not None:
            self.snapshot.verify()
        elif self.fd is not None and self.has_changed():
            head = self.__dict__.get("head", b"")
            only_grew = os.fstat(self.fd).st_size > self.size and pread(self.fd, len(head), 0) == head
            if not only_grew:
                raise FileChanged(self.path)

    def close(self) -> None:
        snapshot, self.snapshot = self.snapshot, None
        if snapshot is not None:
            snapshot.release(self)
        fd, self.fd = self.fd, None
        if fd is not None:
            release(fd)

    def __del__(self, is_finalizing: Callable[[], bool] = sys.is_finalizing) -> None:
        if self.fd is not None and not is_finalizing():  # by then our modules may be gone
            self.close()


class MemoryFile(File):
    """Bytes already in memory: an attachment, or converted text."""

    def __init__(
        self, data: bytes | memoryview, path: str, name: str, key: Hashable, mtime: float = 0.0
    ) -> None:
        super().__init__(path, name, key, mtime, len(data))
        self._data = data

    def read_at(self, offset: int, count: int) -> bytes:
        return bytes(self._data[offset : offset + count])


class SliceFile(File):
    """A stretch of another file: an archive member stored without compression."""

    def __init__(self, whole: File, offset: int, size: int, path: str, name: str, mtime: float) -> None:
        super().__init__(path, name, (whole.key, offset, size), mtime, size)
        self._whole = whole
        self._offset = offset

    def read_at(self, offset: int, count: int) -> bytes:
        count = min(count, self.size - offset)
        if count <= 0:
            return b""
        data = self._whole.read_at(self._offset + offset, count)
        if len(data) < count:
            raise LookError("bad_format", f"{self._whole.path} is truncated: it ends inside {self.name}.")
        return data

    def verify(self) -> None:
        self._whole.verify()


def adopt(fd: int, status: os.stat_result, path: str, name: str) -> File:
    """Make a File of the descriptor of a regular file, taking ownership of it."""
    file = DiskFile(fd, status, path, name)
    # Files of /proc report size 0 and those of /sys 4096, whatever they hold.
    if status.st_size not in (0, 4096) or getattr(status, "st_blocks", None) != 0:
        return file
    data = bytearray()
    with contextlib.suppress(OSError):  # the descriptor may have been read before
        os.lseek(fd, 0, os.SEEK_SET)
    try:
        while len(data) < 16 * MB and (more := os.read(fd, HEAD)):
            data += more
    except OSError as error:
        raise LookError("unavailable", f"{path} could not be read: {error.strerror}.") from None
    finally:
        file.close()
    if len(data) >= 16 * MB:
        raise LookError("too_large", f"{path} reports no size and holds more than 16 MB.")
    return MemoryFile(bytes(data), path, name, (file.key, time.monotonic_ns()), status.st_mtime)


def suffix_of(name: str) -> str:
    dot = name.rfind(".")
    return name[dot:].lower() if dot > 0 else ""


def _version(status: os.stat_result) -> tuple[int, ...]:
    return (status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def _unsettled(status: os.stat_result) -> int:
    """Nonzero and unique while the file could change again without its timestamps moving."""
    tick = 20_000_000 if status.st_ctime_ns % 1_000_000_000 else 2_000_000_000
    return time.monotonic_ns() if abs(time.time_ns() - status.st_ctime_ns) < tick else 0


_seek_lock = threading.Lock()


def _seek_and_read(fd: int, count: int, offset: int) -> bytes:
    with _seek_lock:
        os.lseek(fd, offset, os.SEEK_SET)
        return os.read(fd, count)


pread: Callable[[int, int, int], bytes] = getattr(os, "pread", _seek_and_read)


def fill(buffer: memoryview, file: File, offset: int) -> bool:
    """Try to fill a buffer straight from disk. Where that fails, `read_at` reads or names the fault."""
    if file.fd is None or not hasattr(os, "preadv"):
        return False
    try:
        return os.preadv(file.fd, [buffer], offset) == len(buffer)
    except OSError:
        return False


class _Reader(io.RawIOBase):
    def __init__(self, file: File) -> None:
        self.file = file
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if whence != os.SEEK_SET:
            offset += self._position if whence == os.SEEK_CUR else self.file.size
        if offset < 0:
            raise OSError("seek before the start of the file")
        self._position = offset
        return offset

    def readinto(self, buffer: Any) -> int:
        checkpoint("reading", self._position, self.file.known_size)
        data = self.file.read_at(self._position, len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def readall(self) -> bytes:
        data = self.file.read_at(self._position, self.file.size - self._position)
        self._position += len(data)
        return data
