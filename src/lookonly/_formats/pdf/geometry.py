"""Boxes and rules on a page, in points. As in PDF, y grows towards the top."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

Box = tuple[float, float, float, float]
"""Left, bottom, right and top."""

Matrix = Sequence[float]

SNAP = 3.0
"""Rules that are closer than this are one rule."""


class Rule(NamedTuple):
    """A horizontal line at the height `at`, or a vertical one at that distance from the left."""

    at: float
    start: float
    stop: float


class Rules(NamedTuple):
    horizontal: list[Rule]
    vertical: list[Rule]


def turned(box: Box, turns: int) -> Box:
    """Return the box on a page that is turned anticlockwise by quarters."""
    left, bottom, right, top = box
    for _ in range(turns):
        left, bottom, right, top = -top, left, -bottom, right
    return left, bottom, right, top


def transformed(box: Box, matrix: Matrix) -> Box:
    a, b, c, d, e, f = matrix
    left, bottom, right, top = box
    if a > 0 and not b and not c:
        low, high = (bottom, top) if d > 0 else (top, bottom)
        return a * left + e, d * low + f, a * right + e, d * high + f
    xs = [a * x + c * y + e for x in (left, right) for y in (bottom, top)]
    ys = [b * x + d * y + f for x in (left, right) for y in (bottom, top)]
    return min(xs), min(ys), max(xs), max(ys)


def composed(inner: Matrix, outer: Matrix) -> Matrix:
    a, b, c, d, e, f = inner
    g, h, i, j, k, m = outer
    return a * g + b * i, a * h + b * j, c * g + d * i, c * h + d * j, e * g + f * i + k, e * h + f * j + m


def intersection(one: Box, other: Box) -> Box:
    """Boxes that do not meet give one that holds no point."""
    return max(one[0], other[0]), max(one[1], other[1]), min(one[2], other[2]), min(one[3], other[3])


def union(boxes: Iterable[Box]) -> Box:
    lefts, bottoms, rights, tops = zip(*boxes, strict=True)
    return min(lefts), min(bottoms), max(rights), max(tops)


def area(box: Box) -> float:
    left, bottom, right, top = box
    return max(right - left, 0) * max(top - bottom, 0)


def encloses(outer: Box, inner: Box, slack: float = 0.0) -> bool:
    return (
        outer[0] - slack <= inner[0]
        and outer[1] - slack <= inner[1]
        and inner[2] <= outer[2] + slack
        and inner[3] <= outer[3] + slack
    )


def holds_centre(outer: Box, inner: Box) -> bool:
    left, bottom, right, top = inner
    return outer[0] <= (left + right) / 2 <= outer[2] and outer[1] <= (bottom + top) / 2 <= outer[3]
