"""Makes each HTML table either a plain grid, which Markdown can hold, or plain blocks."""

from lookonly._formats.html.tree import Document, Element, Text

_LAYOUT_SIGNS = "table, pre, h1, h2, h3, h4, h5, h6"
_WIDEST_SPAN = 100
_LONGEST_REPEATED = 80


def simplify_tables(page: Document) -> None:
    tables = [(table, _rows(table)) for table in page.select("table")]
    layouts = [_is_layout(table, rows) for table, rows in tables]
    for (table, rows), is_layout in zip(tables, layouts, strict=True):
        for caption in _children(table, "caption"):
            caption.tag = "p"
            table.insert_before(caption)
        if is_layout:
            cells = [cell for row in rows for cell in _children(row, "td", "th")]
            for element in (table, *_children(table, "thead", "tbody", "tfoot"), *rows, *cells):
                element.tag = "div"
            continue
        if table.select_one("[colspan], [rowspan]") is not None:
            _fill_spans(rows)
        # The converter would leave the table as HTML if its rows were not of one length.
        widths = [len(_children(row, "td", "th")) for row in rows]
        widest = min(max(widths, default=0), _WIDEST_SPAN)
        for row, width in zip(rows, widths, strict=True):
            row.extend([Element("td") for _ in range(widest - width)])


def _children(parent: Element, *tags: str) -> list[Element]:
    return [child for child in parent if isinstance(child, Element) and child.tag in tags]


def _rows(table: Element) -> list[Element]:
    return [row for group in _children(table, "thead", "tbody", "tfoot") for row in _children(group, "tr")]


def _is_layout(table: Element, rows: list[Element]) -> bool:
    """Whether the table only places things on the page, as in most mail and many old sites."""
    if table.attr("role") in ("presentation", "none"):
        return True
    has_header = any(len(_children(row, "th")) > 1 for row in rows[:3])
    if has_header:
        return False
    is_column = all(len(_children(row, "td", "th")) < 2 for row in rows)
    return is_column or table.select_one(_LAYOUT_SIGNS) is not None


def _fill_spans(rows: list[Element]) -> None:
    """Give every row a cell in every column, so that each value stays under its header."""
    hanging: dict[int, tuple[int, str]] = {}  # by column: the row at which a span ends, and its text
    for index, row in enumerate(rows):
        if index and row.parent != rows[index - 1].parent:
            hanging.clear()
        column = 0
        for cell in _children(row, "td", "th"):
            while hanging.get(column, (0, ""))[0] > index:
                cell.insert_before(Element(cell.tag, None, [Text(hanging[column][1])]))
                column += 1
            width = min(_take_span(cell, "colspan") or 1, _WIDEST_SPAN)
            height = _take_span(cell, "rowspan") or len(rows)
            if height > 1:
                text = " ".join(cell.text.split())
                text = text if len(text) <= _LONGEST_REPEATED else "(as above)"
                hanging.update(
                    {column + each: (index + height, "" if each else text) for each in range(width)}
                )
            for _ in range(width - 1):
                cell.insert_after(Element(cell.tag))
            column += width
        while hanging.get(column, (0, ""))[0] > index:
            row.append(Element("td", None, [Text(hanging[column][1])]))
            column += 1


def _take_span(cell: Element, name: str) -> int:
    span = (cell.attr(name) or "").strip()
    cell.attrs.pop(name, None)
    return int(span) if span.isascii() and span.isdigit() and len(span) < 9 else 1
