"""The XML inside an Office, OpenDocument or EPUB file."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, reduce
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError, XMLPullParser, fromstring

from lookonly._core.errors import LookError
from lookonly._formats.office.containers import zip_member
from lookonly._fs import File


class Relationship(NamedTuple):
    """A pointer from one member to another, or to an address outside."""

    kind: str
    target: str


# What makes a branch of alternate content worth reading.
_CONTENT = frozenset({"t", "blip", "imagedata", "chart", "relIds", "oleObj", "numFmt"})
_REST_OF_START_TAG = re.compile(rb"(?:\s[^<>]*)?(?<!/)>")
_FORBIDDEN = re.compile(rb"&(?!(?:amp|lt|gt|quot|apos|#\w+);)|[\0-\x08\x0b\x0c\x0e-\x1f]")


def xml_member(
    file: File, name: str, damage: list[str] | None = None, unused: Sequence[bytes] = ()
) -> Element:
    """Parse a member, its tags without their namespaces. An absent member is an empty element.

    Given `damage`, a broken member yields what can be saved of it, and a note is added there.
    `unused` has the openings, such as `<w:latentStyles`, of bulky elements that need not be parsed.
    """
    data = zip_member(file, name)
    if data is None:
        return Element("absent")
    if b"<!ENTITY" in data:
        raise LookError(
            "bad_format",
            f"{file.path} defines XML entities in {name}, as an entity bomb does and no office program "
            f'would. read with path="{file.path}/{name}" shows them unexpanded.',
        )
    try:
        root = _parsed(data, unused)
    except (ParseError, LookupError, ValueError) as error:
        if damage is None or (saved := _salvaged(data)) is None:
            raise LookError(
                "bad_format",
                f"{file.path} is corrupt: its {name} is not well-formed XML ({error}). "
                f'read with path="{file.path}/{name}" shows what is there.',
            ) from None
        root = saved
        damage.append(
            f"{name} is corrupt ({error}), so text may be missing. It can be read as a path in this file."
        )
    # The strict and transitional forms of Office differ only in their namespaces.
    for element in root.iter():
        element.tag = _local_name(element.tag)
    return root


def _parsed(data: bytes, unused: Sequence[bytes]) -> Element:
    if unused:
        with suppress(ParseError):  # a fault is reported at its place in the whole member
            return fromstring(reduce(_without, unused, data))
    return fromstring(data)


def _without(data: bytes, opening: bytes) -> bytes:
    """Cut out the elements that open so, but for any whose end is in doubt."""
    tag = opening[1:].partition(b" ")[0]
    start, *pieces = data.split(opening)
    kept = [start]
    for piece in pieces:
        inside, is_closed, rest = piece.partition(b"</%b>" % tag)
        is_whole = is_closed and _REST_OF_START_TAG.match(inside) and b"<%b " % tag not in inside
        kept.append(rest if is_whole else opening + piece)
    return b"".join(kept)


def _salvaged(data: bytes) -> Element | None:
    """Return the tree up to the first fault that is more than a stray character."""
    parser: XMLPullParser[Element] = XMLPullParser(["start"])
    with suppress(ParseError, LookupError, ValueError):
        parser.feed(_FORBIDDEN.sub(lambda found: b"&amp;" if found[0] == b"&" else b" ", data))
        for event in parser.read_events():
            return event[-1] if isinstance(event[-1], Element) else None
    return None


@lru_cache(2048)
def _local_name(tag: str) -> str:
    return tag.rpartition("}")[2]


def attribute(element: Element | None, name: str) -> str:
    """Return the attribute of this name in any namespace, or ""."""
    if element is not None:
        ending = "}" + name
        for key, value in element.items():
            if key.endswith(ending):
                return value
    return ""


def integer(text: str | None, default: int = 0) -> int:
    try:
        return int((text or "")[:18])
    except ValueError:
        return default


def chosen_branch(alternatives: Element) -> Element:
    """Of the forms in which Office stores one thing, return the newest that we can read."""
    readable = (branch for branch in alternatives if any(each.tag in _CONTENT for each in branch.iter()))
    return next(readable, alternatives[-1] if len(alternatives) else alternatives)


def children(parent: Element, *tags: str) -> Iterator[Element]:
    """Yield the children with these tags, however they are wrapped: in content controls, say."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif len(child) and not child.tag.endswith("Pr"):
            yield from children(chosen_branch(child) if child.tag == "AlternateContent" else child, *tags)


def first(element: Element, tag: str) -> Element | None:
    """Return the first element of this tag at any depth."""
    return next(element.iter(tag), None)


def relationships(file: File, member: str) -> dict[str, Relationship]:
    """Return what a member points to, by id. The package's own are those of the member ""."""
    folder, name = posixpath.split(member)
    found = {}
    for entry in xml_member(file, posixpath.join(folder, "_rels", name + ".rels")):
        target = entry.get("Target", "")
        if entry.get("TargetMode") != "External":
            target = posixpath.normpath(posixpath.join("/", folder, unquote(target))).lstrip("/")
        found[entry.get("Id", "")] = Relationship(entry.get("Type", "").rpartition("/")[2], target)
    return found


def targets(related: dict[str, Relationship], kind: str) -> list[str]:
    return [each.target for each in related.values() if each.kind == kind]
