"""Takes back out the HTML that Outlook wraps in RTF, as [MS-OXRTFEX] describes."""

import codecs
import re
from itertools import groupby
from typing import NamedTuple

from lookonly._core.deadline import checkpoint

_TOKEN = re.compile(
    rb"(?s)\\'(?P<byte>[0-9a-fA-F]{2})|\\(?P<word>[a-zA-Z]+)(?P<number>-?\d{1,10})? ?"
    rb"|\\(?P<symbol>.)|(?P<text>[^\\{}\r\n]+)|\{(?P<optional>\s*\\\*(?!\\htmltag))?|\}"
)
_FONT = re.compile(rb"\\f(\d{1,9})(?!\d)[^;{}]{0,100}?\\fcharset(\d{1,3})")
_CODE_PAGE_OF_CHARSET = {128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258, 177: 1255}
_CODE_PAGE_OF_CHARSET |= {178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250}
_CODECS = {20127: "ascii", 20866: "koi8-r", 21866: "koi8-u", 51932: "euc-jp", 51949: "cp949", 52936: "hz"}
_CODECS |= {54936: "gb18030", 65001: "utf-8"} | dict.fromkeys((50220, 50221, 50222), "iso2022_jp_ext")
_CODECS |= {28590 + number: f"iso-8859-{number}" for number in range(1, 16)}
_NOT_TEXT = (b"fonttbl", b"colortbl", b"stylesheet", b"info", b"pict", b"pntext", b"listtext")
_CHARACTERS = {b"par": "\n", b"line": "\n", b"tab": "\t", b"~": "\xa0", b"_": "\u2011", b"bullet": "•"}
_CHARACTERS |= {b"lquote": "‘", b"rquote": "’", b"ldblquote": "“", b"rdblquote": "”", b"endash": "–"}
_CHARACTERS |= {b"emdash": "—", b"\n": "\n", b"\r": "\n"}
_UTF16 = "utf-16-le"


class _Group(NamedTuple):
    """The state that a pair of braces keeps to itself."""

    codec: str
    is_text: bool = True
    is_only_rtf: bool = False
    fallbacks: int = 1
    """How many characters follow a Unicode one, for readers that do not know it."""


def codec_of(code_page: int | None) -> str | None:
    """Return the codec for one of Windows' code pages, if there is one."""
    try:
        return codecs.lookup(_CODECS.get(code_page or 0, f"cp{code_page}")).name
    except LookupError:
        return None


def html_in(rtf: bytes) -> str:
    declared = re.search(rb"\\ansicpg(\d{1,5})", rtf[:1000])
    usual = codec_of(int(declared[1]) if declared else None) or "cp1252"
    fonts = {
        int(font): codec_of(_CODE_PAGE_OF_CHARSET.get(int(charset))) for font, charset in _FONT.findall(rtf)
    }
    pieces: list[tuple[str, bytes]] = []
    group, outer, to_skip = _Group(usual), [], 0
    for count, token in enumerate(_TOKEN.finditer(rtf)):
        if not count % 10_000:
            checkpoint("reading")
        word, number, piece = token["word"] or token["symbol"], int(token["number"] or 1), None
        if token[0].startswith(b"{"):
            outer.append(group)
            group = group._replace(is_text=group.is_text and not token["optional"])
        elif token[0] == b"}":
            group, to_skip = outer.pop() if outer else group, 0
        elif word in (None, b"\\", b"{", b"}"):
            data = bytes.fromhex(token["byte"].decode()) if token["byte"] else token["text"] or word
            piece, to_skip = (group.codec, data[to_skip:]), max(to_skip - len(data), 0)
        elif word == b"u":
            piece, to_skip = (_UTF16, (number & 0xFFFF).to_bytes(2, "little")), group.fallbacks
        elif word in _CHARACTERS:
            piece = _UTF16, _CHARACTERS[word].encode(_UTF16)
        elif word == b"htmltag":
            group = group._replace(codec=usual, is_only_rtf=False)
        elif word == b"htmlrtf":
            group = group._replace(is_only_rtf=number != 0)
        elif word == b"f":
            group = group._replace(codec=fonts.get(number) or usual)
        elif word == b"uc":
            group = group._replace(fallbacks=max(number, 0))
        elif word in _NOT_TEXT:
            group = group._replace(is_text=False)
        if piece and piece[1] and group.is_text and not group.is_only_rtf:
            pieces.append(piece)
    # One character may be spelled by several tokens in a row.
    runs = groupby(pieces, lambda piece: piece[0])
    return "".join(b"".join(data for _, data in run).decode(codec, "replace") for codec, run in runs)
