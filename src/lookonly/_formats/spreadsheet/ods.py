"""The extras of an OpenDocument spreadsheet, all of whose sheets lie in one member."""

import contextlib
import io
import re
from collections.abc import Iterator
from copy import copy
from html import unescape
from xml.etree.ElementTree import Element, ParseError, iterparse

from lookonly._core.cache import CACHE
from lookonly._formats.office.containers import zip_member
from lookonly._formats.office.package import attribute, xml_member
from lookonly._formats.spreadsheet.extras import CellStyle, Extras, Run
from lookonly._formats.spreadsheet.formulas import sums_its_column
from lookonly._formats.spreadsheet.number_formats import CURRENCY, NumberFormat
from lookonly._formats.spreadsheet.places import (
    MOST_COLUMNS,
    MOST_ROWS,
    Area,
    Named,
    Place,
    cell_name,
    reference,
)
from lookonly._fs import File

# A file with none of these is spared the walk.
_SIGNS = (
    *(
        b'value-type="error"',
        b":annotation",
        b":visibility=",
        b":formula=",
        b"-spanned=",
        b"<text:a ",
        b"<draw:",
    ),
    *(b'"currency"', b'"percentage"', b"line-through-style=", b"text-position=", b"-message"),
)
_FORMATTED = re.compile(rb':value="[^"]+"[^<>]*><text:p>(?:0[0-9]|[-0-9.,]*+[^<])')
_NAME = re.compile(rb"<table:(?:named|database)-range\s[^<>]*")
_Marks = dict[str, tuple[bool | None, int]]
"""Whether each style strikes its text, if it says, and whether it raises or lowers it."""


def sheet_extras(file: File, index: int) -> Extras:
    every = CACHE.get(
        (file.key, "ODS extras"), lambda: _scan(file), lambda found: sum(each.weight for each in found)
    )
    extras = copy(every[index]) if index < len(every) else Extras()
    extras.objects = list(extras.objects)
    if index == 0:
        for margin in xml_member(file, "styles.xml").iterfind("master-styles/master-page/*"):
            if attribute(margin, "display") != "false":
                extras.add_margin(margin.tag.partition("-")[0], _fixed_text(margin).replace("&", "&&"))
    return extras


def named_ranges(file: File) -> list[Named]:
    named = []
    for tag in _quick_look(file)[0]:
        given = {
            key: unescape(value)
            for key, value in re.findall(r':([\w-]+)="([^"]*)"', tag.decode("utf-8", "replace"))
        }
        address = given.get("cell-range-address") or given.get("target-range-address", "")
        found = re.fullmatch(r"\$?(.*?)\.([$A-Z0-9]+)(?::.*\.([$A-Z0-9]+))?", address)
        cells = found and reference(f"{found[1]}!{found[2]}:{found[3] or found[2]}")
        if cells and not given.get("name", "__").startswith("__"):
            named.append(Named(given["name"], *cells))
    return named


def largest_extent(file: File) -> int:
    """Return the cells from A1 to the farthest value, on the sheet where that is most; 0 if unreadable."""
    data = zip_member(file, "content.xml") or b""
    largest = width = 0
    with contextlib.suppress(ParseError, LookupError, ValueError):
        for element, rows in _walk(data) if b"<!ENTITY" not in data else ():
            if element.tag == "table":
                width = 0
            elif element.tag == "table-row" and (
                ends := [columns.stop for cell, columns in _cells(element) if attribute(cell, "value-type")]
            ):
                width = max(width, ends[-1])
                largest = max(largest, width * rows.stop)
    return largest


def _quick_look(file: File) -> tuple[list[bytes], bool]:
    """Return the tags that name ranges, and whether the sheets may have extras."""

    def look() -> tuple[list[bytes], bool]:
        data = zip_member(file, "content.xml") or b""
        has_signs = any(sign in data for sign in _SIGNS) or _FORMATTED.search(data) is not None
        return _NAME.findall(data) if b"-range " in data else [], has_signs and b"<!ENTITY" not in data

    return CACHE.get((file.key, "ODS signs"), look)


