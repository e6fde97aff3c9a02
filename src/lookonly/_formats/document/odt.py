"""Prepares an ODT file for anydoc."""

import re
from html import escape
from xml.etree.ElementTree import Element

from lookonly._formats.document.draft import (
    DELETED,
    INSERTED,
    RAISED,
    Draft,
    changes_note,
    damage_notes,
    repacked,
)
from lookonly._formats.office.containers import zip_member
from lookonly._formats.office.opendocument import comment_of, lines_in, object_lines, require_unencrypted
from lookonly._formats.office.package import attribute, xml_member
from lookonly._fs import File

_NEEDS_EDITS = (b"<office:annotation", b"<text:changed-region", b"text-position", b"<draw:object ")
_ANNOTATION = re.compile(r"(?s)<office:annotation(?:\s[^<>]*)?(?:/>|>.*?</office:annotation>)")
_CHANGE = re.compile(r'<text:change(-start|-end)? text:change-id="([^"<>]*)" ?/>')
_OBJECT = re.compile(r'<draw:frame [^<>]*>(?:<text:p ?/>)?<draw:object [^<>]*?xlink:href="([^"<>]*)"')
_SPAN = re.compile(r'(<text:span text:style-name="([^"<>]*)">)([^<]+)')


def draft(file: File) -> Draft:
    require_unencrypted(file)
    styles = xml_member(file, "styles.xml") if _has_margins(file) else Element("absent")
    margins = [list(lines_in(margin)) for page in styles.iter("master-page") for margin in page]
    data = zip_member(file, "content.xml") or b""
    if not any(sign in data for sign in _NEEDS_EDITS):
        return Draft(repacked(file, {}), margins, damage_notes("content.xml", data))

    content = xml_member(file, "content.xml")
    comments = map(comment_of, content.iter("annotation"))
    regions = {attribute(region, "id"): region for region in content.iter("changed-region")}
    lifting = {attribute(style, "name") for style in content.iter("style") if _lifts(style)}
    xml = _ANNOTATION.sub(lambda _: escape(next(comments, "")), data.decode(errors="replace"))
    xml = _CHANGE.sub(lambda tag: _change_mark(tag[1], regions.get(tag[2])), xml)
    xml = _SPAN.sub(lambda span: span[1] + (span[3].join(RAISED) if span[2] in lifting else span[3]), xml)
    xml = _OBJECT.sub(lambda frame: _tables(file, frame[1]) + frame[0], xml)
    authors = [each.text or "" for region in regions.values() for each in region.iter("creator")]
    notes = [changes_note(authors)] if regions else []
    return Draft(repacked(file, {"content.xml": xml.encode()}), margins, notes)


def _has_margins(file: File) -> bool:
    return bool(re.search(rb"<style:(?:head|foot)er(?!-style)", zip_member(file, "styles.xml") or b""))


def _tables(file: File, address: str) -> str:
    """anydoc shows an embedded formula, but passes over a chart or a spreadsheet."""
    lines = object_lines(file, address)
    is_table = bool(lines) and lines[-1].startswith("| ")
    return "".join(f"<text:line-break/>{escape(line)}" for line in [*lines, ""]) if is_table else ""


def _lifts(style: Element) -> bool:
    position = attribute(style.find("text-properties"), "text-position")
    return bool(re.match(r"super|[1-9]", position))


def _change_mark(end: str | None, region: Element | None) -> str:
    if region is None:
        return ""
    if region.find("insertion") is not None:
        return INSERTED[end == "-end"] if end else ""
    if region.find("deletion") is None:
        return ""
    # Deleted text is kept with the change, unless it has a start and an end in the body.
    return DELETED[end == "-end"] if end else escape(" ".join(lines_in(region))).join(DELETED)
