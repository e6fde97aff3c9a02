"""The scans behind one name in FROM, united by column name and as yet untyped. Runs in the worker."""

import re
from itertools import groupby
from urllib.parse import unquote

from lookonly._sql.pushdown import total_name
from lookonly._views.tables.quoting import identifier, literal
from lookonly._views.tables.request import Request
from lookonly._views.tables.scans import Field, Holds, Reading, Scan
from lookonly._views.tables.table import Options, flag_option

_LOOSEST_FIRST: tuple[Holds, ...] = ("cells", "numbers", "strings", "values")


class Source:
    """`open` sets its attributes.

    Attributes:
        holds: What each column holds, by name.
        own_width: How many of the columns of a lone scan are its own, and do not come from its path.
        is_narrowed: Whether a scan has taken a request, and so may give NULL for a column not asked for.
    """

    def __init__(self, scans: list[Scan], options: Options) -> None:
        self.scans = scans
        self.holds: dict[str, Holds] = {}
        self.own_width = 0
        self.is_narrowed = False
        self._has_filename = flag_option(options, "filename")
        self._has_partitions = flag_option(options, "hive_partitioning")
        self._readings: list[Reading] = []

    @property
    def totals(self) -> list[str]:
        """The columns of the totals that were requested, if the scan gives them."""
        return list(map(total_name, range(len(self._readings[0].totals))))

    def request(self, request: Request) -> None:
        if len(self.scans) == 1 and self.scans[0].take(request):
            self.is_narrowed = True
            self.reopen()
            self.open()

    def reopen(self) -> None:
        """Take up a change in how a scan reads."""
        self._readings = []

    def open(self) -> None:
        if self._readings:
            return
        self._readings = [self._completed(scan, scan.reading()) for scan in self.scans]
        spellings: dict[str, str] = {}
        self.holds = {}
        for column in (column for reading in self._readings for column in reading.fields):
            name = spellings.setdefault(column.name.lower(), column.name)
            self.holds[name] = min(self.holds.get(name, "values"), column.holds, key=_LOOSEST_FIRST.index)

    def _completed(self, scan: Scan, reading: Reading) -> Reading:
        """Make names unique as SQL compares them, and add the columns that a file's path gives."""
        columns: dict[str, Field] = {}
        for column in reading.fields:
            base = name = column.name.replace("\0", " ")
            repeats = 1
            while name.lower() in columns:
                repeats += 1
                name = f"{base}_{repeats}"
            columns[name.lower()] = column._replace(name=name)
        self.own_width, path = len(columns), scan.table.file.path
        is_partitioned = scan.table.is_globbed or len(self.scans) > 1
        if columns and (is_partitioned if self._has_partitions is None else self._has_partitions):
            for key, value in re.findall(r"(?:^|(?<=/))(\w+)=([^/]*)/", path):
                cell = "NULL" if value == "__HIVE_DEFAULT_PARTITION__" else literal(unquote(value))
                columns.setdefault(key.lower(), Field(key, cell, "cells"))
        if columns and self._has_filename:
            columns.setdefault("filename", Field("filename", literal(path), "values"))
        return reading._replace(fields=tuple(columns.values()))

    def select(self, head: bool = False) -> str:
        """With `head`, the first rows will do."""
        selects = []
        for reading, alike in groupby(zip(self._readings, self.scans, strict=True), lambda pair: pair[0]):
            if reading.fields:
                urls = [(head and scan.head_url) or scan.url for _, scan in alike]
                cells = [f"{each.expression} AS {identifier(each.name)}" for each in reading.fields]
                cells += [f"{each} AS {total_name(at)}" for at, each in enumerate(reading.totals)]
                columns = ", ".join(cells)
                reader = f"{reading.reader}({urls}, hive_partitioning=false, {reading.options})"
                reader = reading.reader if reading.options is None else reader
                for step in reading.steps:
                    reader = f"(SELECT {step} FROM {reader})"
                selects.append(f"SELECT {columns} FROM {reader} WHERE {reading.condition}")
        return " UNION ALL BY NAME ".join(selects) or "SELECT NULL::VARCHAR AS column_1 WHERE false"
