"""Rows of DuckDB's values as lines of CSV."""

from collections.abc import Iterable, Sequence

from lookonly._views.tables.rows import csv_line

_UNCUT = ("BLOB", "BIGINT", "DOUBLE", *(f"DECIMAL(18,{places})" for places in range(5)))


def printed(columns: Iterable[tuple[int, str]], most: int | None = None) -> str:
    """Return a select list that has DuckDB print the columns of these indexes and types, up to `most` long.

    Python's own types would round nanoseconds, refuse distant years and need a library for time zones.
    """
    cells = []
    for index, kind in columns:
        cell = f"#{index + 1}" if kind == "BLOB" else f"#{index + 1}::VARCHAR"
        cells.append(cell if most is None or kind in _UNCUT else f"left({cell}, {most})")
    return ", ".join(cells)


def line_of(row: Sequence[object]) -> str:
    if bytes not in map(type, row):
        return csv_line(row)
    return csv_line([_readable(cell) if isinstance(cell, bytes) else cell for cell in row])


def _readable(blob: bytes) -> str | bytes:
    """Older Parquet writers store text without saying that it is."""
    try:
        text = blob.decode()
    except UnicodeDecodeError:
        return blob
    return text if "".join(text.split()).isprintable() else blob
