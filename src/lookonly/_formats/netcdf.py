"""NetCDF in its three classic formats, CDF-1, CDF-2 and CDF-5. NetCDF-4 is HDF5."""

from math import prod
from typing import NamedTuple

from lookonly._fs import File
from lookonly._views.arrays.array import MOST_ENTRIES, ArrayFile, Contents, Entry, packing_omissions
from lookonly._views.arrays.elements import Element, decode, element_of, short_float, value_text
from lookonly._views.arrays.packed import HeaderReader, Packed, is_shape, packed_array, strides_of
from lookonly._views.arrays.view import ArrayView

_CODES = dict(enumerate(["i1", "S1", "i2", "i4", "f4", "f8", "u1", "u2", "u4", "i8", "u8"], 1))
_TEXT = ">S1"


class _Variable(NamedTuple):
    """In `shape`, 0 stands for the dimension along which records are added."""

    name: str
    axes: list[str]
    shape: list[int]
    attributes: dict[str, str]
    element: Element
    offset: int


class _Header(HeaderReader):
    def __init__(self, file: File) -> None:
        super().__init__(file, "NetCDF", ">", 3)
        version = self.number("B")
        self._count_code, self._offset_code = "Q" if version == 5 else "I", "I" if version == 1 else "Q"

    def count(self) -> int:
        return int(self.number(self._count_code))

    def items(self) -> range:
        self.take(4)  # says which list follows, which the order does too
        if (count := self.count()) > MOST_ENTRIES:
            raise self.fault(f"its header claims a list of {count:,}")
        return range(count)

    def padded(self, count: int) -> bytes:
        return self.take(count + -count % 4)[:count]

    def name(self) -> str:
        return self.padded(self.count()).decode("utf-8", "replace")

    def element(self) -> Element:
        if (kind := self.number("I")) not in _CODES:
            raise self.fault(f"its header has the unknown type {kind}")
        return element_of(">" + _CODES[kind])

    def attributes(self) -> dict[str, str]:
        found = {}
        for _ in self.items():
            name, element = self.name(), self.element()
            data = self.padded(self.count() * element.size)
            is_text = element.code == _TEXT
            values = [data.rstrip(b"\0").decode("utf-8", "replace")] if is_text else decode(element, data)
            values = short_float(values) if element.sql == "FLOAT" else values
            found[name] = value_text(values[0] if len(values) == 1 else values)
        return found

    def variable(self, dimensions: list[tuple[str, int]]) -> _Variable:
        name = self.name()
        indexes = [self.count() for _ in range(min(self.count(), 100))]
        if any(index >= len(dimensions) for index in indexes):
            raise self.fault("a variable has a dimension that is not defined")
        axes, shape = [dimensions[at][0] for at in indexes], [dimensions[at][1] for at in indexes]
        attributes, element = self.attributes(), self.element()
        self.count()  # its size, which overflows for a large one
        return _Variable(name, axes, shape, attributes, element, self.number(self._offset_code))


class NetCdf(ArrayFile):
    kind = "NetCDF"

    def contents(self) -> Contents:
        header = _Header(self.file)
        records = header.count()
        dimensions = [(header.name(), header.count()) for _ in header.items()]
        entries = [Entry(f"@{name}", text) for name, text in header.attributes().items()]
        variables = [header.variable(dimensions) for _ in header.items()]
        growing = [each for each in variables if each.shape[:1] == [0]]
        sizes = [prod(each.shape[1:]) * each.element.size for each in growing]
        # Each record holds a padded piece of every such variable, unless there is only one.
        record_size = sum(size + (-size % 4 if len(sizes) > 1 else 0) for size in sizes)
        if records in (2**32 - 1, 2**64 - 1) and record_size:  # the writer did not count them
            records = (self.file.size - growing[0].offset) // record_size
        for name, axes, shape, attributes, element, offset in variables:
            strides = list(strides_of(shape, element.size))
            is_growing = shape[:1] == [0]
            if is_growing:
                shape[0], strides[0] = records, record_size
            if not is_shape(shape):
                raise header.fault("a variable has no valid shape")
            if element.code == _TEXT and len(shape) > is_growing:  # the last axis runs along a string
                element = element_of(f"|S{shape.pop()}")
            packed = Packed(element, offset, tuple(strides[: len(shape)]))
            array = packed_array(shape, packed, self.file.known_size)
            array = array._replace(omissions=packing_omissions(list(attributes)))
            entries.append(Entry(name, f"over {', '.join(axes[: len(shape)])}" if shape else "", array))
            entries += [Entry(f"{name}@{key}", text) for key, text in attributes.items()]
        return Contents(entries)


def view(file: File) -> ArrayView:
    return ArrayView(NetCdf(file))
