"""Converts the documents that a walk is coming to, each on a thread with a worker of its own.

This only fills a cache. Whatever fails or gives up here is met again, and reported, in its turn.
"""

import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING

from lookonly._core.ahead import cores, in_order
from lookonly._core.cache import Cache
from lookonly._core.deadline import Deadline, checkpoint, seconds_left
from lookonly._formats.opening import view_or_archive
from lookonly._formats.recognition import is_document
from lookonly._fs import File, Folder
from lookonly._search.order import Found
from lookonly._views.view import View

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

_MOST_THREADS = 8
_MOST_AHEAD = 48  # entries
_SHARE_OF_TIME = 0.25  # for one document, so that a page can still end inside a very long one
_PARTING_SECONDS = 0.2  # that the reply waits, to spare the workers that are in the middle of a page

Convert = Callable[[View, Callable[[], bool]], None]
"""Caches what it makes of a view. Between steps it asks the second argument whether to go on."""


def key_of(file: File) -> Hashable:
    return file.key, file.path


class Converters:
    """For one call, which must close it. A file whose `key_of` is in `cache` is not converted."""

    def __init__(self, cache: Cache, convert: Convert) -> None:
        self._cache = cache
        self._convert = convert
        self._end = time.monotonic() + seconds_left()
        self._seconds_each = seconds_left() * _SHARE_OF_TIME
        self._executor: ThreadPoolExecutor | None = None
        self._unfinished: dict[Future[None], Deadline] = {}
        self._is_closed = False
        self._stack = ExitStack()

    def ahead_of(self, found: Iterator[Found]) -> Iterator[Found]:
        """Pass on each entry once its turn at conversion is over."""
        jobs = ((each, self._start(*each[1])) for each in found)
        for each, job in in_order(jobs, lambda pair: not pair[1] or pair[1].done(), _MOST_AHEAD):
            if job:
                self._await(job)
            yield each

    def close(self) -> None:
        self._is_closed = True
        if self._executor:
            from concurrent.futures import wait

            wait([job for job in self._unfinished if not job.cancel()], _PARTING_SECONDS)
            for deadline in self._unfinished.values():
                deadline.cancel()
        self._stack.close()

    def _start(self, folder: Folder, name: str, kind: str) -> "Future[None] | None":
        # Off the disk, neighbours may share a decompressor or a connection that one thread must have alone.
        if (
            kind != "file"
            or not is_document(name)
            or folder.nesting
            or folder.is_revision
            or folder.is_remote
        ):
            return None
        if (file := folder.file_or_none(name)) is None:
            return None
        file.close()
        if key_of(file) in self._cache:
            return None
        deadline = Deadline(0)
        job = (self._executor or self._open()).submit(self._run, folder, name, deadline)
        self._unfinished[job] = deadline
        return job

    def _open(self) -> "ThreadPoolExecutor":
        from concurrent.futures import ThreadPoolExecutor

        from lookonly._worker.pool import room_for

        threads = min(cores(), _MOST_THREADS)
        self._stack.enter_context(room_for(threads))
        self._executor = self._stack.enter_context(ThreadPoolExecutor(threads, "lookonly-ahead"))
        return self._executor

    def _run(self, folder: Folder, name: str, deadline: Deadline) -> None:
        now = time.monotonic()
        deadline.seconds, enough = self._end - now, now + self._seconds_each
        if (file := folder.file_or_none(name)) is None:
            return
        with deadline, file:
            if isinstance(view := view_or_archive(file, folder), View):
                self._convert(view, lambda: not self._is_closed and time.monotonic() < enough)

    def _await(self, job: "Future[None]") -> None:
        while not job.done():
            checkpoint("converting documents")
            with suppress(TimeoutError):
                job.exception(0.05)
        del self._unfinished[job]
