"""Rows of DuckDB's values as lines of CSV."""

from collections.abc import Iterable, Sequence

from lookonly._views.tables.rows import csv_line


def printed(columns: Iterable[tuple[int, str]], most: int | None = None) -> str:
    """Return a select list that has DuckDB print the columns of these indexes and types, up to `most` long.

    Python's own types would round nanoseconds, refuse distant years and need a library for time zones.
    """
    text = "#{}::VARCHAR" if most is None else f"left(#{{}}::VARCHAR, {most})"
    return ", ".join(("#{}" if kind == "BLOB" else text).format(index + 1) for index, kind in columns)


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
