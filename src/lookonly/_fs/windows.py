"""The calls on Windows' files that Python's own modules lack."""

import ctypes
import os
import sys

# From winnt.h and minwinbase.h.
_GENERIC_READ, _SHARE_ALL, _OPEN_EXISTING = 0x80000000, 7, 3
_FIND_DATA_SIZE, _FIND_DATA_NAME = 592, 44
_INVALID_HANDLE = ctypes.c_void_p(-1).value

if sys.platform == "win32":
    import msvcrt

    _kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    _kernel.CreateFileW.restype = _kernel.FindFirstFileW.restype = ctypes.c_void_p

    def open_shared(path: str) -> int:
        """Open for reading. `os.open` would keep other programs from renaming or deleting the file."""
        handle = _kernel.CreateFileW(path, _GENERIC_READ, _SHARE_ALL, None, _OPEN_EXISTING, 0, None)
        if handle == _INVALID_HANDLE:
            raise ctypes.WinError(ctypes.get_last_error())
        return msvcrt.open_osfhandle(handle, os.O_RDONLY | os.O_NOINHERIT)

    def stored_name(path: str) -> str | None:
        """Return the last name of a path as its folder lists it. Unlike `realpath`, this follows no link."""
        found = ctypes.create_string_buffer(_FIND_DATA_SIZE)
        handle = _kernel.FindFirstFileW(path, found)
        if handle == _INVALID_HANDLE:
            return None
        _kernel.FindClose(ctypes.c_void_p(handle))
        return ctypes.wstring_at(ctypes.addressof(found) + _FIND_DATA_NAME)
