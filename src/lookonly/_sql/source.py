"""What the caller and the worker say to each other about tables."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from lookonly._fs import File

if TYPE_CHECKING:
    from lookonly._formats.csv.rows import Dialect
    from lookonly._formats.sqlite.database import Database
    from lookonly._text.encoding import Encoding

Options = dict[str, Any]
"""What SQL such as `read_csv('a.csv', header=false)` overrides, under the names of `statement.OPTIONS`."""


class Source(NamedTuple):
    """One file's share of a table: opened and recognised by the caller, read by the worker.

    Attributes:
        part: The sheet, the SQLite table or the JSON Pointer, or "".
        position: The sheet's place in its workbook.
        others: The workbook's other sheets, if this one was taken only for being the first.
        packing: That of the file, which does not travel to the worker with it.
    """

    kind: Literal["CSV", "JSON", "Parquet", "sheet", "SQLite"]
    file: File
    part: str = ""
    position: int = 0
    encoding: "Encoding | None" = None
    dialect: "Dialect | None" = None
    database: "Database | None" = None
    others: tuple[str, ...] = ()
    packing: tuple[str, ...] = ()

    @property
    def key(self) -> Hashable:
        content = self.database.key if self.database else self.file.key
        return content, self.file.path, self.kind, self.part, self.encoding, self.dialect

    @property
    def label(self) -> str:
        return f"{self.file.path}/{self.part.lstrip('/')}" if self.part else self.file.path


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
