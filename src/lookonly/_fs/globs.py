"""Globs in gitignore's syntax, for ignore files, deny rules and the `glob` argument.

They become regular expressions whose stars commit to their first match, so that no glob can take
exponential time.
"""

import re
from collections.abc import Iterable

from lookonly._core.errors import LookError
from lookonly._core.limits import PATTERN_CHARACTERS
from lookonly._fs.spelling import folded, ignores_case, on_windows

_MOST_ALTERNATIVES = 256
_TOKEN = re.compile(r"\\.?|\*+|\[[!^]?\]?(?:\[:[a-z]+:\]|\\.|[^\]])*+\]|.", re.DOTALL)
_MEMBER = re.compile(r"\[:([a-z]+):\]|\\?(.)(?:-\\?(.))?", re.DOTALL)
_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "blank": " \\t",
    "cntrl": "\\x00-\\x1f\\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": "!-/:-@\\[-`{-~",
    "space": "\\s",
    "upper": "A-Z",
    "xdigit": "0-9a-fA-F",
}
_NEVER = "(?!)"


class GlobSet:
    """Matches any of several globs. One without a slash matches a name at any depth."""

    def __init__(self, globs: Iterable[str]) -> None:
        self._names: set[str] = set()
        endings, name_patterns, path_patterns = [], [], []
        for glob in globs:
            if "/" in glob:
                path_patterns.append(_path_pattern(glob.removeprefix("/")))
            elif not _has_magic(glob):
                self._names.add(glob)
            elif glob.startswith("*") and not _has_magic(glob[1:]):
                endings.append(glob[1:])
            else:
                name_patterns.append(_name_pattern(glob))
        self._endings = tuple(endings)
        self._name = re.compile("|".join(name_patterns), re.DOTALL).fullmatch if name_patterns else None
        self._path = re.compile("|".join(path_patterns), re.DOTALL).fullmatch if path_patterns else None

    def matches(self, folder: str, name: str) -> bool:
        """Test `name` in `folder`, which is empty or ends in a slash."""
        return bool(
            name in self._names
            or name.endswith(self._endings)
            or (self._name and self._name(name))
            or (self._path and self._path(folder + name))
        )

    def matching(self, folder: str, names: Iterable[str]) -> list[str]:
        """Return those of `names` that match. For a whole folder, this is quicker than one at a time."""
        if self._name or self._path:
            return [name for name in names if self.matches(folder, name)]
        return [name for name in names if name in self._names or name.endswith(self._endings)]


class Filter:
    """A tool's `glob` argument: braces give alternatives, and a leading `!` excludes.

    It is spelled as the system's paths are: in any case on Windows and macOS, with either slash on Windows.
    """

    def __init__(self, glob: str) -> None:
        if len(glob) > PATTERN_CHARACTERS:
            raise LookError(
                "too_large", f"glob is longer than the limit of {PATTERN_CHARACTERS:,} characters."
            )
        self.excludes = glob.startswith("!")
        glob = glob.removeprefix("!")
        self._folds = ignores_case()
        if self._folds:
            glob = folded(glob)
        # On Windows a backslash may be a separator or an escape.
        spellings = {glob, glob.replace("\\", "/")} if on_windows() else {glob}
        self._folders_only = any(each.endswith("/") for each in spellings)
        self._globs = GlobSet(
            choice for each in spellings for choice in alternatives(re.sub(r"\A\./", "/", each.rstrip("/")))
        )

    def matches(self, folder: str, name: str, is_folder: bool) -> bool:
        if self._folds:
            folder, name = folded(folder), folded(name)
        return (is_folder or not self._folders_only) and self._globs.matches(folder, name)


def _has_magic(glob: str) -> bool:
    return any(character in glob for character in "*?[\\")


def alternatives(glob: str) -> list[str]:
    """Expand `*.{js,ts}`."""
    done: list[str] = []
    pending = [glob]
    while pending:
        glob = pending.pop()
        braces = re.search(r"(?<!\\)\{([^{},]*+,[^{}]*+)\}", glob)
        if braces is None:
            done.append(glob)
        else:
            pending += [
                glob[: braces.start()] + choice + glob[braces.end() :] for choice in braces[1].split(",")
            ]
        if len(done) + len(pending) > _MOST_ALTERNATIVES:
            raise LookError(
                "too_large", f"the braces of this glob give over {_MOST_ALTERNATIVES} alternatives."
            )
    return done


def _path_pattern(glob: str) -> str:
    names = glob.split("/")
    if names[-1] == "**":
        names.append("*")
    runs: list[list[str]] = [[]]
    for name in names:
        if name == "**":
            runs.append([])
        else:
            runs[-1].append(_name_pattern(name))
    if len(runs) == 1:
        return "/".join(runs[0])
    first, *middle = ("".join(name + "/" for name in run) for run in runs[:-1])
    return first + "".join(f"(?>(?:[^/]++/)*?{run})" for run in middle) + "(?:[^/]++/)*" + "/".join(runs[-1])


def _name_pattern(glob: str) -> str:
    runs = [""]
    for token in _TOKEN.findall(glob):
        if token[0] == "*":
            runs.append("")
        elif token == "?":
            runs[-1] += "[^/]"
        elif token[0] == "[" and len(token) > 2:
            runs[-1] += _class_pattern(token[1:-1])
        else:
            runs[-1] += _NEVER if token == "\\" else re.escape(token.removeprefix("\\"))
    if len(runs) == 1:
        return runs[0]
    return runs[0] + "".join(f"(?>[^/]*?{run})" for run in runs[1:-1]) + "[^/]*" + runs[-1]


def _class_pattern(body: str) -> str:
    negated = body[0] in "!^"
    members = ""
    for named, low, high in _MEMBER.findall(body[negated:]):
        if named:
            members += _CLASSES.get(named, "")
        else:
            members += f"\\U{ord(low):08x}" + (f"-\\U{ord(high):08x}" if high > low else "")
    return f"(?!/)[{'^' * negated}{members}]" if members else _NEVER
