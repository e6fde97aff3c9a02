"""The statements that bind each name in a module, class or function, and the branches that they lie in."""

import ast
from collections.abc import Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

from lookonly._core.properties import cached_property
from lookonly._source.modules import Module
from lookonly._source.script import Function, Script

Try = ast.Try | ast.TryStar


class Guard(NamedTuple):
    """A branch: the body of an `if` or `try` when `is_main`, else its `else` or `except`."""

    node: ast.If | Try
    is_main: bool

    @property
    def is_handler(self) -> bool:
        return not (self.is_main or isinstance(self.node, ast.If))


class Binding(NamedTuple):
    """One statement's binding of one name.

    Attributes:
        rank: Of two bindings that may both hold, the higher is taken.
        value: What is assigned, or the part of an import that names it.
    """

    rank: int
    node: ast.stmt
    value: ast.expr | ast.alias | None
    guards: tuple[Guard, ...]

    @property
    def is_star(self) -> bool:
        return isinstance(self.value, ast.alias) and self.value.name == "*"


_INDEXES: WeakKeyDictionary[ast.AST, dict[str, list[Binding]]] = WeakKeyDictionary()
"""Each body's bindings, for as long as its file stays in the cache."""


class Scope:
    """A module's, class's or function's body.

    Attributes:
        name: Its dotted name.
        outer: The scope that it lies in.
    """

    def __init__(
        self,
        name: str,
        module: Module,
        script: Script,
        node: ast.Module | ast.ClassDef | Function,
        outer: "Scope | None" = None,
    ) -> None:
        self.name = name
        self.module = module
        self.script = script
        self.node = node
        self.outer = outer
        self._inner: dict[ast.AST, Scope] = {}

    @cached_property
    def bindings(self) -> dict[str, list[Binding]]:
        """By name, lowest rank first. A star import is under "*", and `A.b = c` under "A.b"."""
        found = _INDEXES.get(self.node)
        if found is None:
            found = {}
            for rank, (node, guards) in enumerate(_statements(self.node.body, ())):
                for name, value in _bound_by(node):
                    found.setdefault(name, []).append(Binding(rank, node, value, guards))
            _INDEXES[self.node] = found
        return found

    def candidates(self, name: str, before: int | None = None) -> list[Binding]:
        """Return the statements that may have bound a name before a line, the likeliest first."""
        found = self.bindings.get(name, []) + ([] if "." in name else self.bindings.get("*", []))
        found = [binding for binding in found if before is None or binding.node.lineno < before]
        return sorted(found, key=lambda binding: -binding.rank)

    def inner(self, node: ast.ClassDef | Function) -> "Scope":
        if node not in self._inner:
            whole = node if isinstance(node, ast.ClassDef) else self.script.whole(node)
            body = node if isinstance(whole, str) else whole
            self._inner[node] = Scope(f"{self.name}.{node.name}", self.module, self.script, body, self)
        return self._inner[node]


def dotted(node: ast.AST | None) -> str:
    """Write `a.b.c`; for any other kind of expression, nothing."""
    if isinstance(node, ast.Attribute) and (owner := dotted(node.value)):
        return f"{owner}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def decorators(node: ast.AST) -> list[str]:
    """Return the last part of the name of each decorator: "setter" for `@x.setter`."""
    called = (
        each.func if isinstance(each, ast.Call) else each for each in getattr(node, "decorator_list", ())
    )
    return [dotted(each).rpartition(".")[2] for each in called]


def _statements(
    body: list[ast.stmt], guards: tuple[Guard, ...]
) -> Iterator[tuple[ast.stmt, tuple[Guard, ...]]]:
    """Flatten branches, each main branch after its alternatives so that it outranks them."""
    for node in body:
        if isinstance(node, ast.If):
            yield from _statements(node.orelse, (*guards, Guard(node, False)))
            yield from _statements(node.body, (*guards, Guard(node, True)))
        elif isinstance(node, Try):
            for handler in reversed(node.handlers):
                yield from _statements(handler.body, (*guards, Guard(node, False)))
            yield from _statements(node.body + node.orelse, (*guards, Guard(node, True)))
            yield from _statements(node.finalbody, guards)
        elif isinstance(node, ast.With | ast.AsyncWith | ast.For | ast.While):
            yield from _statements(node.body, guards)
        elif isinstance(node, ast.Match):
            for case in reversed(node.cases):
                # Which case matches is never known, like the truth of this test.
                choice = ast.copy_location(ast.If(ast.Slice(), case.body, []), node)
                yield from _statements(case.body, (*guards, Guard(choice, True)))
        else:
            yield node, guards


def _bound_by(node: ast.stmt) -> Iterator[tuple[str, ast.expr | ast.alias | None]]:
    if isinstance(node, ast.ClassDef | Function):
        yield node.name, None
    elif isinstance(node, ast.Import | ast.ImportFrom):
        for alias in node.names:
            yield alias.asname or alias.name.partition(".")[0], alias
    elif isinstance(node, ast.Assign):
        for target in node.targets:
            yield from _assigned(target, node.value)
    elif isinstance(node, ast.AnnAssign):
        yield from _assigned(node.target, node.value)
    elif isinstance(node, ast.AugAssign):
        yield from _assigned(node.target, None)
    elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        if dotted(node.value.func).startswith("__all__."):
            yield "__all__", None
    elif type(node).__name__ == "TypeAlias":
        yield dotted(vars(node)["name"]), None


def _assigned(target: ast.expr, value: ast.expr | None) -> Iterator[tuple[str, ast.expr | None]]:
    if isinstance(target, ast.Tuple | ast.List):
        values = value.elts if isinstance(value, ast.Tuple | ast.List) else []
        paired = len(values) == len(target.elts) and not any(isinstance(v, ast.Starred) for v in values)
        for index, each in enumerate(target.elts):
            yield from _assigned(each, values[index] if paired else None)
    elif name := dotted(target):
        yield name, value
