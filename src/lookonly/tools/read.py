"""The `read` tool."""

from collections.abc import Iterator
from typing import Literal

from lookonly._context import Call, Privilege, require_start
from lookonly._core.deadline import Timeout, seconds_left
from lookonly._core.errors import LookError
from lookonly._core.paging import Pause, Row, note
from lookonly._core.reply import Reply
from lookonly._core.wording import counted
from lookonly._formats.opening import open_view
from lookonly._formats.recognition import view_of
from lookonly._fs import Folder
from lookonly._fs.compression import Truncated, readable_part
from lookonly._read.locations import Location, is_glob, located, sections_of
from lookonly._text import Text
from lookonly._views.view import Section, Span, TextView, View

PRIVILEGE = Privilege.READ_FILES
_UNCOUNTED = "Lines are numbered from the end. To poll for new ones, start=0 gives the number to go on from."
_SLOW = "reading this is slow; the footer goes on from here"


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
    for name, value in (("limit", limit), ("column", column)):
        if value is not None and value < 1:
            raise LookError("bad_argument", f"{name} must be 1 or more, not {value}.")
    where = located(ctx.sandbox, Location(path, part or None, start))
    if is_glob(ctx.sandbox, where.path):
        from lookonly._read.several import read_several

        return read_several(ctx, where, part, limit, column or 1, encoding, mode, _rows)
    if where.path != path:
        ctx.pager = ctx.pager.continuing(path=where.path)
    path, part, start = where
    try:
        with open_view(ctx.sandbox, path, mode, encoding, part) as view:
            if start == 0:
                return _after_tail(ctx, view, part)
            if isinstance(view, Folder):
                return _list(ctx, view, part, start, limit)
            if mode == "image" or view.is_picture:
                picture = view.picture(part)
                title = view.title + (f" · {part}" if part else "")
                rows = _beside_picture(view, part, has_text=mode != "image")
                return ctx.pager.page(title, rows, noun=None, limit=limit, image=picture)
            rows = _rows(view, part, start, column or 1, may_sample=limit is None)
            return ctx.pager.page(lambda: view.title, rows, limit=limit, column=column or 1)
    except Truncated as error:
        if part or mode not in ("auto", "text"):
            raise
        with ctx.sandbox.open_file(path) as file:
            cut = view_of(readable_part(file, error), mode, encoding)
            rows = _rows_before(error, cut, start, column or 1)
            return ctx.pager.page(f"{cut.title} · incomplete", rows, limit=limit, column=column or 1)


def _after_tail(ctx: Call, view: View | Folder, part: str | None) -> Reply:
    """Answer a poll from the line after -1, in a file so large that its tail is numbered from the end."""
    if part or not (isinstance(view, TextView) and view.text.is_huge):
        raise LookError("bad_argument", "start counts from 1, or from -1 at the end; it cannot be 0.")
    last = view.text.count()
    recent = (
        f"start={max(last - 49, 1)} reads the last 50, with any added since you last read; start=1, the top."
    )
    return ctx.pager.page(view.title, [note(_how_to_poll(view.text), 1), note(recent, 1)])


def _how_to_poll(text: Text) -> str:
    last = text.count()
    advice = f"No lines after line {last:,} yet. To poll, read again with start={last + 1}."
    if text.seekable and text.index.ends_open():
        return f"{advice} Line {last:,} has no line end, so it may still grow."
    return advice


def _rows_before(error: Truncated, cut: View, start: int, column: int) -> Iterator[Row]:
    """Show what can be unpacked of a truncated text, and end in a footer that gives the error."""
    if not isinstance(cut, TextView) or max(start, 1) > (last := cut.text.count()):
        raise error
    yield from _rows(cut, None, start, column)
    yield Pause(None, f"Line {last:,} may be cut short: {error.message}", last + 1, None)


def _list(ctx: Call, folder: Folder, part: str | None, start: int, limit: int | None) -> Reply:
    from lookonly._fs.mailbox import is_maildir
    from lookonly._fs.walk import Walk
    from lookonly._views.listing import folder_title, listing

    require_start(start)
    if part is not None:
        raise LookError(
            "bad_argument", f'{folder.path} has files, not parts. Use path="{folder.path_of("")}{part}".'
        )
    rows = listing(ctx.sandbox, Walk(folder, depth=2 if is_maildir(folder) else 1), start)
    return ctx.pager.page(folder_title(folder), rows, noun="entries", limit=limit)


def _rows(view: View, part: str | None, start: int, column: int, may_sample: bool = False) -> Iterator[Row]:
    sections = sections_of(view, part)
    if start < 0:
        sections = sections[-1:]
    row, enough = None, seconds_left() * 2 / 3
    for section in sections:
        resume = view.part_from(section.name, part) if section.name else part
        # OCR takes seconds a page, so time can run out long before the budget does.
        pause = row and Pause(None, _SLOW, 1, resume)
        if pause and seconds_left() < enough:
            yield pause
            return
        try:
            for row in _section_rows(view, section, resume, start, column, may_sample):
                yield row
        except Timeout:
            if row and row.label and row.part == resume and section.name and row.start > 0:
                pause = Pause(None, _SLOW, row.start + 1, resume)  # as between the pages of an attachment
            if not pause:
                raise
            yield pause
            return
        start = column = 1


def _beside_picture(view: View, part: str | None, has_text: bool) -> Iterator[Row]:
    text, following = view.beside_picture(part)
    if text and has_text:
        (section,) = view.sections(text)
        try:
            if (content := section.load()).lines.count() or any(each.unread for each in content.omissions):
                yield from _section_rows(view, section, text + ".." if following else text, 1, 1)
        except (LookError, Timeout) as error:  # the picture is still worth having
            yield note(f"Its text could not be read: {error}", 1)
    if following:
        yield Pause(None, "the footer shows the next picture", 1, following)


def _section_rows(
    view: View, section: Section, part: str | None, start: int, column: int, may_sample: bool = False
) -> Iterator[Row]:
    content = section.load()
    lines = content.lines.read(start, column)
    first = next(lines, None)
    if first is None and start > 1:
        if isinstance(content.lines, Text) and start == content.lines.count() + 1 and not section.name:
            yield note(_how_to_poll(content.lines), start, part)
            return
        where = f"{section.name} of {view.file.path}" if section.name else view.file.path
        hint = (
            "Each part is numbered from 1: name one with part."
            if section.name
            else "start=-50 reads the end."
        )
        if isinstance(view, TextView) and content.lines is view.text:
            hint += " If it was longer before, it has been rotated or truncated: start=1 reads it anew."
        size = counted(content.lines.count(), "line")
        if isinstance(content.lines, Span):
            where, size = f"this part of {where}", f"it ends at line {content.lines.count():,}"
        raise LookError("bad_argument", f"start is {start:,}, past the end of {where} ({size}). {hint}")
    number = first[0] if first else 1
    reminder = content.reminder if number != 1 and start != 1 else None
    uncounted = _UNCOUNTED if number < 0 and start < 0 else None
    for text in filter(None, (section.name, *content.remarks, reminder, uncounted)):
        yield note(text, number, part)
    if first:
        yield Row(number, first[1], number, part)
        sample = content.sample if may_sample and start == 1 else None
        for number, text in lines:
            if sample and number > sample:
                yield Pause(None, "That is a sample. The footer goes on in full pages.", number, part)
            yield Row(number, text, number, part)
