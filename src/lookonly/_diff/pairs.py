"""Settles what a call to `diff` compares."""

from typing import NamedTuple

from lookonly._core.errors import LookError
from lookonly._core.wording import counted, escape_name, unescape_name
from lookonly._fs import File, Folder, Sandbox
from lookonly._fs.git.paths import place_of, revision_place
from lookonly._fs.git.places import Place
from lookonly._fs.git.repository import Commit, Repository
from lookonly._fs.git.revisions import Revisions

Located = tuple[Folder, File | Folder]

_UNDER_WAY = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_LOG": "bisect",
}


class Pair(NamedTuple):
    """Two paths. A `Place` need not exist, and None is the nothing before a first commit.

    Attributes:
        facts: For the header.
        preface: The notes that the reply begins with.
    """

    old: Place | Located | None
    new: Place | Located
    facts: tuple[str, ...] = ()
    preface: tuple[str, ...] = ()


def named_pair(sandbox: Sandbox, path: str, other: str) -> Pair:
    """Both must exist. Places in one repository are kept as such, because its ids spare us most reading."""
    located = [_located(sandbox, path), _located(sandbox, other)]
    if any(isinstance(node, Folder) and node.is_revision for _, node in located):
        try:
            old, new = (place_of(sandbox, each) for each in (path, other))
        except LookError:
            return Pair(located[0], located[1])
        is_one = old.repository.layout.top.parts == new.repository.layout.top.parts
        if is_one and old.way == new.way and old.revision is not None:
            return Pair(old, new)
    return Pair(located[0], located[1])


def implied_pair(sandbox: Sandbox, path: str) -> Pair:
    """A working path is compared with HEAD, a commit with its parent, and a range as git diff reads it."""
    place = place_of(sandbox, path)
    repository = place.repository
    if not place.commits:
        head = Revisions(repository).head()
        facts = tuple(_standing(repository, head)) if place.revision is None else ()
        return Pair(place.at(head, "HEAD") if head else None, place, facts)
    *others, commit = place.commits
    if others:
        bases = (
            repository.sides(others[0].id, commit.id)[2]
            if "..." in (place.revision or "")
            else [others[0].id]
        )
        if not bases:
            raise LookError(
                "not_found",
                f"the ends of {place.path} have no commit in common"
                f"{' in this shallow clone' if repository.shallow else ''}. Two dots compare them directly.",
            )
        return Pair(place.at(repository.commit(bases[0])), place.at(commit))
    parent = place.at(repository.commit(commit.parents[0])) if commit.parents else None
    return Pair(parent, place, preface=tuple(_introduction(repository, commit)))


def _located(sandbox: Sandbox, path: str) -> Located:
    try:
        return sandbox.locate(path)
    except LookError as error:
        try:
            place = error.kind == "not_found" and revision_place(sandbox.roots[0], unescape_name(path) + ":")
        except LookError:
            place = None
        if not place:
            raise
        return place.locate()


def _introduction(repository: Repository, commit: Commit) -> list[str]:
    story = repository.story(commit.id)
    lines = [f"commit {commit.id.decode()} · {story.author} <{story.email}> · {story.date}"]
    if len(commit.parents) > 1:
        lines.append(
            f"merge of {' and '.join(map(repository.short, commit.parents))}, compared with the first"
        )
    if commit.id in repository.shallow:
        lines.append("this shallow clone lacks its parent, so every file shows as added")
    return lines + [f"    {line}".rstrip() for line in story.message.splitlines()]


def _standing(repository: Repository, head: Commit | None) -> list[str]:
    """Return what git status says before its files."""
    revisions = Revisions(repository)
    branch = revisions.branch
    facts = [f"on branch {escape_name(branch)}" if branch else "HEAD detached"]
    if head is None:
        return [*facts, "no commits yet"]
    facts[0] += f" at {repository.short(head.id)}"
    if branch and (upstream := revisions.upstream(branch)):
        ahead, behind, _ = repository.sides(head.id, revisions.commit(upstream).id)
        if ahead or behind:
            facts.append(
                f"{counted(len(ahead), 'commit')} ahead of {escape_name(upstream)}, {len(behind):,} behind"
            )
    own = repository.layout.own
    return facts + [
        f"{work} in progress"
        for name, work in _UNDER_WAY.items()
        if own.stat_of(name) or revisions.exists(name)
    ]
