"""The rules that make one log's entries into rows. Python follows them here, and DuckDB in `scan`."""

import re
from datetime import datetime
from typing import NamedTuple

from lookonly._core.properties import cached_property
from lookonly._formats.log import layouts
from lookonly._formats.log.layouts import Body, Opening, compiled, groups_of
from lookonly._formats.log.stamps import Stamp

COLUMNS = ("line", "time", "level", "message", "pattern")
MOST_MATCHED = 2000
"""How many characters of an entry `re` is given outside the worker, where it cannot be stopped."""
ESCAPE = r'\\(["\\])'


class Entry(NamedTuple):
    line: int
    time: datetime | None
    level: str | None
    message: str | None


class Layout(NamedTuple):
    """One kind of entry. For logfmt, `keys` are its fields, and with `has_other_keys` not all of them."""

    opening: Opening
    stamp: Stamp | None
    body: Body = layouts.PLAIN
    keys: tuple[str, ...] = ()
    has_other_keys: bool = False

    @property
    def name(self) -> str:
        return self.body.name or self.opening.name

    @property
    def start(self) -> str:
        return self.opening.regex.replace("{time}", self.stamp.regex if self.stamp else "")

    @property
    def head(self) -> str:
        """Matches every such entry, and gives its time and, as a rule, its level."""
        return f"{self.start}(?:{self.body.level})?" if self.body.level else self.start

    @property
    def levels(self) -> list[str]:
        """Where else a level may be."""
        return [regex.replace("{opening}", self.start) for regex in layouts.LEVELS]

    @property
    def messages(self) -> list[str]:
        """The first that matches gives the message: its group `message`, or else all that follows it."""
        if self.name == layouts.LOGFMT:
            return [layouts.value_of("msg|message", "message"), ""]
        bodies = dict.fromkeys([self.body.fields, *layouts.BEFORE_MESSAGE])
        return [self.start + body for body in bodies]

    @property
    def fields(self) -> dict[str, str]:
        """For each of its own columns, an expression with the group `field`."""
        if self.name == layouts.LOGFMT:
            values = {key: layouts.value_of(key.replace(".", r"\."), "field") for key in self.keys}
            return values | ({"text": r"(?P<field>[^\r]*)"} if self.has_other_keys else {})
        own = dict.fromkeys(groups_of(self.opening.regex), self.start)
        own |= dict.fromkeys(groups_of(self.body.fields), self.start + self.body.fields)
        return {
            name: regex.replace(f"(?P<{name}>", "(?P<field>")
            for name, regex in own.items()
            if name not in COLUMNS
        }


class Reader:
    """Reads the entries of one layout."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.head = compiled(layout.head)
        self._is_logfmt = layout.name == layouts.LOGFMT

    def entry(self, line: int, text: str, head: re.Match[str]) -> Entry:
        groups, stamp = head.groupdict(), self.layout.stamp
        level = groups.get("level") or self.other_level(text)
        if level and self.layout.name == layouts.ACCESS:
            level = layouts.STATUS_LEVELS.get(level, level)
        return Entry(line, stamp and stamp.read(groups), level and level.upper(), self._message(text))

    def other_level(self, text: str) -> str | None:
        return next((match["level"] for regex in self._levels if (match := regex.match(text))), None)

    def field(self, name: str, text: str) -> str | int | None:
        match = self._fields[name].match(text) if name in self._fields else None
        value = self._unquoted(match["field"] or "") if match else ""
        is_number = name in layouts.NUMBERS and not self._is_logfmt
        return (int(value) if 0 < len(value) < 19 else None) if is_number else value or None

    @cached_property
    def _fields(self) -> dict[str, re.Pattern[str]]:
        return {name: compiled(regex) for name, regex in self.layout.fields.items()}

    @cached_property
    def _levels(self) -> list[re.Pattern[str]]:
        return list(map(compiled, self.layout.levels))

    @cached_property
    def _messages(self) -> list[re.Pattern[str]]:
        return list(map(compiled, self.layout.messages))

    def _message(self, text: str) -> str:
        match = next(filter(None, (regex.match(text) for regex in self._messages)))
        if "message" not in match.re.groupindex:
            return as_message(text[match.end() :])
        return as_message(self._unquoted(match["message"]) + "".join(text.partition("\r")[1:]))

    def _unquoted(self, value: str) -> str:
        return re.sub(ESCAPE, r"\1", value[1:-1]) if self._is_logfmt and value.startswith('"') else value


def as_message(text: str) -> str:
    return text.rstrip("\r ").replace("\r", "\n")


def entry_of(readers: list[Reader], line: int, text: str) -> tuple[Entry, Reader | None]:
    """Read an entry by the first layout that it fits. A line with no entry above it fits none."""
    for reader in readers:
        if head := reader.head.match(text):
            return reader.entry(line, text, head), reader
    return Entry(line, None, None, as_message(text)), None
