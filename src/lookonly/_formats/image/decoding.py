"""Opens an image with Pillow. Runs in the worker."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from lookonly._core.errors import LookError
from lookonly._core.limits import IMAGE_PIXELS
from lookonly._core.wording import shortened
from lookonly._fs import File

if TYPE_CHECKING:
    from PIL.Image import Image

_SENT_AS_THEY_ARE = ("PNG", "JPEG", "WebP")  # Gemini refuses a GIF
_FAULTS = (OSError, SyntaxError, ValueError, EOFError, TypeError, LookupError, struct.error)
_ORIENTATION, _EXIF_DIRECTORY = 0x0112, 0x8769
_DETAILS = {0x010E: "description", 0x013B: "artist", 0x010F: "make", 0x0110: "camera", 0x9003: "taken"}
_LIGHT = 200  # of 255


def summary(file: File, kind: str) -> tuple[int, int, int, list[str]]:
    """Return the upright width and height, the number of frames, and what the file says of itself."""
    with _opened(file, kind) as image:
        tags = _tags(image)
        width, height = image.size
        # Pillow turns a TIFF by itself.
        if tags.get(_ORIENTATION) in (5, 6, 7, 8) and kind != "TIFF":
            width, height = height, width
        texts = {name: tags.get(tag) for tag, name in _DETAILS.items()} | image.info
        details = [
            f"{name}: {shortened(words, 300)}"
            for name, text in texts.items()
            if isinstance(text, str) and (words := " ".join(text.replace("\0", " ").split()))
        ]
        # A phone keeps depth maps and previews as further frames of a JPEG.
        return width, height, 1 if kind == "JPEG" else getattr(image, "n_frames", 1), details[:20]


def picture(file: File, kind: str, index: int) -> tuple[bytes, str, list[str]]:
    """Return a frame's bytes, their media type, and how they differ from the file."""
    from PIL import ImageOps

    from lookonly._formats.image.encoding import LONGEST_SIDE, MOST_BYTES, encoded

    with _opened(file, kind) as image:
        _require_few_pixels(file, image)
        image.seek(index)
        _require_few_pixels(file, image)
        longest = max(image.size)
        image.draft(
            None,
            (max(image.width * LONGEST_SIDE // longest, 1), max(image.height * LONGEST_SIDE // longest, 1)),
        )
        is_turned = _tags(image).get(_ORIENTATION) in range(2, 9)
        image.load()
        is_plain = image.mode in ("RGB", "L", "P", "1") and not image.has_transparency_data
        is_fit = longest <= LONGEST_SIDE and file.size <= MOST_BYTES and kind in _SENT_AS_THEY_ARE
        if is_fit and is_plain and not is_turned and getattr(image, "n_frames", 1) == 1:
            return file.read_all(), f"image/{kind.lower()}", []
        shown, changes = _displayable(image)
        if is_turned:
            shown.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
            ImageOps.exif_transpose(shown, in_place=True)
        data, mime_type, size = encoded(shown, is_photo=kind == "JPEG")
    scaled = [f"shown at {size[0]}×{size[1]}"] * (max(size) < longest)
    return data, mime_type, ["turned upright"] * is_turned + changes + scaled


@contextmanager
def _opened(file: File, kind: str) -> Iterator["Image"]:
    from PIL import Image, UnidentifiedImageError

    Image.MAX_IMAGE_PIXELS = None  # ours is checked instead, with a message that names it
    try:
        with Image.open(file.stream(), formats=[kind.upper()]) as image:
            yield image
    except _FAULTS as error:
        cause = "its header cannot be read" if isinstance(error, UnidentifiedImageError) else error
        raise LookError(
            "bad_format",
            f'{file.path} is a truncated or corrupt {kind} ({cause}). mode="bytes" shows what is there.',
        ) from None


def _require_few_pixels(file: File, image: "Image") -> None:
    if image.width * image.height > IMAGE_PIXELS:
        raise LookError(
            "too_large",
            f"{file.path} is {image.width:,}×{image.height:,} pixels, over the limit of "
            f"{IMAGE_PIXELS // 10**6} megapixels. Ask for a smaller copy.",
        )


def _tags(image: "Image") -> dict[int, object]:
    """Return the EXIF tags. Damaged ones need not hide a sound picture."""
    # Asking a PNG that has shown none so far would decode all of it.
    if image.format != "PNG" or "exif" in image.info:
        with suppress(*_FAULTS):
            exif = image.getexif()
            return {**exif, **exif.get_ifd(_EXIF_DIRECTORY)}
    return {}


def _displayable(image: "Image") -> tuple["Image", list[str]]:
    """Return the picture in 8-bit grey or RGB, and what that changed."""
    from PIL import Image, ImageStat

    if image.mode.startswith(("I", "F")):
        deep = image.convert("F")
        low, high = deep.getextrema()
        assert isinstance(low, float) and isinstance(high, float)
        scale = 255 / (high - low or 1)
        grey = deep.point(lambda value: (value - low) * scale).convert("L")
        return grey, [f"values {low:g} to {high:g} shown as black to white"]
    if not image.has_transparency_data:
        mode = "L" if image.mode in ("1", "L") else "RGB"
        return image if image.mode == mode else image.convert(mode), []
    image = image.convert("RGBA")
    opacity = image.getchannel("A")
    if opacity.getextrema() == (255, 255):
        return image.convert("RGB"), []
    # Hosts differ in what they put behind a picture, and white lettering would vanish on white.
    darkest = ImageStat.Stat(image.convert("L"), opacity).extrema[0][0]
    colour = "black" if darkest > _LIGHT else "white"
    backed = Image.new("RGB", image.size, colour)
    backed.paste(image, mask=opacity)
    backed.info = image.info
    return backed, [f"transparency shown as {colour}"]
