"""C and C++."""

import re

import tree_sitter_c
import tree_sitter_cpp
from tree_sitter import Node

from lookonly._formats.code.grammar import (
    Definition,
    Grammar,
    child_of,
    field_text,
    text_of,
    types,
    without_arguments,
)
from lookonly._formats.code.grammars.preprocessor import (
    first_branches,
    without_class_macros,
    without_stray_macros,
)

_RECORDS = ("struct_specifier", "union_specifier", "enum_specifier", "class_specifier")
_NESTING_DECLARATORS = types(
    "function_declarator pointer_declarator reference_declarator parenthesized_declarator array_declarator "
    "attributed_declarator init_declarator"
)


def _declared(node: Node) -> tuple[str, bool]:
    """Return the name that a declaration declares, and whether that is a function."""
    declarator, is_function = node.child_by_field_name("declarator"), False
    while declarator is not None and declarator.type in _NESTING_DECLARATORS:
        if declarator.type in ("function_declarator", "pointer_declarator", "array_declarator"):
            is_function = declarator.type == "function_declarator"
        inner = declarator.child_by_field_name("declarator")
        declarator = inner or next(iter(declarator.named_children), None)
    owner, word, operator = text_of(declarator).partition("operator")
    if word and re.match(r"\W", operator) and not owner[-1:].isalnum() and not owner.endswith("_"):
        name = operator.strip()
        name = name.partition("(")[0].strip() or "()"
        return _dotted(owner) + word + (f" {name}" if name[0].isalpha() else name), True
    return _dotted(text_of(declarator)), is_function


def _dotted(name: str) -> str:
    return ".".join(word.strip() for word in without_arguments(name).removeprefix("::").split("::"))


def _function(node: Node) -> Definition | None:
    name, is_function = _declared(node)
    body = node.child_by_field_name("body")
    if name in ("if", "for", "while", "switch", "catch"):
        return None
    if not is_function:
        return _record(node)
    if name.isupper() and node.child_by_field_name("type") is None:
        # A macro such as TEST(Suite, Name) is told from others of its name by its arguments.
        return Definition(" ".join(field_text(node, "declarator").split()), "function", body)
    return Definition(name, "function", body)


def _declaration(node: Node) -> Definition | None:
    name, is_function = _declared(node)
    if is_function:
        return Definition(name, "function")
    if record := _record(node):
        return record
    return Definition(name, "value" if node.type == "declaration" else "field")


def _record(node: Node) -> Definition | None:
    """A struct, union, enum or class with a body, standing alone or as a declaration's type."""
    record = node if node.type in _RECORDS else child_of(node, *_RECORDS)
    body = record.child_by_field_name("body") if record else None
    if record is None or body is None:
        return None
    return Definition(_dotted(field_text(record, "name")) or _declared(node)[0], "type", body)


def _typedef(node: Node) -> Definition:
    name, record = _declared(node)[0], _record(node)
    if record is None:
        return Definition(name, "type")
    return Definition(name, "type", record.body, aliases=[record.name] if record.name != name else [])


def _macro(node: Node) -> Definition | None:
    """A macro with no value, like an include guard, is not worth listing."""
    value = node.child_by_field_name("value")
    return Definition(field_text(node, "name"), "value" if value else "field")


C = Grammar(
    tree_sitter_c.language,
    {
        **dict.fromkeys(_RECORDS, _record),
        "function_definition": _function,
        "declaration": _declaration,
        "field_declaration": _declaration,
        "enumerator": lambda node: Definition(field_text(node, "name"), "field"),
        "type_definition": _typedef,
        "preproc_def": _macro,
        "preproc_function_def": _macro,
        "alias_declaration": lambda node: Definition(field_text(node, "name"), "value"),
        "concept_definition": lambda node: Definition(field_text(node, "name"), "value"),
    },
    through=types(
        "preproc_if preproc_ifdef preproc_elif preproc_elifdef preproc_else linkage_specification "
        "declaration_list namespace_definition function_definition compound_statement"
    ),
    wrappers=types("template_declaration"),
    prepare=without_class_macros,
    repairs=(without_stray_macros, first_branches),
)
CPP = C._replace(language=tree_sitter_cpp.language)
