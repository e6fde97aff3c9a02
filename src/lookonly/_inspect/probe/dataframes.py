"""NumPy, pandas and Polars objects, recognised through `sys.modules` and never imported.

Each is read through a plain twin that shares its data. The twin has none of a subclass's overrides,
and whatever the library caches while we read is cached on the twin.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

from .containers import Items, Pairs, in_chunks, items_of, literal
from .passive import MISSING, belongs_to, is_a, loaded, stored
from .records import Refusal, amount

_SAMPLE_VALUES = 20
_SAMPLE_ROWS = 8


class Table:
    """An array, series or frame. A frame's items are its columns."""

    attributes: tuple[str, ...] = ("shape", "dtype")
    """Those that run the library's code alone, and cost little."""
    is_frame = False
    library = "pandas"

    def __init__(self, twin: Any) -> None:
        self.twin = twin

    def items(self) -> Items:
        raise NotImplementedError

    def searched(self) -> list[Items]:
        """Return what a search looks through."""
        return [self.items()]

    def attribute(self, name: str) -> Any:
        return getattr(self.twin, name, MISSING) if name in self.attributes else MISSING

    def subscript(self, key: Any) -> Any:
        return self.twin[key]


class Frame(Table):
    is_frame = True
    row_step = "[{}]"

    def rows(self, skip: int, width: int) -> Iterator[tuple[Any, list[Any]]]:
        """Yield each row's index label, or MISSING, and the cells of its first `width` columns."""
        columns = [table_of(column) for _, (_, column) in zip(range(width), self.items().pairs(0))]
        for cells in zip(*(column.items().pairs(skip) for column in columns if column)):
            yield cells[0][0], [value for _, value in cells]

    def _columns(self, names: Callable[[int, int], list[Any]], column: Callable[[int], Any]) -> Items:
        height, width = self.twin.shape

        def pairs(skip: int) -> Pairs:
            return ((name, column(at)) for at, name in enumerate(in_chunks(names, skip, width), skip))

        size = f"{amount(height, 'row')} × {amount(width, 'column')}"
        return Items(width, size, pairs, self._column_step, "{}")

    def _column_step(self, index: int, name: Any) -> str:
        text = literal(name)
        return f"[{text}]" if text else f"[:, {index}]"


class _Array(Table):
    library = "numpy"
    attributes = ("shape", "dtype", "ndim", "size", "nbytes", "itemsize", "strides", "T")

    def items(self) -> Items:
        array = self.twin
        size = f"shape {array.shape} · {array.dtype}"
        if array.ndim == 0:
            return Items(1, size, lambda skip: iter([(MISSING, array[()])][skip:]), lambda *_: "[()]")
        pairs = _unkeyed(lambda begin, end: array[begin:end], len(array))
        sample = _SAMPLE_VALUES if array.ndim == 1 else _SAMPLE_ROWS
        return Items(len(array), size, pairs, numeric=array.dtype.kind in "iuf", sample=sample)


class _PandasIndex(Table):
    attributes = ("shape", "dtype", "name", "names", "size", "nlevels")

    def items(self) -> Items:
        index = self.twin
        size = f"{amount(len(index), 'label')} · {index.dtype}"
        return Items(len(index), size, _unkeyed(lambda begin, end: index[begin:end].tolist(), len(index)))


class _Pandas(Table):
    """What a pandas series and frame share."""

    def attribute(self, name: str) -> Any:
        if name in ("iloc", "iat", "loc", "at"):
            return Indexer(self.twin, by_position=name.startswith("i"))
        return super().attribute(name)

    def subscript(self, key: Any) -> Any:
        _require_plain_labels(self.twin.axes[0 if type(key) is slice else -1])
        return self.twin[key]


class _PandasSeries(_Pandas):
    attributes = ("shape", "dtype", "name", "size", "ndim", "empty", "index", "values")

    def items(self) -> Items:
        values, index = self.twin.array, self.twin.index
        counts_rows = is_row_count(index)

        def cut(begin: int, end: int) -> Any:
            labels = [MISSING] * (end - begin) if counts_rows else index[begin:end].tolist()
            return zip(labels, values[begin:end])

        return Items(
            len(values),
            f"{amount(len(values), 'row')} · {self.twin.dtype}",
            lambda skip: in_chunks(cut, skip, len(values)),
            lambda at, _label: f".iloc[{at}]",
            "[]" if counts_rows else "{}",
            numeric=counts_rows and self.twin.dtype.kind in "iuf",
            sample=_SAMPLE_VALUES,
        )


