"""A SQLite table for SQL. Runs in the worker."""

from lookonly._views.tables.scans import RowScan


class SqliteScan(RowScan):
    def _numeric_columns(self) -> set[int]:
        return set(range(len(self.table.columns())))
