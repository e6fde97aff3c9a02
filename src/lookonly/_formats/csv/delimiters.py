"""Works out the delimiter and the quoting, by how much like a table each reading of a sample is."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from lookonly._formats.csv.syntax import Syntax, parser, split_lines

NAMES = {",": "comma", ";": "semicolon", "\t": "tab", "|": "pipe"}

BY_FORMAT = {"TSV": "\t", "PSV": "|"}
_PRIOR = {",": 1.0, ";": 1.01, "\t": 1.03, "|": 0.97}
_CLOSE = 0.85
_MOST_ROWS = 100


def guess_syntax(
    lines: Sequence[str], claimed: str, delimiter: str | None, quote: str | None
) -> tuple[Syntax, str]:
    """Return the likeliest syntax that agrees with what is given, and a delimiter nearly as likely or ""."""
    sample = "".join(lines)
    if delimiter is not None:
        return _quoting(lines, sample, delimiter, quote), ""
    usual = BY_FORMAT.get(claimed)
    scored = []
    for candidate in NAMES:
        if candidate in sample and candidate != quote:
            syntax = _quoting(lines, sample, candidate, quote)
            prior = _PRIOR[candidate] * (1.3 if candidate == usual else 1)
            if candidate == "|" and len(lines) == 1:
                prior *= 0.9  # with no rows to compare, pipes more often divide a list within a cell
            scored.append((prior * _score(lines, syntax), syntax))
    scored.sort(key=lambda each: -each[0])
    if not scored or scored[0][0] == 0:
        # One column: a mark that turns up in a cell must not divide it. Many in a row are cells after all.
        syntaxes = (
            _quoting(lines, sample, each, quote) for each in (usual, *NAMES) if each and each != quote
        )
        return min(syntaxes, key=lambda syntax: max(_widths(lines, syntax)[0], default=1) in (2, 3)), ""
    is_close = len(scored) > 1 and scored[1][0] >= _CLOSE * scored[0][0]
    return scored[0][1], scored[1][1].delimiter if is_close else ""


def _quoting(lines: Sequence[str], sample: str, delimiter: str, quote: str | None) -> Syntax:
    """Standard quoting, unless another kind plainly suits the sample better."""
    standard = Syntax(delimiter, ("" if delimiter == '"' else '"') if quote is None else quote)
    if delimiter != " " and delimiter + " " in sample and _is_padded(lines, sample, standard):
        standard = standard._replace(padded=True)
    if quote is None and delimiter != "'" and "'" in sample and _is_single_quoted(lines, sample, standard):
        standard = standard._replace(quote="'")
    others = []
    if standard.quote and "\\" + standard.quote in sample and "\\" not in (delimiter, standard.quote):
        others.append(standard._replace(escape="\\"))
    if quote is None and delimiter == "\t" and '"' in sample:
        others.append(standard._replace(quote=""))
    if not others or not (faults := _faults(lines, standard)):
        return standard
    best = min(others, key=lambda other: _faults(lines, other))
    return best if _faults(lines, best) < faults else standard


def _is_padded(lines: Sequence[str], sample: str, syntax: Syntax) -> bool:
    """Whether a space precedes every unquoted cell, or a quoted cell often begins after one."""
    delimiter, quote = syntax.delimiter, syntax.quote
    if quote and sample.count(f"{delimiter} {quote}") > sample.count(delimiter + quote):
        return _faults(lines, syntax._replace(padded=True)) <= _faults(lines, syntax) and any(
            cell.startswith(" " + quote) for row in _rows(lines, syntax) for cell in row
        )
    opening = lines[:20]
    if quote:
        # A writer that pads may leave the space out before a quote, where it would stop other readers.
        mark = re.escape(quote)
        quoted = f"(?<![^{re.escape(delimiter)}\r\n]){mark}(?:[^{mark}]|{mark}{mark})*+{mark}"
        opening = split_lines(re.sub(quoted, "", "".join(opening)))
    cells = [cell for row in _rows(opening, syntax) for cell in row[1:] if cell]
    return bool(cells) and all(cell.startswith(" ") for cell in cells)


def _is_single_quoted(lines: Sequence[str], sample: str, syntax: Syntax) -> bool:
    delimiter = re.escape(syntax.delimiter)
    opening = f"(?:^|{delimiter}{' *' * syntax.padded})"
    singles = len(re.findall(f"{opening}'", sample, re.MULTILINE))
    if singles < 2 or singles <= len(re.findall(f'{opening}"', sample, re.MULTILINE)):
        return False
    closed = len(re.findall(f"'(?:{delimiter}|\r|$)", sample, re.MULTILINE))
    return 4 * closed >= 3 * singles and _faults(lines, syntax._replace(quote="'")) <= _faults(lines, syntax)


def _rows(lines: Sequence[str], syntax: Syntax) -> Iterator[list[str]]:
    return (row for row in syntax.reader(lines, strict=False) if row)


def _widths(lines: Sequence[str], syntax: Syntax) -> tuple[list[int], int]:
    """Return the widths of the rows that parse, and how many lines lie in rows that do not."""
    reader = syntax.reader(lines)
    widths: list[int] = []
    broken = ended = 0
    while True:
        try:
            for row in reader:
                ended = reader.line_num
                if len(row) > 1 or (row and row[0].strip()):
                    widths.append(len(row))
            return widths, broken
        except parser().Error:
            broken += reader.line_num - ended
            ended = reader.line_num


def _faults(lines: Sequence[str], syntax: Syntax) -> int:
    widths, broken = _widths(lines, syntax)
    return 2 * broken + len(widths) - max(Counter(widths).values(), default=0)


def _score(lines: Sequence[str], syntax: Syntax) -> float:
    """From 0 to 1: rows of one width, sound quotes, and cells that hold no other delimiter."""
    lines = lines[:_MOST_ROWS]
    rows = [row for row in _rows(lines, syntax) if len(row) > 1 or row[0].strip()]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0.0
    width, agreeing = max(widths.items(), key=lambda each: (each[1], each[0]))
    if _is_incidental(rows):
        return 0.0
    # A mark that only ends each line divides nothing.
    ends = [row[-1].strip() for row in rows if len(row) == width]
    columns = width - (10 * sum(map(bool, ends)) < len(ends))
    breadth = 1 - 0.3 / columns if columns > 1 else 0.5
    evenness = (agreeing + 0.5 * (widths.total() - agreeing)) / len(rows)
    soundness = 1 - 0.5 * _widths(lines, syntax)[1] / len(lines)
    opening = 1.0 if len(rows[0]) == width else 0.85 if len(rows[0]) > 1 else 0.7
    return evenness * soundness * opening * _tidiness(rows, syntax) * breadth


def _is_incidental(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the mark only turns up here and there in a file of one column."""
    split = [len(row) > 1 for row in rows]
    is_table_under_notes = len(split) > 2 and all(split[-2:])
    is_rare = 2 * sum(split) < len(split) if max(map(len, rows)) == 2 else 4 * sum(split) <= len(split)
    return is_rare and not split[0] and not is_table_under_notes


def _tidiness(rows: Sequence[Sequence[str]], syntax: Syntax) -> float:
    """Less than 1 as cells look cut in the wrong place."""
    others = re.escape("".join(each for each in ";\t|" if each != syntax.delimiter))
    # A comma in a cell is ordinary in prose and between digits; elsewhere it is likely a delimiter.
    untidy = re.compile(
        f'[{others}]|^[^"]*"[^"]*$' + ("" if syntax.delimiter == "," else r"|,(?![ \d])|\D,\d|, +$")
    )
    step = len(rows) // 20 + 1
    cells = [cell[:200] for row in rows[::step] for cell in row[:50] if cell]
    return 1 - 0.5 * sum(1 for cell in cells if untidy.search(cell)) / max(len(cells), 1)
