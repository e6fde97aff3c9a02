"""An object in one line, at a cost that follows the line and not the object."""

from __future__ import annotations

import collections
import enum
import os
import types
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from .attributes import MODEL, Unread, is_named_tuple, is_routine, state_of
from .containers import Items, exception_field, items_of
from .dataframes import table_of
from .masking import MASK, OPEN, hides, secrecy, starred
from .passive import (
    MISSING,
    among,
    belongs_to,
    full_name,
    inherited,
    is_a,
    is_library_member,
    loaded,
    module_of,
    name_of,
    native_field,
    of_type,
    stored,
    text_of,
)
from .preview import int_text, joined
from .records import Look, amount
from .signatures import annotation_text, is_annotation, signature_of
from .stacks import SUSPENDED
from .states import State, held_by, state_in_words

LINE = 160
TEXT_TYPES: tuple[Any, ...] = (str, bytes, bytearray)

_DEPTH = 4
_NUMBERS: tuple[Any, ...] = (float, complex)
# Classes whose repr runs their library's code alone, by the package that must really hold them.
_VALUE_CLASSES = {
    "builtins": {"range"},
    "datetime": {"date", "time", "datetime", "timedelta", "timezone"},
    "decimal": {"Decimal"},
    "fractions": {"Fraction"},
    "ipaddress": {"IPv4Address", "IPv6Address", "IPv4Network", "IPv6Network"},
    "pandas": {"Timestamp", "Timedelta", "Period", "Interval", "NaTType", "NAType"},
    "pathlib": {"PosixPath", "WindowsPath", "PurePosixPath", "PureWindowsPath"},
    "re": {"Pattern"},
    "uuid": {"UUID"},
    "zoneinfo": {"ZoneInfo"},
}
_ZONE_PACKAGES = ("datetime", "zoneinfo", "dateutil", "pytz", "pydantic_core")


def summary(obj: Any, look: Look, secret: int = OPEN, most: int = LINE) -> str:
    """Write an object's type, size and value, such as `list · 3 items · [1, 2, 3]`."""
    kind = name_of(type(obj))
    if type(obj) is Unread:
        return f"{obj.kind} · not run"
    if secret > look.secret:
        look = look._replace(secret=secret)
    if hides(look.secret, obj):
        return f"{kind} · {MASK}"
    if is_a(obj, type) or is_routine(obj):
        return f"{'class' if is_a(obj, type) else 'function'} · {joined([signature(obj, look)], most)}"
    value = value_text(obj, look, most)
    if obj is None or value.startswith((f"{kind}(", f"<{kind}>", f"<{kind} ")):
        return value
    return " · ".join(filter(None, (kind, _size(obj, cut=len(value) > most), value)))


def value_text(obj: Any, look: Look, most: int = LINE) -> str:
    """Write an object as `repr` would, where that can be done within the terms of the look."""
    return joined(_Writer(look, most).pieces(obj, 0), most)


def signature(obj: Any, look: Look) -> str:
    return signature_of(obj, lambda default: value_text(default, look._replace(evaluate=False), 40))


def text_type(obj: object) -> Any:
    """Return str, bytes or bytearray if the object is one, else None."""
    return next((base for base in TEXT_TYPES if is_a(obj, base)), None)


def text_size(obj: Any) -> str:
    base = text_type(obj)
    return amount(base.__len__(obj), "character" if base is str else "byte")


def text_piece(obj: Any, begin: int, end: int) -> str:
    """Write a stretch of a string as a literal."""
    base = text_type(obj)
    if base is not str:
        return repr(bytes(base.__getitem__(obj, slice(begin, end))))
    margin = min(begin, 400)  # a URL may begin before the stretch and end after it
    around = starred(str.__getitem__(obj, slice(begin - margin, end + 400)))
    return repr(around[margin : margin + end - begin])


