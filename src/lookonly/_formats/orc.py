"""ORC files, a stripe at a time."""

from collections.abc import Iterator
from typing import Any

from lookonly._fs import File
from lookonly._views.arrays.array import damaged
from lookonly._views.tables.arrow import ArrowTable
from lookonly._views.tables.view import TableView


class OrcTable(ArrowTable):
    kind = "ORC"

    def schema(self) -> Any:
        return self._open().schema

    def count(self) -> int:
        return int(self._open().nrows)

    def lengths(self) -> list[int]:
        reader = self._open()
        return [len(reader.read_stripe(at, reader.schema.names[:1])) for at in range(reader.nstripes)]

    def pieces(self, first: int) -> Iterator[Any]:
        reader = self._open()
        return map(reader.read_stripe, range(first, reader.nstripes))

    def _open(self) -> Any:
        from pyarrow import orc

        return orc.ORCFile(self.file.stream())


def view(file: File) -> TableView | None:
    if b"\0" not in file.head and file.suffix != ".orc":
        return None  # text that begins with ORC
    if file.read_at(max(file.size - 4, 3), 3) == b"ORC":
        return TableView(file, "ORC", [OrcTable(file)])
    if file.suffix == ".orc":
        raise damaged(file, "ORC", "it lacks its footer")
    return None
