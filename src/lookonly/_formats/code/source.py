"""A parsed source file, and where the text of a definition begins and ends. Runs in the worker."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from lookonly._core.limits import MB
from lookonly._core.wording import shortened
from lookonly._formats.code.grammar import Definition, Grammar
from lookonly._formats.code.mending import mend

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

# For each language, the grammars to try in turn, as module and name in `grammars`.
_GRAMMARS = {
    "Python": ("python.PYTHON",),
    "JavaScript": ("javascript.JAVASCRIPT", "javascript.TSX"),  # TSX reads most of Flow's annotations
    "TypeScript": ("javascript.TYPESCRIPT",),
    "TSX": ("javascript.TSX",),
    "Go": ("go.GO",),
    "Rust": ("rust.RUST",),
    "Java": ("java.JAVA",),
    "C": ("c.C",),
    "C/C++ header": ("c.C", "c.CPP"),
    "C++": ("c.CPP",),
    "C#": ("csharp.CSHARP",),
    "Ruby": ("ruby.RUBY",),
    "PHP": ("php.PHP",),
    "Kotlin": ("kotlin.KOTLIN",),
    "Swift": ("swift.SWIFT",),
    "shell": ("shell.SHELL",),
}
_COMMENTS = {"comment", "line_comment", "block_comment", "multiline_comment", "documentation_comment"}
_ANNOTATIONS = {"annotation", "marker_annotation", "attribute_item", "attribute_list", "decorator"}
_SIGNATURE_CHARACTERS = 240
_VALUE_CHARACTERS = 80
_ANNOTATION_CHARACTERS = 48
_LARGEST_MENDED = MB
_HEAD_BYTES = 8000
_DOC_COMMENT = re.compile(rb"/\*\*\s")
_CPP_SIGN = re.compile(rb"(?m)^[ \t]*(?:namespace \w|class \w|template ?<|using \w.*;)|\bstd::")
_BLANK_LINE = re.compile(rb"\n[ \t]*\n")


class Source:
    """The best tree that a language's grammars and repairs give.

    Attributes:
        data: The text as UTF-8, which the tree's offsets count.
        root: The tree, which may be of a repaired copy.
    """

    def __init__(self, language: str, data: bytes, mended_at: Sequence[int] = ()) -> None:
        # Kotlin's scanner never returns from an annotation that runs to the very end.
        self.data = data if data.endswith(b"\n") else data + b"\n"
        self._language = language
        self._mended_at = mended_at
        least = None
        for grammar, parser, parsed in _readings(language, self.data):
            root = parser.parse(parsed).root_node
            faults = _faults(root)
            damage = sum(each.end_byte - each.start_byte + 20 for each in faults)
            if least is None or damage < least:
                least = damage
                self.grammar, self._parser, self._parsed = grammar, parser, parsed
                self.root, self._faults = root, faults
            if not damage:
                break

    def unparsed_lines(self) -> list[int]:
        return sorted({*self._mended_at, *(each.start_point[0] + 1 for each in self._faults)})

    def mended(self) -> "Source | None":
        """Return a copy without the lines that fail, if they may have derailed the parser."""
        if len(self.data) > _LARGEST_MENDED or not any(map(_may_derail, self._faults)):
            return None
        data, lines = mend(
            self._parsed, self.grammar, lambda code: not self._parser.parse(code).root_node.has_error
        )
        return Source(self._language, data, lines)

    def lines_of(self, node: "Node") -> tuple[int, int]:
        """Return the first and last line of a definition, with the comments and annotations above it."""
        first = node.start_point[0] + 1
        before = self.data.count(b"\n", self.start_of(node), node.start_byte)
        return first - before, first + self.data.count(b"\n", node.start_byte, self.end_of(node))

    def start_of(self, node: "Node") -> int:
        """Return the offset of the first comment or annotation that leads up to a definition."""
        start = node.start_byte
        while (above := self._leader(start)) is not None:
            start = above.start_byte
            if _DOC_COMMENT.match(self.data, start) and _BLANK_LINE.search(
                self.data, self._end_of_text(start), start
            ):
                break
        return start

    def end_of(self, node: "Node") -> int:
        return max(self._end_of_text(node.end_byte), node.start_byte)

    def line_start(self, offset: int) -> int:
        """Return where the line begins if no code stands before `offset` on it, else `offset`."""
        end = self._end_of_text(offset)
        found = self._parsed.rfind(b"\n", end, offset) + 1
        return found if found or not end else offset

    def signature(self, node: "Node", definition: Definition) -> str:
        """Return what stands before a definition's body, on one line and without comments."""
        start, body = self.line_start(node.start_byte), definition.body
        end = min(_end_of_head(body) if body else node.end_byte, start + _HEAD_BYTES)
        pieces = []
        if re.search(rb"[@#]|/[/*]|^\s*\[", self.data[start:end]):
            for aside in _asides(node, end):
                pieces.append(self._words(start, aside.start_byte))
                if aside.type in _ANNOTATIONS:
                    pieces.append(
                        shortened(self._words(aside.start_byte, aside.end_byte), _ANNOTATION_CHARACTERS)
                    )
                start = aside.end_byte
        head = " ".join(filter(None, [*pieces, self._words(start, end)]))
        head = re.sub(r"(?<=[(\[]) |,? (?=[)\]])", "", head).rstrip(" :;,{").removesuffix(" =")
        head = "".join(filter(str.isprintable, head)) if not head.isprintable() else head
        return shortened(head, _VALUE_CHARACTERS if definition.kind == "value" else _SIGNATURE_CHARACTERS)

    def _words(self, start: int, end: int) -> str:
        return " ".join(self.data[start:end].decode("utf-8", "replace").split())

    def _end_of_text(self, offset: int) -> int:
        while offset and self._parsed[offset - 1] in b" \t\n":
            offset -= 1
        return offset

    def _leader(self, start: int) -> "Node | None":
        """Return the comment or annotation that ends just above `start` and has its lines to itself."""
        end = self._end_of_text(start)
        is_apart = _BLANK_LINE.search(self.data, end, start) is not None
        if not end or (is_apart and not self.data.endswith(b"*/", 0, end)):
            return None
        node = self.root.descendant_for_byte_range(end - 1, end)
        while node is not None and node.type not in _COMMENTS and node.type not in _ANNOTATIONS:
            node = node.parent if node.end_byte <= start and node.type not in ("{", "}", ";") else None
        if node is None or node.end_byte > start or self.data.startswith((b"#!", b"//!"), node.start_byte):
            return None
        # A doc comment may stand a line apart, but one that opens the file is about the file.
        if is_apart and not (node.start_byte > 8 and _DOC_COMMENT.match(self.data, node.start_byte)):
            return None
        line = self.line_start(node.start_byte)
        return node if node.type in _ANNOTATIONS or not line or self.data[line - 1] == ord("\n") else None


