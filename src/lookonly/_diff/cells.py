"""Changed cells in sheets and tables, by row and by the column's name."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from lookonly._core.deadline import checkpoint
from lookonly._core.wording import counted, listed, shortened
from lookonly._diff.sequences import Edit, edits
from lookonly._diff.sides import Comparison, Line, Run, Side, hunk_heading
from lookonly._diff.words import marked
from lookonly._views.tables.rows import csv_line
from lookonly._views.view import TextView

_Cells = tuple[str, ...]

# In the rows that a database or sheet gives, "" is empty text and nothing is NULL.
_EMPTY_TEXT = re.compile(r'"(?:[^"]|"")*+"')
_LONG_CELL = 120


class _Grid(NamedTuple):
    names: Sequence[str]
    numbers: list[int]
    rows: list[_Cells]


def compare_cells(old: Side, new: Side) -> Comparison | None:
    """Compare tables of the same name. Returns None unless both sides are made of tables."""
    runs = [run for run in (*old.runs, *new.runs) if run.start < run.stop]
    if not (old.runs and new.runs and runs and all(run.content.grid for run in runs)):
        return None
    before, after = ({run.name: run for run in side.runs} for side in (old, new))
    gone, come = (
        [name for name in before if name not in after],
        [name for name in after if name not in before],
    )
    renamed = {}
    # A lone table, such as a CSV file's, has no name to go by.
    if gone and come and (len(gone) == len(come) == 1 or None in gone + come):
        pairs = ((was, now) for was in gone for now in come)
        was, now = max(pairs, key=lambda pair: len(_names(before[pair[0]]) & _names(after[pair[1]])))
        renamed[now] = gone.pop(gone.index(was))
    counts: Counter[str] = Counter()
    lines: list[Line] = []
    for name in gone:
        counts["table removed"] += 1
        lines.append(
            (None, f"{name} was removed, with {counted(before[name].stop - before[name].start, 'row')}")
        )
    for name, run in after.items():
        old_name = renamed.get(name, name)
        if old_name not in before:
            counts["table added"] += 1
            lines.append(
                (None, f"{name} was added, with {counted(run.stop - run.start, 'row')}; read shows them")
            )
            continue
        try:
            changes = list(_table_changes(_grid(old, before[old_name]), _grid(new, run), counts))
        except csv.Error:
            return None
        if name and old_name and name != old_name:
            counts["table renamed"] += 1
            changes.insert(0, (None, f"it was named {old_name}"))
        lines += [hunk_heading([title]), *changes] if changes and (title := name or old_name) else changes
    summary = (
        f"{counted(count, what.split()[0])} {what.split()[1]}" for what, count in counts.items() if count
    )
    return Comparison(", ".join(summary), lines)


def _names(run: Run) -> set[str]:
    return set(run.content.grid[0] if run.content.grid else ())


def _grid(side: Side, run: Run) -> _Grid:
    names, delimiter = run.content.grid or ((), ",")
    lines = side.lines[run.start : run.stop]
    if isinstance(side.view, TextView):
        lines = [line + "\n" for line in lines]
    else:
        lines = [_EMPTY_TEXT.sub(_visible, line) if '""' in line else line for line in lines]
    reader = csv.reader(lines, delimiter=delimiter, strict=True)
    grid, first = _Grid(names, [], []), 0
    for row in reader:
        if not first % 4096:
            checkpoint("reading rows", first, len(lines))
        while row and not row[-1]:
            row.pop()
        grid.numbers.append(side.numbers[run.start + first])
        grid.rows.append(tuple(row))
        first = reader.line_num
    return grid


def _visible(quoted: re.Match[str]) -> str:
    return '""""""' if quoted[0] == '""' else quoted[0]


def _table_changes(old: _Grid, new: _Grid, counts: Counter[str]) -> Iterator[Line]:
    whole_old, whole_new = old.rows, new.rows
    if old.names and new.names and list(old.names) != list(new.names):
        old, new, remarks = _in_common_columns(old, new, counts)
        yield from ((None, remark) for remark in remarks)
    changes = edits(old.rows, new.rows)
    removed = {at for edit in changes for at in range(edit.start, edit.stop)}
    added = {at for edit in changes for at in range(edit.new_start, edit.new_stop)}
    pairs = _pairs(old.rows, new.rows, changes, removed, added)
    if moved := sum(old.rows[at] == new.rows[new_at] for new_at, at in pairs.items()):
        counts["row moved"] += moved
        yield None, f"{counted(moved, 'row')} moved, unchanged"
    for edit in changes:
        for at in filter(removed.__contains__, range(edit.start, edit.stop)):
            counts["row removed"] += 1
            yield f"-{old.numbers[at]}", csv_line(cell or None for cell in whole_old[at])
        for at in range(edit.new_start, edit.new_stop):
            if at in added:
                counts["row added"] += 1
                yield f"+{new.numbers[at]}", csv_line(cell or None for cell in whole_new[at])
            elif cells := list(_cell_changes(new.names, old.rows[pairs[at]], new.rows[at])):
                counts["cell changed"] += len(cells)
                yield f"~{new.numbers[at]}", _keyed(new.rows[at], cells)


def row_changes(names: Sequence[str], old: _Cells, new: _Cells) -> str:
    """Write a row's first cell and its changed cells, or nothing if none changed."""
    cells = list(_cell_changes(names, old, new))
    return _keyed(new, cells) if cells else ""


