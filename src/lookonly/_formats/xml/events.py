"""Feeds XML to expat, which here loads nothing from outside and expands no entity bomb."""

import re
from collections.abc import Generator
from pyexpat import ErrorString, ExpatError, ParserCreate, errors, version_info

from lookonly._core.deadline import checkpoint
from lookonly._core.limits import DATA_DEPTH, MB
from lookonly._core.wording import shortened
from lookonly._fs import File
from lookonly._fs.files import HEAD
from lookonly._text.utf8 import position_of
from lookonly._views.trees.faults import bomb, malformed, too_deep, warn_once

_AMPLIFIED = "limit on input amplification factor"
_ATTRIBUTE_WITH_ENTITY = re.compile(rb"""=(["'])[^"'<&]*+(&[^"'<]*+)\1""")
_CAUSES = {
    errors.XML_ERROR_NO_ELEMENTS: "it ends too early",
    errors.XML_ERROR_JUNK_AFTER_DOC_ELEMENT: "more follows the root element",
    errors.XML_ERROR_INVALID_TOKEN: "a character that is not allowed here, such as a bare & or <",
}


class XmlReader:
    """A subclass hears of each element and its text. Names keep their prefixes.

    Args:
        file: Valid UTF-8, whatever its declaration says.
        newline: What ends its lines, for errors.
        warnings: Gains a sentence if an entity could not be expanded.
    """

    def __init__(self, file: File, newline: str, warnings: list[str]) -> None:
        self.file = file
        self.newline = newline
        self.warnings = warnings
        # Editors and templates leave blank lines before the declaration, where expat allows none.
        self._begin = len(file.head) - len(file.head.lstrip())
        self._nesting_entities = 0
        self._entities = {b"amp", b"lt", b"gt", b"quot", b"apos"}
        self._has_doctype = False
        self._parser = parser = ParserCreate("utf-8")
        parser.buffer_text = True
        parser.StartElementHandler = self.start
        parser.EndElementHandler = self.end
        parser.CharacterDataHandler = self.text
        parser.StartDoctypeDeclHandler = self._doctype
        parser.EntityDeclHandler = self._declare
        parser.SkippedEntityHandler = self._unknown_entity
        parser.ExternalEntityRefHandler = self._external_entity

    def start(self, name: str, attributes: dict[str, str]) -> None:
        raise NotImplementedError

    def end(self, name: str) -> None:
        raise NotImplementedError

    def text(self, text: str) -> None:
        raise NotImplementedError

    @property
    def offset(self) -> int:
        """Where the tag being reported begins."""
        return self._begin + self._parser.CurrentByteIndex

    def feed(self) -> Generator[int, None, None]:
        """Parse a block at a time, and yield how far that has come."""
        at, size = self._begin, HEAD
        try:
            while block := self.file.read_at(at, size):
                checkpoint("parsing XML", at, self.file.known_size)
                self._parser.Parse(block, False)
                if self._has_doctype:
                    self._check_attributes(block)
                at += len(block)
                # Older expat starts an unfinished tag afresh with each block.
                size = min(max(HEAD, at - self.offset), 64 * MB)
                yield at
            self._parser.Parse(b"", True)
        except ExpatError as error:
            cause = ErrorString(error.code)
            if cause.startswith(_AMPLIFIED):
                raise bomb(self.file.path, "entities") from None
            place = position_of(self.file, self._begin + max(self._parser.ErrorByteIndex, 0), self.newline)
            raise malformed(self.file.path, "XML", *place, _CAUSES.get(cause, cause)) from None
        finally:
            del self._parser  # it holds our methods, and the cycle would keep the file open

    def _doctype(self, *_: object) -> None:
        self._has_doctype = True

    def _check_attributes(self, block: bytes) -> None:
        """In an attribute, expat leaves out an entity of a DTD that was not loaded, and tells nobody."""
        for _, value in _ATTRIBUTE_WITH_ENTITY.findall(block):
            if unknown := set(re.findall(rb"&(\w+);", value)) - self._entities:
                sentence = "Entities defined outside the file are missing from the values of attributes"
                warn_once(self.warnings, sentence, f" (first: &{shortened(min(unknown).decode(), 60)};)")

    def _declare(self, name: str, _is_parameter: bool, value: str | None, *_: object) -> None:
        # From 2.4 expat bounds the expansion itself, but not the recursion that a chain of entities causes.
        if version_info < (2, 4):
            raise bomb(self.file.path, "entities")
        self._entities.add(name.encode())
        self._nesting_entities += bool(value and re.search(r"&\w", value))
        if self._nesting_entities > 4 * DATA_DEPTH:
            raise too_deep(self.file.path)

    def _unknown_entity(self, name: str, is_parameter: bool) -> None:
        from html.entities import html5

        if is_parameter:
            return
        # The DTDs that we do not load, of XHTML and DocBook, define HTML's entities.
        if name + ";" not in html5:
            sentence = "Entities defined outside the file are never loaded, and were left as written"
            warn_once(self.warnings, sentence, f" (first: &{shortened(name, 60)};)")
        self.text(html5.get(name + ";", f"&{name};"))

    def _external_entity(self, context: str | None, *_: object) -> int:
        name = (context or "").rpartition("\f")[2]
        self._unknown_entity(name, not name)
        return 1
