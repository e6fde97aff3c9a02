"""Keeps the likeliest secrets out of replies. A courtesy: a secret under another name is shown."""

from __future__ import annotations

import functools
import os
import re
import types

from .passive import among, is_a, loaded, stored, text_of

MASK = "<masked>"

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
# "token" must end the name: max_tokens, token_count and tokenizer are no secrets.
_SECRET = re.compile(
    r"passw(or)?d|passphrase|\b(secrets?|credentials?|authorization|cookies?|pwd)\b"
    r"|\b(api|access|private|secret|signing|encryption) ?keys?\b"
    r"|(token|secret|\bauth|(db|user|admin|smtp) pass)$"
)
_URL_PASSWORD = re.compile(r"(://[^\s/:@]{0,100}:)([^\s/@]{1,200})(?=@)")
_NEVER_SECRET = (type, types.ModuleType, types.FunctionType, types.MethodType, types.BuiltinFunctionType)


def is_secret_name(name: object) -> bool:
    if type(name) is bytes:
        name = name[:200].decode("latin-1")
    return _reads_as_secret(text_of(name)[:200])


@functools.lru_cache(maxsize=1024)
def _reads_as_secret(name: str) -> bool:
    return _SECRET.search(" ".join(_WORD.findall(name)).lower()) is not None


def can_be_secret(value: object) -> bool:
    """That a password is None, or that `get_token` is a function, is worth knowing and gives nothing away."""
    return not among(value, None, True, False) and not any(is_a(value, kind) for kind in _NEVER_SECRET)


def hides(name: object, value: object) -> bool:
    return is_secret_name(name) and can_be_secret(value)


def is_environment(mapping: object) -> bool:
    """Whether this is the dict behind `os.environ`, all of whose values are masked."""
    return among(mapping, _ENVIRONMENT, loaded(os.name, "environ"))


def without_url_passwords(text: str) -> str:
    """Star out the password of each `scheme://user:password@host`, keeping the text's length."""
    if "://" not in text:
        return text
    return _URL_PASSWORD.sub(lambda match: match[1] + "*" * len(match[2]), text)


_ENVIRONMENT = stored(os.environ, "_data")
