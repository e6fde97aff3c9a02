"""Writes a parsed page as Markdown, first rewriting what Markdown has no form for."""

import re

from lookonly._formats.html.grids import simplify_tables
from lookonly._formats.html.tree import Document, Element, Text, write_markdown

_LOOKS_LIKE_A_BLOCK = re.compile(
    r"\s*(?:#{1,6}(?:\s|$)|```|~~~|<!--|<(?:pre|script|style|textarea|h[1-6])\b|[-=]+\s*$)", re.IGNORECASE
)
_INLINE_PARENTS = ("a", "b", "em", "i", "span", "strong", "sub", "sup", "td", "th")


def markdown_of(page: Document) -> str:
    _escape_false_blocks(page)
    _write_formulas(page)
    _name_media(page)
    _write_controls(page)
    _move_links_into_headings(page)
    for element in page.select("sup, sub"):
        _mark_script(element)
    for link in page.select("a[title], img[title]"):
        if link.text.strip() or link.attr("alt"):
            del link.attrs["title"]
    simplify_tables(page)
    return write_markdown(page)


def _escape_false_blocks(page: Document) -> None:
    """Keep a line of prose that begins like a heading or a fence from being taken for one."""
    for node in list(page.descendants):
        if isinstance(node, Text) and _LOOKS_LIKE_A_BLOCK.match(node.text):
            before, parent = node.previous_sibling, node.parent
            opens_line = before is None or (isinstance(before, Element) and before.tag == "br")
            if not (opens_line and isinstance(parent, Element)) or parent.tag in _INLINE_PARENTS:
                continue
            if parent.closest("pre, code, kbd, samp, tt") is None:
                node.replace_with(Text("\\" + node.text.lstrip()))


def _write_formulas(page: Document) -> None:
    """A formula often comes three times: as MathML, as TeX and as a drawing. TeX says it best."""
    page.remove(".katex-html, img[class*=mwe-math-fallback]")
    for formula in page.select("math"):
        source = formula.select_one("annotation[encoding*=tex i]")
        if tex := source.text if source else formula.attr("alttext"):
            formula.replace_with(Text(f"${tex.strip()}$"))


def _name_media(page: Document) -> None:
    for element in page.select("[src^='data:' i], [href^='data:' i]"):
        for name in ("src", "href"):
            if (address := element.attr(name) or "")[:5].lower() == "data:":
                element.attrs[name] = re.split("[;,]", address[:60])[0] + ",…"
    for element in page.select("iframe, frame, embed, object, video, audio"):
        source = element.select_one("source[src]") or element
        if address := source.attr("src") or source.attr("data") or "":
            label = Text(element.attr("title") or element.tag)
            element.insert_before(Text(" "), Element("a", {"href": address}, [label]), Text(" "))
    page.remove("iframe")
    for frames in page.select("frameset"):
        frames.tag = "body"


def _write_controls(page: Document) -> None:
    for field in page.select("input[value]:not([type=hidden], [type=checkbox], [type=radio])"):
        field.replace_with(Text(f" {field.attr('value')} "))
    for box in page.select("input[type=checkbox], input[type=radio]"):
        box.replace_with(Text("[x] " if "checked" in box.attrs else "[ ] "))
    for option in page.select("option[selected]"):
        option.append(Text(" [selected]"))
    # A browser sets these apart, though no space stands between them.
    for element in page.select("button, label, option, textarea, svg title, svg text, svg desc"):
        element.insert_before(Text(" "))
        element.insert_after(Text(" "))
    for reading in page.select("rt"):
        _enclose(reading, "(", ")")
    page.remove("rp")


def _move_links_into_headings(page: Document) -> None:
    """A Markdown link holds no blocks, so a linked card would lose its heading."""
    for link in page.select("a:has(h1, h2, h3, h4, h5, h6, table, pre)"):
        heading = link.select_one("h1, h2, h3, h4, h5, h6")
        if address := link.attr("href"):
            if heading is None:
                link.append(Element("a", {"href": address}, [Text("link")]))
            else:
                heading.wrap_children(Element("a", {"href": address}))
        link.tag = "div"


def _mark_script(element: Element) -> None:
    """Keep 10<sup>3</sup> from reading as 103."""
    text = element.text.strip()
    if text and text[0] not in "[(®™©†‡*" and text not in ("st", "nd", "rd", "th"):
        sign = "^" if element.tag == "sup" else "_"
        if len(text) == 1 or text.lstrip("-−").isdigit():
            _enclose(element, sign, "")
        else:
            _enclose(element, sign + "(", ")")


def _enclose(element: Element, before: str, after: str) -> None:
    element.insert_before(Text(before))
    element.insert_after(Text(after))
