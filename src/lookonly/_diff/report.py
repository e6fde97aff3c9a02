"""A comparison as the rows of a reply."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from lookonly._core.errors import LookError
from lookonly._core.paging import Pause, Row
from lookonly._core.wording import counted, listed
from lookonly._diff.files import compare_views, same_bytes
from lookonly._diff.folders import FolderDiff, plain_changes
from lookonly._diff.pairs import Located, Pair
from lookonly._diff.sides import Comparison, Line
from lookonly._formats.opening import view_or_archive
from lookonly._fs import File, Folder
from lookonly._fs.git.folders import RevisionFolder
from lookonly._fs.git.index import TREE, Entry
from lookonly._fs.git.places import Place
from lookonly._fs.git.status import Change, Status, tree_changes
from lookonly._fs.walk import Omissions
from lookonly._views.view import View

_FILE_STEP = 10_000_000
"""A position is a file's number times this, plus a row's. So a later page compares no earlier file."""

_KEPT_OPEN = 20  # comparisons that are kept between a file's line in the list and its changes
_MANY_FILES = 10


def report(pair: Pair, part: str | None, context: int, start: int, room: int) -> tuple[str, Iterator[Row]]:
    """Return the title, and the rows from `start`. `room` is about the bytes of a page."""
    paths = [
        side.path if isinstance(side, Place) else side[1].path if side else "nothing" for side in pair[:2]
    ]
    old, new = _open(pair.old), _open(pair.new)
    preface: list[Line] = [(None, text) for text in pair.preface]
    if isinstance(old, View) or isinstance(new, View):
        if isinstance(old, Folder) or isinstance(new, Folder):
            raise LookError(
                "bad_argument",
                f"of {paths[0]} and {paths[1]}, one is a folder. Name two files or two folders.",
            )
        if old is None and isinstance(pair.old, Place) and (origin := origin_of(pair)):
            source = _open(origin)
            old, paths[0] = source if isinstance(source, View) else None, origin.path
        summary, lines, rest = _files(old, new, part, context)
        rows = rows_from(_pausing(chain(preface, lines), rest, start, room), start)
    else:
        if part is not None:
            raise LookError("bad_argument", f"{paths[1]} has files, not parts. Give one of them as path.")
        diff, notes = _folders(pair, old, new)
        if not (old or new or diff.changes) and isinstance(pair.new, Place):
            pair.new.locate()  # which says that it does not exist, and what does
        summary = f"{counted(len(diff.changes), 'file')} changed" if diff.changes else "no changes"
        rows = rows_from(_folder_rows(diff, preface, notes, context, start, room), start)
    return " · ".join([" → ".join(paths), *pair.facts, summary]), rows


def numbered(lines: Iterable[Line], before: int, room: int) -> Iterator[Row]:
    """Give each line a position of its own. A long one goes on in rows that are labelled `…`."""
    number, width = before, room // 5  # a character takes up to four bytes
    for label, text in lines:
        for at in range(0, len(text) or 1, width):
            number += 1
            yield Row("…" if at and label else label, text[at : at + width], number)


def _pausing(lines: Iterable[Line], rest: Iterable[Line], start: int, room: int) -> Iterator[Row]:
    """Leave `rest` to a footer, unless the page starts in it."""
    last = 0
    for row in numbered(lines, 0, room):
        last = row.start
        yield row
    for row in numbered(rest, last, room):
        yield row if start > last else Pause(None, "a sample; the footer goes on", row.start)


def rows_from(rows: Iterable[Row], start: int) -> Iterator[Row]:
    is_past_the_end = start > 1
    for row in rows:
        if row.start >= start:
            is_past_the_end = False
            yield row
    if is_past_the_end:
        raise LookError(
            "bad_argument", f"start is {start:,}, past the end. Take it from a footer, or leave it out."
        )


def _open(side: Place | Located | None) -> View | Folder | None:
    try:
        located = side.locate() if isinstance(side, Place) else side
    except LookError as error:
        if error.kind != "not_found":
            raise
        return None
    if located is None:
        return None
    parent, node = located
    return view_or_archive(node, parent) if isinstance(node, File) else node


def _files(old: View | None, new: View | None, part: str | None, context: int) -> Comparison:
    if old and new and part is None and same_bytes(old.file, new.file):
        return Comparison("identical")
    summary, lines, rest = compare_views(old, new, part, context)
    for view in filter(None, (old, new)):
        view.file.verify()
    kind = "" if old and new else "added · " if new else "deleted · "
    return Comparison(kind + (summary or "no changes in this part"), lines, rest)


def origin_of(pair: Pair) -> Place | None:
    """Return where a file that the old revision lacks was renamed from, if it was."""
    assert isinstance(pair.old, Place) and isinstance(pair.new, Place)
    whole = Pair(pair.old._replace(way=()), pair.new._replace(way=()))
    changes = _folders(whole, None, None)[0].changes
    return next(
        (pair.old._replace(way=c.origin) for c in changes if c.origin and c.path == pair.new.way), None
    )


def _folders(pair: Pair, old: Folder | None, new: Folder | None) -> tuple[FolderDiff, list[str]]:
    """Return the changes, and notes on what was left out."""
    place = pair.new
    if isinstance(place, Place) and not any(folder and _is_apart(folder, place) for folder in (old, new)):
        repository, top = place.repository, place.top()
        before = pair.old.top() if isinstance(pair.old, Place) else None
        changes: Iterable[Change]
        unreadable: list[str] = []
        if isinstance(top, RevisionFolder):
            changes = tree_changes(repository, _entry(before, place.way), _entry(top, place.way), place.way)
        else:
            status = Status(repository)
            changes = status.changes(before.id if isinstance(before, RevisionFolder) else None, place.way)
            unreadable = status.unreadable
        diff = FolderDiff(before, top, changes, repository.layout.top.path_of(""))
        note = f"could not be read, and may differ: {listed(sorted(unreadable), 5)}"
        return diff, [note] if unreadable else []
    omissions = Omissions()
    diff = FolderDiff(old, new, plain_changes(old, new, omissions))
    # diff has no such argument.
    return diff, [note.replace(" (ignored=true includes them)", "") for note in omissions.notes()]


def _is_apart(folder: Folder, place: Place) -> bool:
    """Whether the path led out of the repository's own trees: into an archive, a submodule or a link."""
    is_foreign = isinstance(folder, RevisionFolder) and folder.way != place.way
    return (
        bool(folder.nesting) or is_foreign or folder.parts != (*place.repository.layout.top.parts, *place.way)
    )


