"""How a delimited file is laid out: its syntax, the lines above the table, and its columns."""

from collections.abc import Sequence
from typing import NamedTuple

from lookonly._core.cache import CACHE, weigh_lines
from lookonly._core.errors import LookError
from lookonly._core.limits import MB
from lookonly._core.wording import counted, listed, shortened
from lookonly._formats.csv.delimiters import NAMES, guess_syntax
from lookonly._formats.csv.rows import FENCE, Dialect, numbered_rows, records, rows
from lookonly._formats.csv.syntax import Syntax, parser, split_lines
from lookonly._formats.registry import by_suffix
from lookonly._text.text import Text
from lookonly._views.tables.header_row import column_names, filled, find_layout, has_second_header

__all__ = ["Dialect", "delimiter_name", "numbered_rows", "records", "rows", "sniff"]

_SAMPLE_CHARACTERS = 32_000
_SAMPLE_LINES = 200
_LONGEST_SAMPLE = 4 * MB
_MOST_COMMENT_CHARACTERS = 4 * MB
_ESCAPED = 'Backslashes were read as escapes: \\" is a quote, \\n a line break and \\N a missing value.'
_SPELLED = {name: delimiter for delimiter, name in NAMES.items()} | {"\\t": "\t", "space": " "}


def sniff(
    text: Text,
    *,
    delimiter: str | None = None,
    quote: str | None = None,
    header: bool | None = None,
    skip_rows: int | None = None,
    escape: str | None = None,
) -> Dialect:
    """Work out from the start of the text whatever is not given.

    Args:
        text: The file.
        delimiter: One character, or a name such as "tab".
        quote: One character, or "" if quotes mean nothing.
        header: Whether the table's first row names its columns.
        skip_rows: Lines above the table. Given, even as 0, no title or comment is looked for.
        escape: A backslash; or the quote or "", if a quote inside quotes is doubled.
    """
    delimiter = None if delimiter is None else _SPELLED.get(delimiter, delimiter)
    _check(delimiter, quote, skip_rows)
    if escape not in (None, "", "\\", quote or '"') or (escape == "\\" and escape in (delimiter, quote)):
        raise LookError("bad_argument", "escape must be a backslash, or the quote if quotes are doubled.")
    options = (delimiter, quote, header, skip_rows, escape)
    return CACHE.get(
        (text.file.key, "dialect", text.file.suffix, text.encoding, options),
        lambda: _sniff(text, *options),
        lambda dialect: weigh_lines(dialect.columns),
    )


def delimiter_name(delimiter: str) -> str:
    return NAMES.get(delimiter) or ("space" if delimiter == " " else repr(delimiter))


def _check(delimiter: str | None, quote: str | None, skip_rows: int | None) -> None:
    if delimiter is not None and (len(delimiter) != 1 or delimiter in "\r\n"):
        fault = f"delimiter must be one character other than a line end, not {shortened(delimiter, 20)!r}"
    elif quote and (len(quote) != 1 or quote in "\r\n "):
        fault = f'quote must be one visible character, or "" for none, not {shortened(quote, 20)!r}'
    elif quote and quote == delimiter:
        fault = f"delimiter and quote must differ; both are {quote!r}"
    elif skip_rows is not None and skip_rows < 0:
        fault = f"the number of rows to skip must be 0 or more, not {skip_rows}"
    else:
        return
    raise LookError("bad_argument", fault + ".")


class _Opening(NamedTuple):
    """The first lines of a table, and what was passed over to reach them."""

    lines: list[str]
    offset: int
    skip: int

    def after(self, count: int, newline: str) -> "_Opening":
        passed = "".join(self.lines[:count])
        return _Opening(self.lines[count:], self.offset + len(passed), self.skip + passed.count(newline))


