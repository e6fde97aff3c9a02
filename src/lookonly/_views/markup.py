"""Writes Markdown for a reader, not a renderer: text is left unescaped, so that a search finds it."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from lookonly._views.symbol_fonts import with_guesses

Block = list[str]
"""The lines of one paragraph, list or table."""

# What would open a heading, a code block or raw HTML, and so upset the outline.
_FALSE_OPENING = re.compile(r"#+(?: |$)|```|~~~|<[!A-Za-z]|[-=]+$")
_RAISED = str.maketrans("0123456789+-−=()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾")
_LOWERED = str.maketrans("0123456789+-−=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎")
_LONGEST_REPEATED = 80
_ORDINALS = ("st", "nd", "rd", "th", "er", "re", "e", "ème", "o", "a", "TM")
_CONTROLS = re.compile("[\0-\x08\x0e-\x1f\x7f-\x9f\xad\ufeff]")


class Style(NamedTuple):
    """How a run of text is drawn, as far as that bears on its meaning. Earlier fields enclose later ones.

    Attributes:
        change: "inserted" or "deleted", in a tracked change.
        address: What it links to.
        position: 1 if raised, -1 if lowered.
    """

    change: str = ""
    hidden: bool = False
    address: str = ""
    struck: bool = False
    bold: bool = False
    italic: bool = False
    code: bool = False
    position: int = 0


PLAIN = Style()
Run = tuple[Style, str]


class Code(Block):
    """A paragraph of code, which `with_fences` joins to its neighbours."""


class Cell(NamedTuple):
    """A place in a table's grid. If a merged cell covers it, that comes from the "left" or from "above"."""

    lines: Block
    merged: str = ""


class ListItem(Block):
    """A block that follows another of its kind with no empty line between."""


def paragraph(text: str) -> Block:
    lines = filter(None, map(str.strip, _legible(text).splitlines()))
    return ["\\" + line if _FALSE_OPENING.match(line) else line for line in lines]


def heading(level: int, text: str) -> Block:
    title = one_line(text)
    return ["#" * min(max(level, 1), 6) + " " + title] if title else []


def with_fences(blocks: Iterable[Block]) -> list[Block]:
    joined: list[Block] = []
    for is_code, group in groupby(blocks, lambda block: isinstance(block, Code)):
        if not is_code:
            joined += group
        elif code := _legible("\n".join(line for block in group for line in block)).strip("\n").splitlines():
            fence = "~~~~" if any("```" in line for line in code) else "```"
            joined.append([fence, *code, fence])
    return joined


def labelled(label: str, text: str, depth: int = 0) -> Block:
    """A paragraph with its bullet or number, if it has one. An empty item still shows its number."""
    lines = paragraph(text)
    return ListItem(item(label, lines, depth) if lines or label == "-" else [label]) if label else lines


def item(marker: str, lines: Sequence[str], depth: int = 0) -> Block:
    """One item of a list, its later lines indented under the first."""
    margin = "  " * depth
    hanging = margin + " " * (len(marker) + 1)
    return [f"{margin}{marker} {lines[0]}", *(hanging + line for line in lines[1:] if line)] if lines else []


def table(rows: Iterable[Sequence[Sequence[str]]]) -> Block:
    """A table whose first row is taken for its header. Each cell is given as its lines."""
    cells = [["<br>".join(filter(None, cell)).replace("|", "\\|") for cell in row] for row in rows]
    if not any(map(any, cells)):
        return []
    width = max(map(len, cells))
    cells.insert(1, ["---"] * width)
    return ["| " + " | ".join(row + [""] * (width - len(row))) + " |" for row in cells]


def nested_table(rows: Iterable[Sequence[Sequence[str]]]) -> Block:
    """A table inside a cell or a page header, where there is no room for a grid."""
    return [" / ".join(" ".join(filter(None, cell)) for cell in row) for row in rows if any(row)]


def merged_table(rows: Iterable[Sequence[Cell]], is_nested: bool = False) -> Block:
    """A table in which what merged cells cover is filled, so that each row and column can be read alone."""
    grid: list[list[Block]] = []
    above: list[Block] = []
    for row in rows:
        is_header = not (grid or is_nested) and sum(not cell.merged for cell in row) > 1
        drawn: list[Block] = []
        grid.append([])
        for column, (lines, merged) in enumerate(row):
            if merged == "above" and column < len(above):
                shown = above[column] if sum(map(len, above[column])) <= _LONGEST_REPEATED else ["(as above)"]
            elif merged == "left" and column:
                shown = drawn[-1] if is_header and sum(map(len, drawn[-1])) <= _LONGEST_REPEATED else []
            else:
                shown = lines
            drawn.append(shown)
            grid[-1].append(shown if shown == lines else [*shown, *map(hidden, lines)])
        above = drawn
    return nested_table(grid) if is_nested else table(grid)