def _keyed(row: _Cells, changes: list[str]) -> str:
    return f"({shortened(next(filter(None, row), ''), 40)}) {'; '.join(changes)}"


def _in_common_columns(old: _Grid, new: _Grid, counts: Counter[str]) -> tuple[_Grid, _Grid, list[str]]:
    """Line up the columns by name. One whose name is new, in the place of one that went, was renamed."""
    sources = {at: old.names.index(name) for at, name in enumerate(new.names) if name in old.names}
    renamed = []
    for edit in edits(list(old.names), list(new.names)):
        if edit.stop - edit.start == edit.new_stop - edit.new_start:
            for at, new_at in zip(range(*edit[:2]), range(*edit[2:]), strict=True):
                if new_at not in sources and at not in sources.values():
                    sources[new_at] = at
                    renamed.append(f"{old.names[at]} → {new.names[new_at]}")
    sources = dict(sorted(sources.items()))
    found = {
        "added": [name for at, name in enumerate(new.names) if at not in sources],
        "removed": [name for at, name in enumerate(old.names) if at not in sources.values()],
        "renamed": renamed,
        "moved": [
            new.names[at]
            for at, was in zip(sources, sorted(sources.values()), strict=True)
            if sources[at] != was
        ],
    }
    counts.update({f"column {verb}": len(names) for verb, names in found.items()})
    remarks = [f"columns {verb}: {listed(names)}" for verb, names in found.items() if names]
    return _only(old, [*sources.values()]), _only(new, [*sources]), remarks


def _only(grid: _Grid, columns: list[int]) -> _Grid:
    """Keep these columns, and any cells that lie beyond the named ones."""
    rows = [
        (*(row[at] if at < len(row) else "" for at in columns), *row[len(grid.names) :]) for row in grid.rows
    ]
    return _Grid([grid.names[at] for at in columns], grid.numbers, rows)


def _pairs(
    old: list[_Cells], new: list[_Cells], changes: list[Edit], removed: set[int], added: set[int]
) -> dict[int, int]:
    """Take out of `removed` and `added` the rows that are versions of one another. Maps new to old."""
    pairs = {}

    def pair(at: int, new_at: int) -> None:
        pairs[new_at] = at
        removed.remove(at)
        added.remove(new_at)

    # First rows that only moved, and then those with the same first cell, if that tells rows apart.
    has_key = all(len({row[:1] for row in rows}) == len(rows) for rows in (old, new))
    for width in (None, 1) if has_key else (None,):
        waiting: dict[_Cells, list[int]] = {}
        for at in sorted(removed, reverse=True):
            waiting.setdefault(old[at][:width], []).append(at)
        for new_at in sorted(added):
            if candidates := waiting.get(new[new_at][:width]):
                pair(candidates.pop(), new_at)
    for edit in changes:
        before = [at for at in range(edit.stop - 1, edit.start - 1, -1) if at in removed]
        for new_at in filter(added.__contains__, range(edit.new_start, edit.new_stop)):
            if not new_at % 1024:
                checkpoint("comparing rows", new_at, len(new))
            likeness, at = max(((_likeness(old[at], new[new_at]), -at) for at in before[-8:]), default=(0, 0))
            if likeness >= 0.5:
                pair(-at, new_at)
                while before and before[-1] <= -at:
                    before.pop()
    return pairs


def _likeness(old: _Cells, new: _Cells) -> float:
    return sum(one == other != "" for one, other in zip(old, new, strict=False)) / max(len(old), len(new), 1)


def _cell_changes(names: Sequence[str], old: _Cells, new: _Cells) -> Iterator[str]:
    for at, (before, after) in enumerate(zip_longest(old, new, fillvalue="")):
        if before != after:
            name = names[at] if at < len(names) and names[at] else f"column {at + 1}"
            yield f"{name}: {change_text(before or '(empty)', after or '(empty)')}"


def change_text(before: str, after: str) -> str:
    """Show a changed value: both versions, or the changed words of long ones."""
    if len(before) + len(after) > 2 * _LONG_CELL and (passages := marked([before], [after], 6)):
        return " ".join(passage.text for passage in passages)
    return f"{before} → {after}"
