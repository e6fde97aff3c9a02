"""Finds a log's layouts from a sample of its lines."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime
from typing import NamedTuple

from lookonly._core.cache import CACHE
from lookonly._core.limits import MB
from lookonly._formats.log import layouts
from lookonly._formats.log.blocks import without_colours
from lookonly._formats.log.grammar import COLUMNS, MOST_MATCHED, Layout, Reader, entry_of
from lookonly._formats.log.layouts import compiled
from lookonly._formats.log.stamps import EPOCH, SLACK, TEMPLATES, Stamp
from lookonly._fs import File
from lookonly._fs.files import HEAD
from lookonly._text import Text

_SAMPLED_LINES = 150
_NEARLY = 0.8
_CLEAR_SHARE = 0.6
_MOST_LAYOUTS = 4
_MOST_KEYS = 50
_KEYED_BYTES = 2 * MB
_BANNER_LINES = 3
_TAKEN_KEYS = {*COLUMNS, "text", "timestamp", "ts", "t", "lvl", "msg"}


class Grammar(NamedTuple):
    """A log's layouts, the commonest first, and what was assumed in choosing them.

    Attributes:
        facts: What a header should say of its times.
        levels: Those in the sample.
        is_levelled: Whether most entries there have one.
        is_first: Whether the first line is an entry, and so no header.
    """

    layouts: tuple[Layout, ...]
    assumptions: tuple[str, ...]
    facts: tuple[str, ...]
    levels: tuple[str, ...]
    is_levelled: bool
    is_first: bool


def grammar_of(text: Text) -> Grammar | None:
    return CACHE.get((text.file.key, "log grammar", text.encoding), lambda: _grammar(text))


def stamp_for(values: Sequence[str], file: File) -> tuple[Stamp, list[str]] | None:
    """Return the way in which most of these times are written, and what that assumes."""
    found = _best_layout(values, layouts.OPENINGS[:1])
    if found is None or found.stamp is None or 2 * len(_times(found, values)) < len(values):
        return None
    dated, notes = _dated(found, values, file)
    return dated.stamp or found.stamp, notes


def window(text: Text, offset: int, size: int) -> str:
    """Return the whole lines within some bytes of a text that can be entered anywhere."""
    data = text.file.read_at(offset, size)
    lines = data.decode(text.encoding.codec, "replace").replace(text.newline, "\n").removeprefix("\ufeff")
    lines = lines.partition("\n")[2] if offset else lines
    return lines[: lines.rfind("\n") + 1] or lines if len(data) == size else lines


def _sample(text: Text) -> list[str]:
    """Return unindented lines from the top and, where it is cheap to reach them, the middle and the end."""
    size = 0 if text.file.packing or not text.seekable else text.file.size
    offsets = [0, *(at - at % 4 for at in (size // 2, size - HEAD + 8) if size > HEAD)]
    sample = []
    for offset in sorted(set(offsets)):
        lines = without_colours(window(text, offset, HEAD)).split("\n")
        lines = [line[:MOST_MATCHED].rstrip("\r") for line in lines if line[:1].strip()]
        step = len(lines) // _SAMPLED_LINES + 1
        sample += lines[:10] + lines[10:-1:step] + lines[10:][-1:]
    return sample


def _grammar(text: Text) -> Grammar | None:
    sample = rest = _sample(text)
    found: list[Layout] = []
    notes: list[str] = []
    facts: dict[str, None] = {}
    while rest and len(found) < _MOST_LAYOUTS:
        openings = [each for each in layouts.OPENINGS if not found or _is_distinct(each, rest, sample)]
        layout = _best_layout(rest, openings)
        if layout is None:
            break
        start = compiled(layout.start)
        own, rest = list(filter(start.match, rest)), [line for line in rest if not start.match(line)]
        if not found and not _is_log(layout, own, sample):
            return None
        layout = _with_keys(layout, text) if layout.name == layouts.LOGFMT else _with_body(layout, own)
        layout, assumed = _dated(layout, own, text.file)
        found.append(layout)
        notes += assumed
        facts[_zone(layout, own[0])] = None
    if not found:
        return None
    readers = list(map(Reader, found))
    levels = Counter(entry_of(readers, 0, line)[0].level for line in sample[:: len(sample) // 100 + 1])
    entries = (len(sample) - len(rest)) / len(sample) * levels.total()
    is_levelled = 2 * (levels.total() - levels[None]) > entries
    spelled = tuple(sorted(filter(None, levels)))
    assumptions, is_first = tuple(dict.fromkeys(notes)), sample[0] not in rest
    return Grammar(tuple(found), assumptions, tuple(facts), spelled, is_levelled, is_first)


def _zone(layout: Layout, line: str) -> str:
    if layout.stamp is None:
        return "entries with no time"
    zone = next(_matches(layout, [line])).groupdict().get("zone") or ""
    if zone.strip("ZUTCGM+-:0"):
        return f"times changed from {zone} to UTC"
    return "times in UTC" if zone or layout.stamp.template == EPOCH else "times as written, with no zone"


def _is_distinct(opening: layouts.Opening, rest: list[str], sample: list[str]) -> bool:
    """Whether it may be a further layout. A line of a stack trace may hold a time, or begin with a level."""
    if "{time}" in opening.regex:
        return opening is not layouts.PREFIXED
    return 5 * sum(1 for _ in _matches(Layout(opening, None), rest)) > len(sample)


def _is_log(layout: Layout, own: list[str], sample: list[str]) -> bool:
    """Whether these lines are entries: not a list of times, nor a few that a document quotes."""
    start, share = compiled(layout.start), len(own) / len(sample)
    worded = sum(1 for line in own if re.search(r"[^\W\d]", start.sub("", line, 1)))
    if 2 * worded < len(own) or share < layout.opening.share:
        return False
    is_early = own[0] in sample[: _BANNER_LINES if len(own) > 1 else 1]
    return is_early or share >= _CLEAR_SHARE or (len(own) > 9 and share > 0.2)


def _best_layout(lines: Sequence[str], openings: Sequence[layouts.Opening]) -> Layout | None:
    joined = "\n".join(line[:200] for line in lines)
    has_clock = bool(re.search(r"\d[:.]\d\d?[:. ]|\d{6}", joined))
    stamps = [stamp for stamp in map(Stamp, TEMPLATES) if has_clock and compiled(stamp.regex).search(joined)]
    scored: list[tuple[int, Layout]] = []
    for opening in openings:
        # It would also fit lines of two other layouts, by taking their dates for a prefix.
        if opening is layouts.PREFIXED and any(4 * count > len(lines) for count, _ in scored):
            continue
        for stamp in stamps if "{time}" in opening.regex else [None]:
            layout = Layout(opening, stamp)
            count = len(_times(layout, lines)) if stamp else sum(1 for _ in _matches(layout, lines))
            if count == len(lines) and not scored:
                return layout
            if count:
                scored.append((count, layout))
    most = max((count for count, _ in scored), default=0)
    first = next((layout for count, layout in scored if count >= _NEARLY * most), None)
    # Among orders of day and month, a single date that one of them cannot read decides.
    rivals = [each for each in scored if first and _is_rival(each[1], first)]
    return max(rivals, key=lambda each: each[0])[1] if rivals else first


def _is_rival(one: Layout, other: Layout) -> bool:
    shapes = {re.sub("[ymd]", "n", each.stamp.template) if each.stamp else "" for each in (one, other)}
    return one.opening == other.opening and len(shapes) == 1


def _matches(layout: Layout, lines: Sequence[str]) -> Iterator[re.Match[str]]:
    return filter(None, map(compiled(layout.start).match, lines))


def _times(layout: Layout, lines: Sequence[str]) -> list[datetime]:
    stamp = layout.stamp
    return list(filter(None, (stamp and stamp.read(match.groupdict()) for match in _matches(layout, lines))))


def _with_keys(layout: Layout, text: Text) -> Layout:
    """The key that matters may be a rare one, so they are looked for in much more than the sample."""
    keys = Counter(compiled(layouts.KEYS).findall(without_colours(window(text, 0, _KEYED_BYTES))))
    own = {key.lower(): key for key, _ in keys.most_common() if key.lower() not in _TAKEN_KEYS}
    is_partial = len(own) > _MOST_KEYS or bool(text.file.read_at(_KEYED_BYTES, 1))
    is_partial = is_partial or bool({"line", "pattern", "text"} & keys.keys())
    return layout._replace(
        body=layouts.KEYED, keys=tuple(own.values())[:_MOST_KEYS], has_other_keys=is_partial
    )


def _with_body(layout: Layout, lines: list[str]) -> Layout:
    start = compiled(layout.start)
    bodies = [start.sub("", line, 1) for line in lines[:: len(lines) // 100 + 1]]
    for body in layouts.BODIES:
        fields, level = compiled(body.fields), compiled(body.level)
        if sum(1 for each in bodies if fields.match(each) and level.match(each)) >= _NEARLY * len(bodies):
            return layout._replace(body=body)
    return layout


def _dated(layout: Layout, lines: Sequence[str], file: File) -> tuple[Layout, list[str]]:
    """Settle what the times leave out, and say what that assumes."""
    stamp, times = layout.stamp, _times(layout, lines)
    if stamp is None:
        return layout, []
    notes = []
    others = [Layout(layout.opening, Stamp(each)) for each in TEMPLATES if each != stamp.template]
    if stamp.order and any(
        _is_rival(each, layout) and len(_times(each, lines)) == len(times) for each in others
    ):
        notes.append(f"Dates are taken as {stamp.order}, though another order fits too.")
    if stamp.has_year:
        return layout, notes
    changed = datetime.fromtimestamp(file.mtime, UTC).date() if 0 < file.mtime < 1e11 else date.today()
    first = times[0]
    written = re.search(rf"\b([12]\d\d\d)[-./]{first:%m}[-./]{first:%d}\b", lines[0])
    if not stamp.has_date:
        stamp = stamp._replace(since=changed)
        notes.append(f"Times have no date; assumed {changed}, when the file was last changed.")
    elif written:
        stamp = stamp.starting(first, int(written[1]))
        notes.append(f"Times have no year; assumed {written[1]} for the first, from a date on its line.")
    else:
        year = _year_of(times, changed)
        stamp = stamp.starting(first, year)
        notes.append(f"Times have no year; assumed {year} for the first, by when the file was last changed.")
    return layout._replace(stamp=stamp), notes


def _year_of(times: list[datetime], changed: date) -> int:
    """Return the first entry's year: the latest that has the last written by then. `times` are in 2000."""
    first, last, limit = times[0], times[-1], changed + SLACK
    year = limit.year - (last < first - SLACK) - ((last.month, last.day) > (limit.month, limit.day))
    if leap_day := next((time for time in times if (time.month, time.day) == (2, 29)), None):
        year -= (year + (leap_day < first - SLACK)) % 4
    return year
