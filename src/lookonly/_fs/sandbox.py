"""Resolves a path beneath the roots, one name at a time, and touches nothing outside them."""

import os
import sys
from _weakref import ref  # weakref itself would add a millisecond to every start
from collections.abc import Iterable
from typing import Any

from lookonly._core.errors import LookError, did_you_mean
from lookonly._core.limits import LINK_HOPS, PATH_BYTES
from lookonly._core.wording import escape_name, shortened, unescape_name
from lookonly._fs.directories import Directory, hold
from lookonly._fs.files import File
from lookonly._fs.folders import DiskFolder, Folder, Link, Parts
from lookonly._fs.spelling import (
    aliases,
    anchored,
    appearance,
    extended,
    folded,
    ignores_case,
    in_store,
    is_absolute,
    joined,
    readings,
    split,
)


class PathTooLong(LookError):
    """The path itself is past a limit, in bytes or in links, whatever it leads to."""

    def __init__(self, message: str) -> None:
        super().__init__("too_large", message)

    def __reduce__(self) -> tuple[Any, ...]:
        return LookError, (self.kind, self.message)


class Sandbox:
    """The roots, held open, and the operator's deny rules.

    Args:
        roots: Folders to read beneath, or `s3://bucket/prefix`. A relative path starts at the first.
        deny: Globs in gitignore's syntax, matched without regard to case or Unicode form.
    """

    def __init__(self, roots: Iterable[str | os.PathLike[str]], deny: Iterable[str] = ()) -> None:
        self.roots: list[Folder] = []
        self._by_spelling: dict[Parts, Folder] = {}
        for root in roots:
            self._add_root(os.path.expanduser(root))
        if globs := [os.fspath(glob) for glob in deny if glob]:
            from lookonly._fs.deny import DenyRules

            rules = DenyRules(globs, {spelling: root.parts for spelling, root in self._by_spelling.items()})
            for folder in self.roots:
                folder.denies = rules.denies

    @property
    def root_paths(self) -> list[str]:
        """The real path of each root, as the system spells it, or its URL."""
        return [joined(root.parts).replace("/", "/" if root.is_remote else os.sep) for root in self.roots]

    def open(self, path: str) -> File | Folder:
        """Open a file or folder. A path may go on through an archive: `dist.zip/pkg/mod.py`."""
        return self.locate(path)[1]

    def open_file(self, path: str) -> File:
        """Open a file, and refuse a folder."""
        node = self.open(path)
        if isinstance(node, Folder):
            raise LookError("bad_argument", f"{node.path} is a folder. Name a file in it; find lists them.")
        return node

    def locate(self, path: str) -> tuple[Folder, File | Folder]:
        """Like `open`, and also return the folder in which the path ended."""
        if not self.roots:
            raise LookError("unavailable", "no root is open: the toolkit was given none, or is closed.")
        if len(path) > PATH_BYTES or len(path.encode("utf-8", "replace")) > PATH_BYTES:
            raise PathTooLong(f"the path is longer than the limit of {PATH_BYTES:,} bytes.")
        *likelier, last = readings(path)
        for name in likelier:
            try:
                return self._resolve(name)
            except LookError as error:
                # A path that begins with an escape is no path from the top of a drive.
                if error.kind not in ("not_found", "bad_argument") or last.startswith("\\"):
                    raise
        return self._resolve(last)

    def _resolve(self, name: str) -> tuple[Folder, File | Folder]:
        if ":" in name:
            from lookonly._fs.git.paths import revision_place

            if place := revision_place(self.roots[0], name):
                return place.locate()
        return self.follow(name, self.roots[0])

    def follow(self, name: str, start: Folder) -> tuple[Folder, File | Folder]:
        """Like `locate`, for an unescaped path that begins at any folder and names no revision."""
        _require_possible(name)
        pending = [(part, False) for part in reversed(self._names_in(name))]
        folder = self._descend_to_root((), pending, name) if is_absolute(name) else start
        asked_name = pending[0][0] if pending else ""
        hops = 0
        while pending:
            part, from_link = pending.pop()
            if part == "..":
                if folder.parent is not None:
                    folder = folder.parent
                elif from_link:
                    folder = self._descend_to_root(folder.parts[:-1], pending, name)
                else:
                    raise self._outside(name)
                continue
            if from_link and folder.denies and folder.denies((*folder.parts, part)):
                # The folder's own refusal would give away the name that the link holds.
                raise LookError("denied", f"{escape_name(name)} leads to what a deny rule hides.")
            node = _open_respelled(folder, part)
            if isinstance(node, Link):
                hops += 1
                if hops > LINK_HOPS:
                    raise PathTooLong(
                        f"{folder.path_of(part)} is in a loop or chain of over {LINK_HOPS} links."
                    )
                pending += [(part, True) for part in reversed(self._names_in(node.target))]
                if is_absolute(node.target):
                    folder = self._descend_to_root((), pending, name)
            elif isinstance(node, Folder):
                folder = node
            elif pending:
                folder = _as_archive(node, folder)
            else:
                node.name = asked_name if hops and "." in asked_name.strip(".") else node.name
                return folder, node
        return folder, folder

    def close(self) -> None:
        """Drop the roots. Calls under way keep the handles that they hold."""
        self.roots = []
        self._by_spelling = {}

    def _add_root(self, given: str) -> None:
        is_remote = in_store((given,))
        real = given if is_remote else os.path.realpath(given)
        parts = split(real)
        shown = escape_name(joined(parts)) if self.roots else "."
        if is_remote:
            from lookonly._fs.s3 import open_root

            root = open_root(given, shown, parts)
        else:
            root = DiskFolder(_held(given, real), shown, parts, None, None)
        root.sandbox = ref(self)
        self.roots.append(root)
        for spelling in (*aliases(parts), split(given if is_remote else os.path.abspath(given))):
            self._by_spelling.setdefault(spelling, root)

    def _names_in(self, path: str) -> Parts:
        return anchored(path, self.roots[0].parts) if is_absolute(path) else split(path)

    def _outside(self, path: str) -> LookError:
        return LookError(
            "denied",
            f"{shortened(escape_name(path), 200)} leads outside the sandbox. Use a path relative to "
            f"the root, or an absolute one under {' or '.join(joined(root.parts) for root in self.roots)}.",
        )

    def _descend_to_root(self, place: Parts, pending: list[tuple[str, bool]], path: str) -> Folder:
        """Consume names from a place above the roots until they spell one, by their text alone."""
        while place not in self._by_spelling:
            ahead = [spelling for spelling in self._by_spelling if _is_same(spelling[: len(place)], place)]
            if reached := [spelling for spelling in ahead if len(spelling) == len(place)]:
                return self._by_spelling[reached[0]]
            if not (ahead and pending):
                raise self._outside(path)
            part, from_link = pending.pop()
            place = place[:-1] if part == ".." and from_link else (*place, part)
        return self._by_spelling[place]


