"""The scans behind one name in FROM, united by column name and as yet untyped. Runs in the worker."""

import re
from itertools import groupby
from urllib.parse import unquote

from lookonly._core.errors import LookError
from lookonly._core.wording import listed, shortened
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
        dropped: The columns of later files that are left out, if the first file alone decides.
    """

    def __init__(self, scans: list[Scan], options: Options) -> None:
        self.scans = scans
        self.holds: dict[str, Holds] = {}
        self.own_width = 0
        self.is_narrowed = False
        self.dropped: list[str] = []
        self._filename = options.get("filename", "")
        self._follows_first = flag_option(options, "union_by_name") is False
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
        readings = [self._completed(scan, scan.reading()) for scan in self.scans]
        self._readings = self._like_the_first(readings) if self._follows_first else readings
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
        if columns and (name := self._filename):
            if name != "filename" and name.lower() in columns:
                taken = shortened(name, 60)
                raise LookError("bad_argument", f"{path} has a column {taken}. Give filename another name.")
            columns.setdefault(name.lower(), Field(name, literal(path), "values"))
        return reading._replace(fields=tuple(columns.values()))

    def _like_the_first(self, readings: list[Reading]) -> list[Reading]:
        """As in DuckDB, each file must have the columns of the first, and gives no others."""
        first = next((reading.fields for reading in readings if reading.fields), ())
        wanted = {each.name.lower() for each in first}
        narrowed = []
        for scan, reading in zip(self.scans, readings, strict=True):
            present = {each.name.lower() for each in reading.fields}
            if present and (missing := [each.name for each in first if each.name.lower() not in present]):
                raise LookError(
                    "bad_argument",
                    f"{scan.table.label} lacks the first file's {listed(missing)}. "
                    "Without union_by_name=false, what a file lacks is NULL.",
                )
            kept = tuple(each for each in reading.fields if each.name.lower() in wanted)
            narrowed.append(reading._replace(fields=kept))
        names = dict.fromkeys(each.name for reading in readings for each in reading.fields)
        self.dropped = [name for name in names if name.lower() not in wanted]
        return narrowed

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
