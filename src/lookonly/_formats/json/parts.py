"""A value in JSON text, as lines to read and as a sample to outline."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from lookonly._core.cache import CACHE
from lookonly._core.limits import MB
from lookonly._formats.json.scanner import Node, Scanner
from lookonly._formats.json.window import CLOSERS
from lookonly._fs import File, MemoryFile
from lookonly._text.utf8 import Stretch
from lookonly._views.trees.pointer import label
from lookonly._views.trees.rendering import json_text
from lookonly._views.trees.shape import MOST_KEYS, Sample, SomeItems, SomeKeys
from lookonly._views.trees.views import Excerpt, Shown
from lookonly._views.view import Lines, first_number

SAMPLED_BYTES = 2 * MB

_SHORT = 120  # bytes of a value that stays on one line
_LAID_OUT_IN_DEPTH = MB
_SAMPLED_ITEMS = 1000
_PREVIEWED_BYTES = 16 * 1024


def shown_value(scanner: Scanner, pointer: str, above: str = "") -> Shown:
    """Show a value as it is written, unless it is a long container on a single line."""
    node, pointer, (line, column), spans_lines, warnings = CACHE.get(
        (scanner.file.key, "JSON part", pointer), lambda: _located(scanner, pointer)
    )
    note = f"{label(above + pointer)}, from line {line}, column {column}"
    stretch = Stretch(scanner.file, node.start, node.end)
    if spans_lines or not node.is_container or stretch.size <= _SHORT:
        return Shown(Excerpt(stretch, line), note, line, warnings)
    note += "; pretty-printed below, under numbers of its own"
    return Shown(_Layout(scanner, node), note, line, warnings)


def shown_as_json(written: str, file: File, pointer: str, remark: str) -> Shown:
    """Show the JSON made of a parsed value that has no text of its own."""
    data = written.encode()
    scanner = Scanner(MemoryFile(data, file.path, file.name, (file.key, file.suffix, pointer, hash(data))))
    lines: Lines = Excerpt(scanner.file, 1)
    if len(data) > _SHORT and scanner.root().is_container:
        lines = _Layout(scanner, scanner.root()._replace(end=len(data)))
    return Shown(lines, f"{label(pointer)}, {remark}, numbered from 1", None)


def sampled_value(scanner: Scanner, pointer: str, above: str = "") -> Sample:
    node, pointer = scanner.find(pointer)
    notes = list(scanner.warnings)
    value = _sampled(scanner, node, SAMPLED_BYTES)
    if scanner.repeated_key is not None:
        key = json_text(scanner.repeated_key)
        notes.append(f"the key {key} is repeated, and may be counted and listed again; part takes the last")
    return Sample(value, above + pointer, notes)


def _sampled(scanner: Scanner, node: Node, allowance: int) -> Any:
    """Parse a value of up to `allowance` bytes, and about that much of a larger one."""
    if not node.is_container or scanner.end_of(node) - node.start <= max(allowance, _SHORT):
        return scanner.value(node)
    total = scanner.length(node)
    sample = SomeItems() if node.opener == b"[" else SomeKeys()
    sample.total = total
    if allowance <= _SHORT:
        return sample
    if isinstance(sample, SomeItems):
        for _, item in islice(scanner.members(node), _SAMPLED_ITEMS):
            size = scanner.end_of(item) - item.start
            if sample and size > allowance:
                break
            sample.append(_sampled(scanner, item, allowance * 3 // 4))
            allowance -= size
        return sample
    members = list(islice(scanner.members(node), MOST_KEYS))
    members += scanner.members(node, max(total - 1, MOST_KEYS))
    large = sum(scanner.end_of(each) - each.start > _SHORT for _, each in members)
    for key, each in members:
        sample[key] = _sampled(scanner, each, allowance * 3 // 4 // max(large, 1))
    sample.total -= len(members) - len(sample)
    return sample


def sampled_members(scanner: Scanner, pointer: str) -> Iterator[tuple[int | str, Any]]:
    for index, (key, node) in enumerate(scanner.members(scanner.find(pointer)[0])):
        yield index if key is None else key, _sampled(scanner, node, _PREVIEWED_BYTES)


def _located(scanner: Scanner, pointer: str) -> tuple[Node, str, tuple[int, int], bool, list[str]]:
    node, pointer = scanner.find(pointer)
    end = scanner.end_of(node)
    spans_lines = any(
        b"\n" in block or b"\r" in block for block in Stretch(scanner.file, node.start, end).blocks()
    )
    return node._replace(end=end), pointer, scanner.position(node.start), spans_lines, scanner.warnings


class _Layout:
    """A container with a member on each line. In one of modest size, long members are opened in turn."""

    def __init__(self, scanner: Scanner, node: Node) -> None:
        self._scanner = scanner
        self._node = node
        self._is_flat = scanner.end_of(node) - node.start > _LAID_OUT_IN_DEPTH

    def read(self, start: int = 1, column: int = 1) -> Iterator[tuple[int, str]]:
        start = first_number(self, start)
        for number, line in enumerate(self._lines(start), start):
            yield (
                number,
                line[column - 1 :] if isinstance(line, str) else next(Excerpt(line, 1).read(1, column))[1],
            )
            column = 1

    def count(self) -> int:
        return self._scanner.length(self._node) + 2 if self._is_flat else sum(1 for _ in self._lines(1))

    def _lines(self, start: int) -> Iterator[str | File]:
        node = self._node
        if not self._is_flat:
            return islice(self._opened(node, "", ""), start - 1, None)
        if start > self.count():
            return iter(())
        members = self._scanner.members(node, max(start - 2, 0))
        lines = (self._one_line(each, _lead("  ", key)) for key, each in members)
        return chain([node.opener.decode()] if start == 1 else [], lines, [CLOSERS[node.opener].decode()])

    def _opened(self, node: Node, indent: str, lead: str) -> Iterator[str | File]:
        yield lead + node.opener.decode()
        for key, each in self._scanner.members(node):
            if self._is_long(each):
                yield from self._opened(each, indent + "  ", _lead(indent + "  ", key))
            else:
                yield self._one_line(each, _lead(indent + "  ", key))
        yield indent + CLOSERS[node.opener].decode() + ("," if indent and self._comma_after(node) else "")

    def _is_long(self, node: Node) -> bool:
        """Whether to open it. An array of numbers reads better on one line, however long."""
        if not node.is_container or self._scanner.end_of(node) - node.start <= _SHORT:
            return False
        return bool(re.search(r'["\[{]', self._scanner.source(node)[1:]))

    def _one_line(self, node: Node, lead: str) -> str | File:
        end = self._comma_after(node) or self._scanner.end_of(node)
        line = Stretch(self._scanner.file, node.start, end, lead.encode())
        return line if line.size > MB else line.read_all().decode()

    def _comma_after(self, node: Node) -> int:
        """Return the offset past the comma that follows a member, or 0."""
        at, separator = self._scanner.next_token(self._scanner.end_of(node))
        return at + 1 if separator == b"," else 0


def _lead(indent: str, key: str | None) -> str:
    return indent if key is None else f"{indent}{json_text(key)}: "
