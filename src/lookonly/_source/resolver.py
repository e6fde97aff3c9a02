"""Follows a name through imports and aliases to the statement that defines it.

Each step is one that Python itself would take. A namesake is never taken in its place, since a
wrong source is worse than none.
"""

import ast
import builtins
from collections.abc import Iterator

from lookonly._core.deadline import checkpoint
from lookonly._source.choice import Choice
from lookonly._source.classes import Classes
from lookonly._source.conditions import Conditions
from lookonly._source.exports import COMPUTED, Exports, read_exports
from lookonly._source.idioms import (
    SELF_REPLACED,
    copied_into_globals,
    exported_by_enum,
    lazily_imported,
    of_replacement,
)
from lookonly._source.modules import Module, Modules
from lookonly._source.scope import Binding, Scope, decorators, dotted
from lookonly._source.script import Function, Script
from lookonly._source.target import Target, of_module

_ACCESSORS = {"setter", "deleter", "getter"}
_MOST_ALIASES = 20


class Resolver:
    """Answers the questions of one call, each of them once."""

    def __init__(self, modules: Modules) -> None:
        self.modules = modules
        self.conditions = Conditions(self)
        self.classes = Classes(self)
        self._scopes: dict[tuple[Module, Script], Scope] = {}
        self._exports: dict[Module, Exports] = {}
        self._found: dict[tuple[Scope, str, int | None, bool], Target] = {}
        self._tried: set[tuple[Scope, str, int | None, bool]] = set()
        self._depth = 0

    def scope(self, module: Module, script: Script) -> Scope:
        if (module, script) not in self._scopes:
            self._scopes[module, script] = Scope(module.name, module, script, script.tree)
        return self._scopes[module, script]

    def exports(self, module: Module) -> Exports:
        if module not in self._exports:
            self._exports[module] = COMPUTED  # what a cycle of imports sees meanwhile
            script = module.script
            if script and "__all__" in script.text:
                self._exports[module] = read_exports(self, self.scope(module, script))
        return self._exports[module]

    def member(self, owner: Target, name: str) -> Target | None:
        """Return what `owner.name` is."""
        if owner.kind == "module" and owner.module:
            found = self._of_module(owner.module, name)
        elif owner.kind == "class":
            found = self.classes.member(owner, name)
        elif owner.kind == "function" and name in ("fget", "__func__", "__wrapped__"):
            return owner
        elif owner.kind == "function":
            found = self.lookup(owner.body, name) if name in owner.body.bindings else None
        elif owner.kind == "value":
            meant = self.behind_aliases(owner)
            if (made := self.classes.made_by_factory(meant)) is not None:
                found = self.classes.member(made, name)
                found = found and found.noting(f"{meant.name} is a class that a factory makes")
            else:
                found = (self.classes.instance_member if meant.kind == "value" else self.member)(meant, name)
        elif owner.name.startswith("builtins.") and not hasattr(built_in(owner.name), name):
            found = None
        else:
            return owner._replace(name=f"{owner.name}.{name}")
        return found and found.doubting(*owner.doubts)

    def evaluate(self, scope: Scope, node: ast.expr) -> Target | None:
        """Return what a dotted name means where it stands."""
        if isinstance(node, ast.Attribute):
            owner = self.evaluate(scope, node.value)
            return owner and self.member(owner, node.attr)
        if not isinstance(node, ast.Name):
            return None
        found = None
        within: Scope | None = scope
        while within is not None and found is None:
            found = self.lookup(within, node.id, node.lineno)
            if found is None and within.outer is None:
                found = self.lookup(within, node.id, declared=True)
                found = found or (self.lookup(within, node.id) if scope.script.is_stub else None)
            within = within.outer
        if (found is None or found.kind == "unseen") and hasattr(builtins, node.id):
            return Target("compiled", f"builtins.{node.id}")
        return found

    def behind_aliases(self, target: Target) -> Target:
        """Follow `a = b.c` to the value, or compiled name, at the end of such assignments."""
        for _ in range(_MOST_ALIASES):
            meant = target.scope and target.value and self.evaluate(target.scope, target.value)
            if not meant or meant.kind == "import":
                break
            target = meant
        return target

    def imported(self, scope: Scope, name: str | None, level: int = 0) -> Module | None:
        """Return the module that an import statement names."""
        parts = name.split(".") if name else []
        module: Module | None = scope.module
        if level == 0:
            module = self.modules.top(parts.pop(0), scope.module)
        for _ in range(level - bool(scope.module.folders)):
            module = module and module.parent
        for part in parts:
            if module is None:
                break
            # A plain module can register another as its submodule, as os does with os.path.
            found = self.modules.submodule(module, part)
            alias = None if found else self._of_module(module, part)
            module = alias.module if alias and alias.kind == "module" else found
        return module

    def lookup(
        self, scope: Scope, name: str, before: int | None = None, declared: bool = False
    ) -> Target | None:
        """Return what a scope binds a name to before a line; if `declared`, for type checkers only."""
        key = (scope, name, before, declared)
        if key in self._found or key in self._tried:
            return self._found.get(key)
        checkpoint("following imports")
        self._tried.add(key)
        self._depth += 1
        try:
            found = Choice(self.conditions, scope, name, before).make(self._follow, declared)
        finally:
            self._depth -= 1
            # A miss may be due to a cycle, so it stands only until the question that met it is answered.
            if not self._depth:
                self._tried.clear()
        if found is not None:
            self._found[key] = found
        return found

    def _of_module(self, module: Module, name: str) -> Target | None:
        if module.name == "builtins":
            return Target("compiled", f"builtins.{name}") if hasattr(builtins, name) else None
        best = None
        for found in self._meanings(module, name):
            if found is not None and found.is_written:
                return found
            best = found if best is None or (found and best.kind == "unseen") else best
        if best is None and module.is_compiled and module.source_path is None:
            return Target("unseen", f"{module.name}.{name}", module)
        return best

    def _meanings(self, module: Module, name: str) -> Iterator[Target | None]:
        """Yield what a module's attribute may be, from the best evidence down."""
        source = module.source
        scope = self.scope(module, source) if source and _may_bind(source, name) else None
        bound = self.lookup(scope, name) if scope else None
        yield bound
        submodule = self.modules.submodule(module, name)
        if submodule and (bound is None or not submodule.is_namespace):
            yield of_module(submodule)
        if scope and (bound is None or bound.kind == "unseen"):
            yield of_replacement(self, scope, name)
            yield lazily_imported(self, scope, name)
            yield self.lookup(scope, name, declared=True)
            yield copied_into_globals(self, scope, name) or exported_by_enum(self, scope, name)
        if module.stub and _may_bind(module.stub, name):
            yield self.lookup(self.scope(module, module.stub), name)

    def _follow(self, scope: Scope, binding: Binding, name: str) -> Target | None:
        node, value = binding.node, binding.value
        here = Target("value", f"{scope.name}.{name}", scope.module, scope, (node,))
        if isinstance(node, ast.ClassDef):
            return here._replace(kind="class")
        if isinstance(node, Function):
            return here._replace(kind="function", nodes=_with_companions(scope, binding, name))
        if isinstance(value, ast.alias):
            return self._follow_import(scope, binding, value, here)
        if isinstance(node, ast.AugAssign):
            earlier = [each.node for each in scope.candidates(name, node.lineno) if not each.is_star]
            return here._replace(nodes=(node, *earlier))
        meant = self.evaluate(scope, value) if value else None
        if meant is not None and meant.kind in ("module", "class", "function"):
            return meant
        # `f = decorate(f)` is a decorator, written the long way.
        earlier_self = self.lookup(scope, name, node.lineno) if _is_passed(name, value) else None
        if earlier_self and earlier_self.kind in ("class", "function") and earlier_self.scope is scope:
            return earlier_self._replace(nodes=(*earlier_self.nodes, node))
        return here._replace(value=value)

    def _follow_import(self, scope: Scope, binding: Binding, alias: ast.alias, here: Target) -> Target | None:
        node = binding.node
        unfollowed = here._replace(kind="import")
        if not isinstance(node, ast.ImportFrom):
            module = self.imported(scope, alias.name if alias.asname else alias.name.partition(".")[0])
            return of_module(module) if module else unfollowed
        module = self.imported(scope, node.module, node.level)
        if alias.name == "*":
            return self._starred(module, here.name.rpartition(".")[2]) if module else None
        if module is scope.module and (submodule := self.modules.submodule(module, alias.name)):
            earlier = None if scope.script.is_stub else self.lookup(scope, alias.name, node.lineno)
            return earlier if earlier and earlier.is_written else of_module(submodule)
        found = self._of_module(module, alias.name) if module else None
        if found and found.kind == "unseen":
            return found._replace(kind="compiled")
        return found or unfollowed

    def _starred(self, module: Module, name: str) -> Target | None:
        script = module.script
        if script is None:
            return self._of_module(module, name) if module.is_compiled and COMPUTED.allows(name) else None
        if not _may_bind(script, name) or not (exports := self.exports(module)).allows(name):
            return None
        if name not in exports.names:
            return self.lookup(self.scope(module, script), name)
        found = self._of_module(module, name)
        return found._replace(kind="compiled") if found and found.kind == "unseen" else found


