"""Fits a picture to what a model takes. Runs in the worker."""

import io
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from PIL.Image import Image

LONGEST_SIDE = 1568
MOST_BYTES = 750_000  # under 1 MB also as base64


def encoded(picture: "Image", is_photo: bool) -> tuple[bytes, str, tuple[int, int]]:
    """Return the bytes of a grey or RGB picture, their media type, and the size that it was given."""
    from PIL.Image import Resampling

    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Resampling.LANCZOS)
    if not is_photo and len(data := _saved(picture, "PNG", compress_level=3)) <= MOST_BYTES:
        return data, "image/png", picture.size
    while True:
        for quality in (85, 65):
            if len(data := _saved(picture, "JPEG", quality=quality)) <= MOST_BYTES:
                return data, "image/jpeg", picture.size
        picture.thumbnail((max(picture.size) * 3 // 4,) * 2, Resampling.LANCZOS)


def _saved(picture: "Image", kind: str, **options: Any) -> bytes:
    buffer = io.BytesIO()
    picture.info.clear()
    picture.save(buffer, kind, **options)
    return buffer.getvalue()
