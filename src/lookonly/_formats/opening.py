"""From a path to what a tool works on: a folder, or the view of a file."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from lookonly._core.cache import CACHE
from lookonly._formats.recognition import packed_view, view_of
from lookonly._formats.registry import by_suffix
from lookonly._fs import File, Folder, Sandbox
from lookonly._fs.archives import archive_kind, open_archive
from lookonly._fs.compression import decompressed
from lookonly._fs.mailbox import open_mailbox
from lookonly._views.view import View


@contextmanager
def open_view(
    sandbox: Sandbox, path: str, mode: str = "auto", encoding: str | None = None, part: str | None = None
) -> Iterator[View | Folder]:
    """Open a path for the length of a `with` block. An archive or mailbox opens as a folder.

    With `part`, the view is the one that has that part.
    """
    parent, node = sandbox.locate(path)
    with node:
        found = node if isinstance(node, Folder) else view_or_archive(node, parent, mode, encoding)
        yield found if isinstance(found, Folder) else found.holder_of(part)


def view_or_archive(
    file: File, parent: Folder, mode: str = "auto", encoding: str | None = None
) -> View | Folder:
    """Return the view of a file in `parent`, or its top folder if it is a mailbox or an archive."""
    if mode not in ("auto", "document"):
        return view_of(file, mode, encoding)
    inside = decompressed(file)
    if encoding is None and (mailbox := open_mailbox(inside, parent)):
        return mailbox
    if archive_kind(inside):
        # Cache the answer, not the member list: two large lists would evict each other.
        is_document = CACHE.get((inside.key, inside.name, "is a document"), lambda: bool(packed_view(inside)))
        if not is_document and (folder := open_archive(file, parent)):
            return folder
    return view_of(file, mode, encoding)


def live_files(sandbox: Sandbox, paths: Sequence[str]) -> tuple[list[str], list[str]]:
    """Of the files that a glob matches, return those that no table's log has dropped, and notes on that."""
    from lookonly._formats.parquet import lakes

    return lakes.live_files(sandbox, paths)


def delta_files(sandbox: Sandbox, folder: Folder) -> tuple[list[str], str] | None:
    """If a folder is a Delta table, return the paths of its current files and a note."""
    from lookonly._formats.parquet import lakes

    return lakes.delta_files(sandbox, folder)


def is_dropped(folder: Folder, name: str) -> bool:
    """Whether a file lies in a table whose log has dropped it, so that its rows are no longer the table's."""
    if by_suffix(name).module != "parquet" or (sandbox := folder.sandbox()) is None:
        return False
    return not live_files(sandbox, [folder.path_of(name)])[0]
