"""Elements of a fixed size, from bytes to plain values and to text. A plain install has no NumPy."""

import json
import math
import re
import struct
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple

from lookonly._views.tables.rows import cell_text
from lookonly._views.tables.table import Column

_STRUCT_CODES = {"b1": "?", "f2": "e", "f4": "f", "f8": "d", "c8": "f", "c16": "d"} | {
    f"{kind}{size}": code
    for kind, codes in (("i", "bhiq"), ("u", "BHIQ"))
    for size, code in zip((1, 2, 4, 8), codes, strict=True)
}
_SMALL_FLOATS = {"bfloat16": 2, "float8_e4m3fn": 1, "float8_e5m2": 1}
_WORDS = {"i": "int", "u": "uint", "f": "float", "c": "complex"}
_NANOSECONDS = {"h": 3600 * 10**9, "m": 60 * 10**9, "s": 10**9, "ms": 10**6, "us": 1000, "ns": 1}
_NOT_A_TIME = -(2**63)


class Element(NamedTuple):
    """One type of element.

    Attributes:
        code: NumPy's, such as `<f4`, or the name of a float that it lacks.
        sql: The type of its values in SQL, or "" if they cannot be decoded.
        fields: For a record, each field's name, offset, type and, if it is a vector, length.
    """

    code: str
    name: str
    size: int
    sql: str = ""
    fields: tuple[tuple[str, int, "Element", int | None], ...] = ()

    @property
    def columns(self) -> list[Column]:
        fields = self.fields or [("", 0, self, None)]
        return [Column(name, each.sql + ("" if count is None else "[]")) for name, _, each, count in fields]


def element_of(code: str) -> Element:
    if code in _SMALL_FLOATS:
        return Element(code, code, _SMALL_FLOATS[code], "FLOAT")
    match = re.fullmatch(r"[<>|=]([biufcSUVMm])([0-9]{1,12})(?:\[(\w+)\])?", code)
    if match is None:
        return Element(code, "object" if code.startswith("|O") else code, 0)
    kind, size, unit = match[1], int(match[2]), match[3]
    if kind in "SUV":
        name = f"{'text' if kind == 'U' else 'bytes'}({size})"
        return Element(code, name, size * (4 if kind == "U" else 1), "VARCHAR" if size else "")
    if kind in "Mm":
        dated = "DATE" if unit in ("Y", "M", "W", "D") else "TIMESTAMP_NS" if unit == "ns" else "TIMESTAMP"
        sql = dated if kind == "M" and (dated == "DATE" or unit in _NANOSECONDS) else "BIGINT"
        name = f"{'datetime' if kind == 'M' else 'timedelta'}64[{unit or ''}]"
        return Element(code, name, size, sql if size == 8 else "")
    sql = {"b": "BOOLEAN", "c": "VARCHAR", "f": "DOUBLE" if size == 8 else "FLOAT"}.get(kind, "BIGINT")
    sql = "UBIGINT" if (kind, size) == ("u", 8) else sql
    name = "bool" if kind == "b" else f"{_WORDS[kind]}{8 * size}"
    return Element(code, name, size, sql if code[1:] in _STRUCT_CODES else "")


def record_of(fields: Sequence[tuple[str, int, Element, int | None]], size: int) -> Element:
    names = (f"{name} {each.name}{'' if count is None else [count]}" for name, _, each, count in fields)
    is_known = fields and all(each.sql for _, _, each, _ in fields)
    return Element("", f"({', '.join(names)})", size, "STRUCT" if is_known else "", tuple(fields))


