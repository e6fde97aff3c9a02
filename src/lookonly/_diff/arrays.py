"""Arrays of numbers: a line for each that changed, and then a sample of the changed values."""

from collections.abc import Iterator
from itertools import chain, islice
from math import prod

from lookonly._core.cache import CACHE
from lookonly._core.wording import counted, listed
from lookonly._diff.sides import Comparison, Line, Side
from lookonly._views.arrays.array import Array
from lookonly._views.arrays.changes import Changes, Versions, changed_values, changes_in
from lookonly._views.arrays.elements import short_float
from lookonly._views.arrays.view import ArrayView
from lookonly._views.tables.rows import cell_text
from lookonly._views.view import View
from lookonly._worker import in_worker

_MOST_AS_LINES = 100  # numbers of an array that was added, removed or reshaped
_MOST_IN_FULL, _SAMPLE = 20, 5
_FIRST_BATCH, _LARGEST_BATCH = 1024, 65_536


class ArrayDiff:
    """Compares the numbers that two files have under one name. `sides` has the rest, as lines."""

    def __init__(self, old: ArrayView | None, new: ArrayView | None, part: str | None) -> None:
        self._views, self._part = (old, new), part
        before, after = ({} if view is None else view.arrays_in(part) for view in self._views)
        if old and new and old.is_lone and new.is_lone and before and after:
            before = dict(zip(after, before.values(), strict=True))
        self._paired: dict[str, Versions] = {}
        self._unpaired: list[str] = []
        for name in (name for name in after if name in before):
            was, now = versions = Versions(before[name], after[name])
            is_large = _is_large(was) or _is_large(now)
            is_alike = was.shape == now.shape or (is_large and len(was.shape) == len(now.shape))
            if was.is_numeric and now.is_numeric and is_alike:
                self._paired[name] = versions
            elif is_large:
                self._unpaired.append(name)

    @classmethod
    def of(cls, old: View | None, new: View | None, part: str | None) -> "ArrayDiff | None":
        """Return None unless both are files of arrays, and `part` is all, a group or a whole array."""
        if not (isinstance(old, ArrayView | None) and isinstance(new, ArrayView | None)):
            return None
        return cls(old, new, part) if any(view and view.arrays_in(part) for view in (old, new)) else None

    def sides(self) -> tuple[Side, Side]:
        paired = {id(array) for versions in self._paired.values() for array in versions}

        def is_listed_only(array: Array) -> bool:
            return id(array) in paired or _is_large(array)

        old, new = (
            Side(view, view.sections_without(self._part, is_listed_only) if view else ())
            for view in self._views
        )
        return old, new

    def joined_with(self, lines: Comparison) -> Comparison:
        """Put the changes to the numbers around those that the lines of `sides` show."""
        if self._unpaired:
            note = f"values not compared, as their axes or kind changed: {listed(self._unpaired, 5)}"
            lines = lines._replace(lines=chain([(None, note)], lines.lines))
        old, new = self._views
        if not (old and new and self._paired):
            return lines
        found = CACHE.get(
            ("array changes", old.key, new.key, self._part),
            lambda: in_worker(changes_in, old.holder, new.holder, list(self._paired.values())),
            lambda made: 300 * len(made),
        )
        changed = [
            (name, each)
            for name, each in zip(self._paired, found, strict=True)
            if each.changed or self._paired[name].old.shape != self._paired[name].new.shape
        ]
        if not changed:
            return lines
        changed.sort(key=lambda pair: (pair[1].first_nonfinite is None, -pair[1].largest))
        numbers = {name: number for number, name in enumerate(new.entry_names(), 1)}
        heads = [(f"~{numbers[name]}", _described(name, self._paired[name], each)) for name, each in changed]
        values = chain.from_iterable(self._values(old, new, name, each.changed) for name, each in changed)
        total = sum(each.changed for _, each in changed)
        shown = total if total <= _MOST_IN_FULL else _SAMPLE
        heading = "@@ values" + (f": {shown} of {total:,}" if shown < total else "")
        heading += "; give an array as part for its own" if shown < total and changed[1:] else ""
        omissions = (each for name, _ in changed for each in self._paired[name].new.omissions)
        notes = dict.fromkeys((None, each.what) for each in omissions)
        summary = f"{len(changed):,} of {counted(len(self._paired), 'array')} changed"
        if spoiled := sum(each.first_nonfinite is not None for _, each in changed):
            summary += f", {spoiled:,} with new NaN or inf"
        sample = chain([(None, heading)] if total else [], islice(values, shown))
        summary = " · ".join(filter(None, (summary, lines.summary)))
        return Comparison(summary, chain(notes, heads, lines.lines, sample), values)

    def _values(self, old: ArrayView, new: ArrayView, name: str, count: int) -> Iterator[Line]:
        """Label each change with the number that `read` gives its line."""
        versions, done, most = self._paired[name], 0, _FIRST_BATCH
        shape = versions.new.shape
        while done < count:
            batch = in_worker(changed_values, old.holder, new.holder, versions, done, min(most, count - done))
            old.file.verify()
            new.file.verify()
            for index, was, now in batch:
                down = max(len(shape) - 1, 1)
                line = 1 + sum(at * prod(shape[axis + 1 : down]) for axis, at in enumerate(index[:down]))
                change = f"{_shown(was, versions.old)} → {_shown(now, versions.new)}"
                yield f"~{line}", f"{name}{list(index) or ''}: {change}"
            done, most = done + most, min(4 * most, _LARGEST_BATCH)


def _is_large(array: Array) -> bool:
    return array.is_numeric and array.size > _MOST_AS_LINES


def _shown(value: float, array: Array) -> str:
    return cell_text(short_float(value) if array.columns[0].declared == "FLOAT" else value)


def _described(name: str, versions: Versions, found: Changes) -> str:
    size = prod(versions.shape)
    count = "all" if found.changed == size > 1 else f"{found.changed:,} of"
    shared = "" if versions.old.shape == versions.new.shape else " that both shapes have"
    text = f"{name}: {count} {counted(size, 'value')}{shared} changed"
    if found.largest:
        text += f", by up to {found.largest:{',' if isinstance(found.largest, int) else '.3g'}}"
    new = [f"{count:,} new {kind}" for count, kind in ((found.nans, "NaN"), (found.infs, "inf")) if count]
    where = f", as at {list(found.first_nonfinite)}" if found.first_nonfinite else ""
    return f"{text}; {' and '.join(new)}{where}" if new else text
