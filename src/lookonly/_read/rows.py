"""A view's lines as the rows of a reply, with the notes that go with them."""

from collections.abc import Iterator

from lookonly._context import Call
from lookonly._core.deadline import Timeout, seconds_left
from lookonly._core.errors import LookError
from lookonly._core.paging import Pause, Row, note
from lookonly._core.reply import Reply
from lookonly._core.wording import counted
from lookonly._fs import Folder
from lookonly._fs.compression import Truncated
from lookonly._read.locations import sections_of
from lookonly._text import Text
from lookonly._views.view import Section, Span, TextView, View

_UNCOUNTED = "Lines are numbered from the end. To poll for new ones, start=0 gives the number to go on from."
_SLOW = "reading this is slow; the footer goes on from here"


def rows_of(view: View, part: str | None, start: int, column: int, may_sample: bool = False) -> Iterator[Row]:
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


def beside_picture(view: View, part: str | None, has_text: bool) -> Iterator[Row]:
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


def rows_before(error: Truncated, cut: View, start: int, column: int) -> Iterator[Row]:
    """Show what can be unpacked of a truncated text, and end in a footer that gives the error."""
    if not isinstance(cut, TextView) or max(start, 1) > (last := cut.text.count()):
        raise error
    yield from rows_of(cut, None, start, column)
    yield Pause(None, f"Line {last:,} may be cut short: {error.message}", last + 1, None)


def after_tail(ctx: Call, view: View | Folder, part: str | None) -> Reply:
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
