"""A DuckDB that can reach nothing but the bytes that we register with it. Runs in the worker."""

import io
import os
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import chain, count, islice
from typing import Any, Self

import duckdb
from fsspec import AbstractFileSystem

from lookonly._core.errors import LookError
from lookonly._core.limits import MB, WORKER_BYTES
from lookonly._core.wording import shortened
from lookonly._fs import File

EngineError = duckdb.Error

_PROTOCOL = "lookonly"
_MOST_THREADS = 8  # each has buffers that count toward the worker's memory
_KEPT_BYTES = 64 * MB
_GZIP = 31
_BRIEF_SECONDS = 0.5
_MOST_CALLS = 256  # of one database, so that nothing it keeps can pile up
_SETTINGS: dict[str, Any] = {
    "allow_community_extensions": False,
    "allow_persistent_secrets": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "enable_external_file_cache": False,
    "memory_limit": f"{WORKER_BYTES * 2 // 3}B",
    "temp_directory": "",
    "threads": 1,
}
_LOCKS = f"""
    SET GLOBAL python_enable_replacements = false;
    SET GLOBAL TimeZone = 'UTC';
    SET allowed_directories = ['{_PROTOCOL}://'];
    SET enable_external_access = false;
    SET disabled_filesystems = 'LocalFileSystem';
    SET allowed_configs = ['threads', 'enable_progress_bar'];
    SET lock_configuration = true;
"""
_serials = count()
_calls = count(1)
_idle: list[tuple[duckdb.DuckDBPyConnection, "_FileSystem"]] = []


class Stream:
    """Bytes of unknown length, made as they are read. The first of them are kept for later readers."""

    def __init__(self, make: Callable[[], Iterator[bytes]]) -> None:
        self._make = make
        self._kept: list[bytes] = []
        self._kept_bytes = 0
        self._rest: Iterator[bytes] | None = None
        self._ended = False
        self._lock = threading.Lock()

    def __iter__(self) -> Iterator[bytes]:
        given = 0
        while (piece := self._kept_piece(given)) is not None:
            yield piece
            given += 1
        if not self._ended:
            with self._lock:
                rest, self._rest = self._rest, None
            yield from rest or islice(self._make(), given, None)

    def _kept_piece(self, index: int) -> bytes | None:
        with self._lock:
            if index == len(self._kept) and not self._ended and self._kept_bytes < _KEPT_BYTES:
                # A generator that has raised would seem to have ended, so it is put back only on success.
                rest, self._rest = self._rest or islice(self._make(), index, None), None
                piece = next(rest, None)
                self._rest = rest
                self._ended = piece is None
                if piece is not None:
                    self._kept.append(piece)
                    self._kept_bytes += len(piece)
            return self._kept[index] if index < len(self._kept) else None


class Engine:
    """One connection, for one call.

    Starting a database costs more than a small query, so an empty one serves call after call. What a call
    defines must be TEMP, which ends with its connection.
    """

    def __init__(self) -> None:
        self._began = time.monotonic()
        self._labels: dict[str, str] = {}
        self._threads = 1
        self._has_attached = False
        self._database, self._files = _idle.pop() if _idle else _locked_database()
        self.connection = self._database.cursor()
        self.connection.execute("SET enable_progress_bar = false")

    def register(self, content: File | Stream, label: str) -> str:
        """Return the name by which SQL reads this. A Stream must be read as gzip, which its name says."""
        url = f"{_PROTOCOL}://{next(_serials)}.{'gz' if isinstance(content, Stream) else 'bytes'}"
        self._files.contents[url] = content
        self._labels[url] = label
        return url

    def attach(self, database: File, wal: File | None) -> str:
        """Attach a DuckDB database, with its write-ahead log if it has one, and return its name in SQL."""
        url = self.register(database, database.path)
        if wal:
            self._files.contents[url + ".wal"] = wal
        self._has_attached = True
        self.connection.execute(
            f"ATTACH '{url}' AS {(name := f'db{next(_serials)}')} (TYPE duckdb, READ_ONLY)"
        )
        return name

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        return self.connection.execute(sql).fetchall()

    def stream(self, sql: str) -> Iterator[tuple[Any, ...]]:
        result = self.connection.execute(sql)
        return chain.from_iterable(iter(lambda: result.fetchmany(256), []))

    def columns(self, source: str) -> list[tuple[str, str]]:
        """Return the names and types that a FROM clause gives."""
        return [(name, kind) for name, kind, *_ in self.rows(f"DESCRIBE SELECT * FROM {source}")]

    def use_threads(self, many: bool) -> None:
        threads = min(os.cpu_count() or 1, _MOST_THREADS) if many else 1
        if threads != self._threads:
            self.connection.execute(f"SET threads = {threads}")
            self._threads = threads

    def raise_read_failure(self) -> None:
        """Raise what went wrong in our own reading, which DuckDB reports only as text."""
        if self._files.failures:
            raise self._files.failures[0]

    def reworded(self, error: Exception) -> str:
        """Return an error's cause on one line, with paths for our names and without the SQL that we made."""
        text = str(error)
        for url, label in self._labels.items():
            text = text.replace(url, label)
        for ending in ("\nLINE ", "\n\tCandidate functions", "\nPossible solutions", "\nPossible fixes"):
            text = text.partition(ending)[0]
        return " ".join(text.split()).rstrip(".")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self.connection.close()
        # Closing is what gives back the threads and the memory of a large query.
        is_brief = time.monotonic() - self._began < _BRIEF_SECONDS and self._threads == 1
        is_clean = not (failure or self._files.failures or self._has_attached)
        if is_brief and is_clean and next(_calls) % _MOST_CALLS:
            _idle.append((self._database, self._files))
        else:
            self._database.close()
        self._files.contents.clear()


