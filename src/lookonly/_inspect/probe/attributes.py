"""Attribute lookup as Python does it, stopping short wherever user code would run."""

from __future__ import annotations

import collections
import enum
import functools
import types
from typing import Any, NamedTuple

from .passive import (
    MISSING,
    among,
    belongs_to,
    by_name,
    entry,
    inherited,
    is_a,
    is_library_member,
    is_native,
    members_of,
    module_of,
    name_of,
    native_field,
    of_type,
    own_dict,
    stored,
)

MODEL = ("pydantic.main", "BaseModel")

_TUPLE_FIELD = type(vars(collections.namedtuple("_Pair", "first"))["first"])
_ROUTINES = (
    types.FunctionType,
    types.MethodType,
    types.BuiltinFunctionType,
    types.MethodWrapperType,
    types.WrapperDescriptorType,
    types.MethodDescriptorType,
    types.ClassMethodDescriptorType,
)
# A getter written in C can still call Python code, as a text stream's `name` asks its buffer. These do not.
_PLAIN_GETTERS = (
    *_ROUTINES,
    object,
    type,
    int,
    float,
    BaseException,
    collections.deque,
    types.CellType,
    types.CodeType,
    types.FrameType,
    types.TracebackType,
    types.GeneratorType,
    types.CoroutineType,
    types.AsyncGeneratorType,
)
_PLAIN_PACKAGES = ("datetime", "re", "array", "numpy")
# Reading these creates them, or evaluates the annotations.
_LAZY_GETTERS = ("__annotations__", "__annotate__", "__abstractmethods__")


class Unread(NamedTuple):
    """Stands for an attribute whose value only its own code could give."""

    descriptor: Any

    @property
    def kind(self) -> str:
        cls = type(self.descriptor)
        return "property" if cls is types.GetSetDescriptorType else name_of(cls)


def attribute(obj: Any, name: str) -> Any:
    """Return `obj.name`, an `Unread` or MISSING. No `__getattr__` or `__getattribute__` has a say."""
    if name == "__class__":
        return type(obj)
    if is_a(obj, type):
        return _of_class(obj, name)
    if name == "__dict__" and inherited(type(obj), name) is not MISSING:
        return own_dict(obj)
    if name in ("name", "value") and is_a(obj, enum.Enum):
        return stored(obj, f"_{name}_")
    found = _of_instance(obj, inherited(type(obj), name), entry(own_dict(obj), name))
    if found is MISSING and type(obj) is types.MethodType:
        return attribute(obj.__func__, name)
    return _pydantic_extras(obj).get(name, MISSING) if found is MISSING else found


def attributes_of(obj: Any) -> dict[str, Any]:
    """Return every attribute that `attribute` would find, less those that all objects or classes have."""
    if is_a(obj, type):
        members = {name: _on_class(member, obj) for name, member in _declared(obj).items()}
        return {**_enum_members(obj), **members, **_enum_members(obj)}
    own, members = by_name(own_dict(obj)), _declared(type(obj))
    found = {
        name: _of_instance(obj, members.get(name, MISSING), own.get(name, MISSING))
        for name in {**own, **members}
    }
    if is_a(obj, enum.Enum):
        found.update(name=stored(obj, "_name_"), value=stored(obj, "_value_"))
    found.update(_pydantic_extras(obj))
    return {name: value for name, value in found.items() if value is not MISSING}


def state_of(obj: Any) -> dict[str, Any]:
    """Return what an instance itself keeps: its dict, its slots and a named tuple's fields."""
    state = by_name(own_dict(obj))
    for base in reversed(of_type(type(obj), "__mro__")[:-1]):
        for name, member in list(of_type(base, "__dict__").items()):
            is_slot = type(member) is types.MemberDescriptorType or type(member) is _TUPLE_FIELD
            if is_slot and type(name) is str and (value := _read(member, obj)) is not MISSING:
                state[name] = value
    return {**state, **_pydantic_extras(obj)} if "__pydantic_extra__" in state else state


def _pydantic_extras(obj: object) -> dict[str, Any]:
    """Return the attributes that a model's `__getattr__` would supply."""
    holders = (stored(obj, name) for name in ("__pydantic_extra__", "__pydantic_private__"))
    return {name: value for held in holders if type(held) is dict for name, value in by_name(held).items()}


def is_routine(obj: object) -> bool:
    """Whether this is a function or method, plain, built in or wrapped."""
    kind = type(obj)
    if among(kind, *_ROUTINES, staticmethod, classmethod, functools.partial):
        return True
    if is_a(obj, type) or not callable(obj):
        return False
    # Compiled functions bind as methods do, and decorators written as classes name what they wrap.
    return inherited(kind, "__get__") is not MISSING or stored(obj, "__wrapped__") is not MISSING


