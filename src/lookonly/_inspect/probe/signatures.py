"""Signatures, annotations and docstrings, read from code objects and class dicts.

`inspect.signature` is not used: it asks the object for `__wrapped__` and `__signature__`, compares
defaults and calls their `__repr__`.
"""

from __future__ import annotations

import functools
import re
import textwrap
import types
import typing
from collections.abc import Callable
from typing import Any

from .attributes import MODEL, attribute, has_lazy_annotations, is_routine
from .masking import MASK, hides, secrecy
from .passive import (
    MISSING,
    among,
    belongs_to,
    by_name,
    entry,
    inherited,
    is_a,
    is_native,
    loaded,
    name_of,
    native_field,
    of_type,
    stored,
    text_of,
)

Show = Callable[[Any], str]
"""Writes a default value."""

_VARARGS, _VARKEYWORDS, _COROUTINE, _ASYNC_GENERATOR = 0x4, 0x8, 0x80, 0x200
_MOST_WRAPPERS = 20
_FACTORY = "<factory>"
_MODEL_TABLES = ("__pydantic_fields__", "model_fields", "__fields__")  # newest version of pydantic first


def signature_of(obj: Any, show: Show) -> str:
    """Write a routine or class as `name(parameters) -> result`, with `...` for unknown parameters."""
    if is_a(obj, type):
        return name_of(obj) + _constructor(obj, show)
    if type(obj) is functools.partial:
        given = [show(value) for value in obj.args[:10]]
        given += [f"{name}={_default(name, value, show)}" for name, value in by_name(obj.keywords).items()]
        return f"partial({', '.join([_short_name(obj.func), *given])}) of {_routine(obj.func, show)}"
    return _routine(obj, show)


def _routine(obj: Any, show: Show) -> str:
    inner, bound = _innermost(obj)
    if type(inner) is types.FunctionType:
        prefix = "async " if inner.__code__.co_flags & (_COROUTINE | _ASYNC_GENERATOR) else ""
        return prefix + _short_name(inner) + _of_function(inner, bound, show)
    return _short_name(inner) + _native_parameters(attribute(inner, "__text_signature__"))


def _short_name(obj: object) -> str:
    return text_of(attribute(obj, "__name__")) or name_of(type(obj))


def _innermost(obj: Any) -> tuple[Any, bool]:
    """Return the function beneath methods and decorators, and whether its first argument is supplied."""
    bound = False
    for _ in range(_MOST_WRAPPERS):
        if among(type(obj), types.MethodType, staticmethod, classmethod):
            bound = bound or type(obj) is not staticmethod
            obj = obj.__func__
        elif (wrapped := stored(obj, "__wrapped__")) is not MISSING:
            obj = wrapped
        else:
            break
    return obj, bound


def _annotations(function: types.FunctionType) -> dict[str, Any]:
    """Lazy annotations are taken as text, which evaluates no name in them."""
    if not has_lazy_annotations(function):
        return by_name(function.__annotations__)
    import dis

    annotate = native_field(function, types.FunctionType, "__annotate__")
    steps = dis.get_instructions(annotate.__code__) if type(annotate) is types.FunctionType else ()
    # Only the compiler can write this step, so the function is not somebody's own.
    constants = (step.argrepr for step in steps if step.opname == "LOAD_COMMON_CONSTANT")
    if not any("NotImplementedError" in constant for constant in constants):
        return {}
    library = __import__("annotationlib")
    try:
        written = by_name(library.call_annotate_function(annotate, library.Format.STRING))
    except Exception:  # an expression that cannot be written back
        return {}
    return {name: text_of(text).replace("typing.", "") for name, text in written.items()}


def _of_function(function: types.FunctionType, bound: bool, show: Show, owner: type | None = None) -> str:
    """Write the parameters and, unless this constructs an `owner`, the result."""
    code = function.__code__
    names, count = code.co_varnames, code.co_argcount
    annotations = _annotations(function) or (declared_fields(owner) if owner is not None else {})
    last = [] if function.__defaults__ is None else list(tuple.__iter__(function.__defaults__))
    defaults = dict(zip(reversed(names[:count]), reversed(last)))
    defaults.update({} if function.__kwdefaults__ is None else by_name(function.__kwdefaults__))

    def parameter(name: str, stars: str = "") -> str:
        text = stars + name + (f": {annotation_text(annotations[name])}" if name in annotations else "")
        if name not in defaults:
            return text
        return text + (" = " if name in annotations else "=") + _default(name, defaults[name], show)

    parts = [parameter(name) for name in names[bound:count]]
    if code.co_posonlyargcount > bound:
        parts.insert(code.co_posonlyargcount - bound, "/")
    starred = iter(names[count + code.co_kwonlyargcount :])
    if code.co_flags & _VARARGS:
        parts.append(parameter(next(starred), "*"))
    elif code.co_kwonlyargcount:
        parts.append("*")
    parts += map(parameter, names[count : count + code.co_kwonlyargcount])
    if code.co_flags & _VARKEYWORDS:
        parts.append(parameter(next(starred), "**"))
    has_result = owner is None and "return" in annotations
    returns = f" -> {annotation_text(annotations['return'])}" if has_result else ""
    return f"({', '.join(parts)}){returns}"


