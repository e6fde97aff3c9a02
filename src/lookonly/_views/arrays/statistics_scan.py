"""SQL's way to the statistics of a file's arrays. Runs in the worker."""

from typing import TYPE_CHECKING

from lookonly._views.tables.request import Request
from lookonly._views.tables.typed_scans import CastScan

if TYPE_CHECKING:
    from lookonly._views.arrays.statistics import StatisticsTable


class StatisticsScan(CastScan):
    table: "StatisticsTable"

    def take(self, request: Request) -> bool:
        return self.table.narrow(request.columns)

    def facts(self) -> list[str]:
        nonfinite = ["min, max, mean, std and norm skip NaN and inf"] if self.table.has_met_nonfinite else []
        return [*super().facts(), *nonfinite]
