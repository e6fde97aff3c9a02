"""Walks a path such as `rows[-1].name` from a namespace to its object."""

import builtins
import sys
from collections import defaultdict
from typing import Any

from lookonly._inspect.probe.expression import BadExpression, parse
from lookonly._toolslm.namespace import main_namespace

LAST = "_last"


class SymbolNotFound(Exception):
    """A path names nothing."""

    __module__ = "lookonly.inspecttools"

    def __str__(self) -> str:
        return f"SymbolNotFound({super().__str__()})"

    __repr__ = __str__


def walk(path: str, namespace: dict[str, Any]) -> Any:
    try:
        reached, steps = parse(path)
    except BadExpression as error:
        if "(" in path:
            raise SymbolNotFound(f"Symbol '{path}' not found. {error}") from None
        raise _missing(path.strip()) from error
    obj = _named(reached, namespace)
    for step in steps:
        reached += step.text
        obj = _attribute(obj, step.key, reached) if step.is_attribute else _item(obj, step.key)
    return obj


def _named(name: str, namespace: dict[str, Any]) -> Any:
    for names in (namespace, main_namespace(), vars(builtins), sys.modules):
        if name in names:
            return names[name]
    if name == LAST:
        return None
    raise _missing(name)


def _attribute(obj: Any, name: str, path: str) -> Any:
    try:
        return getattr(obj, name)
    except AttributeError as error:
        raise _missing(path) from error


def _item(obj: Any, key: Any) -> Any:
    # Looking must not add the key.
    if isinstance(obj, defaultdict) and key not in obj:
        raise KeyError(key)
    return obj[key]


def _missing(name: str) -> SymbolNotFound:
    return SymbolNotFound(f"Symbol '{name}' not found. Consider using `importmodule` first.")
