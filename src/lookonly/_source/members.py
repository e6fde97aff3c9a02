"""The names that a module or class offers."""

import ast
from collections.abc import Iterator

from lookonly._source.modules import Module
from lookonly._source.resolver import Resolver, built_in
from lookonly._source.scope import Scope
from lookonly._source.target import Target


def member_names(resolver: Resolver, owner: Target) -> list[str]:
    """Return the public names as they are defined or exported, then the private ones."""
    if owner.kind == "module" and owner.module:
        names = [*_of_module(resolver, owner.module, set()), *resolver.modules.names_in(owner.module.folders)]
    elif owner.kind == "class":
        names = list(_of_class(resolver, owner))
    else:
        names = dir(built_in(owner.name)) if owner.name.startswith("builtins.") else []
    return sorted(dict.fromkeys(names), key=_is_private)


def _is_private(name: str) -> bool:
    return name.startswith("_") and name not in ("__init__", "__new__", "__call__")


def _of_class(resolver: Resolver, cls: Target) -> Iterator[str]:
    yield from _defined(cls.body, imports=True)
    for base in resolver.classes.order(cls)[1:]:
        if base.kind == "class":
            yield from (name for name in _defined(base.body, imports=True) if not _is_private(name))


def _of_module(resolver: Resolver, module: Module, seen: set[Module]) -> Iterator[str]:
    script = module.script
    if script is None or module in seen:
        return
    seen.add(module)
    scope = resolver.scope(module, script)
    exports = resolver.exports(module)
    # What a package imports without an `__all__` is its interface; what a module imports is not.
    yield from _defined(scope, imports=bool(module.folders) and not exports.is_whole)
    yield from exports.names
    for star in () if exports.is_whole else scope.bindings.get("*", ()):
        assert isinstance(star.node, ast.ImportFrom)
        source = resolver.imported(scope, star.node.module, star.node.level)
        if source is not None and resolver.conditions.runs(scope, star) is not False:
            yield from filter(resolver.exports(source).allows, _of_module(resolver, source, seen))


def _defined(scope: Scope, imports: bool) -> Iterator[str]:
    package = scope.module.name.partition(".")[0]
    for name, bindings in sorted(scope.bindings.items(), key=lambda item: item[1][0].node.lineno):
        if not name.isidentifier() or name == "__all__":
            continue
        for node in (binding.node for binding in bindings):
            is_own = isinstance(node, ast.ImportFrom) and (
                node.level or (node.module or "").startswith(package)
            )
            if not isinstance(node, ast.Import | ast.ImportFrom) or (imports and is_own):
                yield name
                break
