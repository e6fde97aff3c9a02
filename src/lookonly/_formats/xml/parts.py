"""An XML element by its path."""

import re
from contextlib import closing, suppress
from typing import NamedTuple

from lookonly._core.cache import CACHE
from lookonly._core.errors import LookError, did_you_mean
from lookonly._core.limits import DATA_DEPTH, MB
from lookonly._core.wording import counted, listed, shortened
from lookonly._formats.xml.events import XmlReader
from lookonly._fs import File
from lookonly._text import Text
from lookonly._text.utf8 import Stretch, as_utf8, position_of
from lookonly._views.trees.faults import too_deep
from lookonly._views.trees.views import Excerpt, Shown
from lookonly._views.view import LineList

_SIBLING_BYTES = MB  # how far past an element we look for others of its name
_STEP = re.compile(r"([^\[\]@]+)(?:\[([1-9][0-9]{0,17})\])?")
_TAG = re.compile(rb"""<(?:[^>"']++|"[^"]*+"|'[^']*+')*+>|&[^;]*+;""")


class Step(NamedTuple):
    name: str
    position: int | None

    def __str__(self) -> str:
        return f"/{self.name}" + (f"[{self.position}]" if self.position else "")


class _Enough(Exception):
    """Stops the parser."""


class Finder(XmlReader):
    """Follows a path. A step with no position means the first element of that name."""

    def __init__(self, text: Text, steps: list[Step]) -> None:
        super().__init__(as_utf8(text), text.newline, [])
        self.steps = steps
        self.path = "".join(map(str, steps))
        self.depth = 0
        self.tags: list[int] = []
        """The offsets of the element's start tag and end tag, as they are met."""
        self.attributes: dict[str, str] = {}
        self.is_one_of_several = False
        self._matched = self._reached = 0
        self._names: list[dict[str, int]] = [{} for _ in steps]
        """For each step, how many of each name have been met where it is looked for."""

    def run(self, most: int | None = None) -> bool:
        """Parse until the element has been passed, or `most` bytes of it have. Say which."""
        with closing(self.feed()) as feed, suppress(_Enough):
            for at in feed:
                if len(self.tags) == 2 and at > self.tags[1] + _SIBLING_BYTES:
                    break
                if most and len(self.tags) == 1 and at > self.tags[0] + most:
                    return False
        if not self.tags:
            raise self._missing()
        return True

    def start(self, name: str, attributes: dict[str, str]) -> None:
        depth = self.depth
        self.depth += 1
        if depth == DATA_DEPTH:
            raise too_deep(self.file.path)
        if depth != self._matched or depth == len(self.steps):
            return
        step, names = self.steps[depth], self._names[depth]
        names[name] = count = names.get(name, 0) + 1
        if step.name in (name, "*") and count == (step.position or 1) and self._reached == depth:
            self._matched = self._reached = depth + 1
            if self._matched == len(self.steps):
                self.tags.append(self.offset)
                self.attributes = attributes
        elif name == step.name and not step.position:
            self.is_one_of_several = True

    def end(self, name: str) -> None:
        self.depth -= 1
        if self.depth < self._matched:
            self._matched = self.depth
            if len(self.tags) == 1:
                self.tags.append(self.offset)
            # Only a step with no position can have been ambiguous. The root never is.
            if self.depth and (
                not self.tags or all(step.position for step in self.steps[1 : self.depth + 1])
            ):
                raise _Enough

    def text(self, text: str) -> None:
        pass

    def _missing(self) -> LookError:
        step, names = self.steps[self._reached], self._names[self._reached]
        # Only the first was looked in, where a step below the root has no position.
        inner = (each._replace(position=each.position or 1) for each in self.steps[1 : self._reached])
        where = "".join(map(str, (self.steps[0], *inner))) if self._reached else "the file"
        if step.name in names:
            cause = f"{where} has {counted(names[step.name], f'<{step.name}> element')}, counted from [1]."
        else:
            hint = did_you_mean(step.name, list(names)[:2000])
            cause = f"{where} holds {listed(names) or 'no elements'}.{hint}"
        return LookError("bad_argument", f"{self.file.path} has no {shortened(self.path, 200)}: {cause}")


def shown_element(text: Text, part: str) -> Shown:
    path, _, attribute = part.partition("/@")
    file = as_utf8(text)
    start, end, attributes, note, line = CACHE.get(
        (file.key, "XML part", path), lambda: _located(text, path), lambda found: len(str(found[2]))
    )
    if not attribute:
        return Shown(Excerpt(Stretch(file, start, end), line), note, line)
    if attribute not in attributes:
        known = listed(attributes) or "none"
        raise LookError(
            "bad_argument", f"{shortened(part, 200)} does not exist. The attributes there: {known}."
        )
    return Shown(LineList([attributes[attribute]], line), f"@{attribute} of {note}", line)


def _located(text: Text, path: str) -> tuple[int, int, dict[str, str], str, int]:
    finder = Finder(text, steps_of(path))
    finder.run()
    start, closer = finder.tags
    tag = _tag_at(finder.file, start)
    end = start + len(tag) if tag.endswith((b"/>", b";")) else closer + len(_tag_at(finder.file, closer))
    line, column = position_of(finder.file, start, text.newline)
    several = "; the first of several, and name[2] is the next" if finder.is_one_of_several else ""
    note = f"{shortened(finder.path, 200)}, from line {line}, column {column}{several}"
    return start, end, finder.attributes, note, line


def _tag_at(file: File, offset: int) -> bytes:
    size = 4096
    while not (match := _TAG.match(data := file.read_at(offset, size))) and len(data) == size:
        size *= 8
    return match[0] if match else b""


def steps_of(path: str) -> list[Step]:
    found = [_STEP.fullmatch(each) for each in path.removeprefix("/").removesuffix("/").split("/")]
    if not all(found):
        raise LookError(
            "bad_argument",
            f'"{shortened(path, 200)}" is no element path. Write it from the root, counting from 1, as in '
            "/feed/entry[2]/title. outline lists the paths.",
        )
    return [Step(match[1], int(match[2]) if match[2] else None) for match in found if match]
