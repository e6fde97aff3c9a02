"""Finds a class's member along its method resolution order."""

import ast
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from lookonly._source.scope import Scope, decorators
from lookonly._source.script import Function, unless_unreadable
from lookonly._source.target import Target

if TYPE_CHECKING:
    from lookonly._source.resolver import Resolver

# They add no member worth finding, and Python itself drops or moves them in an order.
_MARKERS = ("builtins.object", "typing.Generic", "typing.Protocol", "typing_extensions.Protocol")
_GENERATORS = {"dataclass", "define", "frozen", "attrs", "s"}
_GENERATED = ("__init__", "__repr__", "__eq__")
_MOST_FACTORIES = 4


class Classes:
    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver
        self._orders: dict[ast.stmt, list[Target]] = {}

    def member(self, cls: Target, name: str) -> Target | None:
        found = self._own(cls, name)
        if found is not None:
            return found
        # The first base always comes next, and the whole order can take many files to work out.
        found = self._inherited([cls, *islice(self.bases(cls), 1)], name)
        if found is not None:
            return found
        order = self.order(cls)
        found = self._inherited(order, name) or self._declared(order, name) or self._of_metaclass(order, name)
        if found is None and hasattr(object, name):
            return Target("compiled", f"builtins.object.{name}").noting("inherited from object")
        hidden = (base for base in order if base.kind in ("compiled", "unseen"))
        base = next((base for base in hidden if not base.name.startswith("builtins.")), None)
        return found or (base and base._replace(kind="unseen", name=f"{base.name}.{name}"))

    def instance_member(self, instance: Target, name: str) -> Target | None:
        """Return a member of what `x = Class(...)` or `x: Class` makes."""
        cls = self.class_of(instance)
        found = cls and self._resolver.member(cls, name)
        return cls and found and found.noting(f"{instance.name} is an instance of {cls.name}")

    def class_of(self, instance: Target) -> Target | None:
        written = instance.value.func if isinstance(instance.value, ast.Call) else None
        for node in (written, getattr(instance.nodes[0], "annotation", None)):
            cls = self._class_named(instance.scope, node) if node and instance.scope else None
            if cls is not None and cls.kind == "class" and not cls.name.startswith("typing."):
                return cls
        return None

    def made_by_factory(self, value: Target, depth: int = 0) -> Target | None:
        """Return the class in `x = make(...)`, if `make` defines one and returns nothing else."""
        if value.scope is None or not isinstance(value.value, ast.Call) or depth == _MOST_FACTORIES:
            return None
        factory = self._resolver.evaluate(value.scope, value.value.func)
        if factory is None or factory.kind != "function":
            return None
        body, made = factory.body, []
        for returned in _returned(body.node):
            is_call = isinstance(returned, ast.Call)
            found = (
                value._replace(scope=body, value=returned)
                if is_call
                else self._resolver.evaluate(body, returned)
            )
            if found is not None and found.kind == "value":
                found = self.made_by_factory(found, depth + 1)
            elif found is not None and not (found.kind == "class" and found.scope is body):
                found = None
            if found is None:
                return None
            made.append(found)
        return made[0] if len({each.nodes[0] for each in made}) == 1 else None

    def bases(self, cls: Target) -> Iterator[Target]:
        node = cls.nodes[0]
        assert cls.scope and isinstance(node, ast.ClassDef)
        for written in node.bases:
            base = Target("import", ast.unparse(written))
            with unless_unreadable():
                base = self._class_named(cls.scope, written) or base
            if base.name not in _MARKERS:
                yield base

    def order(self, cls: Target) -> list[Target]:
        """Return the class and its ancestors, linearised as Python does it."""
        if cls.kind != "class":
            return [cls]
        node = cls.nodes[0]
        if node not in self._orders:
            self._orders[node] = [cls]  # what a class among its own bases sees
            bases = list(self.bases(cls))
            self._orders[node] = [cls, *_merged([*map(self.order, bases), bases])]
        return self._orders[node]

    def _class_named(self, scope: Scope, node: ast.expr) -> Target | None:
        """Evaluate a base, seeing through `Base[T]` and an alias for it."""
        found = self._resolver.evaluate(scope, node.value if isinstance(node, ast.Subscript) else node)
        found = found and self._resolver.behind_aliases(found)
        if found and found.scope and isinstance(found.value, ast.Subscript):
            return self._resolver.evaluate(found.scope, found.value.value)
        # As a base, typing.Mapping stands for collections.abc.Mapping, which is what it is made from.
        if found and found.scope and found.scope.name == "typing" and isinstance(found.value, ast.Call):
            made_from = found.value.args and self._resolver.evaluate(found.scope, found.value.args[0])
            return made_from or found
        return found and (self.made_by_factory(found) or found)

    def _own(self, cls: Target, name: str) -> Target | None:
        assert cls.scope is not None
        node = cls.nodes[0]
        patched = self._resolver.lookup(cls.scope, f"{getattr(node, 'name', '')}.{name}")
        found = patched or self._resolver.lookup(cls.body, name)
        if found is None and name in _GENERATED and _GENERATORS.intersection(decorators(node)):
            return cls.noting(
                f"{name} has no source: the decorator of {cls.name} generates it from the fields"
            )
        return found

    def _inherited(self, order: list[Target], name: str) -> Target | None:
        unread: list[str] = []
        for base in order[1:]:
            found = None
            if base.kind == "class":
                found = self._own(base, name)
            elif not base.name.startswith("builtins."):
                unread.append(base.name)
            elif not hasattr(object, name) or name in ("__init__", "__new__", "__repr__"):
                found = self._resolver.member(base, name)
            if found is not None:
                doubts = [
                    f"the base {each} comes first and could not be read; it may define {name}"
                    for each in unread
                ]
                return found.noting(f"inherited from {base.name}").doubting(*base.doubts, *doubts)
        return None

    def _declared(self, order: list[Target], name: str) -> Target | None:
        """Return a field's annotation, or else where methods assign `self.name`."""
        for base in order:
            if base.kind == "class":
                found = self._resolver.lookup(base.body, name, declared=True) or _set_by_methods(base, name)
                if found is not None:
                    return found if base is order[0] else found.noting(f"inherited from {base.name}")
        return None

    def _of_metaclass(self, order: list[Target], name: str) -> Target | None:
        for base in order:
            for keyword in getattr(base.nodes[0], "keywords", ()) if base.kind == "class" else ():
                meta = (
                    base.scope and keyword.arg == "metaclass" and self._class_named(base.scope, keyword.value)
                )
                if meta and meta.kind == "class" and not hasattr(object, name):
                    found = self._own(meta, name) or self._inherited(self.order(meta), name)
                    return found and found.noting(f"a member of the metaclass {meta.name}")
        return None


