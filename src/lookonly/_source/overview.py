"""A module or long class as its docstring and one line for each member."""

import ast
import copy
from collections.abc import Iterator

from lookonly._core.errors import LookError
from lookonly._core.paging import Row
from lookonly._core.wording import counted, shortened
from lookonly._source.members import member_names
from lookonly._source.resolver import Resolver
from lookonly._source.scope import Scope, decorators
from lookonly._source.script import Function
from lookonly._source.target import Target

_LONGEST_ANNOTATED = 160
_SHOWN_DECORATORS = ("property", "cached_property", "classmethod", "staticmethod", "abstractmethod")


def overview_rows(resolver: Resolver, owner: Target, symbol: str, start: int) -> Iterator[Row]:
    """Yield the opening lines under their own numbers, then each member under the name that reads it."""
    opening = _opening(resolver, owner)
    names = member_names(resolver, owner)
    if start > max(len(opening) + len(names), 1):
        size = counted(len(opening) + len(names), "entry", "entries")
        raise LookError("bad_argument", f"start is {start:,}, past the end of {symbol} ({size}).")
    for position, (number, line) in enumerate(opening[start - 1 :], start):
        yield Row(number, line, position)
    for position, name in enumerate(names, len(opening) + 1):
        if position >= start:
            yield Row(f"{symbol}.{name}", _describe_member(resolver, owner, name), position)


def _opening(resolver: Resolver, owner: Target) -> list[tuple[int, str]]:
    """Return the lines of a class statement's head and of the docstring."""
    script = owner.module and owner.module.script
    if owner.kind == "class":
        scope = owner.body
    elif owner.module and script:
        scope = resolver.scope(owner.module, script)
    else:
        return []
    node, script = scope.node, scope.script
    numbers = script.span(node.body[0]) if ast.get_docstring(node, clean=False) is not None else range(0)
    if isinstance(node, ast.ClassDef):
        end = numbers.stop or max(script.span(node.body[0]).start, node.lineno + 1)
        numbers = range(script.span(node).start, end)
    return [(number, script.lines[number - 1]) for number in numbers]


def _describe_member(resolver: Resolver, owner: Target, name: str) -> str:
    package = owner.module if owner.kind == "module" else None
    try:
        member = resolver.member(owner, name)
        if member is None:
            is_absent = package is None or name not in resolver.exports(package).names
            return "not defined for this Python or platform" if is_absent else "made at run time"
        origins = [note for note in member.notes if note.startswith("inherited")]
        return " · ".join(filter(None, (*_described(member), *origins[:1])))
    except LookError as error:
        return error.message


def _described(member: Target) -> tuple[str, ...]:
    if member.kind == "module" and member.module:
        return ("package" if member.module.folders else "module",)
    if member.scope is None:
        return ("compiled",)
    script, node = member.scope.script, member.nodes[0]
    if isinstance(node, ast.ClassDef):
        bases = ", ".join(map(ast.unparse, node.bases))
        return f"class {node.name}({bases})".removesuffix("()"), _summary(node)
    if isinstance(node, Function):
        return _function(member.scope, node)
    lines = script.span(node)
    first = script.lines[lines.start - 1].strip()
    return (shortened(f"{first} …" if len(lines) > 1 else first, 120),)


def _function(scope: Scope, node: Function) -> tuple[str, ...]:
    whole = scope.script.whole(node)
    if isinstance(whole, str):
        return (scope.script.lines[node.lineno - 1].strip(),)
    marks = "".join(f"@{name} " for name in decorators(node) if name in _SHOWN_DECORATORS)
    keyword = "def" if isinstance(node, ast.FunctionDef) else "async def"
    parameters = ast.unparse(whole.args)
    if len(parameters) > _LONGEST_ANNOTATED:
        bare = copy.deepcopy(whole.args)
        for each in ast.walk(bare):
            if isinstance(each, ast.arg):
                each.annotation = None
        parameters = ast.unparse(bare)
    returns = f" -> {ast.unparse(whole.returns)}" if whole.returns else ""
    return f"{marks}{keyword} {node.name}({parameters}){returns}", _summary(whole)


def _summary(node: ast.ClassDef | Function) -> str:
    paragraph = (ast.get_docstring(node) or "").strip().partition("\n\n")[0]
    return shortened(" ".join(paragraph.split()), 100)
