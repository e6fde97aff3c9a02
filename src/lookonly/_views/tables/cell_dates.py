"""Dates and times as people write them."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date, datetime, time
from typing import NamedTuple

_DAY = "[0-9]{4}-[0-9]{2}-[0-9]{2}"
_CLOCK = r"[0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]{1,%d}0*)?)?"
_ISO: tuple[tuple[str, str, str, Callable[[str], object]], ...] = (
    ("DATE", _DAY, "", date.fromisoformat),
    ("TIMESTAMP", f"{_DAY}(?:[ T]{_CLOCK % 6})?", "", datetime.fromisoformat),
    ("TIMESTAMP_NS", f"{_DAY}(?:[ T]{_CLOCK % 9})?", "", datetime.fromisoformat),
    (
        "TIMESTAMPTZ",
        f"{_DAY}(?:[ T]{_CLOCK % 6}(?:Z|[-+][0-9]{{2}}(?::?[0-9]{{2}})?)?)?",
        "in UTC",
        datetime.fromisoformat,
    ),
    ("TIME", r"[0-9]{2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]{1,6})?", "", time.fromisoformat),
)

# A two-digit year needs slashes, a month's name or padding: 1.2.10 is a version.
_LAYOUTS = (
    *(f"%Y{mark}%m{mark}%d" for mark in "/.-"),
    *(f"%d{mark}%m{mark}{year}" for mark in "/.-" for year in ("%Y", "%y")),
    *(f"%m{mark}%d{mark}{year}" for mark in "/-" for year in ("%Y", "%y")),
    *(f"%d{mark}{month}{mark}{year}" for mark in " -" for month in ("%b", "%B") for year in ("%Y", "%y")),
    *(f"{month} %d{comma} %Y" for month in ("%b", "%B") for comma in (",", "")),
)
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_FIELDS = {"Y": "[0-9]{4}", "y": "[0-9]{2}", "b": "[A-Za-z]{3}", "B": "[A-Za-z]{3,9}", "p": "[AaPp][Mm]"}
_ANY_CLOCK = "(?: [0-9]{1,2}:[0-9]{2}(?::[0-9]{2})?(?: [AaPp][Mm])?)?"


class DateReading(NamedTuple):
    """How a column's dates are written. With no `formats`, they are ISO 8601."""

    sql: str
    pattern: str
    formats: tuple[str, ...]
    note: str
    held: set[str]


def date_readings(values: Sequence[str]) -> list[DateReading]:
    """Return the reading that fits the most values; two if day-first and month-first fit alike."""
    values = list(filter(re.compile("[0-9][-/.: ][0-9A-Za-z]|[0-9], [0-9]").search, values))
    readings = []
    for sql, pattern, note, parse in _ISO if values else ():
        held = {value for value in filter(re.compile(pattern).fullmatch, values) if _parses(parse, value)}
        readings.append(DateReading(sql, pattern, (), note, held))
        if len(held) == len(values):
            return readings[-1:]
    readings += [_reading(layout, values) for layout in (_LAYOUTS if values else ())]
    most = max((len(reading.held) for reading in readings), default=0)
    best = [reading for reading in readings if len(reading.held) == most and most]
    orders = [reading.formats[0][:2] for reading in best if reading.note.endswith("-first")]
    return best if orders == ["%d", "%m"] and len(best) == 2 else best[:1]


def _reading(layout: str, values: Sequence[str]) -> DateReading:
    number = "[0-9]{2}" if layout in ("%d.%m.%y", "%d-%m-%y", "%m-%d-%y") else "[0-9]{1,2}"
    day = re.sub("%(.)", lambda field: _FIELDS.get(field[1], number), layout.replace(".", r"\."))
    held, used = set(), Counter[str]()
    for value in filter(re.compile(day + _ANY_CLOCK).fullmatch, values):
        colons = value.count(":")
        form = layout + _CLOCKS[colons + 2 * (colons > 0 and value[-1] in "Mm")]
        if _parses(datetime.strptime, value, form):
            held.add(value)
            used[form] += 1
    note = {"%d%m": "day-first", "%m%d": "month-first"}.get(layout[:2] + layout[3:5], "")
    formats = tuple(form for form, _ in used.most_common())
    if formats == (layout,):
        return DateReading("DATE", day, formats, note, held)
    return DateReading("TIMESTAMP", day + _ANY_CLOCK, formats, note, held)


def _parses(parse: Callable[..., object], *arguments: str) -> bool:
    try:
        parse(*arguments)
    except ValueError:
        return False
    return True
