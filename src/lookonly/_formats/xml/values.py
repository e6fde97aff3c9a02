"""XML as dicts: `@name` for an attribute, `#text` for text, and a list for a repeated element."""

from collections.abc import Iterator
from typing import Any

from lookonly._core.limits import DATA_DEPTH
from lookonly._formats.xml.events import XmlReader
from lookonly._text import Text
from lookonly._text.utf8 import Transcoded
from lookonly._views.trees.faults import too_deep, warn_once


def load_xml(text: Text, warnings: list[str]) -> dict[str, Any]:
    """Return `{root's name: its value}`. An element with only text is that text, an empty one None."""
    text.file.require_whole()
    (root,) = _Builder(text, warnings, 0).elements()
    return root


def children(text: Text, warnings: list[str]) -> Iterator[dict[str, Any]]:
    """Yield `{name: value}` for each child of the root, holding one at a time."""
    return _Builder(text, warnings, 1).elements()


class _Builder(XmlReader):
    def __init__(self, text: Text, warnings: list[str], depth: int) -> None:
        super().__init__(Transcoded(text), text.newline, warnings)
        self._depth = depth
        self._open: list[tuple[dict[str, Any], list[str]]] = []
        self._finished: list[dict[str, Any]] = []

    def elements(self) -> Iterator[dict[str, Any]]:
        for _ in self.feed():
            yield from self._finished
            self._finished.clear()
        yield from self._finished

    def start(self, name: str, attributes: dict[str, str]) -> None:
        if len(self._open) == DATA_DEPTH:
            raise too_deep(self.file.path)
        self._open.append(({"@" + key: value for key, value in attributes.items()} if attributes else {}, []))

    def text(self, text: str) -> None:
        if len(self._open) > self._depth:
            self._open[-1][1].append(text)

    def end(self, name: str) -> None:
        members, pieces = self._open.pop()
        text = "".join(pieces).strip(" \t\r\n")
        if members and text:
            if not next(reversed(members)).startswith("@"):
                sentence = "Text between child elements was joined as #text, which loses its place among them"
                warn_once(self.warnings, sentence, f" (first in <{name}>)")
            members["#text"] = text
        value = members or text or None
        if len(self._open) == self._depth:
            self._finished.append({name: value})
        elif len(self._open) > self._depth:
            siblings = self._open[-1][0]
            if name not in siblings:
                siblings[name] = value
            elif type(siblings[name]) is list:
                siblings[name].append(value)
            else:
                siblings[name] = [siblings[name], value]
