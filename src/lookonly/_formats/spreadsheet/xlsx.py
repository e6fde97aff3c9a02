"""The extras of an XLSX sheet, and what the workbook says of its sheets."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from lookonly._formats.office.containers import zip_member, zip_names
from lookonly._formats.office.package import Relationship, attribute, relationships, targets, xml_member
from lookonly._formats.spreadsheet import objects, xlsx_styles
from lookonly._formats.spreadsheet.extras import CellStyle, Extras, Run, early_date
from lookonly._formats.spreadsheet.places import Named, Place, area_of, reference
from lookonly._formats.spreadsheet.xlsx_sheet import CELL_NAME, SheetXml, place_of
from lookonly._fs import File

_XLSXWRITER = ("124519", "1")  # its calcId and fullCalcOnLoad; it stores 0 for every formula


class Book(NamedTuple):
    """What the workbook says of its sheets.

    Attributes:
        members: The member that holds each.
        stores_zeros: Whether a formula's stored 0 is only a placeholder.
        from_1904: Whether dates count days from 1904, as on old Macs.
        named: Its tables, and the names that stand for ranges.
        definitions: Every other name, with the constant or formula that it stands for.
        styles: Those that bear on a cell's meaning, by index.
        runs: The shared strings whose runs do, by index.
    """

    members: list[str]
    stores_zeros: bool
    from_1904: bool
    named: list[Named]
    definitions: list[str]
    styles: dict[int, CellStyle]
    runs: dict[int, list[Run]]


def book_of(file: File) -> Book:
    member = next(iter(targets(relationships(file, ""), "officeDocument")), "xl/workbook.xml")
    workbook, related = xml_member(file, member), relationships(file, member)
    stores_zeros = any(
        (each.get("calcId"), each.get("fullCalcOnLoad")) == _XLSXWRITER for each in workbook.iter("calcPr")
    )
    pointers = [
        (sheet.get("name", ""), related.get(attribute(sheet, "id"))) for sheet in workbook.iter("sheet")
    ]
    sheets = [(name, pointer.target if pointer else "") for name, pointer in pointers]
    from_1904 = any(each.get("date1904") in ("1", "true") for each in workbook.iter("workbookPr"))
    named, definitions = list(_tables(file, sheets)), []
    for each in workbook.iter("definedName"):
        name, text = each.get("name", ""), each.text or ""
        if not name.startswith("_xl") and each.get("hidden") not in ("1", "true"):
            if (cells := reference(text)) and cells[0] in dict(sheets):
                named.append(Named(name, *cells))
            else:
                definitions.append(f"{name} ={text}")
    styles_member = next(iter(targets(related, "styles")), "xl/styles.xml")
    styles = xlsx_styles.cell_styles(xml_member(file, styles_member, unused=xlsx_styles.UNUSED))
    strings = zip_member(file, next(iter(targets(related, "sharedStrings")), "xl/sharedStrings.xml")) or b""
    runs = xlsx_styles.shared_runs(strings, any(style.is_struck for style in styles.values()))
    return Book([member for _, member in sheets], stores_zeros, from_1904, named, definitions, styles, runs)


def early_dates(file: File, book: Book, index: int) -> dict[Place, object]:
    """Return every negative number as a date."""
    sheet = SheetXml(zip_member(file, book.members[index]) or b"")
    return {place: early_date(days, book.from_1904) for place, days in sheet.negatives()}


def all_formulas(file: File, book: Book, index: int) -> dict[Place, str]:
    return dict(SheetXml(zip_member(file, book.members[index]) or b"").formulas())


def sheet_extras(file: File, book: Book, index: int, xml: bytes) -> Extras:
    extras, sheet = Extras(), SheetXml(xml)
    related = relationships(file, book.members[index])
    extras.errors.update(sheet.errors())
    if sheet.has_formulas:
        extras.has_formulas = True
        extras.uncalculated.update(sheet.uncalculated(book.stores_zeros))
        extras.totals.update(sheet.summing_rows())
        extras.links.update(sheet.formula_links())
    if b"hidden=" in xml:
        extras.hide(sheet.hidden_rows(), sheet.hidden_columns())
    for place, style, number in sheet.styled(book.styles) if book.styles else ():
        extras.add_style(place, book.styles[style], number)
    for place, string in sheet.shared_strings(book.runs) if book.runs else ():
        extras.add_runs(place, book.runs[string])
    for place, inline in sheet.inline_strings():
        extras.add_runs(place, xlsx_styles.runs_in(inline))
    for comments in targets(related, "comments"):
        _add_comments(file, comments, extras)
    for table in (xml_member(file, member) for member in targets(related, "table")):
        if table.get("totalsRowCount") == "1" and (area := area_of(table.get("ref", ""))):
            extras.totals.add(area.bottom)
    _add_tail(sheet.tail(), related, extras)
    objects.add_related(file, related, extras)
    if index == 0:
        objects.add_workbook_parts(file, extras)
        for definition in book.definitions:
            extras.add_object("name", "", definition)
    return extras


def _tables(file: File, sheets: list[tuple[str, str]]) -> Iterator[Named]:
    if any("/tables/" in name for name in zip_names(file)):
        for sheet, member in sheets:
            for table in (xml_member(file, each) for each in targets(relationships(file, member), "table")):
                if area := area_of(table.get("ref", "")):
                    name = table.get("displayName") or table.get("name", "")
                    yield Named(name, sheet, area, table.get("headerRowCount") != "0")


def _add_tail(tail: Element, related: dict[str, Relationship], extras: Extras) -> None:
    for link in tail.iter("hyperlink"):
        target, location = related.get(attribute(link, "id")), link.get("location")
        if area := area_of(link.get("ref", "")):
            extras.add_link(area, (target.target if target else "") + (f"#{location}" if location else ""))
        extras.add_object("tooltip", link.get("ref", ""), link.get("tooltip", ""))
    for rule in tail.iter("dataValidation"):
        where = rule.get("sqref") or rule.findtext("sqref") or ""
        for kind, key in (("prompt", "prompt"), ("error message", "error")):
            extras.add_object(kind, where, ": ".join(filter(None, (rule.get(key + "Title"), rule.get(key)))))
        if rule.get("type") == "list" and (choices := rule.findtext("formula1") or "").startswith('"'):
            extras.add_object("list", where, choices.strip('"'))
    for margin in tail.iterfind("headerFooter/*"):
        extras.add_margin(re.sub(".*(?=Header|Footer)", "", margin.tag).lower(), margin.text or "")


def _add_comments(file: File, member: str, extras: Extras) -> None:
    root = xml_member(file, member)
    authors = {str(index): author.text or "" for index, author in enumerate(root.iter("author"))}
    for comment in root.iter("comment"):
        if named := CELL_NAME.match(comment.get("ref", "")):
            author = authors.get(comment.get("authorId", ""), "")
            text = "".join(run.text or "" for run in comment.iter("t")).removeprefix(author + ":")
            if author.startswith("tc="):  # a thread, copied for older versions under a long apology
                author, text = "", text.partition("\nComment:")[2] or text
            extras.add_comment(place_of(named), author, text)
