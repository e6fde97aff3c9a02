"""Ends a child with its parent on Windows, where a child cannot tell from `getppid` that it is an orphan."""

import ctypes
import struct
import sys
from functools import cache

# From winnt.h: the size and number of JOBOBJECT_EXTENDED_LIMIT_INFORMATION, its flag, and two rights.
_LIMITS_SIZE, _LIMITS_CLASS, _KILL_ON_JOB_CLOSE = 144, 9, 0x2000
_SET_QUOTA_AND_TERMINATE = 0x0101

if sys.platform == "win32":
    _kernel = ctypes.WinDLL("kernel32")

    @cache
    def _job() -> int:
        """A job whose only handle stays open until this process ends, however it ends."""
        job: int = _kernel.CreateJobObjectW(None, None)
        limits = struct.pack("16xI", _KILL_ON_JOB_CLOSE).ljust(_LIMITS_SIZE, b"\0")
        _kernel.SetInformationJobObject(job, _LIMITS_CLASS, limits, _LIMITS_SIZE)
        return job

    def end_with_this_process(pid: int) -> None:
        process = _kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, pid)
        _kernel.AssignProcessToJobObject(_job(), process)
        _kernel.CloseHandle(process)