def _held(given: str, real: str) -> Directory:
    try:
        return hold(extended(real))
    except FileNotFoundError:
        raise LookError("not_found", f"the root {given} does not exist.") from None
    except OSError as error:
        raise LookError(
            "bad_argument", f"the root {given} is not a readable folder: {error.strerror}."
        ) from None


def _is_same(one: Parts, other: Parts) -> bool:
    if ignores_case() and not in_store(one):
        return list(map(folded, one)) == list(map(folded, other))
    return one == other


def _require_possible(name: str) -> None:
    try:
        valid = b"\0" not in os.fsencode(name)
    except UnicodeEncodeError:
        valid = False
    if not valid:
        raise LookError("bad_argument", "the path holds a character that no file name can, such as NUL.")


def _as_stored(folder: Folder, name: str) -> str | None:
    """Return the name, in full if it is a short one of Windows; None if a deny rule hides the full one."""
    is_short = "~" in name and set(name).isdisjoint(':*?<>"')
    if sys.platform == "win32" and is_short and isinstance(folder, DiskFolder):
        from lookonly._fs.windows import stored_name

        stored = stored_name(extended(joined((*folder.parts, name)))) or name
        if folded(stored) != folded(name):
            return stored if stored in dict(folder.entries()) else None
    return name


def _open_respelled(folder: Folder, name: str) -> File | Folder | Link:
    """Open an entry; failing that, the one entry that looks the same on a screen."""
    try:
        if (stored := _as_stored(folder, name)) is not None:
            return folder.open(stored)
        missing = f"{folder.path_of(name)} does not exist."
    except LookError as error:
        if error.kind != "not_found":
            raise
        missing = error.message
    try:
        names = folder.some_names()
    except LookError:
        names = []
    wanted = appearance(name)
    alike = [entry for entry in names if appearance(unescape_name(entry)) == wanted]
    if len(alike) == 1:
        return folder.open(alike[0])
    hint = did_you_mean(escape_name(name), map(escape_name, names[:5000]), folder.path_of(""))
    raise LookError("not_found", missing + (hint or f' find with glob="{escape_name(name)}" looks for it.'))


def _as_archive(file: File, folder: Folder) -> Folder:
    from lookonly._fs.archives import open_archive
    from lookonly._fs.compression import decompressed
    from lookonly._fs.mail_headers import is_mail, is_outlook
    from lookonly._fs.mailbox import open_mailbox

    archive = open_archive(file, folder) or open_mailbox(file, folder)
    if archive is None and (is_mail((inside := decompressed(file)).name, inside.head) or is_outlook(inside)):
        from lookonly._fs.mail import MailFolder

        return MailFolder(inside, folder)
    if archive is None:
        raise LookError(
            "not_found", f"{file.path} is a file, not a folder or archive: nothing lies under it."
        )
    return archive
