"""What differs between two revisions, or between one and the working tree."""

import hashlib
import stat
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lookonly._core.deadline import checkpoint
from lookonly._core.errors import LookError
from lookonly._core.limits import WHOLE_FILE_BYTES
from lookonly._fs.files import File
from lookonly._fs.folders import Folder, Link, Parts
from lookonly._fs.git.attributes import Attributes
from lookonly._fs.git.folders import lfs_pointer
from lookonly._fs.git.index import (
    ASSUMED_UNCHANGED,
    CONFLICT,
    EXECUTABLE,
    INTENT_TO_ADD,
    LINK,
    PLAIN,
    SUBMODULE,
    TREE,
    Entry,
    Staged,
)
from lookonly._fs.git.layout import Layout, encoded
from lookonly._fs.git.repository import Repository, Tree
from lookonly._fs.git.revisions import Revisions
from lookonly._fs.ignore import IgnoreRules

UNREAD = b""
"""In place of the id of a file whose content was not hashed."""

_MOST_LEVELS = 200


class Change(NamedTuple):
    """One path that differs.

    Attributes:
        path: The names that lead to it.
        state: For a working file, how it stands with the index, in the words of git status.
        origin: The path that it had, if it was renamed.
    """

    path: Parts
    old: Entry | None
    new: Entry | None
    state: str = ""
    origin: Parts | None = None


def tree_changes(
    repository: Repository, old: Entry | None, new: Entry | None, path: Parts = ()
) -> Iterator[Change]:
    """Compare two entries of a revision at `path`. What is denied is in neither."""
    if old == new or _is_denied(repository, path):
        return
    checkpoint("comparing revisions")
    (before, old), (after, new) = _split(repository, old), _split(repository, new)
    if old != new:
        yield Change(path, old, new)
    for name in {name for name, _ in before.items() ^ after.items()}:
        _require_shallow(path)
        yield from tree_changes(repository, before.get(name), after.get(name), (*path, name))


class Status:
    """Compares a revision with the working tree, trusting the index's stamps as git does.

    Attributes:
        unreadable: What could not be looked at, and so may differ too.
    """

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._layout = layout = repository.layout
        self._attributes = Attributes(layout)
        self._folds_names = layout.is_on("core", "ignorecase") or layout.is_on("core", "precomposeunicode")
        self.unreadable: list[str] = []

    def changes(self, tree: bytes | None, only: Sequence[str] = ()) -> Iterator[Change]:
        """Yield what differs from a top tree, at or under the path `only`."""
        before = self._repository.tree(tree) if tree else {}
        rules = IgnoreRules(as_git=True)
        return self._visit(self._layout.top, (), before, self._repository.index.get("", {}), rules, only)

    def _visit(
        self,
        folder: Folder | None,
        path: Parts,
        tree: Tree,
        index: dict[str, Staged],
        rules: IgnoreRules,
        only: Sequence[str],
    ) -> Iterator[Change]:
        checkpoint("comparing the working tree")
        _require_shallow(path)
        listing = dict(folder.entries()) if folder else {}
        names = listing.keys() | index.keys() | tree.keys()
        if only:
            names &= {only[0]}
        spellings: dict[str, str] = {}
        if folder is not None:
            rules = rules.with_those_of(folder, listing)
            if self._folds_names:
                spellings = _spellings(listing, index)
                names -= {*spellings.values()}
            unsure = [(name, kind) for name, kind in listing.items() if kind == "folder" or name not in index]
            for name in rules.ignored_among(unsure) - {*spellings.values()}:
                listing.pop(name, None)
            names -= _untouched(folder, names & listing.keys(), tree, index)
        for name in names:
            here, on_disk = (*path, name), spellings.get(name, name)
            if on_disk not in listing and _is_denied(self._repository, here):
                continue
            staged, kind = index.get(name), listing.get(on_disk)
            try:
                node = folder.open(on_disk) if folder and kind not in (None, "special") else None
                yield from self._compare(folder, node, here, tree.get(name), staged, rules, only[1:])
            except LookError as error:
                if error.kind not in ("denied", "not_found"):  # or it went after it was listed
                    raise
                self.unreadable.append(self._layout.top.path_of("/".join(here)))

    def _compare(
        self,
        folder: Folder | None,
        node: File | Folder | Link | None,
        path: Parts,
        old: Entry | None,
        staged: Staged | None,
        rules: IgnoreRules,
        only: Sequence[str],
    ) -> Iterator[Change]:
        entry, _, flags = staged or (None, None, 0)
        if (
            entry and entry[0] == TREE and entry[1]
        ):  # a sparse index holds a whole folder that is not checked out
            yield from (
                each._replace(state="staged") for each in tree_changes(self._repository, old, entry, path)
            )
            return
        below, old = _split(self._repository, old)
        index = self._repository.index.get("/".join(path) + "/", {})
        entry = None if index else entry
        new, remark = None, ""
        if flags & ASSUMED_UNCHANGED:
            new = entry
        elif isinstance(node, Folder) and not index and (entry or node.stat_of(".git")):
            new, remark = self._submodule(node, entry)
        elif folder is not None and node is not None and not isinstance(node, Folder):
            new = self._entry_of(folder, node, path, entry, old)
        inside = node if isinstance(node, Folder) and new is None else None
        if below or index or inside:
            yield from self._visit(inside, path, below, index, rules.beneath(path[-1]), only)
        if not only and (not old == entry == new or flags & (CONFLICT | INTENT_TO_ADD) or remark):
            yield Change(path, old, new, remark or _state(old, entry, new, flags))

    def _entry_of(
        self, folder: Folder, node: File | Link, path: Parts, staged: Entry | None, old: Entry | None
    ) -> Entry:
        """Return what git would stage for a working file."""
        if isinstance(node, Link):
            target = encoded(node.target)
            return LINK, self._id_of([target], len(target))
        status = folder.stat_of(node.name)
        mode = EXECUTABLE if status and status.st_mode & stat.S_IXUSR else PLAIN
        known = staged or old
        if known is None:
            return mode, UNREAD
        if known[0] == LINK:
            mode = mode if self._layout.is_on("core", "symlinks", True) else LINK
        elif mode != known[0] != SUBMODULE and not self._layout.is_on("core", "filemode", True):
            mode = known[0]
        memo = self._repository.objects.memo
        id = memo.get(node.key) or memo.put(node.key, self._id_of(node.blocks(), node.size), 400)
        if id != known[1] and known[0] != SUBMODULE and self._is_checkout_of(node, path, known[1]):
            id = known[1]
        return mode, id

    def _is_checkout_of(self, file: File, path: Parts, id: bytes) -> bool:
        """Whether git made this file from that object, by converting its line ends or through Git LFS."""
        if self._attributes.of(path).get("filter") == "lfs":
            pointer = lfs_pointer(self._repository.content(id))
            if pointer and pointer[1] == file.size:
                digest = hashlib.sha256()
                for block in file.blocks():
                    digest.update(block)
                return digest.hexdigest() == pointer[0]
        elif (
            b"\r\n" in file.head
            and file.size < WHOLE_FILE_BYTES
            and self._attributes.converts_line_ends(path)
        ):
            data = file.read_all().replace(b"\r\n", b"\n")
            return self._id_of([data], len(data)) == id
        return False

    def _id_of(self, blocks: Iterator[bytes] | list[bytes], size: int) -> bytes:
        digest = hashlib.new("sha1" if self._layout.id_size == 20 else "sha256", usedforsecurity=False)
        digest.update(b"blob %d\0" % size)
        for block in blocks:
            digest.update(block)
        return digest.hexdigest().encode()

    def _submodule(self, folder: Folder, staged: Entry | None) -> tuple[Entry | None, str]:
        """Return the entry for a folder that may be a repository of its own, and a remark if it is dirty."""
        layout = Layout.of(folder)
        if layout is None:
            return (staged if staged and staged[0] == SUBMODULE else None), ""
        inner = Repository(layout)
        head = Revisions(inner).head()
        entry = (SUBMODULE, head.id if head else UNREAD)
        is_dirty = staged and any(Status(inner).changes(head.tree if head else None))
        return entry, "with uncommitted changes" if is_dirty else ""


