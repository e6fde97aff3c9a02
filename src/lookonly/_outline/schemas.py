"""The tables and columns of a folder that holds only a few files, so that a query can be the next call."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from lookonly._core.deadline import Timeout, at_most, seconds_left
from lookonly._core.errors import LookError
from lookonly._core.limits import MB
from lookonly._core.wording import listed
from lookonly._formats.opening import view_or_archive
from lookonly._fs import Folder
from lookonly._views.tables.quoting import literal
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


def schemas(files: Sequence[tuple[Folder, str]], listing: Sequence[Part], room: int) -> list[Part]:
    """Return notes of at most `room` bytes. Files named alike but for a number are taken as one series."""
    series: dict[str, list[tuple[Folder, str]]] = {}
    for folder, name in files:
        series.setdefault(re.sub(r"[\d._-]+|(?:gz|bz2|xz|zst)$", "", folder.path_of(name)), []).append(
            (folder, name)
        )
    said = {part.name: part.description for part in listing}
    room, notes = min(room, _MOST_BYTES), []
    with suppress(Timeout), at_most(min(_SECONDS, seconds_left() / 3)):
        for members in series.values() if len(series) <= _MOST_SERIES else ():
            paths = [folder.path_of(name) for folder, name in members]
            with suppress(LookError):
                lines = list(_lines(*members[0], paths, said[paths[0]]))
                if (size := sum(len(line.encode("utf-8", "replace")) + 3 for line in lines)) <= room:
                    room -= size
                    notes += [Part(None, line) for line in lines]
    return notes


def _lines(folder: Folder, name: str, paths: list[str], said: str) -> Iterator[str]:
    if (folder.size_of(name) or 0) > _LARGEST or (file := folder.file_or_none(name)) is None:
        return
    with file:
        view = view_or_archive(file, folder)
        tables = view.tables() if isinstance(view, View) and not view.is_markdown else ()
        if not isinstance(view, View) or not 0 < len(tables) <= _MOST_TABLES:
            return
        if tables[0].name:
            names = {table.name for table in tables}
            parts = [part for part in view.outline(None) if part.name in names]
            yield from [f"in {paths[0]}:"] if parts else []
            yield from (f"  {part.name}: {part.description}" for part in parts)
            return
        columns = listed(in_worker(_column_names, tables[0]), _MOST_COLUMNS)
    if columns not in ("", "line, text") and columns not in said:
        yield f"{paths[0]} has the columns {columns}"
        if tables[0].kind == "log" and len(paths) > 1:
            stem = re.sub(r"[\d._-]*\d.*", "", name)
            if stem and all(path.startswith(folder.path_of(stem)) for path in paths):
                yield f"  FROM {literal(folder.path_of(stem) + '*')} unites its series"


def _column_names(table: Table) -> list[str]:
    return [column.name for column in table.columns()]
