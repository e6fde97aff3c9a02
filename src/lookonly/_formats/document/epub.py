"""Prepares an EPUB file for anydoc."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from lookonly._core.errors import LookError
from lookonly._core.wording import counted, shortened
from lookonly._formats.document.draft import RAISED, Draft, damage_notes, repacked
from lookonly._formats.office.containers import zip_member
from lookonly._formats.office.package import first, xml_member
from lookonly._fs import File
from lookonly._views import markup

_FACTS = ("creator", "publisher", "date", "language", "identifier", "description")
_SUPERSCRIPT = re.compile(rb"<sup(?:\s[^<>]*)?>([^<]+)</sup>")
_MARKED = b"&#%d;\\1&#%d;" % (ord(RAISED[0]), ord(RAISED[1]))
# What HTML allows and XML does not. Books are full of it, and anydoc would skip the chapter.
_REPAIRS = (
    (rb"&(?!#?\w+;)", b"&amp;"),
    (rb"<(?![/!?A-Za-z])", b"&lt;"),
    (rb"<((?:br|hr|img|link|meta)\b[^<>]*)(?<!/)>", rb"<\1/>"),
)
_MOST_NOTES = 4


def draft(file: File) -> Draft:
    root = first(xml_member(file, "META-INF/container.xml"), "rootfile")
    place = "" if root is None else root.get("full-path", "")
    package = xml_member(file, place)
    # Fonts are often obscured by the same means, and need not stop us.
    locked = {unquote(each.get("URI", "")) for each in xml_member(file, "META-INF/encryption.xml").iter()}
    edited = {}
    damage = []
    for name in _chapters(package, posixpath.dirname(place)):
        if name in locked:
            raise LookError("bad_format", f"{file.path} is encrypted (DRM). Ask for a copy without it.")
        original = chapter = zip_member(file, name)
        if chapter is None:
            damage.append(f"{name} is missing from the book, which is corrupt.")
            continue
        if damage_notes(name, chapter):
            for fault, repair in _REPAIRS:
                chapter = re.sub(fault, repair, chapter)
            damage += damage_notes(name, chapter)
        if (chapter := _SUPERSCRIPT.sub(_MARKED, chapter)) != original:
            edited[name] = chapter
    if len(damage) > _MOST_NOTES:
        damage[_MOST_NOTES:] = [f"So too for {counted(len(damage) - _MOST_NOTES, 'more chapter')}."]
    return Draft(repacked(file, edited), notes=_facts(package) + damage)


def _chapters(package: Element, folder: str) -> Iterator[str]:
    spine = {each.get("idref") for each in package.iter("itemref")}
    for item in package.iter("item"):
        if item.get("id") in spine and "html" in item.get("media-type", "html"):
            yield posixpath.normpath(posixpath.join(folder, unquote(item.get("href", "")))).lstrip("/")


def _facts(package: Element) -> list[str]:
    facts = [
        f"{tag}: {shortened(markup.one_line(text), 200)}"
        for tag in _FACTS
        if (text := ", ".join(each.text for each in package.iter(tag) if each.text))
    ]
    return ["; ".join(facts)] if facts else []