def _untouched(folder: Folder, names: set[str], tree: Tree, index: dict[str, Staged]) -> set[str]:
    """Return the files that are the same in the tree, in the index and, by their stamps, on disk."""
    untouched = set()
    for name in names & index.keys():
        entry, stamp, _ = index[name]
        status = stamp and entry[0] != SUBMODULE and entry == tree.get(name) and folder.stat_of(name)
        if status and (status.st_mtime_ns, status.st_ctime_ns, status.st_size & 0xFFFFFFFF) == stamp:
            untouched.add(name)
    return untouched


def _state(old: Entry | None, staged: Entry | None, new: Entry | None, flags: int) -> str:
    if flags & CONFLICT:
        return "unmerged"
    if staged is None and new is not None:
        return "untracked" if old is None else "deletion staged, now untracked"
    if staged == old or flags & INTENT_TO_ADD:
        return "not staged"
    return "staged" if staged == new else "staged, then changed again"


def _spellings(listing: dict[str, str], index: dict[str, Staged]) -> dict[str, str]:
    """Map tracked names to how the disk spells them, on a file system that folds case or accents."""

    def folded(name: str) -> str:
        return unicodedata.normalize("NFC", name).lower()

    strays = {folded(name): name for name in listing.keys() - index.keys()}
    return {name: strays[folded(name)] for name in index.keys() - listing.keys() if folded(name) in strays}


def _split(repository: Repository, entry: Entry | None) -> tuple[Tree, Entry | None]:
    """Return what lies under an entry, and the entry itself unless it is a folder."""
    return (repository.tree(entry[1]), None) if entry and entry[0] == TREE else ({}, entry)


def _is_denied(repository: Repository, path: Parts) -> bool:
    top = repository.layout.top
    return bool(path and top.denies and top.denies((*top.parts, *path)))


def _require_shallow(path: Parts) -> None:
    if len(path) > _MOST_LEVELS:
        raise LookError("too_large", f"folders nest over {_MOST_LEVELS} levels deep. Give a narrower path.")
