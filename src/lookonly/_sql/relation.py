"""Scans as one view with typed columns. Runs in the worker.

Types are judged from the first rows, and the view checks each later cell that a query uses. One that does
not fit stops the query; `survey` then judges the types from every row, and the query runs again.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from lookonly._core.cache import CACHE
from lookonly._core.wording import counted
from lookonly._sql.conversion import checked, converted, failing, misfit, plain_cast
from lookonly._views.tables.cell_types import TEXT, ColumnType, infer_type, infer_types, quoted
from lookonly._views.tables.quoting import identifier, literal
from lookonly._views.tables.scans import SAMPLE_ROWS, Field, Holds, Reading, Scan
from lookonly._views.tables.table import Table
from lookonly._worker.engine import Engine

_SAMPLE_CELLS = 30_000
_SHAPES_SURVEYED = 200
_MOST_SURVEYS = 5
_LOOSEST_FIRST: tuple[Holds, ...] = ("cells", "numbers", "strings", "values")


class _Findings:
    """What is known of a table's text columns, by name. Kept from call to call."""

    def __init__(self) -> None:
        self.cells: dict[str, list[str | None]] = {}
        self.types: dict[str, ColumnType] = {}
        self.misfits: dict[str, int] = {}
        self.is_whole = False
        """Whether the sample held every row."""
        self.proven: set[str] = set()
        """The columns whose types DuckDB has tried on every row."""


