"""Divides a sheet into tables, with their titles and notes. In doubt it does not. Runs in the worker."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from lookonly._formats.spreadsheet.headers import (
    Head,
    column_kinds,
    contrast,
    find_head,
    is_year,
    kind,
    sample,
)
from lookonly._formats.spreadsheet.places import Area, runs_of
from lookonly._formats.spreadsheet.sheet import Sheet
from lookonly._views.tables.header_row import Cells, filled, is_blank, is_total

_MOST_GAPS_JUDGED = 200
_MOST_NOTES = 40
_FOOTNOTE = re.compile(r"(?i)\s*(?:[*†‡¹²³※]|\(\w\) |(?:notes?|sources?|quelle|注)\s*[:：])")


class Layout(NamedTuple):
    """One table.

    Attributes:
        area: Its header and its rows.
        outer: Those, with the title above and the notes below.
        doubts: What may be another table, though it was kept in this one.
    """

    area: Area
    head: Head
    outer: Area
    doubts: tuple[Area, ...] = ()

    @property
    def body(self) -> Area:
        return self.area._replace(top=self.head.top + self.head.height)


def sheet_layouts(sheet: Sheet) -> list[Layout]:
    """Return a sheet's tables, of which there is at least one. The first goes by the sheet's name."""
    return sheet.derived("layouts", lambda: _side_by_side(sheet))


def whole(sheet: Sheet, area: Area, titles: bool, header: bool | None) -> Layout:
    """Take all of an area for one table."""
    head = find_head(sheet, area, titles, header)
    return Layout(area._replace(top=head.top), head, area)


def stacked(sheet: Sheet, area: Area, titles: bool = True, header: bool | None = None) -> list[Layout]:
    """Return the tables of an area from top to bottom."""
    numbers = sheet.numbers(area)
    head = find_head(sheet, area, titles, header)
    if not numbers:
        return [Layout(area, head, area)]
    area = area._replace(top=numbers[0], bottom=numbers[-1])
    is_solid = len(numbers) == area.bottom - area.top + 1
    layouts, top, judged = [], area.top, 0
    doubts: list[Area] = []
    body: list[Cells] = []
    kinds: dict[int, str] = {}
    for (_, end), (start, _) in pairwise([] if is_solid else runs_of(numbers)):
        if end < head.top + head.height:
            continue
        if len(body) < 5:
            body = [row for _, row in sample(sheet, area._replace(top=head.top + head.height, bottom=end))]
            kinds = column_kinds(body)
        rest = area._replace(top=start)
        if _continues(sample(sheet, rest, 1)[0][1], head, body, kinds, start - end):
            continue
        if (judged := judged + 1) > _MOST_GAPS_JUDGED:
            doubts.append(rest)
            break
        following = find_head(sheet, rest)
        verdict = _begins_table(sheet, rest, following, head, kinds, end)
        if verdict:
            layouts.append(_closed(sheet, area._replace(top=top, bottom=end), head, doubts))
            top, head, doubts, body = start, following, [], []
        elif verdict is None and not (doubts and doubts[-1].top == following.top):
            doubts.append(rest._replace(top=following.top))
    return [*layouts, _closed(sheet, area._replace(top=top), head, doubts)]


def _continues(row: Cells, head: Head, body: Sequence[Cells], kinds: dict[int, str], distance: int) -> bool:
    """Whether a row after a gap is plainly one more of the table. Most are, so this is quick."""
    if filled(row) < 2 or _repeats(row, head):
        return False
    if set(kinds.values()) == {"text"}:
        is_text = all(kind(cell) in ("text", "absent") for cell in row)
        return is_text and distance < 3 and any(len(row) == len(other) for other in body)
    return any(kinds.get(at) == kind(cell) != "text" and not is_year(cell) for at, cell in enumerate(row))


def _repeats(row: Cells, head: Head) -> bool:
    same = sum(1 for cell, label in zip(row, head.labels, strict=False) if label and str(cell) == label)
    return same > 1 and 2 * same > filled(row)


def _begins_table(
    sheet: Sheet, rest: Area, head: Head, before: Head, kinds: dict[int, str], end: int
) -> bool | None:
    """Whether `head` is that of a new table, after one that reaches row `end`. None if it may be."""
    below = [row for _, row in sample(sheet, rest._replace(top=head.top + head.height))]
    titles = [row for _, row in sample(sheet, rest._replace(bottom=head.top - 1), 100)]
    width = filled(head.labels)
    if width < 2 or not below or not all(_is_caption(row, width) for row in titles):
        return False
    if head.height > 1 or _repeats(head.labels, before):
        return True
    unlike, alike = contrast(sample(sheet, rest._replace(top=head.top), 1)[0][1], below)
    own = column_kinds([row for row in below[:5] if filled(row) > 1])
    differs = any(kinds.get(at, each) != each for at, each in own.items())
    if alike:
        return None if differs else False
    if len(set(filter(None, head.labels))) < width:
        return None if unlike or differs else False
    if not unlike:
        is_apart = bool(titles) or rest.top > end + 2 or own.keys() != kinds.keys()
        return True if differs and len(below) > 1 else None if is_apart or differs else False
    follows_total = is_total(sample(sheet, rest._replace(top=end), 1)[0][1])
    return unlike > 1 or bool(titles) or differs or follows_total or own.keys() != kinds.keys() or None


def _is_caption(row: Cells, width: int) -> bool:
    return filled(row) < 2 or (2 * filled(row) <= width and not any(kind(cell) == "number" for cell in row))


def _closed(sheet: Sheet, outer: Area, head: Head, doubts: Sequence[Area]) -> Layout:
    """End a table above its notes: lone texts that follow a gap or a total, or that begin as notes do."""
    body, bottom = outer._replace(top=head.top + head.height), outer.bottom
    last = sample(sheet, body._replace(top=max(body.top, outer.bottom - _MOST_NOTES)), _MOST_NOTES + 1)
    lone = 0
    while lone < len(last) and _is_lone_text(last[-1 - lone][1]):
        lone += 1
    if 0 < lone < len(last) and sum(filled(row) < 2 for _, row in last[:-lone]) * 4 < len(last) - lone:
        for (above, upper), (number, row) in pairwise(last[-1 - lone :]):
            text = next(str(cell) for cell in row if not is_blank(cell))
            if number > above + 1 or is_total(upper) or _FOOTNOTE.match(text):
                bottom = above
                break
    kept = tuple(each._replace(bottom=bottom) for each in doubts if each.top < bottom)
    return Layout(outer._replace(top=head.top, bottom=bottom), head, outer, kept)


def _is_lone_text(row: Cells) -> bool:
    return filled(row) == 1 and not any(kind(cell) in ("number", "moment") for cell in row)


def _side_by_side(sheet: Sheet) -> list[Layout]:
    """Divide at empty columns, if what lies beyond is a table with labels and a length of its own."""
    runs = runs_of(sheet.area.left + at for at in sheet.used_columns(sheet.area))
    starts = [first for first, last in runs if last > first][1:]
    bands = [(sheet.area, stacked(sheet, sheet.area))]
    doubts = []
    for start in starts[:_MOST_NOTES]:
        band = bands[-1][0]
        edge = max(last for _, last in runs if last < start)
        left, right = band._replace(right=edge), band._replace(left=start)
        if not _stands_alone(sheet, (beyond := stacked(sheet, right))[0]):
            continue
        near = stacked(sheet, left)
        one, other = near[0].area, beyond[0].area
        if near[0].head.height and (one.top != other.top or abs(one.bottom - other.bottom) > 1):
            bands[-1:] = [(left, near), (right, beyond)]
        else:
            doubts.append(other)
    layouts = [each for _, found in bands for each in found]
    layouts = [
        each._replace(
            doubts=(*each.doubts, *(one for one in doubts if each.outer.holds((one.top - 1, one.left))))
        )
        for each in layouts
    ]
    return [*layouts, *_in_title(sheet, layouts[0])]


def _stands_alone(sheet: Sheet, layout: Layout) -> bool:
    """Whether it has a header, a first column of labels or dates, numbers beside it, and no empty row."""
    rows = sample(sheet, layout.body)
    kinds = column_kinds([row for _, row in rows])
    is_solid = len(rows) > 1 and rows[-1][0] - rows[0][0] == len(rows) - 1
    is_labelled = kinds.get(0, "number") != "number" and "number" in kinds.values()
    return is_solid and is_labelled and filled(layout.head.labels) > 1


def _in_title(sheet: Sheet, first: Layout) -> Iterator[Layout]:
    """Yield the small tables, such as a summary, among the rows above a sheet's first wide one."""
    for top, bottom in runs_of(sheet.numbers(first.outer._replace(bottom=first.head.top - 1))):
        if bottom - top > 1:
            layout = whole(sheet, first.outer._replace(top=top, bottom=bottom), True, None)
            rows = [row for _, row in sample(sheet, layout.area)]
            if len(rows) > 2 and filled(layout.head.labels) > 1 and contrast(rows[0], rows[1:])[0]:
                yield layout
