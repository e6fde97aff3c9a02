"""Finds whole members of a JSON array or object in a window of bytes, without building their values.

A window begins where a member may begin, and ends anywhere. msgspec does the scanning. It has no call
that reports where a value ends, but its error for what follows the value does.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import msgspec

from lookonly._text.line_index import count_byte

Raws = list[Any] | dict[Any, Any]
"""The members of an array or object, each value as its bytes."""

CLOSERS = {b"[": b"]", b"{": b"}"}
_SPACE = re.compile(rb"[ \t\r\n]*+")

_SKIP = msgspec.json.Decoder(msgspec.Raw).decode
_SPLIT: dict[bytes, Any] = {
    b"[": msgspec.json.Decoder(list[msgspec.Raw]).decode,
    b"{": msgspec.json.Decoder(dict[str, msgspec.Raw]).decode,
}
_KEY = re.compile(rb'("(?:[^"\\]++|\\.)*+")[ \t\r\n]*+:[ \t\r\n]*+')
_UNFINISHED_KEY = re.compile(rb'"(?:[^"\\]++|\\.)*+(?:\\|"[ \t\r\n]*+)?\Z')
_FAULT = re.compile(r"(?:JSON is malformed: )?(.*?)(?: \(byte (\d+)\))?")
_PUNCTUATION = re.compile(rb"[\[\]{},]")
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_SQUARED = bytes.maketrans(b"{}", b"[]")
_TAIL = 8192  # how far from a window's end the last whole member is looked for
_CUT_TOKEN = 16  # a fault this near the end may be a token that the window cut


class Fault(Exception):
    def __init__(self, at: int, cause: str) -> None:
        self.at = at
        self.cause = cause


class Step(NamedTuple):
    """One member: where its key is (None in an array), its value's bounds, and the comma or closer after."""

    key: slice | None
    start: int
    end: int | None = None
    separator: int = 0


def steps(window: bytes, opener: bytes, final: bool) -> Iterator[Step]:
    """Yield members one by one, up to the closer. One that the window cuts comes last, with no `end`."""
    at = skip_space(window, 0)
    while at < len(window) and not window.startswith(CLOSERS[opener], at):
        key = None
        if opener == b"{":
            if not (match := _KEY.match(window, at)):
                if _UNFINISHED_KEY.match(window, at):
                    return
                raise Fault(at, "expected a key in double quotes, and a colon")
            key, at = slice(*match.span(1)), match.end()
        separator = value_end(window, at, final)
        if separator is None:
            yield Step(key, at)
            return
        if not window.startswith((b",", CLOSERS[opener]), separator):
            if not final and separator > len(window) - _CUT_TOKEN:
                return
            raise Fault(separator, f"expected ',' or '{CLOSERS[opener].decode()}'")
        end = separator
        while window[end - 1] <= 32:
            end -= 1
        yield Step(key, at, end, separator)
        at = skip_space(window, separator + window.startswith(b",", separator))


def value_end(window: bytes, at: int, final: bool) -> int | None:
    """Return where the next thing after the value at `at` begins; None if the window ends first."""
    try:
        _SKIP(memoryview(window)[at:])
    except msgspec.DecodeError as error:
        cause, offset = _explained(error)
        if offset is not None and cause == "trailing characters":
            return at + offset - 1
        if offset is not None and (final or at + offset < len(window) - _CUT_TOKEN):
            raise Fault(at + offset, cause) from None
    return None


def batch(window: bytes, opener: bytes) -> tuple[int, Raws] | None:
    """Take many members at once: return the comma or closer after them, and the members.

    The place to cut is a guess, which parsing then proves. None if no guess holds.
    """
    for depth_of in (_rough_depth, _exact_depth):
        depth = depth_of(window)
        # Below zero the container ends in this window, and the parser will say where.
        cut = len(window) if depth < 0 else _last_comma(window, depth)
        try:
            members = split(window[:cut], opener)
        except msgspec.DecodeError as error:
            cause, offset = _explained(error)
            if offset is None or cause != "trailing characters":
                continue
            cut = len(window[: offset - 2].rstrip()) - 1
            members = split(window[:cut], opener)
        if members and cut < len(window):
            return cut, members
    return None


def split(members: bytes, opener: bytes) -> Raws:
    found: Raws = _SPLIT[opener](b"".join((opener, members, CLOSERS[opener])))
    return found


def nests_past(values: Iterable[msgspec.Raw | bytes], levels: int) -> bool:
    """Whether any of these whole values has more than `levels` levels."""
    long = [bytes(value) for value in values if len(value) > 2 * levels]
    crowded = (value for value in long if count_byte(value, b"[") + count_byte(value, b"{") > levels)
    brackets = _brackets(b"".join(crowded))
    for _ in range(levels):
        if not (brackets := brackets.replace(b"[]", b"")):
            break
    return bool(brackets)


def skip_space(window: bytes, at: int) -> int:
    match = _SPACE.match(window, at)
    return match.end() if match else at


def _explained(error: Exception) -> tuple[str, int | None]:
    match = _FAULT.fullmatch(str(error))
    return (match[1], int(match[2])) if match and match[2] else (str(error), None)


def _rough_depth(window: bytes) -> int:
    """Right if the brackets inside strings pair up, as they mostly do."""
    opened = count_byte(window, b"{") + count_byte(window, b"[")
    return opened - count_byte(window, b"}") - count_byte(window, b"]")


def _exact_depth(window: bytes) -> int:
    return _rough_depth(_brackets(window))


def _brackets(window: bytes) -> bytes:
    """Keep only the brackets outside strings, all of them square."""
    if b"\\" in window:
        window = window.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = window.translate(_SQUARED, _NOT_STRUCTURE)
    return b"".join(marks.replace(b'""', b"").split(b'"')[::2])


def _last_comma(window: bytes, depth: int) -> int:
    """Walk back from the end, which is `depth` levels in, to a comma between members."""
    first = skip_space(window, 0)
    # Members mostly open alike, which tells a comma between them from one in a string.
    opening = window[first : first + 1] if window[first : first + 1] in b'"[{' else b""
    for match in _PUNCTUATION.finditer(window[: -_TAIL - 1 : -1]):
        at = len(window) - match.end()
        if match[0] != b",":
            depth += 1 if match[0] in b"]}" else -1
        elif depth <= 0 and at > first and window.startswith(opening, skip_space(window, at + 1)):
            return at
    return max(window.rfind(b","), 0)
