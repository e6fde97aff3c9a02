"""Follows an expression from a namespace to the object that it names."""

from __future__ import annotations

import builtins
import functools
import sys
import types
from collections import UserDict
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from .attributes import Unread, attribute, attributes_of, hooks_of
from .containers import exception_field, frames_of, item_at, items_of, pair_at, position, sliced, unwrapped
from .dataframes import Indexer, table_of
from .expression import Step
from .masking import OPEN, PART_OF_SECRET, hides, secrecy
from .passive import MISSING, by_name, full_name, inherited, is_a, text_of
from .records import GRANT_EVALUATE, Look, Refusal
from .stacks import all_stacks, globals_of, locals_of
from .summary import failure_text, text_type

LAST_EXCEPTION = "_exception"
THREADS = "_threads"


class Place(NamedTuple):
    """An object, the expression that reached it, and the level of secrecy of the names in that."""

    obj: Any
    path: str
    secret: int = OPEN


class UnknownName(Refusal):
    """The name that an expression starts with is not defined, though it may be a module's."""


def variables_of(namespace: Mapping[str, Any]) -> dict[str, Any]:
    """Copy a namespace, adding the last exception if it is that of an interactive session."""
    variables = by_name(namespace)
    main = variables.get("__name__")
    if type(main) is str and main == "__main__" and is_a(error := vars(sys).get("last_value"), BaseException):
        variables.setdefault(LAST_EXCEPTION, error)
    return variables


def start(variables: dict[str, Any], root: str, steps: list[Step]) -> tuple[Place, list[Step]]:
    """Return the object that an expression starts at, and the steps still to take from it."""
    if root in variables:
        return Place(variables[root], root, secrecy(root)), steps
    if root == THREADS:
        return Place(all_stacks(), root), steps
    if root == "sys" and steps and steps[0].key in ("last_value", "last_exc"):
        return start(variables, LAST_EXCEPTION, steps[1:])
    if root == LAST_EXCEPTION:
        raise Refusal("not_found", "there is no last exception: no cell or prompt has ended in one.")
    if not root.startswith("_") and root in vars(builtins):
        return Place(vars(builtins)[root], root), steps
    message = f"there is no variable {root[:200]}. With no expression, inspect lists them."
    raise UnknownName("not_found", message, root, variables)


def follow(place: Place, steps: list[Step], look: Look) -> Place:
    for step in steps:
        obj, secret = _attribute(place, step.key, look) if step.is_attribute else _item(place, step.key, look)
        if text_type(place.obj) and not step.is_attribute and hides(place.secret, place.obj):
            secret = PART_OF_SECRET
        place = Place(obj, place.path + step.text, secrecy(step.key, max(place.secret, secret)))
    if type(place.obj) is Indexer:
        raise Refusal("bad_argument", f"{place.path} needs a subscript, such as {place.path}[0].")
    return place


def _attribute(place: Place, name: str, look: Look) -> tuple[Any, int]:
    obj = place.obj
    if type(obj) is types.FrameType and inherited(types.FrameType, name) is MISSING:
        variables = {**globals_of(obj), **locals_of(obj)}
        if name not in variables:
            message = f"the frame {place.path} has no variable or attribute {name[:200]}."
            raise Refusal("not_found", message, name, [*attributes_of(obj), *reversed(variables)])
        return variables[name], OPEN
    table = table_of(obj)
    found = table.attribute(name) if table else MISSING
    if found is not MISSING:
        return found, OPEN
    # All that a frame's __getattr__ supplies is columns.
    found, hooks = attribute(obj, name), [] if table and type(obj) is type(table.twin) else hooks_of(obj)
    if type(found) is Unread and type(found.descriptor) is functools.cached_property and look.evaluate:
        return _run(lambda: found.descriptor.func(obj), f"{place.path}.{name}"), OPEN  # nothing is cached
    if look.evaluate and (
        type(found) is Unread or "__getattribute__" in hooks or (found is MISSING and hooks)
    ):
        return _run(lambda: getattr(obj, name), f"{place.path}.{name}"), OPEN
    if type(found) is Unread:
        raise Refusal(
            "denied",
            f"{place.path}.{name} is a {found.kind}, and reading it would run its code. The operator can "
            f"allow that with {GRANT_EVALUATE}. {place.path}.__class__.{name} shows its definition, and "
            "private=true shows what the object stores.",
        )
    if found is not MISSING:
        return found, OPEN
    message = f"{place.path} ({full_name(type(obj))}) has no attribute {name[:200]}."
    if hooks:
        message += f" Its {hooks[0]} might supply one, but was not run: that needs {GRANT_EVALUATE}."
    raise Refusal(
        "denied" if hooks else "not_found", message, name, [*_column_names(obj), *attributes_of(obj)]
    )


