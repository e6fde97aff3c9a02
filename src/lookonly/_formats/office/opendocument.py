"""The text of OpenDocument elements."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from lookonly._core.errors import encrypted
from lookonly._formats.office.containers import zip_member
from lookonly._formats.office.package import attribute, xml_member
from lookonly._fs import File
from lookonly._views import markup
from lookonly._views.markup import Block

_MOST_REPEATS = 256  # a row or cell may claim to repeat a million times, to fill a sheet
_SPACES = {"s": " ", "tab": "\t", "line-break": "\n"}


def require_unencrypted(file: File) -> None:
    if b"encryption-data" in (zip_member(file, "META-INF/manifest.xml") or b""):
        raise encrypted(file.path)


def text_of(element: Element) -> str:
    """Return the text of a paragraph or a span."""
    pieces = [element.text or ""]
    for child in element:
        text = _SPACES.get(child.tag) or text_of(child)
        pieces += (
            markup.link(text, attribute(child, "href")) if child.tag == "a" else text,
            child.tail or "",
        )
    return "".join(pieces)


def lines_in(element: Element, depth: int = 0) -> Iterator[str]:
    """Yield the lines of the paragraphs and lists in an element, and a line for each row of a table."""
    for child in element:
        if child.tag in ("p", "h"):
            lines = markup.paragraph(text_of(child))
            yield from markup.item("-", lines, depth - 1) if depth else lines
        elif child.tag == "table":
            yield from markup.nested_table(rows_of(child))
        else:
            yield from lines_in(child, depth + (child.tag == "list"))


def rows_of(table: Element) -> Iterator[list[list[str]]]:
    """Yield a table's rows, each cell as its lines."""
    for child in table:
        if child.tag == "table-row":
            row = [lines for cell in child for lines in [list(lines_in(cell))] * _repeats(cell, "columns")]
            yield from [row] * (_repeats(child, "rows") if any(row) else 1)
        else:
            yield from rows_of(child)


def comment_of(annotation: Element) -> str:
    return markup.comment(annotation.findtext("creator") or "", " ".join(lines_in(annotation)))


def object_lines(file: File, address: str) -> Block:
    """Return the formula, tables or chart of an embedded object, if it is one of the package's folders."""
    content = xml_member(file, address.removeprefix("./").rstrip("/") + "/content.xml")
    if content.tag == "math":
        return markup.paragraph(content.findtext(".//annotation") or " ".join(content.itertext()))
    tables = [markup.table(rows_of(table)) for table in content.iter("table")]
    chart = content.find("body/chart/chart")
    if chart is None:
        return markup.spaced(tables)
    title = " ".join(line for each in chart.iterfind("title") for line in lines_in(each))
    caption = f"Chart ({attribute(chart, 'class').rpartition(':')[2]}){': ' if title else ''}{title}"
    return markup.spaced([[caption], *tables])


def _repeats(element: Element, noun: str) -> int:
    count = attribute(element, f"number-{noun}-repeated")
    return min(int(count), _MOST_REPEATS) if count.isdecimal() else 1
