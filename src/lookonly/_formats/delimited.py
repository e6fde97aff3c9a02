"""Whether text whose name does not say so is a CSV. Any text can be read as one, so that takes evidence."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import islice

from lookonly._core.errors import LookError
from lookonly._formats.csv import CsvView

_SAMPLED_ROWS = 100
_NAME = re.compile(r"#?\w[\w.%/-]*(?: [\w.%/-]+){0,2}(?: \([^()]*\))?")
_TIME = re.compile(r"\d:\d\d|\d{9}")

Row = list[str]


def is_table(view: CsvView, rivals_log: bool) -> bool:
    """The evidence is a first line of names, or rows that divide alike and not as prose or code does.

    Args:
        view: The text, read as CSV.
        rivals_log: Whether its lines would also pass for the entries of a log.
    """
    dialect, rows = view.dialect, _first_rows(view)
    width, count = max(Counter(map(len, rows)).items(), key=lambda each: each[::-1], default=(0, 0))
    even = [row for row in rows if len(row) == width]

    def most(test: Callable[[Row], object]) -> bool:
        return 2 * sum(1 for row in even if test(row)) > count

    is_spaced = dialect.delimiter in ",;" and (dialect.padded or most(lambda row: _is_spaced(row[1:])))
    first_line = next(view.text.read(dialect.skip + 1), (0, ""))[1]
    is_sentence = not is_spaced and dialect.delimiter in ",;" and f"{dialect.delimiter} " in first_line
    has_header = dialect.header and not is_sentence and not _TIME.search(first_line)
    has_names = has_header and len(dialect.columns) > 1 and all(map(_NAME.fullmatch, dialect.columns))
    has_cells = width > 1 or len(dialect.columns) > 2 > len(rows)
    if has_names and has_cells and not (is_spaced or dialect.skip or rivals_log):
        return True
    if count < 0.9 * len(rows) or count + dialect.header < 2 or not most(_has_two_values):
        return False
    if dialect.skip > 2 * count and not dialect.commented:
        return False
    ends_in_words = most(lambda row: " " in row[-1].strip())
    if rivals_log and not has_header:
        return width > 2 and not is_spaced and not (ends_in_words and dialect.delimiter in "|\t")
    if dialect.delimiter in ",;" and most(_cuts_brackets):
        return False
    is_prose = is_spaced and (ends_in_words or " " in dialect.columns[0] or most(lambda row: " " in row[0]))
    return not is_prose or (width > 2 and count > 4)


def _first_rows(view: CsvView) -> list[Row]:
    try:
        return [list(map(str, row)) for row in islice(view.tables()[0].rows(), _SAMPLED_ROWS)]
    except LookError as error:
        if error.kind != "bad_format":
            raise
        return []


def _is_spaced(cells: Row) -> bool:
    return any(cells) and all(cell.startswith(" ") for cell in cells if cell)


def _has_two_values(row: Row) -> bool:
    return sum(1 for cell in row if cell.strip()) > 1


def _cuts_brackets(row: Row) -> bool:
    return any(
        cell.count(left) != cell.count(right) for cell in row[:20] for left, right in ("()", "[]", "{}")
    )
