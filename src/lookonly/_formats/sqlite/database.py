"""The files that together hold a SQLite database."""

from typing import NamedTuple

from lookonly._core.errors import LookError
from lookonly._core.wording import size_text, unescape_name
from lookonly._fs import File
from lookonly._fs.files import FileChanged

_HEADER_BYTES = 100
_WAL_HEADER_BYTES = 32
_JOURNAL_MAGIC = b"\xd9\xd5\x05\xf9\x20\xa1\x63\xd7"


class Database(NamedTuple):
    """Can be sent to the worker as it is.

    Attributes:
        main: The database file.
        wal: Its `-wal` file, which holds the latest commits.
        journal: Its `-journal` file, if that holds what an unfinished transaction overwrote.
        wal_header: How the `-wal` file began when it was opened.
    """

    main: File
    wal: File | None
    journal: File | None
    wal_header: bytes

    @classmethod
    def of(cls, file: File) -> "Database":
        # Not `file.name`, which is the link's if the file was reached through one.
        name = unescape_name(file.path.rpartition("/")[2])
        wal, journal = file.sibling(name + "-wal"), file.sibling(name + "-journal")
        wal_header = wal.read_at(0, _WAL_HEADER_BYTES) if wal else b""
        # SQLite writes the journal's signature just before it first touches the database.
        is_hot = journal is not None and journal.read_at(0, 8) == _JOURNAL_MAGIC
        database = cls(file, wal if wal_header else None, journal if is_hot else None, wal_header)
        if database.wal is None and database.journal is None:
            _require_complete(file)
        return database

    @property
    def key(self) -> tuple[object, ...]:
        return (self.main.key, self.wal and self.wal.key, self.journal and self.journal.key)

    def verify(self) -> None:
        """Raise `FileChanged` if a writer may have replaced pages that were read.

        We take no lock, so as never to block the owner. Commits in a WAL are overwritten only after
        it starts afresh, under a new header.
        """
        self.main.verify()
        if self.journal:
            self.journal.verify()
        if self.wal and self.wal.read_at(0, _WAL_HEADER_BYTES) != self.wal_header:
            raise FileChanged(self.main.path)


def _require_complete(file: File) -> None:
    header = file.head[:_HEADER_BYTES]
    page_bytes = int.from_bytes(header[16:18], "big")
    is_counted = header[24:28] == header[92:96]  # programs from before 2010 leave the count of pages stale
    expected = int.from_bytes(header[28:32], "big") * (65_536 if page_bytes == 1 else page_bytes)
    if len(header) < _HEADER_BYTES or (is_counted and file.size < expected):
        whole = f" of the {size_text(expected)} that its header promises" if expected > file.size else ""
        raise LookError(
            "bad_format",
            f"{file.path} is a truncated or corrupt SQLite database: it has {size_text(file.size)}{whole}. "
            'Get a new copy; mode="bytes" shows what is there.',
        )
