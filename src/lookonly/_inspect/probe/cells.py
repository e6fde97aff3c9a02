"""A stretch of a column as values that JSON can carry, and the form that says how to read them."""

from __future__ import annotations

import base64
import enum
import json
import sys
from collections.abc import Iterable
from typing import Any, NamedTuple

from .attributes import is_named_tuple, state_of
from .containers import items_of, literal
from .dataframes import table_of
from .masking import MASK, hides, secrecy, starred
from .passive import MISSING, among, belongs_to, is_a, loaded, name_of, text_of
from .records import Look
from .summary import scalar_text, value_text

_DEPTH = 20
_MOST_PARTS = 100_000  # of one cell, whose parts may hold each other
_LONGEST_DESCRIPTION = 1000
_INT64 = 1 << 63
_NONE = id(type(None))
_PLAIN_FORMS = {id(bool): "boolean", id(int): "integer", id(float): "double", id(str): "text"}


class Cells(NamedTuple):
    """`values` is a list, or little-endian doubles in base64. `flags` say what is not as it was."""

    forms: list[str]
    values: Any
    flags: list[str]

    @property
    def weight(self) -> int:
        """About how many characters these take."""
        if type(self.values) is str:
            return len(self.values)
        texts = () if set(self.forms) <= {"boolean", "integer", "float", "double"} else self.values
        return 8 * len(self.values) + sum([len(text) for text in texts if type(text) is str])


def kinds_of(values: Iterable[Any]) -> set[int]:
    """Return the ids of the values' types: to hash a type would run its metaclass's code."""
    return set(map(id, map(type, values)))


def is_missing(value: Any) -> bool:
    if type(value) is float or (
        is_a(value, loaded("numpy", "floating")) and belongs_to(type(value), "numpy")
    ):
        return bool(value != value)
    return among(value, None, loaded("pandas", "NA"), loaded("pandas", "NaT"), loaded("numpy.ma", "masked"))


def values_of(series: Any) -> list[Any]:
    """Return the objects in a pandas series or index."""
    values: list[Any] = loaded("numpy", "asarray")(series.astype(object), dtype=object).tolist()
    return values


def of_pandas(series: Any, secret: int) -> Cells:
    dtype = series.dtype
    if is_a(dtype, loaded("numpy", "dtype")):
        return of_array(series.to_numpy(), secret)
    if is_a(dtype, loaded("pandas", "DatetimeTZDtype")) and not secret:
        return of_array(series.to_numpy("datetime64[us]"), secret)._replace(forms=["UTC microseconds"])
    return of_list(values_of(series), secret)


def of_polars(series: Any, secret: int) -> Cells:
    """Polars, unlike pandas, tells NaN from null."""
    dtype = series.dtype
    if dtype.is_float():
        return Cells(["double" if str(dtype) == "Float64" else "float"], series.to_list(), [])
    if is_a(dtype, loaded("polars", "Datetime")):
        is_fine = dtype.time_unit == "ns" and not dtype.time_zone
        form = "nanoseconds" if is_fine else "UTC microseconds" if dtype.time_zone else "microseconds"
        return Cells([form], series.dt.epoch("ns" if is_fine else "us").to_list(), [])
    return of_list(series.to_list(), secret)


def of_array(array: Any, secret: int) -> Cells:
    kind, numpy = array.dtype.kind, sys.modules["numpy"]
    if type(array) is not numpy.ndarray or array.ndim > 1 or (secret and kind not in "Mm"):
        return of_list(array.tolist(), secret)
    if kind in "Mm":
        unit = "ns" if kind == "M" and numpy.datetime_data(array.dtype)[0] == "ns" else "us"
        ticks = array.astype(f"{kind}8[{unit}]").view("i8").astype(object)
        ticks[numpy.isnat(array)] = None
        form = "duration" if kind == "m" else "nanoseconds" if unit == "ns" else "microseconds"
        return Cells([form], ticks.tolist(), [])
    if kind == "f":
        forms = ["double" if array.itemsize > 4 else "float"]
        if numpy.isinf(array).any():
            return of_list(array.astype("f8").tolist(), secret)._replace(forms=forms)
        return Cells(forms, base64.b64encode(array.astype("<f8").tobytes()).decode(), [])
    if kind in "bi":
        return Cells(["boolean" if kind == "b" else "integer"], array.tolist(), [])
    return of_list(array.tolist(), secret)


def of_list(values: list[Any], secret: int) -> Cells:
    kinds = kinds_of(values) - {_NONE}
    if id(float) in kinds:
        values = [None if type(value) is float and value != value else value for value in values]
        kinds = kinds_of(values) - {_NONE}
    if not secret and len(kinds) == 1 and (form := _PLAIN_FORMS.get(min(kinds))):
        if form == "text":
            is_plain = starred(text := "\n".join(filter(None, values))) == text
        else:
            is_plain = form != "integer" or max(map(abs, filter(None, values)), default=0) < _INT64
        if is_plain:
            return Cells([form], values, [])
    return of_objects((value, secret) for value in values)


