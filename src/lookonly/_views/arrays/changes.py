"""How the numbers of two arrays differ, index by index. Runs in the worker. NaN equals NaN."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from lookonly._views.arrays.array import Array, ArrayFile
from lookonly._views.arrays.blocks import block_ranges, index_at, read_block

Index = tuple[int, ...]


class Versions(NamedTuple):
    """Two arrays of numbers with as many axes."""

    old: Array
    new: Array

    @property
    def shape(self) -> Index:
        """That of the indexes which both have."""
        return tuple(map(min, self.old.shape, self.new.shape))


class Changes(NamedTuple):
    """How many values changed, and the largest difference between two finite ones.

    Attributes:
        nans: How many became NaN.
        infs: How many became infinite.
        first_nonfinite: Where one of either is.
    """

    changed: int = 0
    largest: float = 0
    nans: int = 0
    infs: int = 0
    first_nonfinite: Index | None = None


class _Changed(NamedTuple):
    """The values of a block that changed, and their places in it."""

    ranges: Sequence[range]
    places: Any
    old: Any
    new: Any


def changes_in(old: ArrayFile, new: ArrayFile, arrays: Sequence[Versions]) -> list[Changes]:
    found = []
    for versions in arrays:
        total = Changes()
        for block in _changed_blocks(old, new, versions):
            largest, nans, infs = (_of_lists if isinstance(block.new, list) else _of_ndarrays)(block)
            first = total.first_nonfinite
            if first is None and (len(nans) or len(infs)):
                first = index_at(int(min([*nans[:1], *infs[:1]])), block.ranges)
            changed, largest = total.changed + len(block.places), max(total.largest, largest)
            total = Changes(changed, largest, total.nans + len(nans), total.infs + len(infs), first)
        found.append(total)
    return found


def changed_values(
    old: ArrayFile, new: ArrayFile, versions: Versions, skip: int, most: int
) -> list[tuple[Index, float, float]]:
    """Return the index, the old value and the new of `most` changes after the first `skip`."""
    found: list[tuple[Index, float, float]] = []
    for ranges, *columns in _changed_blocks(old, new, versions):
        wanted = [each[skip : skip + most - len(found)] for each in columns]
        places, before, after = (each if isinstance(each, list) else each.tolist() for each in wanted)
        found += zip((index_at(place, ranges) for place in places), before, after, strict=True)
        skip = max(skip - len(columns[0]), 0)
        if len(found) == most:
            break
    return found


def _changed_blocks(old: ArrayFile, new: ArrayFile, versions: Versions) -> Iterator[_Changed]:
    for ranges in block_ranges(versions.new, versions.shape):
        before, after = read_block(old, versions.old, ranges), read_block(new, versions.new, ranges)
        if not isinstance(after, list):
            (places,) = ((before != after) & ((before == before) | (after == after))).nonzero()
            yield _Changed(ranges, places, before[places], after[places])
        elif before != after:
            pairs = enumerate(zip(before, after, strict=True))
            places = [at for at, (was, now) in pairs if was != now and (was == was or now == now)]
            yield _Changed(ranges, places, [before[at] for at in places], [after[at] for at in places])


def _of_lists(block: _Changed) -> tuple[float, Any, Any]:
    """Return the largest difference, and the places of the new NaNs and of the new infinities."""
    triples = [block.places, block.old, block.new]
    pairs = zip(block.old, block.new, strict=True)
    gaps = (abs(now - was) for was, now in pairs if math.isfinite(was) and math.isfinite(now))
    nans = [at for at, _, now in zip(*triples, strict=True) if math.isnan(now)]
    infs = [at for at, was, now in zip(*triples, strict=True) if math.isinf(now) and not math.isinf(was)]
    return max(gaps, default=0), nans, infs


def _of_ndarrays(block: _Changed) -> tuple[float, Any, Any]:
    import numpy

    _, places, old, new = block
    with numpy.errstate(all="ignore"):
        # Integers are subtracted without a sign, since a double would lose the last digits of large ones.
        kind = "f8" if numpy.result_type(old, new).kind == "f" else "u8"
        gaps = numpy.maximum(old, new).astype(kind) - numpy.minimum(old, new).astype(kind)
        largest = gaps.max(initial=0, where=numpy.isfinite(old) & numpy.isfinite(new)).item()
    return largest, places[numpy.isnan(new)], places[numpy.isinf(new) & ~numpy.isinf(old)]
