"""Converts an EPUB file."""

import posixpath
import re
from functools import cache, partial
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from lookonly._core.errors import LookError
from lookonly._core.wording import counted, shortened
from lookonly._formats.html import packaged_lines
from lookonly._formats.office.asides import Asides
from lookonly._formats.office.containers import zip_member
from lookonly._formats.office.package import first, xml_member
from lookonly._fs import File
from lookonly._views import markup
from lookonly._views.markup import Block

_FACTS = ("creator", "publisher", "date", "language", "identifier", "description")
_ENDING = re.compile(rb"(?i)</(?:\w+:)?(?:html|body|svg)\s*>")
_MOST_NOTES = 4


def body(file: File, asides: Asides) -> list[Block]:
    root = first(xml_member(file, "META-INF/container.xml"), "rootfile")
    place = "" if root is None else root.get("full-path", "")
    package = xml_member(file, place, asides.damage)
    items = {each.get("id"): each for each in package.iter("item")}
    spine = {each.get("idref"): items.get(each.get("idref")) for each in package.iter("itemref")}
    if not spine:
        raise LookError(
            "bad_format",
            f"{file.path} is a corrupt EPUB file: it lists no chapters. "
            f'find with path="{file.path}/" lists what is there.',
        )
    # Fonts are often obscured by the same means, and need not stop us.
    locked = {unquote(each.get("URI", "")) for each in xml_member(file, "META-INF/encryption.xml").iter()}

    sheet = cache(lambda member: zip_member(file, member) or b"")

    def chapter(name: str, data: bytes) -> Block:
        return packaged_lines(data, partial(_member, name), lambda address: sheet(_member(name, address)))

    blocks = [markup.heading(1, package.findtext("metadata/title") or "")]
    damage = []
    for identity, item in spine.items():
        name = str(identity) if item is None else _member(place, item.get("href", ""))
        if name in locked:
            raise LookError("bad_format", f"{file.path} is encrypted (DRM). Ask for a copy without it.")
        if item is None or (data := zip_member(file, name)) is None:
            damage.append(f"{name} is missing from the book, which is corrupt.")
        elif not _is_page(item):
            is_picture = item.get("media-type", "").startswith("image/")
            blocks.append([markup.image("", name) if is_picture else markup.embedded("chapter", name)])
        else:
            blocks.append(chapter(name, data))
            if not _ENDING.search(data[-4000:].replace(b"\0", b"")):
                damage.append(f"{name} is corrupt: it ends early, so text may be missing.")
    for identity, item in items.items():
        if (
            identity not in spine
            and "html" in item.get("media-type", "")
            and "nav" not in item.get("properties", "")
        ):
            blocks.append(
                [markup.embedded("page outside the reading order", _member(place, item.get("href", "")))]
            )
    if len(damage) > _MOST_NOTES:
        damage[_MOST_NOTES:] = [f"So too for {counted(len(damage) - _MOST_NOTES, 'more chapter')}."]
    asides.notes += _facts(package)
    asides.damage += damage
    return blocks


def _is_page(item: Element) -> bool:
    return any(kind in item.get("media-type", "html") for kind in ("html", "svg", "oeb1-document"))


def _member(base: str, address: str) -> str:
    """Return the path in the package of an address in the member `base`. One outside stays as it is."""
    if ":" in address or not address:
        return address
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(base), unquote(address))).lstrip("/")


def _facts(package: Element) -> list[str]:
    facts = [
        f"{tag}: {shortened(markup.one_line(text), 200)}"
        for tag in _FACTS
        if (text := ", ".join(each.text for each in package.iter(tag) if each.text))
    ]
    return ["; ".join(facts)] if facts else []
