"""An archive's members as a tree of folders, whatever its format."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from lookonly._core.deadline import checkpoint
from lookonly._core.errors import LookError
from lookonly._fs.compression import WINDOW
from lookonly._fs.files import File
from lookonly._fs.folders import Folder, Link, Parts


class Member(NamedTuple):
    """A file in an archive.

    Attributes:
        open: Takes the archive, and the member's path and name. None for a symbolic link or special file.
        targets: For a hard link, the paths in the archive by which it leads to its data.
    """

    size: int
    offset: int
    open: Callable[[File, str, str], File] | None
    targets: tuple[Parts, ...] = ()


Listing = tuple[Iterator[tuple[str, Member | None]], str | None]
"""Each path with its member, or with None for a folder; and the paths' code page, if it was guessed."""

_Tree = dict[str, "_Tree | Member"]


class Contents(NamedTuple):
    tree: _Tree
    size: int
    code_page: str | None


class ArchiveFolder(Folder):
    def __init__(
        self, archive: File, tree: _Tree, path: str, parts: Parts, parent: Folder, nesting: int
    ) -> None:
        super().__init__(path, parts, parent, parent.denies)
        self.nesting = nesting
        self.is_sequential = archive.fd is None and archive.size > WINDOW
        self._archive = archive
        self._tree = tree
        self._top: Parts = parts
        self.remarks = parent.remarks
        if isinstance(parent, ArchiveFolder) and parent.nesting == nesting:
            self._top = parent._top

    def size_of(self, name: str) -> int | None:
        member = self._tree.get(name)
        return member.size if isinstance(member, Member) and not self._is_hidden(member) else None

    def offset_of(self, name: str) -> int:
        member = self._tree.get(name)
        return member.offset if isinstance(member, Member) else 0

    def peek(self, name: str, count: int) -> bytes | None:
        file = self.file_or_none(name)
        try:
            return file.read_at(0, count) if file else None
        except LookError:
            return None

    def _scan(self) -> list[tuple[str, str]]:
        return [(name, self._kind(node)) for name, node in self._tree.items()]

    def _kind(self, node: _Tree | Member) -> str:
        if isinstance(node, dict):
            return "folder"
        return "file" if node.open and not self._is_hidden(node) else "special"

    def _is_hidden(self, member: Member) -> bool:
        """Whether it is a hard link to what a deny rule hides, by its own name or a folder's."""
        return self.denies is not None and any(
            self.denies((*self._top, *target[: depth + 1]))
            for target in member.targets
            for depth in range(len(target))
        )

    def _open(self, name: str) -> File | Folder | Link:
        path, node = self.path_of(name), self._tree.get(name)
        if node is None:
            raise LookError("not_found", f"{path} does not exist.")
        if isinstance(node, dict):
            return ArchiveFolder(self._archive, node, path, (*self.parts, name), self, self.nesting)
        if node.open is None:
            raise LookError("denied", f"{path} is stored as a link or special file, which is never followed.")
        if self._is_hidden(node):
            raise LookError("denied", f"{path} leads to what a deny rule hides.")
        return node.open(self._archive, path, name)


def parts_of(path: str) -> Parts:
    return tuple(["__" if name == ".." else name for name in path.split("/") if name not in ("", ".")])


def arranged(listing: Listing) -> Contents:
    """Arrange members by path. Every one stays reachable: a clash of names gets `#2`, and `..` is `__`."""
    members, code_page = listing
    top: _Tree = {}
    count = 0
    for count, (path, member) in enumerate(members, 1):
        checkpoint("listing an archive", count)
        names = list(parts_of(path))
        last = names.pop() if member and names else "_"
        folder = top
        for name in names:
            while not isinstance(child := folder.setdefault(name, {}), dict):
                name += "#2"
            folder = child
        if member and last in folder:
            # As when it is unpacked, the name goes to the file that was added last.
            if isinstance(earlier := folder[last], Member):
                folder[last], member = member, earlier
            last = _free_name(folder, last)
        if member:
            folder[last] = member
    return Contents(top, count, code_page)


def _free_name(folder: _Tree, name: str) -> str:
    number = 2 if f"{name}#2" not in folder else len(folder) + 1
    while f"{name}#{number}" in folder:
        number += 1
    return f"{name}#{number}"


def damaged(file: File, kind: str, error: Exception | str) -> LookError:
    return LookError(
        "bad_format",
        f'{file.path} is a truncated or corrupt {kind} archive ({error}). mode="bytes" shows what is there.',
    )
