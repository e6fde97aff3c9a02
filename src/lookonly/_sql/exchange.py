"""What the worker, which runs a query, asks of the caller, which alone can open files."""

from typing import NamedTuple

from lookonly._views.tables.table import Options, Table
from lookonly._worker import ask


class Window(NamedTuple):
    """A stretch of a result, from row `first` on. `total` is the whole result's size, if that is known."""

    columns: str
    first: int
    lines: list[str]
    total: int | None
    facts: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


class Opening(NamedTuple):
    """Asks for the tables that a name in FROM stands for."""

    name: str
    options: Options


class Listing(NamedTuple):
    """The tables that FROM could name."""

    names: list[str]
    is_folder: bool


def open_tables(name: str, options: Options) -> list[Table]:
    tables: list[Table] = ask(Opening(name, options))
    return tables


def list_tables() -> Listing:
    listing: Listing = ask(None)
    return listing
