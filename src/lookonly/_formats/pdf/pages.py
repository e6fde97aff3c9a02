"""What the view asks of the worker. PDFium is imported there only, so each function imports what it uses."""

import re
from collections.abc import Iterator
from contextlib import closing
from typing import TYPE_CHECKING

from lookonly._formats.pdf.geometry import area, intersection
from lookonly._formats.pdf.headings import NO_TYPE, PageType
from lookonly._formats.pdf.parts import Catalogue, Summary
from lookonly._fs import File
from lookonly._views.batches import Leaf, without_collections
from lookonly._views.omissions import Omission
from lookonly._views.symbol_fonts import with_guesses

if TYPE_CHECKING:
    from lookonly._formats.pdf.content import PageContent

SCANNED = Omission("This page has no text: it is a scan or a drawing.", unread="scanned text")
MOSTLY_PICTURE = Omission("Most of this page is a picture, whose text is not read.", unread="scanned text")
OCR_LAYER = Omission(
    "This page is a scan. Its text is the file's own invisible OCR layer, which may be wrong."
)
GARBLED = Omission(
    "This page's fonts do not say which characters they draw, so its text is unreliable.",
    unread="garbled text",
)
UNNAMED_LETTERS = Omission(
    "A font does not say which letters it draws where \ufffd stands.", unread="unnamed letters"
)
BETTER_SEEN = (SCANNED, MOSTLY_PICTURE, OCR_LAYER, GARBLED, UNNAMED_LETTERS)
_DAMAGED = Omission("This page is damaged, and cannot be read.", unread="a damaged page")

_FEW_CHARACTERS = 400
_OUTLINED_LETTERS = 300  # paths, on a page whose text was turned into curves
_UNNAMED_IN_WORD = re.compile(r"\ufffd(?:[^\W\d]{2}|(?<=[^\W\d]{3}.))")


def summary(file: File) -> Summary:
    from lookonly._formats.pdf import document

    return document.summary(file)


def catalogue(file: File) -> Catalogue:
    from lookonly._formats.pdf import document

    return document.catalogue(file)


def page_text(file: File, index: int) -> Leaf:
    return _read(file, index, with_type=False)[0]


def pages_with_type(file: File, indexes: range) -> list[tuple[Leaf, PageType]]:
    """Return each page's text, and the lines that may be its headings."""
    with without_collections():
        return [_read(file, index, with_type=True) for index in indexes]


def _read(file: File, index: int, with_type: bool) -> tuple[Leaf, PageType]:
    import pypdfium2

    from lookonly._formats.pdf.annotations import annotation_lines
    from lookonly._formats.pdf.content import PageContent
    from lookonly._formats.pdf.document import open_document, page_label
    from lookonly._formats.pdf.typography import page_type

    document = open_document(file)
    try:
        page = document[index]
    except pypdfium2.PdfiumError:
        return ([], [_DAMAGED]), NO_TYPE
    with closing(page), closing(page.get_textpage()) as characters:
        content = PageContent(page, characters, document.is_tagged())
        lines, text = content.lines, "\n".join(content.lines)
        notes = list(_remarks(content))
        if GARBLED not in notes and not text.isascii():
            lines = [with_guesses(line) for line in lines]
        lines = lines + annotation_lines(document, page, text)
        if (label := page_label(document, index)) not in ("", str(index + 1)):
            notes.insert(0, f"numbered {label} in print")
        return (lines, notes), page_type(content) if with_type and GARBLED not in notes else NO_TYPE


def _remarks(content: "PageContent") -> Iterator[str | Omission]:
    graphics, text = content.graphics, content.characters.text
    count = len(text) - text.count(" ") - text.count("\n") - text.count("\r")
    if not count:
        is_drawn_on = graphics.pictures or graphics.shapes or graphics.lines or graphics.fills
        yield SCANNED if is_drawn_on or (graphics.count and not content.lines) else "This page is blank."
    elif content.unseen.has_ocr_layer:
        yield OCR_LAYER
    elif _is_mostly_picture(content, count):
        yield MOSTLY_PICTURE
    if not text.isascii() and len(re.findall("[\ufffd\ue000-\uf8ff]", text)) > len(text) / 4:
        yield GARBLED
    elif "\ufffd" in text and _UNNAMED_IN_WORD.search(text):
        yield UNNAMED_LETTERS


def _is_mostly_picture(content: "PageContent", characters: int) -> bool:
    graphics, page = content.graphics, max(area(content.box), 1)
    if characters < _FEW_CHARACTERS and graphics.count - len(graphics.texts) > _OUTLINED_LETTERS + characters:
        return True
    pictured = sum(area(intersection(box, content.box)) for _, box in graphics.pictures) / page
    if pictured < 1 / 3 or characters < _FEW_CHARACTERS:
        return pictured >= 1 / 3
    # A court's or an archive's stamp can be long, but it takes little room.
    return pictured > 0.6 and sum(area(each.box) for each in graphics.texts) < 0.08 * page
