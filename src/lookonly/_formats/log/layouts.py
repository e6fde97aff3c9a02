"""The layouts of logs, as regular expressions that `re` and RE2 read alike.

An entry is an opening, which holds its time, and then a body. Lines of an entry are joined by CR, which no
expression here crosses. RE2 is three times as fast on an expression in which each character leaves it one
way to go on, so a body has such a one for its level where it can.
"""

import re
from functools import lru_cache
from typing import NamedTuple


class Opening(NamedTuple):
    """How an entry begins.

    Attributes:
        regex: With `{time}` for the time.
        share: How many of a file's unindented lines must begin so for it to be a log.
        name: What a header calls the log, if its body has no name.
    """

    regex: str
    share: float
    name: str = ""


class Body(NamedTuple):
    """What follows an opening.

    Attributes:
        name: What a header calls the log.
        level: Matches as far as the group `level`, if there is one.
        fields: Matches what comes before the message, unless it has a group `message`.
    """

    name: str
    level: str
    fields: str


# In order, since RE2 shares a prefix only between neighbours.
_NAMES = (
    "CRIT(?:ICAL)?|DBG|DEBUG|EMERG(?:ENCY)?|ERR(?:OR)?|FAILURE|FATAL|FINE(?:R|ST)?|FTL|"
    "INF(?:O(?:RMATION)?)?|NOTICE|PANIC|SEVERE|SUCCESS|TRACE|TRC|VERBOSE|VRB|WARN(?:ING)?|WRN"
)
_UPPER = rf"(?P<level>{_NAMES})\b"
ANY_CASE = rf"(?P<level>(?i:{_NAMES}|ALERT|CONFIG|DETAIL|HINT|LOG|NOTE|STATEMENT|SYSTEM))\b"
_MARKS = r"[^\w\r]*"
_GAP = r"[\]:,]?[ \t]*(?:[-|:][ \t]+|\|)?"
_WORDS = rf"(?:\w[^\s|]*[ \t|]{_MARKS})"
_SOURCE = rf"{_GAP}(?P<source>[^\r]*?)[ \t|:.-]*[\[<(]?\b"
_CLOSE = rf"(?: *[\]>)])?{_GAP}"
_THREAD = r"\[ *(?P<thread>(?:[^\[\]\r]|\[[^\]\r]*\])*)\]"
_LOGGER = r"(?P<logger>[A-Za-z_][\w$.-]*)"
_QUOTED = r'(?:[^"\\\r]|\\[^\r])*'
_PAIR = rf'[\w.@-]+=(?:"{_QUOTED}"|[^\s"]*)'
_PAIRS = rf"(?:{_PAIR} +)*?"
# A program's name has a few words at most. More are a message that holds a colon.
_PROGRAM = r"(?P<program>[^\s\[:=]+(?: +[^\s\[:=]*){0,3})"
_SYSLOG = rf" (?P<host>\S+) +{_PROGRAM}(?:\[(?P<pid>\d+)\])?(?: \([^)\r]*\))?:(?: +|\r|$)"
_SOON = rf"\]?[ \t|]{_MARKS}(?:[a-z0-9][^\s|]*[ \t|]{_MARKS}){{0,3}}{_UPPER}"
_LATER = rf"{_MARKS}{_WORDS}{{0,6}}?(?:\w+\.)?{_UPPER}"
_BRACKETED = rf"(?:{_MARKS}{_WORDS}{{0,4}}?)?[^\w\r]*?[\[<]{ANY_CASE} *[\]>]"

LOGFMT = "logfmt"
ACCESS = "access"

PREFIXED = Opening(r"(?P<prefix>\S+(?: +\S+){0,5}?) +\[?{time}", 0.6)
OPENINGS = (
    Opening(r"\[?{time}", 0.02),
    Opening(r"(?P<client>\S+) \S+ (?P<user>\S+) \[{time}", 0.3),
    Opening(r"(?P<level>[IWEF]){time}", 0.02),
    Opening(r"<(?P<priority>\d+)>(?:1 )?{time}", 0.02),
    Opening(rf'{_PAIRS}(?:time|timestamp|ts|t)="?{{time}}', 0.3, LOGFMT),
    Opening(rf"\[?{_UPPER}[\]:]?[ \t|-]+(?:{_THREAD} +)?\[?{{time}}", 0.02),
    Opening(r"[DIWEF], \[{time}", 0.02),
    PREFIXED,
    Opening(rf"{_PAIRS}(?:level|lvl|at)=", 0.6, LOGFMT),
    Opening(rf"\[?{_UPPER}(?: *\]|:| )", 0.3),
    Opening(rf"\[?{ANY_CASE}[\]:]", 0.6),
)
"""Of those that fit nearly as many lines as the best, the first is taken. So it is with bodies."""

