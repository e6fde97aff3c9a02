"""The `find` tool."""

from typing import Literal

from lookonly._context import Call, Privilege, require_positive, require_start
from lookonly._core.errors import LookError
from lookonly._core.paging import Row
from lookonly._core.reply import Reply
from lookonly._core.wording import size_text
from lookonly._fs import File
from lookonly._fs.archives import open_archive
from lookonly._fs.mailbox import open_mailbox
from lookonly._fs.walk import Walk
from lookonly._read.listing import folder_title, listing, ranked_listing

PRIVILEGE = Privilege.READ_FILES


def run(
    ctx: Call,
    path: str = ".",
    glob: str | None = None,
    depth: int | None = None,
    ignored: bool = False,
    start: int = 1,
    sort: Literal["name", "newest", "largest"] = "name",
    limit: int | None = None,
) -> Reply:
    """List files and folders with their sizes, recursively. An archive is a folder.

    Args:
        glob: Keep matches, e.g. *.py, src/**/*.{js,ts}; !x excludes.
        depth: 1 lists only the folder's own entries.
        ignored: Include what .gitignore hides.
    """
    require_start(start)
    if depth is not None and depth < 1:
        raise LookError("bad_argument", f"depth must be 1 or more, not {depth}. Leave it out for all levels.")
    require_positive(limit=limit)
    parent, node = ctx.sandbox.locate(path)
    with node:
        folder = (
            (open_archive(node, parent) or open_mailbox(node, parent)) if isinstance(node, File) else node
        )
        if folder is None:
            assert isinstance(node, File)
            return ctx.pager.page(f"{node.path} · file", [Row(node.path, size_text(node.size), 1)], noun=None)
        if sort == "newest" and folder.is_revision and not folder.nesting:
            raise LookError("bad_argument", "git keeps no times of files. history lists the latest changes.")
        walk = Walk(folder, glob=glob, depth=depth, ignored=ignored)
        if sort == "name":
            title, rows = folder_title(folder), listing(ctx.sandbox, walk, start)
        else:
            title, rows = f"{folder_title(folder)} · {sort} files first", ranked_listing(walk, sort, start)
        return ctx.pager.page(title, rows, noun="entries", limit=limit)
