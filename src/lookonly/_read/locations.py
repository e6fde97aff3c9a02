"""Places in a file, as compilers, tracebacks and pytest print them."""

import re
from itertools import islice
from typing import NamedTuple

from lookonly._core.errors import LookError
from lookonly._core.limits import PATH_BYTES
from lookonly._core.wording import counted
from lookonly._fs import Sandbox
from lookonly._fs.spelling import split
from lookonly._views.view import Content, Section, Span, View

_LINE = r"(?P<first>[1-9]\d{0,14})"
_LAST = r"(?P<last>\d{1,15})"
_FORMS = (
    rf'File "(?P<path>.+)", line {_LINE}(?:,.*)?',
    r"(?P<path>(?:(?!:\d+:).)+?)::(?P<part>.+)",
    rf"(?P<path>.+?):{_LINE}(?:-{_LAST}|:\d+(?:-\d+)?)?(?::|:(?: |in ).*)?",
    rf"(?P<path>.+)\({_LINE}(?:, ?\d+)?\):?",
    rf"(?P<path>.+)#L{_LINE}(?:-L?{_LAST})?",
)
_RANGE = rf"(?P<word>lines? )?L?{_LINE}(?:-L?{_LAST})?"


class Location(NamedTuple):
    """The arguments of `read` that say where."""

    path: str
    part: str | None
    start: int


def exists(sandbox: Sandbox, path: str) -> bool:
    try:
        with sandbox.open(path):
            return True
    except LookError:
        return False


def located(sandbox: Sandbox, given: Location) -> Location:
    """Move a location at the end of `path` to `part` or `start`, unless a file really has that name."""
    if len(given.path) > PATH_BYTES or not any(sign in given.path for sign in ':("#'):
        return given
    found = next(filter(None, (re.fullmatch(form, given.path.strip()) for form in _FORMS)), None)
    if found is None or exists(sandbox, given.path):
        return given
    path, fields = found["path"], found.groupdict()
    if not exists(sandbox, path) and exists(sandbox, f"{path}:"):
        return given  # v1.2:2024 is a name that a revision lacks
    if part := fields.get("part") or (fields.get("last") and f"lines {found['first']}-{found['last']}"):
        # A glob's footer needs `part` to name the file.
        if given.part and not is_glob(sandbox, path):
            raise LookError("bad_argument", f'path already names the part "{part}". Leave out part.')
        return Location(path, part, given.start)
    return Location(path, given.part, int(found["first"]) if given.start == 1 else given.start)


def is_glob(sandbox: Sandbox, path: str) -> bool:
    signs = {*"*?[{"}.intersection("".join(split(path)))  # which drops the ? of Windows' long form
    if not signs:
        return False
    try:
        with sandbox.open(path):
            return False
    except LookError as error:
        # Brackets are common in real names, so what is denied under such a name is reported as that.
        return error.kind != "denied" or "*" in signs or "?" in signs


def sections_of(view: View, part: str | None) -> list[Section]:
    """Return a view's sections. A `part` such as `10-20` means lines, unless a part has that name."""
    lines = part and re.fullmatch(_RANGE, part)
    if not lines:
        return list(view.sections(part))
    # Looking for a part would parse the file, and only a heading could be called "lines 10-20".
    if not lines["word"] or view.is_markdown:
        try:
            found = list(view.sections(part))
            for section in found[:1]:
                section.load()
            return found
        except LookError:
            if not lines["word"] and len(list(islice(view.sections(None), 2))) != 1:
                raise
    first, last = int(lines["first"]), int(lines["last"] or lines["first"])
    if last < first:
        raise LookError("bad_argument", f"lines {first}-{last} end before they begin. Write first-last.")
    sections = list(islice(view.sections(None), 2))
    if len(sections) != 1:
        raise LookError(
            "bad_argument",
            f"each part of {view.file.path} is numbered from 1. Give part, start and limit.",
        )
    return [Section(None, lambda: _between(view, sections[0].load(), first, last))]


def _between(view: View, content: Content, first: int, last: int) -> Content:
    if next(content.lines.read(first), None) is None:
        size = counted(content.lines.count(), "line")
        raise LookError("bad_argument", f"line {first:,} is past the end of {view.file.path} ({size}).")
    if next(content.lines.read(last), None) is None:
        last = content.lines.count()
    notes = [*content.notes, *filter(None, [content.reminder if first > 1 else None])]
    return content._replace(lines=Span(content.lines, first, last), notes=notes, reminder=None)
