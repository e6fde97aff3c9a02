"""JavaScript, TypeScript and TSX."""

import re

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Node

from lookonly._formats.code.grammar import Definition, Grammar, field_text, plain, text_of, types

_FUNCTIONS = types("arrow_function function_expression generator_function")
_CASTS = types("as_expression satisfies_expression parenthesized_expression type_cast_expression")
_IMPORT = re.compile(rb"(?:await |\w+\()?(?:require|import)\(")
_PATH = re.compile(r"[\w$]+(?:\.[\w$]+){0,5}")
_VARIANCE = re.compile(rb"((?:[<,]|\*/)\s*)((?:in out|in|out) )(?=[A-Z_$])")
_EXPORTS = re.compile(r"^(?:module\.)?exports\.|^this\.|\.prototype(?=\.|$)")


def _bound(name: str, value: Node | None) -> Definition:
    """What a name is, given the value that it is bound to."""
    while value is not None and value.type in _CASTS and value.named_child_count:
        value = value.named_children[0]
    if value is not None and value.type == "call_expression":
        value = _wrapped_function(value) or value
    if value is None:
        return Definition(name, "value")
    if value.type in _FUNCTIONS:
        return Definition(name, "function", value.child_by_field_name("body"))
    if value.type == "class":
        return Definition(name, "type", value.child_by_field_name("body"))
    if value.type == "object" and any(map(_is_method, value.named_children)):
        return Definition(name, "type", value)
    return Definition(name, "value")


def _wrapped_function(call: Node) -> Node | None:
    """Return the function in `memo(() => …)` or `(function () {…})()`, but not in `items.map(x => …)`."""
    callee = call.child_by_field_name("function")
    if callee is not None and callee.type in _FUNCTIONS:
        return callee
    if callee is not None and callee.type == "parenthesized_expression":
        return next((each for each in callee.named_children if each.type in _FUNCTIONS), None)
    if callee is None or not (callee.type == "identifier" or text_of(callee).startswith("React.")):
        return None
    return next((each for each in _arguments(call) if each.type in _FUNCTIONS), None)


def _arguments(call: Node) -> list[Node]:
    arguments = call.child_by_field_name("arguments")
    return [] if arguments is None else arguments.named_children


def _is_method(member: Node) -> bool:
    value = member.child_by_field_name("value")
    return member.type == "method_definition" or (value is not None and value.type in _FUNCTIONS)


def _variable(node: Node) -> Definition | None:
    name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
    if name is None or name.type != "identifier":
        return None
    if value is not None and value.end_byte - value.start_byte < 300 and _IMPORT.match(value.text or b""):
        return None
    return _bound(text_of(name), value)


def _member(node: Node) -> Definition | None:
    """A field or property is listed if it holds code."""
    name = field_text(node, "name") or field_text(node, "property") or field_text(node, "key")
    found = _bound(name.strip("'\""), node.child_by_field_name("value"))
    return found if found.kind != "value" else found._replace(kind="field")


def _assignment(node: Node) -> Definition | None:
    target, value = field_text(node, "left"), node.child_by_field_name("right")
    aliases = []
    while value is not None and value.type == "assignment_expression":
        aliases.append(_EXPORTS.sub("", field_text(value, "left")))
        value = value.child_by_field_name("right")
    if not _PATH.fullmatch(target):
        return None
    if target == "module.exports" and value is not None:
        target = field_text(value, "name") or target
    found = _bound(_EXPORTS.sub("", target), value)
    return found._replace(aliases=[*filter(_PATH.fullmatch, aliases)]) if found.kind != "value" else None


def _default_export(node: Node) -> Definition | None:
    value = node.child_by_field_name("value")
    if value is None or value.type == "identifier":
        return None
    return _bound(field_text(value, "name") or "default", value)


def _titled_call(node: Node) -> Definition | None:
    """A test or a route: `it("adds", () => …)`, `app.get("/users", (request) => …)`."""
    arguments = _arguments(node)
    if len(arguments) < 2 or arguments[0].type not in ("string", "template_string"):
        return None
    action = next((each for each in arguments if each.type in _FUNCTIONS), None)
    callee = _PATH.match(field_text(node, "function"))
    if action is None or callee is None:
        return None
    title = text_of(arguments[0])[1:-1]
    return Definition(f"{callee[0]} {title}", "label", action.child_by_field_name("body"))


def _namespace(node: Node) -> Definition:
    name, body = field_text(node, "name"), node.child_by_field_name("body")
    if name.startswith(("'", '"')):
        return Definition(f"module {name[1:-1]}", "group", body)
    return Definition(name, "type", body)


def _without_variance(source: bytes) -> bytes:
    """The grammar does not know `in` and `out` before a type parameter."""
    return _VARIANCE.sub(lambda found: found[1] + b" " * len(found[2]), source)


JAVASCRIPT = Grammar(
    tree_sitter_javascript.language,
    {
        **plain(
            "type",
            "class_declaration abstract_class_declaration interface_declaration enum_declaration",
        ),
        **plain(
            "function",
            "function_declaration generator_function_declaration function_signature method_definition "
            "method_signature abstract_method_signature",
        ),
        **dict.fromkeys(("field_definition", "public_field_definition", "pair"), _member),
        **plain("field", "property_signature enum_assignment"),
        **dict.fromkeys(("internal_module", "module"), _namespace),
        "type_alias_declaration": lambda node: Definition(field_text(node, "name"), "value"),
        "variable_declarator": _variable,
        "assignment_expression": _assignment,
        "export_statement": _default_export,
        "call_expression": _titled_call,
    },
    # Calls and function expressions, because a script often wraps all of itself in one.
    through=types(
        "statement_block if_statement else_clause try_statement call_expression arguments member_expression "
        "parenthesized_expression unary_expression"
    ),
    wrappers=types(
        "export_statement ambient_declaration lexical_declaration variable_declaration expression_statement"
    ),
    closures=_FUNCTIONS,
    nests=True,
)
TYPESCRIPT = JAVASCRIPT._replace(
    language=tree_sitter_typescript.language_typescript, repairs=(_without_variance,)
)
TSX = TYPESCRIPT._replace(language=tree_sitter_typescript.language_tsx)