def scalar_text(obj: Any) -> str | None:
    """Write a number, date, path or their like. None for anything else, and for strings."""
    kind = type(obj)
    if kind is int:
        return int_text(obj)
    if among(kind, float, bool, complex, type(None), type(...), type(NotImplemented)):
        return repr(obj)
    package = module_of(kind).partition(".")[0]
    if package in ("numpy", "pandas", "polars") and _is_library_scalar(obj, package):
        return str(obj)
    if name_of(kind) not in _VALUE_CLASSES.get(package, ()) or not belongs_to(kind, package):
        return None
    zone = getattr(obj, "tzinfo", None)
    if zone is not None and not _is_library_zone(type(zone)):
        return f"{obj.replace(tzinfo=None)} in <{name_of(type(zone))}>"
    try:
        return str(obj) if package in ("datetime", "pandas") else repr(obj)
    except ValueError:  # a range or fraction of vast numbers
        return None


def _is_library_zone(kind: type) -> bool:
    if module_of(kind) == "pytz.tzfile":  # pytz makes a class for each zone, and gives it no methods
        kind = of_type(kind, "__base__")
    return any(belongs_to(kind, package) for package in _ZONE_PACKAGES)


def _is_library_scalar(obj: object, package: str) -> bool:
    """Whether this is one of NumPy's numbers, or the data type of an array or column."""
    if not belongs_to(type(obj), package):
        return False
    if is_a(obj, loaded("numpy", "generic")):
        return not is_a(obj, loaded("numpy", "flexible"))
    kinds = (("numpy", "dtype"), ("pandas.api.extensions", "ExtensionDtype"), ("polars", "DataType"))
    return obj is loaded("numpy.ma", "masked") or any(is_a(obj, loaded(*kind)) for kind in kinds)


def _size(obj: object, cut: bool) -> str:
    if text_type(obj):
        return text_size(obj) if cut else ""
    if table := table_of(obj):
        return table.items().size
    items = items_of(obj)
    return items.size if items and cut else ""


def has_own_repr(obj: object) -> bool:
    """Whether Python code, which a passive look leaves out, says how this object is written."""
    method = inherited(type(obj), "__repr__")
    if type(method) is types.WrapperDescriptorType:
        return False
    if type(method) is not types.FunctionType:
        return True
    generator = stored(method, "__wrapped__")
    of_dataclass = type(generator) is types.FunctionType and "__create_fn__" in text_of(
        generator.__qualname__
    )
    # These only spell out the items or fields, which are written here within bounds and with masks.
    is_standard = among(method.__globals__, vars(collections), vars(enum), vars(os))
    return not (
        is_standard or of_dataclass or is_library_member(method, *MODEL, "__repr__") or is_named_tuple(obj)
    )


def failure_text(error: BaseException) -> str:
    return value_text(error, Look(), 300)