def _entry(top: Folder | None, way: Sequence[str]) -> Entry | None:
    if not isinstance(top, RevisionFolder):
        return None
    entry: Entry | None = (TREE, top.id)
    for name in way:
        entry = top.repository.tree(entry[1]).get(name) if entry and entry[0] == TREE else None
    return entry


def _folder_rows(
    diff: FolderDiff, preface: list[Line], notes: list[str], context: int, start: int, room: int
) -> Iterator[Row]:
    """First each file with its counts, and then each file's changes."""
    first_file = start // _FILE_STEP
    kept: dict[int, Comparison] = {}
    if not first_file:
        opening = list(numbered(chain(preface, ((None, note) for note in notes)), 0, room))
        yield from opening
        size = 0
        for index in range(max(start - 1 - len(opening), 0), len(diff.changes)):
            change = diff.changes[index]
            found = diff.compare(change, context)
            if size <= room and len(diff.changes) > _MANY_FILES:
                lines = iter(found.lines)
                drawn = list(islice(lines, room // 10))
                size += sum(len(text) + 10 for _, text in drawn)
                found = found._replace(lines=chain(drawn, lines))
            if index < _KEPT_OPEN:
                kept[index] = found
            text = " · ".join(filter(None, (diff.kind(change), found.summary)))
            yield Row(diff.label(change.path), text, len(opening) + index + 1)
        if size > room:
            why = "The changes take several pages. Narrow path to a file or folder, or follow the footer."
            yield Pause(None, why, _FILE_STEP)
    for index in range(max(first_file - 1, 0), len(diff.changes)):
        change, position = diff.changes[index], (index + 1) * _FILE_STEP
        found = kept.pop(index) if index in kept else diff.compare(change, context)
        is_named = False
        for row in numbered(found.lines, position, room):
            if row.start >= start:
                if not is_named:
                    yield Row(None, diff.label(change.path), row.start)
                is_named = True
                yield row