BODIES = (
    Body(
        ACCESS,
        r'\] "(?:[^"\\\r]|\\[^\r])*" (?P<level>\d)',
        rf'\] "(?P<message>(?:(?P<method>[A-Z]+) (?P<path>[^\s"\\]+))?{_QUOTED})" (?P<status>\d\d\d)'
        rf'(?: (?:(?P<bytes>\d+)|-))?(?: "(?P<referrer>{_QUOTED})" "(?P<agent>{_QUOTED})")?'
        r" *(?P<extra>[^\r]*)",
    ),
    Body("container", "", r" (?P<stream>stdout|stderr) [FP](?: |\r|$)"),
    Body("klog", "", r" +(?P<thread>\d+) (?P<source>[^\s\]]+:\d+)\] ?"),
    Body(
        "logcat",
        r" +\d+ +\d+ (?P<level>[VDIWEFA]) ",
        r" +(?P<pid>\d+) +(?P<thread>\d+) [VDIWEFA] (?P<tag>[^\r]*?) *:(?: |\r|$)",
    ),
    Body("logcat", r" (?P<level>[VDIWEFA])/", r" [VDIWEFA]/(?P<tag>[^\r]*?) *\( *(?P<pid>\d+)\): ?"),
    Body(
        "nginx error",
        r" \[(?P<level>[a-z]+)\]",
        r" \[[a-z]+\] (?P<pid>\d+)#(?P<thread>\d+): (?:\*(?P<connection>\d+) )?",
    ),
    Body(
        "Apache error",
        r"\] \[(?:\w*:)?(?P<level>\w+)\]",
        r"\] \[(?:(?P<module>\w*):)?(?:emerg|alert|crit|error|warn|notice|info|debug|trace\d)\] "
        r"(?:\[pid (?P<pid>\d+)[^\]\r]*\] )?(?:\[client (?P<client>[^\]\r]+)\] )?",
    ),
    Body(
        "PostgreSQL",
        rf" (?:[A-Z]+ )?\[\d+\] (?:\S*@\S* )?{ANY_CASE}:  ",
        r" (?:[A-Z]+ )?\[(?P<pid>\d+)\] (?:(?P<user>\S*)@(?P<database>\S*) )?[A-Z]+:  ",
    ),
    Body("", _SOON, rf"{_GAP}(?:(?P<pid>\d+) +)?\[?{_UPPER}{_CLOSE}(?:{_THREAD} +)?{_LOGGER} *(?::| -) +"),
    Body("", _SOON, rf"{_GAP}\[?{_UPPER}{_CLOSE}(?P<pid>\d+) --- (?:\[[^\]\r]*\] )??{_THREAD} {_LOGGER} +: "),
    Body("", _SOON, rf"{_GAP}(?:(?P<pid>\d+) +)?{_UPPER} +(?P<logger>[a-z_]\w*(?:\.[\w-]+)+) +"),
    Body("", _SOON, rf"{_GAP}\[?{_UPPER}{_CLOSE}{_THREAD} +(?:[-:] +)?"),
    Body("", _SOON, rf"{_GAP}\[?{_UPPER}{_CLOSE}"),
    Body("", rf" {_THREAD} +{_UPPER}", rf" {_THREAD} +{_UPPER} +{_LOGGER} +- +"),
    Body("", rf" - \S+ - {_UPPER}", rf" - (?P<logger>\S+) - {_UPPER} - "),
    Body("", rf"{_MARKS}{ANY_CASE}", rf"{_MARKS}{ANY_CASE}{_CLOSE}"),
    Body(
        "syslog",
        "",
        r" (?P<host>\S+) (?P<program>\S+) (?:(?P<pid>\d+)|-) \S+ (?:-|(?P<data>(?:\[[^\]\r]*\])+)) ",
    ),
    Body("syslog", "", _SYSLOG),
    Body("", _SOON, rf"{_SOURCE}{_UPPER}{_CLOSE}"),
    Body("", _LATER, rf"{_SOURCE}{_UPPER}{_CLOSE}"),
    Body("", _BRACKETED, rf"{_GAP}(?P<source>[^\r]*?) *[\[<]{ANY_CASE}{_CLOSE}"),
    Body("", "", rf"{_LOGGER}:"),
    Body("", "", r"\]? (?P<source>\S+(?: \S+)?) - "),
    Body("", "", r"\|(?P<source>[^|\r]*)\|(?:(?P<pid>\d+)\|)?"),
)
PLAIN = Body("", "", _GAP)
KEYED = Body(LOGFMT, r'"? level=(?P<level>\w+)', "")

LEVELS = (
    rf"{{opening}}{_LATER}",
    rf"{{opening}}{_BRACKETED}",
    rf"{{opening}}(?:{_SYSLOG}|{_MARKS}){ANY_CASE}:",
    rf'(?:[^\r]*?[ {{,])??"?(?:level|lvl|severity|at)(?:=|": ?)"?{ANY_CASE}',
    r"{opening}(?: std\w+ [FP])? ?(?P<level>[IWEF])\d{4} \d\d:",
)
"""Where a level is looked for, in turn, in an entry that has none where its body says."""

BEFORE_MESSAGE = (rf"{_GAP}\[?{_UPPER}{_CLOSE}", _GAP)
"""What is cut from an entry that does not fit its body."""

STATUS_LEVELS = {"1": "INFO", "2": "INFO", "3": "INFO", "4": "WARN", "5": "ERROR"}
NUMBERS = ("pid", "status", "bytes", "connection", "priority")
KEYS = rf'(?m)(?:^| )([\w.@-]+)=(?:"{_QUOTED}"|[^\s"]*)'


def value_of(keys: str, name: str) -> str:
    """Return an expression for the value of a key in logfmt, with any quotes."""
    return rf'(?:(?:{_PAIR}|[^\s="]+) +)*?(?:{keys})=(?P<{name}>"{_QUOTED}"|[^\s"]*)'


def capturing(regex: str, *names: str) -> str:
    """Return the expression with only the first group of each of these names, as both engines take it."""
    wanted = set(names)

    def kept(group: re.Match[str]) -> str:
        is_wanted = group[1] in wanted
        wanted.discard(group[1])
        return group[0] if is_wanted else "(?:"

    # The engines differ on whether a vertical tab is a space.
    return re.sub(r"\(\?P<(\w+)>", kept, regex).replace(r"\S", r"[^\s]").replace(r"\s", r" \t\r\n")


def groups_of(regex: str) -> list[str]:
    return list(dict.fromkeys(re.findall(r"\(\?P<(\w+)>", regex)))


@lru_cache(512)
def compiled(regex: str) -> re.Pattern[str]:
    return re.compile(capturing(regex, *groups_of(regex)), re.ASCII)
