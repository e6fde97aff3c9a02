"""The `outline` tool."""

from collections.abc import Iterable, Iterator

from lookonly._context import Call, Privilege, require_start
from lookonly._core.errors import LookError
from lookonly._core.paging import Row
from lookonly._core.reply import Reply
from lookonly._core.wording import counted
from lookonly._formats.opening import open_view
from lookonly._fs import Folder
from lookonly._views.view import Part, View

PRIVILEGE = Privilege.READ_FILES


def run(ctx: Call, path: str, part: str | None = None, start: int = 1) -> Reply:
    """List what a file holds: symbols, headings, pages, sheets, tables, keys or columns.

    Each line starts with a part that read accepts. For a folder, what each file holds.

    Args:
        path: File or folder.
        part: List only what is inside this part.
        start: First entry.
    """
    require_start(start)
    with open_view(ctx.sandbox, path, part=part) as view:
        if isinstance(view, Folder):
            from lookonly._outline.delta import delta_outline
            from lookonly._outline.folder_map import folder_outline
            from lookonly._outline.overview import repository_overview

            if part:
                raise LookError(
                    "bad_argument", f"{view.path} has files, not parts. Give one of them as path."
                )
            if (lake := delta_outline(ctx.sandbox, view)) is not None:
                return ctx.pager.page(f"{view.path} · Delta table", _rows(lake, start), noun=None)
            if (overview := repository_overview(view, ctx.pager.listing_bytes)) is not None:
                return ctx.pager.page(f"{view.path} · overview", _rows(overview, start), noun=None)
            rows = _rows(folder_outline(view, ctx.pager.listing_bytes, skip=start - 1), start)
            return ctx.pager.page(f"{view.path} · what each file holds", rows, noun=None)
        return ctx.pager.page(lambda: view.title, _rows(_parts(view, part or None), start), noun=None)


def _parts(view: View, part: str | None) -> Iterator[Part]:
    yield from view.outline(part)
    if part is None and view.document().is_markdown:
        from lookonly._views.tables.in_text import table_parts

        yield from table_parts(view)
    yield from (Part(None, str(omission)) for omission in view.omissions(part))


def _rows(parts: Iterable[Part], start: int) -> Iterator[Row]:
    number = 0
    for number, part in enumerate(parts, 1):
        if number >= start:
            yield Row(part.name, part.description, number)
    if number < start and start > 1:
        raise LookError(
            "bad_argument", f"start is {start:,}, past the {counted(number, 'entry', 'entries')} here."
        )