def _scan(file: File) -> list[Extras]:
    """Return each sheet's extras, or none at all if a quick look shows that there are none."""
    if not _quick_look(file)[1]:
        return []
    data = zip_member(file, "content.xml") or b""
    sheets = [Extras()]
    marks: _Marks = {}
    hidden: dict[str, list[int]] = {"table-row": [], "table-column": []}
    column_styles: dict[int, str] = {}
    for element, span in _walk(data):
        extras = sheets[-1]
        if element.tag == "table":
            extras.hide(hidden["table-row"], hidden["table-column"])
            sheets.append(Extras())
            hidden, column_styles = {tag: [] for tag in hidden}, {}
        elif element.tag == "style":
            marks |= _marks(element)
        elif element.tag in ("help-message", "error-message"):
            text = f"{attribute(element, 'title')} {_text(element)}"
            extras.add_object("prompt" if element.tag == "help-message" else "error message", "", text)
        elif element.tag == "shapes":
            _add_shapes(element, "", file, extras)
        else:
            if attribute(element, "visibility") in ("collapse", "filter"):
                hidden[element.tag] += span
            if (
                style := attribute(element, "default-cell-style-name")
            ) in marks and element.tag != "table-row":
                column_styles |= dict.fromkeys(span, style)
            for cell, columns in _cells(element):
                if len(cell) or attribute(cell, "formula") or attribute(cell, "value-type"):
                    own = attribute(cell, "style-name") or column_styles.get(columns.start, "")
                    _add_cell(cell, span, columns, marks.get(own, (None, 0))[0], marks, extras)
                    _add_shapes(cell, cell_name((span.start, columns.start)), file, extras)
    return sheets


def _walk(data: bytes) -> Iterator[tuple[Element, range]]:
    """Yield each row and column with the indexes that it stands for, and what else matters with none."""
    reached = {"table-row": 0, "table-column": 0}
    for _, element in iterparse(io.BytesIO(data)):
        tag = element.tag = element.tag.rpartition("}")[2]
        if tag in reached:
            noun, most = ("rows", MOST_ROWS) if tag == "table-row" else ("columns", MOST_COLUMNS)
            span = _span(element, f"number-{noun}-repeated", reached[tag], most)
            reached[tag] = span.stop
            yield element, span
            element.clear()
        elif tag in ("style", "shapes", "help-message", "error-message"):
            yield element, range(0)
        elif tag == "table":
            yield element, range(0)
            reached = dict.fromkeys(reached, 0)


def _cells(row: Element) -> Iterator[tuple[Element, range]]:
    columns = range(0)
    for cell in row:
        columns = _span(cell, "number-columns-repeated", columns.stop, MOST_COLUMNS)
        yield cell, columns


def _marks(style: Element) -> _Marks:
    font = style.find("text-properties")
    line, position = attribute(font, "text-line-through-style"), attribute(font, "text-position")
    line = line or attribute(font, "text-line-through-type")
    shift = 0 if not position or position[0] == "0" else -1 if position.startswith(("sub", "-")) else 1
    return {attribute(style, "name"): (line != "none" if line else None, shift)} if line or shift else {}


def _add_cell(
    cell: Element, rows: range, columns: range, is_struck: bool | None, marks: _Marks, extras: Extras
) -> None:
    if not (rows and columns):
        return
    first: Place = rows.start, columns.start
    types = [value for name, value in cell.items() if name.endswith("}value-type")]
    formula = attribute(cell, "formula") and _as_typed(attribute(cell, "formula"))
    style = CellStyle(_number_format(cell, types), bool(is_struck))
    runs = _runs(cell, marks) if "string" in types and cell.find(".//span") is not None else []
    address = attribute(cell.find("p//a"), "href")
    height, width = (len(_span(cell, f"number-{noun}-spanned", 0, MOST_ROWS)) for noun in ("rows", "columns"))
    if height * width > 1:
        extras.merges.append(Area(first[0] + 1, first[1], first[0] + height, first[1] + width - 1))
    for comment in cell.findall("annotation"):
        extras.add_comment(first, comment.findtext("creator") or "", _text(comment))
    if not (formula or "error" in types or style.matters or runs or address):
        return
    if len(rows) * len(columns) > MOST_ROWS:
        raise MemoryError  # a few bytes of repeats can stand for billions of cells
    for place in ((row, column) for row in rows for column in columns):
        if "error" in types:
            extras.errors[place] = cell.findtext("p") or "#ERROR"
        elif formula and not types and cell.find("p") is None:
            extras.uncalculated[place] = formula
        if formula:
            extras.has_formulas, extras.formulas[place] = True, formula
            if sums_its_column(formula, place):
                extras.totals.add(place[0] + 1)
        if style.matters:
            extras.add_style(place, style, float(attribute(cell, "value")) if any(style.number) else None)
        if runs:
            extras.add_runs(place, runs)
        if address:
            extras.links[place] = address


