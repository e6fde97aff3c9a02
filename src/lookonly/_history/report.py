"""A history as the rows of a reply."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from lookonly._core.errors import LookError
from lookonly._core.paging import Row, note
from lookonly._core.wording import counted, listed, shortened, unescape_name
from lookonly._diff.pairs import Pair
from lookonly._diff.report import numbered, origin_of, rows_from
from lookonly._diff.sequences import line_edits, range_before
from lookonly._diff.sides import Line, Side, has_text, line_range
from lookonly._formats.recognition import view_of
from lookonly._fs import File
from lookonly._fs.git.folders import RevisionFolder
from lookonly._fs.git.places import Place
from lookonly._fs.git.repository import Commit
from lookonly._fs.git.revisions import Revisions
from lookonly._history.blame import blame, divide
from lookonly._history.commits import OutOfTime, Span, Step, path_steps, span_steps, with_part
from lookonly._history.lineage import Lineage, Version
from lookonly._history.patterns import with_pattern
from lookonly._views.view import LinedView


class _Detail(NamedTuple):
    """The most lines that a commit shows of its message and of its change."""

    body: int
    change: int


_FOR_PART = _Detail(body=12, change=30)
_FOR_PATTERN = _Detail(body=6, change=12)


class History:
    """The history of a place: from HEAD for a working path, and within a range for one."""

    def __init__(self, place: Place) -> None:
        place = _as_stored(place)
        self._repository = repository = place.repository
        self._lineage = Lineage(repository)
        self._within: set[bytes] | None = None
        tips = [*place.commits] or [*filter(None, [Revisions(repository).head()])]
        if not tips:
            raise LookError("not_found", f"{repository.layout.top.path_of('.git')} has no commits yet.")
        if len(tips) > 1:
            left, right, _ = repository.sides(tips[0].id, tips[1].id)
            is_symmetric = "..." in (place.revision or "")
            self._within, tips = (left | right, tips) if is_symmetric else (right, tips[1:])
            place = place.at(tips[-1])
        self._place = place
        self._starts = [self._lineage.version(tip, place.way) for tip in tips]
        # A file that git mv has renamed since HEAD has its history under the old name.
        is_new = place.way and not place.commits and self._starts[0].entry is None
        if is_new and (origin := origin_of(Pair(place.at(tips[0]), place._replace(revision="")))):
            self._starts = [self._lineage.version(tips[0], origin.way)]

    def commits(self, part: str | None, pattern: str | None, start: int, room: int) -> Iterator[Row]:
        steps = self._steps(part)
        if pattern:
            steps = with_pattern(self._lineage, steps, pattern)
        lines = self._lines(steps, bool(part or pattern), _FOR_PART if part else _FOR_PATTERN)
        return rows_from(numbered(lines, 0, room), start)

    def blamed(self, part: str | None, start: int, room: int) -> Iterator[Row]:
        """Blame about a page at a time. `room` is about the bytes of one."""
        side, span = self._subject(part)
        if span is None or any(run.name for run in side.runs):
            raise LookError(
                "bad_argument",
                "blame is for a file's lines, not its pages, sheets or values. Leave blame out, "
                "and history lists the commits that changed a part.",
            )
        first = max(span[0], bisect_left(side.numbers, start))
        if first >= span[1] and start > 1:
            raise LookError("bad_argument", f"start is {start:,}, past the end at line {span[1]:,}.")
        uncommitted = line_edits(self._committed(side).lines, side.lines)
        named = set()
        while first < span[1]:
            stop, size = first, 0
            while stop < span[1] and size < 2 * room:
                stop, size = stop + 1, size + min(len(side.lines[stop]), room // 5) + 10
            committed = divide([(first, stop, 0)], uncommitted)[0]
            commits = blame(self._lineage, self._starts[-1], committed, self._within) if committed else {}
            for at in range(first, stop):
                commit, number = commits.get(at), side.numbers[at]
                id = self._repository.short(commit.id) if commit else "0" * self._repository.objects.digits
                if id not in named:
                    named.add(id)
                    yield note(f"{id} · {self._description(commit)}", number)
                yield Row(number, f"{id} {shortened(side.lines[at], room // 5)}", number)
            first = stop

    def _steps(self, part: str | None) -> Iterator[Step]:
        steps = path_steps(self._lineage, self._starts, self._within)
        if part is None:
            return steps
        side, span = self._subject(part)
        if span is None:
            return with_part(self._lineage, steps, part)
        first, stop, _ = range_before(line_edits(self._committed(side).lines, side.lines), *span)
        return (
            span_steps(self._lineage, self._starts[-1], (first, stop), self._within)
            if first < stop
            else iter(())
        )

    def _subject(self, part: str | None) -> tuple[Side, Span | None]:
        """Return the file's lines, and the slice of them that a part is, if it is one."""
        file = self._place.locate()[1]
        view = view_of(file) if isinstance(file, File) else None
        if view is None or not has_text(view):
            raise LookError(
                "bad_argument", f"part and blame need a file with text, and {file.path} is not one."
            )
        span = line_range(part) if isinstance(view, LinedView) else None
        if part is not None and span is None:
            Side(view, view.compared(part))  # which refuses a part that is not there
            if not (isinstance(view, LinedView) and view.parts()):
                return Side(None), None
            found = view.find_part(part)
            span = found.first - 1, found.last
        side = Side(view, view.compared(None))
        if span and span[0] >= len(side.lines):
            raise LookError("bad_argument", f"{file.path} has only {counted(len(side.lines), 'line')}.")
        first, stop = span or (0, len(side.lines))
        return side, (first, min(stop, len(side.lines)))

    def _committed(self, side: Side) -> Side:
        """Return the version that the history starts from, which a working file may differ from."""
        return side if self._place.commits else self._lineage.side(self._starts[-1])

    def _lines(self, steps: Iterator[Step], is_narrowed: bool, most: _Detail) -> Iterator[Line]:
        is_empty = True
        try:
            for step in steps:
                is_empty = False
                yield from self._step_lines(step, most)
        except OutOfTime as stop:
            yield (
                None,
                (
                    "stopped near the time limit, so older commits were not looked at; "
                    f'history path="{self._path_of(stop.version)}" goes on along this branch'
                ),
            )
            return
        if is_empty and (is_narrowed or self._within is not None):
            yield None, "no commit matches"
        elif is_empty:
            self._place.locate()  # which says that it does not exist, and what does
            yield None, "no commit has this path: it is untracked or new"
        if unreadable := sorted(self._lineage.unreadable):
            yield (
                None,
                f"could not be read in some commits, so the result may be wrong: {listed(unreadable, 5)}",
            )
        if self._repository.shallow:
            yield (
                None,
                "this is a shallow clone, so older commits may be missing; git fetch --unshallow gets them",
            )

    def _step_lines(self, step: Step, most: _Detail) -> Iterator[Line]:
        commit = step.version.commit
        remark = "" if commit.id in self._repository.shallow else step.remark
        yield self._repository.short(commit.id), " · ".join(filter(None, (self._description(commit), remark)))
        if step.lines is not None:
            body = self._repository.story(commit.id).message.partition("\n\n")[2].splitlines()
            changes = list(islice(step.lines, most.change + 1))
            yield from ((None, f"    {line}") for line in body[: most.body] if line.strip())
            shown = changes[: most.change]
            is_cut_after_heading = len(changes) > most.change and shown[-1][0] is None
            yield from shown[:-1] if is_cut_after_heading else shown
            if len(body) > most.body or len(changes) > most.change:
                yield None, f'diff path="{self._path_of(step.version)}" shows the rest'

    def _path_of(self, version: Version) -> str:
        return self._place._replace(way=version.path).at(version.commit).path

    def _description(self, commit: Commit | None) -> str:
        if commit is None:
            return "not committed yet"
        story = self._repository.story(commit.id)
        text = f"{story.date} · {shortened(story.author, 80)} · {shortened(story.subject, 200)}"
        is_edge = commit.id in self._repository.shallow or (
            self._within is not None and commit.id not in self._within
        )
        return text + (" · or an earlier commit" if is_edge else "")


def _as_stored(place: Place) -> Place:
    """Check a place against the deny rules, and follow any link or submodule on the way to it."""
    top = place.repository.layout.top
    if top.denies and any(top.denies((*top.parts, *place.way[: at + 1])) for at in range(len(place.way))):
        raise LookError("denied", f"{place.path} matches a deny rule of the operator.")
    try:
        folder, node = (place.at(place.commits[-1]) if place.commits else place).locate()
    except LookError:
        return place
    if folder.nesting:
        raise LookError(
            "bad_argument",
            f"{node.path} lies in an archive. Give the archive as path; diff looks inside one.",
        )
    if not isinstance(folder, RevisionFolder) or not isinstance(node, File):
        return place
    way = (*folder.way, unescape_name(node.path.removeprefix(folder.path_of(""))))
    if folder.repository is place.repository:
        return place._replace(way=way)
    if folder.commit is None or folder.repository.layout.is_bare:
        raise LookError(
            "unavailable", f"{node.path} lies in a submodule. git submodule update --init checks it out."
        )
    return Place(folder.repository, None, way).at(folder.commit)
