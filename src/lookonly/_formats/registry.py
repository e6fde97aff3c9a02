"""Says which format a file is. Content decides; the extension breaks ties.

A format's module is imported only when a file needs it. A binary format's module has
`view(file) -> View | None`, and a text format's has `view(text) -> View | None`; None passes the file on.
"""

import re
from importlib import import_module
from types import ModuleType

from lookonly._formats.binary import BinaryView
from lookonly._formats.plugins import plugin_view
from lookonly._fs import File
from lookonly._fs.compression import decompressed
from lookonly._fs.mail_headers import is_mail
from lookonly._text import Text, open_text
from lookonly._text.encoding import UTF8
from lookonly._views.view import TextView, View

_ZIP = b"PK\x03\x04"
_OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

# Each module whose signature the file starts with is asked in turn.
_BY_SIGNATURE: dict[str, tuple[bytes, ...]] = {
    "pdf": (b"%PDF-",),
    "image": (
        b"\x89PNG\r\n\x1a\n",
        b"\xff\xd8\xff",
        b"GIF87a",
        b"GIF89a",
        b"RIFF",
        b"BM",
        b"II*\0",
        b"MM\0*",
        b"II+\0",
        b"MM\0+",
    ),
    "spreadsheet": (_ZIP, _OLE),
    "slides": (_ZIP, _OLE),
    "document": (_ZIP, _OLE, b"{\\rtf1", b"{\\rtf0", b"{\\rtf\\"),
    "sqlite": (b"SQLite format 3\0",),
    "parquet": (b"PAR1", b"PARE"),
}
_SIGNATURES = tuple(magic for magics in _BY_SIGNATURE.values() for magic in magics)

CSV_SUFFIXES = (".csv", ".tsv", ".tab", ".psv")
_TEXT_SUFFIXES = {
    "code": ".py .pyi .pyw .js .mjs .cjs .jsx .ts .mts .cts .tsx .go .rs .java .c .h .cc .cpp .cxx .hh .hpp "
    ".hxx .cs .rb .rake .php .kt .kts .swift .sh .bash .zsh",
    "markdown": ".md .markdown .mdx",
    "rst": ".rst",
    "json": ".json .jsonc .geojson .har .map .webmanifest",
    "jsonl": ".jsonl .ndjson",
    "yaml": ".yaml .yml",
    "toml": ".toml",
    "xml": ".xml .xsd .xsl .xslt .svg .rss .atom .plist .pom .csproj .kml .gpx .wsdl .xaml",
    "csv": " ".join(CSV_SUFFIXES),
    "html": ".html .htm .xhtml",
}
_BY_SUFFIX = {suffix: module for module, suffixes in _TEXT_SUFFIXES.items() for suffix in suffixes.split()}

_NOTEBOOK_KEYS = (b"cells", b"metadata", b"nbformat", b"nbformat_minor")
_NOTEBOOK_SIGNS = (b'"nbformat"', b'"execution_count"', b'"cell_type": "markdown"', b'"cell_type":"markdown"')

# For text under any other extension, by how it opens in lower case. These modules also have
# `recognises(text) -> bool`, which looks closer.
_BY_OPENING = (
    ("html", (b"<!doctype html", b"<html")),
    ("xml", (b"<?xml",)),
    ("jsonl", (b"{",)),
    ("json", (b"{", b"[")),
    ("code", (b"#!",)),
    ("csv", (b"",)),
)

# A signature, a notebook's brace or the first field of an email.
_TELLING_OPENING = re.compile(b"|".join(map(re.escape, _SIGNATURES)) + rb"|[\xef\xbb\xbf\s]*+(?:{|[\w-]++:)")
_TELLING_SUFFIXES = (".pdf", ".eml", ".ipynb")


def view_of(file: File, mode: str = "auto", encoding: str | None = None) -> View:
    """Return the view that `read` shows in this mode. For an archive, see `as_folder` first."""
    if mode == "bytes":
        return BinaryView(file)
    file = decompressed(file)
    if mode == "text":
        text = open_text(file, encoding) or Text(file, UTF8)
        return exact if isinstance(exact := _text_view(text), TextView) else TextView(text)
    view = packed_view(file)
    if view is None:
        decoded = open_text(file, encoding)
        view = (_converted_view(decoded) or _text_view(decoded)) if decoded else BinaryView(file)
    return view.document() if mode == "document" else view


def packed_view(file: File) -> View | None:
    """Return the view of a file that a signature or a plug-in identifies."""
    view = plugin_view(file)
    if view is None and _is_late_pdf(file.name, file.head):
        view = _format("pdf").view(file)
    elif view is None and file.head.startswith(_SIGNATURES):
        for module, magics in _BY_SIGNATURE.items():
            if file.head.startswith(magics) and (view := _format(module).view(file)):
                break
    return view


def may_be_converted(name: str, head: bytes) -> bool:
    """Whether a built-in format could show this file as something other than its own lines."""
    # A search asks this of every file in a tree, so one quick look clears nearly all of them.
    if not (_TELLING_OPENING.match(head) or name.lower().endswith(_TELLING_SUFFIXES)):
        return False
    return head.startswith(_SIGNATURES) or _is_late_pdf(name, head) or bool(_converted_format(name, head))


def text_format(text: Text) -> str | None:
    """Name the module of this text's format, if it has one."""
    module = _BY_SUFFIX.get(text.file.suffix)
    if module is None:
        opening = text.file.head[:256].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").lower()
        candidates = (name for name, openings in _BY_OPENING if opening.startswith(openings))
        module = next((name for name in candidates if _format(name).recognises(text)), None)
    return module


def _is_late_pdf(name: str, head: bytes) -> bool:
    """A byte-order mark or a server's headers may come before the signature."""
    return name[-4:].lower() == ".pdf" and b"%PDF-" in head[:1024]


def _converted_format(name: str, head: bytes) -> str | None:
    """Name the module for a text that programs write and nobody edits, whatever its extension."""
    if is_mail(name, head):
        return "email"
    if name[-6:].lower() == ".ipynb":
        return "notebook"
    opening = head[:64].lstrip(b"\xef\xbb\xbf \t\r\n")
    if opening[:1] == b"{" and opening.partition(b'"')[2].partition(b'"')[0] in _NOTEBOOK_KEYS:
        return "notebook" if any(sign in head for sign in _NOTEBOOK_SIGNS) else None
    return None


def _converted_view(text: Text) -> View | None:
    module = _converted_format(text.file.name, text.file.head)
    return _format(module).view(text) if module else None


def _text_view(text: Text) -> View:
    module = text_format(text)
    return (_format(module).view(text) if module else None) or TextView(text)


def _format(module: str) -> ModuleType:
    return import_module("lookonly._formats." + {"jsonl": "json.lines"}.get(module, module))
