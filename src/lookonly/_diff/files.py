"""Compares two files in the way that suits what they hold."""

from collections.abc import Iterable, Iterator
from itertools import chain

from lookonly._core.cache import CACHE
from lookonly._core.errors import LookError
from lookonly._core.limits import MB
from lookonly._core.wording import size_text
from lookonly._diff.arrays import ArrayDiff
from lookonly._diff.cells import compare_cells
from lookonly._diff.lines import compare_lines
from lookonly._diff.prose import compare_words
from lookonly._diff.sequences import Edit, line_edits, range_before
from lookonly._diff.sides import Comparison, Line, Side, has_text, line_range
from lookonly._diff.values import ABSENT, changed_comments, compare_values
from lookonly._fs import File
from lookonly._text import Text
from lookonly._views.trees.pointer import follow, member
from lookonly._views.trees.views import TreeView
from lookonly._views.view import LinedView, TextView, View

_LARGEST_TREE = 16 * MB  # parsed, it takes ten times as much
_FEW_LINES = 20
_MOST_OMISSIONS = 5


def same_bytes(old: File, new: File) -> bool:
    if old.key == new.key:
        return True
    if None not in (old.known_size, new.known_size) and old.known_size != new.known_size:
        return False
    ends = [b""]
    return all(
        one == other for one, other in zip(chain(old.blocks(), ends), chain(new.blocks(), ends), strict=False)
    )


def compare_views(old: View | None, new: View | None, part: str | None, context: int) -> Comparison:
    """Compare what `read` shows of two files that differ in their bytes. None is a file that is not there."""
    views = [view for view in (old, new) if view]
    if not all(has_text(view) for view in views):
        return _unreadable(old, new)
    span = line_range(part) if isinstance(views[-1], LinedView) else None
    if span is None and (values := _by_value(old, new, part, context)):
        return values
    arrays = ArrayDiff.of(old, new, part)
    before, after = arrays.sides() if arrays else _sides(old, new, None if span else part)
    if old and new and old.kind != new.kind and old.is_markdown and new.is_markdown:
        before.drop_marks()
        after.drop_marks()
    is_text = all(isinstance(view, TextView) for view in views)
    found = None if span else compare_cells(before, after)
    if found is None:
        key = ("edits", None if span else part, *(view and (view.key, view.file.name) for view in (old, new)))
        edits = CACHE.get(key, lambda: line_edits(before.lines, after.lines), lambda made: 200 * len(made))
        if span and new:
            edits = edits_within(edits, *span)
        compare = compare_words if old and new and (old.is_prose or new.is_prose) else compare_lines
        found = compare(before, after, edits, context)
    found = arrays.joined_with(found) if arrays else found
    differences = [] if part else [*_text_differences(old, new)]
    notes = [*differences, *_not_compared(before, after)]
    if found.summary or part:
        return found._replace(lines=chain(_notes(notes), found.lines))
    if not (old and new):
        return Comparison("empty")
    if before.lines != after.lines:
        return _only("formatting", notes, 'part="1-50" compares those lines as text' if is_text else "")
    if differences:
        return _only("encoding or line ends", notes)
    if is_text:
        return _only("bytes that read does not show, such as line ends or compression", notes)
    return _only("formatting, metadata or what read leaves out", notes)


def edits_within(edits: Iterable[Edit], start: int, stop: int) -> list[Edit]:
    """Keep the edits that touch a slice of the new lines."""
    return [edit for edit in edits if range_before([edit], start, stop)[2]]


def _sides(old: View | None, new: View | None, part: str | None) -> tuple[Side, Side]:
    """A part that only one side has was added or removed."""
    sides, failures = [], []
    for view in (old, new):
        try:
            sides.append(Side(view, view.compared(part) if view else ()))
        except LookError as error:
            if error.kind != "bad_argument":
                raise
            sides.append(Side(None))
            failures.append(error)
    if failures and (not any(side.view for side in sides) or any("could be" in e.message for e in failures)):
        raise failures[-1]
    return sides[0], sides[1]


