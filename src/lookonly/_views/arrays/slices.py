"""Slices as NumPy spells them: `[0, :8]`, `[..., -1]`, `[::10]`."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lookonly._core.errors import LookError
from lookonly._core.wording import shortened

_NUMBER = r"\s*(?:[-+]?[0-9]{1,18}\s*)?"


class Slice(NamedTuple):
    """A range of each axis. `kept` are the axes that no single index has dropped."""

    ranges: tuple[range, ...]
    kept: tuple[int, ...]

    @classmethod
    def whole(cls, shape: Sequence[int]) -> "Slice":
        return cls(tuple(map(range, shape)), tuple(range(len(shape))))

    @property
    def shape(self) -> list[int]:
        return [len(self.ranges[axis]) for axis in self.kept]


def parse_slice(text: str, shape: Sequence[int]) -> tuple[Slice, bool]:
    """Read what stands between the brackets. Also returns whether that says anything of the last axis."""

    def fault(cause: str) -> LookError:
        advice = f"The shape is {list(shape)}; slices are as in NumPy, such as [0] or [:5, -8:]."
        return LookError("bad_argument", f"[{shortened(text, 100)}] {cause}. {advice}")

    items = [item.strip() for item in text.strip().removesuffix(",").split(",")]
    is_last_given = items[-1] != "..." and (len(items) == len(shape) or "..." in items)
    at = items.index("...") if "..." in items else len(items)
    items[at : at + 1] = [":"] * (len(shape) - len(items) + (at < len(items)))
    if len(items) > len(shape):
        raise fault("has too many indexes")
    ranges, kept = [], []
    for axis, (item, count) in enumerate(zip(items, shape, strict=True)):
        if not item or not re.fullmatch(f"{_NUMBER}(?::{_NUMBER}){{0,2}}", item):
            raise fault("is not a slice")
        numbers = [int(each) if each.strip() else None for each in item.split(":")]
        if numbers[2:] == [0]:
            raise fault("has a step of 0")
        if ":" in item:
            ranges.append(range(count)[slice(*numbers)])
            kept.append(axis)
        elif -count <= int(item) < count:
            ranges.append(range(int(item) % count, int(item) % count + 1))
        else:
            raise fault(f"is past the end of axis {axis}")
    return Slice(tuple(ranges), tuple(kept)), is_last_given
