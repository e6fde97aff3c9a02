"""Tells one JSON value from a row of them, and from other text, by the file's opening."""

import re

from lookonly._core.cache import CACHE
from lookonly._core.limits import MB
from lookonly._text import Text

_LONGEST_FIRST_RECORD = MB
_OPENS_JSON = r'\s*(?:\[\s*)*(?:\{\s*(?:"(?:[^"\\\n]|\\.)*"\s*:|\}|//|/\*)|(?<=[\[\s])(?:"|[-\d.eE+]+\s*,))'
_TWO_LINES = r"\s*(?:\{[^\r\n]*\}|\[[^\r\n]*\])[ \t]*(?:[\r\n][ \t]*)+[\[{]"
_PRETTY_PRINTED = r"\s*[\[{][ \t]*[\r\n]|\s*\[[^\r\n]*,[ \t]*[\r\n]"
_RECORD_LINE = r'(?m)^\{ ?"[^\n]*\}[ \t\r]*$(?!\n\s*[,\]}])'
_OPENS_VALUE = r'\s*(?:[\[{"]|-?[0-9]|null|true|false)'


def json_kind(text: Text, claimed: str | None = None) -> str | None:
    """Return "json", "jsonl" or None. `claimed`, which the extension says, holds unless disproved."""
    key = (text.file.key, "JSON kind", text.encoding, claimed)
    return CACHE.get(key, lambda: _kind(text, claimed))


def has_record_lines(text: Text) -> bool:
    """Whether whole objects on lines of their own make up much of a text, as in a log with a banner."""
    head = _opening(text, len(text.file.head))
    if "\n{" not in head or re.match(_PRETTY_PRINTED, head) or re.match(r"\s*\[\s*\{", head):
        return False
    records = len(re.findall(_RECORD_LINE, head))
    others = len(re.findall(r"\n\S", "\n" + head)) - records
    return records > 1 and (records > others or (head.startswith("{") and 4 * records > others))


def is_spread(text: Text) -> bool:
    """Whether records cannot be told apart by line ends: pretty-printed ones, or several on a line."""

    def judge() -> bool:
        opening = _opening(text).lstrip()
        if re.search(r"[\r\n][\[{][ \t]*[\r\n]", "\n" + opening):
            return True
        end = _first_of_several(opening)
        return bool(end) and opening[:end] != opening.partition(text.newline)[0].rstrip()

    return CACHE.get((text.file.key, "JSON spread", text.encoding), judge)


def _kind(text: Text, claimed: str | None) -> str | None:
    head = _opening(text, len(text.file.head))
    if claimed == "jsonl" and not re.match(_PRETTY_PRINTED, head):
        return claimed
    if claimed is None and not re.match(_OPENS_JSON, head):
        return None
    longer = _opening(text)
    opening = (longer if "\n" in longer else head).lstrip()
    is_lines = re.match(_TWO_LINES, opening) or _first_of_several(opening) or has_record_lines(text)
    return "jsonl" if is_lines else "json"


def _first_of_several(opening: str) -> int:
    """Return where the first value ends if another follows it, or else 0."""
    # Parsing is the proof, but most files can be spared it.
    if opening.startswith(("[", "{")) and not re.search(r"[\]}]\s*+[^,\]}]", opening):
        return 0
    import json

    try:
        end = json.JSONDecoder().raw_decode(opening)[1]
    except (ValueError, RecursionError):
        return 0
    is_apart = opening[end - 1] in "]}" or opening.startswith(("\r", "\n"), end)
    return end if is_apart and re.compile(_OPENS_VALUE).match(opening, end) else 0


def _opening(text: Text, size: int = _LONGEST_FIRST_RECORD) -> str:
    file = text.file
    data = file.head if file.known_size == len(file.head) else file.read_at(0, size)
    opening = data[text.encoding.mark :].decode(text.encoding.codec, "ignore")
    return opening.partition("\n")[2] if opening.startswith("```") else opening
