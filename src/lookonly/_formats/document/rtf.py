"""Prepares an RTF file for anydoc."""

import re
from typing import NamedTuple

from lookonly._formats.document.draft import DELETED, INSERTED, RAISED, Draft, changes_note
from lookonly._fs import File
from lookonly._views.symbol_fonts import as_drawn

_NEEDS_EDITS = re.compile(rb"\\(?:deleted|revised|super|annotation|(?:head|foot)er[lrf]?)(?![a-z])")
_HEADING_STYLE = re.compile(rb"(?i)(\{\\s\d+\b[^{};]{0,2000}?) heading ([1-6]);")
_SYMBOL_FONT = re.compile(rb"\{\\f(\d{1,9})\b[^{};]{0,200}?(?:\{[^{}]*\}){0,3} ?Symbol[;{]")
_SYMBOL_FIELD = re.compile(
    rb'\{\\field\{\\\*\\fldinst SYMBOL (\d{2,3}) \\\\f "(\w+)"[^{}]*\}\{\\fldrslt(?:\\\w+ ?)*\}\}'
)
_CHARACTER = re.compile(rb"\\'([0-9a-fA-F]{2})|\\?([^\r\n])")
# A run of text holds its escapes, since a character may be spelled by several in a row.
_TOKEN = re.compile(
    rb"(?s)(?P<text>(?:[^\\{}]++|\\'..|\\uc?-?\d+ ?|\\[\\{}~_-])++)"
    rb"|(?P<opening>\{(?:\s*\\\*)?)|\}|\\(?P<word>[a-zA-Z]+)(?P<number>-?\d{1,10})? ?|\\.?"
)
_MARKS = {b"deleted": DELETED, b"revised": INSERTED, b"super": RAISED}
_MARGINS = {side + page for side in (b"header", b"footer") for page in (b"", b"l", b"r", b"f")}
_NOT_PROSE = {b"stylesheet", b"fonttbl", b"colortbl", b"info", b"pict", b"listtext", b"pntext"}


class _Group(NamedTuple):
    """The state that a pair of braces keeps to itself."""

    start: int = 0
    marks: frozenset[bytes] = frozenset()
    is_prose: bool = True
    is_symbol: bool = False
    in_comment: bool = False
    role: bytes = b""


def draft(file: File) -> Draft:
    data = _HEADING_STYLE.sub(
        lambda style: b"%b\\outlinelevel%d heading %b;" % (style[1], int(style[2]) - 1, style[2]),
        file.read_all(),
    )
    notes = [] if data.rstrip(b"\0\r\n\t ").endswith(b"}") else ["The file is truncated: it ends early."]
    data = _SYMBOL_FIELD.sub(lambda field: _escaped(as_drawn(chr(int(field[1])), field[2].decode())), data)
    # Most files list the font, and few use it.
    symbol_fonts = {
        number for number in _SYMBOL_FONT.findall(data)[:8] if len(re.findall(rb"\\f%b\b" % number, data)) > 1
    }
    if symbol_fonts or _NEEDS_EDITS.search(data):
        notes += [changes_note([])] if re.search(rb"\\(?:deleted|revised)(?![a-z0])", data) else []
        data = _Rewriter(symbol_fonts).rewrite(data)
    return Draft(data, notes=notes)


class _Rewriter:
    """Copies RTF token by token, marking text and moving headers and footers to the end."""

    def __init__(self, symbol_fonts: set[bytes]) -> None:
        self._symbol_fonts = symbol_fonts
        self._written: list[bytes] = []
        self._outer: list[_Group] = []
        self._group = _Group()
        self._margins: dict[bytes, None] = {}
        self._author = b""

    def rewrite(self, data: bytes) -> bytes:
        at = 0
        while token := _TOKEN.match(data, at):
            at = token.end()
            if token["text"]:
                self._text(token[0])
            elif token["opening"]:
                self._outer.append(self._group)
                is_prose = self._group.is_prose and token[0] == b"{"
                self._group = self._group._replace(start=len(self._written), is_prose=is_prose, role=b"")
                self._written.append(token[0])
            elif token[0] == b"}":
                if len(self._outer) <= 1:
                    break
                self._close()
            elif token["word"] == b"bin":
                at += max(int(token["number"] or 0), 0)
                self._written.append(data[token.start() : at])
            else:
                if token["word"] in (b"f", b"plain"):
                    self._group = self._group._replace(is_symbol=token["number"] in self._symbol_fonts)
                self._control(token[0], token["word"], token["number"] != b"0")
        self._written.append(b"}" * (len(self._outer) - 1))
        if self._margins:
            self._written.append(b"\\par\\pard\\plain{\\outlinelevel0 Headers and footers\\par}")
            self._written += [b"{\\pard\\plain%b\\par}" % margin for margin in self._margins]
        return b"".join(self._written) + b"}"

    def _text(self, text: bytes) -> None:
        if self._group.is_prose and self._group.is_symbol and b"\\u" not in text:
            codes = (int(code, 16) if code else plain[0] for code, plain in _CHARACTER.findall(text))
            text = _escaped(as_drawn("".join(map(chr, codes)), "Symbol"))
        if self._group.is_prose and self._group.marks and text.strip(b"\r\n"):
            for word, (opening, closing) in reversed(_MARKS.items()):
                if word in self._group.marks:
                    text = _escaped(opening) + text + _escaped(closing)
        self._written.append(text)

    def _control(self, token: bytes, word: bytes | None, is_on: bool) -> None:
        group = self._group
        if word in _MARKS:
            assert word is not None
            self._group = group._replace(marks=group.marks | {word} if is_on else group.marks - {word})
        elif word in (b"plain", b"nosupersub", b"sub"):
            self._group = group._replace(marks=frozenset() if word == b"plain" else group.marks - {b"super"})
        elif word in _NOT_PROSE:
            self._group = group._replace(is_prose=False)
        elif word in _MARGINS or word in (b"annotation", b"atnauthor"):
            assert word is not None
            self._group = _Group(group.start, in_comment=word == b"annotation", role=word)
            del self._written[group.start :]
            return
        elif group.in_comment and word in (b"par", b"pard"):
            token = b"{ }" if word == b"par" else b"{}"
        self._written.append(token)

    def _close(self) -> None:
        closed, self._group = self._group, self._outer.pop()
        if not closed.role:
            self._written.append(b"}")
            return
        content = b"".join(self._written[closed.start :])
        del self._written[closed.start :]
        if closed.role == b"atnauthor":
            self._author = b" by " + content
        elif closed.role == b"annotation":
            self._written.append(b"{[comment%b: {%b}]}" % (self._author, content))
        elif self._group.is_prose:
            self._margins[b"{%b}" % content] = None


def _escaped(text: str) -> bytes:
    """RTF's numbers are signed, and of 16 bits."""
    return b"{\\uc0%b}" % b"".join(b"\\u%d " % ((ord(each) ^ 0x8000) - 0x8000) for each in text)
