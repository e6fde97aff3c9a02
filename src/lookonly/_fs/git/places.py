"""A path in a repository."""

import re
from typing import NamedTuple

from lookonly._core.errors import LookError
from lookonly._fs.files import File
from lookonly._fs.folders import Folder, Parts
from lookonly._fs.git.folders import RevisionFolder
from lookonly._fs.git.repository import Commit, Repository
from lookonly._fs.git.revisions import Revisions

_RANGE = re.compile(r"(.*?)(\.\.\.?)(.*)")


class Place(NamedTuple):
    """A path that need not exist.

    Attributes:
        revision: As it was spelled: empty for the index, and None for the working tree.
        way: The names that lead to it from the top.
        commits: The one that the revision names, or the two ends of a range.
    """

    repository: Repository
    revision: str | None
    way: Parts
    commits: tuple[Commit, ...] = ()

    def checked(self) -> "Place":
        """Look up the revision's commits."""
        ends = _RANGE.fullmatch(self.revision or "")
        names = (ends[1] or "HEAD", ends[3] or "HEAD") if ends else filter(None, [self.revision])
        return self._replace(commits=tuple(map(Revisions(self.repository).commit, names)))

    def at(self, commit: Commit, spelling: str | None = None) -> "Place":
        """Return the same path in a commit."""
        return self._replace(revision=spelling or self.repository.short(commit.id), commits=(commit,))

    @property
    def path(self) -> str:
        top, inner = self.repository.layout.top, "/".join(self.way)
        if self.revision is None:
            return top.path_of(inner) if inner else top.path
        return top.path_of(f"{self.revision}:{inner}")

    def top(self) -> Folder:
        if self.revision is None:
            return self.repository.layout.top
        if len(self.commits) > 1:
            raise LookError(
                "bad_argument",
                f"{self.path} is a range, which only diff and history take. Name one end of it.",
            )
        return RevisionFolder.top(self.repository, next(iter(self.commits), None), self.revision)

    def locate(self) -> tuple[Folder, File | Folder]:
        return self.top().locate("/".join(self.way))
