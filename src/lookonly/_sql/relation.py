"""Scans as one view with typed columns. Runs in the worker.

Types are judged from the first rows, and the view checks each later cell that a query uses. One that does
not fit stops the query; `survey` then judges the types from every row, and the query runs again.
"""

from collections.abc import Callable, Iterator, Sequence

from lookonly._core.cache import CACHE
from lookonly._core.wording import counted
from lookonly._sql.conversion import checked, converted, misfit, plain_cast, withheld
from lookonly._sql.source import Source
from lookonly._views.tables.cell_types import TEXT, ColumnType, casts_plainly, infer_type, infer_types, quoted
from lookonly._views.tables.quoting import identifier, literal
from lookonly._views.tables.request import Operand, Request
from lookonly._views.tables.scans import SAMPLE_ROWS, Holds, Scan
from lookonly._views.tables.table import Options, Table, flag_option
from lookonly._worker.engine import Engine

_SAMPLE_CELLS = 30_000
_CELL_START = 100  # characters, more than any value but text has
_SHAPES_SURVEYED = 200
_MOST_SURVEYS = 5


class _Findings:
    """What is known of a table's text columns, by name. Kept from call to call."""

    def __init__(self) -> None:
        self.cells: dict[str, list[str | None]] = {}
        self.types: dict[str, ColumnType] = {}
        self.misfits: dict[str, int] = {}
        self.rows = 0
        """How many rows the sample holds."""
        self.is_whole = False
        """Whether the sample held every row."""
        self.proven: set[str] = set()
        """The columns whose types DuckDB has tried on every row."""


