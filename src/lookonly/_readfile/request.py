"""The keys of `params`, checked."""

import os
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, TypedDict, cast, get_type_hints

from lookonly._core.errors import LookError, did_you_mean
from lookonly._core.signatures import Signature, coerced
from lookonly._core.wording import shortened

DEFAULT_MAX_SIZE = 52_428_800
ROOT_ALIAS = "/sandbox"

_PAST_ANY_FILE = 2**60

Mode = Literal["auto", "text", "binary", "json", "csv", "xml", "jsonl", "yaml", "toml", "document"]


class ParseOptions(TypedDict, total=False):
    delimiter: str
    header: bool
    quote: str
    skipRows: int
    maxRows: int
    pointer: str


class Request(NamedTuple):
    """What was asked for.

    Attributes:
        encoding: None to detect it.
        start: The first byte.
        stop: The byte after the last, or None for the end of the file.
        ranged: Whether either end was given.
    """

    path: str
    mode: Mode
    encoding: str | None
    start: int
    stop: int | None
    ranged: bool
    max_size: int
    options: ParseOptions


def request_of(params: object) -> Request:
    if not isinstance(params, Mapping):
        raise LookError("bad_argument", 'params must be a dict, such as {"filePath": "notes.txt"}.')
    given = dict(params)
    if not isinstance(given.get("filePath"), str | os.PathLike | None) or given.get("filePath") == "":
        raise LookError("bad_argument", "filePath must be a path, as a string that is not empty.")
    if isinstance(given.get("readMode"), str):
        given["readMode"] = given["readMode"].lower()
    # Programs say "no limit" with sys.maxsize or infinity.
    for name in ("startByte", "endByte", "maxSize"):
        if isinstance(given.get(name), int | float) and given[name] > _PAST_ANY_FILE:
            given[name] = _PAST_ANY_FILE
    return _request(**_SIGNATURE.check("readFile", given))


def _request(
    filePath: str,
    readMode: Mode = "auto",
    encoding: str = "auto-detect",
    startByte: int | None = None,
    endByte: int | None = None,
    maxSize: int = DEFAULT_MAX_SIZE,
    parseOptions: dict[str, Any] | None = None,
) -> Request:
    if maxSize < 0:
        raise LookError("bad_argument", f"maxSize cannot be negative, and is {maxSize}.")
    # A negative start is clamped like any other, since a tail is asked for as size - 2048.
    start = max(startByte or 0, 0)
    if endByte is not None and endByte < start - 1:
        raise backward_range(start, endByte)
    if filePath == ROOT_ALIAS or filePath.startswith(ROOT_ALIAS + "/"):
        filePath = filePath.removeprefix(ROOT_ALIAS).lstrip("/")
    return Request(
        filePath,
        readMode,
        None if encoding.lower() in ("", "auto", "auto-detect") else encoding,
        start,
        None if endByte is None else endByte + 1,
        startByte is not None or endByte is not None,
        maxSize,
        _options(parseOptions or {}),
    )


def backward_range(start: int, end: int) -> LookError:
    return LookError(
        "bad_argument", f"endByte {end} is before startByte {start}. Both count from 0, and are inclusive."
    )


def _options(given: Mapping[str, Any]) -> ParseOptions:
    options: dict[str, Any] = {}
    for name, value in given.items():
        if name not in _OPTION_TYPES:
            hint = did_you_mean(str(name), _OPTION_TYPES) or f" Its keys: {', '.join(_OPTION_TYPES)}."
            raise LookError("bad_argument", f"parseOptions has no key {shortened(str(name), 80)}.{hint}")
        if value is not None:
            options[name] = coerced(value, _OPTION_TYPES[name], name)
            if _OPTION_TYPES[name] is int and options[name] < 0:
                raise LookError("bad_argument", f"{name} cannot be negative, and is {value}.")
    return cast(ParseOptions, options)


_SIGNATURE = Signature(_request)
_OPTION_TYPES = get_type_hints(ParseOptions)