def _readings(language: str, data: bytes) -> "Iterator[tuple[Grammar, Parser, bytes]]":
    if language == "C/C++ header" and _CPP_SIGN.search(data):
        language = "C++"
    for name in _GRAMMARS[language]:
        grammar, parser = _load(name)
        source = grammar.prepare(data)
        yield grammar, parser, source
        for repair in grammar.repairs:
            if (repaired := repair(source)) != source:
                source = repaired
                yield grammar, parser, source


@cache
def _load(name: str) -> "tuple[Grammar, Parser]":
    from tree_sitter import Language, Parser

    module, _, constant = name.partition(".")
    grammar: Grammar = getattr(import_module(f"lookonly._formats.code.grammars.{module}"), constant)
    return grammar, Parser(Language(grammar.language()))


def _faults(root: "Node") -> "list[Node]":
    """Return the outermost stretches that the parser skipped, and the tokens that it had to imagine."""
    faults, pending = [], [root] if root.has_error else []
    while pending:
        node = pending.pop()
        if node.is_error or node.is_missing:
            faults.append(node)
        else:
            pending += [child for child in node.children if child.has_error]
    return faults


def _may_derail(fault: "Node") -> bool:
    if fault.is_missing:
        return fault.type != ";"
    return (
        fault.end_point[0] > fault.start_point[0]
        or re.search(rb'[{}"]|^[<=>]+$', fault.text or b"") is not None
    )


def _end_of_head(body: "Node") -> int:
    """C++ puts initializers before a body, and Go counts the word `interface` to one."""
    if body.type == "interface_type":
        return body.children[0].end_byte
    before = body.prev_named_sibling if body.type == "compound_statement" else None
    return before.start_byte if before and before.type == "field_initializer_list" else body.start_byte


def _asides(node: "Node", end: int) -> "Iterator[Node]":
    """Yield the comments and annotations in a node that lie before `end`."""
    pending = [node]
    while pending:
        node = pending.pop()
        if node.type in _COMMENTS or node.type in _ANNOTATIONS:
            yield node
        else:
            pending += [child for child in reversed(node.named_children) if child.start_byte < end]
