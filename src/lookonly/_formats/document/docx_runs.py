"""Rewrites as plain text what anydoc would leave out of a DOCX paragraph, or misread."""

import re
from collections.abc import Callable
from html import escape, unescape

from lookonly._formats.document.draft import RAISED
from lookonly._views.symbol_fonts import as_drawn

_ITS_TEXT = rb"(?:\s*<w:[^<>]*/>)*\s*</w:rPr>\s*(?:<w:last\w+ ?/>\s*)?<w:t(?: [^<>]*)?>)([^<]+)"
_TEXTS = re.compile(rb"<w:t(?: [^<>]*)?>([^<]*)")


def with_plain_runs(xml: bytes) -> bytes:
    for pattern, rewrite in _REWRITES:
        xml = pattern.sub(rewrite, xml)
    return xml


def text_element(text: str) -> bytes:
    return b'<w:t xml:space="preserve">%b</w:t>' % escape(text).encode(errors="replace")


def _symbol(tag: re.Match[bytes]) -> bytes:
    code = re.search(rb'w:char="([0-9a-fA-F]{2,4})"', tag[0])
    character = chr(int(code[1], 16)) if code else ""
    return text_element(as_drawn(character, "".join(_values(tag[0], b"w:font"))))


def _symbol_run(run: re.Match[bytes]) -> bytes:
    return run[1] + escape(as_drawn(_decoded(run[3]), run[2].decode())).encode()


def _form_field(field: re.Match[bytes]) -> bytes:
    """A tick box or drop-down list keeps its state in its settings, and has no text."""
    settings = field[0]
    if b"<w:checkBox" in settings:
        states = re.findall(rb"<w:(?:default|checked)\b([^<>]*)>", settings)
        is_ticked = bool(states) and not re.search(rb'"(?:0|false|off)"', states[-1])
        return text_element("[x]" if is_ticked else "[ ]") + settings
    entries = _values(settings, b"<w:listEntry w:val")
    chosen = [*_values(settings, b"<w:result w:val"), *_values(settings, b"<w:default w:val"), "0"][0]
    shown = {str(index): entry for index, entry in enumerate(entries)}.get(chosen)
    return text_element(shown) + settings if shown else settings


def _ruby(ruby: re.Match[bytes]) -> bytes:
    """A word with its pronunciation printed above it."""
    above, _, base = ruby[0].partition(b"<w:rubyBase")
    word, sound = (_decoded(b"".join(_TEXTS.findall(each))) for each in (base, above))
    return text_element(f"{word}({sound})")


def _values(xml: bytes, name: bytes) -> list[str]:
    return [_decoded(value) for value in re.findall(name + rb'="([^"<]*)"', xml)]


def _decoded(text: bytes) -> str:
    return unescape(text.decode(errors="replace"))


_REWRITES: tuple[tuple[re.Pattern[bytes], Callable[[re.Match[bytes]], bytes]], ...] = (
    (re.compile(rb"<w:noBreakHyphen ?/>"), lambda _: text_element("-")),
    (re.compile(rb'(<w:rFonts [^<>]*?w:ascii="(Symbol|Wingdings)"[^<>]*/>' + _ITS_TEXT), _symbol_run),
    (re.compile(rb"<w:sym [^<>]*/>"), _symbol),
    (re.compile(rb"(?s)<w:fldChar [^<>]*>\s*<w:ffData>.{0,20000}?</w:ffData>"), _form_field),
    (re.compile(rb"(?s)<w:ruby>.{0,20000}?</w:ruby>"), _ruby),
    (
        re.compile(rb'(<w:vertAlign w:val="superscript" ?/>' + _ITS_TEXT),
        lambda run: run[1] + RAISED[0].encode() + run[2] + RAISED[1].encode(),
    ),
)
