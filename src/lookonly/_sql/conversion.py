"""SQL that turns text cells into values of the type inferred for them."""

from lookonly._views.tables.cell_types import WIDE_DIGITS, ColumnType
from lookonly._views.tables.quoting import literal

MISFIT = "a cell that does not fit its column: "
"""Appears in the error that `checked` causes."""
UNNAMED = "a column that the query does not name"
"""Appears in the error that `withheld` causes."""

_BLANKS = " \t\xa0"


def converted(cell: str, kind: ColumnType) -> str:
    """The cell's value, or NULL if the type cannot hold it exactly."""
    narrow = f"translate({cell}, '{WIDE_DIGITS[0]}', '{WIDE_DIGITS[1]}')" if kind.wide else cell
    fits = f"regexp_full_match({narrow}, {literal(f'[{_BLANKS}]*(?:{kind.pattern})[{_BLANKS}]*')})"
    if kind.name == "text":
        return f"CASE WHEN {fits} THEN {cell} END"
    value = _trimmed(narrow)
    for old, new in kind.edits:
        value = f"regexp_replace({value}, {literal(old)}, {literal(new)}, 'g')"
    if kind.formats:
        value = f"try_strptime({value}, [{', '.join(map(literal, kind.formats))}])"
    return f"CASE WHEN {fits} THEN try_cast({value} AS {kind.sql}) END"


def plain_cast(cell: str, kind: ColumnType) -> str | None:
    """A cast that is right for most cells of the type, though it would round or misread others."""
    if kind.name == "text" or kind.edits or kind.formats or kind.sql == "DOUBLE":
        return None
    return f"try_cast({cell} AS {kind.sql})"


def checked(cell: str, kind: ColumnType, cast: str | None) -> str:
    """The cell's value; a cell that does not fit is an error. `cast` is the result of `plain_cast`."""
    if kind.pattern is None:
        return f"nullif({cell}, {literal(kind.absent[0])})" if kind.absent else cell
    missing = cell if kind.name == "text" else "NULL"
    otherwise = f"CASE WHEN {_is_missing(cell, kind)} THEN {missing} ELSE {_failing(MISFIT, cell, kind)} END"
    value = f"coalesce({converted(cell, kind)}, {otherwise})"
    # A value that prints as its cell has lost nothing, and that is quicker to see than a match.
    return f"CASE WHEN {_prints_as(cell, kind, cast)} THEN {cast} ELSE {value} END" if cast else value


def withheld(cell: str, kind: ColumnType) -> str:
    """An error for any row, in place of a column that was not expected to be read."""
    return _failing(UNNAMED, f"({cell} IS NULL)", kind)


def misfit(cell: str, kind: ColumnType) -> str:
    """The cell if it does not fit, else NULL."""
    tests = [f"{converted(cell, kind)} IS NOT NULL", _is_missing(cell, kind)]
    if cast := plain_cast(cell, kind):
        tests.insert(0, _prints_as(cell, kind, cast))
    return f"CASE {' '.join(f'WHEN {test} THEN NULL' for test in tests)} ELSE {cell} END"


def _failing(message: str, cell: str, kind: ColumnType) -> str:
    """An error of the type. It is a cast, since error() would keep the optimiser from dropping it unused."""
    return f"CAST({literal(message)} || {cell} AS INTEGER)::VARCHAR::{kind.sql}"


def _prints_as(cell: str, kind: ColumnType, cast: str) -> str:
    unpadded = f" AND NOT suffix({cell}, '0')" if kind.unpadded else ""
    return f"{cast}::VARCHAR = {cell}{unpadded}"


def _is_missing(cell: str, kind: ColumnType) -> str:
    return f"{_trimmed(cell)} IN ({', '.join(map(literal, ('', *kind.absent)))})"


def _trimmed(cell: str) -> str:
    return f"trim({cell}, '{_BLANKS}')"