def decode(element: Element, data: bytes) -> list[Any]:
    code, size = element.code, element.size
    if element.fields:
        columns = []
        for _, offset, each, count in element.fields:
            length = each.size * (1 if count is None else count)
            starts = range(offset, offset + len(data), size)
            cells = decode(each, b"".join([data[at : at + length] for at in starts]))
            if count is not None:
                cells = [cells[row * count : (row + 1) * count] for row in range(len(starts))]
            columns.append(cells)
        return list(zip(*columns, strict=True))
    if code in _SMALL_FLOATS:
        return _small_floats(code, data)
    order, kind = ">" if code[0] == ">" else "<", code[1]
    if kind in "SUV":
        cells = [data[at : at + size] for at in range(0, len(data), size)]
        if kind == "U":
            codec = "utf-32-be" if order == ">" else "utf-32-le"
            return [each.decode(codec, "replace").rstrip("\0") for each in cells]
        return [text_or_bytes(each.rstrip(b"\0")) for each in cells] if kind == "S" else cells
    letter = "q" if kind in "Mm" else _STRUCT_CODES[code[1:]]
    numbers = struct.unpack(f"{order}{len(data) // struct.calcsize(letter)}{letter}", data)
    if kind == "c":
        parts = list(map(short_float, numbers)) if size == 8 else numbers
        return [str(complex(*pair)).strip("()") for pair in zip(parts[::2], parts[1::2], strict=True)]
    if kind in "Mm":
        unit = None if element.sql == "BIGINT" else code[4:-1]
        return [None if each == _NOT_A_TIME else _moment(each, unit) if unit else each for each in numbers]
    return list(numbers)


def as_ndarray(element: Element, data: bytes) -> Any:
    """Decode real numbers, where NumPy is installed."""
    import numpy

    if element.code == "bfloat16":
        return (numpy.frombuffer(data, "<u2").astype("u4") << 16).view("f4")
    if element.code in _SMALL_FLOATS:
        return numpy.array(decode(element, bytes(range(256))), "f4")[numpy.frombuffer(data, "u1")]
    return numpy.frombuffer(data, element.code)


def text_or_bytes(data: bytes) -> str | bytes:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data


def short_float(value: Any) -> Any:
    """Round a 32-bit float, or a list of them, to the fewest digits that still tell it from others."""
    if isinstance(value, list):
        return list(map(short_float, value))
    if isinstance(value, float) and abs(value) < 3.4e38:
        exact = struct.pack("f", value)
        for digits in (6, 7, 8, 9):
            if struct.pack("f", rounded := float(f"{value:.{digits}g}")) == exact:
                return rounded
    return value


def value_text(value: object) -> str:
    """Write an attribute on one line: text in quotes, and lists in brackets."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(value_text, value))}]"
    return (
        json.dumps(value, ensure_ascii=False) if value is None or isinstance(value, str) else cell_text(value)
    )


def _small_floats(code: str, data: bytes) -> list[float]:
    if code == "float8_e4m3fn":
        return [_e4m3(byte) for byte in data]
    # Each of the others is the upper half of a wider float.
    size = _SMALL_FLOATS[code]
    wider = bytearray(2 * len(data))
    for at in range(size):
        wider[size + at :: 2 * size] = data[at::size]
    return list(struct.unpack(f"<{len(data) // size}{'f' if size == 2 else 'e'}", wider))


def _e4m3(byte: int) -> float:
    exponent, fraction = byte >> 3 & 15, byte & 7
    if (exponent, fraction) == (15, 7):
        return math.nan
    value = math.ldexp(8 + fraction, exponent - 10) if exponent else math.ldexp(fraction, -9)
    return -value if byte & 128 else value


def _moment(count: int, unit: str) -> str:
    try:
        if unit in ("Y", "M"):
            years, month = divmod(count * (12 if unit == "Y" else 1), 12)
            return str(date(1970 + years, month + 1, 1))
        if unit in ("W", "D"):
            return str(date(1970, 1, 1) + timedelta(count * (7 if unit == "W" else 1)))
        seconds, rest = divmod(count * _NANOSECONDS[unit], 10**9)
        return f"{datetime(1970, 1, 1) + timedelta(seconds=seconds)}" + f".{rest:09}".rstrip(".0")
    except (OverflowError, ValueError):
        return f"1970 {count:+} {unit}"
