"""An HDF5 file through h5py. Runs in the worker. Nothing that names another file is followed."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from math import prod
from typing import Any

import h5py
import numpy

from lookonly._core.wording import shortened
from lookonly._fs import File
from lookonly._views.arrays.array import Array, Contents, Entry, damaged, packing_omissions
from lookonly._views.arrays.elements import Element, element_of, short_float, text_or_bytes, value_text
from lookonly._views.arrays.packed import is_shape
from lookonly._views.omissions import Omission
from lookonly._views.tables.table import Column

_MOST_ENTRIES = 50_000
_BUILT_IN_FILTERS = (1, 2, 3, 4, 5, 6, 32000)  # for any other, HDF5 would look for a plug-in to load
# How dimensions are tied to variables, which shows as "over time, lat".
_BOOKKEEPING = ("DIMENSION_LIST", "REFERENCE_LIST", "_Netcdf4Dimid", "_Netcdf4Coordinates", "_NCProperties")
_BARE_DIMENSION = b"This is a netCDF dimension but not a netCDF variable"
_FAULTS = (OSError, KeyError, ValueError, TypeError, RuntimeError, OverflowError)


def contents_of(file: File) -> Contents:
    with _opened(file) as root:
        entries = list(islice(_entries(root, "", {root.id: "/"}), _MOST_ENTRIES + 1))
    rest = Omission(f"Only the first {_MOST_ENTRIES:,} entries are read.", unread="later entries")
    return Contents(entries[:_MOST_ENTRIES], omissions=[rest] if entries[_MOST_ENTRIES:] else [])


def values_of(file: File, path: str | bytes, ranges: Sequence[range]) -> list[Any]:
    with _opened(file) as root:
        dataset = root[path]
        data, count = _sliced(dataset, ranges), prod(map(len, ranges))
        if dataset.dtype.names:
            return list(zip(*(_cells(data[name], count) for name in dataset.dtype.names), strict=True))
        return _cells(data, count)


def ndarray_of(file: File, path: str | bytes, ranges: Sequence[range]) -> Any:
    with _opened(file) as root:
        return _sliced(root[path], ranges)


def _sliced(dataset: Any, ranges: Sequence[range]) -> Any:
    rising = [each if each.step > 0 else each[::-1] for each in ranges]
    data = dataset[tuple(slice(each.start, each[-1] + 1, each.step) for each in rising) or ...]
    return numpy.flip(data, tuple(axis for axis, each in enumerate(ranges) if each.step < 0))


@contextmanager
def _opened(file: File) -> Iterator[Any]:
    try:
        with h5py.File(file.stream(), "r") as root:
            yield root
    except _FAULTS as error:
        raise damaged(file, "HDF5", shortened(str(error), 200)) from None


def _entries(group: Any, path: str, seen: dict[object, str]) -> Iterator[Entry]:
    yield from _attributes(group, path)
    for key in group:
        name = f"{path}/{key}" if path else str(key)
        link = group.get(key, getlink=True)
        if isinstance(link, h5py.ExternalLink):
            yield Entry(name, f"link to {link.path} in another file, {link.filename}: not followed")
        elif isinstance(link, h5py.SoftLink):
            yield Entry(name, f"link to {link.path}")
        elif (node := group[key]).id in seen:
            yield Entry(name, f"the same as {seen[node.id]}")
        elif isinstance(node, h5py.Group):
            seen[node.id] = name
            yield Entry(name, "group")
            yield from _entries(node, name, seen)
        elif isinstance(node, h5py.Dataset):
            yield from _dataset(node, name)


def _dataset(dataset: Any, name: str) -> Iterator[Entry]:
    options = dataset.id.get_create_plist()
    if options.get_layout() == h5py.h5d.VIRTUAL:  # even its shape can depend on other files
        cause = "it is virtual, and its sources are not followed"
        yield Entry(name, array=Array((), "unknown", unreadable=cause))
    elif dataset.shape is None:
        yield Entry(name, "empty")
    elif "NAME" in dataset.attrs and _BARE_DIMENSION.decode() in str(dataset.attrs["NAME"]):
        yield Entry(name, f"dimension of {dataset.size}")
        return
    else:
        filters = [options.get_filter(at)[0] for at in range(options.get_nfilters())]
        cause = ""
        if options.get_external_count():
            cause = "they are kept in another file, which is not followed"
        elif foreign := set(filters).difference(_BUILT_IN_FILTERS):
            cause = f"they are compressed by a plug-in (filter {min(foreign)})"
        array = _array(dataset, cause)
        yield Entry(name, _axes(dataset), array._replace(omissions=packing_omissions(list(dataset.attrs))))
    yield from _attributes(dataset, name)


def _array(dataset: Any, cause: str) -> Array:
    if not is_shape(dataset.shape):
        return Array((), "unknown", unreadable="its shape is not valid")
    try:
        kind = dataset.dtype
    except (TypeError, ValueError):
        return Array(dataset.shape, "unknown", unreadable="values of this type are not decoded")
    fields = {name: _element(kind[name]) for name in kind.names} if kind.names else {"": _element(kind)}
    names = ", ".join(f"{name} {each.name}".strip() for name, each in fields.items())
    columns = [Column(name, each.sql) for name, each in fields.items()]
    shown = f"({names})" if kind.names else names
    return Array(dataset.shape, shown, columns, dataset.name, max(kind.itemsize, 1), cause)


def _element(kind: Any) -> Element:
    if h5py.check_string_dtype(kind):
        return Element("", "text", 0, "VARCHAR")
    inner = h5py.check_vlen_dtype(kind) or kind.base
    element = element_of(inner.str)
    if kind.shape or inner is not kind.base:
        depth = len(kind.shape) or 1
        return element._replace(
            name=f"{element.name}{list(kind.shape)}", sql=(element.sql or "VARCHAR") + "[]" * depth
        )
    if labels := h5py.check_enum_dtype(kind):
        return element._replace(name=f"enum({', '.join(f'{code}={name}' for name, code in labels.items())})")
    return element._replace(sql=element.sql or "VARCHAR")


def _axes(dataset: Any) -> str:
    if "DIMENSION_LIST" not in dataset.attrs:
        return ""
    scales = dataset.attrs["DIMENSION_LIST"]
    names = (dataset.file[each[0]].name.rpartition("/")[2] if len(each) else "?" for each in scales)
    return f"over {', '.join(names)}"


def _attributes(node: Any, path: str) -> Iterator[Entry]:
    is_scale = "CLASS" in node.attrs and "DIMENSION_SCALE" in str(node.attrs["CLASS"])
    for key in node.attrs:
        if key in _BOOKKEEPING or (is_scale and key in ("CLASS", "NAME")):
            continue
        try:
            stored = node.attrs[key]
        except _FAULTS:
            yield Entry(f"{path}@{key}", "(cannot be read)")
            continue
        value = _plain(stored)
        value = short_float(value) if getattr(stored, "dtype", None) == numpy.float32 else value
        yield Entry(
            f"{path}@{key}", value_text(value[0] if isinstance(value, list) and len(value) == 1 else value)
        )


def _cells(data: Any, count: int) -> list[Any]:
    """Return `count` values, each a list where the type itself is a vector."""
    data = numpy.asarray(data)
    axes = next(at for at in range(data.ndim, -1, -1) if prod(data.shape[:at]) == count)
    data = data.reshape(count, *data.shape[axes:])
    values: list[Any] = data.tolist()
    return values if data.dtype.kind in "biuf" and data.itemsize <= 8 else list(map(_plain, values))


def _plain(value: Any) -> Any:
    value = value.tolist() if isinstance(value, numpy.ndarray | numpy.generic) else value
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, bytes):
        return text_or_bytes(value)
    if isinstance(value, h5py.Empty):
        return None
    return value if value is None or type(value) in (str, int, float, bool) else str(value).strip("()")
