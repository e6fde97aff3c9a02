"""The one interface through which every tool gets a table, whatever file holds it."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple, ParamSpec, TypeVar

from lookonly._core.errors import LookError
from lookonly._core.wording import counted, shortened
from lookonly._fs import File
from lookonly._views.omissions import Omission
from lookonly._views.tables.rows import Batch, csv_line, take_batch

if TYPE_CHECKING:
    from lookonly._views.tables.scans import Scan
    from lookonly._worker.engine import Engine

P = ParamSpec("P")
T = TypeVar("T")

Options = Mapping[str, str]
"""What SQL such as `read_csv('a.csv', header=false)` overrules, by name."""


class Column(NamedTuple):
    """A unique name, the type that the file declares if any, and any constraint or label."""

    name: str
    declared: str = ""
    remark: str = ""


class Table:
    """Named columns and rows. A format defines `columns` and `rows`; the rest it may do faster.

    A table is made in the main process, at no cost, and pickled to the worker, where its methods run. So it
    holds Files and plain values, imports its reader inside a method, and keeps what it parses in `CACHE`.

    Attributes:
        name: Its name in its file, or "" if the file is this one table.
        others: The file's other tables, if this one was taken only for being the first.
        is_globbed: Whether a glob found it, so that `key=value` folders above it are columns.
    """

    kind = "table"
    """The format's name in a header."""
    noun = "table"
    """What the format calls one."""
    options: tuple[str, ...] = ()
    """The options that `with_options` obeys. SQL refuses any other."""
    others: tuple[str, ...] = ()
    is_globbed = False

    def __init__(self, file: File, name: str = "") -> None:
        self.file = file
        self.name = name
        self.packing = file.packing  # which does not travel to the worker with the file

    @property
    def key(self) -> Hashable:
        """Equal only for the same rows; start cache keys with it."""
        return self.file.key, self.file.path, self.kind, self.name

    @property
    def label(self) -> str:
        """How SQL names it from the root."""
        return f"{self.file.path}/{self.name.lstrip('/')}" if self.name else self.file.path

    def columns(self) -> Sequence[Column]:
        raise NotImplementedError

    def rows(self, skip: int = 0) -> Iterator[Sequence[object]]:
        """Yield the rows after the first `skip`, as plain values with None for a missing one."""
        raise NotImplementedError

    def omissions(self) -> Sequence[Omission]:
        return ()

    def count(self) -> int:
        return sum(1 for _ in self.rows())

    def is_empty(self) -> bool:
        return next(self.rows(), None) is None

    def summary(self) -> str:
        """Say what it is and how large, for an outline."""
        return counted(self.count(), "row")

    def definitions(self) -> Sequence[str]:
        """Return what else its own outline should show, a line each."""
        return ()

    def lines(self, column: int | None, start: int, most: int) -> Batch:
        """Return up to `most` rows as CSV, numbered from 1; with `column`, the column of that index alone."""
        rows = (row if column is None else [row[column]] for row in self.rows(start - 1))
        return take_batch(enumerate(map(csv_line, rows), start), most)

    def scan(self, engine: "Engine") -> "Scan":
        """Return the way for SQL to read it: by default, through `rows`."""
        from lookonly._views.tables.scans import RowScan

        return RowScan(engine, self)

    # The rest runs in the main process.

    def with_options(self, options: Options) -> "Table":
        """Return the table as these options have it read."""
        return self

    def verify(self) -> None:
        """Raise `FileChanged` if what was read may mix two versions in a way that its file cannot tell."""

    def run(self, method: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Call one of the methods above in the worker."""
        from lookonly._worker import in_worker

        try:
            return in_worker(method, *args, **kwargs)
        finally:
            self.verify()  # also after a failure: a database that is being written can look corrupt


class MemoryTable(Table):
    """Rows that are already plain values in the main process."""

    def __init__(
        self, file: File, name: str, kind: str, names: Sequence[str], rows: Sequence[Sequence[object]]
    ) -> None:
        super().__init__(file, name)
        self.kind = kind
        self._names = names
        self._rows = rows

    def columns(self) -> Sequence[Column]:
        return [Column(name) for name in self._names]

    def rows(self, skip: int = 0) -> Iterator[Sequence[object]]:
        return islice(self._rows, skip, None)

    def run(self, method: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        return method(*args, **kwargs)


def flag_option(options: Options, name: str) -> bool | None:
    return options[name] == "true" if name in options else None


def header_option(options: Options) -> bool | None:
    return flag_option(options, "header")


def skip_option(options: Options) -> int | None:
    skip = options.get("skip")
    if skip is not None and not (skip.isascii() and skip.isdigit() and len(skip) < 18):
        raise LookError("bad_argument", f"skip must be a number of lines, not {shortened(skip, 20)}.")
    return None if skip is None else int(skip)
