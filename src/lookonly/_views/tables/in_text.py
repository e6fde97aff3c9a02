"""The tables inside a document, found in the Markdown that `read` shows of it."""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from lookonly._core.cache import CACHE
from lookonly._core.deadline import checkpoint
from lookonly._core.errors import LookError
from lookonly._core.wording import counted, listed, shortened
from lookonly._fs import File
from lookonly._views.omissions import Omission
from lookonly._views.tables.header_row import column_names, find_layout, has_second_header, is_total, kind_of
from lookonly._views.tables.rows import COLUMNS_IN_OUTLINE
from lookonly._views.tables.table import MemoryTable, Options, Table, header_option, skip_option
from lookonly._views.view import Part, TextView, View

_RULE = re.compile(r"[> \t]*(?=.*\|)\|? *:?-+:? *(?:\| *:?-+:? *)*\|?\s*")
_LINK = re.compile(r"(?<!!)\[([^\[\]]+)\]\((?:[^()\s]|\([^()\s]*\))+\)")
_EMPHASIS = re.compile(r"(?<![\w*`])(\*{1,3}|`)(?=[^\s*])(.+?)(?<=[^\s*])\1(?![\w*`])")
_MARGIN_LINES = 4  # of page numbers and running heads, between two pieces of one table
_MOST_HEADER_ROWS = 3
_SECTIONS_OUTLINED = 300


class _Piece(NamedTuple):
    """A table, or as much of one as a page holds. `above` and `below` count that page's other lines."""

    section: int
    place: str
    rows: list[list[str]]
    above: int
    below: int


class _Found(NamedTuple):
    name: str
    place: str
    rows: list[list[str]]
    omissions: list[Omission]


class DocumentTable(MemoryTable):
    """In a converted document, whether the first row is a header is a guess."""

    options = ("header", "skip")

    def __init__(self, file: File, kind: str, found: _Found, options: Options) -> None:
        self.place = found.place
        self._found = found
        self._choices = skip, header = skip_option(options), header_option(options)
        grid = [[cell.strip() or None for cell in row] for row in found.rows[skip:]]
        first, is_named = find_layout(grid[:100], titles=skip is None and header is None)
        is_named = is_named if header is None else header
        height = _header_height(grid[first : first + 25]) if is_named else 0
        self._omissions = [*found.omissions, *_doubts(found.name, grid, first, height, header is None)]
        labels = (dict.fromkeys(filter(None, cells)) for cells in zip_longest(*grid[first : first + height]))
        head = (" ".join(" ".join(each).split()) for each in labels)
        names = column_names(head, max(map(len, grid), default=0))
        body = [row + [None] * (len(names) - len(row)) for row in grid[first + height :] if any(row)]
        super().__init__(file, found.name, kind, names, body)

    @property
    def key(self) -> Hashable:
        return super().key, self._choices

    def omissions(self) -> Sequence[Omission]:
        return self._omissions

    def summary(self) -> str:
        return f"{self.place} · {super().summary()}"

    def with_options(self, options: Options) -> Table:
        table = DocumentTable(self.file, self.kind, self._found, options)
        table.others = self.others
        return table


def tables_in(view: View) -> list[DocumentTable]:
    key = (view.file.key, view.kind, "tables in text")
    found = CACHE.get(
        key, lambda: _find(view), lambda made: sum(80 * sum(map(len, each.rows)) for each in made)
    )
    options = {"header": "true"} if isinstance(view, TextView) else {}  # its author marked the header
    return [DocumentTable(view.file, view.kind, each, options) for each in found]


def table_parts(view: View) -> Iterator[Part]:
    """Yield a line of an outline for each table."""
    if len(list(view.sections(None))) > _SECTIONS_OUTLINED:
        yield Part(None, 'Too long to look for tables here; query with sql="SHOW TABLES" lists them.')
        return
    for table in view.tables():
        names = listed((shortened(column.name, 60) for column in table.columns()), COLUMNS_IN_OUTLINE)
        yield Part(table.name, f"{table.summary()} · {names}")


def _find(view: View) -> list[_Found]:
    view.file.require_whole()
    groups: list[list[_Piece]] = []
    unread = []
    for index, section in enumerate(view.sections(None)):
        content = section.load()
        unread += [each._replace(where=section.name or "") for each in content.omissions if each.unread]
        for piece in _pieces(index, section.name, content.lines.read()):
            if groups and _continues(groups[-1], piece):
                groups[-1].append(piece)
            else:
                groups.append([piece])
    places = listed(dict.fromkeys(each.where for each in unread if each.where), 3)
    kinds = listed(dict.fromkeys(each.unread for each in unread))
    blind = [Omission(f"No table was looked for in {kinds}{places and f' ({places})'}.")] if unread else []
    return [_joined(_free_name(view, f"table {n}"), group, blind) for n, group in enumerate(groups, 1)]


