"""Tables whose cells are drawn, with rules or with fills."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from lookonly._formats.pdf.drawing.rules import bounds
from lookonly._formats.pdf.geometry import SNAP, Rule, Rules
from lookonly._formats.pdf.tables.cells import Cell, Table, is_figure, is_lettering
from lookonly._formats.pdf.tables.columns import Columns, with_signs_joined
from lookonly._formats.pdf.tables.lookalikes import is_prose
from lookonly._formats.pdf.tables.records import Line, contents, rows_in_band
from lookonly._formats.pdf.text.stretches import LIST_MARKER, Stretch, Word, levels_of, rows_of

_NARROWEST_COLUMN = 10
_MOST_HEADER_ROWS = 4
_LINES_OF_PROSE = 14


class _Row(NamedTuple):
    """A row of the table, in a band between two horizontal rules that it may share with others."""

    band: int
    stretches: list[Stretch]


def ruled_table(lattice: Rules, stretches: Sequence[Stretch], least_rows: int) -> Table | None:
    """Return the table that these rules draw, without its title and notes. A frame or a chart gives None."""
    grid = _Grid(lattice, stretches)
    if grid.frames_prose():
        return None
    rows = grid.rows()
    for end in (0, -1):
        while rows and grid.is_caption(rows[end]):
            del rows[end]
    if len(rows) < least_rows:
        return None
    cells = list(grid.cells(rows))
    table = grid.table(cells)
    return table if _is_table(table, len(rows)) else None


class _Grid:
    """The places of a lattice's rules, and which stretch of each is drawn. Bands count from the top."""

    def __init__(self, lattice: Rules, stretches: Sequence[Stretch]) -> None:
        left, bottom, right, top = bounds(lattice)
        self._xs = _distinct([left, right, *(rule.at for rule in lattice.vertical)])
        self._depths = _distinct([-top, -bottom, *(-rule.at for rule in lattice.horizontal)])
        # A wall that begins between two rules has a heading over both its sides.
        ends = _distinct(-end for rule in lattice.vertical for end in rule[1:])
        ends = [end for end in ends if abs(self._depths[_nearest(self._depths, end)] - end) > SNAP + 1]
        self._depths = sorted(self._depths + ends)
        self._vertical = lattice.vertical
        self._walls = self._find_walls()
        self._bands: list[list[Stretch]] = [[] for _ in self._walls]
        for stretch in stretches:
            band = bisect_left(self._depths, -stretch.middle, 1, len(self._walls)) - 1
            self._bands[band] += self._split_at_walls(stretch, band)
        if gutters := self._gutters():
            self._xs = sorted(self._xs + gutters)
            self._walls = self._find_walls()
        self._floors = self._find_floors(lattice.horizontal)

    def frames_prose(self) -> bool:
        """Tell the frames of a page that is set in columns."""
        bands = [band for band in self._bands if band]
        tall = (band for band in bands if len({each.base for each in band}) >= _LINES_OF_PROSE)
        return len(bands) <= 3 and any(map(is_prose, tall))

    def rows(self) -> list[_Row]:
        levels = [levels_of(band) for band in self._bands]
        filled = [band for band, lines in enumerate(levels) if lines]
        rows = []
        for band in filled:
            if len(levels[band]) == 1:
                rows.append(_Row(band, self._bands[band]))
                continue
            lines = [Line(self._placed(level)) for level in levels[band]]
            is_body = len(filled) <= 3 and len(lines) > max(3, 0.6 * sum(map(len, levels)))
            for record in rows_in_band(lines, is_first=band == filled[0], is_body=is_body):
                rows.append(_Row(band, [each for cell in contents(record).values() for each in cell]))
        return rows

    def is_caption(self, row: _Row) -> bool:
        """Tell a title or notes that are set inside the table's frame."""
        if len(self._walls[row.band]) > 2:
            return False
        return len(self._groups(row.stretches)) == 1 or any(len(each.words) > 8 for each in row.stretches)

    def cells(self, rows: Sequence[_Row]) -> Iterator[Cell]:
        """Yield the filled cells. Those that no rule parts from the one above are joined to it."""
        stacks: dict[tuple[int, int], list[tuple[int, list[Stretch]]]] = {}
        above = -1
        for number, (band, stretches) in enumerate(rows):
            walls = self._walls[band]
            floors = set().union(*self._floors[above + 1 : band + 1]) if band != above else None
            inside: dict[int, list[Stretch]] = {}
            for each in stretches:
                inside.setdefault(bisect_right(walls, self._column(each)) - 1, []).append(each)
            continued = {}
            for index, span in enumerate(pairwise(walls)):
                is_open = floors is not None and span in stacks and floors.isdisjoint(range(*span))
                continued[span] = stacks.pop(span) if is_open else []
                continued[span].append((number, inside.get(index, [])))
            for span, stack in stacks.items():
                yield from self._stacked(range(*span), stack)
            stacks, above = continued, band
        for span, stack in stacks.items():
            yield from self._stacked(range(*span), stack)

    def table(self, cells: list[Cell]) -> Table:
        """Leave out the columns that are only the space between double rules, or a border's jog."""
        header_rows = _header_rows(cells, len(self._xs) - 1)
        cells = [cell if cell.rows.start < header_rows else self._narrowed(cell) for cell in cells]
        used = {cell.columns.start for cell in cells if len(cell.columns) == 1}
        for column, (left, right) in enumerate(pairwise(self._xs)):
            walled = sum(column in walls and column + 1 in walls for walls in self._walls)
            if right - left > _NARROWEST_COLUMN and 2 * walled > len(self._walls):
                used.add(column)
        for cell in sorted(cells, key=lambda cell: len(cell.columns)):
            if used.isdisjoint(cell.columns):
                used.add(cell.columns.start)
        kept = sorted(used)
        if len(kept) < len(self._xs) - 1:
            spans = (
                range(bisect_left(kept, each.columns.start), bisect_left(kept, each.columns.stop))
                for each in cells
            )
            cells = [cell._replace(columns=span) for cell, span in zip(cells, spans, strict=True)]
        return Table(cells, len(kept), _header_rows(cells, len(kept)))

    def _stacked(self, columns: range, stack: list[tuple[int, list[Stretch]]]) -> Iterator[Cell]:
        """Yield the cells in a space that rules enclose: one, unless its text falls into rows or columns."""
        if len(stack) == 1:
            parts = [(range(stack[0][0], stack[0][0] + 1), stack[0][1])] if stack[0][1] else []
        else:
            parts = _parts(stack)
        for rows, stretches in parts:
            groups = self._groups(stretches) if len(columns) > 1 else ()
            if len(groups) > 1:
                yield from (Cell(rows, span, group) for span, group in groups)
            else:
                yield Cell(rows, columns, stretches)

    def _narrowed(self, cell: Cell) -> Cell:
        """A value that has a column to itself stays in it, though the rules beside it are left out."""
        if len(cell.columns) == 1:
            return cell
        span = self._groups(cell.stretches)[0][0]
        text, left, right = cell.stretches[0], self._xs[cell.columns.start], self._xs[cell.columns.stop]
        is_centred = abs(text.left + text.right - left - right) < text.height
        is_value = not is_centred or is_figure(text.text)
        is_alone = len(span) == 1 and span.start in cell.columns
        return cell._replace(columns=span) if is_alone and is_value else cell

    def _groups(self, stretches: Sequence[Stretch]) -> list[tuple[range, list[Stretch]]]:
        """Gather the stretches that have columns in common."""
        groups: list[tuple[range, list[Stretch]]] = []
        last = len(self._xs) - 1
        for each in sorted(stretches, key=attrgetter("left")):
            slack = min(SNAP, (each.right - each.left) / 2)
            first = bisect_right(self._xs, each.left + slack, 1, last) - 1
            stop = max(bisect_left(self._xs, each.right - slack, 1, last), first + 1)
            if groups and first < groups[-1][0].stop:
                span, group = groups.pop()
                groups.append((range(span.start, max(span.stop, stop)), [*group, each]))
            else:
                groups.append((range(first, stop), [each]))
        return groups

    def _column(self, stretch: Stretch) -> int:
        first = stretch.words[0]
        return bisect_right(self._xs, (first.left + first.right) / 2, 1, len(self._xs) - 1) - 1

    def _placed(self, level: Iterable[Stretch]) -> list[tuple[int, Stretch]]:
        return [(self._column(each), each) for each in sorted(level, key=attrgetter("left"))]

    def _split_at_walls(self, stretch: Stretch, band: int) -> list[Stretch]:
        xs = self._xs
        if len(stretch.words) == 1 or bisect_right(xs, stretch.left) == bisect_right(xs, stretch.right):
            return [stretch]
        walls = [xs[at] for at in self._walls[band][1:-1]]
        sides: dict[int, list[Word]] = {}
        for word in stretch.words:
            sides.setdefault(bisect_right(walls, (word.left + word.right) / 2), []).append(word)
        return list(map(Stretch, sides.values()))

    def _gutters(self) -> list[float]:
        """Find columns of figures that have no rule between them."""
        inside: dict[int, list[Stretch]] = {}
        for band in self._bands:
            for each in band:
                inside.setdefault(self._column(each), []).append(each)
        gutters = []
        for column, stretches in inside.items():
            if len(stretches) - len({each.base for each in stretches}) < 2:
                continue
            rows = [with_signs_joined(row) for row in rows_of(stretches)]
            parted = [row for row in rows if len(row) > 1 and not LIST_MARKER.fullmatch(row[0].text)]
            with_figures = sum(is_figure(row[-1].text) for row in parted)
            if with_figures >= 2 and 2 * len(parted) >= len(rows) and 2 * with_figures > len(parted):
                left, right = self._xs[column : column + 2]
                gutters += [at for at in Columns(parted).gutters() if left < at < right]
        return gutters

    def _find_walls(self) -> list[list[int]]:
        """Return, for each band, the indexes of the places at which a vertical rule crosses it."""
        middles = [(upper + lower) / 2 for upper, lower in pairwise(self._depths)]
        walls = [{0, len(self._xs) - 1} for _ in middles]
        for at, bottom, top in self._vertical:
            place = _nearest(self._xs, at)
            for band in walls[bisect_left(middles, -top) : bisect_right(middles, -bottom)]:
                band.add(place)
        return list(map(sorted, walls))

    def _find_floors(self, horizontal: Sequence[Rule]) -> list[set[int]]:
        """Return, for the top of each band, the columns in which a rule is drawn there."""
        middles = [(left + right) / 2 for left, right in pairwise(self._xs)]
        floors: list[set[int]] = [set() for _ in self._depths]
        for at, left, right in horizontal:
            floors[_nearest(self._depths, -at)].update(
                range(bisect_left(middles, left), bisect_right(middles, right))
            )
        return floors


