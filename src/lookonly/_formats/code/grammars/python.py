"""Python."""

import tree_sitter_python
from tree_sitter import Node

from lookonly._formats.code.grammar import Definition, Grammar, plain, text_of, types


def _variable(node: Node) -> Definition | None:
    target = node.child_by_field_name("left")
    if target is None or target.type != "identifier":
        return None
    return Definition(text_of(target), "field" if _is_in_class(node) else "value")


def _is_in_class(node: Node) -> bool:
    above = node.parent if node.start_point[1] else None
    while above is not None and above.type not in ("class_definition", "function_definition"):
        above = above.parent
    return above is not None and above.type == "class_definition"


def _alias(node: Node) -> Definition:
    return Definition(text_of(node.named_children[0]).partition("[")[0], "value")


PYTHON = Grammar(
    tree_sitter_python.language,
    {
        **plain("type", "class_definition"),
        **plain("function", "function_definition"),
        "assignment": _variable,
        "type_alias_statement": _alias,
    },
    through=types(
        "block if_statement elif_clause else_clause try_statement except_clause finally_clause "
        "with_statement for_statement while_statement match_statement case_clause"
    ),
    wrappers=types("decorated_definition expression_statement"),
    nests=True,
    closers=(),
    filler=b"pass",
)
