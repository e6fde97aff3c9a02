"""One committed state of a SQLite database, from the files that together hold it.

A quiet database is read in place with no lock, and the call starts again if any of its files changes.
One that is being written is copied to memory under a reader's lock; if it is too large for that, it is
read in place for as long as the lock delays no writer.
"""

import contextlib
import time
from collections.abc import Hashable
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from lookonly._core.deadline import checkpoint, current_call
from lookonly._core.errors import LookError
from lookonly._core.limits import MB
from lookonly._core.wording import size_text, unescape_name
from lookonly._formats.sqlite.lease import Lease, is_being_written
from lookonly._fs import File
from lookonly._fs.files import DiskFile, FileChanged, MemoryFile, fill
from lookonly._fs.folders import Hidden

_HEADER_BYTES = 100
_WAL_HEADER_BYTES = 32
_JOURNAL_MAGIC = b"\xd9\xd5\x05\xf9\x20\xa1\x63\xd7"

_QUIET_SECONDS = 2.0  # no less than the coarsest timestamps
_TICK_SECONDS = 0.02  # no less than the usual ones
_BUSY_SECONDS = 60.0
_TRYING_SECONDS = 1.0
_COPIED_AT_ONCE = 32 * MB
_COPIED_AT_MOST = 512 * MB

_open: "WeakValueDictionary[Hashable, Database]" = WeakValueDictionary()
"""By call and file, so that a call which opens a database twice sees one state."""
_busy_until: dict[Hashable, float] = {}
"""The databases that lately changed under a call."""


class _Headers(NamedTuple):
    """The random numbers that tell one WAL or journal from the next."""

    wal: bytes
    journal: bytes


