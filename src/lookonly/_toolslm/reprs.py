"""`repr` with a limit, at a cost that follows the limit and not the object."""

import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from lookonly._inspect.probe.preview import int_text, joined

_MOST_DEPTH = 100
_VIEWS: tuple[type, ...] = (type({}.keys()), type({}.values()), type({}.items()))


class _Form(NamedTuple):
    """How a built-in container is written. `recursive` stands for it inside itself."""

    opening: str
    entries: Iterable[Any]
    closing: str
    recursive: str


def bounded_repr(obj: object, most: int) -> str:
    """Return `repr(obj)`, or its first `most` characters and "…": longer than `most` only when cut.

    This runs the `__repr__` of whatever is not a built-in container, and lets its exception through.
    """
    return joined(_Repr(most).pieces(obj), most)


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
            yield form.recursive
        else:
            self._open.add(id(obj))
            yield form.opening
            yield from self._entries(form.entries, form.opening.endswith("{") and isinstance(obj, dict))
            yield form.closing
            self._open.discard(id(obj))

    def _entries(self, entries: Iterable[Any], paired: bool) -> Iterator[str]:
        for index, entry in enumerate(entries):
            if index:
                yield ", "
            if paired:
                yield from self.pieces(entry[0])
                yield ": "
            yield from self.pieces(entry[1] if paired else entry)


def _form(obj: Any, method: Any) -> _Form | None:
    name = type(obj).__name__
    if method is list.__repr__:
        return _Form("[", list.__iter__(obj), "]", "[...]")
    if method is tuple.__repr__:
        return _Form("(", tuple.__iter__(obj), ",)" if tuple.__len__(obj) == 1 else ")", "(...)")
    if method is dict.__repr__:
        return _Form("{", dict.items(obj), "}", "{...}")
    if method is defaultdict.__repr__:
        opening = f"{name}({obj.default_factory!r}, {{"
        return _Form(opening, dict.items(obj), "})", opening + "...})")
    if method is deque.__repr__:
        return _Form(f"{name}([", obj, "])" if obj.maxlen is None else f"], maxlen={obj.maxlen})", "[...]")
    if any(type(obj) is view for view in _VIEWS):
        return _Form(f"{name}([", obj, "])", "...")
    if (method is set.__repr__ or method is frozenset.__repr__) and len(obj):
        if type(obj) is set:
            return _Form("{", obj, "}", "set(...)")
        return _Form(f"{name}({{", obj, "})", f"{name}(...)")
    if method is OrderedDict.__repr__ and len(obj):
        opening, closing = ("({", "})") if sys.version_info >= (3, 12) else ("([", "])")
        return _Form(name + opening, obj.items(), closing, "...")
    if method is Counter.__repr__ and len(obj) > 10_000:
        return _Form(f"{name}({{", obj.most_common(10_000), ", ...})", "...")
    return None