def _by_value(old: View | None, new: View | None, part: str | None, context: int) -> Comparison | None:
    if not (isinstance(old, TreeView) and isinstance(new, TreeView)):
        return None
    if any(view.file.read_at(_LARGEST_TREE, 1) for view in (old, new)):
        return None
    before, after = Side(old, old.sections(None)), Side(new, new.sections(None))
    try:
        values = [old.value(), new.value()]
    except LookError:
        return None  # what does not parse is still text
    pointer = ""
    for index, view in enumerate((old, new)) if part else ():
        try:
            values[index], pointer = follow(values[index], part or "", member, view.file.path)
        except LookError:
            if index and values[0] is ABSENT:
                raise
            values[index] = ABSENT
    found = compare_values(values[0], values[1], pointer)
    if part:
        return found
    notes = [*_text_differences(old, new)]
    if found.summary:
        comments = changed_comments(before, after)
        heading: list[Line] = [(None, "@@ comments")] if comments else []
        return Comparison(found.summary, chain(_notes(notes), found.lines, heading, comments))
    edits = line_edits(before.lines, after.lines)
    if not edits:
        return _only("encoding or line ends", notes)
    only = _only("formatting, comments or the order of keys", notes)
    if sum(edit.stop - edit.start + edit.new_stop - edit.new_start for edit in edits) <= _FEW_LINES:
        return only._replace(lines=chain(only.lines, compare_lines(before, after, edits, context).lines))
    hint = f'part="1-{len(after.lines)}" compares the lines'
    return only._replace(lines=chain(only.lines, _notes([hint])))


def _only(what: str, notes: list[str], hint: str = "") -> Comparison:
    return Comparison(
        f"only {what}", _notes([f"the content is the same; they differ only in {what}", *notes, hint])
    )


def _notes(texts: Iterable[str]) -> list[Line]:
    return [(None, text) for text in texts if text]


def _unreadable(old: View | None, new: View | None) -> Comparison:
    sizes = " → ".join(f"{view.kind} {size_text(view.file.size)}" for view in (old, new) if view)
    if not (old and new):
        return Comparison(sizes)
    at = 0
    for one, other in zip(old.file.blocks(), new.file.blocks(), strict=False):
        if one != other:
            at += next(
                (i for i, (a, b) in enumerate(zip(one, other, strict=False)) if a != b),
                min(len(one), len(other)),
            )
            break
        at += len(one)
    return Comparison(sizes, _notes([f"there is no text to compare; the bytes differ from offset {at:,}"]))


def _text_differences(old: View | None, new: View | None) -> Iterator[str]:
    """Say what `read` does not show, and a comparison of lines therefore misses."""
    if isinstance(new, TextView):
        after = _traits(new.text)
        before = _traits(old.text) if isinstance(old, TextView) else {"newline at end of file": "yes"}
        for name in before:
            if name in after and before[name] != after[name]:
                yield f"{name}: {before[name]} → {after[name]}" if old else f"no {name}"


def _traits(text: Text) -> dict[str, str]:
    whole = text.whole()
    encoding = text.encoding.codec + (" with BOM" if text.encoding.mark else "")
    traits = {
        "encoding": encoding,
        "newline at end of file": "no" if whole and whole[-1] != text.newline else "yes",
    }
    if text.newline in whole:
        crlf, lf = whole.count("\r\n"), whole.count("\n")
        mixed = f"mixed ({crlf:,} CRLF)"
        traits["line ends"] = "CR" if not lf else "LF" if not crlf else "CRLF" if crlf == lf else mixed
    return traits


def _not_compared(old: Side, new: Side) -> list[str]:
    """Pass on what either side leaves out, once where both say the same."""
    said = {(each.where, each.what): str(each) for each in (*old.omissions, *new.omissions)}
    texts = [*said.values()]
    more = len(texts) - _MOST_OMISSIONS
    return texts[:_MOST_OMISSIONS] + ([f"{more:,} more such notes; read shows them"] if more > 0 else [])
