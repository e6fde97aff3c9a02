"""What lies on top of a page's text: form fields, comments and links. Runs in the worker."""

import ctypes
from collections.abc import Iterator
from typing import Any

import pypdfium2.raw as pdfium

from lookonly._formats.pdf.geometry import Box
from lookonly._formats.pdf.native import wide_text
from lookonly._views import markup

_TICKED = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)


def annotation_lines(document: Any, page: Any, text: str) -> list[str]:
    """Return a line for each annotation that says something that the page's `text` does not."""
    lines = [line for annotation in _annotations(page) for line in _described(document, annotation, text)]
    # A link or field may be drawn in several places.
    return list(dict.fromkeys(lines))


def struck_out(page: Any) -> Iterator[Box]:
    """Yield the lines that a reviewer drew through text."""
    quad = pdfium.FS_QUADPOINTSF()
    for annotation in _annotations(page):
        if pdfium.FPDFAnnot_GetSubtype(annotation) == pdfium.FPDF_ANNOT_STRIKEOUT:
            for index in range(pdfium.FPDFAnnot_CountAttachmentPoints(annotation)):
                pdfium.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
                xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
                if abs(quad.x2 - quad.x1) > abs(quad.y2 - quad.y1):
                    yield min(xs), sum(ys) / 4, max(xs), sum(ys) / 4
                else:
                    yield sum(xs) / 4, min(ys), sum(xs) / 4, max(ys)


def _annotations(page: Any) -> Iterator[Any]:
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        try:
            yield annotation
        finally:
            pdfium.FPDFPage_CloseAnnot(annotation)


def _described(document: Any, annotation: Any, text: str) -> Iterator[str]:
    kind = pdfium.FPDFAnnot_GetSubtype(annotation)
    if kind == pdfium.FPDF_ANNOT_WIDGET:
        yield from _field(document.formenv, annotation)
    elif kind == pdfium.FPDF_ANNOT_LINK:
        address = _address(document, annotation)
        if address.removeprefix("mailto:").rstrip("/") not in text:
            yield f"[link: {address}]"
    elif kind != pdfium.FPDF_ANNOT_POPUP and (remark := _entry(annotation, b"Contents")):
        yield markup.comment(_entry(annotation, b"T"), remark)


def _field(form: Any, widget: Any) -> Iterator[str]:
    kind = pdfium.FPDFAnnot_GetFormFieldType(form, widget) if form else -1
    if kind == pdfium.FPDF_FORMFIELD_PUSHBUTTON:
        return
    if kind < 0:
        name, label, value = (_entry(widget, key) for key in (b"T", b"TU", b"V"))
    else:
        name = wide_text(pdfium.FPDFAnnot_GetFormFieldName, form, widget)
        label = wide_text(pdfium.FPDFAnnot_GetFormFieldAlternateName, form, widget)
        value = wide_text(pdfium.FPDFAnnot_GetFormFieldValue, form, widget)
    if kind in _TICKED:
        value = "not ticked" if value in ("", "Off") else f"ticked ({value})"
    if name or value:
        named = f"{name} ({label})" if label and label != name else name
        yield markup.one_line(f"[field {named}: {value.strip() or 'empty'}]")


def _address(document: Any, annotation: Any) -> str:
    action = pdfium.FPDFLink_GetAction(pdfium.FPDFAnnot_GetLink(annotation))
    size = pdfium.FPDFAction_GetURIPath(document, action, None, 0) if action else 0
    if not size:
        return ""
    buffer = ctypes.create_string_buffer(size)
    pdfium.FPDFAction_GetURIPath(document, action, buffer, size)
    return markup.one_line(buffer.value.decode(errors="replace"))


def _entry(annotation: Any, key: bytes) -> str:
    return wide_text(pdfium.FPDFAnnot_GetStringValue, annotation, key).strip()
