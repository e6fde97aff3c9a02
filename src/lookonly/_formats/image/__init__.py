"""Image files, shown as pictures. A page, frame, strip or region is a part, and so is the text in them."""

import re
from collections.abc import Iterable
from functools import partial

from lookonly._core.cache import CACHE
from lookonly._core.errors import LookError
from lookonly._core.limits import IMAGE_PIXELS
from lookonly._core.properties import cached_property
from lookonly._core.reply import Image
from lookonly._core.wording import counted, shortened
from lookonly._formats import ocr
from lookonly._formats.image import decoding
from lookonly._formats.image.encoding import LONGEST_SIDE, encoded
from lookonly._formats.image.strips import Strip, strips_of
from lookonly._fs import File
from lookonly._views.omissions import Omission
from lookonly._views.regions import Region, box_text, split_region, top_left_of
from lookonly._views.view import Content, LineList, Part, Section, View
from lookonly._worker import in_worker

__all__ = ["LONGEST_SIDE", "encoded", "view"]

# "BM" and "RIFF" also open text and sound, so these look further than the registry does.
_KINDS = {
    "PNG": rb"\x89PNG",
    "JPEG": rb"\xff\xd8\xff",
    "GIF": rb"GIF8[79]a.{0,1000}\0",
    "WebP": rb"RIFF....WEBP",
    "BMP": rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "AVIF": rb"\0\0..ftyp(?:....){0,6}avi[fs]",
    "HEIC": rb"\0\0..ftyp",
}
_PIECE = re.compile(
    r"(?i)\s*(?:(?:page|frame|strip)? ?(?P<number>\d{1,9}))?\s*(?P<text>text|ocr)?(?P<onward>\.\.)?\s*"
)


class ImageView(View):
    """Its pieces are its pages or frames or, if it is one very tall picture, its strips."""

    is_picture = True
    is_prose = True

    def __init__(self, file: File, kind: str) -> None:
        super().__init__(file)
        self.kind = kind
        self._changes: list[str] = []

    def facts(self) -> list[str]:
        return [*self.synopsis(), *self._changes]

    def synopsis(self) -> list[str]:
        size = "{}×{}".format(*self._summary.size)
        return [size, counted(self._count, self._noun)] if self._count > 1 else [size]

    def holder_of(self, part: str | None) -> View:
        found = _PIECE.fullmatch(part or "")
        if found and found["text"] and not ocr.is_installed():
            raise LookError(
                "unavailable",
                f"the text in a picture needs the ocr extra. Have the operator run: {ocr.INSTALL}",
            )
        return self.document() if found and found["text"] else self

    def document(self) -> View:
        text = ImageView(self.file, self.kind)
        text.is_picture = not ocr.is_installed()
        return text

    def sections(self, part: str | None) -> Iterable[Section]:
        if not ocr.is_installed():
            return ()
        indexes = self._select(part)
        if self._noun == "frame" and len(indexes) > 1:
            others = Omission(
                "Only the first frame is read.", 'part="frame 2 text" reads the next.', "later frames"
            )
            return [Section(self._text_name(indexes[0]), partial(self._text, indexes[0], others))]
        return [Section(self._text_name(index), partial(self._text, index)) for index in indexes]

    def part_from(self, name: str, part: str | None) -> str:
        return name + ".." if self._noun != "frame" and len(self._select(part)) > 1 else name

    def outline(self, part: str | None) -> Iterable[Part]:
        if part is not None:
            return [self._part(self._select(split_region(part)[0])[0])]
        parts = [self._part(index) for index in range(self._count) if self._count > 1]
        if ocr.is_installed():
            parts.append(Part("text", "what OCR reads in it"))
        about = [Part(None, each) for each in self._summary.details]
        return [*about, *(parts or [Part(None, "no parts; read shows it")])]

    def picture(self, part: str | None) -> Image:
        name, region = split_region(part)
        index = self._select(name)[0]
        frame, shown = self._place(index)
        if region and name and self._strips:
            raise LookError(
                "bad_argument", "a region counts from the top of the whole picture: name no strip."
            )
        if region:
            shown = region
        made = CACHE.get(
            (self.file.key, "picture", frame, shown),
            lambda: in_worker(decoding.picture, self.file, self.kind, frame, shown),
            lambda made: len(made.data),
        )
        self._changes = [box_text(made.box), *made.changes] if shown else [*made.changes]
        if made.is_shrunk:
            piece = f"{self._noun} {index + 1} " if self._summary.frames > 1 else ""
            example = piece + top_left_of(made.size)
            self._changes.append(
                f'part="{example}" (left,top,right,bottom of {made.size[0]}×{made.size[1]}) zooms in'
            )
        if name is None and self._summary.frames > 1:
            self._changes.append(f'this is the first; part="{self._noun} 2" shows the next')
        return Image(made.data, made.mime_type)

    def beside_picture(self, part: str | None) -> tuple[str | None, str | None]:
        name, region = split_region(part)
        if region:
            return None, None
        index, *later = self._select(name)[:2]
        text = self._text_name(index) if ocr.is_installed() else None
        return text, f"{self._noun} {index + 2}.." if later and self._noun != "frame" else None

    @cached_property
    def _summary(self) -> decoding.Summary:
        return CACHE.get((self.file.key, "image"), lambda: in_worker(decoding.summary, self.file, self.kind))

    @cached_property
    def _strips(self) -> list[Strip]:
        (width, height), frames, _ = self._summary
        return strips_of(width, height) if frames == 1 and width * height <= IMAGE_PIXELS else []

    @property
    def _count(self) -> int:
        return len(self._strips) or self._summary.frames

    @property
    def _noun(self) -> str:
        return "strip" if self._strips else "page" if self.kind == "TIFF" else "frame"

    def _select(self, part: str | None) -> range:
        found = _PIECE.fullmatch(part or "")
        if found and not found["number"]:
            return range(self._count)
        if found and 1 <= (number := int(found["number"])) <= self._count:
            return range(number - 1, self._count if found["onward"] else number)
        raise LookError(
            "bad_argument",
            f'{self.file.path} has no part "{shortened(part or "", 200)}". It has '
            f'{counted(self._count, self._noun)}: use part="{self._noun} 1", or a region in pixels such as '
            f'"{top_left_of(self._summary.size)}" (left,top,right,bottom), or leave part out.',
        )

    def _part(self, index: int) -> Part:
        rows = "rows {} to {} of pixels".format(*self._strips[index]) if self._strips else "a picture"
        return Part(f"{self._noun} {index + 1}", rows)

    def _place(self, index: int) -> tuple[int, Region | None]:
        """Return a piece's frame, and its region of that."""
        if not self._strips:
            return index, None
        strip = self._strips[index]
        return 0, Region((0, strip.top, self._summary.size[0], strip.bottom), is_relative=False)

    def _text_name(self, index: int) -> str:
        return f"{self._noun} {index + 1} text" if self._count > 1 else "text"

    def _text(self, index: int, *omissions: Omission) -> Content:
        band = self._strips[index].own if self._strips else (0, 1)
        reading = ocr.cached(
            (self.file.key, index),
            lambda: in_worker(decoding.text, self.file, self.kind, *self._place(index), band),
        )
        note = ocr.MARK if reading.lines else "OCR found no text in Latin or Chinese characters."
        return Content(LineList(reading.lines), [note], note, [*omissions, *ocr.doubts(reading)])


def view(file: File) -> ImageView | None:
    kinds = (kind for kind, signature in _KINDS.items() if re.match(signature, file.head, re.DOTALL))
    return next((ImageView(file, kind) for kind in kinds), None)
