"""The worker's side of HTML: parses as a browser does, finds headings and writes Markdown."""

import re
from typing import TYPE_CHECKING

from lookonly._core.wording import shortened

if TYPE_CHECKING:
    from lookonly._formats.html.tree import Document, Element

Found = tuple[int, int, str]
"""A heading's line, level and title."""

_UNREAD = "script, style, template, annotation-xml"
_PERMALINK_SIGNS = ("", "#", "¶", "§", "🔗", "\u200b", "\uf0c1")
# Unicode keeps these noncharacters for a program's own use. They carry a heading through conversion.
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"
# XHTML closes these in place; in HTML that would open them, and the rest of the page would be their text.
_SELF_CLOSED = r"(?i)<(a|iframe|script|style|textarea|title)(\s[^<>]*)?/>"


def source_headings(html: str) -> list[Found]:
    """Return the headings, each with its line in the source."""
    found = [(each.source_line or 1, int(each.tag[1]), title) for each, title in _headings(_parse(html))]
    # A browser moves what is misplaced in a table to before the table.
    return sorted(found, key=lambda heading: heading[0])


def convert(html: str) -> str:
    """Return a page or a fragment as Markdown."""
    from lookonly._formats.html.markdown import markdown_of

    return markdown_of(_marked(_parse(html), html))


def page_as_markdown(html: str) -> tuple[str, list[str], list[Found]]:
    """Return a page's title, its lines of Markdown, and the same headings as in the source."""
    from lookonly._formats.html.markdown import markdown_of
    from lookonly._formats.html.tree import Text

    page = _parse(html.replace(_OPEN, "\ufffd"))
    title = page.select_one("title:not(svg title)")
    words = shortened(" ".join(title.text.split()), 200) if title else ""
    headings = _headings(page)
    for index, (element, _) in enumerate(headings):
        element.append(Text(f"{_OPEN}{index}{_CLOSE}"))
    markdown = markdown_of(_marked(page, html))
    lines = markdown.split("\n") if markdown else []
    found = []
    for number, line in enumerate(lines, 1):
        if _OPEN in line:
            marked = [headings[int(index)] for index in re.findall(f"{_OPEN}([0-9]+)", line)]
            found += [(number, int(element.tag[1]), text) for element, text in marked]
            lines[number - 1] = re.sub(f"{_OPEN}[0-9]+{_CLOSE}", "", line).rstrip()
    return words, lines, found


def _parse(html: str) -> "Document":
    from lookonly._formats.html.tree import Text, parse

    opening = html[:2000]
    if "<?xml" in opening or "/xhtml" in opening:
        html = re.sub(_SELF_CLOSED, r"<\1\2></\1>", html)
    page = parse(html).remove(_UNREAD)
    for link in page.select(":is(h1, h2, h3, h4, h5, h6, dt, caption, figcaption) a[href*='#']"):
        if link.text.strip() in _PERMALINK_SIGNS and link.select_one("img") is None:
            link.extract()
    for line_break in page.select(":is(h1, h2, h3, h4, h5, h6) br"):
        line_break.replace_with(Text(" "))
    return page


def _marked(page: "Document", html: str) -> "Document":
    from lookonly._formats.html.marks import write_marks

    write_marks(page, html)
    return page


def _headings(page: "Document") -> "list[tuple[Element, str]]":
    titled = ((each, _title(each)) for each in page.select("h1, h2, h3, h4, h5, h6"))
    return [(element, title) for element, title in titled if title]


def _title(heading: "Element") -> str:
    text = heading.text.strip() or " ".join(image.attr("alt") or "" for image in heading.select("img"))
    return " ".join(text[:1000].split())
