"""One worker as its caller sees it: it is sent a function and files, and gives back plain data."""

import io
import os
import pickle
import socket
import sys
from collections.abc import Callable
from typing import Any, Literal, get_args

from lookonly._core.errors import Kind, LookError
from lookonly._core.limits import WORKER_BYTES
from lookonly._core.wording import size_text
from lookonly._fs import File
from lookonly._fs.folders import DiskFolder
from lookonly._worker import plain
from lookonly._worker.libraries import PACKAGE, library_folders
from lookonly._worker.process import Process, ProcessDied

PASSES_DESCRIPTORS = hasattr(socket, "send_fds") and hasattr(socket, "AF_UNIX")

_MOST_DESCRIPTORS = 200  # in one message; further files are read through us
# -I keeps the current folder and PYTHONPATH out, so a project's own json.py cannot shadow ours.
_BOOT = """
import sys, importlib.machinery, importlib.util
spec = importlib.machinery.PathFinder.find_spec("lookonly", sys.argv[2:3])
sys.modules["lookonly"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["lookonly"])
from lookonly._worker import child
getattr(child, sys.argv[3])(int(sys.argv[1]), sys.argv[4:])
"""
_KEPT_VARIABLES = ("LANG", "LC_ALL", "LC_CTYPE", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SYSTEMROOT", "TZ")


class KilledWhileIdle(Exception):
    """A worker that had served before was killed or ended by itself, perhaps before this call reached it."""


class Worker:
    """`role` names the function of `child` that it runs."""

    def __init__(self, role: Literal["serve", "scout"] = "serve") -> None:
        self._has_served = False
        self._descriptors: socket.socket | None = None
        self.in_step = True
        """Whether the last exchange ran to its end, so that the next can begin."""
        theirs = None
        if PASSES_DESCRIPTORS:
            self._descriptors, theirs = socket.socketpair()
        fd = theirs.fileno() if theirs else -1
        env = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
        env["MALLOC_ARENA_MAX"] = "2"  # each arena reserves address space that the memory limit counts
        env |= {"OPENBLAS_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}  # NumPy and Arrow too
        env["HOME"] = os.sep  # without one, Python asks the name service for it, through a socket
        command = [sys.executable, "-I", "-B", "-c", _BOOT, str(fd), os.path.dirname(PACKAGE), role]
        try:
            self.process = Process([*command, *library_folders()], env=env, pass_fds=[fd] if theirs else [])
        finally:
            if theirs:
                theirs.close()

    def call(self, request: object, answer: Callable[[Any], Any]) -> Any:
        lent: list[File] = []
        self.in_step = False
        try:
            if not self._has_served:
                self._await_start()
            self.send(request, lent)
            while True:
                verb, value = plain.loads(self.process.receive("parsing or computing"))
                if verb in ("done", "last"):
                    failure, result = plain.loads(value)
                    break
                try:
                    self.send(("result", _serve(verb, value, lent, answer)), lent)
                except LookError as error:
                    self.send(("error", (error.kind, error.message)), lent)
        except pickle.UnpicklingError as error:
            raise LookError("internal", f"the worker's answer was refused: {error}. That is a bug.") from None
        except ProcessDied as death:
            if self._has_served and death.status in (None, 0, -9, -15):
                raise KilledWhileIdle from None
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

    def send(self, value: object, lent: list[File]) -> None:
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
        if isinstance(file, DiskFolder) and file.fd is not None:  # of use only to a scout
            self.fds.append(file.fd)
            return len(self.fds) - 1
        if not isinstance(file, File):
            return None
        slot = None
        if file.fd is not None and len(self.fds) < self._most_descriptors:
            slot = len(self.fds)
            self.fds.append(file.fd)
        self._lent.append(file)
        return (len(self._lent) - 1, slot, file.path, file.name, file.key, file.mtime, file.known_size)
