"""What every format gives: sections of numbered lines, and an outline of its parts."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice, takewhile
from typing import TYPE_CHECKING, NamedTuple, Protocol

from lookonly._core.errors import LookError, did_you_mean
from lookonly._core.limits import MB
from lookonly._core.properties import cached_property
from lookonly._core.reply import Image
from lookonly._core.wording import counted, escape_name, listed, shortened, size_text
from lookonly._fs import File
from lookonly._text import Text
from lookonly._views.omissions import Omission

if TYPE_CHECKING:
    from lookonly._views.tables.table import Table


class Lines(Protocol):
    """Numbered lines. `Text`, `LineList` and `Span` are such."""

    def read(self, start: int = 1, column: int = 1) -> Iterator[tuple[int, str]]:
        """Yield numbers and lines lazily from `start`, the first from `column` (in characters) on.

        A `start` before the first line means the first line; a negative one counts from the end.
        """
        ...

    def count(self) -> int:
        """Return the last line's number, or 0."""
        ...


def first_number(lines: Lines, start: int) -> int:
    """Return the number that `start` means in lines numbered from 1. Only a negative one counts them."""
    return max(lines.count() + start + 1 if start < 0 else start, 1)


class LineList:
    """Lines held in memory, numbered from `first`."""

    def __init__(self, lines: Sequence[str], first: int = 1) -> None:
        self.lines = lines
        self.first = first

    @classmethod
    def of(cls, text: str) -> "LineList":
        """Split text at LF and CRLF."""
        return cls(text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else [])

    def read(self, start: int = 1, column: int = 1) -> Iterator[tuple[int, str]]:
        begin = max(len(self.lines) + start if start < 0 else start - self.first, 0)
        for index in range(begin, len(self.lines)):
            yield self.first + index, self.lines[index][column - 1 if index == begin else 0 :]

    def count(self) -> int:
        return self.first + len(self.lines) - 1


class Span:
    """Lines `first` to `last` of other lines, under the same numbers."""

    def __init__(self, lines: Lines, first: int, last: int) -> None:
        self._lines = lines
        self._first = first
        self._last = last

    def read(self, start: int = 1, column: int = 1) -> Iterator[tuple[int, str]]:
        start = max(first_number(self, start), self._first)
        return takewhile(lambda line: line[0] <= self._last, self._lines.read(start, column))

    def count(self) -> int:
        return self._last


class Content(NamedTuple):
    """What a section holds.

    Attributes:
        lines: The lines.
        notes: Shown as `# ` lines above them, on every page: how to read them, or why there are none.
        reminder: A note for pages that do not begin at the first line, such as a table's columns.
        omissions: What the lines leave out or guess.
        grid: If the lines are a table's rows, the names of their cells and the delimiter between them.
        sample: For lines of little use, such as hex, how many `read` shows unless given a start or a limit.
    """

    lines: Lines
    notes: Sequence[str] = ()
    reminder: str | None = None
    omissions: Sequence[Omission] = ()
    grid: tuple[Sequence[str], str] | None = None
    sample: int | None = None

    @property
    def remarks(self) -> list[str]:
        """The notes and the omissions, as they are shown."""
        return [*self.notes, *map(str, self.omissions)]


class Section(NamedTuple):
    """A run of lines with numbers of its own: a whole text file, or one page, slide, sheet or table.

    Attributes:
        name: The `part` that reads it, or None if there is no other section to tell it from.
        load: Makes its content. Called only if the section is shown or searched.
    """

    name: str | None
    load: Callable[[], Content]


class Part(NamedTuple):
    """A line of an outline. With a name, `read` accepts that name as `part`; without, it is a note.

    Attributes:
        name: Unique in its file, with no tab or line end (see `unique_names`).
        description: One line.
        first: For a part that is a range of the view's lines, the first of them.
        last: And the last.
    """

    name: str | None
    description: str
    first: int = 0
    last: int = 0