def _item(place: Place, key: Any, look: Look) -> tuple[Any, int]:
    """Return `obj[key]`, and any secrecy that it has for a reason that the key does not show."""
    obj, path = place.obj, place.path
    is_error = is_a(obj, BaseException) and inherited(type(obj), "__getitem__") is MISSING
    if is_error or type(obj) is types.TracebackType:
        links = frames_of(exception_field(obj, "__traceback__") if is_error else obj)
        return links[position(key, len(links), path)].tb_frame, OPEN
    if type(obj) is types.BuiltinMethodType and obj.__name__ in ("keys", "values"):
        return _nth(obj.__self__, obj.__name__, key, path)
    if type(obj) is types.MethodType and is_a(unwrapped(obj.__self__), dict):
        return _nth(obj.__self__, path.rpartition(".")[2], key, path)
    if reader := obj if type(obj) is Indexer else table_of(obj):
        secret = max(map(secrecy, key), default=OPEN) if type(key) is tuple else OPEN
        try:
            return _run(lambda: reader.subscript(key), f"{path}[{_key_text(key)}]"), secret
        except Refusal as refusal:
            raise Refusal(refusal.kind, refusal.message, text_of(key), _column_names(obj)) from None
    getter = inherited(type(obj), "__getitem__")
    items = items_of(obj)
    if look.evaluate and _is_users(getter) and not (items and items.secret):
        return _run(lambda: obj[key], f"{path}[{_key_text(key)}]"), OPEN
    if items:
        return item_at(obj, items, key, path), items.secret
    if base := text_type(obj):
        indices = range(base.__len__(obj))
        sliced(indices, key, path) if type(key) is slice else position(key, len(indices), path)
        return base.__getitem__(obj, key), OPEN
    if getter is MISSING:
        raise Refusal("bad_argument", f"{path} ({full_name(type(obj))}) takes no subscript.")
    if look.evaluate:
        return _run(lambda: obj[key], f"{path}[{_key_text(key)}]"), OPEN
    raise Refusal(
        "denied",
        f"a subscript on {path} would run the __getitem__ of {full_name(type(obj))}. The operator can allow "
        f"that with {GRANT_EVALUATE}; private=true shows what the object stores.",
    )


def _nth(mapping: object, side: str, index: Any, path: str) -> tuple[Any, int]:
    """Return the nth key or value of a dict, the only way to those whose key no literal can spell."""
    items = items_of(mapping)
    if items is None or side not in ("keys", "values"):
        raise Refusal("bad_argument", f"{path} is a method, and takes no subscript.")
    key, value = pair_at(items, index, path)
    return (key, OPEN) if side == "keys" else (value, secrecy(key, items.secret))


def _column_names(obj: object) -> Iterator[str]:
    if (table := table_of(obj)) and table.is_frame:
        yield from (name for name in table.twin.columns if type(name) is str)


def _is_users(getter: object) -> bool:
    """Whether a `__getitem__` is written in Python, and is not UserDict's, which would call `__missing__`."""
    return type(getter) is types.FunctionType and getter is not UserDict.__getitem__


def _key_text(key: Any) -> str:
    return "…" if type(key) is slice else repr(key)[:200]


def _run(code: Callable[[], Any], path: str) -> Any:
    try:
        return code()
    except (Refusal, KeyboardInterrupt):
        raise
    except BaseException as error:
        kind = "not_found" if is_a(error, LookupError) or is_a(error, AttributeError) else "bad_argument"
        raise Refusal(kind, f"{path} raised {failure_text(error)}.") from None
