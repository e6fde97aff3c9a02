"""The two requests that are ever sent, to list and to read, with their retries."""

import random
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing
from queue import Empty, SimpleQueue
from typing import NamedTuple, TypeVar

from botocore.exceptions import IncompleteReadError

from lookonly._core.forks import after_fork
from lookonly._fs.files import FileChanged
from lookonly._fs.s3.connection import MOST_SOCKETS, THREAD, Connection
from lookonly._fs.s3.failures import StoreFailure, explained, is_transient

T = TypeVar("T")

_ATTEMPTS = 6
_RETRY_SECONDS = 5  # after which no further attempt begins
_FIRST_PAUSE = 0.05
_SPARE_SECONDS = 0.5


class Object(NamedTuple):
    key: str
    size: int
    etag: str
    mtime: float


class Page(NamedTuple):
    """Part of a listing. `token` asks for the next, even after a page that is short or empty."""

    objects: list[Object]
    prefixes: list[str]
    token: str | None


class Client:
    """Requests run on other threads, so that a caller can stop waiting for it at any time."""

    def __init__(self, bucket: str) -> None:
        self._bucket = bucket
        self._forget()
        after_fork(self._forget)

    @property
    def is_busy(self) -> bool:
        """Whether a request that is not needed yet should be left unsent."""
        return len(self._under_way) >= MOST_SOCKETS

    def list(self, prefix: str, count: int, token: str | None = None) -> "Future[Page]":
        """Ask for the keys that begin with `prefix`, each cut at its next slash."""

        def request(connection: Connection) -> Page:
            onward = {"ContinuationToken": token} if token else {}
            got = connection.list(Prefix=prefix, Delimiter="/", MaxKeys=count, **onward)
            following = got.get("NextContinuationToken") if got.get("IsTruncated") else None
            if "IsTruncated" not in got or (got["IsTruncated"] and following in (None, "", token)):
                raise StoreFailure(self._bucket, "its answer is no listing that S3 would give.")
            objects = [
                Object(each["Key"], each["Size"], each.get("ETag", ""), each["LastModified"].timestamp())
                for each in got.get("Contents", ())
            ]
            return Page(objects, [each["Prefix"] for each in got.get("CommonPrefixes", ())], following)

        return self._start(request, f"s3://{self._bucket}/{prefix}", "s3:ListBucket")

    def read(self, source: Object, start: int, end: int, path: str) -> "Future[bytes]":
        """Ask for bytes of exactly the version that was listed."""

        def request(connection: Connection) -> bytes:
            version = {"If-Match": source.etag} if source.etag else {}
            headers, body = connection.get(source.key, {"Range": f"bytes={start}-{end - 1}", **version})
            length = int(headers.get("content-length", source.size))
            sent, _, size = headers.get("content-range", f"bytes 0-{length - 1}/{length}").partition("/")
            with closing(body):
                # Some stores ignore If-Match.
                if size != str(source.size) or _differ(headers.get("etag", ""), source.etag):
                    raise FileChanged(path)
                if sent != f"bytes {start}-{end - 1}":
                    raise StoreFailure(self._bucket, "the store, or a proxy before it, ignores byte ranges.")
                data: bytes = body.read()
            if len(data) != end - start:
                raise IncompleteReadError(actual_bytes=len(data), expected_bytes=end - start)
            return data

        return self._start(request, path, "s3:GetObject")

    def _forget(self) -> None:
        self._connection: Connection | None = None
        self._lock = threading.Lock()
        self._under_way: set[object] = set()
        self._threads = _Threads()

    def _start(self, request: Callable[[Connection], T], path: str, permission: str) -> "Future[T]":
        future: Future[T] = Future()
        self._under_way.add(future)
        future.add_done_callback(self._under_way.discard)

        def run() -> None:
            is_anonymous = False
            try:
                with self._lock:
                    connection = self._connection = self._connection or Connection(self._bucket)
                is_anonymous = connection.is_anonymous
                future.set_result(_retried(request, connection))
            except Exception as error:
                failure = explained(error, self._bucket, path, permission, is_anonymous)
                if isinstance(failure, StoreFailure):
                    self._connection = None  # so that renewed credentials are found without a restart
                future.set_exception(failure)

        self._threads.run(run)
        return future


class _Threads:
    """Runs each job at once, on a thread that is spare if there is one: starting a thread blocks the caller.

    They are daemons, unlike those of `ThreadPoolExecutor`: a store that hangs must not hold up the exit.
    """

    def __init__(self) -> None:
        self._jobs: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._spare = threading.Semaphore(0)

    def run(self, job: Callable[[], None]) -> None:
        if not self._spare.acquire(blocking=False):
            threading.Thread(target=self._work, name=THREAD, daemon=True).start()
        self._jobs.put(job)

    def _work(self) -> None:
        while True:
            try:
                self._jobs.get(timeout=_SPARE_SECONDS)()
                self._spare.release()
            except Empty:
                if self._spare.acquire(blocking=False):  # or a job is on its way
                    return


def _retried(request: Callable[[Connection], T], connection: Connection) -> T:
    """botocore's own retries do not cover a body that breaks off, and may outlast a call."""
    last_start = time.monotonic() + _RETRY_SECONDS
    for attempt in range(_ATTEMPTS - 1):
        try:
            return request(connection)
        except Exception as error:
            if not is_transient(error) or time.monotonic() > last_start:
                raise
        time.sleep(_FIRST_PAUSE * 2**attempt * random.uniform(0.5, 1.5))
    return request(connection)


def _differ(*etags: str) -> bool:
    return len({etag.removeprefix("W/").strip('"') for etag in etags if etag}) > 1
