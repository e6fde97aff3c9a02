"""A log whose entries are JSON objects: which of its keys give the time, the level and the message."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from lookonly._formats.log import layouts
from lookonly._formats.log.grammar import MOST_MATCHED, Entry, Layout, Reader
from lookonly._formats.log.patterns import pattern_sql
from lookonly._formats.log.recognition import stamp_for
from lookonly._formats.log.stamps import Stamp
from lookonly._fs import File
from lookonly._views.tables.quoting import identifier

_TIMES = ("time", "timestamp", "@timestamp", "ts", "@t", "asctime", "datetime", "__realtime_timestamp", "t")
_LEVELS = ("level", "severity", "levelname", "log.level", "lvl", "@l", "loglevel", "log_level", "level_name")
_MESSAGES = ("message", "msg", "log", "@m", "@mt", "@message", "textpayload", "event")
_NUMBERED_LEVELS = {"10": "TRACE", "20": "DEBUG", "30": "INFO", "40": "WARN", "50": "ERROR", "60": "FATAL"}
_PRINTED = Reader(Layout(layouts.Opening("", 0), None))
"""What a program printed, as Docker keeps it: any level is in the text."""


class RecordLog(NamedTuple):
    """The keys that hold each thing, if any."""

    time: str | None
    level: str | None
    message: str | None
    stamp: Stamp | None
    assumptions: tuple[str, ...]

    def entry(self, line: int, record: Mapping[str, Any]) -> Entry:
        written, level, message = (_text(record, key) for key in (self.time, self.level, self.message))
        match = self.stamp and layouts.compiled(self.stamp.regex).match(written)
        time = self.stamp.read(match.groupdict()) if self.stamp and match else None
        level = level if self.level else _PRINTED.other_level(message[:MOST_MATCHED]) or ""
        return Entry(line, time, _NUMBERED_LEVELS.get(level, level.upper()) or None, message.rstrip("\r\n"))

    def expressions(self) -> dict[str, str]:
        """Return SQL over the keys for each column of a log but `line`."""
        from lookonly._formats.log.scan import head_sql, level_sql

        written, level, message = (
            f"{identifier(key)}::VARCHAR" if key else "NULL::VARCHAR"
            for key in (self.time, self.level, self.message)
        )
        time = "NULL::TIMESTAMP"
        if self.stamp:
            head = head_sql(Layout(layouts.OPENINGS[0], self.stamp), written)
            time = self.stamp.sql(f"({head})")
        level = f"upper({level})" if self.level else level_sql(_PRINTED.layout, "", message)
        message = f"rtrim({message}, chr(13) || chr(10))"
        return {"time": time, "level": level, "message": message, "pattern": pattern_sql(message)}


def record_log(records: Sequence[Any], file: File) -> RecordLog | None:
    """Records are a log if most have two of a time, a level and a message."""
    objects = [each for each in records if isinstance(each, dict)]
    counts = Counter(
        key for each in objects for key, value in each.items() if isinstance(value, str | float | int)
    )
    common = {key.lower(): key for key, count in counts.items() if 2 * count > len(records)}
    time, level, message = (
        next((common[name] for name in names if name in common), None)
        for names in (_TIMES, _LEVELS, _MESSAGES)
    )
    if level and not any(_is_level(_text(each, level)) for each in objects):
        level = None
    found = stamp_for([_text(each, time) for each in objects if time in each], file) if time else None
    if sum(map(bool, (found, level, message))) < 2 or (not level and (message or "").lower() == "event"):
        return None
    stamp, notes = found or (None, [])
    return RecordLog(time if found else None, level, message, stamp, tuple(notes))


def _is_level(value: str) -> bool:
    return value in _NUMBERED_LEVELS or bool(re.fullmatch(layouts.ANY_CASE, value))


def _text(record: Mapping[str, Any], key: str | None) -> str:
    value = None if key is None else record.get(key)
    return "" if value is None else str(value)
