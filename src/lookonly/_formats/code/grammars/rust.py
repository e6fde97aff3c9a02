"""Rust."""

import re

import tree_sitter_rust
from tree_sitter import Node

from lookonly._formats.code.grammar import (
    Definition,
    Grammar,
    child_of,
    field_text,
    plain,
    types,
    without_arguments,
)


def _impl(node: Node) -> Definition:
    target, trait = (without_arguments(field_text(node, field)) for field in ("type", "trait"))
    owner = re.sub(r"&(?:'\w+ )?|\b(?:mut|dyn) |\w+::", "", target)
    name = f"impl {trait.rpartition('::')[2]} for {owner}" if trait else f"impl {owner}"
    return Definition(name, "group", node.child_by_field_name("body"), owner)


def _macro(node: Node) -> Definition:
    return Definition(field_text(node, "name"), "function", child_of(node, "{", "(", "["))


def _open_conditional_macros(source: bytes) -> bytes:
    """What a macro holds is not parsed, and `cfg_io! { … }` holds items. An `extern` block does too."""
    return re.sub(rb"(?m)^cfg_(?!if!)\w{2,}!(?= \{)", lambda macro: b"extern".ljust(len(macro[0])), source)


RUST = Grammar(
    tree_sitter_rust.language,
    {
        **plain("type", "struct_item enum_item union_item trait_item mod_item"),
        **plain("function", "function_item function_signature_item"),
        **plain("value", "const_item static_item type_item associated_type"),
        **plain("field", "field_declaration enum_variant"),
        "impl_item": _impl,
        "macro_definition": _macro,
    },
    through=types("foreign_mod_item declaration_list"),
    prepare=_open_conditional_macros,
)