class _Writer:
    def __init__(self, look: Look, most: int) -> None:
        self._look = look
        self._most = most
        self._open: set[int] = set()
        self._secrets = [look.secret]

    def pieces(self, obj: Any, depth: int, secret: int = OPEN) -> Iterator[str]:
        secret = max(secret, self._secrets[-1])
        if hides(secret, obj):
            yield MASK
        elif (text := self._atom(obj)) is not None:
            yield text
        elif id(obj) in self._open:
            yield f"<{name_of(type(obj))} that holds this>"
        elif depth > _DEPTH:
            yield "…"
        else:
            self._open.add(id(obj))
            self._secrets.append(secret)
            yield from self._compound(obj, depth + 1)
            self._secrets.pop()
            self._open.discard(id(obj))

    def _atom(self, obj: Any) -> str | None:
        if among(type(obj), *TEXT_TYPES):
            return text_piece(obj, 0, self._most + 1)
        if (text := scalar_text(obj)) is not None:
            return text
        if is_a(obj, enum.Enum) and (member := text_of(stored(obj, "_name_"))):
            return f"{name_of(type(obj))}.{member}"
        if is_a(obj, type):
            return f"<class {full_name(obj)}>"
        if is_a(obj, types.ModuleType):
            return f"<module {text_of(stored(obj, '__name__'))}>"
        if is_routine(obj):
            return f"<function {signature_of(obj, lambda _: '').partition('(')[0]}>"
        if id(type(obj)) in SUSPENDED:
            frame = getattr(obj, SUSPENDED[id(type(obj))][0])
            state = f"at line {frame.f_lineno}" if frame else "finished"
            return f"<{name_of(type(obj))} {text_of(obj.__qualname__)}, {state}>"
        if type(obj) is types.FrameType:
            code = obj.f_code
            return f"<frame of {text_of(code.co_name)}, at {text_of(code.co_filename)}:{obj.f_lineno}>"
        return annotation_text(obj) if is_annotation(obj) else None

    def _compound(self, obj: Any, depth: int) -> Iterator[str]:
        if table := table_of(obj):
            items = table.items()
            names = ((MISSING, name) for name, _ in items.pairs(0))
            return (
                self._listed("columns [", names, "]", depth) if table.is_frame else self._items(items, depth)
            )
        if state := state_in_words(obj):
            return self._state(obj, state, depth)
        if self._look.evaluate and (text := self._own_repr(obj)) is not None:
            return iter([text])
        name = name_of(type(obj))
        if is_a(obj, BaseException):
            return self._listed(f"{name}(", _unnamed(_arguments(obj)), ")", depth)
        if (base := _base_value(obj)) is not MISSING:
            return self.pieces(base, depth)
        if not is_named_tuple(obj) and (contents := items_of(obj)):
            return self._items(contents, depth)
        fields = [(key, value) for key, value in state_of(obj).items() if not key.startswith("_")]
        if not fields or type(obj) is types.TracebackType:
            return iter([f"<{name}>"])
        return self._listed(f"{name}(", fields, ")", depth, as_fields=True)

    def _state(self, obj: object, state: State, depth: int) -> Iterator[str]:
        yield f"<{name_of(type(obj))} {state.text}"
        if (held := held_by(obj, state)) is not MISSING:
            yield ": "
            yield from self.pieces(held, depth)
        yield ">"

    def _own_repr(self, obj: object) -> str | None:
        if not has_own_repr(obj) and (items_of(obj) or state_of(obj) or _base_value(obj) is not MISSING):
            return None
        items = items_of(obj)
        pairs = [*state_of(obj).items(), *(islice(items.pairs(0), 1000) if items else ())]
        if any(hides(secrecy(name, self._secrets[-1]), value) for name, value in pairs):
            return None
        try:
            text = text_of(repr(obj))
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            return f"<{name_of(type(obj))} whose __repr__ raised {failure_text(error)}>"
        return " ".join(starred(text[: self._most + 400]).splitlines())

    def _items(self, items: Items, depth: int) -> Iterator[str]:
        opening, closing = items.brackets[0], items.brackets[1]
        closing = ",)" if items.length == 1 and closing == ")" else closing
        return self._listed(opening, items.pairs(0), closing, depth, secret=items.secret)

    def _listed(
        self,
        opening: str,
        pairs: Iterable[tuple[Any, Any]],
        closing: str,
        depth: int,
        as_fields: bool = False,
        secret: int = OPEN,
    ) -> Iterator[str]:
        yield opening
        for index, (key, value) in enumerate(pairs):
            if index:
                yield ", "
            if as_fields:
                yield f"{key}=" if key.isidentifier() else f"{key[: self._most]!r}="
            elif key is not MISSING:
                yield from self.pieces(key, depth)
                yield ": "
            yield from self.pieces(value, depth, secrecy(key, secret))
        yield closing


def _unnamed(values: Iterable[Any]) -> Iterator[tuple[Any, Any]]:
    return ((MISSING, value) for value in values)


def _arguments(error: object) -> list[Any]:
    arguments = list(exception_field(error, "args")[:50])
    if is_a(error, OSError) and (filename := native_field(error, OSError, "filename")) is not None:
        arguments.append(filename)
    return arguments


def _base_value(obj: Any) -> Any:
    """Return the plain value of a subclass of a number or string, or of NumPy's record; else MISSING."""
    if is_a(obj, int):
        return int.__add__(obj, 0)
    if base := text_type(obj):
        return base.__getitem__(obj, slice(0, 10_000))
    for base in _NUMBERS:
        if is_a(obj, base):
            return base.__mul__(obj, 1)
    return obj.item() if type(obj) is loaded("numpy", "void") else MISSING
