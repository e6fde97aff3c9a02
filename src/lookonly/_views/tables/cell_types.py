"""Infers a column's type from its cells as text, so that no value loses anything by being converted.

A type carries the pattern of the cells that it can hold, in syntax that `re` and RE2 share. SQL checks
every later cell against that pattern, so a type judged from a sample is never trusted blindly.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import filterfalse
from typing import NamedTuple

from lookonly._core.wording import shortened
from lookonly._views.tables.cell_dates import date_readings
from lookonly._views.tables.cell_numbers import INFINITY, number_reading

_ABSENT = frozenset(("na", "n/a", "#n/a", "nan", "null", "none", "nil", "\\n", "-", "--", "–", "—", "?", "."))
_LONGEST_VALUE = 80
_MOST_ODD_SHARE = 0.34
WIDE_DIGITS = ("０１２３４５６７８９．，－＋％／：", "0123456789.,-+%/:")
"""As East Asian keyboards type them, and as they are read."""
_TRUTH = "(?i:true|false)"


class ColumnType(NamedTuple):
    """What a column holds.

    Attributes:
        name: "text", "integer", "number", "boolean", "date", "timestamp" or "time".
        sql: The DuckDB type.
        note: What a reader should know: a guess, a doubt, or what conversion drops. May be empty.
        pattern: Matches a whole cell of this type, once trimmed. None if any text will do.
        edits: Regular expressions and their replacements, which make a cell fit to be cast.
        formats: For `strptime`, where a cast will not do.
        absent: Words that stand for a missing value here.
        otherwise: For text, the type that most or all of the cells could be read as.
        odd: Some cells that `otherwise` cannot hold.
        wide: Whether `WIDE_DIGITS` must be narrowed before anything else.
        twins: Two numbers whose spellings suggest that 1.1 and 1.10 differ here, as versions do.
        unpadded: Whether a fraction that ends in a needless 0 does not fit.
    """

    name: str = "text"
    sql: str = "VARCHAR"
    note: str = ""
    pattern: str | None = None
    edits: tuple[tuple[str, str], ...] = ()
    formats: tuple[str, ...] = ()
    absent: tuple[str, ...] = ()
    otherwise: "ColumnType | None" = None
    odd: tuple[str, ...] = ()
    wide: bool = False
    twins: tuple[str, ...] = ()
    unpadded: bool = False

    def __str__(self) -> str:
        note = f"or labels: it has {quoted(self.twins)}" if self.twins else self.note
        return f"{self.name} ({note})" if note else self.name


TEXT = ColumnType()
_DUMPED_TEXT = ColumnType(note='"\\N" read as missing', absent=("\\N",))  # as databases write NULL


def infer_type(cells: Iterable[str | None], decimal_comma: bool = False) -> ColumnType:
    """Return the type of one column. `decimal_comma` settles `1,234` and `1.234` if the cells do not."""
    counts = Counter(cell.strip(" \t\xa0") for cell in cells if cell)
    del counts[""]
    absent = tuple(sorted(value for value in counts if value.lower() in _ABSENT))
    values = [value for value in counts if value not in absent]
    if not values:
        return TEXT._replace(pattern="|".join(map(re.escape, absent)))
    found, odd = _reading_and_rest(values, decimal_comma)
    if found is None or sum(counts[value] for value in odd) > _MOST_ODD_SHARE * counts.total():
        return _DUMPED_TEXT if _DUMPED_TEXT.absent[0] in absent else TEXT
    if found.name == "text":
        return found._replace(pattern=None) if odd or absent else found
    if absent:
        missing = f"{quoted(absent)} read as missing"
        found = found._replace(absent=absent, note="; ".join(filter(None, (found.note, missing))))
    if odd:
        note = f"mostly {found.name}s, but also {quoted(odd)}"
        return ColumnType(note=note, otherwise=found, odd=tuple(odd[:4]))
    return found


def infer_types(columns: Sequence[Sequence[str | None]], delimiter: str = ",") -> list[ColumnType]:
    """Return the type of each column of a table, letting the plain cases settle the doubtful ones."""
    text = "\n".join(cell for cells in columns for cell in cells[:200] if cell and len(cell) < 30)
    commas, points = (
        len(re.findall(rf"(?m)^-?[0-9][0-9{group}]*[{mark}](?:[0-9][0-9]?|[0-9]{{4,}})$", text))
        for mark, group in ((",", ""), (".", ""))
    )
    commas += len(re.findall(r"(?m)\.[0-9]{3},[0-9]+$", text))
    decimal_comma = commas > points if commas or points else delimiter == ";"
    types = [infer_type(cells, decimal_comma) for cells in columns]
    # Where commas also divide the cells, "1,2" might as well be a list.
    return [
        each._replace(note="; ".join(filter(None, ("read with a decimal comma", each.note))))
        if delimiter == "," and (",", ".") in each.edits and "decimal mark" not in each.note
        else each
        for each in types
    ]


def casts_plainly(kind: ColumnType, cells: Iterable[str | None]) -> bool:
    """Whether a bare cast gives the right value for each of the cells that a type was inferred from."""
    if kind.name not in ("integer", "number", "boolean", "date") or kind.edits or kind.formats or kind.wide:
        return False
    fits = re.compile(kind.pattern or "").fullmatch
    return all(cell is None or (len(cell) <= _LONGEST_VALUE and fits(cell)) for cell in cells)


def quoted(values: Sequence[str]) -> str:
    """Show the first few values."""
    return ", ".join(f'"{shortened(value, 30)}"' for value in values[:3]) + ", …" * (len(values) > 3)


def _reading_and_rest(values: Sequence[str], decimal_comma: bool) -> tuple[ColumnType | None, list[str]]:
    wide = re.search("[０-９]", "".join(values)) is not None
    narrow = [value.translate(str.maketrans(*WIDE_DIGITS)) for value in values] if wide else values
    found, held = _best_reading([value for value in narrow if len(value) <= _LONGEST_VALUE], decimal_comma)
    if found and wide:
        found = found._replace(wide=True, otherwise=found.otherwise and found.otherwise._replace(wide=True))
    return found, [value for value, read in zip(values, narrow, strict=True) if read not in held]


def _best_reading(values: Sequence[str], decimal_comma: bool) -> tuple[ColumnType | None, set[str]]:
    """Return the type that holds the most values, and those values."""
    truths = {value for value in values if value.lower() in ("true", "false")}
    readings = [(ColumnType("boolean", "BOOLEAN", pattern=_TRUTH), truths)]
    infinite = list(filter(re.compile(INFINITY).fullmatch, values))
    values = list(filter(re.compile("[0-9]").search, values))
    if wordless := list(filterfalse(re.compile("[A-Za-z]{4}").search, values)):
        readings.append(_number_type(wordless + infinite, decimal_comma))
    if len(readings[-1][1]) < len(values):
        readings.append(_date_type(values))
    found, held = max(readings, key=lambda reading: len(reading[1]))
    return found if held else None, held


def _number_type(values: Sequence[str], decimal_comma: bool) -> tuple[ColumnType, set[str]]:
    reading = number_reading(values, decimal_comma)
    name = "integer" if reading.sql.endswith("INT") else "number"
    found = ColumnType(name, reading.sql, reading.note, reading.pattern, reading.edits)
    found = found._replace(twins=reading.twins, unpadded=reading.unpadded)
    if reading.lossy:
        found = ColumnType(otherwise=found)
    return found, reading.held


def _date_type(values: Sequence[str]) -> tuple[ColumnType, set[str]]:
    readings = date_readings(values)
    if not readings:
        return TEXT, set()
    best = readings[0]
    if len(readings) > 1:
        day, month = (reading.formats[0] for reading in readings)
        note = f"dates that could be day-first ({day}) or month-first ({month})"
        either = r"(?:0?[1-9]|1[0-2])[-/.](?:0?[1-9]|1[0-2])[-/.][0-9].*"
        return ColumnType(note=note, pattern=either, formats=(day, month)), best.held
    name = best.sql.lower().removesuffix("tz").removesuffix("_ns")
    century = "two-digit years taken as 1969 to 2068" * any("%y" in each for each in best.formats)
    note = "; ".join(filter(None, (best.note, century)))
    return ColumnType(name, best.sql, note, best.pattern, formats=best.formats), best.held
