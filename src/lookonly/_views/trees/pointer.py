"""JSON Pointers (RFC 6901), and the spellings that people use for them."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, TypeVar

from lookonly._core.errors import LookError, did_you_mean
from lookonly._core.wording import counted, escape_name, listed, shortened, unescape_name

T = TypeVar("T")

_SUGGESTED_KEYS = 2000
_MOST_JOINED = 12


class Missing(Exception):
    """One step of a pointer leads nowhere. The message ends a sentence about the value where it stopped."""

    @classmethod
    def key(cls, token: str, keys: Iterable[object], total: int) -> "Missing":
        names = [shortened(escape_name(_escaped(key)), 80) for key in islice(keys, _SUGGESTED_KEYS)]
        if not names:
            return cls("is an empty object.")
        known = listed(names) if total == len(names) else f"{', '.join(names[:20])} and {total - 20:,} more"
        return cls(f'has no key "{shortened(token, 80)}".{did_you_mean(token, names)} Its keys: {known}.')

    @classmethod
    def index(cls, total: int) -> "Missing":
        return cls(f"has {counted(total, 'item')}" + (f", from /0 to /{total - 1}." if total else "."))

    @classmethod
    def inside(cls) -> "Missing":
        return cls("is a single value, with nothing inside.")


def key_text(key: object) -> str:
    """Spell a key, which in YAML need not be a string."""
    if key is None or isinstance(key, bool):
        return {None: "null", True: "true", False: "false"}[key]
    return str(key)


def joined(pointer: str, key: object) -> str:
    return f"{pointer}/{_escaped(key)}"


def label(pointer: str) -> str:
    return shortened(escape_name(pointer), 200) or "the top level"


def index_of(token: str) -> int | None:
    """Read an array index. A negative one counts from the end."""
    return int(token) if re.fullmatch(r"-?[0-9]{1,18}", token) else None


def follow(root: T, pointer: str, step: Callable[[T, str], T], path: str) -> tuple[T, str]:
    """Return what a pointer leads to, and the pointer in its standard spelling.

    Args:
        root: Where it starts.
        pointer: `/items/0`; failing that `#/items/0`, `items/0` or `items[0].name`.
        step: Goes from a value to its member, or raises `Missing`.
        path: The file, for the error.
    """
    furthest = (-1, "")
    for tokens in _readings(pointer):
        value, reached = root, ""
        try:
            for token in tokens:
                value, reached = step(value, token), joined(reached, token)
        except Missing as missing:
            where = label(reached)
            if len(reached) > furthest[0]:
                furthest = (len(reached), f"{where} {missing}")
        else:
            return value, reached
    if 0 < pointer.count("/", 1) < _MOST_JOINED and (
        found := _with_slashes(root, _readings(pointer)[0], step)
    ):
        return found
    raise LookError("bad_argument", f'{path} has nothing at "{shortened(pointer, 200)}": {furthest[1]}')


def _with_slashes(
    value: T, tokens: Sequence[str], step: Callable[[T, str], T], reached: str = ""
) -> tuple[T, str] | None:
    """Follow a pointer whose keys hold slashes that were not written `~1`, as in `node_modules/zod`."""
    for count in range(1, len(tokens) + 1):
        key = "/".join(tokens[:count])
        with suppress(Missing):
            if found := _with_slashes(step(value, key), tokens[count:], step, joined(reached, key)):
                return found
    return None if tokens else (value, reached)


def key_in(value: Any, token: str) -> Any:
    """Return the key or index of a parsed value that a token means."""
    if isinstance(value, list):
        index = index_of(token)
        if index is None or not -len(value) <= index < len(value):
            raise Missing.index(len(value))
        return index % len(value)
    if not isinstance(value, dict):
        raise Missing.inside()
    if token in value:
        return token
    for key in value:
        if key_text(key) == token:
            return key
    raise Missing.key(token, value, len(value))


def member(value: Any, token: str) -> Any:
    """The `step` for parsed values."""
    key = key_in(value, token)
    return value[key]


def _escaped(key: object) -> str:
    return key_text(key).replace("~", "~0").replace("/", "~1")


def _readings(pointer: str) -> list[Sequence[str]]:
    if not pointer:
        return [()]
    spellings = [unescape_name(pointer), pointer]
    if pointer.startswith("#/"):
        from urllib.parse import unquote

        spellings.append(unquote(pointer[1:]))
    readings = [
        tuple(token.replace("~1", "/").replace("~0", "~") for token in text.removeprefix("/").split("/"))
        for text in spellings
    ]
    if pointer == "/" or not pointer.startswith(("/", "#/")):
        readings.append(tuple(re.findall(r"""[^./\[\]"']+""", pointer.removeprefix("$"))))
    return list(dict.fromkeys(readings))
