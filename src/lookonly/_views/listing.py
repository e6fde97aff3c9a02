"""A folder's entries as the rows of a reply, for `find` and for `read` of a folder."""

from collections.abc import Iterator

from lookonly._core.errors import LookError
from lookonly._core.paging import Row, note
from lookonly._core.wording import counted, size_text
from lookonly._fs import Folder, Sandbox
from lookonly._fs.walk import Walk


def folder_title(folder: Folder) -> str:
    return " · ".join((folder.path, "archive" if folder.nesting else "folder", *folder.remarks))


def listing(sandbox: Sandbox, walk: Walk, start: int) -> Iterator[Row]:
    number = 0
    for number, (folder, name, kind) in enumerate(walk.after(start - 1), start):
        yield Row(*_describe(sandbox, folder, name, kind), number)
    if number == 0 and start > 1:
        raise LookError(
            "bad_argument", f"start is {start:,}, past the {counted(walk.passed, 'entry', 'entries')} here."
        )
    for text in ["nothing found"] * (number == 0) + walk.omissions.notes():
        yield note(text, max(number, 1))


def _describe(sandbox: Sandbox, folder: Folder, name: str, kind: str) -> tuple[str, str]:
    path = folder.path_of(name)
    if kind == "folder":
        return path + "/", "-"
    if kind == "file":
        size = folder.size_of(name)
        return path, "gone" if size is None else size_text(size)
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
