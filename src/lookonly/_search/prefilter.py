"""Rules out small plain files from their bytes alone, which is what makes a search of a tree quick."""

from collections import deque
from collections.abc import Callable, Iterator
from contextvars import copy_context
from functools import partial
from itertools import chain, islice
from typing import TypeVar

from lookonly._core.errors import LookError
from lookonly._formats.recognition import may_be_converted, plugin_names
from lookonly._fs import Folder
from lookonly._fs.batches import BATCH, Batch, batches, suspects_in
from lookonly._fs.compression import COMPRESSED
from lookonly._search.literals import ESCAPE
from lookonly._search.order import Found
from lookonly._search.pattern import Pattern
from lookonly._text.encoding import is_plain_utf8

T = TypeVar("T")

RULED_OUT = "ruled out"
"""In place of an entry's kind: it needs no search, and comes only to show how far the walk has got."""

_SMALL = 120 * 1024  # below the size at which malloc maps fresh pages for each buffer
_MOST_AHEAD = 12  # batches, whose folders stay open
_LF, _CR = b"\n\r"
_NOT_PLAIN = (*COMPRESSED, b"\xff\xfe", b"\xfe\xff")


class Prefilter:
    """Takes the files of text with no match out of a walk.

    Attributes:
        taken_out: How many.
    """

    def __init__(self, pattern: Pattern) -> None:
        self._pattern = pattern
        self.taken_out = 0
        self._coming: Iterator[tuple[Batch, list[int]]] | None = None
        self._sifted: deque[tuple[Batch, list[int]]] = deque()
        self._failure: LookError | None = None

    def sift_during(self, wait: Callable[[], T]) -> T:
        """Call a function that mostly waits for a worker, and meanwhile sift the batches that come next."""
        if self._coming is None or len(self._sifted) >= _MOST_AHEAD:
            return wait()
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(1, "lookonly-ahead") as executor:
            job = executor.submit(copy_context().run, wait)
            while self._coming and not job.done() and len(self._sifted) < _MOST_AHEAD:
                self._sift_next()
            return job.result()

    def _sift_next(self) -> None:
        try:
            sifted = next(self._coming, None) if self._coming else None
        except LookError as error:
            sifted, self._failure = None, error  # raised in its turn, or a file would be blamed for it
        if sifted:
            self._sifted.append(sifted)
        else:
            self._coming = None

    def _in_turn(self) -> Iterator[tuple[Batch, list[int]]]:
        while self._sifted or self._coming:
            if self._sifted:
                yield self._sifted.popleft()
            else:
                self._sift_next()
        if self._failure:
            raise self._failure

    def sift(self, top: Folder, found: Iterator[Found]) -> Iterator[Found]:
        # One by one at first, since a page may be full long before a batch is through.
        for index, (folder, name, kind) in found if top.fd is None else islice(found, BATCH):
            is_ruled_out = kind == "file" and _has_no_match(self._pattern, folder, name)
            yield index, (folder, name, RULED_OUT if is_ruled_out else kind)
        if (following := next(found, None)) is None:
            return
        from lookonly._worker.scouts import shared_out

        work = partial(_suspects, self._pattern, plugin_names())
        self._coming = shared_out(work, batches(chain([following], found)))
        try:
            for batch, suspects in self._in_turn():
                yield from (batch.found[at] for at in suspects)
                is_last_kept = suspects[-1:] == [len(batch.found) - 1]
                self.taken_out += len(batch.found) - len(suspects) - (not is_last_kept)
                if not is_last_kept:
                    index, (folder, name, _) = batch.found[-1]
                    yield index, (folder, name, RULED_OUT)
        finally:
            self._coming = None  # gives the scouts back
            self._sifted.clear()


def _suspects(pattern: Pattern, plugins: list[str], batch: Batch) -> list[int]:
    """Return the places in a batch of the entries that must be searched."""
    if plugins != plugin_names():
        raise LookError("unavailable", "this process has other formats than its caller.")
    return suspects_in(partial(_has_no_match, pattern), batch)


def _has_no_match(pattern: Pattern, folder: Folder, name: str) -> bool:
    data = folder.peek(name, _SMALL)
    if data is None or len(data) == _SMALL or data.startswith(_NOT_PLAIN) or 0 in data:
        return False
    if may_be_converted(name, data):
        return False
    # Text with an LF and no NUL is in an encoding that extends ASCII.
    if _LF not in data:
        return not data
    if pattern.literals.are_ascii and not pattern.literals.occur_in(data):
        return True
    if pattern.is_multiline or ESCAPE in data:
        return False
    return _CR not in data and is_plain_utf8(data) and next(pattern.lines(data), None) is None
