"""The ways in which logs write a time, and how Python and DuckDB each read them."""

import re
from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from lookonly._views.tables.quoting import literal

_ISO = "%Y-%m-%d%_%H:%M:%S"
EPOCH = "%s"
GROUPS = ("time", "fraction", "after", "zone")

# As for strptime, and: %_ is T or a space; %f is a fraction, %L milliseconds after a colon and %z a zone,
# each if there is one; %Z is a zone after a space. Of two that fit equally well, the earlier is taken.
# fmt: off
TEMPLATES = (
    _ISO + "%f%Z", _ISO + "%f%z", "%Y-%m-%d %H:%M", "%Y-%m-%d-%H.%M.%S%f", "%Y-%m-%d_%H:%M:%S%f",
    "%Y/%m/%d %H:%M:%S%f", "%Y/%m/%d - %H:%M:%S", "%Y.%m.%d %H:%M:%S%f",
    "%Y%m%d %H:%M:%S%f", "%Y%m%d-%-H:%-M:%-S%L",
    "%d/%b/%Y:%H:%M:%S%f%Z", "%d/%b/%Y:%H:%M:%S%f", "%d/%b/%Y %H:%M:%S%f",
    "%d-%b-%Y %H:%M:%S%f%Z", "%d-%b-%Y %H:%M:%S%f", "%-d %b %Y %H:%M:%S%f", "%a, %-d %b %Y %H:%M:%S%Z",
    "%a %b %-d %H:%M:%S%f %Y", "%b %-d, %Y %-I:%M:%S%f %p", "%b %-d %Y %H:%M:%S%f",
    "%-m/%-d/%Y %-I:%M:%S%f %p", "%-d/%-m/%Y %-I:%M:%S%f %p",
    "%-m/%-d/%Y %-H:%M:%S%f", "%-d/%-m/%Y %-H:%M:%S%f",
    "%d.%m.%Y %H:%M:%S%f", "%d-%m-%Y %H:%M:%S%f", "%m-%d-%Y %H:%M:%S%f",
    "%y/%m/%d %H:%M:%S%f", "%m/%d/%y %H:%M:%S%f", "%d/%m/%y %H:%M:%S%f", "%y-%m-%d %H:%M:%S%f",
    "%y%m%d %H%M%S", "%y%m%d %-H:%M:%S",
    "%b %-d %H:%M:%S%f", "%m-%d %H:%M:%S%f", "%d-%m %H:%M:%S%f", "%m.%d %H:%M:%S%f", "%d.%m %H:%M:%S%f",
    "%m/%d %H:%M:%S%f", "%d/%m %H:%M:%S%f", "%m%d %H:%M:%S%f",
    "%H:%M:%S%f", EPOCH,
)
# fmt: on

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_CODES = {
    **{f"%{code}": rf"(?P<{code}>\d\d)" for code in "ymdHMS"},
    **{f"%-{code}": rf"(?P<{code}>\d\d?)" for code in "mdHIMS"},
    "%Y": r"(?P<Y>[12]\d\d\d)",
    "%b": f"(?P<b>{'|'.join(sorted(_MONTHS))})",
    "%a": "(?:Fri|Mon|Sat|Sun|Thu|Tue|Wed)",
    "%p": "(?P<p>[AP]M)",
    "%_": "[T ]",
    "%f": r"(?:[.,](?P<fraction>\d+))?",
    "%L": r"(?::(?P<fraction>\d\d?\d?))?",
    "%z": r"(?P<zone>Z|[+-]\d\d(?::?\d\d)?)?",
    "%Z": r" (?P<zone>[+-]\d\d:?\d\d|UTC|GMT)",
    ".": r"\.",
}
_SECONDS = r"(?P<time>1\d{9})\.?(?P<fraction>\d{0,9})\b"
_PIECES = re.compile(r"(.*?)(%[fL])?((?: %[Yp])?)(%[zZ])?")
SLACK = timedelta(days=2)  # for time zones, and for entries that are a little out of order


