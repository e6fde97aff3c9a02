"""Opens a PDF with PDFium, and reads what it says of itself. Runs in the worker."""

from collections.abc import Iterator
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from lookonly._core.cache import CACHE
from lookonly._core.errors import LookError
from lookonly._core.limits import MB
from lookonly._core.wording import shortened
from lookonly._formats.pdf.native import wide_text
from lookonly._formats.pdf.parts import Catalogue, Mark, Summary
from lookonly._fs import File
from lookonly._views.markup import one_line

_READ_WHOLE_BYTES = MB
# An open document holds a descriptor, and every font and object that it has parsed.
_OPEN_DOCUMENT_BYTES = 8 * MB
_DEEPEST_BOOKMARK = 64
_TOP_MARGIN = 0.05  # of a page's height; text may lie above a point that is lower


def open_document(file: File) -> Any:
    return CACHE.get((file.key, "open PDF"), lambda: _load(file), lambda _: _OPEN_DOCUMENT_BYTES)


def summary(file: File) -> Summary:
    document = open_document(file)
    is_cut = b"%%EOF" not in file.read_at(max(file.size - 4096, 0), 4096)
    return Summary(
        len(document),
        is_cut,
        document.get_formtype() == pdfium.FORMTYPE_XFA_FULL,
        document.count_attachments(),
    )


def page_label(document: Any, index: int) -> str:
    return one_line(wide_text(pdfium.FPDF_GetPageLabel, document, index))


def catalogue(file: File) -> Catalogue:
    document = open_document(file)
    about = "; ".join(
        f"{key.lower()}: {shortened(value, 200)}"
        for key in ("Title", "Author", "Subject")
        if (value := one_line(wide_text(pdfium.FPDF_GetMetaText, document, key.encode())))
    )
    attached = (pdfium.FPDFDoc_GetAttachment(document, at) for at in range(document.count_attachments()))
    names = [one_line(wide_text(pdfium.FPDFAttachment_GetName, each)) for each in attached]
    return Catalogue(about, list(_bookmarks(document)), names)


def _load(file: File) -> Any:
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


def _bookmarks(document: Any) -> Iterator[Mark]:
    """One that leads nowhere only groups others, so it begins where the next does."""
    waiting: list[tuple[int, str]] = []
    for entry in document.get_toc(max_depth=_DEEPEST_BOOKMARK):
        waiting.append((entry.level + 1, wide_text(pdfium.FPDFBookmark_GetTitle, entry)))
        destination = entry.get_dest()
        index = destination.get_index() if destination else None
        if index is not None and index < len(document):
            is_at_top = _is_at_top(destination, document, index)
            yield from (Mark(level, title, index + 1, 0, is_at_top) for level, title in waiting)
            waiting.clear()


def _is_at_top(destination: Any, document: Any, index: int) -> bool:
    mode, position = destination.get_view()
    size = pdfium.FS_SIZEF()
    if mode != pdfium.PDFDEST_VIEW_XYZ or not pdfium.FPDF_GetPageSizeByIndexF(document, index, size):
        return False
    return bool(len(position) > 1 and position[1] >= size.height * (1 - _TOP_MARGIN))