def _sniff(
    text: Text,
    delimiter: str | None,
    quote: str | None,
    header: bool | None,
    skip_rows: int | None,
    escape: str | None,
) -> Dialect:
    doubts = []
    opening = _opening(text, _offset_after(text, skip_rows or 0), skip_rows or 0)
    is_fenced = skip_rows is None and bool(opening.lines) and opening.lines[0].startswith(FENCE)
    if is_fenced:
        doubts.append((f"The code fence at line {opening.skip + 1} was skipped.", ""))
        opening = opening.after(1, text.newline)
    declared = _declared_delimiter(opening.lines)
    if declared and declared != quote:
        doubts.append((f'The "sep=" line (line {opening.skip + 1}) was skipped.', ""))
        delimiter = delimiter or declared
        opening = opening.after(1, text.newline)
    comments, keeping = 0, f"skip={opening.skip}"
    if skip_rows is None:
        opening, comments = _past_comments(text, opening, delimiter, quote)
        if comments:
            doubts.append((f"Skipped {counted(comments, 'comment line')} above the table.", keeping))

    syntax, rival = guess_syntax(opening.lines, by_suffix(text.file.name).name, delimiter, quote)
    if escape is not None:
        syntax = syntax._replace(escape=escape if escape == "\\" else "")
    elif syntax.escape:
        doubts.append((_ESCAPED, "escape=''"))
    if rival:
        names = delimiter_name(syntax.delimiter), delimiter_name(rival)
        sentence = "The delimiter was taken to be {}, but {} fits nearly as well.".format(*names)
        doubts.append((sentence, f"delim='{_spelled(rival)}'"))
    table, starts = _parse(opening.lines, syntax)
    layout = find_layout(table, titles=skip_rows is None and header is not False)
    doubts += [(each, f"skip={opening.skip}") for each in _title_warnings(table[: layout.first], syntax)]
    opening = opening.after(starts[layout.first], text.newline)
    table = [row for row in table[layout.first :] if filled(row)]

    if header and table and not layout.header and len(table) > 1:
        doubts.append(("The first row was taken as the header, but it looks like data.", "header=false"))
    header = layout.header if header is None else header
    warnings: list[str] = []
    columns = _columns(table, header, warnings)
    doubts += [(each, "") for each in warnings]
    if header and has_second_header(table[1:]):
        sentence = "The row under the header looks like units or a second header; it was kept as data."
        doubts.append((sentence, f"skip={opening.skip + 1}"))
    commented = is_fenced or comments > 0
    body = _body_offset(opening, syntax, text.newline) if header else opening.offset
    return Dialect(
        *syntax, opening.skip, header, columns, tuple(doubts), rival, opening.offset, commented, body
    )


def _spelled(delimiter: str) -> str:
    return "\\t" if delimiter == "\t" else delimiter


def _body_offset(opening: _Opening, syntax: Syntax, newline: str) -> int | None:
    """Return where the reader of `rows` would take the header to end, if that is within the opening."""
    reader = syntax.reader(opening.lines)
    try:
        next(reader, None)
    except parser().Error:
        if reader.line_num > 1:
            return None
    is_within = reader.line_num < len(opening.lines)
    return opening.after(reader.line_num, newline).offset if is_within else None


def _offset_after(text: Text, lines: int) -> int:
    offset = 0
    for chunk in text.chunks() if lines else ():
        *ended, rest = chunk.split(text.newline, min(lines, len(chunk)))
        lines -= len(ended)
        offset += len(chunk) - (0 if lines else len(rest))
        if not lines:
            break
    return offset


def _opening(text: Text, offset: int, skip: int) -> _Opening:
    """Read whole lines from the first that is not blank: enough to judge by, even if they are long."""
    sample, whole = "", True
    for chunk in text.after(offset):
        sample += chunk
        if sample.isspace() or sample.startswith(("\n", "\r")):
            body = sample.lstrip()
            blank = len(sample) - len(body)
            blank = max(sample.rfind("\n", 0, blank), sample.rfind("\r", 0, blank)) + 1
            offset, skip, sample = offset + blank, skip + sample.count(text.newline, 0, blank), sample[blank:]
        enough = len(sample) > _SAMPLE_CHARACTERS and sample.count(text.newline) > 3
        if enough or len(sample) > _LONGEST_SAMPLE:
            whole = False
            break
    lines = split_lines(sample)
    return _Opening((lines if whole or len(lines) == 1 else lines[:-1])[:_SAMPLE_LINES], offset, skip)


