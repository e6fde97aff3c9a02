"""Asks a subprocess about modules, so that one that hangs, prints or exits does no harm here."""

import contextlib
import json
import os
import signal
import sys
import threading
import weakref
from collections.abc import Callable
from typing import Any

from lookonly._core.deadline import checkpoint
from lookonly._core.errors import LookError
from lookonly._core.limits import WORKER_BYTES
from lookonly._core.wording import size_text
from lookonly._inspect.bundle import probe_bundle
from lookonly._worker.process import Process, ProcessDied, package_folders

_BOOT = "import sys; read = sys.stdin.buffer.read; exec(read(int.from_bytes(read(8), 'big')), {})"
_READY = "import os; os.write(1, bytes(8))\n"  # an empty frame


class Importer:
    """One interpreter, kept between calls, and replaced when it dies or a module's file changes.

    Args:
        python: The interpreter, if not ours.
        roots: Folders whose modules can be imported too.
    """

    def __init__(self, python: str | None, roots: list[str]) -> None:
        self.python = os.path.expanduser(python) if python else sys.executable
        # -I hides what `pip --user` has installed for our own interpreter.
        self._libraries = [] if python else package_folders()
        roots = list(filter(os.path.isabs, roots))  # not those in an object store
        self._projects = [folder for root in roots for folder in (root, os.path.join(root, "src"))]
        self._projects += filter(os.path.isabs, os.environ.get("PYTHONPATH", "").split(os.pathsep))
        self._process: Process | None = None
        self._end: Callable[[], object] = lambda: None
        self._lock = threading.Lock()

    def ask(self, request: dict[str, Any]) -> dict[str, Any]:
        while not self._lock.acquire(timeout=0.05):
            checkpoint("waiting for another import")
        try:
            record = self._exchange(request)
            if record.get("stale"):
                self.close()
                record = self._exchange(request)
            return record
        except ProcessDied as death:
            self.close()
            raise LookError(
                "unavailable",
                f"the import ended its interpreter ({death}): the module exits or crashes, or needs over "
                f"{size_text(WORKER_BYTES)} of memory. source reads it without importing.",
            ) from None
        except BaseException:
            self.close()
            raise
        finally:
            self._lock.release()

    def close(self) -> None:
        self._process = None
        self._end()

    def _exchange(self, request: dict[str, Any]) -> dict[str, Any]:
        process = self._process
        if process is None or not process.alive:
            process = self._start()
        process.send(json.dumps(request).encode())
        record: dict[str, Any] = json.loads(process.receive("importing"))
        return record

    def _start(self) -> Process:
        self.close()
        environment = {name: value for name, value in os.environ.items() if name != "LOOKONLY_TOKEN"}
        environment["PYTHONDONTWRITEBYTECODE"] = "1"
        # Each thread reserves memory that the limit counts.
        environment.setdefault("OPENBLAS_NUM_THREADS", "1")
        # -I keeps the current folder out, so a project's own json.py cannot shadow the real one.
        self._process = process = Process([self.python, "-I", "-B", "-c", _BOOT], env=environment)
        self._end = weakref.finalize(self, _kill, process)  # also when a Toolkit is dropped unclosed
        serve = f"importing.serve({self._projects!r}, {self._libraries!r}, {WORKER_BYTES})"
        try:
            process.send((probe_bundle().installation("importing") + _READY + serve).encode())
            process.receive(f"starting {self.python}")
        except ProcessDied as death:
            raise LookError(
                "unavailable",
                f"{self.python} did not start ({death}). --python must name Python 3.9 or later.",
            ) from None
        return process


def _kill(process: Process) -> None:
    """End the subprocess, and any that a module has started: it leads a process group of its own."""
    if process.is_inherited:
        return
    with contextlib.suppress(OSError, AttributeError):  # none is left, or Windows has no groups
        os.killpg(process.pid, signal.SIGKILL)
    process.close()
