"""Opens an image with Pillow. Runs in the worker."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, NamedTuple

from lookonly._core.errors import LookError
from lookonly._core.limits import IMAGE_PIXELS
from lookonly._core.wording import shortened
from lookonly._formats import ocr
from lookonly._formats.image.encoding import LONGEST_SIDE, MOST_BYTES, encoded
from lookonly._fs import File
from lookonly._views.regions import Box, Region

if TYPE_CHECKING:
    from PIL.Image import Image

_SENT_AS_THEY_ARE = ("PNG", "JPEG", "WebP")  # Gemini refuses a GIF
_PHOTOS = ("JPEG", "HEIC", "AVIF")
_FAULTS = (OSError, RuntimeError, SyntaxError, ValueError, EOFError, TypeError, LookupError, struct.error)
_ORIENTATION, _EXIF_DIRECTORY = 0x0112, 0x8769
_DETAILS = {0x010E: "description", 0x013B: "artist", 0x010F: "make", 0x0110: "camera", 0x9003: "taken"}
_LEGIBLE_SIDE = 2000  # a photograph of 12 megapixels is then decoded at half its size
_LIGHT = 200  # of 255


class Shown(NamedTuple):
    """A picture as it is sent.

    Attributes:
        changes: How it differs from the file.
        size: That of the whole frame, upright.
        box: What it shows of that.
    """

    data: bytes
    mime_type: str
    changes: list[str]
    size: tuple[int, int]
    box: Box
    is_shrunk: bool


class Summary(NamedTuple):
    """`size` is that of the upright picture, and `details` are what the file says of itself."""

    size: tuple[int, int]
    frames: int
    details: list[str]


def summary(file: File, kind: str) -> Summary:
    with _opened(file, kind) as image:
        tags = _tags(image)
        size = _upright_size(image, kind)
        texts = {name: tags.get(tag) for tag, name in _DETAILS.items()} | image.info
        texts.pop("icc_profile_type", None)
        details = [
            f"{name}: {shortened(words, 300)}"
            for name, text in texts.items()
            if isinstance(text, str) and (words := " ".join(text.replace("\0", " ").split()))
        ]
        # A phone keeps depth maps and previews as further frames of a JPEG.
        return Summary(size, 1 if kind == "JPEG" else getattr(image, "n_frames", 1), details[:20])


def picture(file: File, kind: str, index: int, region: Region | None) -> Shown:
    with _opened(file, kind) as image:
        size, is_turned = _load(file, kind, image, index, None if region else LONGEST_SIDE)
        box = region.within(size) if region else (0, 0, *size)
        is_plain = image.mode in ("RGB", "L", "P", "1") and not image.has_transparency_data
        is_fit = max(size) <= LONGEST_SIDE and file.size <= MOST_BYTES and kind in _SENT_AS_THEY_ARE
        if is_fit and is_plain and not (is_turned or region) and getattr(image, "n_frames", 1) == 1:
            return Shown(file.read_all(), f"image/{kind.lower()}", [], size, box, is_shrunk=False)
        shown, changes = _displayable(image.crop(box) if region else image)
        data, mime_type, sent = encoded(shown, is_photo=kind in _PHOTOS)
    is_shrunk = max(sent) < max(box[2] - box[0], box[3] - box[1])
    if is_turned:
        changes.insert(0, "turned upright")
    if is_shrunk:
        changes.append(f"shown at {sent[0]}×{sent[1]}")
    return Shown(data, mime_type, changes, size, box, is_shrunk)


def text(file: File, kind: str, index: int, region: Region | None, band: tuple[float, float]) -> ocr.Reading:
    with _opened(file, kind) as image:
        size, _ = _load(file, kind, image, index, None if region else _LEGIBLE_SIDE)
        shown = _displayable(image.crop(region.within(size)) if region else image)[0].copy()
    return ocr.read_picture(shown, band)


def _load(
    file: File, kind: str, image: "Image", index: int, longest: int | None
) -> tuple[tuple[int, int], bool]:
    """Decode a frame upright, perhaps shrunk towards `longest`. Return its size, and if it was turned."""
    from PIL import ImageOps

    _require_few_pixels(file, image)
    image.seek(index)
    _require_few_pixels(file, image)
    size, is_turned = _upright_size(image, kind), _tags(image).get(_ORIENTATION) in range(2, 9)
    if longest:
        width, height = (max(side * longest // max(size), 1) for side in image.size)
        image.draft(None, (width, height))
    image.load()
    if is_turned:
        ImageOps.exif_transpose(image, in_place=True)
    return size, is_turned


def _upright_size(image: "Image", kind: str) -> tuple[int, int]:
    # Pillow turns a TIFF by itself.
    is_sideways = _tags(image).get(_ORIENTATION) in (5, 6, 7, 8) and kind != "TIFF"
    return (image.height, image.width) if is_sideways else image.size


@contextmanager
def _opened(file: File, kind: str) -> Iterator["Image"]:
    from PIL import Image, UnidentifiedImageError

    Image.MAX_IMAGE_PIXELS = None  # ours is checked instead, with a message that names it
    if kind == "HEIC":
        import pi_heif

        pi_heif.register_heif_opener(thumbnails=False)
    try:
        with Image.open(file.stream(), formats=["HEIF" if kind == "HEIC" else kind.upper()]) as image:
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