class Relation:
    """One name in a FROM clause.

    Attributes:
        as_typed: Text columns to read as the type of most of their cells.
        as_doubles: Whether to give doubles for the exact decimals that were inferred.
        uses: Tells the columns that the query reads, if not all. Reading another is a misfit.
    """

    def __init__(
        self, engine: Engine, name: str, tables: Sequence[Table], as_text: bool, named: bool
    ) -> None:
        """With `as_text`, no type is inferred. With `named`, a `filename` column gives each row's file."""
        self.name = name
        self.scans: list[Scan] = [table.scan(engine) for table in tables]
        self.as_typed: set[str] = set()
        self.as_doubles = False
        self.uses: Callable[[str], bool] | None = None
        self._engine = engine
        self._as_text = as_text
        self._named = named
        self._holds: dict[str, Holds] = {}
        self._readings: list[Reading] = []
        self._found = _Findings()
        self._key = (tuple(table.key for table in tables), "column types")

    @property
    def types(self) -> dict[str, ColumnType]:
        return self._found.types

    @property
    def used(self) -> list[str]:
        """The text columns that the query reads. Only they are checked, since a table may have thousands."""
        return [name for name in self.types if self.uses is None or self.uses(name)]

    @property
    def is_surveyed(self) -> bool:
        return self._found.is_whole or self.is_proven

    @property
    def is_proven(self) -> bool:
        return self._found.proven.issuperset(self.used)

    def column_names(self) -> list[str]:
        self._open()
        return list(self._holds)

    def reopen(self) -> None:
        """Take up a change in how a scan reads."""
        self._readings = []

    def judge(self) -> None:
        """Judge the types from the first rows, unless they are known."""
        self._open()
        names = [name for name, holds in self._holds.items() if holds != "values" and not self._as_text]
        self._found = CACHE.take((self._key, tuple(names))) or self._sample(names)
        if any(scan.is_stale() for scan in self.scans):
            self.reopen()
            self.judge()
            return
        weight = sum(len(cell or "") + 60 for cells in self._found.cells.values() for cell in cells)
        CACHE.put((self._key, tuple(names)), self._found, weight)

    def define(self) -> None:
        # The casts are a step of their own, so that each is worked out once.
        casts, columns, used = ["*"], [], set(self.used)
        for at, name in enumerate(self._holds):
            cell, each, value = _text_of(name), self.types.get(name), identifier(name)
            if each and name in self.as_typed and each.otherwise:
                value = converted(cell, each.otherwise)
            elif each and name not in used:
                value = failing(cell, each)
            elif each:
                cast, alias = plain_cast(cell, each), identifier(f"\x01{at}")
                casts += [f"{cast} AS {alias}"] * bool(cast)
                value = checked(cell, each, cast and alias)
            if self.as_doubles and each and self._type_read(name).sql.startswith("DECIMAL"):
                value = f"({value})::DOUBLE"
            columns.append(f"{value} AS {identifier(name)}")
        select = f"SELECT {', '.join(columns) or '*'} FROM (SELECT {', '.join(casts)} FROM ({self._raw()}))"
        self._engine.connection.execute(f"CREATE OR REPLACE TEMP VIEW {identifier(self.name)} AS {select}")

    def survey(self) -> None:
        """Judge the types from every row: look at the cells that do not fit, until no type changes."""
        found, used = self._found, self.used
        for _ in range(_MOST_SURVEYS):
            before = {name: _checks(found.types[name]) for name in used}
            misfits = self._gather_misfits(used)
            found.misfits |= misfits
            if any(misfits.values()):
                inferred = self._infer(found.cells)
                found.types |= {name: inferred[name] for name in used}
            changed = [name for name in used if _checks(found.types[name]) != before[name]]
            if all(_checks(found.types[name])[1] is None for name in changed):
                break
        for name in used:
            # Python and DuckDB may disagree about a cell, and then text is the type that is sure to hold it.
            if found.misfits.get(name) and found.types[name].pattern is not None:
                found.types[name] = TEXT
        found.proven.update(used)

    def note_on(self, name: str) -> str:
        each = self.types[name]
        if name in self.as_typed and each.otherwise:
            count = self._found.misfits.get(name, 0)
            examples = f" ({quoted(each.odd)})" if each.odd else ""
            lost = f", so {counted(count, 'other value')}{examples} counted as NULL" if count else ""
            more = f"; {each.otherwise.note}" if each.otherwise.note else ""
            return f"{name} is text, but this query needs {each.otherwise.name}s{lost}{more}"
        if each.name == "text" and each.formats:
            call = f"strptime({identifier(name)}, {literal(each.formats[0])})"
            return f"{name} is left as text: {each.note}. Choose one with {call}"
        delimiters = {scan.delimiter for scan in self.scans if scan.delimiter}
        if each.name == "number" and not each.note and ";" in delimiters and len(delimiters) > 1:
            return (
                f"{name} was read with one decimal mark, though semicolon files often use another than the "
                "rest. If 1.234 means over a thousand in those, query them apart"
            )
        return each.note and f"{name}{' is text' * (each.name == 'text')}: {each.note}"

    def _type_read(self, name: str) -> ColumnType:
        each = self.types[name]
        return each.otherwise if each.otherwise and name in self.as_typed else each

    def _open(self) -> None:
        if self._readings:
            return
        self._readings = [self._completed(scan.table, scan.reading()) for scan in self.scans]
        spellings: dict[str, str] = {}
        self._holds = {}
        for column in (column for reading in self._readings for column in reading.fields):
            name = spellings.setdefault(column.name.lower(), column.name)
            self._holds[name] = min(self._holds.get(name, "values"), column.holds, key=_LOOSEST_FIRST.index)

    def _completed(self, table: Table, reading: Reading) -> Reading:
        """Make names unique as SQL compares them, and add the columns that a file's path gives."""
        columns: dict[str, Field] = {}
        for column in reading.fields:
            base = name = column.name.replace("\0", " ")
            repeats = 1
            while name.lower() in columns:
                repeats += 1
                name = f"{base}_{repeats}"
            columns[name.lower()] = column._replace(name=name)
        if columns and len(self.scans) > 1:
            for key, value in re.findall(r"(?:^|(?<=/))(\w+)=([^/]*)/", table.file.path):  # Hive's partitions
                columns.setdefault(key.lower(), Field(key, literal(value), "cells"))
        if columns and self._named:
            columns.setdefault("filename", Field("filename", literal(table.file.path), "values"))
        return reading._replace(fields=tuple(columns.values()))

    def _raw(self, head: bool = False) -> str:
        selects = []
        for reading, alike in groupby(zip(self._readings, self.scans, strict=True), lambda pair: pair[0]):
            if reading.fields:
                urls = [(head and scan.head_url) or scan.url for _, scan in alike]
                columns = ", ".join(
                    f"{each.expression} AS {identifier(each.name)}" for each in reading.fields
                )
                reader = f"{reading.reader}({urls}, hive_partitioning=false, {reading.options})"
                for step in reading.steps:
                    reader = f"(SELECT {step} FROM {reader})"
                selects.append(f"SELECT {columns} FROM {reader} WHERE {reading.condition}")
        return " UNION ALL BY NAME ".join(selects) or "SELECT NULL::VARCHAR AS column_1 WHERE false"

    def _sample(self, names: list[str]) -> _Findings:
        found = _Findings()
        most = max(min(SAMPLE_ROWS, _SAMPLE_CELLS // max(len(names), 1)), 20)
        cells = ", ".join(f"left({_text_of(name)}, 100)" for name in names)
        rows = (
            self._engine.rows(f"SELECT {cells} FROM ({self._raw(head=True)}) LIMIT {most}") if names else []
        )
        found.cells = {name: [row[at] for row in rows] for at, name in enumerate(names)}
        found.types = self._infer(found.cells)
        found.is_whole = len(rows) < most and not any(each.otherwise for each in found.types.values())
        return found

    def _infer(self, cells: dict[str, list[str | None]]) -> dict[str, ColumnType]:
        # One column's decimal comma settles another's 1.234, unless we printed that number ourselves.
        written = {name: column for name, column in cells.items() if self._holds[name] != "numbers"}
        found = infer_types(list(written.values()), self.scans[0].delimiter or ",")
        types = dict(zip(written, found, strict=True))
        return {
            name: _within(self._holds[name], types.get(name) or infer_type(cells[name])) for name in cells
        }

    def _gather_misfits(self, used: list[str]) -> dict[str, int]:
        """Add cells of each shape that does not fit to the sample, and count them by column."""
        types = {name: each.otherwise or each for name, each in self.types.items()}
        names = [name for name in used if types[name].pattern is not None]
        counts = dict.fromkeys(names, 0)
        for at, count, *examples in self._misfit_shapes(
            [misfit(_text_of(name), types[name]) for name in names]
        ):
            counts[names[int(at)]] = count
            cells = self._found.cells[names[int(at)]]
            cells += sorted(set(examples).difference(cells))
        return counts

    def _misfit_shapes(self, misfits: list[str]) -> Iterator[tuple[str, int, str, str]]:
        if misfits:
            columns = ", ".join(f'left({each}, 100) AS "{at}"' for at, each in enumerate(misfits))
            shape = "regexp_replace(regexp_replace(cell, '[0-9]', '9', 'g'), '\\pL{5}[\\pL ]*', 'a', 'g')"
            yield from self._engine.rows(f"""
                SELECT place, sum(count(*)) OVER (PARTITION BY place), min(cell), max(cell)
                FROM (SELECT {columns} FROM ({self._raw()})) UNPIVOT (cell FOR place IN (COLUMNS(*)))
                GROUP BY place, {shape}
                QUALIFY row_number() OVER (PARTITION BY place ORDER BY count(*) DESC, min(cell))
                    <= {_SHAPES_SURVEYED}
                ORDER BY place, count(*) DESC, min(cell)
            """)


def _text_of(name: str) -> str:
    return f"{identifier(name)}::VARCHAR"


def _checks(found: ColumnType) -> tuple[object, ...]:
    """Return what decides which cells fit."""
    found = found.otherwise or found
    return found.sql, found.pattern, found.edits, found.formats, found.absent


def _within(holds: Holds, found: ColumnType) -> ColumnType:
    """Keep as text what its file calls text, except dates, for which JSON and SQLite have no type."""
    if found.pattern == "":  # it has no values, so it may as well be summed
        return found._replace(otherwise=ColumnType("number", "DOUBLE", pattern=""))
    inner = found.otherwise or found
    if holds != "strings" or inner.name in ("text", "date", "timestamp"):
        return found
    return ColumnType(otherwise=inner)