def embedded(kind: str, member: str = "") -> str:
    """Name a file inside the package whose content is left out."""
    return image(f"embedded {kind or 'object'}", member)


def image(description: str, member: str = "") -> str:
    """Name a picture that is left out, with its path in the package if it has one."""
    return f"![{one_line(description) or 'image'}]({member})"


def link(text: str, address: str) -> str:
    bare = not address or text.strip() == address.removeprefix("mailto:")
    return text if bare else f"[{text.strip()}]({address})" if text.strip() else address


def styled(runs: Sequence[Run], in_heading: bool = False) -> str:
    """Join runs with the marks of their styles. A heading needs no emphasis."""
    if len(runs) == 1 and runs[0][0] == PLAIN:
        return runs[0][1]
    pieces = []
    for (change, is_hidden), stretch in groupby(runs, lambda run: run[0][:2]):
        text = "".join(
            [
                link(_with_emphasis(linked, in_heading), address)
                for address, linked in groupby(stretch, lambda run: run[0].address)
            ]
        )
        text = hidden(text) if is_hidden else text
        pieces.append(f"[{change}: {text}]" if change and text else text)
    return "".join(pieces)


def _with_emphasis(runs: Iterable[Run], in_heading: bool) -> str:
    marked = []
    for style, same in groupby(runs, itemgetter(0)):
        text = "".join([run[1] for run in same])
        if style.position:
            text = raised(text) if style.position > 0 else lowered(text)
        emphasis = "" if in_heading else "**" * style.bold + "*" * style.italic + "`" * style.code
        marked.append(("~~" * style.struck + emphasis, text))
    return emphasised(marked)


def emphasised(runs: Iterable[tuple[str, str]]) -> str:
    """Join runs of (mark, text). Editors split a word over many runs, so neighbours share one mark."""
    pieces = []
    for mark, group in groupby(runs, itemgetter(0)):
        text = "".join([run[1] for run in group])
        if mark and (core := text.strip()):
            text = text.replace(core, mark + core + mark[::-1], 1)
        pieces.append(text)
    return "".join(pieces)


def raised(text: str) -> str:
    """Write a superscript so that 10² cannot be read as 102."""
    return text if text.strip() in _ORDINALS else _shifted(text, _RAISED, "^")


def lowered(text: str) -> str:
    """Write a subscript so that 101₂ cannot be read as 1012."""
    return _shifted(text, _LOWERED, "_")


def _shifted(text: str, forms: dict[int, int], sign: str) -> str:
    core = text.strip()
    shifted = core.translate(forms)
    if not set(shifted) & set(core) - {",", " "}:
        return text.replace(core, shifted, 1)
    return text.replace(core, f"{sign}({core})", 1) if any(map(str.isalnum, core)) else text


def hidden(text: str) -> str:
    """Mark text that is in the file but is not drawn."""
    core = text.strip()
    return text.replace(core, f"[hidden: {core}]", 1) if core else text


def comment(author: str, text: str) -> str:
    return f"[comment{' by ' if author.strip() else ''}{one_line(author)}: {one_line(text)}]"


def one_line(text: str) -> str:
    return " ".join(_legible(text).split())


def _legible(text: str) -> str:
    return text if text.isprintable() else with_guesses(_CONTROLS.sub("", text))


def spaced(blocks: Iterable[Block]) -> list[str]:
    """Put the blocks' lines together, with an empty line between blocks."""
    lines: list[str] = []
    in_list = False
    for block in blocks:
        if block:
            if in_list and isinstance(block, ListItem):
                lines.pop()
            in_list = isinstance(block, ListItem)
            lines += block
            lines.append("")
    return lines[:-1]


def titled(title: str, blocks: Iterable[Block]) -> list[str]:
    """Blocks under a top-level heading, or nothing if they are empty."""
    lines = spaced(blocks)
    return [f"# {title}", "", *lines] if lines else []


def speaker_notes(lines: Sequence[str]) -> Block:
    return ["Speaker notes:", *(f"> {line}" for line in lines)] if lines else []
