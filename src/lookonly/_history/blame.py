"""The commit that wrote each line."""

from collections.abc import Iterable, Sequence

from lookonly._diff.sequences import Edit, line_edits
from lookonly._fs.git.repository import Commit
from lookonly._history.lineage import Frontier, Lineage, Version

_KEPT_VERSIONS = 8

Stretch = tuple[int, int, int]
"""Lines `start` to `stop` of some version, and what to add to reach their indexes in the blamed file."""


def blame(
    lineage: Lineage, start: Version, stretches: list[Stretch], within: set[bytes] | None
) -> dict[int, Commit]:
    """Pass each line back to a parent that has it, until none does."""
    read: dict[bytes | None, list[str]] = {}

    def lines_of(version: Version) -> list[str]:
        if version.id not in read:
            if len(read) == _KEPT_VERSIONS:
                del read[next(iter(read))]
            read[version.id] = lineage.side(version).lines
        return read[version.id]

    frontier: Frontier[list[Stretch]] = Frontier(list.__add__)
    frontier.add(start, stretches)
    found: dict[int, Commit] = {}
    for version, stretches in frontier:
        is_inside = within is None or version.commit.id in within
        parents = [parent for parent in lineage.parents(version) if parent.is_file] if is_inside else []
        for parent in [parent for parent in parents if parent.id == version.id][:1] or parents:
            if parent.id == version.id:
                passed, stretches = stretches, []
            else:
                passed, stretches = divide(stretches, line_edits(lines_of(parent), lines_of(version)))
            if passed:
                frontier.add(parent, passed)
            if not stretches:
                break
        for first, stop, offset in stretches:
            found.update(dict.fromkeys(range(first + offset, stop + offset), version.commit))
    return found


def divide(stretches: Iterable[Stretch], edits: Sequence[Edit]) -> tuple[list[Stretch], list[Stretch]]:
    """Return the lines that the old version has too, by their place in it, and those that it lacks."""
    passed, kept = [], []
    for start, stop, offset in stretches:
        shift = 0
        for edit in edits:
            if edit.new_start >= stop:
                break
            if start < edit.new_start:
                passed.append((start + shift, edit.new_start + shift, offset - shift))
                start = edit.new_start
            if start < edit.new_stop:
                kept.append((start, min(stop, edit.new_stop), offset))
                start = edit.new_stop
            shift = edit.stop - edit.new_stop
        if start < stop:
            passed.append((start + shift, stop + shift, offset - shift))
    return passed, kept
