"""What the outliner must be told about a language."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Node

Kind = Literal["type", "function", "value", "group", "label", "field"]
"""A group adds members to a type (`impl`, `extension`). A label is a titled block, such as a test.
A field is a type's variable or case, or something as minor: no outline lists it, but its name reads it."""


class Definition(NamedTuple):
    """What a node defines.

    Attributes:
        name: Dotted if the node itself names an owner, as a Go method does.
        body: Where its signature ends and its members are.
        owner: For a group, the type that its members belong to.
        aliases: Its other names, which like fields are not listed.
    """

    name: str
    kind: Kind
    body: "Node | None" = None
    owner: str = ""
    aliases: Sequence[str] = ()


Rule = Callable[["Node"], Definition | None]


class Grammar(NamedTuple):
    """A tree-sitter grammar, and where its trees keep definitions.

    Attributes:
        language: Returns the compiled grammar.
        rules: By node type, what such a node defines, if anything.
        through: Nodes that define nothing themselves, but whose children may.
        wrappers: Such nodes that belong to the one definition in them, like `export` or `template`.
        closures: Such nodes that are functions without a name, whose variables are their own.
        nests: Whether definitions inside functions are worth listing.
        prepare: Rewrites what the grammar would misread, keeping the offset and line of every byte.
        repairs: Further such rewritings, to try in turn on source that does not parse.
        opening: What must come before any code.
        closers: What may end a block that was left open.
        filler: A statement to stand in for a broken one, where a block ends with its last statement.
    """

    language: Callable[[], object]
    rules: Mapping[str, Rule]
    through: frozenset[str] = frozenset()
    wrappers: frozenset[str] = frozenset()
    closures: frozenset[str] = frozenset()
    nests: bool = False
    prepare: Callable[[bytes], bytes] = bytes
    repairs: Sequence[Callable[[bytes], bytes]] = ()
    opening: bytes = b""
    closers: Sequence[bytes] = (b"}", b"};", b"})", b")")
    filler: bytes = b""


def types(names: str) -> frozenset[str]:
    return frozenset(names.split())


def plain(kind: Kind, names: str, called: str = "") -> dict[str, Rule]:
    """Make rules for the node types that have `name` and `body` fields, or that are always `called` so."""

    def rule(node: "Node") -> Definition | None:
        name = called or field_text(node, "name")
        return Definition(name, kind, node.child_by_field_name("body")) if name else None

    return dict.fromkeys(names.split(), rule)


def text_of(node: "Node | None") -> str:
    return "" if node is None else (node.text or b"").decode("utf-8", "replace")


def field_text(node: "Node", field: str) -> str:
    return text_of(node.child_by_field_name(field))


def child_of(node: "Node | None", *node_types: str) -> "Node | None":
    """Return the first child of one of these types."""
    return None if node is None else next((each for each in node.children if each.type in node_types), None)


def without_arguments(name: str) -> str:
    """Drop type arguments: `Map<K, V>::Entry` is `Map::Entry`."""
    if "<" not in name:
        return name
    kept, depth = [], 0
    for character in name.replace("->", ""):
        depth += character == "<"
        if not depth:
            kept.append(character)
        depth -= character == ">" and depth > 0
    return "".join(kept).strip()


def blanked(source: bytes) -> bytes:
    """Return spaces in place of all but the line ends."""
    return b"\n".join(b" " * len(line) for line in source.split(b"\n"))
