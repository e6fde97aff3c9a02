"""Keeps the likeliest secrets out of replies. A courtesy: a secret under another name is shown.

A name gives whatever lies under it a level of secrecy, and the level says which values are masked.
"""

from __future__ import annotations

import contextlib
import functools
import os
import re
import types
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any

from .passive import among, is_a, loaded, stored, text_of

MASK = "<masked>"

OPEN = 0
DOUBTFUL = 1
"""As under `token`, which parsers and language models have too: text is masked if it looks like a key."""
SECRET = 2
"""As under `password`: all is masked but flags, small numbers, dates and code."""
PART_OF_SECRET = 3
"""A character or byte of masked text."""

_IS_ON = ContextVar("masking", default=True)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SECRET_NAME = re.compile(
    r"passw(or)?d|passphrase|\b(secrets?|credentials?|authorization|cookies?|pwd)\b"
    r"|\b(api|access|private|secret|signing|encryption) ?keys?\b"
    r"|(secret|\bauth|(db|user|admin|smtp) pass|(access|api|auth|bearer|refresh|session) ?token)$"
)
_PLAIN_TEXT = re.compile(
    r"(?s).{0,5}|[<\[].{0,40}[>\]]|\W+|\W{0,2}([A-Z]?[a-z]{1,15}|[A-Z]{1,12}(_[A-Z]{1,12}){0,2})"
)
_URL_PASSWORD = re.compile(r"(://[^\s/:@]{0,100}:)([^\s/@]{1,200})(?=@)")
_NAMED_STRING = re.compile(
    r"""(\b(\w+)['"\]]*(?:: *\w+)? *(?:==?|!=|:) *[bfr]?(['"]))((?:\\.|(?!\3)[^\\])*)"""
)
# The keys that well-known services issue, by how they begin, and JSON Web Tokens.
_KEYS = {
    start: re.compile(rf"({start}(?<![A-Za-z0-9]{start}))({rest})")
    for start, rest in {
        "sk-": r"(?=[\w-]{0,100}[A-Za-z0-9]{16})[\w-]{20,}",
        "sk_live_": r"\w{16,}",
        "gh": r"[pousr]_[A-Za-z0-9]{30,}",
        "github_pat_": r"\w{30,}",
        "glpat-": r"[\w-]{20,}",
        "hf_": r"[A-Za-z0-9]{30,}",
        "xox": r"[abprs]-[\w-]{20,}",
        "AIza": r"[\w-]{35}",
        "eyJ": r"[\w-]{10,500}\.eyJ[\w.-]{10,}",
    }.items()
}
_NEVER_SECRET = (type, types.ModuleType, types.FunctionType, types.MethodType, types.BuiltinFunctionType)
_LEAST_SECRET_NUMBER = {DOUBTFUL: 10**9, SECRET: 1000}


@contextlib.contextmanager
def masking(is_on: bool) -> Iterator[None]:
    earlier = _IS_ON.set(is_on)
    try:
        yield
    finally:
        _IS_ON.reset(earlier)


def secrecy(name: object, around: int = OPEN) -> int:
    """Return the level under a name, inside something of the level `around`."""
    if type(name) is bytes:
        name = name[:200].decode("latin-1")
    return max(around, _level_of(text_of(name)[:200])) if _IS_ON.get() else OPEN


@functools.lru_cache(maxsize=1024)
def _level_of(name: str) -> int:
    words = " ".join(_WORD.findall(name)).lower()
    # "token" must end the name: max_tokens, token_count and tokenizer are no secrets.
    return SECRET if _SECRET_NAME.search(words) else DOUBTFUL if words.endswith("token") else OPEN


def hides(level: int, value: Any) -> bool:
    """That a password is None, or that `get_token` is a function, is worth knowing and gives nothing away."""
    if level in (OPEN, PART_OF_SECRET):
        return level == PART_OF_SECRET
    if is_a(value, int):
        return int.__abs__(value) >= _LEAST_SECRET_NUMBER[level]
    if level == SECRET:
        harmless = (*_NEVER_SECRET, float, loaded("datetime", "date"), loaded("datetime", "timedelta"))
        return value is not None and not any(is_a(value, kind) for kind in harmless)
    if is_a(value, str):
        return not _PLAIN_TEXT.fullmatch(str.__getitem__(value, slice(100)))
    if type(value) is bytes:
        return hides(level, value[:100].decode("latin-1"))
    return any(is_a(value, kind) for kind in (bytes, bytearray, loaded("uuid", "UUID")))


def mapping_secrecy(mapping: object) -> int:
    """Every value is secret in the dict behind `os.environ`."""
    return SECRET if _IS_ON.get() and among(mapping, _ENVIRONMENT, loaded(os.name, "environ")) else OPEN


def starred(text: str) -> str:
    """Star out the password in a URL, and the keys that are known by their form, keeping the length."""
    if len(text) < 6 or not _IS_ON.get():
        return text
    for start, pattern in (("://", _URL_PASSWORD), *_KEYS.items()):
        if start in text:
            text = pattern.sub(lambda match: match[1] + "*" * len(match[2]), text)
    return text


def starred_code(line: str) -> str:
    """Star out, besides, the strings that a line of code gives to a name such as password."""

    def star(match: re.Match[str]) -> str:
        start, name, _, text = match.groups()
        return start + "*" * len(text) if hides(secrecy(name), text) else match[0]

    return starred(_NAMED_STRING.sub(star, line))


_ENVIRONMENT = stored(os.environ, "_data")
