"""Converts a DOCX file."""

import re
from collections.abc import Sequence
from functools import partial
from xml.etree.ElementTree import Element

from lookonly._core.errors import LookError
from lookonly._formats.document.word.story import Document, Story
from lookonly._formats.document.word.styles import value
from lookonly._formats.office.asides import Asides
from lookonly._formats.office.charts import chart_lines, diagram_lines
from lookonly._formats.office.containers import require_sane_zip, zip_member, zip_names
from lookonly._formats.office.package import attribute, relationships, targets, xml_member
from lookonly._fs import File
from lookonly._fs.files import MemoryFile
from lookonly._views import markup
from lookonly._views.markup import Block

_MAIN = re.compile(r"word/document[^/]*\.xml")
_DEEPEST_CHUNK = 3
# These are most of a small document, and bear on no text.
_UNUSED_STYLES = (b'<w:style w:type="table"', b"<w:latentStyles")


def body(file: File, asides: Asides, depth: int = 0) -> list[Block]:
    return _Package(file, asides, depth).body()


class _Package:
    def __init__(self, file: File, asides: Asides, depth: int) -> None:
        self._file = file
        self._asides = asides
        self._depth = depth
        self._chunks: dict[str, list[Block]] = {}
        named = targets(relationships(file, ""), "officeDocument") + sorted(
            filter(_MAIN.match, zip_names(file))
        )
        self._main = next((each for each in named if each in zip_names(file)), "")
        self._related = relationships(file, self._main)
        styles = self._root(self._member("styles"), _UNUSED_STYLES)
        self._document = Document(styles, lambda: self._root(self._member("numbering")), asides)

    def body(self) -> list[Block]:
        root = xml_member(self._file, self._main, self._asides.damage)
        if root.find("body") is None:
            raise LookError(
                "bad_format",
                f"{self._file.path} is a corrupt DOCX file: it has no body. "
                f'find with path="{self._file.path}/" lists what is there.',
            )
        for kind in ("footnotes", "endnotes", "comments"):
            if (member := self._member(kind)) in zip_names(self._file):
                self._document.add_notes(self._root(member), self._story(member))
        blocks = self._story(self._main).body(root)
        for kind in ("header", "footer"):
            used = [self._related.get(attribute(each, "id")) for each in root.iter(f"{kind}Reference")]
            for member in dict.fromkeys(
                [each.target for each in used if each] + targets(self._related, kind)
            ):
                self._asides.margins.append(self._story(member).lines(self._root(member)))
        self._document.add_uncited()
        for member in targets(self._related, "glossaryDocument"):
            galleries = {value(each, "gallery") for each in self._root(member).iter("category")}
            if galleries - {"placeholder"}:
                blocks.append([markup.embedded("building blocks", member)])
        return blocks

    def _member(self, kind: str) -> str:
        return next(iter(targets(self._related, kind)), f"word/{kind}.xml")

    def _root(self, member: str, unused: Sequence[bytes] = ()) -> Element:
        """A damaged member beside the body need not hide the rest."""
        try:
            return xml_member(self._file, member, self._asides.damage, unused)
        except LookError as error:
            if error.kind != "bad_format":
                raise
            self._asides.damage.append(f"{member} is corrupt, so text or its formatting may be missing.")
            return Element("absent")

    def _story(self, member: str) -> Story:
        pointers = self._related if member == self._main else relationships(self._file, member)
        related = {name: each.target for name, each in pointers.items()}
        return Story(self._document, lambda name: related.get(name, ""), partial(self._included, related))

    def _included(self, related: dict[str, str], element: Element) -> list[Block]:
        member = related.get(attribute(element, "dm" if element.tag == "relIds" else "id"), "")
        try:
            match element.tag:
                case "chart":
                    return [chart_lines(self._file, member)]
                case "relIds":
                    return [diagram_lines(self._root(member))]
                case "subDoc":
                    return [[markup.link("subdocument", member)]]
            if member not in self._chunks:
                self._chunks[member] = self._chunk(member)
            return self._chunks[member]
        except LookError as error:
            if error.kind not in ("bad_format", "too_large"):
                raise
            return [[markup.embedded("content that cannot be converted", member)]]

    def _chunk(self, member: str) -> list[Block]:
        """Programs that assemble reports store whole pages of HTML, RTF or DOCX for Word to take in."""
        data = zip_member(self._file, member) or b""
        inner = MemoryFile(data, f"{self._file.path}/{member}", member, (self._file.key, "chunk", member))
        if data.startswith(b"{\\rtf"):
            from lookonly._formats.document import rtf

            return rtf.body(inner, self._asides)
        if zip_names(inner) and self._depth < _DEEPEST_CHUNK:
            require_sane_zip(inner)
            return body(inner, self._asides, self._depth + 1)
        if data and inner.suffix in (".htm", ".html", ".xhtml", ".mht", ".mhtml", ".txt", ".dat"):
            from lookonly._formats.html import packaged_lines

            if not zip_names(inner):
                return [packaged_lines(data, is_text=inner.suffix == ".txt")]
        return [[markup.embedded("document", member)]]
