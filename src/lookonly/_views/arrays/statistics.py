"""A table with a row for each array of a file: its type and shape, and the statistics of its values."""

from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from lookonly._core.cache import CACHE
from lookonly._core.wording import listed
from lookonly._fs import File
from lookonly._fs.files import suffix_of
from lookonly._views.arrays.array import Array, ArrayFile
from lookonly._views.arrays.elements import short_float
from lookonly._views.arrays.moments import moments_of
from lookonly._views.omissions import Omission
from lookonly._views.tables.quoting import literal
from lookonly._views.tables.table import Column, Table

if TYPE_CHECKING:
    from lookonly._views.tables.scans import Scan
    from lookonly._worker.engine import Engine

_FROM_HEADER = (
    *(Column(name, "VARCHAR") for name in ("name", "type")),
    Column("shape", "BIGINT[]"),
    Column("count", "BIGINT"),
)
_FROM_VALUES = (
    *(Column(name, "DOUBLE") for name in ("min", "max", "mean", "std", "norm")),
    *(Column(name, "BIGINT") for name in ("nans", "infs")),
)


def statistics_advice(file: File) -> str:
    source = literal(f"{file.path}/*") if suffix_of(file.path) else '"*"'
    columns = "name, min, max, mean, std, norm, nans, infs"
    return f"query FROM {source} has a row for each array ({columns}); with a glob, for many files."


class StatisticsTable(Table):
    """`name` is the pattern that chose the arrays, and `omissions` are the file's own."""

    def __init__(
        self, holder: ArrayFile, name: str, arrays: dict[str, Array], omissions: Sequence[Omission]
    ) -> None:
        super().__init__(holder.file, name)
        self.kind = holder.kind
        self._holder = holder
        self._arrays = arrays
        self._omissions = omissions
        self._reads_values = True
        self.has_met_nonfinite = False

    @property
    def key(self) -> Hashable:
        return super().key, self.is_globbed

    def columns(self) -> Sequence[Column]:
        return [*([Column("filename", "VARCHAR")] if self.is_globbed else []), *_FROM_HEADER, *_FROM_VALUES]

    def narrow(self, columns: Sequence[int] | None) -> bool:
        """Read no values unless one of these columns needs them. Returns whether that is a change."""
        was, first = self._reads_values, len(self.columns()) - len(_FROM_VALUES)
        self._reads_values = columns is None or any(at >= first for at in columns)
        return was != self._reads_values

    def rows(self, skip: int = 0) -> Iterator[Sequence[object]]:
        path = [self.file.path] if self.is_globbed else []
        for name, array in list(self._arrays.items())[skip:]:
            is_measured = self._reads_values and array.is_numeric
            figures = self._figures(name, array) if is_measured else [None] * len(_FROM_VALUES)
            count = array.size if array.size < 2**63 and array.type != "unknown" else None
            yield [*path, name, array.type, list(array.shape), count, *figures]

    def omissions(self) -> Sequence[Omission]:
        if not self._reads_values:
            return self._omissions
        unmeasured: dict[str, list[str]] = {}
        stored: dict[Omission, list[str]] = {}
        for name, array in self._arrays.items():
            if not array.is_numeric:
                cause = array.unreadable.partition(":")[0] or "not plain numbers"
                unmeasured.setdefault(cause, []).append(name)
            for omission in array.omissions:
                stored.setdefault(omission, []).append(name)
        return [
            *self._omissions,
            *(
                Omission(f"Statistics are NULL for {listed(names, 3)}: {cause}.")
                for cause, names in unmeasured.items()
            ),
            *(omission._replace(where=listed(names, 3)) for omission, names in stored.items()),
        ]

    def scan(self, engine: "Engine") -> "Scan":
        from lookonly._views.arrays.statistics_scan import StatisticsScan

        return StatisticsScan(engine, self)

    def _figures(self, name: str, array: Array) -> list[float | None]:
        key = (self.file.key, self.kind, name, "moments")
        found = CACHE.get(key, partial(moments_of, self._holder, array))
        self.has_met_nonfinite |= found.finite < array.size
        if not found.finite:
            return [*[None] * 5, found.nans, found.infs]
        figures = [found.least, found.greatest, found.mean, found.std, found.norm]
        is_short = array.columns[0].declared == "FLOAT"
        return [*(short_float(figures) if is_short else figures), found.nans, found.infs]
