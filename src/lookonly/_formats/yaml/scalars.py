"""What a YAML scalar means: the core schema of YAML 1.2, and dates."""

import binascii
import re
from datetime import date, datetime
from typing import Any

STANDARD = "tag:yaml.org,2002:"

_WORDS: dict[str, Any] = {"": None, "~": None}
for _word, _value in (("null", None), ("true", True), ("false", False)):
    _WORDS |= dict.fromkeys((_word, _word.title(), _word.upper()), _value)
_OLD_WORDS = {
    spelling: word in ("yes", "on")
    for word in ("yes", "no", "on", "off")
    for spelling in (word, word.title(), word.upper())
}
_TYPED = re.compile(
    r"(?P<integer>[-+]?(?:0|[1-9][0-9]*+(?:_[0-9]++)*+|0x[0-9a-fA-F]{1,999}|0o[0-7]{1,999}|0b[01]{1,999}))"
    r"|(?P<octal>[-+]?0[0-9]+)"
    r"|(?P<real>[-+]?(?:[0-9]++\.[0-9]*+|\.[0-9]++|[0-9]++(?=[eE]))(?:[eE][-+]?[0-9]+)?)"
    r"|(?P<special>[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))"
    r"|(?P<day>[0-9]{4}-[0-9]{2}-[0-9]{2})"
    r"|(?P<moment>[0-9-]{10}[Tt ][0-9]{2}(?::[0-9]{2}){2}(?:\.[0-9]{1,6})?(?:Z|[-+][0-9:]+)?)"
)


def plain_value(text: str) -> Any:
    """Return the value of a scalar with neither quotes nor tag."""
    if text in _WORDS:
        return _WORDS[text]
    match = _TYPED.fullmatch(text) if text[0] in "0123456789+-." else None
    try:
        match match and match.lastgroup:
            case "integer":
                return int(text, 0)
            case "real":
                # A short commit hash such as 1234e567 is no infinity.
                return real if abs(real := float(text)) < float("inf") else text
            case "special":
                return float(text.replace(".", ""))
            case "day":
                return date.fromisoformat(text)
            case "moment":
                return datetime.fromisoformat(text)
    except ValueError:
        pass
    return text


def old_value(text: str) -> Any:
    """Return the boolean or octal that YAML 1.1 makes of a scalar that we keep as text, or None."""
    if text[:1] == "0" and re.fullmatch("0[0-7]{1,30}", text):
        return int(text, 8)
    return _OLD_WORDS.get(text)


def tagged_value(tag: str, text: str) -> Any:
    """Return the value of a scalar under a standard tag. Raises KeyError for any other, or ValueError."""
    name = tag.removeprefix(STANDARD)
    if name == "binary":
        return binascii.a2b_base64(text)
    if name in ("str", "!"):
        return text
    kinds: Any = {"null": type(None), "bool": bool, "int": int, "float": int | float, "timestamp": date}[name]
    value: Any = plain_value(text) if (old := old_value(text)) is None else old
    if not isinstance(value, kinds):
        raise ValueError(text)
    return float(value) if name == "float" else value
