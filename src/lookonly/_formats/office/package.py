"""The XML inside an Office, OpenDocument or EPUB file."""

import posixpath
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError, fromstring

from lookonly._core.errors import LookError
from lookonly._formats.office.containers import zip_member
from lookonly._fs import File


class Relationship(NamedTuple):
    """A pointer from one member to another, or to an address outside."""

    kind: str
    target: str


def xml_member(file: File, name: str) -> Element:
    """Parse a member, its tags without their namespaces. An absent member is an empty element."""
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
        root = fromstring(data)
    except (ParseError, LookupError, ValueError) as error:
        raise LookError(
            "bad_format",
            f"{file.path} is corrupt: its {name} is not well-formed XML ({error}). "
            f'read with path="{file.path}/{name}" shows what is there.',
        ) from None
    # The strict and transitional forms of Office differ only in their namespaces.
    for element in root.iter():
        element.tag = _local_name(element.tag)
    return root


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
