"""JSON to a value: strict JSON quickly, and then what people also write in .json files."""

import json
import re
from typing import Any

import msgspec

from lookonly._core.deadline import checkpoint
from lookonly._core.errors import LookError
from lookonly._core.limits import DATA_DEPTH
from lookonly._text import Text
from lookonly._views.trees.faults import malformed, require_shallow, too_deep, warn_once

SEVERAL_VALUES = 'more follows the first value (for a row of values, the format is "jsonl")'

_COMMENT = rb"(?://|```)[^\r\n]*+|/\*(?s:.*?)(?:\*/|\Z)"
_CLOSES = rb"(?:\s++|(?>" + _COMMENT + rb"))*+[\]}]"
_PLAIN = rb'(?:[^"/`,NI-]++|"(?:[^"\\]++|\\(?s:.))*+"?|,(?!' + _CLOSES + rb")|-(?!I)){0,50000}+"
_EXTENSION = re.compile(
    _PLAIN + rb"(?:(" + _COMMENT + rb"|,(?=" + _CLOSES + rb"))|(NaN|-?Infinity)|[/`NI-])?"
)
_SPACES = bytes(byte if byte in b"\r\n" else 32 for byte in range(256))


def load_json(text: Text, warnings: list[str]) -> Any:
    """Parse a whole file."""
    path = text.file.path
    if text.encoding.codec == "utf-8":
        try:
            value = msgspec.json.decode(memoryview(text.file.read_all())[text.encoding.mark :])
        except (ValueError, msgspec.DecodeError, RecursionError):
            pass
        else:
            require_shallow(value, path)
            return value
    return parse_json(text.whole(), path, warnings)


def parse_json(source: str, path: str, warnings: list[str], line: int = 1, above: int = 0) -> Any:
    """Parse one value, which begins on `line` of its file and under `above` levels of it."""
    try:
        try:
            value = msgspec.json.decode(source)
        except (ValueError, msgspec.DecodeError):
            value = _parse_loosely(source, path, warnings, line)
    except RecursionError:
        raise too_deep(path) from None
    if len(source) + above > DATA_DEPTH:
        require_shallow(value, path, above)
    return value


def blanked(data: bytes, constants: bool = False) -> bytes:
    """Put spaces for comments, Markdown fences and trailing commas, so that every position stays true.

    Args:
        data: JSON that begins outside any string.
        constants: Also put 0 for NaN and Infinity, for a caller that wants only the structure.
    """
    result = bytearray(data)
    for match in _EXTENSION.finditer(data):
        checkpoint("reading JSON", match.end(), len(data))
        if match[1]:
            result[match.start(1) : match.end(1)] = match[1].translate(_SPACES)
        elif match[2] and constants:
            result[match.start(2) : match.end(2)] = b"0".rjust(len(match[2]), b"1")
    return bytes(result)


def _parse_loosely(source: str, path: str, warnings: list[str], line: int) -> Any:
    """The standard library takes NaN, 1e999 and lone surrogates, and says where a fault is."""
    try:
        try:
            return json.loads(source)
        except json.JSONDecodeError:
            source = blanked(source.encode("utf-8", "replace")).decode()
        value = json.loads(source)
    except json.JSONDecodeError as error:
        newline = "\n" if "\n" in source else "\r"
        line += source.count(newline, 0, error.pos)
        column = error.pos - source.rfind(newline, 0, error.pos)
        written = source[error.pos - column + 1 :][:1000].partition(newline)[0]
        raise malformed(path, "JSON", line, column, _cause(error), written) from None
    except ValueError:
        raise LookError(
            "too_large", f"{path} holds a number with more digits than Python converts. Read it as text."
        ) from None
    warn_once(warnings, "Comments, code fences or trailing commas, which JSON forbids, were passed over")
    return value


def _cause(error: json.JSONDecodeError) -> str:
    if error.msg == "Extra data":
        return SEVERAL_VALUES
    if not error.doc[error.pos :].strip():
        return "it ends too early" if error.doc.strip() else "it is empty"
    return error.msg[0].lower() + error.msg[1:].removesuffix(" at").removesuffix(" starting")
