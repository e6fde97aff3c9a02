"""Calls into PDFium, cheap enough to make for every word and object of a page."""

import ctypes
from collections.abc import Callable
from typing import Any

import pypdfium2.raw as pdfium


class Handle(ctypes.c_void_p):
    """A pointer that ctypes passes on as it is. A plain `c_void_p` result would become an int."""


def _unchecked(function: Any, result: Any = ctypes.c_int) -> Callable[..., Any]:
    """The same C function, without checking arguments or releasing the GIL, which cost more than it does."""
    bare = ctypes.PYFUNCTYPE(result)(ctypes.cast(function, ctypes.c_void_p).value or 0)
    bare.argtypes = None  # type: ignore[assignment]
    return bare


char_code = _unchecked(pdfium.FPDFText_GetUnicode)
char_origin = _unchecked(pdfium.FPDFText_GetCharOrigin)
char_box = _unchecked(pdfium.FPDFText_GetLooseCharBox)
char_matrix = _unchecked(pdfium.FPDFText_GetMatrix)
font_size = _unchecked(pdfium.FPDFText_GetFontSize, ctypes.c_double)
char_owner = _unchecked(pdfium.FPDFText_GetTextObject, ctypes.c_void_p)
count_runs = _unchecked(pdfium.FPDFText_CountRects)

page_object = _unchecked(pdfium.FPDFPage_GetObject, Handle)
form_object = _unchecked(pdfium.FPDFFormObj_GetObject, Handle)
count_form_objects = _unchecked(pdfium.FPDFFormObj_CountObjects)
object_type = _unchecked(pdfium.FPDFPageObj_GetType)
object_bounds = _unchecked(pdfium.FPDFPageObj_GetBounds)
object_matrix = _unchecked(pdfium.FPDFPageObj_GetMatrix)
fill_colour = _unchecked(pdfium.FPDFPageObj_GetFillColor)
is_transparent = _unchecked(pdfium.FPDFPageObj_HasTransparency)
render_mode = _unchecked(pdfium.FPDFTextObj_GetTextRenderMode)
content_id = _unchecked(pdfium.FPDFPageObj_GetMarkedContentID)
count_marks = _unchecked(pdfium.FPDFPageObj_CountMarks)
mark_of = _unchecked(pdfium.FPDFPageObj_GetMark, Handle)
mark_name = _unchecked(pdfium.FPDFPageObjMark_GetName)
mark_parameter = _unchecked(pdfium.FPDFPageObjMark_GetParamStringValue)

draw_mode = _unchecked(pdfium.FPDFPath_GetDrawMode)
count_segments = _unchecked(pdfium.FPDFPath_CountSegments)
path_segment = _unchecked(pdfium.FPDFPath_GetPathSegment, Handle)
segment_point = _unchecked(pdfium.FPDFPathSegment_GetPoint)
segment_type = _unchecked(pdfium.FPDFPathSegment_GetType)

clip_of = _unchecked(pdfium.FPDFPageObj_GetClipPath, Handle)
count_clip_paths = _unchecked(pdfium.FPDFClipPath_CountPaths)
count_clip_segments = _unchecked(pdfium.FPDFClipPath_CountPathSegments)
clip_segment = _unchecked(pdfium.FPDFClipPath_GetPathSegment, Handle)


def pointer(raw: Any) -> Any:
    """Return one of pypdfium2's pointers in the form that ctypes passes fastest."""
    return ctypes.byref(raw.contents)


def slots(kind: Any, count: int) -> tuple[Any, list[Any]]:
    """Return a view of an array and a pointer to each item, for a function that has several results."""
    array = (kind * count)()
    pointers = [ctypes.byref(array, at * ctypes.sizeof(kind)) for at in range(count)]
    return memoryview(array).cast("B").cast(kind._type_), pointers


def wide_text(getter: Callable[..., int], *arguments: object) -> str:
    """Call one of PDFium's functions that fill a buffer with UTF-16."""
    size = getter(*arguments, None, 0)
    if size <= 2:
        return ""
    buffer = (ctypes.c_ushort * (size // 2))()
    getter(*arguments, buffer, size)
    return bytes(buffer)[:-2].decode("utf-16-le", "replace")
