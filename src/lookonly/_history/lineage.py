"""Follows a path back through commits, across renames and merges, as git log and git blame do."""

import heapq
from collections.abc import Callable, Iterator
from itertools import count
from typing import Generic, NamedTuple, TypeVar

from lookonly._core.deadline import checkpoint
from lookonly._core.errors import LookError
from lookonly._diff.folders import FolderDiff
from lookonly._diff.sides import Side, has_text
from lookonly._formats.recognition import view_of
from lookonly._fs.folders import Parts
from lookonly._fs.git.folders import RevisionFolder, open_blob
from lookonly._fs.git.index import SUBMODULE, TREE, Entry
from lookonly._fs.git.repository import Commit, Repository
from lookonly._fs.git.status import Change, tree_changes
from lookonly._views.view import View

T = TypeVar("T")


class Version(NamedTuple):
    """A path as one commit has it. With no entry, the commit lacks it."""

    commit: Commit
    path: Parts
    entry: Entry | None

    @property
    def is_file(self) -> bool:
        return self.entry is not None and self.entry[0] not in (TREE, SUBMODULE)

    @property
    def id(self) -> bytes | None:
        return self.entry and self.entry[1]


class Frontier(Generic[T]):
    """The versions that a walk has yet to visit, newest first, each with what the walk carries to it."""

    def __init__(self, join: Callable[[T, T], T]) -> None:
        self._join = join
        self._queue: list[tuple[int, int, Version]] = []
        self._carried: dict[tuple[bytes, Parts], T] = {}
        self._order = count()

    def add(self, version: Version, carried: T) -> None:
        key = version.commit.id, version.path
        if key in self._carried:
            carried = self._join(self._carried[key], carried)
        else:
            heapq.heappush(self._queue, (-version.commit.time, next(self._order), version))
        self._carried[key] = carried

    def __iter__(self) -> Iterator[tuple[Version, T]]:
        while self._queue:
            checkpoint("going back through commits (a range such as HEAD~500..:PATH is quicker)")
            version = heapq.heappop(self._queue)[2]
            yield version, self._carried.pop((version.commit.id, version.path))


class Lineage:
    """The caller checks the first path against the deny rules. A rename from a denied one is not followed."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self.unreadable: set[str] = set()
        self._finders: dict[Parts, Callable[[bytes], Entry | None]] = {}

    def version(self, commit: Commit, path: Parts) -> Version:
        if path not in self._finders:
            self._finders[path] = self.repository.finder(path)
        return Version(commit, path, self._finders[path](commit.tree))

    def parents(self, version: Version) -> list[Version]:
        """Return the path in each parent, or in just one that has it unchanged."""
        found = []
        for id in version.commit.parents:
            found.append(parent := self.version(self.repository.commit(id), version.path))
            if parent.entry == version.entry:
                return [parent]
        if version.is_file:
            found = [parent if parent.entry else self._renamed(parent, version) for parent in found]
        return found

    def view(self, version: Version) -> View:
        assert version.entry is not None
        path = self.repository.layout.top.path_of(
            f"{self.repository.short(version.commit.id)}:{'/'.join(version.path)}"
        )
        return view_of(open_blob(self.repository, version.entry[1], path, version.path[-1]))

    def side(self, version: Version, part: str | None = None) -> Side:
        """Return what `read` shows of a version: nothing if it lacks the file or the part."""
        if not version.is_file:
            return Side(None)
        view = self.view(version)
        try:
            return Side(view, view.compared(part) if has_text(view) else ())
        except LookError as error:
            if error.kind != "bad_argument":
                raise
            return Side(None)

    def with_renames(self, old: Commit, new: Commit, changes: list[Change]) -> list[Change]:
        before, after = (RevisionFolder.top(self.repository, commit, "") for commit in (old, new))
        return FolderDiff(before, after, changes).changes

    def _renamed(self, parent: Version, version: Version) -> Version:
        changes = tree_changes(self.repository, (TREE, parent.commit.tree), (TREE, version.commit.tree))
        candidates = [change for change in changes if not change.new or change.path == version.path]
        for change in self.with_renames(parent.commit, version.commit, candidates):
            if change.origin:
                return Version(parent.commit, change.origin, change.old)
        return parent
