"""Globs in gitignore's syntax, for ignore files, deny rules and the `glob` argument.

They become regular expressions whose stars commit to their first match, so that no glob can take
exponential time.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile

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
_NOT = "\0"  # marks an exclusion while braces are expanded


class GlobSet:
    """Matches any of several globs. One without a slash matches a name at any depth.

    With `literal_brackets`, `[id]` also matches itself: web frameworks name folders so.
    """

    def __init__(self, globs: Iterable[str], literal_brackets: bool = False) -> None:
        self._names: set[str] = set()
        endings, name_patterns, path_patterns = [], [], []
        for glob in globs:
            if "/" in glob:
                path_patterns.append(_path_pattern(glob.removeprefix("/"), literal_brackets))
            elif not _has_magic(glob):
                self._names.add(glob)
            elif glob.startswith("*") and not _has_magic(glob[1:]):
                endings.append(glob[1:])
            else:
                name_patterns.append(_name_pattern(glob, literal_brackets))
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
    """A tool's `glob` argument: braces and commas give alternatives, and `!` before one excludes it.

    It is spelled as the system's paths are: in any case on Windows and macOS, with either slash on Windows.
    Each test takes the ways to an entry's folder, which are empty or end in a slash.
    """

    def __init__(self, glob: str) -> None:
        self._folds = ignores_case()
        if self._folds:
            glob = folded(glob)
        included: list[str] = []
        excluded: list[str] = []
        # On Windows a backslash may be a separator or an escape.
        for spelling in {glob, glob.replace("\\", "/")} if on_windows() else {glob}:
            wanted, unwanted = split_globs(spelling)
            included += [re.sub(r"\A\./", "/", each) for each in wanted]
            excluded += [re.sub(r"\A\./", "/", each) for each in unwanted]
        if included and "," in glob and "{" not in glob:
            included.append(glob)  # a comma may also be part of a name
        self._included = _for_files_and_folders(included) if included else None
        self._excluded = _for_files_and_folders(excluded) if excluded else None
        self._named = _for_files_and_folders([way for each in included for way in _named_folders(each)])

    def includes(self, ways: Iterable[str], name: str, is_folder: bool) -> bool:
        return self._included is None or self._matches(self._included[is_folder], ways, name)

    def excludes(self, ways: Iterable[str], name: str, is_folder: bool) -> bool:
        return self._excluded is not None and self._matches(self._excluded[is_folder], ways, name)

    def leads_through(self, ways: Iterable[str], name: str) -> bool:
        """Whether a glob spells out this entry as a folder on its way."""
        return self._matches(self._named[True], ways, name)

    def _matches(self, globs: GlobSet, ways: Iterable[str], name: str) -> bool:
        for way in ways:
            if globs.matches(folded(way), folded(name)) if self._folds else globs.matches(way, name):
                return True
        return False


def split_globs(text: str) -> tuple[list[str], list[str]]:
    """Return what `*.{go,md},!*_test.go` includes and what it excludes, in the order written."""
    if len(text) > PATTERN_CHARACTERS:
        raise LookError("too_large", f"glob is longer than the limit of {PATTERN_CHARACTERS:,} characters.")
    items, depth = [""], 0
    for token in _TOKEN.findall(text):
        depth += (token == "{") - (token == "}" and depth > 0)
        if token == "," and not depth:
            items.append("")
        elif token == "!" and (not items[-1] or (depth and items[-1].endswith(("{", ",")))):
            items[-1] += _NOT
        elif token != " " or items[-1] or len(items) == 1:
            items[-1] += token
    globs = [glob for item in items if item for glob in reversed(alternatives(item))]
    return [each for each in globs if _NOT not in each], [
        each.replace(_NOT, "") for each in globs if _NOT in each
    ]


def _for_files_and_folders(globs: list[str]) -> tuple[GlobSet, GlobSet]:
    for_files = (glob for glob in globs if not glob.endswith("/"))
    for_folders = (glob.rstrip("/") for glob in globs)
    return GlobSet(for_files, literal_brackets=True), GlobSet(for_folders, literal_brackets=True)


def _named_folders(glob: str) -> Iterator[str]:
    """Yield `/a` and `/a/*/b` for `a/*/b/**/c/d`."""
    way = ""
    for name in takewhile("**".__ne__, glob.strip("/").split("/")[:-1]):
        way += f"/{name}"
        if "*" not in name:
            yield way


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


def _path_pattern(glob: str, literal_brackets: bool) -> str:
    names = glob.split("/")
    if names[-1] == "**":
        names.append("*")
    runs: list[list[str]] = [[]]
    for name in names:
        if name == "**":
            runs.append([])
        else:
            runs[-1].append(_name_pattern(name, literal_brackets))
    if len(runs) == 1:
        return "/".join(runs[0])
    first, *middle = ("".join(name + "/" for name in run) for run in runs[:-1])
    return first + "".join(f"(?>(?:[^/]++/)*?{run})" for run in middle) + "(?:[^/]++/)*" + "/".join(runs[-1])


def _name_pattern(glob: str, literal_brackets: bool) -> str:
    runs = [""]
    for token in _TOKEN.findall(glob):
        if token[0] == "*":
            runs.append("")
        elif token == "?":
            runs[-1] += "[^/]"
        elif token[0] == "[" and len(token) > 2:
            members = _class_pattern(token[1:-1])
            runs[-1] += f"(?:{re.escape(token)}|{members})" if literal_brackets else members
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