def _default(name: str, value: object, show: Show) -> str:
    if value is loaded("dataclasses", "_HAS_DEFAULT_FACTORY") is not None:
        return _FACTORY
    return MASK if hides(secrecy(name), value) else show(value)


def _native_parameters(signature: object) -> str:
    return re.sub(r"^\(\$\w+(, /)?(, )?", "(", " ".join(text_of(signature).split())) or "(...)"


def _constructor(cls: type, show: Show) -> str:
    if _is_model(cls):  # its __init__ takes **data
        fields = [_model_parameter(name, field, show) for name, field in _fields(cls).items()]
        return f"(*, {', '.join(fields)})" if fields else "()"
    for base in of_type(cls, "__mro__")[:-1]:
        for name in ("__init__", "__new__"):
            member = entry(of_type(base, "__dict__"), name)
            inner, _ = _innermost(member)
            if type(inner) is types.FunctionType and base is not typing.Generic:
                return _of_function(inner, True, show, owner=base)
            if is_native(member) or type(member) is types.BuiltinFunctionType:
                return _native_parameters(of_type(base, "__text_signature__"))
    return "()"


def _model_parameter(name: str, field: object, show: Show) -> str:
    text = f"{text_of(stored(field, 'alias')) or name}: {annotation_text(stored(field, 'annotation'))}"
    default = stored(field, "default")
    if callable(stored(field, "default_factory")):
        return f"{text} = {_FACTORY}"
    is_required = default is MISSING or belongs_to(type(default), "pydantic_core")
    return text if is_required else f"{text} = {_default(name, default, show)}"


def _is_model(cls: type) -> bool:
    return any(base is loaded(*MODEL) for base in of_type(cls, "__mro__")[1:])


def _fields(cls: type) -> dict[str, Any]:
    pseudo = [loaded("dataclasses", name) for name in ("_FIELD_CLASSVAR", "_FIELD_INITVAR")]
    for table in _MODEL_TABLES if _is_model(cls) else ("__dataclass_fields__",):
        if type(fields := inherited(cls, table)) is dict:
            named = by_name(fields).items()
            return {name: field for name, field in named if not among(stored(field, "_field_type"), *pseudo)}
    return {}


def declared_fields(cls: type) -> dict[str, str]:
    """Return the type that each field of a dataclass or pydantic model declares."""
    kind = "annotation" if _is_model(cls) else "type"
    return {name: annotation_text(stored(field, kind)) for name, field in _fields(cls).items()}


def is_annotation(obj: object) -> bool:
    kind = type(obj)
    return among(kind, types.GenericAlias, loaded("types", "UnionType")) or belongs_to(kind, "typing")


def annotation_text(annotation: Any, depth: int = 0) -> str:
    if annotation is None or annotation is type(None):
        return "None"
    if is_a(annotation, str):
        return " ".join(text_of(annotation)[:300].split())
    if is_a(annotation, type):
        return name_of(annotation)
    if among(type(annotation), int, bool) and abs(annotation) < 1 << 64:
        return repr(annotation)
    if depth > 6 or not is_annotation(annotation):
        return "..."
    return _generic_text(annotation, depth)


def _generic_text(annotation: Any, depth: int) -> str:
    origin, arguments = stored(annotation, "__origin__"), stored(annotation, "__args__")
    if type(arguments) is not tuple:
        names = (text_of(stored(annotation, field)) for field in ("_name", "__forward_arg__", "__name__"))
        return next(filter(None, names), "...")
    texts = [
        repr(part[:100]) if type(part) is str else annotation_text(part, depth + 1) for part in arguments[:20]
    ]
    if origin is MISSING or origin is typing.Union:
        return " | ".join(texts)
    if stored(annotation, "__metadata__") is not MISSING:
        return texts[0]
    name = annotation_text(origin, depth + 1)
    if name == "Callable" and texts[:-1] != ["..."]:
        texts = [f"[{', '.join(texts[:-1])}]", *texts[-1:]]
    return f"{name}[{', '.join(texts)}]"


def doc_of(obj: Any) -> list[str]:
    """Return the lines of an object's docstring; for an instance, of its class's."""
    if type(obj) is functools.partial:
        obj = obj.func
    if is_a(obj, property):
        doc = native_field(obj, property, "__doc__")
    elif is_a(obj, type) or is_a(obj, types.ModuleType) or is_routine(obj):
        doc = attribute(obj, "__doc__")
    else:
        doc = attribute(type(obj), "__doc__")
    if _is_generated_doc(obj, text_of(doc)):
        return []
    first, _, rest = text_of(doc).expandtabs().partition("\n")
    text = f"{first.strip()}\n{textwrap.dedent(rest)}".strip()
    return [line.rstrip() for line in text.splitlines()]


def _is_generated_doc(obj: Any, doc: str) -> bool:
    """A dataclass with no docstring is given its signature as one, with no default masked."""
    is_dataclass = is_a(obj, type) and inherited(obj, "__dataclass_fields__") is not MISSING
    return is_dataclass and doc.startswith(f"{name_of(obj)}(") and "\n" not in doc