def built_in(name: str) -> object:
    """Return the object behind `builtins.a.b`, which is the same in every Python."""
    found: object = builtins
    for part in name.split(".")[1:]:
        found = getattr(found, part, None)
    return found


def _may_bind(script: Script, name: str) -> bool:
    """A test that spares parsing most modules."""
    return any(sign in script.text for sign in (name, "import *", "import*", "globals()", SELF_REPLACED))


def _is_passed(name: str, value: ast.expr | ast.alias | None) -> bool:
    """Whether a value is `outer(inner(name))`, to any depth."""
    if not (isinstance(value, ast.Call) and value.args):
        return False
    return dotted(value.args[0]) == name or _is_passed(name, value.args[0])


def _with_companions(scope: Scope, binding: Binding, name: str) -> tuple[ast.stmt, ...]:
    """Return a function with the other accessors of its property, or the other overloads if all are such."""
    nodes = [binding.node]
    for earlier in scope.candidates(name, binding.node.lineno):
        if not isinstance(earlier.node, Function):
            continue
        marks = decorators(nodes[-1])
        are_overloads = "overload" in marks and "overload" in decorators(earlier.node)
        if _ACCESSORS.isdisjoint(marks) and not are_overloads:
            break
        nodes.append(earlier.node)
    return tuple(reversed(nodes))
