"""Builds WordprocessingML from formats that store paragraphs in turn and mark where cells and rows end."""

from collections.abc import Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element

_DEEPEST_TABLE = 32
# By their numbers in DOC and RTF files ([MS-OSHARED], MSONFC).
_FORMAT_NAMES = (
    "decimal upperRoman lowerRoman upperLetter lowerLetter ordinal cardinalText ordinalText hex chicago "
    "ideographDigital japaneseCounting aiueo iroha decimalFullWidth decimalHalfWidth japaneseLegal "
    "japaneseDigitalTenThousand decimalEnclosedCircle decimalFullWidth2 aiueoFullWidth irohaFullWidth "
    "decimalZero bullet ganada chosung decimalEnclosedFullstop decimalEnclosedParen "
    "decimalEnclosedCircleChinese ideographEnclosedCircle ideographTraditional ideographZodiac "
    "ideographZodiacTraditional taiwaneseCounting ideographLegalTraditional taiwaneseCountingThousand "
    "taiwaneseDigital chineseCounting chineseLegalSimplified chineseCountingThousand decimal "
    "koreanDigital koreanCounting koreanLegal koreanDigital2 hebrew1 arabicAlpha hebrew2 arabicAbjad "
    "hindiVowels hindiConsonants hindiNumbers hindiCounting thaiLetters thaiNumbers thaiCounting "
    "vietnameseCounting numberInDash russianLower russianUpper"
)
_FORMATS = dict(enumerate(_FORMAT_NAMES.split())) | {255: "none"}


def node(tag: str, *children: Element, **attributes: object) -> Element:
    element = Element(tag, {"{w}" + name: str(value) for name, value in attributes.items()})
    element.extend(children)
    return element


def text_node(text: str) -> Element:
    element = Element("t")
    element.text = text
    return element


def level_node(depth: int, start: int, form: int, pattern: str, *settings: Element) -> Element:
    """Define a level of a list. In `pattern`, the characters 0 to 8 stand for the counts of the levels."""
    text = "".join(f"%{ord(each) + 1}" if each < "\t" else each for each in pattern)
    return node(
        "lvl",
        node("start", val=start),
        node("numFmt", val=_FORMATS.get(form, "decimal")),
        node("lvlText", val=text),
        *settings,
        ilvl=depth,
    )


def form_node(kind: int, result: int, default: int, entries: Sequence[str]) -> Element:
    """The settings of a form field: text (0), a tick box (1) or a list (2). A result of 25 means none."""
    state = default if result == 25 else result
    if kind == 1:
        return node("ffData", node("checkBox", node("checked", val=state)))
    choices = (node("listEntry", val=each) for each in entries)
    return node("ffData", node("ddList", node("result", val=state), *choices))


class _Table(NamedTuple):
    """A table that is still open, with the edges of each row's cells, and the cells of the next row."""

    element: Element
    edges: list[Sequence[int]]
    cells: list[Element]


class Flow:
    """Takes a story's paragraphs in turn, each with its depth in tables, and nests them."""

    def __init__(self) -> None:
        self._root = Element("body")
        self._tables: list[_Table] = []

    def add(self, paragraph: Element, depth: int = 0, ends_cell: bool = False) -> None:
        self._holder(depth).append(paragraph)
        if ends_cell and self._tables:
            self._tables[-1].cells.append(Element("tc"))

    def end_row(self, depth: int, edges: Sequence[int] = (), continued: Sequence[bool] = ()) -> None:
        """`edges` run from the left of the first cell on; `continued` says which cells those above cover."""
        self._holder(max(depth, 1))
        table = self._tables[-1]
        cells = table.cells if len(table.cells[-1]) else table.cells[:-1]
        while 1 < len(edges) <= len(cells) and cells[-1].find(".//r") is None:  # it has no place in the row
            cells = cells[:-1]
        for cell, is_continued in zip(cells, continued, strict=False):
            if is_continued:
                cell.append(node("tcPr", node("vMerge")))
        if cells:
            table.element.append(node("tr", *cells))
            table.edges.append(edges if len(edges) == len(cells) + 1 else ())
        table.cells[:] = [Element("tc")]

    def finished(self) -> Element:
        self._holder(0)
        return self._root

    def _holder(self, depth: int) -> Element:
        depth = min(max(depth, 0), _DEEPEST_TABLE)
        while len(self._tables) > depth:
            self.end_row(len(self._tables))
            _align(self._tables.pop())
        while len(self._tables) < depth:
            self._holder(len(self._tables)).append(table := Element("tbl"))
            self._tables.append(_Table(table, [], [Element("tc")]))
        return self._tables[-1].cells[-1] if depth else self._root


def _align(table: _Table) -> None:
    """Stretch the cells of short rows over the columns of the fullest row that they lie across."""
    grid = max(table.edges, key=len, default=())
    for row, edges in zip(table.element, table.edges, strict=True):
        if not edges or len(edges) == len(grid):
            continue
        columns: list[int] = []
        for index, edge in enumerate(edges):
            free = range(columns[-1] + 1 if columns else 0, len(grid) - len(edges) + index + 1)
            columns.append(min((abs(grid[column] - edge), column) for column in free)[1])
        for cell, first, after in zip(row, columns, columns[1:], strict=False):
            cell.append(node("tcPr", node("gridSpan", val=after - first)))
        row.append(node("trPr", node("gridBefore", val=columns[0])))
