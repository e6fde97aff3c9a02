"""Tables that a page's tags describe."""

from collections.abc import Sequence
from itertools import count, pairwise

from lookonly._formats.pdf.tables.cells import Cell, Table
from lookonly._formats.pdf.tables.drawn import Found
from lookonly._formats.pdf.tags import TaggedCell, Tags
from lookonly._formats.pdf.text.stretches import Stretch, Word, stretches_of

_LINES_OF_PROSE = 14


def tagged_tables(stretches: list[Stretch], tags: Tags) -> Found:
    described = tags.tables()
    words: dict[int, list[Word]] = {}
    for stretch in stretches if described else ():
        for word in stretch.words:
            words.setdefault(tags.content_id(word), []).append(word)
    tables = [table for rows in described if _is_sound(table := _table(rows, words))]
    used = {
        word for table in tables for cell in table.cells for each in cell.stretches for word in each.words
    }
    if used:
        stretches = stretches_of(word for each in stretches for word in each.words if word not in used)
    return Found(tables, stretches)


def _table(rows: Sequence[Sequence[TaggedCell]], words: dict[int, list[Word]]) -> Table:
    cells = []
    covered: set[tuple[int, int]] = set()
    width = 0
    for number, row in enumerate(rows):
        column = 0
        for ids, row_span, column_span in row:
            column = next(at for at in count(column) if (number, at) not in covered)
            down, across = (
                range(number, min(number + row_span, len(rows))),
                range(column, column + column_span),
            )
            covered.update((later, at) for later in down[1:] for at in across)
            if stretches := stretches_of(word for each in ids for word in words.pop(each, ())):
                cells.append(Cell(down, across, stretches))
            column = across.stop
        width = max(width, column)
    has_groups = any(not cell.rows.start and 1 < len(cell.columns) < width for cell in cells)
    return Table(cells, width, 2 if has_groups else 1)


def _is_sound(table: Table) -> bool:
    """Tags also lay out pages as tables, and some leave out cells, which puts values in the wrong column."""
    extents: dict[int, list[tuple[float, float]]] = {}
    for cell in table.cells:
        if len(cell.columns) == 1:
            extents.setdefault(cell.columns.start, []).extend(
                (each.left, each.right) for each in cell.stretches
            )
    sides = [
        (min(left for left, _ in extents[at]), max(right for _, right in extents[at]))
        for at in sorted(extents)
    ]
    is_apart = all(one[1] < other[0] + 2 for one, other in pairwise(sides))
    height = len({cell.rows.start for cell in table.cells})
    is_layout = height <= 3 and any(len(cell.stretches) > _LINES_OF_PROSE for cell in table.cells)
    return len(sides) > 1 and height > 1 and is_apart and not is_layout
