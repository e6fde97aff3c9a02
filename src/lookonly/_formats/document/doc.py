"""Converts a DOC file.

The text is office-oxide's, since anydoc drops text boxes and comments and shows deleted text. Headings, list
numbers and footnote references are anydoc's, since office-oxide guesses the first two and lacks the third.
"""

import re
import unicodedata
from collections import defaultdict, deque
from collections.abc import Iterator

from lookonly._formats.office.legacy import Node, blocks_of, lines_of, sections_of
from lookonly._fs import File
from lookonly._views import markup
from lookonly._views.markup import Block

_CONTEXT_CHARACTERS = 24
_OPENING = re.compile(r" *(?:#+ )?(?:(?:-|\S*[.)]|\d[\d.]*) )?")
_NOT_WORDS = re.compile(r"\[\^\d+\]|\]\(\S*\)|[\W_]+")


def body_and_asides(file: File) -> tuple[list[str], list[Block], list[Block], list[Block]]:
    """Return the lines of the body, then the footnotes, the comments, and the headers and footers."""
    sections = sections_of(file, "doc")
    body: list[Node] = []
    notes: list[Block] = []
    comments: list[Block] = []
    for node in (node for section in sections for node in section.get("elements") or ()):
        if node.get("type") not in ("footnote", "endnote"):
            body.append(node)
        elif node.get("marker") == "comment":
            comments.append([markup.comment(node.get("author") or "", " ".join(lines_of(node["content"])))])
        else:
            notes.append(lines_of(node.get("content")))
    return markup.spaced(blocks_of(body)), notes, comments, list(_margins(sections))


def with_markers(lines: list[str], model: list[str]) -> list[str]:
    """Open each line as the same line opens in another conversion: as a heading, a list item, or neither."""
    openings: dict[str, deque[str]] = defaultdict(deque)
    for opening, _, words in map(_taken_apart, model):
        openings[words].append(opening)
    return [
        (openings[words].popleft() if words and openings[words] else opening) + rest
        for opening, rest, words in map(_taken_apart, lines)
    ]


def with_references(lines: list[str], model: list[str]) -> list[str]:
    """Copy the footnote references of another conversion of the same text, each after the same words."""
    text = "\n".join(lines)
    pieces: list[str] = []
    at = 0
    for line in model:
        *parts, _ = re.split(r"(\[\^\d+\])", line)
        for before, reference in zip(parts[::2], parts[1::2], strict=True):
            found = text.find(context := before[-_CONTEXT_CHARACTERS:], at)
            if found >= 0 and (context or pieces):
                pieces += [text[at : found + len(context)], reference]
                at = found + len(context)
    return "".join([*pieces, text[at:]]).split("\n") if pieces else lines


def _taken_apart(line: str) -> tuple[str, str, str]:
    """Return a line's opening marks, the rest of it, and the letters and digits of that rest."""
    rest = _OPENING.sub("", line, 1)
    return line.removesuffix(rest), rest, _NOT_WORDS.sub("", unicodedata.normalize("NFKC", rest))


def _margins(sections: list[Node]) -> Iterator[Block]:
    for section in sections:
        for key, margin in section.items():
            if key.endswith(("header", "footer")) and isinstance(margin, dict):
                yield lines_of(margin.get("content"))
