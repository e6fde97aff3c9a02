"""From the dotted name that was asked for to its target, or to an error that suggests names."""

import builtins
import re
from collections.abc import Iterator

from lookonly._core.errors import LookError, did_you_mean
from lookonly._core.limits import PATH_BYTES
from lookonly._core.wording import shortened
from lookonly._source.members import member_names
from lookonly._source.resolver import Resolver
from lookonly._source.target import Target, of_module

_NAME = re.compile(r"[~#]?(?!\d)[\w$]+(?:-\w+)*[?!=]?")


def split_symbol(symbol: str) -> list[str]:
    """Split `a.b.c`, or the same as a language writes it: `a.b:c`, `A<T>::b()`, `A#b`, `(*A).b`, `A\\B`."""
    if len(symbol) > PATH_BYTES:
        raise LookError("too_large", f"the symbol is longer than the limit of {PATH_BYTES:,} characters.")
    parts = re.split(r"[.:\\]", symbol.strip())
    if all(part.isidentifier() for part in parts):
        return parts
    from lookonly._formats.code.grammar import without_arguments
    from lookonly._formats.code.parts import dotted

    parts = re.split(r"[.:\\]", dotted(without_arguments(symbol.replace("->", ".")).replace("::::", "::")))
    if not symbol.endswith("]") and all(map(_NAME.fullmatch, parts[parts[0] == "*" :] or [""])):
        return parts
    hint = " For a file, use outline or read." if "/" in symbol or "\\" in symbol else ""
    raise LookError(
        "bad_argument",
        f"{shortened(symbol, 120)!r} is not a name. Write it bare or dotted, "
        f"with no call or subscript: method, Class.method or package.module.Class.method.{hint}",
    )


def find_symbol(resolver: Resolver, parts: list[str], as_module: bool = False) -> Target:
    """Follow each part. With `as_module`, a submodule outranks the function named after it."""
    reached, deepest = 0, None
    for first in _starts(resolver, parts[0]):
        for depth, target in _descend(resolver, first, parts, 1, len(parts) + as_module):
            if depth == len(parts):
                return target
            if depth > reached:
                reached, deepest = depth, target
    if deepest is None:
        raise _no_module(resolver, parts)
    raise _no_member(resolver, deepest, parts, reached)


def near_names(resolver: Resolver, owner: Target, parts: list[str], at: int) -> str:
    """Suggest members of `owner` for the part at an index."""
    if owner.kind == "value":
        owner = resolver.classes.class_of(owner) or owner
    names = (name for name in member_names(resolver, owner) if name != parts[at])
    return did_you_mean(parts[at], names, ".".join(parts[:at]) + ".")


def _starts(resolver: Resolver, name: str) -> Iterator[Target]:
    module = resolver.modules.top(name)
    if hasattr(builtins, name) and (module is None or module.is_namespace):
        yield Target("compiled", f"builtins.{name}")
    if module is not None:
        yield of_module(module)


def _descend(
    resolver: Resolver, owner: Target, parts: list[str], at: int, length: int
) -> Iterator[tuple[int, Target]]:
    """Yield each target on the way down, and how many parts it accounts for."""
    yield at, owner
    if at == len(parts):
        return
    package = owner.module if owner.kind == "module" and at + 1 < length else None
    submodule = package and resolver.modules.submodule(package, parts[at])
    # `from .main import main` hides a submodule, which a longer name is more likely to mean.
    tried = of_module(submodule) if submodule and not submodule.is_namespace else None
    if tried is not None:
        yield from _descend(resolver, tried, parts, at + 1, length)
    member = resolver.member(owner, parts[at])
    if member is not None and member != tried:
        yield from _descend(resolver, member, parts, at + 1, length)


def _no_module(resolver: Resolver, parts: list[str]) -> LookError:
    near = did_you_mean(parts[0], resolver.modules.top_names())
    return LookError(
        "not_found",
        f"there is no module {parts[0]} for Python in the roots or the installed packages.{near} "
        "A name in an installed package starts with its module, as in package.module.Class.",
    )


def _no_member(resolver: Resolver, owner: Target, parts: list[str], at: int) -> LookError:
    known, name = ".".join(parts[:at]), parts[at]
    module = owner.module if owner.kind == "module" else None
    script = module and module.script
    message = f"{known}{f' ({script.path})' if script else ''} has no {name} in its source."
    message += near_names(resolver, owner, parts, at)
    hook = owner.kind in ("module", "class") and resolver.member(owner, "__getattr__")
    if name == "py":
        message += " Leave out .py."
    elif module and name in resolver.exports(module).names:
        message += " It is in __all__, so it is made at run time or for another platform."
    elif owner.kind == "value" and resolver.classes.class_of(owner) is None:
        message += f" The type of {known} is known only at run time; inspect shows a live object."
    elif hook and hook.kind == "function":
        message += f" {known}.__getattr__ may supply it at run time."
    for base in resolver.classes.order(owner)[1:]:
        if base.kind in ("value", "import"):
            message += f" Its base {base.name} could not be read, and may have it."
    return LookError("not_found", f'{message} source with symbol="{known}" shows what it has.')
