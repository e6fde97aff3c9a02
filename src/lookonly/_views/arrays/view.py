"""Named arrays as sections: first a list of the contents, then the values of each array."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from lookonly._core.cache import CACHE
from lookonly._core.properties import cached_property
from lookonly._core.wording import counted, listed, shortened
from lookonly._views.arrays.array import Array, ArrayFile, Contents, Entry
from lookonly._views.arrays.slices import parse_slice
from lookonly._views.arrays.table import ArrayTable
from lookonly._views.omissions import Omission
from lookonly._views.tables.rows import BatchedLines, csv_line
from lookonly._views.tables.table import Table
from lookonly._views.view import Content, LineList, Part, Section, View, unique_names

_CONTENTS = "contents"
_WIDE, _WIDEST, _SAMPLE_WIDTH = 32, 100_000, 8
_MANY_VALUES, _SAMPLE_LINES = 1000, 10
_SEARCHED_NUMBERS = 100_000


class ArrayView(View):
    """With `is_whole`, no row is cut and no page is a sample."""

    def __init__(self, holder: ArrayFile, is_whole: bool = False) -> None:
        super().__init__(holder.file)
        self.kind = holder.kind
        self._holder = holder
        self._is_whole = is_whole

    def facts(self) -> list[str]:
        if self._is_lone:
            return [shortened(str(array), 100) for array in self._arrays.values()]
        return [*self._contents.facts] or ([counted(len(self._arrays), "array")] if self._arrays else [])

    def sections(self, part: str | None) -> Iterable[Section]:
        names = list(self._arrays) if self._is_lone else [_CONTENTS, *self._arrays]
        if part is None:
            return map(self._section, names)
        if part.removesuffix("..") in names:
            at = names.index(part.removesuffix(".."))
            return map(self._section, names[at : None if part.endswith("..") else at + 1])
        if entries := self._under(part):
            return [Section(None, partial(self._listing, entries))]
        if sliced := self._sliced(part):
            return [Section(None, partial(self._values, *sliced))]
        raise self.no_such_part(part, (each.name for each in self._contents.entries))

    def searched_sections(self) -> Iterable[Section]:
        """Printing the weights of a model would take hours, and nobody looks for one by its digits."""
        if not self._is_lone:
            yield self._section(_CONTENTS)
        left, skipped = _SEARCHED_NUMBERS, False
        for name, array in self._arrays.items():
            if _has_text(array) or array.size <= left:
                left -= 0 if _has_text(array) else array.size
                yield self._section(name)
            else:
                skipped = True
        if skipped:
            omission = Omission(
                "Large arrays of numbers were not searched.", unread="numbers in large arrays"
            )
            yield Section(None, lambda: Content(LineList([]), omissions=[omission]))

    def compared(self, part: str | None) -> Iterable[Section]:
        return self.document().sections(part)

    def document(self) -> View:
        return ArrayView(self._holder, is_whole=True)

    def outline(self, part: str | None) -> Iterator[Part]:
        if part in (None, _CONTENTS):
            entries = [each for each in self._contents.entries if not each.is_minor]
            yield from (Part(None, note) for note in self._contents.notes)
        else:
            entries = self._under(part or "")
        if part and not entries and (sliced := self._sliced(part)):
            table, _ = sliced
            yield Part(part, f"{table.array.type} {table.chosen.shape}")
        elif part and not entries:
            raise self.no_such_part(part, (each.name for each in self._contents.entries))
        yield from (
            Part(each.name, shortened(_described(each), 1000 if each.array else 200)) for each in entries
        )
        if part is None and (hidden := len(self._contents.entries) - len(entries)):
            more = counted(hidden, "more entry", "more entries")
            yield Part(None, f"Lists hold {more}: give a list as part.")

    def omissions(self, part: str | None) -> Iterable[Omission]:
        return self._contents.omissions

    def tables(self) -> Sequence[Table]:
        return [
            ArrayTable(self._holder, "" if self._is_lone else name, array)
            for name, array in self._arrays.items()
            if array.shape or self._is_lone
        ]

    def listed_table(self, name: str) -> Table | None:
        if name in self._arrays:
            return ArrayTable(self._holder, name, self._arrays[name])
        sliced = self._sliced(name)
        return sliced[0] if sliced else super().listed_table(name)

    @cached_property
    def _contents(self) -> Contents:
        def read() -> Contents:
            contents = self._holder.run(self._holder.contents)
            names = unique_names([_CONTENTS, *(each.name for each in contents.entries)])[1:]
            entries = [each._replace(name=name) for each, name in zip(contents.entries, names, strict=True)]
            return contents._replace(entries=entries)

        key = (self.file.key, self.kind, "contents")
        return CACHE.get(key, read, lambda made: sum(map(_weight, made.entries)))

    @cached_property
    def _arrays(self) -> dict[str, Array]:
        return {each.name: each.array for each in self._contents.entries if each.array}

    @property
    def _is_lone(self) -> bool:
        return len(self._contents.entries) == len(self._arrays) == 1 and not self._contents.omissions

    def _under(self, part: str) -> list[Entry]:
        """Return the entry of this name, and those whose names go on from it."""
        starts = tuple(part + mark for mark in "/.@")
        return [each for each in self._contents.entries if each.name == part or each.name.startswith(starts)]

    def _sliced(self, part: str) -> tuple[ArrayTable, bool] | None:
        """Return the slice that a part means, and whether it chooses the values of a row itself."""
        match = re.fullmatch(r"(.*)\[([^\[\]]*)\]", part)
        if match is None:
            return None
        name = match[1]
        if len(self._arrays) == 1 and name in ("", "t", self.file.name.partition(".")[0]):
            (name,) = self._arrays
        if name not in self._arrays:
            return None
        chosen, is_last_given = parse_slice(match[2], self._arrays[name].shape)
        return ArrayTable(self._holder, f"{name}[{match[2]}]", self._arrays[name], chosen), is_last_given

    def _section(self, name: str) -> Section:
        if name == _CONTENTS:
            return Section(name, lambda: self._listing(self._contents.entries))
        table = partial(ArrayTable, self._holder, name, self._arrays[name])
        return Section(None if self._is_lone else name, lambda: self._values(table(), self._is_whole))

    def _listing(self, entries: Sequence[Entry]) -> Content:
        lines = LineList([f"{each.name}: {_described(each)}" for each in entries])
        notes = self._contents.notes if entries else ["It is empty."]
        return Content(lines, notes, omissions=self._contents.omissions)

    def _values(self, table: ArrayTable, is_whole: bool) -> Content:
        array, name, ending = table.array, table.name.rpartition("[")[0] or table.name, ""
        notes, omissions = [f"{array.type} {table.chosen.shape}"], list(array.omissions)
        if array.unreadable:
            omission = Omission(f"Its values are not shown: {array.unreadable}.", unread="values of an array")
            return Content(LineList([]), notes, omissions=[omission])
        if array.has_fields:
            notes = ["columns: " + shortened(csv_line(each.name for each in array.columns), 4000)]
        is_sample = not is_whole and not _has_text(array) and table.count() * table.width > _MANY_VALUES
        if table.width > (_WIDEST if is_whole else _WIDE):
            ranges = enumerate(table.chosen.ranges)
            row = listed(
                (_spelled(each) if at == table.across else str(each.start) for at, each in ranges), 99
            )
            what = f"Each row is cut to {_SAMPLE_WIDTH} of its {table.width:,} values."
            call = f'part="{name}[{row}]" shows the first in full.'
            omissions.append(Omission(what, call, unread="the ends of long rows"))
            table, ending = table.narrowed(_SAMPLE_WIDTH), ",…"
        lines = BatchedLines(
            lambda start, most: table.run(table.lines, None, start, most, ending), table.count
        )
        return Content(lines, notes, omissions=omissions, sample=_SAMPLE_LINES if is_sample else None)


def _described(entry: Entry) -> str:
    if entry.array is None:
        return entry.text
    cause = entry.array.unreadable and f"no values: {entry.array.unreadable}"
    return " · ".join(filter(None, (str(entry.array), entry.text, cause)))


def _spelled(axis: range) -> str:
    return f"{axis.start}:{axis.stop if axis.stop >= 0 else ''}" + (f":{axis.step}" if axis.step != 1 else "")


def _has_text(array: Array) -> bool:
    return not array.type.startswith("complex") and any("VARCHAR" in each.declared for each in array.columns)


def _weight(entry: Entry) -> int:
    source = entry.array and entry.array.source
    held = 100 * len(source) if isinstance(source, list) else len(getattr(source, "within", None) or "")
    return 500 + len(entry.text) + held