@contextmanager
def engine_for(file: File, kind: str) -> Iterator[Engine]:
    """Give an engine whose errors are blamed on a file of this kind."""
    with Engine() as engine:
        try:
            yield engine
        except GeneratorExit:
            return  # a reader that stops early is no failure, so the engine can be used again
        except duckdb.OutOfMemoryException:
            raise MemoryError from None
        except duckdb.Error as error:
            engine.raise_read_failure()
            cause = shortened(engine.reworded(error), 300)
            raise LookError(
                "bad_format", f'{file.path} is corrupt {kind} ({cause}). mode="bytes" shows it raw.'
            ) from None


def _locked_database() -> tuple[duckdb.DuckDBPyConnection, "_FileSystem"]:
    database, files = duckdb.connect(":memory:", config=_SETTINGS), _FileSystem()
    database.register_filesystem(files)
    database.execute(_LOCKS)
    return database, files


class _FileSystem(AbstractFileSystem):  # type: ignore[misc]
    """A file system with no way to write, and no names but those that `register` gave out."""

    protocol = _PROTOCOL
    cachable = False

    def __init__(self) -> None:
        super().__init__()
        self.contents: dict[str, File | Stream] = {}
        self.failures: list[BaseException] = []

    def glob(self, path: str, *_: object, **__: object) -> list[str]:
        return [path] if path in self.contents else []

    def info(self, path: str, **_: object) -> dict[str, object]:
        content = self._content(path)
        return {"name": path, "type": "file", "size": content.size if isinstance(content, File) else 0}

    def modified(self, path: str) -> datetime:
        return datetime(2000, 1, 1)

    def open(self, path: str, mode: str = "rb", *_: object, **__: object) -> "_Handle":
        if mode != "rb":
            raise PermissionError("nothing can be written")
        content = self._content(path)
        return _Handle(content.read_at if isinstance(content, File) else _Gzipped(content).read_at, self)

    def _content(self, path: str) -> File | Stream:
        if path not in self.contents:
            raise FileNotFoundError(path)
        return self.contents[path]


class _Handle(io.RawIOBase):
    def __init__(self, read_at: Callable[[int, int], bytes], files: _FileSystem) -> None:
        self._read_at = read_at
        self._failures = files.failures
        self._position = 0

    def read(self, size: int = -1) -> bytes:
        try:
            data = self._read_at(self._position, size)
        except Exception as error:
            self._failures.append(error)
            raise
        self._position += len(data)
        return data

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset
        return offset

    def tell(self) -> int:
        return self._position


class _Gzipped:
    """A Stream as gzip that compresses nothing: the only kind of file that DuckDB reads without its size."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._offset = 0
        self._restart()

    def read_at(self, offset: int, count: int) -> bytes:
        if offset < self._offset:
            self._restart()
        while self._offset + len(self._held) < offset + count and (piece := next(self._pieces, None)):
            self._held += piece
        del self._held[: offset - self._offset]
        self._offset = offset
        return bytes(self._held[:count])

    def _restart(self) -> None:
        packer = zlib.compressobj(0, wbits=_GZIP)
        packed = chain(map(packer.compress, self._stream), map(packer.flush, [zlib.Z_FINISH]))
        self._pieces = filter(None, packed)
        self._held = bytearray()
        self._offset = 0
