"""One statement with its tables, run until their types and readers are right for it. Runs in the worker."""

import contextlib
import re
from collections.abc import Callable, Hashable, Iterator
from typing import TypeVar

import duckdb

from lookonly._core.errors import LookError
from lookonly._core.limits import MB
from lookonly._core.wording import counted, listed
from lookonly._sql.conversion import MISFIT, UNNAMED
from lookonly._sql.exchange import list_tables, open_tables
from lookonly._sql.pushdown import Pushdown
from lookonly._sql.relation import Relation
from lookonly._sql.statement import Statement
from lookonly._sql.tree import Node
from lookonly._views.omissions import Omission
from lookonly._views.tables.complaints import Complaint
from lookonly._views.tables.quoting import identifier
from lookonly._views.tables.request import Request
from lookonly._views.tables.scans import Scan
from lookonly._views.tables.table import Options, Table
from lookonly._worker.engine import Engine

T = TypeVar("T")

_SMALL_BYTES = 2 * MB  # cheap enough to survey before any query, so that DESCRIBE is exact
_MOST_SURVEYED_COLUMNS = 200
_PARALLEL_BYTES = 16 * MB
_MOST_NOTES = 8
_MOST_ALIKE_NOTES = 4
_MOST_IN_CATALOG = 100


class Query:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.tables: dict[Hashable, Relation] = {}
        self._places: dict[Relation, list[Node]] = {}
        self._merges: dict[int, str] = {}

    def resolve(self, statement: Statement) -> None:
        """Have the caller open the tables that the statement names."""
        for reference in statement.references:
            table = self.table(reference.names, reference.options, statement.names("filename"))
            table.as_doubles, table.uses = statement.interpolates, statement.uses
            for scan in table.scans:
                scan.is_asked = lambda name: statement.names(name) or statement.describes
            statement.point(reference, table.name)
            self._places.setdefault(table, []).append(reference.node)
        if statement.reads_catalog:
            for name in list_tables().names[:_MOST_IN_CATALOG]:
                with contextlib.suppress(LookError):
                    self.table((name,), {})

    def table(self, names: tuple[str, ...], options: Options, named: bool = False) -> Relation:
        key = (names, tuple(options.items()))
        if key not in self.tables:
            opened = [table for name in names for table in open_tables(name, options)]
            name = names[0]
            while any(name.lower() == table.name.lower() for table in self.tables.values()):
                name += "_"
            implied = {"filename": "filename"} if named else {}
            self.tables[key] = Relation(self.engine, name, opened, {**implied, **options})
        return self.tables[key]

    @property
    def key(self) -> Hashable:
        return tuple(scan.table.key for scan in self._scans())

    @property
    def is_large(self) -> bool:
        return sum(scan.size for scan in self._scans() if scan.is_parallel) > _PARALLEL_BYTES

    def run(self, statement: Statement, work: Callable[[], T]) -> T:
        """Define the views and do the work, again if it shows that a view was wrong."""
        return self.reading(lambda: self._run_typed(statement, work))

    def runnable(self, statement: Statement) -> Statement:
        """Return the statement as it must be put to the views, where a table has made its totals itself."""
        return statement.with_expressions(self._merges) if self._merges else statement

    def reading(self, work: Callable[[], T]) -> T:
        """Do work that reads the files, again if one of them has to be read in another way."""
        while True:
            try:
                result = work()
                changed = [scan for scan in self._scans() if scan.is_stale()]
                if not changed:
                    return result
            except duckdb.Error as error:
                self.engine.raise_read_failure()
                changed = [scan for scan in self.blamed(error) if scan.recover(error)]
                changed = changed or [scan for scan in self._scans() if scan.is_stale()]
                if not changed:
                    raise
            for table in self.tables.values():
                if any(scan in changed for scan in table.scans):
                    table.source.reopen()

    def blamed(self, error: Exception) -> list[Scan]:
        """Return the scans whose files an error names."""
        message = str(error)
        named = [
            scan for scan in self._scans() if any(url and url in message for url in (scan.url, scan.head_url))
        ]
        return named or [scan for scan in self._scans() if scan.may_have_caused(error)]

    def facts(self) -> list[str]:
        """Return the tables for a header, those that are alike together."""
        alike: dict[tuple[str, ...], list[str]] = {}
        for table in self.tables.values():
            facts = tuple(dict.fromkeys(fact for scan in table.scans for fact in scan.facts()))
            several = f"{table.name} ({len(table.scans):,} files)"
            alike.setdefault(facts, []).append(several if table.scans[1:] else table.scans[0].table.label)
        return [each for facts, labels in alike.items() for each in (listed(labels, 4), *facts)]

    def notes(self, statement: Statement) -> list[str]:
        """Return what was skipped in the files, and what was guessed about the columns that are used."""
        on_files: dict[str, list[tuple[str, str]]] = {}
        if empty := [table.name for table in self.tables.values() if not table.column_names()]:
            on_files["The table is empty."] = [(name, "") for name in empty]
        for scan in self._scans():
            for omission in [*_on_others(scan.table), *scan.omissions()]:
                text = str(omission._replace(call=""))
                on_files.setdefault(text, []).append((scan.table.label, omission.call))
        is_alone = len(list(self._scans())) == 1
        files = []
        for text, owners in on_files.items():
            prefix = "" if is_alone else f"{listed((label for label, _ in owners), 2)}: "
            files.append(f"{prefix}{text} {owners[0][1]}".rstrip())
        if len(files) > _MOST_ALIKE_NOTES:
            files = _folded(files, on_files)
        for table in self.tables.values():
            if dropped := listed(table.source.dropped):
                files.append(f"union_by_name=false left out what the first file lacks: {dropped}.")
        columns = [table.note_on(name) for table, name in self._used()]
        if statement.describes and not all(table.is_surveyed for table in self.tables.values()):
            files.append("Types are from the first rows. A query widens any that later rows do not fit.")
        return _bounded(files, "files") + _bounded(list(dict.fromkeys(filter(None, columns))), "columns")

    def _run_typed(self, statement: Statement, work: Callable[[], T]) -> T:
        for table in self.tables.values():
            table.judge()
            is_small = _size(table) < _SMALL_BYTES and len(table.used) <= _MOST_SURVEYED_COLUMNS
            if not table.is_surveyed and (is_small or _is_in_doubt(table, statement)):
                table.survey()
        while True:
            try:
                return self._run_mixed(statement, work)
            except duckdb.Error as error:
                self.engine.raise_read_failure()
                if not self._retype(error):
                    raise

    def _retype(self, error: duckdb.Error) -> bool:
        """Change the types that may have caused an error, and return whether there were any."""
        tables = list(self.tables.values())
        if Complaint.DECIMAL_OVERFLOW.within(error):
            pending = [table for table in tables if not table.as_doubles]
            for table in pending:
                table.as_doubles = True
            return bool(pending)
        if UNNAMED in str(error) and any(table.uses for table in tables):  # as in a NATURAL JOIN
            for table in tables:
                table.uses = None
            return True
        if MISFIT in str(error):
            pending = [table for table in tables if not table.is_proven]
        else:  # a column that is empty in the first rows may yet be of the type that the query needs
            pending = [table for table in tables if not table.is_surveyed and _wants_other_than_text(error)]
        for table in pending:
            table.survey()
        return bool(pending)

    def _run_mixed(self, statement: Statement, work: Callable[[], T]) -> T:
        """Read a column of numbers and a few words as text, unless the statement needs numbers."""
        mixed = [(table, name) for table, name in self._used() if table.types[name].otherwise]
        ranked = [(table, name) for table, name in mixed if table.types[name].odd and statement.ranks(name)]
        named = [(table, name) for table, name in mixed if statement.names(name)]
        choices = [[], *([each] for each in named[:6]), *([named] if len(named) > 1 else [])]
        failure = None
        for choice in choices:
            for table in self.tables.values():
                table.as_typed = {name for owner, name in (*ranked, *choice) if owner is table}
                if table.as_typed and not table.is_surveyed:
                    table.survey()
                    return self._run_mixed(statement, work)
            self._define(statement)
            try:
                return work()
            except duckdb.Error as error:
                if not _wants_other_than_text(error) and (failure is None or self.blamed(error)):
                    raise
                failure = failure or error
        assert failure is not None
        for table in self.tables.values():
            table.as_typed = set()
        self._define(statement)
        raise failure

    def _define(self, statement: Statement) -> None:
        self._merges = {}
        for table in self.tables.values():
            twinned = (name for name in table.used if table.types[name].twins)
            table.as_written = set(filter(statement.only_shows, twinned))
            places = self._places.get(table, [])
            if len(places) != 1:
                table.define(Request())
                continue
            pushdown = Pushdown(statement, places[0], table.operands())
            table.define(pushdown.request)
            if table.source.totals:
                self._merges = pushdown.merges

    def _scans(self) -> Iterator[Scan]:
        return (scan for table in self.tables.values() for scan in table.scans)

    def _used(self) -> list[tuple[Relation, str]]:
        return [(table, name) for table in self.tables.values() for name in table.used]


