"""A message's pattern: its first line, with what varies from one message to the next masked."""

from lookonly._formats.log.layouts import compiled
from lookonly._views.tables.quoting import literal

_LONGEST = 300
_PLACES = (
    r"\b[a-z]+://[^ \t\"'<>,;)\]]+",
    r"(?:\b[A-Z]:|\B)(?:[/\\]+[\w.$@%+~-]+){2,}/?",
    r"\b[\w.+-]+@[\w-]+(?:\.[\w-]+)+",
    r"\b[\w-]+(?:\.[\w-]+)+:\d+",
    r"\b(?:[a-z0-9-]+\.)+(?:com|net|org|edu|gov)(?:\.[a-z][a-z])?\b",
)
_QUERY = r"\?[^ ]+"
_VALUES = (
    r"\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +(?:\d\d? )?[A-Z][a-z][a-z] +\d+",
    r"(?:\B-|\b)(?:\w+[.-]+)*\w*\d\w*(?:[.-]+\w+)*(?: [KMGT]i?B\b)?",
    r"\b[a-f]{8,}\b",
)
_TIDYING = ((r"<\*>(?:[ ,:/]*<\*>)+", "<*>"), (r"\t[ \t]*| [ \t]+", " "))
# In an access log, the path is what tells one kind of request from another.
_MASKS = {
    keep_paths: (("|".join([*places, *_VALUES]), "<*>"), *_TIDYING)
    for keep_paths, places in ((False, _PLACES), (True, [_QUERY]))
}


def pattern_of(message: str, keep_paths: bool = False) -> str:
    pattern = message.partition("\n")[0][:_LONGEST]
    for regex, mask in _MASKS[keep_paths]:
        pattern = compiled(regex).sub(mask, pattern)
    return pattern.strip(" ")


def pattern_sql(message: str, keep_paths: bool = False) -> str:
    pattern = f"regexp_extract(left({message}, {_LONGEST}), '^[^\\n]*')"
    for regex, mask in _MASKS[keep_paths]:
        pattern = f"regexp_replace({pattern}, {literal(regex)}, {literal(mask)}, 'g')"
    return f"trim({pattern}, ' ')"
