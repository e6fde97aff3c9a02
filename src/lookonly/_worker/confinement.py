"""What a worker gives up before it parses anything: a second wall, behind the sandbox."""

import contextlib
import os
import struct
import sys
import threading
import time
from collections.abc import Callable

from lookonly._core.limits import WORKER_BYTES

# From linux/landlock.h and linux/prctl.h. The system calls have these numbers on every architecture.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_READ_FILE, _READ_DIR = 1 << 2, 1 << 3
_FILE_RIGHTS_BY_ABI = {1: 13, 2: 14, 3: 15, 4: 15}  # later versions know 16
_PR_SET_PDEATHSIG, _PR_SET_NO_NEW_PRIVS = 1, 38

_SYSTEM_PATHS = (
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/nix/store",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/usr/share/zoneinfo",
    "/usr/share/fonts",  # for drawing a PDF that does not embed its fonts
    "/dev/urandom",
    "/proc/cpuinfo",  # the OCR engine asks it for the processor's features
    "/proc/self/cgroup",  # these four tell DuckDB how many cores and how much memory there are
    "/proc/meminfo",
    "/sys/fs/cgroup",
    "/sys/devices/system/cpu",
)


def confine(libraries: list[str], memory_used: Callable[[], int]) -> None:
    """Die with the parent and, where Linux has Landlock, lose TCP and all files but the libraries."""
    os.chdir(os.path.abspath(os.sep))
    if sys.platform == "linux":
        _confine_on_linux(libraries)
    elif sys.platform != "win32":
        threading.Thread(target=_watch, args=(os.getppid(), memory_used), daemon=True).start()


def _watch(parent: int, memory_used: Callable[[], int]) -> None:
    """macOS enforces no memory limit, so the worker minds its own."""
    while os.getppid() == parent and memory_used() <= WORKER_BYTES:
        time.sleep(0.25)
    os._exit(1)


def _confine_on_linux(libraries: list[str]) -> None:
    import ctypes
    import signal

    libc = ctypes.CDLL(None)
    libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
    abi = libc.syscall(_CREATE_RULESET, None, ctypes.c_size_t(0), 1)
    if abi < 1:
        return
    handled = struct.pack("=Q", (1 << _FILE_RIGHTS_BY_ABI.get(abi, 16)) - 1)
    if abi >= 4:
        handled += struct.pack("=Q", 0b11)  # binding and connecting TCP
    if abi >= 6:
        handled += struct.pack("=Q", 0b11)  # abstract sockets, and signals to other processes
    ruleset = libc.syscall(_CREATE_RULESET, handled, ctypes.c_size_t(len(handled)), 0)
    if ruleset < 0:
        return
    for path in (*libraries, *_SYSTEM_PATHS):
        with contextlib.suppress(OSError):
            fd = os.open(path, getattr(os, "O_PATH", 0))
            rights = _READ_FILE | _READ_DIR if os.path.isdir(path) else _READ_FILE
            libc.syscall(_ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, fd), 0)
            os.close(fd)
    libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    libc.syscall(_RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
