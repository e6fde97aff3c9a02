"""The outline of a log: its time span, its levels and its commonest patterns."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import dropwhile

from lookonly._core.limits import MB
from lookonly._core.wording import counted, shortened, size_text
from lookonly._formats.log.grammar import Entry
from lookonly._formats.log.patterns import pattern_of
from lookonly._formats.log.recognition import window
from lookonly._fs import MemoryFile
from lookonly._text import Text
from lookonly._text.encoding import UTF8
from lookonly._views.tables.rows import cached

_WHOLE_BYTES = 2 * MB
_WINDOWS = 32
_WINDOW_BYTES = 32 * 1024
_MOST_PATTERNS = 8
_MOST_LEVELS = 12
_SERIOUS = re.compile("E|F$|FA|FTL|CRIT|SEVERE|PANIC|ALERT")
_EXAMPLE = "SELECT level, pattern, count(*) AS n FROM t GROUP BY ALL ORDER BY n DESC"

Entries = Callable[[Text], Iterable[Entry]]


def summary(text: Text, entries: Entries, keep_paths: bool = False) -> list[str]:
    """Return the outline's lines. `entries` reads the text, or a stretch of it."""
    return cached((text.file.key, "log summary", text.encoding), lambda: [*_lines(text, entries, keep_paths)])


def _lines(text: Text, entries: Entries, keep_paths: bool) -> Iterator[str]:
    sample, basis = _sample(text, entries)
    if basis:
        yield f"From a sample of {counted(len(sample), 'entry', 'entries')} {basis}; query counts them all."
    else:
        yield f"{counted(len(sample), 'entry', 'entries')} in {counted(text.count(), 'line')}"
    within = " in the sample" if basis else ""
    if times := [entry.time for entry in sample if entry.time]:
        yield f"time{within}: {min(times):%Y-%m-%d %H:%M:%S} to {max(times):%Y-%m-%d %H:%M:%S}"
    levels = Counter(entry.level for entry in sample)
    if levels.keys() - {None}:
        counts = (f"{level or 'none'} {count:,}" for level, count in levels.most_common(_MOST_LEVELS))
        yield f"levels{within}: {', '.join(counts)}"
    patterns: Counter[tuple[str, str]] = Counter()
    for entry in sample:
        patterns[entry.level or "", pattern_of(entry.message or "", keep_paths)] += 1
    ranked = patterns.most_common()
    errors = [each for each in ranked[_MOST_PATTERNS:] if _SERIOUS.match(each[0][0])]
    for title, chosen in (
        (f"commonest of {counted(len(ranked), 'pattern')}", ranked),
        ("other errors", errors),
    ):
        if chosen:
            yield f"{title}{within}:"
        for (level, pattern), count in chosen[:_MOST_PATTERNS]:
            yield f"  {count:,} × {shortened(f'{level} {pattern}'.strip(), 160)}"
    yield f"To list them all, query: {_EXAMPLE}"


def _sample(text: Text, entries: Entries) -> tuple[list[Entry], str]:
    """Return entries, and where they were taken from if they are not all."""
    file = text.file
    if not file.read_at(_WHOLE_BYTES, 1):
        return list(entries(text)), ""
    if file.packing or not text.seekable:
        offsets, size, basis = [0], _WINDOWS * _WINDOW_BYTES, "at the start"
    else:
        step = (file.size - _WINDOW_BYTES + 8) / (_WINDOWS - 1)
        offsets, size = [int(step * at) // 4 * 4 for at in range(_WINDOWS)], _WINDOW_BYTES
        basis = f"spread over all {size_text(file.size)}"
    sample: list[Entry] = []
    for offset in offsets:
        data = window(text, offset, size).encode("utf-8", "replace")
        stretch = Text(MemoryFile(data, file.path, file.name, (file.key, "window", offset)), UTF8)
        # A stretch may begin within a stack trace.
        sample += dropwhile(lambda entry: not (entry.time or entry.level), entries(stretch))
    return sample, basis