def of_objects(values: Iterable[tuple[Any, int]]) -> Cells:
    """Each comes with its own level of secrecy."""
    reader = _Reader()
    pairs = [reader.cell(value, secret) for value, secret in values]
    return Cells(
        sorted({form for form, _ in pairs} - {""}), [cell for _, cell in pairs], sorted(reader.flags)
    )


def fields_of(obj: object) -> dict[str, Any] | None:
    """Return the fields of a record: a dict, a named tuple, or an instance with public attributes."""
    if type(obj) is dict and kinds_of(obj) <= {id(str)}:
        return obj
    if not is_named_tuple(obj) and (items := items_of(obj)):
        if items.brackets != "{}" or next(items.pairs(0), (None,))[0] is MISSING:
            return None
        return {label(key): MASK if hides(items.secret, value) else value for key, value in items.pairs(0)}
    if (
        any(is_a(obj, kind) for kind in (str, int, float, type, enum.Enum))
        or scalar_text(obj)
        or table_of(obj)
    ):
        return None
    return {name: value for name, value in state_of(obj).items() if not name.startswith("_")} or None


def label(name: Any) -> str:
    """Write a key or a column's label as a name."""
    if type(name) is tuple:
        return "_".join(filter(None, map(label, name)))
    return text_of(name) if is_a(name, str) else literal(name) or value_text(name, Look())


class _Reader:
    """Reads the cells of a column of objects."""

    def __init__(self) -> None:
        self.flags: set[str] = set()
        self._room = 0

    def cell(self, value: Any, secret: int) -> tuple[str, Any]:
        self._room = _MOST_PARTS
        form, plain = self._read(value, secret, 0)
        return form, json.dumps(plain, ensure_ascii=False) if form == "json" else plain

    def _read(self, value: Any, secret: int, depth: int) -> tuple[str, Any]:
        kind = type(value)
        if kind is not str and kind is not int and is_missing(value):
            return "", None
        if is_a(value, loaded("numpy", "generic")) and belongs_to(kind, "numpy"):
            if value.dtype.kind in "Mm":
                value = value.astype(f"{value.dtype.kind}8[us]")
            if type(value := value.item()) is not kind:
                return self._read(value, secret, depth)
        if hides(secret, value):
            self.flags.add("masked")
            return "text", MASK
        if is_a(value, str):
            if (text := starred(text_of(value))) != text_of(value):
                self.flags.add("masked")
            return "text", text
        if kind is bool or is_a(value, float):
            return ("boolean", value) if kind is bool else ("double", float.__mul__(value, 1))
        if is_a(value, int) and (bits := int.bit_length(value)) < 127:
            return "integer" if bits < 64 else "wide integer", int.__add__(value, 0)
        if kind is bytes:
            return "hex", value.hex()
        return _of_library(value) or self._nested(value, secret, depth) or self._described(value, secret)

    def _nested(self, value: Any, secret: int, depth: int) -> tuple[str, Any] | None:
        fields, table = fields_of(value), table_of(value)
        items = items_of(value if fields is None else fields)
        items = table.items() if table and not table.is_frame else items
        if items is None or depth > _DEPTH or items.length > self._room:
            return None
        self._room -= items.length
        if fields is None:
            return "json", [self._read(each, secret, depth + 1)[1] for _, each in items.pairs(0)]
        pairs = items.pairs(0)
        return "json", {name: self._read(each, secrecy(name, secret), depth + 1)[1] for name, each in pairs}

    def _described(self, value: Any, secret: int) -> tuple[str, Any]:
        self.flags.add("described")
        return "text", value_text(value, Look(secret=secret), _LONGEST_DESCRIPTION)


def _of_library(value: Any) -> tuple[str, Any] | None:
    """Read a date, a decimal or their like, if `scalar_text` finds that its code is the library's alone."""
    if (text := scalar_text(value)) is None or " in <" in text:
        return None
    name = name_of(type(value))
    if name in ("datetime", "Timestamp"):
        return "timestamp" if value.tzinfo is None else "zoned timestamp", text
    if name in ("timedelta", "Timedelta"):
        return "duration", (value.days * 86_400 + value.seconds) * 10**6 + value.microseconds
    if name == "Decimal" and value.is_finite() and value.as_tuple().exponent >= -18 and value.adjusted() < 20:
        return f"decimal {max(-value.as_tuple().exponent, 0)}", format(value, "f")
    if name == "Decimal":
        return "double", None if value.is_nan() else float(value)
    return "date" if name == "date" else "text", text if type(value) is int else starred(str(value))
