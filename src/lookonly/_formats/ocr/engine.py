"""Straightens a picture and runs the PP-OCR models on it. Runs in the worker."""

import io
import os
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from lookonly._core.cache import CACHE
from lookonly._core.limits import MB
from lookonly._formats.ocr.layout import Piece, crosses, gutter_of, lines_of

if TYPE_CHECKING:
    from PIL.Image import Image

LONGEST_SIDE = 3200
_DETECTED_SIDE = 1600  # at which the engine looks for lines; it reads them from the picture as given
_LEAST_SIDES = 8, 32
_LEAST_CONTRAST, _INK = 16, 80  # of 255
# Print that is the right way up scores about 0.98, and upside down about 0.6.
_LEGIBLE, _SURE = 0.7, 0.88
_ENGINE_BYTES = 300 * MB


class Reading(NamedTuple):
    lines: list[str]
    is_partial: bool = False


def read_picture(picture: "Image", band: tuple[float, float] = (0, 1)) -> Reading:
    """Read a grey or RGB picture, upright or turned.

    Args:
        picture: Which this may shrink.
        band: Keep only the lines whose middle lies between these shares of the height.
    """
    is_tiny = any(side < least for side, least in zip(sorted(picture.size), _LEAST_SIDES, strict=True))
    if is_tiny or _contrast(picture) < _LEAST_CONTRAST:
        return Reading([])
    picture = _straightened(_fitted(picture))
    pieces = _pieces(picture)
    is_sure = _confidence(pieces) >= _SURE
    sideways = sum(len(each.text) for each in pieces if each.height > 1.5 * each.width)
    # The engine turns a tall line a quarter to the left, so how well that went tells which way is up.
    turn = (90 if is_sure else 270) if 2 * sideways > _length(pieces) else 0 if is_sure else 180
    other = picture.rotate(turn, expand=True)
    turned = _pieces(other) if turn else []
    if turned and _confidence(turned) >= min(_confidence(pieces) + 0.1, _SURE):
        picture, pieces = other, turned
    else:
        pieces = [each for each in pieces if band[0] <= each.middle / picture.height < band[1]]
    legible = [each for each in _parted(picture, pieces) if each.confidence >= _LEGIBLE]
    return Reading(lines_of(legible), _is_misread(pieces))


def _is_misread(pieces: list[Piece]) -> bool:
    """Whether much is illegible, or is in a script such as Cyrillic, which passes for Latin in mixed case."""
    doubtful = _length([each for each in pieces if each.confidence < _SURE])
    words = [word for each in pieces for word in each.text.split() if len(word) > 3]
    mixed = sum(re.search("[a-z][A-Z]", word) is not None for word in words)
    return doubtful > max(_length(pieces) / 10, 4) or mixed > max(len(words) / 2, 1)


def _contrast(picture: "Image") -> int:
    levels = [level for level, count in enumerate(picture.convert("L").histogram()) if count]
    return levels[-1] - levels[0] if levels else 0


def _fitted(picture: "Image") -> "Image":
    """Shrink a large picture, and enlarge a small one, whose letters may be only a few pixels high."""
    from PIL.Image import Resampling

    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    scale = min(_DETECTED_SIDE / max(picture.size), 2)
    size = round(picture.width * scale), round(picture.height * scale)
    return picture.resize(size, Resampling.BICUBIC) if scale > 1.1 else picture


def _straightened(picture: "Image") -> "Image":
    """Undo a slant of a few degrees, with which the cells of a table's row would not line up."""
    from PIL.Image import Resampling

    small = picture.convert("L")
    small.thumbnail((500, 500))
    paper = _paper(small)

    def sharpness(angle: float) -> int:
        turned = small.rotate(angle, Resampling.BILINEAR, fillcolor=paper)
        profiles = (turned.resize(size, Resampling.BOX) for size in ((1, small.height), (small.width, 1)))
        return sum((a - b) ** 2 for profile in profiles for a, b in pairwise(profile.tobytes()))

    scores = {step / 2: sharpness(step / 2) for step in range(-10, 11)}
    best = max(scores, key=scores.__getitem__)
    if scores[best] <= 1.2 * scores[0]:
        return picture
    return picture.rotate(best, Resampling.BICUBIC, expand=True, fillcolor=(paper,) * len(picture.mode))


def _paper(grey: "Image") -> int:
    return max(range(256), key=grey.histogram().__getitem__)


def _parted(picture: "Image", pieces: list[Piece]) -> Iterator[Piece]:
    """Read again, as two, each line that the engine ran across the blank between columns."""
    from PIL import ImageOps

    gutter = gutter_of(pieces)
    for piece in pieces:
        _, top, _, bottom, *_ = piece
        inset = piece.height // 5
        if not (gutter and crosses(piece, gutter)) or (
            _contrast(picture.crop((gutter - 2 * inset, top + inset, gutter, bottom - inset))) > _INK
        ):
            yield piece
            continue
        halves = []
        for left, right in ((piece.left, gutter - inset), (gutter - inset, piece.right)):
            half = picture.crop((left, top, right, bottom)).convert("L")
            found = sorted(_pieces(ImageOps.expand(half, piece.height, _paper(half))))
            halves.append(piece._replace(left=left, right=right, text=" ".join(each.text for each in found)))
        yield from halves if all(each.text for each in halves) else [piece]


def _pieces(picture: "Image") -> list[Piece]:
    buffer = io.BytesIO()
    picture.save(buffer, "BMP")
    # Weighed as it is, so that the worker stays for the next page and then gives its memory back.
    engine = CACHE.get("OCR engine", _new_engine, lambda _: _ENGINE_BYTES)
    return [
        Piece._make((*each["topLeftCoord"], *each["bottomRightCoord"], text, each["confidence"]))
        for each in engine.ocr(buffer.getvalue())["bounds"].values()
        if (text := each["text"].strip())
    ]


def _new_engine() -> Any:
    from faster_paddle import OcrEngine

    # This model is inside the library. Each thread takes memory of its own.
    threads = min(os.cpu_count() or 1, 4)
    return OcrEngine(model_size="tiny", threads=threads, det_max_side=_DETECTED_SIDE, det_min_side=0)


def _length(pieces: list[Piece]) -> int:
    return sum(len(each.text) for each in pieces)


def _confidence(pieces: list[Piece]) -> float:
    return sum(len(each.text) * each.confidence for each in pieces) / _length(pieces) if pieces else 1