def _number_format(cell: Element, types: list[str]) -> NumberFormat:
    """The file says what kind a number is, and how it was drawn."""
    if (
        "string" in types
        or "boolean" in types
        or not re.fullmatch(r"-?[0-9]+(?:\.[0-9]*)?(?:[eE][-+]?[0-9]+)?", attribute(cell, "value"))
    ):
        return NumberFormat()
    shown = cell.findtext("p") or ""
    if "percentage" in types:
        return NumberFormat("%")
    sign = re.sub(r"[0-9][0-9.,'\s]*(?:[eE][-+]?[0-9]+)?|[-−()]", " ", shown).strip(" /")
    # With fewer digits than the number, it is scaled, and a K or an M is not its unit.
    is_scaled = sum(map(str.isdecimal, shown)) < len(attribute(cell, "value").lstrip("-").partition(".")[0])
    sign = "".join(CURRENCY.findall(sign)) if is_scaled else " ".join(sign.split())
    if sign.strip("#") or "currency" in types:
        is_prefix = bool(sign) and shown.lstrip("-−( ").startswith(sign)
        return NumberFormat(sign or attribute(cell, "currency"), is_prefix)
    is_padded = shown.isdecimal() and shown[1:] > "" and shown[0] == "0"
    return NumberFormat(digits="0" * len(shown)) if is_padded else NumberFormat()


def _runs(cell: Element, marks: _Marks) -> list[Run]:
    def within(element: Element, style: tuple[bool | None, int]) -> Iterator[Run]:
        style = marks.get(attribute(element, "style-name"), style)
        spaces = {"s": " " * len(_span(element, "c", 0, 1000)), "tab": "\t", "line-break": "\n"}
        yield Run(spaces.get(element.tag) or element.text or "", *style)
        for child in element:
            yield from within(child, style)
            yield Run(child.tail or "", *style)

    runs = [run for each in cell.findall("p") for run in (Run("\n"), *within(each, (None, 0))) if run.text]
    return runs[1:] if any(run.is_struck is not None or run.position for run in runs) else []


def _add_shapes(parent: Element, where: str, file: File, extras: Extras) -> None:
    for shape in parent:
        if shape.tag in ("p", "annotation"):
            continue
        extras.add_object("text box", where, _text(shape))
        for each in shape.iter():
            member = attribute(each, "href").removeprefix("./").removesuffix("/")
            if each.tag in ("title", "desc"):
                extras.add_object("description", where, each.text or "")
            elif each.tag == "image" and not member.startswith("ObjectReplacements"):
                extras.add_object("picture", where, f'path="{file.path}/{member}"')
            elif (
                each.tag == "object"
                and (chart := xml_member(file, f"{member}/content.xml").find("body/chart")) is not None
            ):
                extras.add_object("chart", where, _text(chart) or "untitled")
            elif each.tag in ("object", "object-ole", "control"):
                extras.leave_out(
                    "controls and embedded objects", f'find with path="{file.path}/" lists the members.'
                )


def _text(element: Element) -> str:
    pieces = []
    for paragraph in element.iter("p"):
        for each in paragraph.iter():
            if each.tag in ("s", "tab", "line-break"):
                each.text = " "
        pieces.append("".join(paragraph.itertext()))
    return " ".join(pieces)


def _fixed_text(margin: Element) -> str:
    """Return a page header without its fields, such as the sheet's name and the date."""
    for each in margin.iter():
        if each.tag not in ("p", "span", "a"):
            each.text = ""
    return _text(margin)


def _span(element: Element, key: str, first: int, most: int) -> range:
    repeats = attribute(element, key)[:9]
    return range(first, min(first + (int(repeats) if repeats.isdecimal() else 1), most))


def _as_typed(formula: str) -> str:
    """Turn `of:=SUM([.A1:.A3])` into `=SUM(A1:A3)`."""
    return "=" + re.sub(
        r'("[^"]*")|\[\.?([^\]]*)\]',
        lambda found: found[1] or found[2].replace(":.", ":"),
        formula.partition("=")[2] or formula,
    )
