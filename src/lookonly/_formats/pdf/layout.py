"""Puts a page's text in reading order, so that columns of prose stay apart and rows of a table together.

Distances are in heights of the text, and `base` grows towards the top of the page.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from lookonly._formats.pdf.geometry import Box, Rule, union
from lookonly._formats.pdf.tables.aligned import with_tables
from lookonly._formats.pdf.tables.cells import Table, is_figure
from lookonly._formats.pdf.tables.lookalikes import WIDEST_JUSTIFIED_SPACE
from lookonly._formats.pdf.text.stretches import LIST_MARKER, Row, Stretch, merged, rows_of

_PROSE_WIDTH = 10
_PROSE_LINES = 5
_MOST_IN_COLUMN = 400

Block = Row | Table


def arranged(
    stretches: Sequence[Stretch], tables: Sequence[Table], rules: Sequence[Rule], shapes: Sequence[Box]
) -> Iterator[Block]:
    """Yield the page's lines and tables: those given, and those that show in how the lines line up."""
    regions = _regions(stretches) or [[]]
    placed: list[list[tuple[Box, Table]]] = [[] for _ in regions]
    for table in tables:
        box = union(each.box for cell in (*table.cells[:50], *table.cells[-50:]) for each in cell.stretches)
        placed[_nearest_region(regions, box)].append((box, table))
    for region, own in zip(regions, placed, strict=True):
        rows = list(map(_with_marker_joined, rows_of(region)))
        for box, table in sorted(own, key=lambda each: (-round(each[0][3] / 20), each[0][0])):
            above = [row for row in rows if row[0].base > box[3] - 2]
            yield from with_tables(above, rules, shapes)
            yield table
            rows = rows[len(above) :]
        yield from with_tables(rows, rules, shapes)


def line_text(row: Row) -> str:
    line = row[0].text
    for last, each in pairwise(row):
        line += (" " if each.left - last.right < WIDEST_JUSTIFIED_SPACE * each.height else "\t") + each.text
    return line


def _with_marker_joined(row: Row) -> Row:
    if len(row) != 2 or row[1].left - row[0].right > 3 * row[1].height:
        return row
    return [merged(row)] if LIST_MARKER.fullmatch(row[0].text) and not is_figure(row[1].text) else row


def _nearest_region(regions: Sequence[Sequence[Stretch]], box: Box) -> int:
    """Return the index of the region that has the text nearest to a table's top."""

    def distance(each: Stretch) -> float:
        return abs(each.base - box[3]) + 10 * max(each.left - box[2], box[0] - each.right, 0)

    return min(range(len(regions)), key=lambda at: min(map(distance, regions[at]), default=0))


def _regions(stretches: Sequence[Stretch]) -> list[list[Stretch]]:
    """Split the page where drawing goes back up to begin another column of prose.

    It also goes back up for the next cell of a table or the values of a form, and those stay together.
    """
    regions: list[list[Stretch]] = []
    highest = lowest = 0.0
    for descent in _descents(stretches):
        top = descent[0]
        is_aside = len(regions) > 1 and top.base > highest + top.height
        if not regions or is_aside or _begins_column(descent, regions[-1], lowest):
            regions.append([])
            highest = lowest = top.base
        regions[-1] += descent
        lowest = min(lowest, *(each.base for each in descent))
    return regions


def _begins_column(descent: list[Stretch], region: list[Stretch], lowest: float) -> bool:
    top = descent[0]
    if top.base - lowest < (_PROSE_LINES - 1) * top.height:
        return False
    passed = [each for each in region[-_MOST_IN_COLUMN:] if each.base < top.base + top.height]
    if _is_in_labelled_row(top, passed):
        return False
    return _is_prose([each for each in descent if each.base >= lowest]) or _is_prose(
        [each for each in passed if each.right < top.left or top.right < each.left]
    )


def _is_in_labelled_row(top: Stretch, passed: Sequence[Stretch]) -> bool:
    """Tell a table's long cell: it begins level with a short label, and another cell lies between the two."""
    label = min(passed, key=lambda each: each.left, default=top)
    own = [each for each in passed if each.left < label.right]
    is_level = abs(max((each.base for each in own), default=0) - top.base) < top.height / 2
    return is_level and len(own) <= 3 and max((each.right for each in own), default=top.left) < top.left


def _descents(stretches: Sequence[Stretch]) -> list[list[Stretch]]:
    descents: list[list[Stretch]] = []
    for each in stretches:
        if descents and each.base < descents[-1][-1].base + each.height:
            descents[-1].append(each)
        else:
            descents.append([each])
    return descents


def _is_prose(stretches: Sequence[Stretch]) -> bool:
    following = sum(
        above.right - above.left > _PROSE_WIDTH * above.height
        and abs(above.left - below.left) < 3 * above.height
        and 0 < above.base - below.base < 2.5 * above.height
        for above, below in pairwise(stretches)
    )
    return following >= _PROSE_LINES
