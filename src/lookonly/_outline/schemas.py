"""The tables and columns of a folder that holds only a few files, so that a query can be the next call."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from lookonly._core.deadline import Timeout, at_most, seconds_left
from lookonly._core.errors import LookError
from lookonly._core.limits import MB
from lookonly._core.wording import listed, shortened
from lookonly._formats.opening import view_or_archive
from lookonly._fs import Folder
from lookonly._views.tables.quoting import literal
from lookonly._views.tables.rows import csv_line
from lookonly._views.tables.table import Table
from lookonly._views.view import Part, View
from lookonly._worker import in_worker

MOST_FILES = 20
_MOST_SERIES = 6
_MOST_TABLES = 16
_MOST_COLUMNS = 30
_LARGEST = 64 * MB
_MOST_BYTES = 4000
_SECONDS = 5
_HAS_COLUMNS = " has the columns "


def schemas(files: Sequence[tuple[Folder, str]], room: int) -> list[Part]:
    """Return notes of at most `room` bytes. Files named alike but for a number are taken as one series."""
    series: dict[str, list[tuple[Folder, str]]] = {}
    for folder, name in files:
        series.setdefault(re.sub(r"[\d._-]+|(?:gz|bz2|xz|zst)$", "", folder.path_of(name)), []).append(
            (folder, name)
        )
    first_with: dict[str, str] = {}
    room, notes = min(room, _MOST_BYTES), []
    with suppress(Timeout), at_most(min(_SECONDS, seconds_left() / 3)):
        for members in series.values() if len(series) <= _MOST_SERIES else ():
            paths = [folder.path_of(name) for folder, name in members]
            with suppress(LookError):
                lines = list(_lines(*members[0], paths))
                columns = lines[0].partition(_HAS_COLUMNS)[2] if lines else ""
                if columns and first_with.setdefault(columns, paths[0]) != paths[0]:
                    lines = [f"{paths[0]} has the columns of {first_with[columns]}"]
                if (size := sum(len(line.encode("utf-8", "replace")) + 3 for line in lines)) <= room:
                    room -= size
                    notes += [Part(None, line) for line in lines]
    return notes


def _lines(folder: Folder, name: str, paths: list[str]) -> Iterator[str]:
    if (folder.size_of(name) or 0) > _LARGEST or (file := folder.file_or_none(name)) is None:
        return
    with file:
        view = view_or_archive(file, folder)
        tables = view.tables() if isinstance(view, View) and not view.is_markdown else ()
        if not isinstance(view, View) or not 0 < len(tables) <= _MOST_TABLES:
            return
        if tables[0].name:
            named = {table.name for table in tables}
            parts = [part for part in view.outline(None) if part.name in named]
            yield from [f"in {paths[0]}:"] if parts else []
            yield from (f"  {part.name}: {part.description}" for part in parts)
            return
        names, example, guesses = in_worker(_opening, tables[0])
    columns = listed(names, _MOST_COLUMNS)
    if columns not in ("", "line, text"):
        yield paths[0] + _HAS_COLUMNS + columns
        yield from [f"  its first row: {example}"] if example else []
        yield from (f"  {each}" for each in guesses)
        if tables[0].kind == "log" and len(paths) > 1:
            stem = re.sub(r"[\d._-]*\d.*", "", name)
            if stem and all(path.startswith(folder.path_of(stem)) for path in paths):
                yield f"  FROM {literal(folder.path_of(stem) + '*')} unites its series"


def _opening(table: Table) -> tuple[list[str], str, list[str]]:
    """Return its columns' names, its first row, and what is guessed or left out."""
    row = next(table.rows(), None)
    example = shortened(csv_line(row), 300) if row else ""
    return [column.name for column in table.columns()], example, list(map(str, table.omissions()))
