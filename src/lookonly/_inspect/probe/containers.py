"""The items of the standard containers, read through the base class and never through a subclass."""

from __future__ import annotations

import array
import gc
import math
import os
import sys
import types
from collections import OrderedDict, UserDict, UserList, deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from .masking import OPEN, mapping_secrecy
from .passive import MISSING, among, is_a, native_field, stored
from .records import Refusal, amount

Pairs = Iterator[tuple[Any, Any]]

_CHUNK = 256
_LONGEST_KEY = 120
_MOST_REORDERED = 100_000
_SEQUENCES: tuple[Any, ...] = (list, tuple, range, array.array)
_UNINDEXED: tuple[Any, ...] = (deque, set, frozenset, type({}.keys()), type({}.values()), type({}.items()))
_FRAME_LOCALS = (lambda: type(sys._getframe().f_locals))()  # a proxy from Python 3.13
_PLAIN = frozenset(map(id, (str, int, bool, float, complex, bytes, type(None))))


class Items(NamedTuple):
    """What a container holds.

    Attributes:
        size: Its size in words.
        pairs: Yields each key and value, less the given number at the start. Without keys, MISSING.
        step: The end of the expression that reaches an item, given its index and key.
        secret: The level of secrecy of every value.
        numeric: Whether every value is a number.
        sample: How many a first look shows, if there are many more.
    """

    length: int
    size: str
    pairs: Callable[[int], Pairs]
    step: Callable[[int, Any], str] = lambda index, _key: f"[{index}]"
    brackets: str = "[]"
    secret: int = OPEN
    numeric: bool = False
    sample: int = 100


def unwrapped(obj: Any) -> Any:
    """Return the container in which a standard wrapper keeps its items, or else the object."""
    for _ in range(10):
        if type(obj) is types.MappingProxyType:
            inner = gc.get_referents(obj)[0]  # its own methods would call those of whatever it wraps
        elif type(obj) is _FRAME_LOCALS and _FRAME_LOCALS is not dict:
            inner = dict(obj)
        elif type(obj) is os._Environ:
            inner = stored(obj, "_data")
        elif is_a(obj, UserDict) or is_a(obj, UserList):
            inner = stored(obj, "data")
        else:
            break
        if inner is MISSING:
            break
        obj = inner
    return obj


def items_of(obj: Any) -> Items | None:
    """Return the items of a dict, list, tuple, set or their like; None for anything else."""
    held = unwrapped(obj)
    if is_a(held, dict):
        return _of_dict(held, decode=obj is os.environ)
    for base in (*_SEQUENCES, *_UNINDEXED):
        # An OrderedDict's views inherit from a dict's, but work differently.
        if type(held) is base or (is_a(held, base) and not base.__name__.startswith("dict_")):
            return _of_collection(held, base)
    return None


def _of_collection(held: Any, base: Any) -> Items | None:
    try:
        length = base.__len__(held)
    except OverflowError:  # a vast range
        return None

    def pairs(skip: int) -> Pairs:
        if base in _SEQUENCES:
            values = in_chunks(lambda begin, end: base.__getitem__(held, slice(begin, end)), skip, length)
        else:
            values = _despite_changes(lambda: base.__iter__(held), skip)
        return ((MISSING, value) for value in values)

    brackets = "()" if base is tuple else "{}" if base in (set, frozenset) else "[]"
    return Items(length, amount(length, "item"), pairs, brackets=brackets)


def _of_dict(held: Any, decode: bool) -> Items:
    length = dict.__len__(held)
    size = amount(length, "item")
    view: Callable[[Any], Iterable[Any]] = dict.items
    if is_a(held, OrderedDict):
        # Its own order can be had only by hashing each key again.
        if length <= _MOST_REORDERED and all(map(_is_plain, list(dict.keys(held)))):
            view = OrderedDict.items
        else:
            size += ", in order of first insertion"

    def pairs(skip: int) -> Pairs:
        found = _despite_changes(lambda: iter(view(held)), skip)
        return ((os.fsdecode(key), os.fsdecode(value)) for key, value in found) if decode else found

    return Items(length, size, pairs, _key_step, "{}", secret=mapping_secrecy(held))


def in_chunks(cut: Callable[[int, int], Iterable[Any]], skip: int, length: int) -> Iterator[Any]:
    """Yield the values of successive slices, which start small because a preview wants only a few."""
    size = 16
    while skip < length:
        yield from cut(skip, skip + size)
        skip += size
        size = min(size * 4, 16_384)


