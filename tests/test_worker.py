"""The worker can be lost without harm, and on Linux can do nothing but read what it is handed."""

import ctypes
import errno
import os
import signal
import socket
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from lookonly import LookError
from lookonly._core.deadline import Deadline, Timeout
from lookonly._fs import File, MemoryFile, Sandbox
from lookonly._fs.files import DiskFile
from lookonly._worker import ask, in_worker, in_worker_answering


def landlock_abi():
    return ctypes.CDLL(None).syscall(444, None, ctypes.c_size_t(0), 1) if sys.platform == "linux" else 0


def attempt(statement):
    """Run a statement in the worker, as a parser that was taken over could, and give its errno or None."""
    names = "import os, socket\nfailure = None\n"
    program = f"{names}try:\n    {statement}\nexcept OSError as error:\n    failure = error.errno"
    return in_worker(eval, f"exec({program!r}, names := {{}}) or names['failure']", {})


def kind_of(function, *arguments):
    with pytest.raises((LookError, Timeout)) as raised:
        in_worker(function, *arguments)
    return "timeout" if raised.type is Timeout else raised.value.kind


def test_answers_that_need_a_worker_do_not_wait_for_each_other():
    all_asking = threading.Barrier(4, timeout=20)

    def answer(number):
        all_asking.wait()
        return in_worker(abs, number)

    def call(number):
        with Deadline(30):
            return in_worker_answering(answer, ask, number)

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(call, [-1, -2, -3, -4])) == [1, 2, 3, 4]


def test_files_arrive_readable(root):
    (root / "a").write_bytes(b"on disk")
    with Sandbox([root]).open_file("a") as file:
        assert in_worker(DiskFile.read_at, file, 3, 4) == b"disk"
    assert in_worker(File.read_all, MemoryFile(b"in memory", "a", "a", "key")) == b"in memory"


def test_a_worker_is_reused():
    assert in_worker(os.getpid) == in_worker(os.getpid) != os.getpid()


def test_a_killed_worker_is_replaced():
    first = in_worker(os.getpid)
    os.kill(first, signal.SIGTERM)
    assert in_worker(os.getpid) != first


def test_a_crash_costs_one_reply():
    assert kind_of(os.abort) == "unavailable"
    assert in_worker(len, "next") == 4


def test_a_hang_ends_in_timeout_and_its_process_is_gone():
    pid = in_worker(os.getpid)
    with Deadline(0.2):
        assert kind_of(time.sleep, 60) == "timeout"
    assert not psutil.pid_exists(pid)
    assert in_worker(len, "next") == 4


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory limit")
def test_memory_past_the_limit_is_too_large():
    assert kind_of(bytearray, 2100 << 20) == "too_large"


def test_what_a_library_prints_does_not_corrupt_the_exchange():
    assert in_worker(os.write, 1, b"a warning\n") == 10


def test_a_worker_cannot_hand_back_an_object_that_runs_code():
    assert kind_of(eval, "__import__('pathlib').Path('.')", {}) == "internal"
    assert in_worker(len, "next") == 4


def test_the_worker_does_not_inherit_secrets(monkeypatch):
    monkeypatch.setenv("LOOKONLY_TOKEN", "secret")
    kind_of(os._exit, 1)
    assert in_worker(os.getenv, "LOOKONLY_TOKEN") is None


@pytest.mark.skipif(landlock_abi() < 1, reason="this kernel has no Landlock")
@pytest.mark.parametrize(
    "statement",
    ["open({a!r})", "open({a!r}, 'a')", "open({a!r} + '2', 'w')", "os.listdir({root!r})", "os.remove({a!r})"],
)
def test_landlock_keeps_the_worker_from_the_users_files(root, statement):
    (root / "a").write_text("mine")
    assert attempt(statement.format(a=str(root / "a"), root=str(root))) == errno.EACCES
    assert attempt("open(os.__file__).close()") is None


@pytest.mark.skipif(landlock_abi() < 4, reason="this kernel's Landlock does not cover TCP")
def test_landlock_keeps_the_worker_from_tcp():
    with socket.create_server(("127.0.0.1", 0)) as server:
        assert attempt(f"socket.socket().connect({server.getsockname()})") == errno.EACCES
