"""Hands over the columns of a frame, an array or a list of records, a piece at a time.

A request has `first` and `end`, the rows that are wanted; `names`, as an earlier piece gave them, or None;
and `mentions`, a text: only the columns whose names occur in it are sent, or all if it is None.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import chain, islice
from typing import Any, NamedTuple

from .attributes import is_named_tuple
from .cells import (
    Cells,
    fields_of,
    kinds_of,
    label,
    of_array,
    of_list,
    of_objects,
    of_pandas,
    of_polars,
    values_of,
)
from .containers import Items, items_of
from .dataframes import Table, contents_of, is_row_count, table_of
from .lookup import Place
from .masking import hides, secrecy
from .passive import MISSING, among, full_name, is_a, loaded
from .records import Look, Refusal, amount

_PIECE = 4 << 20
_CHUNK = 1 << 19
_FIRST_ROWS = 16
_BATCH = 4096
_MOST_COLUMNS = 10_000

Column = Callable[[int, int, int], Cells]
"""Returns the cells from one row up to another, given their level of secrecy."""


class Source(NamedTuple):
    height: int
    names: list[str]
    column: Callable[[int], Column]


def export(place: Place, request: dict[str, Any], look: Look) -> dict[str, Any]:
    if hides(place.secret, place.obj):
        raise Refusal("denied", f"{place.path} is masked, as its name is a secret's.")
    height, names, column = _source(place, request["names"], look)
    if len(names) > _MOST_COLUMNS:
        raise Refusal(
            "too_large", f"{place.path} has more than the limit of {_MOST_COLUMNS:,} columns. Slice it."
        )
    mentions = request["mentions"]
    sent = [at for at, name in enumerate(names) if mentions is None or name.lower() in mentions]
    secrets = [secrecy(name, look.secret) for name in names]
    columns = [(column(at), secrets[at]) for at in sent]
    row, end = request["first"], height if request["end"] is None else min(request["end"], height)
    chunks, size, room = [], _FIRST_ROWS, _PIECE
    while row < end and room > 0:
        look.tick()
        stop = min(row + size, end)
        cells = [cut(row, stop, secret) for cut, secret in columns]
        chunks.append([stop - row, cells])
        weight = sum(each.weight for each in cells)
        size = size * 2 if weight < _CHUNK else max(size // 2, 1)
        row, room = stop, room - weight
    record = {
        "kind": full_name(type(place.obj)),
        "height": height,
        "names": names,
        "sent": sent,
        "chunks": chunks,
    }
    if request["names"] is None:
        head = min(_FIRST_ROWS, height)
        record["forms"] = [column(at)(0, head, secret).forms for at, secret in enumerate(secrets)]
    return record


def _source(place: Place, names: list[str] | None, look: Look) -> Source:
    obj = place.obj
    if table := table_of(obj):
        if table.library == "numpy":
            return _of_array(table.twin, place.path)
        return _of_pandas(table) if table.library == "pandas" else _of_polars(table)
    items = items_of(obj)
    if items and next(items.pairs(0), (MISSING,))[0] is MISSING:
        return _of_records(items, names, look)
    columns = {name: contents_of(value) for name, value in (fields_of(obj) or {}).items()} if items else {}
    lists = [each for each in columns.values() if each and each.brackets != "{}"]
    if lists and len(lists) == len(columns) and len({each.length for each in lists}) == 1:
        return Source(lists[0].length, list(columns), lambda at: _listed(lists[at]))
    if items:
        return _of_mapping(items)
    raise Refusal(
        "bad_argument",
        f"{place.path} ({full_name(type(obj))}) is no table. sql takes a frame, a series, an array, a list "
        "or a dict. Inspect it without sql to find one.",
    )


def _of_mapping(items: Items) -> Source:
    def pairs(begin: int, end: int) -> list[Any]:
        return _whole(list(islice(items.pairs(begin), end - begin)), end - begin)

    def keys(begin: int, end: int, secret: int) -> Cells:
        return of_list([key for key, _ in pairs(begin, end)], secret)

    def values(begin: int, end: int, secret: int) -> Cells:
        around = max(secret, items.secret)
        return of_objects((value, secrecy(key, around)) for key, value in pairs(begin, end))

    return Source(items.length, ["key", "value"], [keys, values].__getitem__)


def _of_array(array: Any, path: str) -> Source:
    if array.ndim == 1:
        names = array.dtype.names
        columns = [array[name] for name in names] if names else [array]
        return Source(len(array), list(names or ["value"]), lambda at: _sliced(columns[at], of_array))
    if array.ndim != 2:
        raise Refusal(
            "bad_argument",
            f"{path} has {amount(array.ndim, 'dimension')}; sql takes 1 or 2. Add a subscript.",
        )
    names = [f"column{at}" for at in range(min(array.shape[1], _MOST_COLUMNS + 1))]
    return Source(len(array), names, lambda at: _sliced(array[:, at], of_array))


def _of_pandas(table: Table) -> Source:
    """The index comes first, unless it only counts the rows."""
    twin = table.twin
    is_index = is_a(twin, loaded("pandas", "Index"))
    index = twin if is_index else twin.index
    levels = 0 if is_row_count(index) and index.name is None and not is_index else index.nlevels
    if table.is_frame:
        own = [label(name) for name in values_of(twin.columns.to_flat_index())]
    else:
        own = [] if is_index else ["value" if twin.name is None else label(twin.name)]
    names = [
        label(name) if name is not None else "index" if levels == 1 else f"level_{at}"
        for at, name in enumerate(index.names[:levels])
    ]
    names = [f"index_{name}" if name in own else name for name in names]

    def column(at: int) -> Column:
        if at < levels:
            return lambda begin, end, secret: of_pandas(index[begin:end].get_level_values(at), secret)
        return _sliced((twin.iloc[:, at - levels] if table.is_frame else twin).iloc, of_pandas)

    return Source(len(twin), names + own, column)


def _of_polars(table: Table) -> Source:
    columns = table.twin.get_columns() if table.is_frame else [table.twin]
    names = [each.name or "value" for each in columns]
    return Source(len(table.twin), names, lambda at: _sliced(columns[at], of_polars))


def _of_records(items: Items, names: list[str] | None, look: Look) -> Source:
    """The columns are those that any record has."""
    if names is None:
        found: dict[str, None] = {}
        pairs = islice(items.pairs(0), items.length)
        while records := _records(islice(pairs, _BATCH)):
            found.update(dict.fromkeys(chain.from_iterable(records)))
            look.tick()
        names = list(found)
    keys = names
    held: dict[tuple[int, int], list[dict[str, Any]]] = {}

    def cut(key: str, begin: int, end: int, secret: int) -> Cells:
        if (begin, end) not in held:
            held.clear()
            held[begin, end] = _records(islice(items.pairs(begin), end - begin))
        return of_list([record.get(key) for record in _whole(held[begin, end], end - begin)], secret)

    return Source(items.length, keys, lambda at: lambda begin, end, secret: cut(keys[at], begin, end, secret))


def _records(pairs: Iterable[tuple[Any, Any]]) -> list[dict[str, Any]]:
    """Plain dicts, the usual case, are checked all at once."""
    objects = [obj for _, obj in pairs]
    is_plain = kinds_of(objects) == {id(dict)} and kinds_of(chain.from_iterable(objects)) == {id(str)}
    return objects if is_plain else list(map(_record, objects))


def _record(obj: Any) -> dict[str, Any]:
    if among(type(obj), int, float, str):
        return {"value": obj}
    if (fields := fields_of(obj)) is not None:
        return fields
    if not is_named_tuple(obj) and (items := contents_of(obj)) and items.brackets != "{}":
        return {
            f"column{at}": value for at, (_, value) in enumerate(islice(items.pairs(0), _MOST_COLUMNS + 1))
        }
    return {"value": obj}


def _sliced(values: Any, read: Callable[[Any, int], Cells]) -> Column:
    return lambda begin, end, secret: read(values[begin:end], secret)


def _listed(items: Items) -> Column:
    def cut(begin: int, end: int, secret: int) -> Cells:
        values = [value for _, value in islice(items.pairs(begin), end - begin)]
        return of_list(_whole(values, end - begin), secret)

    return cut


def _whole(values: list[Any], count: int) -> list[Any]:
    if len(values) < count:
        raise Refusal("unavailable", "the list shrank while it was being read. Try again.")
    return values
