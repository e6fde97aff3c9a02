"""The operator's deny rules. A rule hides all that it could mean; one that means nothing is refused."""

import contextlib
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping

from lookonly._core.wording import listed
from lookonly._fs.folders import Parts
from lookonly._fs.globs import GlobSet, alternatives
from lookonly._fs.spelling import (
    anchored,
    folded,
    has_drive,
    in_store,
    is_absolute,
    joined,
    on_windows,
    split,
)

_REPEAT_MARK = re.compile(r"#\d+(?=[.#/]|$)")  # in a repeated name of an archive, email or store
_VARIABLE = re.compile(r"(?:(\$\{[^}]+\}|%\w+%)|\$\w+)[/\\]")
_STRAY_BACKSLASH = re.compile(r"(?<!\\)(?:\\\\)*\\(?:[^\W_]|\Z)")

_Names = tuple[str, ...]
"""A glob, split at its slashes."""


class DenyRules:
    """Globs in gitignore's syntax. Case and Unicode form are folded, as some file systems fold them.

    Args:
        rules: As the operator wrote them.
        roots: The real path of each root, by each of its spellings.
    """

    def __init__(self, rules: Iterable[str], roots: Mapping[Parts, Parts]) -> None:
        self._spellings = roots
        self._roots = list(dict.fromkeys(roots.values()))
        globs: dict[Parts, set[str]] = {root: set() for root in self._roots}
        for rule in rules:
            for root, glob in self._meanings(rule):
                globs[root].add(folded(glob))
        self._globs = [(_key(root), GlobSet(each)) for root, each in globs.items()]

    def denies(self, parts: Parts) -> bool:
        """Test an absolute path against the rules, as seen from each root that holds it."""
        above, last = _key(parts[:-1]), folded(parts[-1])
        names = {last, _REPEAT_MARK.sub("", last)}
        return any(
            globs.matches(folder, name)
            for root, globs in self._globs
            if above.startswith(root)
            for folder in _unmarked(above[len(root) :])
            for name in names
        )

    def _meanings(self, rule: str) -> list[tuple[Parts, str]]:
        """Return each root with each glob that the rule stands for in it."""
        path = _expanded(rule)
        slashed = path.replace("\\", "/") if on_windows() else path
        spellings = {slashed, *alternatives(slashed), *alternatives(slashed.strip())}
        found = [meaning for spelling in spellings for meaning in self._placed(spelling)]
        if self._roots and not found:
            raise _refusal(
                rule,
                f"it names nothing inside {listed(map(joined, self._roots))}. Give a path inside a root, "
                "or start it with ./ to mean one from the top of each root",
            )
        if slashed != path:  # a backslash may still be gitignore's escape
            found += [(root, glob.rstrip("/")) for root in self._roots for glob in alternatives(path)]
        # A folder may really be called [id].
        return found + [(root, glob.replace("[", "\\[")) for root, glob in found if "\\" not in glob]

    def _placed(self, path: str) -> Iterator[tuple[Parts, str]]:
        names = _normalised(split(path))
        if not self._roots or not names:
            return
        if is_absolute(path):
            inside = list(self._beneath_roots(_normalised(anchored(path, self._roots[0]))))
            yield from inside
            if has_drive(names) and ":" not in path and not path.startswith("//"):
                names = tuple(filter(None, path.split("/")))  # /c may be a folder as well as a drive
            if has_drive(names) or in_store(names) or (not inside and self._is_elsewhere(names)):
                return
        from_top = "/" + "/".join(names)
        for root in self._roots:
            if names[0] != "..":
                yield root, from_top if "/" in path.rstrip("/") else names[0]
            yield from set(self._beneath_roots(_normalised((*root, *names)))) - {(root, from_top)}

    def _beneath_roots(self, names: _Names) -> Iterator[tuple[Parts, str]]:
        """Place an absolute glob, both as it is written and as the system resolves it."""
        for spelled in {names, *_resolved(names, self._roots)}:
            for spelling, root in self._spellings.items():
                if _key(spelled[: len(spelling)]) == _key(spelling):
                    rests = {spelled[len(spelling) :]}
                elif _key(spelled[:1]) == _key(spelling[:1]) and not self._is_in_a_root(spelled[0]):
                    # /home/*/app/keys is absolute, but /tmp/** is not meant to hide a whole root in /tmp.
                    rests = {rest for rest in _beneath(spelled, spelling) if "".join(rest).strip("*")}
                else:
                    continue
                yield from ((root, "/" + "/".join(rest)) for rest in rests if rest)

    def _is_in_a_root(self, name: str) -> bool:
        if has_drive((name,)) or in_store((name,)):
            return False
        return any(os.path.lexists(joined((*root, name))) for root in self._roots if not in_store(root))

    def _is_elsewhere(self, names: _Names) -> bool:
        """Whether `/a/b` is a place on this machine, rather than gitignore's way to anchor at the root."""
        is_a_place = names in self._spellings or (len(names) > 1 and os.path.exists(joined(names[:2])))
        return is_a_place and not self._is_in_a_root(names[0]) and not any(map(in_store, self._roots))


