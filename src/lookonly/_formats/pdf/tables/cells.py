"""A table as cells that may span, and its Markdown."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from lookonly._formats.pdf.text import bidi
from lookonly._formats.pdf.text.spelling import is_ideographic, unbroken
from lookonly._formats.pdf.text.stretches import Stretch, rows_of
from lookonly._views import markup

_FIGURE = re.compile(
    r"[-+−–—<>≤≥±~$€£¥(\[ ]*[.,]?\d[-\d.,:/ –]*(?:[^\w]|[⁰¹²³⁴⁵⁶⁷⁸⁹]|\d)*(?:\^\(.*\))?|[-–—−†‡#]+"
)
_LONGEST_REPEATED = 80
_WORD_OR_AMOUNT = re.compile(r"[^\W\d_]{4}|\d[.,]?\d[.,]?\d|\d\.\d|[A-Z][a-z]{2}")
_LEAST_WORDS = 2
_BULLET = re.compile("[•▪◦●■\uf0b7\uf0a7]")


class Cell(NamedTuple):
    rows: range
    columns: range
    stretches: Sequence[Stretch]


class Table(NamedTuple):
    """Cells on a grid, whose first `header_rows` rows name the columns."""

    cells: list[Cell]
    width: int
    header_rows: int

    def markdown(self, is_right_to_left: bool | None) -> list[str]:
        """Write the table. The direction is the page's, or None if it has no right-to-left text.

        A cell is repeated in each place that it spans, so that a row or a column can be read alone. A figure
        is not, for it would be counted twice, and nor is the label of a section.
        """
        cells = [(rows, columns, _lines(text, is_right_to_left)) for rows, columns, text in self.cells]
        grid: dict[int, list[list[str]]] = {
            row: [[]] * self.width for row in sorted({rows.start for rows, _, _ in cells})
        }
        for rows, columns, lines in cells:
            grid[rows.start][columns.start] = grid[rows.start][columns.start] + lines
        for rows, columns, lines in cells:
            is_heading = rows.start < self.header_rows
            if len(rows) == len(columns) == 1 or (not is_heading and is_figure(" ".join(lines))):
                continue
            is_short = sum(map(len, lines)) <= _LONGEST_REPEATED
            across = columns if is_heading or (columns.start and is_short) else columns[:1]
            repeat = lines if is_heading or is_short else ["(as above)"]
            for row in filter(grid.__contains__, rows):
                for column in across:
                    grid[row][column] = grid[row][column] or repeat
        return markup.table(row[::-1] if is_right_to_left else row for row in grid.values())


def is_figure(text: str) -> bool:
    """Tell a number or date, or the dash that stands for one."""
    return _FIGURE.fullmatch(text) is not None


def has_words(stretches: Sequence[Stretch]) -> bool:
    """Tell text with words or amounts from mere letters and small numbers."""
    worded = (each for each in stretches if _WORD_OR_AMOUNT.search(each.text) or is_ideographic(each.text))
    return len(list(islice(worded, _LEAST_WORDS))) == _LEAST_WORDS


def is_lettering(stretches: Sequence[Stretch], places: int) -> bool:
    """Tell the few letters and numbers of a diagram or a formula, scattered over so many places of a grid."""
    if has_words(stretches):
        return False
    return len(stretches) < 0.8 * places or 2 * sum(each.text.isalnum() for each in stretches) < len(
        stretches
    )


def _lines(stretches: Sequence[Stretch], is_right_to_left: bool | None) -> list[str]:
    """Join the lines of a wrapped cell. Only the items of a list stay apart."""
    lines: list[str] = []
    for row in rows_of(stretches) if len(stretches) > 1 else [stretches]:
        text = " ".join([each.text for each in row])
        if is_right_to_left is not None:
            text = bidi.reading_order(text, is_right_to_left)
        if not lines or _BULLET.match(text):
            lines.append(text)
        elif text:
            lines[-1] = unbroken(lines[-1], text)
    return lines
