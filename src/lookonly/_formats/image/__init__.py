"""PNG, JPEG, GIF, WebP, BMP and TIFF files, shown as pictures. A page or frame is a part."""

import re
from collections.abc import Iterable

from lookonly._core.cache import CACHE
from lookonly._core.errors import LookError
from lookonly._core.properties import cached_property
from lookonly._core.reply import Image
from lookonly._core.wording import counted, shortened
from lookonly._formats.image import decoding
from lookonly._fs import File
from lookonly._views.view import Part, Section, View
from lookonly._worker import in_worker

# "BM" and "RIFF" also open text and sound, so these look further than the registry does.
_KINDS = {
    "PNG": rb"\x89PNG",
    "JPEG": rb"\xff\xd8\xff",
    "GIF": rb"GIF8[79]a.{0,1000}\0",
    "WebP": rb"RIFF....WEBP",
    "BMP": rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
}


class ImageView(View):
    is_picture = True

    def __init__(self, file: File, kind: str) -> None:
        super().__init__(file)
        self.kind = kind
        self._noun = "page" if kind == "TIFF" else "frame"
        self._changes: list[str] = []

    def facts(self) -> list[str]:
        width, height, frames, _ = self._summary
        return [f"{width}×{height}", *[counted(frames, self._noun)] * (frames > 1), *self._changes]

    def sections(self, part: str | None) -> Iterable[Section]:
        return ()

    def outline(self, part: str | None) -> Iterable[Part]:
        if part is not None:
            return [Part(f"{self._noun} {self._index(part) + 1}", "a picture")]
        *_, frames, details = self._summary
        numbers = range(1, frames + 1)
        parts = [Part(f"{self._noun} {number}", "a picture") for number in numbers if frames > 1]
        return [*(Part(None, each) for each in details), *(parts or [Part(None, "no parts; read shows it")])]

    def picture(self, part: str | None) -> Image:
        index = self._index(part)
        data, mime_type, changes = CACHE.get(
            (self.file.key, "picture", index),
            lambda: in_worker(decoding.picture, self.file, self.kind, index),
            lambda made: len(made[0]),
        )
        has_more = part is None and self._summary[2] > 1
        self._changes = changes + [f'this is the first; part="{self._noun} 2" shows the next'] * has_more
        return Image(data, mime_type)

    @cached_property
    def _summary(self) -> tuple[int, int, int, list[str]]:
        return CACHE.get((self.file.key, "image"), lambda: in_worker(decoding.summary, self.file, self.kind))

    def _index(self, part: str | None) -> int:
        if part is None:
            return 0
        frames = self._summary[2]
        found = re.fullmatch(r"(?i)\s*(?:page|frame)? ?(\d{1,9})\s*", part)
        if found and 1 <= int(found[1]) <= frames:
            return int(found[1]) - 1
        raise LookError(
            "bad_argument",
            f'{self.file.path} has no part "{shortened(part, 200)}". It has {counted(frames, self._noun)}: '
            f'use part="{self._noun} 1", or leave part out.',
        )


def view(file: File) -> ImageView | None:
    kinds = (kind for kind, signature in _KINDS.items() if re.match(signature, file.head, re.DOTALL))
    return next((ImageView(file, kind) for kind in kinds), None)
