"""The statistics of one array, in one pass. Runs in the worker."""

import math
from functools import reduce
from typing import Any, NamedTuple

from lookonly._views.arrays.array import Array, ArrayFile
from lookonly._views.arrays.blocks import block_ranges, read_block


class Moments(NamedTuple):
    """All but two are of the finite values. `squares` sums their squared distances from the mean."""

    nans: int = 0
    infs: int = 0
    finite: int = 0
    least: float = math.inf
    greatest: float = -math.inf
    mean: float = 0.0
    squares: float = 0.0

    @property
    def std(self) -> float:
        return math.sqrt(self.squares / self.finite)

    @property
    def norm(self) -> float:
        return math.hypot(math.sqrt(self.squares), self.mean * math.sqrt(self.finite))


def moments_of(holder: ArrayFile, array: Array) -> Moments:
    blocks = (read_block(holder, array, ranges) for ranges in block_ranges(array, array.shape))
    each = (_of_list(block) if isinstance(block, list) else _of_ndarray(block) for block in blocks)
    return reduce(_merged, each, Moments())


def _merged(one: Moments, other: Moments) -> Moments:
    """By the pairwise formula of Chan, Golub and LeVeque, which loses no digits to a large mean."""
    nans, infs, finite = one.nans + other.nans, one.infs + other.infs, one.finite + other.finite
    if not (one.finite and other.finite):
        return (one if one.finite else other)._replace(nans=nans, infs=infs)
    gap, share = other.mean - one.mean, other.finite / finite
    squares = one.squares + other.squares + gap * gap * one.finite * share
    least, greatest = min(one.least, other.least), max(one.greatest, other.greatest)
    return Moments(nans, infs, finite, least, greatest, one.mean + gap * share, squares)


def _of_list(values: list[float]) -> Moments:
    count, nans, total = len(values), 0, sum(values)
    if not math.isfinite(total):
        nans, values = sum(map(math.isnan, values)), list(filter(math.isfinite, values))
        total = sum(values)
    infs = count - len(values) - nans
    if not values:
        return Moments(nans, infs)
    mean = total / len(values)
    spread = math.dist(values, [mean] * len(values))
    return Moments(nans, infs, len(values), float(min(values)), float(max(values)), mean, spread * spread)


def _of_ndarray(block: Any) -> Moments:
    import numpy

    with numpy.errstate(all="ignore"):
        values, nans = block.astype("f8"), 0
        if not math.isfinite(total := values.sum()):
            nans, values = int(numpy.isnan(values).sum()), values[numpy.isfinite(values)]
            total = values.sum()
        infs = block.size - values.size - nans
        if not values.size:
            return Moments(nans, infs)
        least, greatest, mean = float(values.min()), float(values.max()), float(total) / values.size
        values -= mean
        return Moments(nans, infs, values.size, least, greatest, mean, float(values @ values))
