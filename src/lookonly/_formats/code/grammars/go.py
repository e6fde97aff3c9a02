"""Go."""

import tree_sitter_go
from tree_sitter import Node

from lookonly._formats.code.grammar import (
    Definition,
    Grammar,
    Kind,
    child_of,
    field_text,
    plain,
    text_of,
    types,
)


def _method(node: Node) -> Definition:
    receiver = child_of(node.child_by_field_name("receiver"), "parameter_declaration")
    owner = field_text(receiver, "type").lstrip("(* ").partition("[")[0].rstrip(")") if receiver else ""
    name = ".".join(filter(None, (owner, field_text(node, "name"))))
    return Definition(name, "function", node.child_by_field_name("body"))


def _type(node: Node) -> Definition:
    shape = child_of(node, "struct_type", "interface_type")
    return Definition(field_text(node, "name"), "type", child_of(shape, "field_declaration_list") or shape)


def _value(node: Node) -> Definition | None:
    names = [name for name in map(text_of, node.children_by_field_name("name")) if name not in ("_", ",")]
    kind: Kind = "field" if node.type == "field_declaration" else "value"
    return Definition(names[0], kind, aliases=names[1:]) if names else None


GO = Grammar(
    tree_sitter_go.language,
    {
        **plain("function", "function_declaration method_elem"),
        **plain("type", "type_alias"),
        "field_declaration": _value,
        "method_declaration": _method,
        "type_spec": _type,
        "const_spec": _value,
        "var_spec": _value,
    },
    through=types("statement_list"),
    wrappers=types("type_declaration const_declaration var_declaration var_spec_list"),
)
