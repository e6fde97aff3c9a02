"""Writes Markdown for a reader, not a renderer: text is left unescaped, so that a search finds it."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import itemgetter

from lookonly._views.symbol_fonts import with_guesses

Block = list[str]
"""The lines of one paragraph, list or table."""

# What would open a heading, a code block or raw HTML, and so upset the outline.
_FALSE_OPENING = re.compile(r"#+(?: |$)|```|~~~|<[!A-Za-z]|[-=]+$")
_RAISED = str.maketrans("0123456789+-−=()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾")
_ORDINALS = ("st", "nd", "rd", "th", "er", "re", "e", "ème", "o", "a", "TM")
_CONTROLS = re.compile("[\0-\x08\x0e-\x1f\x7f-\x9f\xad\ufeff]")


def paragraph(text: str) -> Block:
    lines = filter(None, map(str.strip, _legible(text).splitlines()))
    return ["\\" + line if _FALSE_OPENING.match(line) else line for line in lines]


def heading(level: int, text: str) -> Block:
    title = one_line(text)
    return ["#" * min(max(level, 1), 6) + " " + title] if title else []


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


def image(description: str, member: str = "") -> str:
    """Name a picture that is left out, with its path in the package if it has one."""
    return f"![{one_line(description) or 'image'}]({member})"


def link(text: str, address: str) -> str:
    bare = not address or text.strip() == address.removeprefix("mailto:")
    return text if bare else f"[{text.strip()}]({address})" if text.strip() else address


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
    core = text.strip()
    if core in _ORDINALS or not any(map(str.isalnum, core)):
        return text
    lifted = core.translate(_RAISED)
    return text.replace(core, f"^({core})" if set(lifted) & set(core) - {",", " "} else lifted, 1)


def comment(author: str, text: str) -> str:
    return f"[comment{' by ' if author.strip() else ''}{one_line(author)}: {one_line(text)}]"


def one_line(text: str) -> str:
    return " ".join(_legible(text).split())


def _legible(text: str) -> str:
    return text if text.isprintable() else with_guesses(_CONTROLS.sub("", text))


def spaced(blocks: Iterable[Block]) -> list[str]:
    """Put the blocks' lines together, with an empty line between blocks."""
    lines: list[str] = []
    for block in blocks:
        if block:
            lines += block
            lines.append("")
    return lines[:-1]


def titled(title: str, blocks: Iterable[Block]) -> list[str]:
    """Blocks under a top-level heading, or nothing if they are empty."""
    lines = spaced(blocks)
    return [f"# {title}", "", *lines] if lines else []


def speaker_notes(lines: Sequence[str]) -> Block:
    return ["Speaker notes:", *(f"> {line}" for line in lines)] if lines else []