def _pieces(index: int, section: str | None, lines: Iterable[tuple[int, str]]) -> list[_Piece]:
    tables: list[tuple[int, int, list[str]]] = []
    """Each one's first line, how many lines of text come before it, and its rows."""
    previous = fence = ""
    rows: list[str] | None = None
    seen = 0
    for number, line in lines:
        if not number % 4096:
            checkpoint("finding tables", number)
        opening = line.lstrip("> \t")[:3]
        if rows is not None and "|" in line:
            rows.append(line)
        elif opening in ("```", "~~~") and fence in ("", opening):
            fence, rows = "" if fence else opening, None
        elif not fence and "|" in previous and "-" in line and _RULE.fullmatch(line):
            rows = [previous]
            tables.append((number - 1, seen - 1, rows))
        else:
            rows = None
        previous = line
        seen += bool(line.strip())
    return [
        _Piece(
            index,
            section or f"lines {first}-{first + len(rows)}",
            list(map(_cells, rows)),
            above,
            seen - above - len(rows) - 1,
        )
        for first, above, rows in tables
    ]


def _cells(line: str) -> list[str]:
    inner = re.sub(r"(?<!\\)\|$", "", line.lstrip("> \t").rstrip().removeprefix("|"))
    return [
        _EMPHASIS.sub(r"\2", re.sub(r"<br ?/?>", "\n", cell.replace("\\|", "|")))
        for cell in re.split(r"(?<!\\)\|", inner)
    ]


def _continues(group: list[_Piece], piece: _Piece) -> bool:
    """Whether a piece goes on with the table that ended the page before."""
    last, first = group[-1], group[0]
    if piece.section != last.section + 1 or len(piece.rows[0]) != len(first.rows[0]):
        return False
    if max(last.below, piece.above) > _MARGIN_LINES:
        return False
    if _repeated_rows(first, piece):
        return True
    # With no header of its own, its first row must look like the last rows before it.
    endings = [list(map(kind_of, row)) for row in last.rows[1:][-3:]]
    kinds = list(map(kind_of, piece.rows[0]))
    is_alike = any(
        all(a == b or "absent" in (a, b) for a, b in zip(kinds, each, strict=False)) for each in endings
    )
    is_wordy = not {"number", "moment"} & set(kinds)
    return is_alike and not is_total(last.rows[-1]) and not (is_wordy and piece.above + last.below > 2)


def _repeated_rows(first: _Piece, later: _Piece) -> int:
    """Count the rows of the header that a later page prints again."""
    count = 0
    for ours, theirs in zip(first.rows[:3], later.rows, strict=False):
        is_data = count and "number" in map(kind_of, ours)
        if is_data or "".join(ours).split() != "".join(theirs).split():
            break
        count += 1
    return count


def _joined(name: str, pieces: list[_Piece], blind: list[Omission]) -> _Found:
    first, *later = pieces
    rows = first.rows + [row for piece in later for row in piece.rows[_repeated_rows(first, piece) :]]
    place = f"{first.place} to {later[-1].place}" if later else first.place
    omissions = [Omission(f"Its pieces on {place} were joined, since their columns agree.")] if later else []
    bare = [[_LINK.sub(r"\1", cell) for cell in row] for row in rows]
    if bare != rows:
        omissions.append(Omission("Links are given as their text.", f"read shows their addresses ({place})."))
    return _Found(name, place, bare, omissions + blind)


def _free_name(view: View, name: str) -> str:
    """A heading such as "Table 2" keeps the name that it has always had."""
    try:
        list(view.sections(name))
    except LookError as error:
        if error.kind != "bad_argument":
            raise
        return name
    return name + "#2"


def _header_height(rows: list[list[str | None]]) -> int:
    """A header row with a name that spans columns goes on in the row of words below it."""
    height = 1
    while height < min(len(rows), _MOST_HEADER_ROWS):
        columns = list(zip_longest(*rows[:height]))
        is_spanning = len(set(columns)) < len(columns) or not all(map(any, columns[1:]))
        if not (is_spanning and has_second_header(rows[height:])):
            break
        height += 1
    return height


def _doubts(
    name: str, grid: list[list[str | None]], first: int, height: int, is_guess: bool
) -> list[Omission]:
    doubts = []
    if titles := [" ".join(filter(None, row)) for row in grid[:first] if any(row)]:
        quoted = shortened(" / ".join(titles), 200)
        what = f'Skipped {counted(len(titles), "title row")} above the header: "{quoted}".'
        doubts.append(Omission(what, f"read_csv('{name}', skip=0) keeps them."))
    if is_guess and not height:
        what = "The first row looks like data, so the columns are numbered."
        doubts.append(Omission(what, f"read_csv('{name}', header=true) takes it for the header."))
    body = [row for row in grid[first + height :] if any(row)]
    if height > 1:
        doubts.append(Omission(f"The column names are joined from {height} header rows."))
    if height and has_second_header(body[:20]):
        what = "Row 1 looks like units or a second header; it was kept as data."
        doubts.append(Omission(what, f"read_csv('{name}', skip={first + height}) makes it the header."))
    if totals := [str(number) for number, row in enumerate(body, 1) if is_total(row)]:
        rows = (
            f"Rows {listed(totals, 8)} look like totals"
            if totals[1:]
            else f"Row {totals[0]} looks like a total"
        )
        doubts.append(Omission(f"{rows}, kept as data.", "Leave such rows out of a sum with WHERE."))
    return doubts
