"""Audio and video: binary files of which the length, format and tags can be told."""

import struct
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lookonly._core.errors import LookError
from lookonly._core.properties import cached_property
from lookonly._core.wording import counted, shortened
from lookonly._formats.binary import BinaryView
from lookonly._formats.registry import by_signature
from lookonly._fs import File
from lookonly._text import open_text
from lookonly._views.tables.rows import cached
from lookonly._views.view import Content, Part

_MOST_TAGS = 40
_MOST_ELEMENTS = 5000
_TECHNICAL = ("filename", "filesize", "duration", "channels", "bitrate", "bitdepth", "samplerate")
# From Matroska's specification, RFC 9559.
_SEGMENT, _INFO, _TRACKS, _TRACK, _VIDEO = 0x18538067, 0x1549A966, 0x1654AE6B, 0xAE, 0xE0
_TAGS, _TAG, _SIMPLE_TAG, _TAG_NAME, _TAG_TEXT = 0x1254C367, 0x7373, 0x67C8, 0x45A3, 0x4487
_SCALE, _DURATION, _TITLE, _CODEC, _WIDTH, _HEIGHT = 0x2AD7B1, 0x4489, 0x7BA9, 0x86, 0xB0, 0xBA


class Description(NamedTuple):
    """Facts for the header, and a line for each tag."""

    facts: list[str]
    tags: list[str]


class MediaView(BinaryView):
    def facts(self) -> list[str]:
        kind, dump = super().facts()
        return [
            kind if by_signature(self.file.head).module else "audio or video",
            *self._description.facts,
            dump,
        ]

    def content(self) -> Content:
        return super().content()._replace(notes=self._description.tags)

    def outline(self, part: str | None) -> Iterable[Part]:
        return [*(Part(None, tag) for tag in self._description.tags), *super().outline(part)]

    @cached_property
    def _description(self) -> Description:
        from lookonly._worker import in_worker

        try:
            return cached((self.file.key, "media"), lambda: in_worker(_describe, self.file))
        except LookError as error:
            if error.kind not in ("bad_format", "too_large"):
                raise
            return Description([], ["Its length and tags could not be read: it may be damaged."])


def _describe(file: File) -> Description:
    facts, tags = _matroska(file) if file.head.startswith(b"\x1aE\xdf\xa3") else _tagged(file)
    lines = [shortened(f"{name}: {' '.join(text.split())}", 200) for name, text in tags]
    more = [f"and {counted(len(lines) - _MOST_TAGS, 'more tag')}"] if lines[_MOST_TAGS:] else []
    return Description([shortened(each, 40) for each in facts[:12]], lines[:_MOST_TAGS] + more)


def _tagged(file: File) -> tuple[list[str], list[tuple[str, str]]]:
    from tinytag import TinyTag

    found = TinyTag.get(filename=file.name, file_obj=file.stream())
    facts = [_length(found.duration), *(_mp4_tracks(file, 0, file.size) if file.head[4:8] == b"ftyp" else ())]
    facts += [f"{found.samplerate:,} Hz"] if found.samplerate else []
    facts += [counted(found.channels, "channel")] if found.channels else []
    facts += [f"{found.bitrate:,.0f} kbit/s"] if found.bitrate else []
    fields = ((name, value) for name, value in found.as_dict().items() if name not in _TECHNICAL)
    return facts, [
        (name, "; ".join(map(str, each)) if isinstance(each, list) else str(each)) for name, each in fields
    ]


def _mp4_tracks(file: File, start: int, stop: int) -> Iterator[str]:
    """Yield each track's codec, with the size of a picture."""
    is_video = False
    while start + 8 <= stop:
        box = file.read_at(start, 64).ljust(64, b"\0")
        size, name, large = struct.unpack_from(">I4sQ", box)
        inside, size = (start + 16, large) if size == 1 else (start + 8, size or stop - start)
        if name in (b"moov", b"trak", b"mdia", b"minf", b"stbl"):
            for track in _mp4_tracks(file, inside, min(start + size, stop)):
                yield track if is_video or name != b"minf" else track.partition(" ")[0]
        elif name == b"hdlr":
            is_video = box[16:20] == b"vide"
        elif name == b"stsd":
            yield "{} {}×{}".format(box[20:24].decode("latin-1").strip(), *struct.unpack_from(">HH", box, 48))
        start += max(size, 8)


def _matroska(file: File) -> tuple[list[str], list[tuple[str, str]]]:
    facts, tags = [], []
    scale, duration, name = 1_000_000, None, ""
    for kind, data in _elements(file):
        text, number = data.decode("utf-8", "replace").rstrip("\0"), int.from_bytes(data[:8])
        if kind == _SCALE:
            scale = number
        elif kind == _DURATION and len(data) in (4, 8):
            (duration,) = struct.unpack(">f" if len(data) == 4 else ">d", data)
        elif kind == _CODEC:
            facts.append(text.partition("_")[2])
        elif kind in (_WIDTH, _HEIGHT):
            facts.append(f"{number} {'wide' if kind == _WIDTH else 'high'}")
        elif kind == _TAG_NAME:
            name = text.lower()
        elif kind in (_TITLE, _TAG_TEXT):
            tags.append(("title" if kind == _TITLE else name, text))
    return [_length(duration and duration * scale / 1e9), *facts], tags


def _elements(file: File) -> Iterator[tuple[int, bytes]]:
    """Yield the ID and first bytes of each element, going inside those that describe the file."""
    offset = 0
    for _ in range(_MOST_ELEMENTS):
        head = file.read_at(offset, 256)
        id_bytes = 9 - head[0].bit_length() if head else 9
        if len(head) <= id_bytes:
            return
        size_bytes = 9 - head[id_bytes].bit_length()
        kind, start = int.from_bytes(head[:id_bytes]), id_bytes + size_bytes
        size = int.from_bytes(head[id_bytes:start]) & (1 << 7 * size_bytes) - 1
        is_entered = kind in (_SEGMENT, _INFO, _TRACKS, _TRACK, _VIDEO, _TAGS, _TAG, _SIMPLE_TAG)
        yield kind, head[start : start + size]
        offset += start if is_entered else start + size


def _length(seconds: float | None) -> str:
    if not (seconds and 0 < seconds < 1e9):
        return "length unknown"
    minutes, rest = divmod(round(seconds), 60)
    return f"{seconds:.3g} s long" if seconds < 60 else f"{minutes // 60}:{minutes % 60:02}:{rest:02} long"


def view(file: File) -> MediaView | None:
    is_picture = str(by_signature(file.head).media_type).startswith("image/")  # HEIC and AVIF begin as MP4
    return None if is_picture or open_text(file) else MediaView(file)
