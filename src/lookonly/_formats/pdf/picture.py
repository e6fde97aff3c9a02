"""Draws a page, to be looked at or read by OCR. Runs in the worker."""

from contextlib import closing
from math import ceil

from lookonly._formats import ocr
from lookonly._formats.image import LONGEST_SIDE, encoded
from lookonly._fs import File
from lookonly._views.regions import Box, Region

_MOST_ZOOM = 8
_OCR_SCALE = 200 / 72  # pixels to a point


def page_picture(file: File, index: int, region: Region | None) -> tuple[bytes, str, tuple[int, int], Box]:
    """Return the bytes, their media type, the size of the whole page's picture, and the box shown."""
    from lookonly._formats.pdf.document import open_document

    with closing(open_document(file)[index]) as page:
        # Half a pixel short, since PDFium rounds a size up.
        scale = (LONGEST_SIDE - 0.5) / max(page.get_size())
        width, height = (ceil(side * scale) for side in page.get_size())
        left, top, right, bottom = box = region.within((width, height)) if region else (0, 0, width, height)
        zoom = min(LONGEST_SIDE / max(right - left, bottom - top), _MOST_ZOOM)
        margins = [margin / scale for margin in (left, height - bottom, width - right, top)]
        drawn = page.render(scale=scale * zoom, crop=margins, rev_byteorder=True).to_pil()
        return *encoded(drawn, is_photo=False)[:2], (width, height), box


def page_reading(file: File, index: int) -> ocr.Reading:
    from lookonly._formats.pdf.document import open_document

    with closing(open_document(file)[index]) as page:
        # A scanner may give a page any size, so its pixels are kept within bounds at both ends.
        longest = max(page.get_size())
        pixels = min(max(longest * _OCR_SCALE, LONGEST_SIDE), ocr.LONGEST_SIDE)
        drawn = page.render(scale=pixels / longest, rev_byteorder=True).to_pil().convert("RGB")
    return ocr.read_picture(drawn)
