"""Converts the HTML inside a package: a chapter of a book, or a page stored in a DOCX file."""

import re
from collections.abc import Callable
from functools import lru_cache

from lookonly._formats.html.markdown import markdown_of
from lookonly._formats.html.marks import Rule, enclose_text, rules_of, write_marks
from lookonly._formats.html.tree import Element, Text, parse
from lookonly._views import markup
from lookonly._views.markup import Block

_VOID = "area|base|br|col|embed|hr|img|input|link|meta|param|source|track|wbr"
# XHTML closes any element in place; in HTML that would open it, and the rest would be its content.
_SELF_CLOSED = re.compile(rf"<(?!(?:{_VOID})\b)([A-Za-z][\w:.-]*+)([^<>]*)/>")
_CHARACTER_DATA = re.compile(r"(?s)<!\[CDATA\[(.*?)\]\]>")
_ENCODING = re.compile(rb"""(?:encoding|charset)=["']?([\w-]+)""")


def lines_of(
    data: bytes, member: Callable[[str], str], sheet: Callable[[str], bytes], is_text: bool
) -> Block:
    if is_text:
        return markup.paragraph(_decoded(data))
    if not (re.match(rb"\s*[\w-]+:", data) and b"mime-version:" in data[:2000].lower()):
        return _page_lines(_decoded(data), member, sheet)
    from email import message_from_bytes

    return markup.spaced(
        _page_lines(_decoded(page, part.get_content_charset()), member, sheet)
        for part in message_from_bytes(data.lstrip()).walk()
        if part.get_content_type() == "text/html" and isinstance(page := part.get_payload(decode=True), bytes)
    )


@lru_cache(4)  # the chapters of a book share a few sheets
def _rules(sheet: bytes) -> list[Rule]:
    return list(rules_of(_decoded(sheet)))


def _page_lines(html: str, member: Callable[[str], str], sheet: Callable[[str], bytes]) -> Block:
    html = _CHARACTER_DATA.sub(lambda data: data[1].replace("&", "&amp;").replace("<", "&lt;"), html)
    page = parse(_SELF_CLOSED.sub(r"<\1\2></\1>", html))
    links = page.select("link[rel~=stylesheet i]:not([rel~=alternate i])")
    page.remove("script, style, template, annotation-xml")
    write_marks(page, html, [rule for link in links for rule in _rules(sheet(link.attr("href") or ""))])
    for picture in page.select("svg image"):
        address = picture.attr("href") or picture.attr("xlink:href") or ""
        (picture.closest("svg") or picture).insert_before(Element("img", {"src": address}))
    for picture in page.select("img"):
        picture.attrs["src"] = member(picture.attr("src") or "")
        picture.attrs["alt"] = picture.attr("alt") or "image"
    for link in page.select("a[href]:not([href*=':'])"):  # they lead to other places in the same book
        link.tag = "span"
    for line_break in page.select(":is(h1, h2, h3, h4, h5, h6) br"):
        line_break.replace_with(Text(" "))
    # Converted here, a script takes the same form as in every other kind of document.
    for script in page.select(":is(sup, sub):not(:has(img, a, sup, sub))"):
        shift = markup.raised if script.tag == "sup" else markup.lowered
        script.replace_with(Text(shift(script.text)))
    # The converter would leave emphasis as HTML wherever a renderer might misread its marks.
    for emphasis in page.select("b, strong, i, em"):
        mark = "**" if emphasis.tag in ("b", "strong") else "*"
        emphasis.tag = "span"
        if emphasis.closest("h1, h2, h3, h4, h5, h6, pre") is None:
            enclose_text(emphasis, mark, mark)
    lines = map(str.rstrip, markdown_of(page).replace("\xad", "").splitlines())
    return [line for line in lines if line != "\\"]  # its way to write an empty line


def _decoded(data: bytes, encoding: str | None = None) -> str:
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        return data.decode("utf-16", "replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        declared = _ENCODING.search(data[:2000])
    try:
        return data.decode(encoding or (declared[1].decode() if declared else "cp1252"), "replace")
    except (LookupError, ValueError):
        return data.decode("cp1252", "replace")
