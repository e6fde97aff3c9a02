"""Says what kind of table a file is, by the same judgements as `read`."""

from typing import Any

from lookonly._core.errors import LookError, did_you_mean
from lookonly._core.wording import listed, shortened
from lookonly._formats.csv.dialect import sniff
from lookonly._formats.registry import CSV_SUFFIXES, view_of
from lookonly._fs import File
from lookonly._sql.source import Options, Source, literal
from lookonly._views.view import TextView, View

_JSON = (".json", ".jsonc", ".jsonl", ".ndjson", ".geojson", ".har")
_PACKED = (".parquet", ".pq", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".db", ".sqlite", ".sqlite3")
TABLE_SUFFIXES = (*CSV_SUFFIXES, *_JSON, *_PACKED)
SQLITE_SCHEMA = ("sqlite_master", "sqlite_schema")


class NotATable(LookError):
    def __init__(self, view: View) -> None:
        super().__init__(
            "bad_format",
            f"{view.file.path} is {view.kind}, not a table. query reads CSV, JSON, JSONL, Parquet, "
            "spreadsheets and SQLite; use read or search for this file.",
        )


def table_names(file: File) -> list[str]:
    """Return the names of a file's sheets or tables, or "t" if the file is one table."""
    view: Any = view_of(file)
    return view.tables() if hasattr(view, "tables") else ["t"]


def is_json(file: File) -> bool:
    return _is_json(view_of(file))


def sources_of(file: File, part: str, options: Options) -> list[Source]:
    """Return the file as a table, or its sheet, table or JSON value that `part` names."""
    view = view_of(file, encoding=options.get("encoding"))
    part = options.get("sheet", part)
    if hasattr(view, "tables"):
        return [_named_table(view, part)]
    if isinstance(view, TextView) and _is_json(view):
        return [Source("JSON", view.file, part, encoding=view.text.encoding)]
    if part:
        raise LookError("not_found", f'{file.path} is one table: it has no "{shortened(part, 200)}" inside.')
    if view.kind == "Parquet":
        return [Source("Parquet", view.file)]
    if not isinstance(view, TextView) or not (
        view.file.suffix in CSV_SUFFIXES or view.kind in ("text", "CSV")
    ):
        raise NotATable(view)
    header, skip = options.get("header"), options.get("skip")
    if skip is not None and not (skip.isascii() and skip.isdigit()):
        raise LookError("bad_argument", f"skip must be a number of lines, not {shortened(skip, 20)}.")
    dialect = sniff(
        view.text,
        delimiter=options.get("delim"),
        quote=options.get("quote"),
        header=None if header is None else is_true(header),
        skip_rows=None if skip is None else int(skip),
    )
    return [Source("CSV", view.file, encoding=view.text.encoding, dialect=dialect)]


def is_true(option: str) -> bool:
    return option.lower() in ("true", "t", "1")


def _is_json(view: View) -> bool:
    is_fenced = view.kind == "text" and view.file.head.startswith(b"```json")
    return isinstance(view, TextView) and (
        view.file.suffix in _JSON or view.kind.startswith("JSON") or is_fenced
    )


def _named_table(view: Any, part: str) -> Source:
    names: list[str] = view.tables()
    database = getattr(view, "database", None)
    if database and part.lower() in SQLITE_SCHEMA:
        return Source("SQLite", view.file, part.lower(), database=database)
    found = [name for name in names if name == part] or [
        name for name in names if name.lower() == part.lower()
    ]
    own = [name for name in names if not (database and name.startswith("sqlite_"))]
    if not part and (database is None or len(own) == 1):
        found = own[:1]
    if not found:
        path = view.file.path
        fault = f'has no table "{shortened(part, 200)}".{did_you_mean(part, names)}'
        fault = fault if part else f"has {len(own)} tables, so name one: {literal(path + '/TABLE')}."
        raise LookError("bad_argument", f"{path} {fault} It holds {listed(own, 60) or 'nothing'}.")
    if database:
        return Source("SQLite", view.file, found[0], database=database)
    return Source(
        "sheet", view.file, found[0], names.index(found[0]), others=() if part else tuple(names[1:])
    )
