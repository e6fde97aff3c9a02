"""A child process that exchanges frames with us: an 8-byte big-endian length, then that many bytes."""

import contextlib
import os
import queue
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from typing import IO

from lookonly._core.deadline import checkpoint
from lookonly._core.errors import LookError
from lookonly._core.forks import NO_FORK, after_fork


class ProcessDied(Exception):
    """The child ended before it answered. `status` is its exit status, negative for a signal."""

    def __init__(self, status: int | None) -> None:
        super().__init__(f"signal {-status}" if status and status < 0 else f"exit status {status}")
        self.status = status


class Process:
    """Frames go to the child's stdin and come from its stdout; its stderr is discarded."""

    def __init__(
        self, command: Sequence[str], *, env: Mapping[str, str] | None = None, pass_fds: Sequence[int] = ()
    ) -> None:
        self._frames: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        started: queue.SimpleQueue[subprocess.Popen[bytes] | OSError] = queue.SimpleQueue()
        # Linux sends a child's parent-death signal when the *thread* that started it ends, so the
        # child is started by the thread that listens to it for all of its life.
        arguments = (command, env, pass_fds, started, self._frames)
        threading.Thread(target=_run, args=arguments, name="lookonly-child", daemon=True).start()
        child = started.get()
        if isinstance(child, OSError):
            raise LookError("unavailable", f"{command[0]} could not be started: {child.strerror}.")
        self._child = child
        self._parent = os.getpid()
        after_fork(self._disown)

    def _disown(self) -> None:
        """Point the pipes at nothing. Closing them could flush half a frame, or wait for a lock."""
        self._child.returncode = 0
        with open(os.devnull, "r+b", 0) as nothing:
            for pipe in (self._child.stdin, self._child.stdout):
                if pipe and not pipe.closed:
                    os.dup2(nothing.fileno(), pipe.fileno(), inheritable=False)

    @property
    def is_inherited(self) -> bool:
        """Whether we are a forked copy of the process that the child belongs to."""
        return os.getpid() != self._parent

    @property
    def pid(self) -> int:
        return self._child.pid

    @property
    def alive(self) -> bool:
        return self._child.poll() is None

    def send(self, frame: bytes) -> None:
        assert self._child.stdin is not None
        try:
            write_frame(self._child.stdin, frame)
        except (OSError, ValueError):
            self.close()
            raise ProcessDied(self._child.returncode) from None

    def receive(self, doing: str) -> bytes:
        """Wait for a frame. If the call times out or is cancelled first, the child is killed."""
        try:
            while True:
                checkpoint(doing)
                with contextlib.suppress(queue.Empty):
                    frame = self._frames.get(timeout=0.05)
                    break
        except BaseException:
            self.close()
            raise
        if frame is None:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._child.wait(1)
            self.close()
            raise ProcessDied(self._child.returncode)
        return frame

    def poll(self, seconds: float) -> bytes | None:
        """Return a frame if one comes in time."""
        try:
            frame = self._frames.get(timeout=seconds)
        except queue.Empty:
            return None
        if frame is None:
            raise ProcessDied(self._child.poll())
        return frame

    def close(self) -> None:
        """Kill the child and wait for it."""
        self._child.kill()
        self._child.wait()
        assert self._child.stdin is not None
        with contextlib.suppress(OSError):
            self._child.stdin.close()


def package_folders(paths: Sequence[str] | None = None) -> list[str]:
    """Where this interpreter's packages are installed, which a child needs and `-I` may hide."""
    return [
        path
        for path in (sys.path if paths is None else paths)
        if path.endswith(("site-packages", "dist-packages"))
    ]


def write_frame(stream: IO[bytes], frame: bytes) -> None:
    stream.write(len(frame).to_bytes(8, "big"))
    stream.write(frame)
    stream.flush()


def read_frame(stream: IO[bytes]) -> bytes | None:
    """Return the next frame, or None if the stream ends first or holds something else."""
    prefix = stream.read(8)
    size = int.from_bytes(prefix, "big")
    if len(prefix) < 8 or size >= 1 << 32:
        return None
    frame = stream.read(size)
    return frame if len(frame) == size else None


def _run(
    command: Sequence[str],
    env: Mapping[str, str] | None,
    pass_fds: Sequence[int],
    started: "queue.SimpleQueue[subprocess.Popen[bytes] | OSError]",
    frames: "queue.SimpleQueue[bytes | None]",
) -> None:
    try:
        # Popen waits for a pipe to close, and a forked copy would hold it open.
        with NO_FORK:
            child = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=env,
                pass_fds=pass_fds,
                start_new_session=True,  # a Ctrl-C meant for a notebook cell or the shell is not for it
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),  # the same, on Windows
            )
    except OSError as error:
        started.put(error)
        return
    if sys.platform == "win32":
        from lookonly._worker.jobs import end_with_this_process

        end_with_this_process(child.pid)
    started.put(child)
    assert child.stdout is not None
    with child.stdout:
        while (frame := read_frame(child.stdout)) is not None:
            frames.put(frame)
    frames.put(None)
    child.wait()