class Database:
    """Can be sent to the worker as it is. It lasts until the file that it was made of is closed.

    Attributes:
        main: The database file.
        wal: Its `-wal` file, which holds the latest commits.
        journal: Its `-journal` file, if that holds what an unfinished transaction overwrote.
        notes: Why the rows may not be the committed ones, for every reply to pass on.
    """

    def __init__(self, file: File) -> None:
        self.main = self._origin = file
        self.wal: File | None = None
        self.journal: File | None = None
        self.notes: list[str] = []
        self._identity = file.identity if isinstance(file, DiskFile) else None
        self._has_journal_file = False
        self._lease: Lease | None = None
        self._is_closed = False

    @classmethod
    def of(cls, file: File) -> "Database":
        if not isinstance(file, DiskFile):
            return cls(file)._as_it_lies()
        if isinstance(file.snapshot, Database):
            return file.snapshot
        call = current_call()
        database = _open.get((call, file.identity)) if call else None
        if database is None or database._is_closed:
            database = _open[call, file.identity] = cls._of_disk(file)
        file.snapshot = database
        return database

    @property
    def key(self) -> tuple[object, ...]:
        return (self.main.key, self.wal and self.wal.key, self.journal and self.journal.key, *self.notes)

    def verify(self) -> None:
        """Raise `FileChanged` if a writer may have replaced pages that were read."""
        for file in (self.main, self.wal, self.journal):
            if isinstance(file, DiskFile):
                if file.has_changed():
                    _mark_busy(self._identity)
                    raise FileChanged(self.main.path)
            elif file:
                file.verify()

    def release(self, file: File) -> None:
        if file is self._origin:
            self._close()

    def _close(self) -> None:
        self._is_closed = True
        if self._lease:
            self._lease.close()
        for file in (self.wal, self.journal):
            if file:
                file.close()

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_lease": None, "_origin": None}

    @classmethod
    def _of_disk(cls, file: DiskFile) -> "Database":
        is_busy = _busy_until.get(file.identity, 0) > time.monotonic()
        if not is_busy and _is_quiet(file):
            database = cls(file)._as_it_lies()
            if _is_quiet(database.wal) and _is_quiet(database.journal) and not database._lacks_undo(file):
                return database
            database._close()
        # Getting fresh memory takes several times as long as filling it, so that is done before locking.
        will_copy = file.size <= (_COPIED_AT_MOST if is_busy else _COPIED_AT_ONCE)
        room = bytearray(file.size + file.size // 8) if will_copy else None
        until = time.monotonic() + _TRYING_SECONDS
        while True:
            checkpoint("waiting for the database's writer")
            database = cls(file)
            is_last = time.monotonic() > until
            try:
                database._capture(file, room, is_last)
                return database
            except BaseException as error:
                database._close()
                if is_last or not isinstance(error, FileChanged):
                    raise

    def _as_it_lies(self) -> "Database":
        self._open_logs()
        if isinstance(
            self.journal, DiskFile
        ):  # on Windows, its writer cannot delete it while we have it open
            self.journal = _detached(self.journal)
        self._require_complete()
        return self

    def _capture(self, file: DiskFile, room: bytearray | None, is_last: bool) -> None:
        """Fix one state of a database that is being written, in `room` if given, or raise `FileChanged`."""
        will_copy = room is not None
        # A copy can often be proved sound without the locks, so they are less worth waiting for.
        lease = self._lease = Lease(wait_seconds=0.03 if will_copy else 0.5)
        is_locked = has_shared_lock = lease.lock_database(file)
        if is_locked and _is_wal_mode(file):
            is_locked = False
            with contextlib.suppress(LookError):
                index = file.sibling(_name(file) + "-shm")
                is_locked = index is not None and lease.lock_wal(index)
        file.refresh()
        if not is_locked and not will_copy:
            time.sleep(_TICK_SECONDS)  # from here on, a write must move the timestamp
        self._open_logs()
        is_in_doubt = not has_shared_lock and self._lacks_undo(file)
        if is_in_doubt and not is_last:
            raise FileChanged(file.path)
        before = self._log_headers()
        if will_copy:
            if any(before):
                file.refresh()  # it may have grown under the log before this one
            self.main = _copied(file, room)
        # Opened again, as a page reaches the database only after it is in the log.
        self._open_logs()
        self.wal, self.journal = _detached(self.wal), _detached(self.journal)
        after = Database(file)
        after._open_logs()
        copied, latest = self._log_headers(), after._log_headers()
        after._close()
        if is_locked and lease.is_held:
            is_sound = copied.wal == latest.wal  # a restart may have been decided before we locked
        elif will_copy and any(before):
            is_sound = before == copied == latest  # the log replaces whatever was written during the copy
        else:
            is_sound = before == copied == latest and _is_still(file, self.main)
        if not is_sound:
            raise FileChanged(file.path)
        if all(not isinstance(each, DiskFile) for each in (self.main, self.wal, self.journal)):
            lease.close()
        if is_in_doubt:
            self._doubt()
        self._require_complete()

    def _open_logs(self) -> None:
        self.notes = []
        wal, journal = self._log("-wal"), self._log("-journal")
        self._has_journal_file = journal is not None
        self.wal = wal if wal and wal.read_at(0, 1) else None
        # SQLite writes the journal's signature just before it first touches the database.
        self.journal = journal if journal and journal.read_at(0, 8) == _JOURNAL_MAGIC else None

    def _log(self, ending: str) -> File | None:
        try:
            return self.main.sibling(_name(self.main) + ending)
        except LookError as error:
            is_hidden = isinstance(error, Hidden)
            if is_hidden and _is_wal_mode(self.main) != (ending == "-wal"):
                return None
            if is_hidden and ending == "-journal":
                self.notes.append("A deny rule covers its -journal file, so uncommitted rows may show.")
                return None
            raise LookError(
                error.kind,
                f"{self.main.path} cannot be read without its {ending} file, which decides what is "
                f"committed: {error.message} Ask the operator for access, or for a backup of the database.",
            ) from None

    def _log_headers(self) -> _Headers:
        wal = self.wal.read_at(0, _WAL_HEADER_BYTES) if self.wal else b""
        return _Headers(wal, self.journal.read_at(12, 4) if self.journal else b"")

    def _lacks_undo(self, file: DiskFile) -> bool:
        """Whether a writer is at work with no journal that we can see, as under `journal_mode=MEMORY`."""
        return not self._has_journal_file and not _is_wal_mode(file) and is_being_written(file)

    def _doubt(self) -> None:
        # Often it has written nothing yet: BEGIN EXCLUSIVE looks the same.
        if self.main.size > _promised_size(self.main) > 0:
            raise LookError(
                "unavailable",
                f"{self.main.path} is locked in the middle of a transaction, with no journal to undo it "
                "from. Try again when its writer has finished.",
            )
        self.notes.append("A writer has it locked with no journal, so uncommitted rows may show.")

    def _require_complete(self) -> None:
        file = self.main
        if self.wal or self.journal:
            return
        expected = _promised_size(file)
        if file.size < max(expected, _HEADER_BYTES):
            if isinstance(file, DiskFile):
                self.verify()
            whole = f" of the {size_text(expected)} that its header promises" if expected > file.size else ""
            raise LookError(
                "bad_format",
                f"{file.path} is a truncated or corrupt SQLite database: "
                f'it has {size_text(file.size)}{whole}. Get a new copy; mode="bytes" shows what is there.',
            )


def _name(file: File) -> str:
    # Not `file.name`, which is the link's if the file was reached through one.
    return unescape_name(file.path.rpartition("/")[2])


def _is_wal_mode(file: File) -> bool:
    return file.read_at(18, 1) == b"\2"


def _is_quiet(file: File | None) -> bool:
    return file is None or abs(time.time() - file.mtime) > _QUIET_SECONDS


def _mark_busy(identity: Hashable) -> None:
    now = time.monotonic()
    for other, until in _busy_until.copy().items():
        if until < now:
            _busy_until.pop(other, None)
    _busy_until[identity] = now + _BUSY_SECONDS


def _copied(file: File, room: bytearray | None = None) -> File:
    data: bytes | memoryview = memoryview(room or bytearray())[: file.size]
    if len(data) < file.size or not fill(memoryview(data), file, 0):
        data = file.read_at(0, file.size)
    copy = MemoryFile(data, file.path, file.name, file.key, file.mtime)
    copy.sibling = file.sibling
    return copy


def _is_still(file: DiskFile, copy: File) -> bool:
    """Compare the bytes too: a write within one tick of the clock may leave the timestamp as it was."""
    is_same = copy is file or all(a == b for a, b in zip(file.blocks(), copy.blocks(), strict=True))
    return is_same and not file.has_changed()


def _detached(log: File | None) -> File | None:
    return _copied(log) if log and log.size <= _COPIED_AT_MOST else log


def _promised_size(file: File) -> int:
    header = file.read_at(0, _HEADER_BYTES)
    page_bytes = int.from_bytes(header[16:18], "big")
    if len(header) == _HEADER_BYTES and header[24:28] != header[92:96]:
        return 0  # programs from before 2010 leave the count of pages stale
    return int.from_bytes(header[28:32], "big") * (65_536 if page_bytes == 1 else page_bytes)
