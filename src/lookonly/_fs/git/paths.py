"""From a path such as `vendor/lib/HEAD~2:src/a.c` to its repository, its revision and the rest."""

import os
import re
from contextlib import suppress
from typing import TYPE_CHECKING

from lookonly._core.errors import LookError
from lookonly._core.limits import PATH_BYTES
from lookonly._core.wording import escape_name, shortened, unescape_name
from lookonly._fs.files import File
from lookonly._fs.folders import Folder
from lookonly._fs.git.layout import Layout, reach

if TYPE_CHECKING:
    from lookonly._fs.git.places import Place
    from lookonly._fs.sandbox import Sandbox

_SEPARATOR = re.compile(r"[/\\]" if os.sep == "\\" else "/")
_COLON = re.compile(":(?!//)")
_IMPOSSIBLE = re.compile("[\0\ud800-\udc7f\udd00-\udfff]")
_MOST_SLASHES = 8  # in a branch's name


def revision_place(root: Folder, path: str) -> "Place | None":
    """Read an unescaped path as `REV:PATH`. Returns None for a path that is to be taken as it stands."""
    if len(path) > PATH_BYTES or _IMPOSSIBLE.search(path):
        return None
    failure = None
    is_refused = False
    for colon in [*_COLON.finditer(path, len(os.path.splitdrive(path)[0]))][:3]:
        before, rest = path[: colon.start()], path[colon.end() :]
        try:
            if reach(root, f"{before}:{_SEPARATOR.split(rest)[0]}"):
                continue
        except LookError:
            is_refused = True
        if re.fullmatch(r"\d+(-\d+)?|:.*", rest) and isinstance(_readable(root, before), File):
            return None  # a.py:120 or a.py::main
        # A branch's name may hold slashes, so the repository could end at any of them.
        for begin in [0, *(slash.end() for slash in _SEPARATOR.finditer(before))][: -_MOST_SLASHES - 2 : -1]:
            folder = _readable(root, before[:begin].rstrip("/") or before[:begin]) if begin else root
            try:
                if isinstance(folder, Folder) and (layout := Layout.of(folder)):
                    return _place(layout, before[begin:], _names(rest))
            except LookError as error:
                failure = failure or error
        if failure is None and colon.end() == path.rfind(":") + 1:
            failure = _no_repository(f"{shortened(escape_name(path), 200)} does not exist and is no revision")
    if failure is None or (failure.kind == "not_found" and (is_refused or _is_near_a_name(root, path))):
        return None
    raise failure


def place_of(sandbox: "Sandbox", path: str) -> "Place":
    """Find the repository around any path. Its end need not exist, and a revision's colon may be left out."""
    root = sandbox.locate(".")[0]
    if place := revision_place(root, unescape_name(path)):
        return place
    missing: tuple[str, ...] = ()
    while True:
        try:
            folder, node = sandbox.locate(path)
            break
        except LookError as error:
            if error.kind == "not_found" and not missing:
                with suppress(LookError):
                    if place := revision_place(root, unescape_name(path) + ":"):
                        return place
            path, last = os.path.split(path.rstrip("/"))
            if error.kind != "not_found" or last in ("", ".."):
                raise
            missing = (unescape_name(last), *missing)
    if isinstance(node, File):
        missing = (unescape_name(node.path.rpartition("/")[2]), *missing)
    top: Folder | None = folder
    while top is not None:
        if layout := Layout.of(top):
            way = (*folder.parts[len(top.parts) :], *missing)
            return _place(layout, "HEAD" if layout.is_bare else None, way)
        top = top.parent
    raise _no_repository(f"{node.path} has no history")


def _place(layout: Layout, revision: str | None, way: tuple[str, ...]) -> "Place":
    from lookonly._fs.git.places import Place
    from lookonly._fs.git.repository import Repository

    return Place(Repository(layout), revision, way).checked()


def _is_near_a_name(root: Folder, path: str) -> bool:
    """Whether a path is, or nearly is, a real one with a colon, such as that of a log named for its time."""
    try:
        root.locate(path)
    except LookError as error:
        return ":" in error.message.partition(" Did you mean ")[2]
    return True


def _readable(root: Folder, path: str) -> File | Folder | None:
    try:
        return reach(root, path)
    except LookError:
        return None


def _names(path: str) -> tuple[str, ...]:
    names: list[str] = []
    for name in _SEPARATOR.split(path):
        if name == ".." and not names:
            raise LookError("denied", "a path cannot lead out of its revision. Spell it from the top.")
        if name == "..":
            names.pop()
        elif name not in ("", "."):
            names.append(name)
    return tuple(names)


def _no_repository(what: str) -> LookError:
    return LookError(
        "not_found",
        f"{what}: there is no git repository here. For one in a subfolder, begin with that, as in "
        "lib/HEAD:a.c. One above the root is out of reach until the operator makes its top folder a root.",
    )
