"""Adds what OCR reads to a page whose own text is missing or garbled."""

import re

from lookonly._core.errors import LookError
from lookonly._formats import ocr
from lookonly._formats.pdf.pages import GARBLED, MOSTLY_PICTURE, SCANNED
from lookonly._formats.pdf.picture import page_reading
from lookonly._fs import File
from lookonly._views.omissions import Omission
from lookonly._views.view import Content, LineList
from lookonly._worker import in_worker

_UNREAD = {each.what for each in (SCANNED, MOSTLY_PICTURE, GARBLED)}
_LEAST_REPEAT = 5  # letters and digits; fewer may be alike by chance


def with_ocr(content: Content, file: File, index: int) -> Content:
    """The page's own lines keep their numbers, to which its headings refer."""
    gap = next((each for each in content.omissions if each.what in _UNREAD), None)
    if gap is None:
        return content
    others = [each for each in content.omissions if each is not gap]
    if not ocr.is_installed():
        gap = gap._replace(what=f"{gap.what} OCR needs an extra ({ocr.INSTALL}).")
        return content._replace(omissions=[*others, gap])
    try:
        reading = ocr.cached((file.key, index), lambda: in_worker(page_reading, file, index))
    except LookError as error:
        if error.kind not in ("bad_format", "too_large"):
            raise
        return content._replace(notes=[*content.notes, f"OCR failed: {error.message}"])
    own = [line for _, line in content.lines.read()]
    known = _letters("".join(own))
    read = [
        line for line in reading.lines if len(_letters(line)) < _LEAST_REPEAT or _letters(line) not in known
    ]
    if not read:
        return content._replace(notes=[*content.notes, "OCR could read no further text."])
    mark = f"Text {f'from line {len(own) + 1} on ' if own else ''}was {ocr.MARK}."
    kept = [gap._replace(call="", unread="")] if gap.what == GARBLED.what else []
    omissions = [*others, *kept, Omission(mark, gap.call), *ocr.doubts(reading)]
    return Content(LineList(own + read), content.notes, mark, omissions)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()