def _distinct(places: Iterable[float]) -> list[float]:
    kept: list[float] = []
    for place in sorted(places):
        if not kept or place - kept[-1] > SNAP + 1:
            kept.append(place)
    return kept if len(kept) > 1 else [kept[0], kept[0] + SNAP]


def _nearest(places: Sequence[float], place: float) -> int:
    at = bisect_left(places, place, 1, len(places) - 1)
    return at if places[at] - place < place - places[at - 1] else at - 1


def _parts(stack: Sequence[tuple[int, list[Stretch]]]) -> list[tuple[range, list[Stretch]]]:
    """Divide what lies in several rows with no rule between: one tall cell, or a cell in each row."""
    filled = [(row, stretches) for row, stretches in stack if stretches]
    texts = [stretches[0].text for _, stretches in filled]
    is_list = sum(map(is_figure, texts)) > 1 or (
        len(filled) > max(2, 0.7 * len(stack)) and 2 * sum(text[:1].islower() for text in texts) < len(texts)
    )
    parts: list[tuple[range, list[Stretch]]] = []
    for (row, stretches), text in zip(filled, texts, strict=True):
        if parts and not is_list:
            gap = min(each.base for each in parts[-1][1]) - max(each.base for each in stretches)
            if text[:1].islower() or gap < 1.8 * stretches[0].height:
                parts[-1][1].extend(stretches)
                continue
        parts.append((range(row, row + 1), list(stretches)))
    if len(parts) == 1:
        return [(range(stack[0][0], stack[-1][0] + 1), parts[0][1])]
    return parts


