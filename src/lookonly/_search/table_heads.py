"""Finds the header of the table that a hit in a document lies in, without which its cells mean little."""

import re
from itertools import takewhile

from lookonly._views.view import Lines

_MOST_ROWS = 500
_RULE = re.compile(r"\|(?: :?-+:? \|)+")


def header_above(lines: Lines, number: int) -> tuple[int, str] | None:
    """Return the number and text of the header, if this line is a row under one."""
    header = previous = None
    for line in takewhile(lambda line: line[0] < number, lines.read(max(number - _MOST_ROWS, 1))):
        if not line[1].startswith("|"):
            header = None
        elif _RULE.fullmatch(line[1]):
            header = previous
        elif header and line[0] == header[0] + 2 and _first_cell(line[1]) == _first_cell(header[1]):
            header = header[0], f"{header[1]} over {line[1]}"  # a header of two rows
        previous = line
    return header if header and header[1].strip("| ") else None


def _first_cell(row: str) -> str:
    return row.split("|")[1]
