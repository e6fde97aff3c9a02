"""Opens a PDF with PDFium, and reads or draws a page. Runs in the worker."""

import ctypes
import re
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any

from lookonly._core.cache import CACHE
from lookonly._core.errors import LookError
from lookonly._core.limits import MB
from lookonly._core.wording import shortened
from lookonly._formats.pdf.bookmarks import Bookmark
from lookonly._fs import File
from lookonly._views.batches import Leaf
from lookonly._views.markup import one_line
from lookonly._views.symbol_fonts import with_guesses

Catalogue = tuple[str, list[Bookmark], list[str]]
"""The title and author, the bookmarks, and the names of attached files."""

SCANNED = "This page has no text: it is a scan or a drawing."
_MOSTLY_PICTURE = "Most of this page is a picture, whose text is not shown."
_GARBLED = "This page's fonts do not say which characters they draw, so its text is unreliable."
BETTER_SEEN = (SCANNED, _MOSTLY_PICTURE, _GARBLED)

_READ_WHOLE_BYTES = MB
# An open document holds a descriptor, and every font and object that it has parsed.
_OPEN_DOCUMENT_BYTES = 8 * MB
_FEW_CHARACTERS = 400
_DEEPEST_BOOKMARK = 64
_TOP_MARGIN = 0.05  # of a page's height; text may lie above a point that is lower


def summary(file: File) -> tuple[int, list[str]]:
    """Return the number of pages, and what the header should say."""
    import pypdfium2.raw as pdfium

    document = _open(file)
    facts = []
    if b"%%EOF" not in file.read_at(max(file.size - 4096, 0), 4096):
        facts.append("its end is missing, so pages may be incomplete")
    if document.get_formtype() == pdfium.FORMTYPE_XFA_FULL:
        facts.append("an XFA form, whose content is not shown")
    if attached := document.count_attachments():
        facts.append(f"{attached} attached, not shown")
    return len(document), facts


def catalogue(file: File) -> Catalogue:
    import pypdfium2.raw as pdfium

    document = _open(file)
    about = "; ".join(
        f"{key.lower()}: {shortened(value, 200)}"
        for key in ("Title", "Author", "Subject")
        if (value := one_line(wide_text(pdfium.FPDF_GetMetaText, document, key.encode())))
    )
    attached = (pdfium.FPDFDoc_GetAttachment(document, at) for at in range(document.count_attachments()))
    names = [one_line(wide_text(pdfium.FPDFAttachment_GetName, each)) for each in attached]
    return about, list(_bookmarks(document)), names


def page_text(file: File, index: int) -> Leaf:
    import pypdfium2
    import pypdfium2.raw as pdfium

    from lookonly._formats.pdf.annotations import annotation_lines
    from lookonly._formats.pdf.words import page_lines

    document = _open(file)
    try:
        page = document[index]
    except pypdfium2.PdfiumError:
        return [], ["This page is damaged, and cannot be read."]
    with closing(page), closing(page.get_textpage()) as characters:
        lines = page_lines(characters.raw)
        text = "\n".join(lines)
        notes = _remarks(page, text)
        if _GARBLED not in notes and not text.isascii():
            lines = [with_guesses(line) for line in lines]
        lines += annotation_lines(document, page, text)
    label = one_line(wide_text(pdfium.FPDF_GetPageLabel, document, index))
    return lines, notes if label in ("", str(index + 1)) else [f"numbered {label} in print", *notes]


def page_picture(file: File, index: int) -> tuple[bytes, str]:
    from lookonly._formats.image.encoding import LONGEST_SIDE, encoded

    with closing(_open(file)[index]) as page:
        # Half a pixel short, since PDFium rounds a size up.
        scale = (LONGEST_SIDE - 0.5) / max(page.get_size())
        return encoded(page.render(scale=scale, rev_byteorder=True).to_pil(), is_photo=False)[:2]


def wide_text(getter: Callable[..., int], *arguments: object) -> str:
    """Call one of PDFium's functions that fill a buffer with UTF-16."""
    size = getter(*arguments, None, 0)
    if size <= 2:
        return ""
    buffer = (ctypes.c_ushort * (size // 2))()
    getter(*arguments, buffer, size)
    return bytes(buffer)[:-2].decode("utf-16-le", "replace")


def _open(file: File) -> Any:
    return CACHE.get((file.key, "open PDF"), lambda: _load(file), lambda _: _OPEN_DOCUMENT_BYTES)


def _load(file: File) -> Any:
    import pypdfium2
    import pypdfium2.raw as pdfium

    is_read_whole = file.fd is None or file.size <= _READ_WHOLE_BYTES
    try:
        document = pypdfium2.PdfDocument(file.read_all() if is_read_whole else file.stream())
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            cause = "is an encrypted PDF. Ask for a copy without a password."
        elif error.err_code == pdfium.FPDF_ERR_SUCCESS:
            cause = "is a PDF with no pages."
        else:
            cause = 'is a truncated or corrupt PDF. Get a new copy; mode="bytes" shows what is there.'
        raise LookError("bad_format", f"{file.path} {cause}") from None
    if document.get_formtype() != pdfium.FORMTYPE_NONE:
        document.init_forms()
    return document


def _remarks(page: Any, text: str) -> list[str]:
    import pypdfium2.raw as pdfium

    if not text:
        return [SCANNED if pdfium.FPDFPage_CountObjects(page) > 0 else "This page is blank."]
    if not text.isascii() and len(re.findall("[\ufffd\ue000-\uf8ff]", text)) > len(text) / 4:
        return [_GARBLED]
    if len(text) < _FEW_CHARACTERS:
        bounds = (each.get_bounds() for each in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE], max_depth=3))
        covered = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
        if covered > page.get_width() * page.get_height() / 3:
            return [_MOSTLY_PICTURE]
    return []


def _bookmarks(document: Any) -> Iterator[Bookmark]:
    """One that leads nowhere only groups others, so it begins where the next does."""
    import pypdfium2.raw as pdfium

    waiting: list[tuple[int, str]] = []
    for entry in document.get_toc(max_depth=_DEEPEST_BOOKMARK):
        waiting.append((entry.level + 1, wide_text(pdfium.FPDFBookmark_GetTitle, entry)))
        destination = entry.get_dest()
        index = destination.get_index() if destination else None
        if index is not None and index < len(document):
            is_at_top = _is_at_top(destination, document, index)
            yield from ((level, title, index + 1, is_at_top) for level, title in waiting)
            waiting.clear()


def _is_at_top(destination: Any, document: Any, index: int) -> bool:
    import pypdfium2.raw as pdfium

    mode, position = destination.get_view()
    size = pdfium.FS_SIZEF()
    if mode != pdfium.PDFDEST_VIEW_XYZ or not pdfium.FPDF_GetPageSizeByIndexF(document, index, size):
        return False
    return bool(len(position) > 1 and position[1] >= size.height * (1 - _TOP_MARGIN))
