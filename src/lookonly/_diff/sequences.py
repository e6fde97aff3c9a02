"""The edits that turn one sequence into another: of lines, words, rows or values."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from rapidfuzz.distance import Indel

from lookonly._core.deadline import checkpoint

_LARGEST_SIDE = 16_000  # an exact answer takes a bit for each pair of items, so 32 MB
_FARTHEST_SLIDE = 100


class Edit(NamedTuple):
    """`old[start:stop]` became `new[new_start:new_stop]`."""

    start: int
    stop: int
    new_start: int
    new_stop: int


def edits(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Edit]:
    """Return the fewest edits, in order. Between very long, unlike sequences, nearly the fewest."""
    head, tail = common_ends(old, new)
    before, after = old[head : len(old) - tail], new[head : len(new) - tail]
    ids = dict(zip(set(before).intersection(after), count()))
    # An item that the other side lacks cannot match, and without those most comparisons are small.
    old_at, new_at = ([at for at, item in enumerate(side, head) if item in ids] for side in (before, after))
    found = []
    start = new_start = head
    for i, j, length in _matches([ids[old[at]] for at in old_at], [ids[new[at]] for at in new_at]):
        for at, new_index in zip(old_at[i : i + length], new_at[j : j + length], strict=True):
            if at > start or new_index > new_start:
                found.append(Edit(start, at, new_start, new_index))
            start, new_start = at + 1, new_index + 1
    if start < len(old) - tail or new_start < len(new) - tail:
        found.append(Edit(start, len(old) - tail, new_start, len(new) - tail))
    return found


def line_edits(old: Sequence[str], new: Sequence[str]) -> list[Edit]:
    """Like `edits`. Where an edit could lie higher or lower, it is put where a reader expects it."""
    merged: list[Edit] = []
    for edit in edits(old, new):
        while merged and (joined := _joined(old, new, merged[-1], edit)):
            merged.pop()
            edit = joined
        merged.append(edit)
    for index, edit in enumerate(merged):
        if edit.start == edit.stop or edit.new_start == edit.new_stop:
            above = edit.start - (merged[index - 1].stop if index else 0)
            below = (merged[index + 1].start if index + 1 < len(merged) else len(old)) - edit.stop
            lines, (first, last) = (new, edit[2:]) if edit.start == edit.stop else (old, edit[:2])
            up, down = (_slide(lines, first, last, room) for room in (-above, below))
            if up or down:
                shifts = range(down, max(up, down - _FARTHEST_SLIDE) - 1, -1)
                best = min(shifts, key=lambda by: _cost(lines, first + by) + _cost(lines, last + by))
                merged[index] = Edit(*(at + best for at in edit))
    return merged


def range_before(found: Sequence[Edit], start: int, stop: int) -> tuple[int, int, bool]:
    """Return where `new[start:stop]` lay in the old sequence, and whether an edit touched it."""
    old_start, old_stop, is_touched = start, stop, False
    for edit in found:
        if edit.new_start >= stop:
            break
        old_stop = max(stop, edit.new_stop) + edit.stop - edit.new_stop
        if edit.new_stop <= start:
            old_start = start + edit.stop - edit.new_stop
        else:
            is_touched = True
            if edit.new_start <= start:
                old_start = edit.start
    return old_start, old_stop, is_touched


def common_ends(old: Sequence[Hashable], new: Sequence[Hashable]) -> tuple[int, int]:
    """Count the equal items with which the two begin, and those with which they end."""
    head = _common(old, new)
    return head, _common(old[head:][::-1], new[head:][::-1])


def _common(old: Sequence[Hashable], new: Sequence[Hashable]) -> int:
    """Count the leading items that are equal. Comparing slices keeps the loop out of Python."""
    same, step, most = 0, 64, min(len(old), len(new))
    while step:
        if same + step <= most and old[same : same + step] == new[same : same + step]:
            same += step
        else:
            step //= 2
    return same


def _matches(old: list[int], new: list[int]) -> Iterator[tuple[int, int, int]]:
    """Yield the runs that the two have in common: where each begins in both, and its length."""
    i = j = 0
    cuts = _anchors(old, new) if len(old) * len(new) > _LARGEST_SIDE**2 else []
    for stop, new_stop in (*cuts, (len(old), len(new))):
        while i < stop and j < new_stop:
            checkpoint("comparing", i, len(old))
            most = _LARGEST_SIDE if (stop - i) * (new_stop - j) > _LARGEST_SIDE**2 else None
            before, after = old[i:stop][:most], new[j:new_stop][:most]
            runs = [(0, 0, len(before))]
            if before != after:
                runs = [(run.a, run.b, run.size) for run in Indel.editops(before, after).as_matching_blocks()]
            yield from ((i + at, j + new_at, length) for at, new_at, length in runs)
            at, new_at, length = runs[-1 if before == after or len(runs) == 1 else -2]
            is_last = i + len(before) == stop and j + len(after) == new_stop
            i, j = (stop, new_stop) if is_last else (i + at + length, j + new_at + length)
        i, j = stop, new_stop


def _anchors(old: list[int], new: list[int]) -> list[tuple[int, int]]:
    """Return places at which to cut a long comparison: items that occur once in each, in the same order."""
    in_old, in_new = Counter(old), Counter(new)
    new_at = {item: at for at, item in enumerate(new) if in_new[item] == 1 == in_old[item]}
    pairs = [(at, new_at[item]) for at, item in enumerate(old) if item in new_at]
    ends: list[int] = []
    lengths = []
    for _, at in pairs:
        lengths.append(length := bisect_left(ends, at))
        ends[length : length + 1] = [at]
    longest: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(ends) - 1 - len(longest):
            longest.append(pair)
    return longest[::-50]


def _joined(old: Sequence[str], new: Sequence[str], first: Edit, second: Edit) -> Edit | None:
    """Make one edit of two, if the lines between are as well matched before or after both."""
    gap = second.start - first.stop
    whole = Edit(first.start, second.stop, first.new_start, second.new_stop)
    if old[whole.start : whole.start + gap] == new[whole.new_start : whole.new_start + gap]:
        return whole._replace(start=whole.start + gap, new_start=whole.new_start + gap)
    if old[whole.stop - gap : whole.stop] == new[whole.new_stop - gap : whole.new_stop]:
        return whole._replace(stop=whole.stop - gap, new_stop=whole.new_stop - gap)
    return None


def _slide(lines: Sequence[str], first: int, last: int, room: int) -> int:
    """Return how far a run of lines can move to the same effect: down, or with negative `room` up."""
    step, by = (1, 0) if room > 0 else (-1, -1)
    moved = 0
    while moved != room and lines[first + moved + by] == lines[last + moved + by]:
        moved += step
    return moved


def _cost(lines: Sequence[str], at: int) -> int:
    """Rate a cut above a line: best after a blank one and little indented, and worst before a block's end."""
    below, above = _indent(lines[at : at + 20]), _indent(lines[max(at - 20, 0) : at][::-1])
    if at == 0 or not lines[at - 1].strip():
        return below - 8
    if at == len(lines) or not lines[at].strip():
        return below - 5
    return below + (3 if below < above else 0)


def _indent(lines: Sequence[str]) -> int:
    line = next((line.expandtabs() for line in lines if line.strip()), "")
    return len(line) - len(line.lstrip())
