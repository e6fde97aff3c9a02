"""Moves through JSON of any size in bounded memory, and parses only what is asked for."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from lookonly._core.cache import CACHE
from lookonly._core.deadline import checkpoint
from lookonly._core.errors import LookError
from lookonly._core.limits import DATA_DEPTH, WHOLE_FILE_BYTES
from lookonly._core.wording import shortened, size_text
from lookonly._formats.json.values import SEVERAL_VALUES, blanked, parse_json
from lookonly._formats.json.window import CLOSERS, Fault, Raws, batch, nests_past, skip_space, split, steps
from lookonly._fs import File
from lookonly._text.utf8 import position_of
from lookonly._views.trees.faults import malformed, too_deep, warn_once
from lookonly._views.trees.pointer import Missing, follow, index_of

WINDOW = 256 * 1024

_FEW_MEMBERS = 64  # in a window; so few are quicker one by one than in a batch
_REMEMBERED_KEYS = 20_000  # of one object, to notice those that come again
_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F]")


class Node(NamedTuple):
    """A value's place. `end` is None until the scan has passed it; `Scanner.end_of` always knows."""

    start: int
    end: int | None
    opener: bytes
    depth: int

    @property
    def is_container(self) -> bool:
        return self.opener in CLOSERS


Member = tuple[str | None, Node]


class Run(NamedTuple):
    """Neighbouring members that fit a window, or one container, `large`, that does not."""

    start: int
    end: int | None
    length: int
    large: Member | None = None


class _Index:
    """What scans of one file have learned."""

    def __init__(self) -> None:
        self.containers: dict[int, tuple[list[Run], int]] = {}
        self.loose = False
        """Whether the file has comments or the like, so that each window must be blanked."""
        self.repeated: str | None = None
        """A key met in two runs of one object, which `length` and `members` then give twice."""


