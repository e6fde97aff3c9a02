"""One version of an object, read by ranges. The longer a reader goes on, the further ahead we fetch."""

from collections import deque
from concurrent.futures import Future
from itertools import groupby
from typing import NamedTuple

from lookonly._core.cache import Cache
from lookonly._core.limits import MB
from lookonly._fs.files import HEAD, File, FileChanged
from lookonly._fs.s3.bucket import Bucket
from lookonly._fs.s3.client import Object

_BLOCK = 32 * 1024
_REQUEST_BLOCKS = 2 * MB // _BLOCK
_WINDOW_BLOCKS = 16 * MB // _BLOCK
_PREFETCHED_WHOLE = MB // 2
_MOST_RUNS = 8  # a query reads at several places in turn

# Apart from the main cache, which one pass over a large object would empty.
_BLOCKS = Cache(64 * MB)


class _Requested(NamedTuple):
    """The request that brings a block, and the first block in it."""

    future: Future[bytes]
    first: int


class ObjectFile(File):
    def __init__(self, bucket: Bucket, source: Object, path: str, name: str) -> None:
        super().__init__(path, name, ("s3", bucket.identity, *source), source.mtime, source.size)
        self._bucket = bucket
        self._source = source
        self._last = (source.size - 1) // _BLOCK
        self._runs: deque[list[int]] = deque(maxlen=_MOST_RUNS)
        """The start and end of each stretch that was lately read without a gap."""
        self._has_changed = False

    def prefetch(self) -> None:
        """Ask for all of a small object, and for both ends of a large one, where formats describe it."""
        self._bucket.require_working()
        if self.size <= _PREFETCHED_WHOLE:
            self._request(0, self._last)
        else:
            self._request(0, HEAD // _BLOCK - 1)
            self._request(self._last - 1, self._last)

    def read_at(self, offset: int, count: int) -> bytes:
        end = min(offset + count, self.size)
        if end <= offset:
            return b""
        # Even for cached bytes: what failed may have been a file that says how to read this one.
        self._bucket.require_working()
        ahead = self._extend_run(offset, end) // 2 // _BLOCK
        first, last = offset // _BLOCK, (end - 1) // _BLOCK
        blocks = []
        for index in range(first, last + 1):
            reach = min(last - index + ahead, _WINDOW_BLOCKS, self._last - index)
            # Waiting until half of the window is used up makes for few, large requests.
            if self._held(index) is None or self._held(index + reach // 2) is None:
                self._request(index, index + reach)
            blocks.append(self._block(index))
        blocks[-1] = blocks[-1][: end - last * _BLOCK]
        blocks[0] = blocks[0][offset - first * _BLOCK :]
        return b"".join(blocks)

    def verify(self) -> None:
        # The first error may have been lost in the worker, or taken for a fault in the data.
        if self._has_changed:
            raise FileChanged(self.path)

    def _extend_run(self, offset: int, end: int) -> int:
        """Return how many bytes before `offset` were read without a gap."""
        for run in [*self._runs]:
            if run[0] <= offset <= run[1]:
                run[1] = max(run[1], end)
                return offset - run[0]
        self._runs.append([offset, end])
        return 0

    def _cached(self, index: int) -> bytes | _Requested | None:
        held: bytes | _Requested | None = _BLOCKS.take((self.key, index))
        if held is not None:
            self._keep(index, held)
        return held

    def _keep(self, index: int, held: bytes | _Requested) -> None:
        _BLOCKS.put((self.key, index), held, min(_BLOCK, self.size))

    def _held(self, index: int) -> bytes | _Requested | None:
        held = self._cached(index)
        has_failed = isinstance(held, _Requested) and held.future.done() and held.future.exception()
        return None if has_failed else held

    def _request(self, first: int, last: int) -> None:
        """Ask, all at once, for those of these blocks that are neither here nor on their way."""
        missing = [index for index in range(first, last + 1) if self._held(index) is None]
        for _, neighbours in groupby(enumerate(missing), lambda pair: pair[1] - pair[0]):
            stretch = [index for _, index in neighbours]
            for at in range(0, len(stretch), _REQUEST_BLOCKS):
                self._send(stretch[at], stretch[at : at + _REQUEST_BLOCKS][-1])

    def _send(self, first: int, last: int) -> _Requested:
        end = min((last + 1) * _BLOCK, self.size)
        requested = _Requested(self._bucket.client.read(self._source, first * _BLOCK, end, self.path), first)
        for index in range(first, last + 1):
            self._keep(index, requested)
        return requested

    def _block(self, index: int) -> bytes:
        held = self._cached(index) or self._send(index, index)
        if isinstance(held, bytes):
            return held
        try:
            data: bytes = self._bucket.result(held.future)
        except FileChanged:
            self._has_changed = True
            raise
        start = (index - held.first) * _BLOCK
        block = data[start : start + _BLOCK]
        self._keep(index, block)  # or one block in use would hold its whole request
        return block
