"""TOML to a value."""

import re
import sys
import tomllib
from typing import Any

from lookonly._core.limits import DATA_DEPTH
from lookonly._text import Text
from lookonly._views.trees.faults import malformed, require_shallow, too_deep


def parse_toml(text: Text) -> dict[str, Any]:
    source, path = text.whole(), text.file.path
    if text.newline == "\r":
        source = source.replace("\r", "\n")
    try:
        value = tomllib.loads(source)
    except RecursionError:
        if sys.getrecursionlimit() < 4 * DATA_DEPTH:
            raise  # to be tried again in the worker
        raise too_deep(path) from None
    except ValueError as error:
        cause, _, place = str(error).partition(" (at ")
        at_end = (source.count("\n") + 1, len(source) - source.rfind("\n"))
        line, column = [int(number) for number in re.findall(r"\d+", place)][-2:] or at_end
        written = source.split("\n", line)[line - 1]
        raise malformed(path, "TOML", line, column, cause[0].lower() + cause[1:200], written) from None
    require_shallow(value, path)
    return value
