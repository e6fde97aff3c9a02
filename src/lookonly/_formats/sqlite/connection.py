"""Connects SQLite to our Files through a file system of our own, so that it never sees a path.

Runs in the worker. What SQLite writes, as when it undoes an unfinished transaction, stays in memory.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

import apsw

from lookonly._core.errors import LookError
from lookonly._formats.sqlite.database import Database
from lookonly._formats.sqlite.lease import LOCK_PAGE
from lookonly._fs import File

_NAME = "database"
_SECTOR = 512  # the smallest page, so a page is always whole sectors
_BLOCK = 128 * 1024
_MOST_BLOCKS = 64
_READS_BETWEEN_CHECKS = 256
_serials = count()


@contextmanager
def connected(database: Database) -> Iterator[apsw.Connection]:
    system = _FileSystem(database)
    try:
        connection = apsw.Connection(_NAME, apsw.SQLITE_OPEN_READWRITE, system.name)
        try:
            _configure(connection)
            yield connection
        finally:
            connection.close(True)
    except (apsw.CorruptError, apsw.NotADBError, apsw.IOError, apsw.CantOpenError) as error:
        raise LookError(
            "bad_format",
            f"{database.main.path} is a corrupt SQLite database ({error}). Other tables may still read, "
            'by part; mode="bytes" shows the file raw.',
        ) from None
    finally:
        system.unregister()


def _configure(connection: apsw.Connection) -> None:
    connection.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1)
    connection.config(apsw.SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0)
    connection.config(apsw.SQLITE_DBCONFIG_DEFENSIVE, 1)
    # Exclusive locking keeps the WAL's index on the heap, in place of a -shm file.
    for setting in ("locking_mode=EXCLUSIVE", "temp_store=MEMORY", "query_only=ON", "cell_size_check=ON"):
        connection.execute(f"PRAGMA {setting}").fetchall()
    # Android's LOCALIZED and the like live in the owner's program, but a schema that names one needs it.
    connection.collation_needed(
        lambda needing, name: needing.create_collation(name, lambda a, b: (a > b) - (a < b))
    )


class _FileSystem(apsw.VFS):
    def __init__(self, database: Database) -> None:
        self.name = f"lookonly-{next(_serials)}"
        files = {"": database.main, "-wal": database.wal, "-journal": database.journal}
        self._verify = database.verify
        self._files = {_NAME + ending: file for ending, file in files.items() if file}
        super().__init__(self.name, base="")  # for the clock and randomness

    def xFullPathname(self, name: str) -> str:
        return name

    def xAccess(self, pathname: str, flags: int) -> bool:
        return pathname in self._files

    def xDelete(self, filename: str, syncdir: bool) -> None:
        self._files.pop(filename, None)

    def xOpen(self, name: Any, flags: Any) -> Any:
        flags[1] = flags[0]
        file = self._files.get(name.filename() if isinstance(name, apsw.URIFilename) else name)
        return _Overlay(_Pages(file, self._verify) if file else None)


class _Pages:
    """Reads a file's pages, and gives up early on a state that a writer has already spoilt."""

    def __init__(self, file: File, verify: Callable[[], None]) -> None:
        self.size = file.size
        self._file = file
        self._verify = verify
        self._reads = count(1)
        self._blocks: dict[int, bytes] = {}
        self._ahead, self._start, self._end = b"", 0, 0

    def read_at(self, offset: int, amount: int) -> bytes:
        if self._start <= offset <= self._end - amount:
            return self._ahead[offset - self._start : offset - self._start + amount]
        if next(self._reads) % _READS_BETWEEN_CHECKS == 0:
            self._verify()
        index, inside = divmod(offset, _BLOCK)
        if self._file.fd is not None and index != LOCK_PAGE // _BLOCK:
            is_scan = 0 <= offset - self._end <= amount
            self._ahead = self._file.read_at(offset, max(amount, _BLOCK - inside) if is_scan else amount)
            self._start, self._end = offset, offset + len(self._ahead)
            return self._ahead[:amount]
        # Without a descriptor, each read is a trip to the caller. Windows refuses to read locked bytes.
        if self._file.fd is not None or inside + amount > _BLOCK or index == LOCK_PAGE // _BLOCK:
            return self._file.read_at(offset, amount)
        if index not in self._blocks:
            if len(self._blocks) == _MOST_BLOCKS:
                del self._blocks[next(iter(self._blocks))]
            self._blocks[index] = self._file.read_at(index * _BLOCK, _BLOCK)
        return self._blocks[index][inside : inside + amount]


class _Overlay:
    """A file as SQLite wants one: our bytes, under a layer of the sectors that it has written."""

    def __init__(self, file: _Pages | None) -> None:
        self._file = file
        self._size = file.size if file else 0
        self._written: dict[int, bytes] = {}

    def xRead(self, amount: int, offset: int) -> bytes:
        if self._file and not self._written and offset + amount <= self._size:
            return self._file.read_at(offset, amount)
        amount = min(amount, self._size - offset)
        first, inside = divmod(offset, _SECTOR)
        sectors = range(first, -(-(offset + amount) // _SECTOR))
        return b"".join(map(self._sector, sectors))[inside : inside + max(amount, 0)]

    def xWrite(self, data: bytes, offset: int) -> None:
        first, inside = divmod(offset, _SECTOR)
        merged = self._sector(first)[:inside] + bytes(data)
        for index, at in enumerate(range(0, len(merged), _SECTOR), first):
            piece = merged[at : at + _SECTOR]
            self._written[index] = piece + self._sector(index)[len(piece) :]
        self._size = max(self._size, offset + len(data))

    def xTruncate(self, size: int) -> None:
        self._size = size

    def xFileSize(self) -> int:
        return self._size

    def xSectorSize(self) -> int:
        return _SECTOR

    def _sector(self, index: int) -> bytes:
        if index in self._written:
            return self._written[index]
        return (self._file.read_at(index * _SECTOR, _SECTOR) if self._file else b"").ljust(_SECTOR, b"\0")

    def _decline(self, *_: object) -> bool:
        return False

    xClose = xSync = xLock = xUnlock = xCheckReservedLock = xFileControl = xDeviceCharacteristics = _decline
