"""From a revision as git spells it, such as `origin/main~2`, to a commit."""

import re
from collections.abc import Iterator

from dulwich.refs import check_ref_format

from lookonly._core.deadline import checkpoint
from lookonly._core.errors import LookError, did_you_mean
from lookonly._core.limits import MB
from lookonly._core.wording import counted, escape_name, listed, shortened
from lookonly._fs.git.layout import decoded, encoded
from lookonly._fs.git.refs import Refs
from lookonly._fs.git.repository import Commit, Repository

_SPELLING = re.compile(r"([^~^]*?)(?:@\{([^}]*)\})?((?:[~^]\d{0,9}|\^\{(?:commit|tree|)\})*)")
_STEP = re.compile(r"([~^])(\d*+)(?!\{)")
_ID = re.compile(rb"[0-9a-f]{40}(?:[0-9a-f]{24})?\b")
_SHORT_ID = re.compile(r"(?:.+-g)?([0-9a-fA-F]{4,64})")  # also as git describe ends
_PLACES = ("{}", "refs/{}", "refs/tags/{}", "refs/heads/{}", "refs/remotes/{}", "refs/remotes/{}/HEAD")
_MOST_HOPS = 10


class Revisions:
    """A repository's refs, and what can be spelled with them. Only a commit can be named."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._layout = repository.layout
        self._refs = Refs(repository.layout)

    @property
    def branch(self) -> str | None:
        """The branch that is checked out."""
        _, found, name = decoded(self._refs.value("HEAD")).strip().partition("ref: refs/heads/")
        return name if found else None

    def head(self) -> Commit | None:
        """Return the commit that is checked out, or None before the first."""
        id = self._ref("HEAD")
        return self._peeled(id, "HEAD") if id else None

    def commit(self, revision: str) -> Commit:
        spelling = _SPELLING.fullmatch(revision)
        if spelling is None:
            raise self._unknown(revision)
        name, at, steps = spelling.groups()
        id = self._named("HEAD" if name == "@" else name) if at is None else self._logged(name, at)
        if id is None:
            raise self._unknown(revision, name)
        commit = self._peeled(id, revision)
        for sign, digits in _STEP.findall(steps):
            number = int(digits or 1)
            parent, times = (0, number) if sign == "~" else (number - 1, min(number, 1))
            for _ in range(times):
                checkpoint("going back through commits")
                if parent >= len(commit.parents):
                    raise self._no_parent(revision, commit)
                commit = self._repository.commit(commit.parents[parent])
        return commit

    def exists(self, name: str) -> bool:
        return self._ref(name) is not None

    def upstream(self, branch: str) -> str | None:
        """Name the branch that this one tracks, if that exists."""
        remote, merged = (self._layout.setting("branch", branch, key) for key in ("remote", "merge"))
        if remote is None or merged is None:
            return None
        name = ("" if remote == "." else remote + "/") + merged.removeprefix("refs/heads/")
        return name if self._full_name(name) else None

    def _named(self, name: str) -> bytes | None:
        # As in git, a whole id outranks a ref, and a ref outranks a short id.
        if not _ID.fullmatch(encoded(name)):
            for place in _PLACES:
                if id := self._ref(place.format(name)):
                    return id
        short = _SHORT_ID.fullmatch(name)
        if short is None:
            return None
        objects = self._repository.objects
        ids = objects.ids_from(short[1].lower().encode())
        # To tell a file's id from one that names nothing would confirm a guess at a denied file's content.
        ids = [id for id in ids if objects.size(id) < MB and objects.read(id)[0] in (b"commit", b"tag")]
        if len(ids) > 1:
            choices = listed(id[:12].decode() for id in ids)
            raise LookError("bad_argument", f"the id {name} is ambiguous. Give one of {choices}.")
        return ids[0] if ids else None

    def _logged(self, name: str, at: str) -> bytes | None:
        """Resolve `name@{at}`."""
        branch = self.branch or "HEAD"
        if at.lower() in ("u", "upstream"):
            upstream = self.upstream(branch if name in ("", "@", "HEAD") else name)
            return self._named(upstream) if upstream else None
        full_name = self._full_name("HEAD" if name == "@" or at.startswith("-") else name or branch)
        if full_name is None or not re.fullmatch(r"-?[0-9]{1,9}", at):
            return None
        log = self._refs.log(full_name)
        if at.startswith("-"):
            moves = (re.match(rb"checkout: moving from (\S+) to ", entry.message) for entry in log)
            left = [decoded(move[1]) for move in moves if move]
            return self._named(left[-int(at) - 1]) if 0 < -int(at) <= len(left) else None
        id = _ID.fullmatch(log[int(at)].value) if int(at) < len(log) else None
        return id[0] if id else None

    def _full_name(self, name: str) -> str | None:
        return next(filter(self._ref, (place.format(name) for place in _PLACES)), None)

    def _ref(self, name: str) -> bytes | None:
        for _ in range(_MOST_HOPS):
            is_ref = name.startswith("refs/") and check_ref_format(encoded(name))  # type: ignore[arg-type]
            if not (is_ref or re.fullmatch("[A-Z_]*HEAD", name)):
                break
            content = self._refs.value(name)
            if not content.startswith(b"ref:"):
                id = _ID.match(content)
                return id[0] if id else None
            name = decoded(content.removeprefix(b"ref:")).strip()
        return None

    def _peeled(self, id: bytes, revision: str) -> Commit:
        for _ in range(_MOST_HOPS):
            kind, data = self._repository.objects.read(id)
            if kind == b"commit":
                return self._repository.commit(id)
            target = _ID.match(data, len(b"object ")) if kind == b"tag" else None
            if target is None:
                break
            id = target[0]
        raise LookError("not_found", f"{escape_name(revision)} names no commit. Use COMMIT:PATH.")

    def _names(self) -> Iterator[str]:
        names = self._refs.names()
        for prefix in ("refs/heads/", "refs/stash", "refs/remotes/", "refs/tags/"):
            for name in sorted(name for name in names if name.startswith(prefix)):
                yield escape_name(name.removeprefix(prefix) or "stash")

    def _unknown(self, revision: str, name: str = "") -> LookError:
        names = list(self._names())
        hint = did_you_mean(name, names[:5000]) if name not in names else ""
        hint = hint or (f" Its refs: {listed(names)}." if names else " It has no commits yet.")
        return LookError(
            "not_found",
            f'{self._layout.top.path_of(".git")} has no revision "{shortened(escape_name(revision), 200)}".'
            f"{hint} Write REV:PATH, as in HEAD~2:src/a.py. history lists commits.",
        )

    def _no_parent(self, revision: str, commit: Commit) -> LookError:
        short = self._repository.short(commit.id)
        if commit.id in self._repository.shallow:
            cause = f"this shallow clone ends at {short}. git fetch --unshallow gets the rest"
        else:
            cause = f"{short} has {counted(len(commit.parents), 'parent')}. history lists the commits"
        return LookError("not_found", f"there is no {escape_name(revision)}: {cause}.")
