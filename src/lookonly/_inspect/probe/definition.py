"""From a live object to the source that defined it, running none of the object's code.

A definition is accepted only on evidence from the object itself, such as where its code says that it
starts. A name alone is never enough, since a wrong source is worse than none.
"""

from __future__ import annotations

import functools
import sys
import types
from collections.abc import Iterator
from typing import Any, NamedTuple

from .blocks import Block, Script, cell_names, script_of
from .passive import (
    MISSING,
    among,
    by_name,
    inherited,
    is_a,
    is_heap_type,
    module_file,
    module_of,
    name_of,
    native_field,
    of_type,
    own_dict,
    qualname_of,
    stored,
    text_of,
)

_MOST_WRAPPERS = 50
_COMPILED_METHODS = (types.MethodDescriptorType, types.WrapperDescriptorType, types.ClassMethodDescriptorType)


class Definition(NamedTuple):
    """Where an object is defined.

    Attributes:
        file: A path, or the name under which a notebook cell was compiled.
        line: The number of the first line of `text`, which is a decorator's if there is one.
        text: Whole lines, with their indentation and a final newline.
        note: What a reader should know besides, or nothing.
    """

    file: str
    line: int
    text: str
    note: str = ""


def definition_of(obj: object) -> Definition | None:
    """Return the source of a module, class, function or wrapper of one; for an instance, of its class.

    None means that it is compiled or generated, or that its source cannot be told for certain.
    """
    layers = list(_layers(obj))
    found = None
    for layer in layers:
        if is_a(layer, types.ModuleType):
            return _of_module(layer)
        if is_a(layer, type):
            return _of_class(layer)
        code = layer.__code__ if type(layer) is types.FunctionType else layer
        if type(code) is types.CodeType and (located := _of_code(code)):
            found, is_local = located
            # A decorator's wrapper is a local function, or is generated under the name of what it wraps.
            # Any other only borrows what it says it wraps.
            is_generated = found.file.startswith("<") and (
                code is layer or code.co_name == text_of(layer.__name__)
            )
            if not (is_local or is_generated):
                break
    if found is None and not among(type(layers[-1]), types.FunctionType, types.CodeType):
        return _of_class(type(layers[-1]))
    return found


def file_of(obj: object) -> str | None:
    """Return the file of an object's definition or, for a compiled one, of the module that it names."""
    definition = definition_of(obj)
    if definition is not None:
        return definition.file
    module = obj if is_a(obj, types.ModuleType) else sys.modules.get(module_name_of(obj))
    return module_file(module) or None


def module_name_of(obj: object) -> str:
    """Return the name of the module to which an object says that it belongs."""
    *_, inner = _layers(obj)
    if is_a(inner, types.ModuleType):
        return text_of(stored(inner, "__name__"))
    if type(inner) is types.BuiltinFunctionType and inner.__module__ is None:
        inner = inner.__self__
    if type(inner) is types.FunctionType or type(inner) is types.BuiltinFunctionType:
        return text_of(inner.__module__)
    if among(type(inner), *_COMPILED_METHODS):
        inner = inner.__objclass__
    return module_of(inner if is_a(inner, type) else type(inner))


def _layers(obj: Any) -> Iterator[Any]:
    """Yield an object, what it wraps, what that wraps, and so on."""
    for _ in range(_MOST_WRAPPERS):
        yield obj
        obj = _wrapped_by(obj)
        if obj is None:
            return


def _wrapped_by(obj: Any) -> Any:
    if is_a(obj, type) or is_a(obj, types.ModuleType):
        return None
    for kind, field in (
        (types.MethodType, "__func__"),
        (staticmethod, "__func__"),
        (classmethod, "__func__"),
        (property, "fget"),
        (functools.partial, "func"),
    ):
        if is_a(obj, kind):
            return native_field(obj, kind, field)
    own = by_name(own_dict(obj))
    if "__wrapped__" in own:
        return own["__wrapped__"]
    if type(obj) is types.FunctionType:
        method = own.get("_partialmethod", own.get("__partialmethod__"))
        return method if is_a(method, functools.partialmethod) else None
    if inherited(type(obj), "__get__") is MISSING:
        return None
    # Descriptors in the style of cached_property, which keep their function under one of these names.
    for field in ("func", "fget"):
        held = own[field] if field in own else _compiled_field(obj, field)
        if held is not None:
            return held
    return None


def _of_module(module: object) -> Definition | None:
    script = _script_of_module(module)
    return Definition(script.file, 1, "".join(script.lines)) if script else None


def _script_of_module(module: object) -> Script | None:
    file = module_file(module)
    return script_of(file) if file else None


def _of_code(code: types.CodeType) -> tuple[Definition, bool] | None:
    """Return the definition of a function's code, and whether it lies inside another function."""
    script = script_of(code.co_filename)
    if script is None:
        return None
    named = [block for block in script.blocks if block.kind == "def" and block.name == code.co_name]
    note = ""
    blocks = [block for block in named if block.anchor == code.co_firstlineno]
    if not blocks and code.co_name != "<lambda>":
        blocks = [block for block in named if block.qualname == getattr(code, "co_qualname", None)]
        note = "the file has changed since this was loaded"
        if len(blocks) > 1:
            return None
    if not blocks:
        return None
    block = max(blocks, key=lambda block: block.last)  # of lambdas on one line, one that shows them all
    return _cut(script, block, note), "<locals>" in block.qualname