def _returned(node: ast.AST) -> Iterator[ast.expr]:
    """Yield what a function's own statements return."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Return) and child.value:
            yield child.value
        elif not isinstance(child, Function | ast.ClassDef | ast.expr):
            yield from _returned(child)


def _set_by_methods(cls: Target, name: str) -> Target | None:
    scope = cls.body
    attribute = f"self.{name}"
    nodes = [
        binding.node
        for bindings in scope.bindings.values()
        for method in (each.node for each in bindings)
        if isinstance(method, Function)
        and any(attribute in line for line in scope.script.lines[method.lineno - 1 : method.end_lineno])
        for binding in scope.inner(method).bindings.get(attribute, ())
    ]
    if not nodes:
        return None
    found = Target("value", f"{scope.name}.{name}", scope.module, scope, tuple(nodes))
    return found.noting("an attribute of instances; these are the lines of the class's methods that set it")


def _merged(orders: list[list[Target]]) -> list[Target]:
    """The C3 merge. Where Python would refuse the class, the leftmost base goes first."""
    merged = []
    while orders := [order for order in orders if order]:
        later = {each.name for order in orders for each in order[1:]}
        head = next((order[0] for order in orders if order[0].name not in later), orders[0][0])
        merged.append(head)
        orders = [[each for each in order if each.name != head.name] for order in orders]
    return merged