class Relation:
    """One name in a FROM clause.

    Attributes:
        as_typed: Text columns to read as the type of most of their cells.
        as_written: Columns of numbers to read as text, so that 1.1 and 1.10 stay apart.
        as_doubles: Whether to give doubles for the exact decimals that were inferred.
        uses: Tells the columns that the query reads, if not all. Reading another is an error.
    """

    def __init__(self, engine: Engine, name: str, tables: Sequence[Table], options: Options) -> None:
        self.name = name
        self.scans: list[Scan] = [table.scan(engine) for table in tables]
        self.source = Source(self.scans, options)
        self.as_typed: set[str] = set()
        self.as_written: set[str] = set()
        self.as_doubles = False
        self.uses: Callable[[str], bool] | None = None
        self._engine = engine
        self._as_text = flag_option(options, "all_varchar")
        self._found = _Findings()
        self._key = (tuple(table.key for table in tables), "column types", options.get("hive_partitioning"))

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

    def operands(self) -> dict[str, Operand]:
        """Return the columns of a lone table for a request, by their names in lower case."""
        own = list(self.source.holds)[: self.source.own_width] if len(self.scans) == 1 else []
        return {name.lower(): Operand(at, self._plain_type(name)) for at, name in enumerate(own)}

    def column_names(self) -> list[str]:
        self.source.open()
        return list(self.source.holds)

    def judge(self) -> None:
        """Judge the types from the first rows, unless they are known."""
        self.source.open()
        names = [name for name, holds in self.source.holds.items() if holds != "values" and not self._as_text]
        self._found = CACHE.take((self._key, tuple(names))) or self._sample(names)
        if any(scan.is_stale() for scan in self.scans):
            self.source.reopen()
            self.judge()
            return
        weight = sum(len(cell or "") + 60 for cells in self._found.cells.values() for cell in cells)
        CACHE.put((self._key, tuple(names)), self._found, weight)

    def define(self, request: Request) -> None:
        found = self._found
        # Cells in the sample need no check, which is slow to plan for thousands of columns.
        is_head = request.limit is not None and request.limit <= found.rows
        is_head = is_head and not request.filters and not request.order and len(self.scans) == 1
        # For fewer columns, a database might give other rows first.
        self.source.request(request if is_head else self._narrowed(request))
        # The casts are a step of their own, so that each is worked out once.
        casts, columns = ["*"], []
        for at, name in enumerate(self.source.holds):
            each, value = self.types.get(name), identifier(name)
            cell = _text_of(name)
            is_used = self.uses is None or self.uses(name)
            if each is None:
                value = cell if self._as_text else value
                if not is_used and self.source.is_narrowed:
                    value = f"CASE WHEN {withheld(cell, TEXT)} IS NULL THEN {value} END"
            elif name in self.as_typed and each.otherwise:
                value = converted(cell, each.otherwise)
            elif not is_used:
                value = withheld(cell, each)
            elif name in self.as_written:
                value = cell
            elif (is_head or found.is_whole) and casts_plainly(each, found.cells[name]):
                value = f"{value if self.source.holds[name] == 'cells' else cell}::{each.sql}"
            else:
                cast, alias = plain_cast(cell, each), identifier(f"\x01{at}")
                casts += [f"{cast} AS {alias}"] * bool(cast)
                value = checked(cell, each, cast and alias)
            if self.as_doubles and each and self._type_read(name).sql.startswith("DECIMAL"):
                value = f"({value})::DOUBLE"
            columns.append(f"{value} AS {identifier(name)}")
        columns += self.source.totals
        source = (
            f"({self.source.select(head=True)} LIMIT {request.limit})"
            if is_head
            else f"({self.source.select()})"
        )
        source = f"(SELECT {', '.join(casts)} FROM {source})" if casts[1:] else source
        select = f"SELECT {', '.join(columns) or '*'} FROM {source}"
        self._engine.connection.execute(f"CREATE OR REPLACE TEMP VIEW {identifier(self.name)} AS {select}")

    def survey(self) -> None:
        """Judge the types from every row: look at the cells that do not fit, until no type changes."""
        found, used = self._found, self.used
        self.source.request(self._narrowed(Request()))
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
        if each.twins:
            fact = f"{name} mixes spellings such as {quoted(each.twins)}"
            if name in self.as_written:
                return f"{fact}, so it is grouped and sorted as text. {identifier(name)} + 0 gives numbers"
            return f"{fact}; this query reads numbers, so 1.1 equals 1.10. all_varchar=true keeps text"
        if each.name == "text" and each.formats:
            call = f"strptime({identifier(name)}, {literal(each.formats[0])})"
            return f"{name} is left as text: {each.note}. Choose one with {call}"
        delimiters = {scan.delimiter for scan in self.scans if scan.delimiter}
        if each.name == "number" and not each.note and ";" in delimiters and len(delimiters) > 1:
            return (
                f"{name} was read with one decimal mark, though semicolon files often use another than the "
                "rest. If 1.234 means over a thousand in those, query them apart"
            )
        return each.note and f"{name}{' is text' * (each.name == 'text' and not each.absent)}: {each.note}"

    def _type_read(self, name: str) -> ColumnType:
        each = self.types[name]
        if name in self.as_written:
            return TEXT
        return each.otherwise if each.otherwise and name in self.as_typed else each

    def _plain_type(self, name: str) -> str:
        """Return the type that a column is read as, unless its cells are rewritten on the way."""
        each = self.types.get(name)
        if each is None or each != self._type_read(name) or each.edits or each.formats or each.wide:
            return ""
        if each.name == "text":
            return each.sql if each.pattern is None and not each.absent else ""
        operand = Operand(0, each.sql)
        is_plain = operand.is_moment or (operand.is_number and not (self.as_doubles and operand.places))
        return each.sql if is_plain else ""

    def _narrowed(self, request: Request) -> Request:
        if self.uses is None:
            return request
        return request._replace(
            columns=tuple(at for at, name in enumerate(self.source.holds) if self.uses(name))
        )

    def _sample(self, names: list[str]) -> _Findings:
        found = _Findings()
        self.source.request(Request())
        most = max(min(SAMPLE_ROWS, _SAMPLE_CELLS // max(len(names), 1)), 20)
        rows = self._first_rows(names, most) if names else []
        found.cells = {name: [row[at] for row in rows] for at, name in enumerate(names)}
        found.rows = len(rows)
        found.types = self._infer(found.cells)
        found.is_whole = len(rows) < most and not any(each.otherwise for each in found.types.values())
        return found

    def _first_rows(self, names: list[str], most: int) -> list[list[str | None]]:
        """Return the start of each cell in these columns."""
        is_own = len(self.scans) == 1 and names == list(self.source.holds)[: self.source.own_width]
        if is_own and (rows := self.scans[0].first_rows(most)) is not None:
            return [[cell and cell[:_CELL_START] for cell in row] for row in rows]
        # One function over a list is far quicker to plan than one for each of thousands of columns.
        cells = f"list_transform([{', '.join(map(_text_of, names))}], lambda cell: left(cell, {_CELL_START}))"
        sql = f"SELECT {cells} FROM ({self.source.select(head=True)} LIMIT {most})"
        return [row for (row,) in self._engine.rows(sql)]

    def _infer(self, cells: dict[str, list[str | None]]) -> dict[str, ColumnType]:
        # One column's decimal comma settles another's 1.234, unless we printed that number ourselves.
        written = {name: column for name, column in cells.items() if self.source.holds[name] != "numbers"}
        found = infer_types(list(written.values()), self.scans[0].delimiter or ",")
        types = dict(zip(written, found, strict=True))
        return {
            name: _within(self.source.holds[name], types.get(name) or infer_type(cells[name]))
            for name in cells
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
            columns = ", ".join(f'left({each}, {_CELL_START}) AS "{at}"' for at, each in enumerate(misfits))
            shape = "regexp_replace(regexp_replace(cell, '[0-9]', '9', 'g'), '\\pL{5}[\\pL ]*', 'a', 'g')"
            yield from self._engine.rows(f"""
                SELECT place, sum(count(*)) OVER (PARTITION BY place), min(cell), max(cell)
                FROM (SELECT {columns} FROM ({self.source.select()})) UNPIVOT (cell FOR place IN (COLUMNS(*)))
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
    if holds == "strings" and inner.name == "text" and inner.absent:
        return TEXT
    if holds != "strings" or inner.name in ("text", "date", "timestamp"):
        return found
    return ColumnType(otherwise=inner)
