"""The common ways in which a module makes names at run time that its text still gives away."""

import ast
from typing import TYPE_CHECKING

from lookonly._source.scope import Scope, decorators, dotted
from lookonly._source.script import Function
from lookonly._source.target import Target

if TYPE_CHECKING:
    from lookonly._source.resolver import Resolver

SELF_REPLACED = "sys.modules[__name__]"


def of_replacement(resolver: "Resolver", scope: Scope, name: str) -> Target | None:
    """Follow a module that puts another in its own place, as collections.abc does in Python 3.13."""
    for node in scope.node.body if SELF_REPLACED in scope.script.text else ():
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == SELF_REPLACED:
            other = resolver.evaluate(scope, node.value)
            if other and other.kind == "module" and other.module is not scope.module:
                return resolver.member(other, name)
    return None


def lazily_imported(resolver: "Resolver", scope: Scope, name: str) -> Target | None:
    """Follow an import of this very name inside the module's `__getattr__`."""
    for hook in scope.bindings.get("__getattr__", ()):
        if isinstance(hook.node, Function):
            inner = scope.inner(hook.node)
            for local, bindings in inner.bindings.items():
                if any(isinstance(each.value, ast.alias) and each.value.name == name for each in bindings):
                    return resolver.lookup(inner, local)
    return None


def copied_into_globals(resolver: "Resolver", scope: Scope, name: str) -> Target | None:
    """Follow a statement that fills `globals()` with `getattr(owner, ...)`, as multiprocessing does."""
    if "globals()" not in scope.script.text or name.startswith("_"):
        return None
    for node in scope.node.body:
        calls = {dotted(each.func): each for each in ast.walk(node) if isinstance(each, ast.Call)}
        if "globals" in calls and "getattr" in calls and calls["getattr"].args:
            owner = resolver.evaluate(scope, calls["getattr"].args[0])
            is_another = owner and not (owner.kind == "module" and owner.module is scope.module)
            found = resolver.member(owner, name) if owner and is_another else None
            if found and found.is_written:
                return found.doubting(f"line {node.lineno} of {scope.name} appears to take {name} from here")
    return None


def exported_by_enum(resolver: "Resolver", scope: Scope, name: str) -> Target | None:
    """Find a member of an enum that `@global_enum` puts in its module, as with re.IGNORECASE."""
    for node in scope.node.body:
        if isinstance(node, ast.ClassDef) and "global_enum" in decorators(node):
            found = resolver.lookup(scope.inner(node), name)
            if found and found.kind == "value":
                return found
    return None
