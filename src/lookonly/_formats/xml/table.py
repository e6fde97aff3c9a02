"""The elements at one path as a table: a row for each, and a column for each attribute and text inside."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from lookonly._core.errors import LookError
from lookonly._core.limits import DATA_DEPTH
from lookonly._core.wording import listed
from lookonly._formats.xml.events import XmlReader
from lookonly._text import Text
from lookonly._text.utf8 import as_utf8
from lookonly._views.omissions import Omission
from lookonly._views.tables.header_row import column_names
from lookonly._views.tables.rows import cached
from lookonly._views.tables.table import Column, Table
from lookonly._views.trees.faults import too_deep

Path = tuple[str, ...]
Record = dict[Path, list[str]]
"""Values by their path from the record. An attribute's step begins with @, and an ancestor's path with .."""

_MOST_COLUMNS = 2000


class _Layout(NamedTuple):
    fields: list[Path]
    repeated: set[Path]
    warnings: list[str]


class XmlTable(Table):
    kind = "XML"

    def __init__(self, text: Text, name: str, path: Path, repeated: Sequence[Path]) -> None:
        super().__init__(text.file, name)
        self._encoding = text.encoding
        self._path = path
        self._parents = [each for each in repeated if each == path[: len(each)] != path]

    @property
    def key(self) -> Hashable:
        return super().key, self._encoding

    def columns(self) -> Sequence[Column]:
        words = ([step.lstrip("@") for step in field if step != ".."] for field in self._layout().fields)
        return [Column(name) for name in column_names("_".join(each) or self._path[-1] for each in words)]

    def rows(self, skip: int = 0) -> Iterator[Sequence[object]]:
        fields = self._layout().fields
        for record in islice(self._records([]), skip, None):
            yield ["; ".join(record[field]) if field in record else None for field in fields]

    def omissions(self) -> Sequence[Omission]:
        layout = self._layout()
        omissions = [Omission(warning) for warning in layout.warnings]
        named = zip(layout.fields, self.columns(), strict=True)
        if joined := [column.name for field, column in named if field in layout.repeated]:
            what = f'Repeated values are joined by "; " in {listed(joined, 8)}.'
            omissions.append(Omission(what, "SHOW TABLES lists the tables that have a row for each."))
        return omissions

    def _layout(self) -> _Layout:
        def survey() -> _Layout:
            fields: dict[Path, list[str]] = {}
            repeated: set[Path] = set()
            warnings: list[str] = []
            for record in self._records(warnings):
                fields |= record
                repeated.update(field for field, values in record.items() if len(values) > 1)
                if len(fields) > _MOST_COLUMNS:
                    raise LookError(
                        "too_large",
                        f"{self.label} has over {_MOST_COLUMNS:,} fields. Query an element inside it.",
                    )
            return _Layout(sorted(fields, key=lambda field: field[:1] == ("..",)), repeated, warnings)

        return cached((self.key, "layout"), survey)

    def _records(self, warnings: list[str]) -> Iterator[Record]:
        reader = _Reader(Text(self.file, self._encoding), self._path, self._parents, warnings)
        for _ in reader.feed():
            yield from reader.take()
        yield from reader.take()
        if not reader.count:
            path = "/" + "/".join(self._path)
            raise LookError(
                "bad_argument", f"{self.file.path} has no element {path}. outline lists its paths."
            )


class _Reader(XmlReader):
    """A record also gets the attributes of the repeated elements around it, and the row of each."""

    def __init__(self, text: Text, path: Path, parents: Sequence[Path], warnings: list[str]) -> None:
        super().__init__(as_utf8(text), text.newline, warnings)
        self.count = 0
        self._path = list(path)
        self._parent_rows = dict.fromkeys(parents, 0)
        self._inherited: dict[Path, Record] = {}
        self._names: list[str] = []
        self._texts: list[list[str]] = []
        self._record: Record = {}
        self._done: list[Record] = []

    def take(self) -> list[Record]:
        done, self._done = self._done, []
        return done

    def start(self, name: str, attributes: dict[str, str]) -> None:
        self._names.append(name)
        if len(self._names) > DATA_DEPTH:
            raise too_deep(self.file.path)
        if self._texts or self._names == self._path:
            self._texts.append([])
            inner = tuple(self._names[len(self._path) :])
            for key, value in attributes.items():
                self._record.setdefault((*inner, "@" + key), []).append(value)
        elif (here := tuple(self._names)) in self._parent_rows:
            self._parent_rows[here] += 1
            facts = {
                "row": str(self._parent_rows[here]),
                **{"@" + key: each for key, each in attributes.items()},
            }
            self._inherited[here] = {("..", name, key): [value] for key, value in facts.items()}

    def text(self, text: str) -> None:
        if self._texts:
            self._texts[-1].append(text)

    def end(self, name: str) -> None:
        if self._texts:
            if text := "".join(self._texts.pop()).strip():
                self._record.setdefault(tuple(self._names[len(self._path) :]), []).append(text)
            if not self._texts:
                for facts in self._inherited.values():
                    self._record |= facts
                self._done.append(self._record)
                self._record, self.count = {}, self.count + 1
        self._names.pop()
