"""`repr` with a limit, at a cost that follows the limit and not the object."""

from __future__ import annotations

import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Iterable, Iterator
from typing import Any

_MOST_INT_BITS = 14_000  # just under the 4,300 digits past which repr raises
_MOST_DEPTH = 100
_VIEWS: tuple[type, ...] = (type({}.keys()), type({}.values()), type({}.items()))


def bounded_repr(obj: object, most: int) -> str:
    """Return `repr(obj)`, or its first `most` characters and "…": longer than `most` only when cut.

    This runs the `__repr__` of whatever is not a built-in container, and lets its exception through.
    """
    return joined(_Repr(most).pieces(obj), most)


def joined(pieces: Iterable[str], most: int) -> str:
    """Join pieces until there are more than `most` characters; then cut there and add "…"."""
    taken = []
    size = 0
    for piece in pieces:
        taken.append(piece)
        size += len(piece)
        if size > most:
            return "".join(taken)[:most] + "…"
    return "".join(taken)


def int_text(number: int) -> str:
    """Write an int, or only its size when the digits would take long or `repr` would refuse."""
    bits = int.bit_length(number)
    if bits <= _MOST_INT_BITS:
        try:
            return int.__repr__(number)
        except ValueError:  # the process has lowered its limit on digits
            pass
    sign = "negative " if int.__lt__(number, 0) else ""
    return f"<{sign}int of about {int(bits * 0.30103) + 1:,} digits>"


class _Repr:
    def __init__(self, most: int) -> None:
        self._most = most
        self._open: set[int] = set()

    def pieces(self, obj: Any) -> Iterator[str]:
        method: Any = type(obj).__repr__
        if method is int.__repr__:
            yield int_text(obj)
        elif method is str.__repr__ or method is bytes.__repr__ or method is bytearray.__repr__:
            yield repr(obj[: self._most + 1] if len(obj) > self._most else obj)
        elif (form := _form(obj, method)) is None or len(self._open) > _MOST_DEPTH:
            yield repr(obj)
        elif id(obj) in self._open:
            yield form[3]
        else:
            self._open.add(id(obj))
            yield form[0]
            yield from self._entries(form[1], paired=form[0].endswith("{") and isinstance(obj, dict))
            yield form[2]
            self._open.discard(id(obj))

    def _entries(self, entries: Iterable[Any], paired: bool) -> Iterator[str]:
        for index, entry in enumerate(entries):
            if index:
                yield ", "
            if paired:
                yield from self.pieces(entry[0])
                yield ": "
            yield from self.pieces(entry[1] if paired else entry)


def _form(obj: Any, method: Any) -> tuple[str, Iterable[Any], str, str] | None:
    """How a built-in container is written: opening, entries, closing, and its stand-in inside itself."""
    name = type(obj).__name__
    if method is list.__repr__:
        return "[", list.__iter__(obj), "]", "[...]"
    if method is tuple.__repr__:
        return "(", tuple.__iter__(obj), ",)" if tuple.__len__(obj) == 1 else ")", "(...)"
    if method is dict.__repr__:
        return "{", dict.items(obj), "}", "{...}"
    if method is defaultdict.__repr__:
        opening = f"{name}({obj.default_factory!r}, {{"
        return opening, dict.items(obj), "})", opening + "...})"
    if method is deque.__repr__:
        return f"{name}([", obj, "])" if obj.maxlen is None else f"], maxlen={obj.maxlen})", "[...]"
    if any(type(obj) is view for view in _VIEWS):
        return f"{name}([", obj, "])", "..."
    if (method is set.__repr__ or method is frozenset.__repr__) and len(obj):
        return ("{", obj, "}", "set(...)") if type(obj) is set else (f"{name}({{", obj, "})", f"{name}(...)")
    if method is OrderedDict.__repr__ and len(obj):
        opening, closing = ("({", "})") if sys.version_info >= (3, 12) else ("([", "])")
        return name + opening, obj.items(), closing, "..."
    if method is Counter.__repr__ and len(obj) > 10_000:
        return f"{name}({{", obj.most_common(10_000), ", ...})", "..."
    return None