class View:
    """A file seen as its format. Making one is cheap; the work waits until it is asked for."""

    kind = "file"
    """The format's name in a header."""

    is_picture = False
    """Whether `read` shows `picture` unless told otherwise."""
    is_markdown = False
    """Whether its lines are Markdown, whose tables are parts and can be queried."""
    is_binary = False
    """Whether its lines are a hex dump of the file."""

    def __init__(self, file: File) -> None:
        self.file = file

    @property
    def key(self) -> Hashable:
        """Equal only for the same content. It differs from the file's where other files bear on that."""
        return self.file.key

    @property
    def is_prose(self) -> bool:
        """Whether its lines and marks are of our making, so that a search must see through them."""
        return self.is_markdown and not isinstance(self, TextView)

    def enclosing(self, line: int) -> str | None:
        """Name the part that a search shows a hit in this line under: in code, its symbol."""
        return None

    def needs_parser(self, line: int) -> bool:
        """Whether `enclosing` would wait for a worker."""
        return False

    @property
    def title(self) -> str:
        size = self.file.known_size
        facts = [
            *self.facts(),
            *self.file.packing,
            *self.file.remarks,
            *([] if size is None else [size_text(size)]),
        ]
        return " · ".join([self.file.path, self.kind, *facts])

    def facts(self) -> list[str]:
        """What the header should say: counts, and every guess. Asked after the page has been read."""
        return []

    def synopsis(self) -> list[str]:
        """What a folder's outline says after the kind: how much it holds, and its title if it has one."""
        if not self.is_prose:
            return self.facts()
        opening = (
            line for section in islice(self.sections(None), 3) for _, line in section.load().lines.read()
        )
        worded = (line for line in opening if not line.startswith("![") and any(map(str.isalpha, line)))
        title = next(worded, "").strip("#*|> ")
        return [*([f'"{shortened(title, 80)}"'] if title else []), *self.facts()]

    def sections(self, part: str | None) -> Iterable[Section]:
        """Return what `read` shows: everything for None, else that part."""
        raise NotImplementedError

    def searched_sections(self) -> Iterable[Section]:
        """Return what `search` searches: those, and any that `read` shows only when they are named."""
        return self.sections(None)

    def compared(self, part: str | None) -> Iterable[Section]:
        """Return the sections for `diff`: without what changes though the content does not."""
        return self.sections(part)

    def outline(self, part: str | None) -> Iterable[Part]:
        """Return the file's parts, or those inside `part`."""
        raise NotImplementedError

    def omissions(self, part: str | None) -> Iterable[Omission]:
        """Return what an outline of `part` must add: those known without loading every section."""
        return ()

    def tables(self) -> Sequence["Table"]:
        """Return the tables that SQL can name. A file that is one table gives it the name ""."""
        if not self.is_markdown:
            return ()
        from lookonly._views.tables.in_text import tables_in

        return tables_in(self)

    def main_table(self) -> "Table":
        """Return the table that SQL calls `t`."""
        tables = self.tables()
        if not tables:
            raise NotATable(self)
        tables[0].others = tuple(each.name for each in tables[1:])
        return tables[0]

    def listed_table(self, name: str) -> "Table | None":
        """Return the one of `tables` that has this name, in any case."""
        tables = [table for table in self.tables() if table.name and table.name.lower() == name.lower()]
        return next((table for table in tables if table.name == name), tables[0] if tables else None)

    def unlisted_table(self, name: str) -> "Table | None":
        """Return a table that has this name though `tables` does not list it, such as a JSON Pointer's."""
        number = re.fullmatch(r"(?i)table[ _]?([1-9][0-9]{0,8})", name) if self.is_markdown else None
        return next(iter(self.tables()[int(number[1]) - 1 :]), None) if number else None

    def holder_of(self, part: str | None) -> "View":
        """Return the view that has this part: this one, or for a table in a document that of its tables."""
        document = self.document() if part and re.match(r"(?i)table \d", part) else None
        if not (part and document and document.is_markdown):
            return self
        from lookonly._views.tables.view import TableView

        tables = document.tables()
        names = {part.casefold(), part.casefold().partition(".")[0]}
        return TableView(self.file, self.kind, tables) if names & {each.name for each in tables} else self

    def part_from(self, name: str, part: str | None) -> str:
        """Return the `part` that goes on with `part` from its section `name`, for a footer."""
        return name + ".." if part is None or part.endswith("..") else name

    def document(self) -> "View":
        """Return the view for `mode="document"`."""
        return self

    def formulas(self) -> "View":
        """Return the view for `mode="formulas"`."""
        raise LookError("bad_argument", f'mode="formulas" is for workbooks; {self.file.path} is {self.kind}.')

    def picture(self, part: str | None) -> Image:
        """Return the picture for `mode="image"`."""
        raise LookError(
            "bad_argument", f'mode="image" is for images and PDF pages; {self.file.path} is {self.kind}.'
        )

    def beside_picture(self, part: str | None) -> tuple[str | None, str | None]:
        """Name the part that is a picture's text, and the part that shows the next picture, if any."""
        return None, None

    def no_such_part(self, part: str, names: Iterable[str]) -> LookError:
        names = list(names)
        if not names:
            hint = " It has no parts: leave part out."
        else:
            hint = did_you_mean(part, names[:5000]) or f" Its parts: {listed(names)}. outline describes them."
        return LookError("bad_argument", f'{self.file.path} has no part "{shortened(part, 200)}".{hint}')


class NotATable(LookError):
    def __init__(self, view: View) -> None:
        what = (
            f"is {view.kind} in which no table was found"
            if view.is_markdown
            else f"is {view.kind}, not a table"
        )
        super().__init__("bad_format", f"{view.file.path} {what}. Use read or search for this file.")


