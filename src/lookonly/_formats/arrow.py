"""Arrow's file and stream formats, and Feather."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from lookonly._fs import File
from lookonly._views.arrays.array import damaged
from lookonly._views.tables.arrow import ArrowTable
from lookonly._views.tables.view import TableView

_FILE, _STREAM, _FEATHER_1 = b"ARROW1", b"\xff\xff\xff\xff", b"FEA1"


class IpcTable(ArrowTable):
    kind = "Arrow"

    def schema(self) -> Any:
        return self._open().schema

    def lengths(self) -> list[int]:
        return list(map(len, self._batches(0, [0] if self.schema().names else [])))

    def pieces(self, first: int) -> Iterator[Any]:
        return self._batches(first, [])

    def _batches(self, first: int, fields: list[int]) -> Iterator[Any]:
        reader = self._open(fields)
        if self.file.head.startswith(_FILE):
            return map(reader.get_batch, range(first, reader.num_record_batches))
        return islice(reader, first, None)

    def _open(self, fields: list[int] | None = None) -> Any:
        """With `fields`, only the columns at those indexes are unpacked."""
        from pyarrow import ipc

        if self.file.head.startswith(_FEATHER_1):
            from pyarrow import feather

            self.file.require_whole()
            return feather.read_table(self.file.stream(), use_threads=False).to_reader()
        opener = ipc.open_file if self.file.head.startswith(_FILE) else ipc.open_stream
        return opener(
            self.file.stream(), options=ipc.IpcReadOptions(use_threads=False, included_fields=fields)
        )


def view(file: File) -> TableView | None:
    magic = next((each for each in (_FILE, _FEATHER_1, _STREAM) if file.head.startswith(each)), None)
    if magic is None or b"\0" not in file.head:
        return None
    if magic != _STREAM and file.read_at(max(file.size - len(magic), len(magic)), len(magic)) != magic:
        raise damaged(file, "Arrow", "it lacks its footer")
    return TableView(file, "Arrow", [IpcTable(file)])
