"""GGUF models, by docs/gguf.md in github.com/ggml-org/ggml. Shapes are in NumPy's order, not reversed."""

from collections.abc import Sequence
from math import prod
from typing import Any

from lookonly._core.errors import LookError
from lookonly._core.wording import counted
from lookonly._fs import File
from lookonly._views.arrays.array import LONGEST_INLINE, MOST_ENTRIES, Array, ArrayFile, Contents, Entry
from lookonly._views.arrays.elements import decode, element_of, short_float, value_text
from lookonly._views.arrays.packed import HeaderReader, Packed, is_shape, packed_array, strides_of
from lookonly._views.arrays.view import ArrayView
from lookonly._views.omissions import Omission
from lookonly._views.tables.table import Column

_STRING, _LIST = 8, 9
_VALUE_CODES = dict(enumerate(["u1", "i1", "u2", "i2", "u4", "i4", "f4", "b1", "", "", "u8", "i8", "f8"]))
_TENSOR_CODES = {0: "f4", 1: "f2", 24: "i1", 25: "i2", 26: "i4", 27: "i8", 28: "f8"}
_BFLOAT16 = 30
# fmt: off
_QUANTIZED = {
    2: "Q4_0", 3: "Q4_1", 6: "Q5_0", 7: "Q5_1", 8: "Q8_0", 9: "Q8_1", 10: "Q2_K", 11: "Q3_K", 12: "Q4_K",
    13: "Q5_K", 14: "Q6_K", 15: "Q8_K", 16: "IQ2_XXS", 17: "IQ2_XS", 18: "IQ3_XXS", 19: "IQ1_S", 20: "IQ4_NL",
    21: "IQ3_S", 22: "IQ2_S", 23: "IQ4_XS", 29: "IQ1_M", 34: "TQ1_0", 35: "TQ2_0", 39: "MXFP4",
}
# fmt: on


class Gguf(ArrayFile):
    kind = "GGUF"

    def contents(self) -> Contents:
        self._order = "<" if self.file.head[4:5] != b"\0" else ">"
        reader = HeaderReader(self.file, self.kind, self._order, 4)
        if (version := reader.number("I")) not in (2, 3):
            raise LookError(
                "bad_format",
                f"{self.file.path} is GGUF version {version}; only 2 and 3 are read. Convert it.",
            )
        tensor_count, key_count = reader.number("Q"), reader.number("Q")
        if tensor_count + key_count > MOST_ENTRIES:
            raise reader.fault(f"its header claims {tensor_count:,} tensors and {key_count:,} keys")
        entries = [self._metadata(reader) for _ in range(key_count)]
        tensors = [_tensor(reader) for _ in range(tensor_count)]
        stated = next((each.text for each in entries if each.name == "general.alignment"), "32")
        if not (stated.isdecimal() and int(stated)):
            raise reader.fault("its alignment is not a positive number")
        start = reader.offset + -reader.offset % int(stated)
        entries += [
            Entry(name, array=self._array(shape, kind, start + at)) for name, shape, kind, at in tensors
        ]
        total = sum(prod(shape) for _, shape, _, _ in tensors)
        facts = [counted(tensor_count, "tensor"), counted(total, "value")]
        size = self.file.known_size
        lost = sum(size is not None and start + at >= size and prod(shape) > 0 for _, shape, _, at in tensors)
        cut = Omission(f"The file is truncated: it ends before {counted(lost, 'tensor')}.", "Get a new copy.")
        return Contents(entries, facts, omissions=[cut] if lost else [])

    def _metadata(self, reader: HeaderReader) -> Entry:
        name, kind = _string(reader), reader.number("I")
        if kind != _LIST:
            return Entry(name, value_text(self._values(reader, kind, 1)[0]))
        kind, count = reader.number("I"), reader.number("Q")
        if count > LONGEST_INLINE and (code := _VALUE_CODES.get(kind)):
            element = element_of(self._order + code)
            packed = Packed(element, reader.offset, (element.size,))
            reader.take(count * element.size)
            return Entry(name, array=packed_array([count], packed, None))
        values = self._values(reader, kind, count)
        if count > LONGEST_INLINE and kind == _STRING:
            return Entry(name, array=Array((count,), "text", [Column("", "VARCHAR")], values))
        return Entry(name, value_text(values))

    def _values(self, reader: HeaderReader, kind: int, count: int) -> Sequence[Any]:
        reader.require(count * 8 if kind in (_STRING, _LIST) else count)
        if kind == _STRING:
            return [_string(reader) for _ in range(count)]
        if kind == _LIST:
            return [self._values(reader, reader.number("I"), reader.number("Q")) for _ in range(count)]
        if kind not in _VALUE_CODES:
            raise reader.fault(f"a key has the unknown type {kind}")
        element = element_of(self._order + _VALUE_CODES[kind])
        values = decode(element, reader.take(count * element.size))
        return list(map(short_float, values)) if element.sql == "FLOAT" else values

    def _array(self, shape: tuple[int, ...], kind: int, offset: int) -> Array:
        if kind in _TENSOR_CODES:
            element = element_of(self._order + _TENSOR_CODES[kind])
        elif kind == _BFLOAT16 and self._order == "<":
            element = element_of("bfloat16")
        else:
            return Array(shape, _QUANTIZED.get(kind, f"type {kind}"), unreadable="quantized")
        packed = Packed(element, offset, strides_of(shape, element.size))
        return packed_array(shape, packed, self.file.known_size)


def _string(reader: HeaderReader) -> str:
    return reader.take(reader.number("Q")).decode("utf-8", "backslashreplace")


def _tensor(reader: HeaderReader) -> tuple[str, tuple[int, ...], int, int]:
    """Return a tensor's name, shape, type and offset."""
    name, axes = _string(reader), reader.number("I")
    shape = tuple(reader.number("Q") for _ in range(min(axes, 100)))[::-1]
    if not is_shape(shape):
        raise reader.fault("a tensor has no valid shape")
    return name, shape, reader.number("I"), reader.number("Q")


def view(file: File) -> ArrayView | None:
    return ArrayView(Gguf(file)) if b"\0" in file.head[4:8] else None
