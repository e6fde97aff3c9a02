"""Takes out of a page's text what no reader sees: invisible, clipped, covered, switched off or blended in."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from itertools import compress, groupby
from operator import attrgetter
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from lookonly._formats.pdf.drawing.graphics import Fill, Graphics, Text
from lookonly._formats.pdf.drawing.layers import switched_off
from lookonly._formats.pdf.geometry import Box, encloses, holds_centre, intersection
from lookonly._formats.pdf.text.characters import Characters
from lookonly._formats.pdf.text.spelling import BREAK
from lookonly._views import markup

_INVISIBLE = pdfium.FPDF_TEXTRENDERMODE_INVISIBLE
_FILLED = pdfium.FPDF_TEXTRENDERMODE_FILL
_PAPER = [255, 255, 255, 255]
_LEAST_CONTRAST = 12  # of 765, over the three channels
_NOWHERE: Box = (1, 1, 0, 0)


class Unseen(NamedTuple):
    """What was taken out.

    Attributes:
        passages: Text that is not seen at all.
        overflows: What is cut off or covered in a line, by the index after the last character that shows.
        has_ocr_layer: Whether invisible text was kept, because it spells out a picture of text.
    """

    passages: list[str]
    overflows: dict[int, str]
    has_ocr_layer: bool


class _Mask:
    """Where a text object shows: within a window, and outside what covers it."""

    def __init__(self) -> None:
        self.window: Box = (-math.inf, -math.inf, math.inf, math.inf)
        self.covers: list[Box] = []

    def hides(self, letter: Box) -> bool:
        return not holds_centre(self.window, letter) or any(
            holds_centre(each, letter) for each in self.covers
        )


def remove_unseen(characters: Characters, graphics: Graphics, page: Any) -> Unseen:
    invisible = [
        text
        for text in graphics.texts
        if text.render_mode == _INVISIBLE or (not text.colour[3] and text.render_mode == _FILLED)
    ]
    layer = _ocr_layer(graphics, invisible)
    hidden = [text for text in (*invisible, *_blended_in(graphics)) if text.address not in layer]
    masks: defaultdict[int, _Mask] = defaultdict(_Mask)
    for address, window in _clipped(graphics.texts, page.get_bbox()):
        masks[address].window = window
    for text in (*hidden, *switched_off(page, graphics.marked)):
        masks[text.address].window = _NOWHERE
    for address, cover in _covered(graphics):
        if address not in layer:
            masks[address].covers.append(cover)
    unseen = Unseen([], {}, bool(layer))
    if masks:
        owners = characters.owners()
        for address in _drawn_again(graphics.texts, masks, set(owners)):
            del masks[address]
        _take_out(characters, owners, masks, unseen)
    return unseen


def _ocr_layer(graphics: Graphics, invisible: Sequence[Text]) -> set[int]:
    """Return the addresses of the text that lies unseen over or under a scan."""
    if len(invisible) == len(graphics.texts) and (graphics.pictures or graphics.shapes):
        return {text.address for text in invisible}
    layer: set[int] = set()
    unpainted = {text.address for text in invisible}
    for order, picture in graphics.pictures:
        if not invisible and order < len(graphics.texts):
            continue
        within = [text for text in graphics.texts if holds_centre(picture, text.box)]
        is_scan = len(within) == len(graphics.texts) and order == len(within)
        spelling = [text.address for text in within if is_scan or text.address in unpainted]
        if 2 * len(spelling) >= len(within):
            layer.update(spelling)
    return layer


def _clipped(texts: Sequence[Text], page: Box) -> Iterator[tuple[int, Box]]:
    """Yield the address of each text that is cut by its clip or the page's edge, and the box that shows."""
    windows = {clip: intersection(clip or page, page) for clip in {text.clip for text in texts}}
    for _, address, (left, bottom, right, top), _, _, clip in texts:
        window = windows[clip]
        if left < window[0] - 1.5 or window[2] + 1.5 < right:
            yield address, window
        elif bottom < window[1] or window[3] < top:
            slack = min((top - bottom) / 2, 5)  # A row's clip often shaves its letters.
            if bottom < window[1] - slack or window[3] + slack < top:
                yield address, window


