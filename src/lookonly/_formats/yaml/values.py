"""YAML to values, built from the parser's events.

PyYAML's own builder recurses in C, so that deep nesting kills the process, and it knows no limit on aliases.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import yaml

from lookonly._core.deadline import checkpoint
from lookonly._core.errors import LookError
from lookonly._core.limits import DATA_DEPTH, MB, YAML_VALUES
from lookonly._core.wording import shortened
from lookonly._formats.yaml.scalars import STANDARD, old_value, plain_value, tagged_value
from lookonly._text import Text
from lookonly._text.utf8 import Transcoded, position_of
from lookonly._views.trees.collector import collector_paused
from lookonly._views.trees.faults import bomb, malformed, too_deep, warn_once
from lookonly._views.trees.pointer import key_text
from lookonly._views.trees.rendering import json_text

_PARSER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_COLLECTION_TAGS = {None, "!", *(STANDARD + name for name in ("map", "seq", "set", "omap", "pairs"))}
_NODE_WEIGHT = 16
_FREE_EXPANSION = 16 * MB
_NO_KEY, _MERGE = object(), object()

Place = tuple[int, int]
"""Where a value is written: from one character offset up to another."""

Places = dict[int, dict[Any, Place]]
"""For the `id` of each list and dict, the places of those members that are written with no alias."""


class _Built(NamedTuple):
    """A finished value. `weight` is its rough size with aliases expanded."""

    value: Any
    weight: int
    height: int
    place: Place | None


class _Open:
    """A list or dict that is being filled."""

    def __init__(self, event: Any, value: Any) -> None:
        self.event = event
        self.value = value
        self.key: Any = _NO_KEY
        self.merged: set[Any] = set()
        self.weight = _NODE_WEIGHT
        self.height = 0
        self.end: int | None = event.end_mark.index
        self.places: dict[Any, Place] = {}


def placed_documents(text: Text, warnings: list[str]) -> tuple[list[Any], Places]:
    places: Places = {}
    with collector_paused(text.file.size):
        found = list(_Builder(text, warnings, places).documents())
    values = [each.value for each in found]
    places[id(values)] = {index: each.place for index, each in enumerate(found) if each.place}
    return values, places


def documents(text: Text, warnings: list[str]) -> Iterator[Any]:
    return (built.value for built in _Builder(text, warnings, None).documents())


class _Builder:
    def __init__(self, text: Text, warnings: list[str], places: Places | None) -> None:
        self._text = text
        self._path = text.file.path
        self._warnings = warnings
        self._places = places
        self._open: list[_Open] = []
        self._anchors: dict[str, _Built] = {}
        self._expansion = 0
        self._is_old = False

    def documents(self) -> Iterator[_Built]:
        """Yield each document but the empty ones, which a `---` at the end or a comment leaves."""
        source = Transcoded(self._text)
        try:
            for count, event in enumerate(iter(_PARSER(source.stream()).get_event, None)):
                if not count % 4096:
                    checkpoint("parsing YAML")
                    if self._places is not None and count > YAML_VALUES // 20:
                        self._require_few(count, event.end_mark)
                if (built := self._take(event)) is None:
                    continue
                if self._open:
                    self._add(self._open[-1], built, event)
                elif built.value is not None or event.value:
                    yield built
        except yaml.MarkedYAMLError as error:
            if "nesting depth" in str(error.problem):  # libyaml looks ahead, and meets its own limit first
                raise too_deep(self._path) from None
            opened = error.context_mark
            context = f", {error.context} from line {opened.line + 1}" if opened and error.context else ""
            raise self._malformed(error.problem_mark, f"{error.problem}{context}") from None
        except yaml.reader.ReaderError as error:
            place = position_of(source, error.position, self._text.newline)
            raise malformed(self._path, "YAML", *place, error.reason) from None

    def _require_few(self, count: int, mark: Any) -> None:
        """Judge by the rate so far, to refuse at once and not when the time or the memory is spent."""
        if count * self._text.file.size > YAML_VALUES * mark.index:
            raise LookError(
                "too_large",
                f"{self._path} has, judging by its first {mark.line + 1:,} lines, more than the limit of "
                f"{YAML_VALUES:,} keys, values and brackets for an outline or a part. "
                "search and read with start take any size.",
            )

    def _take(self, event: Any) -> _Built | None:
        kind = type(event)
        if kind is yaml.ScalarEvent:
            place = (event.start_mark.index, event.end_mark.index)
            return self._anchored(
                event, _Built(self._scalar(event), _NODE_WEIGHT + len(event.value), 0, place)
            )
        if kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
            if len(self._open) == DATA_DEPTH:
                raise too_deep(self._path)
            self._anchors.pop(event.anchor, None)
            self._open.append(_Open(event, {} if kind is yaml.MappingStartEvent else []))
        elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
            return self._close(self._open.pop(), event)
        elif kind is yaml.AliasEvent:
            return self._alias(event)
        elif kind is yaml.DocumentStartEvent:
            self._anchors.clear()
            self._is_old = event.version == (1, 1)
        return None

    def _scalar(self, event: Any) -> Any:
        text = event.value
        if event.tag is not None:
            try:
                return tagged_value(event.tag, text)
            except (KeyError, ValueError):
                return self._under_tag(event, text)
        if event.style:
            return text
        is_key = bool(self._open) and self._open[-1].key is _NO_KEY and type(self._open[-1].value) is dict
        if is_key and text == "<<":
            return _MERGE
        value = plain_value(text)
        if value is text and (old := old_value(text)) is not None:
            if self._is_old:
                return old
            if not is_key:
                sentence = "Unquoted yes, no, on, off and numbers with a leading zero were kept as text"
                self._warn(event, sentence, text)
        return value

    def _close(self, done: _Open, event: Any) -> _Built:
        value = done.value
        if self._places is not None:
            self._places[id(value)] = done.places
        if done.event.tag not in _COLLECTION_TAGS:
            value = self._under_tag(done.event, value)
        # A block ends only where the next thing begins, past any comments about that.
        end = event.end_mark.index if done.event.flow_style and done.end else done.end
        place = (done.event.start_mark.index, end) if end else None
        return self._anchored(done.event, _Built(value, done.weight, done.height + 1, place))

    def _under_tag(self, event: Any, value: Any) -> dict[str, Any]:
        tag = event.tag.replace(STANDARD, "!!")
        self._warn(event, 'A value under a custom tag is given as {"!tag": value}', tag)
        return {tag: value}

    def _anchored(self, event: Any, built: _Built) -> _Built:
        if event.anchor is not None:
            self._anchors[event.anchor] = built._replace(value="<<") if built.value is _MERGE else built
        return built

    def _alias(self, event: Any) -> _Built:
        built = self._anchors.get(event.anchor)
        if built is None:
            cause = f"the alias *{shortened(event.anchor, 80)} has no finished anchor before it"
            raise self._malformed(event.start_mark, cause)
        self._expansion += built.weight
        if self._expansion > max(_FREE_EXPANSION, 100 * event.end_mark.index):
            raise bomb(self._path, "aliases")
        if len(self._open) + built.height > DATA_DEPTH:
            raise too_deep(self._path)
        return built._replace(place=None)

    def _add(self, parent: _Open, built: _Built, event: Any) -> None:
        value, weight, height, place = built
        parent.weight += weight
        if height > parent.height:
            parent.height = height
        parent.end = place[1] if place and parent.end else None
        if type(parent.value) is list:
            key: Any = len(parent.value)
            parent.value.append(value)
        elif parent.key is _NO_KEY:
            parent.key = json_text(value) if isinstance(value, list | dict | bytes) else value
            return
        else:
            key, parent.key = parent.key, _NO_KEY
            if key is _MERGE and self._merge(parent, value):
                return
            key = "<<" if key is _MERGE else key
            if key in parent.value and key not in parent.merged:
                self._warn(event, "Of a repeated key, the last value was kept", key_text(key))
            parent.value[key] = value
        if self._places is not None:
            parent.places.pop(key, None)
            if place:
                parent.places[key] = place

    def _merge(self, parent: _Open, value: Any) -> bool:
        sources = value if isinstance(value, list) else [value]
        if not all(isinstance(source, dict) for source in sources):
            return False
        for source in sources:
            known = self._places.get(id(source), {}) if self._places else {}
            for key in source:
                if key not in parent.value:
                    parent.value[key] = source[key]
                    parent.merged.add(key)
                    if key in known:
                        parent.places[key] = known[key]
        return True

    def _warn(self, event: Any, sentence: str, example: str) -> None:
        detail = f" (first at line {event.start_mark.line + 1}: {shortened(example, 60)})"
        warn_once(self._warnings, sentence, detail)

    def _malformed(self, mark: Any, cause: str) -> LookError:
        # A mistake often shows only on the line after it.
        lines = islice(self._text.read(max(mark.line, 1)), 1 + bool(mark.line))
        written = "\n".join(line[:400] for _, line in lines)
        return malformed(self._path, "YAML", mark.line + 1, mark.column + 1, cause, written)