def _unmarked(folder: str) -> set[str]:
    """Return a folder's path as it is, and without the marks of repeated names."""
    if "#" not in folder:
        return {folder}
    return {folder, "".join(name + "/" for name in _REPEAT_MARK.sub("", folder).split("/") if name)}


def _refusal(rule: str, reason: str) -> ValueError:
    return ValueError(f"the deny rule {rule} cannot apply: {reason}.")


def _expanded(rule: str) -> str:
    """Expand `~` or a variable at the start, since a host's settings go through no shell."""
    if rule.startswith("!"):
        raise ValueError(f"a deny rule can only hide, so it cannot start with !: {rule}")
    path = os.path.expanduser(os.path.expandvars(rule) if _VARIABLE.match(rule) else rule)
    if (variable := _VARIABLE.match(path)) and variable[1]:
        raise _refusal(rule, f"{variable[1]} is not set. Write the path out")
    if not on_windows() and _STRAY_BACKSLASH.search(path):
        raise _refusal(rule, "on this system a backslash only escapes a wildcard. Separate folders with /")
    return path


def _normalised(names: _Names) -> _Names:
    """Apply each `..`, and on Windows drop the dots and spaces that end a name."""
    kept: list[str] = []
    for name in names:
        if name == ".." and kept and kept[-1] != "..":
            kept.pop()
        else:
            kept.append((name.rstrip(". ") or name) if on_windows() else name)
    return tuple(kept)


def _resolved(names: _Names, roots: Collection[Parts]) -> Iterator[_Names]:
    """Respell a glob through links, short names, mapped drives and other ways to a root."""
    for end in range(1, len(names) + 1):
        place, rest = joined(names[:end]), names[end:]
        if in_store(names) or not os.path.exists(place):
            return
        real = split(os.path.realpath(place))
        if (
            not rest
            and os.path.islink(place)
            and any(_key(names[:-1]).startswith(_key(root)) for root in roots)
        ):
            return  # the rule hides the link, which may lead to what is meant to be seen
        yield (*real, *rest)
        for root in roots:
            with contextlib.suppress(OSError):
                if os.path.samefile(place, joined(root)):
                    yield (*root, *rest)


def _beneath(names: _Names, folder: Parts) -> set[_Names]:
    """Return what may be left of an absolute glob once it has matched `folder`."""
    left = {names}
    for part in map(folded, folder):
        left |= {rest[1:] for rest in left if rest[:1] == ("**",)}
        left = {
            rest if rest[0] == "**" else rest[1:]
            for rest in left
            if rest and (folded(rest[0]) == part or GlobSet([folded(rest[0])]).matches("", part))
        }
    return left


def _key(folder: Parts) -> str:
    return folded("".join(part + "/" for part in folder)).lstrip("/")
