"""Values as JSON text, those that JSON lacks included: dates, bytes, NaN and keys that are no strings."""

import json
from binascii import b2a_base64
from math import isfinite
from typing import Any

from lookonly._views.trees.pointer import key_text


def json_text(value: Any) -> str:
    """Write strict JSON on one line. What it cannot hold becomes a string."""
    try:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False, default=_spelled)
    except (TypeError, ValueError):
        text = json.dumps(_plain(value), ensure_ascii=False, default=_spelled)
    # A lone surrogate has no UTF-8, and its backslash escape is also JSON's.
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()


def _spelled(value: Any) -> str:
    return b2a_base64(value, newline=False).decode() if isinstance(value, bytes) else str(value.isoformat())


def _plain(value: Any) -> Any:
    # With map, since a comprehension would take a second frame for each of 500 levels.
    if isinstance(value, dict):
        return dict(zip(map(key_text, value), map(_plain, value.values()), strict=True))
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, int) and value.bit_length() > 10_000:
        return hex(value)  # Python refuses to write so many decimal digits
    return json.dumps(value) if isinstance(value, float) and not isfinite(value) else value
