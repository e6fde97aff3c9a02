"""Open folders: what they hold, and the way to each entry."""

import errno
import os
import stat
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self

from lookonly._core.errors import LookError
from lookonly._core.limits import ARCHIVE_DEPTH
from lookonly._core.wording import escape_name
from lookonly._fs.descriptors import close, is_alone, release
from lookonly._fs.directories import Directory, HeldDirectory, is_link
from lookonly._fs.files import File, adopt, pread

if TYPE_CHECKING:
    from lookonly._fs.sandbox import Sandbox

Parts = tuple[str, ...]
"""An absolute path, split at its separators."""

Denies = Callable[[Parts], bool]


class Hidden(LookError):
    """A deny rule matches the name, whether or not there is such a file."""

    def __init__(self, path: str) -> None:
        super().__init__("denied", f"{path} matches a deny rule of the operator.")

    def __reduce__(self) -> tuple[Any, ...]:
        return LookError, (self.kind, self.message)


class Folder:
    """A folder on disk, in an archive or in an object store. What the operator denies is not in it.

    Attributes:
        path: How replies show the folder, and how tools accept it.
        parts: Its real absolute path.
        parent: The folder above, or None for a root.
        sandbox: Gives the sandbox that it lies in. A weak reference, so that handles close when dropped.
        fd: The descriptor, if this is a folder on disk and the system has such.
        is_revision: Whether it lies in a revision of a git repository.
        nesting: How many archives it lies in.
        is_sequential: Whether its files are cheap to read only in the order of `offset_of`.
        is_remote: Whether each read and listing is a round trip, which `prefetch` can begin early.
        remarks: What a header should say of it, such as the guessed code page of its names.
    """

    fd: int | None = None
    is_revision = False
    nesting = 0
    is_sequential = False
    is_remote = False
    remarks: tuple[str, ...] = ()

    def __init__(self, path: str, parts: Parts, parent: "Folder | None", denies: Denies | None) -> None:
        self.path = path
        self.parts = parts
        self.parent = parent
        self.denies = denies
        self.sandbox: Callable[[], Sandbox | None] = parent.sandbox if parent else lambda: None
        self._prefix = "" if path == "." else path.rstrip("/") + "/"

    def entries(self) -> list[tuple[str, str]]:
        """Return names and kinds ("file", "folder", "link", "special"), by name."""
        entries = sorted(self._scan())
        if self.denies is None:
            return entries
        return [entry for entry in entries if not self.denies((*self.parts, entry[0]))]

    def some_names(self) -> list[str]:
        """Return names to suggest for a missing one: all, unless that would be slow."""
        return [name for name, _ in self.entries()]

    def path_of(self, name: str) -> str:
        return self._prefix + escape_name(name)

    def open(self, name: str) -> "File | Folder | Link":
        """Open one entry, without following it if it is a link."""
        if self.denies is not None and self.denies((*self.parts, name)):
            raise Hidden(self.path_of(name))
        node = self._open(name)
        if isinstance(node, File):
            node.sibling = self._sibling
        return node

    def locate(self, path: str) -> tuple["Folder", "File | Folder"]:
        """Resolve an unescaped path from here, within the sandbox."""
        if (sandbox := self.sandbox()) is None:
            raise LookError("unavailable", "the toolkit is closed.")
        return sandbox.follow(path, self)

    def file_or_none(self, name: str) -> File | None:
        """Open an entry if it is a readable regular file."""
        try:
            node = self.open(name)
        except LookError:
            return None
        return node if isinstance(node, File) else None

    def _sibling(self, name: str) -> File | None:
        try:
            node = self.open(name)
        except LookError as error:
            if error.kind in ("not_found", "bad_argument"):  # or a name too long to exist
                return None
            raise
        if isinstance(node, Link):
            raise LookError("denied", f"{self.path_of(name)} is a link.")
        return node if isinstance(node, File) else None

    def nesting_inside(self, archive: File) -> int:
        """Return the `nesting` of what an archive or email in this folder holds, within the limit."""
        if self.nesting >= ARCHIVE_DEPTH:
            raise LookError(
                "too_large", f"{archive.path} is past the limit of {ARCHIVE_DEPTH} nested archives."
            )
        return self.nesting + 1

    def size_of(self, name: str) -> int | None:
        """Return the size of a listed file, or None if it has gone."""
        raise NotImplementedError

    def stat_of(self, name: str) -> os.stat_result | None:
        """Return the status of a listed entry on disk; None anywhere else, or if it has gone."""
        return None

    def offset_of(self, name: str) -> int:
        """Return where a listed file lies in its archive."""
        return 0

    def peek(self, name: str, count: int) -> bytes | None:
        """Return the first bytes of a listed file at the least cost, or None if `open` must be used."""
        return None

    def prefetch(self, name: str) -> None:
        """Hear that a listed file will soon be read, or a listed folder entered."""

    def _scan(self) -> list[tuple[str, str]]:
        raise NotImplementedError

    def _open(self, name: str) -> "File | Folder | Link":
        raise NotImplementedError

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Nothing to do: the handle closes when the last folder beneath it is dropped."""


class Link:
    """A symbolic link, for the sandbox to resolve."""

    def __init__(self, target: str) -> None:
        self.target = target


class DiskFolder(Folder):
    def __init__(
        self, directory: Directory, path: str, parts: Parts, parent: Folder | None, denies: Denies | None
    ) -> None:
        super().__init__(path, parts, parent, denies)
        self._directory = directory
        self.fd = directory.fd

    @classmethod
    def of_descriptor(cls, fd: int) -> "DiskFolder":
        """Take over the handle of a folder that another process has listed."""
        return cls(HeldDirectory(fd), ".", (), None, None)

    def size_of(self, name: str) -> int | None:
        status = self.stat_of(name)
        return status and status.st_size

    def stat_of(self, name: str) -> os.stat_result | None:
        try:
            return self._directory.lstat(name)
        except OSError:
            return None

    def peek(self, name: str, count: int) -> bytes | None:
        try:
            fd = self._directory.open(name)
        except OSError:
            return None
        try:
            return pread(fd, count, 0)
        except OSError:
            return None
        finally:
            (close if is_alone() else release)(fd)

    def _scan(self) -> list[tuple[str, str]]:
        try:
            return self._directory.scan()
        except OSError as error:
            raise _explained(error, self.path) from None

    def _open(self, name: str) -> File | Folder | Link:
        path = self.path_of(name)
        try:
            # Looking first keeps us from opening a device or FIFO, which can have effects of its own.
            status = self._directory.lstat(name)
            mode = status.st_mode
            if is_link(status):
                return Link(self._directory.readlink(name))
            if stat.S_ISDIR(mode):
                return DiskFolder(self._directory.enter(name), path, (*self.parts, name), self, self.denies)
            if stat.S_ISREG(mode):
                fd = self._directory.open(name)
                status = os.fstat(fd)
                if stat.S_ISREG(mode := status.st_mode):
                    return adopt(fd, status, path, name)
                release(fd)
        except OSError as error:
            raise _explained(error, path) from None
        kind = "FIFO" if stat.S_ISFIFO(mode) else "socket" if stat.S_ISSOCK(mode) else "device"
        raise LookError("denied", f"{path} is a {kind}. Only regular files and folders can be read.")


def _explained(error: OSError, path: str) -> LookError:
    if error.errno == errno.ENOENT:
        return LookError("not_found", f"{path} does not exist.")
    if error.errno in (errno.EACCES, errno.EPERM):
        return LookError("denied", f"the system does not permit this user to read {path}.")
    if error.errno == errno.ENAMETOOLONG:
        return LookError("bad_argument", "a name in the path is longer than the file system allows.")
    if error.errno in (errno.ELOOP, errno.ENOTDIR, errno.EINVAL):
        return LookError("denied", f"{path} was replaced while it was being opened. Try again.")
    return LookError("unavailable", f"{path} could not be opened: {error.strerror}.")
