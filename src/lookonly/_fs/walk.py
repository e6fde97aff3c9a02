"""Walks a tree in a stable order, and keeps count of what it left out."""

import time
from bisect import bisect_left
from collections.abc import Container, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from lookonly._core.cache import CACHE
from lookonly._core.deadline import checkpoint
from lookonly._core.errors import LookError
from lookonly._core.wording import counted, listed, shortened
from lookonly._fs.folders import Folder
from lookonly._fs.globs import Filter
from lookonly._fs.ignore import IgnoreRules
from lookonly._fs.prefetch import prefetching

_MOST_LEVELS = 200  # each level holds a descriptor and a stack frame
_LONGEST_RUN = 256
_WORTH_A_BOOKMARK = 2000  # entries
_BOOKMARK_SECONDS = 60  # for which its listings stand in for the folders

Entry = tuple[Folder, str, str]
_Listing = list[tuple[str, str]]
_Trail = list[tuple[_Listing, str]]
"""The way to an entry: at each level, the folder's listing and the name taken."""


class Omissions:
    """What a walk passed over, by reason, with a few examples of each."""

    def __init__(self) -> None:
        self._counts: dict[tuple[str, str], int] = {}
        self._examples: dict[tuple[str, str], list[str]] = {}

    def add(self, kind: str, reason: str, example: str) -> None:
        """Count an entry. `kind` is a word for a header; `reason` says why, and what would include it."""
        count = self._counts[kind, reason] = self._counts.get((kind, reason), 0) + 1
        if count <= 3:
            self._examples.setdefault((kind, reason), []).append(shortened(example, 100))

    def copy_from(self, other: "Omissions") -> "Omissions":
        self._counts = dict(other._counts)
        self._examples = {key: list(examples) for key, examples in other._examples.items()}
        return self

    def summary(self) -> str:
        totals: dict[str, int] = {}
        for (kind, _), count in self._counts.items():
            totals[kind] = totals.get(kind, 0) + count
        return f"left out {listed(f'{count:,} {kind}' for kind, count in totals.items())}" if totals else ""

    def brief(self, kinds: Container[str] | None = None) -> str:
        """Give each reason's count and first example, on one line."""
        return "; ".join(
            f"{count:,} {reason}: {self._examples[kind, reason][0]}{', …' if count > 1 else ''}"
            for (kind, reason), count in self._counts.items()
            if kinds is None or kind in kinds
        )

    def merge(self, other: "Omissions") -> None:
        for key, count in other._counts.items():
            self._counts[key] = self._counts.get(key, 0) + count
            self._examples[key] = [*self._examples.get(key, ()), *other._examples[key]][:3]

    def notes(self) -> list[str]:
        return [
            f"left out {counted(count, 'entry', 'entries')} {reason}: "
            f"{listed(self._examples[kind, reason])}{', …' if count > 3 else ''}"
            for (kind, reason), count in self._counts.items()
        ]


class _Bookmark(NamedTuple):
    """Where the last page began, so that the next need not walk all that came before it."""

    expires: float
    passed: int
    trail: _Trail
    omissions: Omissions


