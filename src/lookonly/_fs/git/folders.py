"""A revision as a folder."""

import posixpath
import re
import stat

from lookonly._core.errors import LookError
from lookonly._core.properties import cached_property
from lookonly._core.wording import escape_name, size_text
from lookonly._fs.files import File, MemoryFile, SliceFile
from lookonly._fs.folders import Folder, Link
from lookonly._fs.git.index import LINK, SUBMODULE, TREE, Entry
from lookonly._fs.git.layout import Layout, decoded, parse_config, reach
from lookonly._fs.git.repository import STAGED, Commit, Repository, Tree

_KINDS = {TREE: "folder", SUBMODULE: "folder", LINK: "link"}
_LFS_POINTER = re.compile(
    rb"version https://git-lfs\.github\.com/spec/v1\n"
    rb"(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\nsize (\d{1,18})\n"
)


def lfs_pointer(data: bytes) -> tuple[str, int] | None:
    """Return the SHA-256 and size of the content that this stands for, if it is a Git LFS pointer."""
    pointer = _LFS_POINTER.match(data) if len(data) < 1024 else None
    return (pointer[1].decode(), int(pointer[2])) if pointer else None


class RevisionFolder(Folder):
    """Its `parts` are those of the same folder in the working tree, so the same deny rules hold in it.

    Attributes:
        commit: Its commit, or None for the index.
        id: Its tree's id.
        way: The names that lead to it from the top of its repository.
    """

    is_revision = True

    def __init__(
        self,
        repository: Repository,
        commit: Commit | None,
        id: bytes,
        path: str,
        above: Folder,
        name: str = "",
    ) -> None:
        """With a name, `above` is its parent. Without, it is the top of the working tree."""
        super().__init__(
            path, (*above.parts, name) if name else above.parts, above if name else None, above.denies
        )
        self.repository = repository
        self.commit = commit
        self.id = id
        self.sandbox = above.sandbox
        self.way: tuple[str, ...] = ()
        if not name:
            self._prefix = path
        elif isinstance(above, RevisionFolder) and above.repository is repository:
            self.way = (*above.way, name)

    @classmethod
    def top(cls, repository: Repository, commit: Commit | None, spelling: str) -> "RevisionFolder":
        """Open a commit, or the index. Paths in it begin with `spelling`."""
        work = repository.layout.top
        return cls(repository, commit, commit.tree if commit else STAGED, work.path_of(spelling + ":"), work)

    @cached_property
    def tree(self) -> Tree:
        """Its entries, denied ones included."""
        return self.repository.tree(self.id)

    def size_of(self, name: str) -> int | None:
        try:
            id = self.tree[name][1]
            size = self.repository.objects.size(id)
            pointer = lfs_pointer(self.repository.content(id)) if 120 < size < 200 else None
        except LookError:
            return None
        return pointer[1] if pointer else size

    def _scan(self) -> list[tuple[str, str]]:
        return [(name, _KINDS.get(stat.S_IFMT(mode), "file")) for name, (mode, _) in self.tree.items()]

    def _open(self, name: str) -> File | Folder | Link:
        path, entry = self.path_of(name), self.tree.get(name)
        if entry is None:
            raise LookError("not_found", f"{path} does not exist.")
        kind, id = stat.S_IFMT(entry[0]), entry[1]
        if kind == TREE:
            return RevisionFolder(self.repository, self.commit, id, path, self, name)
        if kind == SUBMODULE:
            inner = Repository(self._submodule(name, entry))
            commit = inner.commit(id)
            return RevisionFolder(inner, commit, commit.tree, path, self, name)
        if kind == LINK:
            target = decoded(self.repository.content(id))
            if posixpath.normpath(posixpath.join(*self.way, target)).partition("/")[0] in ("", ".."):
                raise LookError("denied", f"{path} is a link that leads out of its revision.")
            return Link(target)
        return open_blob(self.repository, id, path, name, self.commit.time if self.commit else 0)

    def _submodule(self, name: str, entry: Entry) -> Layout:
        """Find a submodule's repository where it is checked out, or else where git keeps it by name."""
        layout, path = self.repository.layout, "/".join((*self.way, name))
        work = reach(layout.top, path)
        if isinstance(work, Folder) and (checked_out := Layout.of(work)):
            return checked_out
        listing = self.repository.tree(self.commit.tree if self.commit else STAGED).get(".gitmodules")
        modules = parse_config(self.repository.content(listing[1]) if listing else b"")
        for section in modules.sections():
            if len(section) == 2 and decoded(dict(modules.items(section)).get(b"path", b"")) == path:
                kept = reach(layout.common, f"modules/{decoded(section[1])}")
                if isinstance(kept, Folder) and kept.parts[: len(layout.common.parts)] == layout.common.parts:
                    return Layout(kept, kept)
        raise LookError(
            "unavailable",
            f"{self.path_of(name)} is a submodule at commit {entry[1][:12].decode()}, which is not in this "
            f"clone. git submodule update --init {escape_name(path)} gets it.",
        )


def open_blob(repository: Repository, id: bytes, path: str, name: str, mtime: float = 0) -> File:
    """Open a file by its id. The caller has checked its path against the deny rules."""
    data = repository.content(id)
    pointer = lfs_pointer(data)
    if pointer is None:
        return MemoryFile(data, path, name, (repository.objects.key, id), mtime)
    digest, size = pointer
    stored = reach(repository.layout.common, f"lfs/objects/{digest[:2]}/{digest[2:4]}/{digest}")
    if not isinstance(stored, File) or stored.size != size:
        raise LookError(
            "unavailable",
            f"{path} is a Git LFS pointer to {size_text(size)} (sha256 {digest[:12]}) that is not in this "
            "clone. git lfs fetch gets it.",
        )
    file = SliceFile(stored, 0, size, path, name, mtime)
    file.packing = ("Git LFS",)
    return file
