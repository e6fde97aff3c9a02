"""The binary Word and PowerPoint files of 1997 to 2003, through office-oxide. Runs in the worker."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal

from lookonly._core.errors import LookError, encrypted
from lookonly._fs import File
from lookonly._views import markup
from lookonly._views.markup import Block

Node = dict[str, Any]
"""A section, block or run, as the library describes it."""


def sections_of(file: File, kind: Literal["doc", "ppt"]) -> list[Node]:
    import office_oxide

    try:
        sections: list[Node] = office_oxide.Document.from_bytes(file.read_all(), kind).to_ir()["sections"]
    except office_oxide.OfficeOxideError as error:
        if "encrypt" in str(error).lower() or "password" in str(error).lower():
            raise encrypted(file.path) from None
        raise LookError(
            "bad_format",
            f"{file.path} is a truncated or corrupt {kind.upper()} file, or older than Office 97 ({error}). "
            'mode="bytes" shows what is there.',
        ) from None
    return sections


def blocks_of(nodes: Iterable[Node] | None, in_cell: bool = False) -> Iterator[Block]:
    for node in nodes or ():
        kind, content = node.get("type"), node.get("content") or []
        if kind == "heading" and not in_cell:
            yield markup.heading(node.get("level") or 1, _text(content, plain=True))
        elif kind in ("paragraph", "heading"):
            yield markup.paragraph(_text(content))
        elif kind == "list":
            yield _list(node)
        elif kind == "table":
            rows = list(_grid(node.get("rows") or ()))
            yield markup.nested_table(rows) if in_cell else markup.table(rows)
        elif kind == "image":
            yield [markup.image(node.get("alt_text") or "")]
        elif isinstance(content, str):
            yield markup.paragraph(content)
        else:
            yield from blocks_of(content, in_cell)


def lines_of(nodes: Iterable[Node] | None) -> list[str]:
    """Return the lines of blocks that must stay together: a cell, an item, a note."""
    return [line for block in blocks_of(nodes, in_cell=True) for line in block]


def _grid(rows: Iterable[Node]) -> Iterator[list[list[str]]]:
    """Yield each row's cells, with an empty one wherever a merged cell reaches."""
    covered_until: dict[int, int] = {}
    for number, row in enumerate(rows):
        cells: list[list[str]] = []
        for cell in row.get("cells") or ():
            while covered_until.get(len(cells), 0) > number:
                cells.append([])
            columns = range(len(cells), len(cells) + min(cell.get("col_span") or 1, 64))
            covered_until.update(dict.fromkeys(columns, number + (cell.get("row_span") or 1)))
            cells += [lines_of(cell.get("content")), *[[]] * (len(columns) - 1)]
        yield cells


def _list(node: Node) -> Block:
    lines: Block = []
    for number, entry in enumerate(node.get("items") or (), node.get("start_number") or 1):
        nested = _list(entry["nested"]) if entry.get("nested") else []
        marker = f"{number}." if node.get("ordered") else "-"
        lines += markup.item(marker, lines_of(entry.get("content")) + nested)
    return lines


def _text(runs: Iterable[Node], plain: bool = False) -> str:
    pieces = []
    for run in runs:
        text = "\n" if run.get("type") == "line_break" else run.get("text") or ""
        if run.get("vertical_align") == "superscript":
            text = markup.raised(text)
        mark = "~~" * bool(run.get("strikethrough")) + "**" * bool(run.get("bold"))
        mark += "*" * bool(run.get("italic"))
        address = run.get("hyperlink") or ""
        pieces.append(
            ("" if plain else mark, text if address.startswith("#") else markup.link(text, address))
        )
    return markup.emphasised(pieces)
