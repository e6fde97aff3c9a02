"""Which files differ between two folders, and how each does."""

import hashlib
from collections.abc import Iterable, Iterator
from itertools import chain

from lookonly._core.errors import LookError
from lookonly._core.limits import MB
from lookonly._core.wording import escape_name, size_text
from lookonly._diff.files import compare_views, same_bytes
from lookonly._diff.renames import with_renames
from lookonly._diff.sides import Comparison
from lookonly._formats.opening import view_or_archive
from lookonly._fs import File, Folder, MemoryFile
from lookonly._fs.folders import Link, Parts
from lookonly._fs.git.index import EXECUTABLE, LINK, PLAIN, SUBMODULE, Entry
from lookonly._fs.git.layout import encoded
from lookonly._fs.git.status import UNREAD, Change
from lookonly._fs.walk import Omissions, Walk
from lookonly._views.view import TextView, View

_LARGEST_RENAMED = 4 * MB  # a larger file counts as renamed only if it is unchanged
_MODES = {PLAIN: "file", EXECUTABLE: "executable", LINK: "link", SUBMODULE: "submodule"}


class FolderDiff:
    """The changes between two folders. Their paths lead from these; None is a folder that is not there."""

    def __init__(
        self, old: Folder | None, new: Folder | None, changes: Iterable[Change], prefix: str = ""
    ) -> None:
        """`prefix` goes before each path that is shown."""
        self._old = old
        self._new = new
        self._prefix = prefix
        self.changes = with_renames(changes, self._content)

    def label(self, path: Parts) -> str:
        return self._prefix + escape_name("/".join(path))

    def kind(self, change: Change) -> str:
        """Say what happened to a file, in git's words."""
        if change.origin:
            kind = f"renamed from {self.label(change.origin)}"
        elif change.old and change.new:
            kind = "modified" if change.old != change.new or change.new[1] == UNREAD else ""
        else:
            kind = "deleted" if change.old else "added" if change.new and change.state != "untracked" else ""
        if change.old and change.new and change.old[0] != change.new[0]:
            kind += f" ({_MODES.get(change.old[0], 'file')} → {_MODES.get(change.new[0], 'file')})"
        return ", ".join(filter(None, (kind, change.state)))

    def compare(self, change: Change, context: int) -> Comparison:
        """A file that cannot be compared says why, and does not hide the others."""
        ids = [entry[1] if entry else None for entry in (change.old, change.new)]
        if SUBMODULE in [entry[0] for entry in (change.old, change.new) if entry]:
            return Comparison(
                "repository at " + " → ".join(dict.fromkeys(id[:12].decode() for id in ids if id))
            )
        if ids[0] == ids[1] != UNREAD:
            return Comparison("")
        try:
            old = self._view(self._old, change.origin or change.path, change.old)
            new = self._view(self._new, change.path, change.new)
            return self._compare(old, new, context)
        except LookError as error:
            return Comparison("not compared", [(None, error.message)])

    def _compare(self, old: View | Folder | None, new: View | Folder | None, context: int) -> Comparison:
        if isinstance(old, Folder) or isinstance(new, Folder):
            if isinstance(old, Folder) and isinstance(new, Folder):
                return Comparison(
                    "archive", [(None, f'diff path="{old.path}" other="{new.path}" looks inside')]
                )
            return Comparison("archive")
        if old and new and same_bytes(old.file, new.file):
            return Comparison("")
        if (lone := None if old and new else old or new) and not isinstance(lone, TextView):
            return Comparison(f"{lone.kind} {size_text(lone.file.size)}")
        found = compare_views(old, new, None, context)
        for view in filter(None, (old, new)):
            view.file.verify()
        return found

    def _view(self, top: Folder | None, path: Parts, entry: Entry | None) -> View | Folder | None:
        return view_or_archive(*_open(top, path)) if top and entry else None

    def _content(self, change: Change) -> bytes | None:
        top, entry = (self._old, change.old) if change.old else (self._new, change.new)
        try:
            file = _open(top, change.path)[0] if top and entry else None
            return file.read_all() if file and file.size <= _LARGEST_RENAMED else None
        except LookError:
            return None


def plain_changes(old: Folder | None, new: Folder | None, omissions: Omissions) -> Iterator[Change]:
    """Compare any two folders by the bytes of their files, under their ignore rules."""
    before, after = (_listing(top, omissions) if top else {} for top in (old, new))
    if old is None or new is None:
        yield from (Change(path, before.get(path), after.get(path)) for path in before | after)
        return
    for path in filter(before.__contains__, after):
        try:
            if before[path] == after[path] and same_bytes(_open(old, path)[0], _open(new, path)[0]):
                continue
        except LookError:
            omissions.add("unreadable", "that could not be read", new.path_of("/".join(path)))
            continue
        yield Change(path, before[path], after[path])
    # In the order of the walk, which for a compressed archive is the only cheap one.
    removed = dict.fromkeys(path for path in before if path not in after)
    added = [path for path in after if path not in before]
    for path in chain(removed, added):
        top, entry = (old, before[path]) if path in removed else (new, after[path])
        if removed and added:
            entry = entry[0], _digest(top, path)
        yield Change(path, entry, None) if path in removed else Change(path, None, entry)


def _listing(top: Folder, omissions: Omissions) -> dict[Parts, Entry]:
    found = {}
    for folder, name, kind in Walk(top, folders=False, omissions=omissions):
        if kind == "special":
            omissions.add("unreadable", "that could not be read", folder.path_of(name))
        else:
            found[*folder.parts[len(top.parts) :], name] = (LINK if kind == "link" else PLAIN, UNREAD)
    return found


def _digest(top: Folder, path: Parts) -> bytes:
    digest = hashlib.sha256()
    try:
        for block in _open(top, path)[0].blocks():
            digest.update(block)
    except LookError:
        return UNREAD
    return digest.hexdigest().encode()


def _open(top: Folder, path: Parts) -> tuple[File, Folder]:
    """Open a file, and its folder. A link is not followed: as in git, its content is its target."""
    folder, name = top, path[-1]
    for step in path[:-1]:
        below = folder.open(step)
        if not isinstance(below, Folder):
            raise LookError("unavailable", f"{folder.path_of(step)} is no longer a folder. Try again.")
        folder = below
    node = folder.open(name)
    if isinstance(node, Link):
        # A target that is outside or denied has a name that no reply may hold.
        try:
            folder.locate(name)
            target = encoded(node.target)
        except LookError:
            raise LookError(
                "denied", f"{folder.path_of(name)} is a link whose target is not readable."
            ) from None
        node = MemoryFile(target + b"\n", folder.path_of(name), "link", ("link", target))
    if not isinstance(node, File):
        raise LookError("unavailable", f"{folder.path_of(name)} is no longer a file. Try again.")
    return node, folder