class Walk:
    """Yields `(folder, name, kind)` depth first, a folder before its content.

    A link is followed only if `glob` spells it out as a folder on its way.

    Args:
        top: Where to start.
        glob: Keep only entries that match; one with a slash is matched from `top` or from the root.
        depth: Most levels to go down; 1 is the folder's own entries.
        ignored: Also yield what ignore rules hide.
        folders: Whether to yield folders too. If not, the files are taken to be for reading, and those of a
            large compressed archive come in its own order.
        omissions: Where to count what is left out, if not in a tally of the walk's own.
        postponed: Names of folders not to enter, ignored or not. Their paths gather in `postponed_paths`.
    """

    def __init__(
        self,
        top: Folder,
        *,
        glob: str | None = None,
        depth: int | None = None,
        ignored: bool = False,
        folders: bool = True,
        omissions: Omissions | None = None,
        postponed: Container[str] = (),
    ) -> None:
        self.postponed_paths: list[str] = []
        self._postponed = postponed
        self._has_followed = False
        self.omissions = omissions or Omissions()
        self._top = top
        self._filter = Filter(glob) if glob else None
        self._depth = depth
        self._ignored = ignored
        self._folders = folders
        self._key = ("walk", top.parts, top.path, top.denies, glob, depth, ignored, folders)
        self._listings: list[_Listing] = []
        self.passed = 0
        """How many entries `after` went past."""

    def __iter__(self) -> Iterator[Entry]:
        return self._from([])

    def after(self, count: int) -> Iterator[Entry]:
        """Return what follows the first `count` entries. Page after page, this walks the tree only twice."""
        mark: _Bookmark | None = CACHE.take(self._key)
        if mark is None or mark.passed > count or mark.expires < time.monotonic():
            mark = _Bookmark(time.monotonic() + _BOOKMARK_SECONDS, 0, [], self.omissions)
        self.omissions.copy_from(mark.omissions)
        entries = self._from(mark.trail)
        self.passed = mark.passed + sum(1 for _ in islice(entries, count - mark.passed))
        first = list(islice(entries, 1))
        for folder, name, _ in first:
            # In a store, the pages before may have come from another server, with a newer listing.
            if (
                count >= _WORTH_A_BOOKMARK
                and self._listings
                and not (self._has_followed or self._top.is_remote)
            ):
                trail = list(zip(self._listings, (*folder.parts[len(self._top.parts) :], name), strict=True))
                mark = _Bookmark(mark.expires, count, trail, Omissions().copy_from(self.omissions))
                CACHE.put(self._key, mark, 150 * sum(map(len, self._listings)))
        return chain(first, entries)

    def _from(self, trail: _Trail) -> Iterator[Entry]:
        has_rules = not (self._ignored or self._top.nesting or self._top.is_revision)
        rules = IgnoreRules.above(self._top) if has_rules else None
        runs = self._visit(self._top, trail[0][0] if trail else self._top.entries(), "", rules, trail)
        entries = chain.from_iterable(runs)
        if self._top.is_sequential and not self._folders:
            return iter(sorted(entries, key=lambda entry: entry[0].offset_of(entry[1])))
        return entries

    def _visit(
        self, folder: Folder, entries: _Listing, way: str, rules: IgnoreRules | None, trail: _Trail
    ) -> Iterator[list[Entry]]:
        """Yield neighbouring entries together: passing each up through every level would be slow."""
        checkpoint("listing folders")
        self._listings.append(entries)
        if rules is not None:
            rules = rules.with_those_of(folder, {name for name, _ in entries if name[0] == "."})
        only = self._filter
        ahead = entries[bisect_left(entries, (trail[0][1],)) :] if trail else entries
        hidden = () if rules is None else rules.ignored_among(ahead)
        run: list[Entry] = []
        ways = {way, self._top.path_of("") + way}
        goes_deeper = len(self._listings) != self._depth

        def subfolder(entry: tuple[str, str]) -> tuple[Folder, str] | None:
            name, kind = entry
            return (folder, name) if goes_deeper and kind == "folder" and name not in hidden else None

        for name, kind in prefetching(folder, ahead, subfolder):
            is_folder = kind == "folder"
            onward = trail[1:] if trail and name == trail[0][1] else []
            wanted = True
            if only is not None:
                if only.excludes(ways, name, is_folder):
                    continue
                if kind == "link" and only.leads_through(ways, name):
                    yield run
                    run = []
                    yield from self._through_link(folder, name, way, rules is not None)
                wanted = only.includes(ways, name, is_folder)
                if not wanted and not is_folder:
                    continue
            if is_folder and name in self._postponed:
                self.postponed_paths.append(folder.path_of(name))
                continue
            if name in hidden:
                yield run  # first, so that a page counts only what is left out before its end
                run = []
                example = folder.path_of(name) + "/" * is_folder
                self.omissions.add("ignored", "by ignore rules (ignored=true includes them)", example)
                continue
            if wanted and (self._folders or not is_folder) and not onward:
                run.append((folder, name, kind))
            if is_folder or len(run) == _LONGEST_RUN:
                yield run
                run = []
            if is_folder and (opened := self._enter(folder, name, onward)):
                yield from self._visit(*opened, f"{way}{name}/", rules and rules.beneath(name), onward)
        yield run
        self._listings.pop()

    def _through_link(self, folder: Folder, name: str, way: str, has_rules: bool) -> Iterator[list[Entry]]:
        if len(self._listings) == self._depth:
            return
        try:
            with folder.locate(name)[1] as target:
                if not isinstance(target, Folder):
                    return
                entries = target.entries()
        except LookError:
            self.omissions.add("unreadable", "that could not be opened", folder.path_of(name))
            return
        self._has_followed = True
        rules = IgnoreRules.above(target) if has_rules else None
        yield from self._visit(target, entries, f"{way}{name}/", rules, [])

    def _enter(self, folder: Folder, name: str, trail: _Trail) -> tuple[Folder, _Listing] | None:
        level = len(self._listings)
        if level == self._depth:
            return None
        if level >= _MOST_LEVELS:
            reason = f"over {_MOST_LEVELS} levels down (give one as path)"
            self.omissions.add("unreadable", reason, folder.path_of(name))
            return None
        with suppress(LookError):
            child = folder.open(name)
            if isinstance(child, Folder):
                return child, trail[0][0] if trail else child.entries()
        self.omissions.add("unreadable", "that could not be opened", folder.path_of(name) + "/")
        return None
