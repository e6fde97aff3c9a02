"""Whole arrays of numbers, a block at a time. Runs in the worker.

A block is a flat NumPy array, or a list in a plain install, which has no NumPy.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from importlib.util import find_spec
from math import prod
from typing import Any

from lookonly._views.arrays.array import Array, ArrayFile
from lookonly._views.arrays.packed import Packed

_BLOCK_VALUES = 1 << 20


def block_ranges(array: Array, shape: Sequence[int]) -> Iterator[list[range]]:
    """Cover the array's first `shape` values with a range of each axis, in the order of its file."""
    if 0 in shape:
        return
    axes = list(range(len(shape)))
    if isinstance(array.source, Packed):
        axes.sort(key=lambda axis: -array.source.strides[axis])
    lengths, room = {}, _BLOCK_VALUES
    for axis in reversed(axes):
        lengths[axis] = min(shape[axis], room)
        room //= lengths[axis]
    starts = [range(0, shape[axis], lengths[axis]) for axis in axes]
    for number in range(prod(map(len, starts))):
        first = dict(zip(axes, index_at(number, starts), strict=True))
        yield [range(first[axis], size)[: lengths[axis]] for axis, size in enumerate(shape)]


def index_at(place: int, ranges: Sequence[range]) -> tuple[int, ...]:
    """Return the index of the value at a place of a block."""
    index = []
    for axis in reversed(ranges):
        place, offset = divmod(place, len(axis))
        index.append(axis[offset])
    return tuple(reversed(index))


def read_block(holder: ArrayFile, array: Array, ranges: Sequence[range]) -> Any:
    return holder.ndarray(array, ranges).ravel() if _has_numpy() else holder.values(array, ranges)


@cache
def _has_numpy() -> bool:
    return find_spec("numpy") is not None