def _covered(graphics: Graphics) -> Iterator[tuple[int, Box]]:
    """Yield the address of each text that a later fill hides some letters of, and that fill."""
    covers = [fill for fill in graphics.fills if fill.order and fill.is_opaque]
    texts = sorted(graphics.texts, key=_middle) if covers else []
    middles = list(map(_middle, texts))
    for order, cover, _, _ in covers:
        left, bottom, right, top = cover
        for text in texts[bisect_left(middles, bottom) : bisect_right(middles, top)]:
            if text.order < order and text.box[0] + 1 < right and left < text.box[2] - 1:
                slack = (text.box[3] - text.box[1]) / 5
                if bottom - slack <= text.box[1] and text.box[3] <= top + slack:
                    yield text.address, cover


def _blended_in(graphics: Graphics) -> Iterator[Text]:
    """Yield the text that has the colour of all that lies under it."""
    backdrops = {(*_PAPER,), *((*fill.colour,) for fill in graphics.fills)}
    inks = [colour for colour, _ in groupby(graphics.texts, attrgetter("colour"))]
    doubtful = [list(ink) for ink in set(map(tuple, inks)) if any(_is_alike(ink, each) for each in backdrops)]
    if not doubtful:
        return
    others = (*graphics.shapes, *graphics.lines, *(picture for _, picture in graphics.pictures))
    for text in graphics.texts:
        order, _, box, mode, colour, _ = text
        if colour not in doubtful or mode != _FILLED:
            continue
        earlier = graphics.fills[: bisect_right(graphics.fills, order, key=attrgetter("order"))]
        if _matches_backdrop(text, earlier) and not any(holds_centre(other, box) for other in others):
            yield text


def _matches_backdrop(text: Text, earlier: Sequence[Fill]) -> bool:
    _, _, (left, bottom, right, top), _, colour, _ = text
    for _, box, paint, is_opaque in reversed(earlier):
        if box[0] < right and left < box[2] and box[1] < top and bottom < box[3]:
            if not _is_alike(colour, paint):
                return False
            if is_opaque and encloses(box, text.box, 1):
                return True
    return _is_alike(colour, _PAPER)


def _middle(text: Text) -> float:
    return (text.box[1] + text.box[3]) / 2


def _is_alike(one: Sequence[int], other: Sequence[int]) -> bool:
    return abs(one[0] - other[0]) + abs(one[1] - other[1]) + abs(one[2] - other[2]) < _LEAST_CONTRAST


def _drawn_again(texts: Sequence[Text], hidden: Container[int], listed: Container[int]) -> list[int]:
    """Return the hidden texts that have a copy which shows. Of two copies PDFium lists only the first."""
    copies = [text.box for text in texts if text.address not in listed and text.address not in hidden]
    return [
        text.address
        for text in (texts if copies else ())
        if text.address in hidden
        and any(encloses(box, text.box, 2) and encloses(text.box, box, 2) for box in copies)
    ]


def _take_out(characters: Characters, owners: Sequence[int], masks: dict[int, _Mask], unseen: Unseen) -> None:
    text = characters.text
    suspects = compress(range(len(text)), map(masks.__contains__, owners))
    gone = {at for at in suspects if not text[at].isspace() and masks[owners[at]].hides(characters.box(at))}
    letters = (index for index, letter in enumerate(text if gone else "") if not letter.isspace())
    changes: dict[int, str] = {}
    shown = -1
    for is_gone, group in groupby(letters, gone.__contains__):
        run = list(group)
        if not is_gone:
            shown = run[-1]
            continue
        start, stop = run[0], run[-1] + 1
        changes.update(dict.fromkeys(range(start, stop), "\n"))
        if shown >= 0 and owners[shown] == owners[start]:
            start = max(index for index in run if owners[index] == owners[shown]) + 1
            rest_of_word, space, later = text[shown + 1 : start].replace(BREAK, "-").partition(" ")
            unseen.overflows[shown + 1] = rest_of_word + space + markup.hidden(markup.one_line(later))
        if passage := markup.one_line(text[start:stop].replace(BREAK, "-")):
            unseen.passages.append(passage)
    if changes:
        characters.replace(changes)