def _despite_changes(iterate: Callable[[], Iterator[Any]], skip: int) -> Iterator[Any]:
    """Iterate over something that another thread may be changing, going on from the same position."""
    values = islice(iterate(), skip, None)
    while True:
        try:
            chunk = list(islice(values, _CHUNK))
        except RuntimeError:
            values = islice(iterate(), skip, None)
            continue
        if not chunk:
            return
        skip += len(chunk)
        yield from chunk


def _is_plain(key: Any, depth: int = 0) -> bool:
    """Whether hashing, comparing and writing this key run built-in code alone."""
    if type(key) is tuple:
        return depth < 5 and len(key) <= 20 and all(_is_plain(part, depth + 1) for part in key)
    return id(type(key)) in _PLAIN


def literal(key: Any) -> str | None:
    """Write a key as the subscript that finds it, if there is a short one."""
    text = repr(key) if _is_plain(key) and _is_writable(key) else None
    return text if text and len(text) <= _LONGEST_KEY else None


def _is_writable(key: Any) -> bool:
    if type(key) is tuple:
        return all(map(_is_writable, key))
    if type(key) is int:
        return key.bit_length() <= 256
    if among(type(key), str, bytes):
        return len(key) <= _LONGEST_KEY
    return type(key) is not complex and (type(key) is not float or math.isfinite(key))


def _key_step(index: int, key: Any) -> str:
    text = literal(key)
    return f"[{text}]" if text else f".values[{index}]"


def _same_key(key: Any, wanted: Any) -> bool:
    """Compare a stored key with a literal. A subclass of str or int, such as an enum, counts as its value."""
    if type(wanted) is str:
        return is_a(key, str) and str.__eq__(key, wanted)
    if type(wanted) is int and is_a(key, int):
        return int.__eq__(key, wanted)
    return _is_plain(key) and bool(key == wanted)


def item_at(obj: Any, items: Items, key: Any, path: str) -> Any:
    """Return `obj[key]` as it is stored. An index into a set, or a slice of a dict, counts as shown."""
    held = unwrapped(obj)
    if is_a(held, dict):
        return _dict_slice(items, key, path) if type(key) is slice else _value_under(items, key, path)
    if type(key) is slice:
        for base in _SEQUENCES:
            if is_a(held, base):
                sliced(range(items.length), key, path)
                return base.__getitem__(held, key)
        return [value for _, value in _pairs_in(items, key, path)]
    return pair_at(items, key, path)[1]


def _pairs_in(items: Items, key: slice, path: str) -> list[tuple[Any, Any]]:
    indices = sliced(range(items.length), key, path)
    if not indices:
        return []
    low, high = sorted((indices[0], indices[-1]))
    return list(islice(items.pairs(low), high - low + 1))[:: indices.step]


def _dict_slice(items: Items, key: slice, path: str) -> dict[Any, Any]:
    pairs = _pairs_in(items, key, path)
    if not all(_is_plain(name) for name, _ in pairs):
        raise Refusal("denied", f"a slice of {path} would run its keys' own code. Use {path}.values[N].")
    return dict(pairs)


def _value_under(items: Items, key: Any, path: str) -> Any:
    quick = type(key) if among(type(key), str, int) else None
    for stored_key, value in items.pairs(0):
        if stored_key == key if type(stored_key) is quick else _same_key(stored_key, key):
            return value
    names = (name for name, _ in islice(items.pairs(0), 2000) if type(name) is str and len(name) < 200)
    message = f"{path} has no key {repr(key)[:200]} among its {items.size}. Inspect it to list them."
    raise Refusal("not_found", message, key if type(key) is str else "", names)


def pair_at(items: Items, index: Any, path: str) -> tuple[Any, Any]:
    for pair in items.pairs(position(index, items.length, path)):
        return pair
    raise Refusal("not_found", f"{path} shrank while it was being read. Inspect it again.")


def position(index: Any, length: int, path: str) -> int:
    """Check an index, which may count from the end, and return it counted from the start."""
    if not isinstance(index, int):
        raise Refusal("bad_argument", f"{path} is indexed by position, such as [0], not {repr(index)[:80]}.")
    if not -length <= index < length:
        valid = f"Indexes go from 0 to {length - 1}." if length else "It is empty."
        raise Refusal("not_found", f"the index is out of range: {path} has {amount(length, 'item')}. {valid}")
    return index % length


def sliced(sequence: Any, key: slice, path: str) -> Any:
    try:
        return sequence[key]
    except (TypeError, ValueError) as error:
        raise Refusal("bad_argument", f"{path} cannot be sliced like that: {error}.") from None


def frames_of(traceback: Any) -> list[types.TracebackType]:
    """Return the links of a traceback, outermost first."""
    links = []
    while traceback is not None:
        links.append(traceback)
        traceback = traceback.tb_next
    return links


def exception_field(error: object, name: str) -> Any:
    return native_field(error, BaseException, name)
