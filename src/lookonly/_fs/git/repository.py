"""Commits and trees, and the graph that they make."""

import heapq
import re
import stat
import time
from binascii import hexlify
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from dulwich.errors import ObjectFormatException
from dulwich.objects import parse_time_entry, parse_tree

from lookonly._core.deadline import checkpoint
from lookonly._core.errors import LookError
from lookonly._core.properties import cached_property
from lookonly._fs.git.index import EXECUTABLE, INTENT_TO_ADD, PLAIN, TREE, Entry, Index, read_index
from lookonly._fs.git.layout import Layout, decoded, encoded, small_file
from lookonly._fs.git.objects import Objects

Tree = dict[str, Entry]

STAGED = b":"
"""Stands for the id of the index's top tree. That of a folder in it goes on with the folder's path."""

_ID = rb"[0-9a-f]{40}(?:[0-9a-f]{24})?"
_COMMIT = re.compile(
    rb"tree (%b)\n((?:parent %b\n)*+)(?:(?:.+\n)*?committer .*> +(-?\d{1,18}))?" % (_ID, _ID)
)
_OLD_MODES = {0o100664: PLAIN, 0o100600: PLAIN, 0o100640: PLAIN, 0o100775: EXECUTABLE}


class Commit(NamedTuple):
    """What a walk needs of a commit. `time` is when it was committed."""

    id: bytes
    tree: bytes
    parents: tuple[bytes, ...]
    time: int


class Story(NamedTuple):
    """What a reader wants of a commit. `date` is when it was written, by its author's clock."""

    author: str
    email: str
    date: str
    message: str

    @property
    def subject(self) -> str:
        return " ".join(self.message.partition("\n\n")[0].split())


class Repository:
    """One repository, for the length of a call."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.objects = Objects(layout)
        self._memo = self.objects.memo

    @cached_property
    def index(self) -> Index:
        return read_index(self.layout)

    @cached_property
    def shallow(self) -> frozenset[bytes]:
        """The commits whose parents a shallow clone lacks."""
        return frozenset(small_file(self.layout.common, "shallow").split())

    def short(self, id: bytes) -> str:
        return id[: self.objects.digits].decode()

    def content(self, id: bytes, kind: bytes = b"blob") -> bytes:
        found, data = self.objects.read(id)
        if found != kind:
            raise self._malformed(id, kind)
        return data

    def commit(self, id: bytes) -> Commit:
        commit: Commit | None = self._memo.get((id, "commit"))
        if commit is None:
            head = _COMMIT.match(self.content(id, b"commit"))
            if head is None:
                raise self._malformed(id, b"commit")
            commit = Commit(id, head[1], tuple(head[2].split()[1::2]), int(head[3] or 0))
            self._memo.put((id, "commit"), commit, 300)
        return commit._replace(parents=()) if id in self.shallow else commit

    def story(self, id: bytes) -> Story:
        head, _, message = self.content(id, b"commit").partition(b"\n\n")
        fields = {name: value for name, _, value in (line.partition(b" ") for line in head.split(b"\n"))}
        person = fields.get(b"author", b"")
        try:
            person, seconds, (zone, _) = parse_time_entry(person)
            date = time.strftime("%Y-%m-%d %H:%M", time.gmtime((seconds or 0) + (zone or 0)))
        except (ObjectFormatException, ValueError, IndexError, OverflowError, OSError):
            date = "undated"
        codec = fields.get(b"encoding", b"utf-8").decode("ascii", "replace")
        name, _, email = _text(person, codec).partition("<")
        return Story(name.strip(), email.partition(">")[0], date, _text(message, codec).strip("\n"))

    def tree(self, id: bytes) -> Tree:
        if id.startswith(STAGED):
            return self._staged_tree(id)
        tree: Tree | None = self._memo.get((id, "tree"))
        if tree is None:
            try:
                entries = parse_tree(self.content(id, b"tree"), self.layout.id_size)
                tree = {decoded(name): (_OLD_MODES.get(mode, mode), id) for name, mode, id in entries}
            except (ObjectFormatException, ValueError):
                raise self._malformed(id, b"tree") from None
            # A name such as "a/b" would slip past a deny rule for "a".
            if "/" in "".join(tree) or not tree.keys().isdisjoint(("", ".", "..")):
                raise self._malformed(id, b"tree")
            self._memo.put((id, "tree"), tree, 230 * len(tree))
        return tree

    def finder(self, path: Sequence[str]) -> Callable[[bytes], Entry | None]:
        """Return a function that finds a path in one top tree after another, parsing as little as it can."""
        size = self.layout.id_size
        steps = [
            re.compile(
                rb"(?s)(?:[^\0]++\0.{%d})*?([0-7]++) %b\0(.{%d})" % (size, re.escape(name), size)
            ).match
            for name in map(encoded, path)
        ]
        known: dict[tuple[int, bytes], Entry | None] = {}

        def find(id: bytes, depth: int = 0) -> Entry | None:
            if depth == len(steps):
                return TREE, id
            if (depth, id) not in known:
                found = None
                if match := steps[depth](self.content(id, b"tree")):
                    mode, below = int(match[1], 8), hexlify(match[2])
                    if stat.S_IFMT(mode) == TREE:
                        found = find(below, depth + 1)
                    elif depth + 1 == len(steps):
                        found = _OLD_MODES.get(mode, mode), below
                known[depth, id] = found
            return known[depth, id]

        return find

    def sides(self, left: bytes, right: bytes) -> tuple[set[bytes], set[bytes], list[bytes]]:
        """Return the commits that only `left` has, those that only `right` has, and their merge bases."""
        only_left, only_right, both, below_both = 1, 2, 3, 4
        marks = {left: only_left}
        marks[right] = marks.get(right, 0) | only_right
        queue = sorted((-self.commit(id).time, id) for id in marks)
        undecided, bases, oldest = set(marks), [], float("inf")
        # Commits of one second come in any order, so go on through those as old as the oldest on one side.
        while queue and (undecided or -queue[0][0] >= oldest):
            checkpoint("comparing branches")
            commit = self.commit(heapq.heappop(queue)[1])
            undecided.discard(commit.id)
            mark = marks[commit.id]
            if mark <= both:
                oldest = min(oldest, commit.time)
            if mark == both:
                bases.append(commit.id)
                mark |= below_both
            for parent in commit.parents:
                if marks.get(parent, 0) | mark != marks.get(parent):
                    marks[parent] = marks.get(parent, 0) | mark
                    heapq.heappush(queue, (-self.commit(parent).time, parent))
                    (undecided.discard if marks[parent] & below_both else undecided.add)(parent)
        lefts, rights = (
            {id for id, mark in marks.items() if mark == side} for side in (only_left, only_right)
        )
        return lefts, rights, [id for id in bases if marks[id] == both]

    def _staged_tree(self, id: bytes) -> Tree:
        def entries() -> Iterator[tuple[str, Entry]]:
            for name, (entry, _, flags) in self.index.get(decoded(id.removeprefix(STAGED)), {}).items():
                if not flags & INTENT_TO_ADD:
                    yield name, entry if entry[1] else (TREE, id + encoded(name) + b"/")

        return dict(entries())

    def _malformed(self, id: bytes, kind: bytes) -> LookError:
        return LookError(
            "bad_format",
            f"git object {id[:12].decode()} in {self.layout.common.path} is not a valid {kind.decode()}. "
            "git fsck shows the damage.",
        )


def _text(data: bytes, codec: str) -> str:
    try:
        return data.decode(codec, "replace")
    except (LookupError, ValueError):
        return data.decode("utf-8", "replace")