class _PandasFrame(_Pandas, Frame):
    attributes = ("shape", "dtypes", "size", "ndim", "empty", "index", "columns")
    row_step = ".iloc[{}]"
    _has_plain_names: bool | None = None

    def items(self) -> Items:
        frame = self.twin
        return self._columns(
            lambda begin, end: frame.columns[begin:end].tolist(), lambda at: frame.iloc[:, at]
        )

    def searched(self) -> list[Items]:
        """The index is searched once, and not again beside each column."""
        columns, index = self.items(), self.twin.index

        def pairs(skip: int) -> Pairs:
            return ((name, column.reset_index(drop=True)) for name, column in columns.pairs(skip))

        labels = _PandasIndex(index).items()._replace(step=lambda at, _: f".index[{at}]")
        counts_rows = is_a(index, loaded("pandas", "RangeIndex"))
        return [columns._replace(pairs=pairs), *([] if counts_rows else [labels])]

    def attribute(self, name: str) -> Any:
        found = super().attribute(name)
        if found is MISSING and not hasattr(type(self.twin), name):
            with contextlib.suppress(KeyError, Refusal):
                return self.subscript(name)
        return found

    def _column_step(self, index: int, name: Any) -> str:
        text = literal(name)
        return f"[{text}]" if text and self._names_reach_columns else f".iloc[:, {index}]"

    @property
    def _names_reach_columns(self) -> bool:
        if self._has_plain_names is None:
            self._has_plain_names = _has_plain_labels(self.twin.columns) and self.twin.columns.is_unique
        return self._has_plain_names


class _PolarsSeries(Table):
    library = "polars"
    attributes = ("shape", "dtype", "name")

    def items(self) -> Items:
        series = self.twin
        pairs = _unkeyed(lambda begin, end: series[begin:end].to_list(), len(series))
        size = f"{amount(len(series), 'row')} · {series.dtype}"
        return Items(len(series), size, pairs, numeric=series.dtype.is_integer(), sample=_SAMPLE_VALUES)


class _PolarsFrame(Frame):
    library = "polars"
    attributes = ("shape", "columns", "dtypes", "schema", "height", "width")

    def items(self) -> Items:
        names = self.twin.columns
        return self._columns(lambda begin, end: names[begin:end], self.twin.to_series)


class Indexer:
    """Stands for the `.iloc` or `.loc` of a pandas object, until the subscript that must follow."""

    def __init__(self, twin: Any, by_position: bool) -> None:
        self._twin = twin
        self._by_position = by_position

    def subscript(self, key: Any) -> Any:
        if self._by_position:
            return self._twin.iloc[key]
        for labels in self._twin.axes:
            _require_plain_labels(labels)
        return self._twin.loc[key]


def table_of(obj: Any) -> Table | None:
    """Return the reader of an array, series or frame, unless reading it would run a user's code."""
    if is_a(obj, ndarray := loaded("numpy", "ndarray")):
        trusted = type(obj) is loaded("numpy.ma", "MaskedArray")
        return _Array(obj if trusted else ndarray.view(obj, ndarray))
    if is_a(obj, loaded("pandas", "Index")):
        return _PandasIndex(obj) if belongs_to(type(obj), "pandas") else None
    for name, reader in (("DataFrame", _PandasFrame), ("Series", _PandasSeries)):
        if is_a(obj, base := loaded("pandas", name)):
            twin = _pandas_twin(obj, base)
            return None if twin is None else reader(twin)
    for name, field, polars_reader in (("DataFrame", "_df", _PolarsFrame), ("Series", "_s", _PolarsSeries)):
        if is_a(obj, base := loaded("polars", name)) and (data := stored(obj, field)) is not MISSING:
            twin = object.__new__(base)
            setattr(twin, field, data)
            return polars_reader(twin)
    return None


def _pandas_twin(obj: object, base: Any) -> Any:
    manager = stored(obj, "_mgr")
    if not belongs_to(type(manager), "pandas"):
        return None
    # An extension array from elsewhere is user code at every step.
    kinds = {id(type(part)): type(part) for part in (*manager.axes, *(b.values for b in manager.blocks))}
    if not all(belongs_to(kind, "pandas") or belongs_to(kind, "numpy") for kind in kinds.values()):
        return None
    twin = base._from_mgr(manager, axes=manager.axes) if hasattr(base, "_from_mgr") else base(manager)
    if manager.ndim == 1:
        name = stored(obj, "_name")
        object.__setattr__(twin, "_name", None if name is MISSING else name)
    return twin


def is_row_count(index: Any) -> bool:
    """Whether a pandas index only counts the rows, from 0."""
    return is_a(index, loaded("pandas", "RangeIndex")) and (index.start, index.step) == (0, 1)


def _has_plain_labels(index: Any) -> bool:
    """Whether finding a label hashes and compares built-in values only."""
    levels = getattr(index, "levels", None) or [getattr(index, "categories", index)]
    return all(level.dtype != object or all(map(_is_plain_label, level)) for level in levels)


def _is_plain_label(label: object) -> bool:
    return type(label) is str or literal(label) is not None


def _require_plain_labels(index: Any) -> None:
    if not _has_plain_labels(index):
        raise Refusal("denied", "finding a label here would run the labels' own code. Use .iloc[position].")


def _unkeyed(cut: Callable[[int, int], Any], length: int) -> Callable[[int], Pairs]:
    return lambda skip: ((MISSING, value) for value in in_chunks(cut, skip, length))


def contents_of(obj: object) -> Items | None:
    """Return the items of a standard container or of a table."""
    items = items_of(obj)
    table = None if items else table_of(obj)
    return table.items() if table else items
