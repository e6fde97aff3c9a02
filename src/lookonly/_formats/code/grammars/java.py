"""Java."""

import tree_sitter_java
from tree_sitter import Node

from lookonly._formats.code.grammar import Definition, Grammar, child_of, field_text, plain, types


def _variable(node: Node) -> Definition | None:
    modifiers = child_of(node, "modifiers")
    names = [field_text(each, "name") for each in node.children_by_field_name("declarator")]
    is_constant = node.type == "constant_declaration" or (
        child_of(modifiers, "static") and child_of(modifiers, "final")
    )
    return Definition(names[0], "value" if is_constant else "field", aliases=names[1:]) if names else None


JAVA = Grammar(
    tree_sitter_java.language,
    {
        **plain(
            "type",
            "class_declaration interface_declaration enum_declaration record_declaration "
            "annotation_type_declaration",
        ),
        **plain(
            "function",
            "method_declaration constructor_declaration compact_constructor_declaration "
            "annotation_type_element_declaration",
        ),
        **plain("field", "enum_constant"),
        "field_declaration": _variable,
        "constant_declaration": _variable,
    },
    through=types("enum_body_declarations"),
)