def _of_class(cls: type) -> Definition | None:
    members = by_name(of_type(cls, "__dict__"))
    if _is_compiled(cls, members):
        return None
    module_name = module_of(cls)
    home = _script_of_module(sys.modules.get(module_name))
    found = list(_around_methods(cls, members))
    if home is not None and _named(home, cls):
        # Methods may be borrowed from a namesake in another module.
        found = [place for place in found if place[0].file == home.file] or (
            [] if _fitting(home, cls, members) else found
        )
    if found:
        return _cut(*max(found, key=found.count))
    if home is not None:
        found = _fitting(home, cls, members)
    if not found and home is None:
        found = _in_cells(cls, members, sys.modules.get(module_name))
    if not found:
        found = [place for script in _holders(cls, module_name) for place in _fitting(script, cls, members)]
    definitions = {definition.text: definition for definition in (_cut(*place) for place in found)}
    return definitions.popitem()[1] if len(definitions) == 1 else None


def _is_compiled(cls: type, members: dict[str, Any]) -> bool:
    """Whether a class is native. The standard library often keeps an unused Python twin of such a class."""
    if not is_heap_type(cls):
        return True
    return any(
        type(member) is kind and member.__objclass__ is cls
        for member in members.values()
        for kind in _COMPILED_METHODS
    )


def _around_methods(cls: type, members: dict[str, Any]) -> Iterator[tuple[Script, Block]]:
    """Yield, for each method, the class statement of the same name that directly holds its code."""
    names = (name_of(cls), qualname_of(cls).rpartition(".")[2])
    scripts: dict[str, Script | None] = {}
    for member in members.values():
        for layer in _layers(member):
            if type(layer) is not types.FunctionType:
                continue
            code = layer.__code__
            holder = getattr(code, "co_qualname", "").split(".")[-2:-1]
            if holder and holder[0] not in names:
                continue
            if code.co_filename not in scripts:
                scripts[code.co_filename] = script_of(code.co_filename)
            script = scripts[code.co_filename]
            block = script.class_holding(code.co_name, code.co_firstlineno) if script else None
            if script and block and block.name in names:
                yield script, block


def _named(script: Script, cls: type) -> list[Block]:
    qualname = qualname_of(cls)
    return [block for block in script.blocks if block.kind != "def" and block.qualname == qualname]


def _fitting(script: Script, cls: type, members: dict[str, Any]) -> list[tuple[Script, Block]]:
    """Return the statements with the class's qualified name, narrowed by what the class still shows."""
    blocks = [block for block in _named(script, cls) if _has_methods(members, block)]
    blocks = [block for block in blocks if block.kind == "class"] or blocks
    first = members.get("__firstlineno__")
    blocks = [block for block in blocks if type(first) is int and block.anchor == first] or blocks
    if len(blocks) > 1:
        blocks = [block for block in blocks if _resembles(cls, members, block)]
    return [(script, block) for block in blocks]


def _has_methods(members: dict[str, Any], block: Block) -> bool:
    """Whether the class has any of the methods in a statement that defines some."""
    return not block.methods or any(name in members or name.startswith("__") for name in block.methods)


def _resembles(cls: type, members: dict[str, Any], block: Block) -> bool:
    """Whether the class has the docstring, bases, fields and constants of a class statement."""
    doc = text_of(members.get("__doc__"))
    if block.doc is not None and block.doc.split() != doc.split():
        return False
    if not block.bases and len(of_type(cls, "__mro__")) > 2:
        return False
    fields = members.get("__annotations__")
    if type(fields) is dict and set(by_name(fields)) != set(block.fields):
        return False
    for name, constant in block.assigned:
        value = members.get(name, MISSING)
        if value is MISSING and name not in block.fields and not name.startswith("__"):
            return False
        if type(value) is type(constant) is not object and value != constant:
            return False
    return True


def _in_cells(cls: type, members: dict[str, Any], module: object) -> list[tuple[Script, Block]]:
    """Return the statement in a notebook's cells that made a class with no method to point at it."""
    scripts = filter(None, map(script_of, cell_names(name_of(cls))))
    found = [place for script in scripts for place in _fitting(script, cls, members)]
    found = [place for place in found if place[1].kind != "class" or _resembles(cls, members, place[1])]
    history = stored(module, "_ih")
    if len(found) > 1 and stored(module, qualname_of(cls)) is cls and type(history) is list:
        for cell in reversed(history):
            latest = [place for place in found if _cut(*place).text.strip() in text_of(cell)]
            if latest:
                return [max(latest, key=lambda place: len(_cut(*place).text))]
    return found


def _holders(cls: type, module_name: str) -> Iterator[Script]:
    """Yield the source of each module that holds this very class, in the package that the class names."""
    package = module_name.partition(".")[0].lstrip("_")
    name = qualname_of(cls)
    for key, module in by_name(sys.modules).items():
        if key.lstrip("_").startswith(package) and stored(module, name) is cls:
            script = _script_of_module(module)
            if script is not None:
                yield script


def _cut(script: Script, block: Block, note: str = "") -> Definition:
    return Definition(script.file, block.first, "".join(script.lines[block.first - 1 : block.last]), note)


def _compiled_field(obj: object, name: str) -> Any:
    """Read a slot, or the field of a class written in C or Cython; None if there is neither."""
    slot = inherited(type(obj), name)
    if not among(type(slot), types.MemberDescriptorType, types.GetSetDescriptorType):
        return None
    try:
        return slot.__get__(obj)
    except (AttributeError, TypeError):
        return None
