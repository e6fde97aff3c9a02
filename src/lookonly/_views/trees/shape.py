"""The outline of a value: its keys, types and lengths, with the items of an array merged into one."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, time
from itertools import islice
from typing import Any, NamedTuple

from lookonly._core.deadline import checkpoint
from lookonly._core.wording import counted, escape_name, shortened
from lookonly._views.trees.pointer import joined, key_text
from lookonly._views.trees.rendering import json_text
from lookonly._views.view import Part

EVERY_MEMBER = "/*"
MOST_KEYS = 200
NOTHING = object()
"""Holds the index of an item that could not be parsed."""

_ROWS = 150  # inner levels are opened, outermost first, while the outline stays within this
_MOST_INNER_KEYS = 60
_KEYS_OF_MANY = 12
_FEW_ALIKE = 8
_MOST_MERGED = 100_000
_LONGEST_NAME = 600
_TYPES = (
    (dict, "object"),
    (list, "array"),
    (str, "string"),
    (bool, "boolean"),
    (int, "integer"),
    (float, "number"),
    (datetime, "date-time"),
    (date, "date"),
    (time, "time"),
    (bytes, "binary"),
)


class Sample(NamedTuple):
    value: Any
    pointer: str
    notes: Sequence[str] = ()
    summary: str | None = None
    """What to call the value, if not by its type."""


class SomeItems(list[Any]):
    """The first items of an array that has `total`."""

    total = 0


class SomeKeys(dict[Any, Any]):
    """The first members and the last of an object that has `total`."""

    total = 0


_Found = tuple[Any, Any, Any]
"""A value, its key, and the `_Found` of what holds it."""


class _Field:
    """The values that play one role, such as the "id" of each item of an array."""

    def __init__(self, found: list[_Found], remark: str = "", is_sample: bool = False) -> None:
        self.found = found
        self.remark = remark
        self.is_sample = is_sample
        """Whether the file has more values in this role."""
        self.inner: list[_Field | int] = []
        """The fields listed under it, and in their place the number of keys left out."""
        self.example = next((each for each in found if each[0] not in (None, "", [], {})), found[0])

    def pointer(self) -> str:
        keys, found = [], self.example
        while found[2]:
            keys.append(found[1])
            found = found[2]
        return str(found[1]) + "".join(joined("", key) for key in reversed(keys))


def shape(sample: Sample) -> list[Part]:
    top = _Field([(sample.value, sample.pointer, None)])
    rows, waiting = 0, deque([top])
    while waiting:
        checkpoint("outlining")
        field = waiting.popleft()
        inner = _inner_fields(field, MOST_KEYS if rows <= 2 else _MOST_INNER_KEYS)
        if rows <= 2 or rows + len(inner) <= _ROWS:
            field.inner = inner
            rows += len(inner)
            waiting += _worth_opening([each for each in inner if isinstance(each, _Field)])
    parts = list(_parts(top))
    if sample.summary:
        parts[0] = Part(None, sample.summary)
    return parts[:1] + [Part(None, note) for note in sample.notes] + parts[1:]


def listing(sample: Sample, members: Iterable[tuple[Any, Any]]) -> Iterator[Part]:
    """Describe each member on a line."""
    yield shape(sample)[0]
    for number, (key, value) in enumerate(members):
        if not number % 256:
            checkpoint("outlining")
        yield _part(joined(sample.pointer, key), _describe(_Field([(value, key, None)])))


def _inner_fields(field: _Field, most_keys: int) -> list[_Field | int]:
    objects = [each for each in field.found if isinstance(each[0], dict)]
    by_key: dict[Any, list[_Found]] = {}
    for holder in objects:
        for key, value in holder[0].items():
            by_key.setdefault(key, []).append((value, key, holder))
    groups = list(by_key.values())
    total = max([len(groups), *(_length(each[0]) for each in objects)])
    if total > most_keys:
        groups = groups[: _KEYS_OF_MANY - 1] + groups[_KEYS_OF_MANY - 1 :][-1:]
    inner: list[_Field | int] = [
        _Field(found, _presence(len(found), len(objects)), field.is_sample) for found in groups
    ]
    if groups and total > len(groups):
        inner.insert(-1, total - len(groups))
    return inner + _merged_items(field)


def _presence(count: int, total: int) -> str:
    return f"in {count:,} of {total:,}" if count < total else ""


def _merged_items(field: _Field) -> list[_Field]:
    """Return one field for the items of the arrays in `field`, if any of them has a shape."""
    arrays = [each for each in field.found if isinstance(each[0], list)]
    every = ((item, at, each) for each in arrays for at, item in enumerate(each[0]) if item is not NOTHING)
    items = list(islice(every, _MOST_MERGED))
    if not any(isinstance(item[0], list | dict) for item in items):
        return []
    total = sum(_length(each[0]) for each in arrays)
    some = f"a sample, the first {len(items):,} of " if len(items) < total else ""
    if len(arrays) == 1:
        remark = f"shape of {some or 'all '}{total:,} items"
    else:
        which = "sampled" if field.is_sample else "such"
        remark = f"shape of {some}{total:,} items, pooled from {len(arrays):,} {which} arrays"
    return [_Field(items, remark if total > 1 else "", field.is_sample or len(items) < total)]


def _worth_opening(fields: list[_Field]) -> list[_Field]:
    """Of many objects with much the same keys, as in a table keyed by name, one shows the shape of all."""
    holders = [field for field in fields if isinstance(field.example[0], list | dict)]
    objects = [field.example[0] for field in holders if isinstance(field.example[0], dict)]
    if len(objects) == len(holders) > _FEW_ALIKE:
        usual = objects[len(objects) // 2].keys()
        if 2 * sum(not usual.isdisjoint(each) for each in objects) > len(objects):
            return holders[:1]
    return holders


def _parts(top: _Field) -> Iterator[Part]:
    pending: list[tuple[_Field | int, str]] = [(top, "")]
    is_all_open = True
    while pending:
        field, above = pending.pop()
        if isinstance(field, int):
            call = json_text(shortened(escape_name(above), _LONGEST_NAME) + EVERY_MEMBER)
            yield Part(None, f"{counted(field, 'more key')}: outline with part={call} lists them")
            continue
        pointer = field.pointer()
        yield _part(pointer, _describe(field))
        pending += [(each, pointer) for each in reversed(field.inner)]
        is_all_open &= bool(field.inner) or not (isinstance(field.example[0], dict) and field.example[0])
    if not is_all_open:
        yield Part(None, "outline with a part goes deeper")


def _part(pointer: str, description: str) -> Part:
    if len(pointer) > _LONGEST_NAME:
        return Part(None, f"{shortened(escape_name(pointer), 200)} · {description}")
    return Part(escape_name(pointer) or None, description)


def _describe(field: _Field) -> str:
    values, example = [each[0] for each in field.found], field.example[0]
    facts = [_type_names(values)]
    if isinstance(example, dict):
        keys = _lengths([each for each in values if isinstance(each, dict)], "key")
        facts.append(keys if field.inner or not example else f"{keys}: {_preview(example)}")
    elif isinstance(example, list):
        arrays = [each for each in values if isinstance(each, list)]
        facts.append(_lengths(arrays, "item"))
        if example and not field.inner:
            facts[-1] += f" of {_type_names([item for each in arrays[:1000] for item in each[:1000]])}"
            is_plain = example[0] is not NOTHING and not isinstance(example[0], list | dict)
            facts += [f"first {_literal(example[0])}"] if is_plain else []
    elif example is not None:
        facts.append(_literal(example))
    return " · ".join(filter(None, (*facts, field.remark)))


def _type_names(values: list[Any]) -> str:
    kinds = dict.fromkeys(map(type, values))
    names = dict.fromkeys(
        next((name for base, name in _TYPES if issubclass(kind, base)), "null") for kind in kinds
    )
    if "number" in names:
        names.pop("integer", None)
    return " or ".join(sorted(names, key=lambda name: name == "null"))


def _lengths(containers: list[Any], noun: str) -> str:
    lengths = list(map(_length, containers))
    least, most = min(lengths), max(lengths)
    return counted(most, noun) if least == most else f"{least:,} to {counted(most, noun)}"


def _length(container: Any) -> int:
    return container.total if isinstance(container, SomeItems | SomeKeys) else len(container)


def _preview(members: dict[Any, Any]) -> str:
    shown = (
        key_text(key) + ("" if isinstance(value, list | dict) else f"={_literal(value, 24)}")
        for key, value in islice(members.items(), 30)
    )
    return escape_name(shortened(", ".join(shown), 100))


def _literal(value: Any, most: int = 60) -> str:
    if isinstance(value, str | bytes) and len(value) > most:
        length = f" ({len(value):,} long)" if most > 24 else ""
        return f'{json_text(value[: most - 12])[:-1]}…"{length}'
    if isinstance(value, date | time | float):
        return str(value)
    return shortened(json_text(value), 2 * most)
