"""Changed lines, in hunks under the names of the parts that hold them."""

from collections.abc import Iterator, Sequence

from lookonly._diff.sequences import Edit, common_ends
from lookonly._diff.sides import Comparison, Line, Side, hunk_heading
from lookonly._diff.words import marked

_LONG_LINE = 1000  # characters, past which a reader cannot find the change in it


def compare_lines(
    old: Side, new: Side, edits: Sequence[Edit], context: int, named: bool = True
) -> Comparison:
    added = sum(edit.new_stop - edit.new_start for edit in edits)
    removed = sum(edit.stop - edit.start for edit in edits)
    return Comparison(f"+{added} -{removed}" if edits else "", _hunks(old, new, edits, context, named))


def _hunks(old: Side, new: Side, edits: Sequence[Edit], context: int, named: bool) -> Iterator[Line]:
    groups: list[list[Edit]] = []
    for edit in edits:
        if not groups or edit.start - groups[-1][-1].stop > 2 * context:
            groups.append([])
        groups[-1].append(edit)
    for group in groups:
        if named and old.lines and new.lines:
            yield hunk_heading([name for edit in group for name in _names(old, new, edit)])
        at = max(group[0].new_start - context, 0)
        for edit in group:
            yield from _unchanged(new, at, edit.new_start)
            yield from _changed(old, new, edit)
            at = edit.new_stop
        yield from _unchanged(new, at, min(at + context, len(new.lines)))


def _names(old: Side, new: Side, edit: Edit) -> list[str]:
    if edit.new_start < edit.new_stop:
        return new.names_at(range(edit.new_start, edit.new_stop))
    return old.names_at(range(edit.start, edit.stop))


def _unchanged(new: Side, start: int, stop: int) -> Iterator[Line]:
    for at in range(start, stop):
        line = new.lines[at]
        yield str(new.numbers[at]), line if len(line) <= _LONG_LINE else line[:100] + "…"


def _changed(old: Side, new: Side, edit: Edit) -> Iterator[Line]:
    before, after = old.lines[edit.start : edit.stop], new.lines[edit.new_start : edit.new_stop]
    if len(before) == len(after) == 1 and len(after[0]) > _LONG_LINE:
        head, tail = (max(count - _LONG_LINE, 0) for count in common_ends(before[0], after[0]))
        was, now = ([line[head : len(line) - tail]] for line in before + after)
        passages = marked(was, now, 8)
        for _, column, text, _ in passages:
            yield f"~{new.numbers[edit.new_start]}", f"[column {head + column}] {text}"
        if passages:
            return
    yield from ((f"-{old.numbers[at]}", line) for at, line in enumerate(before, edit.start))
    yield from ((f"+{new.numbers[at]}", line) for at, line in enumerate(after, edit.new_start))
