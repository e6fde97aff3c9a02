"""Finds what the roots define under a bare or partly qualified name, in any language with an outline."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from lookonly._core import simd
from lookonly._core.deadline import checkpoint
from lookonly._core.errors import LookError
from lookonly._core.limits import OUTLINED_BYTES
from lookonly._formats.code.defining import may_define
from lookonly._formats.code.languages import language_of
from lookonly._formats.code.layout import DEPENDENCY_FOLDERS, is_minified, side_role
from lookonly._formats.code.parts import parts_named, unnumbered
from lookonly._fs import Folder, Sandbox
from lookonly._fs.files import suffix_of
from lookonly._fs.walk import Omissions, Walk
from lookonly._text import open_text
from lookonly._views.view import Part

_SMALL = 120 * 1024  # below the size at which malloc maps fresh pages for each buffer
_ANY_OWNER = {"*", "crate", "self", "super", "prototype"}
_PACKAGE = re.compile(rb"(?m)^[ \t]*(?:inline )?(?:package|namespace)[ \t]+([\w.:\\]+)")


class Definition(NamedTuple):
    path: str
    language: str
    part: Part
    is_field: bool

    def call(self, tool: str = "read") -> str:
        arguments = {"path": self.path, "part": self.part.name}
        return f"{tool} {json.dumps(arguments, ensure_ascii=False, separators=(',', ':'))}"


class _Candidate(NamedTuple):
    """A file that may define the name.

    Attributes:
        places: The names of its folders, its module and the packages that it declares.
    """

    path: str
    language: str
    places: set[str]


class Definitions:
    """The definitions of one name. Files are parsed only as far as these are drawn.

    Attributes:
        omissions: The files that may define it and were not parsed.
        files: How many files may define it.
        are_dependencies: Whether the project had none, so that these come from its dependencies.
    """

    def __init__(self, sandbox: Sandbox, names: list[str]) -> None:
        self._sandbox = sandbox
        self._names = [name for name in names[:-1] if name not in _ANY_OWNER] + names[-1:]
        self.omissions = Omissions()
        self.files = 0
        self.are_dependencies = False

    def find(self, with_dependencies: bool) -> Iterator[Definition]:
        """Yield those of the main code, then those of tests and generated code, then fields."""
        walks = [Walk(root, folders=False, postponed=DEPENDENCY_FOLDERS) for root in self._sandbox.roots]
        found = None
        for found in self._in(walks):
            yield found
        if found is None and with_dependencies:
            self.are_dependencies = True
            yield from self._in(self._dependency_walks(walks))

    def _dependency_walks(self, walks: list[Walk]) -> Iterator[Walk]:
        for path in (path for walk in walks for path in walk.postponed_paths):
            with suppress(LookError):
                if isinstance(folder := self._sandbox.open(path), Folder):
                    yield Walk(folder, folders=False, ignored=True)

    def _in(self, walks: Iterable[Walk]) -> Iterator[Definition]:
        # By path, since one root may lie in another.
        candidates = {each.path: each for walk in walks for each in self._candidates(walk)}
        self.files = len(candidates)
        fields = []
        for candidate in sorted(candidates.values(), key=lambda each: side_role(each.path) is not None):
            for found in self._parsed(candidate):
                if found.is_field:
                    fields.append(found)
                else:
                    yield found
        yield from fields

    def _candidates(self, walk: Walk) -> Iterator[_Candidate]:
        word = self._names[-1].lstrip("#").encode()
        for count, (folder, name, kind) in enumerate(walk):
            if not count & 255:
                checkpoint("looking through the roots (search with a path looks in one folder)", count)
            language = language_of(name)
            if language is None and kind == "file" and not suffix_of(name):
                language = language_of(name, folder.peek(name, 200) or b"")
            if language is None or kind != "file":
                continue
            data = self._bytes_of(folder, name)
            if simd.find(data, word) < 0 or not may_define(language, data, word):
                continue
            places = _places(folder, name, data)
            if any(owner not in places and owner.encode() not in data for owner in self._names[:-1]):
                continue
            if is_minified(len(data), data.count(b"\n")):
                self.omissions.add("minified", "as minified", folder.path_of(name))
            else:
                yield _Candidate(folder.path_of(name), language, places)

    def _bytes_of(self, folder: Folder, name: str) -> bytes:
        """Return a file's text as UTF-8, or in its own encoding if that spells the name alike."""
        data = folder.peek(name, _SMALL)
        is_alike = data is not None and self._names[-1].isascii() and 0 not in data[:200]
        if data is not None and is_alike and len(data) < _SMALL:
            return data
        with suppress(LookError), self._sandbox.open_file(folder.path_of(name)) as file:
            if file.size <= OUTLINED_BYTES:
                if is_alike:
                    return file.read_at(0, file.size)
                return text.whole().encode("utf-8", "replace") if (text := open_text(file)) else b""
        self.omissions.add("unreadable", "as unreadable or too large", folder.path_of(name))
        return b""

    def _parsed(self, candidate: _Candidate) -> Iterator[Definition]:
        checkpoint("parsing the files that may define it (name its type or package too)")
        try:
            with self._sandbox.open_file(candidate.path) as file:
                text = open_text(file)
                named = parts_named(text, candidate.language, self._names[-1]) if text else []
        except LookError:
            self.omissions.add("unreadable", "as unreadable or too large", candidate.path)
            return
        fitting = [(part, is_field) for part, is_field in named if self._fits(part, candidate.places)]
        for part, is_field in fitting:
            # A constructor has the name of its class, and is shown with it.
            if not any(_is_constructor(part, other) for other, _ in fitting):
                yield Definition(candidate.path, candidate.language, part, is_field)

    def _fits(self, part: Part, places: set[str]) -> bool:
        """Whether the name's owners are the definition's, and any before them are where its file lies."""
        owners, own = self._names[:-1], unnumbered(part.name or "").split(".")[:-1]
        while owners and own and owners[-1] == own[-1]:
            del owners[-1], own[-1]
        return places.issuperset(owners)


def _is_constructor(part: Part, cls: Part) -> bool:
    name = cls.name or ""
    is_inside = cls.first <= part.first and part.last <= cls.last
    return is_inside and unnumbered(part.name or "") == f"{name}.{name.rpartition('.')[2]}"


def _places(folder: Folder, name: str, data: bytes) -> set[str]:
    root = folder
    while root.parent is not None:
        root = root.parent
    names = [*folder.parts[len(root.parts) - 1 :], name.partition(".")[0]]
    # The crate in walkdir-2.3.2 is walkdir, and that in serde-json is serde_json.
    places = {re.sub(r"[-@.]v?\d.*|^@", "", each).replace("-", "_") for each in names}
    declared = b" ".join(_PACKAGE.findall(data)).decode()
    return places.union(names, re.findall(r"\w+", declared))
