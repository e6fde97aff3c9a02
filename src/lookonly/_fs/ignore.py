"""`.gitignore` and `.ignore` files, applied as git applies them."""

from collections.abc import Container
from itertools import groupby

from lookonly._core.cache import CACHE
from lookonly._core.errors import LookError
from lookonly._core.limits import MB
from lookonly._fs.files import File
from lookonly._fs.folders import Folder
from lookonly._fs.globs import GlobSet

_MARKS = (".git", ".gitignore", ".ignore")


class _RuleFile:
    """One ignore file, as runs of rules that all ignore or all bring back. A later run outranks."""

    def __init__(self, data: bytes) -> None:
        lines = data.decode("utf-8-sig", "surrogateescape").split("\n")
        rules = [rule for rule in map(_trimmed, lines) if rule and not rule.startswith("#")]
        self._runs = []
        for ignores, run in groupby(rules, lambda rule: not rule.startswith("!")):
            globs = [rule if ignores else rule[1:] for rule in run]
            for_files = GlobSet(glob for glob in globs if not glob.endswith("/"))
            for_folders = GlobSet(glob.removesuffix("/") for glob in globs)
            self._runs.append((ignores, for_files, for_folders))

    def verdicts(self, folder: str, files: list[str], folders: list[str]) -> dict[str, bool]:
        """Say of each name that a rule matches whether it is ignored."""
        verdicts: dict[str, bool] = {}
        for ignores, for_files, for_folders in self._runs:
            matching = for_files.matching(folder, files) + for_folders.matching(folder, folders)
            verdicts |= dict.fromkeys(matching, ignores)
        return verdicts


_Scoped = list[tuple[_RuleFile, str]]
"""Rule files, nearest first, each with the way from its folder to the present one."""


class IgnoreRules:
    """The rules in force in one folder. Any `.ignore` outranks any `.gitignore`, as in ripgrep."""

    def __init__(self, own: _Scoped, git: _Scoped) -> None:
        self._own = own
        self._git = git
        self._all = own + git

    @classmethod
    def above(cls, folder: Folder) -> "IgnoreRules":
        """Gather the rules of the folders above, up to the root and no further."""
        lineage = []
        while folder.parent is not None and folder.nesting == 0:
            lineage.append((folder.parent, folder.parts[-1]))
            folder = folder.parent
        rules = cls([], [])
        for parent, name in reversed(lineage):
            rules = rules.with_those_of(parent, _MARKS).beneath(name)
        return rules

    def with_those_of(self, folder: Folder, names: Container[str]) -> "IgnoreRules":
        """Add the ignore files of `folder`, which may hold `names`."""
        if not any(mark in names for mark in _MARKS):
            return self
        git = self._git
        if ".git" in names and (repository := _entry(folder, ".git")) is not None:
            info = _entry(repository, "info")
            git = _load(info, "exclude") if isinstance(info, Folder) else []
        return IgnoreRules(_load(folder, ".ignore") + self._own, _load(folder, ".gitignore") + git)

    def beneath(self, name: str) -> "IgnoreRules":
        if not self._all:
            return self
        own, git = ([(rules, f"{way}{name}/") for rules, way in scoped] for scoped in (self._own, self._git))
        return IgnoreRules(own, git)

    def ignored_among(self, entries: list[tuple[str, str]]) -> set[str]:
        """Return the names in this folder's listing that the rules hide."""
        verdicts: dict[str, bool] = {}
        if self._all:
            files = [name for name, kind in entries if kind != "folder"]
            folders = [name for name, kind in entries if kind == "folder"]
            for rules, way in reversed(self._all):
                verdicts |= rules.verdicts(way, files, folders)
        return {".git", *(name for name, ignores in verdicts.items() if ignores)}


def _entry(folder: object, name: str) -> object:
    try:
        return folder.open(name) if isinstance(folder, Folder) else None
    except LookError:
        return None


def _load(folder: Folder, name: str) -> _Scoped:
    # Like git, we do not follow an ignore file that is a link.
    file: File | None = folder.file_or_none(name)
    if file is None:
        return []
    try:
        data = file.read_at(0, MB)
    except LookError:
        return []
    return [(CACHE.get(("ignore", data), lambda: _RuleFile(data), lambda _: 20 * len(data)), "")]


def _trimmed(line: str) -> str:
    line = line.removesuffix("\r")
    bare = line.rstrip(" ")
    escaped = bare != line and (len(bare) - len(bare.rstrip("\\"))) % 2
    return bare + " " if escaped else bare
