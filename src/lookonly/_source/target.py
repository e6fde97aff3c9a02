"""What a name turns out to be."""

import ast
from typing import Literal, NamedTuple

from lookonly._source.modules import Module
from lookonly._source.scope import Scope
from lookonly._source.script import Function

Kind = Literal["module", "class", "function", "value", "compiled", "import", "unseen"]


class Target(NamedTuple):
    """The end of a chain of imports and aliases.

    Attributes:
        kind: "import" is an import that could not be followed, and "unseen" a name that compiled code
            may or may not supply.
        name: The dotted name under which it is defined.
        scope: The scope that holds its statements.
        nodes: Its statements, the deciding one first.
        value: The expression that it is assigned.
        notes: What a reader should know of how it was reached.
        doubts: Why it may not be what runs. These also hold for its members.
    """

    kind: Kind
    name: str
    module: Module | None = None
    scope: Scope | None = None
    nodes: tuple[ast.stmt, ...] = ()
    value: ast.expr | None = None
    notes: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()

    @property
    def is_written(self) -> bool:
        """Whether there is a definition to show."""
        return self.kind not in ("compiled", "import", "unseen")

    @property
    def body(self) -> Scope:
        """The scope inside a class or function."""
        node = self.nodes[0]
        assert self.scope and isinstance(node, ast.ClassDef | Function)
        return self.scope.inner(node)

    def noting(self, *notes: str) -> "Target":
        return self._replace(notes=(*notes, *self.notes))

    def doubting(self, *doubts: str) -> "Target":
        return self._replace(doubts=(*doubts, *self.doubts))


def of_module(module: Module) -> Target:
    return Target("module", module.name, module)