def is_named_tuple(obj: object) -> bool:
    return is_a(obj, tuple) and type(inherited(type(obj), "_fields")) is tuple


def hooks_of(obj: object) -> list[str]:
    """Name the methods through which an object could supply attributes that it does not store."""
    hooks = []
    getattribute = inherited(type(obj), "__getattribute__")
    if not is_native(getattribute) or getattribute.__objclass__.__name__.endswith("ProxyType"):
        hooks.append("__getattribute__")
    in_module = is_a(obj, types.ModuleType) and stored(obj, "__getattr__") is not MISSING
    fallback = inherited(type(obj), "__getattr__")
    if in_module or not (fallback is MISSING or is_library_member(fallback, *MODEL, "__getattr__")):
        hooks.append("__getattr__")
    return hooks


def _declared(cls: type) -> dict[str, Any]:
    universal = vars(object)
    return {
        name: member
        for name, member in members_of(cls).items()
        if member is not universal.get(name, MISSING) and name not in ("__dict__", "__weakref__", "__class__")
    }


def _of_instance(obj: object, member: Any, own: Any) -> Any:
    if member is MISSING or inherited(type(member), "__get__") is MISSING:
        return member if own is MISSING else own
    if own is MISSING:
        return _bound(member, obj)
    if all(inherited(type(member), name) is MISSING for name in ("__set__", "__delete__")):
        return own
    # An ORM's column is a descriptor that keeps the loaded value under its own name.
    value = _bound(member, obj)
    return own if type(value) is Unread and not is_a(member, property) else value


def _bound(member: Any, obj: object) -> Any:
    kind = type(member)
    if kind is types.FunctionType:
        return member if obj is None else types.MethodType(member, obj)
    if kind is types.MemberDescriptorType or kind is _TUPLE_FIELD or is_native(member):
        return _read(member, obj)
    if kind is types.GetSetDescriptorType:
        return _read(member, obj) if _is_plain_getter(member, obj) else Unread(member)
    unbound = _on_class(member, type(obj))
    return unbound if is_routine(unbound) or unbound is not member else Unread(member)


def _on_class(member: Any, cls: type) -> Any:
    if type(member) is staticmethod:
        return member.__func__
    if type(member) is classmethod and callable(member.__func__):
        return types.MethodType(member.__func__, cls)
    return member


def _of_class(cls: type, name: str) -> Any:
    if name in (members := _enum_members(cls)):
        return members[name]
    if name == "__doc__":  # type's getter would call the __get__ of whatever is stored there
        doc = entry(of_type(cls, "__dict__"), name)
        return doc if type(doc) is str or module_of(cls) != "builtins" else of_type(cls, name)
    if name in ("__name__", "__qualname__", "__dict__", "__mro__", "__bases__"):
        return of_type(cls, name)
    member = inherited(cls, name)
    if member is not MISSING:
        return _on_class(member, cls)
    return _of_instance(cls, inherited(type(cls), name), MISSING)


def _enum_members(cls: type) -> dict[str, Any]:
    members = entry(of_type(cls, "__dict__"), "_member_map_") if is_a(cls, enum.EnumMeta) else None
    return by_name(members) if is_a(members, dict) else {}


def _is_plain_getter(getter: Any, obj: object) -> bool:
    owner = getter.__objclass__
    if getter.__name__ in _LAZY_GETTERS:
        return type(obj) is types.FunctionType and not has_lazy_annotations(obj)
    if owner is type and getter.__name__ == "__doc__":
        return False
    if among(owner, *_PLAIN_GETTERS) or belongs_to(owner, "_asyncio"):
        return True
    if getter.__name__ in ("real", "imag"):  # an array of objects asks each of them for its own
        return False
    return any(belongs_to(owner, package) and belongs_to(type(obj), package) for package in _PLAIN_PACKAGES)


def has_lazy_annotations(function: types.FunctionType) -> bool:
    """From Python 3.14, the first look at annotations runs the expressions in them."""
    lazy = "__annotate__" in vars(types.FunctionType)
    return lazy and native_field(function, types.FunctionType, "__annotate__") is not None


def _read(descriptor: Any, obj: object) -> Any:
    try:
        return descriptor.__get__(obj, type(obj))
    except (AttributeError, TypeError, ValueError, IndexError, RuntimeError):  # empty, borrowed or unfinished
        return MISSING
