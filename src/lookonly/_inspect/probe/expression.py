"""Parses the paths that name objects: dotted names with literal subscripts, and never a call."""

from __future__ import annotations

import ast
import re
from typing import Any, NamedTuple

MOST_CHARACTERS = 10_000

_STRING = r"""(?:'''(?:\\.|[^\\])*?'''|\"\"\"(?:\\.|[^\\])*?\"\"\"|'(?:\\.|[^\\'])*'|"(?:\\.|[^\\"])*")"""
_STRING_OR_MARK = rf"(?s){_STRING}|[][(){{}},]"
_FORM = "Write names, dots and literal subscripts, such as rows[-1].name or config['db']."


class BadExpression(ValueError):
    """The text is not a path. The message says why, and what a path looks like."""


class Step(NamedTuple):
    """One `.name` or `[key]` of a path."""

    is_attribute: bool
    key: Any
    """The attribute's name, or the subscript's value: a literal, a slice or a tuple of those."""
    text: str
    """As it was written, with its dot or brackets."""


def parse(text: str) -> tuple[str, list[Step]]:
    """Return the name that a path starts with, and its steps. Raises `BadExpression`."""
    if len(text) > MOST_CHARACTERS:
        raise BadExpression(f"an expression may have {MOST_CHARACTERS:,} characters, not {len(text):,}.")
    text = text.strip()
    root, at = _name_at(text, 0)
    steps = []
    while at < len(text):
        if text[at] == ".":
            name, at = _name_at(text, at + 1)
            steps.append(Step(True, name, f".{name}"))
        elif text[at] == "[":
            end = _subscript_end(text, at)
            steps.append(Step(False, _subscript(text[at:end]), text[at:end]))
            at = end
        elif text[at] == "(":
            raise BadExpression(f"{_quoted(text)} holds a call, and nothing is ever called. {_FORM}")
        elif text[at].isspace():
            at += 1
        else:
            raise BadExpression(f"{_quoted(text)} has {text[at]!r} at character {at + 1}. {_FORM}")
    return root, steps


def split_list(text: str) -> list[str]:
    """Split at the commas that are outside brackets and strings."""
    entries = []
    depth = begin = 0
    for token in re.finditer(_STRING_OR_MARK, text):
        mark = token[0]
        if mark in ("[", "(", "{"):
            depth += 1
        elif mark in ("]", ")", "}"):
            depth = max(depth - 1, 0)
        elif mark == "," and depth == 0:
            entries.append(text[begin : token.start()])
            begin = token.end()
    entries.append(text[begin:])
    return [entry.strip() for entry in entries]


def _name_at(text: str, at: int) -> tuple[str, int]:
    """Read a name, which may be a keyword: packages have modules called `async` and `lambda`."""
    while at < len(text) and text[at].isspace():
        at += 1
    end = at
    while end < len(text) and f"_{text[end]}".isidentifier():
        end += 1
    if not text[at:end].isidentifier():
        raise BadExpression(f"{_quoted(text)} needs a name at character {at + 1}. {_FORM}")
    return text[at:end], end


def _subscript_end(text: str, at: int) -> int:
    depth = 0
    for token in re.compile(_STRING_OR_MARK).finditer(text, at):
        depth += (token[0] == "[") - (token[0] == "]")
        if depth == 0:
            return token.end()
    raise BadExpression(f"{_quoted(text)} never closes the [ at character {at + 1}. {_FORM}")


def _subscript(text: str) -> Any:
    source = re.sub(rf"(?s)([A-Za-z]{{0,2}})({_STRING})", _without_unknown_escapes, text)
    try:
        tree = ast.parse(f"_{source}", mode="eval").body
        if any(isinstance(node, ast.Call) for node in ast.walk(tree)):
            raise BadExpression(f"{_quoted(text)} holds a call, and nothing is ever called. {_FORM}")
        if isinstance(tree, ast.Subscript) and isinstance(tree.value, ast.Name):
            return _literal(tree.slice)
    except BadExpression:
        raise
    except (SyntaxError, ValueError, TypeError, OverflowError, RecursionError, MemoryError):
        pass
    raise BadExpression(f"the subscript {_quoted(text)} is not a literal or a slice. {_FORM}")


def _literal(node: ast.expr | None) -> Any:
    if node is None:
        return None
    if isinstance(node, ast.Slice):
        return slice(_literal(node.lower), _literal(node.upper), _literal(node.step))
    if isinstance(node, ast.Tuple):
        return tuple(map(_literal, node.elts))
    return ast.literal_eval(node)


def _without_unknown_escapes(string: re.Match[str]) -> str:
    r"""Spell 'C:\dir' as 'C:\\dir', the same string, about which the compiler prints no warning."""
    prefix = string[1].lower()
    if "r" in prefix:
        return string[0]
    known = "\n\\'\"abfnrtvx01234567" + ("" if "b" in prefix else "NuU")
    return re.sub(r"(?s)\\(.)", lambda pair: pair[0] if pair[1] in known else "\\" + pair[0], string[0])


def _quoted(text: str) -> str:
    return repr(text if len(text) <= 120 else text[:119] + "…")
