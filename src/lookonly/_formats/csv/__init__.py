"""CSV and TSV files: their exact lines, or one column."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from lookonly._core.cache import CACHE
from lookonly._core.errors import LookError
from lookonly._core.limits import MB
from lookonly._core.properties import cached_property
from lookonly._core.wording import counted, shortened
from lookonly._formats.registry import by_suffix
from lookonly._text import Text
from lookonly._views.view import Content, Part, Section, TextView, unique_names

if TYPE_CHECKING:
    from lookonly._formats.csv.dialect import Dialect
    from lookonly._views.tables.table import Table

_ROWS_BETWEEN_MARKS = 2_000
_COUNTED_CELLS = 2_000_000
_COUNTED_BYTES = 2048 * MB
_SAMPLED_CELLS = 200_000


class CsvView(TextView):
    kind = "CSV"

    @cached_property
    def dialect(self) -> "Dialect":
        from lookonly._formats.csv.dialect import sniff

        return sniff(self.text)

    def facts(self) -> list[str]:
        from lookonly._formats.csv.dialect import delimiter_name

        dialect = self.dialect
        if not dialect.columns:
            return super().facts()
        split = f"{delimiter_name(dialect.delimiter)}-separated" if len(dialect.columns) > 1 else "1 column"
        if dialect.rival:
            split += f" ({delimiter_name(dialect.rival)} fits nearly as well)"
        header = f"header on line {dialect.skip + 1}" if dialect.header else "no header"
        return [split, header, *super().facts()]

    def synopsis(self) -> list[str]:
        return [next(self.outline(None)).description.partition(";")[0], shortened(", ".join(self._names), 80)]

    def tables(self) -> Sequence["Table"]:
        from lookonly._formats.csv.table import CsvTable

        return [CsvTable(self.text, {})]

    def content(self) -> Content:
        dialect = self.dialect
        if not dialect.header:
            return Content(self.text)
        names = (f'"{name}"' if dialect.delimiter in name else name for name in dialect.columns)
        return Content(self.text, reminder="columns: " + shortened(dialect.delimiter.join(names), 4000))

    def sections(self, part: str | None) -> Iterable[Section]:
        if part is None:
            return super().sections(part)
        index = self._index_of(part)
        lines = _ColumnLines(self.text, self.dialect, index)
        return [Section(None, lambda: Content(lines, [f"column {index + 1}: {self._names[index]}"]))]

    def compared(self, part: str | None) -> Iterable[Section]:
        # Text that only looks like a table is compared by its exact lines.
        if part is not None or by_suffix(self.file.name).module != "csv" or len(self.dialect.columns) < 2:
            return self.sections(part)
        return [
            Section(None, lambda: Content(self.text, grid=(self.dialect.columns, self.dialect.delimiter)))
        ]

    def outline(self, part: str | None) -> Iterator[Part]:
        from lookonly._views.tables.cell_types import infer_types
        from lookonly._views.tables.rows import cached

        chosen = range(len(self._names)) if part is None else [self._index_of(part)]
        sample, size, warnings = cached((self.file.key, "CSV survey", self.dialect), self._survey)
        yield Part(None, size)
        yield from (Part(None, str(each)) for each in (*self.tables()[0].omissions(), *warnings))
        columns = [[row[at] if at < len(row) else "" for row in sample] for at in range(len(self._names))]
        types = infer_types(columns, self.dialect.delimiter)
        for index in chosen:
            yield Part(self._names[index], _described(str(types[index]), columns[index]))

    @cached_property
    def _names(self) -> list[str]:
        return unique_names(self.dialect.columns)

    def _index_of(self, part: str) -> int:
        for fold in (str, lambda name: name.strip().casefold()):
            names = list(map(fold, self._names))
            if fold(part) in names:
                return names.index(fold(part))
        raise self.no_such_part(part, self._names)

    def _survey(self) -> tuple[list[list[str]], str, list[str]]:
        """Return the first rows, the table's size in words, and what is irregular in it."""
        from lookonly._formats.csv.dialect import numbered_rows
        from lookonly._views.tables.rows import SAMPLED_ROWS

        width = len(self.dialect.columns)
        sampled = min(SAMPLED_ROWS, _SAMPLED_CELLS // (width + 1) + 20)
        most = max(_COUNTED_CELLS // (width + 10), sampled + 1)
        sample: list[list[str]] = []
        warnings: list[str] = []
        uneven = []
        count = number = 0
        try:
            for number, row in islice(numbered_rows(self.text, self.dialect, warnings), most):
                count += 1
                if count <= sampled:
                    sample.append([cell[:200] for cell in row])
                if len(row) < width or (len(row) > width and any(row[width:])):
                    uneven.append(number)
            rows = counted(count, "row") if count < most else self._estimate(count, number)
        except LookError as error:
            if error.kind != "bad_format":
                raise
            rows = f"at least {counted(count, 'row')}"
            warnings.append(error.message)
        if uneven:
            odd = counted(len(uneven), "row")
            warnings.append(
                f"{odd} had more or fewer than {counted(width, 'cell')} (first at line {uneven[0]})."
            )
        basis = f"; types are from the first {sampled:,} rows" if count > sampled else ""
        return sample, f"{rows}, {counted(width, 'column')}{basis}", warnings

    def _estimate(self, count: int, number: int) -> str:
        """Say how many rows there are, given that the last of the first `count` begins at this line."""
        if (self.file.known_size or _COUNTED_BYTES) >= _COUNTED_BYTES:
            return f"{count:,} rows or more (the rest were not counted)"
        above = self.dialect.skip + self.dialect.header
        rows = (self.text.count() - above) * count // (number - above)
        return f"about {rows:,} rows (from the number of lines and a sample of {count:,} rows)"


class _ColumnLines:
    """One cell of each row, under the number of the line where the row begins."""

    def __init__(self, text: Text, dialect: "Dialect", index: int) -> None:
        self._text = text
        self._dialect = dialect
        self._index = index

    def read(self, start: int = 1, column: int = 1) -> Iterator[tuple[int, str]]:
        if start < 0:
            start = next(iter(self._last_numbers(-start)), 1)
        for number, row in self._rows(start):
            if number >= start:
                cell = row[self._index] if self._index < len(row) else ""
                yield number, cell.replace("\r\n", "\n").replace("\r", "\n")[column - 1 :]
                column = 1

    def count(self) -> int:
        return max(self._last_numbers(1), default=0)

    def _last_numbers(self, count: int) -> deque[int]:
        start = self._marks[max(len(self._marks) - 3 - count // (_ROWS_BETWEEN_MARKS - 1), 0)]
        return deque((number for number, _ in self._rows(start)), min(count, 1 << 31))

    @cached_property
    def _marks(self) -> list[int]:
        """Lines known to begin a row. Any other might lie inside a quoted cell."""
        return CACHE.get((self._text.file.key, "row starts", self._dialect), lambda: [1], lambda _: 100_000)

    def _rows(self, start: int) -> Iterator[tuple[int, list[str]]]:
        from bisect import bisect_right

        from lookonly._formats.csv.dialect import numbered_rows

        marks = self._marks
        rows = numbered_rows(self._text, self._dialect, from_line=marks[bisect_right(marks, start) - 1])
        for count, (number, row) in enumerate(rows, 1):
            if count % _ROWS_BETWEEN_MARKS == 0 and number > marks[-1]:
                marks.append(number)
            yield number, row


def view(text: Text) -> CsvView:
    return CsvView(text)


def recognises(text: Text) -> bool:
    """Whether text under a name that exports are also given opens with lines of equally many cells."""
    lines = [
        line for line in text.file.head[:8192].replace(b"\0", b"").split(b"\n")[:-1][:20] if line.strip()
    ]
    for delimiter, fewest in ((b"\t", 1), (b";", 2), (b",", 2)):
        counts = {line.count(delimiter) for line in lines}
        if len(lines) > 2 and len(counts) == 1 and min(counts) >= fewest:
            return not lines[0].startswith(delimiter) and delimiter + b" " not in lines[0]
    return False


def _described(kind: str, cells: list[str]) -> str:
    values = [cell.strip() for cell in cells if cell.strip()]
    if not values:
        return "no values"
    examples = " | ".join(shortened(" ".join(value.split()), 30) for value in list(dict.fromkeys(values))[:3])
    empty = f" · {len(cells) - len(values):,} empty" if len(values) < len(cells) else ""
    return f"{kind}{empty} · e.g. {examples}"