def _header_rows(cells: Sequence[Cell], width: int) -> int:
    """Count the first row, and each row under a heading that spans some of the columns."""
    top = [cell for cell in cells if cell.rows.start < _MOST_HEADER_ROWS]
    count = 1
    while count < _MOST_HEADER_ROWS and any(
        cell.rows.start < count <= cell.rows.stop and 1 < len(cell.columns) < width for cell in top
    ):
        count += 1
    return count


def _is_table(table: Table, height: int) -> bool:
    """A chart's gridlines hold little text, and the frames of a form hold whole columns of it."""
    filled = [0] * height
    for cell in table.cells:
        for row in cell.rows:
            filled[row] += 1
    if sum(count > 1 for count in filled) < min(height, 2):
        return False
    used = len({cell.columns.start for cell in table.cells})
    if sum(len(cell.rows) * len(cell.columns) for cell in table.cells) < 0.3 * height * used:
        return False
    if is_lettering([each for cell in table.cells for each in cell.stretches], height * used):
        return False
    tall = [cell.stretches for cell in table.cells if len(cell.stretches) > 1]
    return sum(map(_inner_gaps, tall)) <= max(2, height / 3)


def _inner_gaps(stretches: Sequence[Stretch]) -> int:
    """Count the gaps in a cell's lines that part columns, and not the words of a justified line."""
    return sum(
        right.left - left.right > 2 * right.height and len(left.text) > 2 and not right.text[:1].islower()
        for row in rows_of(stretches)
        for left, right in pairwise(row)
    )
