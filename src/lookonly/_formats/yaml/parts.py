"""A value in YAML, as it is written."""

from typing import Any, NamedTuple

from lookonly._core.cache import CACHE
from lookonly._formats.yaml.values import Place, Places, placed_documents
from lookonly._text import Text
from lookonly._views.trees.pointer import follow, key_in, member
from lookonly._views.trees.rendering import json_text
from lookonly._views.trees.shape import Sample

_Placed = tuple[Any, Place | None]


class _Parsed(NamedTuple):
    value: Any
    places: Places
    warnings: list[str]
    is_several: bool


def written_node(text: Text, pointer: str) -> tuple[str, str, tuple[int, int] | None]:
    """Return a value's text, its pointer, and its line and column. One with no place is given as JSON."""
    parsed = _parsed(text)

    def step(found: _Placed, token: str) -> _Placed:
        key = key_in(found[0], token)
        return found[0][key], parsed.places.get(id(found[0]), {}).get(key)

    top: _Placed = (parsed.value, None)
    (value, place), pointer = follow(top, pointer, step, text.file.path)
    if place is None or place[0] == place[1]:
        return json_text(value), pointer, None
    source, (start, end) = text.whole(), place
    line = source.count(text.newline, 0, start) + 1
    column = start - source.rfind(text.newline, 0, start)
    written = source[start:end].replace(text.newline, "\n").rstrip("\r\n")
    # A block that begins after "- " or at its indent stays valid YAML only in its own column.
    lead = source[start - column + 1 : start]
    indent = len(lead) if "\n" in written and not lead.strip(" -") else 0
    return " " * indent + written, pointer, (line, column)


def sampled_node(text: Text, pointer: str) -> Sample:
    parsed = _parsed(text)
    value, pointer = follow(parsed.value, pointer, member, text.file.path)
    notes = [] if pointer else parsed.warnings
    if parsed.is_several and not pointer:
        # Documents differ too much for one shape to stand for all.
        return Sample(dict(enumerate(value)), "", notes, f"{len(value):,} documents")
    return Sample(value, pointer, notes)


def _parsed(text: Text) -> _Parsed:
    def parse() -> _Parsed:
        warnings: list[str] = []
        found, places = placed_documents(text, warnings)
        return _Parsed(found if len(found) > 1 else next(iter(found), None), places, warnings, len(found) > 1)

    return CACHE.get((text.file.key, "YAML", text.encoding), parse, lambda _: 25 * text.file.size)
