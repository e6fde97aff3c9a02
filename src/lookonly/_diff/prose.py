"""Changed passages in documents, each after the words by which a reader would cite it."""

import re
from collections.abc import Iterator, Sequence

from lookonly._core.wording import counted, shortened
from lookonly._diff.cells import row_changes
from lookonly._diff.sequences import Edit, edits
from lookonly._diff.sides import Comparison, Line, Side, hunk_heading
from lookonly._diff.words import Passage, marked
from lookonly._views.view import LinedView

_Hunk = tuple[Side, int, Line]

_NUMBER = r"\d{1,3}(?:(?:\.\d{1,3})+\.?|\\?[.)])|(?i:§|section|article|clause) ?[\dIVX][\d.IVX]*"
_CLAUSE = re.compile(rf"[#>*\s]*(?:{_NUMBER})[*:]*(?:$|\s+(?P<next>\S))")
_SUBCLAUSE = re.compile(r"[->*\s]*\(?(?:[a-z]|[ivx]{2,4}|\d{1,2})\)\s")
_REFERS_ON = re.compile(r"(?i)(?:\b(?:section|clause|article|paragraph|table|figure)s?|§)\s*$")
_FARTHEST_CLAUSE = 200  # lines
_OPENING = re.compile(r"\s*(?:\S+\s*){1,4}")
_LONGEST_OPENING = 40
_RULE = re.compile(r"\|(?: *:?-+:? *\|)+")


def compare_words(old: Side, new: Side, changes: Sequence[Edit], context: int) -> Comparison:
    """Compare the words of changed lines. How they are broken into lines does not count."""
    hunks: list[_Hunk] = []
    headers = _table_headers(new.lines) if changes else {}
    for edit in _paragraphs(old, changes):
        start, new_start = edit.start, edit.new_start
        for at, new_at in _same_rows(old, new, edit, headers):
            hunks += _passages(old, new, Edit(start, at, new_start, new_at), context)
            before, after, names = map(_cells, (old.lines[at], new.lines[new_at], headers[new_at]))
            if text := row_changes(names, before, after):
                hunks.append((new, new_at, (f"~{new.numbers[new_at]}", text)))
            start, new_start = at + 1, new_at + 1
        hunks += _passages(old, new, edit._replace(start=start, new_start=new_start), context)
    return Comparison(counted(len(hunks), "passage") if hunks else "", _under_headings(hunks))


def _passages(old: Side, new: Side, edit: Edit, context: int) -> Iterator[_Hunk]:
    before, after = old.lines[edit.start : edit.stop], new.lines[edit.new_start : edit.new_stop]
    if " ".join(before).split() == " ".join(after).split():
        return
    # Marks that run from one row of a table into the next cannot be read.
    are_other_rows = len(before) != len(after) and all(line.startswith("|") for line in (*before, *after))
    passages = [] if are_other_rows else marked(before, after, 2 * context + 2)
    for passage in passages:
        at = edit.new_start + passage.line
        yield new, at, (f"~{new.numbers[at]}", _cited(new, edit.new_start, passage))
    if not passages:
        for side, sign, span in ((old, "-", range(*edit[:2])), (new, "+", range(*edit[2:]))):
            for count, at in enumerate(at for at in span if side.lines[at].strip()):
                place = "" if count else _clause_above(side, at)
                yield side, at, (f"{sign}{side.numbers[at]}", place + side.lines[at])


def _cited(side: Side, first: int, passage: Passage) -> str:
    """Put a paragraph's first words, or the clause that it belongs to, before a passage that lacks them."""
    line, column = passage.begins
    at = first + line
    if any(_begins_clause(side, below) for below in range(at + 1, first + passage.line + 1)):
        return passage.text  # its own number is among the words before the change
    place, skipped = _clause_above(side, at), side.lines[at][:column]
    is_wrapped = place and not _SUBCLAUSE.match(side.lines[at])
    if is_wrapped or not skipped.strip():
        return place + passage.text
    if (opening := _opening(skipped)) == skipped.strip():
        return place + skipped + passage.text.removeprefix("…")
    return f"{place}{opening} {passage.text}"


def _clause_above(side: Side, at: int) -> str:
    """Name the nearest numbered clause, for an item such as (b) or where pages wrap paragraphs."""
    line = side.lines[at]
    if _begins_clause(side, at) or line.startswith("#"):
        return ""
    if isinstance(side.view, LinedView) and not _SUBCLAUSE.match(line):
        return ""
    for above in range(at - 1, max(at - _FARTHEST_CLAUSE, -1), -1):
        if _begins_clause(side, above):
            return f"[after {_opening(side.lines[above].lstrip('#> '))}] "
        if side.lines[above].startswith("#"):
            break
    return ""


def _begins_clause(side: Side, at: int) -> bool:
    """A wrapped line may begin with a figure, or with the number of a clause that it refers to."""
    found = _CLAUSE.match(side.lines[at])
    if found is None or isinstance(side.view, LinedView):
        return found is not None
    return not (found["next"] or "").islower() and not (at and _REFERS_ON.search(side.lines[at - 1][-20:]))


def _opening(text: str) -> str:
    found = _OPENING.match(text)
    return shortened(found[0].strip(), _LONGEST_OPENING) if found else ""


def _table_headers(lines: Sequence[str]) -> dict[int, str]:
    """Map each row of a table's body to the row that names its columns."""
    headers: dict[int, str] = {}
    header = ""
    for at, line in enumerate(lines):
        if not line.startswith("|"):
            header = ""
        elif header:
            headers[at] = header
        elif at and _RULE.fullmatch(line):
            header = lines[at - 1]
    return headers


def _same_rows(old: Side, new: Side, edit: Edit, headers: dict[int, str]) -> Iterator[tuple[int, int]]:
    """Pair the old and new rows of tables that have the same first cell and as many cells."""

    def key(line: str, is_row: bool) -> object:
        return ((cells := _cells(line))[0], len(cells)) if is_row else object()

    before = [key(line, line.startswith("|")) for line in old.lines[edit.start : edit.stop]]
    after = [key(new.lines[at], at in headers) for at in range(edit.new_start, edit.new_stop)]
    start = new_start = 0
    for unlike in (*edits(before, after), Edit(len(before), 0, len(after), 0)):
        for step in range(unlike.start - start):
            yield edit.start + start + step, edit.new_start + new_start + step
        start, new_start = unlike.stop, unlike.new_stop


def _cells(line: str) -> tuple[str, ...]:
    cells = re.split(r"(?<!\\)\|", line[1:].removesuffix("|"))
    return tuple(" ".join(cell.split()) for cell in cells)


def _paragraphs(old: Side, changes: Sequence[Edit]) -> list[Edit]:
    """Join edits that only blank lines part: words may have flowed from one to the other."""
    joined: list[Edit] = []
    for edit in changes:
        if joined and not "".join(old.lines[joined[-1].stop : edit.start]).strip():
            last = joined.pop()
            edit = Edit(last.start, edit.stop, last.new_start, edit.new_stop)
        joined.append(edit)
    return joined


def _under_headings(hunks: list[_Hunk]) -> Iterator[Line]:
    last: list[str] = []
    for side, at, line in hunks:
        if (names := side.names_at([at])) and names != last:
            yield hunk_heading(last := names)
        yield line
