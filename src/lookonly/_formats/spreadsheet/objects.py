"""What lies on an XLSX or XLSB sheet outside its cells: text boxes, charts, pictures and controls."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from lookonly._core.errors import LookError
from lookonly._formats.office.containers import zip_member, zip_names
from lookonly._formats.office.package import Relationship, attribute, relationships, targets, xml_member
from lookonly._formats.spreadsheet.extras import Extras
from lookonly._formats.spreadsheet.places import cell_name
from lookonly._formats.spreadsheet.xlsx_sheet import text_of
from lookonly._fs import File
from lookonly._views.markup import one_line

_BY_RELATION = {
    "oleObject": "embedded objects",
    "package": "embedded objects",
    "control": "ActiveX controls",
    "pivotTable": "pivot tables' stored sources",
    "slicer": "slicers",
    "timeline": "slicers",
}
_BY_MEMBER = {
    "xl/vbaProject": "macros",
    "xl/externalLinks/": "copies of linked workbooks",
    "xl/connections": "data connections",
    "xl/richData/": "pictures and records in cells",
    "xl/model/": "data models",
}
# The shape of a comment is empty, so any text is a control's caption. Excel's VML is not well-formed XML.
_CAPTION = re.compile(rb"(?s)<\w+:textbox\b[^<>]*(?<!/)>(.*?)</\w+:textbox>")


def add_related(file: File, related: dict[str, Relationship], extras: Extras) -> None:
    for member in targets(related, "drawing"):
        try:
            _add_drawing(file, member, extras)
        except LookError as error:
            if error.kind != "bad_format":
                raise
            extras.leave_out("damaged charts and text boxes", f'See path="{file.path}/{member}".')
    for member in targets(related, "vmlDrawing"):
        for caption in _CAPTION.findall(zip_member(file, member) or b""):
            extras.add_object("control", "", text_of(re.sub(rb"<[^<>]*>", b" ", caption)))
    if targets(related, "threadedComment") and not targets(related, "comments"):
        extras.leave_out("comments", _members_call(file))
    for each in related.values():
        if each.kind in _BY_RELATION:
            extras.leave_out(_BY_RELATION[each.kind], _members_call(file))


def add_workbook_parts(file: File, extras: Extras) -> None:
    """Name what belongs to no one sheet."""
    for opening, kind in _BY_MEMBER.items():
        if any(name.startswith(opening) for name in zip_names(file)):
            extras.leave_out(kind, _members_call(file))


def _members_call(file: File) -> str:
    return f'find with path="{file.path}/xl" lists the members.'


def _add_drawing(file: File, member: str, extras: Extras) -> None:
    related = relationships(file, member)
    for anchor in (each for each in xml_member(file, member).iter() if each.tag.endswith("Anchor")):
        corner = [anchor.findtext(f"from/{axis}", "")[:7] for axis in ("row", "col")]
        where = cell_name((int(corner[0]), int(corner[1]))) if all(map(str.isdecimal, corner)) else ""
        for element in anchor.iter():
            target = related.get(attribute(element, "id") or attribute(element, "dm"))
            if element.tag == "txBody":
                _add_text("text box", where, list(_paragraphs(element)), extras)
            elif element.tag == "pic":
                image = next((related.get(attribute(each, "embed")) for each in element.iter("blip")), None)
                extras.add_object(
                    "picture", where, f'path="{file.path}/{image.target}"' if image else "linked"
                )
            elif element.tag == "cNvPr":
                extras.add_object(
                    "description", where, f"{element.get('title', '')} {element.get('descr', '')}"
                )
            elif target and element.tag == "hlinkClick":
                extras.add_object("link", where, target.target)
            elif target and element.tag == "relIds":
                _add_text("diagram", where, list(_paragraphs(xml_member(file, target.target))), extras)
            elif target and element.tag == "chart":
                _add_text("chart", where, list(_chart(file, target.target)), extras)


def _add_text(kind: str, where: str, lines: list[str], extras: Extras) -> None:
    if lines:
        extras.add_object(kind, where, lines[0], (f"  {line}" for line in lines[1:]))


def _chart(file: File, member: str) -> Iterator[str]:
    """Yield a chart's title, its other words, and the cells that it draws."""
    space = xml_member(file, member)
    title = space.find("chart/title")
    heading = list(_paragraphs(title)) if title is not None else []
    yield " ".join(heading) or "untitled"
    yield from (line for line in _paragraphs(space) if line not in heading)
    for shapes in targets(relationships(file, member), "chartUserShapes"):
        yield from _paragraphs(xml_member(file, shapes))
    holders = (each for each in space.iter() if each.tag in ("tx", "strCache", "strLit", "lvl"))
    labels = (each.text or "" for holder in holders for each in holder.iter() if each.tag in ("v", "pt"))
    for noun, texts in (("labels", labels), ("draws", (each.text or "" for each in space.iter("f")))):
        if found := list(dict.fromkeys(filter(None, map(one_line, texts)))):
            yield f"{noun}: {', '.join(found)}"


def _paragraphs(element: Element) -> Iterator[str]:
    for paragraph in element.iter("p"):
        pieces = (
            " " if each.tag == "br" else each.text or ""
            for each in paragraph.iter()
            if each.tag in ("t", "br")
        )
        if text := one_line("".join(pieces)):
            yield text
