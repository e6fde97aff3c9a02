"""A pickle's values as entries, each named by the keys that lead to it."""

import datetime
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from lookonly._core.wording import counted, listed, shortened, size_text
from lookonly._formats.pickle.objects import Blob, Built, Name, bytes_of, items_of, numpy_array, torch_tensor
from lookonly._formats.pickle.opcodes import MOST_OPCODES, Malformed, Walker
from lookonly._fs import File
from lookonly._views.arrays.array import LONGEST_INLINE, MOST_ENTRIES, Array, Contents, Entry, damaged
from lookonly._views.arrays.elements import decode, short_float, value_text
from lookonly._views.arrays.packed import open_member, zip_members
from lookonly._views.omissions import Omission
from lookonly._views.tables.table import Column

_ITEMS_IN_OUTLINE = 3
_DEEPEST = 100
_LONG_TEXT = 200
_SQL = {bool: "BOOLEAN", int: "BIGINT", float: "DOUBLE", str: "VARCHAR"}
_SEQUENCES = ("list", "tuple", "set", "frozenset")
_MOMENTS = {"datetime.date": datetime.date, "datetime.datetime": datetime.datetime}


def contents_of(file: File, member: str | None, is_legacy_torch: bool) -> Contents:
    walker = Walker(open_member(file, member) if member else file)
    omissions = []
    values: list[Any] = []
    while not (values and (walker.is_cut or member)) and not (is_legacy_torch and values[3:]):
        start = walker.stream.tell()
        try:
            values.append(walker.load())
        except Malformed as error:
            if not values or is_legacy_torch:
                raise damaged(file, "pickle", f"{error}, by byte {walker.stream.tell():,}") from None
            if file.read_at(start, 1):
                what = f"What follows byte {start:,} is no whole pickle."
                omissions.append(Omission(what, 'mode="bytes" shows it.', "the end of a pickle"))
            break
    # PyTorch once wrote three pickles about itself first.
    root = values[-1] if is_legacy_torch or not values[1:] else Built("series of pickles", items=values)
    lister = _Lister(file, member)
    entries = list(islice(lister.entries(root, "", 0, False), MOST_ENTRIES + 1))
    if walker.is_cut or entries[MOST_ENTRIES:] or lister.is_cut:
        limits = f"{MOST_OPCODES:,} opcodes, {MOST_ENTRIES:,} entries or {_DEEPEST} levels"
        what = f"It is read only as far as {limits}, so values are missing and counts may be short."
        omissions.append(Omission(what, unread="the rest of a large pickle"))
    packages = dict.fromkeys(name.partition(".")[0] for name in walker.names)
    names = (
        listed(walker.names)
        if len(walker.names) <= 8
        else f"{len(walker.names):,} names from {listed(packages)}"
    )
    notes = [f"Nothing was run. Loading it would import {names}."] if names else []
    return Contents(entries[:MOST_ENTRIES], notes=notes, omissions=omissions)


class _Lister:
    def __init__(self, file: File, member: str | None) -> None:
        self.is_cut = False
        self._member = member
        self._folder = (member or "").removesuffix("data.pkl")
        self._seen: dict[int, str] = {}
        self._sizes = {name: each.size for name, each in zip_members(file).items()} if member else {}
        order = self._folder + "byteorder"
        if order in self._sizes and open_member(file, order).head != b"little":
            self._sizes = {}

    def entries(self, value: Any, path: str, depth: int, is_minor: bool) -> Iterator[Entry]:
        name = path or "value"
        value = _unwrapped(value)
        # A small pickle can refer to one large value many times, or to itself.
        text = f"the same as {self._seen[id(value)]}" if id(value) in self._seen else _inline(value)
        if text is None or len(text) > _LONG_TEXT:
            self._seen[id(value)] = name
        if text is not None:
            yield Entry(name, text, None, is_minor)
            return
        array = numpy_array(value, self._member) or torch_tensor(value, self._folder, self._sizes)
        if array := array or _plain_array(value):
            yield Entry(name, "", array, is_minor)
            return
        count = len(value.items) + len(value.pairs)
        yield Entry(name, value.kind + (f" of {counted(count, 'item')}" if count else ""), None, is_minor)
        if depth == _DEEPEST:
            self.is_cut = True
            return
        is_long = len(value.items) > LONGEST_INLINE
        for at, (key, child) in enumerate(_children(value)):
            inner = f"{path}/{key}" if path else key
            # The end of a long name is what tells it from its neighbours.
            inner = inner if len(inner) <= 120 else f"{inner[:40]}…{inner[-79:]}"
            yield from self.entries(
                child, inner, depth + 1, is_minor or (is_long and at >= _ITEMS_IN_OUTLINE)
            )


