"""Writes anydoc's model of a document as Markdown.

Its own writer escapes punctuation, which defeats a search, and shows a picture as bare alternative text.
"""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from lookonly._formats.document.draft import spelled_out
from lookonly._views import markup
from lookonly._views.markup import Block

if TYPE_CHECKING:
    import anydoc

_ROMAN = tuple(
    zip(
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        ("m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"),
        strict=True,
    )
)


class Writer:
    """Writes one document.

    Attributes:
        names_members: Whether a picture was named by its path in the package.
    """

    def __init__(self, document: "anydoc.Document", members: frozenset[str]) -> None:
        self._document = document
        self._paths = {each.id: each.origin_part for each in document.assets if each.origin_part in members}
        self._numbers: dict[str, int] = {}
        self.names_members = False

    def body(self) -> list[str]:
        return markup.spaced(self._blocks(self._document.blocks))

    def notes(self) -> list[Block]:
        """Return footnotes and endnotes, numbered as the body refers to them. Ask after `body`."""
        notes = sorted(self._document.notes, key=lambda note: self._number(note.id))
        return [markup.item(f"[^{self._number(note.id)}]:", self._lines(note.blocks)) for note in notes]

    def _number(self, note: str) -> int:
        return self._numbers.setdefault(note, len(self._numbers) + 1)

    def _blocks(self, blocks: "Iterable[anydoc.Block] | None", in_cell: bool = False) -> Iterator[Block]:
        for block in blocks or ():
            kind = block.kind
            if kind == "paragraph" or (kind == "heading" and in_cell):
                yield markup.paragraph(self._text(block.content))
            elif kind == "heading":
                yield markup.heading(block.level or 1, self._text(block.content, plain=True))
            elif block.list is not None:
                yield self._list(block.list, in_cell)
            elif block.table is not None:
                yield from self._table(block.table, in_cell)
            elif kind == "block_quote":
                yield [f"> {line}".rstrip() for line in markup.spaced(self._blocks(block.blocks, in_cell))]
            elif kind == "code_block":
                code = spelled_out(block.text or "")
                fence = "~~~~" if "```" in code else "```"
                yield (
                    code.splitlines() if in_cell else [fence + (block.lang or ""), *code.splitlines(), fence]
                )
            elif kind == "math":
                yield [f"$${_formula(block.text)}$$"]
            elif kind == "rule":
                yield ["***"]

    def _lines(self, blocks: "Iterable[anydoc.Block]", in_cell: bool = False) -> list[str]:
        return [line for block in self._blocks(blocks, in_cell) for line in block]

    def _list(self, items: "anydoc.List", in_cell: bool) -> Block:
        lines: Block = []
        for number, entry in enumerate(items.items, items.start):
            marker = entry.marker_label or _marker(items.marker, number)
            lines += markup.item(marker.strip(), self._lines(entry.blocks, in_cell))
        return lines

    def _table(self, table: "anydoc.Table", in_cell: bool) -> Iterator[Block]:
        grid = [[slot.cell.blocks if slot.cell else [] for slot in row] for row in table.grid]
        if table.kind == "layout" and all(len(row) == 1 for row in grid):
            for row in grid:
                yield from self._blocks(row[0], in_cell)
        else:
            rows = [[self._lines(cell, in_cell=True) for cell in row] for row in grid]
            yield markup.nested_table(rows) if in_cell else markup.table(rows)

    def _text(self, inlines: "Iterable[anydoc.Inline] | None", plain: bool = False) -> str:
        runs = []
        for inline in inlines or ():
            style = inline.style
            if style is None:
                if inline.kind != "anchor":
                    runs.append(("", self._object(inline, plain)))
            elif plain or not (style.bold or style.italic or style.strike or style.code):
                runs.append(("", inline.text or ""))
            else:
                mark = "~~" * style.strike + "**" * style.bold + "*" * style.italic + "`" * style.code
                runs.append((mark, inline.text or ""))
        is_bare = len(runs) == 1 and not runs[0][0]
        return spelled_out(runs[0][1] if is_bare else markup.emphasised(runs))

    def _object(self, inline: "anydoc.Inline", plain: bool) -> str:
        match inline.kind:
            case "link":
                is_outside = inline.target is not None and inline.target.kind != "anchor"
                address = inline.target.value if inline.target and is_outside else ""
                return markup.link(self._text(inline.content, plain), address)
            case "image":
                return markup.image(inline.alt or "", self._place(inline.source))
            case "note_ref":
                return f"[^{self._number(inline.note_id or '')}]"
            case "line_break":
                return "\n"
            case "math":
                return f"${_formula(inline.text)}$"
            case "checkbox":
                return "[x] " if inline.checked else "[ ] "
        return inline.text or ""

    def _place(self, source: "anydoc.ImageSource | None") -> str:
        if source is None:
            return ""
        if source.asset_id is not None and source.asset_id in self._paths:
            self.names_members = True
            return self._paths[source.asset_id]
        return "" if (source.url or "").startswith("data:") else source.url or ""


def _formula(latex: str | None) -> str:
    """Digits and signs are upright anyway, so saying so only makes a formula hard to read."""
    return re.sub(r"(?<![\^_])\\mathrm\{([^{}\\A-Za-z]*)\}", r"\1", markup.one_line(latex or ""))


def _marker(family: str, number: int) -> str:
    if family == "bullet":
        return "-"
    label = str(number)
    if family.endswith("alpha") and 0 < number < 4000:
        label = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    elif family.endswith("roman") and 0 < number < 4000:
        label = ""
        for value, letters in _ROMAN:
            count, number = divmod(number, value)
            label += letters * count
    return (label.upper() if family.startswith("upper") else label) + "."
