"""Finds what the roots define under a bare or partly qualified name, in any language with an outline."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from typing import NamedTuple

from lookonly._core.ahead import cores, in_order
from lookonly._core.deadline import checkpoint
from lookonly._core.errors import LookError
from lookonly._core.limits import OUTLINED_BYTES
from lookonly._formats.code.defining import may_define
from lookonly._formats.code.languages import language_of
from lookonly._formats.code.layout import DEPENDENCY_FOLDERS, is_minified, side_role
from lookonly._formats.code.parts import parts_named, unnumbered
from lookonly._fs import Folder, Sandbox
from lookonly._fs.batches import batches, suspects_in
from lookonly._fs.files import suffix_of
from lookonly._fs.walk import Entry, Omissions, Walk
from lookonly._text import open_text
from lookonly._views.view import Part
from lookonly._worker.scouts import shared_out

_SMALL = 120 * 1024  # below the size at which malloc maps fresh pages for each buffer
_PARSED_ALONE = 8  # files, before a second worker is worth starting
_PARSERS = 2  # as many workers as stay between calls
_MOST_AHEAD = 16  # files
_ANY_OWNER = {"*", "crate", "self", "super", "prototype"}
_LOOKING = "looking through the roots (search with a path looks in one folder)"
_PACKAGE = re.compile(rb"(?m)^[ \t]*(?:inline )?(?:package|namespace)[ \t]+([\w.:\\]+)")

_Named = list[tuple[Part, bool]]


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
        places: For a name with owners, the names of its folders, its module and the packages it declares.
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
        self._word = names[-1].lstrip("#").encode()
        self._is_on_disk = all(root.fd is not None for root in sandbox.roots)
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
        ordered = sorted(candidates.values(), key=lambda each: side_role(each.path) is not None)
        for candidate, named in zip(ordered, self._each_parsed(ordered), strict=True):
            if named is None:
                self.omissions.add("unreadable", "as unreadable or too large", candidate.path)
            for found in self._fitting(candidate, named or []):
                if found.is_field:
                    fields.append(found)
                else:
                    yield found
        yield from fields

    def _suspects(self, walk: Walk) -> Iterator[Entry]:
        """Yield a walk's entries, without the files that a first look on any core rules out."""
        if not (self._is_on_disk and self._word.isascii()):
            yield from walk
            return
        work = partial(suspects_in, partial(_cannot_define, self._word))
        for batch, suspects in shared_out(work, batches(enumerate(walk))):
            checkpoint(_LOOKING, batch.found[0][0] if batch.found else 0)
            yield from (batch.found[at][1] for at in suspects)

    def _candidates(self, walk: Walk) -> Iterator[_Candidate]:
        for folder, name, kind in self._suspects(walk):
            checkpoint(_LOOKING)
            language = _language_of(folder, name) if kind == "file" else None
            if language is None:
                continue
            data = self._bytes_of(folder, name)
            if not may_define(language, data, self._word):
                continue
            places = _places(folder, name, data) if self._names[:-1] else set()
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

    def _each_parsed(self, candidates: list[_Candidate]) -> Iterator[_Named | None]:
        """Parse files in order, and after the first few, on more than one worker."""
        alone = _PARSED_ALONE if self._is_on_disk and cores() > 1 else len(candidates)
        yield from map(self._parsed, candidates[:alone])
        if not candidates[alone:]:
            return
        from concurrent.futures import Future, ThreadPoolExecutor

        executor = ThreadPoolExecutor(_PARSERS, "lookonly-ahead")
        try:
            jobs = (executor.submit(copy_context().run, self._parsed, each) for each in candidates[alone:])
            yield from (job.result() for job in in_order(jobs, Future.done, _MOST_AHEAD))
        finally:
            executor.shutdown(cancel_futures=True)

    def _parsed(self, candidate: _Candidate) -> _Named | None:
        checkpoint("parsing the files that may define it (name its type or package too)")
        with suppress(LookError), self._sandbox.open_file(candidate.path) as file:
            text = open_text(file)
            return parts_named(text, candidate.language, self._names[-1]) if text else []
        return None

    def _fitting(self, candidate: _Candidate, named: _Named) -> Iterator[Definition]:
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


def _language_of(folder: Folder, name: str) -> str | None:
    return language_of(name, b"" if suffix_of(name) else folder.peek(name, 200) or b"")


def _cannot_define(word: bytes, folder: Folder, name: str) -> bool:
    if (language := _language_of(folder, name)) is None:
        return True
    data = folder.peek(name, _SMALL)
    if data is None or len(data) == _SMALL or 0 in data[:200]:
        return False
    return not may_define(language, data, word)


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