def _unwrapped(value: Any) -> Any:
    is_parameter = isinstance(value, Built) and value.is_a("torch", "_rebuild_parameter")
    return value.arguments[0] if is_parameter and value.arguments else value


def _children(node: Built) -> Iterator[tuple[str, Any]]:
    state = items_of(node.state)
    if node.is_a("numpy", "_reconstruct") and len(state) == 5:  # an array of objects
        yield from (("shape", state[1]), ("items", state[4]))
        return
    yield from ((f"argument {at}", each) for at, each in enumerate(node.arguments))
    yield from ((str(at), each) for at, each in enumerate(node.items))
    has_attributes = isinstance(node.state, Built) and node.state.kind == "dict"
    for at, (key, value) in enumerate([*node.pairs, *(node.state.pairs if has_attributes else ())]):
        text = key if isinstance(key, str) else _inline(key)
        if text is None or len(text) > 100:
            yield f"key {at}", key
        yield f"value {at}" if text is None or len(text) > 100 else text or '""', value
    if node.state is not None and not has_attributes:
        yield "state", node.state


def _inline(value: Any, depth: int = 0) -> str | None:
    """Write a value on one line, if it is plain or a short run of plain ones."""
    if isinstance(value, Name):
        return value.dotted
    if isinstance(value, Blob):
        return f"<{size_text(value.size)} from byte {value.offset:,}>"
    if isinstance(value, int) and value.bit_length() > 10_000:
        return f"<integer of {value.bit_length():,} bits>"
    if isinstance(value, bytes):
        return repr(value)
    if not isinstance(value, Built):
        return None if depth and isinstance(value, str) and len(value) > _LONG_TEXT else value_text(value)
    if (special := _special(value)) is not None:
        return special
    inner = value.items if value.kind in _SEQUENCES else value.arguments
    has_more = value.pairs or value.state is not None or (value.items and inner is not value.items)
    if has_more or depth > 1 or len(inner) > LONGEST_INLINE or value.is_a("numpy", "_frombuffer"):
        return None
    texts = [_inline(each, depth + 1) for each in inner]
    if None in texts:
        return None
    joined = ", ".join(map(str, texts))
    return {"list": f"[{joined}]", "tuple": f"({joined})", "dict": "{}"}.get(
        value.kind, f"{value.kind}({joined})"
    )


def _special(node: Built) -> str | None:
    """Write the values that are plain, though a pickle spells them as calls."""
    if node.kind == "_codecs.encode" and (data := bytes_of(node)) is not None:
        return repr(data) if len(data) <= _LONG_TEXT else f"<{size_text(len(data))}>"
    if node.kind in _MOMENTS and len(node.arguments) == 1 and (data := bytes_of(node.arguments[0])):
        with suppress(TypeError, ValueError):
            moment: Any = _MOMENTS[node.kind]
            return str(moment(data))
    array = numpy_array(node, None) if node.is_a("numpy", "scalar") else None
    if array and not array.unreadable and isinstance(array.source.within, bytes):
        (value,) = decode(array.source.element, array.source.within[: array.element_bytes])
        return value_text(short_float(value) if array.source.element.sql == "FLOAT" else value)
    return None


def _plain_array(node: Built) -> Array | None:
    """Return a long list of plain values, or of dicts of them under the same keys, as an array."""
    items = node.items
    if node.kind not in _SEQUENCES or len(items) <= LONGEST_INLINE:
        return None
    if sql := _sql_type(items):
        return Array((len(items),), node.kind, [Column("", sql)], items)
    if not all(isinstance(each, Built) and each.kind == "dict" for each in items):
        return None
    keys = [key for key, _ in items[0].pairs]
    if not keys or len(keys) > 200 or not all(isinstance(key, str) and key for key in keys):
        return None
    if any([key for key, _ in each.pairs] != keys for each in items):
        return None
    rows = [[value for _, value in each.pairs] for each in items]
    columns = [Column(key, _sql_type([row[at] for row in rows])) for at, key in enumerate(keys)]
    names = shortened(", ".join(keys), 1000)
    return (
        Array((len(rows),), f"({names})", columns, rows) if all(each.declared for each in columns) else None
    )


def _sql_type(values: list[Any]) -> str:
    """Return the type that holds all of some plain values, or "" if any is not plain."""
    kinds = set(map(type, values)) - {type(None)}
    if not kinds <= _SQL.keys() or any(type(each) is int and each.bit_length() > 63 for each in values):
        return ""
    return "DOUBLE" if kinds == {int, float} else _SQL[kinds.pop()] if len(kinds) == 1 else "VARCHAR"
