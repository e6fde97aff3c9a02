"""Handles on directories: the system calls beneath the sandbox. No method follows a link."""

import contextlib
import errno
import os
import stat
import sys
from collections.abc import Callable

from lookonly._fs.descriptors import acquire, close, is_alone, is_locked_here, release

_READ = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NOCTTY", 0)
# O_NONBLOCK: a name swapped for a FIFO after we looked would otherwise wait for a writer forever.
_READ |= getattr(os, "O_NONBLOCK", 0)
_LIST = os.O_RDONLY | getattr(os, "O_DIRECTORY", 0)
# O_PATH passes through a folder that may be entered but not listed.
_HOLD = _LIST | getattr(os, "O_PATH", 0)
_NAMES = "import os, sys; sys.stdout.buffer.write(os.fsencode('/'.join(os.listdir(int(sys.argv[1])))))"
# A colon would name a drive, or an alternate data stream.
_NOT_ON_WINDOWS = ':<>"|?*\\/' + "".join(map(chr, range(32)))


def is_link(status: os.stat_result) -> bool:
    """Whether this is a symbolic link or, on Windows, a junction."""
    return stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == 0xA0000003


class HeldDirectory:
    """A directory held open. Names resolve beneath the handle, whatever is renamed meanwhile."""

    def __init__(self, fd: int) -> None:
        self.fd = fd

    def lstat(self, name: str) -> os.stat_result:
        return os.lstat(name, dir_fd=self.fd)

    def readlink(self, name: str) -> str:
        return os.readlink(name, dir_fd=self.fd)

    def enter(self, name: str) -> "Directory":
        return HeldDirectory(_handle(name, os.O_NOFOLLOW, self.fd))

    def open(self, name: str) -> int:
        return acquire(name, _READ, self.fd)

    def scan(self) -> list[tuple[str, str]]:
        """Return each entry's name and kind."""
        # A descriptor of its own: listings that shared one would share its position.
        fd = acquire(".", _LIST, self.fd)
        alone = is_alone()
        try:
            return _scan(fd) if alone or not is_locked_here(fd) else self._scan_elsewhere(fd)
        finally:
            (close if alone else release)(fd)

    def _scan_elsewhere(self, fd: int) -> list[tuple[str, str]]:
        """List in another process: `scandir` closes a copy of the descriptor, which would drop our locks."""
        import subprocess

        command = [sys.executable, "-ISBc", _NAMES, str(fd)]
        child = subprocess.run(command, input=b"", capture_output=True, pass_fds=[fd], check=False)
        if child.returncode:
            raise OSError(errno.EIO, os.strerror(errno.EIO))
        kinds = {stat.S_IFREG: "file", stat.S_IFDIR: "folder", stat.S_IFLNK: "link"}
        entries = []
        for name in filter(None, os.fsdecode(child.stdout).split("/")):
            with contextlib.suppress(FileNotFoundError):
                entries.append((name, kinds.get(stat.S_IFMT(self.lstat(name).st_mode), "special")))
        return entries

    def __del__(self, is_finalizing: Callable[[], bool] = sys.is_finalizing) -> None:
        if not is_finalizing():  # by then our modules may be gone
            release(self.fd)


class NamedDirectory:
    """A directory on a system without `dir_fd`. Each opened file's final path is checked instead."""

    fd = None

    def __init__(self, path: str) -> None:
        self._path = path

    def lstat(self, name: str) -> os.stat_result:
        return os.lstat(self._checked(name))

    def readlink(self, name: str) -> str:
        return os.readlink(self._checked(name))

    def enter(self, name: str) -> "Directory":
        path = self._checked(name)
        _require_same(os.path.realpath(path), path)
        return NamedDirectory(path)

    def open(self, name: str) -> int:
        path = self._checked(name)
        if sys.platform == "win32":
            from lookonly._fs.windows import open_shared

            fd = open_shared(path)
        else:
            fd = acquire(path, _READ)
        try:
            _require_same(_final_path(fd), path)
        except OSError:
            release(fd)
            raise
        return fd

    def scan(self) -> list[tuple[str, str]]:
        entries = _scan(self._path)
        _require_same(os.path.realpath(self._path), self._path)
        return entries

    def _checked(self, name: str) -> str:
        _require_same(os.path.realpath(self._path), self._path)
        if sys.platform == "win32" and not set(name).isdisjoint(_NOT_ON_WINDOWS):
            raise FileNotFoundError(errno.ENOENT, "no file has such a name")
        return os.path.join(self._path, name)


Directory = HeldDirectory | NamedDirectory


def hold(path: str) -> Directory:
    """Open a root by its real path."""
    if os.open in os.supports_dir_fd:
        return HeldDirectory(_handle(path, 0, None))
    if not stat.S_ISDIR(os.stat(path).st_mode):
        raise NotADirectoryError(errno.ENOTDIR, os.strerror(errno.ENOTDIR))
    return NamedDirectory(path)


def _handle(name: str, flags: int, dir_fd: int | None) -> int:
    if hasattr(os, "O_PATH"):  # closing such a descriptor drops no lock
        return os.open(name, _HOLD | flags, dir_fd=dir_fd)
    return acquire(name, _HOLD | flags, dir_fd)


def _scan(directory: int | str) -> list[tuple[str, str]]:
    with os.scandir(directory) as entries:
        return [
            (entry.name, "file" if entry.is_file(follow_symlinks=False) else _other_kind(entry))
            for entry in entries
        ]


def _other_kind(entry: os.DirEntry[str]) -> str:
    if sys.platform == "win32" and is_link(entry.stat(follow_symlinks=False)):
        return "link"
    return "folder" if entry.is_dir(follow_symlinks=False) else "link" if entry.is_symlink() else "special"


def _require_same(final: str, expected: str) -> None:
    if os.path.normcase(final) != os.path.normcase(expected):
        raise OSError(errno.ELOOP, "reached through a link")


def _final_path(fd: int) -> str:
    if sys.platform != "win32":
        return os.readlink(f"/proc/self/fd/{fd}")
    import ctypes
    import msvcrt

    buffer = ctypes.create_unicode_buffer(32768)
    handle = ctypes.c_void_p(msvcrt.get_osfhandle(fd))
    if not ctypes.windll.kernel32.GetFinalPathNameByHandleW(handle, buffer, len(buffer), 0):
        raise ctypes.WinError()
    return buffer.value