def _declared_delimiter(lines: Sequence[str]) -> str | None:
    """Read Excel's `sep=;` line, which a later save may have quoted or padded with empty cells."""
    line = lines[0].rstrip("\r\n").replace('"', "") if lines else ""
    if line[:4].lower() == "sep=" and len(line) > 4 and not line[4].isalnum() and not line[5:].strip(",;\t "):
        return line[4]
    return None


def _past_comments(
    text: Text, opening: _Opening, delimiter: str | None, quote: str | None
) -> tuple[_Opening, int]:
    """Pass over leading `#` lines, but for a last one that is the header, as in `#id,name`."""
    original, count, last = opening, 0, opening
    while opening.lines and opening.lines[0].startswith("#"):
        run = next((at for at, line in enumerate(opening.lines) if line[0] != "#" and line.strip()), None)
        marked = [at for at, line in enumerate(opening.lines[:run]) if line[0] == "#"]
        count += len(marked)
        last = opening.after(marked[-1], text.newline)
        opening = _opening(text, *opening.after(marked[-1] + 1, text.newline)[1:])
        if opening.offset > _MOST_COMMENT_CHARACTERS:
            return original, 0
    if not count or not opening.lines:
        return original, 0
    syntax, _ = guess_syntax(opening.lines, by_suffix(text.file.name).name, delimiter, quote)
    below, _ = _parse(opening.lines, syntax)
    comment = _parse(last.lines[:1], syntax)[0][0]
    if len(comment) != len(below[0]) or (len(comment) == 1 and comment[0].startswith("# ")):
        return opening, count
    if count > 1 and len(_parse(original.lines[:1], syntax)[0][0]) == len(comment) == filled(comment):
        return original, 0  # rows that begin with a colour or a rank
    if 2 * filled(comment) <= filled(below[0]) or (
        comment[0].startswith("# ") and find_layout([comment, *below[1:]]).header and _names_numbers(below)
    ):
        return opening, count
    return _opening(text, *last[1:]), count - 1


def _names_numbers(table: list[list[str]]) -> bool:
    """Whether the first row is a header over values that could not be one."""
    return len(table) > 1 and find_layout(table).header and not find_layout(table[1:]).header


def _parse(lines: Sequence[str], syntax: Syntax) -> tuple[list[list[str]], list[int]]:
    """Return the rows, and the index of the line where each begins."""
    reader = syntax.reader(lines, strict=False)
    table, starts = [], [0]
    for row in reader:
        table.append(row)
        starts.append(reader.line_num)
    return table, starts


def _title_warnings(above: Sequence[Sequence[str]], syntax: Syntax) -> list[str]:
    titles = [syntax.delimiter.join(cell for cell in row if cell.strip()) for row in above if filled(row)]
    if not titles:
        return []
    quoted = shortened(" / ".join(titles), 200)
    return [f'Skipped {counted(len(titles), "title row")} above the header: "{quoted}".']


def _columns(table: Sequence[Sequence[str]], header: bool, warnings: list[str]) -> tuple[str, ...]:
    if not table:
        return ()
    if not header:
        return tuple(column_names((), max(map(len, table))))
    given = [name.strip() for name in table[0]]
    # A delimiter at the end of every line makes no column.
    while not given[-1] and not any(row[len(given) - 1 :] and row[len(given) - 1].strip() for row in table):
        given.pop()
    names = column_names(given)
    if renamed := [name for name, before in zip(names, given, strict=True) if name != before]:
        warnings.append(f"Empty or repeated column names were made unique: {listed(renamed)}.")
    return tuple(names)
