"""TOML to a value."""

import re
import sys
import tomllib
from typing import Any

from lookonly._core.limits import DATA_DEPTH
from lookonly._text import Text
from lookonly._views.trees.faults import malformed, require_shallow, too_deep

_PARSED_HERE = 256 * 1024  # characters; tomllib cannot be interrupted, so more go to a worker


def load_toml(text: Text) -> dict[str, Any]:
    source, path = text.whole(), text.file.path
    if text.newline == "\r":
        source = source.replace("\r", "\n")
    # The time for a dotted key grows with the square of its length.
    if len(source) <= _PARSED_HERE and not re.search(rf"(?m)^(?:[^.\n]*+\.){{{DATA_DEPTH}}}", source):
        try:
            return _parse(source, path)
        except RecursionError:
            pass
    from lookonly._worker import in_worker

    return in_worker(_parse_deeply, source, path)


def _parse_deeply(source: str, path: str) -> dict[str, Any]:
    """In a worker, where the recursion limit is ours to raise: each level takes up to three frames."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 4 * DATA_DEPTH))
    try:
        return _parse(source, path)
    except RecursionError:
        raise too_deep(path) from None


def _parse(source: str, path: str) -> dict[str, Any]:
    try:
        value = tomllib.loads(source)
    except ValueError as error:
        cause, _, place = str(error).partition(" (at ")
        at_end = (source.count("\n") + 1, len(source) - source.rfind("\n"))
        line, column = [int(number) for number in re.findall(r"\d+", place)][-2:] or at_end
        written = source.split("\n", line)[line - 1]
        raise malformed(path, "TOML", line, column, cause[0].lower() + cause[1:200], written) from None
    require_shallow(value, path)
    return value
