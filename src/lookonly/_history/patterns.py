"""The commits that added or removed a line with some text in it, and those lines."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from lookonly._core.errors import LookError
from lookonly._core.wording import escape_name, shortened
from lookonly._diff.sequences import line_edits
from lookonly._diff.sides import Line, Side
from lookonly._diff.words import marked
from lookonly._formats.recognition import may_be_converted
from lookonly._fs.git.layout import encoded
from lookonly._fs.git.status import Change, tree_changes
from lookonly._history.commits import Step
from lookonly._history.lineage import Lineage, Version

_LONG_LINE = 240  # characters


class _Found(NamedTuple):
    """A file's text if the pattern is in it, and the whole lines around each match, by where they begin.

    `side` is there if the text is not simply the file's bytes.
    """

    text: str = ""
    matches: tuple[tuple[int, str], ...] = ()
    side: Side | None = None

    def counts(self) -> Counter[str]:
        return Counter(lines for _, lines in self.matches)

    def indexes_beyond(self, other: "_Found") -> set[int]:
        """Return the indexes of the matching lines that the other has fewer of."""
        extra, indexes, index, last = self.counts() - other.counts(), set[int](), 0, 0
        for at, lines in self.matches:
            index, last = index + self.text.count("\n", last, at), at
            if lines in extra:
                indexes.update(range(index, index + lines.count("\n") + 1))
        return indexes

    def number(self, index: int) -> int:
        return self.side.numbers[index] if self.side else index + 1


def with_pattern(lineage: Lineage, steps: Iterator[Step], pattern: str) -> Iterator[Step]:
    """Keep the commits that git log -G keeps for a literal, less those that only move a line in its file."""
    for step in steps:
        if step.lines is not None:
            lines = list(step.lines)
            removed, added, changed = (
                sorted(text for label, text in lines if pattern in text and (label or "").startswith(sign))
                for sign in "-+~"
            )
            if removed != added or changed:
                yield step._replace(lines=iter(lines))
        elif len(step.parents) < 2 and (files := _changed_files(lineage, step, pattern)):
            yield step._replace(lines=chain.from_iterable(files))


def _changed_files(lineage: Lineage, step: Step, pattern: str) -> list[Iterator[Line]]:
    version = step.version
    parent = step.parents[0] if step.parents else version._replace(entry=None)
    counts: dict[bytes | None, Counter[str]] = {}

    def versions(change: Change) -> tuple[Version, Version]:
        old = Version(parent.commit, change.origin or change.path, change.old)
        return old, Version(version.commit, change.path, change.new)

    def differs(change: Change) -> bool:
        old, new = versions(change)
        for each in (old, new):
            if each.id not in counts:
                counts[each.id] = _find(lineage, each, pattern).counts()
        return counts[old.id].items() != counts[new.id].items()

    def lines(change: Change) -> Iterator[Line]:
        old, new = (_find(lineage, each, pattern) for each in versions(change))
        yield from _lines("" if change.path == version.path else "/".join(change.path), old, new, pattern)

    changes = [*filter(differs, tree_changes(lineage.repository, parent.entry, version.entry, version.path))]
    changes = lineage.with_renames(parent.commit, version.commit, changes) if changes else []
    return [lines(change) for change in changes if differs(change)]


def _find(lineage: Lineage, version: Version, pattern: str) -> _Found:
    if version.id is None or not version.is_file:
        return _Found()
    data, side = lineage.repository.content(version.id), None
    is_plain = b"\0" not in data[:8000] and not may_be_converted(version.path[-1], data[:65536])
    if (
        is_plain
        and (pattern.isascii() or data.isascii())
        and "\n" not in pattern
        and encoded(pattern) not in data
    ):
        return _Found()
    if is_plain and (decoded := _as_utf8(data)) is not None:
        text = decoded.replace("\r\n", "\n")
    else:
        try:
            side = lineage.side(version)
        except LookError:
            lineage.unreadable.add(escape_name("/".join(version.path)))
            return _Found()
        text = "\n".join(side.lines)
    matches, at, stop = [], -1, 0
    while (at := text.find(pattern, max(stop, at + 1))) >= 0:
        first, stop = text.rfind("\n", 0, at) + 1, text.find("\n", at + len(pattern) - 1)
        stop = len(text) if stop < 0 else stop
        matches.append((first, text[first:stop]))
    return _Found(text, tuple(matches), side) if matches else _Found()


def _as_utf8(data: bytes) -> str | None:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return None


def _lines(path: str, old: _Found, new: _Found, pattern: str) -> Iterator[Line]:
    """Yield the changed lines that hold the pattern, under their file and any page or sheet."""
    before, after = old.text.split("\n"), new.text.split("\n")
    gone, come = old.indexes_beyond(new), new.indexes_beyond(old)
    # Of equal lines, only a comparison of the whole file tells which came or went.
    if (
        old.counts().keys()
        & new.counts().keys()
        & {*(before[at] for at in gone), *(after[at] for at in come)}
    ):
        edits = line_edits(before, after)
        gone &= {at for edit in edits for at in range(edit.start, edit.stop)}
        come &= {at for edit in edits for at in range(edit.new_start, edit.new_stop)}
    shown = [(old, "-", at, before[at]) for at in sorted(gone)] + [
        (new, "+", at, after[at]) for at in sorted(come)
    ]
    if len(gone) == len(come) == 1 and len(after[at := min(come)]) > _LONG_LINE:
        passages = marked([before[min(gone)]], [after[at]], 6)
        shown = [(new, "~", at, shortened(passage.text, 2 * _LONG_LINE)) for passage in passages] or shown
    last = ""
    for found, sign, at, text in shown:
        section = found.side.section_at(at) if found.side else None
        heading = " · ".join(filter(None, (escape_name(path), section and f"part: {section}")))
        if heading and heading != last:
            yield None, (last := heading)
        yield f"{sign}{found.number(at)}", text if sign == "~" else _around(text, pattern)


def _around(line: str, pattern: str) -> str:
    if len(line) <= _LONG_LINE:
        return line
    first = max(line.find(pattern) - _LONG_LINE // 3, 0)
    stop = first + _LONG_LINE
    return ("…" if first else "") + line[first:stop] + ("…" if stop < len(line) else "")
