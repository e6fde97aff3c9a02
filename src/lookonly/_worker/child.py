"""The worker's side: confines itself, then runs what it is sent."""

import io
import os
import pickle
import signal
import socket
import sys
import threading
from typing import Any

from lookonly._core.cache import CACHE, LINGER_SECONDS
from lookonly._core.errors import LookError
from lookonly._core.limits import DATA_DEPTH, MB, WORKER_BYTES
from lookonly._core.wording import size_text
from lookonly._fs.descriptors import own_process
from lookonly._fs.files import DiskFile, File
from lookonly._fs.folders import DiskFolder
from lookonly._worker import plain
from lookonly._worker.confinement import confine
from lookonly._worker.libraries import adopt
from lookonly._worker.memory import cap_memory
from lookonly._worker.process import read_frame, write_frame

_RESTING_BYTES = 300 * MB  # with more, a worker ends: nothing else gives back all that native code took
_SCOUT_IDLE_SECONDS = 60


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

    def next_frame(self) -> bytes:
        return read_frame(self._input) or os._exit(0)

    def unpack(self, frame: bytes) -> Any:
        fds = socket.recv_fds(self._descriptors, 1, frame[0])[1] if frame[0] and self._descriptors else []
        return _BorrowingUnpickler(frame[1:], fds, self).load()

    def request(self, verb: str, value: object) -> Any:
        """Ask the caller something in the middle of a call. Safe from any thread."""
        with self._lock:
            self.send(verb, value)
            outcome, answer = self.unpack(self.next_frame())
        if outcome == "error":
            raise LookError(*answer)
        return answer


class _BorrowingUnpickler(pickle.Unpickler):
    def __init__(self, data: bytes, fds: list[int], channel: Channel) -> None:
        super().__init__(io.BytesIO(data))
        self._fds = fds
        self._channel = channel

    def persistent_load(self, facts: Any) -> File | DiskFolder:
        if isinstance(facts, int):
            return DiskFolder.of_descriptor(self._fds[facts])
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


def serve(descriptors: int, folders: list[str]) -> None:
    global _channel, _calls
    _channel = Channel(descriptors)
    memory_used = cap_memory()
    confine(adopt(folders), memory_used)
    sys.setrecursionlimit(4 * DATA_DEPTH)  # parsing or pickling takes up to three frames for each level
    _channel.send("ready", None)
    ending = None
    while True:
        frame = _channel.next_frame()
        if ending:
            ending.cancel()
        _calls += 1
        outcome, is_sound = _outcome(_channel, frame)
        is_heavy = memory_used() > _RESTING_BYTES
        # A large parsed file in the cache is worth keeping while its pages are being asked for.
        _channel.send("done" if is_sound and (CACHE.is_overfull or not is_heavy) else "last", outcome)
        del frame, outcome
        if is_heavy:
            ending = threading.Timer(LINGER_SECONDS, os._exit, [0])
            ending.start()


def scout(descriptors: int, folders: list[str]) -> None:
    """Serve as a scout, which parses nothing, and so may open the files of the folders that it is sent."""
    channel = Channel(descriptors)
    confine([*adopt(folders), os.sep], cap_memory())
    own_process()
    if sys.platform != "win32":
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        while True:
            signal.alarm(_SCOUT_IDLE_SECONDS)
            channel.send("done", _outcome(channel, channel.next_frame())[0])


def _outcome(channel: Channel, frame: bytes) -> tuple[bytes, bool]:
    """Return a call's failure and result, pickled, and whether this worker is fit for another."""
    channel.subject = "the data"
    try:
        function, args, kwargs = channel.unpack(frame)
        return plain.dumps((None, function(*args, **kwargs))), True
    except LookError as error:
        kind, message, is_sound = error.kind, error.message, True
    except MemoryError:
        kind, is_sound = "too_large", False
        message = f"{channel.subject} needs more than the limit of {size_text(WORKER_BYTES)} of memory."
    except BaseException as error:  # a Rust panic is not an Exception
        from lookonly._core.blame import blame

        blamed = blame(error, f"reading {channel.subject}", channel.subject)
        kind, message = blamed.kind, blamed.message
        is_sound = isinstance(error, Exception)
    return plain.dumps(((kind, message), None)), is_sound
