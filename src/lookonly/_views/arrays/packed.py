"""Arrays whose elements lie in a file at regular strides, and the headers that say where."""

import struct
from collections.abc import Callable, Sequence
from itertools import product
from math import prod
from typing import Any, NamedTuple

from lookonly._core.cache import CACHE
from lookonly._core.deadline import checkpoint
from lookonly._core.errors import LookError
from lookonly._core.limits import MB
from lookonly._fs import File
from lookonly._fs.archives import zip as zip_archive
from lookonly._fs.archives.tree import Member
from lookonly._views.arrays.array import Array, damaged
from lookonly._views.arrays.elements import Element, as_ndarray, decode

_READ_AT_ONCE = MB
_LARGEST_ELEMENT = 16 * MB
_LONGEST_HEADER = 128 * MB
_MOST_AXES = 64


class Packed(NamedTuple):
    """`within` is None for the file itself, the name of a member if that is a ZIP, or the very bytes."""

    element: Element
    offset: int
    strides: tuple[int, ...]
    within: str | bytes | None = None


def is_shape(value: object) -> bool:
    if not isinstance(value, tuple | list) or len(value) > _MOST_AXES:
        return False
    return all(type(each) is int and 0 <= each < 2**62 for each in value)


def strides_of(shape: Sequence[int], size: int, is_fortran: bool = False) -> tuple[int, ...]:
    return tuple(size * prod(shape[:at] if is_fortran else shape[at + 1 :]) for at in range(len(shape)))


def packed_array(shape: Sequence[int], packed: Packed, available: int | None) -> Array:
    """Describe an array. `available` is the size of what holds it, unless that is costly to learn."""
    element = packed.element
    end = packed.offset + element.size
    end += sum((count - 1) * stride for count, stride in zip(shape, packed.strides, strict=True))
    cause = ""
    if not element.sql or not 0 < element.size <= _LARGEST_ELEMENT:
        cause = "values of this type are not decoded"
    elif prod(shape) and end > (2**62 if available is None else available):
        cause = f"the file is truncated, or its header is wrong: they would end at byte {end:,}"
    return Array(tuple(shape), element.name, element.columns, packed, element.size, cause)


def zip_members(file: File) -> dict[str, Member]:
    def listing() -> dict[str, Member]:
        return {name: member for name, member in zip_archive.members(file)[0] if member}

    return CACHE.get((file.key, "ZIP members"), listing, lambda made: 800 * len(made))


def open_member(file: File, name: str) -> File:
    member = zip_members(file).get(name)
    if member is None or member.open is None:
        raise damaged(file, "ZIP", f"it lacks {name}")
    return member.open(file, f"{file.path}/{name}", name)


def read_packed(file: File, packed: Packed, ranges: Sequence[range]) -> list[Any]:
    data, counts, order = _stored(file, packed, ranges)
    values = decode(packed.element, data)
    if order == sorted(order):
        return values
    steps = dict(zip(order, strides_of([counts[at] for at in order], 1), strict=True))
    places = (range(0, count * steps[at], steps[at]) for at, count in enumerate(counts))
    return [values[sum(place)] for place in product(*places)]


def packed_ndarray(file: File, packed: Packed, ranges: Sequence[range]) -> Any:
    data, counts, order = _stored(file, packed, ranges)
    values = as_ndarray(packed.element, data).reshape([counts[at] for at in order])
    return values.transpose([order.index(at) for at in range(len(order))])


def _stored(file: File, packed: Packed, ranges: Sequence[range]) -> tuple[bytes, list[int], list[int]]:
    """Return the elements' bytes, the lengths of the ranges that are not 1, and the file's order of those."""
    within = packed.within
    holder = open_member(file, within) if isinstance(within, str) else file

    def read(offset: int, count: int) -> bytes:
        checkpoint("reading")
        data = within[offset : offset + count] if isinstance(within, bytes) else holder.read_at(offset, count)
        if len(data) < count:
            raise damaged(file, "data", "it ends inside an array")
        return data

    pairs = list(zip(ranges, packed.strides, strict=True))
    offset = packed.offset + sum(each.start * stride for each, stride in pairs)
    axes = [(len(each), each.step * stride) for each, stride in pairs if len(each) != 1]
    # Read in the order of the file, which for Fortran's layout is not the order asked for.
    order = sorted(range(len(axes)), key=lambda at: -abs(axes[at][1]))
    data = _gather(read, offset, [axes[at] for at in order], packed.element.size)
    return data, [count for count, _ in axes], order


def _gather(
    read: Callable[[int, int], bytes], offset: int, axes: list[tuple[int, int]], size: int, held: bool = False
) -> bytes:
    """Join the runs of `size` bytes that lie at each count and stride from `offset`."""
    while axes and axes[-1][1] == size:
        size, axes = size * axes[-1][0], axes[:-1]
    if not axes:
        return read(offset, size)
    span = size + sum((count - 1) * abs(stride) for count, stride in axes)
    if span <= _READ_AT_ONCE and not held:
        low = offset + sum((count - 1) * stride for count, stride in axes if stride < 0)
        data = read(low, span)
        return _gather(lambda at, count: data[at : at + count], offset - low, axes, size, True)
    count, stride = axes[0]
    return b"".join([_gather(read, offset + at * stride, axes[1:], size, held) for at in range(count)])


class HeaderReader:
    """Reads a header from front to back, and believes no length that the file cannot hold."""

    def __init__(self, file: File, kind: str, order: str, offset: int = 0) -> None:
        self._file = file
        self._kind = kind
        self._order = order
        self._stream = file.stream()
        self._stream.seek(offset)
        self.offset = offset

    def take(self, count: int) -> bytes:
        self.require(count)
        data = self._stream.read(count)
        if len(data) < count:
            raise self.fault("it ends inside its header")
        self.offset += count
        return data

    def number(self, code: str) -> Any:
        return struct.unpack(self._order + code, self.take(struct.calcsize(self._order + code)))[0]

    def require(self, count: int) -> None:
        """Check that at least so many bytes of header can follow."""
        if not 0 <= count <= min(self._file.known_size or _LONGEST_HEADER, _LONGEST_HEADER) - self.offset:
            raise self.fault(f"its header claims {count:,} more bytes at byte {self.offset:,}")

    def fault(self, cause: str) -> LookError:
        return damaged(self._file, self._kind, cause)
