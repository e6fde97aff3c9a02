"""What a sheet holds that calamine leaves out, or gives as an empty cell."""

import datetime
import re
from collections.abc import Iterable, Sized
from itertools import product
from typing import NamedTuple

from lookonly._core.wording import listed
from lookonly._formats.spreadsheet.number_formats import NumberFormat
from lookonly._formats.spreadsheet.places import Area, Place, cell_name, column_name, named_rows, runs_of
from lookonly._views import markup
from lookonly._views.markup import one_line
from lookonly._views.omissions import Omission

_NAMED = 8
_MOST_CELLS_LINKED = 100
_MARGIN_CODE = re.compile(r'&(?:"[^"]*"|K[0-9A-Fa-f+-]{6}|[0-9]+|.)')
_PAGE_NUMBER = re.compile(r"(?i)(?:\W|page|of)*+")
_LOWERED = str.maketrans("0123456789+-", "₀₁₂₃₄₅₆₇₈₉₊₋")


class CellStyle(NamedTuple):
    number: NumberFormat
    is_struck: bool

    @property
    def matters(self) -> bool:
        return self.is_struck or any(self.number)


class Run(NamedTuple):
    """A piece of a cell's text. `is_struck` is None if the cell's own font decides; `position` is 1 or -1."""

    text: str
    is_struck: bool | None = None
    position: int = 0


class Extras:
    """Gathered by a scan of the sheet's own records.

    Attributes:
        errors: Such as `#DIV/0!`.
        uncalculated: Formulas that have no stored value, with their `=`.
        has_formulas: Whether there may be any formula at all.
        formulas: Every formula, in a format where they cannot be fetched later.
        values: What stands in place of calamine's value: text with its marks, or a code with its zeros.
        struck: Cells that are struck out as a whole.
        links: The address of each cell that has one.
        units: By column, the numbers of the rows that have each format with a unit.
        totals: The numbers of the rows with a formula that sums up its own column.
        possible_totals: Those with a formula that cannot be read, under a cell that has none.
        comments: Each with its author.
        hidden: Rows and columns, in words.
        objects: What lies outside the cells: a kind such as "text box", and its lines.
    """

    def __init__(self) -> None:
        self.errors: dict[Place, str] = {}
        self.uncalculated: dict[Place, str] = {}
        self.has_formulas = False
        self.formulas: dict[Place, str] = {}
        self.values: dict[Place, object] = {}
        self.struck: set[Place] = set()
        self.links: dict[Place, str] = {}
        self.units: dict[int, dict[NumberFormat, list[int]]] = {}
        self.totals: set[int] = set()
        self.possible_totals: set[int] = set()
        self._last_formulas: dict[int, int] = {}
        self.comments: dict[Place, str] = {}
        self.merges: list[Area] = []
        self.hidden: list[str] = []
        self.objects: list[tuple[str, list[str]]] = []
        self.omissions: list[Omission] = []

    @property
    def weight(self) -> int:
        by_cell: list[Sized] = [self.errors, self.uncalculated, self.formulas, self.values, self.struck]
        by_cell += self.links, self.comments, self.merges
        rows = sum(len(numbers) for formats in self.units.values() for numbers in formats.values())
        lines = sum(len(lines) for _, lines in self.objects)
        return 250 * (sum(map(len, by_cell)) + lines) + 40 * rows

    def add_comment(self, place: Place, author: str, text: str) -> None:
        by = f" by {one_line(author)}" if author.strip() else ""
        self.comments[place] = f"[comment on {cell_name(place)}{by}: {one_line(text)}]"

    def add_object(self, kind: str, where: str, text: str, more: Iterable[str] = ()) -> None:
        if text := one_line(text):
            self.objects.append((kind, [f"{kind}{where and ' at '}{where}: {text}", *filter(None, more)]))

    def add_unread_formula(self, place: Place) -> None:
        row, column = place
        if self._last_formulas.get(column) != row - 1:
            self.possible_totals.add(row + 1)
        self.has_formulas, self._last_formulas[column] = True, row

    def add_margin(self, kind: str, code: str) -> None:
        """Add a page header or footer, without its codes for fonts and fields, if it says anything."""
        text = _MARGIN_CODE.sub(
            lambda found: "&" if found[0] == "&&" else " " * (found[0][1] in "LCRPNDTAFZ"), code
        )
        if not _PAGE_NUMBER.fullmatch(text):
            self.add_object(f"page {kind}", "", text)

    def add_link(self, area: Area, address: str) -> None:
        rows, columns = range(area.top - 1, area.bottom), range(area.left, area.right + 1)
        if address:
            is_small = len(rows) * len(columns) <= _MOST_CELLS_LINKED
            places = product(rows, columns) if is_small else [(rows[0], columns[0])]
            self.links.update(dict.fromkeys(places, one_line(address)))

    def add_style(self, place: Place, style: CellStyle, number: float | None) -> None:
        if style.is_struck:
            self.struck.add(place)
        if number is None:
            return
        number = float(number)
        if style.number.digits:
            self.values[place] = style.number.padded(number)
        elif style.number.has_letters:
            self.values[place] = number
        if style.number.unit:
            self.units.setdefault(place[1], {}).setdefault(style.number, []).append(place[0] + 1)

    def add_runs(self, place: Place, runs: list[Run]) -> None:
        """Mark raised, lowered and struck text. The cell's style must have been added."""
        strikes = [place in self.struck if run.is_struck is None else run.is_struck for run in runs]
        self.struck.discard(place)
        if all(strikes):
            self.struck.add(place)
        marks = ("~~" if is_struck and place not in self.struck else "" for is_struck in strikes)
        self.values[place] = markup.emphasised(zip(marks, map(_shifted, runs), strict=True))

    def leave_out(self, kind: str, call: str = "A copy saved as XLSX would show them.") -> None:
        omission = Omission(f"Its {kind} are left out.", call, unread=kind)
        if omission not in self.omissions:
            self.omissions.append(omission)

    def hide(self, rows: Iterable[int], columns: Iterable[int]) -> None:
        if numbers := sorted({row + 1 for row in rows}):
            self.hidden.append(named_rows(numbers))
        if indexes := sorted(set(columns)):
            spans = ("-".join(map(column_name, sorted(set(run)))) for run in runs_of(indexes))
            self.hidden.append(f"column{'s' * (len(indexes) > 1)} {listed(spans, _NAMED)}")


def early_date(days: float, from_1904: bool) -> object:
    """Return what a negative number means in a cell that is formatted as a date or a time."""
    epoch = datetime.datetime(1904, 1, 1) if from_1904 else datetime.datetime(1899, 12, 30)
    try:
        span = datetime.timedelta(seconds=round(days * 86_400))
        return span if days > -1 else epoch + span if span.seconds else (epoch + span).date()
    except OverflowError:
        return days


def _shifted(run: Run) -> str:
    core = run.text.strip()
    if not run.position or not core or core[0] in "([":  # a footnote's mark in brackets cannot be misread
        return run.text
    if run.position > 0:
        return markup.raised(run.text)
    lowered = core.translate(_LOWERED)
    return run.text.replace(core, f"_({core})" if set(lowered) & set(core) else lowered, 1)
