"""Turns a failed query into an error that says what to write next. Runs in the worker."""

import contextlib
import re

import duckdb

from lookonly._core.errors import LookError
from lookonly._core.limits import WORKER_BYTES
from lookonly._core.wording import listed, shortened, size_text
from lookonly._sql.exchange import list_tables
from lookonly._sql.query import Query
from lookonly._sql.relation import Relation
from lookonly._views.tables.quoting import identifier, literal

_MOST_DESCRIBED = 20
_MOST_FILES_DESCRIBED = 5
_MOST_COLUMNS = 60
_MOST_NUMBERED = 8  # columns of an array


def explained(query: Query, error: duckdb.Error | LookError) -> LookError:
    if isinstance(error, LookError):
        if error.kind != "bad_argument":
            return error
        return LookError(error.kind, f"{error.message} {_tables(query)}")
    if isinstance(error, duckdb.OutOfMemoryException):
        return LookError(
            "too_large",
            f"the query needs more than the limit of {size_text(WORKER_BYTES)} of memory. "
            "Filter or aggregate first, select fewer columns, or add LIMIT.",
        )
    cause = shortened(query.engine.reworded(error), 600)
    if blamed := query.blamed(error):
        path = ("one of " if blamed[1:] else "") + listed((scan.table.file.path for scan in blamed), 5)
        return LookError(
            "bad_format",
            f"{path} cannot be read as {blamed[0].table.kind} ({cause}). It may be corrupt; try read.",
        )
    doubts = [
        f"{table.note_on(name)}. "
        for table in query.tables.values()
        for name in table.used
        if "VARCHAR" in cause and table.types[name].name == "text" and table.types[name].note
    ]
    ending = "" if cause.endswith("?") else "."
    return LookError("bad_argument", f"{cause}{ending} {''.join(doubts[:3])}{_tables(query)}")


def _tables(query: Query) -> str:
    """List the tables that the query named, with types, and then the others that it could have."""
    names, is_folder = list_tables()
    described = {table.name: _described(query, table) for table in query.tables.values()}
    described = {name: columns for name, columns in described.items() if columns}
    others = [name for name in names if name.lower() not in map(str.lower, described)]
    most = _MOST_FILES_DESCRIBED * (not described) if is_folder else _MOST_DESCRIBED
    for name in others[:most]:
        if _advice(query) and not is_folder:  # which leads to all of a file's tables in fewer words
            break
        with contextlib.suppress(LookError, duckdb.Error):
            described[name] = _described(query, query.table((name,), {}))
    rest = [_spelled(name) for name in others if name not in described]
    shown = [f"{_spelled(name)}{columns}" for name, columns in described.items()]
    advice = _advice(query)
    tables = "; ".join([*shown, *filter(None, [listed(rest, 8 if advice and not is_folder else 40)])])
    return f"Tables: {tables or 'none here'}. {advice}".rstrip()


def _advice(query: Query) -> str:
    return next((scan.table.advice for table in query.tables.values() for scan in table.scans), "")


def _described(query: Query, table: Relation) -> str:
    try:
        names = query.reading(table.column_names)
    except (LookError, duckdb.Error):
        return ""
    if not names:
        return " is empty"
    try:
        columns = [
            f"{_column(name)} {shortened(kind, 200)}"
            for name, kind in query.engine.columns(identifier(table.name))[: len(names)]
        ]
    except duckdb.Error:  # it has no view yet
        columns = list(map(_column, names))
    if len(names) > _MOST_NUMBERED and names == [f"c{at}" for at in range(len(names))]:
        columns = [columns[0], "…", columns[-1]]
    return f"({listed(columns, _MOST_COLUMNS)})"


def _spelled(name: str) -> str:
    return literal(name) if "." in name or "/" in name else _column(name)


def _column(name: str) -> str:
    return name if re.fullmatch(r"[^\W\d]\w*", name) else identifier(name)
