"""Byte-range locks that belong to one descriptor, so they never merge with those of the program around us.

They are open file description locks on Linux and macOS, and LockFileEx on Windows.
"""

import contextlib
import ctypes
import errno
import os
import struct
import sys

if sys.platform == "win32":
    import msvcrt

    _kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    _FAIL_IMMEDIATELY, _LOCK_VIOLATION = 1, 33

    def share(fd: int, start: int, length: int) -> bool:
        if _kernel.LockFileEx(_handle(fd), _FAIL_IMMEDIATELY, 0, length, 0, _overlapped(start)):
            return True
        if ctypes.get_last_error() != _LOCK_VIOLATION:
            raise ctypes.WinError(ctypes.get_last_error())
        return False

    def unlock(fd: int, start: int, length: int) -> None:
        _kernel.UnlockFileEx(_handle(fd), 0, length, 0, _overlapped(start))

    def has_writer(fd: int, start: int, length: int) -> bool:
        with contextlib.suppress(OSError):
            if not share(fd, start, length):
                return True
            unlock(fd, start, length)
        return False

    def _handle(fd: int) -> ctypes.c_void_p:
        return ctypes.c_void_p(msvcrt.get_osfhandle(fd))

    def _overlapped(start: int) -> "ctypes.Array[ctypes.c_char]":
        return ctypes.create_string_buffer(struct.pack("PPIIP", 0, 0, start, 0, 0))

else:
    import fcntl

    _IS_LINUX = sys.platform == "linux"
    # Python does not name these on every build. Elsewhere -1 makes each call fail, as on an old kernel.
    _GET, _SET = {"linux": (36, 37), "darwin": (92, 90)}.get(sys.platform, (-1, -1))
    _FLOCK = struct.Struct("hhqqi4x" if _IS_LINUX else "qqihh")
    _Request = ctypes.c_char * _FLOCK.size

    # These two keep the GIL, so that no Python thread gets its turn between a look for locks and a close.
    _libc = ctypes.PyDLL(None)
    _fcntl, close = _libc.fcntl, _libc.close
    if not _IS_LINUX:
        _fcntl.argtypes = (
            ctypes.c_int,
            ctypes.c_int,
        )  # Apple's processors pass further arguments differently

    def share(fd: int, start: int, length: int) -> bool:
        """Take a shared lock unless a writer is in the way. Raises OSError where there are no locks."""
        try:
            fcntl.fcntl(fd, _SET, _request(fcntl.F_RDLCK, start, length))
        except OSError as error:
            if error.errno not in (errno.EAGAIN, errno.EACCES):
                raise
            return False
        return True

    def unlock(fd: int, start: int, length: int) -> None:
        with contextlib.suppress(OSError):
            fcntl.fcntl(fd, _SET, _request(fcntl.F_UNLCK, start, length))

    def has_writer(fd: int, start: int, length: int) -> bool:
        """Whether anyone is known to hold an exclusive lock on these bytes."""
        try:
            return _holder(fcntl.fcntl(fd, _GET, _request(fcntl.F_RDLCK, start, length))) is not None
        except OSError:
            return False

    def holder(fd: int) -> int | None:
        """Return the id of one process that has a lock on the file, or -1 if it is unknown who has."""
        answer = _Request.from_buffer_copy(_ANY_LOCK)
        if _fcntl(fd, _GET, answer):
            return -1
        return None if answer.raw == _NO_LOCK else _holder(answer.raw)

    def _request(kind: int, start: int, length: int) -> bytes:
        if _IS_LINUX:
            return _FLOCK.pack(kind, os.SEEK_SET, start, length, 0)
        return _FLOCK.pack(start, length, 0, kind, os.SEEK_SET)

    def _holder(answer: bytes) -> int | None:
        if _IS_LINUX:
            kind, _, _, _, pid = _FLOCK.unpack(answer)
        else:
            _, _, pid, kind, _ = _FLOCK.unpack(answer)
        return None if kind == fcntl.F_UNLCK else int(pid)

    _ANY_LOCK, _NO_LOCK = _request(fcntl.F_WRLCK, 0, 0), _request(fcntl.F_UNLCK, 0, 0)
