"""The commits that changed a path or a part of it."""

from collections.abc import Iterator
from typing import NamedTuple

from lookonly._core.deadline import seconds_left
from lookonly._core.wording import escape_name, shortened
from lookonly._diff.files import compare_views, edits_within
from lookonly._diff.lines import compare_lines
from lookonly._diff.sequences import line_edits, range_before
from lookonly._diff.sides import Line
from lookonly._fs.git.status import tree_changes
from lookonly._history.lineage import Frontier, Lineage, Version

Span = tuple[int, int]


class Step(NamedTuple):
    """A commit that is listed: the path in it and in its parents, with a remark and any changed lines."""

    version: Version
    parents: list[Version]
    remark: str = ""
    lines: Iterator[Line] | None = None


class OutOfTime(Exception):
    """The walk stopped before this version, so that the commits found so far can still be shown."""

    def __init__(self, version: Version) -> None:
        self.version = version


def path_steps(lineage: Lineage, starts: list[Version], within: set[bytes] | None) -> Iterator[Step]:
    """Of a merge that took the path whole from one parent, only that parent is followed, as git log does."""
    frontier: Frontier[None] = Frontier(lambda _, __: None)
    seen = set()
    for start in starts:
        frontier.add(start, None)
    reserve = seconds_left() / 10
    for version, _ in frontier:
        id = version.commit.id
        if seconds_left() < reserve:
            raise OutOfTime(version)
        if (id, version.path) in seen or (within is not None and id not in within):
            continue
        seen.add((id, version.path))
        if version.path:
            parents = lineage.parents(version)
        else:
            parents = [
                lineage.version(lineage.repository.commit(each), ()) for each in version.commit.parents
            ]
        for parent in parents:
            frontier.add(parent, None)
        is_changed = all(parent[1:] != version[1:] for parent in parents) if parents else version.entry
        if not version.path or (is_changed and _is_visible(lineage, version, parents)):
            yield Step(version, parents, _remark(version, parents))


def span_steps(lineage: Lineage, start: Version, span: Span, within: set[bytes] | None) -> Iterator[Step]:
    """Follow a slice of a file's lines, as git log -L does, to the commit that wrote it."""
    frontier: Frontier[Span] = Frontier(lambda one, other: (min(one[0], other[0]), max(one[1], other[1])))
    frontier.add(start, span)
    seen = set()
    for version, span in frontier:
        if version.commit.id in seen or (within is not None and version.commit.id not in within):
            continue
        parents = lineage.parents(version)
        if parents and parents[0].id == version.id:
            frontier.add(parents[0], span)
            continue
        new = lineage.side(version)
        olds = [lineage.side(parent) for parent in parents or [version._replace(entry=None)]]
        edits = [line_edits(old.lines, new.lines) for old in olds]
        before = [range_before(found, *span) for found in edits]
        traced = [
            (parent, first, stop, touched)
            for parent, (first, stop, touched) in zip(parents, before, strict=False)
        ]
        untouched = [each for each in traced if not each[3]]
        for parent, first, stop, _ in untouched[:1] or traced:
            if first < stop:
                frontier.add(parent, (first, stop))
        if not untouched:
            seen.add(version.commit.id)
            inside = [
                edit._replace(new_start=max(edit.new_start, span[0]), new_stop=min(edit.new_stop, span[1]))
                for edit in edits_within(edits[0], *span)
            ]
            lines = iter(compare_lines(olds[0], new, inside, 0, named=False).lines)
            yield Step(version, parents, _remark(version, parents), lines)


def with_part(lineage: Lineage, steps: Iterator[Step], part: str) -> Iterator[Step]:
    """Keep the commits that changed a part which is no range of lines: a sheet, a page or a value."""
    for step in steps:
        new, olds = lineage.side(step.version, part), [lineage.side(parent, part) for parent in step.parents]
        if all(old.lines != new.lines for old in olds) and (olds or new.lines):
            views = [
                lineage.view(each) if each and each.is_file else None
                for each in (*step.parents[:1], step.version)
            ]
            found = compare_views(views[0] if olds else None, views[-1], part, 0)
            if found.summary:
                yield step._replace(lines=iter(found.lines))


def _is_visible(lineage: Lineage, version: Version, parents: list[Version]) -> bool:
    """Whether more than denied files changed."""
    if version.is_file or not lineage.repository.layout.top.denies:
        return True
    return any(
        tree_changes(lineage.repository, parents[0].entry if parents else None, version.entry, version.path)
    )


def _remark(version: Version, parents: list[Version]) -> str:
    if origin := next((parent.path for parent in parents if parent.path != version.path), None):
        return f"renamed from {shortened(escape_name('/'.join(origin)), 200)}"
    if version.path and not any(parent.entry for parent in parents):
        return "added"
    return "" if version.entry else "deleted"
