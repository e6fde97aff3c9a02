"""A folder's entries as the rows of a reply, for `find` and for `read` of a folder."""

import time
from collections.abc import Iterator

from lookonly._core.errors import LookError
from lookonly._core.paging import Row, note
from lookonly._core.wording import counted, size_text
from lookonly._fs import Folder, Sandbox
from lookonly._fs.mailbox import letter_facts
from lookonly._fs.walk import Walk


def folder_title(folder: Folder) -> str:
    kind = "archive" if folder.nesting else "revision" if folder.is_revision else "folder"
    return " · ".join((folder.path, kind, *folder.remarks))


def listing(sandbox: Sandbox, walk: Walk, start: int) -> Iterator[Row]:
    number = 0
    for number, (folder, name, kind) in enumerate(walk.after(start - 1), start):
        yield Row(*_describe(sandbox, folder, name, kind), number)
    yield from _closing(walk, number, start, walk.passed)


def ranked_listing(walk: Walk, sort: str, start: int) -> Iterator[Row]:
    """List files alone, the "newest" or the "largest" first."""
    ranked = []
    for folder, name, kind in walk:
        if kind == "file" and (size := folder.size_of(name)) is not None:
            rank = _mtime(folder, name) if sort == "newest" else size
            ranked.append((-rank, folder.path_of(name), size))
    ranked.sort()
    number = 0
    for number, (rank, path, size) in enumerate(ranked[start - 1 :], start):
        yield Row(path, size_text(size) + (f"\t{_time_text(-rank)}" if sort == "newest" else ""), number)
    yield from _closing(walk, number, start, len(ranked))


def _mtime(folder: Folder, name: str) -> float:
    if status := folder.stat_of(name):
        return status.st_mtime
    file = folder.file_or_none(name)
    return file.mtime if file else 0


def _time_text(seconds: float) -> str:
    try:
        return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(seconds))
    except (OverflowError, OSError, ValueError):
        return "unknown"


def _closing(walk: Walk, number: int, start: int, count: int) -> Iterator[Row]:
    if number == 0 and start > 1:
        raise LookError(
            "bad_argument", f"start is {start:,}, past the {counted(count, 'entry', 'entries')} here."
        )
    if number == 0:
        yield note("nothing found", 1)
    for text in walk.omissions.notes():
        yield note(text, max(number, 1))


def _describe(sandbox: Sandbox, folder: Folder, name: str, kind: str) -> tuple[str, str]:
    path = folder.path_of(name)
    if kind == "folder":
        return path + "/", "-"
    if kind == "file":
        size = folder.size_of(name)
        return path, "gone" if size is None else " · ".join([size_text(size), *letter_facts(folder, name)])
    if kind == "special":
        return path, "special file, not readable"
    try:
        with sandbox.open(path) as target:
            if isinstance(target, Folder):
                return path + "/", f"link to {target.path}/"
            return path, f"{size_text(target.size)}, link to {target.path}"
    except LookError:
        # The same words whether the target is outside, denied or missing: they must not tell which.
        return path, "link, not readable"
