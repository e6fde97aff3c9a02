"""`.gitignore` and `.ignore` files, applied as git applies them."""

import os
from collections.abc import Container
from itertools import groupby

from lookonly._core.cache import CACHE
from lookonly._core.errors import LookError
from lookonly._core.limits import MB
from lookonly._core.properties import cached_property
from lookonly._fs.folders import Folder
from lookonly._fs.git.index import Index, read_index
from lookonly._fs.git.layout import Layout, decoded, encoded, small_file
from lookonly._fs.globs import GlobSet

_MARKS = (".git", ".gitignore", ".ignore")


class _RuleFile:
    """One ignore file, as runs of rules that all ignore or all bring back. A later run outranks."""

    def __init__(self, data: bytes, ignores_case: bool) -> None:
        self._ignores_case = ignores_case
        lines = (data.lower() if ignores_case else data).decode("utf-8-sig", "surrogateescape").split("\n")
        rules = [rule for rule in map(_trimmed, lines) if rule and not rule.startswith("#")]
        self._runs = []
        for ignores, run in groupby(rules, lambda rule: not rule.startswith("!")):
            globs = [rule if ignores else rule[1:] for rule in run]
            for_files = GlobSet(glob for glob in globs if not glob.endswith("/"))
            for_folders = GlobSet(glob.removesuffix("/") for glob in globs)
            self._runs.append((ignores, for_files, for_folders))

    def verdicts(self, folder: str, files: list[str], folders: list[str]) -> dict[str, bool]:
        """Say of each name that a rule matches whether it is ignored."""
        if not self._ignores_case:
            return self._verdicts(folder, files, folders)
        found = self._verdicts(_lower(folder), [*map(_lower, files)], [*map(_lower, folders)])
        return {name: found[_lower(name)] for name in files + folders if _lower(name) in found}

    def _verdicts(self, folder: str, files: list[str], folders: list[str]) -> dict[str, bool]:
        verdicts: dict[str, bool] = {}
        for ignores, for_files, for_folders in self._runs:
            matching = for_files.matching(folder, files) + for_folders.matching(folder, folders)
            verdicts |= dict.fromkeys(matching, ignores)
        return verdicts


_Scoped = list[tuple[_RuleFile, str]]
"""Rule files, nearest first, each with the way from its folder to the present one."""


class _Checkout:
    """The repository that a walk is in."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self.ignores_case = layout.is_on("core", "ignorecase")

    def rules(self) -> _Scoped:
        layout = self._layout
        named = os.path.expanduser(layout.setting("core", "excludesfile") or "")
        texts = (small_file(layout.common, "info/exclude"), small_file(layout.top, named) if named else b"")
        return [scoped for text in texts for scoped in _parse(text, self.ignores_case)]

    def tracked(self, way: str) -> Container[str]:
        """Return the names in a folder that are tracked, or hold something that is."""
        return self._index.get(way, ())

    @cached_property
    def _index(self) -> Index:
        try:
            return read_index(self._layout)
        except LookError:
            return {}


class IgnoreRules:
    """The rules in force in one folder. Any `.ignore` outranks any `.gitignore`, as in ripgrep.

    Args:
        as_git: Whether to pass over `.ignore` files, as git does.
    """

    def __init__(self, as_git: bool = False) -> None:
        self._as_git = as_git
        self._own: _Scoped = []
        self._git: _Scoped = []
        self._checkout: _Checkout | None = None
        self._way = ""
        self._hides_all = False
        self._spared: set[str] = set()

    @classmethod
    def above(cls, folder: Folder) -> "IgnoreRules":
        """Gather the rules of the folders above, up to the root and no further."""
        lineage = []
        while folder.parent is not None and folder.nesting == 0:
            lineage.append((folder.parent, folder.parts[-1]))
            folder = folder.parent
        rules = cls()
        for parent, name in reversed(lineage):
            rules = rules.with_those_of(parent, _MARKS).beneath(name)
        return rules

    def with_those_of(self, folder: Folder, names: Container[str]) -> "IgnoreRules":
        """Add the ignore files of `folder`, which may hold `names`."""
        if not any(mark in names for mark in _MARKS):
            return self
        rules = self._copy(self._own, self._git, self._way, self._hides_all)
        if ".git" in names and (checkout := _checkout(folder)):
            rules = self._copy(self._own, checkout.rules(), "", False)
            rules._checkout = checkout
        rules._git = _load(folder, ".gitignore", rules._ignores_case) + rules._git
        if not self._as_git:
            rules._own = _load(folder, ".ignore", False) + rules._own
        return rules

    def beneath(self, name: str) -> "IgnoreRules":
        """Return the rules for a subfolder. One that was spared for its tracked files shows only those."""
        if not (self._own or self._git or self._checkout):
            return self
        own, git = ([(rules, f"{way}{name}/") for rules, way in scoped] for scoped in (self._own, self._git))
        return self._copy(own, git, f"{self._way}{name}/", name in self._spared)

    def ignored_among(self, entries: list[tuple[str, str]]) -> set[str]:
        """Return the names in this folder's listing that the rules hide. What git tracks is never hidden."""
        verdicts: dict[str, bool] = {}
        if self._hides_all:
            verdicts = {name: True for name, _ in entries}
        elif self._own or self._git:
            files = [name for name, kind in entries if kind != "folder"]
            folders = [name for name, kind in entries if kind == "folder"]
            for rules, way in reversed(self._own + self._git):
                verdicts |= rules.verdicts(way, files, folders)
        hidden = {name for name, ignores in verdicts.items() if ignores}
        if hidden and self._checkout:
            tracked = self._checkout.tracked(self._way)
            self._spared = {name for name in hidden if name in tracked}
        return hidden - self._spared | {".git"}

    @property
    def _ignores_case(self) -> bool:
        return bool(self._checkout and self._checkout.ignores_case)

    def _copy(self, own: _Scoped, git: _Scoped, way: str, hides_all: bool) -> "IgnoreRules":
        rules = IgnoreRules(self._as_git)
        rules._own, rules._git, rules._way, rules._hides_all = own, git, way, hides_all
        rules._checkout = self._checkout
        return rules


def _checkout(folder: Folder) -> _Checkout | None:
    try:
        layout = Layout.of(folder)
        return _Checkout(layout) if layout else None
    except LookError:
        return None


def _load(folder: Folder, name: str, ignores_case: bool) -> _Scoped:
    # Like git, we do not follow an ignore file that is a link.
    file = folder.file_or_none(name)
    try:
        return _parse(file.read_at(0, MB), ignores_case) if file else []
    except LookError:
        return []


def _parse(data: bytes, ignores_case: bool) -> _Scoped:
    if not data:
        return []
    key = ("ignore", data, ignores_case)
    return [(CACHE.get(key, lambda: _RuleFile(data, ignores_case), lambda _: 20 * len(data)), "")]


def _lower(name: str) -> str:
    """Fold ASCII alone, as git does."""
    return name.lower() if name.isascii() else decoded(encoded(name).lower())


def _trimmed(line: str) -> str:
    line = line.removesuffix("\r")
    bare = line.rstrip(" ")
    escaped = bare != line and (len(bare) - len(bare.rstrip("\\"))) % 2
    return bare + " " if escaped else bare
