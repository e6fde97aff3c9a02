"""Reprs and search results, cut to a length that a model can take."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from lookonly._inspect.probe.preview import joined
from lookonly._toolslm.reprs import bounded_repr

MOST_CHARACTERS = 20_000

_CUT = f" [cut at {MOST_CHARACTERS:,} characters: "


def repr_of(obj: object, path: str) -> str:
    try:
        text = bounded_repr(obj, MOST_CHARACTERS)
    except Exception as error:
        return f"<repr of {path} raised {type(error).__name__}: {error}>"
    if len(text) <= MOST_CHARACTERS:
        return text
    return f"{text}{_CUT}symlen gives the size; symslice, symnth or a subscript of {path} gives the rest]"


def matches(obj: Any, term: str, regex: bool, flags: int, path: str) -> str:
    if regex:
        found: Iterable[object] = ((hit[0], hit.start(), hit.end()) for hit in re.finditer(term, obj, flags))
    else:
        found = ((item, index) for index, item in enumerate(obj) if item == term)
    text = joined(_list_pieces(found), MOST_CHARACTERS)
    if len(text) <= MOST_CHARACTERS:
        return text
    return f"{text}{_CUT}narrow the term, or search a slice, {path}[N:], for the rest]"


def _list_pieces(items: Iterable[object]) -> Iterator[str]:
    yield "["
    for index, item in enumerate(items):
        yield (", " if index else "") + bounded_repr(item, MOST_CHARACTERS)
    yield "]"
