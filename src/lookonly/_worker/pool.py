"""The calling side: lends a worker, sends it a function and files, and takes back plain data.

A worker is reused, newest first, so what it keeps in its own `CACHE` serves the next page. Quick calls
share a few, and a slow call stops counting among those, so that it does not hold up the next.
"""

import atexit
import io
import os
import pickle
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, ParamSpec, TypeVar, get_args

from lookonly._core.deadline import checkpoint
from lookonly._core.errors import Kind, LookError
from lookonly._core.forks import after_fork
from lookonly._core.limits import WORKER_BYTES, WORKERS
from lookonly._core.wording import size_text
from lookonly._fs import File
from lookonly._worker import plain
from lookonly._worker.libraries import PACKAGE, library_folders
from lookonly._worker.process import Process, ProcessDied

P = ParamSpec("P")
T = TypeVar("T")

_MOST_QUICK = 4
_QUICK_SECONDS = 0.3  # about what it costs to start another worker
_MOST_IDLE = 2
_MOST_DESCRIPTORS = 200  # in one message; further files are read through us
# -I keeps the current folder and PYTHONPATH out, so a project's own json.py cannot shadow ours.
_BOOT = """
import sys, importlib.machinery, importlib.util
spec = importlib.machinery.PathFinder.find_spec("lookonly", sys.argv[2:3])
sys.modules["lookonly"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["lookonly"])
from lookonly._worker.child import serve
serve(int(sys.argv[1]), sys.argv[3:])
"""
_KEPT_VARIABLES = ("LANG", "LC_ALL", "LC_CTYPE", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SYSTEMROOT", "TZ")


def in_worker(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Call a function that can be pickled in a worker, under the call's time limit and the memory limit.

    A `File` anywhere in the arguments arrives as a `File`. The result must be built-in values, dates
    or decimals: a worker may have been taken over by a hostile file, so no class of ours is unpickled.
    A `LookError` comes back as itself; `blame` judges any other failure.
    """
    return in_worker_answering(lambda _question: None, function, *args, **kwargs)


def in_worker_answering(
    answer: Callable[[Any], Any], function: Callable[P, T], *args: P.args, **kwargs: P.kwargs
) -> T:
    """Like `in_worker`, and what the function passes to `ask` is answered here, by `answer`."""
    with _POOL.vacancy():
        while True:
            worker = _POOL.borrow()
            try:
                result: T = worker.call((function, args, kwargs), answer)
                return result
            except _KilledWhileIdle:
                continue
            finally:
                _POOL.give_back(worker)


def ask(question: Any) -> Any:
    """In a worker, put a question of built-in values to the caller. The answer may hold Files."""
    from lookonly._worker import child

    return child.channel().request("ask", question)


def stop_idle_workers() -> None:
    _POOL.stop()


class _KilledWhileIdle(Exception):
    """A worker that had served before was killed or ended by itself, perhaps before this call reached it."""


class _Worker:
    def __init__(self) -> None:
        self._has_served = False
        self._descriptors: socket.socket | None = None
        self.in_step = True
        """Whether the last exchange ran to its end, so that the next can begin."""
        theirs = None
        if hasattr(socket, "send_fds") and hasattr(socket, "AF_UNIX"):
            self._descriptors, theirs = socket.socketpair()
        fd = theirs.fileno() if theirs else -1
        env = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
        env["MALLOC_ARENA_MAX"] = "2"  # each arena reserves address space that the memory limit counts
        env |= {"OPENBLAS_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}  # NumPy and Arrow too
        env["HOME"] = os.sep  # without one, Python asks the name service for it, through a socket
        command = [
            sys.executable,
            "-I",
            "-B",
            "-c",
            _BOOT,
            str(fd),
            os.path.dirname(PACKAGE),
            *library_folders(),
        ]
        try:
            self.process = Process(command, env=env, pass_fds=[fd] if theirs else [])
        finally:
            if theirs:
                theirs.close()

    def call(self, request: object, answer: Callable[[Any], Any]) -> Any:
        lent: list[File] = []
        self.in_step = False
        try:
            if not self._has_served:
                self._await_start()
            self._send(request, lent)
            while True:
                verb, value = plain.loads(self.process.receive("parsing or computing"))
                if verb in ("done", "last"):
                    failure, result = plain.loads(value)
                    break
                try:
                    self._send(("result", _serve(verb, value, lent, answer)), lent)
                except LookError as error:
                    self._send(("error", (error.kind, error.message)), lent)
        except pickle.UnpicklingError as error:
            raise LookError("internal", f"the worker's answer was refused: {error}. That is a bug.") from None
        except ProcessDied as death:
            if self._has_served and death.status in (None, 0, -9, -15):
                raise _KilledWhileIdle from None
            raise LookError(
                "bad_format" if lent else "unavailable",
                f"the worker died ({death}) on {lent[0].path if lent else 'this call'}: damaged data, "
                f"or over its {size_text(WORKER_BYTES)} of memory. The next call gets a new worker.",
            ) from None
        self.in_step = verb == "done"
        self._has_served = True
        if failure is None:
            return result
        kind, message = failure
        raise LookError(kind if kind in get_args(Kind) else "internal", str(message))

    def close(self) -> None:
        self.process.close()
        if self._descriptors:
            self._descriptors.close()

    def _await_start(self) -> None:
        try:
            self.process.receive("starting a worker")
        except ProcessDied as death:
            raise LookError(
                "unavailable",
                f"the worker did not start ({death}). Have the operator check that {sys.executable} "
                "is a Python that can run lookonly.",
            ) from None

    def _send(self, value: object, lent: list[File]) -> None:
        buffer = io.BytesIO()
        pickler = _LendingPickler(buffer, lent, _MOST_DESCRIPTORS if self._descriptors else 0)
        pickler.dump(value)
        fds = pickler.fds
        if fds and self._descriptors:
            try:
                socket.send_fds(self._descriptors, [b"."], fds)
            except OSError:
                raise ProcessDied(None) from None
        self.process.send(bytes([len(fds)]) + buffer.getvalue())


def _serve(verb: str, value: Any, lent: list[File], answer: Callable[[Any], Any]) -> Any:
    if verb == "read":
        index, offset, count = value
        return lent[index].read_at(max(offset, 0), count)
    return lent[value].size if verb == "size" else answer(value)


class _LendingPickler(pickle.Pickler):
    """Writes a File as its facts, adds it to `lent`, and gathers the descriptors to send along."""

    def __init__(self, buffer: io.BytesIO, lent: list[File], most_descriptors: int) -> None:
        super().__init__(buffer, pickle.HIGHEST_PROTOCOL)
        self._lent = lent
        self._most_descriptors = most_descriptors
        self.fds: list[int] = []

    def persistent_id(self, file: object) -> object:
        if not isinstance(file, File):
            return None
        slot = None
        if file.fd is not None and len(self.fds) < self._most_descriptors:
            slot = len(self.fds)
            self.fds.append(file.fd)
        self._lent.append(file)
        return (len(self._lent) - 1, slot, file.path, file.name, file.key, file.mtime, file.known_size)


class _Pool:
    def __init__(self) -> None:
        self.forget()
        after_fork(self.forget)

    def forget(self) -> None:
        """Start afresh: a forked copy of this process must not talk to its parent's workers."""
        self._began: dict[int, float] = {}
        """When each thread that has a turn got it."""
        self._waiting: set[int] = set()
        self._idle: list[_Worker] = []
        self._lock = threading.Condition()

    @contextmanager
    def vacancy(self) -> Iterator[None]:
        """Wait for a turn. Answering a worker may take a second one, which shares the first's turn."""
        thread = threading.get_ident()
        if thread in self._began:
            yield
            return
        self._waiting.add(thread)
        try:
            while not self._admit(thread):
                checkpoint("waiting for a free worker")
            yield
        finally:
            with self._lock:
                self._waiting.discard(thread)
                self._began.pop(thread, None)
                self._lock.notify()
            self.stop(keep=_MOST_IDLE + len(self._waiting))

    def _admit(self, thread: int) -> bool:
        with self._lock:
            if self._lock.wait_for(self._has_room, 0.05):
                self._waiting.remove(thread)
                self._began[thread] = time.monotonic()
            return thread in self._began

    def _has_room(self) -> bool:
        recently = time.monotonic() - _QUICK_SECONDS
        quick = sum(began > recently for began in self._began.values())
        return quick < _MOST_QUICK and len(self._began) < WORKERS

    def borrow(self) -> _Worker:
        while worker := self._take(-1):
            if worker.process.alive:
                return worker
            worker.close()
        return _Worker()

    def give_back(self, worker: _Worker) -> None:
        if worker.in_step:
            self._idle.append(worker)
        else:
            worker.close()

    def stop(self, keep: int = 0) -> None:
        """End the idle workers but for the newest few."""
        while worker := self._take(0, keep):
            worker.close()

    def _take(self, index: int, keep: int = 0) -> _Worker | None:
        with self._lock:
            return self._idle.pop(index) if len(self._idle) > keep else None


_POOL = _Pool()
atexit.register(_POOL.stop)