class Stamp(NamedTuple):
    """One way to write a time.

    Attributes:
        template: One of `TEMPLATES`.
        since: For a template with no year, the first day of the twelve months that times are put in.
            For one with no date, the day.
    """

    template: str
    since: date = date(2000, 1, 1)

    @property
    def regex(self) -> str:
        """Has the group `time`, and `fraction`, `after` and `zone` if the template has such pieces."""
        if self.template == EPOCH:
            return _SECONDS
        time, fraction, after, zone = map(_expanded, self._pieces)
        return f"(?P<time>{time}){fraction}{after and f'(?P<after>{after})'}{zone}"

    @property
    def has_year(self) -> bool:
        return "%y" in self.template.lower() or self.template == EPOCH

    @property
    def has_date(self) -> bool:
        return "d" in self.template or self.template == EPOCH

    @property
    def order(self) -> str:
        """The order of day and month in words, if the digits could be meant in another."""
        if "%b" in self.template or self.template.startswith(("%Y", "%m%d")) or "d" not in self.template:
            return ""
        words = {"y": "year", "Y": "year", "m": "month", "d": "day"}
        return ", ".join(words[code] for code in re.findall("%-?([Yymd])", self.template))

    def read(self, groups: Mapping[str, str | None]) -> datetime | None:
        """Return the time that a match of `regex` spells, in UTC if it has a zone; None if there is none."""
        digits = groups.get("fraction") or ""
        fraction = int(digits.zfill(3 if "%L" in self.template else 0).ljust(6, "0")[:6])
        if self.template == EPOCH:
            seconds = datetime.fromtimestamp(int(groups["time"] or 0), UTC)
            return seconds.replace(tzinfo=None, microsecond=fraction)
        time = self._in_year(groups, self.since.year)
        if not self.has_year and (time is None or time.date() < self.since):
            time = self._in_year(groups, self.since.year + 1)
        zone = (groups.get("zone") or "").replace(":", "")
        if time and zone.startswith(("+", "-")):
            time -= timedelta(hours=int(zone[:3]), minutes=int(zone[0] + (zone[3:] or "0")))
        return time and time.replace(microsecond=fraction)

    def sql(self, groups: str) -> str:
        """Return what `read` does, as an expression over a struct of the groups."""
        time, fraction, after, zone = self._pieces
        text = f"{groups}.time || {groups}.after" if after else f"{groups}.time"

        def parsed(prefix: str, template: str) -> str:
            return f"try_strptime('{prefix} ' || {text}, {literal(f'{template} {time}{after}')})"

        if self.template == EPOCH:
            value, fraction = f"make_timestamp(try_cast({text} AS BIGINT) * 1000000)", "%f"
        elif time == _ISO:
            value, fraction = f"try_cast(concat({text}, '.', {groups}.fraction, '0') AS TIMESTAMP)", ""
        elif self.has_year:
            value = f"try_strptime({text}, {literal(time + after)})"
        elif self.has_date:
            this, following = (parsed(str(self.since.year + later), "%Y") for later in (0, 1))
            value = f"CASE WHEN {this} >= TIMESTAMP '{self.since}' THEN {this} ELSE {following} END"
        else:
            value = parsed(str(self.since), "%Y-%m-%d")
        if fraction:
            digits = f"lpad({groups}.fraction, 3, '0')" if fraction == "%L" else f"{groups}.fraction"
            value += f" + to_microseconds(left({digits} || '000000', 6)::INTEGER)"
        if zone:
            digits = f"left(replace({groups}.zone, ':', '') || '00', 5)::INTEGER"
            minutes = f"{digits} // 100 * 60 + {digits} % 100"
            value += (
                f" - to_minutes(CASE WHEN {groups}.zone IN ('', 'Z', 'UTC', 'GMT') THEN 0 ELSE {minutes} END)"
            )
        return value

    def starting(self, first: datetime, year: int) -> "Stamp":
        """Assume that the first entry is of this year."""
        month = date(year, first.month, 1)
        return self._replace(since=month + timedelta(first.day - 1) - SLACK)

    @property
    def _pieces(self) -> tuple[str, ...]:
        pieces = _PIECES.fullmatch(self.template)
        assert pieces is not None
        return pieces.groups("")

    def _in_year(self, groups: Mapping[str, str | None], year: int) -> datetime | None:
        def number(code: str, otherwise: int = 0) -> int:
            return int(groups.get(code) or otherwise)

        if groups.get("y"):
            year = number("y") + (2000 if number("y") < 69 else 1900)
        name, hour = groups.get("b"), number("H")
        month = _MONTHS.index(name) + 1 if name else number("m", self.since.month)
        if groups.get("p"):
            hour = number("I") % 12 + 12 * (groups["p"] == "PM") if 0 < number("I") < 13 else -1
        day = number("d", self.since.day)
        try:
            return datetime(number("Y", year), month, day, hour, number("M"), number("S"))
        except ValueError:
            return None


def _expanded(template: str) -> str:
    # A number that is not padded with a zero may be with a space.
    spaced = template.replace(" %-", "  ?%-")
    return re.sub(r"%-?.|\.", lambda code: _CODES[code[0]], spaced)
