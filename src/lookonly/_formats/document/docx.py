"""Prepares a DOCX file for anydoc."""

import re
from collections.abc import Iterator
from html import unescape
from xml.etree.ElementTree import Element

from lookonly._formats.document.docx_runs import text_element, with_plain_runs
from lookonly._formats.document.draft import DELETED, INSERTED, Draft, changes_note, damage_notes, repacked
from lookonly._formats.office.containers import zip_member, zip_names
from lookonly._formats.office.package import attribute, relationships, xml_member
from lookonly._fs import File
from lookonly._views import markup

_STORY = re.compile(r"word/(document\d*|footnotes|endnotes)\.xml")
_MARGIN = re.compile(r"word/(header|footer)\d*\.xml")
_EMBEDDED = re.compile(rb'<w:altChunk [^<>]*?r:id="([^"<>]*)"[^<>]*>')
_CHANGE = re.compile(rb"<w:(ins|del) [^<>]*(?<!/)>|</w:(ins|del)>")
_CHANGE_AUTHOR = re.compile(rb'<w:(?:ins|del) [^<>]*?w:author="([^"<>]*)"')
_COMMENT = re.compile(rb'<w:commentReference w:id="([^"<>]*)" ?/>')
_SPACES = {"tab": "\t", "ptab": "\t", "br": " ", "cr": " ", "noBreakHyphen": "-"}


def draft(file: File) -> Draft:
    names = sorted(zip_names(file))
    comments = {
        attribute(each, "id"): markup.comment(attribute(each, "author"), " ".join(_lines(each)))
        for each in xml_member(file, "word/comments.xml")
    }
    edited: dict[str, bytes] = {}
    authors: list[bytes] = []
    notes: list[str] = []
    for name in filter(_STORY.fullmatch, names):
        original = zip_member(file, name) or b""
        notes += damage_notes(name, original) if "document" in name else []
        xml = with_plain_runs(original)
        if b"altChunk" in xml:
            xml = _with_embedded_named(xml, file, name)
        if comments:
            xml = _COMMENT.sub(lambda found: text_element(comments.get(found[1].decode(), "")), xml)
        if b"</w:ins>" in xml or b"</w:del>" in xml:
            authors += _CHANGE_AUTHOR.findall(xml) or [b""]
            xml = _CHANGE.sub(_change_mark, xml).replace(b"w:delText", b"w:t")
            xml = xml.replace(b"w:delInstrText", b"w:instrText")
        if xml != original:
            edited[name] = xml
    margin_names = sorted(filter(_MARGIN.fullmatch, names), key=lambda name: "footer" in name)
    margins = [list(_lines(xml_member(file, name))) for name in margin_names]
    notes += [changes_note([unescape(each.decode(errors="replace")) for each in authors])] if authors else []
    return Draft(repacked(file, edited), margins, notes)


def _with_embedded_named(xml: bytes, file: File, member: str) -> bytes:
    """Programs that assemble reports store whole pages of HTML, RTF or DOCX for Word to take in."""
    related = relationships(file, member)

    def named(tag: re.Match[bytes]) -> bytes:
        target = related.get(tag[1].decode(errors="replace"), ("", ""))[1]
        remark = text_element(f"[embedded document, not shown: read this file's path + /{target}]")
        return b"<w:p><w:r>%b</w:r></w:p>%b" % (remark, tag[0])

    return _EMBEDDED.sub(named, xml)


def _change_mark(tag: re.Match[bytes]) -> bytes:
    opening, closing = INSERTED if (tag[1] or tag[2]) == b"ins" else DELETED
    return b"<w:r>%b</w:r>" % text_element(opening if tag[1] else closing)


def _lines(element: Element) -> Iterator[str]:
    """Yield a line for each paragraph and table row of a header, footer or comment."""
    for child in element:
        if child.tag == "p":
            yield from markup.paragraph("".join(_pieces(child)))
        elif child.tag == "tr":
            yield from markup.nested_table([[list(_lines(cell)) for cell in child if cell.tag != "trPr"]])
        else:
            yield from _lines(child)


def _pieces(element: Element) -> Iterator[str]:
    for child in element:
        if child.tag == "t":
            yield child.text or ""
        elif child.tag == "textpath":  # a watermark
            yield child.get("string", "")
        elif child.tag in _SPACES:
            yield _SPACES[child.tag]
        elif child.tag not in ("pPr", "rPr", "Fallback"):
            yield from _pieces(child)
            yield "\n" if child.tag == "p" else ""
