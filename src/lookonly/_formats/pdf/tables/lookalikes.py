"""Tells a table with no grid from what else lines up: prose, lists, contents, formulas and charts."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from lookonly._formats.pdf.geometry import Box, area, intersection, union
from lookonly._formats.pdf.tables.cells import is_figure, is_lettering
from lookonly._formats.pdf.tables.columns import Columns
from lookonly._formats.pdf.text.stretches import LIST_MARKER, Row, Stretch

WIDEST_JUSTIFIED_SPACE = 2
_LEAST_ROWS = 3
_NUMBERING = re.compile(rf"{LIST_MARKER.pattern}|\d{{1,3}}(?:\.\d+)*\.?|[⁰¹²³⁴⁵⁶⁷⁸⁹]+|\*+")
_MATHEMATICS = re.compile("[=∈∉⊆⊂∀∃⇒⇔→↦∑∫∪∩∂\ufffd\uf8e0-\uf8ff]")


def columns_of(rows: Sequence[Row], shapes: Sequence[Box]) -> Columns | None:
    """Return the columns that the rows fall into, or None if they are no table."""
    full = [row for row in rows if len(row) > 1]
    cells = [cell for row in full for cell in row]
    if len(full) < 2 or (len(full) < _LEAST_ROWS and max(map(len, full)) < 3):
        return None
    if _is_formula(cells) or _is_justified(full) or _is_list(full) or is_prose(cells) or _is_contents(full):
        return None
    columns = Columns(full)
    places = len(rows) * len(columns)
    if len(columns) < 2 or sum(map(len, rows)) < places / 4 or is_lettering(cells, places):
        return None
    is_full = len(full) > 3 and len(cells) > 0.8 * places
    return columns if (is_full or not _is_figure_labels(cells, shapes)) and _lines_up(full, columns) else None


def _is_justified(rows: Sequence[Row]) -> bool:
    """TeX widens the space after a sentence, and in a few lines such gaps may line up by chance."""
    if any(
        each.left - last.right >= WIDEST_JUSTIFIED_SPACE * each.height
        for row in rows
        for last, each in pairwise(row)
    ):
        return False
    words = [len(cell.words) for row in rows for cell in row]
    return sum(words) > 2.5 * len(words)


def _is_list(rows: Sequence[Row]) -> bool:
    items = sum(
        len(row) == 2 and bool(_NUMBERING.fullmatch(row[0].text)) and not is_figure(row[1].text)
        for row in rows
    )
    return items == len(rows) or (
        items > len(rows) / 2 and sum(len(row[1].words) for row in rows) > 6 * len(rows)
    )


def _is_contents(rows: Sequence[Row]) -> bool:
    """Tell a table of contents, in which numbered titles or leaders go with rising page numbers."""
    pages = [int(row[-1].text) for row in rows if row[-1].text.isdecimal() and len(row[-1].text) < 5]
    if (
        len(pages) < 0.7 * len(rows)
        or pages != sorted(pages)
        or any(is_figure(row[-2].text) for row in rows[1:])
    ):
        return False
    return 3 * sum(row[-2].words[-1].is_cut for row in rows) > len(rows) or (
        len(pages) == len(rows) and all(_NUMBERING.fullmatch(row[0].words[0].text) for row in rows)
    )


def is_prose(cells: Sequence[Stretch]) -> bool:
    """Tell the lines of columns of prose, most of which are long and begin in the middle of a sentence."""
    long = [cell for cell in cells if len(cell.words) > 3]
    return len(long) > 0.75 * len(cells) and 2 * sum(cell.text[:1].islower() for cell in long) > len(long)


def _is_formula(cells: Sequence[Stretch]) -> bool:
    if len(cells) > 100:
        return False
    signs = sum(bool(_MATHEMATICS.search(cell.text)) for cell in cells)
    has_words = any(len(word.text) > 4 and word.text.isalpha() for cell in cells for word in cell.words)
    has_amounts = any(_is_amount(cell.text) for cell in cells)
    return 4 * signs > len(cells) or (signs > 0 and not has_words and not has_amounts)


def _is_amount(text: str) -> bool:
    """A formula has figures too, but small ones, as in `> 0` or its number `(3)`."""
    return len(text) > 2 and is_figure(text) and sum(map(str.isdigit, text)) > 1


def _is_figure_labels(cells: Sequence[Stretch], shapes: Sequence[Box]) -> bool:
    if not shapes:
        return False
    box = union(cell.box for cell in cells)
    shared = [(area(intersection(box, shape)), area(shape)) for shape in shapes]
    is_legend = len(cells) < 20 and any(common > area(box) / 3 for common, _ in shared)
    return is_legend or sum(common for common, whole in shared if common > whole / 2) > 0.02 * area(box)


def _lines_up(rows: Sequence[Row], columns: Columns) -> bool:
    """Tell a table from justified prose or a formula, whose gaps fall anywhere."""
    sample = rows[:: len(rows) // 12 + 1]
    cells = [_edges(cell) for row in sample for cell in row[1:]]
    edges = Counter(edge for row in sample for cell in row for edge in _edges(cell))
    aligned = sum(any(edges[edge - 1] + edges[edge] + edges[edge + 1] > 1 for edge in cell) for cell in cells)
    # A short table's header is set in its own way, and leaves too few cells to compare.
    is_regular = all(len(row) == len(columns) for row in rows) and all(
        is_figure(row[-1].text) for row in rows[1:]
    )
    return is_regular or aligned > len(cells) * 0.6


def _edges(cell: Stretch) -> list[int]:
    """Where a cell may be aligned, to the point, with each kind of edge in a range of its own.

    The right end of a line of prose proves nothing.
    """
    edges = [round(cell.left), 100_000 + round((cell.left + cell.right) / 2)]
    return [*edges, 200_000 + round(cell.right)] if len(cell.words) < 3 else edges
