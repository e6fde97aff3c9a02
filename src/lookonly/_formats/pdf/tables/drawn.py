"""Finds which of a page's rules and fills draw tables, and takes those tables' text out of the page's."""

from collections.abc import Sequence
from typing import NamedTuple

from lookonly._formats.pdf.drawing.rules import between, bounds, combined, lattices
from lookonly._formats.pdf.geometry import SNAP, Box, Rule, Rules, area, encloses
from lookonly._formats.pdf.tables.cells import Table, has_words, is_figure
from lookonly._formats.pdf.tables.ruled import ruled_table
from lookonly._formats.pdf.text.stretches import Stretch, levels_of

_LINES_IN_MARGIN = 2


class Found(NamedTuple):
    tables: list[Table]
    rest: list[Stretch]


def drawn_tables(stretches: list[Stretch], rules: Rules, edges: Rules, shapes: Sequence[Box]) -> Found:
    """Try the rules first. The edges of fills are weaker evidence, since text is shaded for many reasons."""
    tables: list[Table] = []
    taken: list[Box] = []
    for attempt in range(2 if edges.vertical else 1):
        found = lattices(combined(rules, edges) if attempt else rules)
        for box, lattice in sorted(((bounds(each), each) for each in found), key=lambda each: area(each[0])):
            has_columns = any(box[0] + SNAP < rule.at < box[2] - SNAP for rule in lattice.vertical)
            if not has_columns or any(encloses(box, other, SNAP) for other in taken):
                continue
            inside = _within(stretches, box)
            if len(inside) < 3 or _is_chart(box, shapes, inside) or _is_only_header(box, inside, stretches):
                continue
            if _is_diagram(box, lattice, inside):
                continue
            lattice.horizontal.extend(_stripes(box, edges))
            if heading := _heading_above(box, lattice, inside, stretches):
                lattice.horizontal.append(Rule(max(each.box[3] for each in heading) + SNAP, box[0], box[2]))
            if table := ruled_table(
                lattice, inside + heading, 1 if _may_be_last_row(box, inside, stretches) else 2
            ):
                used = {id(word) for cell in table.cells for each in cell.stretches for word in each.words}
                stretches = [each for each in stretches if id(each.words[0]) not in used]
                tables.append(table)
                taken.append(box)
    return Found(tables, stretches)


def _within(stretches: Sequence[Stretch], box: Box) -> list[Stretch]:
    left, bottom, right, top = box
    return [
        each
        for each in stretches
        if bottom < each.base + each.height / 4 < top and left < (each.left + each.right) / 2 < right
    ]


def _stripes(box: Box, edges: Rules) -> list[Rule]:
    """Return the edges of fills that shade whole rows."""
    across = between(edges.horizontal, box[1], box[3])
    return [
        Rule(at, box[0], box[2])
        for at, start, stop in across
        if start < box[0] + SNAP and box[2] - SNAP < stop
    ]


def _is_chart(box: Box, shapes: Sequence[Box], inside: Sequence[Stretch]) -> bool:
    """A chart has curves, besides its frame, and little text."""
    curves = [area(each) for each in shapes if encloses(box, each, SNAP) and area(each) < 0.9 * area(box)]
    return sum(curves) > 0.04 * area(box) and sum(area(each.box) for each in inside) < 0.12 * area(box)


def _is_diagram(box: Box, lattice: Rules, inside: Sequence[Stretch]) -> bool:
    """Tell lettered axes: few of their lines cross the whole, and the rest are ticks and what is plotted."""
    crossing = sum(rule.stop - rule.start > 0.8 * (box[2] - box[0]) for rule in lattice.horizontal)
    crossing += sum(rule.stop - rule.start > 0.8 * (box[3] - box[1]) for rule in lattice.vertical)
    return 3 * crossing < len(lattice.horizontal) + len(lattice.vertical) and not has_words(inside)


def _is_only_header(box: Box, inside: Sequence[Stretch], stretches: Sequence[Stretch]) -> bool:
    """Tell a header that is drawn as a grid over rows that are not."""
    height = inside[0].height
    if box[3] - box[1] > 8 * height or 2 * sum(is_figure(each.text) for each in inside) > len(inside):
        return False
    below = levels_of(_within(stretches, (box[0], box[1] - 3 * height, box[2], box[1])))
    is_near = bool(below) and box[1] - below[0][0].base < 2 * height
    return is_near and any(sum(is_figure(each.text) for each in row) > 1 for row in below)


def _may_be_last_row(box: Box, inside: Sequence[Stretch], stretches: Sequence[Stretch]) -> bool:
    """Tell a low grid with figures that opens the page, and so may be the last row of a table."""
    height = inside[0].height
    if box[3] - box[1] > 6 * height or not any(is_figure(each.text) for each in inside):
        return False
    below = _within(stretches, (box[0], box[1] - 2 * height, box[2], box[1]))
    return len(below) < 2 and len({each.base for each in stretches if each.base > box[3]}) <= _LINES_IN_MARGIN


def _heading_above(
    box: Box, lattice: Rules, inside: Sequence[Stretch], stretches: Sequence[Stretch]
) -> list[Stretch]:
    """Return a line of headings that stands on the grid, one over each of most of its columns."""
    above = levels_of(_within(stretches, (box[0], box[3], box[2], box[3] + 1.3 * inside[0].height)))
    if not above or len(row := above[-1]) < 2:
        return []
    places = {round(rule.at) for rule in lattice.vertical if box[0] + SNAP < rule.at < box[2] - SNAP}
    if any(each.left + SNAP < at < each.right - SNAP for each in row for at in places):
        return []
    return row if len(row) >= len(places) else []
