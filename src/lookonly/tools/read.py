"""The `read` tool."""

from typing import Literal

from lookonly._context import Call, Privilege, require_positive, require_start
from lookonly._core.errors import LookError
from lookonly._core.reply import Reply
from lookonly._formats.opening import open_view
from lookonly._formats.recognition import view_of
from lookonly._fs import Folder
from lookonly._fs.compression import Truncated, readable_part
from lookonly._read.locations import Location, is_glob, located
from lookonly._read.rows import after_tail, beside_picture, rows_before, rows_of

PRIVILEGE = Privilege.READ_FILES


def run(
    ctx: Call,
    path: str,
    part: str | None = None,
    start: int = 1,
    limit: int | None = None,
    column: int | None = None,
    encoding: str | None = None,
    mode: Literal["auto", "text", "document", "bytes", "image", "formulas"] = "auto",
) -> Reply:
    """Read one page of any file as numbered lines: text, code, PDF, Office, sheets, SQLite, images, archives.

    Any size. A reply ends in [end], or [next] and the call that continues it.

    Args:
        path: From the root: a.py, a.py:10-20, a.py::name, src/{a,b}.py, a.zip/b.txt.
        part: As outline names it: Class.method, a heading, page 3, a sheet,
            /json/pointer, /xml/item[2].
        start: First line; -50 reads the last 50.
        limit: Most lines.
        column: First character, in a very long line.
        encoding: Codec, if the detected one is wrong.
        mode: text: raw lines; document: HTML as Markdown; bytes: hex; image: draw a PDF page;
            formulas: of a sheet.
    """
    require_positive(limit=limit, column=column)
    where = located(ctx.sandbox, Location(path, part or None, start))
    if is_glob(ctx.sandbox, where.path):
        from lookonly._read.several import read_several

        return read_several(ctx, where, part, limit, column or 1, encoding, mode)
    if where.path != path:
        ctx.pager = ctx.pager.continuing(path=where.path)
    path, part, start = where
    try:
        with open_view(ctx.sandbox, path, mode, encoding, part) as view:
            if start == 0:
                return after_tail(ctx, view, part)
            if isinstance(view, Folder):
                return _list(ctx, view, part, start, limit)
            if mode == "image" or view.is_picture:
                picture = view.picture(part)
                title = view.title + (f" · {part}" if part else "")
                rows = beside_picture(view, part, has_text=mode != "image")
                return ctx.pager.page(title, rows, noun=None, limit=limit, image=picture)
            rows = rows_of(view, part, start, column or 1, may_sample=limit is None)
            return ctx.pager.page(lambda: view.title, rows, limit=limit, column=column or 1)
    except Truncated as error:
        if part or mode not in ("auto", "text"):
            raise
        with ctx.sandbox.open_file(path) as file:
            cut = view_of(readable_part(file, error), mode, encoding)
            rows = rows_before(error, cut, start, column or 1)
            return ctx.pager.page(f"{cut.title} · incomplete", rows, limit=limit, column=column or 1)


def _list(ctx: Call, folder: Folder, part: str | None, start: int, limit: int | None) -> Reply:
    from lookonly._fs.mailbox import is_maildir
    from lookonly._fs.walk import Walk
    from lookonly._read.listing import folder_title, listing

    require_start(start)
    if part is not None:
        raise LookError(
            "bad_argument", f'{folder.path} has files, not parts. Use path="{folder.path_of("")}{part}".'
        )
    rows = listing(ctx.sandbox, Walk(folder, depth=2 if is_maildir(folder) else 1), start)
    return ctx.pager.page(folder_title(folder), rows, noun="entries", limit=limit)