class LinedView(View):
    """One run of lines, whose parts are ranges of them: code, Markdown, a converted document."""

    def content(self) -> Content:
        raise NotImplementedError

    def parts(self) -> Sequence[Part]:
        """Return the parts in order, outer before inner, each with `first` and `last`."""
        return []

    def omissions(self, part: str | None) -> Iterable[Omission]:
        yield from self.content().omissions

    def find_part(self, part: str) -> Part:
        """Return the part of this name, or the only one that it can be short for."""
        named = [each for each in self.parts() if each.name is not None]
        wanted = part.strip().lstrip("# ").casefold()
        tests: tuple[Callable[[str], bool], ...] = (
            lambda name: name == part,
            lambda name: name == part.removesuffix(".."),
            lambda name: name.casefold() == wanted,
            lambda name: name.casefold().endswith("." + wanted),
        )
        for test in tests:
            if found := [each for each in named if test(each.name or "")]:
                return only_part(part, found)
        raise self.no_such_part(part, (each.name or "" for each in named))

    def sections(self, part: str | None) -> Iterable[Section]:
        if part is None:
            return [Section(None, self.content)]
        found, content = self.find_part(part), self.content()
        onward = part.endswith("..") and found.name != part
        span = Span(content.lines, found.first, content.lines.count() if onward else found.last)
        return [Section(None, lambda: content._replace(lines=span))]

    def outline(self, part: str | None) -> Iterable[Part]:
        if part is not None:
            outer = self.find_part(part)
            return [each for each in self.parts() if outer.first <= each.first and each.last <= outer.last]
        if self.parts() or (self.document().is_markdown and self.tables()):
            return self.parts()
        return [Part(None, f"no parts; read shows its {counted(self.content().lines.count(), 'line')}")]


class TextView(LinedView):
    """A file that people edit as text, shown as its exact lines."""

    kind = "text"

    def __init__(self, text: Text) -> None:
        super().__init__(text.file)
        self.text = text

    def facts(self) -> list[str]:
        count = self.text.known_count
        return self.text.facts + ([] if count is None else [counted(count, "line")])

    def synopsis(self) -> list[str]:
        return [] if self.file.read_at(MB, 1) else [counted(self.text.count(), "line")]

    def content(self) -> Content:
        return Content(self.text)


class PagedView(View):
    """A row of sections, each numbered from 1 and loaded only when shown: pages, slides, sheets, tables."""

    def section_names(self) -> Sequence[str]:
        """Return the sections' names in order, made with `unique_names` if they come from the file."""
        raise NotImplementedError

    def load(self, index: int) -> Content:
        """Return the content of the section at this index of `section_names`."""
        raise NotImplementedError

    def describe(self, index: int) -> str:
        """Return that section's description for the outline."""
        raise NotImplementedError

    @cached_property
    def names(self) -> Sequence[str]:
        return self.section_names()

    def select(self, part: str | None) -> range:
        """Return the indexes of the sections that `part` means: one, or with `..` all from it on."""
        if part is None:
            return range(len(self.names))
        for name, onward in ((part, False), (part.removesuffix(".."), True)):
            if name in self.names:
                index = self.names.index(name)
                return range(index, len(self.names) if onward else index + 1)
        # "3" is enough for "page 3", and case need not match.
        wanted = part.removesuffix("..").strip().casefold()
        for index, name in enumerate(self.names):
            if wanted == name.casefold() or (wanted.isdigit() and name.partition(" ")[2] == wanted):
                return range(index, len(self.names) if part.endswith("..") else index + 1)
        raise self.no_such_part(part, self.names)

    def sections(self, part: str | None) -> Iterable[Section]:
        return (Section(self.names[index], partial(self.load, index)) for index in self.select(part))

    def outline(self, part: str | None) -> Iterable[Part]:
        return (Part(self.names[index], self.describe(index)) for index in self.select(part))


def only_part(asked: str, found: Sequence[Part]) -> Part:
    """Return the one part that a name fits, or refuse a name that fits several."""
    if len(found) > 1:
        names = listed(each.name or "" for each in found)
        raise LookError("bad_argument", f'"{asked}" could be any of {names}. Give one in full.')
    return found[0]


def unique_names(names: Iterable[str]) -> list[str]:
    """Make names from a file fit to be parts: one short line each, a repeat marked `#2`."""
    seen: dict[str, int] = {}
    unique = []
    for name in names:
        base = name = escape_name(shortened(" ".join(name.split()), 120).removesuffix("..") or "untitled")
        while name in seen:
            seen[base] += 1
            name = f"{base}#{seen[base]}"
        seen[name] = 1
        unique.append(name)
    return unique