class Scanner:
    """Reads one JSON value from valid UTF-8.

    Args:
        file: The bytes, from `as_utf8` or `Transcoded`.
        newline: What ends its lines, for errors.
        line: The number of its first line.
    """

    def __init__(self, file: File, newline: str = "\n", line: int = 1) -> None:
        self.file = file
        self.warnings: list[str] = []
        self._newline = newline
        self._line = line
        self._index = CACHE.get((file.key, "JSON index"), _Index, lambda _: (file.known_size or 0) // 1000)

    @property
    def repeated_key(self) -> str | None:
        return self._index.repeated

    def root(self) -> Node:
        start, opener = self.next_token(0)
        if not opener:
            raise self._malformed(start, "it is empty")
        return Node(start, None if opener in CLOSERS else self.file.size, opener, 0)

    def find(self, pointer: str) -> tuple[Node, str]:
        """Return the node at a pointer, and the pointer in its standard spelling."""
        return follow(self.root(), pointer, self._member, self.file.path)

    def end_of(self, node: Node) -> int:
        if node.end is not None:
            return node.end
        known = self._index.containers
        # Inner containers are finished first, so that 500 levels of large ones take no recursion.
        unfinished = [] if node.start in known else [self.runs(node)]
        while unfinished:
            if (run := next(unfinished[-1], None)) is None:
                unfinished.pop()
            elif run.large and run.large[1].start not in known:
                unfinished.append(self.runs(run.large[1]))
        return known[node.start][1]

    def length(self, node: Node) -> int:
        return sum(run.length for run in self.runs(node))

    def position(self, offset: int) -> tuple[int, int]:
        line, column = position_of(self.file, offset, self._newline)
        return self._line + line - 1, column

    def source(self, node: Node) -> str:
        size = self.end_of(node) - node.start
        self._require_holdable(size)
        return self.file.read_at(node.start, size).decode()

    def value(self, node: Node) -> Any:
        return self._parse(self.source(node), node.start, node.depth)

    def items(self, array: Node) -> Iterator[Any]:
        """Yield the values in an array, parsing a window of them at a time."""
        for run in self.runs(array):
            if run.large:
                yield self.value(run.large[1])
            else:
                yield from self._parse(f"[{self._bytes_of(run).decode()}\n]", run.start - 1, array.depth)

    def members(self, node: Node, skip: int = 0) -> Iterator[Member]:
        """Yield the keys (None in an array) and nodes in a container, after the first `skip`."""
        for run in self.runs(node):
            if skip < run.length:
                yield from islice(self._members_of(run, node), skip, None)
            skip = max(skip - run.length, 0)

    def runs(self, node: Node) -> Iterator[Run]:
        return (run for run, _ in self._runs_with_raws(node))

    def next_token(self, at: int) -> tuple[int, bytes]:
        """Return the next byte that is no space or comment, and its offset."""
        size = 64
        while True:
            data = self.file.read_at(at, size)
            first = skip_space(data, 0)
            if data.startswith((b"/", b"`"), first):
                first = skip_space(blanked(data), 0)
            if first < len(data) - 2 or len(data) < size:
                return at + first, data[first : first + 1]
            self._require_holdable(size)
            size *= 8

    def _member(self, node: Node, token: str) -> Node:
        if not node.is_container:
            raise Missing.inside()
        if node.opener == b"[":
            index = index_of(token)
            if index is not None and index < 0:
                index += self.length(node)
            if index is not None and index >= 0 and (found := next(self.members(node, index), None)):
                return found[1]
            raise Missing.index(self.length(node))
        if child := self._last_under(node, token):
            return child
        raise Missing.key(token, (key for key, _ in self.members(node)), self.length(node))

    def _last_under(self, node: Node, key: str) -> Node | None:
        """Of a repeated key the last counts, as it does for every parser."""
        found: Node | None = None
        try:
            for run, raws in self._runs_with_raws(node):
                if self._may_hold(run, raws, key):
                    found = dict(self._members_of(run, node)).get(key) or found
                if found and (self.file.known_size or 0) > WHOLE_FILE_BYTES:
                    break
            else:
                return found
            cause = f"the file is over {size_text(WHOLE_FILE_BYTES)}."
        except LookError as error:
            # What comes before the fault in a cut file is still worth having.
            if error.kind != "bad_format" or not found:
                raise
            cause = error.message
        warn_once(self.warnings, "A later key of the same name was not looked for", f", since {cause[:-1]}")
        return found

    def _may_hold(self, run: Run, raws: Raws | None, key: str) -> bool:
        # Blanking alters escapes of surrogates, so the keys of a batch may not show one that has them.
        if run.large or (self._index.loose and not key.isascii()):
            return True
        if raws is None:
            data = self._bytes_of(run)
            if b"\\" not in data and key.encode("utf-8", "replace") not in data:
                return False
            raws = split(self._structure(data + b"}")[:-1], b"{")
        return key in raws

    def _members_of(self, run: Run, parent: Node) -> Iterable[Member]:
        if run.large:
            return [run.large]
        found = self._written_members(run, parent)
        return found if parent.opener == b"[" else dict(found).items()

    def _written_members(self, run: Run, parent: Node) -> Iterator[Member]:
        data = self._bytes_of(run) + CLOSERS[parent.opener]
        for step in steps(self._structure(data), parent.opener, True):
            assert step.end is not None
            opener = data[step.start : step.start + 1]
            node = Node(run.start + step.start, run.start + step.end, opener, parent.depth + 1)
            yield self._key(data, step.key, run.start), node

    def _runs_with_raws(self, node: Node) -> Iterator[tuple[Run, Raws | None]]:
        if known := self._index.containers.get(node.start):
            for run in known[0]:
                checkpoint("scanning JSON", run.start, self.file.known_size)
                yield run, None
            return
        if node.depth >= DATA_DEPTH:
            raise too_deep(self.file.path)
        runs: list[Run] = []
        keys: set[str] = set()
        at, separator = node.start, b","
        try:
            while separator == b",":
                run, raws = self._next_run(node, at + 1, not runs or runs[-1].length >= _FEW_MEMBERS)
                if run.length:
                    self._check(node, raws, keys)
                    runs.append(run)
                    yield run, raws
                at, separator = self.next_token(self.end_of(run.large[1]) if run.large else run.end or 0)
        except RecursionError:
            raise too_deep(self.file.path) from None
        if separator != CLOSERS[node.opener]:
            cause = f"expected ',' or '{CLOSERS[node.opener].decode()}'"
            raise self._malformed(at, cause if separator else "it ends too early")
        if node.depth == 0 and (after := self.next_token(at + 1))[1]:
            raise self._malformed(after[0], SEVERAL_VALUES)
        if node.end is None:
            self._index.containers[node.start] = (runs, at + 1)

    def _check(self, node: Node, raws: Raws, earlier: set[str]) -> None:
        """Refuse members that nest too deeply, and notice a key that an earlier run had."""
        if nests_past(raws.values() if isinstance(raws, dict) else raws, DATA_DEPTH - node.depth - 1):
            raise too_deep(self.file.path)
        if isinstance(raws, dict):
            if again := earlier.intersection(raws):
                self._index.repeated = shortened(min(again), 60)
            if len(earlier) < _REMEMBERED_KEYS:
                earlier.update(raws)

    def _next_run(self, node: Node, at: int, many: bool) -> tuple[Run, Raws]:
        size = WINDOW if node.end is None else min(WINDOW, node.end - at + 1)
        while True:
            checkpoint("scanning JSON", at, self.file.known_size)
            data, loose = self.file.read_at(at, size), self._index.loose
            window, final = self._structure(data), len(data) < size
            if not final:
                window = window.rstrip(b"/`")  # the start of a comment, perhaps
            try:
                if many and (taken := batch(window, node.opener)):
                    return Run(at, at + taken[0], len(taken[1])), taken[1]
                if stepped := self._stepped_run(node, at, data, window, final):
                    return stepped
                if final:
                    raise Fault(len(data), "it ends too early")
                self._require_holdable(size)
                size, many = size * 4, False
            except Fault as fault:
                if loose:
                    raise self._malformed(at + fault.at, fault.cause) from None
                self._index.loose = True

    def _stepped_run(
        self, node: Node, at: int, data: bytes, window: bytes, final: bool
    ) -> tuple[Run, Raws] | None:
        found = list(steps(window, node.opener, final))
        if whole := [step for step in found if step.end is not None]:
            raws: Raws = [window[step.start : step.end] for step in whole]
            if node.opener == b"{":
                raws = dict(zip((self._key(data, step.key, at) for step in whole), raws, strict=True))
            return Run(at, at + whole[-1].separator, len(raws)), raws
        if found and (opener := window[found[0].start : found[0].start + 1]) in CLOSERS:
            child = Node(at + found[0].start, None, opener, node.depth + 1)
            key = self._key(data, found[0].key, at)
            return Run(at, None, 1, (key, child)), [] if key is None else {key: b""}
        first = skip_space(window, 0)
        return (Run(at, at + first, 0), []) if window.startswith(CLOSERS[node.opener], first) else None

    def _structure(self, data: bytes) -> bytes:
        """Return bytes of the same layout that a strict parser accepts."""
        return _SURROGATE.sub(rb"\\u00", blanked(data, constants=True)) if self._index.loose else data

    def _bytes_of(self, run: Run) -> bytes:
        assert run.end is not None
        return self.file.read_at(run.start, run.end - run.start)

    def _key(self, data: bytes, key: slice | None, base: int) -> str | None:
        if key is None:
            return None
        try:
            return str(json.loads(data[key].decode()))
        except ValueError:
            raise self._malformed(
                base + key.start, "a key holds a control character or a bad escape"
            ) from None

    def _parse(self, source: str, start: int, depth: int) -> Any:
        try:
            return parse_json(source, self.file.path, self.warnings, above=depth)
        except LookError as error:
            if error.kind != "bad_format":
                raise
        # Counting the lines above is worth it only for an error.
        line, column = self.position(start)
        return parse_json(" " * (column - 1) + source, self.file.path, self.warnings, line, depth)

    def _require_holdable(self, size: int) -> None:
        if size > WHOLE_FILE_BYTES:
            limit = size_text(WHOLE_FILE_BYTES)
            raise LookError(
                "too_large", f"{self.file.path} has a value over the limit of {limit}. Read it as text."
            )

    def _malformed(self, offset: int, cause: str) -> LookError:
        return malformed(self.file.path, "JSON", *self.position(offset), cause)
