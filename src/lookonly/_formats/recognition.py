"""Says which format a file is. Content decides; the extension breaks ties.

A format's module is imported only when a file needs it.
"""

import io
import re
from functools import cache
from importlib import import_module
from types import ModuleType

from lookonly._core.errors import LookError
from lookonly._formats.binary import BinaryView
from lookonly._formats.plain import PlainView
from lookonly._formats.plugins import installed_formats, plugin_for, plugin_view
from lookonly._formats.registry import FORMATS, UNKNOWN, by_suffix, suffixes_of
from lookonly._fs import File
from lookonly._fs.compression import decompressed
from lookonly._fs.mail_headers import is_mail, is_mailbox, is_outlook
from lookonly._text import Text, open_text
from lookonly._text.encoding import UTF8
from lookonly._views.spec import FormatSpec
from lookonly._views.view import TextView, View

_SIGNED = [spec for spec in FORMATS if spec.module and spec.signatures]
_SIGNATURES = {
    offset: tuple(magic for spec in _SIGNED if spec.offset == offset for magic in spec.signatures)
    for offset in {spec.offset for spec in _SIGNED}
}
_OPENED = [spec for spec in FORMATS if spec.openings]
_NOTEBOOK_KEYS = (b"cells", b"metadata", b"nbformat", b"nbformat_minor")
_NOTEBOOK_SIGNS = (b'"nbformat"', b'"execution_count"', b'"cell_type": "markdown"', b'"cell_type":"markdown"')

# A notebook's brace, or the first line of an email or mailbox.
_TELLING_OPENING = rb"[\xef\xbb\xbf\s]*+(?:{|[\w-]++:|From )"
_TELLING_SUFFIXES = tuple(
    suffix
    for spec in FORMATS
    if spec.converts or spec.name in ("PDF", "pickle")  # an old pickle is text
    for suffix in spec.suffixes.split()
)
_PICTURE_SUFFIXES = suffixes_of("image")
_DOCUMENT_SUFFIXES = suffixes_of("pdf", "document", "slides", "spreadsheet")


def view_of(file: File, mode: str = "auto", encoding: str | None = None) -> View:
    """Return the view that `read` shows in this mode. For an archive, see `opening.view_or_archive`."""
    if mode == "bytes":
        return BinaryView(file, is_asked_for=True)
    file = decompressed(file)
    if mode == "text":
        if is_outlook(file):
            from lookonly._fs.mail import mime_of

            file = mime_of(file)
        text = open_text(file, encoding) or Text(file, UTF8)
        return exact if isinstance(exact := _text_view(text), TextView) else TextView(text)
    view = packed_view(file)
    if view is None:
        decoded = open_text(file, encoding)
        view = (_converted_view(decoded) or _text_view(decoded)) if decoded else BinaryView(file)
    return view.document() if mode == "document" else view.formulas() if mode == "formulas" else view


def queried_view(file: File, encoding: str | None = None) -> View:
    """Return the view whose tables SQL reads. Text in which its format finds none is plain text."""
    view = view_of(file, encoding=encoding)
    return PlainView(view.text) if isinstance(view, TextView) and not view.tables() else view


def packed_view(file: File) -> View | None:
    """Return the view of a file that a signature or a plug-in identifies."""
    views = (_format(module).view(file) for module in _signed_modules(file.name, file.head))
    return plugin_view(file) or next(filter(None, views), None)


def may_be_converted(name: str, data: bytes) -> bool:
    """Whether any format could show a small file as something other than its own lines."""
    try:
        if installed_formats() and plugin_for(lambda: io.BytesIO(data), name, name):
            return True
    except LookError:
        return True  # opening the file reports it
    # A search asks this of every file in a tree, so one quick look clears nearly all of them.
    if not (_telling_opening().match(data) or name.lower().endswith(_TELLING_SUFFIXES)):
        return False
    return bool(_signed_modules(name, data) or _converted_format(name, data) or is_mailbox(name, data))


def plugin_names() -> list[str]:
    return sorted(plugin.name for plugin in installed_formats())


def is_document(name: str) -> bool:
    """Whether a file of this name would be converted whole, or page by page, in the worker."""
    return name.lower().endswith(_DOCUMENT_SUFFIXES)


def needs_ocr(name: str) -> bool:
    """Whether a file of this name would be read by OCR, which is slow."""
    if not name.lower().endswith(_PICTURE_SUFFIXES):
        return False
    from lookonly._formats import ocr

    return ocr.is_installed()


def text_format(text: Text) -> FormatSpec:
    """Return the format of a text that is shown as its lines, or `UNKNOWN`."""
    named = by_suffix(text.file.name)
    if named.module and not (named.signatures or named.converts):
        return named
    opening = text.file.head[:256].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").lower()
    for spec in _OPENED:
        is_allowed = not spec.loose_suffixes or text.file.suffix in spec.loose_suffixes.split()
        if is_allowed and opening.startswith(spec.openings) and _format(spec.module).recognises(text):
            return spec
    return UNKNOWN


@cache
def _telling_opening() -> re.Pattern[bytes]:
    signatures = {b"." * spec.offset + re.escape(magic) for spec in _SIGNED for magic in spec.signatures}
    return re.compile(b"|".join([*signatures, _TELLING_OPENING]), re.DOTALL)


def _signed_modules(name: str, head: bytes) -> list[str | None]:
    # A byte-order mark or a server's headers may come before the signature of a PDF.
    named = by_suffix(name)
    if named.name == "PDF" and b"%PDF-" in head[:1024]:
        return ["pdf"]
    is_signed = any(head.startswith(signatures, offset) for offset, signatures in _SIGNATURES.items())
    signed = list(dict.fromkeys(spec.module for spec in _SIGNED if spec.signs(head))) if is_signed else []
    return [named.module] if named.by_name and not signed else signed


def _converted_format(name: str, head: bytes) -> str | None:
    """Name the module for a text that programs write and nobody edits, whatever its extension."""
    if is_mail(name, head):
        return "email"
    if by_suffix(name).module == "notebook":
        return "notebook"
    opening = head[:64].lstrip(b"\xef\xbb\xbf \t\r\n")
    if opening[:1] == b"{" and opening.partition(b'"')[2].partition(b'"')[0] in _NOTEBOOK_KEYS:
        return "notebook" if any(sign in head for sign in _NOTEBOOK_SIGNS) else None
    return None


def _converted_view(text: Text) -> View | None:
    module = _converted_format(text.file.name, text.file.head)
    return _format(module).view(text) if module else None


def _text_view(text: Text) -> View:
    module = text_format(text).module
    return (_format(module).view(text) if module else None) or PlainView(text)


def _format(module: str | None) -> ModuleType:
    return import_module(f"lookonly._formats.{module}")
