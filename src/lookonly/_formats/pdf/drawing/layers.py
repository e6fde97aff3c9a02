"""Finds the text in layers (optional content) that are switched off."""

import ctypes
import math
from collections.abc import Sequence
from typing import Any

import pypdfium2.raw as pdfium

from lookonly._formats.pdf import native
from lookonly._formats.pdf.drawing.graphics import Text
from lookonly._formats.pdf.geometry import area

_LAYER_MARK = "OC\0".encode("utf-16-le")
_MOST_LAYERS = 20
_SAMPLES = 3


def switched_off(page: Any, marked: Sequence[Text]) -> list[Text]:
    """PDFium obeys a layer's state but does not tell it, so draw a few of its texts and see."""
    layers: dict[tuple[str, ...], list[Text]] = {}
    for text in marked:
        if names := _layer_names(native.Handle(text.address)):
            layers.setdefault(names, []).append(text)
    hidden = []
    for texts in list(layers.values())[:_MOST_LAYERS]:
        samples = sorted(texts, key=lambda text: -area(text.box))[:_SAMPLES]
        if not any(_shows(page, text) for text in samples):
            hidden += texts
    return hidden


def _layer_names(drawn: native.Handle) -> tuple[str, ...]:
    count = native.count_marks(drawn)
    if count == 1 and native.content_id(drawn) >= 0:
        return ()  # The one mark is a tag's.
    names = []
    buffer, size = ctypes.create_string_buffer(256), ctypes.c_ulong()
    room = ctypes.c_ulong(len(buffer))
    for index in range(count):
        mark = native.mark_of(drawn, ctypes.c_ulong(index))
        if (
            native.mark_name(mark, buffer, room, ctypes.byref(size))
            and buffer.raw[: size.value] == _LAYER_MARK
        ):
            is_named = native.mark_parameter(mark, b"Name", buffer, room, ctypes.byref(size))
            names.append(buffer.raw[: size.value].hex() if is_named else "")
    return tuple(names)


def _shows(page: Any, text: Text) -> bool:
    drawn = ctypes.cast(text.address, pdfium.FPDF_PAGEOBJECT)
    with_it = _pixels(page, text)
    pdfium.FPDFPageObj_SetIsActive(drawn, False)
    try:
        return _pixels(page, text) != with_it
    finally:
        pdfium.FPDFPageObj_SetIsActive(drawn, True)


def _pixels(page: Any, text: Text) -> bytes:
    """Draw the part of the page that a text covers, at a pixel a point."""
    size = [min(math.ceil(side), 4000) for side in page.get_size()]
    corners = []
    for x, y in (text.box[:2], text.box[2:]):
        across, down = ctypes.c_int(), ctypes.c_int()
        pdfium.FPDF_PageToDevice(page, 0, 0, *size, 0, x, y, across, down)
        corners.append((min(max(across.value, 0), size[0]), min(max(down.value, 0), size[1])))
    (left, right), (top, bottom) = map(sorted, zip(*corners, strict=True))
    width, height = right - left + 1, bottom - top + 1
    bitmap = pdfium.FPDFBitmap_Create(width, height, 0)
    try:
        pdfium.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, 0xFFFFFFFF)
        pdfium.FPDF_RenderPageBitmap(bitmap, page, -left, -top, *size, 0, 0)
        return ctypes.string_at(pdfium.FPDFBitmap_GetBuffer(bitmap), 4 * width * height)
    finally:
        pdfium.FPDFBitmap_Destroy(bitmap)