def _on_others(table: Table) -> list[Omission]:
    others = listed(map(identifier, table.others), 3 if table.advice else 8)
    text = f"This is the first {table.noun}. The others go by their names: {others}."
    return [Omission(text, table.advice)] if others else []


def _size(table: Relation) -> int:
    return sum(scan.size for scan in table.scans)


def _is_in_doubt(table: Relation, statement: Statement) -> bool:
    """Whether the statement names dates whose order later rows may settle."""
    return any(
        each.name == "text" and each.formats and statement.names(name) for name, each in table.types.items()
    )


def _wants_other_than_text(error: duckdb.Error) -> bool:
    is_conversion = isinstance(error, duckdb.ConversionException) and not (
        MISFIT in str(error) or UNNAMED in str(error)
    )
    return is_conversion or bool(Complaint.TEXT_OPERAND.within(error))


def _folded(notes: list[str], on_files: dict[str, list[tuple[str, str]]]) -> list[str]:
    """Keep the first of notes that differ only in numbers and quoted text, and name whom the rest are on."""
    alike: dict[tuple[str, str], tuple[str, list[str]]] = {}
    for note, (text, owners) in zip(notes, on_files.items(), strict=True):
        call = owners[0][1]
        shape = (
            re.sub(r'".*"|\d[\d, ]*(?:and \d+ (?:more )?)?', "", text),
            call if "WHERE" in call else call[:12],
        )
        if shape in alike:
            alike[shape][1].extend(label for label, _ in owners)
        else:
            alike[shape] = note, []
    return [
        f"{note} (Likewise in {listed(others, 2)}; query one for its own note.)" if others else note
        for note, others in alike.values()
    ]


def _bounded(notes: list[str], subject: str) -> list[str]:
    more = len(notes) - _MOST_NOTES
    return notes[:_MOST_NOTES] + [f"{counted(more, 'more note')}: query fewer {subject} to see them"] * (
        more > 0
    )
