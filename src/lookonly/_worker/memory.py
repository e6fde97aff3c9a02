"""Caps and measures a worker's memory, as each system allows."""

import contextlib
import os
import struct
import sys
from collections.abc import Callable

from lookonly._core.limits import WORKER_BYTES

# JOBOBJECT_EXTENDED_LIMIT_INFORMATION's flags and limit for a process; PROCESS_MEMORY_COUNTERS' working set.
_JOB_LIMITS, _COUNTERS = struct.Struct("16xI92xQ24x"), struct.Struct("16xQ48x")
_EXTENDED_LIMITS, _LIMIT_PROCESS_MEMORY = 9, 0x100


def cap_memory() -> Callable[[], int]:
    """Set the limit, and return what gives the bytes in use: on macOS, at their peak."""
    if sys.platform == "win32":
        import ctypes

        kernel = ctypes.WinDLL("kernel32")
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        process = ctypes.c_void_p(kernel.GetCurrentProcess())
        limits = _JOB_LIMITS.pack(_LIMIT_PROCESS_MEMORY, WORKER_BYTES)
        kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, limits, len(limits))
        kernel.AssignProcessToJobObject(job, process)

        def working_set() -> int:
            counters = ctypes.create_string_buffer(_COUNTERS.size)
            kernel.K32GetProcessMemoryInfo(process, counters, _COUNTERS.size)
            return int(_COUNTERS.unpack_from(counters)[0])

        return working_set

    import resource

    for limit, most in ((resource.RLIMIT_DATA, WORKER_BYTES), (resource.RLIMIT_CORE, 0)):
        with contextlib.suppress(ValueError, OSError):  # already lower, or not supported
            resource.setrlimit(limit, (most, most))
    with contextlib.suppress(OSError):
        pages = os.open("/proc/self/statm", os.O_RDONLY)
        return lambda: int(os.pread(pages, 100, 0).split()[1]) * resource.getpagesize()
    unit = 1 if sys.platform == "darwin" else 1024
    return lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
