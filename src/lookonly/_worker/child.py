"""The worker's side: confines itself, then runs what it is sent."""

import io
import os
import pickle
import socket
import threading
from typing import Any

from lookonly._core.errors import LookError
from lookonly._core.limits import WORKER_BYTES
from lookonly._core.wording import shortened, size_text
from lookonly._fs.files import DiskFile, File
from lookonly._worker import plain
from lookonly._worker.confinement import confine
from lookonly._worker.process import read_frame, write_frame


class Channel:
    def __init__(self, descriptors: int) -> None:
        # Native libraries print warnings, so the frames move off the standard descriptors.
        self._input = os.fdopen(os.dup(0), "rb")
        self._output = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 0)
        os.dup2(2, 1)
        self._descriptors = socket.socket(fileno=descriptors) if descriptors >= 0 else None
        self._lock = threading.Lock()
        self.subject = "the data"
        """The path of the latest file received, to name in errors."""

    def send(self, verb: str, value: object) -> None:
        write_frame(self._output, plain.dumps((verb, value)))

    def receive(self) -> Any:
        frame = read_frame(self._input)
        if frame is None:
            os._exit(0)
        fds = socket.recv_fds(self._descriptors, 1, frame[0])[1] if frame[0] and self._descriptors else []
        return _BorrowingUnpickler(frame[1:], fds, self).load()

    def request(self, verb: str, value: object) -> Any:
        """Ask the caller something in the middle of a call. Safe from any thread."""
        with self._lock:
            self.send(verb, value)
            outcome, answer = self.receive()
        if outcome == "error":
            raise LookError(*answer)
        return answer


class _BorrowingUnpickler(pickle.Unpickler):
    def __init__(self, data: bytes, fds: list[int], channel: Channel) -> None:
        super().__init__(io.BytesIO(data))
        self._fds = fds
        self._channel = channel

    def persistent_load(self, facts: Any) -> File:
        index, slot, path, name, key, mtime, size = facts
        self._channel.subject = path
        if slot is None:
            return _LentFile(index, path, name, key, mtime, size)
        file = DiskFile(self._fds[slot], os.fstat(self._fds[slot]), path, name)
        file.key, file.known_size = key, size
        return file


class _LentFile(File):
    """A file with no descriptor of its own, read through the caller for as long as the call lasts."""

    def __init__(self, index: int, *facts: Any) -> None:
        super().__init__(*facts)
        self._index = index
        self._call = _calls

    @property
    def size(self) -> int:
        if self.known_size is None:
            self.known_size = self._request("size", self._index)
        return super().size

    def read_at(self, offset: int, count: int) -> bytes:
        data: bytes = self._request("read", (self._index, offset, count))
        return data

    def _request(self, verb: str, value: object) -> Any:
        if self._call != _calls:
            raise LookError("internal", f"{self.path} was kept past the call that lent it.")
        return channel().request(verb, value)


_channel: Channel | None = None
_calls = 0


def channel() -> Channel:
    assert _channel is not None, "only a worker has a channel"
    return _channel


def serve(descriptors: int) -> None:
    global _channel, _calls
    _channel = Channel(descriptors)
    confine()
    while True:
        _calls += 1
        _answer_one(_channel)


def _answer_one(channel: Channel) -> None:
    channel.subject = "the data"
    function, args, kwargs = channel.receive()
    try:
        channel.send("result", function(*args, **kwargs))
    except LookError as error:
        channel.send("error", (error.kind, error.message))
    except MemoryError:
        limit = size_text(WORKER_BYTES)
        channel.send(
            "crash", ("too_large", f"{channel.subject} needs more than the limit of {limit} of memory.")
        )
    except BaseException as error:  # a Rust panic is not an Exception
        cause = shortened(f"{type(error).__name__}: {error}", 300)
        message = (
            f'{channel.subject} could not be parsed ({cause}). It may be damaged; mode="bytes" shows it raw.'
        )
        channel.send("error" if isinstance(error, Exception) else "crash", ("bad_format", message))
