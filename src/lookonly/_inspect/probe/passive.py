"""Reads objects and classes without running their code.

`isinstance`, `getattr`, `hash`, `==` and even a dict lookup can all reach user code: through
`__class__`, a metaclass or a key's `__eq__`. So types are compared by identity, and dicts are scanned.
"""

from __future__ import annotations

import sys
import types
from typing import Any

MISSING: Any = object()

_TYPE_FIELDS = dict(vars(type))
_MODULE_DICT = vars(types.ModuleType)["__dict__"]
_HEAP_TYPE = 1 << 9


def is_a(obj: object, kind: type | None) -> bool:
    """`isinstance` by real inheritance alone. Nothing is an instance of None."""
    try:
        return kind is not None and type.__subclasscheck__(kind, type(obj))
    except TypeError:  # a test has put a mock in place of a library
        return False


def among(obj: object, *candidates: object) -> bool:
    """`in` by identity."""
    return id(obj) in map(id, candidates)


def text_of(value: Any) -> str:
    """Return a string as a plain `str`, and anything else as an empty one."""
    return str.__str__(value) if is_a(value, str) else ""


def of_type(cls: Any, field: str) -> Any:
    """Read a field of a class, such as `__mro__`, past its metaclass."""
    try:
        return _TYPE_FIELDS[field].__get__(cls)
    except AttributeError:
        return None


def name_of(cls: type) -> str:
    return text_of(of_type(cls, "__name__"))


def qualname_of(cls: type) -> str:
    return text_of(of_type(cls, "__qualname__"))


def is_heap_type(cls: type) -> bool:
    """False for the classes that are compiled into Python, and for most of an extension's."""
    return bool(of_type(cls, "__flags__") & _HEAP_TYPE)


def module_of(cls: type) -> str:
    if is_heap_type(cls):
        return text_of(entry(of_type(cls, "__dict__"), "__module__"))
    return text_of(of_type(cls, "__module__"))


def full_name(cls: type) -> str:
    """Write `decimal.Decimal`, but `int` and a script's own `Order`."""
    module, name = module_of(cls), qualname_of(cls)
    return name if module in ("", "builtins", "__main__") else f"{module}.{name}"


def by_name(mapping: Any) -> dict[str, Any]:
    """Copy the entries that a dict, or a class's `__dict__`, holds under plain strings."""
    return {key: value for key, value in _pairs(mapping) if type(key) is str}


def entry(mapping: Any, name: str) -> Any:
    """Return what a dict, or a class's `__dict__`, holds under a name, or MISSING."""
    for key, value in _pairs(mapping):
        if type(key) is str and key == name:
            return value
    return MISSING


def _pairs(mapping: Any) -> list[tuple[Any, Any]]:
    return list(dict.items(mapping) if is_a(mapping, dict) else mapping.items())


def inherited(cls: type, name: str) -> Any:
    """Return a class's member as it is stored, unbound, or MISSING."""
    for base in of_type(cls, "__mro__"):
        member = entry(of_type(base, "__dict__"), name)
        if member is not MISSING:
            return member
    return MISSING


def members_of(cls: type) -> dict[str, Any]:
    """Return every member of a class as it is stored, its own before those that it inherits."""
    members: dict[str, Any] = {}
    for base in of_type(cls, "__mro__"):
        for name, member in by_name(of_type(base, "__dict__")).items():
            members.setdefault(name, member)
    return members


def is_native(member: object) -> bool:
    """Whether a member is a method implemented in C."""
    return among(type(member), types.WrapperDescriptorType, types.MethodDescriptorType)


def native_field(obj: object, kind: type, name: str) -> Any:
    """Read a field of a built-in base class, whatever a subclass has put in its way."""
    return vars(kind)[name].__get__(obj)


def own_dict(obj: object) -> Any:
    """Return the dict in which an instance keeps its attributes: the dict itself, or an empty one."""
    for base in of_type(type(obj), "__mro__"):
        slot = entry(of_type(base, "__dict__"), "__dict__")
        native = among(type(slot), types.GetSetDescriptorType, types.MemberDescriptorType)
        if native and slot.__name__ == "__dict__":
            try:
                held = slot.__get__(obj)
            except (AttributeError, TypeError):
                continue
            return held if is_a(held, dict) else {}
    return {}


def stored(obj: object, name: str) -> Any:
    """Return an attribute that an instance keeps in its dict or in a slot, or MISSING."""
    value = entry(own_dict(obj), name)
    if value is MISSING and type(slot := inherited(type(obj), name)) is types.MemberDescriptorType:
        try:
            return slot.__get__(obj)
        except (AttributeError, TypeError):
            pass
    return value


def module_file(module: object) -> str:
    return text_of(stored(module, "__file__"))


def is_library_member(member: object, module: str, cls: str, name: str) -> bool:
    """Whether a member is the very one that a library's class has under a name."""
    owner = loaded(module, cls)
    return is_a(owner, type) and member is inherited(owner, name)


def loaded(module: str, name: str) -> Any:
    """Return a library's object if the library is already imported, else None."""
    holder = sys.modules.get(module)
    return _MODULE_DICT.__get__(holder).get(name) if is_a(holder, types.ModuleType) else None


def belongs_to(cls: type, package: str) -> bool:
    """Whether a package really holds this class, which its `__module__` only claims."""
    module = module_of(cls)
    return module.partition(".")[0] == package and loaded(module, name_of(cls)) is cls
