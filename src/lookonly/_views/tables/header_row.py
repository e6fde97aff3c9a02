"""Finds the row of column names among the first rows of a CSV file or a sheet."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

Cells = Sequence[object]

_MOST_TITLE_ROWS = 60
_ROWS_COMPARED = 20
_NUMBER = r"[-+(]?[$€£¥]? ?[-+]?(?:\d[\d.,'\xa0\u202f]*|\.\d+)(?:[eE][-+]?\d+)? ?[%€)]?"
_MOMENT = r"\d{1,4}[-/.](?:\d\d?|[A-Za-z]{3})[-/.]\d{1,4}(?:[ T]\d.*)?|\d\d?:\d\d[\d:.]*(?: ?[AaPp][Mm])?"
_ABSENT = frozenset(("", "-", "?", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"))
TOTAL_WORD = (
    "(?:(?:grand|sub)[- ]?)?(?:total[es]?|totaal)|(?:zwischen|gesamt)?summe|gesamt(?:ergebnis)?|итого"
    "|[合小总總][計计]"
)
_WORDS = r"[^,;|\t\r\n]+"
TOTAL_LABEL = f"(?:(?:{_WORDS} )?(?:{TOTAL_WORD})(?::? {_WORDS})?|sum) ?:?"
"""What may label a row of totals, in any case and in syntax that `re` and RE2 share."""
TOTAL_STEMS = ("ota", "sum", "Sum", "esamt", "того", "計", "计")
"""Every such label holds one of these."""


class Layout(NamedTuple):
    """Where a table begins.

    Attributes:
        first: Index of its first row. The rows above are empty, a title or comments.
        header: Whether that row names the columns.
    """

    first: int
    header: bool


def find_layout(rows: Sequence[Cells], titles: bool = True) -> Layout:
    """Tell the title from the table, given the first hundred rows or so, empty ones included."""
    used = [index for index, row in enumerate(rows) if filled(row)]
    if not used:
        return Layout(0, False)
    table = [rows[index] for index in used]
    at = _title_length(table, used) if titles else 0
    return Layout(used[at], _header_votes(table[at], table[at + 1 : at + 1 + _ROWS_COMPARED]) >= 0)


def has_second_header(below: Sequence[Cells]) -> bool:
    """Whether the first row under a header holds only words where later rows hold values, as units do."""
    if len(below) < 3 or any(kind_of(cell) in ("number", "moment") for cell in below[0]):
        return False
    return _header_votes(below[0], below[1 : 1 + _ROWS_COMPARED]) > 0


def is_total(row: Cells) -> bool:
    """Whether a row opens with a word for a total and has numbers."""
    label = next((cell for cell in row if not is_blank(cell)), None)
    is_labelled = isinstance(label, str) and re.fullmatch(f"(?i){TOTAL_WORD}|sum", label.strip(" :"))
    return bool(is_labelled) and any(kind_of(cell) == "number" for cell in row)


def total_label(row: Cells) -> str:
    """Return the label of a row that may be a total, or "".

    "Total" alone may stand in any cell, as in `2024,Total,300`. "North total" might be a name, so it must
    be the only text in its row.
    """
    texts = [cell.strip(" :") for cell in row if isinstance(cell, str) and kind_of(cell) == "text"]
    label = re.compile(TOTAL_LABEL if len(texts) == 1 or is_total(row) else TOTAL_WORD, re.IGNORECASE)
    found = next((text for text in texts if len(text) < 60 and label.fullmatch(text)), "")
    return found if found and any(kind_of(cell) == "number" for cell in row) else ""


def column_names(header: Iterable[str], width: int = 0) -> list[str]:
    """Make at least `width` unique names: an empty one is `column_3`, a repeated one `name_2`."""
    given = [name.strip() for name in header]
    given += [""] * (width - len(given))
    # SQL ignores the case of names, but a dict does not, and the file's own spelling matters more.
    taken = set(given)
    repeats: dict[str, int] = {}
    names = []
    for position, name in enumerate(given, 1):
        if not name or name in repeats:
            base = name or f"column_{position}"
            name = base
            while name in taken:
                repeats[base] = repeats.get(base, 1) + 1
                name = f"{base}_{repeats[base]}"
            taken.add(name)
        repeats.setdefault(name, 1)
        names.append(name)
    return names


def filled(row: Cells) -> int:
    """Count the cells that hold something."""
    return len(row) - sum(map(is_blank, row))


def is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def kind_of(cell: object) -> str:
    """Return "absent", "number", "moment" or "text"."""
    if not isinstance(cell, str):
        return "absent" if cell is None else "number" if isinstance(cell, int | float) else "moment"
    cell = cell.strip()
    if len(cell) > 40:
        return "text"
    if cell.lower() in _ABSENT:
        return "absent"
    if cell[0].isalpha():
        return "text"
    if cell.replace(".", "", 1).isdecimal():
        return "number"  # spares most files the cost of compiling the patterns
    return "moment" if re.fullmatch(_MOMENT, cell) else "number" if re.fullmatch(_NUMBER, cell) else "text"


def _title_length(table: Sequence[Cells], indexes: Sequence[int]) -> int:
    """Count the rows above the header. In doubt there are none, since a title row is left out."""
    counts = [filled(row) for row in table]
    later = sorted(counts[len(counts) // 2 :])
    usual = later[len(later) // 2]
    widest = 0
    for at, count in enumerate(counts[:_MOST_TITLE_ROWS]):
        if at and count > widest and 2 * count > usual:
            below = table[at + 1 : at + 1 + _ROWS_COMPARED]
            votes = _header_votes(table[at], below)
            apart = indexes[at] > indexes[at - 1] + 1
            if _is_all_labels(table[at], below):
                if (apart and (below or widest == 1)) or (below and widest == 1):
                    return at
                if votes > 0 and (2 * widest <= count or len(table[at - 1]) < len(table[at])):
                    return at
            elif votes > 0 and 2 * widest <= count and (apart or widest == 1):
                return at
            return 0
        widest = max(widest, count)
        if widest > 2 and 3 * widest > 2 * usual:
            break
    return 0


def _is_all_labels(row: Cells, below: Sequence[Cells]) -> bool:
    numbers = [cell for cell in row if kind_of(cell) in ("number", "moment")]
    return not numbers or _names_years(row, below)


def _header_votes(row: Cells, below: Sequence[Cells]) -> int:
    """Count the columns where `row` differs in kind from the values below, less those where it is alike."""
    if _names_years(row, below):
        return 1
    unlike = alike = 0
    for column, cell in enumerate(row[:200]):
        kind = kind_of(cell)
        kinds = [kind_of(other[column]) for other in below if column < len(other)]
        kinds = [each for each in kinds if each != "absent"]
        usual = max(("text", "number", "moment"), key=kinds.count) if kinds else kind
        if kind != "absent" and usual != "text":
            alike += kind == usual
            unlike += kind != usual
    # A corner label over numbers, as in "wavelength,10,20,30", is enough to make a header.
    return unlike or -alike


def _names_years(row: Cells, below: Sequence[Cells]) -> bool:
    """Whether the row's numbers are a run of years over values that are not, as in a wide table."""
    columns = [column for column, cell in enumerate(row) if kind_of(cell) == "number"]
    if len(columns) < 2 or not all(_is_year(row[column]) for column in columns):
        return False
    years = [float(str(row[column])) for column in columns]
    steps = {later > earlier for earlier, later in pairwise(years)}
    under = [other[column] for other in below[:3] for column in columns if column < len(other)]
    return len(steps) == 1 and not (under and all(map(_is_year, under)))


def _is_year(cell: object) -> bool:
    return re.fullmatch(r"(?:1[789]|2[01])\d\d(?:\.0)?", str(cell).strip(), re.ASCII) is not None
