"""What the tests need in order to run on Windows' Python under Wine: see `make windows`."""

import ctypes
import os
import sys
import time

RUNNING = sys.platform == "win32" and hasattr(ctypes.cdll.ntdll, "wine_get_version")


def symlink(target, link, target_is_directory=False):
    """Stands in for `os.symlink`, which does nothing in Wine 8.

    The host's link is followed by the system but reported as no link, so only the check of final paths
    stands between it and the outside.
    """
    import _winapi
    import subprocess

    # Removing a folder would follow the link, so it must lead nowhere but into Wine's own drive.
    if not os.path.abspath(os.path.join(os.path.dirname(os.path.abspath(link)), target)).startswith("C:"):
        raise OSError(f"under Wine, a link may not lead to {target}")
    target = _on_host(target) if os.path.isabs(target) else os.fspath(target).replace("\\", "/")
    command = ["Z:/bin/sh", "-c", '/bin/ln -s "$0" "$1"; : > "$1.made"', target, _on_host(link)]
    # Wine starts a program of the host, but gives no handle with which Popen could wait for it.
    _winapi.CreateProcess(
        None, subprocess.list2cmdline(command), None, None, 0, 0, None, None, subprocess.STARTUPINFO()
    )
    while not os.path.exists(made := f"{link}.made"):
        time.sleep(0.01)
    os.remove(made)


def _on_host(path):
    convert = ctypes.cdll.kernel32.wine_get_unix_file_name
    convert.restype = ctypes.c_char_p
    folder, name = os.path.split(os.path.abspath(path))
    return f"{convert(folder).decode()}/{name}"
