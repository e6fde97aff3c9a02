"""The worker's side of an outline: finds a source file's definitions in its syntax tree."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from lookonly._formats.code.grammar import Definition
from lookonly._formats.code.source import Source

if TYPE_CHECKING:
    from tree_sitter import Node

_DEEPEST = 300

Described = tuple[str, str, int, int]
"""A definition's name, signature, first line and last line."""


class Symbol(NamedTuple):
    """A definition in its place.

    Attributes:
        name: Qualified by the definitions around it.
        node: All of it, with any `export` or decorator that wraps it.
        depth: How many definitions it lies in.
        is_listed: False for a field, an alias, and what a function holds in a grammar that does not nest.
    """

    name: str
    definition: Definition
    node: "Node"
    depth: int
    is_listed: bool = True


class _Scope(NamedTuple):
    prefix: str = ""
    depth: int = 0
    is_local: bool = False
    is_listed: bool = True


def list_symbols(language: str, text: str) -> tuple[list[Described], list[int]]:
    """Return the definitions, and the lines that do not parse."""
    source = parse(language, text)
    return [_described(source, each) for each in symbols_of(source)], source.unparsed_lines()


def symbols_named(language: str, text: str, word: str) -> tuple[list[Described], list[bool]]:
    """Return the definitions whose names end in a word, and whether each is a field.

    Those that an outline lists come first, so that a repeated name is numbered as it is there.
    """
    source = parse(language, text)
    named = [
        each
        for each in sorted(symbols_of(source, unlisted=True), key=lambda each: not each.is_listed)
        if each.name.rpartition(".")[2].lstrip("#") == word.lstrip("#")
        and each.definition.kind not in ("group", "label")
    ]
    return [_described(source, each) for each in named], [each.definition.kind == "field" for each in named]


def _described(source: Source, symbol: Symbol) -> Described:
    return symbol.name, source.signature(symbol.node, symbol.definition), *source.lines_of(symbol.node)


def top_level_names(files: list[tuple[str, str]]) -> list[list[str]]:
    """Return the names that each (language, text) defines, those that say most about the file first."""
    return [_ranked_names(parse(*file)) for file in files]


def parse(language: str, text: str) -> Source:
    source = Source(language, text.encode("utf-8", "replace"))
    mended = source.mended()
    return mended if mended is not None and _well_placed(mended) >= _well_placed(source) else source


def _well_placed(source: Source) -> int:
    """Count the definitions that are indented as their nesting would have it."""
    margins: list[int] = []
    count = 0
    for symbol in symbols_of(source):
        margins[symbol.depth :] = [symbol.node.start_point[1]]
        if symbol.depth:
            count += margins[-1] > margins[-2]
        else:
            count += symbol.definition.kind != "value" or not margins[-1]
    return count


def symbols_of(source: Source, *, members: bool = True, unlisted: bool = False) -> list[Symbol]:
    """Return the definitions in order, outer before inner."""
    found = list(_Walk(source, members, unlisted).visit(source.root, _Scope(), None, 0))
    # A variable, unlike a constant, is listed only where it is first bound,
    # and a forward declaration yields to its definition.
    defined = {each.name for each in found if each.definition.body and each.is_listed}
    bound: set[str] = set()
    kept = []
    for symbol in found:
        if symbol.definition.kind == "value" and symbol.name.islower() and symbol.is_listed:
            if symbol.name in bound:
                symbol = symbol._replace(definition=symbol.definition._replace(kind="field"), is_listed=False)
            bound.add(symbol.name)
        elif symbol.name in defined and _is_prototype(symbol):
            continue
        kept.append(symbol)
    return [each for each in kept if unlisted or each.is_listed]


def _is_prototype(symbol: Symbol) -> bool:
    return symbol.node.type == "declaration" and not symbol.depth and symbol.definition.body is None


def _ranked_names(source: Source) -> list[str]:
    symbols = symbols_of(source, members=False)
    # A file that is one module, as most in Ruby are, is better told by what the module holds.
    if len(symbols) == 1 and symbols[0].node.type in ("module", "mod_item"):
        symbols = [each for each in symbols_of(source) if each.depth == 1] or symbols
    owners = {each.name for each in symbols if each.definition.kind != "value"}

    def rank(symbol: Symbol) -> tuple[bool, bool, bool]:
        kind = symbol.definition.kind
        return symbol.name.startswith("_"), kind == "value", kind != "type" and "." in symbol.name

    return list(
        dict.fromkeys(
            each.name
            for each in sorted(symbols, key=rank)
            if (each.definition.owner or each.name.rpartition(".")[0]) not in owners
        )
    )


class _Walk:
    """Visits declarations and the statements that can hold them, never expressions at large."""

    def __init__(self, source: Source, members: bool, unlisted: bool) -> None:
        self._grammar = source.grammar
        self._members = members
        self._unlisted = unlisted
        self._through = source.grammar.through | source.grammar.wrappers | source.grammar.closures | {"ERROR"}

    def visit(self, parent: "Node", scope: _Scope, wrapper: "Node | None", level: int) -> Iterator[Symbol]:
        rules = self._grammar.rules
        nodes = [each for each in parent.named_children if each.type in rules or each.type in self._through]
        for node in nodes if level < _DEEPEST else ():
            whole = wrapper if wrapper is not None and len(nodes) == 1 else node
            definition = rules[node.type](node) if node.type in rules else None
            if definition is not None and definition.name:
                yield from self._define(definition, whole, scope, level)
            elif node.type in self._grammar.closures:
                yield from self.visit(node, scope._replace(is_local=True), None, level + 1)
            elif node.type in self._through:
                inner = whole if node.type in self._grammar.wrappers else None
                yield from self.visit(node, scope, inner, level + 1)

    def _define(self, definition: Definition, node: "Node", scope: _Scope, level: int) -> Iterator[Symbol]:
        kind = definition.kind
        if kind in ("value", "field") and scope.is_local:
            return
        # Inside `function Cart`, `Cart.prototype.add` has said its owner already.
        stands_alone = kind in ("group", "label") or (
            scope.is_local and definition.name.startswith(scope.prefix)
        )
        name = definition.name if stands_alone else scope.prefix + definition.name
        yield Symbol(name, definition, node, scope.depth, scope.is_listed and kind != "field")
        for alias in definition.aliases:
            yield Symbol(scope.prefix + alias, definition, node, scope.depth, is_listed=False)
        if kind in ("value", "field"):
            return
        is_local = kind in ("function", "label")
        is_listed = scope.is_listed and (self._grammar.nests or not is_local)
        if self._members and definition.body and (is_listed or self._unlisted):
            owner = definition.owner if kind in ("group", "label") else definition.name
            prefix = f"{scope.prefix}{owner}." if owner else scope.prefix
            yield from self.visit(
                definition.body, _Scope(prefix, scope.depth + 1, is_local, is_listed), None, level + 1
            )
